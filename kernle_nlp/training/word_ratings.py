"""Write people's ratings of single words into the word table, before training starts.

An encoder that was trained for meaning keeps "superb" close to "dismal", and a short run meets most
such words once or never.
"""

from collections import defaultdict

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor

from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.tokenizing import Vocabulary

_RATED_WORDS = ("glasgow", "lexicon")
# One standard deviation of the ratings moves a word by this share of a typical word's length.
_STEPS = {"valence": 0.14, "arousal": 0.08}


def add_word_ratings(table: Tensor, corpora: Corpora, vocabulary: Vocabulary) -> None:
    """Move each rated word along the direction that already says most about its rating."""
    rows = [row for corpus in _RATED_WORDS for row in corpora.select(corpus, "train")]
    tokens = vocabulary.tokens([row.text for row in rows], limit=4)
    words = table.detach().numpy().copy()
    length = np.median(np.linalg.norm(words, axis=1))
    for dimension, step in _STEPS.items():
        given = defaultdict(list)
        for row, found in zip(rows, tokens, strict=True):
            if len(found.ids) == 3 and (rating := getattr(row, dimension)) is not None:
                given[found.ids[1]].append(rating)
        ids, ratings = list(given), np.array([np.mean(each) for each in given.values()])
        if len(set(ratings)) < 2:
            continue
        scores = (ratings - ratings.mean()) / ratings.std()
        direction = Ridge(alpha=length**2).fit(words[ids], scores).coef_
        moves = np.outer(scores * step * length, direction / np.linalg.norm(direction))
        table.data[ids] += torch.from_numpy(moves).float()
