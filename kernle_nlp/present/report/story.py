"""All that a report tells, gathered before any of it is put into words or drawn."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property

from kernle_nlp.analysis.collection import Collection
from kernle_nlp.analysis.mood.shifts import Shift
from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.statistics import Difference, Sample, differences
from kernle_nlp.analysis.topics.asking import points_of
from kernle_nlp.analysis.topics.records import Mention, Points, Topic
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import BUILT_IN_FIELDS, Epoch, SelfNarrative
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.present.report.privacy import Disclosure, disclose

_LEAST_DAYS_CHARTED = 3
_MOST_POINTS = 20


@dataclass(frozen=True)
class Group:
    """Unless it `is_quoted`, the page must not say which entries are its own: it has no `places`.

    `toward` has its feeling toward each topic, or nothing where too few speak of it to tell.
    """

    name: str
    collection: Collection
    is_quoted: bool
    places: list[int]
    shifts: list[Shift]
    toward: list[Sample]

    @cached_property
    def valence(self) -> float | None:
        return self.collection.overall().valence


@dataclass(frozen=True)
class Story:
    """`entries` are in order of time, the undated last, and include those that no model reads.

    Differences are between groups, which they name by their place in `groups`. With `in_order`, it
    is a conversation too short for a chart of days, and is charted from first message to last.
    """

    title: str
    disclosure: Disclosure
    entries: list[Entry]
    numbered: dict[int, int]  # the place there of each entry, by its number in the collection
    trajectory: Trajectory
    span: tuple[date, date] | None  # of the true dates, if the entries have a course in time
    narratives: Sequence[SelfNarrative]
    topics: list[Topic]
    asked: int  # how many of the topics the user named; they come first
    seeks_topics: bool
    points: Points
    by: str | None
    groups: list[Group]
    in_order: bool
    outdated: bool = False  # some emotions were detected by an earlier model
    text: bool = True

    @property
    def collection(self) -> Collection:
        return self.disclosure.collection

    @property
    def has_days(self) -> bool:
        """Whether there are days to compare, and not just one, or dates that stand for weeks."""
        return self.span is not None and self.disclosure.grain == "day"

    @property
    def is_diary(self) -> bool:
        """Its mood over time is told first; of others, what is said."""
        return self.collection.is_diary and not self.disclosure.is_of_many

    @cached_property
    def differences(self) -> list[Difference]:
        return differences({n: group.collection.valences for n, group in enumerate(self.groups)})

    @cached_property
    def topic_differences(self) -> list[list[Difference]]:
        return [
            differences({n: group.toward[topic] for n, group in enumerate(self.groups)})
            for topic in range(len(self.topics))
        ]

    @cached_property
    def _places(self) -> dict[int, int]:
        return _places(self.entries)

    def place(self, entry: Entry) -> int:
        """Where an entry of the trajectory stands among `entries`."""
        return self._places[id(entry)]


def story_of(
    whole: Collection, by: str | None, about: Sequence[str], most_topics: int,
    min_group: int | None, period: str | None,
) -> Story:  # fmt: skip
    disclosure = disclose(whole, by, min_group, period)
    collection = disclosure.collection
    asked = (
        {topic.name.casefold(): topic for topic in collection.about_each(about)} if about else {}
    )
    found = collection.topics(most_topics)
    unasked = [*found, *([] if disclosure.is_guarded else found.people)]
    topics = [*asked.values(), *(topic for topic in unasked if topic.name.casefold() not in asked)]
    topics = [
        replace(
            topic,
            negative_rating=disclosure.told(topic.negative_rating),
            positive_rating=disclosure.told(topic.positive_rating),
        )
        for topic in topics
    ]
    in_time = [*collection.entries, *collection.unread]
    in_time.sort(key=_place_by_chance if disclosure.is_guarded else _place_in_time)
    places = _places(in_time)
    trajectory = _trajectory(in_time, _own_epochs(collection), collection)
    dates = [entry.date for entry in whole.entries if entry.at]
    spoken = sum(entry.speaker is not None for entry in collection.entries)

    def group(name: str, part: Collection) -> Group:
        toward = [{n: t.valences[n] for n in part.numbered if n in t.valences} for t in topics]
        told = [part.sample(each if disclosure.may_tell(name, each) else {}) for each in toward]
        if not disclosure.is_quoted(name):
            return Group(name, part, False, [], [], told)
        held = [places[id(entry)] for entry in (*part.entries, *part.unread)]
        return Group(name, part, True, held, part.trajectory().shifts, told)

    groups = [group(name, part) for name, part in disclosure.groups.items()]
    return Story(
        title=collection.name,
        disclosure=disclosure,
        entries=in_time,
        numbered={
            n: places[id(e)] for n, e in zip(collection.numbered, collection.entries, strict=True)
        },
        trajectory=trajectory,
        span=(min(dates), max(dates)) if len(trajectory.days) > 1 else None,
        narratives=collection.origin.narratives(),
        topics=topics,
        asked=len(asked),
        seeks_topics=bool(about or most_topics),
        points=_points(disclosure) if most_topics else Points(),
        by=by,
        groups=sorted(groups, key=lambda group: -len(group.collection)),
        in_order=spoken > 1 and len(trajectory.days) < _LEAST_DAYS_CHARTED,
        outdated=collection.origin.is_outdated(),
    )


def _points(disclosure: Disclosure) -> Points:
    """A point opens to its quotations, so it is counted only in groups that may be quoted."""
    collection = disclosure.collection
    quoted = {name: part for name, part in disclosure.groups.items() if disclosure.is_quoted(name)}
    found = points_of(collection, _MOST_POINTS, quoted, disclosure.is_guarded)
    return Points((replace(p, rating=disclosure.told(p.rating)) for p in found), len(collection))


def _trajectory(entries: list[Entry], epochs: list[Epoch], collection: Collection) -> Trajectory:
    dated = (entry for entry in entries if entry.at and entry.is_felt)
    return Trajectory(dated, "day", epochs, writers=collection.writers)


def _own_epochs(collection: Collection) -> list[Epoch]:
    """Someone who shares a few months, or one speaker, has not chosen to share the rest."""
    chosen = collection.origin.chosen
    return [
        epoch
        for epoch in collection.origin.epochs
        if (chosen.is_by_dates and chosen.holds_time(epoch.started_at))
        or any(entry.at and epoch.holds(entry.moment) for entry in collection.entries)
    ]


def wordless(story: Story) -> Story:
    """Without all that anyone typed. Turns and associations are found anew, so they name none.

    Groups are numbered by their mood, which the page shows anyway: an order by size or by name
    would tell who they are.
    """
    entries = [
        replace(e, text="", labels=[], speaker=None, emotions=_our_tags(e.emotions))
        for e in story.entries
    ]
    epochs = [replace(e, name=f"Epoch {e.epoch_number}") for e in story.trajectory.epochs]
    groups = sorted(story.groups, key=lambda group: (-(group.valence or 0), _digest(group.name)))
    return replace(
        story,
        text=False,
        title="",
        entries=entries,
        trajectory=_trajectory(entries, epochs, story.collection),
        narratives=[replace(narrative, content="") for narrative in story.narratives],
        topics=[
            replace(topic, name=f"Topic {number}", mentions=list(map(_unquoted, topic.mentions)))
            for number, topic in enumerate(story.topics, 1)
        ],
        points=Points(),
        by=story.by if story.by in (None, *BUILT_IN_FIELDS) else "group",
        groups=[replace(group, name=f"Group {n}") for n, group in enumerate(groups, 1)],
    )


def _place_in_time(entry: Entry) -> tuple[datetime, int]:
    """By the writer's own clock, as in a trajectory, and then by the number of a file's row."""
    at = entry.moment.replace(tzinfo=None) if entry.at else datetime.max
    return at, entry.id if isinstance(entry.id, int) else 0


def _place_by_chance(entry: Entry) -> tuple[datetime, int]:
    """A table is often sorted by team or by name, so its order would be a row number again."""
    return _place_in_time(entry)[0], _digest(f"{entry.text}{entry.valence}")


def _digest(text: str) -> int:
    return zlib.crc32(ascii(text).encode())


def _places(entries: list[Entry]) -> dict[int, int]:
    """By identity, since a frame's index, and so an entry's id, may repeat."""
    return {id(entry): place for place, entry in enumerate(entries)}


def _our_tags(emotions: list[str]) -> list[str]:
    """A user can give any word as an emotion tag."""
    return [tag for tag in emotions if tag in TAGS]


def _unquoted(mention: Mention) -> Mention:
    return replace(mention, text="", start=0, end=0, tags=_our_tags(mention.tags))
