"""A stack as the origin of a collection. Passages are read once, and kept in the store."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kernle_nlp.analysis.origin import Origin
from kernle_nlp.analysis.writers import declines
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import EXPERIENCES, SelfNarrative
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory import narratives, redetection
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import changes, memories, passages, state, turns
from kernle_nlp.store.connection import Store
from kernle_nlp.store.entries import entries_in

if TYPE_CHECKING:
    from kernle_nlp.analysis.topics.reading import Reading
    from kernle_nlp.detection.detector import Detector


@dataclass
class _Loaded:
    """What the last question loaded. The next one mostly asks of the same memories."""

    key: object
    entries: list[Entry]
    unread: list[Entry]
    unanswered: list[Entry]
    reading: Reading | None = None


_last_loaded: WeakKeyDictionary[Stack, _Loaded] = WeakKeyDictionary()


class Stored(Origin):
    """The chosen episodes and notes that have a valence, or that no model reads."""

    is_stack = True

    def __init__(
        self, stack: Stack, chosen: Selection, person: str | None = None, everyone: bool = False
    ) -> None:
        self.name, self.chosen, self.progress = stack.name, chosen, stack.progress
        chosen = chosen.among(EXPERIENCES)
        with stack.store.reading() as db:
            chosen = chosen if everyone else turns.whose_mood(db, chosen)
            self.speaker = "user" if chosen.without_replies else None
            self.epochs = state.epochs(db)
            key = changes.version(db), chosen, self.epochs
            if not (loaded := _last_loaded.get(stack)) or loaded.key != key:
                loaded = _Loaded(key, [], [], [])
                for entry in entries_in(db, chosen):
                    if declines(entry):
                        loaded.unanswered.append(entry)
                    else:
                        (loaded.entries if entry.is_felt else loaded.unread).append(entry)
                _last_loaded[stack] = loaded
        self._stack, self._loaded, self.person = stack, loaded, person
        self.entries, self.unread = loaded.entries, loaded.unread
        self.unanswered = loaded.unanswered

    @property
    def detector(self) -> Detector:
        return self._stack.detector

    @cached_property
    def reading(self) -> Reading:
        from kernle_nlp.analysis.topics.reading import Reading

        if not self._loaded.reading:
            shelf = _Shelf(self._stack.store, self.entries)
            self._loaded.reading = Reading(self.entries, self.detector, self.progress, shelf)
        return self._loaded.reading

    def narratives(self) -> list[SelfNarrative]:
        told = narratives.listed(self._stack, None, False) if self.chosen.is_by_dates else []
        told = [each for each in told if self.chosen.holds_time(each.created_at)]
        return sorted(told, key=lambda each: each.created_at)

    def is_outdated(self) -> bool:
        with self._stack.store.reading() as db:
            return redetection.outdated(db) > 0


class _Shelf:
    """Each row begins with a mark of what it was made from, and by which model."""

    def __init__(self, store: Store, entries: Sequence[Entry]) -> None:
        self._store, self._entries = store, entries
        self._numbers = {str(entry.id): number for number, entry in enumerate(entries)}

    def load(self, kind: str, maker: str) -> dict[int, bytes]:
        with self._store.reading() as db:
            rows = passages.kept(db, kind, list(self._numbers))
            numbered = ((self._numbers[id], data) for id, data in rows)
            return {n: data[4:] for n, data in numbered if data[:4] == self._mark(n, maker)}

    def keep(self, kind: str, maker: str, data: Mapping[int, bytes]) -> None:
        with self._store.caching() as db:
            rows = {}
            for memory in memories.by_ids(db, [str(self._entries[number].id) for number in data]):
                number = self._numbers[memory.id]
                if memory.account == self._entries[number].text:  # else it was edited meanwhile
                    rows[memory.id] = self._mark(number, maker) + data[number]
            passages.keep(db, kind, rows)

    def _mark(self, number: int, maker: str) -> bytes:
        entry = self._entries[number]
        made_from = f"{maker} {entry.language} {entry.labels} {entry.text}"
        return zlib.crc32(made_from.encode()).to_bytes(4)
