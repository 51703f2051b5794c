"""What goes with being among some entries, such as those with one complaint: time and stars."""

from __future__ import annotations

import datetime as dt
import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from kernle_nlp.analysis.statistics import difference
from kernle_nlp.analysis.writers import shared_row
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.selection import field_of
from kernle_nlp.text.non_answers import is_non_answer

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.core.entry import Entry

# By chance, the best of all the days that leave this share on each side passes the score once in a
# hundred times, and passes once in twenty as the best of so many tests would (Andrews 1993).
_LEAST_SIDE, _LEAST_SCORE, _COMPARISONS = 0.15, 3.5, 17
_LEAST_ENTRIES_A_SIDE = 5
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Trend:
    """A change that is more than chance, in the share of the entries that say something.

    That was `before` until the day before `date`, and `after` from then on.
    """

    date: dt.date
    before: float
    after: float


@dataclass(frozen=True)
class Rating:
    """The `mean` rating of the `count` rated entries that say something, and that of the `others`.

    `low` and `high` bound a 95% interval for the first less the second. `sizes` has the
    number of entries, days or people on each side, as a `Difference` has.
    """

    count: int
    mean: float
    others: float
    low: float
    high: float
    beyond_chance: bool
    sizes: tuple[int, int]


def trend_of(entries: Collection, saying: Container[int]) -> Trend | None:
    dated = entries.in_time
    least = max(_LEAST_ENTRIES_A_SIDE, _LEAST_SIDE * len(dated))
    cuts = np.flatnonzero(np.diff([day.toordinal() for day, _ in dated])) + 1
    cuts = cuts[(cuts >= least) & (len(dated) - cuts >= least)]
    says = np.array([number in saying for _, number in dated], float)
    if not (len(cuts) and says.std()):
        return None
    surplus = np.cumsum(says - says.mean())[cuts - 1]
    scores = np.abs(surplus) / np.sqrt(cuts * (1 - cuts / len(dated))) / says.std()
    if scores.max() < _LEAST_SCORE:
        return None
    cut = int(cuts[scores.argmax()])
    before, after = (
        entries.sample({number: float(number in saying) for _, number in side})
        for side in (dated[:cut], dated[cut:])
    )
    # Unlike the score, this test allows for many entries by one person.
    change = difference("after", after, "before", before, _COMPARISONS)
    if not (change and change.beyond_chance):
        return None
    return Trend(dated[cut][0], *(round(fmean(side.values()), 3) for side in (before, after)))


def rating_of(entries: Collection, saying: Container[int]) -> Rating | None:
    """None unless there are rated entries on both sides."""
    every = entries.origin.ratings
    rated = {n: shared_row(entries.numbered[n]) for n in entries.numbered if n in every}
    these = {n: every[n] for n in rated if n in saying}
    # A row has one rating, so its answers to other questions are none of the others'.
    rows = {rated[n] for n in these} - {None}
    others = {n: every[n] for n, row in rated.items() if n not in these and row not in rows}
    if not (these and others):
        return None
    # The tests expect the scale of valence, which is 2 wide.
    values = [*these.values(), *others.values()]
    unit = (max(values) - min(values)) / 2 or 1
    first, second = (
        entries.sample({n: value / unit for n, value in side.items()}) for side in (these, others)
    )
    gap = difference("these", first, "others", second)
    assert gap
    figures = first.mean().value, second.mean().value, gap.low, gap.high
    mean, of_others, low, high = (round(figure * unit, 2) for figure in figures)
    return Rating(len(these), mean, of_others, low, high, gap.beyond_chance, gap.sizes)


def ratings_in(entries: Sequence[Entry], field: str) -> dict[int, float]:
    """By the entry's number. An entry without one is left out."""
    name = field_of(entries, field)
    given = {n: e.fields[name] for n, e in enumerate(entries) if e.fields.get(name) is not None}
    found = {n: rating for n, value in given.items() if (rating := _rating(value)) is not None}
    unclear = sum(n not in found and not is_non_answer(str(value)) for n, value in given.items())
    if entries and len(found) <= unclear:
        raise InvalidInput(f"{name!r} has no ratings", "name a column of numbers, such as 1 to 5")
    return found


def _rating(value: object) -> float | None:
    """As in 4, "4,5", "4 stars", "4/5", "5 - Very good" and "★★★☆☆"."""
    if isinstance(value, int | float):
        return float(value) if math.isfinite(value) else None
    text = str(value)
    if number := _NUMBER.search(text):
        return float(number[0].replace(",", "."))
    return float(sum(map(text.count, "★⭐*"))) or None
