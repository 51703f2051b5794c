"""Write rows in the format that a file's extension names."""

import codecs
import csv
import datetime
import gzip
import math
import shutil
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import IO, Any, cast

from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.formats.cells import Column, as_inert_text, as_json, as_text
from kernle_nlp.formats.files import extension

Rows = Iterable[dict[str, Any]]

OUTPUT_FORMATS = ("csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "parquet")
DELIMITED = ("csv", "tsv")
EXCEL_CELL_LENGTH = 32_767
_EXCEL_ROWS = 1_048_575
_EXCEL_EXACT_INTEGERS = 10**15
_EXCEL_CREATED = datetime.datetime(1980, 1, 1)  # not the clock's time, which would differ by run


def check_format(path: Path) -> None:
    if extension(path) not in OUTPUT_FORMATS:
        endings = f".{', .'.join(OUTPUT_FORMATS[:-1])} or .{OUTPUT_FORMATS[-1]}"
        raise InvalidInput(f"{path} names no output format; end it in {endings}")
    if extension(path) == "parquet":
        import_module("kernle_nlp.formats.tables.parquet")  # which says if its extra is missing


def write_rows(
    stream: IO[bytes],
    name: Path,
    columns: list[Column],
    rows: Rows,
    scratch: Path,
    exact: bool = False,
) -> None:
    """The same rows always give the same bytes. Temporary files go in `scratch`."""
    kind = extension(name)
    if name.suffix.lower() == ".gz":
        with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
            if kind != "xlsx":
                write_rows(cast(IO[bytes], packed), Path(name.stem), columns, rows, scratch, exact)
                return
            # A zip archive is written out of order, which gzip can't take.
            with tempfile.TemporaryFile(dir=scratch) as plain:
                _write_excel(plain, columns, rows, scratch)
                plain.seek(0)
                shutil.copyfileobj(plain, packed)
    elif kind in DELIMITED:
        _write_delimited(stream, columns, rows, "\t" if kind == "tsv" else ",", exact)
    elif kind == "xlsx":
        _write_excel(stream, columns, rows, scratch)
    elif kind == "parquet":
        from kernle_nlp.formats.tables.parquet import write_parquet

        write_parquet(stream, columns, rows)
    else:
        (_write_json if kind == "json" else _write_json_lines)(_text(stream), rows)


def check_excel_rows(count: int) -> None:
    if count > _EXCEL_ROWS:
        raise InvalidInput(f"Excel holds {_EXCEL_ROWS:,} rows at most; write .csv instead")


def _text(stream: IO[bytes]) -> codecs.StreamWriter:
    """JSON input may hold half a surrogate pair; it goes out escaped, as it came in."""
    return codecs.getwriter("utf-8")(stream, "backslashreplace")


def _write_delimited(
    stream: IO[bytes], columns: list[Column], rows: Rows, sep: str, exact: bool
) -> None:
    """Unless the cells are to be `exact`, no spreadsheet will run one as a formula."""
    writer, text = csv.writer(_text(stream), delimiter=sep), as_text if exact else as_inert_text
    writer.writerow(text(column.name) for column in columns)
    writer.writerows([text(row.get(column.name)) for column in columns] for row in rows)


def _write_json_lines(text: codecs.StreamWriter, rows: Rows) -> None:
    for row in rows:
        text.write(as_json(row) + "\n")


def _write_json(text: codecs.StreamWriter, rows: Rows) -> None:
    text.write("[")
    for index, row in enumerate(rows):
        text.write((",\n" if index else "\n") + as_json(row))
    text.write("\n]\n")


def _write_excel(stream: IO[bytes], columns: list[Column], rows: Rows, scratch: Path) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        lent = _Lent(stream)
        workbook = xlsxwriter.Workbook(lent, {"constant_memory": True, "tmpdir": folder})
        workbook.set_properties({"created": _EXCEL_CREATED})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        date_formats = {
            datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            datetime.time: workbook.add_format({"num_format": "hh:mm:ss"}),
            datetime.timedelta: workbook.add_format({"num_format": "[h]:mm:ss"}),
        }
        for index, column in enumerate(columns):
            sheet.set_column(index, index, 20 if column.kinds - {int, float} else 12)
            sheet.write_string(0, index, column.name, bold)
        for number, row in enumerate(rows, 1):
            check_excel_rows(number)
            for index, column in enumerate(columns):
                _write_cell(sheet, (number, index), row.get(column.name), date_formats)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            lent.stream = None


class _Lent:
    """A stream for XlsxWriter, which after a failure leaves its zip file open.

    That file writes its ending when it is collected. By then the stream has been taken back.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream: IO[bytes] | None = stream

    def __getattr__(self, method: str) -> Any:
        return getattr(self.stream, method) if self.stream else lambda *_: 0


def _fits_excel(value: Any) -> bool:
    """Excel has no zones, and nothing before 1900 or below zero."""
    if isinstance(value, datetime.timedelta):
        return value.days >= 0
    return getattr(value, "year", 2000) > 1900 and not getattr(value, "tzinfo", None)


def _write_cell(sheet: Any, cell: tuple[int, int], value: Any, dates: dict[Any, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(*cell, value)
    elif (isinstance(value, int) and abs(value) < _EXCEL_EXACT_INTEGERS) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        sheet.write_number(*cell, value)
    elif type(value) in dates and _fits_excel(value):
        sheet.write_datetime(*cell, value, dates[type(value)])
    elif text := as_text(value).encode(errors="backslashreplace").decode():
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own XML.
            sheet.write_rich_string(*cell, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(*cell, text)  # never `write`, which makes a formula of "=..."
