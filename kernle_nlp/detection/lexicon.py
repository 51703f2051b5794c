"""What the surface of a passage says: VADER's sentiment, and emphasis."""

import math
import re
import string
from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")


@cache
def vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


def compound(text: str) -> float:
    words = text.lower().split()
    words += [word.strip(string.punctuation) for word in words]
    if text.isascii() and vader().lexicon.keys().isdisjoint(words):
        return 0.0  # as VADER would say, far more slowly
    return float(vader().polarity_scores(text)["compound"])


def sentiment(sentences: list[str]) -> float:
    """VADER's score of each sentence, weighted by its own strength so that filler counts for nil.

    Run over a whole text, VADER drifts to -1 or 1 with length, in quadratic time.
    """
    scores = [compound(sentence) for sentence in sentences]
    total = sum(abs(score) for score in scores)
    return sum(score * abs(score) for score in scores) / total if total else 0.0


def emphasis(text: str, sentiment: float) -> float:
    """Exclamation marks, shouting and strong words: 0 for flat text, about 3 at most."""
    exclaiming = math.log1p(min(text.count("!"), 6))
    shouting = math.sqrt(min(len(_CAPITALS.findall(text)), 2))
    return exclaiming + 0.4 * shouting + 0.7 * abs(sentiment)


def exclamation(text: str) -> float:
    """The part of `emphasis` that means the same in every language."""
    return math.log1p(min(text.count("!") + text.count("！"), 6))
