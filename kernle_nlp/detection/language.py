"""Tell English from the languages that the detector cannot read."""

import re
from functools import cache
from typing import Any

from kernle_nlp.detection.lexicon import vader
from kernle_nlp.detection.vocabulary import english_tokenizer
from kernle_nlp.languages import ENGLISH, UNDETERMINED

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE_LENGTH = 1000
_LAST_LATIN_LETTER = "\u024f"
_ENGLISH_SHARE = 0.8
# By how much, in the identifier's log score, another language must beat English.
_MARGIN = 4.0


def language_of(text: str) -> str:
    if not text:
        return UNDETERMINED
    sample = text[:_SAMPLE_LENGTH]
    words = _WORD.findall(sample.lower())
    # The vocabulary has nearly every pair of letters, so those tell nothing.
    telling = [word for word in words if len(word) > 2 or not word.isascii()]
    unknown = [word for word in telling if not _is_english(word)]
    # The identifier is slow to load and misjudges short English, so it only sees doubtful text.
    odd_word = len(set(unknown)) == 1 and max(unknown[0]) <= _LAST_LATIN_LETTER
    if odd_word or len(unknown) <= (1 - _ENGLISH_SHARE) * len(telling):
        return ENGLISH
    scores = dict(_identifier().rank(" ".join(words)))
    best: str = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores[ENGLISH] > _MARGIN else ENGLISH


def _is_english(word: str) -> bool:
    return word.isascii() and (
        word in vader().lexicon or english_tokenizer().token_to_id(word) is not None
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
