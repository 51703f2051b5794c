"""The JSON that the page's script draws from. `page/entries.js` names the parts of its arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, time
from typing import Any

from kernle_nlp.analysis.mood.periods import points_of, span_of
from kernle_nlp.analysis.mood.shifts import Shift
from kernle_nlp.analysis.statistics import NORMAL, Sample, student
from kernle_nlp.analysis.topics.records import NEUTRAL_WITHIN, Point, Topic
from kernle_nlp.analysis.writers import Writers
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import CALENDAR_PERIODS
from kernle_nlp.core.selection import field_text
from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.present import findings
from kernle_nlp.present.report.story import Group, Story
from kernle_nlp.present.wording import plain, unanswered
from kernle_nlp.text.words import topic_words

# The entries share this many characters, so that a lifetime's page still opens on a phone.
TEXT_BUDGET = 20_000_000
_SHORTEST_CUT = 200
_CRITICAL_VALUES = 300  # of t, by the degrees of freedom; the page interpolates the rest
_DAY_ZERO = date(1970, 1, 1)
_SHOWN_ID = 8  # characters; commands take an id's beginning

_Series = dict[int, Entry]  # by place; in a topic's, each has its feeling toward that


def longest_text(story: Story) -> int:
    """The greatest length that keeps the texts within the budget: only the longest are cut."""
    lengths = sorted(len(entry.text) for entry in story.entries)
    left = TEXT_BUDGET
    for whole, length in enumerate(lengths):
        if length > (share := left // (len(lengths) - whole)):
            return max(share, _SHORTEST_CUT)
        left -= length
    return lengths[-1]


def page_data(story: Story, period: str | None) -> dict[str, Any]:
    trajectory = story.trajectory
    emotions = {tag for entry in story.entries for tag in entry.emotions}
    emotions |= {tag for topic in story.topics for each in topic.mentions for tag in each.tags}
    return {
        "text": story.text,
        "period": period,
        "by": story.by,
        "inOrder": story.in_order,
        "entries": _entries(story),
        "grain": story.disclosure.grain,
        "unit": story.collection.writers.unit,
        "figures": _given_figures(story),
        "levels": _levels(story, trajectory.shifts),
        "groups": [_group(story, group) for group in story.groups],
        "topics": [_topic(story, number) for number in range(len(story.topics))],
        "points": [{"text": p.text, "mentions": _mentions(story, p)} for p in story.points],
        "neutral": NEUTRAL_WITHIN,
        "critical": [NORMAL, *map(student, range(1, _CRITICAL_VALUES))],
        "words": _entries_of_words(story),
        "places": {tag: place.valence for tag in sorted(emotions) if (place := place_of(tag))},
        "epochs": [
            {
                "name": epoch.name,
                "start": _day(epoch.started_at),
                "end": _day(epoch.ended_at),
                "entries": [story.place(e) for e in trajectory.entries if epoch.holds(e.moment)],
            }
            for epoch in trajectory.epochs
        ],
        "narratives": [
            {"day": _day(each.created_at), "type": each.narrative_type, "text": each.content}
            for each in story.narratives
        ],
    }


def _entries(story: Story) -> list[list[Any]]:
    longest = longest_text(story)
    groups = {place: n for n, group in enumerate(story.groups) for place in group.places}
    # A spreadsheet or a frame holds bare dates as midnights.
    has_times = any(entry.at and entry.moment.time() != time.min for entry in story.entries)
    return [
        [
            _day(entry.at),
            _time(entry, has_times) if story.text and not story.disclosure.is_guarded else None,
            entry.valence if entry.is_felt else None,
            entry.arousal,
            entry.emotions,
            entry.labels,
            groups.get(place),
            None if story.by == "speaker" else entry.speaker,
            entry.language,
            str(entry.id)[:_SHOWN_ID] if story.text and entry.id is not None else None,
            entry.text[:longest],
            max(len(entry.text) - longest, 0),
        ]
        for place, entry in enumerate(story.entries)
    ]


def _group(story: Story, group: Group) -> dict[str, Any]:
    """A group that is not quoted has only `told` figures: its own, and then each topic's."""

    def told(sample: Sample) -> list[Any] | None:
        if not sample:
            return None
        *figures, people = _figures_of(sample)
        return [*(round(each, 2) for each in figures), people, len(sample)]

    samples = [group.collection.valences, *group.toward]
    return {
        "name": group.name,
        "size": len(group.collection),
        "unanswered": unanswered(group.collection),
        "told": None if group.is_quoted else list(map(told, samples)),
        "levels": _levels(story, group.shifts),
        "turns": _turns(story, group.shifts),
    }


def _mentions(story: Story, found: Topic | Point) -> list[list[Any]]:
    mentions = []
    for entry, each in zip(found.valences, found.mentions, strict=True):
        position = story.numbered[entry]
        text = story.entries[position].text
        span = (_script_length(text[:offset]) for offset in (each.start, each.end))
        mentions.append([position, each.valence, each.arousal, each.tags, *span, each.probability])
    return sorted(mentions, key=lambda mention: mention[0])


