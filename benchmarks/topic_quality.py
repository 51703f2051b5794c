"""How well topics are found by name, and the feeling toward them, and when it turns.

    python benchmarks/topic_quality.py CORPORA [--split test] [--model DIR] [--only lemotif]

The texts are read as those of a file are. `dev` is for tuning, and `test` for reporting.
`--only quotations` prints some that are drawn at random from four collections, to be judged.
"""

import argparse
import csv
import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

from kernle_nlp import Detector
from kernle_nlp.analysis.collection import Collection
from kernle_nlp.analysis.origin import Unstored
from kernle_nlp.analysis.topics.points import points_made, topics_over
from kernle_nlp.analysis.topics.records import side_of
from kernle_nlp.core.entry import Entry

SENTENCES = Path(__file__).with_name("topics")
CEBAB = ["food", "service", "ambiance", "noise"]
DAYS, MARGIN, TOLERANCE = 120, 30, 14
JOINTS = ["{}. {}.", "{}, but {}.", "{}, and {}.", "{}; {}."]


def collected(texts, detector, days=None):
    entries = [Entry("", text, days and days[n], id=n) for n, text in enumerate(texts)]
    return Collection(Unstored("texts", entries, detector=detector))


def f1(found, right):
    return 2 * len(found & right) / max(1, len(found) + len(right))


def speaking_of(entries, topic):
    return {mention.id for mention in entries.about(topic).mentions}


