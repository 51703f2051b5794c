"""The SQL behind recall: full-text scores, vectors, and the facts that ranking needs."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from kernle_nlp.records import EXPERIENCES, Memory
from kernle_nlp.selection import Selection
from kernle_nlp.store.connection import Store
from kernle_nlp.store.rows import memory_from, to_sql
from kernle_nlp.store.selecting import RARE_KINDS, condition


def index_words(store: Store) -> None:
    """Bring the full-text index up to date. Readers do this, so that writing stays quick."""
    pending = "from memories where seq > (select words_up_to from marks)"
    with store.reading() as db:
        if not db.execute(f"select 1 {pending} limit 1").fetchone():
            return
    with store.writing() as db:
        columns = "text, outcome, lessons"
        db.execute(f"insert into words (rowid, {columns}) select seq, {columns} {pending}")
        db.execute(
            f"update marks set words_up_to = coalesce((select max(seq) {pending}), words_up_to)"
        )


def any_of(words: Sequence[str]) -> str:
    """An FTS5 query in which every word is only text."""
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)


def mentioned_since(db: Database, words: Sequence[str], since: datetime) -> bool:
    """Whether an episode or note from that time on has any of the words."""
    where, values = condition(db, Selection(EXPERIENCES, since))
    first = f"select min(seq) from memories indexed by memories_by_time where {where}"
    sql = (
        "select 1 from words cross join memories on seq = words.rowid "
        f"where words match ? and words.rowid >= ({first}) and {where} limit 1"
    )
    return bool(words and db.execute(sql, [any_of(words), *values, *values]).fetchone())


def version(db: Database) -> tuple[int, int]:
    """How many edits and removals there have been, and the last memory's number."""
    sql = "select edits, (select coalesce(max(seq), 0) from memories) from marks"
    edits, last = db.execute(sql).fetchone()
    return edits, last


def facts(db: Database, after: int) -> list[tuple[Any, ...]]:
    """Number, kind, time, when it was replaced, date only, success, valence, arousal and tags."""
    successor = (
        f"select min(at) from memories where {RARE_KINDS} and kind = m.kind and supersedes = m.id"
    )
    return db.execute(
        f"""select seq, kind, substr(at, 1, 26),
            case when not active then substr(coalesce(({successor}), updated_at), 1, 26) end,
            date_only, kind = 'episode' and subtype = 'success', valence, arousal, emotion_tags
        from memories m where seq > ? and kind != 'raw' order by seq""",
        [after],
    ).fetchall()


def by_numbers(db: Database, numbers: list[int]) -> dict[int, Memory]:
    sql = "select * from memories where seq in (select value from json_each(?))"
    return {row["seq"]: memory_from(row) for row in db.query(sql, [to_sql(numbers)])}


def unembedded(db: Database, model: str, after: int, last: int) -> list[int]:
    sql = """select seq from memories m where seq > ? and seq <= ? and kind != 'raw'
        and not exists (select 1 from embeddings where seq = m.seq and model = ?)"""
    return [row[0] for row in db.execute(sql, [after, last, model])]


def add_vectors(db: Database, model: str, number: int, vectors: bytes) -> None:
    db.execute("insert or ignore into embeddings values (?, ?, ?)", [model, number, vectors])


def vectors(db: Database, model: str, after: int, last: int) -> Iterator[tuple[int, bytes]]:
    sql = (
        "select seq, vectors from embeddings where seq > ? and seq <= ? and model = ? order by seq"
    )
    return iter(db.execute(sql, [after, last, model]))


def frequency(db: Database, word: str, most: int) -> int:
    """How many memories have the word, counting up to `most`."""
    sql = "select count(*) from (select 1 from words where words match ? limit ?)"
    return int(db.execute(sql, [any_of([word]), most]).fetchone()[0])


def word_scores(
    db: Database, words: Sequence[str], among: list[int] | None, bounds: list[int], most: int
) -> list[tuple[int, float]]:
    """Numbers and BM25 scores of the latest memories that have any of the words."""
    # The plus keeps SQLite from running the whole match once for each number.
    only = "" if among is None else "and +rowid in (select value from json_each(:among))"
    sql = f"select rowid, -bm25(words) from words where words match :query {only}"
    sql += " and rowid between :first and :last"
    values: dict[str, Any] = {"query": any_of(words), "among": to_sql(among), "most": most}
    values |= {"first": bounds[0], "last": bounds[1]}
    return db.execute(f"{sql} order by rowid desc limit :most", values).fetchall() if words else []
