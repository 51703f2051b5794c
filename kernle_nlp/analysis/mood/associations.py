"""What goes with better and worse days. These are associations: none of them shows a cause."""

import calendar
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.analysis.mood.periods import Day, sample_of
from kernle_nlp.analysis.statistics import difference, pooled_margin
from kernle_nlp.analysis.writers import Writers

LEAST_DAYS = 20

_LEAST_DAYS_EACH_WAY = 5
_MOST_CANDIDATES = 1000  # of each kind, the commonest
_LEAST_DIFFERENCE = 0.05  # a long journal can prove differences too small to matter
# A candidate must beat the best of its kind in all but one of the shuffles, so chance alone
# shows something of a kind once in 500 journals.
_ROUNDS, _SHUFFLES_A_ROUND = 9, 111

_Rows = NDArray[np.intp]
_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Association:
    """The `count` days that have a weekday, tag or word, against the other days.

    `difference` is in mean valence; `low` and `high` bound its 95% interval.
    """

    kind: str
    name: str
    count: int
    difference: float
    low: float
    high: float


def find_associations(days: list[Day], writers: Writers) -> list[Association]:
    """The surest first; but words come last, since they also sway the valence that is read."""
    valences = np.array([day.valence for day in days])
    if len(days) < LEAST_DAYS or valences.std() < 1e-9:
        return []
    tags = _candidates(days, lambda day: {t.casefold() for e in day.entries for t in e.labels})
    kinds = {
        "weekday": _candidates(days, lambda day: [calendar.day_name[day.date.weekday()]]),
        "tag": tags,
        "word": _candidates(days, lambda day: [word for word in day.words if word not in tags]),
    }
    centred = valences - valences.mean()
    bars = _best_by_chance(centred, kinds)
    found = [
        (strength, _association(kind, name, rows, valences))
        for kind, candidates in kinds.items()
        for name, rows in candidates.items()
        if (strength := float(_strength(centred, rows))) > bars[kind] + 1e-9
        and (writers.unit != "people" or _holds_for_people(days, rows, writers, len(candidates)))
    ]
    found.sort(key=lambda pair: (pair[1].kind == "word", -pair[0]))
    return [each for _, each in found if abs(each.difference) >= _LEAST_DIFFERENCE]


def _holds_for_people(days: list[Day], rows: _Rows, writers: Writers, tried: int) -> bool:
    """Else one gloomy person's pet word would go with everyone's worse days."""
    chosen = set(rows.tolist())
    these = sample_of((days[row] for row in rows), writers)
    others = sample_of((day for row, day in enumerate(days) if row not in chosen), writers)
    found = difference("", these, "", others, tried)
    return bool(found and found.beyond_chance)


def _candidates(days: list[Day], names_of: Callable[[Day], Iterable[str]]) -> dict[str, _Rows]:
    rows = defaultdict(list)
    for row, day in enumerate(days):
        for name in names_of(day):
            rows[name].append(row)
    most = len(days) - _LEAST_DAYS_EACH_WAY
    usable = [name for name in rows if _LEAST_DAYS_EACH_WAY <= len(rows[name]) <= most]
    usable.sort(key=lambda name: (-len(rows[name]), name))
    return {name: np.array(rows[name]) for name in usable[:_MOST_CANDIDATES]}


def _strength(centred: _Floats, rows: _Rows) -> _Floats:
    """The size of the z-score, but for a constant factor; one for each column of `centred`."""
    spread = math.sqrt(len(rows) * (1 - len(rows) / len(centred)))
    return np.asarray(np.abs(centred[rows].sum(axis=0)) / spread)


def _best_by_chance(centred: _Floats, kinds: dict[str, dict[str, _Rows]]) -> dict[str, float]:
    """A max-T permutation test: it holds for any shape of valences, and for related words."""
    random = np.random.default_rng(0)  # the same journal always gives the same answer
    best = {kind: np.zeros((_ROUNDS, _SHUFFLES_A_ROUND)) for kind in kinds}
    for turn in range(_ROUNDS):
        shuffled = np.column_stack([random.permutation(centred) for _ in range(_SHUFFLES_A_ROUND)])
        for kind, candidates in kinds.items():
            for rows in candidates.values():
                best[kind][turn] = np.maximum(best[kind][turn], _strength(shuffled, rows))
    return {kind: float(np.sort(found, axis=None)[-2]) for kind, found in best.items()}


def _association(kind: str, name: str, rows: _Rows, valences: _Floats) -> Association:
    these, others = valences[rows], np.delete(valences, rows)
    gap = float(these.mean() - others.mean())
    squares = these.var() * len(these) + others.var() * len(others)
    margin = pooled_margin(squares, len(these), len(others))
    figures = (round(gap + step, 3) for step in (0, -margin, margin))
    return Association(kind, name, len(rows), *figures)
