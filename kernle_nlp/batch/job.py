"""Detection over files: check the input, then stream it through a detector."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kernle_nlp.batch.outputs import FINISHED, OneFile, Output
from kernle_nlp.batch.request import FileSummary, Request, Tally
from kernle_nlp.batch.results import EMOTION, Layout, Result, Scorer
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.atomic import occupied
from kernle_nlp.formats.cells import as_text, looks_like_formula
from kernle_nlp.formats.inputs import find_inputs, open_table, read_texts, read_texts_again
from kernle_nlp.formats.table import ReadOptions, Table, TextRow, listed, text_problem
from kernle_nlp.formats.writing import DELIMITED, EXCEL_CELL_LENGTH, check_excel_rows

# A pipe can be read only once, so its first rows must speak for its columns.
_PIPE_SURVEY_ROWS = 200


@dataclass(frozen=True, slots=True)
class ScoredRow:
    texts: list[str]  # one for each column that is scored
    results: list[Result | None]
    cells: dict[str, Any]  # under their names in the output


class Job:
    """Making a job reads its files through once, which takes a sliver of the time of scoring them.

    So a broken row stops it before the slow work starts, and every column is known in advance.
    If the request skips errors, `on_skip` hears of each broken row.
    """

    def __init__(
        self, request: Request, tags: tuple[str, ...], on_skip: Callable[[str], None]
    ) -> None:
        options = request.read_options
        found = find_inputs(request.source, options)
        many = found != [Path(request.source).expanduser()]
        self.files = _without_output(found, request.output, many)
        if request.output and not request.force:
            _refuse_others_files(request.output)
        self.layout = Layout(request.asked, tags, with_source=many)
        self.tags = tags
        self.texts_a_row = max(1, len(request.columns))
        self.total: int | None = None
        self._request, self._on_skip, self._kind = request, on_skip, request.output_kind
        self._tally = Tally()
        self._tables: list[Table] = []
        self._further: dict[str, list[str]] = {}  # each table's text columns after the first
        self._formulas: dict[str, None] = {}
        self._marks_formulas = self._kind in DELIMITED and not request.exact
        rows = read_texts(self.files, options, self._tables)
        if request.is_piped:
            first = list(islice(rows, _PIPE_SURVEY_ROWS))
            self._survey(iter(first))
            self._rows: Iterator[TextRow] = chain(first, rows)
        else:
            self.total = self._survey(rows)
            if self._kind == "xlsx" and isinstance(request.output, OneFile):
                check_excel_rows(self.total)
            self._rows = read_texts_again(self.files, options, self._tables)
        for table in self._tables:
            self.layout.add_table(table)
        if self.texts_a_row > 1:
            self.layout.text_columns = self._text_column_names()

    def run(self, score: Scorer) -> Iterator[ScoredRow]:
        waiting: deque[tuple[TextRow, list[str]]] = deque()

        def texts() -> Iterator[str]:
            for row in self._rows:
                if problem := self._problem(row) or self._new_column(row):
                    self._refuse(row, problem)
                else:
                    own = [row.text, *map(as_text, self._further_cells(row).values())]
                    waiting.append((row, own))
                    yield from own

        scored = score(texts())
        for first in scored:
            results = [first, *islice(scored, self.texts_a_row - 1)]
            row, own = waiting.popleft()
            self._tally.add(results, own, is_table=row.place.startswith("row"))
            if self._marks_formulas:
                self._note_formulas(row)
            yield ScoredRow(own, results, self.layout.output_row(row, results))

    def summary(self, is_table: bool = False) -> FileSummary:
        """`is_table` says that the rows went to a screen, where no spreadsheet will open them."""
        summary = self._tally.summary()
        summary.warnings[:0] = [warning for table in self._tables for warning in table.warnings]
        if self._marks_formulas and not is_table:
            headers = (column.name for column in self.layout.columns())
            if names := list(self._formulas | dict.fromkeys(filter(looks_like_formula, headers))):
                summary.warnings.append(
                    f"a cell in {listed(names)} begins with =, +, - or @, which a spreadsheet "
                    "would run as a formula, so a ' was put before it; `exact=True` leaves it out"
                )
        return summary

    def _survey(self, rows: Iterator[TextRow]) -> int:
        count = 0
        for row in rows:
            if not (problem := self._problem(row)):
                self.layout.add_row(row)
                count += 1
            elif not self._request.skip_errors:
                self._refuse(row, problem)
        return count

    def _text_column_names(self) -> list[str]:
        """As the first table spells them."""
        wanted = self._request.columns
        table = next((table for table in self._tables if table.columns), None)
        names = [table.text_column(name) if table else name for name in wanted]
        if len(set(names)) < len(names):
            raise KernleError(f"{listed(list(wanted))} name one column twice", "give each once")
        return names

    def _further_cells(self, row: TextRow) -> dict[str, Any]:
        if self.texts_a_row == 1:
            return {}
        table = row.table
        if table.name not in self._further:
            self._further[table.name] = list(map(table.text_column, self._request.columns[1:]))
        return {name: row.cells.get(name) for name in self._further[table.name]}

    def _problem(self, row: TextRow) -> str | None:
        if row.problem:
            return row.problem
        for name, value in self._further_cells(row).items():
            if problem := text_problem(name, value):
                return problem
        if self._kind == "xlsx" and any(
            len(as_text(value)) > EXCEL_CELL_LENGTH for value in row.cells.values()
        ):
            return f"an Excel cell holds {EXCEL_CELL_LENGTH:,} characters; write .csv instead"
        return None

    def _new_column(self, row: TextRow) -> str | None:
        if "json" not in self._kind and (unknown := self.layout.unknown_names(row)):
            return f"{unknown[0]!r} is new after the header went out; write JSON, or read a file"
        return None

    def _note_formulas(self, row: TextRow) -> None:
        for name, value in row.cells.items():
            if name not in self._formulas and looks_like_formula(value):
                self._formulas[name] = None

    def _refuse(self, row: TextRow, problem: str) -> None:
        if not self._request.skip_errors:
            raise KernleError(f"{row.complaint(problem)}, or add `skip_errors=True`")
        self._tally.skipped += 1
        self._on_skip(row.complaint(problem))


def _without_output(files: list[Path], output: Output | None, many: bool) -> list[Path]:
    """An earlier run's output may lie among the inputs; any other input is never written over."""
    replaced = set(map(_identity, output.replaced() if output else []))
    others: list[Path] = []
    clashes: list[Path] = []
    for file in files:
        (clashes if file.exists() and _identity(file) in replaced else others).append(file)
    for file in clashes:
        if not (many and others and _is_ours(file)):
            raise KernleError(f"{file} is also an input", "give `output=` another name")
    return others


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_ours(path: Path) -> bool:
    """Our output of many files has `source_file`, and right after it a text's results."""
    if path.name == FINISHED:
        return True
    with open_table(path, ReadOptions()) as table:
        names = table.columns
    return "source_file" in names and _are_results(names[names.index("source_file") + 1 :])


def _refuse_others_files(output: Output) -> None:
    written = (path for path in output.replaced() if path.stat().st_size)
    if (first := min(written, default=None)) and not _is_scored(first):
        raise occupied(first, "output of detection")


def _is_scored(path: Path) -> bool:
    try:
        with open_table(path, ReadOptions()) as table:
            names = table.columns or [name for row in islice(table.rows, 1) for name in row.cells]
    except KernleError:
        return False
    return any(_are_results(names[start:]) for start in range(len(names)))


def _are_results(names: list[str]) -> bool:
    """Whether these columns begin with a text's results."""
    return len(names) >= len(EMOTION) and all(map(str.endswith, names, EMOTION))
