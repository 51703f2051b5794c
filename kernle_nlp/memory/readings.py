"""How surely memories speak of fixed topics, such as those that will still matter tomorrow."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.records import Memory, searched_text
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.recall.turns import only_asks
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories, passages, turns
from kernle_nlp.store.fingerprints import digest

Chances = NDArray[np.float32]

_READ_TOGETHER = 128
_STORED_AS = "<f2"

# With how much each matters. To forget one of the first three can do harm.
_SUBJECTS = {
    "What am I allergic to?": 1.0,
    "medication": 1.0,
    "a medical condition": 0.95,
    "death": 0.9,
    "my name": 0.85,
    "where I live": 0.85,
    "my job": 0.85,
    "my partner": 0.8,
    "my children": 0.8,
    "my family": 0.75,
    "my pet": 0.75,
    "my diet": 0.5,
}
_READ_AT_ONCE = 1000
_SPEAKS = 0.5
_EACH_FURTHER = 0.8  # so that every subject has its latest word before any has its fifth


class Readings:
    def __init__(self, stack: Stack, topics: Sequence[str]) -> None:
        self._stack, self._topics, self._reader = stack, topics, stack.detector.topic_reader
        self.name = f"speaks-of/{digest([self._reader.id, *topics])[:16]}"

    def of(self, found: Sequence[Memory]) -> Chances:
        """A row for each memory, and a column for each topic."""
        with self._stack.store.reading() as db:
            rows = dict(passages.kept(db, self.name, [memory.id for memory in found]))
        missing = [memory for memory in found if memory.id not in rows]
        for start in range(0, len(missing), _READ_TOGETHER):
            rows |= self._read(missing[start : start + _READ_TOGETHER])
        return self.unpacked(rows[memory.id] for memory in found)

    def unpacked(self, rows: Iterable[bytes]) -> Chances:
        chances = np.frombuffer(b"".join(rows), _STORED_AS)
        return chances.reshape(-1, len(self._topics)).astype(np.float32)

    def _read(self, found: Sequence[Memory]) -> dict[str, bytes]:
        from kernle_nlp.detection.topic_reader import Question

        asked = [Question(searched_text(m), self._topics, m.emotion.language) for m in found]
        rows = {
            memory.id: np.array([each.probability for each in verdicts], _STORED_AS).tobytes()
            for memory, verdicts in zip(found, self._reader.read(asked), strict=True)
        }
        texts = {memory.id: searched_text(memory) for memory in found}
        with self._stack.store.caching() as db:
            standing = memories.by_ids(db, list(rows))  # some may have been edited meanwhile
            same = {m.id: rows[m.id] for m in standing if searched_text(m) == texts[m.id]}
            passages.keep(db, self.name, same)
        return rows


def lasting(stack: Stack, chosen: Selection, most: int) -> dict[str, float]:
    """The ids of the turns that speak of such a subject, each with a weight from 0 to 1."""
    readings = Readings(stack, list(_SUBJECTS))
    with stack.store.reading() as db:
        unread = turns.unread_of_user(db, chosen, readings.name, _READ_AT_ONCE)
    readings.of(unread)
    with stack.store.reading() as db:
        found = turns.read_of_user(db, chosen, readings.name)
    rows = {id: row for id, opening, row in found if not only_asks(opening)}
    chances = readings.unpacked(rows.values())
    chances *= chances >= _SPEAKS
    newer = np.cumsum(chances, axis=0) - chances
    older = chances.sum(axis=0) - newer - chances
    places = np.minimum(newer, older + 1)  # the first word on a subject often tells the most
    by_subject = chances * _EACH_FURTHER**places * [*_SUBJECTS.values()]
    # However surely an older turn speaks of a subject, it is not to be given without the latest.
    is_latest = (chances > 0) & (np.cumsum(chances > 0, axis=0) == 1)
    weights = np.where(is_latest, by_subject.max(axis=0, initial=0), by_subject).max(axis=1)
    ids, first = list(rows), np.argsort(-weights, kind="stable")[:most]
    return {ids[place]: float(weights[place]) for place in first if weights[place]}
