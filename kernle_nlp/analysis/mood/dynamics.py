"""How mood moves, by the measures of emotion research.

They are of daily means, or of each entry with its time where somebody writes several times a day.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from statistics import correlation, fmean, median, stdev

import numpy as np

from kernle_nlp.analysis.mood.periods import Day
from kernle_nlp.analysis.writers import Writers, hours_between, occasions, pace_of

_Pairs = list[tuple[float, float]]
_LONGEST_PAIR = 36  # hours
_OF_MANY = "undefined for many people together: it is a measure of one person's entries"


@dataclass(frozen=True)
class Measure:
    """`count` is how many of `basis` it rests on. Without a `value`, `note` says why."""

    value: float | None
    count: int
    basis: str
    meaning: str
    source: str
    note: str | None = None


@dataclass(frozen=True)
class Dynamics:
    variability: Measure
    instability: Measure
    inertia: Measure
    emodiversity: Measure
    recovery: Measure

    def __iter__(self) -> Iterator[tuple[str, Measure]]:
        return ((field.name, getattr(self, field.name)) for field in fields(self))


@dataclass(frozen=True)
class _Definition:
    meaning: str
    source: str
    basis: str
    least: int

    def measure(self, count: int, compute: Callable[[], float | None]) -> Measure:
        value, note = None, None
        if count < self.least:
            note = f"too little data: it needs {self.least} {self.basis} and has {count}"
        elif (value := compute()) is None:
            note = "undefined: the mood did not vary"
        else:
            value = round(value, 3)
        return Measure(value, count, self.basis, self.meaning, self.source, note)


_VARIABILITY = _Definition(
    "standard deviation of the days' valence", "Kuppens et al. 2007", "days", 7
)
_INSTABILITY = _Definition(
    "mean squared change from one day to the next",
    "Jahng, Wood and Trull 2008",
    "pairs of consecutive days",
    7,
)
_INERTIA = _Definition(
    "correlation of a day's valence with the next day's",
    "Kuppens, Allen and Sheeber 2010",
    "pairs of consecutive days",
    10,
)
_EMODIVERSITY = _Definition(
    "Shannon entropy of the emotion tags, in nats", "Quoidbach et al. 2014", "emotion tags", 10
)
_RECOVERY = _Definition(
    "median days from a low back to the usual level",
    "our own measure",
    "lows followed to their end",
    3,
)


def dynamics_of(days: list[Day], writers: Writers) -> Dynamics:
    entries = [entry for day in days for entry in day.entries]
    if not writers.known:
        pace = pace_of([entries])
    else:
        pace = writers.pace if writers.count(entries) <= 1 else None
    tags = Counter(tag for entry in entries for tag in entry.emotions)
    recoveries = _recoveries(days) if len(days) >= _VARIABILITY.least else []
    variability, instability, inertia = _by_day(days) if pace is None else _by_hour(days, pace)
    found = Dynamics(
        variability,
        instability,
        inertia,
        _EMODIVERSITY.measure(tags.total(), lambda: _entropy(tags)),
        _RECOVERY.measure(len(recoveries), lambda: median(recoveries)),
    )
    if writers.unit == "people":
        return Dynamics(*(replace(measure, value=None, note=_OF_MANY) for _, measure in found))
    return found


def _by_day(days: list[Day]) -> tuple[Measure, Measure, Measure]:
    pairs = [(a.valence, b.valence) for a, b in pairwise(days) if (b.date - a.date).days == 1]
    return (
        _VARIABILITY.measure(len(days), lambda: stdev(day.valence for day in days)),
        _INSTABILITY.measure(len(pairs), lambda: fmean((b - a) ** 2 for a, b in pairs)),
        _INERTIA.measure(len(pairs), lambda: _autocorrelation(pairs)),
    )


def _by_hour(days: list[Day], pace: float) -> tuple[Measure, Measure, Measure]:
    """All of a study's people are measured at one `pace`, so that they can be compared."""
    held = occasions(entry for day in days for entry in day.entries)
    valences = [fmean(entry.valence for entry in each) for each in held.values()]
    hours = hours_between(held)
    near = [n for n, gap in enumerate(hours) if gap <= _LONGEST_PAIR]
    has_pairs = len(near) >= _INSTABILITY.least
    inertia = _carry_over(valences, [gap / pace for gap in hours]) if has_pairs else None

    def instability() -> float:
        """A change is expected to grow with its gap as 1 - inertia ** gap does."""
        kept = max(inertia or 0, 0)
        squares = math.fsum((valences[n + 1] - valences[n]) ** 2 for n in near)
        return squares * (1 - kept) / math.fsum(1 - kept ** (hours[n] / pace) for n in near)

    lag, pairs = f"{round(pace, 1):g} hours", f"pairs of entries within {_LONGEST_PAIR} hours"
    spread = replace(
        _VARIABILITY, meaning="standard deviation of the entries' valence", basis="entries"
    )
    change = f"mean squared change between successive entries, scaled to a gap of {lag}"
    carry = f"autocorrelation of valence over {lag}, by a continuous-time AR(1) model"
    return (
        spread.measure(len(valences), lambda: stdev(valences)),
        replace(_INSTABILITY, meaning=change, basis=pairs).measure(len(near), instability),
        replace(_INERTIA, meaning=carry, basis=pairs).measure(len(near), lambda: inertia),
    )


def _carry_over(valences: list[float], gaps: list[float]) -> float | None:
    """The likeliest r, where two values correlate by r ** gap.

    That model knows no negative r. Allowing one keeps the mean of many noisy estimates honest.
    """
    centred, steps = np.array(valences) - fmean(valences), np.array(gaps)
    if centred.std() < 1e-9:
        return None

    def misfit(r: float) -> float:
        kept = math.copysign(1, r) * abs(r) ** steps
        fresh = 1 - kept**2
        squares = centred[0] ** 2 + np.sum((centred[1:] - kept * centred[:-1]) ** 2 / fresh)
        return float(len(centred) * np.log(squares) + np.log(fresh).sum())

    rough = min(range(-95, 100, 5), key=lambda hundredths: misfit(hundredths / 100))
    return min((hundredths / 100 for hundredths in range(rough - 4, rough + 5)), key=misfit)


def _autocorrelation(pairs: _Pairs) -> float | None:
    today, tomorrow = zip(*pairs, strict=True)
    varied = min(stdev(today), stdev(tomorrow)) > 1e-9
    return correlation(today, tomorrow) if varied else None


def _entropy(tags: Counter[str]) -> float:
    total = tags.total()
    return sum(times / total * math.log(total / times) for times in tags.values())


def _recoveries(days: list[Day]) -> list[int]:
    """A low begins a standard deviation below the mean, and ends on the first day back at it.

    One that runs into a gap has no known length, and is not counted.
    """
    valences = [day.valence for day in days]
    usual = fmean(valences)
    low = usual - stdev(valences) - 1e-9
    lengths, began, whole = [], None, True
    for previous, day in pairwise([days[0], *days]):
        whole = whole and (day.date - previous.date).days <= 1
        if began is None and day.valence < low:
            began, whole = day.date, True
        elif began and day.valence >= usual:
            if whole:
                lengths.append((day.date - began).days)
            began = None
    return lengths
