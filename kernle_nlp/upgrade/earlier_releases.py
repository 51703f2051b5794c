"""Recognise what earlier releases stored. Callers come here only once they have met such data.

Release 0.1 wrote format 1. It noted no sources, and misread some times and some markup. Format 2
kept the names of forgotten sources, and knew a message by all that led up to it.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.formats.export_records import Record
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import digest

# A model that has been shipped is listed here for good. Any other was the user's own choice.
SHIPPED_MODELS = (
    "kernle-6f103a6a0c0f",
    "kernle-11034e924ed6",
    "kernle-f1ef4f5b676c",
    "kernle-17453eb38fd5",
    "kernle-59212c435e85",
)
# The sources that the migration to format 2 gives to imports, by the prefix of their keys.
_SOURCES = {
    "daylio": "earlier Daylio import",
    "jrnl": "earlier jrnl import",
    "daily": "earlier daily notes import",
    "dayone": "earlier Day One import",
    "table": "earlier table import",
}
UNNAMED_SOURCES = frozenset(map(digest, _SOURCES.values()))
LARGEST_CLOCK_ERROR = timedelta(hours=36)
_IMPORTED_KEY = re.compile(r"([a-z]+):[0-9a-f]{32}:\d.*")


def migrated(record: Record, version: int) -> Record:
    """A record of an earlier export, as the store's migrations would leave it."""
    if isinstance(record, Forgotten) and version < 3:
        return replace(record, source=record.source and digest(record.source))
    if not (isinstance(record, Memory) and version < 2):
        return record
    speaker, source = (record.details.get(name) for name in ("speaker", "source"))
    if record.kind == "raw" and record.subtype != "unknown":
        source = record.subtype
    if record.kind == "note" and (key := _IMPORTED_KEY.fullmatch(record.key or "")):
        source = source or _SOURCES.get(key[1])
    return replace(record, speaker=_text(speaker), source=_text(source))


def with_its_capture(db: Database, memory: Memory) -> Memory:
    """Release 0.1 kept only the start of the capture that an episode was made from."""
    if memory.kind == "episode" and memory.emotion.language is None and "raw" in memory.tags:
        for capture in memories.linked_by_processing(db, [memory]):
            return replace(memory, details=memory.details | {"capture": capture.text})
    return memory


def was_garbled(stored: str, read_now: str) -> bool:
    """Release 0.1 left markup in, and took "&regret" for an HTML entity."""
    return _words(stored) in (_words(read_now), _words(html.unescape(read_now)))


def was_padded(stored: str, read_now: str) -> bool:
    """It also left templates in. But so looks an older export, and so the stored text stays."""
    return bool(words := _words(read_now)) and set(words) <= set(_words(stored))


def has_messages(db: Database) -> bool:
    asked = "select 1 from {} key > 'message:' and key < 'message;'"
    tables = "memories where kind = 'note' and", "forgotten where"
    return any(db.execute(asked.format(table)).fetchone() for table in tables)


def messages_of(db: Database, source: str | None, shared: Mapping[str, Any]) -> list[Memory]:
    """A conversation as format 2 stored it, in order."""
    where = """kind = 'note' and key > 'message:' and key < 'message;' and +source is ?
        and json_extract(metadata, '$.conversation') is ? order by +seq"""
    found = memories.select(db, where, [source, shared.get("conversation")])
    return [memory for memory in found if shared.items() <= memory.metadata.items()]


def message_keys(scope: str, said: Sequence[tuple[str, str, object, object, Any]]) -> Iterator[str]:
    """The keys that format 2 gave these: each a role, text, time, id and metadata."""
    history = scope
    for role, text, at, id, metadata in said:
        history = digest([history, role, text, str(at), metadata])
        yield f"message:{history if id is None else digest([scope, str(id), role, text])}:1"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"</?[a-z]+\s*/?>", " ", text.casefold()))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
