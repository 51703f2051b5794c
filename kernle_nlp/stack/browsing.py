"""Find memories by how they felt."""

from collections.abc import Sequence

from kernle_nlp import checks
from kernle_nlp.errors import InvalidInput
from kernle_nlp.mood.summary import Summary, summarise
from kernle_nlp.records import Memory
from kernle_nlp.stack.stack import Stack, days_before
from kernle_nlp.store import memories

Range = Sequence[float]


def checked_range(name: str, bounds: Range | None) -> tuple[float, float] | None:
    if bounds is None:
        return None
    low, high = map(checks.valence if name == "valence" else checks.arousal, bounds)
    if low > high:
        raise InvalidInput(f"the least {name}, {low}, is above the greatest, {high}; swap them")
    return low, high


def by_emotion(
    stack: Stack, valence: Range | None, arousal: Range | None, tags: list[str] | None, limit: int
) -> list[Memory]:
    chosen = memories.Filter(
        valence=checked_range("valence", valence),
        arousal=checked_range("arousal", arousal),
        emotion_tags=checks.texts("tags", tags),
        felt=True,
    )
    with stack.store.reading() as db:
        return memories.newest(db, chosen, checks.count("limit", limit))


def by_mood(stack: Stack, valence: float, arousal: float, limit: int) -> list[Memory]:
    mood = checks.valence(valence), checks.arousal(arousal)
    with stack.store.reading() as db:
        return memories.closest(db, *mood, checks.count("limit", limit))


def summary(stack: Stack, days: int) -> Summary:
    now = stack.now()
    recent = memories.Filter(
        since=days_before(now, checks.count("days", days, 1)), until=now, felt=True
    )
    with stack.store.reading() as db:
        return summarise(memories.in_order(db, recent))


def captures(stack: Stack, processed: bool | None, limit: int, offset: int) -> list[Memory]:
    chosen = memories.Filter(["raw"], active=None if processed is None else not processed)
    with stack.store.reading() as db:
        return memories.newest(
            db, chosen, checks.count("limit", limit), checks.count("offset", offset)
        )


def by_id(stack: Stack, id: str, kinds: Sequence[str] = ()) -> Memory | None:
    with stack.store.reading() as db:
        return memories.by_prefix(db, id, kinds)
