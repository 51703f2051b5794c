"""Read Day One's JSON export, alone, in its zip, or unzipped."""

import json
import re
import zipfile
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from kernle_nlp.errors import KernleError
from kernle_nlp.formats.entries import Entry, Keys, ReadResult
from kernle_nlp.formats.journals.exports import (
    JsonExport,
    add,
    as_export,
    check_size,
    json_entries,
    one_entry,
    tag_list,
    text_field,
)

_ATTACHMENT = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# zipfile can't bound what the other methods unpack to.
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED


def is_day_one(export: JsonExport) -> bool:
    return export.some_item_has("creationDate") if export.items else "metadata" in export.keys


def read_day_one(files: Mapping[str, list[Any]]) -> ReadResult:
    journal, keys = ReadResult("Day One"), Keys("dayone")
    for name, items in files.items():
        for number, item in enumerate(items, 1):
            uuid = item.get("uuid") if isinstance(item, dict) else None
            place = f"{name}, entry {number}" + (f" ({str(uuid)[:40]})" if uuid else "")
            with one_entry(journal, place):
                created = _created(text_field(item, "creationDate"))
                key = keys.next(uuid or created)
                try:
                    created = created.astimezone(_zone(text_field(item, "timeZone")))
                except (KeyError, ValueError, OSError):
                    journal.warnings.append(
                        f"{place} has the unknown time zone {item['timeZone']!r}; it is kept in UTC"
                    )
                text = _ESCAPED.sub(r"\1", _ATTACHMENT.sub("", text_field(item, "text")))
                add(journal, Entry(key, text.strip(), created, tag_list(item.get("tags"))))
    return journal


def read_day_one_zip(path: Path) -> ReadResult:
    """Only the JSON files are unpacked, and only into memory: photos and audio are never read."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_json(member.filename)]
            check_size(str(path), sum(member.file_size for member in members))
            exports = {
                f"{path}, {member.filename}": _unpack(path, archive, member) for member in members
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise KernleError(f"{path} is a damaged zip file ({error}); export it again") from error
    if journal := _read_exports(exports):
        return journal
    raise KernleError(f"{path} holds no Day One journal; unzip it and import what is inside")


def read_day_one_folder(path: Path) -> ReadResult | None:
    """Some browsers unzip a download at once."""
    files = sorted(file for file in path.iterdir() if _is_json(file.name) and file.is_file())
    return _read_exports({str(file): json_entries(file, "utf-8") for file in files})


def _read_exports(exports: Mapping[str, JsonExport | None]) -> ReadResult | None:
    files = {name: found.items for name, found in exports.items() if found and is_day_one(found)}
    if not files:
        return None
    journal = read_day_one(files)
    journal.warnings.extend(
        f"{name} was left out: it is no Day One journal" for name in exports if name not in files
    )
    return journal


def _is_json(name: str) -> bool:
    member = PurePosixPath(name)  # macOS adds a "._" twin of each file
    return member.suffix.lower() == ".json" and not member.name.startswith(".")


def _unpack(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> JsonExport | None:
    if member.flag_bits & 1 or member.compress_type not in _METHODS:
        raise KernleError(f"{path} is encrypted or unusually packed; unzip it and import the JSON")
    with archive.open(member) as stream:
        content = stream.read(member.file_size)  # a size that lies fails the checksum
    try:
        return as_export(json.loads(content))
    except (ValueError, RecursionError) as error:
        raise KernleError(
            f"{path}, {member.filename} is not valid JSON ({error}); export it again"
        ) from error


def _created(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError as error:
        raise ValueError(
            f"its creationDate {text!r} is no date; write it like 2024-03-02T07:30:00Z"
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _zone(name: str) -> tzinfo:
    """Day One names a zone that has no city like "GMT+0530"."""
    if offset := re.fullmatch(r"(?:GMT|UTC)([+-]\d\d:?\d\d)", name):
        return datetime.strptime(offset[1], "%z").tzinfo or UTC
    return ZoneInfo(name) if name else UTC