def journals(corpora, split):
    """Lemotif's entries, and for each topic those that their writers marked with it."""
    with (corpora / "lemotif/lemotif.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[{"test": 0, "dev": 1}[split] :: 5]
    marked = {
        column.split(".")[2]: {number for number, row in enumerate(rows) if row[column] == "TRUE"}
        for column in rows[0]
        if ".t1." in column
    }
    return [row["Answer"] for row in rows], marked


def lemotif(options, detector):
    texts, marked = journals(options.corpora, options.split)
    entries = collected(texts, detector)
    entries.about_each(marked)
    scores = {topic: f1(speaking_of(entries, topic), right) for topic, right in marked.items()}
    print(f"Lemotif, {len(texts)} entries: macro-F1 {fmean(scores.values()):.3f}")
    print("  " + ", ".join(f"{topic} {score:.2f}" for topic, score in scores.items()))


def originals(corpora, split):
    rows = json.loads((corpora / f"cebab/{split}.json").read_bytes())
    return [row for row in rows if row["is_original"]]


def cebab(options, detector):
    rows = originals(options.corpora, options.split)
    entries = collected([row["description"] for row in rows], detector)
    entries.about_each(CEBAB)
    print(f"CEBaB, {len(rows)} original reviews: our count and people's, and the F1 of the entries")
    for name in CEBAB:
        mentions, figures = entries.about(name).mentions, []
        for side, label in ((-1, "Negative"), (1, "Positive")):
            found = {m.id for m in mentions if side_of(m.valence) == side}
            right = {n for n, row in enumerate(rows) if row[f"{name}_aspect_majority"] == label}
            figures.append(f"{label.lower()} {len(found)} and {len(right)}, {f1(found, right):.2f}")
        print(f"  {name}: {'; '.join(figures)}")
    print(f"  points on these: {points_against_labels(rows, entries)}")


def points_against_labels(rows, entries):
    """Whether a review makes a point on a topic and a side, against people's label for that."""
    made = points_made(entries, 20)
    over = topics_over(made, {name: (name,) for name in CEBAB}, entries.origin.reading.reader)
    labels = {(t, n): row[f"{t}_aspect_majority"] for t in CEBAB for n, row in enumerate(rows)}
    right = {pair for pair in labels.items() if pair[1] in ("Negative", "Positive")}
    found = {
        ((topic, n), "Negative" if point.side < 0 else "Positive")
        for point, topic in zip(made, over, strict=True)
        for n in point.by
        if topic and labels[topic, n] not in ("", "no majority")
    }
    both = len(found & right)
    return f"precision {both / len(found):.2f}, recall {both / len(right):.2f} of {len(right)}"


def quotations(options, detector):
    """Fifty of each collection: up to half from its points' mentions, the rest from its topics'."""

    def column(path, name):
        with (options.corpora / path).open(encoding="utf-8", newline="") as file:
            return [row[name] for row in csv.DictReader(file)]

    mixed = json.loads((options.corpora / "tsa-md/dev.json").read_bytes())
    part = {"test": 0, "dev": 1}[options.split]
    collections = {
        "restaurants": [row["description"] for row in originals(options.corpora, options.split)],
        "mixed reviews": [row["text"] for row in mixed][part::2],
        "journals": journals(options.corpora, options.split)[0],
        "diaries": column("diaries/train_subtask1.csv", "text")[part::2],
    }
    for name, texts in collections.items():
        rng = random.Random(0)
        entries = collected(rng.sample(texts, min(len(texts), options.texts)), detector)
        topics, points = entries.topics(), entries.points()
        print(f"{name}: " + "; ".join(f"{t.name} ({t.negative}, {t.positive})" for t in topics))
        print("; ".join(f"{point.text} ({point.count})" for point in points))
        of_topics = [
            (t.name, m, m in [*t.best(2), *t.worst(2)]) for t in topics for m in t.mentions
        ]
        of_points = [
            (p.text, m, m in p.quotes(2))
            for p in points
            for m in p.mentions
            if p.text not in m.text
        ]
        drawn = [
            each for own in (of_topics, of_points) for each in rng.sample(own, min(25, len(own)))
        ]
        rest = [each for each in of_topics if each not in drawn]
        for said, mention, is_shown in drawn + rng.sample(rest, min(50 - len(drawn), len(rest))):
            mark = "*" if is_shown else " "
            print(f"  {mark} {mention.probability:.2f} {said} | {mention.text}")


def sections(name):
    """Each heading of a file of sentences, with its lines."""
    text = (SENTENCES / name).read_text(encoding="utf-8")
    return {part[0]: part[1:] for part in map(str.splitlines, text.split("\n= ")[1:])}


def sentences(options, detector):
    listed = sections({"dev": "tune.txt", "test": "test.txt"}[options.split])
    overlaps = {head.split(":")[0]: head.partition(": ")[2].split(", ") for head in listed}
    labelled = [(head.split(":")[0], line) for head, lines in listed.items() for line in lines]
    entries, hits, false = collected([line for _, line in labelled], detector), [], []
    entries.about_each(overlaps.keys() - {"-"})
    for topic in overlaps.keys() - {"-"}:
        found = speaking_of(entries, topic)
        for number, (own, _) in enumerate(labelled):
            if own == topic:
                hits.append(number in found)
            elif own not in overlaps[topic] and topic not in overlaps[own]:
                false.append(number in found)
    print(f"Sentences: {fmean(hits):.1%} of {len(hits)} found; {fmean(false):.1%} of the others")


def turns(options, detector):
    """Both topics are pleasant four times in five; from a random day, one only once in five."""
    listed, found, false = sections("turns.txt"), 0, 0
    start = datetime(2024, 1, 1)
    days = [start + timedelta(day) for day in range(DAYS)]
    for seed in range(options.journals):
        rng = random.Random(seed)
        sour, steady = rng.sample(sorted(listed), 2)
        turn, texts = rng.randint(MARGIN, DAYS - MARGIN), []
        for day in range(DAYS):
            halves = []
            for topic, chance in ((sour, 0.8 if day < turn else 0.2), (steady, 0.8)):
                sign = "+" if rng.random() < chance else "-"
                halves.append(rng.choice([line[2:] for line in listed[topic] if line[0] == sign]))
            rng.shuffle(halves)
            text = rng.choice(JOINTS).format(*halves)
            texts.append(". ".join(part[0].upper() + part[1:] for part in text.split(". ")))
        entries = collected(texts, detector, days)
        entries.about_each([sour, steady])
        shifts = entries.trajectory(topic=sour).shifts
        found += any(
            s.change < 0 and abs(s.date - days[turn].date()).days <= TOLERANCE for s in shifts
        )
        false += bool(entries.trajectory(topic=steady).shifts)
    print(
        f"Of {options.journals} journals, the turn is found in its topic in {found}, "
        f"and any shift in the other topic in {false}"
    )


def main():
    measures = {each.__name__: each for each in (lemotif, cebab, sentences, turns, quotations)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model")
    parser.add_argument("--only", choices=measures, action="append")
    parser.add_argument("--texts", type=int, default=272, help="of each collection, for quotations")
    parser.add_argument("--journals", type=int, default=100)
    options = parser.parse_args()
    detector = Detector(options.model)
    for name in options.only or list(measures)[:-1]:
        measures[name](options, detector)


if __name__ == "__main__":
    main()
