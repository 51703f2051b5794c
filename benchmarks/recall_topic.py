"""Recall at 10 on model-labelled questions about fictional conversations and diaries.

Weights are chosen on questions/tune; questions/test is only reported on. Only released names are
used, so running this with an earlier release installed gives that release's figures.

python benchmarks/recall_topic.py [test|tune]
"""

import json
import os
import sys
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, median

from kernle_nlp import Kernle

QUESTIONS = Path(__file__).with_name("questions")
LEAST_SIMILARITIES = 0.15, 0.2, 0.25, 0.3, 0.35
# Nothing in the sets is about these.
UNRELATED = [
    "How do black holes evaporate?", "the fall of Constantinople", "crop rotation",
    "What is the boiling point of mercury?", "rules of cricket", "submarine sonar",
    "Who invented the printing press?", "Sanskrit grammar", "my parachute jump",
    "When did I renew my fishing licence?", "tariffs on steel", "prime numbers",
    "What did the orthodontist say about braces?", "Antarctic penguins", "jury duty",
    "How does a jet engine work?", "the chess tournament", "Egyptian hieroglyphs",
    "Which cryptocurrency did we buy?", "repairing a tractor",
]  # fmt: skip


def stored(name, memories):
    """A stack that is asked on the day after its last memory, and each memory's number by id."""
    now = datetime.fromisoformat(memories[-1]["at"]) + timedelta(days=1)
    k = Kernle(name, clock=lambda: now)
    return k, {k.note(m["text"], speaker=m.get("speaker"), at=m["at"]): m["id"] for m in memories}


def main(half):
    sets = {p.stem: json.loads(p.read_bytes()) for p in sorted((QUESTIONS / half).glob("*.json"))}
    found, of_evidence, of_unrelated = defaultdict(list), [], []
    for name, data in sets.items():
        k, numbers = stored(name, data["memories"])
        for question in data["questions"]:
            evidence = set(question["evidence"])
            hits = k.recall(question["text"], mode="neutral", limit=len(numbers))
            for title, ranked in {
                "meaning alone": sorted(hits, key=lambda hit: -hit.parts.meaning),
                "words alone": sorted(hits, key=lambda hit: (-hit.parts.words, numbers[hit.id])),
                "neutral": hits,
                f"neutral, on {name}": hits,
                "no mood given": k.recall(question["text"]),
            }.items():
                first = {numbers[hit.id] for hit in ranked[:10]}
                found[title].append(len(evidence & first) / len(evidence))
            of_evidence += [hit.similarity for hit in hits[:10] if numbers[hit.id] in evidence]
        for query in UNRELATED:
            of_unrelated += [hit.similarity for hit in k.recall(query, mode="neutral")]
    for title, shares in sorted(found.items()):
        print(f"{title}: {fmean(shares):.3f} on {len(shares)} questions")
    print(f"The median similarity of the evidence found is {median(of_evidence):.2f}")
    for least in LEAST_SIMILARITIES:
        print(
            f"min_similarity={least} keeps {fmean(s >= least for s in of_evidence):.0%} of it, and "
            f"{fmean(s >= least for s in of_unrelated):.0%} of the hits for unrelated queries"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = scratch
        main(sys.argv[1] if len(sys.argv) > 1 else "test")
