"""Ask a collection about a topic, or for its topics or points, and gather the answers."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from kernle_nlp.analysis.statistics import Feeling, Sample, difference
from kernle_nlp.analysis.topics.records import (
    Mention,
    Point,
    Points,
    Rating,
    Topic,
    Topics,
    Trend,
    side_of,
)
from kernle_nlp.analysis.writers import shared_row
from kernle_nlp.core.entry import Entry
from kernle_nlp.formats.codebook import Codebook

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection, Groups
    from kernle_nlp.analysis.topics.hearing import Heard
    from kernle_nlp.analysis.topics.points import Made

Toward = Mapping[int, "Heard"]  # by the number of each entry that speaks of it

_TOPICS_OVER_POINTS = 12  # as many as `topics` lists
# By chance, the best of all the days that leave this share on each side passes the score once in a
# hundred times, and passes once in twenty as the best of so many tests would (Andrews 1993).
_LEAST_SIDE, _LEAST_SCORE, _COMPARISONS = 0.15, 3.5, 17
_LEAST_ENTRIES_A_SIDE = 5


def topics_in(entries: Collection, named: Codebook, groups: Groups) -> list[Topic]:
    return [_topic(entries, name, toward, groups) for name, toward in heard_on(entries, named)]


def heard_on(entries: Collection, named: Codebook) -> list[tuple[str, Toward]]:
    heard = entries.origin.reading.toward(list(named.values()), entries.numbered)
    return list(zip(named, heard, strict=True))


def _topic(entries: Collection, name: str, toward: Toward, groups: Groups) -> Topic:
    mentions, valences = _mentions(entries, toward)
    listed = list(mentions.values())
    feeling = Feeling.of(valences, [m.arousal for m in listed], [m.tags for m in listed])
    negative, positive = (
        {number for number, valence in valences.items() if side_of(valence) == side}
        for side in (-1, 1)
    )
    rest = entries.sample({n: v for n, v in entries.valences.items() if n not in mentions})
    return Topic(
        **vars(feeling),
        name=name,
        by_meaning=True,
        left_out=entries.left_out,
        against_rest=difference(name, valences, "the rest", rest),
        mentions=listed,
        trajectory=entries.traced(quoted(entries, toward), "day", name),
        groups={value: _topic(group, name, toward, {}) for value, group in groups.items()},
        negative=len(negative),
        positive=len(positive),
        baseline=rest.valence if rest else None,
        negative_trend=trend_of(entries, negative),
        negative_rating=rating_of(entries, negative),
        positive_rating=rating_of(entries, positive),
        valences=valences,
    )


def named_in(entries: Collection, limit: int) -> tuple[Codebook, Codebook]:
    """The topics and the people: all of the user's own, or else the best of those found."""
    if not limit or entries.origin.codebook:
        return entries.origin.codebook if limit else {}, {}
    topics, people = entries.discovery.names(limit)
    return {name: (name,) for name in topics}, {name: (name,) for name in people}


def topics_of(entries: Collection, limit: int, groups: Groups) -> Topics:
    named, people = named_in(entries, limit)
    found = topics_in(entries, {**named, **people}, groups)
    found.sort(key=lambda topic: (-topic.count, topic.name))
    return Topics((t for t in found if t.name in named), (t for t in found if t.name in people))


def points_of(entries: Collection, limit: int, groups: Groups, anonymous: bool = False) -> Points:
    """If they are to be `anonymous`, none stands under a person."""
    from kernle_nlp.analysis.topics.points import points_made, topics_over

    made = points_made(entries, limit) if limit else []
    topics, people = named_in(entries, _TOPICS_OVER_POINTS if made else 0)
    over = topics_over(
        made, topics if anonymous else {**topics, **people}, entries.origin.reading.reader
    )
    found = (_point(entries, *pair, groups) for pair in zip(made, over, strict=True))
    return Points(found, len(entries), entries.is_diary)


