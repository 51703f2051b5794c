"""Reduce a text to the words that its writer meant."""

import html
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.text.words import HANGUL, UNSPACED

_Replacement = str | Callable[[re.Match[str]], str]

_PLAIN = (
    dict.fromkeys("‘’‚‛´ʼ′", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("–—―", "-")
    | dict.fromkeys("\u200b\ufeff\u00ad", "")
    | dict.fromkeys("\r\x0b\x0c\x85\u2028\u2029", "\n")
    | {"…": "..."}
)
_FANCY = re.compile(f"[{''.join(_PLAIN)}]")
_EDGES = re.compile(r"\A\s+|(?<!\s)\s+\Z")
_MAYBE_MARKUP = re.compile(r"[<>\[#*+_`~]|://|[wW]\.|-[ \t]")
# Only real element names: "<sigh>" and "a <b and c> d" are the writer's words.
_BLOCKS = "br|p|div|li|ul|ol|h[1-6]|tr|table|tbody|thead|blockquote|pre|hr|html|head|body|section"
_INLINE = "a|b|i|u|s|em|strong|span|font|code|img|sub|sup|small|mark|del|ins|td|th"
# Every repeat is bounded or cannot overlap the next match, so cleaning takes linear time.
_ATTRIBUTES = r"(?:\s[\w\s-]{1,40}=[^<>]{0,2000})?\s?/?>"
_MARKUP = [
    (re.compile(r"<(script|style)\b[^<>]{0,200}>[^<]*</\1>|<!--[^<>]*-->", re.I), " "),
    (re.compile(rf"</?(?:{_BLOCKS}){_ATTRIBUTES}", re.I), "\n"),
    (re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}", re.I), " "),
    (re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)"), r"\1"),
    (re.compile(r"(?:https?://|\bwww\.)[^\s<>]*[^\s<>.,!?;:)\"']", re.I), " "),
    (re.compile(r"^[ \t]*(?:#{1,6}|>+|[-*+])[ \t]+", re.M), ""),
    (re.compile(r"(?<![\w*])([*_]{1,3})(?=\w)([^*_\n]+)\1(?![\w*])"), r"\2"),
    (re.compile(r"`+|~~"), ""),
    (re.compile(r"&#\d{10,};?"), " "),  # no character has such a number, and int() may refuse it
]
# In Chinese or Thai no space ends a link, and the words after it would be dropped with it.
_LINK = rf"(https?://[!-~]*+)(?=((?<![/=#_])[{UNSPACED}{HANGUL}]|[。、，！？）」])?)"
# Korean and Japanese syllables that came in parts, which the tokenizer does not join.
_SYLLABLE_IN_PARTS = re.compile(
    r"[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\u3041-\u30fd][\u3099\u309a]"
    r"|[\uff76-\uff84\uff8a-\uff8e]\uff9e|[\uff8a-\uff8e]\uff9f"
)
_ENTITY = re.compile(r"&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[^\t\n\f <&#;]{1,32});?")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")
_SPACED_CONTRACTION = re.compile(r"(?<=\w) ?' (?=(?:t|s|m|d|ve|ll|re)\b)", re.I)
_SPACED_PUNCTUATION = re.compile(r" (?=[.,!?](?:[ .!?]|$))")

_PICTURES = r"\u203c-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"
_MAYBE_EMOJI = re.compile(f"[{_PICTURES}]")
_PICTURE = rf"[\xa9\xae{_PICTURES}][\ufe0e\ufe0f\U000e0020-\U000e007f]{{0,8}}"
# The emoji library takes quadratic time on a chain of joiners, so it gets a few links at a time.
_EMOJI = re.compile(
    rf"[\U0001f1e6-\U0001f1ff]{{2}}|[#*0-9]\ufe0f?\u20e3|[\ufe0e\ufe0f]"
    rf"|{_PICTURE}(?:\u200d{_PICTURE}){{0,7}}\u200d?"
)
_SKIN_TONE = re.compile(r"[\U0001f3fb-\U0001f3ff]")
_REPEATED_EMOJI = re.compile(r"(\x01[^\x02]*\x02)(?:\s*\1){2,}")
_LETTERS = re.compile(r"[^\W\d_]+")
_NAMED_EMOJI = re.compile(r"\x01([^\x02]*)\x02")


@dataclass
class _Draft:
    text: str

    def replace(self, pattern: re.Pattern[str], replacement: _Replacement) -> None:
        self.text = pattern.sub(replacement, self.text)


@dataclass
class Traced(_Draft):
    """A cleaned text that knows where each of its characters came from."""

    origins: NDArray[np.int32]  # a start and an end in the text as given, for each character

    def replace(self, pattern: re.Pattern[str], replacement: _Replacement) -> None:
        texts, origins, done = [], [], 0
        for match in pattern.finditer(self.text):
            new = replacement(match) if callable(replacement) else match.expand(replacement)
            start, end = match.span()
            texts += [self.text[done:start], new]
            origins.append(self.origins[done:start])
            if (kept := match[0].find(new)) >= 0:
                origins.append(self.origins[start + kept : start + kept + len(new)])
            else:
                whole = self.origins[start, 0], self.origins[end - 1, 1]
                origins.append(np.full((len(new), 2), whole, np.int32))
            done = end
        if texts:
            self.text = "".join([*texts, self.text[done:]])
            self.origins = np.concatenate([*origins, self.origins[done:]])


def clean(text: str) -> str:
    """Drop markup and URLs, make quotes and spacing plain, and name the emoji."""
    draft = _Draft(text)
    _clean(draft)
    return draft.text


def clean_traced(text: str) -> Traced:
    draft = Traced(text, np.add.outer(np.arange(len(text)), (0, 1)).astype(np.int32))
    _clean(draft)
    return draft


def without_shouting(text: str) -> str:
    """Words in capitals as small letters: a cased tokenizer cuts them into meaningless bits."""

    def quiet(word: re.Match[str]) -> str:
        is_shouted = word[0].isupper() and (len(word[0]) > 1 or all_shouted)
        # "İ" alone would become two characters, and move every offset.
        return word[0].replace("İ", "i").lower() if is_shouted else word[0]

    all_shouted = text.isupper()
    return _LETTERS.sub(quiet, text)


def _clean(draft: _Draft) -> None:
    """Each step sits behind a quicker test, since most texts need few of them."""
    draft.replace(_FANCY, _plain)
    if _MAYBE_MARKUP.search(draft.text):
        if not draft.text.isascii():
            draft.replace(re.compile(_LINK), lambda link: link[1] + " " * bool(link[2]))
        for pattern, replacement in _MARKUP:
            draft.replace(pattern, replacement)
    if "&" in draft.text:
        draft.replace(_ENTITY, lambda match: html.unescape(match[0]))
        draft.replace(_FANCY, _plain)
    if not draft.text.isprintable():
        draft.replace(_UNPRINTABLE, " ")
    if not draft.text.isascii():
        draft.replace(_SYLLABLE_IN_PARTS, lambda match: unicodedata.normalize("NFKC", match[0]))
    if not draft.text.isascii() and _MAYBE_EMOJI.search(draft.text):
        # The models' tokenizers know few emoji, but all their names.
        draft.replace(_SKIN_TONE, "")
        draft.replace(_EMOJI, lambda match: _emoji_names(match[0]))
        draft.replace(_REPEATED_EMOJI, r"\1\1")
        draft.replace(_NAMED_EMOJI, lambda match: f" :{match[1].replace('_', ' ')}: ")
    if "  " in draft.text or not draft.text.isprintable():
        draft.replace(_ODD_SPACE, " ")
    if draft.text != draft.text.strip():
        draft.replace(_EDGES, "")
    if "' " in draft.text:
        draft.replace(_SPACED_CONTRACTION, "'")
    draft.replace(_SPACED_PUNCTUATION, "")


def _plain(match: re.Match[str]) -> str:
    return _PLAIN[match[0]]


@lru_cache(4096)
def _emoji_names(pictures: str) -> str:
    import emoji  # slow to import, and most texts have none

    return emoji.demojize(pictures, delimiters=("\x01", "\x02")).replace("\u200d", "")
