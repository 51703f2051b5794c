"""A stack, which has a store, a clock and a detector; and the stacks on this machine."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from kernle_nlp.core import checks
from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.records import Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.store import memories
from kernle_nlp.store.connection import Store
from kernle_nlp.store.listing import StackInfo, described, stack_names
from kernle_nlp.store.location import stack_name, stack_path, store_files

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.memory.recall.index import Index


Metadata = Mapping[str, Any] | None
Words = list[str] | None
Location = str | os.PathLike[str]


class Stack:
    def __init__(
        self,
        name: str | None,
        clock: Callable[[], datetime] | None = None,
        model: Location | None = None,
        embedder: Location | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.name = stack_name(name)
        self.store = Store(stack_path(self.name), self.name)
        self.progress = progress
        self._clock = clock or datetime.now
        self._model, self.names_model = model or None, bool(model)
        self.was_checked = False  # for emotions that an earlier model detected
        self._detector: Detector | None = None
        self.embedder_folder = embedder or os.environ.get("KERNLE_EMBEDDER")
        self._index: Index | None = None
        self._loading = threading.Lock()

    def now(self) -> datetime:
        return checks.moment(self._clock())[0]

    def newest(self, chosen: Selection, limit: int = -1, offset: int = 0) -> list[Memory]:
        with self.store.reading() as db:
            return memories.newest(db, chosen, limit, offset)

    def by_ids(self, ids: list[str]) -> list[Memory]:
        """In that order, leaving out any that is gone."""
        with self.store.reading() as db:
            return [memory for id in ids if (memory := memories.by_id(db, id))]

    @property
    def detector(self) -> Detector:
        """Loaded on first use: most commands detect nothing."""
        from kernle_nlp.detection.detector import shared_detector

        self._detector = self._detector or shared_detector(self._model)
        return self._detector

    @property
    def index(self) -> Index:
        """Made on first use: only recall needs it."""
        from kernle_nlp.memory.recall.index import Index

        with self._loading:
            if self._index is None:
                self._index = Index(self.store, self.progress)
            return self._index


class OfStack:
    """A part of `Kernle`: the methods of one feature, in the file of that feature."""

    _stack: Stack
    stack_id: str


def days_before(moment: datetime, days: float) -> datetime:
    earliest = datetime(1, 1, 2, tzinfo=UTC)
    return moment - timedelta(days=min(days, (moment - earliest).days))


def list_stacks() -> list[StackInfo]:
    """Every stack under KERNLE_DATA_DIR or ~/.kernle, by name."""
    found = filter(None, map(described, store_files()))
    return sorted(found, key=lambda stack: (stack.name.casefold(), stack.name))


def delete_stack(name: str, dry_run: bool = False) -> StackInfo:
    """Delete a stack's files for good, and say what it was. With `dry_run`, only say that."""
    path = stack_path(stack_name(checks.text("the stack's name", name)))
    # A stack of format 1 may be listed by its file's name.
    path = path if path.exists() else path.with_name(f"{name}.db")
    if path not in store_files() or not (found := described(path)):
        raise NotFound(*missing_stack(name))
    if not dry_run:
        Store(path, name).delete()
    return found


def nearest_name(name: str) -> str | None:
    names = {other.casefold(): other for other in stack_names()}
    return next((names[close] for close in get_close_matches(name.casefold(), names, 1, 0)), None)


def missing_stack(name: str) -> tuple[str, str]:
    """The cause and the hint for a stack that doesn't exist."""
    nearest = nearest_name(name)
    hint = f"the nearest name is {nearest!r}" if nearest else "the first write makes it"
    return f"the stack {name!r} does not exist", hint
