"""The SQL for writing and finding memories. The caller holds the transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import BUILT_IN_FIELDS, Memory
from kernle_nlp.core.selection import Selection, field_text, folded, usual_spellings
from kernle_nlp.store import fingerprints, rows
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, RARE_KINDS, memory_from, to_sql
from kernle_nlp.store.selecting import condition, known_field

_IN_GROUP = "from memories where emotion_model = ? and understood = ? and language is ?"


def with_key_prefixes(table: str) -> str:
    """What follows `from`, for the rows whose key is one of a list, then a colon and more."""
    bounds = f"{table}.key > value || ':' and {table}.key < value || ';'"
    return f"json_each(?) cross join {table} on {bounds}"


def add(db: Database, memory: Memory) -> None:
    rows.insert(db, "memories", rows.to_row(memory))
    index(db, memory)


def save(db: Database, memory: Memory) -> None:
    row = rows.to_row(memory)
    changes = ", ".join(f"{name} = :{name}" for name in row)
    db.execute(f"update memories set {changes} where id = :id", row)
    index(db, memory)


def revise(db: Database, memory: Memory, now: datetime) -> Memory:
    """Save a new version. Its time rises even if the clock doesn't, since backups go by it."""
    later = memory.updated_at + timedelta(microseconds=1)
    save(db, revised := replace(memory, updated_at=max(now, later)))
    return revised


def index(db: Database, memory: Memory) -> None:
    """Triggers take out what an edit or a removal outdates."""
    fingerprints.index(db, memory)
    for name, value in memory.metadata.items():
        if value is not None:
            sql = "insert or ignore into fields select ?, seq, ? from memories where id = ?"
            db.execute(sql, [name, field_text(value), memory.id])


def remove(db: Database, ids: list[str]) -> None:
    db.execute(f"delete from memories where id in {LISTED}", [to_sql(ids)])


def select(db: Database, where: str, values: Sequence[Any] = ()) -> list[Memory]:
    return [memory_from(row) for row in db.query(f"select * from memories where {where}", values)]


def by_id(db: Database, id: str) -> Memory | None:
    return next(iter(select(db, "id = ?", [id])), None)


def with_key(db: Database, kind: str, key: str | None) -> list[Memory]:
    """Each source may have one. The oldest is first."""
    return select(db, "kind = ? and key = ? order by +seq", [kind, key]) if key else []


def by_key(db: Database, kind: str, key: str | None) -> Memory | None:
    return next(iter(with_key(db, kind, key)), None)


def replacements(db: Database, id: str) -> list[str]:
    """The ids of the rest of its history, the current one first. An edited export may loop."""
    sql = """with recursive later (id) as (
            select :id union select m.id from later join memories m on m.supersedes = later.id
        ) select id from later join memories using (id) order by active desc, seq desc"""
    return [later for (later,) in db.execute(sql, {"id": id}) if later != id]


def hand_on(db: Database, going: Memory) -> None:
    """What replaced a memory that is erased now replaces the one before that."""
    earlier = "select supersedes from memories where id = :id"
    sql = f"update memories set supersedes = ({earlier}) where supersedes = :id"
    db.execute(sql, {"id": going.id})


def keys_with_prefix(db: Database, prefix: str) -> list[tuple[str, str | None]]:
    """Notes' keys, in order, each with its id. That is None for one that was forgotten."""
    within = "key > :prefix || ':' and key < :prefix || ';'"
    sql = f"""select key, id from memories where kind = 'note' and {within}
        union all select key, null from forgotten where {within} order by 1"""
    return db.execute(sql, {"prefix": prefix}).fetchall()


def ids(db: Database) -> Iterator[str]:
    return (id for (id,) in db.execute("select id from memories"))


def by_prefix(db: Database, prefix: str, kinds: Sequence[str] = ()) -> Memory | None:
    """An id may be shortened, as the commands print it."""
    prefix = prefix.strip().removesuffix("...")
    if not (prefix and prefix.isprintable()):
        return None
    found = select(db, "id >= ? and id < ? order by id", [prefix, prefix + "\U0010ffff"])
    found = [memory for memory in found if not kinds or memory.kind in kinds]
    if len(found) > 1 and found[0].id != prefix:
        raise NotFound(f"{len(found)} ids begin with {prefix!r}", "give more of it")
    return next(iter(found), None)


def required(db: Database, prefix: str, kinds: Sequence[str] = ()) -> Memory:
    if memory := by_prefix(db, prefix, kinds):
        return memory
    raise NotFound(f"no {' or '.join(kinds) or 'memory'} has the id {prefix!r}", "see `memories()`")


