"""Find the table in a grid of cells, as a delimited file or a worksheet holds it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from kernle_nlp.formats.table import (
    ReadOptions,
    Row,
    Table,
    find_column,
    find_text_column,
    unused_name,
)

SAMPLE_ROWS = 60
_MOST_TITLE_ROWS = 12


@dataclass(frozen=True)
class GridRow:
    place: str
    values: list[Any]
    problem: str | None = None

    @property
    def words(self) -> list[str]:
        return ["" if value is None else str(value).strip() for value in self.values]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.words))


def header_position(sample: list[GridRow], column: str | None) -> int | None:
    """The first row that is no title. Titles are rows much emptier than the table's own."""
    used = [(index, row) for index, row in enumerate(sample) if row.filled]
    if not used:
        return None
    counts = Counter(row.filled for _, row in used)
    width = max(counts, key=lambda filled: (counts[filled], filled))
    top = used[:_MOST_TITLE_ROWS]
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
    sample = list(islice(grid, SAMPLE_ROWS))
    if not options.has_header:
        width = max((len(row.values) for row in sample), default=0)
        columns, body = [str(number + 1) for number in range(width)], sample
    elif (position := header_position(sample, options.column)) is None:
        columns, body = [], sample
    else:
        body = [row for row in sample[:position] if row.problem] + sample[position + 1 :]
        columns = _column_names(sample[position], body)
    return Table(name, columns, _rows(columns, chain(body, grid)))


def _column_names(header: GridRow, body: list[GridRow]) -> list[str]:
    names = header.words
    while not names[-1] and not any(any(row.words[len(names) - 1 :]) for row in body):
        names.pop()  # a separator at the end of each line is not a column
    columns: list[str] = []
    for name in names:
        columns.append(unused_name(name, columns) if name in columns else name)
    return columns


def _rows(columns: list[str], grid: Iterable[GridRow]) -> Iterator[Row]:
    held_back: list[Row] = []
    for row in grid:
        cells = dict.fromkeys(columns, "") | dict(zip(columns, row.values, strict=False))
        if not row.problem and not row.filled:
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
        elif len(row.values) > len(columns) and any(row.words[len(columns) :]):
            yield Row(
                row.place,
                {},
                f"it has {len(row.values)} cells but the header has {len(columns)}; "
                "put quotes around a text that holds the separator",
            )
        else:
            yield Row(row.place, cells)
