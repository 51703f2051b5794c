"""Tell whether a file is a chat, a journal or a table, and hand it to its reader.

Each module of `chats/` and `journals/` lists what it reads in `FORMATS`, and is found by that. An
export that is a table is known here by its columns, so that a survey loads none of those modules.
"""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.entries import Keys, ReadResult, merged
from kernle_nlp.formats.files import File, InputFiles, extension
from kernle_nlp.formats.table import FORMATS, ReadOptions, Row, Table, listed, plain_name
from kernle_nlp.formats.tables.delimited import read_text
from kernle_nlp.formats.tables.entries import table_entries
from kernle_nlp.formats.tables.json_rows import read_json, read_json_lines

NO_HTML = "a chat in HTML must be exported again as JSON"
_ONLY_TABLES = ("csv", "xlsx", "parquet")  # kinds of file

_ToEntries = Callable[[Table, ReadOptions, Keys], ReadResult]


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
    """A module's `TABLE`. A batch streams its rows as they are, and scores their `words`.

    The keys that `read` is given are shared by all the tables of one input.
    """

    text_column: str
    words: Callable[[dict[str, Any]], str]
    read: _ToEntries


_Format = TypeVar("_Format", FileFormat, FolderFormat)


def read_export(source: InputFiles) -> ReadResult | None:
    """None for one file that is no chat or journal, or is a table as well."""
    exports = folder_formats(source)
    results = [format.read(files, source) for format, files in exports]
    taken = {file for _, files in exports for file in files}
    others = []
    for file in source.files:
        if file in taken:
            continue
        if result := next(filter(None, (f.read(file) for f in file_formats(file))), None):
            results.append(result)
        elif extension(file.path) in (*FORMATS, "zip"):
            others.append("/".join(file.parts))
    if not results:
        if source.is_one_file:
            return None
        for file in [file for file in source.files if file.kind == "json"][:3]:
            file.json()  # one that was cut short shows no format, and says so here
        raise KernleError(
            f"{source.name} holds no journal or chat that we know",
            f"unzip it and give what is inside; {NO_HTML}",
        )
    result = merged(results)
    if others:
        result.warnings.append(
            f"{source.name} was read as {result.format}, without {listed(others[:5])}"
            + (f" and {len(others) - 5:,} more" if len(others) > 5 else "")
        )
    return result


@contextmanager
def read_table(file: File) -> Iterator[tuple[Table, _ToEntries]]:
    """The table, and what makes entries of it."""
    with ExitStack() as stack:
        table = _opened(file, stack)
        module = app_of(table.columns)
        if not module or module.partition(".")[0] not in _folders(file.options):
            yield table, table_entries
            return
        format: TableFormat = import_module(f"kernle_nlp.formats.{module}").TABLE
        rows = (_with_words(row, format) for row in table.rows)
        yield replace(table, rows=rows, own_text_column=format.text_column), format.read


def app_of(columns: list[str]) -> str | None:
    """The module that reads a table with these columns, if it is an app's export."""
    names = set(map(plain_name, columns))
    if names >= {"author", "date", "content"} and names & {"authorid", "attachments"}:
        return "chats.discord"
    if names >= {"role", "content"} and "text" not in names:
        return "chats.roles"
    if names >= {"mood", "full date"} or names >= {"mood", "year", "date", "activities"}:
        return "journals.daylio"
    return None


def file_formats(file: File) -> list[FileFormat]:
    if file.kind in _ONLY_TABLES:
        return []
    return [format for format in _allowed(FileFormat, file.options) if format.recognises(file)]


def folder_formats(source: InputFiles) -> list[tuple[FolderFormat, list[File]]]:
    if source.is_one_file and source.files[0].kind in _ONLY_TABLES:
        return []
    found = ((format, format.find(source)) for format in _allowed(FolderFormat, source.options))
    return [(format, files) for format, files in found if files]


def _opened(file: File, stack: ExitStack) -> Table:
    if file.kind in ("html", "htm"):
        raise KernleError(f"{file.name} is a web page", "if it is a chat, export it as JSON")
    if file.kind and file.kind not in FORMATS:
        raise KernleError(
            f"{file.name} has an unknown extension",
            f"name its format with `format=`: {', '.join(FORMATS)}",
        )
    if file.kind == "xlsx":
        from kernle_nlp.formats.tables.excel import read_excel

        return read_excel(file)
    if file.kind == "parquet":
        from kernle_nlp.formats.tables.parquet import read_parquet

        return read_parquet(file.name, stack.enter_context(file.open()), stack)
    if file.kind == "json":
        return read_json(file)
    read = read_json_lines if file.kind == "jsonl" else read_text
    return read(file, stack.enter_context(closing(file.lines())))


def _with_words(row: Row, format: TableFormat) -> Row:
    try:
        return row if row.problem else Row(row.place, row.cells, None, format.words(row.cells))
    except ValueError as error:
        return Row(row.place, {}, str(error))


def _folders(options: ReadOptions) -> list[str]:
    """Whose formats may apply. Naming a column or dropping the header asks for a plain table."""
    if not options.has_header:
        return []
    return ["journals"] * options.keeps_journals if options.column else ["chats", "journals"]


def _allowed(kind: type[_Format], options: ReadOptions) -> list[_Format]:
    folders = [] if options.format == "txt" else _folders(options)
    return [each for folder in folders for each in _listed_in(folder) if isinstance(each, kind)]


@cache
def _listed_in(folder: str) -> list[object]:
    package = import_module(f"kernle_nlp.formats.{folder}")
    names = (f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__))
    return [format for name in names for format in getattr(import_module(name), "FORMATS", [])]
