"""One stack's file, and transactions on it."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kernle_nlp.core.errors import KernleError, warn
from kernle_nlp.store import changes, erasing, log, open_stores, opening, partial_exports
from kernle_nlp.store.database import Database
from kernle_nlp.store.location import file_at, log_of
from kernle_nlp.store.schema import FORMAT

_QUIET_SECONDS = 2  # how long erasing waits for another program without a word
_SALVAGE = "`export()` saves what is intact; import that into a new stack, or restore a backup"
_HINTS = {
    sqlite3.SQLITE_FULL: "the disk is full; free some space",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; free some space",
    sqlite3.SQLITE_CORRUPT: f"the file is damaged; {_SALVAGE}",
    sqlite3.SQLITE_NOTADB: "the file is damaged; restore it from a backup or an export",
    sqlite3.SQLITE_BUSY: "another program keeps it busy; close that and try again",
    sqlite3.SQLITE_CONSTRAINT: "a record breaks the store's rules; correct the value",
}


@dataclass
class _Connection:
    db: Database
    identity: object  # of the file as it was opened
    is_copy: bool = False
    damaged: bool = False
    unscrubbed: bool = False
    path: Path | None = None  # if it was opened to write

    def __post_init__(self) -> None:
        # Left to the collector, a connection could outlive its store and cross a fork unnoticed.
        self.close = weakref.finalize(self, _close, self.db, self.path)


def _close(db: Database, path: Path | None) -> None:
    with closing(db):
        if path and not open_stores.is_inherited(path):
            log.before_closing(db, path)


class Store:
    """Threads take turns on one connection. The file is made by the first write.

    A file that is missing, read-only or damaged is read from a private copy.
    """

    def __init__(self, path: Path, name: str) -> None:
        self.path, self._name = path, name
        self.lock = threading.RLock()
        self.read_as_empty = False
        self._file, self._log = os.fspath(path), log_of(path)
        self._open: _Connection | None = None
        self._users = 0
        open_stores.register(self)

    def reading(self) -> AbstractContextManager[Database]:
        """One consistent view, however many queries it serves."""
        return self._transaction(write=False, on_disk=False)

    def writing(self) -> AbstractContextManager[Database]:
        """All or nothing. The write lock is taken first, so what is read inside stays true."""
        return self._transaction(write=True, on_disk=True)

    def changing(self) -> AbstractContextManager[Database]:
        """`writing`, for what is already there: a mistyped name then makes no empty stack."""
        return self._transaction(write=True, on_disk=self._identity() is not None)

    def caching(self) -> AbstractContextManager[Database]:
        """`writing`, for what can be computed again. It also works on a read-only store."""
        return self._transaction(write=True, on_disk=False)

    @contextmanager
    def erasing(self, only_if: Callable[[], bool] | None = None) -> Iterator[Database]:
        """`writing`, after which nothing that was deleted or replaced stays on the disk.

        `only_if` is asked at the end, for work that learns under the lock whether it replaces.
        """
        with self.lock:
            if not only_if:
                self._announce_wait()
            with self.writing() as db:
                before = changes.version(db).edits
                yield db
                if only_if and not only_if():
                    return
                erasing.mark_unscrubbed(db, self.path, changes.version(db).edits - before)
            with self._using(on_disk=True) as opened:
                obstacle = erasing.scrub(opened.db, self.path, _QUIET_SECONDS)
                opened.unscrubbed = bool(obstacle)
        if obstacle:
            warn(
                f"it is gone, but traces stay in the files for now ({obstacle}); "
                "they are erased when the stack is next used"
            )

    def flush(self) -> None:
        """Force what was written out to the disk."""
        with self._using(on_disk=True) as opened:
            log.checkpoint(opened.db, self.path)

    def is_intact(self) -> bool:
        """Reads the whole file. Of a damaged one, only the intact records are read from now on."""
        with self._using(on_disk=False) as opened:
            try:
                sound = opened.db.execute("pragma quick_check(1)").fetchone()[0] == "ok"
            except sqlite3.DatabaseError as error:
                if opening.code_of(error) != sqlite3.SQLITE_CORRUPT:
                    raise
                sound = False
            if not sound:
                self.close()
                self._open = self._salvaged()
            return sound and not opened.damaged

    def delete(self) -> None:
        open_stores.close_all(self.path)  # Windows deletes no file that is open
        with self.lock, self._explained():
            partial_exports.remove(self.path)
            erasing.delete_files(self.path)

    def close(self) -> None:
        with self.lock:
            if opened := self._open:
                if opened.unscrubbed:
                    erasing.scrub(opened.db, self.path, 0)
                opened.close()
            self._open = None
            open_stores.closed(self)

    def close_if_idle(self) -> bool:
        if not self._users:
            self.close()
        return not self._users

    @contextmanager
    def _transaction(self, write: bool, on_disk: bool) -> Iterator[Database]:
        """With `on_disk`, a private copy won't do: the file is made, or the work is refused."""
        while True:
            with self._using(on_disk) as opened:
                with opening.transaction(opened.db, write):
                    if on_disk and opened.identity != self._identity():
                        continue  # the stack was deleted while we waited for the lock
                    if opened.db.execute("pragma user_version").fetchone()[0] != FORMAT:
                        opening.checked_format(opened.db, self.path)  # a newer release migrated it
                    yield opened.db
                if write and not opened.is_copy:
                    log.keep_short(opened.db, self.path, self._log)
                return

    @contextmanager
    def _using(self, on_disk: bool) -> Iterator[_Connection]:
        with self.lock, self._explained():
            if open_stores.is_inherited(self.path):
                raise KernleError(
                    f"this process was forked while {self.path} was in use",
                    "close the stack before the fork, or start the process with spawn",
                )
            opened = self._current(on_disk)
            self._users += 1
            try:
                open_stores.used(self)
                if opened.unscrubbed:
                    opened.unscrubbed = bool(erasing.scrub(opened.db, self.path, 0))
                yield opened
            finally:
                self._users -= 1

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            hint = _HINTS.get(opening.code_of(error), "check the file and its permissions")
            raise KernleError(f"{self.path} can't be used ({error})", hint) from error

    def _current(self, on_disk: bool) -> _Connection:
        if opened := self._open:
            if on_disk and opened.damaged and opened.identity == self._identity(of_content=True):
                raise self._refusal()
            replaced = opened.identity != self._identity(of_content=opened.is_copy)
            if not (replaced or (on_disk and opened.is_copy)):
                return opened
            self.close()
        self._open = self._connect(on_disk)
        return self._open

    def _connect(self, on_disk: bool) -> _Connection:
        before, content = self._identity(), self._identity(of_content=True)
        if before is None and not on_disk:
            self.read_as_empty = True
            return _Connection(opening.empty_copy(), None, is_copy=True)
        try:
            if before and opening.is_cut_short(self.path):
                if on_disk:
                    raise self._refusal()
                return self._salvaged()
            if before and not opening.is_writable(self.path):
                if on_disk:
                    raise KernleError(
                        f"{self.path} is read-only", "change its permissions, or use a copy"
                    )
                return _Connection(opening.whole_copy(self.path), content, is_copy=True)
            db = opening.open_to_write(self.path, self._name)
        except sqlite3.DatabaseError as error:
            if on_disk or opening.code_of(error) != sqlite3.SQLITE_CORRUPT:
                raise
            return self._salvaged()
        return _Connection(db, db.file, unscrubbed=True, path=self.path)

    def _salvaged(self) -> _Connection:
        content = self._identity(of_content=True)
        db, lost = opening.salvaged_copy(self.path)
        records = f"up to {lost:,} of its records are lost" if lost else "its records are intact"
        warn(f"{self.path} is damaged, so it is only read; {records}")
        return _Connection(db, content, is_copy=True, damaged=True)

    def _refusal(self) -> KernleError:
        return KernleError(f"{self.path} is damaged, so nothing is written to it", _SALVAGE)

    def _identity(self, of_content: bool = False) -> object:
        """Changes when the file is deleted or replaced; `of_content`, also when it is written."""
        if not of_content:
            return file_at(self._file)
        try:
            file = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        logged = opening.has_log(self.path) and self._log.stat().st_mtime_ns
        return file.st_ino, file.st_size, file.st_mtime_ns, logged

    def _announce_wait(self) -> None:
        with self._using(on_disk=True) as opened:
            try:
                with (
                    opening.waiting_at_most(opened.db, _QUIET_SECONDS),
                    opening.transaction(opened.db, write=True),
                ):
                    pass
            except sqlite3.OperationalError as error:
                if opening.code_of(error) != sqlite3.SQLITE_BUSY:
                    raise
                warn("another program is writing to the store; waiting up to two minutes for it")
