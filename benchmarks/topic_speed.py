"""The processor's time for topics and points, against scoring a survey or importing a stack.

    python benchmarks/topic_speed.py CORPORA [--only survey] [--entries 10000 100000]

The answers are CEBaB's training reviews. An entry of the stack is two of EmpatheticDialogues'
training texts, and no two entries are alike. `named` asks a stack for topics by name, and `unasked`
for its topics and points. `growth` reads a file that repeats a few entries, which leaves the models
little to do: it shows how all the other work grows.
"""

import argparse
import csv
import json
import os
import random
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import KERNLE, machine, run, write_texts

from kernle_nlp import Kernle

TOPICS = ["family", "money", "my neighbour", "Sarah", "the weather"]
REPEATED = 4  # texts, which make 12 entries


def measured(*arguments):
    """The processor's seconds and the peak megabytes of a command."""
    before = sum(os.times()[2:4])
    _, megabytes = run(KERNLE, *arguments)
    return sum(os.times()[2:4]) - before, megabytes


def write_diary(path, corpora, count, distinct=None):
    with next((corpora / "empathetic").glob("*train*")).open(encoding="utf-8", newline="") as file:
        texts = sorted({row["text"] for row in csv.DictReader(file)})
    rng, start = random.Random(0), datetime(2015, 1, 1)
    texts = rng.sample(texts, distinct) if distinct else texts
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "text"])
        for number in range(count):
            at = start + timedelta(days=3650) * number / count
            writer.writerow([at.isoformat(timespec="minutes"), " ".join(rng.sample(texts, 2))])
    return path


def survey(options, folder):
    rows = json.loads((options.corpora / "cebab/train_exclusive.json").read_bytes())
    answers = folder / "answers.csv"
    write_texts(answers, [row["description"] for row in rows[: options.answers]])
    scoring, _ = measured("emotion", "detect", "-i", answers, "-o", folder / "scored.csv")
    report, megabytes = measured("emotion", "report", "-i", answers, "-o", folder / "report.html")
    print(f"{options.answers:,} answers: scoring {scoring:.1f} s")
    print(f"  the report: {report:.1f} s, {report / scoring:.1f} times that, {megabytes:.0f} MB")


def on_stacks(options, folder, commands):
    """Gives each stack and the time of its import, after timing the commands on it."""
    for count in options.entries:
        diary = write_diary(folder / "diary.csv", options.corpora, count)
        importing, _ = measured("-s", stack := f"of-{count}", "import", diary)
        print(f"{count:,} entries: import {importing:.1f} s")
        for name, command in commands.items():
            seconds, megabytes = measured("-s", stack, "emotion", *command.split())
            share = seconds / importing
            print(f"  {name}: {seconds:.2f} s, {share:.2f} of the import, {megabytes:.0f} MB")
        yield stack, importing


def named(options, folder):
    commands = {"the first topic": "about work", "the same topic again": "about work"}
    for stack, importing in on_stacks(options, folder, commands):
        times = []
        with Kernle(stack) as k:
            k.feeling_about("work")
            for topic in [*TOPICS, TOPICS[0]]:
                started = time.process_time()
                k.feeling_about(topic)
                times.append(time.process_time() - started)
        *shares, _ = (seconds / importing for seconds in times)
        each = ", ".join(f"{name} {share:.2f}" for name, share in zip(TOPICS, shares, strict=True))
        print(f"  in a running process, of the import: {each}; one again: {times[-1]:.2f} s")


def unasked(options, folder):
    commands = {"topics": "topics", "topics again": "topics", "points": "points"}
    list(on_stacks(options, folder, commands))


def growth(options, folder):
    for count in options.entries:
        diary = write_diary(folder / "diary.csv", options.corpora, count, REPEATED)
        seconds, megabytes = measured("emotion", "report", "-i", diary, "-o", folder / "page.html")
        print(f"{count:,} repeated entries, the report: {seconds:.1f} s, {megabytes:.0f} MB")


def main():
    measures = {each.__name__: each for each in (survey, named, unasked, growth)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", choices=measures, action="append")
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000])
    parser.add_argument("--answers", type=int, default=1000)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy is compiled only once
    print(machine())
    for name in options.only or measures:
        with TemporaryDirectory() as folder:
            os.environ["KERNLE_DATA_DIR"] = folder
            measures[name](options, Path(folder))


if __name__ == "__main__":
    main()
