"""The files of an input, be they on the disk, in a zip or on a pipe, read within limits."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.formats.table import FORMATS, RESULT_COLUMNS, ReadOptions

STANDARD_INPUT = Path("-")
MAX_EXPORT_BYTES = 200_000_000
MAX_ZIP_FILES = 500_000
MAX_LINE_LENGTH = 16_000_000

_TEXT_EXTENSIONS = "json jsonl txt md markdown org srt vtt journal jrnl daylio".split()
_STREAMED = re.compile(r"conversations(?:-\d+)?\.json")  # talks with assistants
_MOST_STREAMED_BYTES = 10_000_000_000
_START_BYTES = 1 << 18
_KEY = re.compile(r'"(\w+)"\s*:')
# zipfile can't bound what the other methods unpack to.
_ZIP_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_UTF8_FLAG = 0x800
_SIGNATURES = {
    rb"PAR1": "parquet",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "xlsx",
}
_OPENINGS = {r'\s*(\[\s*[{"\]]|\{\s*\n)': "json", r'\s*\{\s*"': "jsonl"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_ENCODING_HINT = "name its encoding with `encoding=` (such as cp1252 or utf-16)"


@dataclass(eq=False)
class File:
    """`name` is for messages. `path` tells where it lies, since folders often hold a date."""

    name: str
    path: PurePath
    options: ReadOptions
    _opener: Callable[[], AbstractContextManager[IO[bytes]]]
    depth: int = 1  # how many of the path's last parts lie within the input

    @classmethod
    def on_disk(cls, path: Path, options: ReadOptions, depth: int = 1) -> "File":
        return cls(str(path), path, options, lambda: path.open("rb"), depth)

    @property
    def parts(self) -> tuple[str, ...]:
        return self.path.parts[-self.depth :]

    @cached_property
    def kind(self) -> str:
        """A table format or another extension; empty for a text that shows neither."""
        if stated := self.options.format or extension(self.path):
            return FORMATS.get(stated, stated)
        start, text = self._first_bytes(), self.start()
        kinds = [kind for sign, kind in _SIGNATURES.items() if re.match(sign, start)]
        kinds += [kind for sign, kind in _OPENINGS.items() if re.match(sign, text)]
        return next(iter(kinds), "")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Unpacked. A failure to read it within the block becomes one of our errors."""
        with _reading(self.name), self._opener() as stream, ExitStack() as stack:
            yield _unpacked(stream, stack)

    @contextmanager
    def decoded(self, errors: str = "strict") -> Iterator[IO[str]]:
        with self.open() as stream, self._decoding():
            yield text_stream(stream, self.options.encoding, errors)

    def lines(self) -> Generator[str, None, None]:
        """Bytes that can't be decoded are kept, for `encoding_problem` to report with their row."""
        with self.decoded("surrogateescape") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    cause = f"{self.name}, row {number}: it is over {MAX_LINE_LENGTH:,} characters"
                    raise KernleError(cause, "split it")
                if number == 1 and "\x00" in line:
                    raise UnicodeError  # such as UTF-16 without its byte-order mark
                yield line

    def start(self) -> str:
        """Enough of the text to recognise a format by. It costs a pipe nothing."""
        text = text_stream(io.BytesIO(self._first_bytes()), self.options.encoding, "replace")
        try:
            return _plain_lines(text.read())
        except UnicodeError:  # UTF-16 without its byte-order mark; reading it will say so
            return ""

    def text(self, limit: int = MAX_EXPORT_BYTES) -> str:
        """The whole text, each line ended by a line feed."""
        with self.open() as stream:
            # In pieces, since asking for the limit would set that much memory aside.
            pieces = iter(partial(stream.read, _START_BYTES), b"")
            content = b"".join(islice(pieces, limit // _START_BYTES + 1))
            if self.path == STANDARD_INPUT:
                self._opener = partial(io.BytesIO, content)
        if len(content) > limit:
            raise too_large(self.name, limit)
        with self._decoding():
            return _plain_lines(text_stream(io.BytesIO(content), self.options.encoding).read())

    def json(self) -> Any:
        return parse_json(self.name, self.text())

    def is_json_with(self, *keys: str) -> bool:
        """Whether it is JSON, and all these keys are near its start.

        Our own output has the keys of the export that it was made from, but is a table.
        """
        return self._first_keys.issuperset(keys) and not self._first_keys >= RESULT_COLUMNS

    def opens_with(self, bracket: str) -> bool:
        return self.start().lstrip().startswith(bracket)

    @cached_property
    def _first_keys(self) -> frozenset[str]:
        return frozenset(_KEY.findall(self.start()) if self.kind == "json" else ())

    def _first_bytes(self) -> bytes:
        with self.open() as stream:
            if self.path == STANDARD_INPUT and isinstance(stream, io.BufferedReader):
                return stream.peek()
            return stream.read(_START_BYTES)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            cause = f"{self.name} is not {self.options.encoding} text"
            raise KernleError(cause, _ENCODING_HINT) from error


@dataclass(frozen=True)
class InputFiles:
    """A file, a folder or a zip. `files` leaves out what is hidden."""

    name: str
    options: ReadOptions
    files: list[File]
    is_one_file: bool
    settings: dict[str, File]  # what lies in a hidden folder at its top, by its path from there


@contextmanager
def open_source(path: Path, options: ReadOptions) -> Iterator[InputFiles]:
    """Nothing is read yet, and a zip is never unpacked to the disk."""
    with ExitStack() as stack:
        if path != STANDARD_INPUT and path.is_dir():
            files = list(_in_folder(path, options))
        elif _is_archive(path) and not options.format:
            files = _in_zip(path, options, stack)
        else:
            file = _pipe(path, options, stack) if is_pipe(path) else File.on_disk(path, options)
            yield InputFiles(file.name, options, [file], True, {})
            return
        files.sort(key=lambda file: by_number(file.path))
        visible = [file for file in files if not any(map(_is_hidden, file.parts))]
        settings = {"/".join(f.parts): f for f in files if f.parts[0].startswith(".")}
        yield InputFiles(str(path), options, visible, False, settings)


def extension(path: PurePath) -> str:
    return PurePath(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def holds_text(path: PurePath) -> bool:
    """Any other file in a chat's or a journal's export is an attachment."""
    kind = extension(path)
    return kind in _TEXT_EXTENSIONS or (kind == "html" and path.parent.name == "Entries")


def _is_archive(path: Path) -> bool:
    """Daylio's backup is a zip, and the file inside it has the same extension."""
    kind = extension(path)
    return kind == "zip" or (kind == "daylio" and not is_pipe(path) and zipfile.is_zipfile(path))


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or (path.exists() and not (path.is_file() or path.is_dir()))


def by_number(path: PurePath) -> str:
    """Sorts part-2 before part-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))


def text_stream(stream: IO[bytes], encoding: str, errors: str = "strict") -> IO[str]:
    """A byte-order mark settles the encoding."""
    buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    if (start := buffered.peek(4)).startswith(_BYTE_ORDER_MARKS):
        encoding = json.detect_encoding(start)
    try:
        return io.TextIOWrapper(buffered, encoding, errors, newline="")
    except LookupError as error:
        raise InvalidInput(f"unknown encoding {encoding!r}; try cp1252 or utf-16") from error


def encoding_problem(text: str, encoding: str) -> str | None:
    is_undecoded = not text.isascii() and _UNDECODED.search(text)
    return f"it is not {encoding} text; {_ENCODING_HINT}" if is_undecoded else None


def parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise KernleError(f"{name} is nested too deeply to be read", "flatten it") from None
    except ValueError as error:
        hint = "correct it there, or export it again if it was cut short"
        if getattr(error, "msg", None) == "Extra data":
            hint = 'correct it there, or add `format="jsonl"` if it has one object a line'
        raise KernleError(f"{name} is not valid JSON ({error})", hint) from error


def too_large(name: str, limit: int, hint: str = "export a few years at a time") -> KernleError:
    return KernleError(f"{name} holds too much text: the limit is {limit // 10**6} MB", hint)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Turn a failure of the disk or of unpacking into one of our errors."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise KernleError(f"{name} is a damaged gzip file ({error})", "copy it again") from error
    except OSError as error:
        cause = error.strerror or error
        raise KernleError(f"{name} can't be read ({cause})", "check the file") from error


def _pipe(path: Path, options: ReadOptions, stack: ExitStack) -> File:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    source = sys.stdin.fileno() if path == STANDARD_INPUT else path
    with _reading(name):
        stream = stack.enter_context(open(source, "rb", _START_BYTES, closefd=source is path))  # noqa: SIM115
        unpacked = _unpacked(stream, stack)
    file = File(name, STANDARD_INPUT, options, lambda: nullcontext(unpacked))
    if not options.format and extension(path) in FORMATS:
        file.kind = FORMATS[extension(path)]
    return file


def _unpacked(stream: Any, stack: ExitStack) -> IO[bytes]:
    if hasattr(stream, "peek") and stream.peek(2).startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(stack.enter_context(gzip.GzipFile(fileobj=stream)), _START_BYTES)
    unpacked: IO[bytes] = stream
    return unpacked


def _in_folder(root: Path, options: ReadOptions) -> Iterator[File]:
    for folder, inner, names in os.walk(root):
        parts = Path(folder).relative_to(root).parts
        if any(map(_is_hidden, parts)):
            inner.clear()
        for name in names:
            if not is_pipe(path := Path(folder, name)):
                yield File.on_disk(path, options, len(parts) + 1)


def _in_zip(path: Path, options: ReadOptions, stack: ExitStack) -> list[File]:
    """Only its texts: photos and audio are never read, and don't count towards the limit."""
    with _reading(str(path)), _unpacking(path):
        archive = stack.enter_context(zipfile.ZipFile(path))
    if len(archive.infolist()) > MAX_ZIP_FILES:
        raise KernleError(f"{path} holds over {MAX_ZIP_FILES:,} files", "unzip it first")
    named = ((_member_path(member), member) for member in archive.infolist() if not member.is_dir())
    members = [(inner, m) for inner, m in named if holds_text(inner) and inner.suffix != ".gz"]
    for is_streamed, limit in ((False, MAX_EXPORT_BYTES), (True, _MOST_STREAMED_BYTES)):
        sizes = (m.file_size for i, m in members if bool(_STREAMED.match(i.name)) == is_streamed)
        if sum(sizes) > limit:
            raise too_large(str(path), limit)

    def unpack(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1 or member.compress_type not in _ZIP_METHODS:
            raise KernleError(f"{path} is encrypted or unusually packed", "unzip it first")
        with _unpacking(path):
            return io.BufferedReader(_Member(path, archive.open(member)), _START_BYTES)

    files = []
    for inner, member in members:
        name, whole = f"{path}, {inner}", PurePosixPath(path.stem, inner)
        files.append(File(name, whole, options, partial(unpack, member), len(inner.parts)))
    return files


def _member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:  # Slack and macOS write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


class _Member(io.RawIOBase):
    """A file in a zip, unpacked as it is read. A size that lies fails the checksum."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _unpacking(self._path):
            content = self._stream.read(min(len(buffer), _START_BYTES))
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        self._stream.close()
        super().close()


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise KernleError(f"{path} is a damaged zip file ({error})", "export it again") from error


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
