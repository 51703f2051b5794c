"""Read a worksheet.

An .xlsx sheet's XML is looked at before it is loaded. Calamine reads an error as an empty cell, and
sets memory aside for the whole rectangle around the cells, so one stray cell can cost gigabytes.
"""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.files import File
from kernle_nlp.formats.table import ReadOptions, Table, find_column, find_text_column, listed
from kernle_nlp.formats.tables.grid import GridRow, grid_table

MAX_WORKBOOK_BYTES = 100_000_000
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ElementTree.ParseError
# A cell with only a style has no closing tag, and doesn't count.
_FILLED = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')
_ERROR = re.compile(
    rb'<(?:\w+:)?c r="(\w+)"[^<>]* t="e"[^<>]*>(?:<f[^<>]*>(?:[^<>]*</f>)?)?<v>([^<>]*)<'
)
_SMALL_AREA = 30_000
_MOST_EMPTY_FOR_EACH_FILLED = 200


class _StrayCell(KernleError):
    pass


def read_excel(file: File) -> Table:
    with file.open() as stream:
        name, content = file.name, stream.read(MAX_WORKBOOK_BYTES + 1)
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        size = sum(member.file_size for member in archive.infolist()) if archive else len(content)
        if max(size, len(content)) > MAX_WORKBOOK_BYTES:
            raise KernleError(
                f"{name} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB, unpacked, "
                "for a workbook",
                "save it as CSV, which has none",
            )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return _Workbook(name, workbook, archive, file.options).chosen_sheet()
    except (*_DAMAGE, RuntimeError, UnicodeError) as error:
        raise KernleError(
            f"{name} can't be read as a workbook ({error})", "save it again, without a password"
        ) from error


@dataclass(frozen=True)
class _Workbook:
    name: str
    workbook: CalamineWorkbook
    archive: zipfile.ZipFile | None
    options: ReadOptions

    def chosen_sheet(self) -> Table:
        names, wanted = self.workbook.sheet_names, self.options.sheet
        if wanted:
            if not (sheet := find_column(names, wanted)):
                raise KernleError(f"{self.name} has no sheet {wanted!r}", f"it has {listed(names)}")
            return self._table(sheet)
        tables, strays = {}, []
        for about in self.workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                try:
                    tables[about.name] = self._table(about.name)
                except _StrayCell as error:
                    strays.append(error)
        used = {sheet: table for sheet, table in tables.items() if table.columns}
        with_text = {
            s: t for s, t in used.items() if find_text_column(t.columns, self.options.column)
        }
        if strays and not with_text:
            raise strays[0]
        candidates = with_text or used
        if len(candidates) > 1:
            raise KernleError(
                f"{self.name} has several sheets",
                f"name one with `sheet=`: {listed(list(candidates))}",
            )
        table = next(iter(candidates.values()), Table(self.name, [], iter([])))
        table.warnings.extend(f"{error.cause}, so that sheet was not read" for error in strays)
        return table

    def _table(self, sheet: str) -> Table:
        contents = _sheet_contents(self.archive, sheet) if self.archive else b""
        if address := _stray_cell(contents):
            raise _StrayCell(
                f"{self.name}, sheet {sheet!r}: the cell {address} lies far outside the table",
                "delete it",
            )
        table = grid_table(self.name, _grid(self.workbook.get_sheet_by_name(sheet)), self.options)
        if errors := _error_cells(contents):
            table.warnings.append(
                f"{self.name}: {errors}, read as empty; a text that begins with - or = "
                "needs an apostrophe before it"
            )
        return table


def _grid(sheet: Any) -> Iterator[GridRow]:
    if sheet.start is None:
        return
    # Calamine gives a bare date for midnight, also in a column of times.
    timed = {n for row in sheet.iter_rows() for n, v in enumerate(row) if type(v) is datetime}
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [_as_typed(value) for value in values]
        for index in timed:
            if type(cells[index]) is date:
                cells[index] = datetime.combine(cells[index], time.min)
        yield GridRow(f"row {number}", cells, is_split=False, margin=sheet.start[1])


def _as_typed(value: Any) -> Any:
    """A workbook keeps every number as a float, and an empty cell reads as an empty string."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


def _sheet_contents(archive: zipfile.ZipFile, sheet: str) -> bytes:
    """Empty for a workbook of another kind."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return b""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for about in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if about.get("name") == sheet:
            link = next((value for name, value in about.items() if name.endswith("}id")), None)
            path = posixpath.join("/xl", targets.get(link, "")).lstrip("/")
            return archive.read(path) if path in archive.namelist() else b""
    return b""


def _stray_cell(contents: bytes) -> str | None:
    """The address of a cell so far from the others that the sheet is nearly all empty."""
    count, first_row, last_row = 0, b"", b""
    row_in_column: dict[bytes, bytes] = {}
    for count, cell in enumerate(_FILLED.finditer(contents), 1):  # noqa: B007
        column, last_row = cell.groups()
        first_row = first_row or last_row
        row_in_column[column] = last_row
    if not count:
        return None
    right = max(row_in_column, key=_column_number)
    width = _column_number(right) - min(map(_column_number, row_in_column)) + 1
    height = int(last_row) - int(first_row) + 1
    is_spread = width > len(row_in_column) + 1000
    if width * height <= max(_SMALL_AREA, _MOST_EMPTY_FOR_EACH_FILLED * count) and not is_spread:
        return None
    if height > count or width == len(row_in_column):
        return (column + last_row).decode()
    return (right + row_in_column[right]).decode()


def _error_cells(contents: bytes) -> str | None:
    found = _ERROR.findall(contents) if b' t="e"' in contents else []
    if not found:
        return None
    named = [
        f"{cell.decode()} holds {error.decode(errors='replace')[:20]}" for cell, error in found[:5]
    ]
    return ", ".join(named) + (
        f" and {len(found) - 5:,} more cells hold errors" if found[5:] else ""
    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
