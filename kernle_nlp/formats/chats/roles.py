"""Messages with a `role` and a `content`, as language models' APIs take them.

One conversation is a table with those two columns. Several are JSON or JSON Lines in which each
record is such a list, or has one as its `messages` or `conversation`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import PurePath
from typing import Any

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.fields import as_list, first_name, inner, numbered, text_field
from kernle_nlp.formats.files import File, parse_json
from kernle_nlp.formats.recognition import FileFormat, TableFormat
from kernle_nlp.formats.table import ReadOptions, Table, find_column
from kernle_nlp.formats.tables.entries import table_entries

_NAME = "role and content messages"
_LISTS = ("messages", "conversation", "conversations")
_TIMES = ("timestamp", "created_at", "createdAt", "create_time", "date")
_CONVERSATION = re.compile(
    rf'(?:\A\[?|"(?:{"|".join(_LISTS)})"\s*:)\s*\[\s*\{{[^{{}}\[\]]{{0,300}}?"(?:role|content)"\s*:'
)


def message_text(message: Any) -> str:
    """Its content is a text, or a list of parts of which some are texts."""
    content = inner(message, "content")
    if content is None and isinstance(message, dict):
        content = message.get(find_column(message, "content") or "")
    if not isinstance(content, list | dict):
        return as_text(content)
    parts = content if isinstance(content, list) else as_list(content.get("parts")) or [content]
    texts = (part if isinstance(part, str) else inner(part, "text") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def read_one(table: Table, options: ReadOptions, keys: Keys) -> ReadResult:
    speaker = "speaker" if find_column(table.columns, "speaker") else "role"
    result = table_entries(table, options, keys, speaker, first_name(PurePath(table.name).stem))
    return replace(result, format=_NAME, shared_keys=True)


def has_several(file: File) -> bool:
    if file.kind not in ("json", "jsonl"):
        return False
    start = file.start().lstrip()
    is_one = re.match(r"\[\s*\{", start) and file.kind == "json"
    found = _CONVERSATION.search(start, 1 if is_one else 0)
    if not found or not ('"role"' in start and '"content"' in start):
        return False
    # A record with a text of its own is a row of a table.
    return (file.kind == "jsonl" or start[0] == "[") and '"text"' not in start[: found.start()]


def read_several(file: File) -> ReadResult:
    result, keys = ReadResult(_NAME, shared_keys=True), Keys("roles")
    for number, record in _records(file, result):
        row = f"{file.name}, row {number}"
        candidates = [record, *(inner(record, name) for name in _LISTS)]
        if (messages := next((c for c in candidates if isinstance(c, list)), None)) is None:
            result.leave_out(row, "it has no list of messages")
            continue
        names = (inner(record, name) for name in ("title", "id", "conversation_id"))
        conversation = first_name(*names, f"{file.path.stem} {number}")
        for place, message in numbered(row, "message", messages):
            with result.one_entry(place):
                role, text = first_name(text_field(message, "role")), message_text(message)
                at = _moment(message, file) or _moment(record, file)
                key = keys.next(role, at, text)
                result.add(Entry(key, text, at, [], None, role, {"conversation": conversation}))
    return result


def _records(file: File, result: ReadResult) -> Iterator[tuple[int, Any]]:
    if file.kind == "json":
        yield from enumerate(as_list(file.json()), 1)
        return
    for number, line in enumerate(file.text().split("\n"), 1):
        try:
            if line.strip():
                yield number, parse_json("it", line)
        except KernleError as error:
            result.leave_out(f"{file.name}, row {number}", error.cause)


def _moment(item: Any, file: File) -> date | None:
    if not isinstance(item, dict) or not (name := next(filter(item.get, _TIMES), None)):
        return None
    day_first = day_comes_first([item[name]], f"its {name}", file.options.day_first)
    return read_date(item[name], day_first)


FORMATS = [FileFormat(has_several, read_several)]
TABLE = TableFormat("content", message_text, read_one)
