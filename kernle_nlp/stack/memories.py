"""Write episodes, notes and raw captures, and forget any memory."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from kernle_nlp import checks
from kernle_nlp.errors import InvalidInput, KernleWarning
from kernle_nlp.psyche.outcomes import outcome_type
from kernle_nlp.records import EXPERIENCES, NOTE_TYPES, Details, Memory, StoredEmotion
from kernle_nlp.selection import Selection
from kernle_nlp.stack.emotions import with_emotion
from kernle_nlp.stack.stack import Stack
from kernle_nlp.store import memories

_OBJECTIVE_FROM_CAPTURE = 100
_LIST_DETAILS = {"repeat", "avoid", "derived_from", "context_tags", "themes", "tensions"}


def draft(
    stack: Stack,
    kind: str,
    subtype: str,
    text: str,
    *,
    at: checks.When | None = None,
    key: str | None = None,
    tags: list[str] | None = None,
    emotion: StoredEmotion | None = None,
    metadata: Mapping[str, Any] | None = None,
    **details: Any,
) -> Memory:
    """A checked memory that is not yet stored. Empty details are left out."""
    now = stack.now()
    when, date_only = (now, False) if at is None else checks.moment(at)
    checked: dict[str, Any] = {
        name: (checks.texts if name in _LIST_DETAILS else checks.optional_text)(name, value)
        for name, value in details.items()
        if value is not None
    }
    return Memory(
        kind,
        subtype,
        checks.text(f"the {kind}'s text", text),
        when,
        written_at=now,
        updated_at=now,
        key=checks.optional_text("key", key),
        date_only=date_only,
        tags=checks.texts("tags", tags),
        emotion=emotion or StoredEmotion(),
        details=cast(Details, {name: value for name, value in checked.items() if value}),
        speaker=checked.get("speaker"),
        source=checked.get("source"),
        metadata=checks.metadata(metadata),
    )


def draft_episode(
    stack: Stack, objective: str, outcome: str, lessons: list[str] | None = None, **rest: Any
) -> Memory:
    kind = outcome_type(checks.text("the outcome", outcome))
    episode = draft(stack, "episode", kind, objective, **rest)
    return replace(
        episode,
        outcome=outcome,
        lessons=checks.texts("lessons", lessons),
        tags=episode.tags or ["manual"],
    )


def draft_note(stack: Stack, content: str, type: str = "note", **rest: Any) -> Memory:
    return draft(stack, "note", checks.choice("note type", type, NOTE_TYPES), content, **rest)


def remember(stack: Stack, memory: Memory, detect: bool = True) -> str:
    """The id; for a key that was used before, the first write's."""
    if detect:
        memory = with_emotion(stack, memory)
    with stack.store.writing() as db:
        if memory.key and (earlier := memories.by_key(db, memory.kind, memory.key)):
            return earlier.id
        memories.add(db, memory)
    return memory.id


def capture(stack: Stack, text: str, source: str, tags: list[str] | None) -> str:
    if tags := checks.texts("tags", tags):
        text = f"{checks.text('the capture', text)}\n\n[Tags: {', '.join(tags)}]"
    raw = draft(stack, "raw", checks.text("the source", source), text, tags=tags)
    return remember(stack, replace(raw, source=None if source == "unknown" else source))


def process_captures(stack: Stack, ids: list[str], as_type: str, **fields: Any) -> list[str]:
    """Turn raw captures into episodes or notes: all of them, or none."""
    checks.choice("type", as_type, EXPERIENCES)
    with stack.store.reading() as db:
        captures = [memories.required(db, id, ["raw"]) for id in ids]
    made = [with_emotion(stack, _from_capture(stack, raw, as_type, **fields)) for raw in captures]
    with stack.store.writing() as db:
        for id, memory in zip(ids, made, strict=True):
            raw = memories.required(db, id, ["raw"])
            if not raw.active:
                raise InvalidInput(f"the capture {id} is already processed; see `kernle raw list`")
            memories.add(db, memory)
            details = raw.details | {"processed_into": [f"{as_type}:{memory.id}"]}
            memories.save(db, replace(raw, active=False, details=details, updated_at=stack.now()))
    return [memory.id for memory in made]


def _from_capture(
    stack: Stack,
    raw: Memory,
    as_type: str,
    objective: str | None = None,
    outcome: str | None = None,
    lessons: list[str] | None = None,
    tags: list[str] | None = None,
    **note_fields: Any,
) -> Memory:
    shared: dict[str, Any] = {
        "at": raw.at,
        "tags": [*checks.texts("tags", tags), *raw.tags, "raw"],
        "derived_from": [f"raw:{raw.id}"],
    }
    if as_type == "note":
        return draft_note(stack, raw.text, **note_fields, **shared)
    objective = objective or raw.text.strip()[:_OBJECTIVE_FROM_CAPTURE]
    return draft_episode(stack, objective, outcome or "completed", lessons, **shared)


def reflect(stack: Stack, id: str, lessons: list[str]) -> str:
    if not (lessons := checks.texts("lessons", lessons)):
        raise InvalidInput("no lesson was given; give at least one")
    with stack.store.writing() as db:
        episode = memories.required(db, id, ["episode"])
        joined = list(dict.fromkeys([*episode.lessons, *lessons]))
        memories.save(db, replace(episode, lessons=joined, updated_at=stack.now()))
    return episode.id


def forget(stack: Stack, id: str) -> list[str]:
    """Remove a memory, with its copies from raw processing. Returns their ids."""
    with stack.store.writing() as db:
        memory = memories.required(db, id)
        ids = [memory.id, *(linked.id for linked in memories.linked_by_processing(db, memory))]
        memories.remove(db, ids)
        memories.drop_deleted_words(db)
        if memory.kind == "narrative":
            chain = memories.newest(db, Selection(["narrative"], subtype=memory.subtype))
            active = next((narrative.id for narrative in chain if narrative.active), None)
            memories.chain_narratives(
                db, memory.subtype, memory.supersedes if memory.active else active
            )
    if not stack.store.scrub():
        warnings.warn(
            "another program is reading the store; the text stays on disk until that closes it",
            KernleWarning,
            stacklevel=3,
        )
    return ids
