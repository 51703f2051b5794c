"""More training texts from those that are labelled, whose labels carry over.

Short texts are joined into longer ones. And who a text is about is changed, so that identity
teaches nothing.
"""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sized
from dataclasses import replace
from statistics import mean

from kernle_nlp.resources import DATA_DIR
from kernle_nlp.training.rows import CLOSE, OPEN, Mark, Row
from kernle_nlp.training.targets import OWN_RATED

_MOST_PADDED_WORDS = 50
_MOST_CLAUSE_CHARACTERS = 80
_CONTRASTS = (", but ", " but ", ", though ", ", and ", ", ", "; ", ". ", ". But ", " - ")
_ADDITIONS = (" and ", ", and ", ", ", "; ", ". ")
_MARKED_SHARE = 0.25
_DISTRESSED_VALENCE = -0.4
_MOST_PART_WORDS = 18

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


def is_filler(row: Row) -> bool:
    return row.corpus in OWN_RATED and not row.labels and row.valence == 0


def padded(row: Row, filler: list[str], rng: random.Random) -> Row:
    """The row among neutral sentences, with its labels kept: filler must not dilute feeling."""
    sentences = [row.text]
    for sentence in rng.choices(filler, k=rng.randint(1, 4)):
        if len(" ".join([*sentences, sentence]).split()) <= _MOST_PADDED_WORDS:
            sentences.insert(rng.randint(0, len(sentences)), sentence)
    return replace(row, text=" ".join(sentences))


def with_hopeful_endings(rows: list[Row], count: int, rng: random.Random) -> list[Row]:
    """Distress and then a line of hope, which softens what went before but must not erase it."""
    short = [r for r in rows if r.corpus in OWN_RATED and 4 <= _words(r) <= _MOST_PART_WORDS]
    distressed = [row for row in short if (row.valence or 0) <= _DISTRESSED_VALENCE]
    hopeful = [row for row in short if "hope" in row.labels and (row.valence or 0) > 0]
    made = []
    for _ in range(count if distressed and hopeful else 0):
        parts, ending = rng.choices(distressed, k=rng.randint(2, 4)), rng.choice(hopeful)
        made.append(
            replace(
                ending,
                text=_as_one_text([*parts, ending]),
                labels=tuple(dict.fromkeys(tag for row in (*parts, ending) for tag in row.labels)),
                valence=mean(row.valence or 0 for row in parts) * len(parts) / (len(parts) + 1),
                arousal=mean(row.arousal or 0 for row in parts),
            )
        )
    return made


def joined(rows: list[Row], count: int, rng: random.Random) -> list[Row]:
    """Texts of several feelings, in one language each, where every part keeps its own.

    Joined clauses teach the feeling at any word, since only a few kinds of word are ever marked.
    Joined texts with aspects teach passages as long as those that the model is given in use.
    """
    clauses, marked = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.marks_every_aspect and row.corpus != "mams":
            marked[row.language].append(row)
        elif len(row.text) <= _MOST_CLAUSE_CHARACTERS and (mark := _as_mark(row)):
            clauses[row.language].append((row.text, mark))
    made = []
    for language in _languages(marked, int(count * _MARKED_SHARE), rng):
        parts = rng.choices(marked[language], k=rng.randint(2, 4))
        text = _as_one_text(parts)
        marks = sum((part.marks for part in parts), ())
        made.append(replace(parts[0], text=text, marks=marks, topics=()))
    for language in _languages(clauses, count - len(made), rng):
        (first, one), (second, other) = rng.choices(clauses[language], k=2)
        joiners = _CONTRASTS if one.valence * other.valence < 0 else _ADDITIONS
        joiner = rng.choice(joiners if language == "en" else (", ", ". "))
        text = f"{OPEN}{first.rstrip('.。')}{CLOSE}{joiner}{OPEN}{second}{CLOSE}"
        made.append(Row("joined", "train", text, marks=(one, other), language=language))
    return made


def _words(row: Row) -> int:
    return len(row.text.split())


def _as_one_text(parts: list[Row]) -> str:
    return " ".join(part.text + "." * part.text[-1].isalnum() for part in parts)


def _languages(groups: Mapping[str, Sized], count: int, rng: random.Random) -> list[str]:
    weights = [len(group) ** 0.5 for group in groups.values()]
    return rng.choices(list(groups), weights, k=count) if groups else []


def _as_mark(row: Row) -> Mark | None:
    if row.valence is None or (row.language == "en" and _words(row) < 3):
        return None
    if row.corpus in OWN_RATED:
        return Mark(row.valence, row.arousal, row.labels)
    return Mark(row.valence) if row.corpus in ("vader", "dynasent") else None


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
