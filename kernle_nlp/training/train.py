"""From corpora to a finished model folder: fit, export, calibrate, evaluate, describe."""

import random
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer

from kernle_nlp.detection.cleaning import clean
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import (
    MANIFEST_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Calibration,
    Manifest,
)
from kernle_nlp.detection.torch_classifiers import checked_device, quieten_transformers
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import TAGS
from kernle_nlp.training.calibration import calibrate
from kernle_nlp.training.card import CARD_FILE, model_card
from kernle_nlp.training.corpora import EXAMPLES_DIR, Corpora, read_corpora
from kernle_nlp.training.download import Source, sha256
from kernle_nlp.training.evaluation import evaluate
from kernle_nlp.training.export import export
from kernle_nlp.training.fitting import fit
from kernle_nlp.training.recipe import Recipe

_SCALE_SAMPLES = 1000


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
    output.mkdir(parents=True, exist_ok=True)
    if any(output.iterdir()) and not (output / MANIFEST_FILE).exists():
        raise KernleError(f"{output} holds other files than a model; name a new folder")
    quieten_transformers()
    corpora = read_corpora(data)
    provenance = _provenance(data, sources, corpora)
    tokenizer = _tokenizer(recipe.encoder)
    network = fit(corpora, recipe, tokenizer, checkpoints, report, device)
    with tempfile.TemporaryDirectory() as temporary:
        staging = Path(temporary)
        report("Exporting to int8")
        export(network, _samples(corpora, recipe, tokenizer), staging / WEIGHTS_FILE)
        tokenizer.save(str(staging / TOKENIZER_FILE), pretty=False)
        weights = (staging / WEIGHTS_FILE).read_bytes()
        manifest = Manifest(
            id="",
            tags=list(TAGS),
            goemotions_labels=list(corpora.goemotions_labels),
            max_tokens=recipe.max_tokens,
            calibration=Calibration(),
            recipe=asdict(recipe),
            data=provenance,
        )
        manifest.write(staging)
        report("Calibrating on the development splits")
        manifest = calibrate(manifest, load_model(staging).pipeline, corpora)
        digest = sha256(weights + repr(manifest.calibration).encode())
        manifest = replace(manifest, id=f"kernle-{digest[:12]}")
        manifest.write(staging)
        report("Evaluating on the test splits")
        manifest = replace(manifest, figures=evaluate(load_model(staging), corpora))
        manifest.write(staging)
        (staging / CARD_FILE).write_text(model_card(manifest), encoding="utf-8")
        for file in staging.iterdir():
            shutil.copyfile(file, output / file.name)
    return manifest


def _tokenizer(encoder: str) -> Tokenizer:
    try:
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
    except (OSError, ValueError) as error:
        raise KernleError(
            f"the encoder {encoder!r} can't be loaded; give the hub name or folder of a BERT model"
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _samples(corpora: Corpora, recipe: Recipe, tokenizer: Tokenizer) -> list[list[int]]:
    rows = [row for row in corpora.rows if row.split == "train"]
    chosen = random.Random(recipe.seed).sample(rows, min(len(rows), _SCALE_SAMPLES))
    encoded = (tokenizer.encode(clean(row.text)).ids for row in chosen)
    return [ids for ids in encoded if len(ids) <= recipe.max_tokens]


def _provenance(data: Path, sources: list[Source], corpora: Corpora) -> list[dict[str, Any]]:
    def entry(corpus: str, title: str, credit: str, licence: str, files: list[Path]) -> Any:
        return {
            "title": title,
            "credit": credit,
            "licence": licence,
            "rows": len(corpora.select(corpus, "train")),
            "sha256": {file.name: sha256(file.read_bytes()) for file in files},
        }

    own = sorted(EXAMPLES_DIR.glob("*.tsv"))
    return [
        *(
            entry(
                s.folder, s.title, s.credit, s.licence, [data / s.folder / f.name for f in s.files]
            )
            for s in sources
        ),
        entry("examples", "Our examples in `data/examples`", "model-labelled", "MIT", own),
    ]
