"""A real scheduler and real worker processes, on loopback."""

import json
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path

import dask
import dask.dataframe as dd
import pandas as pd
import pytest
from conftest import COMMAND, error_of, kernle
from distributed import Client

import kernle_nlp.dask  # noqa: F401
from kernle_nlp import Detector, KernleError
from kernle_nlp.batch.cluster import connected
from kernle_nlp.batch.results import Asked
from kernle_nlp.batch.scoring import WantedModel
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.resources import MODEL_DIR

PATIENCE = "distributed.comm.timeouts.connect"
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
WITHOUT_KERNLE = "sys.modules['kernle_nlp'] = None"
JOURNAL = Path(".out.csv.unfinished/journal")
TEXTS = ["", "=1+1 hooray", 'Two\n"lines" \ud83d'] + [
    f"{['Glad', 'Sad', 'Tired'][n % 3]} {n}" for n in range(800)
]
MODEL_ID = shared_detector().model_id
SHIPPED = WantedModel.like(shared_detector(), None, "cpu", Asked())


@contextmanager
def running(role, *arguments, first="pass"):
    program = f"import sys; {first}; from distributed.cli.dask_{role} import main; main()"
    command = [sys.executable, "-c", program, *map(str, arguments), *LOOPBACK]
    with subprocess.Popen(command, cwd="/", stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def scheduler(folder, first="pass"):
    file = folder / "scheduler.json"
    options = "--port", 0, "--scheduler-file", file
    with running("scheduler", *options, first=first) as process:
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.02)
        yield process, json.loads(file.read_text())["address"]


def worker(address, folder, threads=1, **options):
    flags = "--no-nanny", "--nthreads", threads, "--local-directory", folder
    return running("worker", address, *flags, **options)


def wait_for_workers(client, number):
    deadline = time.monotonic() + 120
    while len(client.nthreads()) != number:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of a scheduler with one worker of two threads."""
    folder = tmp_path_factory.mktemp("cluster")
    with (
        scheduler(folder) as (_, address),
        worker(address, folder, threads=2),
        Client(address, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(cluster):
    wait_for_workers(cluster, 1)
    return cluster.scheduler.address


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "in.jsonl"
    path.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(TEXTS)))
    return path


@pytest.fixture(scope="module")
def local_run(source):
    job(source, "-o", source.with_name("out.csv"))
    return source.with_name("out.csv").read_bytes()


def job(source, *arguments):
    return kernle("emotion", "detect", "-i", source, *arguments)


@contextmanager
def paused_job(source, address, rows):
    """A job held still after some rows, so that it can't end before a kill."""
    arguments = "-i", source, "-o", "out.csv", "--scheduler", address
    command = [COMMAND, "emotion", "detect", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not JOURNAL.exists() or JOURNAL.read_bytes().count(b"\n") <= rows:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.005)
            process.send_signal(signal.SIGSTOP)
            yield process
        finally:
            process.kill()


def loads(client):
    def misses():
        from kernle_nlp.batch.scoring import _load

        return _load.cache_info().misses

    return list(client.run(misses).values())


def test_a_killed_worker_changes_nothing(cluster, address, source, local_run, tmp_path):
    with worker(address, tmp_path) as doomed:
        wait_for_workers(cluster, 2)
        with paused_job(source, address, random.Random(7).randrange(1, 200)) as process:
            loaded = loads(cluster)
            doomed.kill()
            process.send_signal(signal.SIGCONT)
            assert "Error" not in process.stderr.read()
            assert process.wait() == 0
    assert Path("out.csv").read_bytes() == local_run
    assert min(loaded) == 1 and loads(cluster) == [max(loaded)]


def test_a_job_outlives_its_workers_and_its_scheduler(
    address, source, local_run, tmp_path, monkeypatch
):
    with ExitStack() as stack:
        # Only the workers need kernle-nlp.
        doomed, its_address = stack.enter_context(scheduler(tmp_path, first=WITHOUT_KERNLE))
        with (
            dask.config.set({PATIENCE: "1s"}),
            pytest.raises(KernleError, match="no workers for 1 s; start one with: dask worker"),
        ):
            job(source, "--scheduler", its_address)
        stack.enter_context(worker(its_address, tmp_path))
        with Client(its_address, set_as_default=False) as client:
            wait_for_workers(client, 1)
        monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")
        with paused_job(source, its_address, 1) as process:
            doomed.kill()
            process.send_signal(signal.SIGCONT)
            [line] = process.stderr.read().splitlines()
    assert f"the scheduler at {its_address} is gone" in line and "--resume" in line
    job(source, "-o", "out.csv", "--resume", "--scheduler", address)
    assert Path("out.csv").read_bytes() == local_run


