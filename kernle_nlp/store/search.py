"""The SQL behind recall: full-text scores, vectors, and the facts that ranking needs."""

from collections.abc import Sequence
from datetime import datetime

from sqlite_utils import Database

from kernle_nlp.store.memories import Filter


def any_of(words: Sequence[str]) -> str:
    """An FTS5 query in which every word is only text."""
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)


def mentioned_since(db: Database, words: Sequence[str], since: datetime) -> bool:
    """Whether an episode or note from that time on has any of the words."""
    where, values = Filter(since=since).sql()
    first = f"select min(seq) from memories indexed by memories_by_time where {where}"
    sql = (
        "select 1 from words cross join memories on seq = words.rowid "
        f"where words match ? and words.rowid >= ({first}) and {where} limit 1"
    )
    return bool(words and db.execute(sql, [any_of(words), *values, *values]).fetchone())
