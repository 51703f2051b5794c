"""What every reader gives: the entries of one input, and what it had to leave out."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from types import TracebackType
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.formats.cells import TOO_DEEP, is_too_deep
from kernle_nlp.formats.table import Row, Table, unused_name


@dataclass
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
    blanks: list[Entry] = field(default_factory=list)  # a table's rows without text, undated

    def add(self, entry: Entry) -> None:
        """Raises ValueError for what a stack could not hold."""
        if not entry.text.strip():
            self.skipped["entries without text"] += 1
            return
        checks.text("its text", entry.text)
        checks.optional_text("its speaker", entry.speaker)
        if entry.speaker and not unicodedata.is_normalized("NFC", entry.speaker):
            # A Mac may store an accent apart from its letter, and would make two people of one.
            entry = replace(entry, speaker=unicodedata.normalize("NFC", entry.speaker))
        if entry.labels:
            checks.texts("its tags", entry.labels)
        if entry.at and not 1970 < entry.at.year < 3000:  # any clock can place the others
            checks.moment(entry.at)
        self.entries.append(entry)

    def one_entry(self, place: str) -> "_OneEntry":
        """A ValueError in the block costs that entry alone, and a warning names it."""
        return _OneEntry(self, place)

    def leave_out(self, place: str, cause: object) -> None:
        self.unreadable += 1
        self.warnings.append(f"{place} was left out: {cause}")


@dataclass(slots=True)
class _OneEntry:
    result: ReadResult
    place: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> bool:
        if failed := isinstance(error, ValueError | OverflowError):
            self.result.leave_out(self.place, error)
        return failed


class Keys:
    """Makes keys from what identifies an entry. Twins are numbered, so that both are kept."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: dict[str, int] = {}

    def next(self, *identity: object) -> str:
        digest = hashlib.sha256(ascii([*map(str, identity)]).encode()).hexdigest()[:32]
        number = self._seen[digest] = self._seen.get(digest, 0) + 1
        return f"{self._source}:{digest}:{number}"


def merged(results: list[ReadResult]) -> ReadResult:
    """Two exports of one chat overlap, and what they share counts once."""
    if len(results) == 1:
        return results[0]
    whole = ReadResult(", ".join(dict.fromkeys(result.format for result in results)))
    by_key: dict[str, Entry] = {}
    earlier: dict[tuple[str, str], Entry] = {}
    for result in results:
        whole.skipped += result.skipped
        whole.warnings += result.warnings
        whole.blanks += result.blanks
        whole.unreadable += result.unreadable
        whole.shared_keys |= result.shared_keys
        if not result.shared_keys:  # the key is an id, and the later file has the later edit
            by_key.update((entry.key, entry) for entry in result.entries)
            continue
        for entry in _new(result.entries, earlier):
            earlier[entry.key, entry.text] = entry
            key = unused_name(entry.key, by_key)
            by_key[key] = entry if key == entry.key else replace(entry, key=key)
    whole.entries = list(by_key.values())
    if repeats := sum(len(result.entries) for result in results) - len(by_key):
        whole.skipped["repeats of another file's entries"] += repeats
    return whole


def _new(entries: list[Entry], earlier: dict[tuple[str, str], Entry]) -> list[Entry]:
    """One greeting sent to two chats is two messages. A run of them is one chat, renamed."""
    twins = [earlier.get((entry.key, entry.text)) for entry in entries]

    def is_repeat(index: int) -> bool:
        if not (twin := twins[index]):
            return False
        neighbours = twins[max(0, index - 1) : index] + twins[index + 1 : index + 2]
        return twin.fields == entries[index].fields or any(neighbours)

    return [entry for index, entry in enumerate(entries) if not is_repeat(index)]


def as_table(name: str, result: ReadResult) -> Table:
    entries = result.entries
    added = dict.fromkeys(
        ["date"] * any(entry.at for entry in entries)
        + ["speaker"] * any(entry.speaker for entry in entries)
        + [name for entry in entries for name in entry.fields]
        + ["labels"] * any(entry.labels for entry in entries)
        + ["text"]
    )
    columns = list(dict.fromkeys(name for entry in entries for name in entry.cells or ()) | added)

    def rows() -> Iterator[Row]:
        return (_row(f"entry {number}", entry, added) for number, entry in enumerate(entries, 1))

    return Table(name, columns, rows(), warnings=result.warnings, rows_again=rows)


def _row(place: str, entry: Entry, added: dict[str, None]) -> Row:
    known: dict[str, Any] = entry.fields | {
        "date": entry.at and entry.at.isoformat(),  # as text, since no output type keeps the zone
        "speaker": entry.speaker,
        "labels": tuple(entry.labels),
    }
    cells = {name: known.get(name) for name in added}
    if entry.cells:
        if is_too_deep(entry.cells):
            return Row(place, {}, TOO_DEEP)
        cells = entry.cells | cells | entry.cells  # its own columns come first, unchanged
    cells["text"] = entry.text
    # Daylio's text is the mood's name where there is no note, and that is not the writer's word.
    return Row(place, cells, text=None if entry.mood is None else cells.get("note"))
