"""Import the entries of a journal, a chat or a table as notes, or update them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from typing import Any

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.core.records import (
    FORGOTTEN,
    OUTDATED,
    Forgotten,
    ImportReport,
    Memory,
    StoredEmotion,
)
from kernle_nlp.formats.entries import ReadResult
from kernle_nlp.memory import row_fields
from kernle_nlp.memory.corrections import CONVERSATION, PARTS, is_message, is_undated
from kernle_nlp.memory.emotions import count_unread, given_emotion, overridden, with_emotions
from kernle_nlp.memory.imports.pairing import Incoming, Pair, Stored, Version, key_prefix
from kernle_nlp.memory.imports.sources import Matching, Naming, match_file
from kernle_nlp.memory.stack import Stack
from kernle_nlp.memory.writing import draft_note
from kernle_nlp.store import changes, forgotten, memories, rows, sources
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import as_imported, compared, digest

_IDS_NAMED = 5


@dataclass
class _Plan:
    """All that an import will write."""

    matching: Matching
    new: list[Memory] = field(default_factory=list)
    reworded: list[Memory] = field(default_factory=list)  # these are detected again
    changed: list[Memory] = field(default_factory=list)
    noted: list[Stored] = field(default_factory=list)  # only its source or revision is new
    skipped: Counter[str] = field(default_factory=Counter)
    undated: int = 0
    conflicts: list[str] = field(default_factory=list)
    kept_both: list[str] = field(default_factory=list)  # the ids of the stored versions


def import_entries(stack: Stack, result: ReadResult, naming: Naming) -> ImportReport:
    entries = [_incoming(stack, entry) for entry in result.entries]
    with stack.store.reading() as db:
        seen, plan = _state(db), _plan(db, entries, result, naming)
    detected: dict[str, StoredEmotion] = {}
    scored = with_emotions(stack, plan.new + plan.reworded, detected)  # long, so nothing is locked
    with stack.store.erasing(only_if=lambda: bool(plan.reworded)) as db:
        if _state(db) != seen:
            plan = _plan(db, entries, result, naming)
            scored = with_emotions(stack, plan.new + plan.reworded, detected)
        _write(db, plan, scored, naming, stack.now())
    updated = len(plan.reworded) + len(plan.changed)
    return ImportReport(
        result.format,
        {"note": len(plan.new)} if plan.new else {},
        updated,
        len(entries) - len(plan.new) - updated - plan.skipped.total(),
        dict(result.skipped + plan.skipped),
        [*_undated_warning(plan, result, naming), *result.warnings, *_warnings(plan)],
        result.unreadable,
        plan.matching.source if entries else None,
        count_unread(scored),
        len(plan.kept_both),
    )


def _incoming(stack: Stack, entry: Entry) -> Incoming:
    try:
        emotion, fields = given_emotion(entry.mood), entry.fields
        note = draft_note(
            stack, entry.text, at=entry.at, tags=entry.labels, emotion=emotion, metadata=fields
        )
    except InvalidInput as error:
        where = f"row {entry.row}" if entry.row else f"the entry of {entry.at or entry.text[:30]}"
        raise KernleError(f"{where}: {error.cause}", error.hint) from error
    if emotion.given:  # kept, to tell a change in the journal from a correction made here
        note.details["mood"] = [emotion.valence, emotion.arousal]
    if entry.revision is not None:
        note.details["revision"] = entry.revision
    if entry.column:
        note.details["column"] = entry.column
    if entry.row and "column" in fields:
        note.details["row"] = entry.row
    note = replace(note, key=entry.key, speaker=entry.speaker or None)
    return Incoming(note, entry.key, as_imported(note), entry.at is not None)


def _state(db: Database) -> object:
    """Differs once a plan may be out of date. One empty store is as good as another."""
    version = changes.version(db)
    return version.last and version, forgotten.count(db)


def _plan(db: Database, entries: list[Incoming], result: ReadResult, naming: Naming) -> _Plan:
    if not entries:
        return _Plan(Matching(naming.name, set()))
    plan = _Plan(matching := match_file(db, entries, result.shared_keys, naming))
    conversations = _earlier_conversation_names(matching)
    columns = {name for each in entries for name in each.note.metadata}
    erased = row_fields.forgotten_among(db, (each.note for each in entries))
    for incoming in entries:
        note = row_fields.without_values(incoming.note, erased) if erased else incoming.note
        if conversations and (name := conversations.get(str(note.metadata.get(CONVERSATION)))):
            note = replace(note, metadata=note.metadata | {CONVERSATION: name})
        match = matching.matches.get(incoming)
        if not (match and _plan_known(plan, match, replace(incoming, note=note), columns)):
            key = _free_key(incoming.key, matching)
            plan.new.append(replace(note, key=key, source=matching.source))
            plan.undated += not incoming.is_dated
    return plan


def _plan_known(plan: _Plan, match: Pair, incoming: Incoming, columns: set[str]) -> bool:
    """False if the file's version is to be added beside the stored one."""
    old, source = match.stored, plan.matching.source
    if isinstance(old, Forgotten):
        plan.noted += [replace(old, source=digest(source))] if match.moves else []
        plan.skipped[FORGOTTEN] += 1
        return True
    if match.version is Version.UNCLEAR and "text" not in old.details.get("corrected", {}):
        plan.kept_both.append(old.id)
        return False
    if match.moves:
        old = replace(old, source=source, key=_free_key(incoming.key, plan.matching))
    ours, theirs = (memory.details.get("revision") for memory in (old, incoming.note))
    is_dated_later = theirs is not None and (ours is None or theirs > ours)
    is_dated_earlier = theirs is not None and ours is not None and theirs < ours
    if match.version is Version.EARLIER:
        plan.skipped[OUTDATED] += 1
    elif theirs is not None and is_dated_later:
        old = replace(old, details=old.details | {"revision": theirs})
    is_later = match.version is Version.LATER or (is_dated_later and ours is not None)
    follows = match.follows and match.version is not Version.EARLIER and not is_dated_earlier
    # A message keeps its time when its chat is exported by another clock.
    keeps_time = not incoming.is_dated or (is_message(old) and not (match.moves or is_undated(old)))
    new = _completed(incoming.note, old, keeps_time, columns)
    if not ((is_later or follows) and _plan_update(plan, old, new)) and old is not match.stored:
        plan.noted.append(old)
    return True


