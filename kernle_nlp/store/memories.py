"""The SQL for writing and finding memories. The caller holds the transaction."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from kernle_nlp.errors import NotFound
from kernle_nlp.records import Memory
from kernle_nlp.selection import Selection, field_text
from kernle_nlp.store import rows
from kernle_nlp.store.rows import memory_from, to_sql
from kernle_nlp.store.selecting import RARE_KINDS, condition


def add(db: Database, memory: Memory) -> None:
    rows.insert(db, "memories", rows.memory_row(memory))
    _index_metadata(db, memory)


def save(db: Database, memory: Memory) -> None:
    rows.update(db, "memories", rows.memory_row(memory))
    _index_metadata(db, memory)


def _index_metadata(db: Database, memory: Memory) -> None:
    """Triggers take out what an edit or a removal outdates."""
    for name, value in memory.metadata.items():
        if value is not None:
            sql = "insert or ignore into fields select ?, seq, ? from memories where id = ?"
            db.execute(sql, [name, field_text(value), memory.id])


def remove(db: Database, ids: list[str]) -> None:
    db.execute("delete from memories where id in (select value from json_each(?))", [to_sql(ids)])


def drop_deleted_words(db: Database) -> None:
    """FTS5 keeps the words of a deleted row until its segments are merged."""
    db.execute("insert into words (words) values ('optimize')")


def select(db: Database, where: str, values: Sequence[Any] = ()) -> list[Memory]:
    return [memory_from(row) for row in db.query(f"select * from memories where {where}", values)]


def by_id(db: Database, id: str) -> Memory | None:
    return next(iter(select(db, "id = ?", [id])), None)


def by_key(db: Database, kind: str, key: str | None) -> Memory | None:
    return next(iter(select(db, "kind = ? and key = ? order by +seq", [kind, key])), None)


def by_prefix(db: Database, prefix: str, kinds: Sequence[str] = ()) -> Memory | None:
    """An id may be shortened, as the commands print it."""
    if not (prefix := prefix.strip().removesuffix("...")):
        return None
    found = select(db, "id >= ? and id < ? order by id", [prefix, prefix + "\U0010ffff"])
    found = [memory for memory in found if not kinds or memory.kind in kinds]
    if len(found) > 1 and found[0].id != prefix:
        raise NotFound(f"{len(found)} ids begin with {prefix!r}; give more of it")
    return next(iter(found), None)


def required(db: Database, prefix: str, kinds: Sequence[str] = ()) -> Memory:
    if memory := by_prefix(db, prefix, kinds):
        return memory
    raise NotFound(f"no {' or '.join(kinds) or 'memory'} has the id {prefix!r}; check the stack")


def newest(db: Database, chosen: Selection, limit: int = -1, offset: int = 0) -> list[Memory]:
    where, values = condition(db, chosen)
    order = "order by at desc, seq desc limit ? offset ?"
    return select(db, f"{where} {order}", [*values, limit, offset])


def in_order(db: Database, chosen: Selection) -> list[Memory]:
    return newest(db, chosen)[::-1]


def closest(
    db: Database, chosen: Selection, valence: float, arousal: float, limit: int
) -> list[Memory]:
    where, values = condition(db, chosen)
    where += " and valence is not null and arousal is not null"
    distance = "(valence - ?) * (valence - ?) + (arousal - ?) * (arousal - ?)"
    order = f"order by {distance}, at desc, seq desc limit ?"
    return select(db, f"{where} {order}", [*values, valence, valence, arousal, arousal, limit])


def everything(db: Database) -> Iterator[Memory]:
    return map(memory_from, db.query("select * from memories order by seq"))


def detected_by_another(db: Database, model: str, after: str, limit: int) -> list[Memory]:
    return select(db, "emotion_model != ? and id > ? order by id limit ?", [model, after, limit])


def linked_by_processing(db: Database, memory: Memory) -> list[Memory]:
    """The capture that a memory was made from, or the memories made from a capture."""
    if memory.kind == "raw":
        made = (
            by_id(db, link.partition(":")[2]) for link in memory.details.get("processed_into", [])
        )
        return [found for found in made if found]
    links = "select 1 from json_each(details, '$.processed_into') where value = ?"
    where = f"kind = 'raw' and {RARE_KINDS} and exists ({links})"
    return select(db, where, [f"{memory.kind}:{memory.id}"])


def chain_narratives(db: Database, narrative_type: str, active_id: str | None) -> None:
    """Link a type's narratives in the order of time, and make just this one active."""
    chain = in_order(db, Selection(kinds=["narrative"], subtype=narrative_type))
    db.execute(
        "update memories set supersedes = null, active = 0 "
        f"where kind = 'narrative' and {RARE_KINDS} and subtype = ?",
        [narrative_type],
    )
    for previous, narrative in zip([None, *chain], chain, strict=False):
        db.execute(
            "update memories set supersedes = ?, active = ? where id = ?",
            [previous and previous.id, narrative.id == active_id, narrative.id],
        )


def count(db: Database, chosen: Selection) -> int:
    where, values = condition(db, chosen)
    return int(db.execute(f"select count(*) from memories where {where}", values).fetchone()[0])


def most_salient(db: Database, chosen: Selection, now: datetime, limit: int) -> list[Memory]:
    """In the order of `psyche.priority` within one kind; of equals, the newest first."""
    where, values = condition(db, chosen)
    fading = "90 / (90 + max(0, julianday(?) - julianday(at)))"
    salience = f"coalesce(abs(valence) * arousal, 0) * {fading}"
    order = f"order by confidence desc, {salience} desc, at desc, seq desc limit ?"
    return select(db, f"{where} {order}", [*values, to_sql(now), limit])
