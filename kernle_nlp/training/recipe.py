"""Every setting of a training run. The manifest keeps a copy."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kernle_nlp.detection.manifest import read_manifest
from kernle_nlp.errors import KernleError


@dataclass(frozen=True)
class Stage:
    """The training of one network."""

    encoder: str
    layers: int  # the encoder's lowest layers that are kept
    frozen_layers: int
    epochs: int
    batch_size: int
    max_tokens: int
    encoder_rate: float
    head_rate: float
    # How many times an epoch shows each corpus; a fraction is a fresh sample every epoch.
    passes: dict[str, float]
    # The share of our examples that each epoch also shows between neutral sentences.
    padded_share: float = 0.0
    swapped_share: float = 0.0  # of all rows; see `identities.py`
    pools_early: bool = False  # see `detection/pooled_encoder.py`
    seed: int = 0


def _teacher() -> Stage:
    """It is asked for valence, arousal and the empathetic labels, so it mostly sees those."""
    return Stage(
        encoder="FacebookAI/roberta-base",
        layers=10,
        frozen_layers=4,
        epochs=1,
        batch_size=32,
        max_tokens=64,
        encoder_rate=7e-5,
        head_rate=7e-4,
        passes={
            "emobank": 2.0,
            "vader": 0.7,
            "empathetic": 1.8,
            "goemotions": 0.08,
            "glasgow": 0.5,
            "examples": 1.5,
            "everyday": 1.0,
        },
    )


def _student() -> Stage:
    return Stage(
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        layers=6,
        frozen_layers=0,
        epochs=3,
        batch_size=48,
        max_tokens=96,
        encoder_rate=1.7e-4,
        head_rate=2e-3,
        passes={
            "goemotions": 1.0,
            "empathetic": 1.4,
            "emobank": 1.3,
            "vader": 0.8,
            "brighter": 1.0,
            "xed": 0.5,
            "glasgow": 0.8,
            "examples": 2.0,
            "everyday": 1.8,
        },
        padded_share=0.4,
        swapped_share=0.4,
        pools_early=True,
    )


@dataclass(frozen=True)
class Recipe:
    student: Stage = field(default_factory=_student)
    teacher: Stage | None = field(default_factory=_teacher)

    def changed(self, teacher: str | None, student: dict[str, Any]) -> "Recipe":
        """With another teacher's encoder, or "none", and the student settings that are given."""
        stage = self.teacher
        if teacher:
            stage = None if teacher == "none" else replace(stage or _teacher(), encoder=teacher)
        settings = {name: value for name, value in student.items() if value is not None}
        return Recipe(replace(self.student, **settings), stage)


def read_recipe(model: Path) -> Recipe:
    fields = read_manifest(model).recipe
    try:
        return Recipe(Stage(**fields["student"]), fields["teacher"] and Stage(**fields["teacher"]))
    except (LookupError, TypeError) as error:
        raise KernleError(f"the recipe in {model} is incomplete ({error}); mend it") from error
