"""What the form of a turn in a conversation says about it, whatever its subject."""

import math
import re

from kernle_nlp.text.sentences import sentences_of

# A transcript's "Ana: ..." or "user: ...", perhaps after a time in brackets.
_NAMED = re.compile(
    r"(?:[\[(][^\])]{1,40}[\])] ?)?([^\W\d_][\w.'’-]{0,30}(?: [^\W\d_a-z][\w.'’-]{0,30}){0,2}): "
)
_CLAUSE_END = re.compile("[,;—]")
_GIVEN = re.compile(r"\b(?:now that|since|because|as) (?:i|we|my)\b|\b(?:my|our) new\b", re.I)
_OF_ONESELF = re.compile(r"\b(?:i|my|we|our)\b", re.I)
_LEAST_TOLD, _ENOUGH_TOLD = 20, 200  # characters
_IMPERSONAL = 0.5


def speaker_in(text: str) -> str | None:
    named = _NAMED.match(text)
    return named[1] if named else None


def without_speaker(text: str) -> str:
    named = _NAMED.match(text)
    return text[named.end() :] if named else text


def only_asks(text: str) -> bool:
    """As a stored query does. "I moved to Porto, any tips?" tells something too."""
    if not asks(text) or _GIVEN.search(text):
        return False
    return all(asks(each) or len(each.split()) < 3 for each in _clauses(without_speaker(text)))


def questions_in(text: str) -> str:
    return " ".join(filter(asks, _clauses(text)))


def asks(text: str) -> bool:
    return "?" in text or "？" in text


def thinness(text: str, english: bool) -> float:
    """0 for a full account of oneself, and nearly 3 for "Wow! Where?", which answers nothing."""
    text = text[: 5 * _ENOUGH_TOLD]
    told = sum(len(each.encode()) for each in sentences_of(text) if not asks(each))
    brevity = math.log(_ENOUGH_TOLD / min(max(told, _LEAST_TOLD), _ENOUGH_TOLD))
    return brevity + _IMPERSONAL * (english and not _OF_ONESELF.search(text))


def _clauses(text: str) -> list[str]:
    return [clause for sentence in sentences_of(text) for clause in _CLAUSE_END.split(sentence)]
