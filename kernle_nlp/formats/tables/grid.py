"""Find the table in a grid of cells, as a delimited file or a worksheet holds it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import Any

from kernle_nlp.formats.dates import read_zone
from kernle_nlp.formats.table import (
    ReadOptions,
    Row,
    Table,
    find_column,
    find_text_column,
    row_number,
)

SAMPLE_ROWS = 60
_MOST_TITLE_ROWS = 12
_MOST_UNNAMED = 100

_QUALTRICS_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid"}
_ZONE = re.compile(r'"timeZone"\s*:\s*"([^"]+)"')
_RESPONDENT = re.compile(r"respondent[ _]?id", re.I)
_COLLECTOR = re.compile(r"collector[ _]?id", re.I)
_OPEN_ENDED = "open-ended response"
_KINDS = ("", "response", _OPEN_ENDED)  # what stands under a question that has one column


@dataclass(frozen=True)
class GridRow:
    place: str
    values: list[Any]
    problem: str | None = None
    is_split: bool = True  # from a line of text, not a worksheet
    margin: int = 0  # the empty columns to its left

    @cached_property
    def words(self) -> list[str]:
        """Up to its last filled cell: a stray one can give each row thousands of empty ones."""
        values = self.values
        filled = len(values) - values.count("") - values.count(None)
        end = 0
        while filled:
            filled -= values[end] not in ("", None)
            end += 1
        words = ["" if value is None else str(value).strip() for value in values[:end]]
        while words and not words[-1]:
            words.pop()
        return words

    @property
    def filled(self) -> int:
        return len(self.words) - self.words.count("")


def header_position(sample: list[GridRow], column: str | None) -> int | None:
    """The first row that is no title. Titles are rows much emptier than the table's own."""
    used = [(index, row) for index, row in enumerate(sample) if row.filled]
    if not used:
        return None
    counts = Counter(row.filled for _, row in used)
    width = max(counts, key=lambda filled: (counts[filled], filled))
    top = used[:_MOST_TITLE_ROWS]
    for (index, row), below in zip_longest(top, (row.words for _, row in top[1:])):
        if _is_header(row.words, below or []):
            return index
    named = [(index, row) for index, row in top if find_text_column(row.words, column)]
    certain = [index for index, row in named if find_column(row.words, column or "text")]
    likely = [index for index, row in named if row.filled > 1 or not row.words[0]]
    full = [index for index, row in top if row.filled > max(1, width / 2)]
    first = min(likely + full, default=named[0][0] if named else used[0][0])
    if first in likely:
        return first
    # A title with a comma in it looks full too. A later row wins only on strong evidence,
    # because "note" or "comment" may as well be a value in a row of data.
    set_apart = [index for index in likely if not sample[index - 1].filled]
    return min(certain + set_apart, default=first)


def grid_table(name: str, grid: Iterator[GridRow], options: ReadOptions) -> Table:
    sample, header = list(islice(grid, SAMPLE_ROWS)), Header([])
    if not options.has_header:
        width = max((len(row.values) for row in sample), default=0)
        columns, body = [str(number + 1) for number in range(width)], sample
    elif (position := header_position(sample, options.column)) is None:
        columns, body = [], sample
    else:
        top = [index for index in range(position, len(sample)) if sample[index].filled][:3]
        header = _read_header(*(sample[index].words for index in top))
        body = [row for row in sample[:position] if row.problem]
        body += sample[top[header.further_rows] + 1 :]
        columns = _column_names(header.names, len(sample[position].values), body)
    return Table(
        name,
        columns,
        _rows(columns, chain(body, grid)),
        own_text_column=header.text_column,
        zone=header.zone,
        short_names=header.short_names,
    )


def _column_names(names: list[str], cells: int, body: list[GridRow]) -> list[str]:
    """Separators at the end of each line make no column, and nor does a cell far to the right."""
    named = len(names)
    used = (len(row.words) for row in body if len(row.words) <= named + _MOST_UNNAMED)
    width = min(cells, max([named, *used]))
    columns: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names + [""] * (width - named):
        unique = name
        while unique in columns:
            repeats[name] += 1
            unique = f"{name}_{repeats[name] + 1}"
        columns[unique] = None
    return list(columns)


def column_letters(index: int) -> str:
    """As a spreadsheet names its columns, from 0."""
    before, letter = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + letter)


