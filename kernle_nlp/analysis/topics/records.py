"""What is found: topics and points, and the mentions behind them."""

import datetime as dt
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.statistics import Difference, Feeling, Sample, difference, differences
from kernle_nlp.analysis.topics.naming import telling_words
from kernle_nlp.formats.cells import as_plain

NEUTRAL_WITHIN = 0.1  # of zero; see benchmarks/topic_fit.py
_LEAST_FOR_A_CHANGE = 6
_LEADING_TAGS = 5
_TOPIC_KEYS = """name count valence low high people negative positive negative_trend negative_rating
positive_rating arousal words effect baseline against_rest change by_meaning left_out""".split()
_POINT_KEYS = "text count share people valence topic is_complaint trend rating".split()


def side_of(valence: float) -> int:
    """-1 for a complaint, 1 for praise, and 0 for neither."""
    return (valence >= NEUTRAL_WITHIN) - (valence <= -NEUTRAL_WITHIN)


@dataclass(frozen=True)
class Mention:
    """An entry's feeling toward a topic.

    `text` is the words that show it best, from `start` to `end` in the entry's text, and
    `probability` is how surely they speak of it. `id` is the memory's, the file's row number or the
    frame's index. `at` is None if the entry has no date.
    """

    id: Hashable
    at: dt.datetime | None
    text: str
    start: int
    end: int
    valence: float
    arousal: float
    tags: list[str]
    probability: float


@dataclass(frozen=True)
class Trend:
    """A change that is more than chance, in the share of the entries that say something.

    That was `before` until the day before `date`, and `after` from then on.
    """

    date: dt.date
    before: float
    after: float


@dataclass(frozen=True)
class Rating:
    """The `mean` rating of the `count` rated entries that say something, and that of the `others`.

    `low` and `high` bound a 95% interval for the first less the second. `sizes` has the
    number of entries, days or people on each side, as a `Difference` has.
    """

    count: int
    mean: float
    others: float
    low: float
    high: float
    beyond_chance: bool
    sizes: tuple[int, int]


