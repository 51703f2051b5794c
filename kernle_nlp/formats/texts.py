"""The rows of an input, each with its text picked out and checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kernle_nlp.affect import MAX_TEXT_LENGTH
from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.reading import open_table
from kernle_nlp.formats.table import ReadOptions, Table


@dataclass(frozen=True)
class TextRow:
    table: Table
    place: str
    cells: dict[str, Any]
    text: str
    problem: str | None

    def complaint(self, problem: str) -> str:
        return f"{self.table.name}, {self.place}: {problem}"


def read_texts(files: list[Path], options: ReadOptions, tables: list[Table]) -> Iterator[TextRow]:
    """Each table is added to `tables` as it is opened, since an empty one has columns too."""
    for file in files:
        with open_table(file, options) as table:
            tables.append(replace(table, rows=iter([])))
            column = table.text_column(options.column) if table.columns else ""
            for row in table.rows:
                value = row.cells.get(column)
                text = as_text(value)
                problem = row.problem
                if isinstance(value, list | dict | bytes):
                    problem = f"{column!r} holds a {type(value).__name__}; give a column of text"
                elif len(text) > MAX_TEXT_LENGTH:
                    problem = (
                        f"the text has {len(text):,} characters "
                        f"and the limit is {MAX_TEXT_LENGTH:,}; split it"
                    )
                yield TextRow(table, row.place, row.cells, text, problem)
