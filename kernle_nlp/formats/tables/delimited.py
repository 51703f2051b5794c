"""Read CSV and TSV, whatever the separator, and plain text."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count, islice, pairwise

from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.files import MAX_LINE_LENGTH, File, encoding_problem
from kernle_nlp.formats.table import ReadOptions, Row, Table, find_text_column
from kernle_nlp.formats.tables.grid import SAMPLE_ROWS, GridRow, grid_table, header_position

# A separator that text never holds, so that a lone column keeps its unquoted commas.
_NO_SEPARATOR = "\x1f"
_SEPARATORS = (_NO_SEPARATOR, "\t", ",", ";", "|")
_SAMPLE_CHARACTERS = 200_000
_MOST_DOUBTS = 5
_DIGITS = re.compile(r"\d{1,18}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIMED = re.compile(
    r"[\W_]{0,4}(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?:"
    r"\d\d?:\d\d|\d{4} ?[./年년-] ?\d\d? ?[./月월-] ?\d|\d\d?([./-]) ?\d\d?\1 ?\d\d"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d\d[\d:]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -]\d\d)",
    re.I,
)


def read_text(file: File, lines: Iterator[str]) -> Table:
    """A .txt file or a pipe may be a table, or have one text a line."""
    name, options = file.name, file.options
    if file.kind == "csv" or options.column:  # a spreadsheet saves tab-separated text as .txt
        return read_delimited(name, lines, options)
    if not options.format:
        sample = _first_lines(lines)
        lines = chain(sample, lines)
        if _is_table(sample, file):
            return read_delimited(name, lines, options)
        if _is_timed(sample):
            raise KernleError(
                f"{name} has lines that open with a date or a time, in a format that we don't know",
                "if it is a table, name its text with `column=`; "
                'or add `format="txt"` to read each line whole',
            )
    rows = (
        Row(f"row {n}", {"text": line.rstrip("\r\n")}, encoding_problem(line, options.encoding))
        for n, line in enumerate(lines, 1)
    )
    return Table(name, ["text"], rows)


def read_delimited(name: str, lines: Iterator[str], options: ReadOptions) -> Table:
    sample = _first_lines(lines)
    if sample and (problem := encoding_problem(sample[0], options.encoding)):
        raise KernleError(f"{name}, row 1: {problem}")
    separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate, options))
    # A header typed as "id, text" shows that the space belongs to the separator.
    rows = list(islice(_records(sample, separator, options.encoding), SAMPLE_ROWS))
    position = header_position(rows, options.column) if options.has_header else None
    names = [] if position is None else rows[position].values[1:]
    spaced = bool(names) and all(name.startswith(" ") for name in names)
    doubts: list[str] = []

    def warn(doubt: str) -> None:
        if len(doubts) < _MOST_DOUBTS:
            doubts.append(f"{name}, {doubt}")

    records = _records(chain(sample, lines), separator, options.encoding, spaced, warn)
    return replace(grid_table(name, records, options), warnings=doubts)


def _first_lines(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in islice(lines, 4 * SAMPLE_ROWS):
        sample.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS:
            break
    return sample


def _is_table(sample: list[str], file: File) -> bool:
    """It must name its text column. A file that calls itself text must also be evenly tabbed."""
    if file.kind == "txt":
        return all(_fit(sample, "\t", file.options)[:2])
    return any(_fit(sample, separator, file.options)[2] for separator in _SEPARATORS)


def _is_timed(sample: list[str]) -> bool:
    """Such as a chat, whose times and names would be scored. Its words may stand on a next line."""
    filled = [line for line in sample if line.strip()]
    timed = sum(bool(_TIMED.match(line)) for line in filled)
    return timed > 1 and 2 * timed >= len(filled)


def _fit(sample: list[str], separator: str, options: ReadOptions) -> tuple[bool, bool, bool, float]:
    """How well a separator explains the first lines, strongest evidence first."""
    rows = list(islice(_records(sample, separator, options.encoding), SAMPLE_ROWS))
    position = header_position(rows, options.column if options.has_header else None)
    if position is None:
        return False, False, False, 0.0
    header = rows[position]
    body = [row for row in rows[position + 1 :] if row.filled]
    wide = len(header.values) > 1
    named = options.has_header and bool(find_text_column(header.words, options.column))
    even = sum(len(row.values) == len(header.values) for row in body) / len(body) if body else 0.0
    prose = any(value.startswith(" ") for value in header.values)
    return wide and named, wide and even > 0.7 and not prose, named, even + wide


def _records(
    lines: Iterable[str],
    separator: str,
    encoding: str,
    spaced: bool = False,
    warn: Callable[[str], None] = lambda doubt: None,
) -> Iterator[GridRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    source, again = iter(lines), deque[str]()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True)
    line_number = 1
    for number in count(1):
        place = f"row {number}" + (f" (line {line_number})" if line_number != number else "")
        problem = None
        try:
            values = next(reader)
            if len(taken) > 1 and (starts := _starts_of_rows(taken, separator, len(values))):
                if _run_on(starts):
                    raise csv.Error
                if separator == "\t" or _are_alike(starts):  # a text's own lines seldom hold tabs
                    warn(
                        f"{place}: a quote joins {len(taken)} lines that each look like a row; "
                        'if it is a stray quote, put the cell in quotes and double it ("")'
                    )
        except StopIteration:
            return
        except csv.Error:
            # A stray quote swallows the lines after it; they are rows of their own.
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True)
            values = taken[0].rstrip("\r\n").split(separator)
            if separator not in ("\t", _NO_SEPARATOR):  # those are often written without quoting
                problem = 'it has a stray quote; close the quote, and double any inside ("")'
        yield GridRow(place, values, problem or encoding_problem("".join(taken), encoding))
        line_number += len(taken)
        taken.clear()


def _starts_of_rows(lines: list[str], separator: str, width: int) -> list[str]:
    """The first cell of each line, if all the lines of one record could be rows by themselves.

    Two stray quotes pair up, as in a row that opens a quotation and a later one that ends in 55".
    """
    rows = [line.split(separator) for line in lines if line.strip()]
    # In prose, a space follows a comma.
    alike = all(len(row) == width and not row[-1].startswith(" ") for row in rows[1:])
    return [row[0] for row in rows] if len(rows) > 1 and len(rows[0]) >= width > 1 and alike else []


def _are_alike(starts: list[str]) -> bool:
    """Whether they could be one column's cells: ids of one shape, or several names."""
    shapes = {_DIGITS.sub("0", start) for start in starts}
    if any("0" in shape for shape in shapes):
        return len(shapes) == 1
    return len(starts) > 2 and all(start.isalpha() for start in starts)


def _run_on(starts: list[str]) -> bool:
    """Whether these are dates, or ids that count up, as only rows would begin with."""
    if len({_DIGITS.sub("0", start) for start in starts}) > 1:
        return False
    numbers = [_DIGITS.findall(start) for start in starts]
    if len(numbers[0]) != 1:
        return len(numbers[0]) > 2
    return all(int(later[0]) == int(earlier[0]) + 1 for earlier, later in pairwise(numbers))
