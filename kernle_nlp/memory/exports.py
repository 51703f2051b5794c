"""Write out everything that a stack holds but its vectors, to a file as private as the store."""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.core.records import Drive, Forgotten, Memory
from kernle_nlp.formats.atomic import occupied, partial_of, replacing
from kernle_nlp.formats.export_file import VERSION, Record, is_export, read_export, write_export
from kernle_nlp.memory.stack import Location, OfStack, Stack, missing_stack
from kernle_nlp.store import changes, forgotten, location, memories, partial_exports, state
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import digest


class Exports(OfStack):
    def export(self, output: Location | IO[bytes], *, force: bool = False) -> int:
        """Write everything as JSON Lines. Returns the number of records.

        It replaces only an earlier export of this stack, unless you `force` it.
        """
        stack, is_intact = self._stack, self._stack.store.is_intact()
        if not isinstance(output, str | os.PathLike):
            return _write(stack, output)
        path = Path(output).expanduser()
        if path.suffix.lower() in (".db", ".db-wal", ".db-shm") or location.is_store_file(path):
            raise InvalidInput(f"{path} is named like a store", "end it in .jsonl")
        if path.is_file() and path.stat().st_size and not force:
            _check_can_replace(stack, path, is_intact)
        with partial_exports.noted(stack.store.path, partial_of(path)), replacing(path) as stream:
            if path.suffix.lower() != ".gz":
                return _write(stack, stream)
            with gzip.GzipFile("", "wb", fileobj=stream) as packed:
                return _write(stack, cast(IO[bytes], packed))


def _check_can_replace(stack: Stack, path: Path, is_intact: bool) -> None:
    """A good backup must not give way to a mistyped name, or to the remains of a damaged store."""
    if not is_intact:
        raise KernleError(f"the store is damaged, so {path} is left as it is", "name a new file")
    with stack.store.reading() as db:
        if _is_earlier_export(db, path):
            return
        was_used = changes.version(db).last or any(_records(db))
    if not stack.store.path.exists():
        cause, hint = missing_stack(stack.name)
        raise KernleError(f"{cause}, so {path} is left as it is", hint)
    if not was_used:
        cause = f"the stack {stack.name!r} has never held anything, so {path} is left as it is"
        raise KernleError(cause, "see `list_stacks()`")
    raise occupied(path, f"export of the stack {stack.name!r}")


def _is_earlier_export(db: Database, path: Path) -> bool:
    """Whether the stack has, or has forgotten, all that the file holds. A name would prove less."""
    if not is_export(path):
        return False
    others = {each.id for each in state.epochs(db)} | {each.id for each in state.checkpoints(db)}
    known = unknown = 0
    try:
        for record, version in read_export(path):
            if _is_known(db, record, others):
                known += not isinstance(record, Drive)
            elif version == VERSION:
                return False
            else:  # those formats kept no trace of some things that were erased
                unknown += 1
    except KernleError:
        return False
    return bool(known) or not unknown


def _is_known(db: Database, record: Record, others: set[str]) -> bool:
    if isinstance(record, Forgotten):
        return bool(forgotten.by_id(db, record.id))
    if isinstance(record, Drive):
        drive = state.drive(db, record.drive_type)
        return bool(drive and drive.updated_at >= record.updated_at)
    if isinstance(record, Memory) and (memory := memories.by_id(db, record.id)):
        return memory.updated_at >= record.updated_at
    return record.id in others or bool(forgotten.by_id(db, digest(record.id)))


def _write(stack: Stack, stream: IO[bytes]) -> int:
    with stack.store.reading() as db:
        return write_export(stream, _records(db))


def _records(db: Database) -> Iterator[Record]:
    yield from memories.everything(db)
    yield from state.drives(db)
    yield from state.epochs(db)[::-1]
    yield from state.checkpoints(db)[::-1]
    yield from forgotten.everything(db)
