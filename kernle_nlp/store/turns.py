"""The SQL for the turns of a conversation between a user and an agent."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core.records import Memory, has_both_sides, users_among
from kernle_nlp.core.selection import Selection
from kernle_nlp.store import memories, passages
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, to_sql
from kernle_nlp.store.selecting import condition

_READ = (
    f"select vectors from embeddings where seq = memories.seq and model = '{passages.KIND}' || ?"
)


def speakers(db: Database) -> set[str | None]:
    found = db.execute("select distinct speaker from memories where speaker not null")
    return {speaker for (speaker,) in found}


def whose_mood(db: Database, chosen: Selection) -> Selection:
    """A conversation's mood is the user's, unless the selection says whose it should be."""
    is_users = not chosen.names_speaker and has_both_sides(speakers(db))
    return replace(chosen, without_replies=is_users)


def has_user(db: Database, chosen: Selection) -> bool:
    where, values = _of_user(db, chosen)
    return bool(memories.select(db, f"speaker not null and {where} limit 1", values))


def unread_of_user(db: Database, chosen: Selection, reading: str, limit: int) -> list[Memory]:
    """The newest that have no such reading yet."""
    where, values = _of_user(db, chosen)
    sql = f"{where} and not exists ({_READ}) order by at desc, seq desc limit ?"
    return memories.select(db, sql, [*values, reading, limit])


def read_of_user(db: Database, chosen: Selection, reading: str) -> list[tuple[str, str, bytes]]:
    """Each id with its opening and its reading, the newest first."""
    where, values = _of_user(db, chosen)
    sql = f"""select id, substr(text, 1, 500), ({_READ}) as found from memories
        where {where} and found not null order by at desc, seq desc"""
    return db.execute(sql, [reading, *values]).fetchall()


def _of_user(db: Database, chosen: Selection) -> tuple[str, list[Any]]:
    where, values = condition(db, chosen)
    own = f"kind = 'note' and +speaker in {LISTED}"
    return f"{where} and {own}", [*values, to_sql([*users_among(speakers(db))])]
