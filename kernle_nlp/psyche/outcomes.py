"""Whether an episode's outcome says that it succeeded."""

import re

_SUCCESS = r"(?:success(?:ful(?:ly)?|es)?|succeed(?:ed|s)?|done|completed|finished|accomplished)"
_NEGATION = r"(?:\b(?:not|no|never|nothing|without)|n['’]t)\s+(?:\w+\s+){0,2}?"
_FAILURE = r"(?:fail(?:s|ed|ing|ures?)?|errors?|broken?|unable|couldn['’]t)"
_PATTERNS = [
    ("failure", rf"(?:{_NEGATION}(?<!errors )|\bun){_SUCCESS}\b"),
    ("success", rf"\b{_SUCCESS}\b"),
    ("partial", rf"{_NEGATION}{_FAILURE}\b"),
    ("failure", rf"\b{_FAILURE}\b"),
]


def outcome_type(outcome: str) -> str:
    """Whole words count, and negation is heeded: "unsuccessful" and "not done" are failures."""
    return next((kind for kind, words in _PATTERNS if re.search(words, outcome, re.I)), "partial")
