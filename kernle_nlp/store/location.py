"""Which file a stack lives in."""

import hashlib
import os
import re
import time
from functools import lru_cache
from pathlib import Path

from kernle_nlp.core.errors import InvalidInput

_LONGEST_NAME = 100
_FINE_TICK, _COARSE_TICK = 50_000_000, 2_000_000_000  # in nanoseconds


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


def plain_stack_names(start: str = "") -> list[str]:
    """Those that begin so, but for any with a checksum, whose file doesn't give its name."""
    try:
        changed = (folder := _folder()).stat().st_mtime_ns
    except FileNotFoundError:
        return []
    # A second change within the same tick of the folder's clock would go unseen.
    tick = _FINE_TICK if changed % 10**9 else _COARSE_TICK
    listed = _file_names if time.time_ns() - changed > tick else _file_names.__wrapped__
    names = (name for name in listed(folder, changed) if name.startswith(start))
    return sorted(name[:-3] for name in names if name.endswith(".db") and "~" not in name)


@lru_cache(maxsize=1)
def _file_names(folder: Path, changed: int) -> list[str]:
    return os.listdir(folder)  # noqa: PTH208, as a Path for each file takes thirty times as long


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
