"""Read Daylio's CSV export, also after a spreadsheet has saved it."""

import html
import re
import shlex
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from kernle_nlp import checks
from kernle_nlp.errors import InvalidInput, KernleError
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.journals.exports import add, one_entry, tag_list
from kernle_nlp.formats.reading import open_table
from kernle_nlp.formats.table import ReadOptions, Row, find_column, plain_name

DEFAULT_MOODS = {"rad": 1.0, "good": 0.5, "meh": 0.0, "bad": -0.5, "awful": -1.0}

# Only the elements that Daylio's editor writes: "<sigh>" is the writer's word.
_BREAK = re.compile(r"</?(?:br|p|div|li|ul|ol)\s*/?>", re.I)
_STYLE = re.compile(r"</?(?:b|i|u|s|em|strong|strike|span|font|a)(?:\s+\w+=[^<>]{0,500})?>", re.I)

_Cells = dict[str, Any]


def mood_valence(value: str | float) -> float:
    """The valence of a default mood's name, or of a number from -1 to 1."""
    if not isinstance(value, str):
        return checks.valence(value)
    if (name := value.strip().casefold()) in DEFAULT_MOODS:
        return DEFAULT_MOODS[name]
    try:
        number = float(name)
    except ValueError as error:
        raise InvalidInput(
            f"{value!r} is no mood; give a number from -1 to 1, or {', '.join(DEFAULT_MOODS)}"
        ) from error
    return checks.valence(number)


def read_daylio(path: Path, options: ReadOptions, moods: Mapping[str, float]) -> ReadResult | None:
    rows = _rows(path, options)
    if rows is None:
        return None
    valences = DEFAULT_MOODS | {name.strip().casefold(): value for name, value in moods.items()}
    _refuse_unknown_moods(path, rows, valences)
    day_first = _day_first(path, [row.cells for row in rows if not row.problem])
    journal, keys = ReadResult("Daylio", shared_keys=True), Keys("daylio")
    for row in reversed(rows):  # oldest first, so that a new twin takes the next number
        with one_entry(journal, f"{path}, {row.place}"):
            if row.problem:
                raise ValueError(row.problem)
            at, mood = _moment(row.cells, day_first), _cell(row.cells, "mood")
            activities = tag_list(_cell(row.cells, "activities").split("|"))
            text = _note(row.cells) or ": ".join(filter(None, [mood, ", ".join(activities)]))
            add(journal, Entry(keys.next(at), text, at, activities, valences.get(mood.casefold())))
    journal.warnings.reverse()
    return journal


def _rows(path: Path, options: ReadOptions) -> list[Row] | None:
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, replace(options, column="full_date")))
        except KernleError:
            return None  # the table reader will say why
        if not all(find_column(table.columns, name) for name in ("full_date", "mood")):
            return None
        names = {column: plain_name(column) for column in table.columns}
        return [
            replace(row, cells={names[column]: cell for column, cell in row.cells.items()})
            for row in table.rows
        ]


def _cell(cells: _Cells, name: str) -> str:
    return "" if (value := cells.get(name)) is None else str(value).strip()


def _refuse_unknown_moods(path: Path, rows: list[Row], known: Mapping[str, float]) -> None:
    used = Counter(_cell(row.cells, "mood").casefold() for row in rows)
    if unknown := [mood for mood, _ in used.most_common() if mood and mood not in known]:
        listed = ", ".join(f"{mood[:40]!r} ({used[mood]})" for mood in unknown)
        raise InvalidInput(
            f"{path} has renamed moods: {listed}; map each to {', '.join(DEFAULT_MOODS)} or a "
            f"number from -1 to 1, like --mood {shlex.quote(unknown[0][:40] + '=good')}"
        )


def _day_first(path: Path, rows: list[_Cells]) -> bool:
    """A spreadsheet may have rewritten the dates. If they leave it open, the weekdays settle it."""
    with suppress(InvalidInput):
        return day_comes_first([cells["full date"] for cells in rows], str(path))
    agreeing = Counter[bool]()
    for cells in rows:
        for day_first in (True, False):
            with suppress(ValueError):
                weekday = f"{read_date(cells['full date'], day_first):%A}"
                agreeing[day_first] += weekday.casefold() == _cell(cells, "weekday").casefold()
    if agreeing[True] == agreeing[False]:
        raise InvalidInput(
            f"{path}: day and month could be either way round in full_date; "
            "write the dates like 2025-03-09, as Daylio does"
        )
    return agreeing[True] > agreeing[False]


def _moment(cells: _Cells, day_first: bool) -> datetime | date:
    clock = re.sub(r"^(\d\d?)\.(\d\d)", r"\1:\2", " ".join(_cell(cells, "time").split()))
    clock = re.sub(r"([ap])\. ?m\.?", r"\1m", clock, flags=re.I)
    try:
        day = read_date(_cell(cells, "full date"), day_first)
        return read_date(f"{day.isoformat()[:10]} {clock}") if clock else day
    except ValueError as error:
        written = f"{_cell(cells, 'full date')} {_cell(cells, 'time')}".strip()
        raise ValueError(f"{written!r} is no date; write it like 2025-03-09 21:15") from error


def _note(cells: _Cells) -> str:
    note = _STYLE.sub("", _BREAK.sub("\n", f"{_cell(cells, 'note title')}\n{_cell(cells, 'note')}"))
    lines = (line.strip() for line in html.unescape(note).splitlines())
    return "\n".join(filter(None, lines))
