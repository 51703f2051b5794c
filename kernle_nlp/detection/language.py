"""Tell English from the languages that the detector cannot read."""

import re
from functools import cache
from typing import Any

from tokenizers import Tokenizer

from kernle_nlp.detection.lexicon import vader

ENGLISH = "en"
UNDETERMINED = "und"

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE_LENGTH = 1000
_ENGLISH_SHARE = 0.7
# By how much, in the identifier's log score, another language must beat English.
_MARGIN = 12.0


def language_of(text: str, english: Tokenizer) -> str:
    """`english` lends its vocabulary as a list of common English words."""
    sample = text[:_SAMPLE_LENGTH]
    words = _WORD.findall(sample.lower())
    known = sum(
        word.isascii() and (word in vader().lexicon or english.token_to_id(word) is not None)
        for word in words
    )
    # The identifier is slow to load and misjudges short English, so it only sees doubtful text.
    if known >= _ENGLISH_SHARE * len(words):
        return ENGLISH
    scores = dict(_identifier().rank(" ".join(words)))
    best: str = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores[ENGLISH] > _MARGIN else ENGLISH


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
