"""Measure a detector against a user's own labels."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.analysis.statistics import jackknifed_r_interval, r_interval, student
from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.progress import Progress
from kernle_nlp.detection.detector import Detector
from kernle_nlp.detection.fusion import RANGES
from kernle_nlp.training.metrics import pearson
from kernle_nlp.training.tuning.labels import Labelled

_MISSES_SHOWN = 5
_LEAST_ROWS_EACH = 3  # two rows always correlate perfectly
_LEAST_PEOPLE = 5  # to rest the interval of all the rows on them

_Floats = NDArray[np.float64]
_Pairs = list[tuple[Labelled, Emotion]]


@dataclass(frozen=True)
class Miss:
    text: str
    given: float
    found: float


@dataclass(frozen=True)
class Agreement:
    """An r that rests on so many `people`, with its 95% interval."""

    people: int
    r: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class RatingCheck:
    """Errors are on our scale. `low` and `high` are the 95% interval of `r`.

    Where rows name their writers, `within` is the mean of each person's own r, and `between` is the
    r of the people's means.
    """

    rows: int
    r: float | None  # None where either side is constant
    low: float | None
    high: float | None
    mean_error: float
    bias: float  # above 0, the detector rates higher than the user
    furthest: list[Miss]
    within: Agreement | None
    between: Agreement | None


@dataclass(frozen=True)
class TagCheck:
    rows: int  # that the user gave it to
    precision: float | None  # None if the detector never gave it
    recall: float
    f1: float


@dataclass(frozen=True)
class Check:
    model: str
    rows: int
    left_out: int  # in a language that the model doesn't read
    ratings: dict[str, RatingCheck]
    tags: dict[str, TagCheck]
    unknown_tags: list[str]  # the user's, which the model doesn't have


def check(rows: list[Labelled], detector: Detector, progress: Progress) -> Check:
    labelled = [row for row in rows if row.is_rated or row.tags is not None]
    pairs: _Pairs = []
    with progress("Reading", len(labelled)) as advance:
        emotions = detector.detect_many(row.text for row in labelled)
        for row, emotion in zip(labelled, emotions, strict=True):
            advance(1)
            if emotion and emotion.understood:
                pairs.append((row, emotion))
    if not pairs:
        raise KernleError(
            "there is no labelled text that the model can read",
            "give texts with a column named valence, arousal or tags",
        )
    ratings = {name: found for name in RANGES if (found := _rating(name, pairs))}
    tags, unknown = _tags([pair for pair in pairs if pair[0].tags is not None])
    return Check(detector.model_id, len(pairs), len(labelled) - len(pairs), ratings, tags, unknown)


def _rating(name: str, pairs: _Pairs) -> RatingCheck | None:
    rated = [
        Miss(row.text, round(given, 3), getattr(emotion, name))
        for row, emotion in pairs
        if (given := getattr(row, name)) is not None
    ]
    if not rated:
        return None
    given, found = np.array([(miss.given, miss.found) for miss in rated]).T
    r = pearson(given, found)
    low, high = r_interval(r, len(rated))
    each = _rows_of_each([row for row, _ in pairs if getattr(row, name) is not None])
    if len(each) >= _LEAST_PEOPLE:
        low, high = _interval_by_people(r, given, found, each)
    errors = found - given
    return RatingCheck(
        rows=len(rated),
        r=_rounded(r),
        low=_rounded(low),
        high=_rounded(high),
        mean_error=round(float(np.abs(errors).mean()), 3),
        bias=round(float(errors.mean()), 3),
        furthest=[rated[row] for row in np.argsort(-np.abs(errors), kind="stable")[:_MISSES_SHOWN]],
        within=_within(given, found, each) if each else None,
        between=_between(given, found, each) if each else None,
    )


def _rows_of_each(rows: list[Labelled]) -> list[list[int]]:
    """Empty if no row names its writer. One that doesn't is somebody else each time."""
    each = defaultdict(list)
    for number, row in enumerate(rows):
        each[row.person or number].append(number)
    return list(each.values()) if any(row.person for row in rows) else []


def _within(given: _Floats, found: _Floats, each: list[list[int]]) -> Agreement:
    own = np.array([pearson(given[n], found[n]) for n in each if len(n) >= _LEAST_ROWS_EACH])
    own = own[~np.isnan(own)]
    if len(own) < 2:
        return Agreement(len(own), _rounded(float(own[0])) if len(own) else None, None, None)
    r = float(own.mean())
    margin = student(len(own) - 1) * float(own.std(ddof=1)) / math.sqrt(len(own))
    return Agreement(len(own), *map(_rounded, (r, max(r - margin, -1), min(r + margin, 1))))


def _between(given: _Floats, found: _Floats, each: list[list[int]]) -> Agreement:
    r = pearson(*([side[n].mean() for n in each] for side in (given, found)))
    r = r if len(each) > 2 else math.nan
    return Agreement(len(each), *map(_rounded, (r, *r_interval(r, len(each)))))


def _interval_by_people(
    r: float, given: _Floats, found: _Floats, each: list[list[int]]
) -> tuple[float, float]:
    """It leaves out one person at a time."""
    terms = np.column_stack([np.ones(len(given)), given, found, given**2, found**2, given * found])
    n, x, y, xx, yy, xy = (terms.sum(0) - np.array([terms[rows].sum(0) for rows in each])).T
    with np.errstate(all="ignore"):
        z = np.arctanh((n * xy - x * y) / np.sqrt((n * xx - x**2) * (n * yy - y**2)))
    return jackknifed_r_interval(r, z.tolist())


def _tags(pairs: _Pairs) -> tuple[dict[str, TagCheck], list[str]]:
    given = Counter(tag for row, _ in pairs for tag in row.tags or ())
    found = Counter(tag for _, emotion in pairs for tag in emotion.tags)
    both = Counter(tag for row, emotion in pairs for tag in row.tags or () if tag in emotion.tags)
    unknown = [tag for tag in given if tag not in pairs[0][1].scores]
    checks = {
        tag: TagCheck(
            rows=count,
            precision=round(both[tag] / found[tag], 3) if found[tag] else None,
            recall=round(both[tag] / count, 3),
            f1=round(2 * both[tag] / (count + found[tag]), 3),
        )
        for tag, count in given.most_common()
        if tag not in unknown
    }
    return checks, unknown


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 3)
