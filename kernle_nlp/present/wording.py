"""The words that a terminal, a notebook and the report share. `findings.py` tells a trajectory."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from kernle_nlp.analysis.statistics import MOST_COMPARED, Difference, Feeling
from kernle_nlp.core.selection import field_text

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.topics.records import Mention, Point, Points, Rating, Topic, Trend

MOST_NAMED = 3
_MOST_DIFFERENCES, _MOST_GROUPS = 6, 8
_SAID_IN_A_SURVEY = "Most complained of: ", "Most praised: "
_FELT_IN_A_DIARY = "Most often unpleasant: ", "Most often pleasant: "
_NO_TOPIC = "(other)"
_MEMORY_ID = re.compile(r"[0-9a-f]{8}[0-9a-f-]{24,28}")


@dataclass(frozen=True)
class Link:
    """Words that stand for some entries. `query` picks them, with the keys of the report's page."""

    text: str
    query: Mapping[str, object]

    def __str__(self) -> str:
        return self.text


Sentence = list[str | Link]


def plain(sentence: Sentence) -> str:
    return "".join(map(str, sentence))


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


def gap(found: Difference, named: Callable[[Any], str | Link] = label) -> Sentence:
    """As in "Support is 0.96 above Warehouse (+0.41 to +1.51)"."""
    above, below, low, high = found.first, found.second, found.low, found.high
    if is_turned := found.difference < 0:
        above, below, low, high = below, above, -high, -low
    size = round(abs(found.difference), 2)
    stands = f"{size:.2f} above" if size else "level with"
    figures = f" ({low:+z.2f} to {high:+z.2f}{basis(found, is_turned)})"
    return [named(above), f" is {stands} ", named(below), figures]


def compared(
    differences: Sequence[Difference], named: Callable[[Any], str | Link] = label, of: str = ""
) -> list[Sentence]:
    """Of many pairs, only the largest of those that are more than chance."""
    sure = sure_ones(differences)
    if len(differences) == 1 and not sure:
        return [[*gap(differences[0], named), ": this could be chance."]]
    sentences = [[*gap(each, named), ": more than chance."] for each in sure[:_MOST_DIFFERENCES]]
    if more := len(sure) - len(sentences):
        others = counted(more, "smaller difference is", "smaller differences are")
        sentences.append([f"{others} more than chance too."])
    if len(sure) < len(differences):
        sentences.append([f"No {'other ' * bool(sure)}difference{of} is more than chance."])
    return sentences


def difference_sentences(differences: Sequence[Difference]) -> list[str]:
    return list(map(plain, compared(differences)))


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


def summary(topics: Sequence[Topic], is_diary: bool) -> Sentence:
    """The largest complaints, and then the most praise. A diarist's worry is no complaint."""
    sentence: Sentence = []
    openings = _FELT_IN_A_DIARY if is_diary else _SAID_IN_A_SURVEY
    for opening, side in zip(openings, ("negative", "positive"), strict=True):
        counts = {n: getattr(topic, side) for n, topic in enumerate(topics)}
        largest = [n for n in sorted(counts, key=lambda n: -counts[n]) if counts[n] > 1]
        named: list[Sentence] = [
            [
                Link(topics[n].name, {"topic": n}),
                f" ({counts[n]:,}{' entries' * (n == largest[0])})",
            ]
            for n in largest[:MOST_NAMED]
        ]
        if named:
            sentence += [" " * bool(sentence) + opening, *listed(named), "."]
    return sentence


def quotations(topic: Topic, count: int) -> dict[str, list[Mention]]:
    """Under headings that are true of them, the larger side first."""
    found = {
        "Negative": topic.worst(count) if topic.negative else [],
        "Positive": topic.best(count) if topic.positive else [],
    }
    if not (topic.negative or topic.positive):
        return {"Neutral": sorted(topic.mentions, key=lambda m: -m.probability)[:count]}
    return dict(reversed(found.items())) if topic.positive > topic.negative else found


def topic_notes(topic: Topic) -> list[str]:
    notes = complaint_notes(topic)
    if topic.against_rest and topic.against_rest.beyond_chance and topic.baseline is not None:
        way = "above" if topic.against_rest.difference > 0 else "below"
        notes.append(f"It lies {way} the mood of the other entries ({signed(topic.baseline)}).")
    if change := topic.change:
        size = f"{change.difference:+z.2f} ({interval(change)}{basis(change)})"
        way = "better" if change.difference > 0 else "worse"
        notes.append(
            f"It got {way}: mentions {change.first} differ from the earlier by {size}."
            if change.beyond_chance
            else f"No clear change: the later mentions differ from the earlier by {size}."
        )
    return notes


def complaint_notes(topic: Topic) -> list[str]:
    notes = [_trend("Negative mentions", topic.negative_trend)] if topic.negative_trend else []
    ratings = {"complain of it": topic.negative_rating, "praise it": topic.positive_rating}
    return notes + [_rated(who, rating) for who, rating in ratings.items() if rating]


def point_notes(point: Point) -> list[str]:
    notes = []
    if groups := sorted(point.groups.items(), key=lambda pair: (-pair[1].share, -pair[1].count)):
        shown = [f"{label(v)} {own.count:,} ({own.share:.0%})" for v, own in groups if own.count]
        more = len(shown) - _MOST_GROUPS
        notes.append(", ".join(shown[:_MOST_GROUPS] + [f"and {more:,} more"] * (more > 0)))
    if point.trend:
        notes.append(_trend("It", point.trend))
    return [*notes, _rated("say it", point.rating)] if point.rating else notes


def voices(point: Point) -> str:
    """As in "27", or "9 people, in 27 entries"."""
    if point.people in (None, point.count) or point.valences.writers.unit != "people":
        return f"{point.count:,}"
    return f"{counted(point.people or 0, 'person', 'people')}, in {point.count:,} entries"


def sides(points: Sequence[Point], is_diary: bool) -> dict[str, list[Point]]:
    bad, good = ("Unpleasant", "Pleasant") if is_diary else ("Complaints", "Praise")
    found = {
        bad: [p for p in points if p.is_complaint],
        good: [p for p in points if not p.is_complaint],
    }
    return {heading: own for heading, own in found.items() if own}


def by_topic(points: Sequence[Point]) -> dict[str, list[Point]]:
    """The topic of the commonest point comes first, and points without one last."""
    names = sorted(dict.fromkeys(point.topic for point in points), key=lambda name: name is None)
    return {name or _NO_TOPIC: [p for p in points if p.topic == name] for name in names}


def coverage(points: Points) -> str:
    if not points:
        return f"No point is made more than once in {counted(points.entries, 'entry', 'entries')}."
    makes = "makes" if points.uncovered == 1 else "make"
    return f"{points.uncovered:,} of {points.entries:,} entries {makes} none of these points."


def _trend(subject: str, trend: Trend) -> str:
    way = "rose" if trend.after > trend.before else "fell"
    shares = f"from {trend.before:.0%} to {trend.after:.0%} of entries"
    return f"{subject} {way} {shares}, around {long_date(trend.date)}."


def _rated(who: str, rating: Rating) -> str:
    doubt = "" if rating.beyond_chance else ": this could be chance"
    return f"Those who {who} give {rating.mean:.1f}, and the others {rating.others:.1f}{doubt}."
