"""A LangGraph search beside many other people's files, against the same search without them.

A server opens and closes stacks all the time, and each of those changes the folder. So the search
is timed both in a quiet folder, and just after another person's stack was opened.

python benchmarks/langgraph_speed.py [FILES] [REPEATS]
"""

import os
import statistics
import sys
import tempfile
import time

from timing import machine, median_seconds

from kernle_nlp import Kernle
from kernle_nlp.langgraph import KernleStore

ANA = "people", "ana"


def measure(files, repeats):
    """Median seconds in a quiet folder, and in a busy one."""
    store, other = KernleStore(), Kernle("other")
    other.note("Bought a kettle")
    for number in range(20):
        store.put(ANA, str(number), {"text": f"Walked the dog for {number} minutes"})
    for number in range(files):
        other.path.with_name(f"langgraph.people.{number}.db").touch()

    def search():
        assert store.search(ANA, query="walking the dog")

    def after_another():
        other.close()
        other.memories(limit=1)
        return median_seconds(search, 1)

    search()
    time.sleep(0.1)
    quiet = median_seconds(search, repeats)
    return quiet, statistics.median(after_another() for _ in range(repeats))


def main(files=20_000, repeats=101):
    times = []
    for count in (0, files):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["KERNLE_DATA_DIR"] = scratch
            times.append(measure(count, repeats))
    print(machine())
    for name, alone, beside in zip(("quiet", "busy"), *times, strict=True):
        print(
            f"{name}: {beside * 1000:.1f} ms beside {files:,} files, "
            f"{beside / alone:.2f} times the {alone * 1000:.1f} ms without them"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
