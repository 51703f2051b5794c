"""Self-narratives: one active for each type, each replacing the one before."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kernle_nlp.core import checks
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import NARRATIVE_TYPES, Memory, SelfNarrative
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.emotions import with_emotion
from kernle_nlp.memory.stack import OfStack, Stack, Words
from kernle_nlp.memory.writing import add_in_place_of, draft
from kernle_nlp.psyche.themes import NarrativeThemes, narrative_themes
from kernle_nlp.store import memories, state

if TYPE_CHECKING:
    from kernle_nlp.memory.narrative_check import NarrativeCheck


class Narratives(OfStack):
    def narrative_save(
        self, content: str, narrative_type: str = "identity", key_themes: Words = None,
        unresolved_tensions: Words = None, epoch_id: str | None = None,
    ) -> str:  # fmt: skip
        """Save a narrative, which supersedes the last one of its type."""
        chosen = _of_type(checks.choice("narrative type", narrative_type, NARRATIVE_TYPES))
        told: dict[str, Any] = {"themes": key_themes, "tensions": unresolved_tensions}
        if epoch_id:
            told["epoch_id"] = _whole_epoch_id(self._stack, checks.text("the epoch id", epoch_id))
        new = draft(self._stack, "narrative", narrative_type, content, **told)
        new = with_emotion(self._stack, new)
        with self._stack.store.writing() as db:
            chain = memories.newest(db, chosen, limit=1)
            # Time must agree with the chain, even if a clock steps back.
            now = max([self._stack.now(), *(last.at for last in chain)])
            new = replace(new, at=now, written_at=now, updated_at=now)
            for active in memories.newest(db, replace(chosen, active=True)):
                if active not in chain:  # kernle 0.15 may have left an earlier one active
                    memories.revise(db, replace(active, active=False), now)
            if chain:
                add_in_place_of(db, chain[0], new, now)
            else:
                memories.add(db, new)
        return new.id

    def narrative_get_active(self, narrative_type: str = "identity") -> SelfNarrative | None:
        """The current narrative of a type."""
        return next(iter(self.narrative_list(narrative_type)), None)

    def narrative_list(
        self, narrative_type: str | None = None, active_only: bool = True
    ) -> list[SelfNarrative]:
        """Narratives, the latest to be saved or deactivated first."""
        return listed(self._stack, narrative_type, active_only)

    def narrative_themes(self, narrative_type: str | None = None) -> NarrativeThemes:
        """How themes, tensions and tone have moved from version to version."""
        with self._stack.store.reading() as db:
            versions, epochs = memories.in_order(db, _of_type(narrative_type)), state.epochs(db)
        return narrative_themes(
            [as_narrative(self._stack, each) for each in versions], epochs, self._stack.now()
        )

    def narrative_check(self, narrative_type: str = "identity", days: int = 30) -> NarrativeCheck:
        """Hold the active narrative against recent memories."""
        from kernle_nlp.memory.narrative_check import check_narrative  # slow to import

        return check_narrative(self._stack, narrative_type, days)


def listed(stack: Stack, narrative_type: str | None, active_only: bool) -> list[SelfNarrative]:
    """The latest to be saved or deactivated first."""
    found = stack.newest(replace(_of_type(narrative_type), active=active_only or None))
    # To the millisecond, since a revision adds a microsecond where the clock stands still.
    found.sort(key=lambda memory: int(memory.updated_at.timestamp() * 1000), reverse=True)
    return [as_narrative(stack, memory) for memory in found]


def _of_type(narrative_type: str | None) -> Selection:
    if narrative_type is not None:
        checks.choice("narrative type", narrative_type, NARRATIVE_TYPES)
    return Selection(["narrative"], subtype=narrative_type)


def as_narrative(stack: Stack, memory: Memory) -> SelfNarrative:
    return SelfNarrative(
        memory.id,
        stack.name,
        memory.text,
        memory.subtype,
        memory.details.get("epoch_id"),
        memory.details.get("themes", []),
        memory.details.get("tensions", []),
        memory.active,
        memory.supersedes,
        memory.at,
        memory.updated_at,
        memory.emotion,
    )


def _whole_epoch_id(stack: Stack, prefix: str) -> str:
    with stack.store.reading() as db:
        if epoch := state.epoch_by_prefix(db, prefix):
            return epoch.id
    warn(f"no epoch has the id {prefix!r}; it is stored as typed", 3)
    return prefix
