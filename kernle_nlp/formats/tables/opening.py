"""Open a file as the table that it is. JSON's rows are read here, and the others' next door."""

import gzip
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import MAX_DEPTH, is_too_deep
from kernle_nlp.formats.files import MAX_EXPORT_BYTES, File, reading
from kernle_nlp.formats.lines import (
    encoding_problem,
    parse_json,
    read_lines,
    text_stream,
    too_large,
    wrong_encoding,
)
from kernle_nlp.formats.table import FORMATS, ReadOptions, Row, Table
from kernle_nlp.formats.tables.delimited import (
    first_lines,
    is_tabbed_table,
    read_delimited,
    read_plain,
    starts_with_header,
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIMED = re.compile(
    r"[\W_]{0,4}(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?:"
    r"\d\d?:\d\d|\d{4} ?[./年년-] ?\d\d? ?[./月월-] ?\d|\d\d?([./-]) ?\d\d?\1 ?\d\d"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d\d[\d:]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -]\d\d)",
    re.I,
)

MAX_JSON_CHARACTERS = 30_000_000
_ROWS_FOR_COLUMNS = 200
_TOO_DEEP = f"it is nested over {MAX_DEPTH} deep; flatten it"


@contextmanager
def read_table(file: File, options: ReadOptions) -> Iterator[Table]:
    if file.kind in ("html", "htm"):
        raise KernleError(f"{file.name} is a web page", "if it is a chat, export it as JSON")
    if file.kind and file.kind not in FORMATS:
        raise KernleError(
            f"{file.name} has an unknown extension",
            f"name its format with `format=`: {', '.join(FORMATS)}",
        )
    with ExitStack() as stack:
        stream = stack.enter_context(file.open())
        with reading(file.name):
            if file.kind == "parquet":
                stream = _seekable(file.name, stream, stack)
            table = _read(file.name, stream, file.kind, options)
        yield replace(table, rows=_guarded(file.name, table.rows))


def _read(name: str, stream: IO[bytes], kind: str, options: ReadOptions) -> Table:
    if kind == "xlsx":
        from kernle_nlp.formats.tables.excel import read_excel

        return read_excel(name, stream, options)
    if kind == "parquet":
        from kernle_nlp.formats.tables.parquet import read_parquet

        return read_parquet(name, stream)
    if kind == "json":
        return _read_json(name, stream, options)
    lines = read_lines(name, stream, options.encoding)
    if kind in ("", "txt") and options.column:  # a spreadsheet saves tab-separated text as .txt
        kind = "csv"
    elif kind in ("", "txt") and not options.format:
        sample = first_lines(lines)
        is_table = is_tabbed_table if kind else starts_with_header
        kind = "csv" if is_table(sample, options) else "txt"
        if kind == "txt" and _is_timed(sample):
            raise KernleError(
                f"{name} has lines that open with a date or a time, in a format that we don't know",
                "if it is a table, name its text with `column=`; "
                'or add `format="txt"` to read each line whole',
            )
        lines = chain(sample, lines)
    reader = {"csv": read_delimited, "jsonl": read_json_lines, "txt": read_plain}[kind]
    return reader(name, lines, options)


def _is_timed(sample: list[str]) -> bool:
    """Such as a chat, whose times and names would be scored. Its words may stand on a next line."""
    filled = [line for line in sample if line.strip()]
    timed = sum(bool(_TIMED.match(line)) for line in filled)
    return timed > 1 and 2 * timed >= len(filled)


def _seekable(name: str, stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Parquet is read from its end, which a pipe and gzip don't allow."""
    raw = getattr(stream, "raw", None)
    if isinstance(raw, io.FileIO) and stream.seekable():
        return stream
    if isinstance(raw, gzip.GzipFile):
        if len(content := stream.read(MAX_EXPORT_BYTES + 1)) > MAX_EXPORT_BYTES:
            raise too_large(name, MAX_EXPORT_BYTES, "unpack it first")
        return io.BytesIO(content)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _guarded(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    with reading(name):
        yield from rows


def read_json_lines(name: str, lines: Iterator[str], options: ReadOptions) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            if problem := encoding_problem(line, options.encoding):
                yield Row(f"row {number}", {}, problem)
            elif line.strip():
                try:
                    yield _row(number, json.loads(line), options)
                except RecursionError:
                    yield Row(f"row {number}", {}, _TOO_DEEP)
                except ValueError as error:
                    cause = getattr(error, "msg", error)
                    hint = 'put one whole object on each line, or add `format="json"` for an array'
                    yield Row(f"row {number}", {}, f"it is not valid JSON ({cause}); {hint}")

    return _table(name, rows())


def _load_json(name: str, stream: IO[bytes], encoding: str) -> Any:
    try:
        text = text_stream(stream, encoding, "strict").read(MAX_JSON_CHARACTERS + 1)
    except UnicodeError as error:
        raise wrong_encoding(name, encoding) from error
    if len(text) > MAX_JSON_CHARACTERS:
        raise KernleError(
            f"{name} is over the limit of {MAX_JSON_CHARACTERS:,} characters for JSON",
            "save it as JSON Lines, which has none",
        )
    return parse_json(name, text.strip() or "[]")


def _read_json(name: str, stream: IO[bytes], options: ReadOptions) -> Table:
    document = _load_json(name, stream, options.encoding)
    if isinstance(document, dict):  # {"data": [...]}, as web services wrap their rows
        lists = [v for v in document.values() if v and isinstance(v, list) and type(v[0]) is dict]
        if len(lists) > 1:  # a request to a language model has its tools beside its messages
            lists = [rows for rows in lists if "role" in rows[0] and "content" in rows[0]]
        document = lists[0] if len(lists) == 1 else document
    items = document if isinstance(document, list) else [document]
    return _table(name, (_row(number, item, options) for number, item in enumerate(items, 1)))


def _row(number: int, item: Any, options: ReadOptions) -> Row:
    if item is None or isinstance(item, str):
        item = {options.column or "text": item}
    if isinstance(item, dict):
        return (
            Row(f"row {number}", {}, _TOO_DEEP) if is_too_deep(item) else Row(f"row {number}", item)
        )
    return Row(f"row {number}", {}, 'it is not an object; write it like {"text": "..."}')


def _table(name: str, rows: Iterator[Row]) -> Table:
    sample = list(islice(rows, _ROWS_FOR_COLUMNS))
    columns = list(dict.fromkeys(key for row in sample for key in row.cells))
    return Table(name, columns, chain(sample, rows))