def _topic(story: Story, number: int) -> dict[str, Any]:
    topic = story.topics[number]
    return {
        "name": topic.name,
        "mentions": _mentions(story, topic),
        "levels": _levels(story, topic.trajectory.shifts),
        "turns": _turns(story, topic.trajectory.shifts),
        "asked": number < story.asked,
    }


def _levels(story: Story, shifts: list[Shift]) -> list[dict[str, Any]]:
    """The steady stretches. `gap` counts the days without entries that hide the date of a turn."""
    grain = story.disclosure.grain
    sides = [(shift.before, None) for shift in shifts[:1]] + [(s.after, s) for s in shifts]
    return [
        {
            "start": _day(side.start),
            "end": _day(span_of(side.end, grain)[1]),
            "valence": side.valence,
            "isTurn": turn is not None,
            "gap": findings.long_gap(turn, grain) if turn else 0,
        }
        for side, turn in sides
    ]


def _turns(story: Story, shifts: list[Shift]) -> list[dict[str, Any]]:
    return [
        {
            "day": _day(shift.date),
            "size": abs(shift.change),
            "text": plain(findings.turn(shift, story.disclosure.grain)),
        }
        for shift in shifts
    ]


def _entries_of_words(story: Story) -> dict[str, list[int]]:
    """For each word that the page names, exactly the entries that it was counted in."""
    trajectory = story.trajectory
    linked = trajectory.associations if story.has_days else []
    named = {each.name for each in linked if each.kind == "word"}
    named.update(word for s in trajectory.shifts for word in (*s.before.words, *s.after.words))
    found = defaultdict(list)
    for day in trajectory.days:
        if here := named.intersection(day.words):
            for entry in day.entries:
                own = here if len(day.entries) == 1 else topic_words(entry.text, entry.language)
                for word in sorted(here.intersection(own)):
                    found[word].append(story.place(entry))
    return found


def _day(at: date | None) -> int | None:
    return None if at is None else at.toordinal() - _DAY_ZERO.toordinal()


def _time(entry: Entry, has_times: bool) -> str | None:
    if entry.at is None:  # a line of a transcript has its time in the recording
        return field_text(entry.fields.get("start")) if "conversation" in entry.fields else None
    return f"{entry.at:%H:%M}" if has_times and not entry.date_only else None


def _script_length(text: str) -> int:
    """JavaScript counts in UTF-16 units, of which an emoji takes two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _given_figures(story: Story) -> dict[str, list[Any]]:
    """Valence, low, high and people, where intervals rest on people or days.

    The page is not told who wrote what, since that would tie one person's answers together. So it
    is given the figures of the sets of entries that it charts, each under a fingerprint of the set.
    `page/entries.js` makes the same keys.
    """
    figures: dict[str, list[Any]] = {}
    if story.collection.writers.unit == "entries":
        return figures
    for topic, series, writers, is_charted in _every_series(story):
        years = defaultdict(list)
        for place, entry in series.items():
            years[entry.at and entry.at.year].append(place)
        sides = [
            [p for p, entry in series.items() if entry.at and side.start <= entry.date <= side.end]
            for shift in (_shifts(story, topic) if writers is story.collection.writers else [])
            for side in (shift.before, shift.after)
        ]
        for places in filter(None, [list(series), *years.values(), *sides]):
            sample = Sample({place: series[place].valence for place in places}, series, writers)
            figures.setdefault(_key("set", topic, places), _figures_of(sample))
        if is_charted and writers.unit == "people":
            for key, point in _points(topic, series, writers):
                figures.setdefault(key, point)
    return figures


def _figures_of(sample: Sample) -> list[Any]:
    people = len(sample.by("people")) if sample.writers.known else None
    return [sample.valence, *sample.mean().interval(), people]


def _every_series(story: Story) -> Iterator[tuple[int | None, _Series, Writers, bool]]:
    """Of all the entries and of each topic: the whole, and each group's part."""
    felt = {place: entry for place, entry in enumerate(story.entries) if entry.is_felt}
    wholes: dict[int | None, _Series] = {None: felt}
    for number, topic in enumerate(story.topics):
        toward = sorted((story.numbered[n], valence) for n, valence in topic.valences.items())
        wholes[number] = {place: replace(felt[place], valence=v) for place, v in toward}
    for key, whole in wholes.items():
        yield key, whole, story.collection.writers, True
        for group in story.groups:
            part = {place: whole[place] for place in sorted(group.places) if place in whole}
            yield key, part, group.collection.writers, key is None


def _shifts(story: Story, topic: int | None) -> list[Shift]:
    return (story.trajectory if topic is None else story.topics[topic].trajectory).shifts


def _points(topic: int | None, series: _Series, writers: Writers) -> Iterator[tuple[str, Any]]:
    places = {id(entry): place for place, entry in series.items() if entry.at}
    dated = [series[place] for place in places.values()]
    for period in CALENDAR_PERIODS:
        for point in points_of(dated, period, (), writers):
            key = _key("point", topic, (places[id(entry)] for entry in point.entries))
            yield key, [point.valence, point.low, point.high, point.people]


def _key(kind: str, topic: int | None, places: Iterable[int]) -> str:
    fingerprint = 0
    for place in places:
        fingerprint = (fingerprint * 1_000_003 + place + 1) % 4_294_967_291
    return f"{kind}{'' if topic is None else topic}:{fingerprint}"
