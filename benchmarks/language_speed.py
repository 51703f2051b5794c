"""The whole batch command on thirty languages, beside an xlm-roberta-base pipeline.

python benchmarks/language_speed.py CORPORA [TEXTS]
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from peers import load_peer, pipeline_rate
from timing import KERNLE, machine, run, write_texts

PEER = "FacebookAI/xlm-roberta-base"
TEXTS, TEXTS_FOR_EACH_OF_THE_PEERS, REPEATS = 10_000, 50, 3
COLD = {"English": "I am very tired today", "German": "Ich bin heute sehr müde"}


def main(corpora, count, folder):
    print(machine())
    for language, text in COLD.items():
        seconds, peak = sorted(run(KERNLE, "emotion", "detect", text) for _ in range(3))[1]
        print(f"cold detection in {language}: {seconds:.2f} s, {peak:.0f} MB")
    files = sorted(path for path in (corpora / "tatoeba").iterdir() if path.suffix != ".eng")
    lines = [line for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    texts = random.Random(0).sample(lines, count)
    write_texts(folder / "in.csv", texts)
    job = KERNLE, "emotion", "detect", "-i", folder / "in.csv", "-o", folder / "out.csv"
    times, peaks = zip(*(run(*job) for _ in range(REPEATS)), strict=True)
    rate = count / statistics.median(times)
    print(f"{count:,} Tatoeba sentences, shuffled: {rate:.0f} texts/s, {max(peaks):.0f} MB")
    theirs = pipeline_rate(*load_peer(PEER), texts[::TEXTS_FOR_EACH_OF_THE_PEERS], REPEATS)
    print(f"{PEER}, pipeline: {theirs:.1f} texts/s; ours is {rate / theirs:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else TEXTS, Path(scratch))