def _rows(columns: list[str], grid: Iterable[GridRow]) -> Iterator[Row]:
    held_back: list[Row] = []
    for row in grid:
        cells = dict.fromkeys(columns, "") | dict(zip(columns, row.values, strict=False))
        if not row.problem and not _holds_something(row):
            # In a lone column an empty row is an empty cell, unless it only pads the file's end.
            if len(columns) != 1:
                continue
            if not row.values:
                held_back.append(Row(row.place, cells))
                continue
        yield from held_back
        held_back.clear()
        if row.problem:
            yield Row(row.place, {}, row.problem)
        elif len(row.values) > len(columns) and len(row.words) > len(columns):
            yield Row(row.place, {}, _too_many_cells(row, len(columns)))
        else:
            yield Row(row.place, cells)


def _holds_something(row: GridRow) -> bool:
    return any(value is not None and str(value).strip() for value in row.values)


def _too_many_cells(row: GridRow, width: int) -> str:
    if row.is_split and row.words[width]:
        return (
            f"it has {len(row.words)} cells but the header has {width}; "
            "put quotes around a text that holds the separator"
        )
    address = f"{column_letters(row.margin + len(row.words) - 1)}{row_number(row.place)}"
    return f"the cell {address} lies outside the table; delete it, or give its column a name"


@dataclass(frozen=True)
class Header:
    """A survey tool's export has further rows of headers.

    Qualtrics has up to two: the questions, and ids in JSON. SurveyMonkey has one, with the kind of
    each answer, or its part of a question that spans several columns.
    """

    names: list[str]
    further_rows: int = 0
    zone: tzinfo | None = None
    text_column: str | None = None  # if only one question is open-ended
    short_names: dict[str, str] = field(default_factory=dict)  # that a column is found by too


def _is_header(names: list[str], below: list[str]) -> bool:
    return _is_qualtrics(names) or _is_surveymonkey(names, below)


def _read_header(names: list[str], *later: list[str]) -> Header:
    if later and _is_surveymonkey(names, later[0]):
        return _surveymonkey_header(names, later[0])
    for count, cells in enumerate(later, 1):
        if any(re.match(r'\{\s*"ImportId"', cell) for cell in cells):
            with suppress(ValueError, IndexError):
                zone = read_zone(_ZONE.findall(" ".join(cells))[0].replace("\\/", "/"))
                return Header(names, count, zone)
            return Header(names, count)
    # Qualtrics' workbook has only the questions. They stand where an answer has a date or an id.
    pairs = zip(names, later[0] if later else [], strict=False)
    own = "".join(cell for name, cell in pairs if name.lower() in _QUALTRICS_COLUMNS)
    return Header(names, int(_is_qualtrics(names) and bool(own) and not re.search(r"[\d_]", own)))


def _is_qualtrics(names: list[str]) -> bool:
    return len(_QUALTRICS_COLUMNS.intersection(name.lower() for name in names)) > 1


def _is_surveymonkey(names: list[str], below: list[str]) -> bool:
    """People delete the columns of ids, to make the answers anonymous."""
    kinds = [cell.casefold() for cell in below]
    alone = (kind for kind, *titles in zip(kinds, names, names[1:], strict=False) if all(titles))
    if _OPEN_ENDED in kinds and all(kind in _KINDS for kind in alone):
        return True
    ids = [
        cell
        for name, cell in zip_longest(names, below, fillvalue="")
        if _RESPONDENT.fullmatch(name) or _COLLECTOR.fullmatch(name)
    ]
    return len(ids) > 1 and any(below) and not any(ids)


def _surveymonkey_header(questions: list[str], parts: list[str]) -> Header:
    names, open_ended, question = [], [], ""
    short: dict[str, list[str]] = {}
    for title, part in zip_longest(questions, parts, fillvalue=""):
        question = title or question
        if part.casefold() in _KINDS:
            names.append(title)
            open_ended += [title] * (part.casefold() == _OPEN_ENDED)
            continue
        names.append(f"{question} - {part}")
        for name in filter(None, (title, part)):
            short.setdefault(name, []).append(names[-1])
    clear = {name: columns[0] for name, columns in short.items() if len(columns) == 1}
    return Header(names, 1, None, open_ended[0] if len(open_ended) == 1 else None, clear)
