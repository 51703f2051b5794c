"""Self-narratives: one active for each type, each replacing the one before."""

import warnings
from dataclasses import replace

from kernle_nlp.core import checks
from kernle_nlp.core.errors import KernleWarning
from kernle_nlp.core.records import NARRATIVE_TYPES, Memory, SelfNarrative
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.emotions import with_emotion
from kernle_nlp.memory.memories import add_in_place_of, draft
from kernle_nlp.memory.stack import Stack
from kernle_nlp.psyche.themes import NarrativeThemes, narrative_themes
from kernle_nlp.store import memories, state


def save(
    stack: Stack,
    content: str,
    narrative_type: str,
    themes: list[str] | None,
    tensions: list[str] | None,
    epoch_id: str | None,
) -> str:
    chosen = _of_type(checks.choice("narrative type", narrative_type, NARRATIVE_TYPES))
    new = draft(
        stack,
        "narrative",
        narrative_type,
        content,
        themes=themes,
        tensions=tensions,
        epoch_id=epoch_id and _whole_epoch_id(stack, checks.text("the epoch id", epoch_id)),
    )
    new = with_emotion(stack, new)
    with stack.store.writing() as db:
        chain = memories.newest(db, chosen, limit=1)
        # Time must agree with the chain, even if a clock steps back.
        now = max([stack.now(), *(last.at for last in chain)])
        new = replace(new, at=now, written_at=now, updated_at=now)
        for active in memories.newest(db, replace(chosen, active=True)):
            if active not in chain:  # kernle 0.15 may have left an earlier one active
                memories.revise(db, replace(active, active=False), now)
        if chain:
            add_in_place_of(db, chain[0], new, now)
        else:
            memories.add(db, new)
    return new.id


def listed(stack: Stack, narrative_type: str | None, active_only: bool) -> list[SelfNarrative]:
    """The latest to be saved or deactivated first."""
    with stack.store.reading() as db:
        found = memories.newest(db, replace(_of_type(narrative_type), active=active_only or None))
    # To the millisecond, since a revision adds a microsecond where the clock stands still.
    found.sort(key=lambda memory: int(memory.updated_at.timestamp() * 1000), reverse=True)
    return [as_narrative(stack, memory) for memory in found]


def themes(stack: Stack, narrative_type: str | None) -> NarrativeThemes:
    with stack.store.reading() as db:
        versions, epochs = memories.in_order(db, _of_type(narrative_type)), state.epochs(db)
    return narrative_themes([as_narrative(stack, each) for each in versions], epochs, stack.now())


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
    warnings.warn(f"no epoch has the id {prefix!r}; it is stored as typed", KernleWarning, 4)
    return prefix
