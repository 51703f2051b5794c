"""Large stacks of made-up memories, written straight to the store."""

import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import numpy as np

from kernle_nlp import Kernle
from kernle_nlp.core.records import EMOTION_PARTS, Memory, StoredEmotion
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.embedding import english_embedder
from kernle_nlp.store import memories, search

WORDS = [f"word{rank}" for rank in range(20_000)]
_ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


def words(rng, count):
    return " ".join(rng.choices(WORDS, cum_weights=_ZIPF, k=count))


def filled(name, count, with_vectors=False):
    """Spread over a year, so that a larger stack also has more in every week."""
    k, rng, now = Kernle(name), random.Random(0), datetime.now(UTC)
    embedder = english_embedder() if with_vectors else None
    vectors = np.random.default_rng(0)
    with k._stack.store.writing() as db:
        for number in range(1, count + 1):
            at = now - timedelta(days=365) * (1 - number / count)
            felt = StoredEmotion(
                rng.uniform(-1, 1), rng.random(), [rng.choice(TAGS)], given=list(EMOTION_PARTS)
            )
            kind = ("episode", "partial") if number % 2 else ("note", "note")
            memories.add(db, Memory(*kind, words(rng, 12), at, at, at, emotion=felt))
            if embedder:
                vector = vectors.standard_normal(384, np.float32)
                search.add_vectors(
                    db, embedder.id, number, (vector / np.linalg.norm(vector)).tobytes()
                )
    k.close()
    return k
