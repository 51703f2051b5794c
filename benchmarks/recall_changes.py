"""How often the first hit is the right one, for changed facts, unchanged ones and the past.

`view` saves the directions of memory/recall/facts.py, from the training examples. `fit` then prints
the weights of memory/recall/latest.py, from the tuning half. With a folder, the stacks and their
vectors are kept there for the next run.

python benchmarks/recall_changes.py [test|tune|fit|view] [FOLDER]
"""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from statistics import fmean
from unittest.mock import patch

import numpy as np
from lives import END, KINDS, read_lives
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax

from kernle_nlp import Kernle
from kernle_nlp.detection.topic_reader import A_CHANGE
from kernle_nlp.embedding import english_embedder
from kernle_nlp.memory.recall import facts, latest
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.training.readers.examples import Examples

EVERY_HIT = 70  # the shortlist and the answers
SHRINKING = 0.3
COSINES = "subject meaning common near_answer near_another like_a_change".split()
COSINES += ["like_question", "like_answer"]
PER_COSINE = 5  # so that all the signs are shrunk alike
FOLDS = 6
DIRECTIONS, SMOOTHING, RIDGE = 128, 0.002, 2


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
    """For each question about the present, its inquiry, and the labels of its life's memories."""
    labels, records = {}, []
    for life, kind, label, text, k in asked("tune"):
        if kind == "past":
            continue
        with patch.object(latest.Inquiry, "of_answers", autospec=True) as spy:
            spy.return_value = [], {}
            k.recall(text, limit=1)
        if life not in labels:
            index = k._stack.index
            memories = index.memories(np.arange(index.catalogue.size)).values()
            labels[life] = np.array(["", *(memory.tags[0] for memory in memories)])
        if spy.called:
            [inquiry] = spy.call_args.args
            record = {"life": life, "changed": kind != "unchanged", "label": label}
            records.append(record | {"inquiry": inquiry, "labels": labels[life]})
    return records


def weights_of(choices, names):
    """A conditional logit. A choice has its options' signs, a row each, and which are right."""
    units = np.array([PER_COSINE if name in COSINES else 1 for name in names])
    choices = [(signs * units, right) for signs, right in choices if right.any()]
    counts = np.array([len(right) for _, right in choices])
    options = np.array([np.resize(signs, (counts.max(), len(names))) for signs, _ in choices])
    unused = np.where(np.arange(counts.max()) < counts[:, None], 0, -np.inf)
    chosen = np.arange(len(choices)), [right.argmax() for _, right in choices]

    def loss(weights):
        logs = log_softmax(options @ weights + unused, axis=1)
        slope = np.tensordot(np.exp(logs), options) - options[chosen].sum(axis=0)
        return SHRINKING * weights @ weights / 2 - logs[chosen].sum(), slope + SHRINKING * weights

    return units * minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x


def held_out(records, choices, names):
    """Prints the weights, and gives each choice's log odds by weights from other lives."""
    print(dict(zip(names, weights_of(choices, names).round(2).tolist(), strict=True)))
    pairs = list(zip((record["life"] % FOLDS for record in records), choices, strict=True))
    without = [
        weights_of([choice for other, choice in pairs if other != fold], names)
        for fold in range(FOLDS)
    ]
    return [signs @ without[fold] for fold, (signs, _) in pairs]


def table(signs, names):
    return np.array([signs[name] for name in names], float).T


def update_choice(record, names):
    later = record["inquiry"].later_than(record["answer"])
    signs = record["inquiry"].of_updates(record["answer"], later)
    rows = np.pad(table(signs, names), ((0, 1), (0, 0)))  # the last is no update
    return rows, record["labels"][[*later, record["answer"]]] == record["label"]


def fit(records):
    """An answer is right if it is the fact as it was first told: "a1", where "a2" updates it."""
    choices, before = [], 0
    for r in records:
        r["first"], signs = r["inquiry"].of_answers()
        label = r["label"][0] + "1" if r["changed"] else r["label"]
        choices.append((table(signs, latest.OF_AN_ANSWER), r["labels"][r["first"]] == label))
        before += not r["changed"] and choices[-1][1][0]
    print("OF_AN_ANSWER = ", end="")
    for r, own in zip(records, held_out(records, choices, latest.OF_AN_ANSWER), strict=True):
        r["answer"] = int(r["first"][own.argmax()])
    print("OF_A_FOREIGN_UPDATE = ", end="")
    with patch.object(latest, "passes_for_english", return_value=False):
        foreign = [update_choice(r, latest.OF_A_FOREIGN_UPDATE) for r in records]
    held_out(records, foreign, latest.OF_A_FOREIGN_UPDATE)
    print("OF_AN_UPDATE = ", end="")
    with patch.object(latest, "passes_for_english", return_value=True):
        choices = [update_choice(r, latest.OF_AN_UPDATE) for r in records]
    odds, allowed = held_out(records, choices, latest.OF_AN_UPDATE), {}
    print(f"Of {dict(Counter(r['changed'] for r in records))}, by relevance {before} unchanged")
    for caution in np.arange(-0.5, 1.75, 0.25).tolist():
        right = Counter()
        for r, own, (_, is_right) in zip(records, odds, choices, strict=True):
            place = latest.current(own[:-1], caution)
            right[r["changed"]] += int(is_right[-1 if place is None else place])
        print(caution, f"{right[True]} changed and {right[False]} unchanged are right")
        if right[False] >= before:  # unchanged facts must lose nothing
            allowed[caution] = right[True]
    print("CAUTION =", max(reversed(allowed), key=allowed.get, default=None))


def save_view():
    """The directions are those along which questions and their answers are most correlated."""
    folders = (Examples(DATA_DIR / "examples" / name, "") for name in ("lives", "pairs"))
    rows, embedder = [row for folder in folders for row in folder.rows()], english_embedder()
    asked = ((row.text, [t.name for t in row.topics if t.mark and "?" in t.name]) for row in rows)
    lines = [(text, questions) for text, questions in asked if questions]
    changes = {r.text: bool(t.mark) for r in rows for t in r.topics if t.name == A_CHANGE}
    texts = sorted({each for text, questions in lines for each in (text, *questions)} | {*changes})
    vectors = dict(zip(texts, embedder.embed_whole(texts), strict=True))

    pairs = np.array([(vectors[text], vectors[q]) for text, questions in lines for q in questions])
    told, questions = (pairs - pairs.mean(axis=0)).transpose(1, 0, 2)
    shared, spread = told.T @ questions, told.T @ told + questions.T @ questions
    smoothing = 2 * len(pairs) * SMOOTHING * np.eye(embedder.width)
    strengths, directions = eigh(shared + shared.T, spread + smoothing)
    directions = (directions * strengths)[:, -DIRECTIONS:]

    rows = np.array([vectors[text] for text in changes])
    rows -= (centre := rows.mean(axis=0))
    change = np.linalg.solve(
        rows.T @ rows + RIDGE * np.eye(embedder.width), rows.T @ [*changes.values()]
    )
    directions = np.rint(directions * 127 / np.abs(directions).max()).astype(np.int8)
    parts = {"centre": centre, "directions": directions, "change": change.astype(np.float32)}
    np.savez_compressed(facts.FILE, embedder=embedder.id, **parts)


if __name__ == "__main__":
    job, *folder = sys.argv[1:] or ["test"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = folder[0] if folder else scratch
        jobs = {"fit": lambda: fit(recorded()), "view": save_view}
        jobs.get(job, lambda: measure(job))()
