"""Write memories. One may replace another, which stays as its history."""

from dataclasses import replace
from datetime import datetime
from typing import Any, cast

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES, NOTE_TYPES, Details, Memory, StoredEmotion
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.emotions import given_emotion, with_emotion
from kernle_nlp.memory.forgetting import long_enough
from kernle_nlp.memory.stack import Metadata, OfStack, Stack, Words
from kernle_nlp.psyche.outcomes import outcome_type
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import is_entry
from kernle_nlp.upgrade import kernle_015_shapes as compat

_LIST_DETAILS = {"repeat", "avoid", "derived_from", "context_tags", "themes", "tensions"}


class Writing(OfStack):
    def episode(
        self, objective: str, outcome: str, lessons: Words = None, repeat: Words = None,
        avoid: Words = None, tags: Words = None, derived_from: Words = None,
        source: str | None = None, context: str | None = None, context_tags: Words = None,
        source_type: str | None = None, *, valence: float | None = None,
        arousal: float | None = None, emotional_tags: Words = None, auto_detect: bool = True,
        at: When | None = None, key: str | None = None, speaker: str | None = None,
        metadata: Metadata = None, replaces: str | None = None, pinned: bool = False,
    ) -> str:  # fmt: skip
        """Record what was tried and how it went. The emotion that isn't given is detected."""
        compat.warn_if_unsupported(derived_from=derived_from)
        episode = draft_episode(
            self._stack, objective, outcome, lessons, at=at, key=key, tags=tags,
            emotion=given_emotion(valence, arousal, emotional_tags),
            repeat=repeat, avoid=avoid, derived_from=derived_from, source=source, context=context,
            context_tags=context_tags, source_type=source_type, speaker=speaker, metadata=metadata,
            pinned=pinned,
        )  # fmt: skip
        return remember(self._stack, episode, auto_detect, replaces)

    def episode_with_emotion(
        self, objective: str, outcome: str, lessons: Words = None, tags: Words = None,
        valence: float | None = None, arousal: float | None = None, emotional_tags: Words = None,
        auto_detect: bool = True, derived_from: Words = None, source: str | None = None,
        context: str | None = None, context_tags: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """`episode`, with kernle 0.15's order of arguments."""
        return self.episode(
            objective, outcome, lessons, None, None, tags, derived_from, source, context,
            context_tags, source_type, valence=valence, arousal=arousal,
            emotional_tags=emotional_tags, auto_detect=auto_detect,
        )  # fmt: skip

    def note(
        self, content: str, type: str = "note", speaker: str | None = None,
        reason: str | None = None, tags: Words = None, protect: bool = False,
        derived_from: Words = None, source: str | None = None, context: str | None = None,
        context_tags: Words = None, source_type: str | None = None, *,
        valence: float | None = None, arousal: float | None = None, emotional_tags: Words = None,
        auto_detect: bool = True, at: When | None = None, key: str | None = None,
        metadata: Metadata = None, replaces: str | None = None, pinned: bool = False,
    ) -> str:  # fmt: skip
        """Record a note. It outdates the memory that it `replaces`, or that has its `key`.

        That one stays as history. With the same `key` and the same text, nothing is added.
        """
        compat.warn_if_unsupported(derived_from=derived_from)
        note = draft_note(
            self._stack, content, type, at=at, key=key, tags=tags, pinned=pinned,
            emotion=given_emotion(valence, arousal, emotional_tags),
            speaker=speaker, reason=reason, derived_from=derived_from, source=source,
            context=context, context_tags=context_tags, source_type=source_type, metadata=metadata,
        )  # fmt: skip
        return remember(self._stack, note, auto_detect, replaces)


def draft(
    stack: Stack,
    kind: str,
    subtype: str,
    text: str,
    *,
    at: When | None = None,
    key: str | None = None,
    tags: list[str] | None = None,
    emotion: StoredEmotion | None = None,
    metadata: Metadata = None,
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
