"""Where exports are being written, so that forgetting can remove what a killed one left there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from uuid import uuid4


@contextmanager
def noted(store: Path, partial: Path) -> Iterator[None]:
    note = store.with_name(f"{store.name}-export-{uuid4().hex}")
    with suppress(OSError):  # a full disk or a read-only folder must not prevent a backup
        note.touch(0o600)
        note.write_bytes(os.fsencode(partial))
    try:
        yield
    finally:
        with suppress(OSError):
            note.unlink()


def remove(store: Path) -> None:
    for note in store.parent.glob(f"{escape(store.name)}-export-{'[0-9a-f]' * 32}"):
        with suppress(OSError):
            partial = Path(os.fsdecode(note.read_bytes()))
            if partial.suffix == ".partial":
                partial.unlink(missing_ok=True)
            note.unlink()
