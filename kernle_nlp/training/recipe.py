"""Every setting of a training run. The manifest keeps a copy."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.detection.manifest import read_manifest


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
    pools_early: bool = False  # see `detection/torch_classifiers.py`
    seed: int = 0
    aspect_layers: int = 0  # of the tail that finds aspects; none, and the model has no aspects
    joined: int = 0  # texts an epoch that are made of others; see `augmenting.py`
    hopeful_endings: int = 0  # likewise, texts of distress that end in hope
    twins: int = 0  # texts an epoch that are shown twice, with other names
    most_pieces: int = 0  # prunes the vocabulary to this size
    rates_words: bool = False  # see `word_table.py`
    reads_topics: bool = False  # then only the tail learns, aspects and topics
    start_share: float = 1.0  # of the first stage's weights in a later one's; the rest is `encoder`
    learnt_share: float = 1.0  # of the way from the first stage to its own end, where it is left
    dropout: float = 0.1  # it only slows a run that sees each text once or twice
    # The corpora that a teacher rates. None stands for all that people did not rate.
    taught: list[str] | None = None


Settings = dict[str, Any]  # where a later stage differs from the first
_TAIL_LAYERS = 2


def _teacher() -> Stage:
    """It never sees EmpatheticDialogues, so it can say which of its labels the words bear out."""
    return Stage(
        encoder="FacebookAI/roberta-base",
        layers=12,
        frozen_layers=5,
        epochs=1,
        batch_size=24,
        max_tokens=48,
        encoder_rate=7e-5,
        head_rate=5e-4,
        passes={"emobank": 1.8, "dynasent": 0.1, "everyday": 0.3},
        pools_early=True,
        dropout=0.0,
    )


def _student() -> Stage:
    return Stage(
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        layers=6,
        frozen_layers=1,
        epochs=3,
        batch_size=64,
        max_tokens=96,
        encoder_rate=2.8e-4,
        head_rate=2.5e-3,
        passes={
            "goemotions": 0.5,
            "empathetic": 0.25,
            "empathetic-facts": 1.4,
            "emobank": 1.1,
            "vader": 0.25,
            "dynasent": 0.6,
            "xed": 0.4,
            "reman": 0.6,
            "isarcasm": 0.3,
            "ntrex-english": 0.5,
            "glasgow": 0.5,
            "lexicon": 0.6,
            "lemotif": 0.4,
            "examples": 1.0,
            "everyday": 1.0,
            "kinds": 1.3,
            "mams": 1.3,
            "tsa-md": 0.8,
            "newsmtsc": 0.05,
            "aspects": 1.5,
        },
        padded_share=0.06,
        swapped_share=0.4,
        pools_early=True,
        aspect_layers=_TAIL_LAYERS,
        joined=2000,
        hopeful_endings=200,
        twins=1300,
        rates_words=True,
        dropout=0.0,
    )


def _multilingual() -> Stage:
    return Stage(
        encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        layers=12,
        frozen_layers=6,
        epochs=2,
        batch_size=64,
        max_tokens=128,
        encoder_rate=2e-4,
        head_rate=2e-3,
        passes={
            "xed-pairs": 0.3,
            "tatoeba": 0.5,
            "ntrex": 0.03,
            "emoita": 1.1,
            "goemotions-ko": 0.08,
            "nusax": 0.5,
            "posts": 2.5,
            "post-aspects": 2.0,
            "goemotions": 0.25,
            "empathetic": 0.12,
            "empathetic-facts": 1.0,
            "emobank": 0.6,
            "vader": 0.1,
            "dynasent": 0.15,
            "examples": 0.8,
            "everyday": 0.8,
            "kinds": 0.8,
            "mams": 0.6,
            "aspects": 1.5,
        },
        padded_share=0.03,
        swapped_share=0.4,
        pools_early=True,
        aspect_layers=_TAIL_LAYERS,
        joined=2000,
        hopeful_endings=100,
        twins=600,
        most_pieces=140_000,
        dropout=0.0,
    )


_ENGLISH_TEXTS = """clothing_reviews commonvoice_en empathic_reactions ethics_reddit
ethics_scenarios ethics_util ewt fiction_barbellion fiction_chekhov fiction_wodehouse persuasion
positive_frames self_dialogue tatoeba_en topical_chat""".split()
# What is most like EmoBank, where the teacher knows best.
_PUBLISHED_PROSE = """emobank ntrex-english commonvoice_en empathic_reactions ewt
fiction_barbellion fiction_chekhov fiction_wodehouse persuasion""".split()
_OTHER_TEXTS = "cped_zh indonlu_id kote_ko realpersonachat_ja taiga_ru toldbr_pt".split()


def _emotion() -> Settings:
    return {
        "epochs": 1,
        "batch_size": 48,
        "encoder_rate": 1.6e-4,
        "head_rate": 7e-4,
        "passes": {
            "goemotions": 0.9,
            "emobank": 1.6,
            "empathetic": 0.45,
            "empathetic-facts": 1.0,
            "vader": 0.1,
            "dynasent": 0.25,
            "isarcasm": 0.2,
            "ntrex-english": 1.0,
            "glasgow": 0.3,
            "lexicon": 0.3,
            "lemotif": 0.4,
            "examples": 0.7,
            "everyday": 0.7,
            "kinds": 1.0,
            "remarks": 0.8,
            "prose": 1.8,
        }
        | dict.fromkeys(_ENGLISH_TEXTS, 1.0),
        "taught": _PUBLISHED_PROSE,
        "padded_share": 0.04,
        "aspect_layers": 0,
        "joined": 0,
        "hopeful_endings": 300,
        "twins": 1500,
        "learnt_share": 0.75,
        "dropout": 0.05,
    }


def _subjects() -> Settings:
    return {
        "reads_topics": True,
        "start_share": 0.85,
        "learnt_share": 0.45,
        "epochs": 1,
        "batch_size": 16,
        "encoder_rate": 1.6e-4,
        "head_rate": 5e-4,
        "passes": {
            "doubts": 0.6,
            "coded": 1.1,
            "hints": 0.8,
            "lives": 1.0,
            "updates": 1.2,
            "real": 1.0,
            "codebook": 0.8,
            "pairs": 1.0,
            "points": 1.3,
            "cebab": 0.6,
            "mams": 1.1,
            "tsa-md": 0.4,
            "newsmtsc": 0.05,
            "aspects": 0.6,
            "examples": 0.5,  # these two only give clauses to join
            "everyday": 0.5,
        },
        "padded_share": 0.03,
        "joined": 400,
        "hopeful_endings": 0,
        "twins": 0,
    }


def _multilingual_emotion() -> Settings:
    return _emotion() | {
        "frozen_layers": 7,
        "batch_size": 32,
        "encoder_rate": 1.2e-4,
        "passes": {
            "comments": 2.2,
            "posts": 0.8,
            "xed-pairs": 0.08,
            "emoita": 0.5,
            "goemotions-ko": 0.015,
            "goemotions": 0.13,
            "emobank": 0.3,
            "empathetic": 0.06,
            "empathetic-facts": 0.3,
            "dynasent": 0.05,
            "examples": 0.2,
            "everyday": 0.2,
            "kinds": 0.3,
            "remarks": 0.4,
            "ethics_util": 0.15,
            "ewt": 0.1,
        }
        | dict.fromkeys(_OTHER_TEXTS, 1.0),
        "padded_share": 0.02,
        "hopeful_endings": 80,
        "twins": 400,
        "head_rate": 1e-3,
        "dropout": 0.0,
        "taught": None,
    }


def _multilingual_subjects() -> Settings:
    return _subjects() | {
        "frozen_layers": 7,
        "start_share": 0.6,
        "learnt_share": 1.0,
        "passes": {
            "post-pairs": 2.0,
            "post-aspects": 1.5,
            "post-coded": 1.7,
            "coded": 0.5,
            "doubts": 0.15,
            "hints": 0.5,
            "lives": 0.5,
            "updates": 0.1,
            "real": 0.6,
            "codebook": 0.3,
            "pairs": 0.4,
            "points": 0.8,
            "cebab": 0.3,
            "mams": 0.6,
            "aspects": 0.4,
            "posts": 0.5,  # only for clauses to join
        },
        "padded_share": 0.0,
        "joined": 300,
    }


@dataclass(frozen=True)
class Recipe:
    """The student learns emotion and aspects together. Two copies of it then go separate ways: one
    learns only emotion, and the other what feelings are about."""

    student: Stage = field(default_factory=_student)
    emotion: Settings = field(default_factory=_emotion)
    subjects: Settings = field(default_factory=_subjects)
    teacher: Stage | None = field(default_factory=_teacher)
    # A multilingual student also learns from an English model, and keeps its encoder for recall.
    multilingual: bool = False
    update_passes: float = 5  # over their examples, for the network of `updates.py`; 0 for none

    @property
    def emotion_stage(self) -> Stage:
        return replace(self.student, **self.emotion)

    @property
    def subjects_stage(self) -> Stage:
        return replace(replace(self.student, aspect_layers=_TAIL_LAYERS), **self.subjects)

    @property
    def stages(self) -> list[Stage]:
        return [
            *filter(None, [self.teacher]),
            self.student,
            self.emotion_stage,
            self.subjects_stage,
        ]

    def changed(self, teacher: str | None, settings: Settings) -> "Recipe":
        """With another teacher's encoder, or "none", and the given settings in the other stages."""
        stage = self.teacher
        if teacher:
            stage = None if teacher == "none" else replace(stage or _teacher(), encoder=teacher)
        given = {name: value for name, value in settings.items() if value is not None}
        student = replace(self.student, **given)
        emotion, subjects = self.emotion | given, self.subjects | given
        passes = self.update_passes and given.get("epochs", self.update_passes)
        return Recipe(student, emotion, subjects, stage, self.multilingual, passes)


def multilingual_recipe() -> Recipe:
    later = _multilingual_emotion(), _multilingual_subjects()
    return Recipe(_multilingual(), *later, teacher=None, multilingual=True, update_passes=0)


def read_recipe(model: Path) -> Recipe:
    """A stage that the manifest lacks is the shipped model's."""
    fields = read_manifest(model).recipe
    try:
        shipped = multilingual_recipe() if fields.get("multilingual") else Recipe()
        return Recipe(
            Stage(**fields["student"]),
            fields.get("emotion", shipped.emotion),
            fields.get("subjects", shipped.subjects),
            fields["teacher"] and Stage(**fields["teacher"]),
            shipped.multilingual,
            fields.get("update_passes", shipped.update_passes),
        )
    except (LookupError, TypeError) as error:
        raise KernleError(f"the recipe in {model} is incomplete ({error}); correct it") from error
