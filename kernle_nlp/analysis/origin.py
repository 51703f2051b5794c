"""Where a collection's entries came from, and what the models have read of them so far."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kernle_nlp.analysis.writers import Writers, declines
from kernle_nlp.core import checks
from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.records import BUILT_IN_FIELDS, Epoch, SelfNarrative, has_both_sides, is_agent
from kernle_nlp.core.selection import Selection, field_of, is_speaker
from kernle_nlp.formats.codebook import GivenCodebook, codebook_of
from kernle_nlp.text.non_answers import is_non_answer

if TYPE_CHECKING:
    from kernle_nlp.analysis.topics.reading import Reading
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.detection.pipeline import Prepared

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")


class Origin:
    """A collection and all its groups share one, so that no model reads a text twice."""

    name: str
    chosen: Selection
    progress: Progress
    entries: Sequence[Entry]  # those that are chosen, and that have a valence or can be given one
    unread: Sequence[Entry]  # the others that are chosen: no model reads their language
    unanswered: Sequence[Entry] = ()  # chosen rows with a blank or a non-answer: in no mean
    person: str | None = None  # the field that says who wrote each entry, if the user named one
    speaker: str | None = None  # "user" if an agent's turns were left out
    epochs: Sequence[Epoch] = ()
    codebook: Mapping[str, tuple[str, ...]] = {}  # the user's own topics, with their phrases
    ratings: Mapping[int, float] = {}  # by entry, if the user named a field for them
    is_stack = False
    _detector: Detector | None = None

    @property
    def detector(self) -> Detector:
        from kernle_nlp.detection.detector import shared_detector

        return self._detector or shared_detector()

    @property
    def felt(self) -> Sequence[Entry]:
        """The `entries`, each with its feeling."""
        return self.entries

    @cached_property
    def reading(self) -> Reading:
        """What the `entries` speak of."""
        from kernle_nlp.analysis.topics.reading import Reading

        return Reading(self.entries, self.detector, self.progress)

    def counted_by(self, codebook: GivenCodebook | None, rating: str | None) -> Self:
        self.codebook = codebook_of(codebook)
        if rating is not None:
            self.ratings = _ratings_in(self.entries, checks.text("rating", rating))
        return self

    @cached_property
    def writers(self) -> Writers:
        return replace(Writers.of(self.entries, self.person), speaker=self.speaker)

    def narratives(self) -> list[SelfNarrative]:
        """Those that belong in a report of these entries."""
        return []

    def is_outdated(self) -> bool:
        """Whether an earlier model read some of the feelings."""
        return False


class Unstored(Origin):
    """The entries of a file or a frame. If they come `scored`, no model is asked for feelings."""

    def __init__(
        self, name: str, entries: Sequence[Entry], chosen: Selection | None = None,
        detector: Detector | None = None, progress: Progress = no_progress,
        person: str | None = None, everyone: bool = False, scored: bool = False,
    ) -> None:  # fmt: skip
        self.name, self.chosen, self.progress = name, chosen or Selection(), progress
        self._detector, self.person = detector, person
        self._waiting: dict[str, Prepared] = {}  # the texts whose feeling is yet to be read
        chosen, speakers = _by_own_names(self.chosen, name, entries), {e.speaker for e in entries}
        if has_both_sides(speakers) and not (everyone or is_speaker(person, *chosen.where)):
            entries, self.speaker = [e for e in entries if not is_agent(e.speaker)], "user"
        answers, others = list[Entry](), list[Entry]()
        for entry in entries:
            (others if _is_blank(entry) or declines(entry) else answers).append(entry)
        entries, self.unanswered = answers, _among(others, chosen)
        # Only what is chosen is read, unless the choice needs the reading.
        unfelt = replace(chosen, tags=(), valence_range=None, arousal_range=None)
        if not scored:
            where = {name: values for name, values in chosen.where.items() if name != "language"}
            entries = self._with_languages(_among(entries, replace(unfelt, where=where)))
        if chosen != unfelt:
            entries = self._with_feelings(entries)
        self.entries, self.unread = list[Entry](), list[Entry]()
        for entry in _among(entries, chosen):
            is_read = entry.is_felt or entry.text in self._waiting
            (self.entries if is_read else self.unread).append(entry)

    @cached_property
    def felt(self) -> Sequence[Entry]:
        return self._with_feelings(self.entries)

    def _with_languages(self, entries: Sequence[Entry]) -> list[Entry]:
        """A valence that the writer chose comes first, as in an import."""
        from kernle_nlp.detection.pipeline import prepare

        texts, languages = dict.fromkeys(entry.text for entry in entries), {}
        reads = self.detector.reads
        with self.progress("Preparing", len(texts)) as advance:
            for text in texts:
                prepared = prepare(checks.not_too_long("a text", text), None)
                languages[text] = prepared.language
                if reads(prepared.language):
                    self._waiting[text] = prepared
                advance(1)
        return [
            replace(
                entry,
                language=languages[entry.text],
                fields={"language": languages[entry.text]} | entry.fields,
                valence=entry.valence if entry.mood is None else entry.mood,
            )
            for entry in entries
        ]

    def _with_feelings(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        from kernle_nlp.detection.pipeline import Pipeline

        texts = {e.text: self._waiting[e.text] for e in entries if e.text in self._waiting}
        if not texts:
            return entries
        found = {}
        with self.progress("Detecting", len(texts)) as advance:
            emotions = self.detector.read(Pipeline.start_emotions, texts.values())
            for text, emotion in zip(texts, emotions, strict=True):
                found[text] = replace(emotion, scores={})  # they would take the most memory
                advance(1)
        self._waiting = {}
        id_for = self.detector.id_for
        return [
            _feeling(e, found[e.text], id_for(e.language)) if e.text in found else e
            for e in entries
        ]


def _is_blank(entry: Entry) -> bool:
    """A frame's row may have a score, or a language that got none, and no text."""
    return not (entry.text.strip() or entry.is_felt or entry.language)


