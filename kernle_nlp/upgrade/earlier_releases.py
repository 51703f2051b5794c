"""Recognise what earlier releases stored, so that nothing comes in twice.

This is imported only for such data: an earlier export, an earlier model's scores, or a stack that
`sources.may_hold_earlier`. Release 0.1 wrote format 1. It noted no sources, and misread some times
and some markup. Release 0.2 wrote format 2. It kept the names of forgotten sources, knew a message
by all that led up to it, and read some files in another way.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.formats.cells import is_error
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.export_file import Record
from kernle_nlp.formats.files import extension
from kernle_nlp.formats.inputs import find_inputs, open_table
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.store import forgotten, memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import as_imported, digest, is_distinctive
from kernle_nlp.store.sources import UNNAMED

# A model that has been shipped is listed here for good. Any other was the user's own choice.
SHIPPED_MODELS = (
    "kernle-6f103a6a0c0f",
    "kernle-11034e924ed6",
    "kernle-f1ef4f5b676c",
    "kernle-17453eb38fd5",
    "kernle-59212c435e85",
)
LARGEST_CLOCK_ERROR = timedelta(hours=36)
_IMPORTED_KEY = re.compile(r"([a-z]+):[0-9a-f]{32}:\d.*")

_LINES_COMPARED = 20
_FIRST_YEAR_AHEAD = 2026  # a short year that lay ahead was put a century back
_MISREAD_HOURS = {21, 22, 23, 0, 1, 2, 3, 4}  # beside German's "nachm." and "vorm."
_LAST_YEAR_OF_UPLOAD_NOTICES = 2018


def migrated(record: Record, version: int) -> Record:
    """A record of an earlier export, as the store's migrations would leave it."""
    if isinstance(record, Forgotten) and version < 3:
        return replace(record, source=record.source and digest(record.source))
    if not (isinstance(record, Memory) and version < 2):
        return record
    speaker, source = (record.details.get(name) for name in ("speaker", "source"))
    if record.kind == "raw" and record.subtype != "unknown":
        source = record.subtype
    if record.kind == "note" and (key := _IMPORTED_KEY.fullmatch(record.key or "")):
        source = source or UNNAMED.get(key[1])
    return replace(record, speaker=_text(speaker), source=_text(source))


def with_its_capture(db: Database, memory: Memory) -> Memory:
    """Release 0.1 kept only the start of the capture that an episode was made from."""
    if memory.kind == "episode" and memory.emotion.language is None and "raw" in memory.tags:
        for capture in memories.linked_by_processing(db, [memory]):
            return replace(memory, details=memory.details | {"capture": capture.text})
    return memory


def was_garbled(stored: str, read_now: str) -> bool:
    """Release 0.1 left markup in, and took "&regret" for an HTML entity."""
    return _words(stored) in (_words(read_now), _words(html.unescape(read_now)))


def was_padded(stored: str, read_now: str) -> bool:
    """It also left templates in. But so looks an older export, and so the stored text stays."""
    return bool(words := _words(read_now)) and set(words) <= set(_words(stored))


def messages_of(db: Database, source: str | None, shared: Mapping[str, Any]) -> list[Memory]:
    """A conversation as format 2 stored it, in order."""
    where = """kind = 'note' and key > 'message:' and key < 'message;' and +source is ?
        and json_extract(metadata, '$.conversation') is ? order by +seq"""
    found = memories.select(db, where, [source, shared.get("conversation")])
    return [memory for memory in found if shared.items() <= memory.metadata.items()]


def message_keys(scope: str, said: Sequence[tuple[str, str, object, object, Any]]) -> Iterator[str]:
    """The keys that format 2 gave these: each a role, text, time, id and metadata."""
    history = scope
    for role, text, at, id, metadata in said:
        history = digest([history, role, text, str(at), metadata])
        yield f"message:{history if id is None else digest([scope, str(id), role, text])}:1"


def known_messages(db: Database, keys: list[str], notes: list[Memory]) -> dict[int, str | None]:
    """By its place, the id of each that format 2 stored, or None if it was forgotten there."""
    texts = list(map(as_imported, notes))
    traces = forgotten.by_digests(db, texts)
    erased = {trace.digest for trace in traces if (trace.key or "").startswith("message:")}
    known: dict[int, str | None] = {}
    for number, (note, key, text) in enumerate(zip(notes, keys, texts, strict=True)):
        if memory := memories.by_key(db, "note", key):
            known[number] = memory.id
        elif text in erased and (is_distinctive(note.text) or forgotten.of_entry(db, key, text)):
            known[number] = None
    return known