def test_parts(address):
    Path("in.txt").write_text("Glad\n\nSad\n")
    job("in.txt", "-o", "here/", "--part-rows", 2)
    job("in.txt", "-o", "there/", "--part-rows", 2, "--scheduler", address)
    here, there = ({p.name: p.read_bytes() for p in Path(f).iterdir()} for f in ("here", "there"))
    assert here == there and len(there) == 3


def test_work_in_flight_is_bounded(address):
    taken = count()
    with connected(address, SHIPPED) as cluster:
        results = cluster.score("" for _ in taken)
        assert list(islice(results, 40_000)) == [None] * 40_000
    assert next(taken) - 40_000 < 31_000  # three batches a thread, of 5,000 blank texts at most


def test_a_late_worker_with_another_model_is_refused(address, tmp_path):
    other = shutil.copytree(MODEL_DIR, tmp_path / "other")
    manifest = json.loads((other / "manifest.json").read_text())
    (other / "manifest.json").write_text(json.dumps(manifest | {"id": "kernle-other"}))
    swap = f"import pathlib, kernle_nlp.resources as r; r.MODEL_DIR = pathlib.Path({str(other)!r})"
    refusal = rf"worker at tcp://\S+ is refused: it has the model kernle-other.*, not {MODEL_ID}"
    deadline = time.monotonic() + 120
    with connected(address, SHIPPED) as cluster, worker(address, tmp_path, first=swap):
        with pytest.raises(KernleError, match=refusal):
            list(cluster.score("" for _ in iter(lambda: time.monotonic() < deadline, False)))
        with pytest.raises(KernleError, match=refusal):
            cluster.check_workers()


def test_a_worker_without_kernle_is_refused(cluster, address, source, tmp_path):
    with worker(address, tmp_path, first=WITHOUT_KERNLE):
        wait_for_workers(cluster, 2)
        with pytest.raises(KernleError, match=r"can't import kernle-nlp .* install it there"):
            job(source, "-o", "out.csv", "--scheduler", address)
    assert not list(Path().glob("*out.csv*"))


def test_an_unreachable_scheduler(source):
    with socket.socket() as unused, dask.config.set({PATIENCE: "0.2s"}):
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(KernleError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            job(source, "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}")


def test_a_workers_address_is_not_a_schedulers(cluster, address, source):
    [mistaken] = cluster.nthreads()
    assert "is a Worker" in error_of("emotion", "detect", "-i", source, "--scheduler", mistaken)


@pytest.fixture
def frame():
    texts = ["I love it", None, " ", "This is awful", "So tired"]
    return pd.DataFrame({"Comment": texts, "tags": range(5)}, index=list(range(3, 8)))


def test_a_dask_frame_gets_the_same_columns(frame):
    lazy = dd.from_pandas(frame, npartitions=3)
    scored, expected = lazy.emotion.detect(), lazy.compute().emotion.detect()
    assert scored.npartitions == 3
    pd.testing.assert_series_equal(scored.dtypes, expected.dtypes)
    pd.testing.assert_frame_equal(scored.compute(), expected)
    given = lazy.emotion.detect("Comment", detector=shared_detector())
    pd.testing.assert_frame_equal(given.compute(), expected)
    with pytest.raises(KernleError, match="no single column 'body'"):
        lazy.emotion.detect("body")


def test_a_dask_frame_on_the_cluster(cluster, address, frame):
    lazy = dd.from_pandas(frame, npartitions=2)
    scored = cluster.compute(lazy.emotion.detect(), sync=True)
    pd.testing.assert_frame_equal(scored, lazy.compute().emotion.detect())
    other = Detector()
    other.model_id = "kernle-other"
    not_yet = lazy.emotion.detect(detector=other)
    with pytest.raises(KernleError, match=f"it has the model {MODEL_ID}.*, not kernle-other"):
        cluster.compute(not_yet, sync=True)


def test_aspects_come_back_from_the_cluster(cluster, address):
    frame = pd.DataFrame({"text": ["Lovely food, but a rude waiter", None, "I adore my sister"]})
    frame.to_csv("reviews.csv")
    job = "emotion", "detect", "-i", "reviews.csv", "--aspects", "--scores"
    assert kernle(*job, "--scheduler", address) == kernle(*job)
    lazy = dd.from_pandas(frame, npartitions=3)
    scored = cluster.compute(lazy.emotion.detect(aspects=True), sync=True)
    pd.testing.assert_frame_equal(scored, lazy.compute().emotion.detect(aspects=True))
    rows = cluster.compute(lazy.emotion.aspects(terms=["sister", "waiter"]), sync=True)
    assert rows["text"].to_dict() == {0: "waiter", 2: "sister"}
