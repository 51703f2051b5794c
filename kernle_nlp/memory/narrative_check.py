"""`narrative check`: hold the active narrative against recent experience."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import known_mean
from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import EXPERIENCES, Memory, SelfNarrative, StoredEmotion
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory import narratives
from kernle_nlp.memory.recall import matching
from kernle_nlp.memory.recall.matching import Meanings
from kernle_nlp.memory.recall.question import searched_words
from kernle_nlp.memory.stack import Stack, days_before
from kernle_nlp.psyche.anxiety import drift
from kernle_nlp.store import memories, word_index
from kernle_nlp.text.words import content_words

# Cosines: from these up, a memory bears on a topic, and two memories are about the same thing.
BEARS_ON = 0.3
_ALIKE = 0.35
_RECURRING = 3
_MEMORIES_SHOWN = 5
_NAME_WORDS = 3
_WORD_SLOTS = 4096

# Grouping compares every pair, so it looks at this many of the latest uncovered memories.
_MOST_GROUPED = 2000


@dataclass(frozen=True)
class Evidence:
    id: str
    at: datetime
    text: str
    emotion: StoredEmotion


@dataclass(frozen=True)
class Topic:
    """How many recent memories bear on it, their mean feeling, and the closest few."""

    name: str
    count: int
    valence: float | None
    arousal: float | None
    memories: list[Evidence]


@dataclass(frozen=True)
class NarrativeCheck:
    narrative_id: str
    memories: int
    themes: list[Topic]
    tensions: list[Topic]
    unlived_themes: list[str]
    unmentioned: list[Topic]
    drift: float


def _topic(name: str, memories: list[Memory]) -> Topic:
    return Topic(
        name,
        len(memories),
        known_mean(memory.emotion.valence for memory in memories),
        known_mean(memory.emotion.arousal for memory in memories),
        [Evidence(m.id, m.at, m.account, m.emotion) for m in memories[:_MEMORIES_SHOWN]],
    )


def recurring(memories: list[Memory], vectors: NDArray[np.float32]) -> list[Topic]:
    """Groups of alike memories, the largest first, each named by its commonest words."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    alike = unit @ unit.T >= _ALIKE
    sizes, topics = alike.sum(axis=1), []
    while sizes.max(initial=0) >= _RECURRING:
        members = np.flatnonzero(alike[sizes.argmax()])
        group = [memories[member] for member in members]
        words = Counter(word for memory in group for word in content_words(memory.account))
        common = [word for word, count in words.most_common(_NAME_WORDS) if count > 1]
        topics.append(_topic(", ".join(common) or group[0].text[:40], group))
        sizes -= alike[:, members].sum(axis=1)
        alike[:, members], sizes[members] = False, 0
    return topics


def _word_vector(text: str) -> NDArray[np.float32]:
    """Stands in for an embedding when there is no embedder."""
    vector = np.zeros(_WORD_SLOTS, np.float32)
    vector[[zlib.crc32(word.encode()) % _WORD_SLOTS for word in content_words(text)]] = 1
    return vector / np.float32(max(1, vector.sum()) ** 0.5)


def check_narrative(stack: Stack, narrative_type: str, days: int) -> NarrativeCheck:
    now, index = stack.now(), stack.index
    window = Selection(
        EXPERIENCES, since=days_before(now, checks.count("days", days, 1)), until=now
    )
    if not (active := narratives.listed(stack, narrative_type, active_only=True)):
        raise NotFound(f"no {narrative_type} narrative is active", "use `narrative_save()`")
    narrative = active[0]
    with index.current():
        word_index.catch_up(stack.store)
        allowed = index.selected(window)
        recent = index.memories(np.flatnonzero(allowed)[::-1])
        folder = stack.embedder_folder
        embedder = matching.embedder_of(index, folder) if recent else None
        meanings = matching.meanings_for(index, allowed, embedder, folder) if embedder else None

        def bearing_on(text: str) -> dict[int, Memory]:
            """The closest first, whether by meaning or by a shared word."""
            if not recent:
                return {}
            words = searched_words(text) if content_words(text) else []
            close = matching.word_scores(index, words, allowed) > 0
            closeness = close * BEARS_ON
            if meanings:
                cosines = meanings.cosines(text)
                close, closeness = close | (cosines >= BEARS_ON), closeness + cosines
            return {p: recent[p] for p in sorted(recent, key=lambda p: -closeness[p]) if close[p]}

        named = {n: bearing_on(n) for n in (*narrative.key_themes, *narrative.unresolved_tensions)}
        covered = set().union(*named.values())
        rest = [number for number in recent if number not in covered][:_MOST_GROUPED]
        unmentioned = _unmentioned(meanings, narrative, {n: recent[n] for n in rest})
    themes, tensions = (
        [_topic(name, list(named[name].values())) for name in names]
        for names in (narrative.key_themes, narrative.unresolved_tensions)
    )
    unlived = [theme.name for theme in themes if not theme.count]
    looked_at = len(covered) + len(rest)
    share = sum(topic.count for topic in unmentioned) / max(1, looked_at)
    lived = [theme.name for theme in themes if theme.count]
    _keep(stack, narrative.id, {"at": now.isoformat(), "lived": lived, "unmentioned": share})
    drifted = round(drift(len(unlived), len(themes), share), 3) if recent else 0.0
    return NarrativeCheck(
        narrative.id, len(recent), themes, tensions, unlived, unmentioned, drifted
    )


def _unmentioned(
    meanings: Meanings | None, narrative: SelfNarrative, rest: dict[int, Memory]
) -> list[Topic]:
    if not rest:
        return []
    if meanings:
        vectors = np.array([meanings.vectors.passages(number).mean(axis=0) for number in rest])
        story = meanings.embedder.embed([narrative.content])[0]
    else:
        vectors = np.array([_word_vector(memory.account) for memory in rest.values()])
        story = _word_vector(narrative.content)[None]
    apart = (vectors @ story.T).max(axis=1) < BEARS_ON
    return recurring(list(compress(rest.values(), apart)), vectors[apart])


def _keep(stack: Stack, id: str, finding: dict[str, object]) -> None:
    """Anxiety reads this, so that it needs no embedder itself."""
    with stack.store.caching() as db:
        if narrative := memories.by_id(db, id):
            memories.save(db, replace(narrative, details=narrative.details | {"check": finding}))
