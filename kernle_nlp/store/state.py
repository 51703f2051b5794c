"""The SQL for an agent's state: drives, epochs, checkpoints, and the backlog behind anxiety."""

from datetime import datetime

from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import Checkpoint, Drive, Epoch
from kernle_nlp.psyche.anxiety import LOW_CONFIDENCE, Backlog
from kernle_nlp.store import rows
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, RARE_KINDS, to_sql

_UP_TO_DOUBLE = "(1 + coalesce(abs(valence) * arousal, 0))"
_BY_LENGTH = "(case when length(text) < 20 then 0.3 when length(text) <= 200 then 0.7 else 1 end)"


def drives(db: Database) -> list[Drive]:
    return rows.records(db, Drive, "drives order by intensity desc, drive_type")


def drive(db: Database, drive_type: str) -> Drive | None:
    return next((found for found in drives(db) if found.drive_type == drive_type), None)


def epochs(db: Database) -> list[Epoch]:
    """The highest number first."""
    return rows.records(db, Epoch, "epochs order by epoch_number desc")


def open_epoch(db: Database) -> Epoch | None:
    return next((epoch for epoch in epochs(db) if epoch.ended_at is None), None)


def epoch_by_prefix(db: Database, prefix: str) -> Epoch | None:
    prefix = prefix.strip().removesuffix("...")
    found = [epoch for epoch in epochs(db) if prefix and epoch.id.startswith(prefix)]
    if len(found) > 1:
        raise NotFound(f"{len(found)} epoch ids begin with {prefix!r}", "give more of it")
    return next(iter(found), None)


def checkpoints(db: Database, limit: int = -1) -> list[Checkpoint]:
    """The newest first."""
    return rows.records(db, Checkpoint, "checkpoints order by at desc, seq desc limit ?", limit)


def last_checkpoint(db: Database) -> Checkpoint | None:
    return next(iter(checkpoints(db, 1)), None)


def add_checkpoint(db: Database, checkpoint: Checkpoint) -> bool:
    return rows.insert(db, "checkpoints", rows.to_row(checkpoint), "(id) do nothing")


def remove(db: Database, ids: list[str]) -> None:
    """Epochs and checkpoints."""
    for table in ("epochs", "checkpoints"):
        db.execute(f"delete from {table} where id in {LISTED}", [to_sql(ids)])


def unreflected(db: Database) -> Backlog:
    return _backlog(db, "kind = 'episode' and lessons = '[]'", _UP_TO_DOUBLE)


def unprocessed(db: Database, cutoff: datetime, old: bool) -> Backlog:
    where = f"kind = 'raw' and {RARE_KINDS} and active and at {'<' if old else '>='} ?"
    return _backlog(db, where, f"{_BY_LENGTH} * {_UP_TO_DOUBLE}", to_sql(cutoff))


def doubtful(db: Database) -> Backlog:
    where = f"kind = 'belief' and {RARE_KINDS} and active and confidence < ?"
    return _backlog(db, where, "1", LOW_CONFIDENCE)


def first_written(db: Database) -> datetime | None:
    row = db.execute("select written_at from memories order by seq limit 1").fetchone()
    return datetime.fromisoformat(row[0]) if row else None


def experiences_after(db: Database, id: str, most: int) -> int:
    """How many episodes and notes were written after this memory, counting up to `most`."""
    later = "seq > (select seq from memories where id = ?) and kind in ('episode', 'note')"
    sql = f"select count(*) from (select 1 from memories where {later} limit ?)"
    return int(db.execute(sql, [id, most]).fetchone()[0])


def _backlog(db: Database, where: str, weight: str, *values: object) -> Backlog:
    # Beside a lone max(), SQLite takes the bare column from the row that has the maximum.
    sql = f"select count(*), total({weight}), max({weight}), seq from memories where {where}"
    count, total, _, seq = db.execute(sql, values).fetchone()
    heaviest = db.execute("select id from memories where seq = ?", [seq]).fetchone()
    return Backlog(count, total, heaviest[0] if heaviest else None)
