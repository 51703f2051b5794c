"""Import whole records, from an export or from kernle 0.15. They keep their ids.

Of two versions of a record the later stands, and what either side has forgotten is gone. So
backups can be restored in any order.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from kernle_nlp.core.records import FORGOTTEN, Contents, Epoch, Forgotten, ImportReport, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory import forgetting
from kernle_nlp.memory.corrections import trace_of
from kernle_nlp.memory.emotions import count_unread, with_emotions
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import forgotten, memories, rows, sources, state
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import as_imported, digest, is_entry

_MOMENT, _NEVER = timedelta(milliseconds=1), datetime.min.replace(tzinfo=UTC)


@dataclass
class _Plan:
    new: list[Memory] = field(default_factory=list)
    updated: list[Memory] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)  # ids of memories, epochs and checkpoints
    forgotten: int = 0


def import_records(
    stack: Stack, format: str, contents: Contents, source: str | None, is_backup: bool
) -> ImportReport:
    """With a `source`, the new memories all get it; otherwise each keeps its own."""
    if not is_backup:  # it takes long, so the store is not locked
        with stack.store.reading() as db:
            plan = _plan(db, contents, source, is_backup)
        detected = {memory.id: memory for memory in with_emotions(stack, plan.new)}
        contents = replace(contents, memories=[detected.get(m.id, m) for m in contents.memories])
    with stack.store.erasing(only_if=lambda: bool(plan.updated or plan.erased)) as db:
        plan = _plan(db, contents, source, is_backup)
        _write(db, plan, contents.forgotten, source, stack.now())
        if is_backup:
            sources.note_backup(db)
        added = Counter(memory.kind for memory in plan.new) + _add_state(db, contents, plan)
    updated = len(plan.updated) + added.pop("closed epoch", 0)
    return ImportReport(
        format,
        dict(added),
        updated,
        contents.count - added.total() - updated - plan.forgotten,
        contents.skipped | ({FORGOTTEN: plan.forgotten} if plan.forgotten else {}),
        contents.warnings,
        source=source,
        unread=count_unread(plan.new),
        erased=len(plan.erased),
    )


def _plan(db: Database, contents: Contents, source: str | None, is_backup: bool) -> _Plan:
    theirs = {trace.id: trace for trace in contents.forgotten}
    plan = _Plan(erased=_erased(db, theirs))
    # One file may hold several exports.
    latest = {m.id: m for m in sorted(contents.memories, key=lambda memory: memory.updated_at)}
    erased = set(plan.erased)
    accounted_for = erased | latest.keys()
    for memory in map(latest.__getitem__, dict.fromkeys(m.id for m in contents.memories)):
        id = digest(memory.id)
        traces = [t for t in (forgotten.by_id(db, id), theirs.get(id)) if t and _holds(t, memory)]
        if old := memories.by_id(db, memory.id):
            if is_backup and memory.updated_at > old.updated_at and old.id not in erased:
                plan.updated.append(_updated(old, memory))
        elif traces and all(_undid(trace, source, is_backup) for trace in traces):
            again = max(trace.undone_at or memory.written_at for trace in traces) + _MOMENT
            plan.new.append(replace(memory, details=memory.details | {"again": again.timestamp()}))
        elif traces or _was_forgotten_as_another(db, memory, theirs):
            plan.forgotten += 1
        elif not _is_present(db, memory, accounted_for):
            plan.new.append(memory)
    return plan


def _erased(db: Database, traces: dict[str, Forgotten]) -> list[str]:
    """What the stack still has of that which the backup knows to be forgotten."""
    if all(forgotten.by_id(db, id) == trace for id, trace in traces.items()):
        return []
    found = memories.by_ids(db, [id for id in memories.ids(db) if digest(id) in traces])
    others = [each.id for each in state.epochs(db)] + [each.id for each in state.checkpoints(db)]
    return [
        memory.id
        for memory in found
        if _holds(trace := traces[digest(memory.id)], memory)
        # An import that was undone in another stack takes nothing from the stack it came from.
        and (not trace.undone_at or trace.source == trace_of(memory).source)
    ] + [id for id in others if digest(id) in traces]


def _holds(trace: Forgotten, memory: Memory) -> bool:
    """Not for a memory that was imported again after its source was forgotten."""
    return not trace.undone_at or memory.details.get("again", 0) <= trace.undone_at.timestamp()


def _undid(trace: Forgotten, source: str | None, is_backup: bool) -> bool:
    """Whether it is of an undone import of this very file, which may be made again."""
    is_own = not is_backup or (source is not None and trace.source == digest(source))
    return bool(trace.undone_at) and is_own


def _was_forgotten_as_another(db: Database, memory: Memory, theirs: dict[str, Forgotten]) -> bool:
    """Two stacks that import one journal give its entries different ids."""
    twins = forgotten.of_entry(db, memory.key, as_imported(memory)) if is_entry(memory) else []
    return any(trace.id not in theirs for trace in twins)


def _is_present(db: Database, memory: Memory, but: set[str]) -> bool:
    """Under another id."""
    return any(
        other.id not in but and as_imported(other) == as_imported(memory)
        for other in memories.with_key(db, memory.kind, memory.key)
    )


def _updated(old: Memory, new: Memory) -> Memory:
    """Its source stays, and a narrative's place in the chain is worked out here."""
    new = replace(new, source=old.source, key=new.key and old.key)
    if old.kind == "narrative":
        return replace(new, active=old.active, supersedes=old.supersedes)
    return new


