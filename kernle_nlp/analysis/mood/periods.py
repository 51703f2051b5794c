"""Entries gathered by day, week, month, year or epoch. Weeks begin on Monday."""

import calendar
import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from kernle_nlp.analysis.statistics import Sample, shares_of, steadied_margin, usual_variance
from kernle_nlp.analysis.writers import Writers
from kernle_nlp.core.emotion import known_mean
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import Epoch
from kernle_nlp.text.words import topic_words


@dataclass(frozen=True)
class Day:
    """A day counts once, however much was written on it."""

    date: datetime.date
    valence: float
    entries: list[Entry]

    @cached_property
    def words(self) -> tuple[str, ...]:
        found = (topic_words(entry.text, entry.language) for entry in self.entries)
        return tuple(dict.fromkeys(word for words in found for word in words))


def days_of(entries: Iterable[Entry]) -> list[Day]:
    """In order. A day without entries is not among them."""
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.date].append(entry)
    return [
        Day(day, fmean([entry.valence for entry in found]), found)
        for day, found in sorted(grouped.items())
    ]


def sample_of(days: Iterable[Day], writers: Writers) -> Sample:
    return Sample.of((entry for day in days for entry in day.entries), writers)


@dataclass(frozen=True)
class Point:
    """A period that has entries. It runs from `date` to `end`, both included.

    `low` and `high` bound a 95% interval for its mean valence. `tags` has the share of its entries
    that carry each emotion tag, the commonest first. Among many writers, `people` counts those who
    wrote in it, and each counts once in the valence.
    """

    date: datetime.date
    end: datetime.date
    label: str
    valence: float
    arousal: float | None
    count: int
    low: float
    high: float
    tags: dict[str, float]
    people: int | None
    entries: list[Entry] = field(repr=False)


def points_of(
    entries: list[Entry], period: str, epochs: Sequence[Epoch], writers: Writers
) -> list[Point]:
    """`entries` are in order of time. Those outside every epoch are in no epoch's point."""
    usual = usual_variance([entry.valence for entry in entries])
    if period == "epoch":
        held = ((epoch, [e for e in entries if epoch.holds(e.moment)]) for epoch in epochs)
        return [_epoch_point(epoch, found, usual, writers) for epoch, found in held if found]
    grouped = defaultdict(list)
    for entry in entries:
        grouped[span_of(entry.date, period)].append(entry)
    return [
        _point(first, last, _label(first, period), found, usual, writers)
        for (first, last), found in sorted(grouped.items())
    ]


def runs(points: list[Point]) -> list[list[Point]]:
    """The points, split wherever a period has no entries."""
    found = [points[:1]] if points else []
    for previous, point in pairwise(points):
        if (point.date - previous.end).days > 1:
            found.append([])
        found[-1].append(point)
    return found


def _epoch_point(epoch: Epoch, entries: list[Entry], usual: float, writers: Writers) -> Point:
    first = min(epoch.started_at.date(), entries[0].date)
    last = max(entries[-1].date, epoch.ended_at.date() if epoch.ended_at else first)
    return _point(first, last, epoch.name, entries, usual, writers)


def _point(
    first: datetime.date,
    last: datetime.date,
    label: str,
    entries: list[Entry],
    usual: float,
    writers: Writers,
) -> Point:
    count, people = len(entries), None
    valences = [entry.valence for entry in entries]
    if writers.unit == "people":
        valences = [fmean(own) for own in Sample.of(entries, writers).by("people").values()]
        people = len(valences)
    valence, margin = fmean(valences), steadied_margin(valences, usual)
    return Point(
        first,
        last,
        label,
        round(valence, 3),
        known_mean(entry.arousal for entry in entries),
        count,
        round(max(-1.0, valence - margin), 3),
        round(min(1.0, valence + margin), 3),
        shares_of([entry.emotions for entry in entries]),
        people,
        entries,
    )


def span_of(day: datetime.date, period: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day of the period that holds `day`."""
    if period == "week":
        monday = day.toordinal() - day.weekday()
        return datetime.date.fromordinal(monday), datetime.date.fromordinal(
            min(monday + 6, datetime.date.max.toordinal())
        )
    if period == "month":
        return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])
    if period == "year":
        return datetime.date(day.year, 1, 1), datetime.date(day.year, 12, 31)
    return day, day


def _label(first: datetime.date, period: str) -> str:
    return first.isoformat()[: {"year": 4, "month": 7}.get(period)]
