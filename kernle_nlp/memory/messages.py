"""Store a conversation, as an agent has it, so that each message is stored once.

A message's key holds its conversation, its place there, and digests of what was said and of its id
or time. Keys outlast edits and erasures, so they are what a call is aligned with.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import Memory, is_agent, is_user
from kernle_nlp.formats.chats.roles import message_text
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.memory import alignment
from kernle_nlp.memory.emotions import with_emotions
from kernle_nlp.memory.stack import Stack
from kernle_nlp.memory.writing import draft_note
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import as_imported, digest, is_distinctive
from kernle_nlp.store.sources import may_hold_earlier

_BODIES = {"content", "tool_calls", "function_call"}
_TIMES = ("at", "timestamp", "created_at")
_LEFT_OUT = {"system", "developer", "tool", "function"}
_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant"} | {role: role for role in _LEFT_OUT}
_RETRIED_WITHIN = timedelta(hours=1)
_UNMARKED = "0"
# LangChain makes one up for each object that has none.
_OBJECTS_ID = re.compile(r"lc_[0-9a-f-]{36}")


class _Given(NamedTuple):
    role: str
    text: str
    at: date | None
    id: object
    metadata: dict[str, Any]


@dataclass(frozen=True)
class _Sent:
    note: Memory
    said: str
    mark: str  # of its id, or else of its time
    may_be_rebuilt: bool  # whether the same message could come with another mark


class _Stored(NamedTuple):
    said: str
    mark: str
    id: str | None  # None if it was forgotten


class _Call:
    """The messages of one call, and the conversation that they belong to."""

    def __init__(
        self,
        stack: Stack,
        given: list[_Given],
        source: str | None,
        tags: list[str] | None,
        shared: dict[str, Any],
    ) -> None:
        self.given, self.source, self.shared, self.now = given, source, shared, stack.now()
        self.scope = digest([source, shared])
        self.prefix = f"turn:{self.scope}"
        self.sent: list[_Sent] = []
        twins = Counter[object]()
        for role, text, at, id, own in given:
            if role.casefold() not in _LEFT_OUT:
                metadata = shared | own
                note = draft_note(stack, text, at=at, tags=tags, source=source, metadata=metadata)
                said = _said(note := replace(note, speaker=role))
                twins[said, at] += 1
                mark = _number(str(id)) if id is not None else _UNMARKED
                if id is None and at:
                    mark = _number([note.at.timestamp(), twins[said, at]])
                self.sent.append(_Sent(note, said, mark, bool(_OBJECTS_ID.fullmatch(str(id)))))
        roles = [each.note.speaker for each in self.sent]
        has_user = any(map(is_user, roles))  # else the person goes by a name
        asks = [is_user(role) if has_user else not is_agent(role) for role in roles]
        self.is_one_exchange = len(asks) == 1 or (sum(asks), asks[:1]) == (1, [True])

    def sort(self, db: Database) -> tuple[list[str], list[Memory]]:
        """The ids of the messages that are not forgotten, and the notes of the new ones."""
        keys = [(key.split(":"), id) for key, id in memories.keys_with_prefix(db, self.prefix)]
        stored = [_Stored(parts[3], parts[4], id) for parts, id in keys]
        known: dict[int, str | None] = {}
        if may_hold_earlier(db):
            earlier, known = self._earlier(db)
            stored = earlier + stored
        known = self._known(db, stored) | known
        place, new = int(keys[-1][0][2]) if keys else 0, []
        marked: dict[tuple[str, str], str] = {}
        for number, sent in enumerate(self.sent):
            if number in known:
                continue
            if sent.mark == _UNMARKED or (sent.said, sent.mark) not in marked:
                key = f"{self.prefix}:{(place := place + 1):09}:{sent.said}:{sent.mark}"
                new.append(replace(sent.note, key=key))
                marked[sent.said, sent.mark] = sent.note.id
            known[number] = marked[sent.said, sent.mark]
        return [id for _, id in sorted(known.items()) if id], new

    def _known(self, db: Database, stored: list[_Stored]) -> dict[int, str | None]:
        marked = {(said, mark): id for said, mark, id in stored if mark != _UNMARKED}
        known = {
            number: marked[sent.said, sent.mark]
            for number, sent in enumerate(self.sent)
            if (sent.said, sent.mark) in marked
        }
        aligned, marks = self._aligned(db, stored), {sent.mark for sent in self.sent}
        # One exchange in new objects may well be said again. A whole history is not.
        is_repeat = self.is_one_exchange and len(aligned) == len(self.sent)
        is_said_again = is_repeat and all(stored[place].id for place in aligned.values())

        def is_same(sent: _Sent, old: _Stored) -> bool:
            """Two messages with ids or times of their own are the same only by those."""
            is_rebuilt = sent.may_be_rebuilt and old.mark not in marks and not is_said_again
            return is_rebuilt or _UNMARKED in (sent.mark, old.mark)

        return {
            number: stored[place].id
            for number, place in aligned.items()
            if is_same(self.sent[number], stored[place])
        } | known

    def _aligned(self, db: Database, stored: list[_Stored]) -> dict[int, int]:
        before, now = [each.said for each in stored], [each.said for each in self.sent]
        distinctive = [is_distinctive(each.note.text) for each in self.sent]
        if not self.is_one_exchange:
            return alignment.aligned(before, now, distinctive)
        # The same words may be said again on another night, so only a prompt repeat is a retry.
        latest = alignment.overlap(before, now)
        if latest and self._is_retry(db, [stored[place] for place in latest.values()]):
            return latest
        if len(now) > 1 or distinctive[0]:
            for start in range(len(before)):
                places = range(start, start + len(now))
                is_repeat = before[start] == now[0] and before[start : places.stop] == now
                if is_repeat and not all(stored[place].id for place in places):
                    return dict(enumerate(places))  # what was forgotten stays so, however late
        return {}

    def _is_retry(self, db: Database, stored: list[_Stored]) -> bool:
        found = (each.id and memories.by_id(db, each.id) for each in stored)
        return all(
            self.now - memory.written_at <= _RETRIED_WITHIN
            and as_imported(memory, "metadata") == as_imported(sent.note, "metadata")
            for memory, sent in zip(found, self.sent, strict=False)
            if memory
        )

    def _earlier(self, db: Database) -> tuple[list[_Stored], dict[int, str | None]]:
        """What format 2 stored of the conversation, and the messages that its keys know."""
        from kernle_nlp.upgrade.earlier_releases import known_messages, message_keys, messages_of

        stored = [
            _Stored(_said(memory), _UNMARKED, memory.id)
            for memory in messages_of(db, self.source, self.shared)
            if (memory.speaker or "").casefold() not in _LEFT_OUT
        ]
        keys = zip(message_keys(self.scope, self.given), self.given, strict=True)
        kept = [key for key, given in keys if given.role.casefold() not in _LEFT_OUT]
        found = known_messages(db, kept, [sent.note for sent in self.sent])
        return stored, {
            number: id
            for number, id in found.items()
            if id is None or self.sent[number].mark != _UNMARKED or not self.is_one_exchange
        }


def add(
    stack: Stack,
    messages: Iterable[object],
    conversation: str | None,
    source: str | None,
    tags: list[str] | None,
    metadata: Mapping[str, Any] | None,
) -> list[str]:
    if isinstance(messages, str | Mapping) or hasattr(messages, "content"):
        raise TypeError("messages must be a list of dicts, each with a role and a content")
    shared = checks.metadata(metadata)
    if name := checks.optional_text("the conversation", conversation):
        shared["conversation"] = name
    given = [_given(message, number) for number, message in enumerate(messages, 1)]
    worded = [each for each in given if each.text.strip()]  # a call of a tool has no text
    call = _Call(stack, worded, checks.optional_text("the source", source), tags, shared)
    if not call.sent:
        return []
    detected: dict[str, Any] = {}
    with stack.store.reading() as db:
        ids, new = call.sort(db)
    if new:
        with_emotions(stack, new, detected)  # it takes long, so the store is not locked
        with stack.store.writing() as db:
            ids, new = call.sort(db)
            for note in with_emotions(stack, new, detected):
                memories.add(db, note)
    return ids


def _given(message: object, number: int) -> _Given:
    if not isinstance(message, Mapping):  # LangChain's, or another library's
        names = ("type", "role", "content", "id", "name")
        message = {name: getattr(message, name) for name in names if hasattr(message, name)}
    kind = str(message.get("type")).lower().removesuffix("messagechunk")
    role = message.get("role") or _LANGCHAIN_ROLES.get(kind)
    if not (role and message.keys() & _BODIES):
        raise InvalidInput(
            f"message {number} lacks a role or a content",
            'give each like {"role": "user", "content": "Hello"}',
        )
    named = {"name": message["name"]} if message.get("name") else {}
    return _Given(
        checks.text("a role", role),
        message_text(dict(message)),
        _time(message, number),
        None if message.get("id") == "" else message.get("id"),
        named | checks.metadata(message.get("metadata")),
    )


def _time(message: Mapping[str, Any], number: int) -> date | None:
    if not (name := next(filter(message.get, _TIMES), None)):
        return None
    try:
        return read_date(message[name], day_comes_first([message[name]], name))
    except ValueError as error:
        raise InvalidInput(
            f"the {name} of message {number} is no clear time",
            "give a datetime, ISO text or a Unix time",
        ) from error


def _said(note: Memory) -> str:
    return _number([as_imported(note, "speaker"), as_imported(note), note.metadata.get("name")])


def _number(value: object) -> str:
    return str(int(digest(value)[:16], 16))
