"""The SQL behind memory anxiety: sums over every record that awaits attention."""

from datetime import datetime

from kernle_nlp.psyche.anxiety import LOW_CONFIDENCE, Backlog
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import to_sql
from kernle_nlp.store.selecting import RARE_KINDS

_UP_TO_DOUBLE = "(1 + coalesce(abs(valence) * arousal, 0))"
_BY_LENGTH = "(case when length(text) < 20 then 0.3 when length(text) <= 200 then 0.7 else 1 end)"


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
