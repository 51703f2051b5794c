"""The scripts that words are written in, and the words of a text that say what it is about."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from sys import intern

import Stemmer

from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED

# Ranges for a pattern's brackets. One with Han or Hangul takes milliseconds to compile, so keep it
# as a string, which `re` compiles on first use, and English starts without it.
LATIN = r"a-z\xdf-\xf6\xf8-\u024f\u1e00-\u1eff"  # for text in lower case
GREEK = r"\u0370-\u03ff\u1f00-\u1fff"
HAN = r"\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = r"\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HANGUL = r"\u1100-\u11ff\u3130-\u318f\uac00-\ud7af"
THAI = r"\u0e01-\u0e4e"
ARABIC = r"\u0620-\u065f\u066e-\u06d3"
HEBREW = r"\u05d0-\u05f2"
# Accents and vowel signs, which `\w` leaves out.
MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0e31-\u0e3a\u0e47-\u0e4e\u200c"

UNSPACED = HAN + KANA + THAI  # written without spaces between words
# The blocks from Greek to Khmer and beyond, with their vowel signs, and East Asia's.
OTHERS = rf"\u0370-\u1cff\u1f00-\u1fff{HAN}{KANA}{HANGUL}"

# As MARKS, with those of the other Indian scripts.
_MARKS = (
    r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
)
_WORD = re.compile(rf"[^\W_]+(?:[{_MARKS}]+[^\W_]*)*")

# Mood is read from the text, so that "awful" goes with worse days is no finding.
_VERDICTS = """awful bad best better felt feel feeling feels glad good great horrible lovely meh
nice rad terrible wonderful worse worst""".split()
_FILLERS = """able actually almost already always another anything aren around away back came come
couldn day days didn doesn else even ever every everything get gets getting goes going gone got
hadn hasn haven isn kept last like little lot made make many may might much must never next nobody
nothing one put quite rather really said say shall shouldn since someone something still take
thing things though three till today told took two upon wasn way well went weren whole without won
wouldn yesterday yet monday tuesday wednesday thursday friday saturday sunday""".split()
_LEFT_OUT = frozenset(_VERDICTS + _FILLERS)
_ADDRESS = re.compile(r"https?://\S+")
_LONGEST = 30

_UNSPACED = f"[{UNSPACED}]"
# Hiragana mostly spells endings and particles, so it only separates words.
_RUN = rf"([{HAN}]+)|[\u30a1-\u30fa\u30fc]{{2,}}|[^{HAN}{KANA}]+"
_DENSE = f"[{HAN}{KANA}{HANGUL}]"  # two of these make a word
_KOREAN_PARTICLE = f"(?<=[{HANGUL}]{{2}})(?:에서|에게|으로|이랑|[은는이가을를에와과도의랑])$"


def lowered(text: str) -> str:
    """Of the same length as the text: `lower` alone makes two characters of "İ"."""
    return text.replace("İ", "i").lower()


def words_in_order(text: str) -> list[str]:
    return _WORD.findall(lowered(text))


def all_words(text: str) -> list[str]:
    """Each once, in lower case."""
    return list(dict.fromkeys(words_in_order(text)))


def content_words(text: str, language: str | None = None) -> list[str]:
    common = stop_words(language)
    return [word for word in all_words(text) if word not in common]


def stems(words: list[str], language: str | None = None) -> list[str]:
    """Lower-case words without their endings, by Snowball. Where it has no rules, they stay."""
    try:
        stemmer = Stemmer.Stemmer(language if language not in (None, UNDETERMINED) else ENGLISH)
    except KeyError:
        return words
    return list(stemmer.stemWords(words))


def shared_words(words: list[str], text: str, language: str | None = None) -> float:
    """The share of the words that the text has, whatever their endings."""
    own = set(stems(all_words(text), language))
    return sum(stem in own for stem in stems(words, language)) / max(1, len(words))


def is_plainly_english(text: str) -> bool:
    """Whether a quarter of its words are function words that only English has."""
    words, own = words_in_order(text), _only_english()
    return text.isascii() and 4 * sum(word in own for word in words) >= max(1, len(words))


@cache
def _only_english() -> frozenset[str]:
    listed = _stop_words_by_language()
    others = (words for language, words in listed.items() if language != ENGLISH)
    return (
        frozenset(word for word in listed[ENGLISH] if len(word) > 2)
        .union(["my"])
        .difference(*others)
    )


@cache
def stop_words(language: str | None = None) -> frozenset[str]:
    """The language's own and those of English, which turn up in every language's texts."""
    listed = _stop_words_by_language()
    return frozenset(listed["en"] + listed.get(language or "en", []))


@cache
def _stop_words_by_language() -> dict[str, list[str]]:
    listed = defaultdict[str, list[str]](list)
    for line in (DATA_DIR / "stop-words.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            language, *words = line.split()
            listed[language] += words
    return dict(listed)


def topic_words(text: str, language: str | None = None) -> tuple[str, ...]:
    """Each once. They are interned, since years of entries repeat the same few thousand."""
    words = words_in_order(_ADDRESS.sub(" ", text))
    return tuple(dict.fromkeys(part for word in words for part in topic_parts(word, language)))


@lru_cache(maxsize=100_000)
def topic_parts(word: str, language: str | None) -> tuple[str, ...]:
    """The word itself or nothing; of a run without spaces, the words that it may hold."""
    parts = _unspaced(word, language) if re.search(_UNSPACED, word) else [word]
    bare = (
        re.sub(_KOREAN_PARTICLE, "", part) for part in parts if part not in stop_words(language)
    )
    return tuple(intern(part) for part in bare if _is_topic(part, language))


def _unspaced(run: str, language: str | None) -> Iterator[str]:
    """Most Chinese and Japanese words have two characters, so each pair stands in for one."""
    for piece in _unspaced_stop_words(language).split(run):
        for found in re.finditer(_RUN, piece):
            if han := found[1]:
                yield from (han[start : start + 2] for start in range(len(han) - 1))
            else:
                yield found[0]


@cache
def _unspaced_stop_words(language: str | None) -> re.Pattern[str]:
    own = (word for word in stop_words(language) if re.match(_UNSPACED, word))
    return re.compile("|".join([*sorted(own, key=lambda word: (-len(word), word)), " "]))


def _is_topic(word: str, language: str | None) -> bool:
    return (
        (2 if re.match(_DENSE, word) else 3) <= len(word) < _LONGEST
        and not any(map(str.isdigit, word))
        and word not in _LEFT_OUT
        and word not in stop_words(language)
        and not place_of(word)
    )
