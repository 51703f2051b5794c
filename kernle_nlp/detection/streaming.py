"""Work through a stream of texts in chunks, preparing each while the last is classified."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any, TypeVar

# Chunks start small, for a quick first result. They grow, for fuller batches, while one takes less
# time than a killed job may lose, and never past a bound, for flat memory.
_SMALLEST_CHUNK, _LARGEST_CHUNK = 1500, 200_000  # in characters
_CHUNK_SECONDS = 0.7
_CHARACTERS_A_ROW = 30  # what even a blank row counts for

_Result = TypeVar("_Result")
Languages = str | Iterable[str | None] | None  # of all the texts, or of each; None is unknown
Given = tuple[str, str | None]  # a text, and its language if that is known
Mapper = Callable[[Callable[[Any], Any], list[Any]], Iterator[Any]]  # `map`, or a pool's


def with_languages(texts: Iterable[str], languages: Languages) -> Iterator[Given]:
    each = repeat(languages) if languages is None or isinstance(languages, str) else languages
    return zip(texts, each, strict=False)


def overlapped(
    texts: Iterable[Given],
    start: Callable[[list[Given], Mapper], Callable[[], _Result]],
    threads: int,
) -> Iterator[_Result]:
    """`start` hands a chunk to the threads, and returns a function that waits for its result."""
    pool = ThreadPoolExecutor(threads)
    try:
        started: deque[Callable[[], _Result]] = deque()
        for chunk in _chunks(texts):
            started.append(start(chunk, pool.map))
            if len(started) > 1:
                yield started.popleft()()
        for finish in started:
            yield finish()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _chunks(texts: Iterable[Given]) -> Iterator[list[Given]]:
    chunk: list[Given] = []
    size, characters, previous = _SMALLEST_CHUNK, 0, _SMALLEST_CHUNK
    for given in texts:
        chunk.append(given)
        characters += len(given[0]) + _CHARACTERS_A_ROW
        if characters >= size:
            started = time.monotonic()
            yield chunk  # back when the chunk before this one is done
            affordable = previous * _CHUNK_SECONDS / max(time.monotonic() - started, 1e-3)
            size = int(max(_SMALLEST_CHUNK, min(affordable, 2 * size, _LARGEST_CHUNK)))
            chunk, characters, previous = [], 0, characters
    if chunk:
        yield chunk
