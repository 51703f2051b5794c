"""A warm recall beside a bare numpy scan, with peak memory and a cold start, as a stack grows.

python benchmarks/recall_speed.py [SIZE...]
"""

import os
import random
import sys
import tempfile

import numpy as np
from made_up import filled, words
from timing import KERNLE, machine, median_seconds, run


def measure(size):
    k, rng = filled(f"size{size}", size, with_vectors=True), random.Random(1)
    cold, peak = run(KERNLE, "-s", k.stack_id, "recall", words(rng, 4))
    k.recall("warm up")
    warm = median_seconds(lambda: k.recall(f"what about {words(rng, 4)}"), 41)
    k.close()
    vectors = np.random.default_rng(0).random((size, 384), np.float32)
    scan = median_seconds(lambda: vectors @ vectors[0], 41)
    print(
        f"{size:,}: warm {warm * 1000:.0f} ms, {warm / scan:.1f} times the scan's "
        f"{scan * 1000:.1f} ms; cold command {cold:.1f} s, {peak:.0f} MB"
    )


print(machine())
with tempfile.TemporaryDirectory() as scratch:
    os.environ["KERNLE_DATA_DIR"] = scratch
    for size in map(int, sys.argv[1:] or [10_000, 100_000, 1_000_000]):
        measure(size)
