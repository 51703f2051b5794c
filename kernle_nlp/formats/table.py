"""What every table reader gives, and how the text column is recognised."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import as_text, is_error

FORMATS = {
    "csv": "csv",
    "tsv": "csv",
    "txt": "txt",
    "json": "json",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "parquet": "parquet",
    **dict.fromkeys(["xlsx", "xlsm", "xls", "ods"], "xlsx"),
}
RESULT_COLUMNS = frozenset({"valence", "arousal", "tags", "confidence"})  # of our own output
TEXT_NAMES = frozenset(
    """text texts content body message messages comment comments review reviews tweet tweets entry
    entries note notes sentence sentences post utterance feedback response description""".split()
)


@dataclass(frozen=True)
class ReadOptions:
    column: str | None = None
    encoding: str = "utf-8"
    format: str | None = None  # instead of what the extension says
    sheet: str | None = None
    has_header: bool = True
    date_column: str | None = None
    day_first: bool | None = None
    moods: Mapping[str, str | float] | None = None  # what Daylio's renamed moods mean
    date_pattern: str | None = None  # how daily notes are named
    dates_optional: bool = False  # whether a table is read even if its rows can't be dated
    keeps_journals: bool = False  # whether a journal stays one when a column is named


@dataclass(frozen=True)
class Row:
    """`problem` says why the row can't be read, and how to correct it; it then has no cells."""

    place: str
    cells: dict[str, Any]
    problem: str | None = None
    text: str | None = None  # the writer's words, where its format knows better than a cell


@dataclass(frozen=True)
class Table:
    """Rows of JSON may have further keys than `columns`, which come from the first of them."""

    name: str
    columns: list[str]
    rows: Iterator[Row]
    arrow_types: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # complete once the rows have been read
    own_text_column: str | None = None  # where the format has one
    zone: tzinfo | None = None  # of its times, if its header says
    short_names: dict[str, str] = field(default_factory=dict)  # that columns are found by too
    rows_again: Callable[[], Iterator[Row]] | None = None  # if it is all in memory

    def text_column(self, wanted: str | None) -> str:
        if found := find_text_column(self.columns, wanted or self.own_text_column):
            return found
        if wanted and (short := find_column(self.short_names, wanted)):
            return self.short_names[short]
        if not wanted and len(self.columns) == 1 and not _is_sentence(self.columns[0]):
            return self.columns[0]
        cause = f"has no column {wanted!r}" if wanted else "has no obvious text column"
        raise KernleError(
            f"{self.name} {cause}",
            f"name one with `column=`: {listed(self.columns)} "
            "(or add `has_header=False` if those are data)",
        )


def row_number(place: str) -> int:
    """From a place such as "row 7 (line 9)"."""
    return int(place.split()[1])


def plain_name(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold())).strip()


def find_column(columns: Iterable[str], wanted: str) -> str | None:
    names = list(columns)
    if wanted in names:
        return wanted
    return _only(name for name in names if plain_name(name) == plain_name(wanted))


def find_text_column(columns: list[str], wanted: str | None) -> str | None:
    """The column asked for; else "text"; else the only one with a name like "comment"."""
    return find_column(columns, wanted or "text") or (
        None
        if wanted
        else _only(
            name
            for name in columns
            if plain_name(name) in TEXT_NAMES or re.fullmatch(r"\w+ text", plain_name(name))
        )
    )


def labels_column(columns: list[str]) -> str | None:
    """In our own batch output `tags` are emotions, and the user's have become `input_tags`."""
    wanted = ("input_tags", "labels") if RESULT_COLUMNS.issubset(columns) else ("tags",)
    return next(filter(None, (find_column(columns, name) for name in wanted)), None)


def unused_name(name: str, taken: Iterable[str]) -> str:
    names, candidate, number = taken if isinstance(taken, dict) else set(taken), name, 1
    while candidate in names:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def listed(names: list[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:40])
    return shown + (", ..." if len(names) > 40 else "")


def _only(names: Iterable[str]) -> str | None:
    found = list(names)
    return found[0] if len(found) == 1 else None


def _is_sentence(name: str) -> bool:
    """A lone column headed by several words probably has no header, and would lose a row."""
    return len(name.split()) > 1 or name.endswith((".", "!", "?"))


@dataclass(frozen=True)
class TextRow:
    table: Table
    place: str
    cells: dict[str, Any]
    text: str
    problem: str | None

    def complaint(self, problem: str) -> str:
        return f"{self.table.name}, {self.place}: {problem}"


def text_rows(table: Table, wanted_column: str | None) -> Iterator[TextRow]:
    column = table.text_column(wanted_column) if table.columns else ""
    for row in table.rows:
        value = row.cells.get(column) if row.text is None else row.text
        text = "" if is_error(value) else as_text(value)
        yield TextRow(table, row.place, row.cells, text, text_problem(column, value) or row.problem)


def text_problem(column: str, value: Any) -> str | None:
    """Why this cell can't be scored."""
    if isinstance(value, list | dict | bytes):
        return f"{column!r} holds a {type(value).__name__}; give a column of text"
    if (length := len(as_text(value))) > MAX_TEXT_LENGTH:
        return (
            f"{column!r} has {length:,} characters and the limit is {MAX_TEXT_LENGTH:,}; split it"
        )
    return None
