"""`load`: the records that most deserve a place in a prompt, within a budget."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES, has_both_sides, is_agent, users_among
from kernle_nlp.core.selection import Selection, SelectionArguments
from kernle_nlp.memory import anxiety
from kernle_nlp.memory.browsing import Browsing
from kernle_nlp.memory.prompt import SECTIONS, TITLE, Item, as_text, heading, line, tokens
from kernle_nlp.memory.recall.hits import Hits
from kernle_nlp.memory.stack import Stack
from kernle_nlp.psyche.anxiety import level_of
from kernle_nlp.psyche.priority import priority
from kernle_nlp.store import memories, state, turns
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.memory.recalling import Mood


_KINDS = "narrative", "belief", *EXPERIENCES
_LEAST, _MOST = 100, 50_000  # tokens in a budget
_CHEAPEST_LINE = 6
_RECENT_WORK = 5
# What the best hit for a topic or mood gains: enough to put a note above a belief.
_STEERING = 0.3
_STEERED = 50
# A turn's factor in its priority. One that tells something lasting gains up to 1.
_OF_A_TURN, _OF_A_REPLY = 0.35, 0.0
_ENOUGH_TOLD = 50  # characters


@dataclass(frozen=True)
class _Candidate:
    kind: str
    priority: float
    item: Item
    is_small_talk: bool = False


class Loading(Browsing):
    def load(
        self, budget: int = 8000, truncate: bool = True, max_item_chars: int = 500,
        sync: bool | None = None, track_access: bool = True, epoch_id: str | None = None, *,
        topic: str | None = None, mood: Mood = None, **selection: Unpack[SelectionArguments],
    ) -> dict[str, Any]:  # fmt: skip
        """Working memory within a budget of tokens, the most important first."""
        compat.warn_if_unsupported(sync=sync)
        selection.setdefault("epoch", epoch_id)
        stack, within = self._stack, self._selected(**selection).among(_KINDS)
        if not _LEAST <= checks.count("budget", budget) <= _MOST:
            raise InvalidInput(f"the budget is {budget}", f"give {_LEAST} to {_MOST:,} tokens")
        longest = max_item_chars if truncate else None
        longest = longest and checks.count("max_item_chars", longest, 4)
        hits = _steering(stack, within, topic, mood) if topic or mood is not None else Hits()
        candidates, total = _candidates(stack, budget // _CHEAPEST_LINE, within, hits)
        chosen, used = _fitted(candidates, budget, longest)
        score = anxiety.assess(stack, stack_level=True).score
        return {
            "checkpoint": next(iter(chosen["checkpoint"]), None),
            "drives": chosen["drive"],
            "beliefs": chosen["belief"],
            "episodes": chosen["episode"],
            "recent_work": chosen["episode"][:_RECENT_WORK],
            "lessons": [lesson for episode in chosen["episode"] for lesson in episode["lessons"]],
            "recent_notes": chosen["note"],
            "anxiety": {"overall_score": score, "overall_level": level_of(score).name},
            # What is always empty here is for kernle 0.15's readers.
            **{name: [] for name in ("values", "goals", "relationships", "playbooks", "trust")},
            "trust_summary": {},
            "_meta": {
                "budget_used": used,
                "budget_total": budget,
                "excluded_count": total - sum(map(len, chosen.values())),
                "by_meaning": hits.by_meaning,
                "echoes": [],
                "temporal_summary": None,
                "topic_clusters": [],
            },
        } | ({"self_narratives": chosen["narrative"]} if chosen["narrative"] else {})

    def format_memory(self, memory: dict[str, Any] | None = None) -> str:
        """What `load` returned, as text ready for a prompt."""
        return as_text(memory or self.load())


def _fitted(
    candidates: list[_Candidate], budget: int, longest: int | None
) -> tuple[dict[str, list[Item]], int]:
    """The items that get a place, by kind, and the tokens that they take."""
    chosen: dict[str, list[Item]] = {kind: [] for kind in SECTIONS}
    used, said, is_full = tokens(TITLE), set(), False
    for candidate in sorted(candidates, key=lambda each: -each.priority):
        kind = candidate.kind
        item = _shortened(candidate.item, longest) | {"priority": round(candidate.priority, 4)}
        cost = tokens(line(kind, item) + ("" if chosen[kind] else heading(kind)))
        if (words := _words(kind, item)) in said or (is_full and candidate.is_small_talk):
            continue  # being short is no reason to take the room that is left
        if used + cost <= budget:
            chosen[kind].append(item)
            said.add(words)
            used += cost
        else:
            is_full = True
    return chosen, used


def _candidates(
    stack: Stack, most: int, within: Selection, hits: Hits
) -> tuple[list[_Candidate], int]:
    """As many records as could possibly fit, and how many there are in all."""
    now, total = stack.now(), 0
    gain, passages = _gains(hits)
    factors = _lasting(stack, within, most)
    with stack.store.reading() as db:
        found = memories.by_ids(db, [*gain, *factors])
        speakers = turns.speakers(db)
        is_conversation, users = has_both_sides(speakers), users_among(speakers)
        for kind in (each for each in _KINDS if each in within.kinds):
            # Beliefs and narratives are the stack's own, whichever experiences are wanted.
            chosen = replace(
                within if kind in EXPERIENCES else Selection(), kinds=[kind], active=True
            )
            # An assistant's replies get in only if they are pinned, steered to or selected.
            unasked = replace(chosen, without_replies=is_conversation and not within.names_speaker)
            found += memories.most_salient(db, unasked, now, most)
            found += memories.newest(db, replace(chosen, pinned=True), most)
            total += memories.count(db, chosen)
        others = [
            _Candidate("drive", priority("drive", drive.intensity), compat.drive(drive))
            for drive in state.drives(db)
        ] + [
            _Candidate("checkpoint", priority("checkpoint"), compat.checkpoint(stack.name, saved))
            for saved in state.checkpoints(db, 1)
        ]
    newest_first = sorted({m.id: m for m in found}.values(), key=lambda m: m.at, reverse=True)
    for memory in newest_first:
        age, emotion = (now - memory.at).total_seconds() / 86400, memory.emotion
        factor, is_small_talk = memory.confidence, False
        if memory.kind == "note":
            memory = replace(memory, text=passages.get(memory.id, memory.text))
            if is_conversation and is_agent(memory.speaker):
                factor, is_small_talk = _OF_A_REPLY, True
            elif memory.speaker in users:
                factor = _OF_A_TURN + (1 - _OF_A_TURN) * factors.get(memory.id, 0)
                if is_small_talk := memory.id not in factors:  # "Haha yes" tells least of all
                    factor *= min(len(memory.text) / _ENOUGH_TOLD, 1)
        score = priority(memory.kind, factor, emotion.valence, emotion.arousal, age)
        score += gain.get(memory.id, 0) + memory.pinned
        is_small_talk &= not (memory.pinned or memory.id in gain)
        others.append(_Candidate(memory.kind, score, compat.loaded(memory), is_small_talk))
    return others, total + sum(each.kind in ("drive", "checkpoint") for each in others)


def _steering(stack: Stack, within: Selection, topic: str | None, mood: Mood) -> Hits:
    from kernle_nlp.memory.recalling import recall, unless_blank  # slow to import

    mode = "neutral" if unless_blank(mood) is None else "congruent"
    if mode == "neutral" and not unless_blank(topic):
        return Hits()
    return recall(stack, replace(within, active=True), topic, mood, mode, _STEERED)


def _gains(hits: Hits) -> tuple[dict[str, float], dict[str, str]]:
    """By their ids, what the memories that fit gain, and the part of a long one that does."""
    span = hits[0].score - hits[-1].score if hits else 0
    near = [hit for hit in hits if not (hit.weak and is_agent(hit.speaker))]
    gain = {h.id: _STEERING * ((h.score - hits[-1].score) / span if span else 1) for h in near}
    return gain, {hit.id: hit.passage for hit in near if len(hit.passage) < len(hit.text)}


def _lasting(stack: Stack, within: Selection, most: int) -> dict[str, float]:
    chosen = replace(within, active=True)
    with stack.store.reading() as db:
        if not turns.has_user(db, chosen):
            return {}
    from kernle_nlp.memory.readings import lasting  # slow to import

    return lasting(stack, chosen, most)


def _words(kind: str, item: Item) -> tuple[str, ...]:
    """What a line says, whatever its day, its feeling and its stops. "A+" is not "A-"."""
    undated = item | {"created_at": "", "emotion": {"tags": []}}
    return kind, *re.findall(r"[^\s.,!?…]+", line(kind, undated).casefold())


def _shortened(item: Item, longest: int | None) -> Item:
    def cut(text: str) -> str:
        return text if longest is None or len(text) <= longest else text[: longest - 3] + "..."

    texts = ("content", "objective", "outcome", "statement", "current_task", "context")
    return (
        item
        | {name: cut(item[name]) for name in texts if item.get(name)}
        | {name: list(map(cut, item[name])) for name in ("lessons", "pending") if name in item}
    )
