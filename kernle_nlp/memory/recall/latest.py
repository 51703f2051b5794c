"""What is true now: the memory that answers a question about the present, or else its update.

An update often shares no word with the question, and is only near the answer that it outdates. So
the answer is picked first, among the most relevant memories, and then the later ones are tried.
The topic network alone errs too often for either step, so it is one sign among several.
"""

import re
from dataclasses import dataclass

import numpy as np

from kernle_nlp.detection import topic_reader
from kernle_nlp.detection.classifier import logit
from kernle_nlp.embedding import Floats, unit
from kernle_nlp.memory.recall import matching, turns
from kernle_nlp.memory.recall.catalogue import Numbers
from kernle_nlp.memory.recall.facts import view_for
from kernle_nlp.memory.recall.index import Index
from kernle_nlp.memory.recall.matching import Closeness
from kernle_nlp.memory.recall.question import Question, in_first_person
from kernle_nlp.memory.recall.ranking import Scores, best
from kernle_nlp.text.words import content_words, shared_words

# `python benchmarks/recall_changes.py fit` prints these four.
OF_AN_ANSWER = {
    "relevance": 0.76, "subject": 1.9, "speaks": 1.0, "common": -12.54, "asks_it": -0.59,
    "other_person": -0.32, "other_speaker": -0.2,
}  # fmt: skip
OF_AN_UPDATE = {
    "later": -3.41, "place": -0.34, "subject": 7.1, "meaning": -5.42, "common": -8.98,
    "other_person": -0.65, "other_speaker": -2.44, "near_answer": 13.44, "near_another": -8.96,
    "new_number": 3.96, "like_a_change": 2.83, "tells_change": 0.67,
}  # fmt: skip
CAUTION = 0.25  # the log odds that an update needs, so that unchanged facts keep their place
CLOSE = 1  # of updates whose log odds are within this of the best one's, the latest is first

_ANSWERS_READ, _UPDATES_READ = 6, 14
_COMPARED_WITH, _GLANCED_AT = 200, 60
_LIKELY, _MOST_LISTED = 0.1, 2
_NEAR_ENOUGH = 0.5  # a higher cosine between two memories is no surer a sign
_NEAR_BY_CHANCE = 0.2  # among many; or else all news would be an update where there are few
_CHANGE_ENOUGH = 0.15  # or else big news of any kind would outdate every fact
_ITSELF = 0.95  # or a repeat of it
_PERSON = re.compile(
    r"\b(?:my|our|s) (?:\w+ )?(friend|colleague|neighbou?r|cousin|brother|sister|aunt|uncle|m[ou]m"
    r"|dad|mother|father|partner|wife|husband|son|daughter)",
    re.I,
)

Signs = dict[str, Scores]


@dataclass(frozen=True)
class Answers:
    numbers: Numbers  # the one that holds now, and then the others that may, the latest first
    is_updated: bool


def log_odds(signs: Signs, weights: dict[str, float]) -> Scores:
    return np.asarray(sum(weight * signs[name] for name, weight in weights.items()))


def current(odds: Scores, caution: float, close: float) -> int | None:
    """The place of the update that holds, if any does. The latest comes first."""
    holds = (odds >= caution) & (odds >= odds.max(initial=0) - close)
    return int(holds.argmax()) if holds.any() else None


def answers(
    index: Index,
    reader: topic_reader.TopicReader,
    question: Question,
    numbers: Numbers,
    relevance: Scores,
    close: Closeness,
) -> Answers | None:
    catalogue = index.catalogue
    tells = ~catalogue.facts["only_asks"][numbers]
    tells &= question.names_agent | ~catalogue.replies[numbers]
    order = np.lexsort((-numbers[tells], -relevance[tells]))
    ranked, relevance = numbers[tells][order], relevance[tells][order]
    nearest = close.cosines[ranked[:_ANSWERS_READ]].max(initial=-1)
    if len(ranked) < 2 or nearest < close.meanings.embedder.weak_below:  # nothing is about that
        return None
    inquiry = Inquiry(index, reader, question, ranked, relevance, close)
    first, signs = inquiry.of_answers()
    if not len(first):  # another process has just removed them
        return None
    odds = log_odds(signs, OF_AN_ANSWER)
    answer = int(first[odds.argmax()])
    later, signs = inquiry.of_updates(answer)
    later_odds = log_odds(signs, OF_AN_UPDATE)
    place = current(later_odds, CAUTION, CLOSE)
    holds = answer if place is None else int(later[place])
    likely = (
        _likeliest(first, odds),
        _likeliest(np.append(later, answer), np.append(later_odds, CAUTION)),
    )
    others = np.setdiff1d(np.concatenate([*likely, [answer]]), [holds])
    return Answers(np.append(holds, catalogue.latest_first(others)), place is not None)


