"""Tell what people write in place of an answer, such as "N/A"."""

import re
import unicodedata
from functools import cache

from kernle_nlp.resources import DATA_DIR
from kernle_nlp.text.words import HANGUL, UNSPACED, words_in_order

_LONGEST = 60  # characters
_UNSAID = re.compile("[\u0300-\u036f\u064b-\u065f'’`]")  # accents and apostrophes
_EMOTICON = re.compile(r"[:;=]['-]?[()/|\[\]]|[()][:;]|<3|\^.?\^|[->]_+[-<]|\+1|\*{2}")
_PIECE = f"[{UNSPACED}{HANGUL}]|[^{UNSPACED}{HANGUL}]+"

_Words = tuple[str, ...]


def is_non_answer(text: str) -> bool:
    """Whether all of it only declines to answer, in any language that is read.

    "No comment, thanks" and "-" do. "Nothing, it's perfect" and a lone emoji are answers.
    """
    text = text.strip()
    if len(text) > _LONGEST or _EMOTICON.search(text):
        return False
    if any(unicodedata.category(character) == "So" for character in text):
        return False
    words, (declining, padding) = _words(text), _phrases()
    # For each place that listed phrases lead up to: whether one of them declines.
    reached = {0: not words}
    for start in range(len(words)):
        if start in reached:
            for end in range(start + 1, len(words) + 1):
                declines = words[start:end] in declining
                if declines or words[start:end] in padding:
                    reached[end] = declines or reached[start] or reached.get(end, False)
    return reached.get(len(words), False)


def _words(text: str) -> _Words:
    """In a script whose spaces are optional, each character is one."""
    if text.isascii():
        return tuple(words_in_order(_UNSAID.sub("", text)))
    bare = _UNSAID.sub("", unicodedata.normalize("NFKD", text.casefold().replace("ı", "i")))
    words = words_in_order(unicodedata.normalize("NFC", bare))
    return tuple(piece for word in words for piece in re.findall(_PIECE, word))


@cache
def _phrases() -> tuple[set[_Words], set[_Words]]:
    declining, padding = set[_Words](), set[_Words]()
    for line in (DATA_DIR / "non-answers.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            own, _, beside = line.partition(" ")[2].partition("+")
            declining.update(map(_words, own.split(",")))
            padding.update(map(_words, beside.split(",")))
    return declining, padding
