"""Write and change memories. One may replace another, which stays as its history."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, cast

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES, NOTE_TYPES, Details, Memory, StoredEmotion
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.corrections import with_corrections_noted
from kernle_nlp.memory.emotions import overridden, with_emotion
from kernle_nlp.memory.forgetting import long_enough
from kernle_nlp.memory.stack import Stack
from kernle_nlp.psyche.outcomes import outcome_type
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import is_entry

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
    pinned: bool = False,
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
        pinned=bool(pinned),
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


def remember(stack: Stack, memory: Memory, detect: bool = True, replaces: str | None = None) -> str:
    """The id; for a retry, the first write's."""
    replaces = None if replaces is None else long_enough(replaces, "replace")
    if detect:
        memory = with_emotion(stack, memory)
    with stack.store.writing() if replaces is None else stack.store.changing() as db:
        return _add(db, memory, replaces, stack.now())


def checked_changes(
    text: str | None,
    at: checks.When | None,
    tags: list[str] | None,
    metadata: Mapping[str, Any] | None,
    speaker: str | None,
    outcome: str | None,
    lessons: list[str] | None,
    pinned: bool | None,
) -> dict[str, Any]:
    """The new values of a `Memory`'s fields, for the arguments that were given."""
    changes: dict[str, Any] = {}
    if text is not None:
        changes["text"] = checks.text("the text", text)
    if at is not None:
        changes["at"], changes["date_only"] = checks.moment(at)
    if tags is not None:
        changes["tags"] = checks.texts("tags", tags)
    if metadata:
        changes["metadata"] = checks.metadata(metadata)
    if speaker is not None:
        changes["speaker"] = checks.optional_text("the speaker", speaker)
    if outcome is not None:
        changes["outcome"] = checks.text("the outcome", outcome)
        changes["subtype"] = outcome_type(outcome)
    if lessons is not None:
        changes["lessons"] = checks.texts("lessons", lessons)
    if pinned is not None:
        changes["pinned"] = bool(pinned)
    return changes


def edit(stack: Stack, id: str, changes: dict[str, Any], given: StoredEmotion) -> Memory:
    if not (changes or given.given):
        raise InvalidInput("no change was given", "give one, such as `text=`")
    while True:
        with stack.store.reading() as db:
            old = memories.required(db, id)
        _check_kind(old, changes, given)
        new = _changed(old, changes, given)
        if new.account != old.account and old.emotion.model:
            new = with_emotion(stack, new)  # it takes long, so the store is not locked
        with stack.store.erasing() if changes.keys() - {"pinned"} else stack.store.writing() as db:
            if memories.by_id(db, old.id) == old:  # else someone changed it meanwhile
                memories.revise(db, new, stack.now())
                return memories.required(db, old.id)


def reflect(stack: Stack, id: str, lessons: list[str]) -> str:
    if not (lessons := checks.texts("lessons", lessons)):
        raise InvalidInput("no lesson was given", "give at least one")
    with stack.store.changing() as db:
        episode = memories.required(db, id, ["episode"])
        joined = list(dict.fromkeys([*episode.lessons, *lessons]))
        memories.revise(db, replace(episode, lessons=joined), stack.now())
    return episode.id


def add_in_place_of(db: Database, old: Memory, new: Memory, now: datetime) -> None:
    """The new one takes over the old one's pin, and a key of the user's unless it has another."""
    if old.kind == new.kind and not is_entry(old):
        new = replace(new, key=new.key or old.key)
    key = None if (old.kind, old.key) == (new.kind, new.key) else old.key
    retired = memories.revise(db, replace(old, active=False, key=key, pinned=False), now)
    new = replace(new, supersedes=old.id, pinned=new.pinned or old.pinned)
    memories.add(db, replace(new, updated_at=retired.updated_at))


def _add(db: Database, new: Memory, replaces: str | None, now: datetime) -> str:
    """The id. It replaces the memory that is named, or has its key; a retry adds nothing."""
    keyed = memories.by_key(db, new.kind, new.key)
    named = None if replaces is None else memories.required(db, replaces, EXPERIENCES)
    if not (old := named or keyed):
        memories.add(db, new)
        return new.id
    current = _current(db, old)
    if new.at < current.at:  # a late retry must not bring back what was replaced since
        for twin in memories.newest(db, Selection([new.kind], new.at, new.at, active=False)):
            if twin.account == new.account and current.id in memories.replacements(db, twin.id):
                return twin.id
    repeats = current.active and (current.kind, current.account) == (new.kind, new.account)
    if repeats and not (named and named.active and not keyed):
        if new.pinned and not current.pinned:
            memories.revise(db, replace(current, pinned=True), now)
        return current.id
    if named and not named.active:
        hint = f"replace {current.id[:8]}, which is current" if current.active else "add a new one"
        raise InvalidInput(f"the {named.kind} {replaces} was already replaced", hint)
    if keyed and keyed.id != current.id:
        if _current(db, keyed).id != current.id or is_entry(keyed):
            raise InvalidInput(f"the key {new.key!r} is another memory's", "give another")
        memories.revise(db, replace(keyed, key=None), now)
    add_in_place_of(db, current, new, now)
    return new.id


def _current(db: Database, memory: Memory) -> Memory:
    """The end of its history. That is replaced too if what replaced it was forgotten."""
    later = [] if memory.active else memories.replacements(db, memory.id)
    return memories.required(db, later[0]) if later else memory


def _check_kind(memory: Memory, changes: dict[str, Any], given: StoredEmotion) -> None:
    if memory.kind != "episode" and changes.keys() & {"outcome", "lessons"}:
        cause = f"only an episode has an outcome and lessons, and this is a {memory.kind}"
        raise InvalidInput(cause, "give `text=`")
    if memory.kind == "belief" and given.given:
        raise InvalidInput("a belief has no emotion", "leave that out")
    if memory.kind == "narrative" and "at" in changes:
        raise InvalidInput("a narrative's time orders its versions", "leave `at=` out")


def _changed(old: Memory, changes: dict[str, Any], given: StoredEmotion) -> Memory:
    new = replace(old, **changes, details=old.details.copy())
    if given_fields := changes.get("metadata"):
        removed = {name for name, value in given_fields.items() if value is None}
        joined = old.metadata | given_fields
        new = replace(new, metadata={k: v for k, v in joined.items() if k not in removed})
    if new.text != old.text:
        new.details.pop("capture", None)
    if new.speaker != old.speaker and new.details.pop("speaker", "") and new.speaker:
        new.details["speaker"] = new.speaker
    return with_corrections_noted(old, replace(new, emotion=overridden(old.emotion, given)))
