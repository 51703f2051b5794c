"""Read a column of dates as people write them, without guessing between day and month."""

import re
import warnings
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

from dateutil import parser

from kernle_nlp.errors import InvalidInput

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./ -])\s?(\d{1,2})\2\s?(\d{4}|\d{2})(?![\d:])")
_UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})")
# Whatever a text leaves out is taken from a default, so two defaults show what it left out.
_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 3)


def day_comes_first(values: Sequence[Any], where: str) -> bool:
    """One date like 25/03/2024 settles a whole column."""
    found = [m for value in values if isinstance(value, str) and (m := _NUMERIC.search(value))]
    day_first = any(int(match[1]) > 12 for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    doubtful = [match[0] for match in found if int(match[1]) != int(match[3])]
    if doubtful and day_first == month_first:
        raise InvalidInput(
            f"{where}: day and month could be either way round in {doubtful[0]!r}; "
            "add --day-first or --month-first"
        )
    return day_first


def read_date(value: Any, day_first: bool = False) -> datetime | date:
    """A date, with its time if it has one. Raises ValueError if it lacks year, month or day."""
    if isinstance(value, date):
        return value
    text = str(value).strip()
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if unix[2] else 1), UTC).astimezone()
    numeric = _NUMERIC.search(text)
    if numeric and int(numeric[3 if day_first else 1]) > 12:  # dateutil would swap them in silence
        raise ValueError(f"no such month in {text!r}")
    # dateutil reads "GMT+2" as POSIX does, two hours behind; people mean ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    try:
        with warnings.catch_warnings(action="ignore"):  # a zone name that it doesn't know is local
            first, second = (
                parser.parse(text, default=default, dayfirst=day_first and bool(numeric))
                for default in _DEFAULTS
            )
    except OverflowError as error:
        raise ValueError(str(error)) from error
    if first.date() != second.date():
        raise ValueError(f"{text!r} is not a whole date")
    found: datetime | date = first if first.hour == second.hour else first.date()
    return found
