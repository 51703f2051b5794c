"""Records to rows and back. Times are UTC text of one width, so that they sort; lists are JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any, TypeVar

from kernle_nlp.core.records import Checkpoint, Drive, Epoch, Forgotten, Memory, StoredEmotion
from kernle_nlp.store.database import Database

LISTED = "(select value from json_each(?))"  # after `in`, for a list of any length as one value

# Spelled as in the schema, so that SQLite uses the partial index.
RARE_KINDS = "kind not in ('episode', 'note')"
_Plain = TypeVar("_Plain", Drive, Epoch, Checkpoint, Forgotten)
_JSON_COLUMNS = {"focus_areas", "pending"}
_TIME_COLUMNS = {
    *"at updated_at created_at started_at ended_at last_satisfied_at undone_at".split()
}
_NESTED = list, tuple, dict
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def to_sql(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, _NESTED):
        return _to_json(value) if value else "{}" if isinstance(value, dict) else "[]"
    return value


def to_row(record: Drive | Epoch | Checkpoint | Forgotten) -> dict[str, Any]:
    return {name: to_sql(value) for name, value in vars(record).items()}


def memory_row(memory: Memory) -> dict[str, Any]:
    emotion = memory.emotion
    return {
        "id": memory.id,
        "key": memory.key,
        "kind": memory.kind,
        "subtype": memory.subtype,
        "active": memory.active,
        "at": to_sql(memory.at),
        "utc_offset": int((memory.at.utcoffset() or timedelta()).total_seconds()),
        "date_only": memory.date_only,
        "written_at": to_sql(memory.written_at),
        "updated_at": to_sql(memory.updated_at),
        "valence": emotion.valence,
        "arousal": emotion.arousal,
        "emotion_tags": to_sql(emotion.tags),
        "emotion_confidence": emotion.confidence,
        "emotion_given": to_sql(emotion.given),
        "emotion_model": emotion.model,
        "language": emotion.language,
        "understood": emotion.understood,
        "confidence": memory.confidence,
        "supersedes": memory.supersedes,
        "tags": to_sql(memory.tags),
        "lessons": to_sql(memory.lessons),
        "details": to_sql(memory.details),
        "text": memory.text,
        "outcome": memory.outcome,
        "speaker": memory.speaker,
        "source": memory.source,
        "metadata": to_sql(memory.metadata),
        "pinned": memory.pinned,
    }


def insert(db: Database, table: str, row: dict[str, Any], on_conflict: str = "") -> bool:
    """Whether a row was written. `Table.insert` would read the schema anew for every row."""
    conflict = f"on conflict {on_conflict}" if on_conflict else ""
    sql = f"insert into {table} ({', '.join(row)}) values (?{', ?' * (len(row) - 1)}) {conflict}"
    return db.execute(sql, list(row.values())).rowcount > 0


def update(db: Database, table: str, row: dict[str, Any]) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in row)
    db.execute(f"update {table} set {changes} where id = :id", row)


def memory_from(row: Mapping[str, Any]) -> Memory:
    return Memory(
        row["kind"],
        row["subtype"],
        row["text"],
        datetime.fromisoformat(row["at"]).astimezone(_zone(row["utc_offset"])),
        datetime.fromisoformat(row["written_at"]),
        datetime.fromisoformat(row["updated_at"]),
        id=row["id"],
        key=row["key"],
        date_only=bool(row["date_only"]),
        outcome=row["outcome"],
        lessons=_from_json(row["lessons"]),
        tags=_from_json(row["tags"]),
        emotion=StoredEmotion(
            row["valence"],
            row["arousal"],
            _from_json(row["emotion_tags"]),
            row["emotion_confidence"],
            _from_json(row["emotion_given"]),
            row["emotion_model"],
            row["language"],
            bool(row["understood"]),
        ),
        confidence=row["confidence"],
        active=bool(row["active"]),
        supersedes=row["supersedes"],
        details=_from_json(row["details"]),
        speaker=row["speaker"],
        source=row["source"],
        metadata=_from_json(row["metadata"]),
        pinned=bool(row["pinned"]),
    )


@cache
def _zone(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))


def _from_json(text: str) -> Any:
    return [] if text == "[]" else {} if text == "{}" else json.loads(text)


def record_from(kind: type[_Plain], row: dict[str, Any]) -> _Plain:
    return kind(**{field.name: _from_sql(field.name, row[field.name]) for field in fields(kind)})


def _from_sql(column: str, value: Any) -> Any:
    if column in _JSON_COLUMNS:
        return json.loads(value)
    return datetime.fromisoformat(value) if value and column in _TIME_COLUMNS else value
