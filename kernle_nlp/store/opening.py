"""Connect to a store's file, check it, and bring it to the current format.

A store that can't be written is read from a private copy: a temporary database of SQLite's, which
has no name on the disk and goes with its connection. Migrations and caches are written to it as to
any store.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.store import memories, rows
from kernle_nlp.store.database import Database
from kernle_nlp.store.location import announce_new_stack, file_at, log_of
from kernle_nlp.store.schema import APPLICATION_ID, FORMAT, migrate, respell_for_old_sqlite

BUSY_SECONDS = 120
PAGE = 4096  # SQLite's default size, which every store has
LONGEST_LOG = 4000 * PAGE  # then comes a checkpoint, which waits for the disk twice

_SALVAGED_TABLES = ("memories", "drives", "epochs", "checkpoints", "forgotten")
_LEAST_ROW_BYTES = 100


def connect(name: str) -> Database:
    db = Database(name, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    db.execute("pragma recursive_triggers = on")  # so that a replaced row fires those of a deletion
    return db


def connect_to_read(path: Path) -> Database:
    """Writes nothing, not even beside the file, and takes no lock unless a program has it open."""
    if not has_log(path):
        return connect(f"{path.as_uri()}?immutable=1")
    if path.with_name(f"{path.name}-shm").exists():
        return connect(f"{path.as_uri()}?mode=ro")
    # Only in exclusive mode does SQLite read a log without making an index file for it.
    db = connect(f"{path.as_uri()}?mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    db.execute("pragma locking_mode = exclusive")
    return db


def open_to_write(path: Path, name: str) -> Database:
    """Makes the file if need be. A migration is one transaction, under the write lock."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # opening and closing a live file would drop our locks on it
            path.touch(mode=0o600)
            announce_new_stack()
    except OSError as error:
        raise KernleError(
            f"{path} can't be made ({error.strerror})", "free space or set KERNLE_DATA_DIR"
        ) from error
    if sqlite3.sqlite_version_info < (3, 35):
        with closing(connect(path.as_uri())) as db:
            respell_for_old_sqlite(db)
    before = file_at(path)
    db = connect(path.as_uri())
    try:
        db.file = before or file_at(path)
        with transaction(db, write=False):
            found = checked_format(db, path)
        _use_write_ahead_log(db)
        db.execute("pragma synchronous = normal")
        db.execute("pragma secure_delete = on")
        db.execute("pragma wal_autocheckpoint = 0")  # see `log.py`
        db.execute(f"pragma journal_size_limit = {LONGEST_LOG}")
        if found < FORMAT:
            with transaction(db, write=True):
                migrate(db)
                db.execute("update marks set name = ?", [name])
    except BaseException:
        db.close()
        raise
    return db


def checked_format(db: Database, path: Path) -> int:
    found: int = db.execute("pragma user_version").fetchone()[0]
    ours = db.execute("pragma application_id").fetchone()[0] == APPLICATION_ID
    if not ours and db.table_names():
        raise KernleError(f"{path} is not a kernle-nlp store", "move it away, or import it")
    if found > FORMAT:
        raise KernleError(f"{path} is from a newer release (format {found})", "upgrade kernle-nlp")
    return found


def has_log(path: Path) -> bool:
    with suppress(OSError):
        return log_of(path).stat().st_size > 0
    return False


def is_writable(path: Path) -> bool:
    effective = os.access in os.supports_effective_ids
    return all(os.access(each, os.W_OK, effective_ids=effective) for each in (path, path.parent))


def is_cut_short(path: Path) -> bool:
    """SQLite notices whole pages that are missing, but reads a part of one as zeros."""
    size = path.stat().st_size
    # While there is a log, a page may be half copied from it. That is put right later.
    return size % PAGE != 0 and not has_log(path) and size == path.stat().st_size


def code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def transaction(db: Database, write: bool) -> Iterator[None]:
    db.execute("begin immediate" if write else "begin")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


@contextmanager
def waiting_at_most(db: Database, seconds: float) -> Iterator[None]:
    db.execute(f"pragma busy_timeout = {int(seconds * 1000)}")
    try:
        yield
    finally:
        db.execute(f"pragma busy_timeout = {BUSY_SECONDS * 1000}")


def empty_copy() -> Database:
    db = connect(":memory:")
    migrate(db)
    return db


def whole_copy(path: Path) -> Database:
    copy = connect("")
    with closing(connect_to_read(path)) as original:
        checked_format(original, path)
        original.backup(copy)
    with transaction(copy, write=True):
        migrate(copy)
    return copy


def salvaged_copy(path: Path) -> tuple[Database, int]:
    """The records of a damaged file that are intact, and how many at most are not."""
    copy, lost = connect(""), 0
    with closing(connect_to_read(path)) as original, transaction(copy, write=True):
        original.execute("pragma writable_schema = on")  # or SQLite refuses a file that lacks pages
        found = checked_format(original, path)
        migrate(copy, up_to=found)
        for table in set(_SALVAGED_TABLES) & set(copy.table_names()):
            for number in _row_numbers(original, table, path):
                try:
                    for row in original.query(f"select * from {table} where rowid = ?", [number]):
                        rows.insert(copy, table, _intact(row))
                except (sqlite3.DatabaseError, ValueError, TypeError):
                    lost += 1
        migrate(copy)
        for memory in memories.everything(copy):
            memories.index(copy, memory)
    return copy, lost


def _use_write_ahead_log(db: Database) -> None:
    """SQLite doesn't wait for the lock that this needs, which matters while a file is new."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("pragma journal_mode = wal").fetchone()
            return
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _row_numbers(db: Database, table: str, path: Path) -> Iterator[int]:
    """Rows are asked for one by one, since a scan ends at the first bad page."""
    last = path.stat().st_size // _LEAST_ROW_BYTES
    for sql in (
        f"select seq from sqlite_sequence where name = '{table}'",
        f"select coalesce(max(rowid), 0) from {table}",
    ):
        with suppress(sqlite3.DatabaseError):
            if row := db.execute(sql).fetchone():
                return iter(range(1, row[0] + 1))
    return iter(range(1, last + 1))


def _intact(row: dict[str, Any]) -> dict[str, Any]:
    for name, value in row.items():
        if isinstance(value, bytes) or (
            isinstance(value, str) and (value.endswith("\0") or "\0\0" in value)
        ):
            raise ValueError("bytes that are missing read as zeros")
        if value is not None and (name == "at" or name.endswith("_at")):
            datetime.fromisoformat(value)
    return row
