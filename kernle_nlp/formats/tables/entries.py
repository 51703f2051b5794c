"""Any table with a text column and, if it has one, a date column, as entries."""

from dataclasses import dataclass
from datetime import date, datetime

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import as_plain, as_text, is_error, labels_in
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.table import (
    ReadOptions,
    Table,
    TextRow,
    find_column,
    labels_column,
    listed,
    plain_name,
    row_number,
    text_rows,
    unused_name,
)
from kernle_nlp.formats.tables.dating import DatedTable, Dating, without_dates

_FIELDS = ("speaker", "source", "language", "tags")


@dataclass(frozen=True)
class _Columns:
    """Which column is which field of an entry. The rest, by their new names, are its metadata."""

    text: str | None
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
    result, rows, blank = ReadResult("table", warnings=table.warnings), [], []
    for row in text_rows(table, options.column):
        if row.problem:
            raise KernleError(row.complaint(row.problem))
        if row.text.strip():
            rows.append(row)
        else:
            result.skipped["rows without text"] += 1
            blank.append(row)
    if not rows:
        return result
    text_column, dating = table.text_column(options.column), _dating(rows, options)
    if table.columns == [date_column := dating.column]:
        raise KernleError(f"{table.name} has only dates", "add a column of text")
    columns = _columns(rows, [text_column, date_column, dating.time_column], speaker_column)
    unanswered = (_entry(f"table:{row.place}", row, None, columns) for row in blank)
    result.blanks = [entry for entry in unanswered if not conversation and entry.fields]
    if conversation and date_column:  # two exports of a chat overlap, where two tables add up
        keys = Keys("table")
    for row, at in zip(rows, dating.moments, strict=True):
        # Without a date, the rest of the row is all that tells two entries apart.
        # The cell counts, not the words in it, so a chat has the keys that it has as a table.
        written = cell if isinstance(cell := row.cells.get(text_column), str) else row.text
        clock = at.replace(tzinfo=None) if dating.zone and isinstance(at, datetime) else at
        identity = [clock.isoformat(), *written.split()] if clock else [*row.cells.values()]
        try:
            entry = _entry(keys.next(*identity), row, at, columns)
            if conversation:
                entry.fields.setdefault("conversation", conversation)
            result.add(entry)
        except ValueError as error:
            raise KernleError(row.complaint(str(error))) from error
    return result


def _dating(rows: list[TextRow], options: ReadOptions) -> Dating:
    table, wanted = rows[0].table, options.date_column
    dated = DatedTable(
        table.name,
        table.columns,
        lambda column: [row.cells.get(column) for row in rows],
        lambda index: rows[index].place,
        table.warnings,
        table.zone,
        table.text_column(options.column),
    )
    if wanted:
        if not (column := find_column(table.columns, wanted)):
            hint = f"name one with `date_column=`: {listed(table.columns)}"
            raise KernleError(f"{table.name} has no column {wanted!r}", hint)
        return dated.dating(column, options.day_first)
    try:
        if column := dated.date_column():
            return dated.dating(column, options.day_first)
    except KernleError as error:
        if not options.dates_optional:
            raise
        table.warnings.append(without_dates(error))
    return Dating([None] * len(rows))


def _columns(rows: list[TextRow], used: list[str | None], speaker_column: str) -> _Columns:
    names = list({name: None for row in rows for name in row.cells if name not in used})
    speaker, labels = find_column(names, speaker_column), labels_column(names)
    metadata = {
        name: _metadata_name(name, names) for name in names if name not in (speaker, labels)
    }
    return _Columns(used[0], speaker, labels, metadata)


def _metadata_name(column: str, taken: list[str]) -> str:
    if not column.strip():
        return unused_name("unnamed", taken)
    return unused_name(f"input_{column}", taken) if plain_name(column) in _FIELDS else column


def _entry(key: str, row: TextRow, at: date | None, columns: _Columns) -> Entry:
    cells = row.cells
    speaker = as_text(cells.get(columns.speaker)).strip() if columns.speaker else None
    tags = labels_in(as_plain(cells.get(columns.labels))) if columns.labels else []
    metadata = {
        new: value
        for name, new in columns.metadata.items()
        if (value := as_plain(cells.get(name))) is not None
        and (not isinstance(value, str) or value.strip())
        and not is_error(value)
    }
    return Entry(
        key, row.text, at, tags, None, speaker or None, metadata, None, row_number(row.place),
        column=columns.text, table=row.table.name,
    )  # fmt: skip
