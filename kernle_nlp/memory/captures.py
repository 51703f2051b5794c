"""Raw captures: texts taken down now, to become episodes or notes later."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput, warn
from kernle_nlp.core.records import EXPERIENCES, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.browsing import Browsing
from kernle_nlp.memory.emotions import UNSTATED_OUTCOME, given_emotion, with_emotion
from kernle_nlp.memory.stack import Stack, Words
from kernle_nlp.memory.writing import draft, draft_episode, draft_note, remember
from kernle_nlp.store import memories
from kernle_nlp.upgrade import kernle_015_shapes as compat

_OBJECTIVE_LENGTH = 100
_FIELDS = set(
    """objective outcome lessons repeat avoid type reason protect tags valence arousal
    emotional_tags at key speaker source source_type context context_tags derived_from
    metadata""".split()
)


class Captures(Browsing):
    def raw(self, blob: str, source: str = "unknown", *, tags: Words = None) -> str:
        """Capture a text now, to be processed later."""
        if tags := checks.texts("tags", tags):
            blob = f"{checks.text('the capture', blob)}\n\n[Tags: {', '.join(tags)}]"
        raw = draft(self._stack, "raw", checks.text("the source", source), blob, tags=tags)
        return remember(self._stack, replace(raw, source=None if source == "unknown" else source))

    def list_raw(
        self, processed: bool | None = None, limit: int = 100, offset: int = 0
    ) -> list[dict[str, Any]]:
        """Captures, the newest first."""
        chosen = Selection(["raw"], active=None if processed is None else not processed)
        page = checks.count("limit", limit), checks.count("offset", offset)
        return list(map(compat.raw, self._stack.newest(chosen, *page)))

    def get_raw(self, raw_id: str) -> dict[str, Any] | None:
        """A capture, by its id."""
        capture = self._by_id(raw_id, ["raw"])
        return compat.raw(capture) if capture else None

    def process_raw(self, raw_id: str, as_type: str, **fields: Any) -> str:
        """Make a capture into an "episode" or a "note", with any of that method's arguments."""
        return self.process_raws([raw_id], as_type, **fields)[0]

    def process_raws(self, raw_ids: list[str], as_type: str, **fields: Any) -> list[str]:
        """The same for several captures: all of them, or none."""
        auto_detect = fields.pop("auto_detect", True)
        checks.choice("type", as_type, EXPERIENCES)
        for name in sorted(fields.keys() - _FIELDS):
            warn(f"{name} is no field of a memory, and is left out")
        fields = {name: v for name, v in fields.items() if name in _FIELDS and v is not None}
        with self._stack.store.reading() as db:
            captures = [memories.required(db, id, ["raw"]) for id in raw_ids]
        made = [_from_capture(self._stack, raw, as_type, **fields) for raw in captures]
        made = [
            replace(m, source=m.source or raw.source) for m, raw in zip(made, captures, strict=True)
        ]
        made = [with_emotion(self._stack, memory) if auto_detect else memory for memory in made]
        with self._stack.store.writing() as db:
            for id, memory in zip(raw_ids, made, strict=True):
                raw = memories.required(db, id, ["raw"])
                if not raw.active:
                    raise InvalidInput(f"the capture {id} is already processed", "see `list_raw()`")
                if memories.by_key(db, memory.kind, memory.key):
                    raise InvalidInput(f"the key {memory.key!r} is already used", "give another")
                memories.add(db, memory)
                details = raw.details | {"processed_into": [f"{as_type}:{memory.id}"]}
                memories.revise(db, replace(raw, active=False, details=details), self._stack.now())
        return [memory.id for memory in made]


def _from_capture(
    stack: Stack,
    raw: Memory,
    as_type: str,
    objective: str | None = None,
    outcome: str | None = None,
    lessons: list[str] | None = None,
    type: str = "note",
    protect: bool = False,
    **fields: Any,
) -> Memory:
    given = (fields.pop(name, None) for name in ("valence", "arousal", "emotional_tags"))
    emotion = given_emotion(*given)
    fields = {"at": raw.at, "speaker": raw.speaker, "metadata": raw.metadata} | fields
    fields["tags"] = [*checks.texts("tags", fields.get("tags")), *raw.tags, "raw"]
    origins = checks.texts("derived_from", fields.get("derived_from"))
    fields["derived_from"] = [f"raw:{raw.id}", *origins]
    if as_type == "note":
        return draft_note(stack, raw.text, type, emotion=emotion, **fields)
    objective = objective or raw.text.strip()[:_OBJECTIVE_LENGTH]
    outcome = outcome or UNSTATED_OUTCOME
    return draft_episode(
        stack, objective, outcome, lessons, emotion=emotion, capture=raw.text, **fields
    )
