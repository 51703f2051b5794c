"""Score texts on a Dask cluster, in order, with a bounded number of them in flight."""

import asyncio
import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from kernle_nlp.batch.results import Result, decode
from kernle_nlp.batch.scoring import WantedModel
from kernle_nlp.core.errors import KernleError, needs_extra

with needs_extra("dask", "Scoring on a cluster"):
    import dask.config
    import distributed
    from dask.utils import parse_timedelta

# A kill loses what is in flight, so batches are sized by the time that they take a worker.
_BATCH_SECONDS, _BATCHES_A_THREAD = 0.4, 3
_FIRST_CHARACTERS, _MOST_CHARACTERS = 4_000, 150_000
_TEXT_OVERHEAD = 30  # in characters: even a blank text takes time, and its row takes memory
_POLL_SECONDS = 0.5


class Cluster:
    def __init__(self, client: Any, address: str, wanted: WantedModel) -> None:
        self._client, self._address, self._wanted = client, address, asdict(wanted)
        self._task = _portable_task()
        self._batch_characters = _FIRST_CHARACTERS
        self._threads, self._counted = 0, 0.0

    def check_workers(self) -> None:
        """Have each load the model now. One that joins later is checked by its first batch."""
        with self._reaching():
            self._count_threads()
            nothing = pickle.dumps([])
            answers = self._client.run(self._task, self._wanted, nothing, on_error="ignore")
        for answer in answers.values():
            _accepted(answer)

    def score(self, texts: Iterable[str]) -> Iterator[Result | None]:
        sent: deque[tuple[Any, int]] = deque()
        for batch, characters in self._batches(texts):
            with self._reaching():
                if time.monotonic() - self._counted > _POLL_SECONDS:
                    self._count_threads()
                # As bytes, the texts are neither searched for Dask's keys nor shown in its logs.
                future = self._client.submit(
                    self._task, self._wanted, pickle.dumps(batch), pure=False
                )
            sent.append((future, characters))
            while sent and (len(sent) >= self._threads * _BATCHES_A_THREAD or sent[0][0].done()):
                yield from self._receive(*sent.popleft())
        while sent:
            yield from self._receive(*sent.popleft())

    def _batches(self, texts: Iterable[str]) -> Iterator[tuple[list[str], int]]:
        batch, characters = [], 0
        for text in texts:
            batch.append(text)
            characters += len(text) + _TEXT_OVERHEAD
            if characters >= self._batch_characters:
                yield batch, characters
                batch, characters = [], 0
        if batch:
            yield batch, characters

    def _receive(self, future: Any, characters: int) -> Iterator[Result | None]:
        with self._reaching():
            lines, seconds = _accepted(self._answer(future))
        fitting = int(characters * _BATCH_SECONDS / seconds)
        self._batch_characters = min(fitting, 2 * self._batch_characters, _MOST_CHARACTERS) + 1
        return map(decode, lines.splitlines())

    def _answer(self, future: Any) -> Any:
        """Dask gives a dead worker's batches to another, but waits for ever if none is left."""
        while True:
            with suppress(TimeoutError):
                return future.result(_POLL_SECONDS)
            self._count_threads()

    def _count_threads(self) -> None:
        deadline = time.monotonic() + _patience()
        while not (threads := sum(self._ask_threads().values())):
            if time.monotonic() > deadline:
                raise KernleError(
                    f"the scheduler at {self._address} has had no workers for {_patience():g} s; "
                    f"start one with: dask worker {self._address}"
                )
            time.sleep(_POLL_SECONDS)
        self._threads, self._counted = threads, time.monotonic()

    def _ask_threads(self) -> dict[str, int]:
        if self._client.status != "running":
            raise ConnectionError
        return dict(self._client.nthreads())

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise KernleError(
                "the same batch killed several workers; look in their logs, and give them more "
                "memory"
            ) from error
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise KernleError(
                f"the scheduler at {self._address} is gone; start it again"
            ) from error


@contextmanager
def connected(address: str, wanted: WantedModel) -> Iterator[Cluster]:
    for name in ("distributed", "distributed.client"):  # they log what is then raised
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        asyncio.run(_knock(address))
        client = distributed.Client(address, set_as_default=False)
    except Exception as error:  # a bad address, a closed port and bad TLS have no common class
        raise KernleError(
            f"no Dask scheduler answers at {address} ({error}); check the address, "
            "which looks like tcp://HOST:8786"
        ) from error
    try:
        cluster = Cluster(client, address, wanted)
        cluster.check_workers()
        yield cluster
    finally:
        client.close()


async def _knock(address: str) -> None:
    """A `Client` that is given a wrong address hangs as it is collected, so this goes first."""
    security = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, connection_args=security) as peer:
        if (kind := (await peer.identity())["type"]) != "Scheduler":
            raise ConnectionError(f"that is a {kind}")


def _patience() -> float:
    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


def _portable_task() -> Callable[..., Any]:
    """A nested function travels as code, so it can be unpickled where kernle-nlp is missing.

    The scheduler then needs only Dask, and a worker can say what it lacks.
    """

    def detect_emotion(
        wanted: dict[str, Any], texts: bytes, dask_worker: Any = None
    ) -> tuple[str | None, Any]:
        from distributed import get_worker

        try:
            from kernle_nlp.batch.scoring import score_batch

            return None, score_batch(wanted, texts)
        except ImportError as error:
            problem = f"it can't import kernle-nlp ({error}); install it there"
        except Exception as error:
            problem = str(error) or repr(error)
        worker = dask_worker or get_worker()  # `Client.run` passes it; a task must ask
        return f"the worker at {worker.address} is refused: {problem}", None

    return detect_emotion


def _accepted(answer: tuple[str | None, Any]) -> Any:
    problem, value = answer
    if problem:
        raise KernleError(problem)
    return value
