"""What a job is asked to do, and what it did. A request that contradicts itself can't be made."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from kernle_nlp.batch.outputs import OneFile, Output, Parts
from kernle_nlp.batch.results import Asked, Result, distinct
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.formats.files import is_pipe
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.text.non_answers import is_non_answer

PART_ROWS = 100_000


@dataclass(frozen=True)
class Request:
    source: str
    output: Output | None  # None is standard output
    columns: tuple[str, ...]  # none if the text's column is to be recognised
    reading: ReadOptions
    asked: Asked
    as_json: bool
    skip_errors: bool
    model: str | os.PathLike[str] | None
    device: str
    workers: int | None
    scheduler: str | None
    resume: bool
    restart: bool
    force: bool
    exact: bool

    @classmethod
    def of(
        cls, source: str | os.PathLike[str], output: str | os.PathLike[str] | None, *,
        column: str | Iterable[str] | None, as_json: bool, part_format: str | None,
        part_rows: int | None, **rest: Any,
    ) -> Self:  # fmt: skip
        """From the arguments that the command and `detect_file` share."""
        place = _output_at(output, as_json, part_format, part_rows)
        return cls(os.fspath(source), place, distinct(column), as_json=as_json, **rest)

    def __post_init__(self) -> None:
        if self.as_json and self.output and "json" not in self.output.kind:
            raise InvalidInput(
                f"`json=True` contradicts .{self.output.kind} output; write .jsonl, or leave it out"
            )
        if self.resume and self.restart:
            raise InvalidInput("`resume=True` contradicts `restart=True`; give one of them")
        if (self.resume or self.restart) and not self.output:
            raise InvalidInput("only a job with an `output=` file can be resumed or restarted")
        if self.resume and self.is_piped:
            raise InvalidInput(
                "resuming reads the input again, which a pipe doesn't allow", "save it to a file"
            )
        if self.scheduler is not None and not self.scheduler.strip():
            raise InvalidInput("`scheduler=` is blank; give an address like tcp://HOST:8786")
        if self.workers and self.scheduler:
            raise InvalidInput("`workers=` is for a local run; a cluster's workers set their own")

    @property
    def is_piped(self) -> bool:
        return is_pipe(Path(self.source).expanduser())

    @property
    def output_kind(self) -> str:
        return self.output.kind if self.output else "jsonl" if self.as_json else "csv"

    @property
    def read_options(self) -> ReadOptions:
        return replace(self.reading, column=self.columns[0] if self.columns else None)

    def deciding(self) -> dict[str, Any]:
        """The options that the output depends on. Where the texts are scored is not among them."""
        options = vars(self.reading) | vars(self.asked)
        options |= {"column": list(self.columns), "about": list(self.asked.about)}
        options |= {"skip_errors": self.skip_errors, "device": self.device}
        if isinstance(parts := self.output, Parts):
            return options | {"part_format": parts.format, "part_rows": parts.rows_each}
        return options


def _output_at(
    place: str | os.PathLike[str] | None,
    as_json: bool,
    part_format: str | None,
    part_rows: int | None,
) -> Output | None:
    name = "-" if place is None else os.fspath(place)
    path, in_parts = Path(name).expanduser(), bool(part_format) or part_rows is not None
    # A Path drops its closing slash, so there the options for parts must show what is meant.
    is_folder = name.endswith(("/", os.sep)) or path.is_dir() or (in_parts and not path.suffix)
    if name not in ("", "-") and is_folder:
        extension = (part_format or ("jsonl" if as_json else "csv")).lower().lstrip(".")
        return Parts(path, extension, PART_ROWS if part_rows is None else part_rows)
    if in_parts:
        raise InvalidInput("`part_format=` and `part_rows=` are for a folder; end its name in /")
    return None if name == "-" else OneFile(path)


@dataclass
class FileSummary:
    """What `detect_file` did. A row has one text for each column that was scored.

    `rows` were written, of which `resumed` had been scored by an earlier run, and `skipped` more
    were broken. `blank` counts the texts without a result, and `unread` those in a language that
    the model does not read, and `unanswered` a table's non-answers, such as "N/A". The other texts
    give `valence`, their mean, and `tags`, which counts their first tags.
    `languages` counts the texts in each.
    """

    rows: int = 0
    resumed: int = 0
    skipped: int = 0
    blank: int = 0
    unread: int = 0
    valence: float | None = None
    tags: dict[str, int] = field(default_factory=dict)
    languages: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unanswered: int = 0


class Tally:
    def __init__(self) -> None:
        self.rows = self.skipped = self._blank = self._unanswered = 0
        self._valence_sum = 0.0
        self._first_tags = Counter[str]()
        self._read, self._unread = Counter[str](), Counter[str]()

    def add(self, results: list[Result | None], texts: list[str], is_table: bool) -> None:
        self.rows += 1
        for result, text in zip(results, texts, strict=True):
            if result is None:
                self._blank += 1
            elif is_table and is_non_answer(text):
                self._unanswered += 1
            elif result.understood:
                self._read[result.language] += 1
                self._valence_sum += result.valence
                if result.tags:
                    self._first_tags[result.tags[0]] += 1
            else:
                self._unread[result.language] += 1

    def summary(self) -> FileSummary:
        read, unread, warnings = self._read.total(), self._unread.total(), []
        if self.skipped:
            warnings.append(f"skipped {self.skipped:,} of {self.skipped + self.rows:,} rows")
        if unread:
            codes = ", ".join(f"{code} {count:,}" for code, count in self._unread.most_common(5))
            warnings.append(
                f"{unread:,} {'text is' if unread == 1 else 'texts are'} in a language that the "
                f"model does not read ({codes}); such rows have understood = false, and their "
                "scores are guesses, with a confidence of 0.2 at most"
            )
        return FileSummary(
            rows=self.rows,
            skipped=self.skipped,
            blank=self._blank,
            unread=unread,
            unanswered=self._unanswered,
            valence=round(self._valence_sum / read, 3) if read else None,
            tags=dict(self._first_tags.most_common()),
            languages=dict((self._read + self._unread).most_common()),
            warnings=warnings,
        )
