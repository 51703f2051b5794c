"""The SQL for the sources that imports came from."""

from datetime import datetime

from kernle_nlp.store.database import Database


def exists(db: Database, source: str) -> bool:
    tables = {"memories": "source", "forgotten": "source", "sources": "name"}
    asked = (
        f"select 1 from {table} where {column} = ? limit 1" for table, column in tables.items()
    )
    return any(db.execute(sql, [source]).fetchone() for sql in asked)


def times(db: Database, source: str) -> list[datetime]:
    sql = "select at from memories where source = ?"
    return [datetime.fromisoformat(row[0]) for row in db.execute(sql, [source])]


def drop(db: Database, source: str) -> None:
    """All that is remembered of it besides its memories, so that it can be imported anew."""
    db.execute("delete from forgotten where source = ?", [source])
    db.execute("delete from sources where name = ?", [source])


def last_at(db: Database, path_digest: str) -> str | None:
    """The source that was last imported from this path."""
    row = db.execute("select name from sources where path_digest = ?", [path_digest]).fetchone()
    return row[0] if row else None


def set_last_at(db: Database, path_digest: str, source: str) -> None:
    db.execute("insert or replace into sources values (?, ?)", [path_digest, source])
