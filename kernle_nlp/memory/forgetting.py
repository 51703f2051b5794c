"""Erase memories, and remember that they were erased."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.core.selection import Selection, SelectionArguments, folded
from kernle_nlp.memory import row_fields
from kernle_nlp.memory.browsing import Browsing
from kernle_nlp.memory.corrections import trace_of
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import forgotten, memories, partial_exports, rows, sources, state
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import digest

_LISTED_LENGTH = 8  # of an id, as the commands print it


class Forgetting(Browsing):
    def forget(self, memory_id: str) -> list[str]:
        """Erase a memory and any capture it came from, by 8 or more characters of its id."""
        long_enough(memory_id)
        return forget_found(self._stack, lambda db: [memories.required(db, memory_id)])

    def forget_all(
        self, *, about: str | None = None, dry_run: bool = False,
        **selection: Unpack[SelectionArguments],
    ) -> list[str]:  # fmt: skip
        """Erase the selected memories, and return their ids. With `dry_run`, only return them.

        `about` keeps to those that speak of a topic. A model decides that, so look first.
        """
        _refuse_empty_parts(selection)
        stack, chosen = self._stack, self._selected(**selection)
        if about is not None:
            from kernle_nlp.memory.subjects import speaking_of  # slow to import

            ids = speaking_of(stack, chosen, about)
        elif not chosen:
            raise InvalidInput(
                "nothing is selected, so nothing is forgotten",
                "select with `where=`, `labels=` or `since=`, or use `delete_stack()`",
            )

        def find(db: Database) -> list[Memory]:
            found = memories.by_ids(db, ids) if about else memories.newest(db, chosen)
            return sorted(found, key=lambda memory: memory.at, reverse=True)

        if dry_run:
            with stack.store.reading() as db:
                return [memory.id for memory in _with_copies(db, find(db))]
        # To select by source alone is to undo an import, which can then be made again.
        where = {folded(name): values for name, values in chosen.where.items()}
        by_source = where.keys() == {"source"} and not (about or replace(chosen, where={}))
        return forget_found(stack, find, list(filter(None, where["source"])) if by_source else [])


def _refuse_empty_parts(arguments: Mapping[str, object]) -> None:
    """A variable that was left empty would erase more than was meant.

    To a reader, an empty list is no condition, and a field without a value finds all that lack it.
    """
    for name, value in arguments.items():
        if isinstance(value, Sized) and not len(value):
            raise InvalidInput(f"{name} is empty, so nothing is forgotten", "give it a value")
        if isinstance(value, Mapping):
            for field, wanted in value.items():
                values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
                if None in map(folded, values):
                    cause = f"the field {field!r} has no value, so nothing is forgotten"
                    raise InvalidInput(cause, "give it one")


def forget_found(
    stack: Stack, find: Callable[[Database], list[Memory]], undone: Sequence[str] = ()
) -> list[str]:
    with stack.store.reading() as db:  # so that a mistyped name makes no stack
        if not (find(db) or any(sources.has_traces(db, source) for source in undone)):
            return []
    with stack.store.erasing() as db:
        selected = find(db)
        remove(db, found := _with_copies(db, selected))
        for memory in found:
            rows.put(db, trace_of(memory))
        if not undone:  # which leaves the other imports as they were
            row_fields.erase(db, found, stack.now())
        # The memories may spell the name otherwise than the selection does.
        for source in undone and {*undone, *(memory.source or "" for memory in selected)}:
            forgotten.undo_source(db, source, stack.now())
            sources.drop_paths(db, source)
        partial_exports.remove(stack.store.path)
    return [memory.id for memory in found]


def remove(db: Database, going: list[Memory]) -> None:
    """Their histories close over the gaps. Only a narrative gives way to the version before it."""
    successors = _narratives_to_stay_active(db, going)
    for memory in going:
        if not memory.active and memory.kind != "narrative":
            memories.hand_on(db, memory)
    memories.remove(db, [memory.id for memory in going])
    for narrative_type, active_id in successors.items():
        memories.chain_narratives(db, narrative_type, active_id)


def erase_state(stack: Stack, find: Callable[[Database], list[str]]) -> bool:
    """Epochs or checkpoints. False if none is found."""
    with stack.store.reading() as db:
        if not find(db):
            return False
    with stack.store.erasing() as db:
        state.remove(db, ids := find(db))
        for id in ids:  # only a backup could bring them back
            rows.put(db, Forgotten(digest(id)))
        partial_exports.remove(stack.store.path)
    return bool(ids)


def long_enough(id: str, to: str = "erase") -> str:
    if len(checks.text("the id", id).strip().removesuffix("...")) < _LISTED_LENGTH:
        raise InvalidInput(
            f"{id!r} is too short an id to {to} by",
            f"give the {_LISTED_LENGTH} characters that listings show, or more",
        )
    return id


def _with_copies(db: Database, found: list[Memory]) -> list[Memory]:
    return list({m.id: m for m in found + memories.linked_by_processing(db, found)}.values())


def _narratives_to_stay_active(db: Database, going: list[Memory]) -> dict[str, str | None]:
    """For each type that loses one. If that is the active one, the version before takes over."""
    gone, successors = {memory.id for memory in going}, {}
    for kind in {memory.subtype for memory in going if memory.kind == "narrative"}:
        chain = memories.newest(db, Selection(["narrative"], subtype=kind))
        active = next((index for index, each in enumerate(chain) if each.active), len(chain))
        successors[kind] = next((each.id for each in chain[active:] if each.id not in gone), None)
    return successors
