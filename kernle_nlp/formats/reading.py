"""Find the files that an input names, and open each as a table."""

import glob
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, cast

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.lines import read_lines
from kernle_nlp.formats.table import ReadOptions, Row, Table
from kernle_nlp.formats.tables.delimited import (
    first_lines,
    read_delimited,
    read_plain,
    starts_with_header,
)
from kernle_nlp.formats.tables.json_rows import read_json, read_json_lines

STANDARD_INPUT = Path("-")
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
_SIGNATURES = {
    rb"PAR1": "parquet",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "xlsx",
    rb'(\xef\xbb\xbf)?\s*(\[\s*[{"\]]|\{\s*\n)': "json",
    rb'(\xef\xbb\xbf)?\s*\{\s*"': "jsonl",
}


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def find_inputs(source: str, options: ReadOptions | None = None) -> list[Path]:
    """The file itself, or the files of a folder or a glob, by name with numbers in order."""
    path = Path(source).expanduser()
    if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
        return [path]
    if path.is_dir():
        found = [
            file
            for file in path.rglob("*")
            if extension(file) in FORMATS
            and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        ]
        cause = f"holds no file that ends in .{', .'.join(FORMATS)}"
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        cause = "matches no file" if glob.escape(source) != source else "does not exist"
    if files := [file for file in found if file.is_file()]:
        return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))
    raise KernleError(f"{source} {cause}; check the path")


@contextmanager
def open_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    with ExitStack() as stack:
        with _reading(name):
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            stream = stack.enter_context(open(source, "rb", closefd=source is path))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = cast(io.BufferedReader, stack.enter_context(gzip.open(stream)))
            kind = FORMATS.get(options.format or extension(path))
            if kind is None and path.is_file() and extension(path):
                raise KernleError(
                    f"{name} has an unknown extension; name its format with --format: "
                    + ", ".join(FORMATS)
                )
            kind = kind or _by_signature(stream.peek(4096))
            if kind == "parquet" and not (stream.seekable() and type(stream) is io.BufferedReader):
                stream = cast(io.BufferedReader, _seekable(stream, stack))
            table = _read(name, stream, kind, options)
        yield replace(table, rows=_guarded(name, table.rows))


def _read(name: str, stream: IO[bytes], kind: str | None, options: ReadOptions) -> Table:
    if kind == "xlsx":
        from kernle_nlp.formats.tables.excel import read_excel

        return read_excel(name, stream, options)
    if kind == "parquet":
        from kernle_nlp.formats.tables.parquet import read_parquet

        return read_parquet(name, stream)
    if kind == "json":
        return read_json(name, stream, options)
    lines = read_lines(name, stream, options.encoding)
    if kind is None:
        sample = first_lines(lines)
        kind = "csv" if options.column or starts_with_header(sample, options) else "txt"
        lines = chain(sample, lines)
    if kind == "txt" and options.column:  # a spreadsheet saves tab-separated text as .txt
        kind = "csv"
    reader = {"csv": read_delimited, "jsonl": read_json_lines, "txt": read_plain}[kind]
    return reader(name, lines, options)


def _by_signature(start: bytes) -> str | None:
    return next((kind for pattern, kind in _SIGNATURES.items() if re.match(pattern, start)), None)


def _seekable(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Parquet is read from its end."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise KernleError(f"{name} is a damaged gzip file ({error}); copy it again") from error
    except OSError as error:
        cause = error.strerror or error
        raise KernleError(f"{name} can't be read ({cause}); check the file") from error


def _guarded(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    with _reading(name):
        yield from rows
