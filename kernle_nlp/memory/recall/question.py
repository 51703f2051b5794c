"""What a query carries besides its topic: whose words it asks for, and from which days."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kernle_nlp.core.records import is_agent
from kernle_nlp.memory.recall import times
from kernle_nlp.store import word_index
from kernle_nlp.text.words import all_words, content_words

_MOST_WORDS = 64
# "What happened on 3 May?" has no topic.
_EMPTY_WORDS = frozenset("happen happened say said talk talked tell told write wrote".split())
_REPORTED = r"\b(?:did|have|has) (?:\w+ ){1,2}(?:say|said|tell|told|mention(?:ed)?)\b"
_ASKS = r"\?|^\W*(?:wh\w+|how|am|is|are|do|does|did|can|have|has|tell|remind)\b"
_NOW = r"\b(?:current(?:ly)?|latest|most recent|nowadays|these days|at the moment)\b"
_PRESENT = (
    r"\b(?:am|is|are|do|does|have|has|can|will|should|now|still)(?:n?['’]t)?\b"
    r"|\b(?:wh(?:at|ere|o|en)|how)['’]?(?:s|re)\b|\bwho \w+s\b|^\W*(?:tell|remind) me\b"
)
_PAST = r"\b(?:did|was|were|had|happened)(?:n['’]t)?\b"
_EARLIER = r"\b(?:before|first|earlier|prior|ever|initially|back then|in the past)\b"
_OF_AN_EVENT = r"^\W*(?:(?:when|why|how long) )?(?:did|was|were)\b(?!.*\bagain\b)"
_FORMER = (
    r"\b(?:used to|did .{1,40}use to|(?:previous|former|original)(?:ly)?|(?:my|our|the|s) old)\b"
)
_FIRST_PERSON = {"{}['’]s": "my", "does {}": "do I", "is {}": "am I", "has {}": "have I", "{}": "I"}

# "former" asks how things were, or when and why they happened. None is for all else.
Tense = Literal["present", "former"] | None


@dataclass(frozen=True)
class Question:
    text: str
    unnamed: str  # without the speakers' names
    subject: str  # as the one whom it names would ask it
    words: list[str]
    speakers: list[str]
    spans: list[times.Span]
    has_topic: bool
    asks_when: bool
    tense: Tense

    @property
    def names_agent(self) -> bool:
        return any(map(is_agent, self.speakers))


def read_question(
    query: str, speakers: Iterable[str], today: date, language: str | None = None
) -> Question:
    spans, undated = times.named_spans(query, today)
    named = _named(undated, speakers)
    unnamed = _without(query, named.values())
    return Question(
        query,
        unnamed if content_words(unnamed) else query,
        in_first_person(query, list(named.values())),
        searched_words(query, language),
        list(named),
        spans,
        not _EMPTY_WORDS.issuperset(content_words(_without(undated, named.values()))),
        times.asks_when(query),
        _tense(query, any(span.last < today for span in spans)),
    )


def in_first_person(text: str, names: Sequence[str] = ()) -> str:
    """The topic network learnt from people who say "I" of themselves, and not "the user"."""
    person = f"(?:the )?{_pattern(names[0] if len(names) == 1 else 'user')}"
    for words, own in _FIRST_PERSON.items():
        text = re.sub(rf"\b{words.format(person)}", own, text, flags=re.I)
    return text


def _tense(query: str, names_past_days: bool) -> Tense:
    """Only English is read."""

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, told, re.I))

    told = re.sub(_REPORTED, "", query, flags=re.I)  # "What did I say my dose is?"
    is_past = has(_PAST) or names_past_days
    if names_past_days or has(_FORMER) or (has(_EARLIER) and (is_past or has(r"\bha(?:ve|s)\b"))):
        return "former"
    if has(_NOW) or (has(_ASKS) and has(_PRESENT) and not is_past):
        return "present"
    return "former" if has(_OF_AN_EVENT) else None


def searched_words(query: str, language: str | None = None) -> list[str]:
    spaced = word_index.JOINED_RUN.sub(" ", unicodedata.normalize("NFKC", query))
    words = [*content_words(spaced, language), *word_index.pieces(query)] or all_words(spaced)
    return list(dict.fromkeys(map(word_index.folded, words)))[:_MOST_WORDS]


def _named(query: str, speakers: Iterable[str]) -> dict[str, str]:
    """The speakers that the query names, each with the words that do: a first name will do."""
    lowered, whole, partly = query.lower(), {}, {}
    for speaker in speakers:
        first = speaker.partition(" ")[0]
        if first.lower() not in lowered:
            continue
        if _mentions(query, speaker):
            whole[speaker] = speaker
        elif first.isalpha() and _mentions(query, first):
            partly[speaker] = first
    taken = {speaker.partition(" ")[0] for speaker in whole}
    return whole | {speaker: first for speaker, first in partly.items() if first not in taken}


def _mentions(query: str, name: str) -> bool:
    if content_words(name):
        return bool(re.search(_pattern(name), query, re.I))
    # A name that is also a common word, like Will, needs its capital and can't open the query.
    return name[0].isupper() and bool(re.search(f" {_pattern(name)}", query))


def _without(query: str, names: Iterable[str]) -> str:
    for name in names:
        query = re.sub(f"{_pattern(name)}(?:['’]s)? ?", "", query, flags=re.I)
    return query


def _pattern(name: str) -> str:
    return (
        re.escape(name) if word_index.JOINED_RUN.match(name) else rf"(?<!\w){re.escape(name)}(?!\w)"
    )
