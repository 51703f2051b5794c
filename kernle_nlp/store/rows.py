"""Records to rows and back. Times are UTC text of one width, so that they sort; lists are JSON."""

import json
from dataclasses import fields
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, TypeVar

from sqlite_utils import Database

from kernle_nlp.records import Checkpoint, Drive, Epoch, Memory, StoredEmotion

_Plain = TypeVar("_Plain", Drive, Epoch, Checkpoint)
_EMOTION_COLUMNS = {
    "valence": "valence",
    "arousal": "arousal",
    **{name: f"emotion_{name}" for name in ("tags", "confidence", "given", "model")},
}
_JSON_COLUMNS = {*"emotion_tags emotion_given tags lessons details focus_areas pending".split()}
_TIME_COLUMNS = {
    *"at written_at updated_at created_at started_at ended_at last_satisfied_at".split()
}
_CONVERTED_COLUMNS = _JSON_COLUMNS | _TIME_COLUMNS
_NESTED = list, tuple, dict
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def to_sql(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, _NESTED):
        return _to_json(value) if value else "{}" if isinstance(value, dict) else "[]"
    return value


def to_row(record: Memory | Drive | Epoch | Checkpoint) -> dict[str, Any]:
    row = dict(vars(record))
    if isinstance(record, Memory):
        row |= {_EMOTION_COLUMNS[name]: part for name, part in vars(row.pop("emotion")).items()}
        row["utc_offset"] = int((record.at.utcoffset() or timedelta()).total_seconds())
    return row | {name: to_sql(row[name]) for name in _CONVERTED_COLUMNS.intersection(row)}


def insert(db: Database, table: str, row: dict[str, Any], on_conflict: str = "") -> bool:
    """Whether a row was written. `Table.insert` would read the schema anew for every row."""
    conflict = f"on conflict {on_conflict}" if on_conflict else ""
    sql = f"insert into {table} ({', '.join(row)}) values (?{', ?' * (len(row) - 1)}) {conflict}"
    return db.execute(sql, list(row.values())).rowcount > 0


def update(db: Database, table: str, row: dict[str, Any]) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in row)
    db.execute(f"update {table} set {changes} where id = :id", row)


def memory_from(row: dict[str, Any]) -> Memory:
    values = _parsed(row)
    values["emotion"] = StoredEmotion(**{n: values[c] for n, c in _EMOTION_COLUMNS.items()})
    values["at"] = values["at"].astimezone(timezone(timedelta(seconds=row["utc_offset"])))
    values["active"], values["date_only"] = bool(row["active"]), bool(row["date_only"])
    return Memory(**{name: values[name] for name in Memory.__dataclass_fields__})


def record_from(kind: type[_Plain], row: dict[str, Any]) -> _Plain:
    values = _parsed(row)
    return kind(**{field.name: values[field.name] for field in fields(kind)})


def _parsed(row: dict[str, Any]) -> dict[str, Any]:
    values = dict(row)
    for name, value in row.items():
        if name in _JSON_COLUMNS:
            values[name] = json.loads(value)
        elif value and name in _TIME_COLUMNS:
            values[name] = datetime.fromisoformat(value)
    return values
