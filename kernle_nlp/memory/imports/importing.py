"""Bring a file into a stack: all or nothing, and never twice."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.core.records import Contents, ImportReport
from kernle_nlp.formats import export_file
from kernle_nlp.formats.entries import ReadResult
from kernle_nlp.formats.files import is_pipe
from kernle_nlp.formats.inputs import read_columns, read_entries
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.memory.imports.entries import import_entries
from kernle_nlp.memory.imports.records import import_records
from kernle_nlp.memory.imports.sources import Naming
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store.fingerprints import digest
from kernle_nlp.store.location import is_store_file
from kernle_nlp.store.sources import may_hold_earlier
from kernle_nlp.upgrade import kernle_015_store as kernle_015


def import_file(
    stack: Stack,
    given: str | os.PathLike[str],
    options: ReadOptions,
    columns: Sequence[str],
    source: str | None,
    from_stack: str | None,
) -> ImportReport:
    path, source = Path(given).expanduser(), checks.optional_text("the source", source)
    if is_store_file(path):  # even to open and close it would drop this process's locks on it
        raise InvalidInput(f"{path} is a stack's own file", "import what `export()` writes")
    if store := kernle_015.find_store(path):
        contents = kernle_015.read_store(store, from_stack or stack.name, named=bool(from_stack))
        if not contents.count and "unreadable" in contents.skipped:
            raise KernleError(f"no record of {store} could be read: {contents.warnings[0]}")
        return import_records(stack, "kernle 0.15", contents, source or _name(store), False)
    if path.is_file() and export_file.is_export(path, options.encoding):
        return import_records(stack, "export", _read_backup(path, options), source, True)
    if len(columns) > 1:
        result = read_columns(given, options, columns)
    else:
        result = _read(stack, given, replace(options, column=next(iter(columns), None)))
    if not result.entries and (skipped := +result.skipped):
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
        hint = "name the text's column with `column=`" if result.format == "table" else None
        raise KernleError(f"nothing in {given} has words to import ({reasons})", hint)
    if any(entry.fields.get("record") == "memory" for entry in result.entries[:1]):
        result.warnings.append(
            "this looks like an export, but was read as a table of texts; to restore a stack, "
            "import the whole export from a file"
        )
    naming = Naming("standard input", None, source)
    if not is_pipe(path):
        naming = replace(naming, name=_name(path), path_digest=digest(str(path.resolve())))
    with stack.store.reading() as db:
        if may_hold_earlier(db):
            from kernle_nlp.upgrade.earlier_releases import as_stored

            result = as_stored(db, result)
    return import_entries(stack, result, naming)


def _read(stack: Stack, given: str | os.PathLike[str], options: ReadOptions) -> ReadResult:
    source = None
    with stack.store.reading() as db:
        if may_hold_earlier(db):
            from kernle_nlp.upgrade.earlier_releases import source_of_lines

            source = source_of_lines(db, os.fspath(given), options)
    result = read_entries(given, replace(options, format="txt") if source else options)
    if source:
        result.warnings.append(
            f"{given} was read line by line, as it was for the source {source!r}; to have its "
            "times and speakers, forget that source and import it again"
        )
    return result


def _read_backup(path: Path, options: ReadOptions) -> Contents:
    contents = Contents()
    for record, version in export_file.read_export(path, options.encoding):
        if version < export_file.VERSION:
            from kernle_nlp.upgrade.earlier_releases import migrated

            record = migrated(record, version)
        contents.add(record)
    return contents


def _name(path: Path) -> str:
    name = Path(os.path.abspath(path)).name.strip() or "import"  # noqa: PTH100 (a link's own name)
    return name.encode(errors="replace").decode()