def _feeling(entry: Entry, emotion: Emotion, model: str) -> Entry:
    if not entry.is_felt:
        entry = replace(entry, valence=emotion.valence, model=model)
    return replace(entry, arousal=emotion.arousal, emotions=[*emotion.tags])


def _among(entries: Sequence[Entry], chosen: Selection) -> Sequence[Entry]:
    return list(filter(chosen.holds, entries)) if chosen else entries


def _by_own_names(chosen: Selection, owner: str, entries: Sequence[Entry]) -> Selection:
    if chosen.epoch is not None:
        hint = "choose the dates with `since=` and `until=`"
        raise InvalidInput("a file or a frame has no epochs", hint)
    if (chosen.since or chosen.until) and entries and not any(entry.at for entry in entries):
        raise InvalidInput(f"{owner} has no dates", "name their column with `date_column=`")
    where = {field_of(entries, name, BUILT_IN_FIELDS): own for name, own in chosen.where.items()}
    return replace(chosen, where=where)


def _ratings_in(entries: Sequence[Entry], field: str) -> dict[int, float]:
    """By the entry's number. An entry without one is left out."""
    name = field_of(entries, field)
    given = {n: e.fields[name] for n, e in enumerate(entries) if e.fields.get(name) is not None}
    found = {n: rating for n, value in given.items() if (rating := _rating(value)) is not None}
    unclear = sum(n not in found and not is_non_answer(str(value)) for n, value in given.items())
    if entries and len(found) <= unclear:
        raise InvalidInput(f"{name!r} has no ratings", "name a column of numbers, such as 1 to 5")
    return found


def _rating(value: object) -> float | None:
    """As in 4, "4,5", "4 stars", "4/5", "5 - Very good" and "★★★☆☆"."""
    if isinstance(value, int | float):
        return float(value) if math.isfinite(value) else None
    text = str(value)
    if number := _NUMBER.search(text):
        return float(number[0].replace(",", "."))
    return float(sum(map(text.count, "★⭐*"))) or None
