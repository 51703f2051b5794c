"""How long topics take on a stack, against the time of importing it.

    python benchmarks/topic_speed.py CORPORA [--entries 10000 100000]

An entry is two of EmpatheticDialogues' training texts, and no two entries are alike.
"""

import argparse
import csv
import os
import random
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import KERNLE, machine, run

from kernle_nlp import Kernle
from kernle_nlp.training.corpora import read_corpora

TOPICS = ["family", "money", "my neighbour", "holidays", "Sarah", "cars", "the weather"]


def write_diary(path, texts, count):
    rng, start = random.Random(0), datetime(2015, 1, 1)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "text"])
        for number in range(count):
            at = start + timedelta(days=3650) * number / count
            writer.writerow([at.isoformat(timespec="minutes"), " ".join(rng.sample(texts, 2))])


def seconds_for_new_topics():
    times = []
    with Kernle() as k:
        k.feeling_about("work")
        for topic in TOPICS:
            started = time.perf_counter()
            k.feeling_about(topic)
            times.append(time.perf_counter() - started)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000])
    options = parser.parse_args()
    texts = sorted({r.text for r in read_corpora(options.corpora).select("empathetic", "train")})
    print(machine())
    for count in options.entries:
        with TemporaryDirectory() as folder:
            os.environ["KERNLE_DATA_DIR"] = folder
            write_diary(diary := Path(folder, "diary.csv"), texts, count)
            importing, _ = run(KERNLE, "import", diary)
            print(f"{count:,} entries: import {importing:.1f} s")
            for name, *command in [
                ("topics, the first time", "topics"),
                ("topics again", "topics"),
                ("about work", "about", "work"),
            ]:
                seconds, megabytes = run(KERNLE, "emotion", *command)
                share = seconds / importing
                print(f"  {name}: {seconds:.1f} s, {share:.2f} of the import, {megabytes:.0f} MB")
            times = seconds_for_new_topics()
            print(f"  a new topic in a process: {median(times):.2f} s, at most {max(times):.2f} s")


if __name__ == "__main__":
    main()
