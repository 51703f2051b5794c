"""Read what `jrnl --format json` writes."""

from datetime import date, datetime
from typing import Any

from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.journals.exports import JsonExport, add, one_entry, tag_list, text_field


def is_jrnl(export: JsonExport) -> bool:
    if not export.items:
        return "tags" in export.keys
    return export.some_item_has("title", "body", "date")


def read_jrnl(name: str, items: list[Any]) -> ReadResult:
    journal, keys = ReadResult("jrnl", shared_keys=True), Keys("jrnl")
    days = [item.get("date") for item in items if isinstance(item, dict)]
    try:
        day_first = day_comes_first(days, name)
    except ValueError:
        day_first = None  # each date must then be clear by itself
    for number, item in enumerate(items, 1):
        with one_entry(journal, f"{name}, entry {number}"):
            at = _moment(text_field(item, "date"), text_field(item, "time"), day_first)
            key = keys.next(at)  # jrnl has no ids, and an edit leaves the time alone
            title, body = (text_field(item, part).strip() for part in ("title", "body"))
            between = " " if title.endswith((".", "!", "?")) else "\n"
            add(
                journal,
                Entry(key, f"{title}{between}{body}".strip(), at, tag_list(item.get("tags"))),
            )
    return journal


def _moment(day: str, clock: str, day_first: bool | None) -> datetime | date:
    try:
        order = day_comes_first([day], "") if day_first is None else day_first
        return read_date(f"{day} {clock}", order)
    except ValueError as error:
        written = f"{day} {clock}".strip()
        raise ValueError(f"{written!r} is no clear date; write it like 2023-08-14 08:00") from error
