"""Each memory's passages, kept beside its vectors, so that they go when its words do."""

from collections.abc import Iterator, Sequence

from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import to_sql


def kept(db: Database, reading: str, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    sql = """select id, vectors from memories cross join embeddings using (seq)
        where id in (select value from json_each(?)) and model = ?"""
    return iter(db.execute(sql, [to_sql(list(ids)), reading]))


def keep(db: Database, reading: str, id: str, passages: bytes) -> None:
    sql = """insert or replace into embeddings (model, seq, vectors)
        select ?, seq, ? from memories where id = ?"""
    db.execute(sql, [reading, passages, id])


def foreign_share(db: Database) -> float:
    """Of all memories, those that are not in English."""
    sql = "select avg(coalesce(language, 'en') not in ('en', 'und')) from memories"
    return float(db.execute(sql).fetchone()[0] or 0)
