"""Bring a file into a stack: all or nothing, and never twice."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlite_utils import Database

from kernle_nlp.errors import InvalidInput, KernleError
from kernle_nlp.formats import export_file, kernle_015
from kernle_nlp.formats.entries import ReadResult
from kernle_nlp.formats.inputs import ReadOptions, read_entries
from kernle_nlp.records import Contents, Epoch, Memory
from kernle_nlp.selection import Selection
from kernle_nlp.stack.emotions import given_emotion, with_emotions
from kernle_nlp.stack.memories import draft_note
from kernle_nlp.stack.stack import Stack
from kernle_nlp.store import memories, state


@dataclass(frozen=True)
class ImportReport:
    """`added` counts by kind of record, and `skipped` by reason."""

    format: str
    added: dict[str, int] = field(default_factory=dict)
    updated: int = 0
    already_present: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def import_file(
    stack: Stack,
    source: str | os.PathLike[str],
    options: ReadOptions,
    date_column: str | None = None,
    day_first: bool | None = None,
    moods: Mapping[str, str | float] | None = None,
    from_stack: str | None = None,
) -> ImportReport:
    path = Path(source).expanduser()
    if store := kernle_015.find_store(path):
        contents = kernle_015.read_store(store, from_stack or stack.name, named=bool(from_stack))
        return _import_records(stack, "kernle 0.15", contents, detect=True)
    if path.is_file() and export_file.is_export(path):
        return _import_records(stack, "export", export_file.read_export(path), detect=False)
    options = replace(options, date_column=date_column, day_first=day_first, moods=moods)
    return _import_entries(stack, read_entries(source, options))


def _import_entries(stack: Stack, journal: ReadResult) -> ImportReport:
    notes = []
    for entry in journal.entries:
        try:
            emotion = given_emotion(entry.valence)
            notes.append(
                draft_note(
                    stack, entry.text, at=entry.at, key=entry.key, tags=entry.tags, emotion=emotion
                )
            )
        except InvalidInput as error:
            raise KernleError(f"the entry of {entry.at or entry.text[:30]}: {error}") from error
    with stack.store.reading() as db:
        changes = [merged for note in notes if (merged := _changed(db, note))]
    # Detection takes long, so it is done before the store is locked.
    changes = with_emotions(stack, changes)
    added = updated = 0
    with stack.store.writing() as db:
        for note in changes:
            if not (old := memories.by_key(db, "note", note.key)):
                memories.add(db, note)
                added += 1
            elif old.id == note.id:
                memories.save(db, note)
                updated += 1
    return ImportReport(
        journal.format,
        {"note": added} if added else {},
        updated,
        len(notes) - added - updated,
        dict(journal.skipped),
        journal.warnings,
    )


def _changed(db: Database, note: Memory) -> Memory | None:
    """The note as it should be stored, or None if it already is."""
    # The details keep the journal's own mood, to tell an edit there from a correction here.
    mood = note.emotion.valence, note.emotion.arousal
    note = replace(note, details={"mood": list(mood)} if note.emotion.given else {})
    if not (old := memories.by_key(db, "note", note.key)):
        return note
    undated = note.at == note.written_at
    # Wall clocks are compared, so importing again from another time zone changes nothing.
    same_time = undated or note.at.replace(tzinfo=None) == old.at.replace(tzinfo=None)
    same_mood = old.details.get("mood") == note.details.get("mood")
    if same_time and same_mood and (old.text.split(), old.tags) == (note.text.split(), note.tags):
        return None
    emotion = old.emotion if same_mood else note.emotion
    return replace(note, id=old.id, written_at=old.written_at, emotion=emotion)


def _import_records(stack: Stack, format: str, contents: Contents, detect: bool) -> ImportReport:
    with stack.store.reading() as db:
        new = [memory for memory in contents.memories if not _present(db, memory)]
    if detect:
        new = with_emotions(stack, new)
    added: Counter[str] = Counter()
    with stack.store.writing() as db:
        new = [memory for memory in new if not _present(db, memory)]
        _add_memories(db, new)
        added.update(memory.kind for memory in new)
        for drive in contents.drives:
            if not (old := state.drive(db, drive.drive_type)) or old.updated_at < drive.updated_at:
                state.save_drive(db, drive)
                added["drive"] += 1
        for epoch in sorted(contents.epochs, key=lambda epoch: epoch.epoch_number):
            added["epoch"] += _add_epoch(db, epoch)
        added["checkpoint"] += sum(
            state.add_checkpoint(db, saved) for saved in contents.checkpoints
        )
    offered = len([*contents.memories, *contents.drives, *contents.epochs, *contents.checkpoints])
    return ImportReport(
        format, dict(+added), 0, offered - added.total(), contents.skipped, contents.warnings
    )


def _present(db: Database, memory: Memory) -> bool:
    return bool(memories.by_id(db, memory.id) or memories.by_key(db, memory.kind, memory.key))


def _add_memories(db: Database, new: list[Memory]) -> None:
    """New narratives join the stack's own in one chain, in which the latest active one stays so."""
    for memory in new:
        unlinked = memory.kind == "narrative"
        memories.add(db, replace(memory, active=False, supersedes=None) if unlinked else memory)
    narratives = [memory for memory in new if memory.kind == "narrative"]
    active = {memory.id for memory in narratives if memory.active}
    for kind in {memory.subtype for memory in narratives}:
        chain = memories.newest(db, Selection(["narrative"], subtype=kind))
        latest = next((n.id for n in chain if n.active or n.id in active), None)
        memories.chain_narratives(db, kind, latest)


def _add_epoch(db: Database, epoch: Epoch) -> bool:
    """Among the stack's own epochs, it takes a free number, and only the later stays open."""
    existing = state.epochs(db)
    if any(other.id == epoch.id for other in existing):
        return False
    if any(other.epoch_number == epoch.epoch_number for other in existing):
        epoch = replace(epoch, epoch_number=existing[0].epoch_number + 1)
    if epoch.ended_at is None and (current := state.open_epoch(db)):
        if current.started_at <= epoch.started_at:
            state.save_epoch(db, replace(current, ended_at=epoch.started_at))
        else:
            epoch = replace(epoch, ended_at=current.started_at)
    state.add_epoch(db, epoch)
    return True
