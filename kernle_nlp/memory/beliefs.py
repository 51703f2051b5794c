"""Beliefs, each held with a confidence."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import BELIEF_TYPES, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.stack import OfStack, Stack, Words
from kernle_nlp.memory.writing import add_in_place_of, draft
from kernle_nlp.store import memories
from kernle_nlp.upgrade import kernle_015_shapes as compat


class Beliefs(OfStack):
    def belief(
        self, statement: str, type: str = "fact", confidence: float = 0.8,
        foundational: bool = False, context: str | None = None, context_tags: Words = None,
        source: str | None = None, derived_from: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """Add a belief."""
        fields = {"statement": statement, "type": type, "confidence": confidence}
        origin = {"source": source, "derived_from": derived_from, "source_type": source_type}
        scope = {"context": context, "context_tags": context_tags}
        return self.beliefs_batch([{**fields, **origin, **scope}])[0]

    def beliefs_batch(self, beliefs: list[dict[str, Any]]) -> list[str]:
        """Add several, each a dict of `belief`'s arguments: all of them, or none."""
        compat.warn_if_unsupported(derived_from=any(each.get("derived_from") for each in beliefs))
        drafts = [_draft(self._stack, **belief) for belief in beliefs]
        with self._stack.store.writing() as db:
            for belief in drafts:
                memories.add(db, belief)
        return [belief.id for belief in drafts]

    def supersede_belief(
        self, old_id: str, new_statement: str, confidence: float = 0.8, reason: str | None = None
    ) -> str:
        """Replace a belief, and keep the old one as history."""
        new = _draft(self._stack, new_statement, confidence=confidence, reason=reason)
        with self._stack.store.changing() as db:
            old = memories.required(db, old_id, ["belief"])
            if not old.active:
                raise InvalidInput(
                    f"the belief {old_id} was already replaced", "see `list_beliefs()`"
                )
            add_in_place_of(db, old, replace(new, subtype=old.subtype), new.at)
        return new.id

    def load_beliefs(self, limit: int = 20) -> list[dict[str, Any]]:
        """Active beliefs, the most confident first."""
        active = self._stack.newest(Selection(["belief"], active=True))
        ranked = sorted(active, key=lambda belief: -(belief.confidence or 0))
        return list(map(compat.belief, ranked[: checks.count("limit", limit)]))

    def list_beliefs(self, active_only: bool = True) -> list[dict[str, Any]]:
        """Beliefs with their history, the newest first."""
        chosen = Selection(["belief"], active=active_only or None)
        return compat.belief_listing(self._stack.newest(chosen))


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
