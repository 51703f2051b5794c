"""Writes beside kernle 0.15, and how reads grow from 10,000 memories to 100,000.

python -m venv peer && peer/bin/pip install kernle==0.15.0
python benchmarks/store_speed.py peer/bin/python [--memories 100000]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from made_up import filled
from timing import machine, median_seconds

from kernle_nlp.store import memories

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
TEAMS = [f"team {number}" for number in range(100)]
READS = {
    "a week's summary": lambda k: k.get_emotional_summary(),
    "that, for one team": lambda k: k.get_emotional_summary(where={"team": "team 7"}),
    "all of one team": lambda k: k.memories(where={"team": "team 7"}),
    "the newest 50 of half the teams": lambda k: k.memories(where={"team": TEAMS[:50]}, limit=50),
    "a search": lambda k: k.search_by_emotion((0.5, 1), (0.7, 1), ["joy"]),
    "a search that finds nothing": lambda k: k.search_by_emotion(tags=["awe"]),
    "the anxiety report": lambda k: k.get_anxiety_report(),
}


def write_rate(python):
    with tempfile.TemporaryDirectory() as folder:
        command, fresh = [Path(python).absolute(), "-c", WRITES], {"KERNLE_DATA_DIR": folder}
        if python != sys.executable:
            fresh["PYTHONPATH"] = ""  # or the peer could import our `kernle`
        return float(subprocess.check_output(command, cwd=folder, env=os.environ | fresh))


def with_teams(k):
    """Each memory belongs to one of a hundred."""
    with k._stack.store.writing() as db:
        for number, memory in enumerate(list(memories.everything(db))):
            memories.save(db, replace(memory, metadata={"team": TEAMS[number % 100]}))
    k.close()
    return k


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("peer", help="a Python that has kernle 0.15")
parser.add_argument("--memories", type=int, default=100_000)
given = parser.parse_args()
print(machine())
with tempfile.TemporaryDirectory() as scratch:
    os.environ["KERNLE_DATA_DIR"] = scratch
    rates = [[write_rate(python) for python in (sys.executable, given.peer)] for _ in range(5)]
    ours, peer = map(statistics.median, zip(*rates, strict=True))
    print(f"single writes: {ours:.0f}/s, {ours / peer:.1f} times kernle 0.15's {peer:.0f}/s")
    stacks = [with_teams(filled(f"of-{n}", n)) for n in (given.memories // 10, given.memories)]
    summary = None
    for name, read in READS.items():
        small, large = (median_seconds(partial(read, k), 21) for k in stacks)
        summary = summary or large
        print(
            f"{name}: {large * 1000:.1f} ms at {given.memories:,}, {large / summary:.2f} times the "
            f"summary, {large / small:.1f} times that at a tenth"
        )
