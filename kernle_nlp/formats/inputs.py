"""The way in: any journal, chat or table, as entries or as rows of text."""

import gc
import glob
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, KernleError, KernleWarning
from kernle_nlp.core.records import BUILT_IN_FIELDS
from kernle_nlp.formats.entries import Keys, ReadResult, as_table, merged
from kernle_nlp.formats.files import (
    STANDARD_INPUT,
    File,
    by_number,
    extension,
    holds_text,
    is_pipe,
    open_source,
)
from kernle_nlp.formats.recognition import (
    NO_HTML,
    file_formats,
    folder_formats,
    read_export,
    read_table,
)
from kernle_nlp.formats.table import FORMATS, ReadOptions, Table, TextRow, plain_name, text_rows


def file_entries(
    path: str | os.PathLike[str], options: ReadOptions, columns: Sequence[str]
) -> tuple[str, list[Entry]]:
    """The input's name, and its entries, blank too."""
    name, entries = "the input" if Path(path) == STANDARD_INPUT else Path(path).name, []
    read = read_columns(path, replace(options, dates_optional=True), columns)
    found = [*read.entries, *read.blanks]
    is_one_table = len({entry.table for entry in found}) == 1
    for number, entry in enumerate(found, 1):
        row = entry.row if is_one_table and entry.row else number
        id = f"{row}:{entry.fields['column']}" if len(columns) > 1 else row
        fields = with_built_in(entry.fields, source=name, speaker=entry.speaker)
        at, date_only = checks.moment(entry.at) if entry.at else (None, False)
        entries.append(replace(entry, id=id, at=at, date_only=date_only, fields=fields, cells=None))
    for problem in dict.fromkeys(read.warnings):
        warnings.warn(problem, KernleWarning, stacklevel=3)
    return name, entries


def with_built_in(own: Mapping[str, Any], **built_in: str | None) -> dict[str, Any]:
    """A table's own `source` or `language` comes before ours, though a stack would rename it."""
    fields = built_in | dict(own)
    for name, value in own.items():
        if (plain := name.casefold().removeprefix("input_")) in BUILT_IN_FIELDS:
            fields[plain] = value
    return {name: value for name, value in fields.items() if value is not None}


def read_columns(
    source: str | os.PathLike[str], options: ReadOptions, columns: Sequence[str]
) -> ReadResult:
    """Of several, each answer is an entry with its `column` as a field, and none of the others."""
    if len(columns) < 2:
        return read_entries(source, replace(options, column=next(iter(columns), None)))
    if is_pipe(Path(source)):
        raise InvalidInput("a pipe can be read for only one column", "save it to a file")
    whole, chosen = ReadResult("table"), {plain_name(name): name for name in columns}

    def answer(entry: Entry, column: str) -> Entry:
        own = (pair for pair in entry.fields.items() if plain_name(pair[0]) not in chosen)
        fields = {"input_column" if name == "column" else name: value for name, value in own}
        return replace(entry, fields=fields | {"column": column})

    for column in chosen.values():
        result = read_entries(source, replace(options, column=column))
        whole.skipped += result.skipped
        whole.warnings += [each for each in result.warnings if each not in whole.warnings]
        whole.entries += [answer(entry, column) for entry in result.entries]
        whole.blanks += [answer(entry, column) for entry in result.blanks]
    return whole


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so each search for those is wasted."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def read_entries(source: str | os.PathLike[str], options: ReadOptions) -> ReadResult:
    """The entries of a file, a folder, a glob or standard input."""
    options = replace(options, keeps_journals=True)
    keys, results = Keys("table"), []
    for path in find_inputs(os.fspath(source), options, tables_may_win=False):
        with open_source(path, options) as opened:
            if not (result := read_export(opened)):
                with read_table(opened.files[0]) as (table, to_entries):
                    result = to_entries(table, options, keys)
            results.append(result)
    result = merged(results)
    _refuse_if_all_lost(os.fspath(source), result)
    return result


def files_of(path: Path) -> Iterator[Path]:
    """The files whose content decides what one of `find_inputs`' paths gives."""
    if not path.is_dir():
        yield path
        return
    with open_source(path, ReadOptions()) as source:
        yield from (Path(f.path) for f in source.files if holds_text(f.path))


@contextmanager
def open_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    """A table as it is, or a chat or journal with a row for each entry."""
    with open_source(path, options) as source:
        with _without_collecting():
            result = read_export(source)
        if result:
            _refuse_if_all_lost(source.name, result)
            yield as_table(source.name, result)
        else:
            with read_table(source.files[0]) as (table, _):
                yield table


def read_texts(files: list[Path], options: ReadOptions, tables: list[Table]) -> Iterator[TextRow]:
    """Each table is added to `tables` as it is opened, since an empty one has columns too."""
    for file in files:
        with open_table(file, options) as table:
            again = table.rows_again if len(files) == 1 else None  # one file in memory at most
            tables.append(replace(table, rows=iter([]), rows_again=again))
            yield from text_rows(table, options.column)


def read_texts_again(
    files: list[Path], options: ReadOptions, tables: list[Table]
) -> Iterator[TextRow]:
    """After `read_texts` has filled `tables`. A lone chat or journal is not parsed twice."""
    if tables and (again := tables[0].rows_again):
        return text_rows(replace(tables[0], rows=again()), options.column)
    return read_texts(files, options, [])


def find_inputs(
    source: str, options: ReadOptions | None = None, tables_may_win: bool = True
) -> list[Path]:
    """The file itself, or the files of a folder or a glob, by name with numbers in order.

    A folder that is one export, such as a vault of notes, is given as it is.
    """
    path, options = Path(source).expanduser(), options or ReadOptions()
    if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
        return [path]
    hint = "check the path"
    if path.is_dir():
        with open_source(path, options) as folder:
            own = sum(len(files) for _, files in folder_formats(folder))
            files = list(filter(_is_input, folder.files))
            # A batch over a folder of data is not to be diverted by a dated note in it.
            tables = sum(file.kind not in ("json", "txt") for file in files) * tables_may_win
            if own and own >= tables:
                return [path]
        found = [Path(file.path) for file in files]
        if all(map(file_formats, files)):  # beside tables, a zip is more likely their backup
            zips = (Path(file.path) for file in folder.files if extension(file.path) == "zip")
            found += [zipped for zipped in zips if _holds_export(zipped, options)]
        cause = f"holds no journal or chat, and no file that ends in .{', .'.join(FORMATS)}"
        if any(extension(file.path) == "html" for file in folder.files):
            hint = NO_HTML
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        cause = "matches no file" if glob.escape(source) != source else "does not exist"
    if paths := [file for file in found if file.is_file()]:
        return sorted(paths, key=by_number)
    raise KernleError(f"{source} {cause}", hint)


def _is_input(file: File) -> bool:
    """Of a folder. Other programs use the extension .journal too."""
    if (kind := extension(file.path)) in ("journal", "jrnl", "daylio"):
        return bool(file_formats(file))
    return kind in (*FORMATS, "srt", "vtt")


def _holds_export(path: Path, options: ReadOptions) -> bool:
    """Any zip may hold a README, so notes don't count."""
    with open_source(path, options) as source:
        found = (files[0] for _, files in folder_formats(source))
        return any(file.kind in ("json", "html") for file in found) or any(
            map(file_formats, source.files)
        )


def _refuse_if_all_lost(name: str, result: ReadResult) -> None:
    if result.unreadable and not result.entries:
        first = next(warning for warning in result.warnings if " left out: " in warning)
        raise KernleError(f"no entry of {name} could be read: {first}")
