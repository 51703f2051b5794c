"""List and count memories, and tell their reader what the answer alone would not."""

from collections.abc import Sequence
from typing import Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import Memory
from kernle_nlp.core.selection import Selection, SelectionArguments, select
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.memory import redetection
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database


def listed(stack: Stack, chosen: Selection, limit: int | None, offset: int = 0) -> list[Memory]:
    most = -1 if limit is None else checks.count("limit", limit)
    with stack.store.reading() as db:
        return memories.newest(db, chosen, most, checks.count("offset", offset))


def counts(stack: Stack, chosen: Selection, field: str) -> dict[str | None, int]:
    with stack.store.reading() as db:
        return memories.counts(db, chosen, checks.text("the field", field))


def by_id(stack: Stack, id: str, kinds: Sequence[str] = ()) -> Memory | None:
    with stack.store.reading() as db:
        memory = memories.by_prefix(db, id, kinds)
    if memory and redetection.is_outdated(memory.emotion):
        _warn_reader(stack, Selection())
    return memory


def selected(stack: Stack, **given: Unpack[SelectionArguments]) -> Selection:
    _warn_reader(stack, chosen := select(**given))
    return chosen


def _warn_reader(stack: Stack, chosen: Selection) -> None:
    unusual = [tag for tag in chosen.tags if tag.casefold() not in TAGS]
    if stack.was_checked and not unusual:
        return
    with stack.store.reading() as db:
        outdated = 0 if stack.was_checked else redetection.outdated(db)
        labels = [tag for tag in unusual if _is_only_a_label(db, tag)]
    stack.was_checked = True
    for label in labels:
        warn(f"{label!r} is one of your labels, and no emotion; select it with `labels=`", 4)
    if outdated:
        warn(
            f"an earlier model, or one that can't read their language, scored {outdated:,} of the "
            "memories; `redetect()` brings them up to date",
            4,
        )


def _is_only_a_label(db: Database, word: str) -> bool:
    as_label, as_tag = Selection(labels=[word]), Selection(tags=[word])
    return memories.any_selected(db, as_label) and not memories.any_selected(db, as_tag)
