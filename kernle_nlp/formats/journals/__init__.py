"""Recognise and read the exports of journal apps."""

from collections.abc import Mapping
from pathlib import Path

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.entries import ReadResult
from kernle_nlp.formats.journals.daily_notes import read_daily_notes
from kernle_nlp.formats.journals.day_one import (
    is_day_one,
    read_day_one,
    read_day_one_folder,
    read_day_one_zip,
)
from kernle_nlp.formats.journals.daylio import mood_valence, read_daylio
from kernle_nlp.formats.journals.exports import json_entries
from kernle_nlp.formats.journals.jrnl import is_jrnl, read_jrnl
from kernle_nlp.formats.reading import FORMATS, extension
from kernle_nlp.formats.table import ReadOptions

__all__ = ["mood_valence", "read_journal"]


def read_journal(path: Path, options: ReadOptions, moods: Mapping[str, float]) -> ReadResult | None:
    """None if `path` is no journal that we know. `moods` gives renamed moods their valence."""
    if path.is_dir():
        return read_daily_notes(path, options.encoding) or read_day_one_folder(path)
    if not path.is_file():  # a pipe can be read only once
        return None
    if extension(path) == "md":
        if (journal := read_daily_notes(path, options.encoding)) or options.format:
            return journal
        raise KernleError(
            f"{path} has no date in its name or front matter; name it like 2025-03-09.md"
        )
    if extension(path) == "zip":
        return read_day_one_zip(path)
    kind = FORMATS.get(options.format or extension(path))
    if kind in ("json", None) and (found := json_entries(path, options.encoding)):
        if is_day_one(found):
            return read_day_one({str(path): found.items})
        if is_jrnl(found):
            return read_jrnl(str(path), found.items)
    return read_daylio(path, options, moods) if kind in ("csv", "xlsx", "txt") else None
