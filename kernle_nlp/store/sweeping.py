"""Zero the unused middle of a store's pages.

`secure_delete` zeroes every row and page that SQLite frees. But when it repacks a page
(`rebuildPage` in btree.c), what was there before stays between the cell pointers and the cells
(https://sqlite.org/fileformat.html#b_tree_pages). Such a copy of a row would outlive the row. No
SQL reaches those bytes and nothing reads them, so we overwrite them in the file. `vacuum` would
clear them too, but it rewrites the whole store for each memory that is erased.

Each checkpoint sweeps the pages that it has copied. A note beside a large file says that no others
need it, and holds only until anything else writes to the file.
"""

import os
import sqlite3
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kernle_nlp.store.database import Database
from kernle_nlp.store.location import sweeping_note_of
from kernle_nlp.store.opening import PAGE

FEW_PAGES = 256  # sweeping so many costs next to nothing, so a file this small needs no note
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # of a b-tree's page, by its first byte
_MOST_PAGES = 2**25  # other pages begin with a page's number, whose first byte is then below 2
_FILE_HEADER = 100
_LOCK_PAGE = 2**30 // PAGE + 1  # it holds nothing, and Windows refuses to read it


def is_possible(db: Database) -> bool:
    """Whether a page's first byte tells its kind. Another program may have changed the layout."""
    size, pointer_maps, pages = (
        db.execute(f"pragma {name}").fetchone()[0]
        for name in ("page_size", "auto_vacuum", "page_count")
    )
    return size == PAGE and not pointer_maps and pages < _MOST_PAGES


def sweep(db: Database, path: Path, pages: Iterable[int]) -> None:
    """The caller holds the write lock and has checkpointed the whole log, so no page can change."""
    with _descriptor(db, path) as file:
        written = False
        for number in pages:
            if number != _LOCK_PAGE:
                offset = (number - 1) * PAGE
                page = _read(file, PAGE, offset)
                start, end = _unused(page, _FILE_HEADER if number == 1 else 0)
                if page[start:end] != (zeros := bytes(end - start)):
                    _write(file, zeros, offset + start)
                    written = True
        if written:
            os.fsync(file)
    db.execute("pragma shrink_memory")  # or its cached pages would bring the copies back


def is_noted(path: Path) -> bool:
    """Whether all pages are swept but for those in the log."""
    with suppress(OSError):
        return sweeping_note_of(path).read_bytes() == _state(path)
    return False


def note(path: Path) -> None:
    """Without it, the next erasure only takes longer."""
    with suppress(OSError):
        file, noted = path.stat(), sweeping_note_of(path)
        if file.st_size <= FEW_PAGES * PAGE:
            noted.unlink(missing_ok=True)
        elif not is_noted(path):
            # Set back, so that even a write within the same tick of the clock changes it.
            os.utime(path, ns=(file.st_atime_ns, file.st_mtime_ns - 1))
            noted.touch(0o600)
            noted.write_bytes(_state(path))


def _state(path: Path) -> bytes:
    file = path.stat()
    return b"%d %d %d\n" % (file.st_ino, file.st_size, file.st_mtime_ns)


def _unused(page: bytes, header: int) -> tuple[int, int]:
    if len(page) == PAGE and (size := _HEADER_SIZES.get(page[header])):
        cells, end = struct.unpack_from(">HH", page, header + 3)
        if (start := header + size + 2 * cells) <= end <= PAGE:
            return start, end
    return 0, 0


if sys.platform == "win32":

    @contextmanager
    def _descriptor(db: Database, path: Path) -> Iterator[int]:
        with path.open("r+b", buffering=0) as file:
            yield file.fileno()

    def _read(file: int, size: int, offset: int) -> bytes:
        os.lseek(file, offset, os.SEEK_SET)
        return os.read(file, size)

    def _write(file: int, data: bytes, offset: int) -> None:
        os.lseek(file, offset, os.SEEK_SET)
        os.write(file, data)

else:
    import fcntl

    _read, _write = os.pread, os.pwrite

    @contextmanager
    def _descriptor(db: Database, path: Path) -> Iterator[int]:
        """One of SQLite's, which it keeps open while the process has a lock on the file.

        To close one of our own would drop those locks (https://sqlite.org/howtocorrupt.html, 2.2).
        """
        for number in range(os.sysconf("SC_OPEN_MAX")):
            with suppress(OSError):
                file, mode = os.fstat(number), fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE
                if (file.st_dev, file.st_ino) == db.file and mode == os.O_RDWR:
                    break
        else:
            raise sqlite3.OperationalError(f"{path} is not open for writing")
        yield number
