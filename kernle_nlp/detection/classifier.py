"""What any classifier must offer the pipeline."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.taxonomy import Place
from kernle_nlp.text.passages import Tokenizing

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Prediction:
    """One row for each passage."""

    labels: Floats  # the probability of each of the classifier's `places`
    affect: Floats  # valence and arousal; zeros from a classifier that has no such heads
    vectors: Floats  # what the heads read; no columns from a classifier that is not ours


class Classifier(Tokenizing, Protocol):
    places: tuple[Place, ...]
    batch_tokens: int
    threads: int  # how many calls of `predict` should run at once

    def predict(self, ids: NDArray[np.int64]) -> Prediction:
        """Classify passages of one length. Nothing is padded, so no row can move another."""


class AspectClassifier(Classifier, Protocol):
    def token_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `encode(text)` lies in the text. A special token has no width."""

    def predict_tokens(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """For each token: the logit of being a term, valence, arousal, and tags' logits."""


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits)))


def logit(probabilities: Floats) -> Floats:
    bounded = probabilities.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(bounded / (1 - bounded)))
