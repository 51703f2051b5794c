"""Read a worksheet."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.table import ReadOptions, Table, find_column, find_text_column, listed
from kernle_nlp.formats.tables.grid import GridRow, grid_table

MAX_WORKBOOK_BYTES = 100_000_000


def read_excel(name: str, stream: IO[bytes], options: ReadOptions) -> Table:
    content = io.BytesIO(stream.read(MAX_WORKBOOK_BYTES + 1))
    try:
        if _unpacked_size(content) > MAX_WORKBOOK_BYTES:
            raise KernleError(
                f"{name} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB, unpacked, "
                "for a workbook; save it as CSV, which has none"
            )
        content.seek(0)
        return _chosen_sheet(name, CalamineWorkbook.from_filelike(content), options)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise KernleError(
            f"{name} can't be read as a workbook ({error}); save it again, without a password"
        ) from error


def _unpacked_size(content: io.BytesIO) -> int:
    if not zipfile.is_zipfile(content):
        return content.getbuffer().nbytes
    return sum(member.file_size for member in zipfile.ZipFile(content).infolist())


def _chosen_sheet(name: str, workbook: CalamineWorkbook, options: ReadOptions) -> Table:
    if options.sheet:
        if not (sheet := find_column(workbook.sheet_names, options.sheet)):
            raise KernleError(
                f"{name} has no sheet {options.sheet!r}; it has {listed(workbook.sheet_names)}"
            )
        return grid_table(name, _grid(workbook, sheet), options)
    tables = {
        about.name: grid_table(name, _grid(workbook, about.name), options)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    }
    used = {sheet: table for sheet, table in tables.items() if table.columns}
    with_text = {s: t for s, t in used.items() if find_text_column(t.columns, options.column)}
    candidates = with_text or used
    if len(candidates) > 1:
        raise KernleError(
            f"{name} has several sheets", f"name one with `sheet=`: {listed(list(candidates))}"
        )
    return next(iter(candidates.values()), Table(name, [], iter([])))


def _grid(workbook: CalamineWorkbook, name: str) -> Iterator[GridRow]:
    sheet = workbook.get_sheet_by_name(name)
    if sheet.start is not None:
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield GridRow(f"row {number}", [_as_typed(value) for value in values])


def _as_typed(value: Any) -> Any:
    """A workbook keeps every number as a float, and an empty cell reads as an empty string."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value
