"""What lets a job resume: its fingerprint, its journal, and the hidden folder that holds them."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import chain, tee
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from kernle_nlp.batch.outputs import Output
from kernle_nlp.batch.results import Result, Scorer, decode, encode
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.atomic import unwritable


@dataclass(frozen=True)
class Fingerprint:
    inputs: dict[str, str]  # each file's name and digest, in the job's order
    model: str
    options: dict[str, Any]  # by name
    release: str

    @classmethod
    def of(cls, files: list[Path], model: str, options: dict[str, Any]) -> Self:
        return cls(
            {str(file): _digest(file) for file in files}, model, options, version("kernle-nlp")
        )

    def change_since(self, earlier: Self) -> str | None:
        if self.options.keys() != earlier.options.keys():
            return "it began with another release of kernle-nlp"
        for name, value in self.options.items():
            if (before := earlier.options[name]) != value:
                return f"it began {_given(name, before)}, and this run is {_given(name, value)}"
        if self.model != earlier.model:
            return f"it began with the model {earlier.model}, and this run has {self.model}"
        if self.release != earlier.release:
            return f"it began with kernle-nlp {earlier.release}, and this is {self.release}"
        return _changed_input(earlier.inputs, self.inputs)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _given(name: str, value: Any) -> str:
    if name == "has_header":
        return f"{'without' if value else 'with'} `has_header=False`"
    if not value and not (name == "day_first" and value is False):
        return f"without `{name}=`"
    values = value if isinstance(value, list) else [value]
    return "with " + " ".join(f"`{name}={each}`" for each in values)


def _changed_input(before: dict[str, str], now: dict[str, str]) -> str | None:
    """Content decides, so the files may be touched, moved, or named from another folder."""
    if list(before.values()) == list(now.values()):
        return None
    changes = [
        *(f"{name} has changed" for name in now if before.get(name, now[name]) != now[name]),
        *(f"{name} is new" for name in now if name not in before),
        *(f"{name} is gone" for name in before if name not in now),
    ]
    return f"the input is not the same ({changes[0] if changes else 'its order has changed'})"


_CHECKSUM_LENGTH = 8


class Journal:
    """A job's results so far: a line for its fingerprint, then a line for each text.

    The output is made anew from the input and these lines, so any format can be resumed.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal"
        self.scratch = folder / "scratch"  # where the output grows
        self.replayed = 0

    def has_work(self) -> bool:
        if not self._path.exists():
            return False
        with self._path.open("rb") as file:
            file.readline()
            return file.readline().endswith(b"\n")

    def open(self, fingerprint: Fingerprint, resume: bool) -> None:
        """Begin anew, or check that the work here can serve this job."""
        if not (resume and self.has_work()):
            self._path.touch(0o600)
            self._path.write_text(json.dumps(asdict(fingerprint)) + "\n", encoding="utf-8")
            return
        with self._path.open("rb") as file:
            try:
                objection = fingerprint.change_since(Fingerprint(**json.loads(file.readline())))
            except (ValueError, TypeError):
                objection = "its journal is damaged, or from another release"
        if objection:
            hint = "run it as before, or drop its work with `restart=True`"
            raise KernleError(f"the job can't be resumed: {objection}; {hint}")

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def results(self, score: Scorer, texts: Iterable[str]) -> Iterator[Result | None]:
        """Replay up to the first line that is missing or torn, then score and record the rest."""
        remaining = iter(texts)
        with self._path.open("r+b") as file:
            sound = len(file.readline())
            for text in remaining:
                line = file.readline()
                result = line[_CHECKSUM_LENGTH:-1]
                if line != _line(text, result):
                    break
                sound += len(line)
                self.replayed += 1
                yield decode(result)
            else:
                return
            file.seek(sound)
            file.truncate()
            ahead, behind = tee(chain([text], remaining))
            for scored in score(ahead):
                file.write(_line(next(behind), encode(scored)))
                file.flush()  # from here on, the row outlives the process
                yield scored


def _line(text: str, result: bytes) -> bytes:
    """The checksum covers the text too, so a result is never replayed onto another row."""
    checksum = zlib.crc32(result, zlib.crc32(text.encode(errors="surrogatepass")))
    return b"%08x%b\n" % (checksum, result)


@contextmanager
def claimed(output: Output) -> Iterator[Journal]:
    """Keep other runs off the output. The folder stays only while its journal holds work."""
    output.check()
    folder, was_there = output.work_folder, output.path.exists()
    lock = FileLock(folder / "lock", timeout=0)  # the system frees it when a process is killed
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise KernleError(
            f"another run is writing {output.path}", "wait for it, or name another `output=`"
        ) from error
    except OSError as error:
        raise unwritable(output.path, error) from error
    journal = Journal(folder)
    try:
        shutil.rmtree(journal.scratch, ignore_errors=True)
        journal.scratch.mkdir()
        yield journal
    finally:
        shutil.rmtree(journal.scratch, ignore_errors=True)
        if not journal.has_work():
            shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):  # only an empty folder goes
            folder.rmdir()  # Windows could not while the lock was open
        if not was_there:
            with suppress(OSError):
                output.path.rmdir()
