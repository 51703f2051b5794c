"""Ask a stack how it felt: its memories by emotion, its summary, and its collection."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.emotion import known_mean
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import EXPERIENCES
from kernle_nlp.core.selection import SelectionArguments, is_speaker
from kernle_nlp.memory.browsing import Browsing
from kernle_nlp.memory.stack import Location, Words, days_before
from kernle_nlp.store import memories, turns
from kernle_nlp.store.entries import entries_in
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.mood.trajectory import Trajectory
    from kernle_nlp.analysis.topics.records import Points, Topic, Topics
    from kernle_nlp.formats.codebook import GivenCodebook

_DOMINANT_TAGS = 5


class DayMood(TypedDict):
    date: str
    valence: float
    arousal: float


class Summary(TypedDict):
    average_valence: float
    average_arousal: float
    dominant_emotions: list[str]
    emotional_trajectory: list[DayMood]
    episode_count: int
    left_out: int  # memories in a language that no model reads
    speaker: str | None  # "user" if an agent's turns were left out


class MoodQueries(Browsing):
    def get_emotional_summary(
        self, days: int = 7, **selection: Unpack[SelectionArguments]
    ) -> Summary:
        """The mean mood of the past days, its leading tags, and each day's mean."""
        from kernle_nlp.analysis.writers import declines  # slow to import

        days = checks.count("days", days, 1)
        chosen = self._selected(**selection).among(EXPERIENCES)
        if not (chosen.since or chosen.until or chosen.epoch):  # which replace the past days
            now = self._stack.now()
            chosen = replace(chosen, since=days_before(now, days), until=now)
        with self._stack.store.reading() as db:
            chosen = turns.whose_mood(db, chosen)
            felt, unread = (
                list(filterfalse(declines, entries_in(db, each)))
                for each in (replace(chosen, has_emotion=True), replace(chosen, unread=True))
            )
        return _summarised(felt, len(unread), "user" if chosen.without_replies else None)

    def search_by_emotion(
        self, valence_range: Sequence[float] | None = None,
        arousal_range: Sequence[float] | None = None, tags: Words = None, limit: int = 10,
        **selection: Any,
    ) -> list[dict[str, Any]]:  # fmt: skip
        """Episodes and notes within the bounds and with any of the tags, the newest first."""
        selection |= {"valence_range": valence_range, "arousal_range": arousal_range, "tags": tags}
        chosen = self._selected(**selection).among(EXPERIENCES)
        felt, limit = replace(chosen, has_emotion=True), checks.count("limit", limit)
        return list(map(compat.emotion_hit, self._stack.newest(felt, limit)))

    def get_mood_relevant_memories(
        self, current_valence: float, current_arousal: float, limit: int = 10,
        **selection: Unpack[SelectionArguments],
    ) -> list[dict[str, Any]]:  # fmt: skip
        """Episodes and notes, the closest in feeling first."""
        chosen = self._selected(**selection).among(EXPERIENCES)
        mood = checks.valence(current_valence), checks.arousal(current_arousal)
        with self._stack.store.reading() as db:
            found = memories.closest(db, chosen, *mood, checks.count("limit", limit))
            unread = memories.count(db, replace(chosen, unread=True))
        if unread:
            warn(f"no model reads the language of {unread:,} of the memories, which are left out")
        return list(map(compat.emotion_hit, found))

    def collection(
        self, *, person: str | None = None, everyone: bool = False, rating: str | None = None,
        codebook: GivenCodebook | None = None, **selection: Unpack[SelectionArguments],
    ) -> Collection:  # fmt: skip
        """The selected episodes and notes as they are now, to ask questions of.

        An assistant's turns are left out, unless you select by speaker or ask for `everyone`.
        """
        from kernle_nlp.analysis.collection import Collection
        from kernle_nlp.memory.collecting import Stored

        everyone = everyone or is_speaker(person)
        origin = Stored(self._stack, self._selected(**selection), person, everyone)
        return Collection(origin.counted_by(codebook, rating))

    def trajectory(
        self, period: str = "day", since: When | None = None, until: When | None = None, *,
        topic: str | None = None, **selection: Any,
    ) -> Trajectory:  # fmt: skip
        """How the mood, or the feeling about a topic, moved by day, week, month, year or epoch."""
        return self.collection(since=since, until=until, **selection).trajectory(period, topic)

    def trajectories(
        self, by: str, period: str = "day", *, topic: str | None = None,
        **selection: Unpack[SelectionArguments],
    ) -> dict[Any, Trajectory]:  # fmt: skip
        """A trajectory for each value of a field. Memories without the field come under None."""
        return self.collection(everyone=is_speaker(by), **selection).trajectories(by, period, topic)

    def feeling_about(
        self, topic: str, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Topic:
        """The feeling toward a topic, a phrase or a person; with `by`, in each group too."""
        return self.collection(everyone=is_speaker(by), **selection).about(topic, by)

    def topics(
        self, limit: int = 12, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Topics:
        """What the memories speak of, and the feeling toward each topic, the largest first."""
        return self.collection(everyone=is_speaker(by), **selection).topics(limit, by)

    def points(
        self, limit: int = 20, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Points:
        """The complaints and the praise that many memories share, the commonest first."""
        return self.collection(everyone=is_speaker(by), **selection).points(limit, by)

    def report(
        self, output: Location, period: str | None = None, since: When | None = None,
        until: When | None = None, text: bool = True, *, by: str | None = None,
        about: Words = None, topics: int = 12, min_group: int | None = None,
        person: str | None = None, force: bool = False, **selection: Any,
    ) -> Path:  # fmt: skip
        """Write the mood report as one HTML file; `text=False` leaves the entries' words out.

        `by` compares groups. It shows the topics named in `about`, and finds up to `topics` more.
        """
        entries = self.collection(
            person=person, everyone=is_speaker(by), since=since, until=until, **selection
        )
        return entries.report(
            output, period=period, text=text, by=by, about=about, topics=topics,
            min_group=min_group, force=force,
        )  # fmt: skip


def _summarised(entries: list[Entry], left_out: int, speaker: str | None) -> Summary:
    days = defaultdict(list)
    for entry in entries:
        days[entry.date.isoformat()].append(entry)
    tags = Counter(tag for entry in entries for tag in entry.emotions)
    valence, arousal = _means(entries)
    return Summary(
        average_valence=valence,
        average_arousal=arousal,
        dominant_emotions=[tag for tag, _ in tags.most_common(_DOMINANT_TAGS)],
        emotional_trajectory=[
            DayMood(date=day, valence=means[0], arousal=means[1])
            for day, means in sorted((day, _means(own)) for day, own in days.items())
        ],
        episode_count=len(entries),
        left_out=left_out,
        speaker=speaker,
    )


def _means(entries: list[Entry]) -> tuple[float, float]:
    """0 for no values, since programs written for kernle 0.15 expect a number."""
    valence = known_mean(entry.valence for entry in entries if entry.is_felt)
    return valence or 0.0, known_mean(entry.arousal for entry in entries) or 0.0
