"""Identify a text's language, and above all whether it is English.

The identifier takes a second to load and misjudges short texts. So the English words of a text are
weighed first, which settles most English, and that weight then tips the identifier's verdict.
The numbers were tuned on the training splits of `benchmarks/language_routing.py`.
"""

import io
import lzma
import math
import re
import shutil
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED, WIDER_CODES
from kernle_nlp.text.lexicon import vader
from kernle_nlp.text.passages import english_tokenizer
from kernle_nlp.text.words import GREEK, HAN, HANGUL, HEBREW, KANA, LATIN, OTHERS, THAI

_SAMPLE_LENGTH = 1000
# The names that cleaning gave to emoji, handles, hashtags, and placeholders such as [NAME].
_NOT_PROSE = re.compile(r"(?<!\S):[^\s:][^:]{1,60}:|[@#]\w+|\[[A-Z]+\]")
_LATIN_WORD = re.compile(f"[{LATIN}]+(?:'[{LATIN}]+)?")
# A lone letter is mostly part of a face, as in ¯\_(ツ)_/¯.
_OTHER_WORD = f"[{OTHERS}]{{2,}}|[{HAN}{HANGUL}]"
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_CONTRACTION = re.compile(r"[a-z]+'(?:s|t|m|d|ve|ll|re)")
# Chat in many languages borrows these, so they tell nothing.
_SHORTHAND = frozenset(
    """af ah aw bff brb bro btw ew fml ftw fyi gg hm idc idk ikr imho imo irl jk lmk mm ngl nvm oh
    ok omfg omg pls plz rn smh tbh thx tldr ty uh wth xd""".split()
)
# The identifier knows Hindi only in its own script, but chat often has it in Latin letters.
_HINDI_GRAMMAR = frozenset(
    """aaj accha acha apna apni aur bahut bhai bhi bohot gaya gaye gayi hai hain hoga hoon hua kaise
    kuch kya kyu kyun liye mujhe nahi nahin nhi raha rahe rahi sab tha thi uska uski wala wale
    yaar""".split()
)
# Scripts that give their language away. Japanese has Han characters too, so it comes first.
_SCRIPTS = {"ja": KANA, "ko": HANGUL, "zh": HAN, "th": THAI, "el": GREEK, "he": HEBREW}

# The English tokenizer numbers its words by frequency, from about 2,000.
_COMMONEST, _COMMON = 2130, 6000
_CLEARLY_ENGLISH, _SURELY_ENGLISH = 1.5, 3.0  # of one word, and of a text
_SHORT_COMMON_WORD = -0.3  # "day" is English, but "die" and "con" are as often not
_OTHER_LETTER, _UNSPACED_LETTER = -0.8, -2.0
_FOR_ENGLISH, _AGAINST_ENGLISH, _ENGLISH_BIAS = 0.6, 0.25, 1.1
_LONE_WORD_BIAS = 0.5  # the identifier has little to go on there
# The identifier thinks Extremaduran as likely as Spanish, so rarer languages must win by a margin.
_RARE_MARGIN, _LEAST_RARE_MARGIN = 1.4, 10.0
_WIDELY_WRITTEN = frozenset(
    """ar bg cs da de el es fa fi fr he hi hr hu id it ja ko nl no pl pt ro ru sv th tr uk vi
    zh""".split()
)
_NOT_FOREIGN = ENGLISH, "pcm", "zxx"  # Nigerian Pidgin is mostly misspelt English; zxx is no text

_loading = threading.Lock()


def language_of(text: str) -> str:
    """The ISO 639 code for a cleaned text."""
    if not text:
        return UNDETERMINED
    sample = _NOT_PROSE.sub(" ", text[:_SAMPLE_LENGTH])
    is_ascii = sample.isascii()
    sample = (sample if is_ascii else unicodedata.normalize("NFKC", sample)).lower()
    words = _LATIN_WORD.findall(sample.replace("i\u0307", "i"))  # what "İ" is lowered to
    others = [] if is_ascii else re.findall(_OTHER_WORD, sample)
    weights = [_english_weight(word) for word in dict.fromkeys(words)]
    foreign = sum(map(_script_weight, dict.fromkeys(others)))
    evidence = sum(weights) + foreign
    all_common = not others and evidence >= 0 and min(weights, default=0) >= _SHORT_COMMON_WORD
    if evidence >= _SURELY_ENGLISH or all_common:
        return ENGLISH
    if others and -foreign >= len(weights):  # not just a borrowed word or two
        return _by_script(others) or _identified(others)[0]
    if len(_HINDI_GRAMMAR.intersection(words)) >= max(2, len(weights) / 10):
        return "hi"
    if _is_english_with_borrowings(words):
        return ENGLISH
    language, lead = _identified(words)
    tilt = sum(weight * (_FOR_ENGLISH if weight > 0 else _AGAINST_ENGLISH) for weight in weights)
    bias = _ENGLISH_BIAS + _LONE_WORD_BIAS * (len(weights) == 1)
    return ENGLISH if tilt + bias > lead else language


