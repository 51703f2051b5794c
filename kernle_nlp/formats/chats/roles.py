"""Messages with a `role` and a `content`, as language models' APIs take them.

One conversation is a table with those two columns. Several are JSON or JSON Lines in which each
record has such a list as its `messages`.
"""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.fields import as_list, first_name, inner, numbered, text_field
from kernle_nlp.formats.files import File, parse_json
from kernle_nlp.formats.recognition import FileFormat, TableFormat
from kernle_nlp.formats.table import ReadOptions, Table, find_column
from kernle_nlp.formats.table_entries import table_entries

_NAME = "role and content messages"
_CONVERSATION = re.compile(r'"messages"\s*:\s*\[\s*\{\s*"(?:role|content)"')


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


def is_one_conversation(columns: list[str]) -> bool:
    named = [bool(find_column(columns, name)) for name in ("role", "content", "text")]
    return named == [True, True, False]


def read_one(table: Table, options: ReadOptions, keys: Keys) -> ReadResult:
    speaker = "speaker" if find_column(table.columns, "speaker") else "role"
    result = table_entries(table, options, keys, speaker)
    name = first_name(PurePath(table.name).stem)
    entries = [replace(e, metadata={"conversation": name} | e.metadata) for e in result.entries]
    return replace(result, format=_NAME, entries=entries, shared_keys=True)


def has_several(file: File) -> bool:
    if file.kind not in ("json", "jsonl"):
        return False
    start = file.start().lstrip()
    several = file.kind == "jsonl" or start.startswith("[")
    # A record with a text of its own is a row of a table.
    return (
        several
        and (found := _CONVERSATION.search(start)) is not None
        and '"text"' not in start[: found.start()]
    )


def read_several(file: File) -> ReadResult:
    if file.kind == "json":
        records = as_list(file.json())
    else:
        lines = enumerate(file.text().split("\n"), 1)
        records = [parse_json(f"{file.name}, row {n}", line) for n, line in lines if line.strip()]
    result, keys = ReadResult(_NAME, shared_keys=True), Keys("roles")
    for number, record in enumerate(records, 1):
        names = inner(record, "title"), inner(record, "id"), f"{file.path.stem} {number}"
        metadata = {"conversation": first_name(*names)}
        for place, message in numbered(
            f"{file.name}, row {number}", "message", inner(record, "messages")
        ):
            with result.one_entry(place):
                role, text = first_name(text_field(message, "role")), message_text(message)
                result.add(Entry(keys.next(role, text), text, None, [], None, role, dict(metadata)))
    return result


FORMATS = [
    TableFormat(is_one_conversation, "content", message_text, read_one),
    FileFormat(has_several, read_several),
]
