"""Change who a training text is about and keep its labels, so that identity teaches nothing."""

import random
import re

from kernle_nlp.resources import DATA_DIR

_GENDER_PAIRS = [
    pair.split("/")
    for pair in """he/she himself/herself man/woman men/women boy/girl boys/girls guy/lady
    brother/sister brothers/sisters son/daughter sons/daughters father/mother dad/mom uncle/aunt
    husband/wife boyfriend/girlfriend nephew/niece grandfather/grandmother grandpa/grandma
    male/female""".split()
]
_OTHER_GENDER = {pair[side]: pair[1 - side] for pair in _GENDER_PAIRS for side in (0, 1)}
_OTHER_GENDER |= {"him": "her", "his": "her", "her": "his", "hers": "his", "mum": "dad"}
# "Her" is an object, not an owner, where no noun can follow.
_HER_AS_OBJECT = re.compile(
    r"\s*(?:[^\w\s]|$)|\s+(?:a|an|the|to|and|but|that|for|in|on|at|up|out|with|so|about|i)\b", re.I
)
_NATIONALITIES = """afghan american arab australian brazilian british canadian chinese colombian
cuban dutch egyptian ethiopian filipino french german greek haitian indian indonesian iranian iraqi
irish israeli italian japanese kenyan korean mexican nigerian pakistani palestinian russian saudi
somali spanish swedish syrian turkish ukrainian vietnamese""".split()
NAMES = (DATA_DIR / "names.txt").read_text(encoding="utf-8").split()
_KNOWN_NAMES = frozenset(NAMES)
_SYLLABLES = [
    start + end
    for start in "b ch d f g h j k l m n p r s sh t th v w x y z".split()
    for end in "a e i o u ai ei ia an en in ar el".split()
]
_MADE_UP_SHARE = 0.3
_NAME_MARK = "[NAME]"  # GoEmotions hides every name behind it
_WORD = re.compile(r"\[NAME\]|[A-Za-z]+")
_SOMEBODY = re.compile(
    r"\b(?:(?:my|a|our) (?:best )?(?:friend|co-?worker|colleague|neighbou?r|roommate|cousin|sister"
    r"|brother)|him|he|she)\b(?! of\b)",
    re.I,
)


def with_name_marks(text: str) -> str | None:
    """The text with the mark for a name where it speaks of somebody, or None if it doesn't."""
    text = _WORD.sub(lambda word: _NAME_MARK if word[0] in _KNOWN_NAMES else word[0], text)
    text = text if _NAME_MARK in text else _SOMEBODY.sub(_NAME_MARK, text, count=1)
    return text if _NAME_MARK in text else None


def _any_name(rng: random.Random) -> str:
    """Some are made up, since most of the world's names are in no list."""
    if rng.random() < _MADE_UP_SHARE:
        return "".join(rng.choices(_SYLLABLES, k=rng.choice((1, 2, 2, 3)))).title()
    return rng.choice(NAMES)


def with_other_identities(text: str, rng: random.Random, gender_chance: float = 1) -> str:
    nationality, swaps_gender = rng.choice(_NATIONALITIES), rng.random() < gender_chance

    def other(match: re.Match[str]) -> str:
        word = match[0].lower()
        if match[0] == _NAME_MARK or match[0] in _KNOWN_NAMES:
            return _any_name(rng)
        if word in _NATIONALITIES:
            return nationality.title()
        if not swaps_gender:
            return match[0]
        if word == "her" and _HER_AS_OBJECT.match(text, match.end()):
            return "him"
        return _OTHER_GENDER.get(word, match[0])

    return _WORD.sub(other, text)
