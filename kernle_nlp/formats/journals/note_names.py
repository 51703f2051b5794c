"""The day that a daily note's name and folders give."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import PurePath

from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.formats.dates import full_year, read_date
from kernle_nlp.formats.locales import month_number

_YEAR_FIRST = re.compile(r"(\d{4})([-_. ]?)(\d\d)\2(\d\d)(?!\d)(.*)")
_YEAR_LAST = re.compile(r"(?:\w+[-_., ]+){2,3}\d{4}(?:[-_, ]+\w+)?")
_NUMBERS_YEAR_LAST = re.compile(r"(?<!\d)\d\d?([-_. ])\d\d?\1(?:19|20)\d\d(?!\d)")
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b", re.I)
_TIME = re.compile(r"[-_T ]*(\d\d?)[-.:h]?(\d\d)(?:[-.:]?(\d\d))?(?:([+-]\d{4})|(?![\w+-]))")

_WORD = r"[^\W\d_]+"
# Moment's tokens, which Obsidian's settings use, and strftime's.
_PARTS = {
    "YYYY %Y": r"(?P<year>(?:19|20)\d\d)",
    "YY %y": r"(?P<year>\d\d)",
    "MMMM MMM %B %b": rf"(?P<month>{_WORD})",
    "MM %m": r"(?P<month>\d\d?)",
    "M %-m": r"(?P<month>\d\d?)",
    "DDDD DDD %j": r"(?P<ordinal>\d{1,3})",
    "Do": r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?",
    "DD D %d %-d %e": r"(?P<day>\d\d?)",
    "dddd ddd dd %A %a A %p": _WORD,
    "gggg GGGG %G": r"\d{4}",
    "WW ww W w Q HH hh H mm ss %W %U %V %H %I %M %S": r"\d\d?",
    "ZZ %z": r"[+-]\d{4}",
    "*": r"[^/]*?",
}
_TOKENS = {token: part for tokens, part in _PARTS.items() for token in tokens.split()}
_STRFTIME = re.compile(r"%-?\w|.")
_MOMENT = re.compile(
    "|".join([r"\[[^\]]*\]", *map(re.escape, sorted(_TOKENS, key=len, reverse=True)), "."])
)

_Y, _M, _D = _TOKENS["YYYY"], _TOKENS["MM"], _TOKENS["Do"]
_GAP, _MONTH_NAME = "[-_., ]+", _TOKENS["MMM"]
_MONTH_FOLDER = rf"(?:(?:\d{{4}}{_GAP})?(?P<month>\d\d?)(?:{_GAP}{_WORD})?)"
_YEAR_FOLDER = rf"(?:^|/){_Y}/(?:Q\d/)?"
_REST = r"(?!\d)(?P<rest>[^/]*)$"
_COMMON = [
    re.compile(pattern + _REST)
    for pattern in [
        rf"(?<!\d){_Y}(?:[-_. ]|年 ?|년 ?){_M}(?:[-_. ]|月 ?|월 ?){_D}[日일]?",
        rf"(?<!\d){_Y}(?P<month>\d\d)(?P<day>\d\d)(?P<clock>\d{{4}}|\d{{6}})?",
        rf"(?<!\d){_Y}{_GAP}{_MONTH_NAME}{_GAP}{_D}",
        rf"(?<!\d){_D}{_GAP}(?:de )?{_MONTH_NAME}{_GAP}(?:de )?{_Y}",
        rf"(?<![^\W\d_]){_MONTH_NAME}{_GAP}{_D}{_GAP}{_Y}",
        rf"{_YEAR_FOLDER}{_MONTH_FOLDER}/(?:[Ww](?:eek)? ?)?(?P<week>\d\d?)/{_D}",
        rf"{_YEAR_FOLDER}(?:[^/]+/)?(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_YEAR_FOLDER}{_MONTH_FOLDER}/(?:{_WORD}{_GAP})?{_D}",
        rf"{_YEAR_FOLDER}{_MONTH_NAME}/(?:{_WORD}{_GAP})?{_D}",
        rf"{_YEAR_FOLDER}{_MONTH_NAME}{_GAP}{_D}",
        rf"{_YEAR_FOLDER}{_D}{_GAP}{_MONTH_NAME}",
        rf"(?:^|/){_Y}{_GAP}{_M}(?:{_GAP}{_WORD})?/{_D}",
        rf"{_YEAR_FOLDER}{_MONTH_FOLDER}/{_D}/",
    ]
]


@dataclass(frozen=True)
class Named:
    at: datetime | date
    title: str = ""  # what else the name says, which tells two notes of a day apart


def by_plain_name(path: PurePath, day_first: Callable[[], bool]) -> Named | None:
    """A name that is a date. It counts for more than the note's front matter."""
    in_folders = "-".join([*path.parts[-3:-1], path.stem])  # 2024/03/05.md
    if found := _YEAR_FIRST.match(path.stem) or _YEAR_FIRST.match(in_folders):
        try:
            return _named(date(int(found[1]), int(found[3]), int(found[4])), found[5])
        except ValueError as error:
            raise ValueError("its name is no date; name it like 2025-03-09.md") from error
    if _YEAR_LAST.fullmatch(path.stem):
        order = bool(_NUMBERS_YEAR_LAST.search(path.stem)) and day_first()
        with suppress(ValueError):
            return Named(read_date(path.stem.replace("_", "-"), order))
    return None


