"""A job's results so far: a line for its fingerprint, then a line for each text.

The output is made anew from the input and these lines, so any format can be resumed.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, tee
from pathlib import Path

from kernle_nlp.batch.fingerprint import Fingerprint
from kernle_nlp.batch.results import Result, Scorer, decode, encode

_CHECKSUM_LENGTH = 8


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.replayed = 0

    def has_work(self) -> bool:
        if not self._path.exists():
            return False
        with self._path.open("rb") as file:
            file.readline()
            return file.readline().endswith(b"\n")

    def objection(self, fingerprint: Fingerprint) -> str | None:
        """Why the work here can't serve that job."""
        with self._path.open("rb") as file:
            try:
                earlier = Fingerprint(**json.loads(file.readline()))
            except (ValueError, TypeError):
                return "its journal is damaged, or from another release"
        return fingerprint.change_since(earlier)

    def begin(self, fingerprint: Fingerprint) -> None:
        self._path.touch(0o600)
        self._path.write_text(json.dumps(asdict(fingerprint)) + "\n", encoding="utf-8")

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
