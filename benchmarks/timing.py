"""What the benchmarks share."""

import csv
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

KERNLE = str(Path(sys.executable).with_name("kernle"))


def median_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def run(*command):
    """Seconds and peak megabytes of a whole process, on Linux."""
    # A child starts with its parent's peak, so a small process stands in between.
    watcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)[2])"
    )
    printed = subprocess.check_output([sys.executable, "-S", "-c", watcher, *map(str, command)])
    seconds, kilobytes = map(float, printed.split())
    return seconds, kilobytes / 1000


def write_texts(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts)])


def machine():
    info = Path("/proc/cpuinfo").read_text()
    name = info.split("model name")[1].split("\n")[0].strip("\t :")
    return f"{name}, {len(os.sched_getaffinity(0))} cores, {'' if 'vnni' in info else 'no '}VNNI"
