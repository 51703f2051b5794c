"""The memories that speak of a topic that is to be forgotten."""

import re

from kernle_nlp.analysis.topics.reading import Reading
from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import Memory, is_agent, is_user, searched_text
from kernle_nlp.core.selection import Selection
from kernle_nlp.formats.codebook import checked_topic
from kernle_nlp.memory import roles
from kernle_nlp.memory.stack import Stack

# As people ask for it. The topic network would look for these words too, and find nothing.
_ALL_ABOUT = re.compile(
    r"^\s*(?:(?:please )?(?:forget|delete|erase) )?"
    r"(?:(?:everything|anything|all) (?:about|related to|to do with)|about) (?=\S)",
    re.I,
)
_MOST_SUGGESTED = 5


def speaking_of(stack: Stack, chosen: Selection, topic: str) -> list[str]:
    """The ids of the chosen memories that speak of it, of any kind and with any speaker.

    They are to be erased, so no shortlist may miss one, and nothing of the question is kept.
    """
    topic = checked_topic(_ALL_ABOUT.sub("", checks.text("the topic", topic)))
    entries = [
        Entry(m.id, searched_text(m), m.at, m.tags, language=m.emotion.language)
        for m in stack.newest(chosen)
    ]
    reading = Reading(entries, stack.detector, stack.progress)
    found = set(reading.toward([(topic,)], range(len(entries)))[0])
    if role := roles.role_in(topic, {entry.language for entry in entries}):
        # Who somebody is may have been told on another day than those that are chosen.
        told = stack.newest(Selection(where=chosen.where))
        texts = [entry.text for entry in entries]
        names, sure = role.names(_own_words(told), list(map(searched_text, told)))
        if sure:
            found |= {n for n, text in enumerate(texts) if roles.mentions(text, sure)}
        _suggest(topic, names, texts, found)
    return [entries[number].key for number in sorted(found)]


def _own_words(told: list[Memory]) -> list[str]:
    """Where several people speak, nothing says which of them asks about "my ex"."""
    people = {m.speaker for m in told if m.speaker and not is_agent(m.speaker)}
    own = people if len(people) == 1 else set(filter(is_user, people))
    return [searched_text(m) for m in told if not m.speaker or m.speaker in own]


def _suggest(topic: str, names: list[str], texts: list[str], found: set[int]) -> None:
    """In doubt nothing more is erased. The user is told what else to ask for."""
    names = names or [name for n in sorted(found) for name in roles.given_names(texts[n])]
    rest = "\n".join(text for number, text in enumerate(texts) if number not in found)
    left = [n for n in dict.fromkeys(names) if re.search(rf"\b{re.escape(n)}\b", rest)]
    if left:
        warn(
            f"other memories name {', '.join(left[:_MOST_SUGGESTED])}, and are left alone; if that "
            f"is who {topic!r} is, forget the name too, with `about=`"
        )
