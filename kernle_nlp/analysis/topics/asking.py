"""Ask a collection about a topic, or for its topics or points, and gather the answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING

from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.statistics import Feeling, difference
from kernle_nlp.analysis.topics.hearing import Heard
from kernle_nlp.analysis.topics.naming import Candidate, people_named, things_named
from kernle_nlp.analysis.topics.points import Made, points_made, topics_over
from kernle_nlp.analysis.topics.records import Mention, Point, Points, Topic, Topics, side_of
from kernle_nlp.analysis.topics.tallies import rating_of, trend_of
from kernle_nlp.formats.codebook import Codebook, phrases_for
from kernle_nlp.text.words import words_in_order

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection, Groups


Toward = Mapping[int, Heard]  # by the number of each entry that speaks of it

_TOPICS_OVER_POINTS = 12  # as many as `topics` lists

_LEAST_ENTRIES, _LEAST_SHARE = 2, 0.005
_TRIED_TOGETHER, _TRIED_FOR_EACH = 24, 4
_TRIED_ON, _TRIED_ON_ITS_OWN = 250, 8  # entries: the sample's first, and some that name each
_MOST_OVERLAP = 0.6
SURE = 0.85  # the median probability of a topic's mentions; see benchmarks/topic_fit.py
# What this share of the entries speak of, while under one in so many of them names it, is only
# their setting, as the restaurant is in its reviews.
_SETTING, _SELDOM = 0.5, 3


def find(entries: Collection, topic: str) -> tuple[str, Toward]:
    """Its name, and the feelings toward it."""
    name, phrases = phrases_for(topic, entries.origin.codebook)
    return name, entries.origin.reading.toward([phrases], entries.numbered)[0]


def read_together(entries: Collection, topics: Iterable[str]) -> None:
    """Before asking for several, since one more topic costs a text far less than the first."""
    phrases = [phrases_for(topic, entries.origin.codebook)[1] for topic in topics]
    entries.origin.reading.toward(phrases, entries.numbered)


def topic_of(entries: Collection, name: str, toward: Toward, groups: Groups) -> Topic:
    mentions = _mentions(entries, toward)
    valences = entries.sample({number: mention.valence for number, mention in mentions.items()})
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
        trajectory=_traced(entries, mentions, "day", name),
        groups={value: topic_of(group, name, toward, {}) for value, group in groups.items()},
        negative=len(negative),
        positive=len(positive),
        baseline=round(rest.mean().value, 3) if rest else None,
        negative_trend=trend_of(entries, negative),
        negative_rating=rating_of(entries, negative),
        positive_rating=rating_of(entries, positive),
        _valences=valences,
    )


def trajectory_of(entries: Collection, name: str, toward: Toward, period: str) -> Trajectory:
    return _traced(entries, _mentions(entries, toward), period, name)


def codebook_for(entries: Collection, limit: int) -> tuple[Codebook, Codebook]:
    """The topics and the people: all of the user's own, or else the best of those found."""
    if not limit or entries.origin.codebook:
        return entries.origin.codebook if limit else {}, {}
    topics, people = entries.discovery.names(limit)
    return {name: (name,) for name in topics}, {name: (name,) for name in people}


def topics_of(entries: Collection, limit: int, groups: Groups) -> Topics:
    named, people = codebook_for(entries, limit)
    wanted = {**named, **people}
    heard = entries.origin.reading.toward(list(wanted.values()), entries.numbered)
    found = [topic_of(entries, *pair, groups) for pair in zip(wanted, heard, strict=True)]
    found.sort(key=lambda topic: (-topic.count, topic.name))
    return Topics((t for t in found if t.name in named), (t for t in found if t.name in people))


def points_of(entries: Collection, limit: int, groups: Groups) -> Points:
    made = points_made(entries, limit) if limit else []
    topics, people = codebook_for(entries, _TOPICS_OVER_POINTS if made else 0)
    over = topics_over(made, {**topics, **people}, entries.origin.reading.reader)
    found = (_point(entries, *pair, groups) for pair in zip(made, over, strict=True))
    return Points(found, len(entries), entries.is_diary)


