"""The columns of a job's output: the input's own, then ours."""

from functools import cached_property
from typing import Any

from kernle_nlp.affect import Emotion
from kernle_nlp.formats.cells import Column
from kernle_nlp.formats.table import Table, unused_name
from kernle_nlp.formats.texts import TextRow

RESULTS = ("valence", "arousal", "tags", "confidence")
_SOURCE = "source_file"
_KINDS = {_SOURCE: str, "valence": float, "arousal": float, "tags": tuple, "confidence": float}


class Layout:
    """Show it the input first; its names are settled when they are first asked for."""

    def __init__(self, with_source: bool) -> None:
        self._own: dict[str, Column] = {}
        self._added = (_SOURCE, *RESULTS) if with_source else RESULTS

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

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """Programs rely on our names, so on a clash it is the input's column that moves."""
        return {name: unused_name(f"input_{name}", self._own) for name in self._added}

    def columns(self) -> list[Column]:
        own = [
            Column(self._renamed.get(name, name), column.kinds, column.arrow_types)
            for name, column in self._own.items()
        ]
        return own + [Column(name, {_KINDS[name]}) for name in self._added]

    def output_row(self, row: TextRow, emotion: Emotion | None) -> dict[str, Any]:
        cells = {self._renamed.get(name, name): value for name, value in row.cells.items()}
        if _SOURCE in self._added:
            cells[_SOURCE] = row.table.name
        if emotion is None:
            return cells | dict.fromkeys(RESULTS)
        results = emotion.valence, emotion.arousal, tuple(emotion.tags), emotion.confidence
        return cells | dict(zip(RESULTS, results, strict=True))
