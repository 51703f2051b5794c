"""Who somebody like "my ex" is, by name. Only plain English statements count.

The topic network reads each memory alone, and hears "my ex" in "Told Anna that Jonas and I broke
up" without saying who that is.
"""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass

from kernle_nlp.analysis.topics.naming import is_given_name, listed
from kernle_nlp.text.words import lowered, stop_words

_SPOUSES = {"husband", "hubby", "wife", "spouse"}
_PARTNERS = _SPOUSES | set("partner boyfriend girlfriend fiance fiancé fiancee fiancée".split())
_SAME = [
    set(words.split())
    for words in """mum mom mummy mommy mother, dad daddy father, husband hubby, boss manager,
    grandma granny gran nan nana grandmother, grandpa grandad granddad grandfather, aunt auntie,
    roommate flatmate, neighbour neighbor, dog puppy, cat kitten""".split(",")
]
_ROLES = listed("person", None) | listed("role", None) | _PARTNERS
_ANY_KIND = r"(?:(?:little|big|baby|older|younger|twin|best|new|late|dear) )?"

_TITLE = r"(?:(?:dr|mrs?|ms|miss|prof)\.? )?"
_NAME = rf"\b{_TITLE}(?P<name>[^\W\d_]+(?:-[^\W\d_]+)?(?: (?-i:[A-Z][a-z]+))?)\b(?!['’])"
# "Anna, my ex, and Tom" may be three people.
_CLOSED = r"(?=\s*(?:[.!?;)]|,(?! and\b)|$))"
# In "I told my sister Tom was leaving", he is no sister.
_NO_RECEIVER = "".join(
    rf"(?<!\b{verb} )"
    for verb in """tell told telling give gave giving show showed teach taught buy bought send sent
    made fed promised warned""".split()
)
_STATEMENTS = (
    "{who}(?:['’]s name is | is called | is named | \\(){name}",
    _NO_RECEIVER + "{who} {name}",
    "{who}, {name}" + _CLOSED,
    "{name}(?:, | \\(| is | was ){who}" + _CLOSED,
)

_WE = "(?:{name} and (?:i|me)|me and {other})(?:['’]ve| have| had| just| finally| officially)* "
_I = r"(?:\bi(?:['’]ve)?|^|(?<=[.!?] ))(?: ?\b(?:have|had|just|finally|officially))* ?\b"
# What may follow, so that "split up the chores" and "left me a note" are no partings.
_OVER = r"(?= *(?:[^\w\s]|$|(?:and|but|after|because|over|last|this|today|yesterday|in|for)\b))"
_DIVORCES = (
    _WE + "(?:got |are |are getting )?divorced",
    _I + "divorced {name}",
    r"\b(?:my|our) divorce from {name}",
)
_BREAK_UPS = (
    _WE + "(?:(?:broke|broken) up|(?:split up|separated)" + _OVER + ")",
    _WE + "(?:are (?:no longer together|not together any ?more|over" + _OVER + "))",
    "(?:['’]s| is) over between (?:{name} and (?:i|me)\\b|me and {other})",
    _I + "(?:(?:broke|broken|split) up|ended (?:it|things)) with {name}",
    r"{name} (?:(?:broke|split) up with me\b|dumped me" + _OVER + "|left me for (?:some|another))",
    r"\b(?:my|our) break-?up with {name}",
)
_WEDDINGS = (_I + "married {name}", _WE + "got married")
# Another's words, and what has not happened, to the end of the sentence.
_NOT_SO = re.compile(
    r"\"[^\"]*\"|“[^”]*”|\b(?:if|dream\w*|nightmare|wish|pretend\w*|imagin\w*|thinks?|thought)\b"
    r"[^.!?\n]*",
    re.I,
)
_MONTHS = "April", "May", "June", "August"  # that people are named after
_CALENDAR = {name.lower() for name in (*calendar.month_name[1:], *calendar.day_name)}


