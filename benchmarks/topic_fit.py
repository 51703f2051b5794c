"""Fit the constants of topics and points, on dev data. Run it again after training a new model.

python benchmarks/topic_fit.py CORPORA [--only neutral]
"""

import argparse
import csv
import json
import random
from pathlib import Path
from unittest.mock import patch

import numpy as np
from topic_quality import CEBAB, collected, f1, journals, originals, points_against_labels

from kernle_nlp import Detector
from kernle_nlp.analysis.topics import hearing, shortlist
from kernle_nlp.analysis.topics.passages import word_count
from kernle_nlp.analysis.topics.records import NEUTRAL_WITHIN, side_of
from kernle_nlp.detection.token_feelings import term_pattern
from kernle_nlp.detection.topic_reader import Question
from kernle_nlp.embedding import multilingual_embedder
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.training.corpora import read_corpora
from kernle_nlp.training.readers.examples import Examples

TOPICS = "family|money|my neighbour|holidays|cars|the weather|work|dogs|health|school".split("|")


def sides_f1(rows, detector, widths):
    """Of CEBaB's complaints and praise, for each width of the neutral band."""
    entries = collected([row["description"] for row in rows], detector)
    heard = entries.origin.reading.toward([(name,) for name in CEBAB], entries.numbered)
    felt = {(t, n): h.valence for t, own in zip(CEBAB, heard, strict=True) for n, h in own.items()}
    labels = {(t, n): row[f"{t}_aspect_majority"] for t in CEBAB for n, row in enumerate(rows)}
    right = {pair for pair in labels.items() if pair[1] in ("Negative", "Positive")}
    for within in widths:
        sides = ((k, v) for k, v in felt.items() if abs(v) >= within and labels[k])
        yield f1({(key, "Negative" if v < 0 else "Positive") for key, v in sides}, right)


def neutral(corpora, detector):
    """records.NEUTRAL_WITHIN: no other width may be clearly better."""
    widths = 0.05, 0.1, 0.15, 0.2, 0.25, 0.3
    figures = sides_f1(originals(corpora, "dev"), detector, widths)
    for within, figure in zip(widths, figures, strict=True):
        print(f"neutral within {within}: F1 {figure:.3f}")


def outvoted(corpora, detector):
    """hearing.FAR_LESS_SURE: no other margin may be clearly better."""
    for margin in (0.1, 0.25, 0.5):
        with patch.object(hearing, "FAR_LESS_SURE", margin):
            [figure] = sides_f1(originals(corpora, "dev"), detector, [NEUTRAL_WITHIN])
        print(f"far less sure by {margin}: F1 {figure:.3f}")


def sure(corpora, detector):
    """`SURE`: the lowest median from which a topic's mentions are mostly the writers' own."""
    texts, marked = journals(corpora, "dev")
    entries = collected(texts, detector)
    heard = entries.origin.reading.toward([(name,) for name in marked], entries.numbered)
    for (name, right), own in zip(marked.items(), heard, strict=True):
        usual = np.median([each.probability for each in own.values()])
        print(f"{name}: median {usual:.2f}, precision {len(right & own.keys()) / len(own):.2f}")


def pairs(folder, detector):
    """Our dev examples' texts and topics, whether each speaks of it, and the model's verdict."""
    rows = [row for row in Examples(DATA_DIR / folder, "").rows() if row.split == "dev"]
    found = detector.topic_reader.read([Question(r.text, [t.name for t in r.topics]) for r in rows])
    return [
        (row.text, topic.name, bool(topic.mark), verdict)
        for row, verdicts in zip(rows, found, strict=True)
        for topic, verdict in zip(row.topics, verdicts, strict=True)
    ]


def named(corpora, detector):
    """hearing.LEAST_IF_NAMED: most of the mentions that it adds must be right."""
    found = pairs("examples/pairs", detector)
    doubted = [(right, v) for t, n, right, v in found if not v.speaks and term_pattern(n).search(t)]
    for least in (0.05, 0.1, 0.2, 0.3):
        added = [right for right, verdict in doubted if verdict.probability >= least]
        print(f"least if named {least}: adds {len(added)}, of which {sum(added)} are right")


