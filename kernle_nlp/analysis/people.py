"""A study of many writers: a row for each, how much they differ, and their course since joining."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import asdict, dataclass, fields, replace
from datetime import date, timedelta
from statistics import fmean, linear_regression, median
from typing import TYPE_CHECKING, Any

from kernle_nlp.analysis.mood.shifts import LEAST_DAYS
from kernle_nlp.analysis.statistics import Sample
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, KernleError, needs_extra

if TYPE_CHECKING:
    import pandas as pd

    from kernle_nlp.analysis.collection import By, Collection
    from kernle_nlp.analysis.mood.trajectory import Trajectory

LEAST_DAYS_FOR_A_TREND = 3
LEAST_IN_A_STEP = 3  # people
_STEPS = (1, 2, 7, 14, 30, 91, 365)  # days
_MOST_STEPS = 60
_LEAST_SHARE_WRITING = 0.5  # of those who have not yet left, in a usual step
_LEAST_SHARE_LEFT = 0.25  # of the people, for the course to go on


@dataclass(frozen=True)
class Person:
    """A figure is None where there is too little to go by.

    `span` counts the days from `first` to `last`, both included. `trend` is the change of valence
    a day, by least squares.
    """

    person: Hashable
    entries: int
    first: date | None
    last: date | None
    span: int | None
    mean: float
    variability: float | None
    instability: float | None
    inertia: float | None
    trend: float | None
    turns: int | None


@dataclass(frozen=True)
class Step:
    """The mean of each person's mean, from `day` days after that person's first entry."""

    day: int
    people: int
    valence: float
    low: float
    high: float


def rows_of(collection: Collection, by: By | None = None) -> list[dict[str, Any]]:
    """With `by`, a person has a row in each group that they wrote in."""
    names = [] if by is None else by if isinstance(by, list) else [by]
    taken = {field.name for field in fields(Person)}
    columns = [f"by_{name}" if name in taken else name for name in names]
    groups = collection.groups(names) if names else {(): collection}
    return [
        {"person": name} | dict(zip(columns, values, strict=True)) | vars(_person(name, own))
        for values, group in groups.items()
        for name, own in _each_person(group).items()
    ]


def summary_of(collection: Collection, by: str | None) -> dict[str, Any]:
    """What the command and the MCP tool give."""
    return {
        "people": rows_of(collection, by),
        "icc": collection.icc() if collection else None,
        "differences": list(map(asdict, collection.differences(by))),
        "methods": collection.methods(by) if collection else None,
    }


def people_frame(collection: Collection, by: By | None) -> pd.DataFrame:
    with needs_extra("analysis", "people()"):
        import pandas as pd

    rows = rows_of(collection, by)
    frame = pd.DataFrame(rows, columns=None if rows else [field.name for field in fields(Person)])
    kinds = dict.fromkeys(["mean", "variability", "instability", "inertia", "trend"], "float64")
    kinds |= {"first": "datetime64[s]", "last": "datetime64[s]", "span": "Int64", "turns": "Int64"}
    return frame.astype(kinds)


def intraclass_correlation(collection: Collection) -> float | None:
    """ICC(1) by one-way analysis of variance, for people with unequal numbers of entries."""
    _field(collection)
    each = list(collection.valences.by("people").values())
    people, count = len(each), len(collection)
    if not 1 < people < count:
        return None
    whole, means = fmean(collection.valences.values()), list(map(fmean, each))
    pairs = list(zip(each, means, strict=True))
    between = math.fsum(len(own) * (mean - whole) ** 2 for own, mean in pairs) / (people - 1)
    within = math.fsum((v - mean) ** 2 for own, mean in pairs for v in own) / (count - people)
    usual_count = (count - sum(len(own) ** 2 for own in each) / count) / (people - 1)
    total = between + (usual_count - 1) * within
    return round((between - within) / total, 3) if total > 1e-12 else None


def courses(collection: Collection, by: By | None) -> tuple[int, dict[Any, list[Step]]]:
    """The days in a step, and each group's steps. They end where few people are left."""
    _field(collection)
    writers = replace(collection.writers, unit="people")
    each = writers.each(entry for entry in collection.entries if entry.at)
    joined = {person: min(entry.date for entry in own) for person, own in each.items()}

    def day_of(entry: Entry) -> int:
        return (entry.date - joined[writers.person(entry)]).days

    if not each:
        raise InvalidInput("the entries have no dates", "name their column with `date_column=`")
    written = [set(map(day_of, own)) for own in each.values()]
    last = sorted(map(max, written), reverse=True)[int(_LEAST_SHARE_LEFT * len(written))]
    width = _step_width([{day for day in days if day <= last} for days in written], last)

    def steps(group: Collection) -> list[Step]:
        held = defaultdict(list)
        for entry in group.entries:
            if entry.at and (start := day_of(entry) // width * width) <= last:
                held[start].append(entry)
        samples = {day: Sample.of(held[day], writers) for day in sorted(held)}
        return [
            Step(day, people, sample.valence, *sample.mean().interval())
            for day, sample in samples.items()
            if (people := len(sample.by("people"))) >= LEAST_IN_A_STEP
        ]

    groups = {None: collection} if by is None else collection.groups(by)
    return width, {value: steps(group) for value, group in groups.items() if group}


def _step_width(written: list[set[int]], last: int) -> int:
    """The finest in which people usually write, and of which there are not too many to read."""
    for width in _STEPS:
        shares = [len({d // width for d in days}) / (max(days) // width + 1) for days in written]
        if median(shares) >= _LEAST_SHARE_WRITING and last / width <= _MOST_STEPS:
            return width
    return _STEPS[-1]


def _field(collection: Collection) -> str:
    if collection.writers.field is None:
        raise InvalidInput("the entries don't say who wrote them", "name the field with `person=`")
    return collection.writers.field


def _each_person(collection: Collection) -> dict[Hashable, Collection]:
    """Rows that name nobody are no one person's. A stack's are its owner's, who has no name."""
    groups = collection.groups(_field(collection)) if collection else {}
    return {name: own for name, own in groups.items() if collection.writers.count(own.entries) == 1}


def _person(name: Hashable, own: Collection) -> Person:
    trajectory = own.trajectory()
    days, dynamics = [day.date for day in trajectory.days], trajectory.dynamics
    first, last = (days[0], days[-1]) if days else (None, None)
    return Person(
        name,
        len(own),
        first,
        last,
        (last - first).days + 1 if first and last else None,
        round(fmean(own.valences.values()), 3),
        dynamics.variability.value,
        dynamics.instability.value,
        dynamics.inertia.value,
        _trend(trajectory),
        _turns(trajectory),
    )


def _trend(trajectory: Trajectory) -> float | None:
    if len(trajectory.days) < LEAST_DAYS_FOR_A_TREND:
        return None
    times = [entry.moment.replace(tzinfo=None) for entry in trajectory.entries]
    days = [(at - times[0]) / timedelta(days=1) for at in times]
    return round(linear_regression(days, [e.valence for e in trajectory.entries]).slope, 5)


def _turns(trajectory: Trajectory) -> int | None:
    try:
        return len(trajectory.shifts) if len(trajectory.days) >= LEAST_DAYS else None
    except KernleError:  # without the analysis extra, the rest is still worth showing
        return None
