"""How often the first hit is the right one, for changed facts, unchanged ones and the past.

`fit` prints the weights of memory/recall/latest.py, from the tuning half. `examples` saves
the vectors of memory/recall/latest.py, from the training examples. With a folder, the
stacks and their vectors are kept there for the next run.

python benchmarks/recall_changes.py [test|tune|fit|examples] [FOLDER]
"""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import product
from statistics import fmean
from unittest.mock import patch

import numpy as np
from lives import END, KINDS, read_lives
from scipy.optimize import minimize
from scipy.special import log_softmax

from kernle_nlp import Kernle
from kernle_nlp.embedding import english_embedder, rounded
from kernle_nlp.memory.recall import latest
from kernle_nlp.memory.recall.latest import FILE
from kernle_nlp.resources import DATA_DIR

EVERY_HIT = 70  # the shortlist and the answers
SHRINKING = 0.1
MOST_LOST = 0.02  # of the questions on unchanged facts and the past


def asked(half):
    """Each question's life, kind, label and text, with the stack to ask."""
    lives, chatter = read_lives(half)
    for number, life in enumerate(lives):
        k = Kernle(f"{half}-{number}", clock=lambda: END)
        if not k.memories(limit=1):
            for label, speaker, text, at in life.notes(chatter):
                k.note(text, speaker=speaker, at=at, tags=[label])
        for question in life.questions:
            yield number, *question, k


def by_relevance(hits):
    return max(hits, key=lambda hit: hit.score - hit.parts.latest)


def measure(half):
    found = defaultdict(list)
    for _, kind, label, text, k in asked(half):
        hits = k.recall(text, limit=EVERY_HIT)
        firsts = [by_relevance(hits)], hits[:1], hits[:3]
        found[kind].append([any(hit.labels == [label] for hit in some) for some in firsts])
    for kind in KINDS:
        before, first, three = map(fmean, zip(*found[kind], strict=True))
        print(
            f"{kind}, {len(found[kind])} questions: first for {first:.3f} "
            f"({before:.3f} by relevance alone), among three for {three:.3f}"
        )


def recorded():
    """For each question about the present, its candidates' signs, and which one is right."""
    for life, kind, label, text, k in asked("tune"):
        with patch.object(latest.Candidates, "answers", autospec=True) as answers:
            answers.side_effect = lambda found: found.numbers[:1]
            k.recall(text, limit=1)
        if answers.called:
            [found] = answers.call_args.args
            memories = k._stack.index.memories(found.numbers).values()
            yield {
                "life": life,
                "kind": kind,
                "signs": np.array([found.signs[name] for name in latest.WEIGHTS], float).T,
                "is_right": np.array([memory.tags == [label] for memory in memories]),
                "best": int(found.signs["is_best"].argmax()),
            }


def weights_of(records):
    """A conditional logit: each question's right candidate against its others."""
    records = [record for record in records if record["is_right"].any()]
    signs, right = (np.array([r[name] for r in records]) for name in ("signs", "is_right"))

    def loss(weights):
        logs = log_softmax(signs @ weights, axis=1)
        slope = np.einsum("qc,qcs->s", np.exp(logs) - right, signs)
        return SHRINKING * weights @ weights / 2 - logs[right].sum(), slope + SHRINKING * weights

    return minimize(loss, np.zeros(signs.shape[2]), jac=True).x


def fit(records):
    """The two margins are tried on each life in turn, with weights from the other lives."""
    lives = {record["life"] for record in records}
    without = {life: weights_of([r for r in records if r["life"] != life]) for life in lives}
    rest = sum(kind in ("unchanged", "past") for _, kind, *_ in asked("tune"))
    before = sum(r["is_right"][r["best"]] for r in records if r["kind"] == "unchanged")
    allowed = {}
    for margins in product(np.arange(0, 3, 0.25).tolist(), (0, 0.5, 1)):
        right = Counter()
        for r in records:
            first = latest.current(r["signs"] @ without[r["life"]], r["best"], *margins)
            right[r["kind"]] += int(r["is_right"][first])
        print(margins, dict(right), f"(unchanged, by relevance alone: {before})")
        if round((before - right["unchanged"]) / rest, 2) <= MOST_LOST:
            allowed[margins] = right.total()
    weights = weights_of(records).round(2).tolist()
    print("WEIGHTS =", dict(zip(latest.WEIGHTS, weights, strict=True)))
    print("CAUTION, CLOSE =", max(allowed, key=allowed.get, default=None))


def save_examples():
    lines = (DATA_DIR / "examples/pairs/facts.txt").read_text(encoding="utf-8").splitlines()
    pairs = [
        (topic.strip().rsplit(" ", 1)[0], message)  # without its valence
        for message, topics, *_ in (line.split(" || ") for line in lines if " || " in line)
        for topic in topics.split(";")
        if topic.strip()
    ]
    texts, places = np.unique(pairs, return_inverse=True)
    embedder = english_embedder()
    _, vectors = rounded(embedder.embed_whole(texts.tolist()))
    pairs = places.reshape(-1, 2).astype(np.int16)
    np.savez_compressed(FILE, embedder=embedder.id, vectors=vectors, pairs=pairs)


if __name__ == "__main__":
    job, *folder = sys.argv[1:] or ["test"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = folder[0] if folder else scratch
        jobs = {"fit": lambda: fit(list(recorded())), "examples": save_examples}
        jobs.get(job, lambda: measure(job))()
