"""Read JSON and JSON Lines as a table, with a row for each object or string."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import TOO_DEEP, is_too_deep
from kernle_nlp.formats.files import File, encoding_problem, parse_json
from kernle_nlp.formats.table import Row, Table

MAX_JSON_CHARACTERS = 30_000_000
_ROWS_FOR_COLUMNS = 200


def read_json(file: File) -> Table:
    with file.decoded() as stream:
        text = stream.read(MAX_JSON_CHARACTERS + 1)
    if len(text) > MAX_JSON_CHARACTERS:
        raise KernleError(
            f"{file.name} is over the limit of {MAX_JSON_CHARACTERS:,} characters for JSON",
            "save it as JSON Lines, which has none",
        )
    document = parse_json(file.name, text.strip() or "[]")
    if isinstance(document, dict):  # {"data": [...]}, as web services wrap their rows
        lists = [v for v in document.values() if v and isinstance(v, list) and type(v[0]) is dict]
        if len(lists) > 1:  # a request to a language model has its tools beside its messages
            lists = [rows for rows in lists if "role" in rows[0] and "content" in rows[0]]
        document = lists[0] if len(lists) == 1 else document
    items = document if isinstance(document, list) else [document]
    return _table(file, (_row(f"row {n}", item, file) for n, item in enumerate(items, 1)))


def read_json_lines(file: File, lines: Iterator[str]) -> Table:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    return _table(file, (_line_row(f"row {number}", line, file) for number, line in filled))


def _line_row(place: str, line: str, file: File) -> Row:
    if problem := encoding_problem(line, file.options.encoding):
        return Row(place, {}, problem)
    try:
        return _row(place, json.loads(line), file)
    except RecursionError:
        return Row(place, {}, TOO_DEEP)
    except ValueError as error:
        hint = 'put one whole object on each line, or add `format="json"` for an array'
        return Row(place, {}, f"it is not valid JSON ({getattr(error, 'msg', error)}); {hint}")


def _row(place: str, item: Any, file: File) -> Row:
    if item is None or isinstance(item, str):
        item = {file.options.column or "text": item}
    if not isinstance(item, dict):
        return Row(place, {}, 'it is not an object; write it like {"text": "..."}')
    return Row(place, {}, TOO_DEEP) if is_too_deep(item) else Row(place, item)


def _table(file: File, rows: Iterator[Row]) -> Table:
    sample = list(islice(rows, _ROWS_FOR_COLUMNS))
    columns = list(dict.fromkeys(key for row in sample for key in row.cells))
    return Table(file.name, columns, chain(sample, rows))
