"""Write out everything that a stack holds."""

import gzip
import os
from itertools import chain
from pathlib import Path
from typing import IO, cast

from kernle_nlp.errors import InvalidInput
from kernle_nlp.formats.atomic import replacing
from kernle_nlp.formats.export_file import write_export
from kernle_nlp.stack.stack import Stack
from kernle_nlp.store import memories, state


def export(stack: Stack, output: str | os.PathLike[str] | IO[bytes]) -> int:
    """The number of records. A file is as private as the store; embeddings are made anew."""
    if not isinstance(output, str | os.PathLike):
        return _write(stack, output)
    path = Path(output).expanduser()
    if path.suffix.lower() in (".db", ".db-wal", ".db-shm"):
        raise InvalidInput(f"{path} is named like a store; end it in .jsonl")
    with replacing(path, mode=0o600) as stream:
        if path.suffix.lower() != ".gz":
            return _write(stack, stream)
        with gzip.GzipFile("", "wb", fileobj=stream) as packed:
            return _write(stack, cast(IO[bytes], packed))


def _write(stack: Stack, stream: IO[bytes]) -> int:
    with stack.store.reading() as db:
        rest = state.drives(db), state.epochs(db)[::-1], state.checkpoints(db)[::-1]
        return write_export(stream, chain(memories.everything(db), *rest))
