"""Beliefs, each held with a confidence."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import BELIEF_TYPES, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.memories import add_in_place_of, draft
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories


def add(stack: Stack, beliefs: list[dict[str, Any]]) -> list[str]:
    """All or none."""
    drafts = [_draft(stack, **belief) for belief in beliefs]
    with stack.store.writing() as db:
        for belief in drafts:
            memories.add(db, belief)
    return [belief.id for belief in drafts]


def supersede(stack: Stack, id: str, statement: str, confidence: float, reason: str | None) -> str:
    new = _draft(stack, statement, confidence=confidence, reason=reason)
    with stack.store.changing() as db:
        old = memories.required(db, id, ["belief"])
        if not old.active:
            raise InvalidInput(f"the belief {id} was already replaced", "see `list_beliefs()`")
        add_in_place_of(db, old, replace(new, subtype=old.subtype), new.at)
    return new.id


def listed(stack: Stack, active_only: bool = True) -> list[Memory]:
    """The newest first."""
    with stack.store.reading() as db:
        return memories.newest(db, Selection(["belief"], active=active_only or None))


def most_confident(stack: Stack, limit: int) -> list[Memory]:
    ranked = sorted(listed(stack), key=lambda belief: -(belief.confidence or 0))
    return ranked[: checks.count("limit", limit)]


def _draft(
    stack: Stack,
    statement: str,
    type: str = "fact",
    confidence: float = 0.8,
    foundational: bool = False,
    **details: Any,
) -> Memory:
    """`foundational` shields a belief from kernle 0.15's decay. Here none decays."""
    kind = checks.choice("belief type", type, BELIEF_TYPES)
    belief = draft(stack, "belief", kind, statement, **details)
    return replace(belief, confidence=checks.number("confidence", confidence))
