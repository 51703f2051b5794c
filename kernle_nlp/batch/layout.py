"""The columns of a job's output: the input's own, then ours."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from kernle_nlp.batch.columns import result_columns, result_values, without_clashes
from kernle_nlp.batch.results import Asked, Result
from kernle_nlp.formats.cells import Column
from kernle_nlp.formats.inputs import Table, TextRow

_SOURCE = "source_file"


class Layout:
    """Show it the input first; its names are settled when they are first asked for."""

    def __init__(self, asked: Asked, tags: Sequence[str], with_source: bool) -> None:
        self._asked, self._with_source = asked, with_source
        self._results = result_columns(asked, tags)
        self._own: dict[str, Column] = {}
        self.text_columns: Sequence[str] = ()  # with several, each name leads its results' names

    def add_table(self, table: Table) -> None:
        for name in table.columns:
            column = self._own.setdefault(name, Column(name))
            if name in table.arrow_types:
                column.arrow_types.add(table.arrow_types[name])

    def add_row(self, row: TextRow) -> None:
        for name, value in row.cells.items():
            if name not in self._own:
                self._own[name] = Column(name)
            if value is not None and not row.table.arrow_types:
                self._own[name].kinds.add(type(value))

    def unknown_names(self, row: TextRow) -> list[str]:
        return [name for name in row.cells if name not in self._own]

    def columns(self) -> list[Column]:
        names, moved = self._names
        own = [
            Column(moved.get(name, name), column.kinds, column.arrow_types)
            for name, column in self._own.items()
        ]
        return own + [Column(n, {k}) for n, k in zip(names, self._added.values(), strict=True)]

    def output_row(self, row: TextRow, results: list[Result | None]) -> dict[str, Any]:
        names, moved = self._names
        if not row.cells.keys() <= self._own.keys():  # a pipe's later rows may bring new keys
            moved = moved | {name: f"input_{name}" for name in names if name not in moved}
        values: list[Any] = [row.table.name] if self._with_source else []
        for result in results:
            values += result_values(result, self._asked) if result else [None] * len(self._results)
        cells = {moved.get(name, name): value for name, value in row.cells.items()}
        cells.update(zip(names, values, strict=True))
        return cells

    @cached_property
    def _added(self) -> dict[str, type]:
        prefixes = [f"{name}_" for name in self.text_columns] or [""]
        results = {start + name: kind for start in prefixes for name, kind in self._results.items()}
        return {_SOURCE: str} | results if self._with_source else results

    @cached_property
    def _names(self) -> tuple[list[str], dict[Any, str]]:
        return without_clashes(list(self._added), self._own)
