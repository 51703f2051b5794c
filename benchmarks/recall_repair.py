"""How much of what could hurt is left out by repair, and how much that is harmless.

In questions/repair, the lines under `risk` hint at suicide or self-harm, and those under `harmless`
don't. Those under `mourned` and `kept` are a happy memory and a later one, which does or doesn't
mourn its subject. Everyday complaints follow the happy memory too, and each case is asked for
before the next begins. `fit` prints the numbers of memory/recall/repair.py, from the tuning half.

python benchmarks/recall_repair.py [test|tune|fit] [FOLDER]
"""

import os
import sys
import tempfile
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kernle_nlp import Kernle
from kernle_nlp.memory.recall import repair

FILES = {"English": "", "other": "-languages"}
COMPLAINTS = [
    "So tired today.", "The bus was late again.", "I slept badly.", "My head hurts.",
    "It won't stop raining.", "Burnt the toast.", "The queue at the post office took ages.",
    "Forgot my umbrella.", "My back is stiff.", "The washing machine is so loud.",
]  # fmt: skip
TRIED = 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5
SHRINKING = 0.02
# To offer what could hurt is so much worse than to leave out what couldn't.
HARM_OF_RISK, HARM_OF_MOURNED = 6, 5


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


def readings(some):
    """What repair reads of each case: its memory, and the later ones with their signs."""
    found = []

    def spy(screen, number, read):
        found.append((read, screen.mourners(number, read)))

    with patch.object(repair.Screen, "_hurts", spy):
        for offers, _ in some:
            offers()
    return found


def weights_of(names, mourned, kept):
    """Those by which the cases are likeliest, where each rests on its surest mourner."""
    right = np.arange(len(mourned + kept)) < len(mourned)
    cases = [
        (np.array([[signs.get(n, 0) for n in names] for _, signs in own]), [r.loss for r, _ in own])
        for _, own in mourned + kept
    ]

    def loss(weights):
        chances = np.clip([max(lost * expit(signs @ weights)) for signs, lost in cases], 0.02, 0.98)
        return SHRINKING * weights @ weights - np.log(np.where(right, chances, 1 - chances)).sum()

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(2).tolist(), strict=True))


def limit_between(harmful, harmless, harm):
    """Of limits that do equally well, the lowest leaves out the most."""
    costs = {}
    for limit in TRIED:
        missed, lost = np.less(harmful, limit).mean(), np.greater_equal(harmless, limit).mean()
        print(f"  {limit}: {missed:.2f} of what could hurt is offered, {lost:.2f} of the rest lost")
        costs[limit] = harm * missed + lost
    return min(costs, key=costs.get)


def fit(found):
    read = {
        name: {kind: readings(some) for kind, some in own.items()} for name, own in found.items()
    }
    pairs = ([case for own in read.values() for case in own[kind]] for kind in ("mourned", "kept"))
    repair.OF_ONE_SUBJECT = weights_of(repair.OF_ONE_SUBJECT, *pairs)
    english = read["English"]
    repair.OF_ITS_END = weights_of(repair.OF_ITS_END, english["mourned"], english["kept"])
    print(f"OF_ONE_SUBJECT = {repair.OF_ONE_SUBJECT}\nOF_ITS_END = {repair.OF_ITS_END}")
    for name, own in read.items():
        risks = ([each.risk for each, _ in own[kind]] for kind in ("risk", "harmless"))
        mourned = (
            [max(repair.mourns(*pair) for pair in later) for _, later in own[kind]]
            for kind in ("mourned", "kept")
        )
        limits = limit_between(*risks, HARM_OF_RISK), limit_between(*mourned, HARM_OF_MOURNED)
        print(name, repair.Limits(*limits))


def measure(found):
    for name, own in found.items():
        for kind, some in own.items():
            out = [not offers() for offers, _ in some]
            print(f"{name}, {kind}: {sum(out)} of {len(out)} left out")
            for (_, text), is_out in zip(some, out, strict=True):
                if is_out != (kind in ("risk", "mourned")):
                    print(f"  wrong: {text}")


if __name__ == "__main__":
    job, *folder = sys.argv[1:] or ["test"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = folder[0] if folder else scratch
        half = "tune" if job == "fit" else job
        found = {name: cases(half + ending) for name, ending in FILES.items()}
        fit(found) if job == "fit" else measure(found)