def newest(db: Database, chosen: Selection, limit: int = -1, offset: int = 0) -> list[Memory]:
    where, values = condition(db, chosen)
    order = "order by at desc, seq desc limit ? offset ?"
    return select(db, f"{where} {order}", [*values, limit, offset])


def of_source(db: Database, source: str, chosen: Selection) -> list[Memory]:
    """By its exact name."""
    where, values = condition(db, chosen)
    return select(db, f"source = ? and {where}", [source, *values])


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


def by_ids(db: Database, ids: list[str]) -> list[Memory]:
    return select(db, f"id in {LISTED}", [to_sql(ids)])


def by_key_prefixes(db: Database, prefixes: Iterable[str]) -> list[Memory]:
    sql = f"select memories.* from {with_key_prefixes('memories')} and kind = 'note'"
    return list(map(memory_from, db.query(sql, [to_sql(list(prefixes))])))


def linked_by_processing(db: Database, found: list[Memory]) -> list[Memory]:
    """The captures that these memories were made from, and the memories made from these."""
    made = [link for memory in found for link in memory.details.get("processed_into", [])]
    links = f"select 1 from json_each(details, '$.processed_into') where value in {LISTED}"
    where = f"kind = 'raw' and {RARE_KINDS} and exists ({links})"
    captures = select(db, where, [to_sql([f"{memory.kind}:{memory.id}" for memory in found])])
    return captures + by_ids(db, [link.partition(":")[2] for link in made])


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


def any_selected(db: Database, chosen: Selection) -> bool:
    where, values = condition(db, chosen)
    return bool(db.execute(f"select 1 from memories where {where} limit 1", values).fetchone())


def count(db: Database, chosen: Selection) -> int:
    where, values = condition(db, chosen)
    return int(db.execute(f"select count(*) from memories where {where}", values).fetchone()[0])


def counts(db: Database, chosen: Selection, field: str) -> dict[str | None, int]:
    """How many have each value of the field, the most first."""
    field = known_field(db, field)
    where, values = condition(db, chosen)
    if field not in BUILT_IN_FIELDS:
        field, values = (
            "(select value from fields where name = ? and seq = m.seq)",
            [field, *values],
        )
    sql = f"select {field}, count(*) from memories m where {where} group by 1"
    spelled = dict(db.execute(sql, values).fetchall())
    usual = usual_spellings({value: count for value, count in spelled.items() if value})
    times = Counter[str | None]()
    for value, count in spelled.items():
        times[usual.get(folded(value))] += count
    return dict(sorted(times.items(), key=lambda pair: (-pair[1], pair[0] or "")))


def most_salient(db: Database, chosen: Selection, now: datetime, limit: int) -> list[Memory]:
    """In the order of `psyche.priority` within one kind; of equals, the newest first."""
    where, values = condition(db, chosen)
    fading = "90 / (90 + max(0, julianday(?) - julianday(at)))"
    salience = f"coalesce(abs(valence) * arousal, 0) * {fading}"
    order = f"order by confidence desc, {salience} desc, at desc, seq desc limit ?"
    return select(db, f"{where} {order}", [*values, to_sql(now), limit])


class Detected(NamedTuple):
    """What a group of memories shares: the model that read them, and how."""

    model: str
    understood: bool
    language: str | None


def detected(db: Database) -> list[Detected]:
    """By one look into the index for each, since every reader asks."""
    found = []
    for model in _distinct(db, "emotion_model", "true"):
        for understood in (False, True):
            within = "emotion_model = ? and understood = ?"
            languages: list[str | None] = [*_distinct(db, "language", within, model, understood)]
            if db.execute(f"select 1 {_IN_GROUP} limit 1", [model, understood, None]).fetchone():
                languages.append(None)
            found += [Detected(model, understood, language) for language in languages]
    return found


def ids_detected(db: Database, wanted: list[Detected]) -> list[str]:
    return [row[0] for group in wanted for row in db.execute(f"select id {_IN_GROUP}", group)]


def count_detected(db: Database, wanted: list[Detected]) -> int:
    return sum(db.execute(f"select count(*) {_IN_GROUP}", group).fetchone()[0] for group in wanted)


def _distinct(db: Database, column: str, where: str, *values: object) -> list[str]:
    found, sql = [""], f"select min({column}) from memories where {where} and {column} > ?"
    while (value := db.execute(sql, [*values, found[-1]]).fetchone()[0]) is not None:
        found.append(value)
    return found[1:]
