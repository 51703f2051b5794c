"""Detection over files: check the input, then stream it through a detector."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kernle_nlp.affect import Emotion
from kernle_nlp.batch.layout import RESULTS, Layout
from kernle_nlp.batch.outputs import FINISHED, OneFile, Output
from kernle_nlp.batch.results import Scorer
from kernle_nlp.errors import KernleError
from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.reading import STANDARD_INPUT, find_inputs, open_table
from kernle_nlp.formats.table import ReadOptions, Table
from kernle_nlp.formats.texts import TextRow, read_texts
from kernle_nlp.formats.writing import EXCEL_CELL_LENGTH, check_excel_rows
from kernle_nlp.languages import ENGLISH, UNDETERMINED

Results = Iterator[tuple[TextRow, dict[str, Any]]]

# A pipe can be read only once, so its first rows must speak for its columns.
_PIPE_SURVEY_ROWS = 200


@dataclass
class Tally:
    rows: int = 0
    blank: int = 0
    skipped: int = 0
    foreign: int = 0
    formulas: int = 0
    valence_sum: float = 0.0
    first_tags: Counter[str] = field(default_factory=Counter)

    def add(self, text: str, emotion: Emotion | None) -> None:
        self.rows += 1
        self.formulas += text.startswith("=")
        if emotion is None:
            self.blank += 1
        else:
            self.foreign += emotion.language not in (ENGLISH, UNDETERMINED)
            self.valence_sum += emotion.valence
            self.first_tags.update(emotion.tags[:1])


class Job:
    """Making a job reads its files through once, which takes a sliver of the time of scoring them.

    So a broken row stops it before the slow work starts, and every column is known in advance.
    `on_skip`, if given, hears of each broken row, and the job carries on without it.
    """

    def __init__(
        self,
        source: str,
        options: ReadOptions,
        output: Output | None,
        fixed_columns: bool,
        on_skip: Callable[[str], None] | None = None,
    ) -> None:
        found = find_inputs(source)
        many = found != [Path(source).expanduser()]
        self.files = files = _without_output(found, output, many)
        self._fixed_columns, self._on_skip = fixed_columns, on_skip
        self._to_excel = output is not None and output.kind == "xlsx"
        self.tally = Tally()
        tables: list[Table] = []
        rows = read_texts(files, options, tables)
        self.total: int | None = None
        self.layout = Layout(with_source=many)
        if not is_pipe(source):
            self.total = self._survey(rows)
            if self._to_excel and isinstance(output, OneFile):
                check_excel_rows(self.total)
            self._rows = read_texts(files, options, [])
        else:
            first = list(islice(rows, _PIPE_SURVEY_ROWS))
            self._survey(iter(first))
            self._rows = chain(first, rows)
        for table in tables:
            self.layout.add_table(table)

    def run(self, score: Scorer) -> Results:
        """Each input row, with its cells and results under their output names."""
        waiting: deque[TextRow] = deque()

        def texts() -> Iterator[str]:
            for row in self._rows:
                if problem := self._problem(row) or self._new_column(row):
                    self._refuse(row, problem)
                else:
                    waiting.append(row)
                    yield row.text

        for emotion in score(texts()):
            row = waiting.popleft()
            self.tally.add(row.text, emotion)
            yield row, self.layout.output_row(row, emotion)

    def _survey(self, rows: Iterator[TextRow]) -> int:
        count = 0
        for row in rows:
            if not (problem := self._problem(row)):
                self.layout.add_row(row)
                count += 1
            elif not self._on_skip:
                self._refuse(row, problem)
        return count

    def _problem(self, row: TextRow) -> str | None:
        if row.problem or not self._to_excel:
            return row.problem
        if any(len(as_text(value)) > EXCEL_CELL_LENGTH for value in row.cells.values()):
            return f"an Excel cell holds {EXCEL_CELL_LENGTH:,} characters; write .csv instead"
        return None

    def _new_column(self, row: TextRow) -> str | None:
        if self._fixed_columns and (unknown := self.layout.unknown_names(row)):
            return f"{unknown[0]!r} is new after the header went out; use --json, or read a file"
        return None

    def _refuse(self, row: TextRow, problem: str) -> None:
        if not self._on_skip:
            raise KernleError(f"{row.complaint(problem)}, or add --skip-errors")
        self.tally.skipped += 1
        self._on_skip(row.complaint(problem))


def is_pipe(source: str) -> bool:
    path = Path(source).expanduser()
    return path == STANDARD_INPUT or (path.exists() and not (path.is_file() or path.is_dir()))


def _without_output(files: list[Path], output: Output | None, many: bool) -> list[Path]:
    """An earlier run's output may lie among the inputs; any other input is never written over."""
    replaced = set(map(_identity, output.replaced() if output else []))
    others: list[Path] = []
    clashes: list[Path] = []
    for file in files:
        (clashes if file.exists() and _identity(file) in replaced else others).append(file)
    for file in clashes:
        if not (many and others and _is_ours(file)):
            raise KernleError(f"{file} is also an input; give --output another name")
    return others


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_ours(path: Path) -> bool:
    if path.name == FINISHED:
        return True
    with open_table(path, ReadOptions()) as table:
        return tuple(table.columns[-len(RESULTS) :]) == RESULTS
