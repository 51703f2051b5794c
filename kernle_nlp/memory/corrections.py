"""What an import needs to remember of the user's edits and erasures. It is kept as digests."""

import re
from dataclasses import replace
from datetime import datetime

from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.store.fingerprints import as_imported, compared, digest, is_entry

# What an entry of a journal, chat or table gives, and the user can then correct.
PARTS = ("text", "at", "tags", "speaker", "metadata")
CONVERSATION = "conversation"  # a key of the metadata, which readers may take from a file's name
UNDATED = "undated"  # in place of a likeness
_OPENING_WORDS = 4


def with_corrections_noted(old: Memory, new: Memory) -> Memory:
    """A part that was changed back is the file's again."""
    if not is_entry(old):
        return new
    imported = {part: as_imported(old, part) for part in PARTS}
    corrected = {p: was for p, was in imported.items() if was != digest(compared(new, p))}
    details = new.details | {"corrected": corrected}
    if not corrected:
        del details["corrected"]
    return replace(new, details=details)


def trace_of(memory: Memory) -> Forgotten:
    source = memory.source and digest(memory.source)
    if not is_entry(memory):
        return Forgotten(digest(memory.id), source=source)
    likeness = UNDATED if is_undated(memory) else likeness_of(memory, clock_time(memory))
    return Forgotten(digest(memory.id), memory.key, source, as_imported(memory), likeness)


def likeness_of(entry: Memory, at: datetime) -> str:
    """What an edit in its app leaves alone: a message's time and speaker, or an entry's opening.

    A row's time is added, since its key holds its words, and so changes with them.
    """
    if is_message(entry):
        return digest([at.isoformat(), entry.speaker])
    opening = re.split(r"[.!?。\n]", entry.text.strip(), maxsplit=1)[0]
    words = opening.split()[:_OPENING_WORDS]
    return digest([at.isoformat(), words] if is_row(entry.key) else words)


def is_row(key: str | None) -> bool:
    return (key or "").startswith("table:")


def is_message(entry: Memory) -> bool:
    return bool(entry.speaker) and CONVERSATION in entry.metadata


def is_undated(entry: Memory) -> bool:
    """What has no time of its own is dated as it is written."""
    return entry.at == entry.written_at


def clock_time(memory: Memory) -> datetime:
    return memory.at.replace(tzinfo=None)
