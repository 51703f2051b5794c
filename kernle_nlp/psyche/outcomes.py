"""Whether an episode's outcome says that it succeeded."""

import re

from kernle_nlp.text.sentences import sentences_of

_SUCCESS = r"(?:success(?:ful(?:ly)?|es)?|succeed(?:ed|s)?|done|completed|finished|accomplished)"
_FAILURE = r"(?:fail(?:s|ed|ing|ures?)?|errors?|broken?|unable|couldn['’]t|crash(?:ed|es)?)"
_NEGATION = r"(?:\b(?:not|no|never|nothing|none|without|zero|0)|n['’]t)\s+(?:\w+\s+){0,2}?"
# What follows these is the background, not the result: "failed before it completed".
_BACKGROUND = r"\b(?:before|after|despite|although|though|until|when|while|once|because)\b"
_CLAUSE_END = r"[,;:\n]|\b(?:but|then|yet|and)\b"
_VERDICTS = [
    ("failure", rf"(?:{_NEGATION}(?<!errors )|\bun){_SUCCESS}\b"),
    ("failure", rf"\b(?:failed|unable|couldn['’]t)\s+(?:\w+\s+){{0,3}}{_SUCCESS}\b"),
    ("success", rf"\b{_SUCCESS}\b"),
    ("partial", rf"{_NEGATION}{_FAILURE}\b"),
    ("failure", r"\b(?:failed|fails|broke|crashed|unable|couldn['’]t)\b"),
    ("trouble", rf"\b{_FAILURE}\b"),
]


def outcome_type(outcome: str) -> str:
    """The last clause with a verdict decides: "failed twice, then succeeded" is a success.

    Whole words count, and negation is heeded: "unsuccessful" and "not done" are failures.
    """
    results, backgrounds = [], []
    for clause in re.split(_CLAUSE_END, "\n".join(sentences_of(outcome)).lower()):
        result, *background = re.split(_BACKGROUND, clause, maxsplit=1)
        results.append(_verdict(result))
        backgrounds += [_verdict(each) for each in background if not _unreached(clause)]
    for verdicts in (results, backgrounds):
        if decisive := [each for each in verdicts if each in ("success", "failure")]:
            return decisive[-1]
        if "trouble" in verdicts:  # a mere mention, as in "done, and the errors are gone"
            return "failure"
    return "partial"


def _verdict(words: str) -> str | None:
    return next((kind for kind, pattern in _VERDICTS if re.search(pattern, words)), None)


def _unreached(clause: str) -> bool:
    """In "stopped before it finished", nothing finished."""
    return bool(re.search(r"\w\W+before\b", clause))
