"""What calamine doesn't tell about an .xlsx sheet, from a look at its XML before it is loaded.

Calamine reads an error as an empty cell, and sets memory aside for the whole rectangle around a
sheet's cells, so that one stray cell can cost gigabytes.
"""

import posixpath
import re
import zipfile
from xml.etree import ElementTree

# A cell with only a style has no closing tag, and doesn't count.
_FILLED = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')
_ERROR = re.compile(
    rb'<(?:\w+:)?c r="(\w+)"[^<>]* t="e"[^<>]*>(?:<f[^<>]*>(?:[^<>]*</f>)?)?<v>([^<>]*)<'
)
_SMALL_AREA = 30_000
_MOST_EMPTY_FOR_EACH_FILLED = 200


def sheet_contents(archive: zipfile.ZipFile, sheet: str) -> bytes:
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


def stray_cell(contents: bytes) -> str | None:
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


def error_cells(contents: bytes) -> str | None:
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