def _point(entries: Collection, made: Made, topic: str | None, groups: Groups) -> Point:
    mentions = _mentions(entries, made.by)
    valences = entries.sample({number: mention.valence for number, mention in mentions.items()})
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
        _valences=valences,
    )


def _mentions(entries: Collection, toward: Toward) -> dict[int, Mention]:
    found = {}
    for number, entry in entries.numbered.items():
        if heard := toward.get(number):
            start, end, probability, valence, arousal, tags, _ = heard
            at, words = entry.moment if entry.at else None, entry.text[start:end]
            found[number] = Mention(
                entry.id, at, words, start, end, valence, arousal, [*tags], probability
            )
    return found


def _traced(
    entries: Collection, mentions: Mapping[int, Mention], period: str, topic: str
) -> Trajectory:
    numbered = entries.numbered
    quoted = (
        replace(numbered[n], text=m.text, valence=m.valence, arousal=m.arousal, emotions=m.tags)
        for n, m in mentions.items()
        if m.at
    )
    return Trajectory(
        quoted, period, entries.origin.epochs, left_out=entries.left_out, topic=topic,
        writers=entries.writers,
    )  # fmt: skip


class Discovery:
    """The things that are most often named, less those that only repeat an earlier one."""

    def __init__(self, entries: Collection) -> None:
        self._reading = entries.origin.reading
        self._numbers = self._reading.sample(entries.numbered)
        self._least = max(_LEAST_ENTRIES, _LEAST_SHARE * len(self._numbers))
        own = [entries.numbered[number] for number in self._numbers]
        things = self._reading.things(self._numbers)
        self._things = things_named(own, things)
        self._people = people_named(own, things, entries.is_of_many)

    def names(self, limit: int) -> tuple[list[str], list[str]]:
        """Up to so many topics, and as many people."""
        people = [each for each in self._people if len(each.entries) >= self._least]
        own = {word for each in people for word in words_in_order(each.name)}
        things = (each for each in self._things if not own.issuperset(words_in_order(each.name)))
        return self._distinct(things, limit, SURE), self._distinct(people, limit, 0)

    def _distinct(self, candidates: Iterable[Candidate], limit: int, sure: float) -> list[str]:
        """The model finds a loose name everywhere, and doubtfully: so it must be `sure`."""
        named = [each for each in candidates if len(each.entries) >= _LEAST_ENTRIES]
        named = named[: max(_TRIED_TOGETHER, _TRIED_FOR_EACH * limit)]
        kept = list[str]()
        for first in range(0, len(named), _TRIED_TOGETHER):
            tried = named[first : first + _TRIED_TOGETHER]
            rows = set(range(min(len(self._numbers), _TRIED_ON)))
            rows.update(row for each in tried for row in list(each.entries)[:_TRIED_ON_ITS_OWN])
            names = [*kept, *(each.name for each in tried)]
            numbers = [self._numbers[row] for row in sorted(rows)]
            answers = self._reading.toward([(name,) for name in names], numbers)
            heard = dict(zip(names, answers, strict=True))
            for each in tried:
                toward = heard[each.name]
                repeats = any(_lies_within(toward, heard[name]) for name in kept)
                is_topic = self._is_topic(each, toward, rows) and not repeats
                if is_topic and median(own.probability for own in toward.values()) >= sure:
                    kept.append(each.name)
                if len(kept) == limit:
                    return kept
        return kept

    def _is_topic(self, candidate: Candidate, toward: Toward, rows: set[int]) -> bool:
        """`toward` is of those rows of the sample."""
        naming = len(rows.intersection(candidate.entries))
        is_setting = len(toward) > max(_SETTING * len(rows), _SELDOM * naming)
        felt = sum(side_of(heard.valence) != 0 for heard in toward.values())
        is_common = max(len(toward), len(candidate.entries)) >= self._least
        return is_common and felt >= _LEAST_ENTRIES and not is_setting


def _lies_within(toward: Toward, other: Toward) -> bool:
    """Whether its quotations are mostly the other's."""
    own, others = (
        {(number, place) for number, heard in each.items() for place in heard.places}
        for each in (toward, other)
    )
    return len(own & others) > _MOST_OVERLAP * len(own)
