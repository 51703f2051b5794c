"""How often fine-tuning on few rows keeps a head that is worse than none, over seeded tries.

python benchmarks/finetune_luck.py CORPORA [TRIES]
"""

import sys
from pathlib import Path

import numpy as np
from finetune_gain import SCALE, TEST_ROWS, snippets

from kernle_nlp.detection import fusion
from kernle_nlp.detection.fusion import apply_head
from kernle_nlp.detection.loading import load_model
from kernle_nlp.training.tuning.finetune import Sample, fit_rating

POOL_ROWS = 2000  # that each try draws its rows from


def study(vectors, answers, labels, tries):
    """A head gains only if both its r and its mean error are better on the test rows."""
    test = slice(POOL_ROWS, None)

    def figures(found):
        return np.array([np.corrcoef(found, labels[test])[0, 1], -abs(found - labels[test]).mean()])

    untuned = figures(answers[test])
    for count in (50, 100, 300):
        kept = worse = 0
        for seed in range(tries):
            rows = np.random.default_rng(seed).choice(POOL_ROWS, count, replace=False)
            sample = Sample(list(map(str, rows)), vectors[rows], answers[rows], labels[rows])
            head, verdict = fit_rating("valence", sample)
            if verdict.helped:
                tuned = figures(apply_head(head, vectors[test], answers[test]).clip(-1, 1))
                kept, worse = kept + 1, worse + any(tuned < untuned)
        print(f"{count} rows: of {tries} tries, {kept - worse} gain, {worse} are kept and worse")


def main(corpora, tries=200):
    rows, pipeline = snippets(Path(corpora))[: POOL_ROWS + TEST_ROWS], load_model(None).pipeline
    worded, signals = pipeline.text_signals(text for text, _ in rows)  # read once, for every try
    labels = np.array([rating / SCALE for _, rating in rows])[np.array(worded)]
    study(signals.vectors, fusion.fuse(signals, pipeline.calibration).valence, labels, int(tries))


if __name__ == "__main__":
    main(*sys.argv[1:])
