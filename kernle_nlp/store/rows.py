"""Records to rows and back. Times are UTC text of one width, so that they sort; lists are JSON."""

import json
from dataclasses import fields
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar

from kernle_nlp.core.records import Checkpoint, Drive, Epoch, Forgotten, Memory, StoredEmotion
from kernle_nlp.store.database import Database

LISTED = "(select value from json_each(?))"  # after `in`, for a list of any length as one value

# Spelled as in the schema, so that SQLite uses the partial index.
RARE_KINDS = "kind not in ('episode', 'note')"
_Plain = TypeVar("_Plain", Drive, Epoch, Checkpoint, Forgotten)
_TABLES = {Drive: "drives", Epoch: "epochs", Checkpoint: "checkpoints", Forgotten: "forgotten"}
# A column has its field's name, but for these, which are in the order of `StoredEmotion`.
_EMOTION = """valence arousal emotion_tags emotion_confidence emotion_given emotion_model language
    understood""".split()
# The columns that SQLite has no type for.
_FLAGS = {"active", "date_only", "pinned", "understood"}
_JSON = {*"tags lessons details metadata emotion_tags emotion_given focus_areas pending".split()}
_TIMES = {
    *"at written_at updated_at created_at started_at ended_at last_satisfied_at undone_at".split()
}
_VALUES = {kind: itemgetter(*(f.name for f in fields(kind))) for kind in (Memory, *_TABLES)}
_of_emotion = itemgetter(*_EMOTION)
_NESTED = list, tuple, dict
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def to_sql(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, _NESTED):
        return _to_json(value) if value else "{}" if isinstance(value, dict) else "[]"
    return value


def to_row(record: Memory | Drive | Epoch | Checkpoint | Forgotten) -> dict[str, Any]:
    row = vars(record).copy()
    if isinstance(record, Memory):
        row.update(zip(_EMOTION, vars(row.pop("emotion")).values(), strict=True))
        row["utc_offset"] = int((record.at.utcoffset() or timedelta()).total_seconds())
    kind: type = type(record)
    _, nested, times = _coded(kind)
    for name in (*nested, *times):
        row[name] = to_sql(row[name])
    return row


def put(db: Database, record: Drive | Epoch | Checkpoint | Forgotten) -> None:
    """Add it, or replace the one with its id; a drive, the one of its type."""
    row, same = to_row(record), "drive_type" if isinstance(record, Drive) else "id"
    changes = ", ".join(f"{name} = excluded.{name}" for name in row)
    insert(db, _TABLES[type(record)], row, f"({same}) do update set {changes}")


def insert(db: Database, table: str, row: dict[str, Any], on_conflict: str = "") -> bool:
    """Whether a row was written. `Table.insert` would read the schema anew for every row."""
    return db.execute(_insertion(table, tuple(row), on_conflict), [*row.values()]).rowcount > 0


@cache
def _insertion(table: str, names: tuple[str, ...], on_conflict: str) -> str:
    sql = f"insert into {table} ({', '.join(names)}) values ({', '.join('?' * len(names))})"
    return f"{sql} on conflict {on_conflict}" if on_conflict else sql


def records(db: Database, kind: type[_Plain], rest: str, *values: object) -> list[_Plain]:
    """`rest` is what follows `from`."""
    found = db.query(f"select {_TABLES[kind]}.* from {rest}", values)
    return [kind(*_VALUES[kind](_decoded(kind, row))) for row in found]


def memory_from(row: dict[str, Any]) -> Memory:
    row = _decoded(Memory, row)
    row["at"] = row["at"].astimezone(_zone(row["utc_offset"]))
    row["emotion"] = StoredEmotion(*_of_emotion(row))
    return Memory(*_VALUES[Memory](row))


def _decoded(kind: type, row: dict[str, Any]) -> dict[str, Any]:
    flags, nested, times = _coded(kind)
    for name in flags:
        row[name] = bool(row[name])
    for name in nested:
        row[name] = [] if (text := row[name]) == "[]" else {} if text == "{}" else json.loads(text)
    for name in times:
        row[name] = row[name] and datetime.fromisoformat(row[name])
    return row


@cache
def _coded(kind: type) -> list[set[str]]:
    own = {field.name for field in fields(kind)}.union(_EMOTION if kind is Memory else ())
    return [own & names for names in (_FLAGS, _JSON, _TIMES)]


@cache
def _zone(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))
