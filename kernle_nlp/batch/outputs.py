"""Where a job's rows go: one file, or a folder of parts. Neither shows until all is written."""

import re
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path

from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.formats.atomic import check_place, replacing, synced
from kernle_nlp.formats.cells import Column
from kernle_nlp.formats.files import extension
from kernle_nlp.formats.writing import OUTPUT_FORMATS, Rows, check_format, write_rows

FINISHED = "_SUCCESS"  # Hadoop's name, which Spark, Dask and Arrow know to pass over
_FORMAT = rf"({'|'.join(OUTPUT_FORMATS)})(\.gz)?"
_PART = re.compile(rf"part-\d{{6,}}\.{_FORMAT}")


@dataclass(frozen=True)
class OneFile:
    path: Path

    def __post_init__(self) -> None:
        check_format(self.path)

    @property
    def kind(self) -> str:
        return extension(self.path)

    @property
    def work_folder(self) -> Path:
        target = self.path.resolve()
        return target.with_name(f".{target.name}.unfinished")

    def check(self) -> None:
        check_place(self.path)

    def replaced(self) -> list[Path]:
        return [self.path] if self.path.exists() else []

    def write(self, columns: list[Column], rows: Rows, scratch: Path, exact: bool) -> None:
        with replacing(self.path, scratch=scratch) as stream:
            write_rows(stream, self.path, columns, rows, scratch, exact)


@dataclass(frozen=True)
class Parts:
    path: Path
    format: str  # an extension, such as "csv.gz"
    rows_each: int

    def __post_init__(self) -> None:
        if not re.fullmatch(_FORMAT, self.format):
            raise InvalidInput(
                f"{self.format!r} is no format for parts; use one of {', '.join(OUTPUT_FORMATS)}, "
                "with or without .gz"
            )
        if self.rows_each < 1:
            raise InvalidInput(f"a part can't have {self.rows_each} rows", "give 1 or more")
        check_format(self.part(0))

    @property
    def kind(self) -> str:
        return extension(self.part(0))

    @property
    def work_folder(self) -> Path:
        """Inside, since the folder may be a disk of its own, and a move can't cross disks."""
        return self.path / ".unfinished"

    def part(self, number: int) -> Path:
        return self.path / f"part-{number:06}.{self.format}"

    def check(self) -> None:
        if not (self.path.is_dir() or (self.path.parent.is_dir() and not self.path.exists())):
            raise KernleError(f"{self.path} can't be a folder; name one in a folder that exists")

    def replaced(self) -> list[Path]:
        """The mark of a finished job comes first, so that it never outlasts a part."""
        parts = [path for path in self.path.glob("part-*") if _PART.fullmatch(path.name)]
        return [*self.path.glob(FINISHED), *parts]

    def write(self, columns: list[Column], rows: Rows, scratch: Path, exact: bool) -> None:
        remaining, waiting = iter(rows), []
        for number in count():
            first = list(islice(remaining, 1))
            if number and not first:
                break
            waiting.append(scratch / f"{number}.partial")
            with synced(waiting[-1]) as stream:
                own = chain(first, islice(remaining, self.rows_each - 1))
                write_rows(stream, self.part(number), columns, own, scratch, exact)
        for earlier in self.replaced():
            earlier.unlink()
        for number, written in enumerate(waiting):
            written.replace(self.part(number))
        (self.path / FINISHED).touch()


Output = OneFile | Parts
