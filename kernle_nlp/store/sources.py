"""The SQL for the sources that imports came from. Only a memory holds its source's name."""

from datetime import datetime

from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import digest

# The sources that the migration to format 2 gives to imports, by the prefix of their keys.
UNNAMED = {
    "daylio": "earlier Daylio import",
    "jrnl": "earlier jrnl import",
    "daily": "earlier daily notes import",
    "dayone": "earlier Day One import",
    "table": "earlier table import",
}


def names(db: Database) -> dict[str, str]:
    """Of those that have a memory, by their digests."""
    found = db.execute("select distinct source from memories where source not null")
    return {digest(name): name for (name,) in found}


def has_traces(db: Database, name: str) -> bool:
    """Whether something was forgotten from it since its import was last undone."""
    sql = "select 1 from forgotten where source = ? and undone_at is null limit 1"
    return bool(db.execute(sql, [digest(name)]).fetchone())


def clock_times(db: Database, name: str) -> list[datetime]:
    """Of its memories, as their writers' clocks showed them."""
    clock = "datetime(substr(at, 1, 19), utc_offset || ' seconds')"
    sql = f"select {clock} from memories where source = ?"
    return [datetime.fromisoformat(row[0]) for row in db.execute(sql, [name])]


def last_at(db: Database, path_digest: str) -> str | None:
    """The digest of the source that was last imported from this path."""
    row = db.execute("select source from paths where digest = ?", [path_digest]).fetchone()
    return row[0] if row else None


def set_last_at(db: Database, path_digest: str, name: str) -> None:
    db.execute("insert or replace into paths values (?, ?)", [path_digest, digest(name)])


def drop_paths(db: Database, name: str) -> None:
    db.execute("delete from paths where source = ?", [digest(name)])


def may_hold_earlier(db: Database) -> bool:
    """Whether an earlier release may have read some of it: it was migrated, or took a backup."""
    return bool(db.execute("select may_hold_earlier from marks").fetchone()[0])


def note_backup(db: Database) -> None:
    """Even today's export may be of a stack that was migrated."""
    db.execute("update marks set may_hold_earlier = 1")
