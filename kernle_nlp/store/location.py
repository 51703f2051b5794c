"""Which file a stack lives in."""

import hashlib
import os
import re
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kernle_nlp.core.errors import InvalidInput

_LONGEST_NAME = 100
_PERIOD = 2 * 10**9  # in nanoseconds; no file system's clock is coarser


def stack_name(given: str | None) -> str:
    name = given or os.environ.get("KERNLE_STACK_ID") or "default"
    if (
        name.strip() in ("", ".", "..")
        or len(name) > _LONGEST_NAME
        or re.search(r"[/\\]", name)
        or not name.isprintable()
    ):
        raise InvalidInput(
            f"{name[:120]!r} can't name a stack",
            f"use up to {_LONGEST_NAME} characters, no slashes",
        )
    return name


def stack_path(name: str) -> Path:
    """A name that some file system would confuse with another, say by case, gets a checksum."""
    stem = re.sub(r"[^a-z0-9._-]", "_", name.lower())
    if stem != name:
        stem += "~" + hashlib.sha256(name.encode()).hexdigest()[:16]
    return _folder() / f"{stem}.db"


def name_of(path: Path, recorded: str | None) -> str:
    """Format 1 recorded no name, so likely spellings are tried against the file's checksum."""
    stem = path.stem.partition("~")[0]
    spellings = [stem.replace("_", sign) for sign in "_ @:"]
    cases = [
        case(each) for each in spellings for case in (str, str.capitalize, str.title, str.upper)
    ]
    fitting = (name for name in (recorded, *cases) if name and stack_path(name) == path)
    return next(fitting, path.stem)


def store_files() -> list[Path]:
    return sorted(_folder().glob("*.db"))


def plain_stack_names(start: str = "", *, afresh: bool = True) -> list[str]:
    """Those that begin so, but for any with a checksum, whose file doesn't give its name.

    Each stack that is opened or closed changes the folder. Without `afresh`, that has it listed
    only once in a period: a stack that we made is seen at once, and a file copied in soon after.
    """
    try:
        period = (folder := _folder()).stat().st_mtime_ns // _PERIOD
    except FileNotFoundError:
        return []
    above = folder.parent.stat()
    afresh |= os.name == "posix" and os.geteuid() not in (0, above.st_uid)  # we can't set its time
    state = above.st_mtime_ns, period, min(time.time_ns() // _PERIOD - period, 2)
    listing = (_listing.__wrapped__ if afresh else _listing)(folder, state)
    return sorted(re.findall(rf"/({re.escape(start)}[^/~]*)\.db(?=/)", listing))


def announce_new_stack() -> None:
    """To every process, by the time of the folder above, which opening a stack leaves alone."""
    _listing.cache_clear()
    with suppress(OSError):
        os.utime(_folder().parent, ns=(time.time_ns(),) * 2)


@lru_cache(maxsize=1)
def _listing(folder: Path, state: object) -> str:
    names = os.listdir(folder)  # noqa: PTH208, as a Path for each file takes thirty times as long
    return f"/{'/'.join(names)}/"


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def sweeping_note_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-swept")


def files_of(path: Path) -> list[Path]:
    """All that we or SQLite may keep for a store, the store's own file last."""
    sqlites = [path.with_name(path.name + end) for end in ("-wal", "-shm", "-journal", "")]
    return [sweeping_note_of(path), *sqlites]


def file_at(path: Path | str) -> tuple[int, int] | None:
    """Its device and inode, which change when it is replaced."""
    try:
        file = os.stat(path)  # noqa: PTH116 (quicker, and every write pays for it)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return file.st_dev, file.st_ino


def is_store_file(path: Path) -> bool:
    real = path.resolve()
    return real.parent == _folder().resolve() and real.suffix in (".db", ".db-wal", ".db-shm")


def _folder() -> Path:
    return Path(os.environ.get("KERNLE_DATA_DIR") or "~/.kernle").expanduser().absolute() / "nlp"
