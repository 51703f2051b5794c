"""Of a table that is imported column by column, each answer is also a field of the row's others.

An answer that is forgotten must not live on there.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from datetime import datetime

from kernle_nlp.core.records import Memory
from kernle_nlp.memory.corrections import is_row, is_undated, with_corrections_noted
from kernle_nlp.store import fingerprints, forgotten, memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import as_imported, is_distinctive, text_digest


def erase(db: Database, gone: list[Memory], now: datetime) -> None:
    """Take these answers out of the fields of the notes that came from their rows."""
    by_row: defaultdict[Hashable, dict[Hashable, Memory]] = defaultdict(dict)
    fields: set[str] = set()
    for answer in gone:
        if is_row(answer.key) and answer.metadata:
            by_row[_row(answer)][frozenset(answer.metadata)] = answer  # one for each column
            fields.update(map(text_digest, _texts(answer).values()))
    for note in fingerprints.entries_with(db, fields, but=()):
        copies = {
            name
            for answer in by_row[_row(note)].values()
            for name, text in _texts(note).items()
            if name not in answer.metadata and text_digest(text) == as_imported(answer)
        }
        if copies:
            memories.revise(db, with_corrections_noted(note, _without(note, copies)), now)


def forgotten_among(db: Database, notes: Iterable[Memory]) -> set[str]:
    """The fields' values that are forgotten answers. A stock one may be anybody's."""
    if not forgotten.count(db):
        return set()
    texts = {text for note in notes if is_row(note.key) for text in _texts(note).values()}
    digests = {text: text_digest(text) for text in texts if is_distinctive(text)}
    erased = {t.digest for t in forgotten.by_digests(db, digests.values()) if is_row(t.key)}
    return {text for text, digest in digests.items() if digest in erased}


def without_values(note: Memory, values: set[str]) -> Memory:
    return _without(note, {name for name, text in _texts(note).items() if text in values})


def _without(note: Memory, names: set[str]) -> Memory:
    return replace(note, metadata={n: v for n, v in note.metadata.items() if n not in names})


def _texts(note: Memory) -> dict[str, str]:
    return {name: value for name, value in note.metadata.items() if isinstance(value, str)}


def _row(note: Memory) -> Hashable:
    """The same whichever of its cells is the text."""
    cells = [as_imported(note), *(text_digest(str(value)) for value in note.metadata.values())]
    return note.speaker, is_undated(note) or note.at, *sorted(cells)
