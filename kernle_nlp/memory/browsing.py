"""List and count memories, and tell their reader what the answer alone would not."""

from collections.abc import Sequence
from typing import Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import Memory
from kernle_nlp.core.selection import Selection, SelectionArguments, select
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.memory import redetection
from kernle_nlp.memory.stack import OfStack
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database


class Browsing(OfStack):
    def get(self, memory_id: str) -> Memory | None:
        """Any memory, by its id."""
        return self._by_id(memory_id)

    def memories(
        self, *, limit: int | None = None, offset: int = 0, **selection: Unpack[SelectionArguments]
    ) -> list[Memory]:
        """The selected memories, the newest first; all of them unless there is a `limit`."""
        most = -1 if limit is None else checks.count("limit", limit)
        return self._stack.newest(self._selected(**selection), most, checks.count("offset", offset))

    def counts(self, by: str, **selection: Unpack[SelectionArguments]) -> dict[str | None, int]:
        """How many of the selected memories have each value of a field, the most first."""
        chosen = self._selected(**selection)
        with self._stack.store.reading() as db:
            return memories.counts(db, chosen, checks.text("the field", by))

    def _by_id(self, id: str, kinds: Sequence[str] = ()) -> Memory | None:
        with self._stack.store.reading() as db:
            memory = memories.by_prefix(db, id, kinds)
        if memory and redetection.is_outdated(memory.emotion):
            self._selected()  # for its warning
        return memory

    def _selected(self, **given: Unpack[SelectionArguments]) -> Selection:
        chosen, stack = select(**given), self._stack
        unusual = [tag for tag in chosen.tags if tag.casefold() not in TAGS]
        if stack.was_checked and not unusual:
            return chosen
        with stack.store.reading() as db:
            outdated = 0 if stack.was_checked else redetection.outdated(db)
            labels = [tag for tag in unusual if _is_only_a_label(db, tag)]
        stack.was_checked = True
        for label in labels:
            warn(f"{label!r} is one of your labels, and no emotion; select it with `labels=`", 3)
        if outdated:
            cause = f"an earlier model, or one that can't read their language, scored {outdated:,}"
            warn(f"{cause} of the memories; `redetect()` brings them up to date", 3)
        return chosen


def _is_only_a_label(db: Database, word: str) -> bool:
    as_label, as_tag = Selection(labels=[word]), Selection(tags=[word])
    return memories.any_selected(db, as_label) and not memories.any_selected(db, as_tag)
