"""What is true now: of the memories that answer a question about the present, the latest.

The update often shares no word with the question, and is only near the fact that it outdates. So
memories near the most relevant one are read too, and the topic network says which speak of what was
asked. To speak of it is not yet to change it, so that is weighed with other signs.
"""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from kernle_nlp.core.records import Memory
from kernle_nlp.detection import topic_reader
from kernle_nlp.embedding import Embedder, Floats, unit
from kernle_nlp.memory.recall import matching, turns
from kernle_nlp.memory.recall.catalogue import Numbers
from kernle_nlp.memory.recall.index import Index
from kernle_nlp.memory.recall.matching import Closeness
from kernle_nlp.memory.recall.question import Question
from kernle_nlp.memory.recall.ranking import Scores, best
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.text.words import content_words, shared_words

FILE = DATA_DIR / "answers.npz"
_SHARPNESS = 20  # an example counts e times less for each twentieth of cosine

MOST_PAIRS = 20
_BY_RELEVANCE, _GLANCED_AT = 6, 60
_OPENING = 1000  # characters
_FOR_LATER = _FOR_CHANGE = 0.2  # added to a sum of cosines
# `python benchmarks/recall_changes.py fit` prints these three. A "later" sign is 0 for any memory
# that does not come after the most relevant one.
WEIGHTS = {
    "is_best": 2.06, "place": -0.83, "speaks": 0.39, "like_answers": 0.98, "like_question": 0.73,
    "words": -2.14, "asks_it": -2.43, "other_speaker": -1.62, "other_person": -1.04, "later": -1.65,
    "later_near_best": 2.31, "later_near_all": -2.1, "later_change": 1.42,
}  # fmt: skip
CAUTION = 1.5  # what the most relevant memory gains, so that unchanged facts keep their place
CLOSE = 0.5  # of updates whose odds are within this of the best one's, the latest is first

_LIKELY, _MOST_ANSWERS = 0.1, 3
_NEAR_ENOUGH = 0.5  # a higher cosine between two memories is no surer a sign of an update
_COMPARED_WITH, _NEAREST = 200, 5
_PER_COSINE = 5  # so that all the signs have about the same spread
_PERSON = re.compile(
    r"\b(?:my|our|s) (?:\w+ )?(friend|colleague|neighbou?r|cousin|brother|sister|aunt|uncle|m[ou]m"
    r"|dad|mother|father|partner|wife|husband|son|daughter)",
    re.I,
)
_TELLS_CHANGE = re.compile(
    r"\b(?:now|no longer|no more|any ?more|instead|these days|from now|as of|for good|new|again"
    r"|actually|correction|update|meant|wrong|officially|finally|quit|left|sold|gave up|given up"
    r"|(?:chang|switch|swapp|replac|mov|relocat|stopp|start|end|finish|cancell?|postpon|reschedul"
    r"|increas|reduc|rais|lower|upgrad|di|pass|retir|promot|divorc)ed|broke up|(?:up|down) to)\b",
    re.I,
)


@dataclass(frozen=True)
class Examples:
    """Questions about someone's life, and messages that answer them, as rows of unit vectors.

    A question is nearer in meaning to other questions than to its answer, so it is looked up among
    these. `python benchmarks/recall_changes.py examples` saves them, for the English embedder.
    """

    questions: Floats
    messages: Floats

    def answer_to(self, question: Floats) -> Floats:
        return np.asarray(_mapped(question[None], self.questions, self.messages)[0])

    def questions_for(self, messages: Floats) -> Floats:
        return _mapped(messages, self.messages, self.questions)


def examples_for(embedder: Embedder) -> Examples | None:
    name, examples = _saved()
    return examples if embedder.id == name else None


@cache
def _saved() -> tuple[str, Examples]:
    with np.load(FILE) as saved:
        vectors = unit(saved["vectors"].astype(np.float32))
        return str(saved["embedder"]), Examples(*vectors[saved["pairs"].T])


def _mapped(given: Floats, keys: Floats, values: Floats) -> Floats:
    return unit(np.exp(_SHARPNESS * given @ keys.T) @ (values - values.mean(axis=0)))


@dataclass(frozen=True)
class Candidates:
    numbers: Numbers  # the latest first
    signs: dict[str, Scores]  # as WEIGHTS names them

    def answers(self) -> Numbers:
        """The one that holds now, the others that may, and the most relevant one."""
        odds = np.sum([weight * self.signs[name] for name, weight in WEIGHTS.items()], axis=0)
        best_place = int(self.signs["is_best"].argmax())
        chances = np.exp(odds - odds.max())
        likeliest = np.argsort(-odds)[:_MOST_ANSWERS]
        likely = likeliest[chances[likeliest] >= _LIKELY * chances.sum()].tolist()
        first = current(odds, best_place, CAUTION, CLOSE)
        return self.numbers[list(dict.fromkeys([first, *sorted({*likely, best_place})]))]

    def is_update(self, number: int) -> bool:
        return bool(self.signs["later"][self.numbers == number].any())

    @property
    def speaking(self) -> Numbers:
        """Those that more likely than not speak of what was asked."""
        return self.numbers[self.signs["speaks"] > 0]


