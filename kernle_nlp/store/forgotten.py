"""The SQL for what the user has forgotten, which no import may bring back."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from kernle_nlp.core.records import Forgotten
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import MESSAGE_KEYS, digest
from kernle_nlp.store.memories import with_key_prefixes
from kernle_nlp.store.rows import LISTED, records, to_sql

_IS_MESSAGE = " or ".join(f"key glob '{start}*'" for start in MESSAGE_KEYS)


def undo_source(db: Database, source: str, now: datetime) -> None:
    """Its file may be imported anew, so its entries are now known only by their ids."""
    source = digest(source)
    sql = "update forgotten set key = null, digest = null, likeness = null where source = ?"
    db.execute(f"{sql} and not ({_IS_MESSAGE})", [source])
    # Later than the last time even if the clock stands, so that it covers what was imported since.
    last = db.execute("select max(undone_at) from forgotten where source = ?", [source]).fetchone()
    now = max(now, datetime.fromisoformat(last[0]) + timedelta(seconds=1)) if last[0] else now
    sql = "update forgotten set undone_at = ? where source = ? and undone_at is null"
    db.execute(sql, [to_sql(now), source])


def by_id(db: Database, id_digest: str) -> Forgotten | None:
    return next(iter(records(db, Forgotten, "forgotten where id = ?", id_digest)), None)


def of_entry(db: Database, key: str | None, text_digest: str) -> list[Forgotten]:
    return records(db, Forgotten, "forgotten where key = ? and +digest = ?", key, text_digest)


def count(db: Database) -> int:
    return int(db.execute("select count(*) from forgotten").fetchone()[0])


def by_key_prefixes(db: Database, prefixes: Iterable[str]) -> list[Forgotten]:
    return records(db, Forgotten, with_key_prefixes("forgotten"), to_sql(list(prefixes)))


def by_digests(db: Database, digests: Iterable[str]) -> list[Forgotten]:
    return records(db, Forgotten, f"forgotten where digest in {LISTED}", to_sql(list(digests)))


def entries_of(db: Database, source_digest: str) -> list[Forgotten]:
    return records(db, Forgotten, "forgotten where source = ? and key not null", source_digest)


def everything(db: Database) -> list[Forgotten]:
    return records(db, Forgotten, "forgotten order by rowid")
