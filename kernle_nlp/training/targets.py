"""What each row teaches each head, and how strongly. A weight of 0 teaches nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.taxonomy import TAGS, place_of, tags_of
from kernle_nlp.training.corpora import BRIGHTER_LABELS, EMPATHETIC_LABELS, Row

# Valence and arousal: how far each corpus's ratings are trusted.
_RATING_WEIGHTS = {
    "emobank": (1.0, 1.0),
    "vader": (0.7, 0.0),
    "glasgow": (0.4, 0.15),
    "examples": (0.8, 0.7),
    "everyday": (0.8, 0.7),
}
# Each of these has its own raters, so its own scale, which the network learns. The first is ours.
SCALES = ("examples", "emobank", "vader", "glasgow")
# How far the teacher is trusted: most where people rated nothing, least on what our examples teach.
_TAUGHT_WEIGHTS = {
    "emobank": (0.6, 0.6),
    "vader": (0.4, 0.35),
    "glasgow": (0.2, 0.1),
    "examples": (0.15, 0.05),
    "everyday": (0.15, 0.05),
}
_TAUGHT_UNRATED_WEIGHTS = (0.7, 0.35)
# Its empathetic labels count most on text like that corpus's.
_TAUGHT_LABEL_WEIGHTS = {"empathetic": 1.0, "brighter": 0.4, "everyday": 0.3}
# A row with only labels is drawn weakly toward their places.
_PLACE_WEIGHTS = (0.1, 0.05)
# A tag that the raters were not offered, or could not add to their one choice, may still apply.
_UNASKED_WEIGHT = 0.25
# Subtitles were labelled a line at a time, so often by what the film showed.
_SUBTITLE_WEIGHT = 0.15
_SUBTITLE_TAGS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


@dataclass(frozen=True)
class Targets:
    goemotions: NDArray[np.float32]
    goemotions_weight: NDArray[np.float32]
    empathetic: NDArray[np.int64]  # -1 where the row has no such label
    brighter: NDArray[np.float32]
    brighter_weight: NDArray[np.float32]
    tags: NDArray[np.float32]
    tags_weight: NDArray[np.float32]
    affect: NDArray[np.float32]
    affect_weight: NDArray[np.float32]
    scale: NDArray[np.int64]  # which of SCALES `affect` is on
    taught: NDArray[np.float32]
    taught_weight: NDArray[np.float32]
    taught_labels: NDArray[np.float32]  # logits of the empathetic labels
    taught_labels_weight: NDArray[np.float32]


def targets_for(rows: list[Row], goemotions_labels: tuple[str, ...]) -> Targets:
    def zeros(width: int) -> NDArray[np.float32]:
        return np.zeros((len(rows), width), np.float32)

    targets = Targets(
        goemotions=zeros(len(goemotions_labels)),
        goemotions_weight=zeros(1),
        empathetic=np.full(len(rows), -1, np.int64),
        brighter=zeros(len(BRIGHTER_LABELS)),
        brighter_weight=zeros(1),
        tags=zeros(len(TAGS)),
        tags_weight=zeros(len(TAGS)),
        affect=zeros(2),
        affect_weight=zeros(2),
        scale=np.array([SCALES.index(row.corpus) if row.corpus in SCALES else 0 for row in rows]),
        taught=zeros(2),
        taught_weight=zeros(2),
        taught_labels=zeros(len(EMPATHETIC_LABELS)),
        taught_labels_weight=zeros(1),
    )
    offered = np.isin(TAGS, tags_of(goemotions_labels))
    for index, row in enumerate(rows):
        present = np.array([tag in tags_of(row.labels) for tag in TAGS])
        targets.tags[index] = present
        if row.corpus == "goemotions":
            targets.goemotions[index] = [label in row.labels for label in goemotions_labels]
            targets.goemotions_weight[index] = 1
            targets.tags_weight[index] = np.where(offered, 0.6, _UNASKED_WEIGHT)
        elif row.corpus == "empathetic":
            targets.empathetic[index] = EMPATHETIC_LABELS.index(row.labels[0])
            if present.any():
                targets.tags_weight[index] = np.where(present, 0.6, _UNASKED_WEIGHT)
        elif row.corpus == "brighter":
            targets.brighter[index] = [label in row.labels for label in BRIGHTER_LABELS]
            targets.brighter_weight[index] = 1
        elif row.corpus == "xed":
            targets.tags_weight[index] = np.isin(TAGS, _SUBTITLE_TAGS) * _SUBTITLE_WEIGHT
        elif row.corpus in ("examples", "everyday"):
            targets.tags_weight[index] = np.where(present, 1.5, 1.0)
        targets.affect[index], targets.affect_weight[index] = _affect(row)
        if row.taught:
            targets.taught[index], targets.taught_labels[index] = row.taught[:2], row.taught[2:]
            targets.taught_labels_weight[index] = _TAUGHT_LABEL_WEIGHTS.get(row.corpus, 0.1)
            targets.taught_weight[index] = _TAUGHT_WEIGHTS.get(row.corpus, _TAUGHT_UNRATED_WEIGHTS)
    return targets


def _affect(row: Row) -> tuple[tuple[float, float], tuple[float, float]]:
    if row.valence is not None:
        return (row.valence, row.arousal or 0.0), _RATING_WEIGHTS[row.corpus]
    places = [place for label in row.labels if (place := place_of(label))]
    if not places or row.corpus in ("xed", "brighter"):  # their labels are too broad to place
        return (0, 0), (0, 0)
    valence, arousal = np.mean([(place.valence, place.arousal) for place in places], axis=0)
    return (valence, arousal), _PLACE_WEIGHTS
