"""Turn a model's name and a device into a pipeline."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from kernle_nlp.detection.manifest import (
    MANIFEST_FILE,
    TOKENIZER_FILE,
    Calibration,
    Manifest,
    read_manifest,
)
from kernle_nlp.detection.onnx_classifier import OnnxClassifier
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.detection.user_heads import UserHeads
from kernle_nlp.errors import InvalidInput, needs_extra
from kernle_nlp.resources import MODEL_DIR


@dataclass(frozen=True)
class LoadedModel:
    id: str
    source: str
    back_end: str
    manifest: Manifest | None  # only our own models have one
    pipeline: Pipeline


def load_model(
    model: str | os.PathLike[str] | None, device: str = "cpu", workers: int | None = None
) -> LoadedModel:
    if workers is not None and workers < 1:
        raise InvalidInput(f"workers is {workers}; give 1 or more")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InvalidInput(f"unknown device {device!r}; use cpu, cuda or cuda:N")
    folder = MODEL_DIR if model is None else Path(model).expanduser()
    if model is not None and not (folder / MANIFEST_FILE).exists():
        name = str(folder) if folder.exists() else os.fspath(model)
        return _load_transformers(name, device, workers)
    manifest = read_manifest(folder)
    if device == "cpu":
        classifier, back_end = OnnxClassifier(folder, manifest, workers), "onnxruntime, int8, cpu"
    else:
        with needs_extra("torch", "A GPU"):
            from kernle_nlp.detection.torch_classifiers import TorchClassifier
        classifier, back_end = TorchClassifier(folder, manifest, device), f"torch, {device}"
    heads = UserHeads(**manifest.tuning["heads"]) if manifest.tuning else None
    pipeline = Pipeline(classifier, manifest.calibration, classifier.tokenizer, heads)
    return LoadedModel(manifest.id, str(folder), back_end, manifest, pipeline)


def _load_transformers(name: str, device: str, workers: int | None) -> LoadedModel:
    with needs_extra("torch", f"{name!r} is not a kernle model's folder, and a hub classifier"):
        from kernle_nlp.detection.torch_classifiers import TransformersClassifier
    english = Tokenizer.from_file(str(MODEL_DIR / TOKENIZER_FILE))
    pipeline = Pipeline(TransformersClassifier(name, device, workers), Calibration(), english)
    return LoadedModel(name, name, f"transformers, {device}", None, pipeline)
