"""The words that a terminal, a notebook and the report share. `findings.py` tells a trajectory."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from kernle_nlp.analysis.statistics import MOST_COMPARED, Difference, Feeling
from kernle_nlp.core.selection import field_text

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.topics.records import Mention

MOST_DIFFERENCES = 6
_MEMORY_ID = re.compile(r"[0-9a-f]{8}[0-9a-f-]{24,28}")


@dataclass(frozen=True)
class Link:
    """Words that stand for some entries. `query` picks them, with the keys of the report's page."""

    text: str
    query: Mapping[str, object]

    def __str__(self) -> str:
        return self.text


Sentence = list[str | Link]


def long_date(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def signed(value: float) -> str:
    return f"{round(value, 2) or 0:+.2f}"  # never "-0.00"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Sequence[Sequence[str | Link]]) -> Sentence:
    sentence: Sentence = []
    for number, item in enumerate(items, 1):
        sentence += ["" if number == 1 else " and " if number == len(items) else ", ", *item]
    return sentence


def label(value: Hashable) -> str:
    """Of a group."""
    if value is None:
        return "(none)"
    return str(field_text(value) if isinstance(value, float) else value)


def short_id(mention: Mention) -> str:
    """A memory's id is cut to its start, which every command accepts. A row's stays whole."""
    id = str(mention.id)
    return id[:8] if _MEMORY_ID.fullmatch(id) else id


def interval(of: Feeling | Difference) -> str:
    return "" if of.low is None else f"{of.low:+z.2f} to {of.high:+z.2f}"


def basis(found: Difference, is_turned: bool = False) -> str:
    """What a test rests on, as in "; 35 and 36 people", unless that is the entries."""
    first, second = found.sizes[::-1] if is_turned else found.sizes
    if found.paired:
        return f"; within the {first:,} people who are in both"
    return "" if found.unit == "entries" else f"; {first:,} and {second:,} {found.unit}"


def sure_ones(differences: Sequence[Difference]) -> list[Difference]:
    """Those that are more than chance, the largest first."""
    sure = [each for each in differences if each.beyond_chance]
    return sorted(sure, key=lambda each: -abs(each.difference))


def difference_sentences(differences: Sequence[Difference]) -> list[str]:
    """Of many pairs, only the largest of those that are more than chance."""
    if len(differences) == 1:
        return [_difference_sentence(differences[0])]
    sure = sure_ones(differences)
    sentences = list(map(_difference_sentence, sure[:MOST_DIFFERENCES]))
    if more := len(sure) - len(sentences):
        others = "1 smaller difference is" if more == 1 else f"{more} smaller differences are"
        sentences.append(f"{others} more than chance too.")
    if len(sure) < len(differences):
        sentences.append(f"No {'other ' * bool(sure)}difference is more than chance.")
    return sentences


def tested_notes(groups: int) -> list[str]:
    note = f"Of the {groups:,} groups, only the {MOST_COMPARED} largest were tested."
    return [note] * (groups > MOST_COMPARED)


def unanswered(collection: Collection) -> str:
    """As in "3 blanks and 1 non-answer"; empty if there are none."""
    blanks = sum(not entry.text.strip() for entry in collection.unanswered)
    counts = {"blank": blanks, "non-answer": len(collection.unanswered) - blanks}
    return " and ".join(counted(count, kind) for kind, count in counts.items() if count)


def unanswered_notes(collection: Collection) -> list[str]:
    are = "is" if len(collection.unanswered) == 1 else "are"
    note = f"{unanswered(collection)} {are} counted apart, and in no mean or topic."
    return [note] if collection.unanswered else []


def speaker_notes(speaker: str | None) -> list[str]:
    return [f"This is the {speaker}'s mood: the assistant's turns are left out."] if speaker else []


def why_empty(collection: Collection) -> str:
    origin = collection.origin
    owner, chosen = f"stack {origin.name!r}" if origin.is_stack else origin.name, origin.chosen
    if collection.left_out:
        return f"no model reads the language of the entries of {owner}"
    if apart := unanswered(collection):
        return f"{owner} has only {apart}" + " in that selection" * bool(chosen)
    if chosen:
        is_dated = chosen.since or chosen.until
        scope = "on those dates; widen them" if is_dated else "in that selection; widen it"
        return f"{owner} has no entries with a mood {scope}"
    if not origin.is_stack:
        return f"{owner} has no entries with text"
    return (
        f"{owner} has no entries with a mood yet; "
        "add a journal with `import_file()`, or choose a stack with `stack_id=`"
    )


def mood_notes(speaker: str | None, left_out: int) -> list[str]:
    """What a mean leaves out."""
    entries = "1 entry is" if left_out == 1 else f"{left_out:,} entries are"
    unread = f"{entries} left out: no model reads the language."
    return speaker_notes(speaker) + [unread] * bool(left_out)


def caveats(entries: Collection) -> list[str]:
    return mood_notes(entries.writers.speaker, entries.left_out) + unanswered_notes(entries)


def _difference_sentence(found: Difference) -> str:
    above, below, low, high = found.first, found.second, found.low, found.high
    if found.difference < 0:
        above, below, low, high = below, above, -high, -low
    verdict = "more than chance" if found.beyond_chance else "this could be chance"
    gap = round(abs(found.difference), 2)
    stands = f"{gap:.2f} above" if gap else "level with"
    figures = f"{low:+z.2f} to {high:+z.2f}{basis(found, is_turned=found.difference < 0)}"
    return f"{label(above)} is {stands} {label(below)} ({figures}): {verdict}."
