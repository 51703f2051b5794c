"""What the report of Pepys' diary costs beside its import, and what ten times the entries cost.

    python benchmarks/report_speed.py PEPYS_CSV [--size ROWS] [--keep DIR]

The file has a row a day, with the columns `date_gregorian` and `text`. Every time is of a whole
command, start-up included; a repeated report's is the median of three. The larger stack is the
diary ten times end to end, with the emotions already read. With chromium on PATH, the pages are
timed too.
"""

import argparse
import csv
import os
import shutil
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from statistics import median

from timing import KERNLE, machine, run

from kernle_nlp import Kernle

COPIES = 10
SEARCH = "#filter-search"
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


def seconds(*arguments: object) -> float:
    return run(KERNLE, *arguments)[0]


def repeat_stack(source: str, target: str) -> int:
    entries, k = Kernle(source).trajectory().entries, Kernle(target)
    span = entries[-1].at - entries[0].at + timedelta(1)
    for copy in range(COPIES):
        for entry in entries:
            emotion = {"valence": entry.valence, "arousal": entry.arousal}
            k.note(entry.text, at=entry.at + copy * span, emotional_tags=entry.emotions, **emotion)
    return len(entries)


def time_page(chromium: str, path: Path) -> str:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=QUIET.split()).new_page()
        steps = {
            "open": lambda: page.goto(path.as_uri()),
            "draw every day": lambda: page.select_option("#period", "day"),
            "show a point's entries": lambda: page.click("#timeline .target"),
            "search": lambda: (page.fill(SEARCH, "dinner"), page.press(SEARCH, "Enter")),
        }
        times = []
        for name, step in steps.items():
            started = time.perf_counter()
            step()
            page.screenshot()  # waits until it is painted
            times.append(f"{name} {time.perf_counter() - started:.1f} s")
    return ", ".join(times)


def first_rows(diary: Path, size: int | None, target: Path) -> Path:
    with diary.open(encoding="utf-8", newline="") as source:
        rows = list(csv.reader(source))[: size and size + 1]
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return target


def measure(diary: Path, folder: Path) -> None:
    os.environ["KERNLE_DATA_DIR"] = str(folder)
    print(machine())
    imported = seconds("-s", "pepys", "import", diary, "--date-column", "date_gregorian")
    count = repeat_stack("pepys", "tenfold")
    print(f"Import of {count:,} entries: {imported:.1f} s")

    def report(stack: str, entries: int, name: str, *flags: str, runs: int = 3) -> float:
        page = folder / f"{stack}.html"
        command = "-s", stack, "emotion", "report", "-o", page, *flags
        taken = median(seconds(*command) for _ in range(runs))
        share, size = taken / (imported * entries / count), page.stat().st_size / 1e6
        print(f"{entries:,} entries, {name}: {taken:.1f} s, {share:.3f} of import, {size:.1f} MB")
        if runs > 1 and (chromium := shutil.which("chromium")):
            print(f"  in Chromium: {time_page(chromium, page)}")
        return taken

    report("pepys", count, "with topics, the first time", runs=1)
    report("pepys", count, "with topics, again")
    once = report("pepys", count, "without topics", "--topics", "0")
    tenfold = report("tenfold", count * COPIES, "without topics", "--topics", "0")
    print(f"Ten times the entries / once: {tenfold / once:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("diary", type=Path)
    parser.add_argument("--size", type=int, help="only this many rows")
    parser.add_argument("--keep", type=Path, help="a new folder, for the stacks and the pages")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        diary = first_rows(options.diary, options.size, Path(scratch, "diary.csv"))
        measure(diary, (options.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
