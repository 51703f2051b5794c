"""The SQL for which model detected what."""

from typing import NamedTuple

from kernle_nlp.store.database import Database

_IN_GROUP = "from memories where emotion_model = ? and understood = ? and language is ?"


class Group(NamedTuple):
    model: str
    understood: bool
    language: str | None


def groups(db: Database) -> list[Group]:
    """By one look into the index for each, since every reader asks."""
    found = []
    for model in _distinct(db, "emotion_model", "true"):
        for understood in (False, True):
            within = "emotion_model = ? and understood = ?"
            languages: list[str | None] = [*_distinct(db, "language", within, model, understood)]
            if db.execute(f"select 1 {_IN_GROUP} limit 1", [model, understood, None]).fetchone():
                languages.append(None)
            found += [Group(model, understood, language) for language in languages]
    return found


def ids(db: Database, wanted: list[Group]) -> list[str]:
    return [row[0] for group in wanted for row in db.execute(f"select id {_IN_GROUP}", group)]


def count(db: Database, wanted: list[Group]) -> int:
    return sum(db.execute(f"select count(*) {_IN_GROUP}", group).fetchone()[0] for group in wanted)


def _distinct(db: Database, column: str, where: str, *values: object) -> list[str]:
    found, sql = [""], f"select min({column}) from memories where {where} and {column} > ?"
    while (value := db.execute(sql, [*values, found[-1]]).fetchone()[0]) is not None:
        found.append(value)
    return found[1:]
