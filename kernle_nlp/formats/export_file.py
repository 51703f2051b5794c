"""A whole stack as JSON Lines: a header, a record on each line, and a closing count.

A line has the fields of its record in `core/records.py`, and each is checked by its type.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, get_args

from kernle_nlp.core import checks
from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.records import (
    Checkpoint,
    Drive,
    Epoch,
    Forgotten,
    Memory,
    StoredEmotion,
)
from kernle_nlp.formats.files import File
from kernle_nlp.formats.table import ReadOptions

VERSION = 3
_MARK = "kernle_nlp_export"
_AGAIN = "export it again, or use an earlier backup"

Record = Memory | Drive | Epoch | Checkpoint | Forgotten
_KINDS = {kind.__name__.lower(): kind for kind in get_args(Record)}


def write_export(stream: IO[bytes], records: Iterable[Record]) -> int:
    """The number of records, not counting the traces of forgotten ones."""

    def write(line: dict[str, Any]) -> None:
        stream.write(json.dumps(line, ensure_ascii=False, default=_plain).encode() + b"\n")

    write({_MARK: VERSION})
    count = traces = 0
    for record in records:
        write({"record": type(record).__name__.lower(), **vars(record)})
        count, traces = count + 1, traces + isinstance(record, Forgotten)
    write({"record": "end", "count": count})
    return count - traces


def is_export(path: Path, encoding: str = "utf-8") -> bool:
    file = File.on_disk(path, ReadOptions(encoding=encoding))
    with suppress(KernleError), file.decoded("replace") as start:
        return f'{{"{_MARK}"' in start.read(30)
    return False


def read_export(path: Path, encoding: str = "utf-8") -> Iterator[tuple[Record, int]]:
    """Each record, with its export's version. Several exports may follow each other in one file."""
    number, version, count = 0, None, 0
    with File.on_disk(path, ReadOptions(encoding=encoding)).decoded() as lines:
        for number, text in enumerate(lines, 1):
            if not (text := text.removeprefix("\ufeff")).strip():
                continue
            try:
                if _MARK in (line := json.loads(text)) and version is None:
                    version, count = _checked_version(path, line[_MARK]), 0
                elif version is None:
                    raise ValueError("it follows the closing line")
                elif line["record"] == "end":
                    _check_count(path, count, int(line["count"]))
                    version = None
                else:
                    count += 1
                    yield _record(_KINDS[line.pop("record")], line), version
            except RecursionError:
                raise KernleError(
                    f"{path}, row {number}: it is nested too deeply", _AGAIN
                ) from None
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                cause = f"{path}, row {number}: it is damaged ({getattr(error, 'cause', error)})"
                raise KernleError(cause, _AGAIN) from error
    if version is not None:
        raise KernleError(f"{path} is cut short after row {number}", _AGAIN)


def _checked_version(path: Path, version: int) -> int:
    if version > VERSION:
        raise KernleError(f"{path} is from a newer release", "upgrade kernle-nlp")
    return version


def _check_count(path: Path, found: int, stated: int) -> None:
    if found != stated:
        flaw = "has lines missing" if found < stated else "has lines too many"
        cause = f"its closing line counts {stated:,} records, and it holds {found:,}"
        raise KernleError(f"{path} {flaw}: {cause}", _AGAIN)


def _plain(value: datetime | StoredEmotion) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _record(kind: type, fields: Any) -> Any:
    """Raises ValueError, LookupError or TypeError for what is no such record."""
    types, given = kind.__annotations__, _of_type(fields, dict)
    return kind(**{name: _field(name, types[name], value) for name, value in given.items()})


def _field(name: str, kind: Any, value: Any) -> Any:
    if name == "text":
        return checks.text("the text", value)
    if name == "metadata":
        return checks.metadata(value)
    if name == "details":
        return checks.json_copy("the details", _of_type(value, dict))
    if name == "epoch_number":
        return checks.count("the epoch's number", value)
    if kind is StoredEmotion:
        return _record(kind, value)
    if kind == list[str]:
        return [_of_type(each, str) for each in _of_type(value, list)]
    types = get_args(kind) or (kind,)
    if value is not None and datetime in types:
        return checks.moment(datetime.fromisoformat(value))[0]
    return _of_type(value, *types, int) if float in types else _of_type(value, *types)


def _of_type(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{ascii(value)[:30]} is no {types[0].__name__}")
    if isinstance(value, str):
        value.encode()  # half a surrogate pair can't be stored
    return value
