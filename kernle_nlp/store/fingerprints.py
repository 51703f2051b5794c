"""Digests, by which an imported entry is known again without keeping its words twice."""

import hashlib
import json
import re
from collections.abc import Iterable

from kernle_nlp.core.records import Memory
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, memory_from, to_sql

_OWN_KEY = re.compile(r"[a-z-]+:[0-9a-f]{32}(:\d+)+")
_DISTINCTIVE_WORDS = 3
MESSAGE_KEYS = ("turn:", "message:")  # how `add_messages` begins its keys, and how it once did


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def text_digest(text: str) -> str:
    return digest(" ".join(text.split()))


def is_imported_key(key: str | None) -> bool:
    return bool(key and _OWN_KEY.fullmatch(key) and not key.startswith(MESSAGE_KEYS))


def is_entry(memory: Memory) -> bool:
    """Whether its key is one of ours. One that the user chose may hold their words."""
    return memory.kind == "note" and bool(_OWN_KEY.fullmatch(memory.key or ""))


def compared(memory: Memory, part: str) -> object:
    """Spacing, the order of tags and the importer's time zone make no difference."""
    if part == "text":
        return " ".join(memory.text.split())
    if part == "at":
        return memory.at.replace(tzinfo=None).isoformat()
    return sorted(memory.tags) if part == "tags" else getattr(memory, part)


def as_imported(memory: Memory, part: str = "text") -> str:
    """The digest of a part as its file had it."""
    return memory.details.get("corrected", {}).get(part) or digest(compared(memory, part))


def index(db: Database, memory: Memory) -> None:
    """A trigger takes it out with the memory."""
    if memory.kind == "note" and is_imported_key(memory.key):
        sql = "insert or replace into fingerprints select seq, ? from memories where id = ?"
        db.execute(sql, [as_imported(memory), memory.id])


def entries_with(db: Database, digests: Iterable[str], but: Iterable[str]) -> list[Memory]:
    """Those that were imported with any of these texts, but for the ids given."""
    sql = f"""select memories.* from fingerprints cross join memories using (seq)
        where digest in {LISTED} and id not in {LISTED}"""
    return list(map(memory_from, db.query(sql, [to_sql(list(digests)), to_sql(list(but))])))


def is_distinctive(text: str) -> bool:
    """Whether it is unlikely that two people wrote it by chance."""
    return len(text.split(maxsplit=_DISTINCTIVE_WORDS)) >= _DISTINCTIVE_WORDS or (
        not text.isascii() and len(text) >= 3 * _DISTINCTIVE_WORDS  # scripts without spaces
    )
