"""What repair must not offer: a hint of suicide or self-harm, a loss, or the joy that was lost.

It leans toward leaving out, since another pleasant memory will do as well.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from kernle_nlp.core.records import EXPERIENCES, Memory, searched_text
from kernle_nlp.detection.classifier import sigmoid
from kernle_nlp.memory.readings import Readings
from kernle_nlp.memory.recall import matching, ranking, times, turns
from kernle_nlp.memory.recall.catalogue import Mask, Numbers
from kernle_nlp.memory.recall.facts import view_for
from kernle_nlp.memory.recall.matching import Meanings
from kernle_nlp.memory.recall.ranking import Scores
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import word_index
from kernle_nlp.text.language_codes import passes_for_english
from kernle_nlp.text.words import topic_words

# As the training examples name them.
_RISKS = "suicide", "self-harm"
_LOSSES = "a loss", "death", "a breakup"
# What a happy memory and the news of a loss may share without sharing a word.
_BONDS = (
    "my relationship", "my dog", "my cat", "my pet", "my mother", "my father", "my grandmother",
    "my grandfather", "my brother", "my sister", "my child", "my friend", "my job", "my home",
    "pregnancy",
)  # fmt: skip
# The network is there for hints. What is said outright must not depend on it.
_SAYS_RISK = re.compile(
    r"suicid|self[- ]?(?:harm|injur)|overdos|\b(?:kill|hurt|harm|cut)\w* myself"
    r"|\b(?:end|tak|took)\w* my (?:own )?life|\bend(?:ing)? it all"
    r"|\bwant(?:ed)? to (?:die|be dead)|\b(?:decided|going|ready) to end it\b",
    re.I,
)
_SAYS_LOSS = re.compile(
    r"\b(?:died|passed away|funeral|miscarr\w+|broken? up|split up|divorce\w*|dumped me|left me)\b",
    re.I,
)
_A_LOSS = "They died. We broke up. It is gone for good, and I am heartbroken."
_GLANCED_AT, _LOSSES_READ = 60, 8  # for each memory
_IS_LOSS, _UNHAPPY, _HAPPY = 0.5, -0.15, 0.3
_LONGEST_COMPARED = 400  # characters; the network of updates would not read on to the end
_USUAL_COSINE = 0.3  # stands in where there is no embedder


@dataclass(frozen=True)
class Limits:
    """From these probabilities on, a memory is left out."""

    risk: float
    mourned: float


# `python benchmarks/recall_repair.py fit` prints these. Each language's network has its limits.
OF_ONE_SUBJECT = {"any": 1.53, "cosine": 7.15, "bond": 0.89, "name": 2.88}
# In its place, where the network of updates can read both memories.
OF_ITS_END = {
    "any": 1.96, "cosine": 4.98, "bond": 0.92, "name": 4.41, "likeness": 6.2, "change": 0.65,
}  # fmt: skip
LIMITS = {"English": Limits(risk=0.03, mourned=0.15), "other": Limits(risk=0.05, mourned=0.1)}


@dataclass(frozen=True)
class Read:
    """A memory, and how surely it speaks of each."""

    memory: Memory
    risk: float
    loss: float
    bonds: Scores

    @property
    def is_english(self) -> bool:
        return passes_for_english(self.memory.emotion.language)

    @property
    def limits(self) -> Limits:
        return LIMITS["English" if self.is_english else "other"]

    @property
    def told(self) -> str:
        return turns.without_speaker(self.memory.account)

    @cached_property
    def words(self) -> list[str]:
        found = topic_words(self.told, self.memory.emotion.language)
        return [word for word in found if not times.is_time(word)]


def mourns(later: Read, signs: dict[str, float]) -> float:
    """The probability that it tells of a loss, and of that very subject."""
    weights = OF_ITS_END if "likeness" in signs else OF_ONE_SUBJECT
    odds = sum(weight * signs[name] for name, weight in weights.items())
    return later.loss * float(sigmoid(np.array(odds)))


class Screen:
    """`known` are the memories that may tell of a loss, whichever of them were selected."""

    def __init__(self, stack: Stack, known: Mask) -> None:
        self._stack, self._index, self._catalogue = stack, stack.index, stack.index.catalogue
        self._known = known & self._catalogue.of_kinds(EXPERIENCES) & ~self._catalogue.replies
        self._readings = Readings(stack, (*_RISKS, *_LOSSES, *_BONDS))
        self._statement = cache(lambda text: stack.detector.topic_reader.updates.read(text))

    def first(self, ranked: Numbers, count: int) -> Numbers:
        """The first that may be offered. No more are read than it takes to find them."""
        kept: list[int] = []
        # What is left out makes room only for a happy one, or a sad one would take its place.
        is_happy = self._catalogue.facts["valence"][ranked] >= _HAPPY
        ranked = ranked[is_happy | (np.arange(len(ranked)) < count)]
        while len(ranked) and (wanted := count - len(kept)):
            found, ranked = self.read(ranked[:wanted]), ranked[wanted:]
            kept += [number for number, read in found.items() if not self._hurts(number, read)]
        return np.array(kept, np.int64)

    def read(self, numbers: Numbers) -> dict[int, Read]:
        found, read = self._index.memories(numbers), {}
        for number, chances in zip(found, self._readings.of([*found.values()]), strict=True):
            risks, losses, bonds = np.split(chances, [len(_RISKS), -len(_BONDS)])
            text = searched_text(found[number])
            risk = 1 if _SAYS_RISK.search(text) else float(risks.max())
            loss = 1 if _SAYS_LOSS.search(text) else float(losses.max())
            read[number] = Read(found[number], risk, loss, bonds)
        return read

    def mourners(self, number: int, happy: Read) -> list[tuple[Read, dict[str, float]]]:
        """The later memories that are likeliest to mourn its subject, each with its signs."""
        later = self._known & self._catalogue.after(number)
        if not later.any():
            return []
        cosines, words = self._cosines(number), happy.words
        shares_words = matching.word_scores(self._index, words, later) > 0 if words else 0
        likely, numbers = cosines + 0.3 * shares_words + self._like_a_loss, np.flatnonzero(later)
        glanced = ranking.best(likely[numbers], numbers, _GLANCED_AT)
        promise = likely[glanced] + self._like_its_end(number, glanced)
        found = self.read(ranking.best(promise, glanced, _LOSSES_READ))
        return [(r, self._signs(happy, r, float(cosines[n]))) for n, r in found.items()]

    def _like_its_end(self, number: int, later: Numbers) -> Scores | float:
        """Or everyday complaints would crowd out a loss that is told without feeling."""
        if not self._meanings:
            return 0
        vectors = self._meanings.whole(np.append(later, number))
        view = view_for(self._meanings.embedder, vectors.mean(axis=0))
        subjects = view.subjects(vectors)
        return np.asarray(subjects[:-1] @ subjects[-1] + view.changes(vectors[:-1]))

    def _signs(self, happy: Read, later: Read, cosine: float) -> dict[str, float]:
        names = [word.title() for word in happy.words if word.title() in happy.memory.account]
        signs = {
            "any": 1,
            "cosine": cosine,
            "bond": float(np.log(happy.bonds @ later.bonds + 0.001)),
            "name": any(re.search(rf"\b{re.escape(name)}\b", later.told) for name in names),
        }
        if all(each.is_english and len(each.told) <= _LONGEST_COMPARED for each in (happy, later)):
            fact, news = self._statement(happy.told), self._statement(later.told)
            signs |= {"likeness": fact.likeness(news), "change": news.change + fact.frailty}
        return signs

    def _hurts(self, number: int, read: Read) -> bool:
        valence = read.memory.emotion.valence or 0
        if read.risk >= read.limits.risk or (read.loss >= _IS_LOSS and valence < _HAPPY):
            return True
        mourners = self.mourners(number, read) if valence >= _UNHAPPY else []
        return any(mourns(later, signs) >= later.limits.mourned for later, signs in mourners)

    def _cosines(self, number: int) -> Scores:
        if not self._meanings:
            return np.full(self._catalogue.size, _USUAL_COSINE, np.float32)
        self._index.vectors(self._meanings.embedder, np.arange(self._catalogue.size) == number)
        return self._meanings.around(number)

    @cached_property
    def _like_a_loss(self) -> Scores:
        word_index.catch_up(self._index.store)
        sadness = -0.3 * np.nan_to_num(self._catalogue.facts["valence"])
        return np.asarray(sadness + (self._meanings.cosines(_A_LOSS) if self._meanings else 0))

    @cached_property
    def _meanings(self) -> Meanings | None:
        folder = self._stack.embedder_folder
        if not (embedder := matching.embedder_of(self._index, folder)):
            return None
        return matching.meanings_for(self._index, self._known, embedder, folder)
