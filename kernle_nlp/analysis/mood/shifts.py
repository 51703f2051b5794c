"""When the mood turned, and what sets the two sides apart."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

import numpy as np

from kernle_nlp.analysis.mood.periods import Day, sample_of
from kernle_nlp.analysis.statistics import difference
from kernle_nlp.analysis.writers import Writers
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import needs_extra

SHORTEST_STRETCH = 7  # days with entries
LEAST_DAYS = 2 * SHORTEST_STRETCH

_PENALTY = 2.5  # times the noise variance and the logarithm of the days
_WINDOW, _OVERLAP = 4000, 500  # days
_MOST_CARRY_OVER = 0.7
_LEAST_NOISE = 0.1**2  # in a flat journal, a step too small to feel is still no shift
_DAYS_FOR_EXAMPLES = 28
_EXAMPLES, _WORDS = 3, 6
_LEAST_WORD_DAYS, _LEAST_WORD_Z = 3, 2.0


@dataclass(frozen=True)
class Side:
    """The steady stretch on one side of a shift.

    `valence` is the mean of its entries. `words` are much commoner here than on the other side.
    `entries` lie near the shift, and are those that differ most from the other side.
    """

    start: date
    end: date
    days: int
    valence: float
    words: list[str]
    entries: list[Entry] = field(repr=False)


@dataclass(frozen=True)
class Shift:
    """`date` is the first day with an entry in the new mood; `change` is in mean valence."""

    date: date
    change: float
    before: Side = field(repr=False)
    after: Side = field(repr=False)


def find_shifts(days: list[Day], writers: Writers) -> list[Shift]:
    if len(days) < LEAST_DAYS:
        return []
    ends = _stretch_ends([day.valence for day in days])
    stretches = [days[start:end] for start, end in pairwise([0, *ends])]
    if writers.unit == "people":
        stretches = _borne_out(stretches, writers)
    return [_shift(before, after, writers) for before, after in pairwise(stretches)]


def _borne_out(stretches: list[list[Day]], writers: Writers) -> list[list[Day]]:
    """The days' mean also moves when people join or leave, and that is no change of mood."""
    kept = stretches[:1]
    for stretch in stretches[1:]:
        after, before = sample_of(stretch, writers), sample_of(kept[-1], writers)
        found, shown = difference("", after, "", before), after.mean().value - before.mean().value
        if found and found.beyond_chance and found.difference * shown > 0:
            kept.append(stretch)
        else:
            kept[-1] = kept[-1] + stretch
    return kept


def _stretch_ends(valences: list[float]) -> list[int]:
    """PELT takes quadratic time on a steady series, so decades are searched window by window."""
    penalty = _PENALTY * _noise(valences) * math.log(len(valences))
    ends: list[int] = []
    start = 0
    while start + _WINDOW < len(valences):
        found = _pelt(valences[start : start + _WINDOW], penalty)
        ends += [start + end for end in found if end <= _WINDOW - _OVERLAP]
        start = max([start + _WINDOW - 2 * _OVERLAP, *ends[-1:]])
    return ends + [start + end for end in _pelt(valences[start:], penalty)]


def _pelt(valences: list[float], penalty: float) -> list[int]:
    with needs_extra("analysis", "finding shifts"):
        import ruptures

    search = ruptures.KernelCPD("linear", min_size=SHORTEST_STRETCH).fit(np.array(valences))
    return [int(end) for end in search.predict(pen=penalty)]


def _noise(valences: list[float]) -> float:
    """The long-run variance of an AR(1) series, from differences, which a shift hardly touches.

    Mood carries over from day to day. Plain variance would make every bad week a shift.
    """
    series = np.array(valences)
    one, two = (float(np.mean((series[lag:] - series[:-lag]) ** 2)) / 2 for lag in (1, 2))
    carry_over = min(max(two / one - 1, 0), _MOST_CARRY_OVER) if one else 0
    return max(one * (1 + carry_over) / (1 - carry_over) ** 2, _LEAST_NOISE)


def _shift(before: list[Day], after: list[Day], writers: Writers) -> Shift:
    was, became = (sample_of(side, writers).valence for side in (before, after))
    return Shift(
        after[0].date,
        round(became - was, 3),
        _side(before, was, after, before[-_DAYS_FOR_EXAMPLES:], is_better=was > became),
        _side(after, became, before, after[:_DAYS_FOR_EXAMPLES], is_better=became > was),
    )


def _side(
    days: list[Day], valence: float, other: list[Day], near: list[Day], is_better: bool
) -> Side:
    entries = [entry for day in near for entry in day.entries]
    entries.sort(key=lambda entry: entry.valence, reverse=is_better)
    return Side(
        days[0].date,
        days[-1].date,
        len(days),
        valence,
        _distinctive_words(days, other),
        entries[:_EXAMPLES],
    )


def _distinctive_words(days: list[Day], other: list[Day]) -> list[str]:
    """By the z-score of the difference between the shares of days that use a word."""
    here, there = (Counter(word for day in side for word in day.words) for side in (days, other))
    scores = {}
    for word, times in here.items():
        share, other_share = times / len(days), there[word] / len(other)
        if times >= _LEAST_WORD_DAYS and share > other_share:
            pooled = (times + there[word]) / (len(days) + len(other))
            error = math.sqrt(pooled * (1 - pooled) * (1 / len(days) + 1 / len(other)))
            scores[word] = (share - other_share) / error
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    return [word for word in ranked[:_WORDS] if scores[word] >= _LEAST_WORD_Z]
