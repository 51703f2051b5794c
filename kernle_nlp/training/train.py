"""From corpora to a finished model folder: fit, export, calibrate, evaluate, describe."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import (
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Calibration,
    Manifest,
    check_model_output,
)
from kernle_nlp.detection.torch_classifiers import checked_device, quieten_transformers
from kernle_nlp.taxonomy import TAGS
from kernle_nlp.training.calibration import calibrate
from kernle_nlp.training.card import CARD_FILE, model_card
from kernle_nlp.training.corpora import EXAMPLE_FOLDERS, Corpora, read_corpora
from kernle_nlp.training.download import Source, sha256
from kernle_nlp.training.evaluation import evaluate
from kernle_nlp.training.export import STUDENT_SMOOTHING, export
from kernle_nlp.training.fitting import fit, load_tokenizer, typical_ids
from kernle_nlp.training.recipe import Recipe
from kernle_nlp.training.reference import write_reference
from kernle_nlp.training.teaching import taught

_EXAMPLE_TITLES = (
    "Our short examples, `data/examples`",
    "Our everyday texts, `data/examples/everyday`",
)


def train(
    data: Path,
    sources: list[Source],
    recipe: Recipe,
    output: Path,
    checkpoints: Path,
    report: Callable[[str], None],
    device: str = "cpu",
) -> Manifest:
    """Nothing in `output` changes until the new model is complete."""
    checked_device(device)
    check_model_output(output)
    quieten_transformers()
    corpora = read_corpora(data)
    provenance = _provenance(data, sources, corpora)
    student, tokenizer = recipe.student, load_tokenizer(recipe.student.encoder)
    if recipe.teacher:
        report("Training the teacher")
        corpora = taught(corpora, recipe.teacher, checkpoints, report, device)
    report("Training the model")
    network = fit(corpora, student, tokenizer, checkpoints, report, device)
    with tempfile.TemporaryDirectory() as temporary:
        staging = Path(temporary)
        report("Exporting to int8")
        samples = typical_ids(corpora, student, tokenizer)
        export(network, samples, staging / WEIGHTS_FILE, STUDENT_SMOOTHING)
        tokenizer.save(str(staging / TOKENIZER_FILE), pretty=False)
        weights = (staging / WEIGHTS_FILE).read_bytes()
        manifest = Manifest(
            id="",
            tags=list(TAGS),
            goemotions_labels=list(corpora.goemotions_labels),
            max_tokens=student.max_tokens,
            calibration=Calibration(),
            recipe=asdict(recipe),
            data=provenance,
        )
        manifest.write(staging)
        report("Calibrating on the development splits")
        manifest = calibrate(manifest, staging, corpora)
        digest = sha256(weights + repr(manifest.calibration).encode())
        manifest = replace(manifest, id=f"kernle-{digest[:12]}")
        manifest.write(staging)
        report("Evaluating on the test splits")
        manifest = replace(manifest, **vars(evaluate(load_model(staging), corpora)))
        manifest.write(staging)
        (staging / CARD_FILE).write_text(model_card(manifest), encoding="utf-8")
        write_reference(staging)
        output.mkdir(parents=True, exist_ok=True)
        for file in staging.iterdir():
            shutil.copyfile(file, output / file.name)
    return manifest


def _provenance(data: Path, sources: list[Source], corpora: Corpora) -> list[dict[str, Any]]:
    def entry(corpus: str, title: str, credit: str, licence: str, files: list[Path]) -> Any:
        return {
            "title": title,
            "credit": credit,
            "licence": licence,
            "rows": len(corpora.select(corpus, "train")),
            "sha256": {file.name: sha256(file.read_bytes()) for file in files},
        }

    public = [
        entry(s.folder, s.title, s.credit, s.licence, [data / s.folder / f.name for f in s.files])
        for s in sources
    ]
    own = [
        entry(f.name, title, "model-labelled", "MIT", sorted(f.glob("*.tsv")))
        for f, title in zip(EXAMPLE_FOLDERS, _EXAMPLE_TITLES, strict=True)
    ]
    return public + own
