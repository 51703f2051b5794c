"""Place the tags on the plane, pool the passages, fuse the sources, and apply a user's heads.

Everything works row by row, without matrix products, so that a text's result is the same to the
last bit whatever shares its batch.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernle_nlp.core.taxonomy import NEUTRAL, TAGS, Place
from kernle_nlp.detection.classifier import Floats, Prediction, logit, sigmoid
from kernle_nlp.detection.manifest import Calibration

VALENCE_SOURCES = ("heads", "tags", "vader")
AROUSAL_SOURCES = ("heads", "tags", "emphasis")
MOST_TAGS = 3

_DECIMALS = 3
_POOLING_FLOOR = 0.02

RANGES = {"valence": (-1.0, 1.0), "arousal": (0.0, 1.0)}


@dataclass(frozen=True)
class Signals:
    """What each source says before fusion: a row for each passage or, once pooled, each text."""

    valence: Floats  # a column for each of VALENCE_SOURCES
    arousal: Floats  # a column for each of AROUSAL_SOURCES
    scores: Floats  # a column for each of TAGS
    top_label: Floats  # one column: the highest probability of any label, tag or not
    vectors: Floats
    length: Floats  # one column: the number of tokens


@dataclass(frozen=True)
class Fused:
    """A row for each row of the signals."""

    valence: Floats
    arousal: Floats
    tags: tuple[str, ...]
    scores: Floats  # a column for each of `tags`
    confidence: Floats


def passage_signals(prediction: Prediction, places: tuple[Place, ...], surface: Floats) -> Signals:
    """`surface` has each passage's VADER sentiment, emphasis and number of tokens."""
    labels = prediction.labels
    total = labels.sum(axis=1)
    # The probability that no label claims belongs to the neutral place.
    unclaimed, divisor = np.maximum(1 - total, 0), np.maximum(total, 1)
    valence = (labels * [place.valence for place in places]).sum(axis=1) / divisor
    claimed = (labels * [place.arousal for place in places]).sum(axis=1)
    arousal = (claimed + unclaimed * NEUTRAL.arousal) / divisor
    scores = np.zeros((len(labels), len(TAGS)))
    for column, place in enumerate(places):
        if place.is_tag:
            tag = TAGS.index(place.name)
            scores[:, tag] = np.maximum(scores[:, tag], labels[:, column])
    return Signals(
        valence=np.column_stack([prediction.affect[:, 0], valence, surface[:, 0]]),
        arousal=np.column_stack([prediction.affect[:, 1], arousal, surface[:, 1]]),
        scores=scores,
        top_label=labels.max(axis=1, keepdims=True),
        vectors=prediction.vectors,
        length=surface[:, 2:],
    )


def passage_shares(signals: Signals, counts: list[int], calibration: Calibration) -> Floats:
    """Each passage's share of its text. `counts` has each text's number of passages.

    Strength counts so that one strong passage outweighs much filler, and length so that a short
    last line does not outweigh the page before it.
    """
    strength = signals.scores.max(axis=1) + np.abs(signals.valence[:, :2]).sum(axis=1)
    weights = (strength + _POOLING_FLOOR) ** calibration.strength_power
    weights *= signals.length[:, 0] ** calibration.length_power
    return np.asarray(weights / np.repeat(np.add.reduceat(weights, _starts(counts)), counts))


def pool(signals: Signals, counts: list[int], calibration: Calibration) -> Signals:
    if max(counts) == 1:
        return signals
    starts = _starts(counts)
    shares = passage_shares(signals, counts, calibration)[:, None]
    # Tags don't average: a text has a feeling if one of its weightier passages does.
    prominence = np.sqrt(shares / np.repeat(np.maximum.reduceat(shares, starts), counts, axis=0))
    return Signals(
        valence=np.add.reduceat(signals.valence * shares, starts),
        arousal=np.add.reduceat(signals.arousal * shares, starts),
        scores=np.maximum.reduceat(signals.scores * prominence, starts),
        top_label=np.add.reduceat(signals.top_label * shares, starts),
        vectors=np.add.reduceat(signals.vectors * shares, starts),
        length=np.add.reduceat(signals.length, starts),
    )


