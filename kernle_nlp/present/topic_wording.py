"""Topics and points in words, for a terminal, a notebook and the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kernle_nlp.present.wording import (
    Link,
    Sentence,
    basis,
    counted,
    interval,
    label,
    listed,
    long_date,
    signed,
)

if TYPE_CHECKING:
    from kernle_nlp.analysis.topics.records import Mention, Point, Points, Topic
    from kernle_nlp.analysis.topics.tallies import Rating, Trend

_MOST_NAMED, _MOST_GROUPS = 3, 8
_SAID_IN_A_SURVEY = "Most complained of: ", "Most praised: "
_FELT_IN_A_DIARY = "Most often unpleasant: ", "Most often pleasant: "
_NO_TOPIC = "(other)"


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
            for n in largest[:_MOST_NAMED]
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
