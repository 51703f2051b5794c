"""A whole stack as JSON Lines: a header, a record on each line, and a closing count."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from kernle_nlp import checks
from kernle_nlp.errors import KernleError
from kernle_nlp.formats.cells import as_json
from kernle_nlp.records import Checkpoint, Contents, Drive, Epoch, Memory, StoredEmotion

_FORMAT = 2
_MARK = "kernle_nlp_export"
_RECORDS: dict[str, type] = {
    "memory": Memory,
    "drive": Drive,
    "epoch": Epoch,
    "checkpoint": Checkpoint,
}

Record = Memory | Drive | Epoch | Checkpoint


def write_export(stream: IO[bytes], records: Iterable[Record]) -> int:
    def write(line: dict[str, Any]) -> None:
        stream.write(as_json(line).encode() + b"\n")

    write({_MARK: _FORMAT})
    count = 0
    for record in records:
        write({"record": type(record).__name__.lower(), **asdict(record)})
        count += 1
    write({"record": "end", "count": count})
    return count


def is_export(path: Path) -> bool:
    try:
        with _open(path) as stream:
            return f'{{"{_MARK}"'.encode() in stream.read(30)
    except (OSError, EOFError):
        return False


def read_export(path: Path) -> Contents:
    records: list[Any] = []
    number, ended = 0, False
    try:
        with _open(path) as stream:
            for number, line in enumerate(stream, 1):  # noqa: B007 (the error names it)
                fields = json.loads(line) if line.strip() else None
                if fields is None:
                    continue
                if fields.get(_MARK, _FORMAT) > _FORMAT:
                    raise KernleError(f"{path} is from a newer release; upgrade kernle-nlp")
                if _MARK not in fields and not (ended := fields["record"] == "end"):
                    records.append(_record(fields))
    except (ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        raise KernleError(
            f"{path}, row {number}: it is damaged ({error}); export it again"
        ) from error
    if not ended:
        raise KernleError(f"{path} is cut short after row {number}; export it again")
    by_kind: list[Any] = [[r for r in records if type(r) is kind] for kind in _RECORDS.values()]
    return Contents(*by_kind)


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _record(fields: dict[str, Any]) -> Any:
    kind = _RECORDS[fields.pop("record")]
    for name, value in fields.items():
        if value and (name == "at" or name.endswith("_at")):
            fields[name] = checks.moment(datetime.fromisoformat(value))[0]
    if kind is Memory:
        checks.text("the text", fields["text"])
        fields["emotion"] = StoredEmotion(**fields["emotion"])
    return kind(**fields)
