"""Turn a model's name and a device into a pipeline."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from kernle_nlp.core.errors import InvalidInput, KernleError, needs_extra
from kernle_nlp.detection.fusion import UserHeads
from kernle_nlp.detection.manifest import (
    ASPECTS_FILE,
    MANIFEST_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Calibration,
    Manifest,
    model_id,
    read_manifest,
)
from kernle_nlp.detection.onnx_classifier import OnnxClassifier
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR
from kernle_nlp.text.language_codes import with_relatives

SHIPPED = {"english": MODEL_DIR, "multilingual": MULTILINGUAL_DIR}


@dataclass(frozen=True)
class LoadedModel:
    id: str
    source: str
    back_end: str
    manifest: Manifest | None  # only our own models have one
    pipeline: Pipeline


def model_folder(model: str | os.PathLike[str] | None) -> Path:
    """Where the model is, unless it is on a hub. A folder of the user's own wins over our names."""
    if model is None:
        return MODEL_DIR
    folder = Path(model).expanduser()
    is_own = (folder / MANIFEST_FILE).exists() or (folder / "config.json").exists()
    return folder if is_own else SHIPPED.get(os.fspath(model), folder)


def load_model(
    model: str | os.PathLike[str] | None, device: str = "cpu", workers: int | None = None
) -> LoadedModel:
    if workers is not None and workers < 1:
        raise InvalidInput(f"workers is {workers}", "give 1 or more")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InvalidInput(f"unknown device {device!r}", "use cpu, cuda or cuda:N")
    folder = model_folder(model)
    is_shipped = folder in SHIPPED.values()
    if model is not None and not is_shipped and not (folder / MANIFEST_FILE).exists():
        if folder.exists() and not (folder / "config.json").exists():
            raise KernleError(
                f"{folder} is no model: it has neither {MANIFEST_FILE} nor config.json",
                "name the folder of a kernle model or of a transformers text classifier",
            )
        name = str(folder) if folder.exists() else os.fspath(model)
        return _load_transformers(name, device, workers)
    manifest = read_manifest(folder)
    for name, part in ((TOKENIZER_FILE, "tokenizer"), (WEIGHTS_FILE, "weights")):
        if not (folder / name).exists():
            raise KernleError(
                f"the model in {folder} can't be loaded: it has no {part}, {name}",
                "copy or install it again",
            )
    if device == "cpu":
        classifier, back_end = OnnxClassifier(folder, manifest, workers), "onnxruntime, int8, cpu"
    else:
        with needs_extra("torch", "A GPU"):
            from kernle_nlp.detection.torch_classifiers import TorchClassifier
        classifier, back_end = TorchClassifier(folder, manifest, device), f"torch, {device}"
    pipeline = Pipeline(
        classifier,
        manifest.calibration,
        with_relatives(manifest.languages),
        UserHeads(**manifest.tuning["heads"]) if manifest.tuning else None,
        has_aspects=(folder / ASPECTS_FILE).exists(),
    )
    # Hashing would slow every start, and a test checks the shipped models' ids.
    true_id = manifest.id if is_shipped else _true_id(folder, manifest)
    return LoadedModel(true_id, str(folder), back_end, manifest, pipeline)


def _true_id(folder: Path, manifest: Manifest) -> str:
    """The manifest's id, with a suffix if the weights are no longer those that it was made for."""
    found = model_id(folder, manifest.calibration)
    return manifest.id if manifest.id.startswith(found) else f"{manifest.id}+{found[-12:]}"


def _load_transformers(name: str, device: str, workers: int | None) -> LoadedModel:
    with needs_extra("torch", f"{name!r} is not a kernle model's folder, and a hub classifier"):
        from kernle_nlp.detection.torch_classifiers import TransformersClassifier
    classifier = TransformersClassifier(name, device, workers)
    pipeline = Pipeline(classifier, Calibration())
    return LoadedModel(classifier.id, name, f"transformers, {device}", None, pipeline)
