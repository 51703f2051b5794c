"""What each row teaches each head, and how strongly. A weight of 0 teaches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernle_nlp.core.taxonomy import TAG_PLACES, TAGS, place_of, tags_of
from kernle_nlp.text import lexicon
from kernle_nlp.training.readers.english import EMPATHETIC_LABELS
from kernle_nlp.training.rows import Mark, Row
from kernle_nlp.training.tokenizing import Tokens

NEUTRAL_BAND = 0.25  # a valence within it has no polarity

OWN_RATED = ("examples", "everyday", "kinds", "remarks", "prose", "posts", "comments")
# Valence and arousal: how far each corpus's ratings are trusted.
_RATING_WEIGHTS = {
    "emobank": (1.2, 1.0),
    "emoita": (1.0, 0.8),
    "vader": (0.7, 0.0),
    "dynasent": (0.4, 0.0),
    "glasgow": (0.4, 0.15),
    "lexicon": (0.4, 0.0),
    "empathetic-facts": (0.5, 0.2),
} | dict.fromkeys(OWN_RATED, (0.8, 0.7))
# Each of these has its own raters, so its own scale, which the network learns. The first is ours.
SCALES = ("examples", "emobank", "vader", "glasgow", "dynasent", "emoita")
_TAUGHT_WEIGHTS = (0.8, 0.45)
_JUDGED_WEIGHTS = (0.8, 0.6)
_UNGRADED_WEIGHT = 0.4  # of a mark's exact valence, where people gave only its sign
_MENTION_WEIGHT, _TOPIC_FEELING_WEIGHT = 2.0, 0.6
# A row with only labels is drawn weakly toward their places.
_PLACE_WEIGHTS = {"goemotions": (0.1, 0.05), "empathetic": (0.15, 0.08), "lemotif": (0.3, 0.15)}
# A tag that the raters were not offered, or could not add to their one choice, may still apply.
_UNASKED_WEIGHT = 0.25
# Subtitles were labelled a line at a time, so often by what the film showed.
_SUBTITLE_WEIGHT = 0.15
_SUBTITLE_TAGS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
# A teacher's valence this far to a label's side fully supports the label; at 0, it is mostly doubt.
_SUPPORTING_VALENCE, _LEAST_SUPPORT = 0.25, 0.25
_LEAST_SUPPORT_BY_VADER = 0.55  # it stands in for a teacher, but misses implied feeling
_FLAT_VALENCE = 0.08
_MARK_WEIGHTS = {"tsa-md": 0.6, "newsmtsc": 0.6}
_TERM_WEIGHT = 0.6
_TAG_VALENCES = np.array([place.valence for place in TAG_PLACES])

_Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Targets:
    goemotions: _Floats
    goemotions_weight: _Floats
    empathetic: NDArray[np.int64]  # -1 where the row has no such label
    tags: _Floats
    tags_weight: _Floats
    affect: _Floats
    affect_weight: _Floats
    scale: NDArray[np.int64]  # which of SCALES `affect` is on
    taught: _Floats
    taught_weight: _Floats


@dataclass(frozen=True)
class SubjectTargets:
    """For each token, or for each topic, of each row."""

    term: _Floats  # 1 for a token of an aspect, or a topic that the text speaks of
    term_weight: _Floats
    affect: _Floats
    affect_weight: _Floats
    polarity_weight: _Floats
    tags: _Floats
    tags_weight: _Floats


def targets_for(rows: list[Row], goemotions_labels: tuple[str, ...]) -> Targets:
    def zeros(width: int) -> _Floats:
        return np.zeros((len(rows), width), np.float32)

    targets = Targets(
        goemotions=zeros(len(goemotions_labels)),
        goemotions_weight=zeros(1),
        empathetic=np.full(len(rows), -1, np.int64),
        tags=zeros(len(TAGS)),
        tags_weight=zeros(len(TAGS)),
        affect=zeros(2),
        affect_weight=zeros(2),
        scale=np.array([_scale(row.corpus) for row in rows]),
        taught=zeros(2),
        taught_weight=zeros(2),
    )
    for index, row in enumerate(rows):
        if row.corpus in ("goemotions", "goemotions-ko"):
            targets.goemotions[index] = [label in row.labels for label in goemotions_labels]
            targets.goemotions_weight[index] = 1
        elif row.corpus == "empathetic":
            targets.empathetic[index] = EMPATHETIC_LABELS.index(row.labels[0])
        targets.tags[index], targets.tags_weight[index] = _tags(row, goemotions_labels)
        targets.affect[index], targets.affect_weight[index] = _affect(row)
        targets.taught[index], targets.taught_weight[index] = _models_ratings(row)
    return targets


def whole_feeling(row: Row) -> Mark | None:
    """A language model's label for the text, whether it wrote the text or not."""
    if row.corpus in OWN_RATED and row.valence is not None:
        return Mark(row.valence, row.arousal, row.labels)
    return row.judged


def _models_ratings(row: Row) -> tuple[ArrayLike, ArrayLike]:
    given = [(row.taught, _TAUGHT_WEIGHTS)] if row.taught else []
    if row.judged:
        given.append(((row.judged.valence, row.judged.arousal or 0), _JUDGED_WEIGHTS))
    return _blended(given) if given else (0, 0)


