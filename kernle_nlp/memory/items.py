"""Values kept by key, each as a note whose text is what a search reads of the value."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import Memory, is_agent, is_user
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory import forgetting, recalling
from kernle_nlp.memory.emotions import with_emotions
from kernle_nlp.memory.memories import draft_note
from kernle_nlp.memory.recall.hits import Hit
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories

_SOURCE = "langgraph"
_SEARCHED, _UNSEARCHED = "note", "reference"  # the types of note
_LONGEST_ROLE = 100
_ITEMS = Selection(["note"], where={"source": [_SOURCE]})


@dataclass(frozen=True)
class StoredItem:
    id: str
    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any]
    searched: bool
    created_at: datetime
    updated_at: datetime


def draft(
    stack: Stack, namespace: tuple[str, ...], key: str, value: Mapping[str, Any], text: str
) -> Memory:
    """A checked item that is not yet stored. With a blank text, no query finds it."""
    text, exact = text.strip()[:MAX_TEXT_LENGTH], _exact_json(value)
    return draft_note(
        stack,
        text or "(a value that is not searched)",
        _SEARCHED if text else _UNSEARCHED,
        key=_note_key(namespace, key),
        source=_SOURCE,
        speaker=_speaker(value),
        metadata={"value": exact},
    )


def put(stack: Stack, drafts: list[Memory]) -> None:
    """All of them, or none."""
    scored = iter(with_emotions(stack, [each for each in drafts if each.subtype == _SEARCHED]))
    overwrites = False
    with stack.store.erasing(only_if=lambda: overwrites) as db:
        for new in (next(scored) if each.subtype == _SEARCHED else each for each in drafts):
            if old := memories.by_key(db, "note", new.key):
                overwrites |= (old.text, old.metadata) != (new.text, new.metadata)
                kept = replace(new, id=old.id, written_at=old.written_at, updated_at=old.updated_at)
                memories.revise(db, kept, new.updated_at)
            else:
                memories.add(db, new)


def get(stack: Stack, namespace: tuple[str, ...], key: str) -> StoredItem | None:
    with stack.store.reading() as db:
        memory = memories.by_key(db, "note", _note_key(namespace, key))
    return next(iter(_items([memory] if memory else [])), None)


def delete(stack: Stack, ids: list[str]) -> None:
    forgetting.forget_found(stack, lambda db: memories.by_ids(db, ids))


def is_emptied(stack: Stack) -> bool:
    with stack.store.reading() as db:
        return not memories.any_selected(db, Selection())


def listed(stack: Stack, limit: int = -1, unsearched_only: bool = False) -> list[StoredItem]:
    """The last to be put comes first."""
    chosen = replace(_ITEMS, subtype=_UNSEARCHED) if unsearched_only else _ITEMS
    with stack.store.reading() as db:
        return _items(memories.newest(db, chosen, limit))


def recalled(
    stack: Stack,
    query: str | None,
    mood: recalling.Mood,
    mode: str,
    limit: int,
    min_similarity: float | None,
    ids: list[str] | None,
) -> list[tuple[StoredItem, Hit]]:
    searched = replace(_ITEMS, subtype=_SEARCHED)
    hits = recalling.recall(
        stack, searched, query, mood, mode, limit, min_similarity=min_similarity, ids=ids
    )
    by_id = {hit.id: hit for hit in hits}
    return [(item, by_id[item.id]) for item in _items(recalling.stored(stack, hits))]


def _speaker(value: Mapping[str, Any]) -> str | None:
    """Of a value that is a turn. LangChain calls the role a type."""
    role, kind = value.get("role") or value.get("speaker"), str(value.get("type"))
    if not value.keys() & {"content", "text", "message"}:
        return None
    if isinstance(role, str) and role.strip():
        return role[:_LONGEST_ROLE]
    return kind if is_user(kind) or is_agent(kind) else None


def _note_key(namespace: tuple[str, ...], key: str) -> str:
    return json.dumps([*namespace, key])


def _items(notes: Iterable[Memory]) -> list[StoredItem]:
    found = []
    for note in notes:
        if note.key and "value" in note.metadata:  # the stack may have other notes too
            *namespace, key = json.loads(note.key)
            value, searched = json.loads(note.metadata["value"]), note.subtype == _SEARCHED
            times = note.written_at, note.updated_at
            found.append(StoredItem(note.id, tuple(namespace), key, value, searched, *times))
    return found


def _exact_json(value: Mapping[str, Any]) -> str:
    """What JSON would change is refused, but for a tuple, which comes back as a list."""

    def check_keys(part: object) -> None:
        if isinstance(part, dict):
            if not all(isinstance(key, str) for key in part):
                raise TypeError("a key is not text")
            part = list(part.values())
        for each in part if isinstance(part, list | tuple) else ():
            check_keys(each)

    try:
        check_keys(plain := dict(value))
        return checks.text("the value", json.dumps(plain, ensure_ascii=False))
    except (TypeError, RecursionError) as error:
        raise InvalidInput(
            f"the value can't be stored as it is ({error})", "give text, numbers, lists and dicts"
        ) from error
