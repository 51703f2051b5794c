"""The stacks on this machine. Looking at one neither migrates nor changes it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kernle_nlp.store import location, open_stores, opening
from kernle_nlp.store.database import Database
from kernle_nlp.store.schema import APPLICATION_ID


@dataclass(frozen=True)
class StackInfo:
    """`count` is of its memories, and None if the file is damaged. `size` is in bytes."""

    name: str
    count: int | None
    written_at: datetime
    size: int
    path: Path


def stack_names() -> list[str]:
    """Opens only the files whose own name doesn't give the stack's."""
    files = location.store_files()
    opened = filter(None, (described(path) for path in files if "~" in path.stem))
    return location.plain_stack_names() + [stack.name for stack in opened]


def described(path: Path) -> StackInfo | None:
    """None for a file that is gone, or is no store of ours."""
    name, count = None, None
    try:
        parts = [path.stat(), *([location.log_of(path).stat()] if opening.has_log(path) else [])]
        with open_stores.no_fork(), closing(_connect(path)) as db:
            if db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
                return None
            name = next(db.query("select * from marks")).get("name")
            if not opening.is_cut_short(path):
                count = db.execute("select count(*) from memories").fetchone()[0]
    except FileNotFoundError:  # it was deleted or closed meanwhile
        return described(path) if path.exists() else None
    except sqlite3.DatabaseError:
        pass
    written = datetime.fromtimestamp(max(part.st_mtime for part in parts)).astimezone()
    size = sum(part.st_size for part in parts)
    return StackInfo(location.name_of(path, name), count, written, size, path)


def _connect(path: Path) -> Database:
    if opening.is_writable(path) and not opening.is_cut_short(path):
        return opening.connect(f"{path.as_uri()}?mode=rw")  # with locks, as others may be writing
    return opening.connect_to_read(path)
