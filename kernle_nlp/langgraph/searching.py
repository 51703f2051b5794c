"""One search over several namespaces' stacks."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from langgraph.store.base import MatchCondition

from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import Memory
from kernle_nlp.langgraph import items
from kernle_nlp.memory.recall.hits import Hit
from kernle_nlp.memory.recall.question import searched_words
from kernle_nlp.memory.recall.ranking import MOOD_WEIGHT
from kernle_nlp.memory.recalling import Mood, recall, unless_blank
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import word_index
from kernle_nlp.text.words import shared_words

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def has_fields(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(_fits(_field(value, name), each) for name, each in wanted.items())


def _field(value: Any, path: str) -> Any:
    """A path such as "content.city" reaches into a dict, unless a key has that very name."""
    if not isinstance(value, Mapping):
        return None
    first, dot, rest = path.partition(".")
    return _field(value.get(first), rest) if dot and path not in value else value.get(path)


def _fits(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_compares(value, name, other) for name, other in wanted.items())
        return isinstance(value, dict) and has_fields(value, wanted)
    if isinstance(wanted, list | tuple):
        same_length = isinstance(value, list) and len(value) == len(wanted)
        return same_length and all(map(_fits, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, other: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](value, other))
    if name not in _ORDERS:
        raise InvalidInput(f"unknown operator {name!r}", f"use {', '.join(_EQUALITIES | _ORDERS)}")
    try:
        return bool(_ORDERS[name](float(value), float(other)))
    except (TypeError, ValueError):  # two texts, such as dates, still have an order
        return isinstance(value, str) and isinstance(other, str) and _ORDERS[name](value, other)


def meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    path = condition.path
    if len(namespace) < len(path):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(path)
    return all(
        wanted in ("*", label) for wanted, label in zip(path, namespace[start:], strict=False)
    )


Scored = tuple[Memory, float | None]

_RANKED_TOGETHER = 50  # so that a score doesn't depend on the page
_FOR_MOOD, _FOR_WORDS = 0.25, 0.1  # the most that each adds to a cosine
_LEAD = 0.01


@dataclass(frozen=True)
class Search:
    query: str | None
    filter: dict[str, Any] | None
    mood: Mood = None
    mode: str = "congruent"
    min_similarity: float | None = None

    def first(self, stacks: list[Stack], count: int) -> list[Scored]:
        """As in LangGraph's own stores, the items that aren't searched come last, with no score."""
        ranks = self._has_query or (self.mode != "neutral" and self._heeds_mood)
        found, rest = list[Scored](), []
        for stack in stacks:
            wanted = items.UNSEARCHED if ranks else None
            if self.filter:
                listed = items.listed(stack)
                fitting = [n for n in listed if has_fields(items.value_of(n), self.filter)]
                rest += [note for note in fitting if wanted in (None, note.subtype)][:count]
            else:
                rest += items.listed(stack, count, wanted)
            if ranks:
                ids = [item.id for item in fitting] if self.filter else None
                found += self._scored(stack, ids, count)
        found.sort(key=lambda each: -(each[1] or 0))
        # Repair offers nothing that it has not read.
        if self.mode != "repair" and not (self._has_query and self.min_similarity is not None):
            rest.sort(key=lambda item: item.updated_at, reverse=True)
            found += [(item, None) for item in rest]
        return found[:count]

    @property
    def _has_query(self) -> bool:
        return bool(unless_blank(self.query))

    @property
    def _heeds_mood(self) -> bool:
        return self.mood is not None or self.mode != "congruent"

    def _scored(self, stack: Stack, ids: list[str] | None, count: int) -> list[Scored]:
        """Recall's scores can't be compared between stacks, so these are made from cosines."""
        limit = count if self.mode == "repair" else max(count, _RANKED_TOGETHER)  # it reads each
        found = recall(
            stack, replace(items.ITEMS, subtype=items.SEARCHED), self.query, self.mood, self.mode,
            limit, min_similarity=self.min_similarity, ids=ids,
        )  # fmt: skip
        scores = {hit.id: self._score(hit) for hit in found}
        if len(found) > 1 and found[0].parts.latest:  # callers sort by score, and want what holds
            best, *others = scores.values()
            scores[found[0].id] = max(best, max(others) + _LEAD)
        notes = filter(items.is_item, stack.by_ids(list(scores)))
        return [(note, round(scores[note.id], 4)) for note in notes]

    def _score(self, hit: Hit) -> float:
        if not self._has_query:
            return hit.parts.mood
        words = shared_words(searched_words(self.query or ""), word_index.folded(hit.passage))
        if hit.similarity is None:
            return words
        mood = _FOR_MOOD * hit.parts.mood / MOOD_WEIGHT if self._heeds_mood else 0
        return hit.similarity + _FOR_WORDS * words + mood
