"""Whether recall's hits have the mood asked for, by EmpatheticDialogues' own labels.

python benchmarks/recall_mood.py CORPORA [test|dev]
"""

import csv
import os
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from kernle_nlp import Kernle
from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.training.corpora import read_corpora

TOPICS = [
    "work", "my job interview", "school exams", "my dog", "my car", "money", "family", "friends",
    "a vacation", "my neighbors", "food and cooking", "my children", "moving house", "health",
    "a birthday", "shopping", "sports", "the weather", "my partner", "the weekend",
]  # fmt: skip
LOW, HIGH = (-0.6, 0.5), (0.7, 0.5)


def sign(label):
    """0 for a label with no clear side, such as surprised; such a hit counts as a miss."""
    valence = place_of(label).valence
    return (valence > 0.25) - (valence < -0.25)


def main(corpora, split, folder):
    rows = read_corpora(corpora).select("empathetic", split)
    signs = {row.text: sign(row.labels[0]) for row in rows}
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        dated = [(date(2015, 1, 1) + timedelta(n), row.text) for n, row in enumerate(rows)]
        csv.writer(file).writerows([("date", "text"), *dated])
    k = Kernle()
    k.import_file(folder / "in.csv")
    fifty = {
        topic: {hit.text for hit in k.recall(topic, mode="neutral", limit=50)} for topic in TOPICS
    }

    def box(topic, mood):
        """kernle 0.15: the newest within 0.3 of the mood on both axes."""
        ranges = [(value - 0.3, min(1, value + 0.3)) for value in mood]
        return [hit["objective"] for hit in k.search_by_emotion(*ranges, limit=5)]

    def recalled(mode):
        return lambda topic, mood: [hit.text for hit in k.recall(topic, mood, mode, 5)]

    print(f"{len(rows):,} memories, {len(TOPICS)} topics, the first five hits of each")
    for name, find, mood, wanted in [
        ("congruent, low mood", recalled("congruent"), LOW, -1),
        ("congruent, high mood", recalled("congruent"), HIGH, 1),
        ("repair, low mood", recalled("repair"), LOW, 1),
        ("neutral, low mood", recalled("neutral"), LOW, -1),
        ("neutral, high mood", recalled("neutral"), HIGH, 1),
        ("kernle 0.15's box, low mood", box, LOW, -1),
        ("kernle 0.15's box, high mood", box, HIGH, 1),
    ]:
        hits = [(topic, text) for topic in TOPICS for text in find(topic, mood)]
        print(
            f"{name}, {len(hits)} hits: {fmean(signs[text] == wanted for _, text in hits):.0%} "
            "have the sign wanted, "
            f"{fmean(text in fifty[topic] for topic, text in hits):.0%} are in the topic's first 50"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = scratch
        main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test", Path(scratch))
