"""What every reader gives: texts with their time, speaker, labels and metadata."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any


@dataclass(frozen=True)
class Entry:
    """`key` is the same in every export of the entry. A time without a zone is local time."""

    key: str
    text: str
    at: datetime | date | None
    tags: list[str] = field(default_factory=list)  # the writer's own labels
    valence: float | None = None  # a mood that the writer chose
    speaker: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)  # only values that JSON can hold
    former_key: str | None = None  # the key that release 0.1 gave it, if that was another


@dataclass(frozen=True)
class ReadResult:
    """The entries of one input, be it a journal, a chat or a table.

    `skipped` counts what holds no words of the writer's, by reason. `warnings` name what could
    not be read, or not wholly; `unreadable` counts the entries lost that way. With `shared_keys`,
    another journal of this format may give the same keys to entries of its own.
    """

    format: str
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    unreadable: int = 0
    shared_keys: bool = False


class Keys:
    """Makes keys from what identifies an entry. Twins are numbered, so that both are kept."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: Counter[str] = Counter()

    def next(self, *identity: object) -> str:
        digest = hashlib.sha256(ascii([str(part) for part in identity]).encode()).hexdigest()[:32]
        self._seen[digest] += 1
        return f"{self._source}:{digest}:{self._seen[digest]}"


Journal = ReadResult
