"""A selection as SQL over `memories`, and the fields that it can name."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import AGENT, BUILT_IN_FIELDS, EXPERIENCES
from kernle_nlp.core.selection import Selection, field_named, folded
from kernle_nlp.store import state
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, RARE_KINDS, to_sql

_WRITERS_DAY = "date(substr(at, 1, 19), utc_offset || ' seconds')"
# SQLite's own lower() is quicker than a call into Python, but knows only ASCII.
_FOLDED = "iif(length(value) = length(cast(value as blob)), lower(value), casefold(value))"
_PLAIN_WORDS = re.compile(r"[\w -]{1,100}")  # which JSON writes as they are
_MOST_PATTERNS = 20

_Clause = tuple[Any, ...]  # SQL, then its values


def condition(db: Database, chosen: Selection) -> tuple[str, list[Any]]:
    """What follows `where`, and its values. An unknown epoch or field is an error."""
    clauses = list(_clauses(db, chosen))
    sql = " and ".join(clause[0] for clause in clauses) or "true"
    return sql, [to_sql(value) for clause in clauses for value in clause[1:]]


def fields(db: Database) -> list[str]:
    """Those that some memory has."""
    named = [row[0] for row in db.execute("select distinct name from fields")]
    return [name for name in BUILT_IN_FIELDS if _has(db, name)] + named


def known_field(db: Database, name: str) -> str:
    """As the stack spells it. In an empty stack, any field is as good as another."""
    if _has(db, name) or not db.execute("select 1 from memories limit 1").fetchone():
        return name
    return field_named(name, fields(db))


def spellings(db: Database, name: str, values: Sequence[str | None]) -> list[str]:
    """All the ways in which the stack has these values of a field. A blank one is a None."""
    wanted = set(map(folded, values))
    if name in BUILT_IN_FIELDS:
        found = db.execute(f"select distinct {name} from memories where {name} not null")
    else:
        found = db.execute("select distinct value from fields where name = ?", [name])
    return [spelling for (spelling,) in found if folded(spelling) in wanted]


def _has(db: Database, name: str) -> bool:
    if name in BUILT_IN_FIELDS:
        return bool(db.execute(f"select 1 from memories where {name} not null limit 1").fetchone())
    return bool(db.execute("select 1 from fields where name = ? limit 1", [name]).fetchone())


def _clauses(db: Database, chosen: Selection) -> Iterator[_Clause]:
    if chosen.kinds:
        yield f"kind in ({', '.join('?' * len(chosen.kinds))})", *chosen.kinds
        if not set(chosen.kinds) & set(EXPERIENCES):
            yield (RARE_KINDS,)
    if chosen.has_emotion:
        yield ("(valence is not null or arousal is not null or emotion_tags != '[]')",)
    if chosen.unread:
        yield ("not understood and valence is null",)
    if chosen.pinned:
        yield ("pinned",)
    if chosen.without_replies:
        yield f"not (kind = 'note' and lower(coalesce(speaker, '')) in {LISTED})", [*AGENT]
    if chosen.since:
        yield from _time(">=", chosen.since)
    if chosen.until:
        yield from _time("<=", chosen.until)
    if chosen.epoch is not None:
        yield from _epoch(db, chosen.epoch)
    for column, value in [("subtype", chosen.subtype), ("active", chosen.active)]:
        if value is not None:
            yield f"{column} = ?", value
    for column, bounds in [("valence", chosen.valence_range), ("arousal", chosen.arousal_range)]:
        if bounds:
            yield f"{column} between ? and ?", *bounds
    for column, wanted in [("emotion_tags", chosen.tags), ("tags", chosen.labels)]:
        if wanted:
            yield from _any_of(column, [each.casefold() for each in wanted])
    for name, values in chosen.where.items():
        yield _field(db, name, values)


def _any_of(column: str, wanted: list[str]) -> Iterator[_Clause]:
    if len(wanted) <= _MOST_PATTERNS and all(map(_PLAIN_WORDS.fullmatch, wanted)):
        # Most rows are ruled out by their text, which is quicker than parsing it.
        likely = [f"{column} like ?"] * len(wanted)
        beyond_ascii = f"length({column}) != length(cast({column} as blob))"
        yield f"({' or '.join([*likely, beyond_ascii])})", *(f'%"{each}"%' for each in wanted)
    found = f"select 1 from json_each({column}) where {_FOLDED} in {LISTED}"
    yield f"{column} != '[]' and exists ({found})", wanted


def _time(comparison: str, bound: date) -> Iterator[_Clause]:
    if isinstance(bound, datetime):
        yield f"at {comparison} ?", bound
        return
    # The index knows only UTC, from which the writer's day is less than a day away.
    near = bound.toordinal() + (-1 if comparison == ">=" else 2)
    if 1 <= near <= date.max.toordinal():
        yield f"at {comparison} ?", date.fromordinal(near).isoformat()
    yield f"{_WRITERS_DAY} {comparison} ?", bound.isoformat()


def _epoch(db: Database, id: str) -> Iterator[_Clause]:
    if not (epoch := state.epoch_by_prefix(db, id)):
        raise NotFound(f"no epoch has the id {id!r}", "see `get_epochs()`")
    yield "at >= ?", epoch.started_at
    if epoch.ended_at:
        yield "at < ?", epoch.ended_at


def _field(db: Database, name: str, values: Sequence[str | None]) -> _Clause:
    if name not in BUILT_IN_FIELDS:
        name = known_field(db, name)
    texts, or_none = spellings(db, name, values), None in map(folded, values)
    if name in BUILT_IN_FIELDS:
        return f"({name} in {LISTED}{f' or {name} is null' * or_none})", texts
    having = "select seq from fields where name = ?"
    if or_none:
        return f"seq not in ({having} and value not in {LISTED})", name, texts
    # The plus has SQLite walk the index of times. It would fetch and sort every row with the value.
    return f"+seq in ({having} and value in {LISTED})", name, texts
