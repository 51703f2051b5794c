"""Whether a later English message is on the same matter as a fact, and tells of a change.

`training/updates.py` teaches the network. Each text is read by itself, and then compared.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.detection.manifest import UPDATES_FILE, read_manifest
from kernle_nlp.detection.onnx_classifier import ModelWords, loading_from, one_thread_session
from kernle_nlp.text.cleaning import clean

HEADS = "weight", "change", "frailty"
MOST_TOKENS = 96
OF_WORDS = 0.3  # how much matching words count beside the whole texts' cosine

_Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Statement:
    whole: _Floats
    words: _Floats  # a unit vector for each
    weights: _Floats  # of the words; they add up to 1
    change: float  # what it adds to the log odds of ending a fact that it is like
    frailty: float  # and to those of being ended

    def likeness(self, other: "Statement") -> float:
        """Each word finds its nearest in the other text, so that a shared name is not diluted."""
        cosines = self.words @ other.words.T
        matched = self.weights @ cosines.max(axis=1) + other.weights @ cosines.max(axis=0)
        return float(self.whole @ other.whole + OF_WORDS * matched)


class UpdateReader:
    def __init__(self, folder: Path) -> None:
        with loading_from(folder):
            self._words = ModelWords(folder, read_manifest(folder))
            self._session = one_thread_session(folder / UPDATES_FILE)

    def read(self, text: str) -> Statement:
        """Of a long text, only the beginning is read."""
        ids = self._words.opening(clean(text), MOST_TOKENS)
        ids = ids if len(ids) > 2 else self._words.encode("?")
        [states], [heads] = self._session.run(["lower", "heads"], {"input_ids": [ids]})
        vectors = np.vstack([states.mean(axis=0), states[1:-1]])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        weights = np.exp(heads[1:-1, 0] - heads[1:-1, 0].max())
        return Statement(vectors[0], vectors[1:], weights / weights.sum(), *heads.mean(axis=0)[1:])
