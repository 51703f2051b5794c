"""Text as the full-text index wants it, whatever its script."""

import re
import unicodedata
from collections.abc import Iterator

from kernle_nlp.text.words import HAN, HANGUL, THAI, UNSPACED

# Korean has spaces, but joins its particles to the word.
_JOINED = UNSPACED + HANGUL
JOINED_RUN = re.compile(f"[{_JOINED}]+")
_JOINED_CHARACTER = re.compile(f"[{_JOINED}]")
_LONE_HAN = re.compile(f"(?<![{HAN}])[{HAN}](?![{HAN}])")
_THAI = re.compile(f"[{THAI}]")
# The dot that "İ" leaves, optional Hebrew and Arabic vowels, and the marks that style an emoji.
_OPTIONAL_MARKS = re.compile("[\u0307\u0591-\u05bd\u0640\u064b-\u065f\ufe00-\ufe0f\u20e3]")


def folded(text: str) -> str:
    """One spelling for "İstanbul" and "ISTANBUL", or "Straße" and "STRASSE"."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return text.replace("ı", "i").replace("ё", "е")


def indexed(text: str) -> str:
    """Where spaces don't part the words, each character is a term, and a word is a phrase."""
    return _JOINED_CHARACTER.sub(r" \g<0> ", folded(text))


def pieces(text: str) -> Iterator[str]:
    """What may be words in the text's unspaced runs: each two characters, or four in Thai."""
    for run in JOINED_RUN.findall(folded(text)):
        length = 4 if _THAI.match(run) else 2
        yield from (run[start : start + length] for start in range(max(1, len(run) - length + 1)))
        yield from _LONE_HAN.findall(run)
