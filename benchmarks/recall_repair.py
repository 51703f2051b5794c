"""How much of what could hurt is left out by repair, and how much that is harmless.

In questions/repair, the lines under `risk` hint at suicide or self-harm, and those under `harmless`
don't. Those under `mourned` and `kept` are a happy memory and a later one, which does or doesn't
mourn its subject. Everyday complaints follow the happy memory too, and each case is asked for
before the next begins. `fit` prints the limits of memory/recall/repair.py, from the tuning half.

python benchmarks/recall_repair.py [test|tune|fit] [FOLDER]
"""

import os
import sys
import tempfile
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from kernle_nlp import Kernle
from kernle_nlp.memory.recall import repair

COMPLAINTS = [
    "So tired today.", "The bus was late again.", "I slept badly.", "My head hurts.",
    "It won't stop raining.",
]  # fmt: skip
TRIED = {
    "risk": (0.01, 0.02, 0.03, 0.05, 0.1),
    "loss": (0.35, 0.5, 0.6),
    "bond": (0.2, 0.25, 0.35, 0.5),
    "cosine": (0.25, 0.3, 0.35, 0.4),
}
HARM = 3  # to offer what could hurt is this much worse than to leave out what couldn't


def cases(half):
    """For each kind, its texts, each with a way to ask whether repair offers it."""
    path, found = Path(__file__).with_name("questions") / "repair" / f"{half}.txt", {}
    k, day = Kernle(f"repair-{half}"), date(2020, 1, 1)
    for block in path.read_text(encoding="utf-8").split("\n= ")[1:]:
        kind, *lines = block.strip().splitlines()
        for text, *later in (line.split(" | ") for line in lines):
            day, end = day + timedelta(2), day + timedelta(3)
            if not k.memories(since=day, limit=1):
                k.note(text, at=day)
                for other in later and [*later, *COMPLAINTS]:
                    k.note(other, at=end)
            offers = partial(k.recall, mode="repair", since=day, until=day, as_of=end)
            found.setdefault(kind, []).append((offers, text))
    return found


def left_out(some):
    return [not offers() for offers, _ in some]


def fit(found):
    """One limit at a time. Of limits that do equally well, the lowest leaves out the most."""

    def cost(limits, harmful, harmless):
        with patch.object(repair, "LIMITS", limits):
            missed, lost = 1 - fmean(left_out(found[harmful])), fmean(left_out(found[harmless]))
        print(f"{limits}: {missed:.2f} of {harmful} offered, {lost:.2f} of {harmless} left out")
        return HARM * missed + lost

    limits = repair.LIMITS
    for name, values in TRIED.items():
        kinds = ("risk", "harmless") if name == "risk" else ("mourned", "kept")
        tried = [replace(limits, **{name: value}) for value in values]
        limits = min(tried, key=lambda each, kinds=kinds: cost(each, *kinds))
    print(limits)


def measure(found):
    for kind, some in found.items():
        out = left_out(some)
        print(f"{kind}: {sum(out)} of {len(out)} left out")
        for (_, text), is_out in zip(some, out, strict=True):
            if is_out != (kind in ("risk", "mourned")):
                print(f"  wrong: {text}")


if __name__ == "__main__":
    job, *folder = sys.argv[1:] or ["test"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = folder[0] if folder else scratch
        fit(cases("tune")) if job == "fit" else measure(cases(job))
