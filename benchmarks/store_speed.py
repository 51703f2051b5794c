"""Writes beside kernle 0.15, and how reads grow from 10,000 memories to 100,000.

python -m venv peer && peer/bin/pip install kernle==0.15.0
python benchmarks/store_speed.py peer/bin/python
"""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from made_up import filled
from timing import machine, median_seconds

# The same program runs under both packages.
WRITES = """
import time
from kernle import Kernle
k = Kernle(stack_id="writes", strict=False)
def write(n):
    k.episode_with_emotion(
        f"Task number {n}", "Done without trouble", valence=0.5, arousal=0.4, emotional_tags=["joy"]
    )
write(-1)
started = time.perf_counter()
for n in range(500):
    write(n)
print(500 / (time.perf_counter() - started))
"""
READS = {
    "a week's summary": lambda k: k.get_emotional_summary(),
    "a search": lambda k: k.search_by_emotion((0.5, 1), (0.7, 1), ["joy"]),
    "a search that finds nothing": lambda k: k.search_by_emotion(tags=["awe"]),
    "the anxiety report": lambda k: k.get_anxiety_report(),
}


def write_rate(python):
    with tempfile.TemporaryDirectory() as folder:
        command, fresh = [Path(python).absolute(), "-c", WRITES], {"KERNLE_DATA_DIR": folder}
        return float(subprocess.check_output(command, cwd=folder, env=os.environ | fresh))


print(machine())
with tempfile.TemporaryDirectory() as scratch:
    os.environ["KERNLE_DATA_DIR"] = scratch
    rates = [[write_rate(python) for python in (sys.executable, sys.argv[1])] for _ in range(5)]
    ours, peer = map(statistics.median, zip(*rates, strict=True))
    print(f"single writes: {ours:.0f}/s, {ours / peer:.1f} times kernle 0.15's {peer:.0f}/s")
    stacks = filled("small", 10_000), filled("large", 100_000)
    for name, read in READS.items():
        small, large = (median_seconds(partial(read, k), 21) for k in stacks)
        print(f"{name}: {large * 1000:.1f} ms at 100,000, {large / small:.1f} times that at 10,000")
