"""What one `forget` costs as a stack grows, and whether erased words stay in its files.

python benchmarks/store_erasing.py [--memories 100000]
"""

import argparse
import os
import random
import re
import statistics
import tempfile
import time
from dataclasses import replace

from kernle_nlp import Kernle
from kernle_nlp.store import memories, word_index

ERASED = 100


def numbered(model, number, rng):
    """Its number is in its text, and in all that has an index: its key, source and a field."""
    own, words = f"x{number}x", (f"w{rng.randrange(3000)}" for _ in range(rng.randint(3, 40)))
    key, source, field = (f"{rng.randrange(10**9)} {own}" for _ in range(3))
    parts = {"text": " ".join([own, *words]), "key": key, "source": source}
    return replace(model, id=f"{number:09}", metadata={"field": field}, **parts)


def filled(count, rng):
    """A tenth of the memories are reworded, which moves rows about as real use does."""
    k = Kernle(f"of-{count}")
    first = k.get(k.note("First", auto_detect=False))
    with k._stack.store.writing() as db:
        for number in range(count):
            memories.add(db, numbered(first, number, rng))
        for number in rng.sample(range(count), count // 10):
            memories.save(db, numbered(first, number, rng))
    word_index.catch_up(k._stack.store)
    k.close()
    return k


def measure(count):
    k, seconds = filled(count, rng := random.Random(0)), []
    processor = time.process_time()
    for number in (gone := rng.sample(range(count), ERASED)):
        started = time.perf_counter()
        k.forget(f"{number:09}")
        seconds.append(time.perf_counter() - started)
    processor = (time.process_time() - processor) / ERASED
    k.close()
    files = b"".join(path.read_bytes() for path in k.path.parent.glob(f"{k.path.name}*"))
    left = set(map(int, re.findall(rb"x(\d+)x", files))) & set(gone)
    print(
        f"{count:,} memories: median {statistics.median(seconds) * 1000:.0f} ms, "
        f"slowest {max(seconds) * 1000:.0f} ms, mean CPU time {processor * 1000:.0f} ms; "
        f"traces of {len(left)} of {ERASED}"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--memories", type=int, default=100_000)
with tempfile.TemporaryDirectory() as folder:
    os.environ["KERNLE_DATA_DIR"] = folder
    for share in (10, 1):
        measure(parser.parse_args().memories // share)