def _point(entries: Collection, made: Made, topic: str | None, groups: Groups) -> Point:
    mentions, valences = _mentions(entries, made.by)
    feeling = Feeling.of(valences, [], [])
    return Point(
        text=made.text,
        count=feeling.count,
        valence=feeling.valence,
        topic=topic,
        is_complaint=made.side < 0,
        share=round(feeling.count / max(1, len(entries)), 3),
        people=feeling.people,
        mentions=list(mentions.values()),
        trend=trend_of(entries, mentions),
        rating=rating_of(entries, mentions),
        groups={value: _point(group, made, topic, {}) for value, group in groups.items()},
        valences=valences,
    )


def _mentions(entries: Collection, toward: Toward) -> tuple[dict[int, Mention], Sample]:
    found = {}
    for number, entry in entries.numbered.items():
        if heard := toward.get(number):
            start, end, probability, valence, arousal, tags, _ = heard
            at, words = entry.moment if entry.at else None, entry.text[start:end]
            found[number] = Mention(
                entry.id, at, words, start, end, valence, arousal, [*tags], probability
            )
    return found, entries.sample({number: mention.valence for number, mention in found.items()})


def quoted(entries: Collection, toward: Toward) -> Iterator[Entry]:
    """Each entry that speaks of a topic, cut to those words and with its feeling toward that."""
    for number, entry in entries.numbered.items():
        if h := toward.get(number):
            words, tags = entry.text[h.start : h.end], [*h.tags]
            yield replace(entry, text=words, valence=h.valence, arousal=h.arousal, emotions=tags)


def trend_of(entries: Collection, saying: Container[int]) -> Trend | None:
    dated = entries.in_time
    least = max(_LEAST_ENTRIES_A_SIDE, _LEAST_SIDE * len(dated))
    cuts = np.flatnonzero(np.diff([day.toordinal() for day, _ in dated])) + 1
    cuts = cuts[(cuts >= least) & (len(dated) - cuts >= least)]
    says = np.array([number in saying for _, number in dated], float)
    if not (len(cuts) and says.std()):
        return None
    surplus = np.cumsum(says - says.mean())[cuts - 1]
    scores = np.abs(surplus) / np.sqrt(cuts * (1 - cuts / len(dated))) / says.std()
    if scores.max() < _LEAST_SCORE:
        return None
    cut = int(cuts[scores.argmax()])
    before, after = (
        entries.sample({number: float(number in saying) for _, number in side})
        for side in (dated[:cut], dated[cut:])
    )
    # Unlike the score, this test allows for many entries by one person.
    change = difference("after", after, "before", before, _COMPARISONS)
    if not (change and change.beyond_chance):
        return None
    return Trend(dated[cut][0], *(round(fmean(side.values()), 3) for side in (before, after)))


def rating_of(entries: Collection, saying: Container[int]) -> Rating | None:
    """None unless there are rated entries on both sides."""
    every = entries.origin.ratings
    rated = {n: shared_row(entries.numbered[n]) for n in entries.numbered if n in every}
    these = {n: every[n] for n in rated if n in saying}
    # A row has one rating, so its answers to other questions are none of the others'.
    rows = {rated[n] for n in these} - {None}
    others = {n: every[n] for n, row in rated.items() if n not in these and row not in rows}
    if not (these and others):
        return None
    # The tests expect the scale of valence, which is 2 wide.
    values = [*these.values(), *others.values()]
    unit = (max(values) - min(values)) / 2 or 1
    first, second = (
        entries.sample({n: value / unit for n, value in side.items()}) for side in (these, others)
    )
    gap = difference("these", first, "others", second)
    assert gap
    figures = first.mean().value, second.mean().value, gap.low, gap.high
    mean, of_others, low, high = (round(figure * unit, 2) for figure in figures)
    return Rating(len(these), mean, of_others, low, high, gap.beyond_chance, gap.sizes)