def _blended(given: Sequence[tuple[ArrayLike, ArrayLike]]) -> tuple[ArrayLike, ArrayLike]:
    """Several targets, each with its weight, as the one that teaches the same."""
    total = sum(np.asarray(weight) for _, weight in given)
    return sum(np.multiply(*pair) for pair in given) / total, total


def _scale(corpus: str) -> int:
    corpus = "vader" if corpus == "lexicon" else corpus
    return SCALES.index(corpus) if corpus in SCALES else 0


@cache
def _present(labels: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.isin(TAGS, tags_of(labels))


def _tags(row: Row, goemotions_labels: tuple[str, ...]) -> tuple[ArrayLike, ArrayLike]:
    people = _peoples_tags(row, goemotions_labels)
    if not (whole := whole_feeling(row)):
        return (row.taught_tags, 1.0) if row.taught_tags else people
    present = _present(whole.tags or ())
    model = present, np.where(present, 1.5, 1.0)
    return _blended([model, people]) if row.judged else model


def _peoples_tags(row: Row, goemotions_labels: tuple[str, ...]) -> tuple[ArrayLike, ArrayLike]:
    present = _present(row.labels)
    if row.corpus == "goemotions":
        return present, np.where(_present(goemotions_labels), 0.6, _UNASKED_WEIGHT)
    if row.corpus in ("empathetic", "lemotif") and present.any():
        return present * _support(row), np.where(present, 0.6, _UNASKED_WEIGHT)
    if row.corpus == "empathetic-facts":
        return present, 0.6
    if row.corpus == "xed":
        return present, _present(_SUBTITLE_TAGS) * _SUBTITLE_WEIGHT
    if row.marks and all(mark.tags is not None for mark in row.marks):
        return _present(tuple(tag for mark in row.marks for tag in mark.tags or ())), 0.4
    if row.taught and abs(row.taught[0]) < _FLAT_VALENCE:
        return 0, _UNASKED_WEIGHT * (np.abs(_TAG_VALENCES) > 0.3)
    return 0, 0


def _support(row: Row) -> float:
    """How far the words bear out a label that their writer chose, knowing more than they wrote."""
    place = place_of(row.labels[0])
    if row.corpus != "empathetic" or not place or abs(place.valence) < 0.3:
        return 1.0
    if row.judged or row.taught:
        valence, least = row.judged.valence if row.judged else row.taught[0], _LEAST_SUPPORT
    else:
        valence, least = lexicon.compound(row.text), _LEAST_SUPPORT_BY_VADER
    leaning = valence * np.sign(place.valence) / _SUPPORTING_VALENCE
    return float(np.interp(leaning, (0, 1), (least, 1)))


def _affect(row: Row) -> tuple[ArrayLike, ArrayLike]:
    if row.valence is not None:
        return (row.valence, row.arousal or 0.0), _RATING_WEIGHTS[row.corpus]
    places = [place for label in row.labels if (place := place_of(label))]
    if not places or row.corpus not in _PLACE_WEIGHTS:
        return 0, 0
    centre = np.mean([(place.valence, place.arousal) for place in places], axis=0)
    return centre, np.multiply(_PLACE_WEIGHTS[row.corpus], _support(row) ** 2)


def token_targets_for(rows: list[Row], tokens: list[Tokens]) -> SubjectTargets:
    targets = _untaught(len(rows), max(len(found.ids) for found in tokens))
    for index, (row, found) in enumerate(zip(rows, tokens, strict=True)):
        targets.term_weight[index, 1 : len(found.ids) - 1] = _TERM_WEIGHT * row.marks_every_aspect
        for mark, marked in zip(row.marks, found.marked, strict=False):
            share = _MARK_WEIGHTS.get(row.corpus, 1.0) / max(len(marked), 1)
            _teach(targets, (index, marked), mark, share)
    return targets


def topic_targets_for(rows: list[Row]) -> SubjectTargets:
    targets = _untaught(len(rows), max(len(row.topics) for row in rows))
    for index, row in enumerate(rows):
        targets.term_weight[index, : len(row.topics)] = _MENTION_WEIGHT
        for place, topic in enumerate(row.topics):
            if topic.mark:
                share = _TOPIC_FEELING_WEIGHT * topic.is_rated
                _teach(targets, (index, [place]), topic.mark, share)
    return targets


def _untaught(rows: int, places: int) -> SubjectTargets:
    widths = 1, 1, 2, 2, 1, len(TAGS), len(TAGS)
    return SubjectTargets(*(np.zeros((rows, places, width), np.float32) for width in widths))


def _teach(targets: SubjectTargets, where: tuple[int, list[int]], mark: Mark, share: float) -> None:
    targets.term[where] = 1
    targets.affect[where] = mark.valence, mark.arousal or 0
    exact = 1 if mark.is_graded else _UNGRADED_WEIGHT
    targets.affect_weight[where] = share * exact, share * (mark.arousal is not None)
    targets.polarity_weight[where] = share
    if mark.tags is None:  # all that is known is that no tag of the other sign applies
        targets.tags_weight[where] = 0.3 * share * (_TAG_VALENCES * mark.valence < 0)
    else:
        targets.tags[where], targets.tags_weight[where] = _present(mark.tags), 0.7 * share
