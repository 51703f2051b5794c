"""List and count memories."""

from collections.abc import Sequence
from dataclasses import replace

from kernle_nlp import checks
from kernle_nlp.mood.summary import Summary, summarise
from kernle_nlp.records import EXPERIENCES, Memory
from kernle_nlp.selection import Selection
from kernle_nlp.stack.stack import Stack, days_before
from kernle_nlp.store import memories


def listed(stack: Stack, chosen: Selection, limit: int | None, offset: int = 0) -> list[Memory]:
    most = -1 if limit is None else checks.count("limit", limit)
    with stack.store.reading() as db:
        return memories.newest(db, chosen, most, checks.count("offset", offset))


def counts(stack: Stack, chosen: Selection, field: str) -> dict[str | None, int]:
    with stack.store.reading() as db:
        return memories.counts(db, chosen, checks.text("the field", field))


def by_emotion(stack: Stack, chosen: Selection, limit: int) -> list[Memory]:
    felt = replace(chosen.among(EXPERIENCES), felt=True)
    return listed(stack, felt, checks.count("limit", limit))


def by_mood(
    stack: Stack, chosen: Selection, valence: float, arousal: float, limit: int
) -> list[Memory]:
    mood = checks.valence(valence), checks.arousal(arousal)
    with stack.store.reading() as db:
        return memories.closest(db, chosen.among(EXPERIENCES), *mood, checks.count("limit", limit))


def summary(stack: Stack, chosen: Selection, days: int) -> Summary:
    """A selection's own dates or epoch take the place of the past days."""
    days, chosen = checks.count("days", days, 1), chosen.among(EXPERIENCES)
    if not (chosen.since or chosen.until or chosen.epoch):
        now = stack.now()
        chosen = replace(chosen, since=days_before(now, days), until=now)
    with stack.store.reading() as db:
        found = summarise(memories.in_order(db, replace(chosen, felt=True)))
        found["left_out"] = memories.count(db, replace(chosen, unread=True))
    return found


def captures(stack: Stack, processed: bool | None, limit: int, offset: int) -> list[Memory]:
    chosen = Selection(["raw"], active=None if processed is None else not processed)
    with stack.store.reading() as db:
        return memories.newest(
            db, chosen, checks.count("limit", limit), checks.count("offset", offset)
        )


def by_id(stack: Stack, id: str, kinds: Sequence[str] = ()) -> Memory | None:
    with stack.store.reading() as db:
        return memories.by_prefix(db, id, kinds)
