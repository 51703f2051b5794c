"""Bring stored emotions up to date with the model, and tell when a stack needs that."""

from collections.abc import Callable, Collection
from functools import cache

from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import StoredEmotion
from kernle_nlp.detection.manifest import MANIFEST_FILE, read_manifest
from kernle_nlp.memory.emotions import with_emotions
from kernle_nlp.memory.stack import OfStack, Stack
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR
from kernle_nlp.store import memories
from kernle_nlp.store.database import Database
from kernle_nlp.store.memories import Detected
from kernle_nlp.text.language_codes import is_read

_SAVED_TOGETHER = 1000


class Redetection(OfStack):
    def redetect(self, all: bool = False) -> int:
        """Rescore what another model detected, and return how many memories that was.

        The shipped models replace what a model of your own detected only with `all=True`.
        """
        stack, detector = self._stack, self._stack.detector
        with stack.store.reading() as db:
            groups = memories.detected(db)
            stale = [g for g in groups if _is_stale(g, detector.model_ids, detector.reads)]
            chosen = [g for g in stale if all or stack.names_model or _was_shipped(g.model)]
            kept = [group for group in stale if group not in chosen]
            ids, left = memories.ids_detected(db, chosen), memories.count_detected(db, kept)
        if left:
            models = ", ".join(dict.fromkeys(group.model for group in kept))
            warn(
                f"{left:,} of the memories keep what a model of your own detected ({models}); "
                "`all=True` rescores those too"
            )
        starts = range(0, len(ids), _SAVED_TOGETHER)  # so that a rerun carries on
        return sum(_rescore(stack, ids[start : start + _SAVED_TOGETHER]) for start in starts)


def outdated(db: Database) -> int:
    """How many memories the shipped models would now read otherwise. No model is loaded."""
    return memories.count_detected(db, list(filter(_is_outdated, memories.detected(db))))


def is_outdated(emotion: StoredEmotion) -> bool:
    model = emotion.model
    return model is not None and _is_outdated(Detected(model, emotion.understood, emotion.language))


def _is_outdated(group: Detected) -> bool:
    return _was_shipped(group.model) and _is_stale(group, _shipped_now(), is_read)


def _is_stale(group: Detected, current: Collection[str], reads: Callable[[str], bool]) -> bool:
    """What was detected without noting a language was read as English."""
    return (
        group.model not in current
        or group.language is None
        or (not group.understood and reads(group.language))
    )


def _was_shipped(model: str) -> bool:
    if model in _shipped_now():
        return True
    from kernle_nlp.upgrade.earlier_releases import SHIPPED_MODELS

    return model in SHIPPED_MODELS


@cache
def _shipped_now() -> list[str]:
    folders = MODEL_DIR, MULTILINGUAL_DIR
    return [read_manifest(folder).id for folder in folders if (folder / MANIFEST_FILE).exists()]


def _rescore(stack: Stack, ids: list[str]) -> int:
    with stack.store.reading() as db:
        found = memories.by_ids(db, ids)
        whole = found
        if not all(memory.emotion.language for memory in found):
            from kernle_nlp.upgrade.earlier_releases import with_its_capture

            whole = [with_its_capture(db, memory) for memory in found]
    count = 0
    rescored = with_emotions(stack, whole)
    with stack.store.changing() as db:
        for old, new in zip(found, rescored, strict=True):
            if memories.by_id(db, old.id) == old:  # else someone changed it meanwhile
                memories.save(db, new)
                count += 1
    return count
