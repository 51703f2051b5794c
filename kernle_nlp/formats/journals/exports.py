"""What the journal readers share: naming a bad entry, and opening a JSON export."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kernle_nlp import checks
from kernle_nlp.errors import KernleError
from kernle_nlp.formats.entries import Entry, ReadResult
from kernle_nlp.formats.lines import text_stream

MAX_EXPORT_BYTES = 200_000_000
_SNIFFED_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class JsonExport:
    keys: set[str]
    items: list[Any]

    def some_item_has(self, *names: str) -> bool:
        return any(isinstance(item, dict) and item.keys() >= {*names} for item in self.items)


@contextmanager
def one_entry(journal: ReadResult, place: str) -> Iterator[None]:
    """A ValueError in the block costs that entry alone, and a warning names it."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        journal.warnings.append(f"{place} was left out: {error}")


def add(journal: ReadResult, entry: Entry) -> None:
    if not entry.text.strip():
        journal.skipped["entries without text"] += 1
        return
    checks.text("its text", entry.text)
    checks.texts("its tags", entry.tags)
    if entry.at:
        checks.moment(entry.at)
    journal.entries.append(entry)


def text_field(item: Any, name: str) -> str:
    if not isinstance(item, dict):
        raise ValueError("it is not a JSON object; export the journal again")
    value = item.get(name)
    if not isinstance(value, str | None):
        raise ValueError(f"its {name} is not text; mend it there")
    return value or ""


def tag_list(values: Any) -> list[str]:
    """Without the signs that mark a tag in running text."""
    items = values if isinstance(values, list) else [values]
    tags = (str(item).strip().lstrip("@#") for item in items if isinstance(item, str | int))
    return list(dict.fromkeys(filter(None, tags)))


def check_size(name: str, size: int) -> None:
    if size > MAX_EXPORT_BYTES:
        raise KernleError(
            f"{name} holds {size / 1e6:,.0f} MB of JSON and the limit is "
            f"{MAX_EXPORT_BYTES // 10**6} MB; export a few years at a time"
        )


def as_export(document: Any) -> JsonExport | None:
    if isinstance(document, dict) and isinstance(document.get("entries"), list):
        return JsonExport({*document}, document["entries"])
    return None


def json_entries(path: Path, encoding: str) -> JsonExport | None:
    """The file's `{"entries": [...]}`. What is wrong with any other file, the table reader says."""
    try:
        with path.open("rb") as stream:
            text = text_stream(stream, encoding)
            start = text.read(_SNIFFED_CHARACTERS).removeprefix("\ufeff")
            if not (start.lstrip().startswith("{") and re.search(r'"entries"\s*:\s*\[', start)):
                return None
            check_size(str(path), path.stat().st_size)
            return as_export(json.loads(start + text.read()))
    except (OSError, ValueError, RecursionError):
        return None
