"""One stack's file: opening it safely, and transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from sqlite_utils import Database

from kernle_nlp.errors import KernleError
from kernle_nlp.store.schema import APPLICATION_ID, FORMAT, migrations

_BUSY_SECONDS = 120
_MENDS = {
    sqlite3.SQLITE_FULL: "the disk is full; free some space",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; free some space",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup or an export",
    sqlite3.SQLITE_NOTADB: "the file is damaged; restore it from a backup or an export",
    sqlite3.SQLITE_BUSY: "another program keeps it busy; close that and try again",
    sqlite3.SQLITE_CONSTRAINT: "a record breaks the store's rules; mend the value",
}


class Store:
    """Threads take turns on one connection. The file is made by the first write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._db: Database | None = None

    def reading(self) -> AbstractContextManager[Database]:
        """One consistent view, however many queries it serves."""
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Database]:
        """All or nothing. The write lock is taken first, so what is read inside stays true."""
        return self._transaction(write=True)

    def caching(self) -> AbstractContextManager[Database]:
        """`writing`, for what can be computed again. It also works on a read-only store."""
        return self._transaction(write=True)

    def flush(self) -> bool:
        """Move the write-ahead log into the file and empty it. False if a reader prevented that."""
        with self._using(write=True) as db:
            return not db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]

    def scrub(self) -> bool:
        """Rewrite the file, so that nothing deleted lingers in its free space or its log."""
        with self._using(write=True) as db:
            db.execute("vacuum")
            return self.flush()

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Database]:
        with self._using(write) as db, _transaction(db, write):
            if db.execute("pragma user_version").fetchone()[0] != FORMAT:
                self._check_format(db)  # a newer release has migrated it meanwhile
            yield db

    @contextmanager
    def _using(self, write: bool) -> Iterator[Database]:
        with self._lock:
            try:
                if self._db is None and (write or self.path.exists()):
                    self._db = self._open()
                yield self._db or self._empty
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                mend = _MENDS.get(code, "check the file and its permissions")
                raise KernleError(f"{self.path} can't be used ({error}): {mend}") from error

    @cached_property
    def _empty(self) -> Database:
        db = _connect(":memory:")
        migrations.apply(db)
        return db

    def _open(self) -> Database:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():  # opening and closing a live file would drop our locks on it
                self.path.touch(mode=0o600)
        except OSError as error:
            raise KernleError(
                f"{self.path} can't be made ({error.strerror}); free space or set KERNLE_DATA_DIR"
            ) from error
        db = _connect(str(self.path))
        try:
            with _transaction(db, write=False):
                found = self._check_format(db)
            _use_write_ahead_log(db)
            db.execute("pragma synchronous = normal")
            db.execute("pragma secure_delete = on")
            db.execute("pragma wal_autocheckpoint = 4000")  # each one waits for the disk twice
            if found < FORMAT:
                with _transaction(db, write=True):
                    migrations.apply(db)
        except BaseException:
            db.close()
            raise
        return db

    def _check_format(self, db: Database) -> int:
        found: int = db.execute("pragma user_version").fetchone()[0]
        ours = db.execute("pragma application_id").fetchone()[0] == APPLICATION_ID
        if not ours and db.table_names():
            raise KernleError(f"{self.path} is not a kernle-nlp store; move it away, or import it")
        if found > FORMAT:
            raise KernleError(
                f"{self.path} is from a newer release (format {found}); upgrade kernle-nlp"
            )
        return found


def _connect(name: str) -> Database:
    connection = sqlite3.connect(name, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.create_function("casefold", 1, str.casefold, deterministic=True)
    return Database(connection, execute_plugins=False)


@contextmanager
def _transaction(db: Database, write: bool) -> Iterator[None]:
    db.execute("begin immediate" if write else "begin")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def _use_write_ahead_log(db: Database) -> None:
    """SQLite doesn't wait for the lock that this needs, which matters while a file is new."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("pragma journal_mode = wal").fetchone()
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
