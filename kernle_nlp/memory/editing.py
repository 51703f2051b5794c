"""Change a memory in place."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES, Memory, StoredEmotion
from kernle_nlp.memory.corrections import with_corrections_noted
from kernle_nlp.memory.emotions import given_emotion, overridden, with_emotion
from kernle_nlp.memory.stack import Metadata, OfStack, Words
from kernle_nlp.psyche.outcomes import outcome_type
from kernle_nlp.store import memories


class Editing(OfStack):
    def edit(
        self, memory_id: str, text: str | None = None, *, at: When | None = None,
        tags: Words = None, metadata: Metadata = None, speaker: str | None = None,
        outcome: str | None = None, lessons: Words = None, valence: float | None = None,
        arousal: float | None = None, emotional_tags: Words = None, pinned: bool | None = None,
    ) -> Memory:  # fmt: skip
        """Replace the parts that are given. For a new text, what was detected is detected again.

        `metadata` sets the keys that it has, and removes those whose value is None.
        """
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
        given, store = given_emotion(valence, arousal, emotional_tags), self._stack.store
        if not (changes or given.given):
            raise InvalidInput("no change was given", "give one, such as `text=`")
        while True:
            with store.reading() as db:
                old = memories.required(db, memory_id)
            _check_kind(old, changes, given)
            new = _changed(old, changes, given)
            if new.account != old.account and old.emotion.model:
                new = with_emotion(self._stack, new)  # it takes long, so the store is not locked
            with store.erasing() if changes.keys() - {"pinned"} else store.writing() as db:
                if memories.by_id(db, old.id) == old:  # else someone changed it meanwhile
                    memories.revise(db, new, self._stack.now())
                    return memories.required(db, old.id)

    def reflect(self, episode_id: str, lessons: list[str]) -> str:
        """Add lessons to an episode."""
        if not (lessons := checks.texts("lessons", lessons)):
            raise InvalidInput("no lesson was given", "give at least one")
        with self._stack.store.changing() as db:
            episode = memories.required(db, episode_id, ["episode"])
            joined = list(dict.fromkeys([*episode.lessons, *lessons]))
            memories.revise(db, replace(episode, lessons=joined), self._stack.now())
        return episode.id

    def add_emotional_association(
        self, episode_id: str, valence: float | None = None, arousal: float | None = None,
        tags: Words = None,
    ) -> bool:  # fmt: skip
        """Set those parts of a memory's emotion that are given. False if there is no such id."""
        given = given_emotion(valence, arousal, tags)
        with self._stack.store.changing() as db:
            if memory := memories.by_prefix(db, episode_id, (*EXPERIENCES, "narrative")):
                emotion = overridden(memory.emotion, given)
                memories.revise(db, replace(memory, emotion=emotion), self._stack.now())
        return memory is not None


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