def _earlier_conversation_names(matching: Matching) -> dict[str, Any]:
    """A chat keeps its name when its next export is saved under another."""
    return {
        str(incoming.note.metadata[CONVERSATION]): old.metadata[CONVERSATION]
        for incoming, match in matching.matches.items()
        if match.stored.source == matching.source
        and isinstance(old := match.stored, Memory)
        and CONVERSATION in old.metadata.keys() & incoming.note.metadata.keys()
        and "metadata" not in old.details.get("corrected", {})
    }


def _free_key(key: str, matching: Matching) -> str:
    if key in matching.taken_keys:
        numbered = (f"{key_prefix(key)}:{number}" for number in count(len(matching.taken_keys) + 1))
        key = next(each for each in numbered if each not in matching.taken_keys)
    matching.taken_keys.add(key)
    return key


def _completed(new: Memory, old: Memory, keeps_time: bool, columns: set[str]) -> Memory:
    """What the file says nothing about stays as it is."""
    corrected = old.details.get("corrected", {})
    if keeps_time:
        new = replace(new, at=old.at, date_only=old.date_only)
    if not new.speaker and "speaker" not in corrected:
        new = replace(new, speaker=old.speaker)
    if "metadata" not in corrected and (others := old.metadata.keys() - columns):
        new = replace(new, metadata={name: old.metadata[name] for name in others} | new.metadata)
    return new


def _plan_update(plan: _Plan, old: Memory, new: Memory) -> bool:
    """Whether anything changes. A part that the user corrected stays as they left it."""
    corrected = old.details.get("corrected", {})
    differing = [part for part in PARTS if compared(old, part) != compared(new, part)]
    if any(p in corrected and corrected[p] != digest(compared(new, p)) for p in differing):
        plan.conflicts.append(old.id)
    taken = {part: getattr(new, part) for part in differing if part not in corrected}
    if "at" in taken:
        taken["date_only"] = new.date_only
    mood = old.details.get("mood")
    follows_mood = (old.emotion.valence if "valence" in old.emotion.given else None) == (
        mood[0] if mood else None
    )
    if new.details.get("mood", mood) != mood and follows_mood:
        taken["emotion"] = overridden(old.emotion, new.emotion)
        taken["details"] = old.details | {"mood": new.details["mood"]}
    if taken:
        group = plan.reworded if "text" in taken else plan.changed
        group.append(replace(old, **taken))
    return bool(taken)


def _write(db: Database, plan: _Plan, scored: list[Memory], naming: Naming, now: datetime) -> None:
    has_name = plan.new or any(isinstance(each, Memory) for each in plan.noted)
    for each in plan.noted:
        if isinstance(each, Memory):
            memories.save(db, each)
        elif has_name:  # else the user could not name the source that it moves to
            rows.put(db, each)
    for note in scored[len(plan.new) :] + plan.changed:
        memories.revise(db, note, now)
    for note in scored[: len(plan.new)]:
        memories.add(db, note)
    if naming.path_digest and (plan.new or plan.matching.matches):
        sources.set_last_at(db, naming.path_digest, plan.matching.source)


def _undated_warning(plan: _Plan, result: ReadResult, naming: Naming) -> list[str]:
    if not plan.undated:
        return []
    if result.format == "table" and not any(entry.at for entry in result.entries):
        cause = f"{naming.name} has no date column, so its notes are dated now"
        return [f"{cause}; if it has one, name it with `date_column=`"]
    return [f"{naming.name} gives no time for {plan.undated:,} of its entries; they are dated now"]


def _warnings(plan: _Plan) -> list[str]:
    findings = {
        "the file has changed where you had edited, and your edit is kept": plan.conflicts,
        "the file has other words for these, and nothing shows which are the later, so both "
        "versions are kept": plan.kept_both,
    }
    named = (f"{finding}: {_some(ids)}" for finding, ids in findings.items() if ids)
    return [*plan.matching.warnings, *named]


def _some(ids: list[str]) -> str:
    more = f" and {rest:,} more" if (rest := len(ids) - _IDS_NAMED) > 0 else ""
    return ", ".join(id[:8] for id in ids[:_IDS_NAMED]) + more
