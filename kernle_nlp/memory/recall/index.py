"""A stack's catalogue and vectors in memory, kept in step with the store.

Reading them row by row is slow, so a reader that had to saves them in the store as blocks, for the
next. The store drops a block when one of its memories changes or goes.
"""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Self

import numkong
import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.progress import Progress
from kernle_nlp.core.records import Memory, searched_text
from kernle_nlp.core.selection import Selection
from kernle_nlp.embedding import Floats, rounded
from kernle_nlp.memory.recall.catalogue import SAVED_AS, Catalogue, Mask, Numbers, Rows
from kernle_nlp.resources import usable_cores
from kernle_nlp.store import changes, search
from kernle_nlp.store.connection import Store
from kernle_nlp.store.database import Database
from kernle_nlp.store.schema import BLOCK_SIZE

if TYPE_CHECKING:
    from kernle_nlp.embedding import Embedder


_CORES = usable_cores()
_BLOCKS_WORTH_A_THREAD = 8

_EMBEDDED_TOGETHER = 256
_WORTH_SAVING = 32  # rows


@dataclass(frozen=True)
class Block:
    """A row for each passage. A row times its scale is a unit vector."""

    owners: Numbers
    scales: Floats
    rows: NDArray[np.int8]

    @classmethod
    def of(cls, passages: dict[int, Floats]) -> Self:
        owners = np.repeat(list(passages), [len(each) for each in passages.values()])
        return cls(owners, *rounded(np.concatenate(list(passages.values()))))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        count = int.from_bytes(data[:8], "little")
        return cls(
            np.frombuffer(data, "<i8", count, 8),
            np.frombuffer(data, "<f4", count, 8 + 8 * count),
            np.frombuffer(data, np.int8, offset=8 + 12 * count).reshape(count, -1),
        )

    def to_bytes(self) -> bytes:
        arrays = self.owners.astype("<i8"), self.scales.astype("<f4"), self.rows
        return len(self.owners).to_bytes(8, "little") + b"".join(a.tobytes() for a in arrays)

    def only(self, kept: Mask) -> "Block":
        return self if kept.all() else Block(self.owners[kept], self.scales[kept], self.rows[kept])

    def joined(self, other: "Block") -> "Block":
        return Block(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


class Vectors:
    """A change rewrites one block, and nothing is ever copied whole."""

    def __init__(self) -> None:
        self.blocks: dict[int, Block] = {}
        self.held: Mask = np.zeros(0, bool)

    def missing(self, wanted: Mask) -> Numbers:
        if len(wanted) > len(self.held):
            self.held = np.pad(self.held, (0, len(wanted) - len(self.held)))
        return np.flatnonzero(wanted & ~self.held)

    def add(self, block: Block) -> None:
        """Its memories all have the same block number."""
        block = block.only(block.owners < len(self.held))  # the others are too new to be listed
        if len(block.owners):
            number = int(block.owners[0]) // BLOCK_SIZE
            old = self.blocks.get(number)
            self.blocks[number] = old.joined(block) if old else block
            self.held[block.owners] = True

    def drop(self, numbers: Numbers) -> None:
        numbers = numbers[numbers < len(self.held)]
        numbers = numbers[self.held[numbers]]
        self.held[numbers] = False
        for number in set((numbers // BLOCK_SIZE).tolist()):
            block = self.blocks.pop(number)
            if (kept := self.held[block.owners]).any():
                self.blocks[number] = block.only(kept)

    def cosines(self, query: Floats, helpers: Executor | None = None) -> Floats:
        """For each memory, that of its closest passage; -1 if it has no vector here."""
        [scale], asked = rounded(query[None])
        closest = np.full(len(self.held), -1, np.float32)
        waiting = iter(list(self.blocks.values()))

        def scan() -> None:
            for block in waiting:  # no two blocks share a memory
                products = np.asarray(numkong.cdist(asked, block.rows, "dot"), np.float32)[0]
                np.maximum.at(closest, block.owners, products * (block.scales * scale))

        threads = min(_CORES, len(self.blocks) // _BLOCKS_WORTH_A_THREAD)
        others = [helpers.submit(scan) for _ in range(threads - 1)] if helpers else []
        scan()
        for other in others:
            other.result()
        return closest

    def passages(self, number: int) -> Floats:
        if (block := self.blocks.get(number // BLOCK_SIZE)) is None:
            return np.empty((0, 0), np.float32)
        own = np.flatnonzero(block.owners == number)
        return np.asarray(block.rows[own] * block.scales[own, None], np.float32)


class Index:
    """Use it inside `current`."""

    def __init__(self, store: Store, progress: Progress) -> None:
        self.store, self._progress = store, progress
        self._lock, self._process = threading.Lock(), os.getpid()
        self._selected: tuple[Selection, Mask] | None
        self._clear()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Catch up with the store, and keep other threads from changing the index meanwhile."""
        if self._process != (process := os.getpid()):
            self._process = process
            if self._lock.locked():  # by a thread that the fork left behind, midway
                self._clear()
                self._lock = threading.Lock()
        with self._lock:
            self._catch_up()
            yield

    def selected(self, chosen: Selection) -> Mask:
        """The store is asked about all but the kinds, and its last answer is kept."""
        mask = self.catalogue.of_kinds(chosen.kinds)
        if rest := replace(chosen, kinds=()):
            if rest.epoch or not self._selected or self._selected[0] != rest:  # an epoch may close
                with self.store.reading() as db:
                    self._selected = rest, self.catalogue.among(search.selected(db, rest))
            mask &= self._selected[1]
        return mask

    def replaced_after(self, happened: Selection, moment: datetime) -> Mask:
        with self.store.reading() as db:
            return self.catalogue.among(search.replaced_after(db, happened, moment))

    def with_ids(self, ids: list[str]) -> Mask:
        with self.store.reading() as db:
            return self.catalogue.among(search.with_ids(db, ids))

    def vectors(self, embedder: "Embedder", wanted: Mask) -> Vectors:
        """They include those of the memories wanted, which are embedded now if they never were."""
        vectors = self._vectors.setdefault(embedder.id, Vectors())
        unembedded: list[int] = []
        for number, group in _by_block(vectors.missing(wanted)):
            unembedded += self._read_vectors(vectors, embedder, number, group)
        if unembedded:
            with self._progress("Embedding", len(unembedded)) as advance:
                for start in range(0, len(unembedded), _EMBEDDED_TOGETHER):
                    numbers = unembedded[start : start + _EMBEDDED_TOGETHER]
                    made = self._embed(embedder, numbers)
                    for _, group in _by_block(np.array(sorted(made), np.int64)):
                        vectors.add(Block.of({n: made[n] for n in group.tolist()}))
                    advance(len(numbers))
            for number, group in _by_block(np.array(unembedded)):
                if len(group) >= _WORTH_SAVING and number in vectors.blocks:
                    self._save(_saved_as(embedder), number, vectors.blocks[number].to_bytes())
        return vectors

    def memories(self, numbers: Numbers) -> dict[int, Memory]:
        """By number and in order, leaving out any that another process has just removed."""
        with self.store.reading() as db:
            found = search.by_numbers(db, numbers.tolist())
        return {number: found[number] for number in numbers.tolist() if number in found}

    def _clear(self) -> None:
        self.catalogue = Catalogue()
        self._vectors: dict[str, Vectors] = {}
        self._version: changes.Version | None = None
        self._selected = None

    def _catch_up(self) -> None:
        with self.store.reading() as db:
            if (version := changes.version(db)) == self._version:
                return
            changed = self._changes(db)
            self._version = self._selected = None  # if this is interrupted, the next call clears
            if changed is None:
                self._clear()
            else:
                self._apply(db, changed)
            unsaved = self._read_new(db, version.last)
        self._version = version
        for number, rows in unsaved.items():
            self._save(SAVED_AS, number, rows.to_bytes())

    def _changes(self, db: Database) -> changes.Changes | None:
        """None if this is no longer the store that was read: it was made again, or restored."""
        old, new = self._version, changes.version(db)
        if old is None or old.store != new.store or old.edits > new.edits or old.last > new.last:
            return None
        return changes.since(db, old.edits)

    def _apply(self, db: Database, changed: changes.Changes) -> None:
        stale = [n for n in changed.edited + changed.removed if n < self.catalogue.size]
        for start in range(0, len(stale), BLOCK_SIZE):
            numbers = stale[start : start + BLOCK_SIZE]
            self.catalogue.put(Rows.of(search.facts_of(db, numbers)), np.array(numbers))
        for vectors in self._vectors.values():
            vectors.drop(np.array(changed.reworded + changed.removed, np.int64))

    def _read_new(self, db: Database, last: int) -> dict[int, Rows]:
        """Returns the blocks that are worth saving."""
        known, unsaved = self.catalogue.size, {}
        self.catalogue.grow(last)
        for number in range(known // BLOCK_SIZE, last // BLOCK_SIZE + 1):
            start, end = max(number * BLOCK_SIZE, 1), (number + 1) * BLOCK_SIZE - 1
            data = search.saved_block(db, SAVED_AS, number) if start >= known else None
            saved = Rows.from_bytes(data) if data else None
            first = int(saved.numbers[-1]) + 1 if saved else max(start, known)
            rows = Rows.of(search.facts_between(db, first, end))
            worth_saving = start >= known and len(rows.numbers) >= _WORTH_SAVING
            self.catalogue.put(rows := saved.joined(rows) if saved else rows)
            if worth_saving:
                unsaved[number] = rows
        return unsaved

    def _read_vectors(
        self, vectors: Vectors, embedder: "Embedder", number: int, missing: Numbers
    ) -> list[int]:
        """Returns those of the block's missing memories that are still to be embedded."""
        with self.store.reading() as db:
            if number not in vectors.blocks and (
                data := search.saved_block(db, _saved_as(embedder), number)
            ):
                vectors.add(Block.from_bytes(data))
                missing = missing[~vectors.held[missing]]
            found = search.vectors(db, embedder.id, missing.tolist()) if len(missing) else {}
        if found:
            shape = -1, embedder.width
            vectors.add(
                Block.of({n: np.frombuffer(b, "<f4").reshape(shape) for n, b in found.items()})
            )
        if len(found) >= _WORTH_SAVING:
            self._save(_saved_as(embedder), number, vectors.blocks[number].to_bytes())
        return [n for n in missing.tolist() if n not in found]

    def _embed(self, embedder: "Embedder", numbers: list[int]) -> dict[int, Floats]:
        """They are stored at once, so an interrupted run loses one batch at most."""
        texts = {n: searched_text(m) for n, m in self.memories(np.array(numbers)).items()}
        made = dict(zip(texts, embedder.embed(list(texts.values())), strict=True))
        if made:
            with self.store.caching() as db:
                for number, memory in search.by_numbers(db, list(made)).items():
                    if searched_text(memory) == texts[number]:  # else it was edited meanwhile
                        data = made[number].astype("<f4").tobytes()
                        search.add_vectors(db, embedder.id, number, data)
        return made

    def _save(self, name: str, number: int, data: bytes) -> None:
        with self.store.caching() as db:
            # Else this would bring back what another process has just changed or erased.
            changed = self._changes(db)
            if changed and number not in {
                n // BLOCK_SIZE for n in changed.edited + changed.removed
            }:
                search.save_block(db, name, number, data)


def _saved_as(embedder: "Embedder") -> str:
    return f"vectors/1/{embedder.id}"


def _by_block(numbers: Numbers) -> Iterator[tuple[int, Numbers]]:
    """The numbers are in order."""
    if len(numbers):
        for group in np.split(numbers, np.flatnonzero(np.diff(numbers // BLOCK_SIZE)) + 1):
            yield int(group[0]) // BLOCK_SIZE, group