def by_common_name(path: PurePath, day_first: Callable[[], bool]) -> Named | None:
    """A date anywhere in the name, or spread over the folders."""
    if found := _NUMBERS_YEAR_LAST.search(path.stem):
        order = day_first()
        with suppress(ValueError):
            day = read_date(found[0].replace("_", "-"), order)
            return _named(day, path.stem[found.end() :], path.stem[: found.start()])
    return next(filter(None, (by_pattern(path, pattern) for pattern in _COMMON)), None)


def by_pattern(path: PurePath, pattern: re.Pattern[str]) -> Named | None:
    text = "/".join([*path.parts[-7:-1], path.stem])
    if not (found := pattern.search(text)):
        return None
    parts = found.groupdict()
    try:
        year = full_year(int(parts["year"]))
        if ordinal := parts.get("ordinal"):
            day = datetime.strptime(f"{year} {ordinal}", "%Y %j").date()
        else:
            month = (
                int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
            )
            day = date(year, month or 0, int(parts["day"]))
    except ValueError:
        return None
    # Weeks are numbered in several ways, and the last of a year may be its next one's first.
    if (week := parts.get("week")) and (int(week) - day.isocalendar().week + 1) % 52 > 2:
        return None
    before = text[text.rfind("/") + 1 : found.start()]
    return _named(day, (parts.get("clock") or "") + parts["rest"], before)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """From DD.MM.YYYY or %d.%m.%Y. Slashes part folders, and * stands for anything."""
    parts, seen = [], set()
    tokens = (_STRFTIME if "%" in pattern else _MOMENT).findall(pattern.removesuffix(".md"))
    for token in reversed(tokens):  # where a folder repeats a part, the name's own counts
        is_literal = token not in _TOKENS or ("%" in pattern and token[0] not in "%*")
        part = re.escape(token.strip("[]")) if is_literal else _TOKENS[token]
        if (group := re.match(r"\(\?P<(\w+)>", part)) and group[1] in seen:
            part = "(?:" + part[group.end() :]
        elif group:
            seen.add(group[1])
        parts.append(part)
    if not (seen >= {"year", "month", "day"} or seen >= {"year", "ordinal"}):
        raise InvalidInput(
            f"the date pattern {pattern!r} lacks a year, a month or a day",
            "write it like DD.MM.YYYY or %d.%m.%Y",
        )
    return re.compile(r"(?<!\d)" + "".join(reversed(parts)) + _REST, re.I)


def _named(day: date, after: str, before: str = "") -> Named:
    words = re.findall(r"\w+", _WEEKDAY.sub("", f"{before} {after}".replace("_", " ")))
    if clock := _TIME.match(after):
        with suppress(ValueError):
            zone = datetime.strptime(clock[4], "%z").tzinfo if clock[4] else None
            day = datetime.combine(
                day, time(int(clock[1]), int(clock[2]), int(clock[3] or 0)), zone
            )
    return Named(day, " ".join(words))
