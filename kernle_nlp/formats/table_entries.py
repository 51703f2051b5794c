"""Any table with a text column and, if it has one, a date column, as entries."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.cells import as_plain, as_text
from kernle_nlp.formats.dates import day_comes_first, read_clock, read_date, unknown_zone
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.table import (
    RESULT_COLUMNS,
    ReadOptions,
    Table,
    find_column,
    listed,
    plain_name,
    row_number,
    unused_name,
)
from kernle_nlp.formats.texts import TextRow, text_rows

_DATE_NAMES = ("datetime", "date time", "timestamp", "date", "created at", "created", "at", "when")
_DATE_WORDS = {"date", "day", "time", "timestamp", "datetime", "at"}
# Release 0.1 took a table with only these for undated.
_JOINED_DATE_NAMES = ("RecordedDate", "createdAt", "EndDate", "StartDate")
_DAY_NUMBER = re.compile(r"\d{5}\b")
_FIELDS = ("speaker", "source", "language", "tags")


@dataclass(frozen=True)
class _Columns:
    """Which column is which field of an entry. The rest, by their new names, are its metadata."""

    speaker: str | None
    labels: str | None
    metadata: dict[str, str]


def table_entries(
    table: Table,
    options: ReadOptions,
    keys: Keys,
    speaker_column: str = "speaker",
    conversation: str | None = None,
) -> ReadResult:
    """One bad row refuses the table: unlike an app's export, it is the user's own to correct."""
    result, rows = ReadResult("table", warnings=table.warnings), []
    for row in text_rows(table, options.column):
        if row.problem:
            raise KernleError(row.complaint(row.problem))
        if row.text.strip():
            rows.append(row)
        else:
            result.skipped["rows without text"] += 1
    if not rows:
        return result
    date_column = _date_column(table, options.date_column)
    if table.columns == [date_column]:
        raise KernleError(f"{table.name} has only dates", "add a column of text")
    moments: Iterable[date | None] = [None] * len(rows)
    text_column = table.text_column(options.column)
    used = [text_column, date_column]
    if date_column:
        moments, time_column = _moments(rows, date_column, options.day_first)
        used.append(time_column)
    columns = _columns(rows, used, speaker_column)
    was_undated = date_column in _JOINED_DATE_NAMES and not options.date_column
    former_keys = Keys("table")
    for row, at in zip(rows, moments, strict=True):
        # Without a date, the rest of the row is all that tells two entries apart.
        # The cell counts, not the words in it, so a chat has the keys that it has as a table.
        written = cell if isinstance(cell := row.cells.get(text_column), str) else row.text
        identity = [at.isoformat(), *written.split()] if at else [*row.cells.values()]
        former = [*row.cells.values()] if was_undated else identity
        if at and not was_undated and at == row.cells[date_column or ""]:
            former = [_as_released(at).isoformat(), *identity[1:]]
        elif not at:
            former = [_as_released(value) for value in former]
        former_key = former_keys.next(*former) if former != identity else None
        try:
            entry = _entry(keys.next(*identity), row, at, columns, former_key)
            if conversation:
                entry.metadata.setdefault("conversation", conversation)
            result.add(entry)
        except ValueError as error:
            raise KernleError(row.complaint(str(error))) from error
    return result


def _as_released(value: Any) -> Any:
    """Release 0.1 read a workbook's midnight as a bare date."""
    return value.date() if isinstance(value, datetime) and value.timetz() == time.min else value


def _date_column(table: Table, wanted: str | None) -> str | None:
    for name in [wanted] if wanted else _DATE_NAMES:
        if found := find_column(table.columns, name):
            return found
    likely = [name for name in table.columns if _DATE_WORDS & set(plain_name(name).split())]
    if len(likely) > 1:  # "time" only completes a date that stands beside it
        likely = [name for name in likely if plain_name(name) != "time"]
    if not wanted and ("RecordedDate" in table.columns or not likely):
        return next((name for name in _JOINED_DATE_NAMES if name in table.columns), None)
    if wanted or len(likely) > 1:
        cause = f"has no column {wanted!r}" if wanted else "has several columns of dates"
        raise KernleError(
            f"{table.name} {cause}", f"name one with `date_column=`: {listed(table.columns)}"
        )
    return likely[0]


