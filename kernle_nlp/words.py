"""The words of a text that say what it is about."""

import re

_STEM_LENGTH = 5
_COMMON = frozenset(
    """a about above after again all also am an and any are as at be because been before being
    between both but by can could d did do does doing don down during each few for from had has
    have having he her here hers herself him himself his how i if in into is it its itself just ll
    m me more most my myself no nor not now of off on once only or other our ours out over own re s
    same she should so some such t than that the their theirs them then there these they this those
    through to too under until up us ve versus very vs was we were what when where which while who
    whom why will with would you your yours""".split()
)


def all_words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text.lower())))


def content_words(text: str) -> list[str]:
    return [word for word in all_words(text) if word not in _COMMON]


def shared_words(words: list[str], text: str) -> float:
    """The share of the words that the text has, whatever their endings."""
    stems = {word[:_STEM_LENGTH] for word in all_words(text)}
    return sum(word[:_STEM_LENGTH] in stems for word in words) / max(1, len(words))