def points(corpora, detector):
    """points.LEAST_FIT: the lowest with a precision of 0.8, before a point's things are checked.

    LEAST_SIMILARITY is the greatest that then loses under 3%. A model judged each dev text against
    40 points of its collection.
    """
    rows, reader = read_corpora(corpora).select("coded", "dev"), detector.topic_reader
    names = sorted({topic.name for row in rows for topic in row.topics})
    own = zip(names, reader.read([Question(name, [name], "en") for name in names]), strict=True)
    sides = {name: side for name, [whole] in own if (side := side_of(whole.valence))}
    texts = names + [row.text for row in rows]
    vectors = dict(zip(texts, multilingual_embedder().embed_whole(texts), strict=True))
    found = reader.read([Question(r.text, [t.name for t in r.topics], "en") for r in rows])
    asked = [
        (bool(t.mark), side_of(v.valence) == sides[t.name], v.probability, row.text, t.name)
        for row, verdicts in zip(rows, found, strict=True)
        for t, v in zip(row.topics, verdicts, strict=True)
        if t.name in sides
    ]
    right, agrees, chances = (np.array([pair[n] for pair in asked]) for n in range(3))
    cosines = np.array([vectors[text] @ vectors[name] for *_, text, name in asked])
    for least in (0.8, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.25):
        made = agrees & (chances + cosines >= least)
        precision, recall = right[made].mean(), made[right].mean()
        lost = np.round([np.mean(cosines[made & right] < low) for low in (0.25, 0.3, 0.35)], 3)
        print(
            f"least fit {least}: precision {precision:.2f}, recall {recall:.2f}; "
            f"cosines of 0.25, 0.3, 0.35 lose {lost}"
        )


def praise(corpora, detector):
    """points.LEAST_PRAISE: the first band where people agree as often as on the mildest complaints.

    A short sentence's band is that of the weaker of the two models' valences.
    """
    labels = {}
    for path in sorted((corpora / "dynasent").glob("*dev.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            if 2 <= word_count(row["sentence"]) <= 12 and "?" not in row["sentence"]:
                labels[row["sentence"]] = row["gold_label"]
    texts = random.Random(0).sample(sorted(labels), 1200)
    moods = [each.valence for each in detector.detect_many(texts, "en")]
    found = detector.topic_reader.read([Question(text, [text], "en") for text in texts])
    valences = np.array([moods, [whole.valence for [whole] in found]])
    for side, label in ((-1, "negative"), (1, "positive")):
        weaker, right = (side * valences).min(axis=0), np.array([labels[t] == label for t in texts])
        for least in (0.1, 0.2, 0.3, 0.4):
            band = right[(weaker >= least) & (weaker < least + 0.1)]
            print(f"{label} from {least}: people agree on {band.mean():.0%} of {len(band)}")


def better(corpora, detector):
    """points.FAR_BETTER: no other margin may be clearly better."""
    rows = originals(corpora, "dev")
    entries = collected([row["description"] for row in rows], detector)
    for margin in (0.1, 0.2, 0.3):
        with patch("kernle_nlp.analysis.topics.points.FAR_BETTER", margin):
            print(f"far better by {margin}: {points_against_labels(rows, entries)}")


def shortlists(corpora, detector):
    """shortlist.DRY_ROUNDS: the fewest that lose under 2.5%, which leaves a margin to 3%."""
    [path] = (corpora / "empathetic").glob("*valid*")
    with path.open(encoding="utf-8", newline="") as file:
        texts = sorted({row["text"] for row in csv.DictReader(file)})
    texts = random.Random(0).sample(texts, shortlist.FEWEST)
    reader = detector.topic_reader
    verdicts = reader.read([Question(text, TOPICS, "en") for text in texts])
    chances = np.array([[v.probability * v.speaks for v in own] for own in verdicts]).T
    gists, queries = reader.gists(texts), reader.gists(TOPICS)
    for shortlist.DRY_ROUNDS in (1, 2, 3, 4):
        asked = np.zeros(chances.shape, bool)
        for n, topic in enumerate(TOPICS):

            def answer(rows, n=n, asked=asked):
                asked[n, rows] = True
                return chances[n, rows]

            certain = [row for row, text in enumerate(texts) if topic.split()[-1] in text]
            shortlist.ask_likely(gists, queries[n], certain, answer)
        lost = f"{1 - asked[chances > 0].mean():.1%} of {np.count_nonzero(chances)}"
        print(f"{shortlist.DRY_ROUNDS} dry rounds: asks {asked.mean():.0%}, loses {lost}")


def main():
    every = neutral, outvoted, sure, named, points, praise, better, shortlists
    fits = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", choices=fits, action="append")
    options, detector = parser.parse_args(), Detector()
    for name in options.only or fits:
        fits[name](options.corpora, detector)


if __name__ == "__main__":
    main()
