"""The measures that scikit-learn lacks."""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from kernle_nlp.detection.classifier import Floats

_BINS = 10


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    """NaN where either side is constant."""
    pair = np.array([first, second], float)
    return float(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else float("nan")


def composite_r(predicted: Floats, rated: Floats, writers: list[str | None]) -> float:
    """SemEval-2026 Task 2's score: r within each writer and r between writers, joined as z."""
    rows = defaultdict(list)
    for index, writer in enumerate(writers):
        rows[writer].append(index)
    each = np.array([pearson(predicted[own], rated[own]) for own in rows.values()])
    if np.isnan(each).all():
        return float("nan")
    means = np.array([(predicted[own].mean(), rated[own].mean()) for own in rows.values()])
    both = np.clip([np.nanmean(each), pearson(*means.T)], -0.999999, 0.999999)
    return float(np.tanh(np.arctanh(both).mean()))


def calibration_error(confidence: Floats, right: Floats) -> float:
    """The gap between confidence and accuracy, averaged over equal-width bins by their size."""
    which = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(which, confidence - right)).sum() / len(right))