def _moments(
    rows: list[TextRow], column: str, day_first: bool | None
) -> tuple[list[date], str | None]:
    """Each row's time, and the column of clock times that went into them, if one did."""
    table, values = rows[0].table, [row.cells.get(column) for row in rows]
    if day_first is None:
        day_first = day_comes_first(values, table.name)
    if zone := next(filter(None, map(unknown_zone, values)), None):
        table.warnings.append(
            f"{table.name}: the zone {zone} is unknown or has several meanings, so its times "
            "are taken as local; write it as an offset, like +05:30"
        )
    moments = [_date(row, value, day_first) for row, value in zip(rows, values, strict=True)]
    time_column = find_column(table.columns, "time")
    clocks = _clocks(rows, time_column) if time_column and time_column != column else {}
    joined = 0
    for index, clock in clocks.items():
        at = moments[index]
        if not isinstance(at, datetime) or at.time() == time.min:
            zone_of_date = at.tzinfo if isinstance(at, datetime) else None
            moments[index] = datetime.combine(at, clock, clock.tzinfo or zone_of_date)
            joined += 1
    if table.zone:
        moments = [
            at.replace(tzinfo=at.tzinfo or table.zone) if isinstance(at, datetime) else at
            for at in moments
        ]
    return moments, time_column if joined else None


def _clocks(rows: list[TextRow], column: str) -> dict[int, time]:
    """By the row's index. Bare numbers may be durations, so they count only if all are times."""
    written = {
        n: text for n, row in enumerate(rows) if (text := _clock_text(row.cells.get(column)))
    }
    clocks = {}
    for index, text in written.items():
        with suppress(ValueError):
            clocks[index] = read_clock(text)
    if len(clocks) == len(written):
        return clocks
    clocks = {n: clock for n, clock in clocks.items() if not re.fullmatch(r"[\d.]+", written[n])}
    odd = [n for n in written if n not in clocks]
    if clocks or ":" in written[odd[0]]:
        rows[0].table.warnings.append(
            rows[odd[0]].complaint(
                f"{written[odd[0]][:40]!r} is no clear time, so only its date is kept"
            )
            + (f", as in {len(odd) - 1:,} more rows" if len(odd) > 1 else "")
        )
    return clocks


def _clock_text(value: Any) -> str:
    """A spreadsheet holds 21.10 as the number 21.1."""
    if isinstance(value, float) and value == round(value, 2):
        return f"{value:.2f}"
    return as_text(value.timetz() if isinstance(value, datetime) else value).strip()


def _date(row: TextRow, value: Any, day_first: bool) -> datetime | date:
    try:
        return read_date(value, day_first)
    except ValueError as error:
        written, hint = as_text(value), "write it like 2025-03-09, or use `date_column=`"
        if _DAY_NUMBER.match(written):
            hint = "if it is a spreadsheet's day number, format its column as dates and save again"
        raise KernleError(row.complaint(f"{written[:40]!r} is no date"), hint) from error


def _columns(rows: list[TextRow], used: list[str | None], speaker_column: str) -> _Columns:
    every = dict.fromkeys(name for row in rows for name in row.cells)
    names = [name for name in every if name not in used]
    speaker = find_column(names, speaker_column)
    # In our own batch output `tags` are emotions, and the user's have become `input_tags`.
    wanted = ("input_tags", "labels") if every.keys() >= RESULT_COLUMNS else ("tags",)
    labels = next(filter(None, (find_column(names, name) for name in wanted)), None)
    metadata = {
        name: _metadata_name(name, names) for name in names if name not in (speaker, labels)
    }
    return _Columns(speaker, labels, metadata)


def _metadata_name(column: str, taken: list[str]) -> str:
    if not column.strip():
        return unused_name("unnamed", taken)
    return unused_name(f"input_{column}", taken) if plain_name(column) in _FIELDS else column


def _labels(cell: Any) -> list[str]:
    labels = cell if isinstance(cell, list) else re.split("[,;|]", as_text(cell))
    return list(dict.fromkeys(filter(None, (as_text(label).strip() for label in labels))))


def _entry(
    key: str, row: TextRow, at: date | None, columns: _Columns, former_key: str | None
) -> Entry:
    cells = row.cells
    speaker = as_text(cells.get(columns.speaker)).strip() if columns.speaker else None
    tags = _labels(as_plain(cells.get(columns.labels))) if columns.labels else []
    metadata = {
        new: value
        for name, new in columns.metadata.items()
        if (value := as_plain(cells.get(name))) is not None
        and (not isinstance(value, str) or value.strip())
    }
    return Entry(
        key, row.text, at, tags, None, speaker or None, metadata, former_key, row_number(row.place)
    )