def current(odds: Scores, best_place: int, caution: float, close: float) -> int:
    """Its place among the candidates."""
    first = int(odds.argmax())
    if odds[first] < odds[best_place] + caution:
        return best_place
    return int((odds >= odds[first] - close).argmax()) if first < best_place else first


def candidates(
    index: Index,
    reader: topic_reader.TopicReader,
    question: Question,
    ranked: Numbers,
    close: Closeness | None,
) -> Candidates | None:
    """`ranked` has the relevant memories, the most relevant first."""
    catalogue = index.catalogue
    if not question.names_agent:
        ranked = ranked[~catalogue.replies[ranked]]
    ranked = ranked[~catalogue.facts["only_asks"][ranked]]
    if len(ranked) < 2 or close is None:
        return None
    top, meaning = int(ranked[0]), close.cosines
    if meaning[top] < close.meanings.embedder.weak_below:  # nothing here is about that
        return None
    near_best, is_later = close.meanings.around(top), catalogue.after(top)
    embedder, like_answers = close.meanings.embedder, np.zeros_like(meaning)
    if examples := examples_for(embedder):
        is_same = question.subject == question.text
        subject = close.query if is_same else embedder.embed_query(question.subject)
        like_answers = close.meanings.vectors.cosines(examples.answer_to(subject))
    promise = meaning + near_best + like_answers + _FOR_LATER * is_later
    found = _worth_reading(index, ranked, promise)
    if top not in found:
        return None
    numbers = catalogue.latest_first(np.array(list(found)))
    asked = [
        topic_reader.Question(
            turns.without_speaker(
                matching.passage_of(number, found[number], question.words, close)
            ),
            [question.subject],
            found[number].emotion.language,
        )
        for number in numbers.tolist()
    ]
    chances = np.clip([each.probability for [each] in reader.read(asked)], 0.002, 0.998)
    texts, later = [each.text for each in asked], is_later[numbers]
    words = content_words(question.unnamed)
    vectors = close.meanings.whole(numbers)
    like_question = examples.questions_for(vectors) @ subject if examples else 0 * chances
    # Small talk is near many memories, and an update is near little but what it updates.
    others = close.meanings.whole(ranked[:_COMPARED_WITH])
    near_all = np.sort(vectors @ others.T)[:, -_NEAREST - 1 : -1].mean(axis=1)
    signs = {
        "is_best": numbers == top,
        "place": np.log1p((numbers[:, None] == ranked).argmax(axis=1)),
        "speaks": np.log(chances / (1 - chances)),
        "like_answers": _PER_COSINE * like_answers[numbers],
        "like_question": _PER_COSINE * like_question,
        "words": [shared_words(words, text) for text in texts],
        "asks_it": [shared_words(words, turns.questions_in(text)) > 0 for text in texts],
        "other_speaker": ~catalogue.spoken_by(question.speakers)[numbers] & bool(question.speakers),
        "other_person": [_is_of_another(text, question.text) for text in texts],
        "later": later,
        "later_near_best": _PER_COSINE * later * near_best[numbers].clip(max=_NEAR_ENOUGH),
        "later_near_all": _PER_COSINE * later * (near_all - near_all.mean()),
        "later_change": later & [bool(_TELLS_CHANGE.search(text)) for text in texts],
    }
    return Candidates(numbers, {name: np.asarray(s, np.float32) for name, s in signs.items()})


def _is_of_another(text: str, query: str) -> bool:
    return any(person.lower() not in query.lower() for person in _PERSON.findall(text))


def _worth_reading(index: Index, ranked: Numbers, promise: Scores) -> dict[int, Memory]:
    """The most relevant, and then those that are likeliest to update the first."""
    first, rest = ranked[:_BY_RELEVANCE], ranked[_BY_RELEVANCE:]
    found = index.memories(np.concatenate([first, best(promise[rest], rest, _GLANCED_AT)]))

    def place(number: int) -> float:
        tells_change = bool(_TELLS_CHANGE.search(found[number].account[:_OPENING]))
        return -np.inf if number in first else -(promise[number] + _FOR_CHANGE * tells_change)

    return {number: found[number] for number in sorted(found, key=place)[:MOST_PAIRS]}
