"""Replace a file only once its new content is complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kernle_nlp.errors import KernleError


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """`mode` is for a new file; one that exists keeps its own."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise KernleError(f"{path} can't be written; name a file in a folder that exists")
    try:
        partial.touch(mode)
        if target.exists():
            shutil.copymode(target, partial)
        with partial.open("wb") as stream:
            yield stream
        partial.replace(target)
    except OSError as error:
        raise KernleError(
            f"{path} can't be written ({error.strerror}); free some space or name another place"
        ) from error
    finally:
        partial.unlink(missing_ok=True)
