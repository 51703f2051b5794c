"""What was read of each memory's passages, kept beside its vectors, so that it goes with them."""

from collections.abc import Iterator, Mapping, Sequence

from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, to_sql

KIND = "passages/"


def kept(db: Database, kind: str, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    sql = f"""select id, vectors from memories cross join embeddings using (seq)
        where id in {LISTED} and model = ?"""
    return iter(db.execute(sql, [to_sql(list(ids)), KIND + kind]))


def keep(db: Database, kind: str, data: Mapping[str, bytes]) -> None:
    """By the memories' ids."""
    sql = """insert or replace into embeddings (model, seq, vectors)
        select ?, seq, ? from memories where id = ?"""
    db.executemany(sql, [(KIND + kind, own, id) for id, own in data.items()])
