"""Take values out of a JSON export, which may hold anything anywhere."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.files import MAX_EXPORT_BYTES, File, parse_json, too_large

_FAR_FUTURE = 1e11  # in seconds; a larger time is in milliseconds
_CHUNK = 1 << 20
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def text_field(item: Any, name: str) -> str:
    if not isinstance(item, dict):
        raise ValueError("it is not a JSON object; export it again")
    value = item.get(name)
    if value is not None and not isinstance(value, str):
        raise ValueError(f"its {name} is not text; correct it there")
    return value or ""


def inner(item: Any, *names: str) -> Any:
    """The value at the end of these keys, or None."""
    for name in names:
        item = item.get(name) if isinstance(item, dict) else None
    return item


def first_name(*candidates: Any) -> str | None:
    """The first of them that is a text with something in it."""
    for name in candidates:
        if isinstance(name, str) and name.strip():
            return name.strip().encode(errors="replace").decode()
    return None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def numbered(name: str, noun: str, items: Any) -> Iterator[tuple[str, Any]]:
    """Each item, after the words that name it in a warning."""
    if not isinstance(items, list):
        raise KernleError(f"{name} has no list where each {noun} should be", "export it again")
    return ((f"{name}, {noun} {number}", item) for number, item in enumerate(items, 1))


def tag_list(values: Any) -> list[str]:
    """Without the signs that mark a tag in running text."""
    items = values if isinstance(values, list) else [values]
    tags = (str(item).strip().lstrip("@#") for item in items if isinstance(item, str | int))
    return list(dict.fromkeys(filter(None, tags)))


def edit_time(*candidates: Any) -> float | None:
    """The first of them that is ISO text or a Unix time, in seconds. It only orders versions."""
    for value in filter(None, candidates):
        with suppress(ValueError, TypeError, OverflowError):
            if math.isfinite(seconds := float(value)):
                return seconds / 1000 if seconds > _FAR_FUTURE else seconds
        with suppress(ValueError, TypeError, OverflowError):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def json_items(file: File) -> Iterator[Any]:
    """The items of an array, or else the one object. Only one is in memory at a time."""
    name, limit = file.name, MAX_EXPORT_BYTES
    with file.decoded() as text:
        decode, buffer, position = json.JSONDecoder().raw_decode, text.read(_CHUNK).lstrip(), 1
        if not buffer.startswith("["):
            if len(buffer := buffer + text.read(limit)) > limit:
                raise too_large(name, limit)
            yield parse_json(name, buffer)
            return
        while True:
            position = _BETWEEN_ITEMS.match(buffer, position).end()  # type: ignore[union-attr]
            if buffer.startswith("]", position):
                parse_json(name, "[" + buffer[position:] + text.read(_CHUNK))  # nothing may follow
                return
            try:
                item, position = decode(buffer, position)
            except (ValueError, RecursionError) as error:
                buffer, left = buffer[position:], len(buffer) - getattr(error, "pos", 0)
                is_cut = left < 20 or str(error).startswith("Unterminated string")
                if len(buffer) > limit:
                    raise too_large(f"one item of {name}", limit, "delete it") from None
                if not (is_cut and (more := text.read(max(_CHUNK, len(buffer))))):
                    parse_json(name, "[" + buffer)  # which says what is wrong
                    raise
                buffer, position = buffer + more, 0
            else:
                yield item