@dataclass(frozen=True)
class Topic(Feeling):
    """The feeling toward one topic, over the `count` entries that speak of it.

    `mentions` has one for each of those entries. `valence` is None if there is none, and `low` and
    `high` bound its 95% interval. `tags` has the share of mentions with each emotion tag.
    `negative` and `positive` count entries; `negative_trend` is a change in the share of the first,
    and `negative_rating` and `positive_rating` are how each rated. `against_rest` compares the
    topic with `baseline`, the mood of the entries that don't speak of it. `groups` has the topic
    within each group, if they were asked for. `left_out` counts the entries in a language that no
    model reads.
    """

    name: str
    by_meaning: bool
    left_out: int
    against_rest: Difference | None = field(repr=False)
    mentions: list[Mention] = field(repr=False)
    trajectory: Trajectory = field(repr=False, compare=False)
    groups: dict[Hashable, "Topic"] = field(repr=False)
    negative: int
    positive: int
    baseline: float | None = field(repr=False)
    negative_trend: Trend | None = field(repr=False)
    negative_rating: Rating | None = field(repr=False)
    positive_rating: Rating | None = field(repr=False)
    valences: Sample = field(repr=False, compare=False)  # each mention's, by its entry's number

    @property
    def effect(self) -> str | None:
        """It "lifts" if it is pleasant and surely above the rest, and "weighs" if the opposite."""
        if not (self.against_rest and self.against_rest.beyond_chance and self.valence):
            return None
        signs = self.against_rest.difference, self.valence, self.positive - self.negative
        return "lifts" if min(signs) > 0 else "weighs" if max(signs) < 0 else None

    @cached_property
    def words(self) -> list[str]:
        """The commonest other words in its mentions."""
        languages = (self.valences.entries[number].language for number in self.valences)
        quoted = zip((mention.text for mention in self.mentions), languages, strict=True)
        return telling_words(self.name, list(quoted))

    @cached_property
    def change(self) -> Difference | None:
        """The later half of the dated mentions against the earlier. None if there are too few."""
        entries = self.trajectory.entries
        if len(entries) < _LEAST_FOR_A_CHANGE:
            return None
        middle = entries[len(entries) // 2].date
        later = self.trajectory.sample(entry for entry in entries if entry.date >= middle)
        earlier = self.trajectory.sample(entry for entry in entries if entry.date < middle)
        return difference(f"from {middle}", later, f"before {middle}", earlier)

    @cached_property
    def group_differences(self) -> list[Difference]:
        """Between each two of the groups."""
        return differences({value: topic.valences for value, topic in self.groups.items()})

    def best(self, count: int = 3) -> list[Mention]:
        """Positive mentions, the surest first. Without any, the best that `worst` leaves."""
        return self._quoted(1, count)

    def worst(self, count: int = 3) -> list[Mention]:
        """Negative mentions, the surest first. Without any, the worst that `best` leaves."""
        return self._quoted(-1, count)

    def to_dict(self, quotes: int = 3) -> dict[str, Any]:
        """The figures and the best and worst quotations, as JSON can hold them."""
        found = {name: getattr(self, name) for name in _TOPIC_KEYS}
        found["tags"] = dict(list(self.tags.items())[:_LEADING_TAGS])
        found |= {"best": self.best(quotes), "worst": self.worst(quotes)}
        found["speaker"] = self.valences.writers.speaker
        if self.groups:
            found["groups"] = [{"group": v, **t.to_dict(quotes)} for v, t in self.groups.items()]
            found["group_differences"] = self.group_differences
        return dict(as_plain(found))

    def _quoted(self, side: int, count: int) -> list[Mention]:
        if own := [m for m in self.mentions if side_of(m.valence) == side]:
            return _surest(own, count)
        taken = _surest((m for m in self.mentions if side_of(m.valence) == -side), count)
        ranked = sorted(self.mentions, key=lambda mention: mention.valence)[::-side]
        half = ranked[: (self.count + (side > 0)) // 2]
        return _distinct((mention for mention in half if mention not in taken), count)

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import topic_html

        return topic_html(self)


class Topics(list[Topic]):
    """A list of topics, which a notebook shows as a table. A diary's `people` are listed apart."""

    def __init__(self, topics: Iterable[Topic] = (), people: Iterable[Topic] = ()) -> None:
        super().__init__(topics)
        self.people = list(people)

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import topics_html

        return topics_html(self)


@dataclass(frozen=True)
class Point:
    """A complaint or a piece of praise in one writer's words, which `count` entries make.

    That is a `share` of all entries, by so many `people` if the writers are known. `mentions` has
    one for each of them, and `valence` is their mean. `topic` is the name of the topic that it
    falls under, if any. `groups` has the point within each group, if they were asked for.
    """

    text: str
    count: int
    valence: float | None
    topic: str | None
    is_complaint: bool
    share: float = field(repr=False)
    people: int | None = field(repr=False)
    mentions: list[Mention] = field(repr=False)
    trend: Trend | None = field(repr=False)
    rating: Rating | None = field(repr=False)
    groups: dict[Hashable, "Point"] = field(repr=False)
    valences: Sample = field(repr=False, compare=False)  # each mention's, by its entry's number

    def quotes(self, count: int = 3) -> list[Mention]:
        """The surest mentions, in other words than the point's own where there are any."""
        others = [m for m in self.mentions if self.text.casefold() not in m.text.casefold()]
        return _surest(others or self.mentions, count)

    def to_dict(self, quotes: int = 3) -> dict[str, Any]:
        """The figures and some quotations, as JSON can hold them."""
        found = {name: getattr(self, name) for name in _POINT_KEYS}
        found["quotes"] = self.quotes(quotes)
        if self.groups:
            found["groups"] = [
                {"group": value, "count": own.count, "share": own.share}
                for value, own in self.groups.items()
            ]
        return dict(as_plain(found))


class Points(list[Point]):
    """A list of points, which a notebook shows as a table.

    Of so many `entries`, the `uncovered` make none of them.
    """

    def __init__(
        self, points: Iterable[Point] = (), entries: int = 0, is_diary: bool = False
    ) -> None:
        super().__init__(points)
        self.entries, self.is_diary = entries, is_diary
        self.uncovered = entries - len({number for point in self for number in point.valences})

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import points_html

        return points_html(self)


def _surest(mentions: Iterable[Mention], count: int) -> list[Mention]:
    """Of those that are about as sure, the strongest feeling comes first."""
    ranked = sorted(mentions, key=lambda m: (-round(m.probability, 1), -abs(m.valence), m.text))
    return _distinct(ranked, count)


def _distinct(mentions: Iterable[Mention], count: int) -> list[Mention]:
    firsts: dict[str, Mention] = {}
    for mention in mentions:
        firsts.setdefault(mention.text.casefold().rstrip(".!"), mention)
    return [*firsts.values()][:count]
