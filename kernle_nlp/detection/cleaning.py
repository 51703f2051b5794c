"""Step 1: reduce a text to the words that its writer meant."""

import html
import re

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛´ʼ′", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("–—―", "-")
    | dict.fromkeys("\u200b\ufeff\u00ad", "")
    | dict.fromkeys("\r\x0b\x0c\x85\u2028\u2029", "\n")
    | {"…": "..."}
)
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
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_SPACED_CONTRACTION = re.compile(r"(?<=\w) ?' (?=(?:t|s|m|d|ve|ll|re)\b)", re.I)
_SPACED_PUNCTUATION = re.compile(r" (?=[.,!?](?:[ .!?]|$))")
_MAYBE_EMOJI = re.compile(r"[\u203c-\u3299\U0001f000-\U0001faff]")
_SKIN_TONE = re.compile(r"[\U0001f3fb-\U0001f3ff]")
_REPEATED_EMOJI = re.compile(r"(\x01[^\x02]*\x02)(?:\s*\1){2,}")
_NAMED_EMOJI = re.compile(r"\x01([^\x02]*)\x02")


def clean(text: str) -> str:
    """Drop markup and URLs, make quotes and spacing plain, and name the emoji."""
    text = text.translate(_PLAIN)
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = _UNPRINTABLE.sub(" ", html.unescape(text).translate(_PLAIN))
    if _MAYBE_EMOJI.search(text):
        text = _name_emoji(text)
    return _SPACED_PUNCTUATION.sub("", _SPACED_CONTRACTION.sub("'", " ".join(text.split())))


def _name_emoji(text: str) -> str:
    """WordPiece reads every emoji as the same unknown token, but it knows their names."""
    import emoji  # slow to import, and most texts have none

    text = emoji.demojize(_SKIN_TONE.sub("", text), delimiters=("\x01", "\x02"))
    text = _REPEATED_EMOJI.sub(r"\1\1", text)
    return _NAMED_EMOJI.sub(lambda match: f" :{match[1].replace('_', ' ')}: ", text)
