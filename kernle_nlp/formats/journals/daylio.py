"""Daylio's backup, and its CSV export: old or new, in any language, or saved by a spreadsheet.

The CSV is recognised by the columns `mood` and `full_date`; before 2019, `year`, `date` and
`activities`. The backup is a zip, in which backup.daylio holds JSON in base64.
"""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.formats.dates import day_comes_first, read_clock, read_date
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.fields import as_list, first_name, inner, numbered, tag_list, text_field
from kernle_nlp.formats.files import File, parse_json
from kernle_nlp.formats.markup import html_text
from kernle_nlp.formats.recognition import FileFormat, TableFormat, app_of
from kernle_nlp.formats.table import ReadOptions, Table, plain_name
from kernle_nlp.formats.tables.delimited import read_delimited

DEFAULT_MOODS = {"rad": 1.0, "good": 0.5, "meh": 0.0, "bad": -0.5, "awful": -1.0}
_WEEKDAYS_COMPARED = 200
_SPREADSHEET_EPOCH = date(1899, 12, 30)

_Cells = dict[str, str]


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
            f"{value!r} is no mood", f"give a number from -1 to 1, or {', '.join(DEFAULT_MOODS)}"
        ) from error
    return checks.valence(number)


def note(row: dict[str, Any]) -> str:
    cells = _cells(row)
    return html_text(f"{cells.get('note title', '')}\n{cells.get('note', '')}")


def read(table: Table, options: ReadOptions, table_keys: Keys | None = None) -> ReadResult:
    rows = [(row, _cells(row.cells)) for row in table.rows]
    valences = DEFAULT_MOODS | _mapped_moods(options)
    readable = [cells for row, cells in rows if not row.problem]
    _refuse_unknown_moods(table.name, readable, valences)
    days, habit = (cells["full date"] for cells in readable), _weekdays_say_day_first(readable)
    day_first = day_comes_first(days, table.name, options.day_first, habit)
    result, keys = ReadResult("Daylio", shared_keys=True), Keys("daylio")
    for row, cells in reversed(rows):  # oldest first, so that a new twin takes the next number
        with result.one_entry(place := f"{table.name}, {row.place}"):
            if row.problem:
                raise ValueError(row.problem)
            at: date = _day(cells, day_first)
            if clock := cells.get("time"):
                try:
                    at = datetime.combine(at, read_clock(_clock(clock)))
                except ValueError:
                    result.warnings.append(
                        f"{place}: {clock[:40]!r} is no clear time, so only its date is kept"
                    )
            mood, activities = cells["mood"], tag_list(cells.get("activities", "").split("|"))
            words, valence = row.text or note(row.cells), valences.get(mood.casefold())
            text, own = words or _without_note(mood, activities), {"mood": mood, "note": words}
            result.add(Entry(keys.next(at), text, at, activities, valence, cells=own))
    result.warnings = table.warnings + result.warnings[::-1]
    return result


def is_saved_as_text(file: File) -> bool:
    """A spreadsheet gives tab-separated text the extension .txt."""
    lines = file.start().split("\n", 12)[:12] if file.kind == "txt" else []
    return "journals.daylio" in (app_of(re.split("[\t,;]", s.replace('"', ""))) for s in lines)


def read_text(file: File) -> ReadResult:
    table = read_delimited(file.name, file.lines(), replace(file.options, column="mood"))
    return read(table, file.options)


def read_backup(file: File) -> ReadResult:
    """An entry has the key that it has in the CSV, so the two can be imported in turn."""
    try:
        backup = parse_json(file.name, base64.b64decode(file.text()).decode())
    except ValueError as error:
        raise KernleError(f"{file.name} is a damaged Daylio backup", "make it again") from error
    moods, tags = (
        {str(inner(each, "id")): each for each in as_list(inner(backup, name))}
        for name in ("customMoods", "tags")
    )
    result, keys = ReadResult("Daylio", shared_keys=True), Keys("daylio")
    mapped, dated = _mapped_moods(file.options), []
    for place, item in numbered(file.name, "entry", inner(backup, "dayEntries")):
        with result.one_entry(place):
            dated.append((_backup_time(item), str(item.get("id")).zfill(20), place, item))
    for at, _, place, item in sorted(dated, key=lambda each: each[:2]):
        with result.one_entry(place):
            mood, valence = _backup_mood(moods.get(str(item.get("mood"))))
            used = (inner(tags.get(str(id)), "name") for id in as_list(item.get("tags")))
            activities = tag_list(list(used))
            words = note({name: text_field(item, name) for name in ("note_title", "note")})
            text, cells = words or _without_note(mood, activities), {"mood": mood, "note": words}
            valence = mapped.get(mood.casefold(), valence)
            result.add(Entry(keys.next(at), text, at, activities, valence, cells=cells))
    return result


