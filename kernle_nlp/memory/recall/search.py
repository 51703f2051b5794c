"""The search itself: rank the memories allowed, by a question and a mood."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from kernle_nlp.core.records import Memory
from kernle_nlp.memory.recall import matching, ranking
from kernle_nlp.memory.recall.catalogue import Mask, Numbers, language_of_query
from kernle_nlp.memory.recall.hits import Hit, Later, ScoreParts
from kernle_nlp.memory.recall.matching import Closeness
from kernle_nlp.memory.recall.question import Question, read_question
from kernle_nlp.memory.recall.ranking import Parts
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories, word_index

if TYPE_CHECKING:
    from kernle_nlp.memory.recall.latest import Answers

_NONE: Numbers = np.zeros(0, np.int64)
_MOST_LATER = 3
_SAME_MATTER = 0.55  # the cosine between two memories
_SPARE_FOR_REPAIR = 100


@dataclass(frozen=True)
class MoodWish:
    mood: tuple[float, float]
    mode: str
    weight: float


class Search:
    """Use it inside the index's `current`.

    `allowed` may be hits, and so may `replaced` for a question about how things used to be.
    `known` is all that had happened, selected or not, and replaced or not.
    """

    def __init__(
        self,
        stack: Stack,
        allowed: Mask,
        replaced: Mask,
        known: Mask,
        wish: MoodWish | None,
        limit: int,
    ) -> None:
        self._stack, self._index, self._catalogue = stack, stack.index, stack.index.catalogue
        self._allowed, self._replaced, self._known = allowed, replaced, known
        self._wish, self._limit = wish, limit
        self._repairs = wish is not None and wish.mode == "repair"
        self._ranked = 2 * limit + _SPARE_FOR_REPAIR if self._repairs else limit
        self.by_meaning = True

    def by_mood(self) -> list[Hit]:
        """Without a mood either, the latest come first."""
        catalogue, fit = self._catalogue, np.zeros(len(self._allowed), np.float32)
        if wish := self._wish:
            numbers = np.flatnonzero(self._allowed & ~catalogue.facts["unread"])
            fit[numbers] = ranking.mood_fit(catalogue, numbers, wish.mood, wish.mode)
            numbers = ranking.best(fit[numbers], numbers, self._ranked)
        else:
            numbers = catalogue.latest_first(np.flatnonzero(self._allowed))
        return [
            _hit(memory, memory.account, {"mood": fit[number]})
            for number, memory in self._index.memories(self._offered(numbers)).items()
        ]

    def by_topic(self, query: str, today: date, min_similarity: float | None) -> list[Hit]:
        catalogue, allowed = self._catalogue, self._allowed
        language = language_of_query(query) if catalogue.foreign_share else None  # for stop words
        question = read_question(query, catalogue.speakers, today, language)
        if question.tense == "former" and not self._repairs:
            allowed = allowed | self._replaced
        if not allowed.any():
            return []
        word_index.catch_up(self._index.store)
        close, bm25 = matching.matches(self._index, allowed, question, self._stack.embedder_folder)
        self.by_meaning = close is not None
        if close is None:
            eligible = bm25 > 0
            if question.spans:
                eligible |= allowed & (ranking.time_fit(catalogue, question.spans) == 1)
        elif min_similarity is None:
            eligible = allowed
        else:
            eligible = allowed & (matching.shown(close.cosines) >= min_similarity)
        if not eligible.any():
            return []
        to_topic = close.to_topic if close else None
        is_about_now = question.tense == "present" and close is not None and not self._repairs
        # However far an update is from the question, it must not be hidden behind the old fact.
        looked_at = allowed if is_about_now else eligible
        numbers, parts = ranking.relevance(
            catalogue, question, allowed, to_topic, bm25, looked_at, self._ranked
        )
        answers = leading = _NONE
        if is_about_now and close and (found := self._answers(question, numbers, parts, close)):
            answers = found.numbers
            is_update = found.is_updated and eligible[answers].any()
            answers = answers[eligible[answers] | (is_update & (answers == answers[0]))]
            # What is true now comes before mood. Where nothing has changed, mood decides as ever.
            if is_update or not (self._wish and self._wish.weight > ranking.TIE_WEIGHT):
                leading = answers
        numbers, parts = ranking.shortlist(numbers, parts, eligible, answers, self._ranked)
        if wish := self._wish:
            fit = ranking.mood_fit(catalogue, numbers, wish.mood, wish.mode)
            parts["mood"] = wish.weight * fit * ranking.on_topic(numbers, to_topic, bm25)
        parts["latest"] = ranking.lifts(numbers, parts, leading)
        return self._hits(question, numbers, parts, close, answers)

    def _answers(
        self, question: Question, numbers: Numbers, parts: Parts, close: Closeness
    ) -> "Answers | None":
        from kernle_nlp.memory.recall import latest  # only such questions load the topic network

        reader = self._stack.detector.topic_reader
        return latest.answers(self._index, reader, question, numbers, ranking.total(parts), close)

    def _offered(self, ranked: Numbers) -> Numbers:
        if not self._repairs:
            return ranked[: self._limit]
        from kernle_nlp.memory.recall.repair import Screen

        return Screen(self._stack, self._known).first(ranked, self._limit)

    def _hits(
        self,
        question: Question,
        numbers: Numbers,
        parts: Parts,
        close: Closeness | None,
        answers: Numbers,
    ) -> list[Hit]:
        first = self._offered(ranking.best(ranking.total(parts), numbers, self._ranked))
        later = {} if self._repairs else self._later(first, numbers, close, answers)
        found = self._index.memories(np.unique(np.concatenate([first, *later.values()])))
        places, hits = {number: place for place, number in enumerate(numbers.tolist())}, []
        for number in filter(found.__contains__, first.tolist()):
            memory, is_replaced = found[number], bool(self._replaced[number])
            after = self._successors(memory) if is_replaced else []
            after += [found[n] for n in later.get(number, _NONE).tolist() if n in found]
            similarity, is_weak = None, False
            if close:
                similarity = float(matching.shown(close.cosines[[number]])[0])
                is_weak = similarity < close.meanings.embedder.weak_below
                is_weak &= number not in answers[:1]
            passage = matching.passage_of(number, memory, question.words, close)
            own = {name: part[places[number]] for name, part in parts.items()}
            hits.append(_hit(memory, passage, own, similarity, is_weak, after, is_replaced))
        return hits

    def _later(
        self, first: Numbers, numbers: Numbers, close: Closeness | None, answers: Numbers
    ) -> dict[int, Numbers]:
        """For each hit, later memories of the same matter, and later answers to the question."""
        if not len(first):
            return {}
        catalogue = self._catalogue
        numbers = catalogue.latest_first(numbers)
        bears = np.isin(first, answers)[:, None] & np.isin(numbers, answers)
        places = {number: place for place, number in enumerate(numbers.tolist())}
        own = [places[number] for number in first.tolist()]
        if close:
            vectors = close.meanings.whole(numbers)
            tells = ~(catalogue.replies[numbers] | catalogue.facts["only_asks"][numbers])
            bears |= (vectors[own] @ vectors.T >= _SAME_MATTER) & tells
        return {
            int(numbers[place]): numbers[:place][row[:place]][:_MOST_LATER]
            for place, row in zip(own, bears, strict=True)
        }

    def _successors(self, memory: Memory) -> list[Memory]:
        """The latest first."""
        with self._index.store.reading() as db:
            ids = memories.replacements(db, memory.id)
        numbers = np.flatnonzero(self._index.with_ids(ids) & self._known)
        return [*self._index.memories(numbers[::-1][:_MOST_LATER]).values()]


def _hit(
    memory: Memory,
    passage: str,
    parts: dict[str, np.float32],
    similarity: float | None = None,
    weak: bool = False,
    later: list[Memory] | None = None,
    replaced: bool = False,
) -> Hit:
    rounded = {name: round(float(part), 4) + 0.0 for name, part in parts.items()}
    after = {each.id: Later(each.id, each.account, each.at, each.speaker) for each in later or ()}
    return Hit(
        memory.id,
        memory.kind,
        memory.account,
        passage,
        memory.at,
        memory.emotion,
        round(sum(map(float, parts.values())), 4),
        ScoreParts(**rounded),
        similarity,
        memory.speaker,
        memory.source,
        memory.tags,
        memory.metadata,
        weak,
        [*after.values()][:_MOST_LATER],
        replaced,
    )
