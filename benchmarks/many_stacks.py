"""Peak memory and open files while one process serves many small stacks in turn, on Linux.

python benchmarks/many_stacks.py [STACKS]
"""

import os
import resource
import sys
import tempfile
from pathlib import Path

from kernle_nlp import Kernle

ROUNDS = [
    ("I am dreading the interview at branch {}", "job"),
    ("Our dog came home from the vet after {} days, what a relief", "pets"),
]


def main(count=1000):
    stacks, most_open = [Kernle(f"user-{number}") for number in range(int(count))], 0
    for text, query in ROUNDS:
        for number, k in enumerate(stacks):  # all are kept, and none is closed
            id = k.note(text.format(number))
            assert k.recall(query)[0].id == id
            most_open = max(most_open, len(list(Path("/proc/self/fd").iterdir())))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{len(stacks):,} stacks: {peak:.0f} MB at the peak, and at most {most_open} open files")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = scratch
        main(*sys.argv[1:])
