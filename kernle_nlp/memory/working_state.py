"""Drives, epochs and checkpoints."""

from dataclasses import replace
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.records import DRIVE_TYPES, EPOCH_TRIGGERS, Checkpoint, Drive, Epoch, new_id
from kernle_nlp.memory.forgetting import erase_state, long_enough
from kernle_nlp.memory.stack import OfStack, Words
from kernle_nlp.store import rows, state
from kernle_nlp.upgrade import kernle_015_shapes as compat

_SATISFIED_FLOOR = 0.1


class WorkingState(OfStack):
    def drive(
        self, drive_type: str, intensity: float = 0.5, focus_areas: Words = None,
        context: str | None = None, context_tags: Words = None, source: str | None = None,
        derived_from: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """Set a drive's intensity and focus."""
        compat.warn_if_unsupported(
            provenance=context or context_tags or source or derived_from or source_type
        )
        checks.choice("drive", drive_type, DRIVE_TYPES)
        intensity = checks.number("intensity", intensity)
        focus, now = checks.texts("focus areas", focus_areas), self._stack.now()
        with self._stack.store.writing() as db:
            drive = state.drive(db, drive_type) or Drive(new_id(), drive_type, 0, [], now, now)
            rows.put(db, replace(drive, intensity=intensity, focus_areas=focus, updated_at=now))
        return drive.id

    def satisfy_drive(self, drive_type: str, amount: float = 0.2) -> bool:
        """Lower a drive, to 0.1 at the least. False if it is not set."""
        checks.choice("drive", drive_type, DRIVE_TYPES)
        amount, now = checks.number("amount", amount), self._stack.now()
        with self._stack.store.changing() as db:
            if drive := state.drive(db, drive_type):
                floor = min(drive.intensity, _SATISFIED_FLOOR)  # satisfying never raises a drive
                left = max(floor, round(drive.intensity - amount, 9))
                rows.put(db, replace(drive, intensity=left, updated_at=now, last_satisfied_at=now))
        return drive is not None

    def load_drives(self) -> list[dict[str, Any]]:
        """The drives, the strongest first."""
        with self._stack.store.reading() as db:
            return list(map(compat.drive, state.drives(db)))

    def epoch_create(
        self, name: str, trigger_type: str = "declared", trigger_description: str | None = None
    ) -> str:
        """Begin an epoch, which closes the open one."""
        name, now = checks.text("the epoch's name", name), self._stack.now()
        trigger = checks.choice("trigger", trigger_type, EPOCH_TRIGGERS)
        described = checks.optional_text("the trigger's description", trigger_description)
        with self._stack.store.writing() as db:
            if current := state.open_epoch(db):
                rows.put(db, replace(current, ended_at=max(now, current.started_at)))
            last = max((earlier.epoch_number for earlier in state.epochs(db)), default=0)
            rows.put(db, epoch := Epoch(new_id(), last + 1, name, now, None, trigger, described))
        return epoch.id

    def epoch_close(self, epoch_id: str | None = None, summary: str | None = None) -> bool:
        """Close an epoch, by default the open one. False if no such epoch is open."""
        summary = checks.optional_text("the summary", summary)
        with self._stack.store.changing() as db:
            epoch = state.epoch_by_prefix(db, epoch_id) if epoch_id else state.open_epoch(db)
            if epoch is None or epoch.ended_at:
                return False
            ended = max(self._stack.now(), epoch.started_at)
            rows.put(db, replace(epoch, ended_at=ended, summary=summary))
        return True

    def epoch_delete(self, epoch_id: str) -> bool:
        """Erase an epoch, but not the memories of its time. False if there is no such id."""
        long_enough(epoch_id)
        return erase_state(
            self._stack, lambda db: [e.id] if (e := state.epoch_by_prefix(db, epoch_id)) else []
        )

    def get_current_epoch(self) -> Epoch | None:
        """The open epoch."""
        with self._stack.store.reading() as db:
            return state.open_epoch(db)

    def get_epoch(self, epoch_id: str) -> Epoch | None:
        """An epoch, by its id."""
        with self._stack.store.reading() as db:
            return state.epoch_by_prefix(db, epoch_id)

    def get_epochs(self, limit: int = 100) -> list[Epoch]:
        """Epochs, the latest first."""
        with self._stack.store.reading() as db:
            return state.epochs(db)[: checks.count("limit", limit)]

    def checkpoint(
        self, task: str, pending: Words = None, context: str | None = None, sync: bool | None = None
    ) -> dict[str, Any]:
        """Save what is being worked on."""
        compat.warn_if_unsupported(sync=sync)
        task, pending = checks.text("the task", task), checks.texts("the pending items", pending)
        context = checks.optional_text("the context", context)
        saved = Checkpoint(new_id(), self._stack.now(), task, pending, context)
        with self._stack.store.writing() as db:
            state.add_checkpoint(db, saved)
        return compat.checkpoint(self.stack_id, saved)

    def load_checkpoint(self) -> dict[str, Any] | None:
        """The newest checkpoint."""
        with self._stack.store.reading() as db:
            last = state.last_checkpoint(db)
        return compat.checkpoint(self.stack_id, last) if last else None

    def clear_checkpoint(self) -> bool:
        """Erase every checkpoint. False if there was none."""
        return erase_state(self._stack, lambda db: [each.id for each in state.checkpoints(db)])
