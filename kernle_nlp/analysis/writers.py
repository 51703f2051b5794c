"""Who wrote each entry and when, and so what counts once: a person, a day or an entry."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import Literal

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.selection import field_of, folded
from kernle_nlp.text.non_answers import is_non_answer

Unit = Literal["entries", "days", "people"]

_LEAST_COHORT = 5  # fewer speakers are a circle of their own, not a sample of people
_folded_name = lru_cache(10_000, typed=True)(folded)  # every test asks for each entry's again

_ONE_SITTING = timedelta(minutes=15)
_SLOWEST_PACE = 18  # hours; whoever usually waits longer is measured by the day
_DIARY_TEXT = re.compile(r"text|entry|diary|journal|notes?|body|content", re.I)
_SURVEY_COLUMN = re.compile(
    r"review|stars|product|comment|feedback|answer|respon|survey|suggest|team|department|customer"
    r"|participant|employee|user|\?|^q\d",
    re.I,
)


def is_row(entry: Entry) -> bool:
    """Whether it came from a table or a frame that is no chat, also by way of a stack."""
    return entry.key.startswith("table:") and not (entry.speaker and "conversation" in entry.fields)


def declines(entry: Entry) -> bool:
    """Whether a table's row says only "N/A" or the like. In a chat, "No" is a message.

    The writer's own rating is an answer, and so is a frame's score that no model of ours gave.
    """
    is_rated = entry.mood is not None or (entry.is_felt and not (entry.language or entry.model))
    return is_row(entry) and not is_rated and bool(entry.text.strip()) and is_non_answer(entry.text)


@dataclass(frozen=True)
class Writers:
    """`field` names each entry's writer; `unit` is what counts once among the entries at hand.

    `circle` is the number of speakers in a chat or a stack that is about these very people, and
    otherwise 0. Entries from all of a circle, like those of one person, are counted by day.
    `pace` is the usual hours between one person's entries, where they write several times a day.
    """

    field: str | None = None
    unit: Unit = "entries"
    known: bool = False
    circle: int = 0
    has_days: bool = False
    speaker: str | None = None  # "user" if an agent's turns were left out
    pace: float | None = None

    @classmethod
    def of(cls, entries: Sequence[Entry], person: str | None = None) -> "Writers":
        field = "speaker" if any("speaker" in entry.fields for entry in entries) else None
        if person is not None and entries:
            field = field_of(entries, checks.text("person", person))
        if field is None and not any(map(shared_row, entries)):
            return cls()
        has_days = len({entry.date for entry in entries if entry.at}) > 1
        writers = cls(field, known=True, has_days=has_days)
        writers = replace(writers, pace=pace_of(writers.each(entries).values()))
        if person is None and field:
            people = list(map(writers.person, entries))
            if len(set(people)) < _LEAST_COHORT or 2 * people.count(None) > len(people):
                writers = replace(writers, circle=len(set(people)))
        return writers.among(entries)

    def among(self, entries: Iterable[Entry]) -> "Writers":
        """For a group of the entries."""
        if not self.known:
            return self
        if self.count(entries) not in (1, self.circle):
            return replace(self, unit="people")
        return replace(self, unit="days" if self.has_days else "entries")

    def person(self, entry: Entry) -> Hashable:
        """A row without a name is somebody else each time. In a stack it is the owner: None."""
        value = entry.fields.get(self.field) if self.field else None
        if name := _folded_name(value) if isinstance(value, str | int) else folded(value):
            return name
        return ("row", shared_row(entry) or entry.key) if is_row(entry) else None

    def count(self, entries: Iterable[Entry]) -> int:
        return len(set(map(self.person, entries)))

    def each(self, entries: Iterable[Entry]) -> dict[Hashable, list[Entry]]:
        found = defaultdict(list)
        for entry in entries:
            found[self.person(entry)].append(entry)
        return found

    def are_many(self, entries: Sequence[Entry]) -> bool:
        """Whether they are a survey, reviews or a study. In doubt, they are."""
        rows = list(filter(is_row, entries))
        if self.circle or 2 * len(rows) <= len(entries):
            return False
        return self.count(entries) > 1 if self.known else not _is_diary(rows)


def _is_diary(rows: list[Entry]) -> bool:
    """One writer's pace, under a diary's headings. Many people never keep to one entry a day."""
    days = {row.date for row in rows if row.at}
    text = {row.column for row in rows if row.column}
    columns = text.union(*(row.fields for row in rows))
    if len(days) < 2 or any(map(_SURVEY_COLUMN.search, columns)):
        return False
    if text and all(map(_DIARY_TEXT.fullmatch, text)):
        return len(rows) <= 3 * len(days)
    return len(rows) <= 1.1 * len(days) and len(days) >= 0.6 * (max(days) - min(days)).days


def shared_row(entry: Entry) -> Hashable:
    """Where several columns were read, the answers in one row are one person's."""
    return (entry.table, entry.row) if entry.row and "column" in entry.fields else None


def occasions(entries: Iterable[Entry]) -> dict[datetime, list[Entry]]:
    """By the writer's own clock, in order. A burst of messages is one occasion, not many moods."""
    timed = [(entry.moment.replace(tzinfo=None), entry) for entry in entries if entry.at]
    found: dict[datetime, list[Entry]] = {}
    previous = start = None
    for at, entry in sorted(timed, key=lambda pair: pair[0]):
        if start is None or previous is None or at - previous > _ONE_SITTING:
            start = at
        found.setdefault(start, []).append(entry)
        previous = at
    return found


def hours_between(times: Iterable[datetime]) -> list[float]:
    return [(after - before) / timedelta(hours=1) for before, after in pairwise(times)]


def pace_of(each_writers: Iterable[list[Entry]]) -> float | None:
    """The median hours from one occasion to a writer's next, if that is well under a day."""
    gaps = [gap for entries in each_writers for gap in hours_between(occasions(entries))]
    return pace if gaps and (pace := median(gaps)) < _SLOWEST_PACE else None
