"""`load`: the records that most deserve a place in a prompt, within a budget, and their text."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES, Memory, has_both_sides, is_agent, users_among
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory import anxiety
from kernle_nlp.memory.recall.hits import Hits
from kernle_nlp.memory.stack import Stack
from kernle_nlp.psyche.anxiety import level_of
from kernle_nlp.psyche.priority import priority
from kernle_nlp.store import memories, state, turns
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.memory.recalling import Mood


_TOKENS_A_CHARACTER = 1.3 / 4
TITLE = "# Working memory"
SECTIONS = {
    "checkpoint": "Checkpoint",
    "narrative": "Self-narratives",
    "drive": "Drives",
    "belief": "Beliefs",
    "episode": "Episodes",
    "note": "Notes",
}

Item = dict[str, Any]

_KINDS = "narrative", "belief", *EXPERIENCES
_BUDGETS = 100, 50_000
_CHEAPEST_LINE = 6
_RECENT_WORK, _LESSONS_EACH = 5, 2
# What the best hit for a topic or mood gains: enough to put a note above a belief.
_STEERING = 0.3
_STEERED = 50
# A turn's factor in its priority. One that tells something lasting gains up to 1.
_OF_A_TURN, _OF_A_REPLY = 0.35, 0.0
_ENOUGH_TOLD = 50  # characters


class WorkingMemory(TypedDict):
    checkpoint: Item | None
    self_narratives: NotRequired[list[Item]]
    drives: list[Item]
    beliefs: list[Item]
    episodes: list[Item]
    recent_work: list[Item]
    lessons: list[str]
    recent_notes: list[Item]
    anxiety: dict[str, Any]
    values: list[Item]  # this and the five below are always empty, for kernle 0.15's readers
    goals: list[Item]
    relationships: list[Item]
    playbooks: list[Item]
    trust: list[Item]
    trust_summary: dict[str, Any]
    _meta: dict[str, Any]


def tokens(text: str) -> int:
    return math.ceil(len(text) * _TOKENS_A_CHARACTER)


def as_text(memory: WorkingMemory) -> str:
    sections = {
        "checkpoint": [memory["checkpoint"]] if memory["checkpoint"] else [],
        "narrative": memory.get("self_narratives", []),
        "drive": memory["drives"],
        "belief": memory["beliefs"],
        "episode": memory["episodes"],
        "note": memory["recent_notes"],
    }
    return TITLE + "".join(
        _heading(kind) + "".join(line(kind, item) for item in items)
        for kind, items in sections.items()
        if items
    )


def _heading(kind: str) -> str:
    return f"\n\n## {SECTIONS[kind]}"


def line(kind: str, item: Item) -> str:
    """One line whatever the text holds, so that a memory can't pose as a heading."""
    if kind == "checkpoint":
        words = item["current_task"] + _aside("pending", item["pending"])
        words += _aside("context", [item["context"]] if item["context"] else [])
    elif kind == "narrative":
        words = f"[{item['narrative_type']}] {item['content']}" + _aside(
            "themes", item["key_themes"]
        )
        words += _aside("tensions", item["unresolved_tensions"])
    elif kind == "drive":
        words = f"{item['drive_type']}: {item['intensity']:.0%}" + _aside(
            "focus", item["focus_areas"]
        )
    elif kind == "belief":
        words = f"{item['statement']} ({item['confidence']:.0%} sure)"
    else:
        told = item.get("content") or f"{item['objective']} → {item['outcome']}"
        if speaker := item.get("speaker"):
            told = told if told.startswith(f"{speaker}:") else f"{speaker}: {told}"
        words = f"{item['created_at'][:10]}: {told}" + _aside("felt", item["emotion"]["tags"])
        words += _aside("lessons", item.get("lessons", []))
    return "\n- " + " ".join(words.split())


def _aside(label: str, items: list[str]) -> str:
    return f" ({label}: {'; '.join(items)})" if items else ""


@dataclass(frozen=True)
class _Candidate:
    kind: str
    priority: float
    item: Item
    is_small_talk: bool = False


