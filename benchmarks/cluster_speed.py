"""The whole command on two one-core Dask workers against twice one, and the coordinator's ceiling.

python benchmarks/cluster_speed.py CORPORA [SECONDS_FOR_ONE_WORKER]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

from distributed import Client
from timing import KERNLE, machine, median_seconds, run, write_texts

from kernle_nlp import Detector
from kernle_nlp.batch.results import Asked
from kernle_nlp.batch.scoring import WantedModel, detector_for, score
from kernle_nlp.cli.detect import detect

ONE_WORKER_SECONDS, SAMPLE, CEILING_ROWS = 36, 600, 100_000
FOREIGN = "Das ist nicht schön, sagte er"  # makes a detector load its identifier and other model
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def dask(*arguments, core=None):
    command = [Path(KERNLE).with_name("dask"), *map(str, arguments), *LOOPBACK]
    pinned = command if core is None else ["taskset", "--cpu-list", str(core), *command]
    with subprocess.Popen(pinned, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def cluster_seconds(client, wanted, cores, source, output):
    """The workers are new, so they remember no text. They load their model off the clock."""
    address = client.scheduler.address
    with ExitStack() as stack:
        for core in cores:
            flags = "--no-nanny", "--nthreads", 1, "--local-directory", source.parent
            stack.enter_context(dask("worker", address, *flags, core=core))
        client.wait_for_workers(len(cores), timeout=60)
        client.run(lambda: detector_for(wanted).detect(FOREIGN))
        job = "-i", source, "-o", output, "--scheduler", address
        seconds, _ = run(KERNLE, "emotion", "detect", *job)
    while client.nthreads():
        time.sleep(0.05)
    return seconds


def ceiling(texts, results, folder):
    """Rows a second through the real command, with results that cost nothing."""
    write_texts(folder / "many.csv", islice(cycle(texts), CEILING_ROWS))

    def instant(detector, asked, given):
        return (result for _, result in zip(given, cycle(results)))

    arguments = ["-i", str(folder / "many.csv"), "-o", str(folder / "many-out.csv")]
    with mock.patch("kernle_nlp.batch.detect_file.score", instant):
        return CEILING_ROWS / median_seconds(lambda: detect(arguments, standalone_mode=False), 1)


def main(corpora, seconds, folder):
    print(machine())
    usable = os.sched_getaffinity(0)
    if len(cores := sorted(usable)[:2]) < 2:
        sys.exit("This needs two cores.")
    lines = (corpora / "goemotions/train.tsv").read_text(encoding="utf-8").splitlines()
    texts = list(dict.fromkeys(line.split("\t")[0] for line in lines))

    # A sample on one core tells how many texts fill the time on this CPU.
    os.sched_setaffinity(0, cores[:1])
    detector = Detector(workers=1)
    detector.detect(FOREIGN)
    started = time.perf_counter()
    results = list(score(detector, Asked(), texts[:SAMPLE]))
    texts = texts[: int(seconds * SAMPLE / (time.perf_counter() - started))]
    os.sched_setaffinity(0, usable)

    source, file = folder / "in.csv", folder / "scheduler.json"
    write_texts(source, texts)
    wanted = WantedModel.like(detector, None, "cpu", Asked())
    outputs = [folder / "1.csv", folder / "2.csv"]
    with (
        dask("scheduler", "--port", 0, "--scheduler-file", file),
        Client(scheduler_file=str(file)) as client,
    ):
        one, two = (
            len(texts) / cluster_seconds(client, wanted, cores[:number], source, output)
            for number, output in enumerate(outputs, 1)
        )
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    print(f"one worker: {one:.0f} texts/s over {len(texts):,} texts, whole command")
    print(f"two workers: {two:.0f} texts/s, {two / (2 * one):.0%} of twice one")
    rate = ceiling(texts, results, folder)
    print(f"coordinator alone, CSV to CSV: {rate:,.0f} rows/s, or {rate / one:.0f} such workers")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(
            Path(sys.argv[1]),
            int(sys.argv[2]) if sys.argv[2:] else ONE_WORKER_SECONDS,
            Path(scratch),
        )
