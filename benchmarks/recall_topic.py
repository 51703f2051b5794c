"""Recall's gain over cosine alone and BM25 alone, on questions about a long conversation.

The conversation is fictional and the questions are model-labelled: see conversation.json.

python benchmarks/recall_topic.py
"""

import json
import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

from kernle_nlp import Kernle

RANKINGS = {
    "cosine alone": lambda hit: hit.parts.meaning,
    "BM25 alone": lambda hit: hit.parts.words,
    "both": lambda hit: hit.parts.meaning + hit.parts.words,
    "both and neighbours, as shipped": lambda hit: hit.score,
}

data = json.loads(Path(__file__).with_name("conversation.json").read_text(encoding="utf-8"))
with tempfile.TemporaryDirectory() as scratch:
    os.environ["KERNLE_DATA_DIR"] = scratch
    k, names = Kernle(), {}
    for week, turns in enumerate(data["conversations"]):
        for minute, (name, text) in enumerate(turns.items()):
            at = datetime(2025, 1, 1) + timedelta(weeks=week, minutes=minute)
            names[k.note(text, at=at, auto_detect=False)] = name
    answered = [
        (k.recall(question["text"], mode="neutral", limit=len(names)), set(question["evidence"]))
        for question in data["questions"]
    ]
print(f"{len(names)} turns, {len(answered)} questions")
for title, score in RANKINGS.items():
    found = [
        len(
            evidence
            & {names[hit.id] for hit in sorted(hits, key=lambda h: (-score(h), names[h.id]))[:10]}
        )
        / len(evidence)
        for hits, evidence in answered
    ]
    print(f"{title}: recall at 10 is {fmean(found):.2f}")
