"""Read and write Parquet, a batch of rows at a time."""

import datetime
import gzip
import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import IO, Any

from kernle_nlp.core.emotion import Aspect
from kernle_nlp.core.errors import InvalidInput, KernleError, needs_extra
from kernle_nlp.formats.cells import Column, as_text
from kernle_nlp.formats.files import MAX_EXPORT_BYTES, too_large
from kernle_nlp.formats.table import Row, Table

with needs_extra("analysis", "Parquet"):
    import pyarrow
    import pyarrow.parquet

_BATCH_ROWS = 1000
_READ_BUFFER = 1 << 20  # without one, a whole row group is read at once
_ARROW_TYPES = {
    frozenset({bool}): pyarrow.bool_(),
    frozenset({int}): pyarrow.int64(),
    frozenset({float}): pyarrow.float64(),
    frozenset({int, float}): pyarrow.float64(),
    frozenset({datetime.date}): pyarrow.date32(),
    frozenset({datetime.datetime}): pyarrow.timestamp("us"),
    frozenset({datetime.time}): pyarrow.time64("us"),
    frozenset({datetime.timedelta}): pyarrow.duration("us"),
    frozenset({tuple}): pyarrow.list_(pyarrow.string()),
    frozenset({Aspect}): pyarrow.list_(
        pyarrow.struct(
            {
                "text": pyarrow.string(),
                "start": pyarrow.int64(),
                "end": pyarrow.int64(),
                "valence": pyarrow.float64(),
                "arousal": pyarrow.float64(),
                "tags": pyarrow.list_(pyarrow.string()),
            }
        )
    ),
}


def read_parquet(name: str, stream: IO[bytes], stack: ExitStack) -> Table:
    """Its rows can be read until the `stack` closes."""

    def damaged(error: Exception) -> KernleError:
        return KernleError(f"{name} can't be read as Parquet ({error})", "write it again")

    def rows() -> Iterator[Row]:
        batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
        try:
            for number, cells in enumerate((r for b in batches for r in b.to_pylist()), 1):
                yield Row(f"row {number}", cells)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise damaged(error) from error

    stream = _seekable(name, stream, stack)
    try:
        file = _open(stream, "us")
        if not _has_far_dates(file):
            file = _open(stream, "ns")
    except (pyarrow.ArrowException, ValueError) as error:
        raise damaged(error) from error
    schema = file.schema_arrow
    return Table(name, schema.names, rows(), dict(zip(schema.names, schema.types, strict=True)))


def _seekable(name: str, stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Parquet is read from its end, which a pipe and gzip don't allow."""
    raw = getattr(stream, "raw", None)
    if isinstance(raw, io.FileIO) and stream.seekable():
        return stream
    if isinstance(raw, gzip.GzipFile):
        if len(content := stream.read(MAX_EXPORT_BYTES + 1)) > MAX_EXPORT_BYTES:
            raise too_large(name, MAX_EXPORT_BYTES, "unpack it first")
        return io.BytesIO(content)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _open(stream: IO[bytes], int96_unit: str) -> Any:
    return pyarrow.parquet.ParquetFile(
        stream, buffer_size=_READ_BUFFER, pre_buffer=False, coerce_int96_timestamp_unit=int96_unit
    )


def _has_far_dates(file: Any) -> bool:
    """Spark's and Hive's times are read as nanoseconds, in which 9999-12-31 would wrap around."""
    columns = [column.path for column in file.schema if column.physical_type == "INT96"]
    if not columns or not set(columns) <= set(file.schema_arrow.names):
        return bool(columns)
    return any(
        abs(microseconds or 0) >= 2**63 // 1000
        for batch in file.iter_batches(columns=columns, use_threads=False)
        for times in batch.columns
        for microseconds in times.cast(pyarrow.int64()).to_pylist()
    )


def write_parquet(stream: IO[bytes], columns: list[Column], rows: Iterable[dict[str, Any]]) -> None:
    schema = pyarrow.schema([(column.name, _arrow_type(column)) for column in columns])
    remaining = iter(rows)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(remaining, _BATCH_ROWS)):
            arrays = [_array([row.get(field.name) for row in batch], field) for field in schema]
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))


def _arrow_type(column: Column) -> Any:
    """A column of mixed kinds becomes text, which loses nothing."""
    if len(column.arrow_types) == 1 and not column.kinds:
        return next(iter(column.arrow_types))
    kinds = frozenset() if column.arrow_types else frozenset(column.kinds)
    return _ARROW_TYPES.get(kinds, pyarrow.string())


def _array(values: list[Any], field: Any) -> Any:
    if field.type == pyarrow.string():
        values = [None if value is None else as_text(value) for value in values]
    try:
        if field.type == pyarrow.int64():  # a cast refuses 1.5, where conversion would cut it to 1
            return pyarrow.array(values).cast(field.type)
        return pyarrow.array(values, field.type)
    except (pyarrow.ArrowException, OverflowError, UnicodeError) as error:
        raise InvalidInput(
            f"the column {field.name!r} fits no Parquet type ({error}); write .jsonl instead"
        ) from error
