"""Qualtrics' exports have up to two more rows of headers: the questions, and ids in JSON."""

import re
from contextlib import suppress
from datetime import tzinfo

from kernle_nlp.formats.dates import read_zone

_OWN_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid"}
_ZONE = re.compile(r'"timeZone"\s*:\s*"([^"]+)"')


def is_header(names: list[str]) -> bool:
    return len(_OWN_COLUMNS.intersection(name.lower() for name in names)) > 1


def further_headers(rows: list[list[str]]) -> tuple[int, tzinfo | None]:
    """How many of the rows after the first are headers too, and the zone that they give."""
    names, *later = rows
    for count, cells in enumerate(later, 1):
        if any(re.match(r'\{\s*"ImportId"', cell) for cell in cells):
            with suppress(ValueError, IndexError):
                return count, read_zone(_ZONE.findall(" ".join(cells))[0].replace("\\/", "/"))
            return count, None
    # A workbook has only the questions. They stand where an answer has a date or an id.
    own = (
        [c for n, c in zip(names, *later[:1], strict=False) if n.lower() in _OWN_COLUMNS]
        if later
        else []
    )
    return int(is_header(names) and any(own) and not re.search(r"[\d_]", "".join(own))), None