def source_of_lines(db: Database, given: str, options: ReadOptions) -> str | None:
    """The source that holds this input as plain lines, if today it would be read as more."""
    path = Path(given).expanduser()
    is_text = path.is_file() and extension(path) in ("txt", "", "journal")
    if options.format or options.column or not (is_text or path.is_dir()):
        return None
    try:
        paths = find_inputs(given, replace(options, format="txt"))
        sources = list(takewhile(bool, (_source_of_file(db, each, options) for each in paths)))
    except KernleError:  # reading it will say why
        return None
    # The newest files of a folder may not have been imported yet.
    is_known = 2 * len(sources) > len(paths)
    return sources[0] if is_known and not all(_is_plain(p, options) for p in paths) else None


def _source_of_file(db: Database, path: Path, options: ReadOptions) -> str | None:
    with open_table(path, replace(options, format="txt")) as table:
        filled = (row.cells["text"] for row in table.rows if row.cells["text"].strip())
        prefixes = {_prefix("table", line) for line in islice(filled, _LINES_COMPARED)}
    found = {_without_number(m.key): m.source for m in memories.by_key_prefixes(db, prefixes)}
    return next(iter(found.values())) if 2 * len(found) > len(prefixes) else None


def _is_plain(path: Path, options: ReadOptions) -> bool:
    try:
        with open_table(path, options) as table:
            return table.columns == ["text"]
    except KernleError:
        return False


def as_stored(db: Database, result: ReadResult) -> ReadResult:
    """An entry that the stack has from an earlier reading takes the key and text of that one."""
    earlier = [(n, old) for n, entry in enumerate(result.entries) for old in _readings(entry)]
    if not earlier:
        return result
    prefixes = {_without_number(old.key) for _, old in earlier}
    texts = {_without_number(m.key): m.text for m in memories.by_key_prefixes(db, prefixes)}
    erased = {_without_number(each.key) for each in forgotten.by_key_prefixes(db, prefixes)}
    entries, own = list(result.entries), {_without_number(each.key) for each in result.entries}
    for number, old in earlier:
        prefix = _without_number(old.key)
        if prefix.startswith("slack:"):  # its key is the same, but the notice stood in its text
            if texts.get(prefix, "").endswith(f" and commented: {old.text}"):
                entries[number] = replace(old, text=texts[prefix])
        elif prefix not in own and (prefix in texts or prefix in erased):
            now = result.entries[number]
            # Once all of it is forgotten, the file may come in again as it is read today.
            is_reworded = bool(texts) and texts.get(prefix) != now.text
            entries[number] = old if is_reworded else replace(now, key=old.key)
    return replace(result, entries=entries)


def count_error_cells(db: Database, source: str) -> int:
    """A table's #NULL! was stored as an answer."""
    short = db.execute("select text from memories where source = ? and text like '#%'", [source])
    return sum(is_error(text) for (text,) in short)


def _readings(entry: Entry) -> Iterator[Entry]:
    """What an earlier release may have made of it."""
    format, number = entry.key.partition(":")[0], entry.key.rpartition(":")[2]
    at, text = entry.at, entry.text

    def keyed(*identity: object) -> Entry:
        return replace(entry, key=f"{_prefix(format, *identity)}:{number}")

    if format == "table" and at and at.year >= _FIRST_YEAR_AHEAD:
        yield keyed(f"{at.year - 100}{at.isoformat()[4:]}", *text.split())
    elif format == "whatsapp" and isinstance(at, datetime) and at.hour in _MISREAD_HOURS:
        other_half = at + timedelta(hours=12 if at.hour < 12 else -12)
        yield keyed(other_half.isoformat()[:16], *text.split())
        yield keyed(at.date(), *text.split())
    elif format == "slack" and at and at.year <= _LAST_YEAR_OF_UPLOAD_NOTICES:
        yield entry
    elif format == "subtitles":  # it lost what stood in angle brackets, and missed some names
        cut = " ".join(re.sub("<[^<>]*>", "", text).split())
        for speaker, words in ((entry.speaker, cut), (None, f"{entry.speaker}: {cut}")):
            yield replace(keyed(entry.fields["start"], words), text=words, speaker=speaker)


def _prefix(format: str, *identity: object) -> str:
    return _without_number(Keys(format).next(*identity))


def _without_number(key: str | None) -> str:
    return (key or "").rpartition(":")[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"</?[a-z]+\s*/?>", " ", text.casefold()))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
