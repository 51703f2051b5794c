"""The one record of a text, from the reader that finds it to the chart that shows it."""

import datetime as dt
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Entry:
    """`key` is the same in every export of the entry. A time without a zone is local time.

    A reader gives the first part. A collection adds the rest, makes `at` a time of day, and puts
    the speaker, source and language among the `fields`.
    """

    key: str
    text: str
    at: dt.datetime | dt.date | None
    labels: list[str] = field(default_factory=list)  # the writer's own
    mood: float | None = None  # a valence that the writer chose
    speaker: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # only values that JSON can hold
    revision: float | None = None  # higher for a later version, such as the time of its last edit
    row: int | None = field(default=None, compare=False)  # in its table, as a spreadsheet counts
    # The export's own record, if that is a row of a table too: a batch keeps its columns.
    cells: dict[str, Any] | None = field(default=None, compare=False, repr=False)

    id: Hashable = None  # the memory's, the file's row number or the frame's index
    column: str | None = field(default=None, compare=False)  # of its table, that held the text
    table: str | None = field(default=None, compare=False)  # the name of that
    date_only: bool = False
    language: str | None = None
    valence: float = field(default=math.nan, compare=False)  # NaN until it is known
    model: str | None = field(default=None, compare=False)  # that read the valence, if one did
    arousal: float | None = None
    emotions: list[str] = field(default_factory=list)

    @property
    def is_felt(self) -> bool:
        return not math.isnan(self.valence)

    @property
    def moment(self) -> dt.datetime:
        """Of a collection's entry that is dated."""
        assert isinstance(self.at, dt.datetime)
        return self.at

    @property
    def date(self) -> dt.date:
        """The writer's own day."""
        return self.moment.date()

    @property
    def tags(self) -> list[str]:
        """What users know the labels by."""
        return self.labels
