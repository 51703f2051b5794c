"""How a chat or a journal is recognised.

Each module of `chats/` and `journals/` lists what it reads in `FORMATS`, and is found by that. One
with a `TableFormat` is also named here, so that a survey is read without loading all the others.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.files import File, InputFiles
from kernle_nlp.formats.table import ReadOptions, Table

_ONLY_TABLES = ("csv", "xlsx", "parquet")  # kinds of file
_WITH_TABLES = ("discord", "roles", "daylio")  # the modules that have a `TableFormat`


@dataclass(frozen=True)
class FileFormat:
    """`read` gives None if a closer look shows another format; if it raises, that is final.

    Each file is read alone, whatever lies beside it.
    """

    recognises: Callable[[File], bool]
    read: Callable[[File], ReadResult | None]


@dataclass(frozen=True)
class FolderFormat:
    """An export of many files, in a folder or a zip, or one file of it.

    `find` gives the files that hold its entries. The others are taken for attachments.
    """

    find: Callable[[InputFiles], list[File]]
    read: Callable[[list[File], InputFiles], ReadResult]


@dataclass(frozen=True)
class TableFormat:
    """An export that is a table. A batch streams its rows as they are, and scores their `words`.

    The keys that `read` is given are shared by all the tables of one input.
    """

    recognises: Callable[[list[str]], bool]  # by its columns
    text_column: str
    words: Callable[[dict[str, Any]], str]
    read: Callable[[Table, ReadOptions, Keys], ReadResult]


_Format = TypeVar("_Format", FileFormat, FolderFormat, TableFormat)


def file_formats(file: File) -> list[FileFormat]:
    if file.kind in _ONLY_TABLES:
        return []
    return [format for format in _allowed(FileFormat, file.options) if format.recognises(file)]


def folder_formats(source: InputFiles) -> list[tuple[FolderFormat, list[File]]]:
    if source.is_one_file and source.files[0].kind in _ONLY_TABLES:
        return []
    found = ((format, format.find(source)) for format in _allowed(FolderFormat, source.options))
    return [(format, files) for format, files in found if files]


def table_format(table: Table, options: ReadOptions) -> TableFormat | None:
    formats = _allowed(TableFormat, replace(options, format=None))
    return next((format for format in formats if format.recognises(table.columns)), None)


def _allowed(kind: type[_Format], options: ReadOptions) -> list[_Format]:
    """There are none if the user has asked for a table, or for one text a line."""
    if options.format == "txt" or not options.has_header:
        return []
    folders = ["journals"] * options.keeps_journals if options.column else ["chats", "journals"]
    listed = (each for folder in folders for each in _listed_in(folder, kind is TableFormat))
    return [format for format in listed if isinstance(format, kind)]


@cache
def _listed_in(folder: str, for_tables: bool) -> list[object]:
    package = import_module(f"kernle_nlp.formats.{folder}")
    return [
        format
        for module in pkgutil.iter_modules(package.__path__)
        if not for_tables or module.name in _WITH_TABLES
        for format in getattr(import_module(f"{package.__name__}.{module.name}"), "FORMATS", [])
    ]
