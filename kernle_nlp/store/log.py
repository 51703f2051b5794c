"""Checkpoints, which move a store's write-ahead log into its file.

Before 3.51.3, SQLite can damage a file if a write resets the log just as a checkpoint begins
(the WAL-reset bug, https://sqlite.org/wal.html). Its own checkpoints, automatic or truncating, may
run beside a writer. So we make none of those, and hold the write lock during ours.
"""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from kernle_nlp.store import sweeping
from kernle_nlp.store.database import Database
from kernle_nlp.store.location import file_at, log_of
from kernle_nlp.store.opening import LONGEST_LOG, PAGE, connect, transaction, waiting_at_most
from kernle_nlp.store.schema import APPLICATION_ID

_HEADER, _FRAME = 32, 24 + PAGE  # bytes


def checkpoint(db: Database, path: Path, erasing: bool = False) -> bool:
    """Also sweeps what it has copied. False if a reader still needs a part of the log."""
    with transaction(db, write=True):
        if db.file != file_at(path):  # then our lock is on another file
            raise sqlite3.OperationalError("the stack was deleted")
        swept = sweeping.is_noted(path)
        frames = checkpoint_under_lock(path)
        if frames is not None and sweeping.is_possible(db):
            pages = path.stat().st_size // PAGE
            if swept:
                sweeping.sweep(db, path, _pages_in_log(path, frames))
            elif swept := erasing or pages <= frames + sweeping.FEW_PAGES:
                sweeping.sweep(db, path, range(1, pages + 1))
        if swept:
            sweeping.note(path)
    return frames is not None


def checkpoint_under_lock(path: Path) -> int | None:
    """The log's length in frames, or None if some are left.

    On a second connection, since the one that holds the lock can't.
    """
    with closing(connect(f"{path.as_uri()}?mode=rw")) as second:
        busy, frames, moved = second.execute("pragma wal_checkpoint(passive)").fetchone()
    return frames if not busy and frames == moved else None


def before_closing(db: Database, path: Path) -> None:
    """Else SQLite would checkpoint without sweeping. Whoever is in the way does this later."""
    with suppress(OSError, sqlite3.Error):
        logged = log_of(path).stat().st_size
        if logged and logged + path.stat().st_size > sweeping.FEW_PAGES * PAGE:
            with waiting_at_most(db, 0):
                checkpoint(db, path)


def keep_short(db: Database, path: Path, log: Path) -> None:
    """After a write. What is in the way now is left for the next one."""
    with suppress(OSError, sqlite3.OperationalError):
        if log.stat().st_size > LONGEST_LOG:
            with waiting_at_most(db, 0):
                checkpoint(db, path)


def empty(db: Database, path: Path, seconds: float) -> bool:
    """Leave nothing of earlier writes in the log or the file. False if readers prevent that."""
    deadline = time.monotonic() + seconds
    db.execute("pragma journal_size_limit = 0")
    try:
        while True:
            if checkpoint(db, path, erasing=True):
                # The first write after a whole checkpoint starts the log anew, and cuts it off.
                # It also makes other connections drop the pages that they cached before the sweep.
                db.execute(f"pragma application_id = {APPLICATION_ID}")
                if log_of(path).stat().st_size <= _HEADER + _FRAME:
                    return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.005)
    finally:
        db.execute(f"pragma journal_size_limit = {LONGEST_LOG}")


def _pages_in_log(path: Path, frames: int) -> list[int]:
    pages = set()
    with log_of(path).open("rb", buffering=0) as log:  # SQLite has no locks on this file
        for frame in range(frames):
            log.seek(_HEADER + frame * _FRAME)
            pages.add(int.from_bytes(log.read(4)))
    return sorted(pages)
