"""Fit the numbers of step 5 on development data, with the quantised model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score

from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import Floats
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import Calibration, Manifest
from kernle_nlp.taxonomy import TAGS, tags_of
from kernle_nlp.training.corpora import BRIGHTER_LABELS, Corpora
from kernle_nlp.training.scoring import Scored, agreement, score

# The least weights of heads, mapped tags and VADER or emphasis. The development sets resemble the
# training sets, so a free fit trusts the heads more than unfamiliar text warrants, and EmoBank has
# too few emphatic posts to show what emphasis is worth.
_LEAST_VALENCE_WEIGHTS = (0.0, 0.1, 0.1)
_LEAST_AROUSAL_WEIGHTS = (0.0, 0.1, 0.12)
_THRESHOLDS = np.arange(0.1, 0.8, 0.02).round(2)


def calibrate(manifest: Manifest, folder: Path, corpora: Corpora) -> Manifest:
    pipeline = load_model(folder).pipeline
    goemotions, brighter, emobank, *own = (
        score(pipeline, corpora, corpus, "dev")
        for corpus in ("goemotions", "brighter", "emobank", "examples", "everyday")
    )
    valence, _ = _fuse([emobank, *own], "valence", _LEAST_VALENCE_WEIGHTS, intercept=False)
    arousal, bias = _fuse([emobank, *own], "arousal", _LEAST_AROUSAL_WEIGHTS, intercept=True)
    threshold = _tag_threshold([goemotions, *own])
    confidence = _confidence_weights([goemotions, *own], threshold)

    def thresholds(scored: Scored, labels: Sequence[str]) -> list[float]:
        columns = zip(scored.own_labels(folder).T, scored.has_label(labels).T, strict=True)
        return [_label_threshold(*pair) for pair in columns]

    return replace(
        manifest,
        calibration=Calibration(valence, arousal, bias, threshold, confidence),
        goemotions_thresholds=thresholds(goemotions, manifest.goemotions_labels),
        brighter_thresholds=thresholds(brighter, BRIGHTER_LABELS),
    )


def _fuse(
    sets: list[Scored], dimension: str, least: tuple[float, ...], intercept: bool
) -> tuple[tuple[float, ...], float]:
    """Least squares, with every weight at or above its least and every set counting equally."""
    sources = np.vstack([getattr(scored.signals, dimension) for scored in sets])
    rated = np.concatenate([scored.rated(dimension) for scored in sets])
    weights = np.concatenate([np.full(len(s.rows), 1 / len(s.rows)) for s in sets])
    fitted = LinearRegression(positive=True, fit_intercept=intercept)
    fitted.fit(sources, rated - sources @ least, weights)
    return _rounded(fitted.coef_ + least), round(float(fitted.intercept_), 4)


def _tag_threshold(sets: list[Scored]) -> float:
    truths = [np.array([np.isin(TAGS, tags_of(row.labels)) for row in s.rows]) for s in sets]

    def summed_f1(threshold: float) -> float:
        return sum(
            float(f1_score(truth, s.signals.scores >= threshold, average="micro", zero_division=0))
            for truth, s in zip(truths, sets, strict=True)
        )

    return float(max(_THRESHOLDS, key=summed_f1))


def _label_threshold(scores: Floats, truth: Floats) -> float:
    """The best threshold by a smoothed F1 curve: a rare label's raw curve peaks by chance."""
    found = scores >= _THRESHOLDS[:, None]
    curve = 2 * (found * truth).sum(axis=1) / (found.sum(axis=1) + truth.sum()).clip(1)
    nearness = np.exp(-0.5 * ((_THRESHOLDS[:, None] - _THRESHOLDS) / 0.06) ** 2)
    return float(_THRESHOLDS[np.argmax(nearness @ curve / nearness.sum(axis=1))])


def _confidence_weights(sets: list[Scored], threshold: float) -> tuple[float, ...]:
    scores = np.vstack([scored.signals.scores for scored in sets])
    rows = [row for scored in sets for row in scored.rows]
    right = agreement(rows, fusion.chosen_tags(scores, threshold))
    features = fusion.confidence_features(scores, threshold)
    return _rounded(LogisticRegression(fit_intercept=False).fit(features, right).coef_[0])


def _rounded(values: Floats) -> tuple[float, ...]:
    return tuple(values.round(4).tolist())
