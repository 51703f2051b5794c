"""What training writes into the encoder's word table, and reads out of it.

People's ratings of single words go in first: an encoder that was trained for meaning keeps "superb"
close to "dismal", and a short run meets most such words once or never. Afterwards it gives the
lists by which `detection/names.py` tells a name from another word with a capital.
"""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import onnx
import torch
from sklearn.linear_model import Ridge
from tokenizers import Tokenizer
from torch import Tensor

from kernle_nlp.detection.manifest import NAMES_FILE, TOKENIZER_FILE, WEIGHTS_FILE
from kernle_nlp.embedding import unit
from kernle_nlp.text.lexicon import vader
from kernle_nlp.training.augmenting import NAMES
from kernle_nlp.training.graph import WORD_TABLE
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.tokenizing import Vocabulary

_RATED_WORDS = ("glasgow", "lexicon")
# One standard deviation of the ratings moves a word by this share of a typical word's length.
_STEPS = {"valence": 0.14, "arousal": 0.08}

# Only within a sentence does a capital say anything of a word.
_WORD = re.compile(r"\b[a-z]+\b|(?<=[a-z,] )[A-Z][a-z]+\b")
_TITLES = ("mr", "mrs", "ms", "dr", "prof")
_LEAST_USES = 4
_LEAST_LIKE_PERCENTILE = 5  # of our own names; a word as like a name as that one is a name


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


def write_name_lists(folder: Path, texts: list[str]) -> None:
    """A word that is rated, or that the texts mostly write without a capital, is no name."""
    vocabulary = Tokenizer.from_file(str(folder / TOKENIZER_FILE)).get_vocab()
    rated = {*_TITLES, *filter(str.isalpha, vader().lexicon)}
    own = {name.lower() for name in NAMES}
    # Some corpora have no capitals at all, so their names look like words.
    common = _without_capital([text for text in texts if not text.islower()], _LEAST_USES)
    names = (own | _like(own, vocabulary, folder)) - rated - common
    lists = {"names": names, "words": (rated | _without_capital(texts, 1)) - {*vocabulary, *names}}
    content = json.dumps({key: " ".join(sorted(words)) for key, words in lists.items()}, indent=1)
    (folder / NAMES_FILE).write_text(content + "\n", encoding="utf-8")


def _without_capital(texts: list[str], least: int) -> set[str]:
    uses = Counter(word for text in texts for word in _WORD.findall(text))
    return {word for word in uses if uses[word] >= max(least, uses[word.title()] + 1)}


def _like(names: set[str], vocabulary: dict[str, int], folder: Path) -> set[str]:
    """The words whose rows of the model's word table lie among those of the names."""
    rows = [vocabulary[name] for name in sorted(names) if name in vocabulary]
    if not rows:
        return set()
    [table] = (
        t for t in onnx.load(folder / WEIGHTS_FILE).graph.initializer if t.name == WORD_TABLE
    )
    vectors = unit(onnx.numpy_helper.to_array(table).astype(np.float32))
    vectors = unit(vectors - vectors.mean(axis=0))
    likeness = vectors @ vectors[rows].mean(axis=0)
    least = np.percentile(likeness[rows], _LEAST_LIKE_PERCENTILE)
    return {word for word, row in vocabulary.items() if word.isalpha() and likeness[row] >= least}
