"""Refuse bad values before anything is written."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timezone
from numbers import Integral, Real
from typing import Any

from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import BUILT_IN_FIELDS

When = datetime | date | str

_DEEPEST = 256  # what is stored must be printable within Python's limit on recursion


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if not value.strip():
        raise InvalidInput(f"{name} is blank", "give some words")
    not_too_long(name, value)
    try:
        value.encode()
    except UnicodeError as error:
        raise InvalidInput(f"{name} is not valid Unicode", "check its encoding") from error
    return value


def not_too_long(name: str, value: str) -> str:
    if len(value) > MAX_TEXT_LENGTH:
        raise InvalidInput(
            f"{name} has {len(value):,} characters and the limit is {MAX_TEXT_LENGTH:,}", "split it"
        )
    return value


def optional_text(name: str, value: object) -> str | None:
    return None if value is None or value == "" else text(name, value)


def texts(name: str, values: Iterable[str] | None) -> list[str]:
    """A lone string is one item, not a list of its letters."""
    items = [] if values is None else [values] if isinstance(values, str) else values
    return list(dict.fromkeys(text(f"one of {name}", item) for item in items))


def metadata(given: Mapping[str, Any] | None) -> dict[str, Any]:
    """A copy, as it will be read back."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise TypeError(f"metadata must be a dict, not {type(given).__name__}")
    for name in given:
        if text("a key of the metadata", name) in BUILT_IN_FIELDS:
            hint = "use another key" + ("" if name == "language" else f", or give `{name}=`")
            raise InvalidInput(f"{name!r} is a built-in field, so it can't be metadata", hint)
    copy: dict[str, Any] = json_value("the metadata", dict(given)) if given else {}
    return copy


def json_value(name: str, value: object) -> Any:
    return json_copy(name, value, MAX_TEXT_LENGTH)


def json_copy(name: str, value: object, longest: float = math.inf) -> Any:
    """Dates become ISO text, and numpy's numbers plain ones."""
    try:
        written = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)
        copy = json.loads(written.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(
            f"{name} can't be stored ({error})", "give text, numbers, lists and dicts"
        ) from error
    if len(written) > longest:
        raise InvalidInput(
            f"{name} has {len(written):,} characters and the limit is {longest:,}", "shorten it"
        )
    if written.count("[") + written.count("{") > _DEEPEST and depth(copy) > _DEEPEST:
        raise InvalidInput(f"{name} is nested over {_DEEPEST} deep", "flatten it")
    return copy


def depth(value: Any) -> int:
    found, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        found, level = found + 1, [item for items in inner for item in items]
    return found


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def number(name: str, value: object, low: float = 0, high: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not low <= float(value) <= high:
        allowed = f"from {low:g} to {high:g}" if math.isfinite(high) else f"of {low:g} or more"
        raise InvalidInput(f"{name} is {value}", f"give a number {allowed}")
    return float(value)


def valence(value: object) -> float:
    return number("valence", value, -1)


def arousal(value: object) -> float:
    return number("arousal", value)


def count(name: str, value: object, least: int = 0) -> int:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    return int(min(number(name, value, least, math.inf), 2**62))


def choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InvalidInput(f"unknown {name} {value!r}", f"choose from {', '.join(choices)}")
    return value


def moment(value: When, end_of_day: bool = False) -> tuple[datetime, bool]:
    """A time with a fixed offset, and whether only a date was given. No zone means local time."""
    if isinstance(value, str):
        value = _iso(value.strip())
    if not isinstance(value, date):
        raise TypeError(f"a time must be a datetime, a date or a str, not {type(value).__name__}")
    try:
        clock = time.max if end_of_day else time.min
        given = datetime.combine(value, value.timetz() if isinstance(value, datetime) else clock)
        aware = (
            given.astimezone()
            if (offset := given.utcoffset()) is None
            else given.replace(tzinfo=timezone(offset))
        )
        aware.astimezone(UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise InvalidInput(f"the time {value} can't be used ({error})", "give another") from error
    return aware, not isinstance(value, datetime)


def _iso(value: str) -> date:
    try:
        return date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
    except ValueError as error:
        raise InvalidInput(
            f"{value!r} is no date", "write it like 2025-03-09 or 2025-03-09T21:15+01:00"
        ) from error