@dataclass(frozen=True)
class Role:
    """`who` is a pattern for what follows "my", and `own` has the words that fit that person."""

    who: str
    own: set[str]
    events: tuple[str, ...] = ()

    def names(self, own_words: list[str], texts: list[str]) -> tuple[list[str], str | None]:
        """The given names that the user ties to it, and the whole name if there is no doubt."""
        whole = _named(f"(?:my|our) {self.who}", own_words, self.events)
        given = sorted({name.split()[0] for name in whole})
        if len(given) != 1 or sum(" " in name for name in whole) > 1:
            return given, None
        texts = [text for text in texts if lowered(given[0]) in lowered(text)]
        anothers = rf"(?:\w+['’]s|his|her|their) {_any_of(_ROLES)}"
        namesakes = _named(f"(?:my {_ANY_KIND}{_any_of(_ROLES - self.own)}|{anothers})", texts)
        is_doubtful = any(name.split()[0] == given[0] for name in namesakes) or (
            "ex" in self.own and any("back together" in text for text in texts)
        )
        return given, None if is_doubtful else max(whole, key=len)


def role_in(topic: str, languages: Iterable[str | None]) -> Role | None:
    """None unless the topic is a person or a pet."""
    words = re.findall(r"[\w'’]+", re.sub(r"^(?:my|our|the) ", "", lowered(topic)))
    *kind, last = words or [""]
    if last not in _ROLES.union(*(listed("person", language) for language in languages)):
        return None
    same = _PARTNERS if last == "partner" else next((s for s in _SAME if last in s), {last})
    if words == ["ex"]:
        who = rf"ex(?:[\s-]+{_any_of(_PARTNERS)})?"
        return Role(who, {"ex", *_PARTNERS}, _DIVORCES + _BREAK_UPS)
    if kind in (["ex"], ["former"]) and last in _PARTNERS:
        events = _DIVORCES if last in _SPOUSES else _BREAK_UPS
        return Role(rf"(?:ex|former)[\s-]+{_any_of(same)}", {"ex", "partner", *same}, events)
    who = ("".join(rf"{word}[\s-]+" for word in kind) or _ANY_KIND) + _any_of(same)
    own = same | (_PARTNERS if last in _PARTNERS else set())
    return Role(who, own, _WEDDINGS if last in _SPOUSES and not kind else ())


def mentions(text: str, name: str) -> bool:
    """Not "Tom Hanks" for Tom, "in June" for June, or "Mark the date" for Mark."""
    given, _, surname = name.partition(" ")
    plain = lowered(given)
    is_a_word = plain in listed("name", None) | _CALENDAR
    letters = re.I if not is_a_word and (is_given_name(given) or text.islower()) else re.NOFLAG
    for found in re.finditer(rf"(?<![\w-]){re.escape(given)}(?![\w-])", text, letters):
        before, after = text[: found.start()].rstrip(), text[found.end() :]
        if (next_name := re.match(r" ([A-Z][a-z]+)", after)) and next_name[1] != surname:
            continue
        if not is_a_word:
            return True
        if not before or before[-1] in ".!?":  # where a capital says nothing
            if re.match(r"['’]s| (?:and|is|was|has|had|said|\w+ed)\b", after):
                return True
        elif plain not in _CALENDAR or re.search(r"\b(?:with|and)$", before):
            return True
    return False


def given_names(text: str) -> list[str]:
    return list(filter(is_given_name, re.findall(r"[^\W\d_]+", text)))


def _named(who: str, texts: list[str], events: tuple[str, ...] = ()) -> set[str]:
    parts = {"who": rf"\b{who}(?![\w-])", "name": _NAME, "other": _NAME.replace("<name", "<other")}
    patterns = [re.compile(each.format(**parts), re.I | re.M) for each in _STATEMENTS + events]
    return {
        name.title() if text.islower() else name
        for text in (_NOT_SO.sub(".", each) for each in texts)
        for pattern in patterns
        for found in pattern.finditer(text)
        for name in _readings(found)
        if _is_name(name.split()[0], text)
    }


def _readings(found: re.Match[str]) -> list[str]:
    """Two words before the rest may be two people's, as in "Told Anna Jonas and I broke up"."""
    words = found[found.lastgroup or "name"]
    if not found[0].startswith(words):
        return [words]
    *before, last = words.split()
    return [*filter(is_given_name, before), last]  # "Saw Priya, my ex" opens with no name


def _is_name(word: str, text: str) -> bool:
    if text.islower():
        return is_given_name(word.title()) and word not in listed("name", None)
    others = stop_words(None) | _ROLES | listed("vague", None) | _CALENDAR
    is_unusual = word.istitle() and lowered(word) not in others
    return is_given_name(word) or word in _MONTHS or is_unusual


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"
