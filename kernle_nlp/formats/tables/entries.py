"""Any table with a text column and, if it has one, a date column, as entries."""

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
    used = text_column, date_column, dating.time_column
    names = list({name: None for row in rows for name in row.cells if name not in used})
    speakers, labels = find_column(names, speaker_column), labels_column(names)
    metadata = {n: _metadata_name(n, names) for n in names if n not in (speakers, labels)}

    def entry_of(key: str, row: TextRow, at: date | None) -> Entry:
        speaker = as_text(row.cells.get(speakers)).strip() if speakers else None
        tags = labels_in(as_plain(row.cells.get(labels))) if labels else []
        fields = {
            new: value
            for name, new in metadata.items()
            if (value := as_plain(row.cells.get(name))) is not None
            and (not isinstance(value, str) or value.strip())
            and not is_error(value)
        }
        return Entry(
            key, row.text, at, tags, None, speaker or None, fields, None, row_number(row.place),
            column=text_column, table=table.name,
        )  # fmt: skip

    unanswered = (entry_of(f"table:{row.place}", row, None) for row in blank)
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
            entry = entry_of(keys.next(*identity), row, at)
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


def _metadata_name(column: str, taken: list[str]) -> str:
    if not column.strip():
        return unused_name("unnamed", taken)
    return unused_name(f"input_{column}", taken) if plain_name(column) in _FIELDS else column