def _is_english_with_borrowings(words: list[str]) -> bool:
    """Foreign dishes and names sway the identifier, though the feeling is put in English."""
    clear = {word for word in words if _english_weight(word) >= _CLEARLY_ENGLISH}
    has_feeling = any(len(word) > 3 and word in vader().lexicon for word in clear)
    return has_feeling and len(clear) >= max(2, len(words) / 3)


@lru_cache(1 << 15)
def _english_weight(word: str) -> float:
    """Roughly the log odds that the word gives for English. Short words are in many languages."""
    if _DRAWN_OUT.search(word):
        return max(_english_weight(_DRAWN_OUT.sub(kept, word)) for kept in (r"\1", r"\1\1"))
    if not word.isascii():
        return -2.5
    if word in _SHORTHAND:
        return 0.0
    if len(word) == 1:
        return 0.5
    if _CONTRACTION.fullmatch(word):
        return 2.5
    rank = english_tokenizer().token_to_id(word) or math.inf
    if len(word) == 2:
        return 0.7 if rank < _COMMONEST else -1.2
    is_felt = word in vader().lexicon
    if rank < _COMMONEST or (is_felt and len(word) > 3):
        return 2.7
    if len(word) == 3:
        return 1.0 if is_felt else _SHORT_COMMON_WORD if rank < _COMMON else -1.4
    return -1.4 if rank == math.inf else 1.5 if rank < _COMMON or len(word) > 5 else 0.2


def _script_weight(word: str) -> float:
    is_dense = re.match(f"[{HAN}{KANA}{HANGUL}]", word)
    return len(word) * (_UNSPACED_LETTER if is_dense else _OTHER_LETTER)


def _by_script(words: list[str]) -> str | None:
    letters = "".join(words)
    counts = {code: len(re.findall(f"[{script}]", letters)) for code, script in _SCRIPTS.items()}
    if counts["ja"] * 10 >= counts["zh"]:  # Chinese borrows a kana now and then
        counts["ja"] += counts.pop("zh")
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] > len(letters) else None


def _identified(words: list[str]) -> tuple[str, float]:
    """The likeliest language other than English, and its lead over English."""
    text = " " + _DRAWN_OUT.sub(r"\1\1", " ".join(words)) + " "
    ranked = [(WIDER_CODES.get(code, code), score) for code, score in _identifier().rank(text)]
    unit = math.sqrt(len(text))  # as the identifier scales its scores for probabilities
    english = next(score for code, score in ranked if code == ENGLISH)
    first = next(pair for pair in ranked if pair[0] not in _NOT_FOREIGN)
    wide = next(pair for pair in ranked if pair[0] in _WIDELY_WRITTEN)
    margin = max(_RARE_MARGIN * unit, _LEAST_RARE_MARGIN)
    lead = max(wide[1] - english, first[1] - english - 2 * margin) / unit
    return first[0] if first[1] - wide[1] > margin else wide[0], lead


def _identifier() -> Any:
    with _loading:
        return _load_identifier()


@cache
def _load_identifier() -> Any:
    """In memory: the library's own loader unpacks 68 MB into the temporary folder."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    unpacked = io.BytesIO()
    with lzma.open(MODEL_DIR / MODEL_FILE) as packed:
        shutil.copyfileobj(packed, unpacked)
    unpacked.seek(0)
    with np.load(unpacked) as model:
        return LanguageIdentifier(
            model["ptc"],
            model["pc"],
            model["classes"].tolist(),
            model["nextmove"].data,  # a memoryview gives plain integers, and so gives them quickly
            model["out_feat"].tolist(),
            tk_row=model["nextmove_row"].tolist(),
        )
