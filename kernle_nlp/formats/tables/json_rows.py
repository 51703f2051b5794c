"""Read JSON Lines, and JSON arrays."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.lines import encoding_problem, text_stream
from kernle_nlp.formats.table import ReadOptions, Row, Table

MAX_JSON_CHARACTERS = 30_000_000
_ROWS_FOR_COLUMNS = 200


def read_json_lines(name: str, lines: Iterator[str], options: ReadOptions) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            if problem := encoding_problem(line, options.encoding):
                yield Row(f"row {number}", {}, problem)
            elif line.strip():
                try:
                    yield _row(number, json.loads(line), options)
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", error)
                    mend = "put one whole object on each line, or add --format json for an array"
                    yield Row(f"row {number}", {}, f"it is not valid JSON ({cause}); {mend}")

    return _table(name, rows())


def _load_json(name: str, stream: IO[bytes], encoding: str) -> Any:
    try:
        text = text_stream(stream, encoding).read(MAX_JSON_CHARACTERS + 1)
        if len(text) > MAX_JSON_CHARACTERS:
            raise KernleError(
                f"{name} is over the limit of {MAX_JSON_CHARACTERS:,} characters for JSON; "
                "save it as JSON Lines, which has none"
            )
        if problem := encoding_problem(text, encoding):
            raise KernleError(f"{name}: {problem}")
        return json.loads(text.removeprefix("\ufeff").strip() or "[]")
    except (ValueError, RecursionError) as error:
        raise KernleError(
            f"{name} is not valid JSON ({error}); mend it there, "
            "or add --format jsonl if it has one object a line"
        ) from error


def read_json(name: str, stream: IO[bytes], options: ReadOptions) -> Table:
    document = _load_json(name, stream, options.encoding)
    if isinstance(document, dict):  # {"data": [...]}, as web services wrap their rows
        lists = [v for v in document.values() if v and isinstance(v, list) and type(v[0]) is dict]
        document = lists[0] if len(lists) == 1 else document
    items = document if isinstance(document, list) else [document]
    return _table(name, (_row(number, item, options) for number, item in enumerate(items, 1)))


def _row(number: int, item: Any, options: ReadOptions) -> Row:
    if item is None or isinstance(item, str):
        item = {options.column or "text": item}
    if isinstance(item, dict):
        return Row(f"row {number}", item)
    return Row(f"row {number}", {}, 'it is not an object; write it like {"text": "..."}')


def _table(name: str, rows: Iterator[Row]) -> Table:
    sample = list(islice(rows, _ROWS_FOR_COLUMNS))
    columns = list(dict.fromkeys(key for row in sample for key in row.cells))
    return Table(name, columns, chain(sample, rows))
