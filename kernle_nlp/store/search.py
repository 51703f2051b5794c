"""The SQL behind recall: vectors, and the facts that ranking needs."""

from datetime import datetime
from typing import Any, NamedTuple

from kernle_nlp.core.records import Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, memory_from, to_sql
from kernle_nlp.store.selecting import condition


class Facts(NamedTuple):
    """A row of `_FACTS`. There may be millions, so it is a tuple."""

    number: int
    kind: str
    active: bool
    at: str  # in UTC
    day: int  # the writer's, as an ordinal
    date_only: bool
    succeeded: bool
    valence: float | None
    arousal: float | None
    unread: bool
    language: str | None
    speaker: str | None
    opening: str


_FACTS = """select seq, kind, active, substr(at, 1, 26),
    cast(julianday(substr(at, 1, 19), utc_offset || ' seconds') - 1721424.5 as integer),
    date_only, kind = 'episode' and subtype = 'success', valence, arousal,
    not understood and valence is null, language, speaker, substr(text || ' ' || outcome, 1, 1000)
    from memories where kind != 'raw'"""


def facts_between(db: Database, first: int, last: int) -> list[Facts]:
    sql = f"{_FACTS} and seq between ? and ? order by seq"
    return list(map(Facts._make, db.execute(sql, [first, last])))


def facts_of(db: Database, numbers: list[int]) -> list[Facts]:
    return list(map(Facts._make, db.execute(f"{_FACTS} and seq in {LISTED}", [to_sql(numbers)])))


def selected(db: Database, chosen: Selection) -> str:
    """The numbers, with commas between: far quicker than a row for each."""
    return _numbers(db, *condition(db, chosen))


def with_ids(db: Database, ids: list[str]) -> str:
    return _numbers(db, f"id in {LISTED}", [to_sql(ids)])


def replaced_after(db: Database, happened: Selection, moment: datetime) -> str:
    """The memories that no longer stand, but that nothing of what had happened had replaced."""
    where, values = condition(db, happened)
    outdated = f"""with recursive earlier (id) as (
            select supersedes from memories where supersedes not null and {where}
            union select supersedes from earlier join memories using (id) where supersedes not null
        ) select id from earlier"""
    # Of a replacement that was forgotten, only the time of writing is left.
    stood = "updated_at > ? or exists (select 1 from memories where supersedes = m.id)"
    sql = f"not active and kind != 'raw' and ({stood}) and id not in ({outdated})"
    return _numbers(db, sql, [to_sql(moment), *values])


def _numbers(db: Database, where: str, values: list[Any]) -> str:
    sql = f"select coalesce(group_concat(seq), '') from memories m where {where}"
    return str(db.execute(sql, values).fetchone()[0])


def by_numbers(db: Database, numbers: list[int]) -> dict[int, Memory]:
    sql = f"select * from memories where seq in {LISTED}"
    return {row["seq"]: memory_from(row) for row in db.query(sql, [to_sql(numbers)])}


def add_vectors(db: Database, model: str, number: int, vectors: bytes) -> None:
    db.execute("insert or ignore into embeddings values (?, ?, ?)", [model, number, vectors])


def vectors(db: Database, model: str, numbers: list[int]) -> dict[int, bytes]:
    sql = f"select seq, vectors from embeddings where model = ? and seq in {LISTED}"
    return dict(db.execute(sql, [model, to_sql(numbers)]).fetchall())


def saved_block(db: Database, name: str, number: int) -> bytes | None:
    row = db.execute("select data from blocks where number = ? and name = ?", [number, name])
    return next((data for (data,) in row.fetchall()), None)


def save_block(db: Database, name: str, number: int, data: bytes) -> None:
    db.execute("insert or replace into blocks values (?, ?, ?)", [number, name, data])
