"""The record that travels with a model: how to run it, how it was made, and how well it does."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kernle_nlp.core.errors import KernleError

MANIFEST_FILE = "manifest.json"
WEIGHTS_FILE = "model.onnx"
ASPECTS_FILE = "aspects.onnx"
# The topic network in steps, so that each runs only as often as it must: see `subject_graphs`.
WORDS_FILE, TOKENS_FILE, TEXTS_FILE, TOPICS_FILE = TOPIC_STEPS = (
    "words.onnx", "tokens.onnx", "texts.onnx", "topics.onnx",
)  # fmt: skip
EMBEDDER_FILE, UPDATES_FILE = "embedder.onnx", "updates.onnx"  # only recall runs these
TOKENIZER_FILE = "tokenizer.json"
NAMES_FILE = "names.json"
FORMAT = 2
MOST_TOPIC_TOKENS = 32
# What the first release's ids cover. Later settings count only where a model sets them.
_FIRST_SETTINGS = 5


@dataclass(frozen=True)
class Calibration:
    """The numbers of fusion. The defaults serve a classifier that has only labels."""

    valence_weights: tuple[float, ...] = (0.0, 0.8, 0.3)  # heads, mapped tags, VADER
    arousal_weights: tuple[float, ...] = (0.0, 1.0, 0.1)  # heads, mapped tags, emphasis
    arousal_bias: float = -0.03
    tag_threshold: float = 0.3
    confidence_weights: tuple[float, ...] = ()  # none: confidence is the top label's probability
    term_threshold: float = 0.5  # a word this likely to be part of an aspect is one
    aspect_tag_threshold: float = 0.3
    # A passage weighs by its strength to one power, times its number of tokens to another.
    strength_power: float = 3.0
    length_power: float = 0.0
    mention_weights: tuple[float, ...] = (1.0, 0.0)  # a scale and a shift of a topic's logit
    mention_threshold: float = 0.5  # a text this likely to speak of a topic does


@dataclass(frozen=True)
class Manifest:
    id: str
    tags: list[str]
    goemotions_labels: list[str]
    max_tokens: int
    calibration: Calibration
    goemotions_thresholds: list[float] = field(default_factory=list)
    brighter_thresholds: list[float] = field(default_factory=list)
    recipe: dict[str, Any] = field(default_factory=dict)
    data: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, dict[str, float | None]] = field(default_factory=dict)
    language_figures: dict[str, dict[str, float | None]] = field(default_factory=dict)
    tag_figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    swaps: dict[str, dict[str, Any]] = field(default_factory=dict)
    tuning: dict[str, Any] = field(default_factory=dict)  # what `kernle model finetune` added
    languages: list[str] = field(default_factory=lambda: ["en"])
    folds_capitals: bool = False  # see `without_shouting`
    licence: str = "CC BY-SA 4.0"
    format: int = FORMAT

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=1) + "\n"
        (folder / MANIFEST_FILE).write_text(text, encoding="utf-8")


def weight_files(folder: Path) -> list[Path]:
    """The graphs that detection runs, the files of tensors that they name, and the names' lists."""
    named = [folder / name for name in (WEIGHTS_FILE, ASPECTS_FILE, *TOPIC_STEPS, NAMES_FILE)]
    return [path for path in (*named, *sorted(folder.glob("*.data"))) if path.exists()]


def remove_weights(folder: Path) -> None:
    """Before another model's are put there, with which they would not fit."""
    for path in (*weight_files(folder), folder / UPDATES_FILE):
        path.unlink(missing_ok=True)


def model_id(folder: Path, calibration: Calibration) -> str:
    """It changes with any weight or setting."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        digest.update(path.read_bytes())
    values = {n: tuple(v) if isinstance(v, list) else v for n, v in vars(calibration).items()}
    settings = ", ".join(
        f"{name}={value!r}"
        for number, (name, value) in enumerate(values.items())
        if number < _FIRST_SETTINGS or value != getattr(Calibration, name)
    )
    digest.update(f"Calibration({settings})".encode())
    return f"kernle-{digest.hexdigest()[:12]}"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        if fields["format"] > FORMAT:
            raise KernleError(f"{folder} is from a newer release; upgrade kernle-nlp to use it")
        return Manifest(**fields | {"calibration": Calibration(**fields["calibration"])})
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise KernleError(
            f"{path} is not a kernle model's manifest ({error}); "
            "name a folder that `kernle model train` or `finetune` wrote"
        ) from error


def check_model_output(folder: Path) -> None:
    """Before long work starts: the folder can be made, and holds nothing but an earlier model."""
    if folder.exists() and not (folder / MANIFEST_FILE).exists():
        if folder.is_file() or any(folder.iterdir()):
            raise KernleError(f"{folder} holds something other than a model; name a new folder")
    elif folder.exists():
        read_manifest(folder)
    nearest = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise KernleError(f"{folder} can't be written; name another place")
