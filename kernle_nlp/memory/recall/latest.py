"""What is true now: the memory that answers a question about the present, or else its update.

An update often shares no word with the question, and is only near the answer that it outdates. So
the answer is picked first, among the most relevant memories, and then the later ones are tried.
A network alone errs too often for either step, so it is one sign among several.
"""

import re
from dataclasses import dataclass
from functools import cache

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
from kernle_nlp.text.language_codes import passes_for_english
from kernle_nlp.text.words import content_words, shared_words

# `python benchmarks/recall_changes.py fit` prints these four.
OF_AN_ANSWER = {
    "relevance": 0.95, "subject": 0.12, "speaks": 1.33, "common": -13.81, "asks_it": -0.67,
    "other_person": -0.14, "other_speaker": -0.99,
}  # fmt: skip
OF_AN_UPDATE = {
    "later": -3.29, "subject": 3.15, "common": -7.54, "other_speaker": -3.71, "near_answer": 10.51,
    "near_another": -11.24, "new_number": 1.77, "like_a_change": 4.6, "like_question": 3.81,
    "like_answer": 2.17, "ends_a_fact": 0.47, "frailty": 0.98,
}  # fmt: skip
# The network of updates reads only English, so here the topic network is asked for a change.
OF_A_FOREIGN_UPDATE = {
    "later": -2.9, "place": -0.26, "subject": 5.47, "meaning": -2.8, "common": -9.94,
    "other_person": -0.48, "other_speaker": -3.15, "near_answer": 13.13, "near_another": -11.44,
    "new_number": 2.08, "like_a_change": 2.45, "tells_change": 0.72,
}  # fmt: skip
CAUTION = 0.25  # the log odds that an update needs, so that unchanged facts keep their place

_ANSWERS_READ, _UPDATES_READ = 6, 12  # with the question and the answer, twenty readings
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


def current(odds: Scores, caution: float) -> int | None:
    """The place of the update that holds, if any does."""
    return int(odds.argmax()) if (odds >= caution).any() else None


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
    later = inquiry.later_than(answer)
    later_odds = _update_odds(inquiry.of_updates(answer, later))
    holds, newer, place = answer, later, current(later_odds, CAUTION)
    while place is not None:  # an update may have been updated in its turn
        holds, newer = int(newer[place]), newer[:place]
        place = current(_update_odds(inquiry.of_updates(holds, newer)), CAUTION)
    likely = (
        _likeliest(first, odds),
        _likeliest(np.append(later, answer), np.append(later_odds, CAUTION)),
    )
    others = np.setdiff1d(np.concatenate([*likely, [answer]]), [holds])
    return Answers(np.append(holds, catalogue.latest_first(others)), holds != answer)


def _update_odds(signs: Signs) -> Scores:
    return log_odds(signs, OF_AN_UPDATE if "frailty" in signs else OF_A_FOREIGN_UPDATE)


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
        self._languages: dict[int, str | None] = {}
        self._chances: dict[tuple[int, str], float] = {}
        self._around = cache(close.meanings.around)
        self._statement = cache(lambda text: reader.updates.read(text))

    def of_answers(self) -> tuple[Numbers, Signs]:
        numbers = self._fetch(self._ranked[:_ANSWERS_READ])
        signs = self._signs(numbers, self._close.meanings.whole(numbers))
        return numbers, signs | _as_scores(speaks=self._speak_of(numbers, self._question.subject))

    def later_than(self, answer: int) -> Numbers:
        """The later memories that are worth reading, the latest first."""
        catalogue, meanings = self._index.catalogue, self._close.meanings
        near, later = self._around(answer), self._ranked[catalogue.after(answer)[self._ranked]]
        glanced = best((near + self._close.cosines)[later], later, _GLANCED_AT)
        [own] = self._view.subjects(meanings.whole(np.array([answer])))
        promise = self._view.subjects(meanings.whole(glanced)) @ (self._subject + own)
        return self._fetch(catalogue.latest_first(best(promise, glanced, _UPDATES_READ)))

    def of_updates(self, answer: int, numbers: Numbers) -> Signs:
        meanings = self._close.meanings
        vectors, texts = meanings.whole(numbers), [self._texts[n] for n in numbers.tolist()]
        figures = _figures(self._texts[answer])
        return self._signs(numbers, vectors) | _as_scores(
            later=np.ones(len(numbers)),
            near_answer=self._around(answer)[numbers].clip(max=_NEAR_ENOUGH),
            near_another=self._near_another(answer, vectors),
            new_number=[bool(figures and _figures(text) - figures) for text in texts],
            like_a_change=self._view.changes(vectors).clip(max=_CHANGE_ENOUGH),
            **self._read_for_change(answer, numbers),
        )

    def _read_for_change(self, answer: int, numbers: Numbers) -> dict[str, object]:
        if not all(passes_for_english(self._languages[n]) for n in [answer, *numbers.tolist()]):
            return {"tells_change": self._speak_of(numbers, topic_reader.A_CHANGE)}
        read = self._statement
        asked, told = read(self._question.subject), read(self._texts[answer])
        later = [read(self._texts[number]) for number in numbers.tolist()]
        return {
            "like_question": list(map(asked.likeness, later)),
            "like_answer": list(map(told.likeness, later)),
            "ends_a_fact": [each.change for each in later],
            "frailty": [told.frailty] * len(later),
        }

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

    def _fetch(self, numbers: Numbers) -> Numbers:
        """Those that are still there."""
        found = self._index.memories(numbers)
        for number, memory in found.items():
            passage = matching.passage_of(number, memory, self._question.words, self._close)
            self._texts[number] = turns.without_speaker(passage)
            self._languages[number] = memory.emotion.language
        return np.array(list(found), np.int64)

    def _speak_of(self, numbers: Numbers, topic: str) -> Scores:
        """The log odds that each does."""
        new = [n for n in numbers.tolist() if (n, topic) not in self._chances]
        asked = [
            topic_reader.Question(in_first_person(self._texts[n]), [topic], self._languages[n])
            for n in new
        ]
        for number, [verdict] in zip(new, self._reader.read(asked), strict=True):
            self._chances[number, topic] = verdict.probability
        chances = np.clip([self._chances[n, topic] for n in numbers.tolist()], 0.002, 0.998)
        return logit(chances).astype(np.float32)


def _as_scores(**signs: object) -> Signs:
    return {name: np.asarray(sign, np.float32) for name, sign in signs.items()}


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _is_of_another(text: str, query: str) -> bool:
    return any(person.lower() not in query.lower() for person in _PERSON.findall(text))
