"""Get deleted text off the disk, at a cost that follows what is erased and not the store's size.

SQLite zeroes what it frees (`secure_delete`). That leaves to us the word index, the log, and the
copies of rows that it has moved (see `sweeping.py`).

`marks.unscrubbed` says what is left to do. It is set in the transaction that deletes, so that work
which a kill, a full disk or a reader interrupts is taken up when the store is next opened.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from kernle_nlp.core.errors import KernleError
from kernle_nlp.store import log, sweeping, word_index
from kernle_nlp.store.database import Database
from kernle_nlp.store.location import files_of
from kernle_nlp.store.opening import code_of, connect, transaction, waiting_at_most

_DONE, _LOG_TO_EMPTY, _FILE_TO_REWRITE = range(3)
# A file is also rewritten, and so shrinks, if it is small beside what is erased. In bytes:
_ALWAYS_REWRITTEN, _REWRITTEN_FOR_EACH = 1_000_000, 50_000


def mark_unscrubbed(db: Database, path: Path, erased: int) -> None:
    """At the end of a transaction that has removed or reworded so many memories."""
    word_index.erase_outdated(db)
    pages, size = (db.execute(f"pragma {n}").fetchone()[0] for n in ("page_count", "page_size"))
    left = _LOG_TO_EMPTY
    is_small = pages * size <= _ALWAYS_REWRITTEN + erased * _REWRITTEN_FOR_EACH
    if is_small or not sweeping.is_possible(db):
        _check_room(path, pages * size)
        left = _FILE_TO_REWRITE
    db.execute("update marks set unscrubbed = max(unscrubbed, ?), edits = edits + 1", [left])


def scrub(db: Database, path: Path, seconds: float) -> str | None:
    """None once nothing deleted lingers in the file or its log; else what prevents that."""
    try:
        with waiting_at_most(db, seconds):
            left, edits = db.execute("select unscrubbed, edits from marks").fetchone()
            # Someone who has deleted more meanwhile has set the mark anew.
            mark = f"update marks set unscrubbed = ? where edits = {edits}"
            if left == _FILE_TO_REWRITE:
                db.execute("vacuum")
                with transaction(db, write=True):
                    db.execute(mark, [_LOG_TO_EMPTY])
            if left != _DONE:
                if not log.empty(db, path, seconds):
                    return "another program is reading the store"
                with transaction(db, write=True):
                    db.execute(mark, [_DONE])
    except (sqlite3.OperationalError, OSError) as error:  # the stack was deleted, say
        busy = isinstance(error, sqlite3.Error) and code_of(error) == sqlite3.SQLITE_BUSY
        return "another program is writing to the store" if busy else str(error)
    return None


def delete_files(path: Path) -> None:
    """Under the write lock, so that no write is acknowledged into a file that is already gone."""
    with closing(connect(path.as_uri())) as db:
        try:
            db.execute("begin immediate")
            log.checkpoint_under_lock(path)  # so that a kill between the files leaves a whole store
        except sqlite3.DatabaseError as error:  # a damaged store can be deleted too
            if code_of(error) == sqlite3.SQLITE_BUSY:
                raise
        if os.name == "nt":  # which deletes no file that is open, and so needs no lock
            db.close()
        for file in files_of(path):
            with suppress(FileNotFoundError):
                file.unlink()


def _check_room(path: Path, needed: int) -> None:
    """A rewrite makes a temporary copy of the store, and then a log as large."""
    try:
        with tempfile.TemporaryFile(dir=path.parent) as probe:
            if hasattr(os, "posix_fallocate"):  # which also meets quotas and limits on size
                os.posix_fallocate(probe.fileno(), 0, needed)
        enough = shutil.disk_usage(path.parent).free >= 2 * needed
    except OSError:
        enough = False
    if not enough:
        raise KernleError(
            f"nothing was forgotten or changed: the disk is too full to erase from {path}",
            f"free some space, about {2 * needed / 1e6:,.1f} MB",
        )
