"""Any table with a text column and, if it has one, a date column, as entries."""

import re
from datetime import date, datetime
from typing import Any

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.cells import as_plain, as_text
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.reading import find_inputs
from kernle_nlp.formats.table import (
    ReadOptions,
    Table,
    find_column,
    listed,
    plain_name,
    unused_name,
)
from kernle_nlp.formats.texts import TextRow, read_texts

_DATE_NAMES = ("datetime", "date time", "timestamp", "date", "created at", "created", "at", "when")
_DATE_WORDS = {"date", "day", "time", "timestamp", "datetime", "at"}
_DAY_NUMBER = re.compile(r"\d{5}\b")


def read_table_entries(
    source: str, options: ReadOptions, date_column: str | None, day_first: bool | None
) -> ReadResult:
    journal, keys = ReadResult("table"), Keys("table")
    for file in find_inputs(source):
        rows = []
        for row in read_texts([file], options, []):
            if row.problem:
                raise KernleError(row.complaint(row.problem))
            if row.text.strip():
                rows.append(row)
            else:
                journal.skipped["rows without text"] += 1
        if not rows:
            continue
        table = rows[0].table
        if not (column := _date_column(table, date_column)):
            journal.warnings.append(
                f"{table.name} has no date column, so its notes are dated now; "
                "--date-column names one"
            )
            # Without a date, the rest of the row is all that tells two entries apart.
            journal.entries.extend(
                _entry(keys.next(*row.cells.values()), row, None, options, None) for row in rows
            )
            continue
        if table.columns == [column]:
            raise KernleError(f"{table.name} has only dates; add a column of text")
        values = [_with_time(row, column) for row in rows]
        order = day_comes_first(values, table.name) if day_first is None else day_first
        for row, value in zip(rows, values, strict=True):
            at = _date(row, value, order)
            journal.entries.append(
                _entry(keys.next(at.isoformat(), *row.text.split()), row, at, options, column)
            )
    return journal


def _date_column(table: Table, wanted: str | None) -> str | None:
    for name in [wanted] if wanted else _DATE_NAMES:
        if found := find_column(table.columns, name):
            return found
    likely = [name for name in table.columns if _DATE_WORDS & set(plain_name(name).split())]
    if len(likely) > 1:  # "time" only completes a date that stands beside it
        likely = [name for name in likely if plain_name(name) != "time"]
    if wanted or len(likely) > 1:
        cause = f"has no column {wanted!r}" if wanted else "has several columns of dates"
        raise KernleError(
            f"{table.name} {cause}; name one with --date-column: {listed(table.columns)}"
        )
    return next(iter(likely), None)


def _with_time(row: TextRow, column: str) -> Any:
    value, time_column = row.cells.get(column), find_column(row.cells, "time")
    time = as_text(row.cells[time_column]) if time_column and time_column != column else ""
    if (":" in time or time.lower().endswith(("am", "pm"))) and ":" not in as_text(value):
        return f"{as_text(value)} {time}"
    return value


def _date(row: TextRow, value: Any, day_first: bool) -> datetime | date:
    try:
        return read_date(value, day_first)
    except ValueError as error:
        written, mend = as_text(value), "write it like 2025-03-09, or use --date-column"
        if _DAY_NUMBER.match(written):
            mend = "if it is a spreadsheet's day number, format its column as dates and save again"
        raise KernleError(row.complaint(f"{written[:40]!r} is no date; {mend}")) from error


def _entry(
    key: str, row: TextRow, at: date | None, options: ReadOptions, date_column: str | None
) -> Entry:
    ours = row.table.columns[-4:] == ["valence", "arousal", "tags", "confidence"]
    cells = {name: as_plain(value) for name, value in row.cells.items() if as_text(value).strip()}
    for used in (row.table.text_column(options.column), date_column or ""):
        cells.pop(used, None)
    speaker = cells.pop(find_column(cells, "speaker") or "", None)
    labels = cells.pop(find_column(cells, "input_tags" if ours else "tags") or "", [])
    labels = labels if isinstance(labels, list) else re.split("[,;|]", as_text(labels))
    metadata = {
        unused_name(f"input_{name}", cells) if name in ("source", "language", "tags") else name: v
        for name, v in cells.items()
    }
    tags = list(dict.fromkeys(filter(None, (as_text(label).strip() for label in labels))))
    return Entry(key, row.text, at, tags, None, as_text(speaker).strip() or None, metadata)
