"""What each row teaches each head, and how strongly. A weight of 0 teaches nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.taxonomy import TAGS, place_of, tags_of
from kernle_nlp.training.corpora import EMPATHETIC_LABELS, Row

# Valence and arousal: how far each corpus's ratings are trusted.
_RATING_WEIGHTS = {
    "emobank": (1.0, 1.0),
    "vader": (0.7, 0.0),
    "glasgow": (0.4, 0.15),
    "examples": (0.8, 0.7),
}
# A row with only labels is drawn weakly toward their places.
_PLACE_WEIGHTS = (0.1, 0.05)
# A tag that the raters were not offered, or could not add to their one choice, may still apply.
_UNASKED_WEIGHT = 0.25


@dataclass(frozen=True)
class Targets:
    goemotions: NDArray[np.float32]
    goemotions_weight: NDArray[np.float32]
    empathetic: NDArray[np.int64]  # -1 where the row has no such label
    tags: NDArray[np.float32]
    tags_weight: NDArray[np.float32]
    affect: NDArray[np.float32]
    affect_weight: NDArray[np.float32]


def targets_for(rows: list[Row], goemotions_labels: tuple[str, ...]) -> Targets:
    def zeros(width: int) -> NDArray[np.float32]:
        return np.zeros((len(rows), width), np.float32)

    targets = Targets(
        goemotions=zeros(len(goemotions_labels)),
        goemotions_weight=zeros(1),
        empathetic=np.full(len(rows), -1, np.int64),
        tags=zeros(len(TAGS)),
        tags_weight=zeros(len(TAGS)),
        affect=zeros(2),
        affect_weight=zeros(2),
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
        elif row.corpus == "examples":
            targets.tags_weight[index] = np.where(present, 1.5, 1.0)
        targets.affect[index], targets.affect_weight[index] = _affect(row)
    return targets


def _affect(row: Row) -> tuple[tuple[float, float], tuple[float, float]]:
    if row.valence is not None:
        return (row.valence, row.arousal or 0.0), _RATING_WEIGHTS[row.corpus]
    places = [place for label in row.labels if (place := place_of(label))]
    valence, arousal = np.mean([(place.valence, place.arousal) for place in places], axis=0)
    return (valence, arousal), _PLACE_WEIGHTS
