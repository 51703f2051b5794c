"""The way in: any journal, chat or table, as entries or as rows of text."""

import os
from collections.abc import Iterator
from pathlib import Path

from kernle_nlp.formats import journals
from kernle_nlp.formats.entries import ReadResult
from kernle_nlp.formats.reading import FORMATS, STANDARD_INPUT, extension, find_inputs, open_table
from kernle_nlp.formats.table import ReadOptions, Table
from kernle_nlp.formats.table_entries import read_table_entries
from kernle_nlp.formats.texts import TextRow, read_texts

__all__ = [
    "FORMATS", "STANDARD_INPUT", "ReadOptions", "Table", "TextRow", "extension", "files_of",
    "find_inputs", "open_table", "read_entries", "read_texts",
]  # fmt: skip


def read_entries(source: str | os.PathLike[str], options: ReadOptions) -> ReadResult:
    """The entries of a file, a folder, a glob or standard input."""
    moods = {name: journals.mood_valence(value) for name, value in (options.moods or {}).items()}
    path = Path(source).expanduser()
    journal = None if options.column else journals.read_journal(path, options, moods)
    return journal or read_table_entries(
        os.fspath(source), options, options.date_column, options.day_first
    )


def files_of(path: Path) -> Iterator[Path]:
    """The files whose content decides what one of `find_inputs`' paths gives."""
    yield path
