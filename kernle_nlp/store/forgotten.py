"""The SQL for what imports remember: their sources, and what the user has forgotten."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from sqlite_utils import Database

from kernle_nlp.records import Forgotten
from kernle_nlp.store import rows
from kernle_nlp.store.memories import WITH_STEM

_COLUMNS = "forgotten.id, forgotten.key, source, digest"


def add(db: Database, record: Forgotten) -> bool:
    return rows.insert(db, "forgotten", rows.to_row(record), "(id) do nothing")


def has_id(db: Database, id: str) -> bool:
    return bool(db.execute("select 1 from forgotten where id = ?", [id]).fetchone())


def has_entry(db: Database, key: str | None, source: str | None, digest: str) -> bool:
    sql = "select 1 from forgotten where key = ? and +source is ? and digest = ?"
    return bool(db.execute(sql, [key, source, digest]).fetchone())


def count(db: Database) -> int:
    return int(db.execute("select count(*) from forgotten").fetchone()[0])


def keys_among(db: Database, keys: Iterable[str | None]) -> set[str]:
    sql = "select key from forgotten where key in (select value from json_each(?))"
    return {row[0] for row in db.execute(sql, [rows.to_sql(list(keys))])}


def by_stems(db: Database, stems: Iterable[str]) -> list[Forgotten]:
    sql = f"select {_COLUMNS} from {WITH_STEM.format('forgotten')}"
    return [Forgotten(*row) for row in db.execute(sql, [rows.to_sql(list(stems))])]


def everything(db: Database) -> Iterator[Forgotten]:
    sql = f"select {_COLUMNS} from forgotten order by rowid"
    return (Forgotten(*row) for row in db.execute(sql))


def move(db: Database, id: str, source: str) -> None:
    db.execute("update forgotten set source = ? where id = ?", [source, id])


def knows_source(db: Database, source: str) -> bool:
    tables = {"memories": "source", "forgotten": "source", "sources": "name"}
    asked = (
        f"select 1 from {table} where {column} = ? limit 1" for table, column in tables.items()
    )
    return any(db.execute(sql, [source]).fetchone() for sql in asked)


def source_times(db: Database, source: str) -> list[datetime]:
    sql = "select at from memories where source = ?"
    return [datetime.fromisoformat(row[0]) for row in db.execute(sql, [source])]


def drop_source(db: Database, source: str) -> None:
    db.execute("delete from forgotten where source = ?", [source])
    db.execute("delete from sources where name = ?", [source])


def source_at(db: Database, path_digest: str) -> str | None:
    """The source that was last imported from this path."""
    row = db.execute("select name from sources where path_digest = ?", [path_digest]).fetchone()
    return row[0] if row else None


def set_source_at(db: Database, path_digest: str, source: str) -> None:
    db.execute("insert or replace into sources values (?, ?)", [path_digest, source])
