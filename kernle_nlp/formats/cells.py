"""Cell values on their way from one format to another."""

import base64
import datetime
import json
import math
import re
from dataclasses import dataclass, field, is_dataclass
from typing import Any

from kernle_nlp.core.checks import depth

_DEEPEST = 200
TOO_DEEP = f"it is nested over {_DEEPEST} deep; flatten it"
_FORMULA_SIGNS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?%?")
_ERRORS = frozenset("#NULL! #N/A #NAME? #REF! #VALUE! #DIV/0! #NUM!".split())


@dataclass
class Column:
    """An output column, with what is known of its values. Only Parquet needs the types."""

    name: str
    kinds: set[type] = field(default_factory=set)
    arrow_types: set[Any] = field(default_factory=set)


def as_text(value: Any) -> str:
    """A tuple is a list of tags; any other nested value is written as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, list | dict | bool):
        return as_json(value)
    return "" if (plain := as_plain(value)) is None else str(plain)


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(as_plain(value), ensure_ascii=False, indent=indent)


def as_plain(value: Any) -> Any:
    """The value in the types that JSON can hold."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else value if math.isfinite(value) else str(value)
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def is_error(value: Any) -> bool:
    """What a spreadsheet writes for a cell that has no value, and SPSS for a missing answer."""
    return isinstance(value, str) and len(value) < 10 and value.strip().upper() in _ERRORS


def is_too_deep(value: Any) -> bool:
    """Whether writing it would run into Python's limit on recursion."""
    return depth(value) > _DEEPEST


def as_inert_text(value: Any) -> str:
    """A spreadsheet takes what follows an apostrophe for text."""
    text = as_text(value)
    return f"'{text}" if not isinstance(value, int | float) and looks_like_formula(text) else text


def looks_like_formula(value: Any) -> bool:
    """Whether a spreadsheet would run this cell of a CSV file."""
    if not isinstance(value, str):
        return False
    text = value.strip()
    return len(text) > 1 and text.startswith(_FORMULA_SIGNS) and not _NUMBER.fullmatch(text)


def labels_in(cell: Any) -> list[str]:
    """Of a list, a text like "joy, pride", or a list that pandas has saved as text."""
    if not isinstance(cell, list):
        text = as_text(cell).strip()
        cell = re.split("[,;|]", text)
        if text.startswith("[") and text.endswith("]"):
            cell = [part.strip("[]'\" ") for part in cell]
    return list(dict.fromkeys(filter(None, (as_text(label).strip() for label in cell))))
