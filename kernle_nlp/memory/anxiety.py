"""Gather what anxiety is measured from, and make the emergency save."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.records import EXPERIENCES, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.narratives import as_narrative
from kernle_nlp.memory.stack import Stack
from kernle_nlp.memory.working_state import WorkingState
from kernle_nlp.psyche import anxiety
from kernle_nlp.psyche.anxiety import Action, Assessment, Dimension
from kernle_nlp.store import memories, state, word_index
from kernle_nlp.store.database import Database
from kernle_nlp.text.words import content_words
from kernle_nlp.upgrade import kernle_015_shapes as compat

EMERGENCY_TASK = "EMERGENCY_SAVE"
_RECENT = timedelta(days=30)
_EXPRESSED_WINDOW = timedelta(days=7)
_CAPTURE_GOES_OLD = timedelta(days=1)
# Drift counts in full once this many episodes and notes have followed the narrative.
_ENOUGH_TO_DRIFT = 5


class Anxiety(WorkingState):
    def anxiety(
        self, context_tokens: int | None = None, context_limit: int = 200_000,
        detailed: bool = False,
    ) -> int:  # fmt: skip
        """Memory anxiety, from 0 to 100."""
        return assess(self._stack, context_tokens, context_limit).score

    def get_anxiety_report(
        self, context_tokens: int | None = None, context_limit: int = 200_000,
        detailed: bool = False, *, stack_level: bool = False,
    ) -> dict[str, Any]:  # fmt: skip
        """The score with its seven dimensions, or with the stack's own five."""
        assessment = assess(self._stack, context_tokens, context_limit, stack_level)
        return compat.report(self.stack_id, assessment, detailed)

    def get_recommended_actions(self, anxiety_level: int) -> list[Action]:
        """What to do at that score, and about each dimension that is raised."""
        level = checks.number("the anxiety level", anxiety_level, 0, 100)
        return anxiety.actions(self.stack_id, assess(self._stack), level)

    def get_identity_confidence(self) -> float:
        """From 0 to 1, how well the active narrative still holds."""
        # What identity coherence leaves of 1; without a narrative, 0.
        coherence = _coherence(self._stack, self._stack.now())
        return round(1 - coherence.raw_value, 3) if coherence.samples else 0.0

    def emergency_save(self, summary: str | None = None) -> dict[str, Any]:
        """Save a checkpoint that carries the last one forward, and flush it to the disk."""
        context = [checks.optional_text("the summary", summary)]
        with self._stack.store.reading() as db:
            last = state.last_checkpoint(db)
        if last:
            context += [f"Task: {last.task}" if last.task != EMERGENCY_TASK else None]
            context += (last.context or "").split(" | ")
        joined = " | ".join(dict.fromkeys(filter(None, context)))
        saved = self.checkpoint(EMERGENCY_TASK, last.pending if last else [], joined)
        self._stack.store.flush()
        return compat.emergency(saved, self.get_identity_confidence())


def assess(
    stack: Stack, tokens: int | None = None, limit: int = 200_000, stack_level: bool = False
) -> Assessment:
    tokens = None if tokens is None else checks.count("the context's tokens", tokens)
    limit, now = checks.count("the context's limit", limit, 1), stack.now()
    week = Selection(EXPERIENCES, since=now - _EXPRESSED_WINDOW, until=now, has_emotion=True)
    coherence = _coherence(stack, now)
    with stack.store.reading() as db:
        saved, first = state.last_checkpoint(db), state.first_written(db)
        minutes = max(0, (now - (saved.at if saved else first or now)).total_seconds() / 60)
        cutoff = now - _CAPTURE_GOES_OLD
        dimensions = {
            "context_pressure": anxiety.context_pressure(tokens, limit, minutes),
            "unsaved_work": anxiety.unsaved_work(minutes, saved is not None, first is not None),
            "consolidation_debt": anxiety.consolidation_debt(state.unreflected(db)),
            "raw_aging": anxiety.raw_aging(
                state.unprocessed(db, cutoff, old=False),
                state.unprocessed(db, cutoff, old=True),
            ),
            "identity_coherence": coherence,
            "memory_uncertainty": anxiety.memory_uncertainty(state.doubtful(db)),
            "epoch_staleness": anxiety.epoch_staleness(state.epochs(db), now),
        }
        recent = memories.count(db, week)
        anxious = memories.count(db, replace(week, tags=["anxiety", "fear"]))
    weights = anxiety.FIVE_DIM_WEIGHTS if stack_level else anxiety.WEIGHTS
    return Assessment(
        now, {name: dimensions[name] for name in weights}, weights, recent, anxious, tokens, limit
    )


def _coherence(stack: Stack, now: datetime) -> Dimension:
    """By the active identity narrative or, without one, the newest of another type."""
    if not (active := stack.newest(Selection(["narrative"], active=True))):
        with stack.store.reading() as db:
            is_used = state.first_written(db) is not None
        return anxiety.identity_coherence(None, None, 0, is_used, now)
    chosen = min(active, key=lambda narrative: narrative.subtype != "identity")
    word_index.catch_up(stack.store)
    with stack.store.reading() as db:
        previous = memories.by_id(db, chosen.supersedes) if chosen.supersedes else None
        drifted = _drift(db, chosen, now)
    before = as_narrative(stack, previous) if previous else None
    return anxiety.identity_coherence(as_narrative(stack, chosen), before, drifted, True, now)


def _drift(db: Database, narrative: Memory, now: datetime) -> float:
    """Needs no model: it goes by words, and by what the last `narrative check` found by meaning."""
    themes, since = narrative.details.get("themes", []), now - _RECENT
    check = narrative.details.get("check")
    if not check or datetime.fromisoformat(check["at"]) < since:
        check = {"lived": [], "unmentioned": 0}
    unlived = [
        theme
        for theme in themes
        if theme not in check["lived"]
        and not word_index.mentioned_since(db, content_words(theme), since)
    ]
    followed = state.experiences_after(db, narrative.id, _ENOUGH_TO_DRIFT) / _ENOUGH_TO_DRIFT
    return followed * anxiety.drift(len(unlived), len(themes), check["unmentioned"])