def _backup_time(item: Any) -> datetime:
    parts = [inner(item, name) for name in ("year", "month", "day", "hour", "minute")]
    if not all(isinstance(part, int) for part in parts):
        raise ValueError("it has no date")
    year, month, day, hour, minute = parts
    return datetime(year, month + 1, day, hour, minute)  # its months count from 0


def _backup_mood(mood: Any) -> tuple[str, float | None]:
    """Every mood, also one of the writer's own, is in the group of one of the five."""
    group = inner(mood, "mood_group_id")
    name, valence = [*DEFAULT_MOODS.items()][int(group) - 1] if group in range(1, 6) else ("", None)
    return first_name(inner(mood, "custom_name")) or name, valence


def _mapped_moods(options: ReadOptions) -> dict[str, float]:
    moods = (options.moods or {}).items()
    return {name.strip().casefold(): mood_valence(value) for name, value in moods}


def _without_note(mood: str, activities: list[str]) -> str:
    return ": ".join(filter(None, [mood, ", ".join(activities)]))


def _cells(row: dict[str, Any]) -> _Cells:
    return defaultdict(
        str, {plain_name(k): str(v).strip() for k, v in row.items() if v is not None}
    )


def _refuse_unknown_moods(name: str, rows: list[_Cells], known: Mapping[str, float]) -> None:
    used = Counter(cells["mood"].casefold() for cells in rows)
    if unknown := [mood for mood, _ in used.most_common() if mood and mood not in known]:
        listed = ", ".join(f"{mood[:40]!r} ({used[mood]})" for mood in unknown[:40])
        raise InvalidInput(
            f"{name} has moods that were renamed, or that Daylio translates into the phone's "
            f"language: {listed}",
            f"map each to {', '.join(DEFAULT_MOODS)} or a number from -1 to 1, like "
            f"`moods=` {unknown[0][:40] + '=good'!r}",
        )


def _weekdays_say_day_first(rows: list[_Cells]) -> bool | None:
    """A spreadsheet may have rewritten the dates, but it leaves the weekdays."""
    agreeing = Counter[bool]()
    for cells in rows[:_WEEKDAYS_COMPARED]:
        for day_first in (True, False):
            with suppress(ValueError):
                weekday = f"{_day(cells, day_first):%A}"
                agreeing[day_first] += weekday.casefold() == cells["weekday"].casefold()
    return None if agreeing[True] == agreeing[False] else agreeing[True] > agreeing[False]


def _day(cells: _Cells, day_first: bool) -> date:
    written, year = cells["full date"], cells["year"].removesuffix(".0")
    if re.fullmatch(r"\d{5}(\.0+)?", written):
        return _SPREADSHEET_EPOCH + timedelta(float(written))
    try:
        if written or not year:
            found = read_date(written, day_first)
        elif whole := re.match(r"\d{4}(-\d\d-\d\d)", cells["date"]):  # a spreadsheet guessed a year
            found = read_date(written := year + whole[1])
        elif re.search("[月월]", cells["date"]):
            found = read_date(written := f"{year}年{cells['date']}")
        else:
            found = read_date(written := f"{cells['date']} {year}", day_first)
    except ValueError as error:
        raise ValueError(f"{written[:40]!r} is no date; write it like 2025-03-09") from error
    return found


def _clock(written: str) -> str:
    """A spreadsheet may show a time as the part of the day that has passed."""
    if not re.fullmatch(r"0[.,]\d{3,}", written):
        return written
    hour, minute = divmod(round(float(written.replace(",", ".")) * 24 * 60), 60)
    return f"{hour}:{minute:02}"


FORMATS = [
    FileFormat(is_saved_as_text, read_text),
    FileFormat(lambda file: file.kind == "daylio", read_backup),
]
TABLE = TableFormat("mood", note, read)
