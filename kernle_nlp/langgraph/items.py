"""Values kept by key, each as a note whose text is what a search reads of the value."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import Memory, is_agent, is_user
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.emotions import with_emotions
from kernle_nlp.memory.stack import Stack
from kernle_nlp.memory.writing import draft_note
from kernle_nlp.store import memories

_SOURCE = "langgraph"
SEARCHED, UNSEARCHED = "note", "reference"  # the types of note
_BODIES = {"content", "text", "message"}
_LONGEST_ROLE = 100
ITEMS = Selection(["note"], where={"source": [_SOURCE]})
_BOOKKEEPING = frozenset(
    """kind type status state role action result outcome source version schema format category
    priority importance confidence level sentiment language lang model namespace key id uuid
    timestamp tool""".split()
)
_ID_OR_TIME_KEY = re.compile(r"(?:_id|_at|_ts|[a-z](?:Id|At))$|^_")
# Under any key: an id, a time, an address or a file's bytes, a program's name, or how a call went.
_NO_PROSE = re.compile(
    r"""[\da-f-]{32,36} | \d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-][\d:]+)?
    | (?:https?://|data:)\S+ | [a-z\d+/=]{64,} | [a-z\d]+(?:_[a-z\d]+)+
    | (?:task\ )?(?:success(?:ful)?|succeeded|ok|done|completed?|true|false|error|failed|pending)
      (?:\ successfully)?""",
    re.I | re.X,
)
_LABEL = re.compile(r"[!-~]*(?: [!-~]+)?")  # one word or two


def draft(
    stack: Stack, namespace: tuple[str, ...], key: str, value: Mapping[str, Any], text: str
) -> Memory:
    """A checked item that is not yet stored. With a blank text, no query finds it."""
    text, exact = text.strip()[:MAX_TEXT_LENGTH], _exact_json(value)
    return draft_note(
        stack,
        text or "(a value that is not searched)",
        SEARCHED if text else UNSEARCHED,
        key=json.dumps([*namespace, key]),
        source=_SOURCE,
        speaker=_speaker(value),
        metadata={"value": exact},
    )


def put(stack: Stack, drafts: list[Memory]) -> None:
    """All of them, or none."""
    scored = iter(with_emotions(stack, [each for each in drafts if each.subtype == SEARCHED]))
    overwrites = False
    with stack.store.erasing(only_if=lambda: overwrites) as db:
        for new in (next(scored) if each.subtype == SEARCHED else each for each in drafts):
            if old := memories.by_key(db, "note", new.key):
                overwrites |= (old.text, old.metadata) != (new.text, new.metadata)
                kept = replace(new, id=old.id, written_at=old.written_at, updated_at=old.updated_at)
                memories.revise(db, kept, new.updated_at)
            else:
                memories.add(db, new)


def get(stack: Stack, namespace: tuple[str, ...], key: str) -> Memory | None:
    with stack.store.reading() as db:
        note = memories.by_key(db, "note", json.dumps([*namespace, key]))
    return note if note and is_item(note) else None


def listed(stack: Stack, limit: int = -1, subtype: str | None = None) -> list[Memory]:
    """The last to be put comes first."""
    return list(filter(is_item, stack.newest(replace(ITEMS, subtype=subtype), limit)))


def is_item(note: Memory) -> bool:
    """The stack may have other notes too."""
    return bool(note.key) and "value" in note.metadata


def fields_of(note: Memory) -> dict[str, Any]:
    """Those of LangGraph's `Item`."""
    *namespace, key = json.loads(note.key or "")
    times = {"created_at": note.written_at, "updated_at": note.updated_at}
    return {"namespace": tuple(namespace), "key": key, "value": value_of(note)} | times


def value_of(note: Memory) -> Any:
    return json.loads(note.metadata["value"])


def _speaker(value: Mapping[str, Any]) -> str | None:
    """Of a value that is a turn. LangChain calls the role a type."""
    role, kind = value.get("role") or value.get("speaker"), str(value.get("type"))
    if not value.keys() & _BODIES:
        return None
    if isinstance(role, str) and role.strip():
        return role[:_LONGEST_ROLE]
    return kind if is_user(kind) or is_agent(kind) else None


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


def texts_of(value: object) -> list[str]:
    """In order. A value that has only bookkeeping is searched by that, but for langmem's kind."""
    found = list(_named_texts(value))
    prose = [text for name, text in found if not _is_bookkeeping(name, text)]
    return prose if any(map(str.strip, prose)) else [text for name, text in found if name != "kind"]


def _is_bookkeeping(name: str, text: str) -> bool:
    """A sentence is prose under any key: "status" may be "Living in Porto since May"."""
    if name in _BODIES and text.isalpha():  # somebody may well say "Done"
        return False
    is_such_a_key = name.lower() in _BOOKKEEPING or _ID_OR_TIME_KEY.search(name)
    return bool(_NO_PROSE.fullmatch(text) or (is_such_a_key and _LABEL.fullmatch(text)))


def _named_texts(value: object) -> Iterator[tuple[str, str]]:
    waiting, seen = [("", value)], set()
    while waiting:
        name, part = waiting.pop()
        if isinstance(part, str):
            yield name, part
        elif isinstance(part, Mapping | list | tuple) and id(part) not in seen:
            seen.add(id(part))
            inner = part.items() if isinstance(part, Mapping) else ((name, each) for each in part)
            waiting += reversed([(str(key), each) for key, each in inner])
