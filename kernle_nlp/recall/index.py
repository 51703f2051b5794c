"""A stack's catalogue and vectors in memory, kept in step with the store."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.progress import Progress
from kernle_nlp.recall.catalogue import Catalogue, Places
from kernle_nlp.records import Memory
from kernle_nlp.store import search
from kernle_nlp.store.connection import Store

if TYPE_CHECKING:
    from kernle_nlp.recall.embedder import Embedder

_EMBEDDED_TOGETHER = 256
_LOADED_TOGETHER = 4096
_SPARE_ROOM = 1.25


def searched_text(memory: Memory) -> str:
    return ". ".join([memory.account, *memory.lessons])


class Index:
    """Use it inside `current`. New memories are appended; after an edit it is read anew."""

    def __init__(
        self, store: Store, embedder: str | os.PathLike[str] | None, progress: Progress
    ) -> None:
        self._store, self._source, self._progress = store, embedder, progress
        self._lock = threading.Lock()
        self._clear(edits=0)

    @cached_property
    def embedder(self) -> "Embedder | None":
        from kernle_nlp.recall.embedders import embedder_for

        return embedder_for([], self._source)

    @contextmanager
    def current(self, with_vectors: bool) -> Iterator[None]:
        """Catch up with the store, and keep other threads from changing the index meanwhile."""
        with self._lock:
            self._read_catalogue()
            if with_vectors and len(self.catalogue.numbers) and (embedder := self.embedder):
                while not self._read_vectors(embedder.id):
                    self._embed_missing(embedder)
                    self._read_catalogue(only_if_edited=True)
            yield

    def similarities(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each memory, the cosine of its closest passage."""
        cosines = self._matrix[: self._starts[-1]] @ query
        if len(cosines) == len(self._starts) - 1:
            return cosines
        return np.maximum.reduceat(cosines, self._starts[:-1])

    def passage_vectors(self, place: int) -> NDArray[np.float32]:
        return self._matrix[self._starts[place] : self._starts[place + 1]]

    def memories(self, places: Places) -> dict[int, Memory]:
        """By place and in order, leaving out any that another process has just removed."""
        numbers = self.catalogue.numbers[places].tolist()
        with self._store.reading() as db:
            found = search.by_numbers(db, numbers)
        return {p: found[n] for p, n in zip(places.tolist(), numbers, strict=True) if n in found}

    def _clear(self, edits: int) -> None:
        self.catalogue = Catalogue.of([])
        self._edits, self._last, self._last_vector = edits, 0, 0
        self._matrix = np.empty((0, 0), np.float32)
        self._starts = np.zeros(1, np.int64)

    def _read_catalogue(self, only_if_edited: bool = False) -> None:
        with self._store.reading() as db:
            edits, last = search.version(db)
            if edits != self._edits:
                self._clear(edits)
            elif only_if_edited:  # else a busy writer could keep us catching up for ever
                return
            if last > self._last:
                self.catalogue = self.catalogue.extended(Catalogue.of(search.facts(db, self._last)))
                self._last = last

    def _read_vectors(self, model: str) -> bool:
        """False if some are still to be made, or the catalogue has gone out of date."""
        if self._last_vector == self._last:
            return True
        span = model, self._last_vector, self._last
        with self._store.reading() as db:
            if search.version(db)[0] != self._edits or search.unembedded(db, *span):
                return False
            rows, ends = search.vectors(db, *span), [self._starts]
            while batch := [blob for _, blob in islice(rows, _LOADED_TOGETHER)]:
                ends.append(self._append(batch, int(ends[-1][-1])))
        self._starts, self._last_vector = np.concatenate(ends), self._last
        return True

    def _append(self, blobs: list[bytes], used: int) -> Places:
        """Returns where each memory's vectors end."""
        width = self._width
        block = np.frombuffer(b"".join(blobs), "<f4").reshape(-1, width)
        if used + len(block) > len(self._matrix):
            rows = int(_SPARE_ROOM * max(used + len(block), len(self.catalogue.numbers)))
            old, self._matrix = self._matrix, np.empty((rows, width), np.float32)
            self._matrix[:used] = old[:used].reshape(used, width)
        self._matrix[used : used + len(block)] = block
        return np.asarray(used + np.cumsum([len(blob) // (4 * width) for blob in blobs]))

    @cached_property
    def _width(self) -> int:
        return len(self.embedder.embed_query("width")) if self.embedder else 0

    def _embed_missing(self, embedder: "Embedder") -> None:
        """Each batch is stored as it is done, so an interrupted run loses one batch at most."""
        with self._store.reading() as db:
            missing = search.unembedded(db, embedder.id, self._last_vector, self._last)
        with self._progress("Embedding", len(missing)) as advance:
            for start in range(0, len(missing), _EMBEDDED_TOGETHER):
                numbers = missing[start : start + _EMBEDDED_TOGETHER]
                texts = self._texts(numbers)
                vectors = embedder.embed(list(texts.values())) if texts else []
                with self._store.writing() as db:
                    standing = {
                        n: searched_text(m) for n, m in search.by_numbers(db, numbers).items()
                    }
                    for (number, text), own in zip(texts.items(), vectors, strict=True):
                        if (
                            standing.get(number) == text
                        ):  # else it was edited or forgotten meanwhile
                            search.add_vectors(db, embedder.id, number, own.astype("<f4").tobytes())
                advance(len(numbers))

    def _texts(self, numbers: list[int]) -> dict[int, str]:
        with self._store.reading() as db:
            return {
                n: searched_text(memory) for n, memory in search.by_numbers(db, numbers).items()
            }