def _likeliest(numbers: Numbers, odds: Scores) -> Numbers:
    chances = np.exp(odds - odds.max())
    likely = chances >= _LIKELY * chances.sum()
    return best(odds[likely], numbers[likely], _MOST_LISTED + 1)


class Inquiry:
    """Gathers the signs. `ranked` has the relevant memories, the most relevant first."""

    def __init__(
        self,
        index: Index,
        reader: topic_reader.TopicReader,
        question: Question,
        ranked: Numbers,
        relevance: Scores,
        close: Closeness,
    ) -> None:
        self._index, self._reader, self._question, self._close = index, reader, question, close
        self._ranked, self._relevance = ranked, relevance
        self._others = close.meanings.whole(ranked[:_COMPARED_WITH])
        self._usual = self._others.mean(axis=0)
        embedder, subject = close.meanings.embedder, question.subject
        self._view = view_for(embedder, self._usual)
        asked = close.query if subject == question.text else embedder.embed_query(subject)
        self._subject = self._view.subjects(asked)
        self._texts: dict[int, str] = {}

    def of_answers(self) -> tuple[Numbers, Signs]:
        numbers, speaks = self._read(self._ranked[:_ANSWERS_READ], self._question.subject)
        signs = self._signs(numbers, self._close.meanings.whole(numbers))
        return numbers, signs | _as_scores(speaks=speaks)

    def of_updates(self, answer: int) -> tuple[Numbers, Signs]:
        """The later memories that are worth reading, the latest first."""
        catalogue, meanings = self._index.catalogue, self._close.meanings
        near, later = meanings.around(answer), self._ranked[catalogue.after(answer)[self._ranked]]
        glanced = best((near + self._close.cosines)[later], later, _GLANCED_AT)
        [own] = self._view.subjects(meanings.whole(np.array([answer])))
        promise = self._view.subjects(meanings.whole(glanced)) @ (self._subject + own)
        likeliest = catalogue.latest_first(best(promise, glanced, _UPDATES_READ))
        numbers, tells_change = self._read(likeliest, topic_reader.A_CHANGE)
        vectors, texts = meanings.whole(numbers), [self._texts[n] for n in numbers.tolist()]
        figures = _figures(self._texts[answer])
        return numbers, self._signs(numbers, vectors) | _as_scores(
            later=np.ones(len(numbers)),
            near_answer=near[numbers].clip(max=_NEAR_ENOUGH),
            near_another=self._near_another(answer, vectors),
            new_number=[bool(figures and _figures(text) - figures) for text in texts],
            like_a_change=self._view.changes(vectors).clip(max=_CHANGE_ENOUGH),
            tells_change=tells_change,
        )

    def _near_another(self, answer: int, vectors: Floats) -> Scores:
        """What is near something else that was told is more likely an update of that."""
        others = self._others[self._ranked[:_COMPARED_WITH] != answer]
        cosines = unit(vectors - self._usual) @ unit(others - self._usual).T
        cosines[cosines > _ITSELF] = 0
        return np.asarray(cosines.max(axis=1).clip(_NEAR_BY_CHANCE, _NEAR_ENOUGH))

    def _signs(self, numbers: Numbers, vectors: Floats) -> Signs:
        question, texts = self._question, [self._texts[number] for number in numbers.tolist()]
        places, words = (numbers[:, None] == self._ranked).argmax(axis=1), question.unnamed
        spoken = self._index.catalogue.spoken_by(question.speakers)[numbers]
        return _as_scores(
            relevance=self._relevance[places],
            place=np.log1p(places),
            meaning=self._close.cosines[numbers],
            subject=self._view.subjects(vectors) @ self._subject,
            common=(vectors - self._usual) @ self._usual,  # small talk is near many memories
            asks_it=[shared_words(content_words(words), turns.questions_in(t)) > 0 for t in texts],
            other_person=[_is_of_another(text, question.text) for text in texts],
            other_speaker=~spoken & bool(question.speakers),
        )

    def _read(self, numbers: Numbers, topic: str) -> tuple[Numbers, Scores]:
        """Those that are still there, and the log odds that each speaks of the topic."""
        found, asked = self._index.memories(numbers), []
        for number, memory in found.items():
            passage = matching.passage_of(number, memory, self._question.words, self._close)
            self._texts[number] = text = turns.without_speaker(passage)
            told = in_first_person(text)
            asked.append(topic_reader.Question(told, [topic], memory.emotion.language))
        chances = np.clip([each.probability for [each] in self._reader.read(asked)], 0.002, 0.998)
        return np.array(list(found), np.int64), logit(chances).astype(np.float32)


def _as_scores(**signs: object) -> Signs:
    return {name: np.asarray(sign, np.float32) for name, sign in signs.items()}


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _is_of_another(text: str, query: str) -> bool:
    return any(person.lower() not in query.lower() for person in _PERSON.findall(text))