def _starts(counts: list[int]) -> list[int]:
    return [0, *np.cumsum(counts[:-1], dtype=int).tolist()]


def fuse(signals: Signals, calibration: Calibration) -> Fused:
    valence = (signals.valence * calibration.valence_weights).sum(axis=1)
    arousal = (signals.arousal * calibration.arousal_weights).sum(axis=1) + calibration.arousal_bias
    confidence = _confidence(signals, calibration)
    return Fused(valence.clip(-1, 1), arousal.clip(0, 1), TAGS, signals.scores, confidence)


def rounded(values: Floats) -> list[Any]:
    return list((values.round(_DECIMALS) + 0.0).tolist())  # + 0.0 turns -0.0 into 0.0


def chosen_tags(scores: Floats, threshold: float, names: tuple[str, ...] = TAGS) -> list[list[str]]:
    strongest = np.argsort(-scores, axis=1, kind="stable")[:, :MOST_TAGS]
    return [
        [names[tag] for tag in tags if row[tag] >= threshold]
        for row, tags in zip(scores.tolist(), strongest.tolist(), strict=True)
    ]


def confidence_features(scores: Floats, threshold: float) -> Floats:
    """The same evidence in two sets of columns: strong scores support a tag but belie "no tag"."""
    ranked = np.sort(scores, axis=1)
    first = ranked[:, -1]
    evidence = np.column_stack(
        [np.ones(len(scores)), logit(first), ranked[:, -2], scores.sum(axis=1)]
    )
    tagged = (first >= threshold)[:, None]
    return np.hstack([evidence * tagged, evidence * ~tagged])


def _confidence(signals: Signals, calibration: Calibration) -> Floats:
    if not calibration.confidence_weights:
        return signals.top_label[:, 0]
    features = confidence_features(signals.scores, calibration.tag_threshold)
    return sigmoid((features * calibration.confidence_weights).sum(axis=1))


@dataclass(frozen=True)
class UserHeads:
    """Fitted to a user's own labels. Each revises one number of the fused result.

    A head's weights are for the text's vector, then the model's own answer, then a bias.
    """

    ratings: dict[str, list[float]]
    tags: dict[str, list[float]]

    @property
    def all_tags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*TAGS, *self.tags]))

    def revise(self, fused: Fused, vectors: Floats, threshold: float) -> Fused:
        ratings = {name: getattr(fused, name) for name in RANGES}
        for name, head in self.ratings.items():
            ratings[name] = apply_head(head, vectors, ratings[name]).clip(*RANGES[name])
        names = self.all_tags
        scores = np.column_stack([tag_score(fused, tag) for tag in names])
        for tag, head in self.tags.items():
            column = names.index(tag)
            scores[:, column] = sigmoid(apply_head(head, vectors, logit(scores[:, column])))
        # The model's confidence is in its own first tag; a new one has only its probability.
        top, tagged = scores.max(axis=1), scores.max(axis=1) >= threshold
        was_tagged = fused.scores.max(axis=1) >= threshold
        same_first = scores.argmax(axis=1) == fused.scores.argmax(axis=1)
        unchanged = np.where(tagged, was_tagged & same_first, ~was_tagged)
        confidence = np.where(unchanged, fused.confidence, np.where(tagged, top, 1 - top))
        return Fused(ratings["valence"], ratings["arousal"], names, scores, confidence)


def tag_score(fused: Fused, tag: str) -> Floats:
    """Zero for a tag that the model doesn't know."""
    known = tag in fused.tags
    return fused.scores[:, fused.tags.index(tag)] if known else np.zeros(len(fused.scores))


def apply_head(head: list[float], vectors: Floats, answer: Floats) -> Floats:
    return np.asarray((vectors * head[:-2]).sum(axis=1) + answer * head[-2] + head[-1])
