"""Replace a file only once its new content is complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kernle_nlp.errors import KernleError


@contextmanager
def replacing(path: Path, mode: int = 0o666, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """`mode` is for a new file; one that exists keeps its own.

    The content grows beside the file, or in `scratch`, which must be on the same disk.
    """
    check_place(path)
    target = path.resolve()
    partial = (scratch or target.parent) / f".{target.name}.{os.getpid()}.partial"
    try:
        partial.touch(mode)
        if target.exists():
            shutil.copymode(target, partial)
        with synced(partial) as stream:
            yield stream
        partial.replace(target)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def synced(path: Path) -> Iterator[IO[bytes]]:
    """A new file that is on the disk when the block ends, so a power cut can't empty it later."""
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def check_place(path: Path) -> None:
    target = path.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise KernleError(f"{path} can't be written; name a file in a folder that exists")


def unwritable(path: Path, error: OSError) -> KernleError:
    cause = error.strerror or error
    return KernleError(f"{path} can't be written ({cause}); free some space or name another place")