def _write(
    db: Database, plan: _Plan, traces: list[Forgotten], source: str | None, now: datetime
) -> None:
    for memory in plan.updated:
        memories.save(db, memory)
    forgetting.remove(db, memories.by_ids(db, plan.erased))
    state.remove(db, plan.erased)
    for trace in traces:
        ours = forgotten.by_id(db, trace.id)
        # A source that was forgotten whole lets its own file bring its entries again.
        undone = ours and (ours.undone_at or (_NEVER if ours.key else None))
        if not ours or (undone and trace.undone_at and trace.undone_at > undone):
            rows.put(db, trace)
    for memory in plan.new:
        memory = _with_own_key(db, replace(memory, source=source or memory.source), now)
        unlinked = memory.kind == "narrative"
        memories.add(db, replace(memory, active=False, supersedes=None) if unlinked else memory)
    # New narratives join the stack's own in one chain, in which the latest active one stays so.
    narratives = [memory for memory in plan.new if memory.kind == "narrative"]
    active = {memory.id for memory in narratives if memory.active}
    for kind in {memory.subtype for memory in narratives}:
        chain = memories.newest(db, Selection(["narrative"], subtype=kind))
        latest = next((n.id for n in chain if n.active or n.id in active), None)
        memories.chain_narratives(db, kind, latest)


def _with_own_key(db: Database, memory: Memory, now: datetime) -> Memory:
    if is_entry(memory):  # two journals with the same keys may come under one name
        while any(m.source == memory.source for m in memories.with_key(db, "note", memory.key)):
            memory = replace(memory, key=f"{memory.key}:2")
    elif holder := memories.by_key(db, memory.kind, memory.key):
        # As for any key that is used again, the later text is the current one.
        if holder.written_at > memory.written_at:
            return replace(memory, key=None, active=False)
        memories.revise(db, replace(holder, key=None, active=False), now)
        return replace(memory, supersedes=memory.supersedes or holder.id)
    return memory


def _add_state(db: Database, contents: Contents, plan: _Plan) -> Counter[str]:
    def is_forgotten(id: str) -> bool:
        plan.forgotten += (found := bool(forgotten.by_id(db, digest(id))))
        return found

    added = Counter[str]()
    for drive in contents.drives:
        if not (old := state.drive(db, drive.drive_type)) or old.updated_at < drive.updated_at:
            rows.put(db, drive)
            added["drive"] += 1
    for epoch in sorted(contents.epochs, key=lambda epoch: epoch.epoch_number):
        if ours := next((each for each in state.epochs(db) if each.id == epoch.id), None):
            if epoch.ended_at and not ours.ended_at:
                rows.put(db, replace(epoch, epoch_number=ours.epoch_number))
                added["closed epoch"] += 1
        elif not is_forgotten(epoch.id):
            _add_epoch(db, epoch)
            added["epoch"] += 1
    for checkpoint in contents.checkpoints:
        if not is_forgotten(checkpoint.id):
            added["checkpoint"] += state.add_checkpoint(db, checkpoint)
    return added


def _add_epoch(db: Database, epoch: Epoch) -> None:
    """Among the stack's own epochs, it takes a free number, and only the later stays open."""
    existing = state.epochs(db)
    if any(other.epoch_number == epoch.epoch_number for other in existing):
        epoch = replace(epoch, epoch_number=existing[0].epoch_number + 1)
    if epoch.ended_at is None and (current := state.open_epoch(db)):
        if current.started_at <= epoch.started_at:
            rows.put(db, replace(current, ended_at=epoch.started_at))
        else:
            epoch = replace(epoch, ended_at=current.started_at)
    rows.put(db, epoch)
