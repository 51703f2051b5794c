"""Read a folder of Markdown notes, one a day, as Obsidian and Logseq keep them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from kernle_nlp.affect import MAX_TEXT_LENGTH
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.journals.exports import add, one_entry, tag_list
from kernle_nlp.formats.lines import encoding_problem, text_stream

_YEAR_FIRST = re.compile(r"(\d{4})([-_. ]?)(\d\d)\2(\d\d)(?!\d)(.*)")
_YEAR_LAST = re.compile(r"(?:\w+[-_., ]+){2,3}\d{4}(?:[-_, ]+\w+)?")
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b", re.I)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_HIDDEN = re.compile(r"^```.*?^```|%%.*?%%|<%[^<]*?%>|<!--[^<]*?-->", re.S | re.M)
_FURNITURE = [
    (re.compile(r"!\[\[[^\[\]]*\]\]|!\[[^\[\]]*\]\([^()]*\)"), ""),  # embeds
    (re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]"), r"\1"),  # wiki links
    # A template's headings and open tasks say nothing of the day, and "Gratitude" would sway it.
    (re.compile(r"^[ \t]*(?:#{1,6}[ \t]|[-*+][ \t]+\[ \]).*", re.M), ""),
    (re.compile(r"^[ \t]*[-*+][ \t]+\[.\][ \t]*", re.M), ""),
    (re.compile(r"^[ \t]*(?:[-*+_>#]+|\d+\.)[ \t]*$", re.M), ""),  # rules and empty bullets
    (re.compile(r"\n{3,}"), "\n\n"),
]


def read_daily_notes(path: Path, encoding: str) -> ReadResult | None:
    """None if no note under `path` has a date."""
    files = _markdown_files(path)
    journal, keys, dated = ReadResult("daily notes", shared_keys=True), Keys("daily"), False
    names_day_first = cache(lambda: _day_first([file.stem for file in files]))
    for file in files:
        with one_entry(journal, str(file)):
            dated |= bool(re.match(r"\d+[-_.]\d+[-_.]\d+", file.stem))  # even if it fails below
            day, title = _named_day(file, names_day_first)
            front_matter, body = _split(file, _read(file, encoding), journal)
            at = day or _stated_day(front_matter)
            if at is None:
                journal.skipped["notes without a date"] += 1
                continue
            dated = True
            if problem := encoding_problem(body, encoding):
                raise ValueError(problem)
            body = _HIDDEN.sub("", body)
            tags = tag_list(_stated_tags(front_matter) + _INLINE_TAG.findall(body))
            # Neither the folder nor the weekday is in the key, so notes can be moved and renamed.
            key = keys.next(at.isoformat()[:10], title)
            add(journal, Entry(key, _prose(body), at, tags))
    return journal if dated else None


def _markdown_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".md", ".markdown")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and not file.is_dir()
    )


def _named_day(file: Path, names_day_first: Callable[[], bool]) -> tuple[date | None, str]:
    """The day that a note's name gives, and what else the name says."""
    in_folders = "-".join([*file.parts[-3:-1], file.stem])  # 2024/03/05.md
    if found := _YEAR_FIRST.match(file.stem) or _YEAR_FIRST.match(in_folders):
        try:
            day = date(int(found[1]), int(found[3]), int(found[4]))
        except ValueError as error:
            raise ValueError("its name is no date; name it like 2025-03-09.md") from error
        return day, " ".join(re.findall(r"\w+", _WEEKDAY.sub("", found[5].replace("_", " "))))
    if _YEAR_LAST.fullmatch(file.stem):
        numeric = file.stem[:5].replace("-", "").replace(".", "").isdigit()
        day_first = numeric and names_day_first()
        with suppress(ValueError):
            return read_date(file.stem, day_first), ""
    return None, file.stem


def _day_first(dates: list[str]) -> bool:
    try:
        return day_comes_first(dates, "")
    except ValueError as error:
        raise ValueError(
            "day and month could be either way round; write its date like 2025-03-09"
        ) from error


def _read(file: Path, encoding: str) -> str:
    try:
        with file.open("rb") as stream:
            text = text_stream(stream, encoding).read(MAX_TEXT_LENGTH + 1)
    except OSError as error:
        raise ValueError(f"it can't be read ({error.strerror}); check the file") from error
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"it is over the limit of {MAX_TEXT_LENGTH:,} characters; split it")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _split(file: Path, text: str, journal: ReadResult) -> tuple[dict[str, Any], str]:
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        fields = yaml.load(found[1], yaml.BaseLoader) or {}  # BaseLoader leaves every value a text
    except (yaml.YAMLError, RecursionError):
        if "{{" not in found[1]:  # a template's placeholders are no YAML
            journal.warnings.append(f"{file}: its front matter is not valid YAML and was ignored")
        fields = {}
    if not isinstance(fields, dict):  # prose between two rules
        return {}, text
    return {name.casefold(): value for name, value in fields.items()}, text[found.end() :]


def _stated_day(front_matter: dict[str, Any]) -> datetime | date | None:
    value = front_matter.get("date")
    if not isinstance(value, str) or not re.search(r"\d", value) or "<%" in value:
        return None
    day_first = _day_first([value])
    try:
        return read_date(value, day_first)
    except ValueError as error:
        raise ValueError(f"{value!r} is no date; write it like 2025-03-09") from error


def _stated_tags(front_matter: dict[str, Any]) -> list[Any]:
    value = front_matter.get("tags") or []
    return re.split(r"[,\s]+", value) if isinstance(value, str) else list(value)


def _prose(body: str) -> str:
    for pattern, replacement in _FURNITURE:
        body = pattern.sub(replacement, body)
    return body.strip()
