"""The lists by which `detection/names.py` tells a name from another word with a capital."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Tokenizer

from kernle_nlp.detection.manifest import NAMES_FILE, TOKENIZER_FILE, WEIGHTS_FILE
from kernle_nlp.embedding import unit
from kernle_nlp.text.lexicon import vader
from kernle_nlp.training.graph import WORD_TABLE
from kernle_nlp.training.identities import NAMES

# Only within a sentence does a capital say anything of a word.
_WORD = re.compile(r"\b[a-z]+\b|(?<=[a-z,] )[A-Z][a-z]+\b")
_TITLES = ("mr", "mrs", "ms", "dr", "prof")
_LEAST_USES = 4
_LEAST_LIKE_PERCENTILE = 5  # of our own names; a word as like a name as that one is a name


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
