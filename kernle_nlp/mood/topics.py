"""The words that say what an entry was about, rather than how it felt."""

import re
from functools import lru_cache
from sys import intern

from kernle_nlp.taxonomy import place_of
from kernle_nlp.words import content_words

# Mood is read from the text, so that "awful" goes with worse days is no finding.
_VERDICTS = """awful bad best better felt feel feeling feels glad good great horrible lovely meh
nice rad terrible wonderful worse worst""".split()
_FILLERS = """actually almost already always another anything aren around away back came come
couldn day days didn doesn else even ever every everything get gets getting goes going gone got
hadn hasn haven isn kept last like little lot made make many may might much must never next nobody
nothing one put quite rather really said say shall shouldn since someone something still take
thing things though three till today told took two upon wasn way well went weren whole without won
wouldn yesterday yet monday tuesday wednesday thursday friday saturday sunday""".split()
_LEFT_OUT = frozenset(_VERDICTS + _FILLERS)
_ADDRESS = re.compile(r"https?://\S+")


def topic_words(text: str) -> tuple[str, ...]:
    """Each once. They are interned, since years of entries repeat the same few thousand."""
    words = content_words(_ADDRESS.sub(" ", text))
    return tuple(map(intern, filter(_is_topic, words)))


@lru_cache(maxsize=100_000)
def _is_topic(word: str) -> bool:
    return 2 < len(word) < 30 and word.isalpha() and word not in _LEFT_OUT and not place_of(word)
