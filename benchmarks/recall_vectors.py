"""How far a byte for each dimension changes the ten closest memories, on real sentences.

python benchmarks/recall_vectors.py CORPORA [MEMORIES]
"""

import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from kernle_nlp.embedding import english_embedder
from kernle_nlp.memory.recall.index import Block, Vectors
from kernle_nlp.store.schema import BLOCK_SIZE
from kernle_nlp.training.corpora import read_corpora

QUERIES = 300


def main(corpora, size=10_000):
    rows = read_corpora(Path(corpora)).select("empathetic", "train")
    texts = list(dict.fromkeys(row.text for row in rows))[: QUERIES + int(size)]
    queries, exact = np.split(english_embedder().embed_whole(texts), [QUERIES])
    rounded = Vectors()
    rounded.missing(np.ones(len(exact), bool))
    for start in range(0, len(exact), BLOCK_SIZE):
        rounded.add(Block.of(dict(enumerate(exact[start : start + BLOCK_SIZE, None], start))))

    def first_ten(cosines):
        return set(np.argsort(-cosines)[:10].tolist())

    same = fmean(len(first_ten(exact @ q) & first_ten(rounded.cosines(q))) / 10 for q in queries)
    print(f"{same:.1%} of the first ten are the same: {QUERIES} queries, {len(exact):,} memories")


if __name__ == "__main__":
    main(*sys.argv[1:])
