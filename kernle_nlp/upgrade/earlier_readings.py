"""Recognise a file that an earlier release read in another way, so that nothing comes in twice."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, takewhile
from pathlib import Path

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.cells import is_error
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.files import extension
from kernle_nlp.formats.inputs import find_inputs, open_table
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.store import forgotten, memories
from kernle_nlp.store.database import Database

_LINES_COMPARED = 20
_FIRST_YEAR_AHEAD = 2026  # a short year that lay ahead was put a century back
_MISREAD_HOURS = {21, 22, 23, 0, 1, 2, 3, 4}  # beside German's "nachm." and "vorm."
_LAST_YEAR_OF_UPLOAD_NOTICES = 2018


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
