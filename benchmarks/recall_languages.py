"""How often the first hit for an English sentence is its translation, on Tatoeba's test lines.

python benchmarks/recall_languages.py CORPORA [LANGUAGE...]
"""

import os
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from kernle_nlp import Kernle
from kernle_nlp.training.corpora import read_corpora

LANGUAGES = "es pt fr de it nl pl ru uk tr ar hi id zh ja ko".split()


def first_hits(language, rows):
    """A stack for the language, with a sentence a day."""
    with Kernle(language) as k:
        for number, row in enumerate(rows):
            k.note(row.text, at=date(2020, 1, 1) + timedelta(number))
        return fmean(k.recall(row.english, limit=1)[0].text == row.text for row in rows)


def main(corpora, *languages):
    rows, shares = read_corpora(Path(corpora)).select("tatoeba", "test"), []
    for language in languages or LANGUAGES:
        own = [row for row in rows if row.language == language]
        shares.append(first_hits(language, own))
        print(f"{language}: {shares[-1]:.1%} of {len(own)}", flush=True)
    print(f"mean: {fmean(shares):.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNLE_DATA_DIR"] = scratch
        main(*sys.argv[1:])
