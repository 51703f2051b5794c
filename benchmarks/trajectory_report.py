"""What the report of Pepys' diary costs beside its import, and what ten times the entries cost.

    python benchmarks/trajectory_report.py PEPYS_CSV [--keep DIR]

The file has a row a day, with the columns `date_gregorian` and `text`. Every time is of a whole
command, start-up included; a report's is the median of three. The larger stack is the diary ten
times end to end, with the emotions already read. With chromium on PATH, the pages are timed too.
"""

import argparse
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
        }
        times = []
        for name, step in steps.items():
            started = time.perf_counter()
            step()
            page.screenshot()  # waits until it is painted
            times.append(f"{name} {time.perf_counter() - started:.1f} s")
    return ", ".join(times)


def measure(diary: Path, folder: Path) -> None:
    os.environ["KERNLE_DATA_DIR"] = str(folder)
    print(machine())
    imported = seconds("-s", "pepys", "import", diary, "--date-column", "date_gregorian")
    count = repeat_stack("pepys", "tenfold")
    print(f"Import of {count:,} entries: {imported:.1f} s")
    times = []
    for stack, entries in (("pepys", count), ("tenfold", count * COPIES)):
        page = folder / f"{stack}.html"
        times.append(
            median(seconds("-s", stack, "emotion", "report", "-o", page) for _ in range(3))
        )
        print(
            f"Report of {entries:,} entries: {times[-1]:.1f} s, {page.stat().st_size / 1e6:.1f} MB"
        )
        if chromium := shutil.which("chromium"):
            print(f"  in Chromium: {time_page(chromium, page)}")
    print(f"Report / import: {times[0] / imported:.3f} (the aim is 0.1 at most)")
    print(f"Ten times the entries / once: {times[1] / times[0]:.1f} (the aim is 12 at most)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("diary", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder, for the stacks and the pages")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.diary, (options.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
