"""Dated texts from a file, on their way to becoming notes."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime


@dataclass(frozen=True)
class Entry:
    """`key` is the same in every export of the entry. A time without a zone is local time."""

    key: str
    text: str
    at: datetime | date | None
    tags: list[str] = field(default_factory=list)
    valence: float | None = None  # a mood that the writer chose


@dataclass(frozen=True)
class Journal:
    """`skipped` counts empty entries by reason; `warnings` name the unreadable ones."""

    format: str
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


class Keys:
    """Makes keys from what identifies an entry. Twins are numbered, so that both are kept."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: Counter[str] = Counter()

    def next(self, *identity: object) -> str:
        digest = hashlib.sha256(ascii([str(part) for part in identity]).encode()).hexdigest()[:32]
        self._seen[digest] += 1
        return f"{self._source}:{digest}:{self._seen[digest]}"