def load(
    stack: Stack,
    budget: int,
    longest: int | None,
    within: Selection,
    topic: str | None,
    mood: Mood,
) -> WorkingMemory:
    if not _BUDGETS[0] <= checks.count("budget", budget) <= _BUDGETS[1]:
        raise InvalidInput(
            f"the budget is {budget}", f"give {_BUDGETS[0]} to {_BUDGETS[1]:,} tokens"
        )
    longest = longest and checks.count("max_item_chars", longest, 4)
    within = within.among(_KINDS)
    hits = _steering(stack, within, topic, mood) if topic or mood is not None else Hits()
    candidates, total = _candidates(stack, budget // _CHEAPEST_LINE, within, hits)
    chosen: dict[str, list[Item]] = {kind: [] for kind in SECTIONS}
    used, said, is_full = tokens(TITLE), set(), False
    for candidate in sorted(candidates, key=lambda each: -each.priority):
        kind = candidate.kind
        item = _shortened(candidate.item, longest) | {"priority": round(candidate.priority, 4)}
        cost = tokens(line(kind, item) + ("" if chosen[kind] else _heading(kind)))
        if (words := _words(kind, item)) in said or (is_full and candidate.is_small_talk):
            continue  # being short is no reason to take the room that is left
        if used + cost <= budget:
            chosen[kind].append(item)
            said.add(words)
            used += cost
        else:
            is_full = True
    score = anxiety.assess(stack, stack_level=True).score
    memory = WorkingMemory(
        checkpoint=next(iter(chosen["checkpoint"]), None),
        drives=chosen["drive"],
        beliefs=chosen["belief"],
        episodes=chosen["episode"],
        recent_work=chosen["episode"][:_RECENT_WORK],
        lessons=[lesson for episode in chosen["episode"] for lesson in episode["lessons"]],
        recent_notes=chosen["note"],
        anxiety={"overall_score": score, "overall_level": level_of(score).name},
        values=[],
        goals=[],
        relationships=[],
        playbooks=[],
        trust=[],
        trust_summary={},
        _meta={
            "budget_used": used,
            "budget_total": budget,
            "excluded_count": total - sum(map(len, chosen.values())),
            "by_meaning": hits.by_meaning,
            "echoes": [],
            "temporal_summary": None,
            "topic_clusters": [],
        },
    )
    if chosen["narrative"]:
        memory["self_narratives"] = chosen["narrative"]
    return memory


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
            _Candidate("drive", priority("drive", drive.intensity), dict(compat.drive(drive)))
            for drive in state.drives(db)
        ] + [
            _Candidate(
                "checkpoint", priority("checkpoint"), dict(compat.checkpoint(stack.name, saved))
            )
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
        others.append(_Candidate(memory.kind, score, _item(memory), is_small_talk))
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


def _item(memory: Memory) -> Item:
    if memory.kind == "belief":
        return dict(compat.belief(memory))
    details, emotion = memory.details, memory.emotion
    own: dict[str, Item] = {
        "narrative": {
            "narrative_type": memory.subtype,
            "content": memory.text,
            "key_themes": details.get("themes", []),
            "unresolved_tensions": details.get("tensions", []),
        },
        "episode": {
            "objective": memory.text,
            "outcome": memory.outcome,
            "outcome_type": memory.subtype,
            "lessons": memory.lessons[:_LESSONS_EACH],
            "tags": memory.tags,
        },
        "note": {
            "content": memory.text,
            "metadata": {"note_type": memory.subtype, "tags": memory.tags}
            | {"speaker": memory.speaker, "reason": details.get("reason")},
        },
    }
    felt = {"valence": emotion.valence, "arousal": emotion.arousal, "tags": emotion.tags}
    return {
        "id": memory.id,
        **own[memory.kind],
        "speaker": memory.speaker,
        "pinned": memory.pinned,
        "created_at": memory.at.isoformat(),
        "emotion": felt,
    }


def _shortened(item: Item, longest: int | None) -> Item:
    def cut(text: str) -> str:
        return text if longest is None or len(text) <= longest else text[: longest - 3] + "..."

    texts = ("content", "objective", "outcome", "statement", "current_task", "context")
    return (
        item
        | {name: cut(item[name]) for name in texts if item.get(name)}
        | {name: list(map(cut, item[name])) for name in ("lessons", "pending") if name in item}
    )
