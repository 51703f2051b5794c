"""What repair must not offer: a hint of suicide or self-harm, a loss, or the joy that was lost.

It leans toward leaving out, since another pleasant memory will do as well.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernle_nlp.core.records import EXPERIENCES, Memory, searched_text
from kernle_nlp.detection.classifier import sigmoid
from kernle_nlp.memory.readings import Readings
from kernle_nlp.memory.recall import matching, ranking, times, turns
from kernle_nlp.memory.recall.catalogue import Mask, Numbers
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
_LOSSES_READ = 8  # for each memory
_IS_LOSS, _UNHAPPY, _HAPPY = 0.5, -0.15, 0.3
_USUAL_COSINE = 0.3  # stands in where there is no embedder


@dataclass(frozen=True)
class Limits:
    """From these probabilities on, a memory is left out."""

    risk: float
    mourned: float


# `python benchmarks/recall_repair.py fit` prints these. Each language's network has its limits.
OF_ONE_SUBJECT = {"any": 1.53, "cosine": 7.18, "bond": 0.89, "name": 2.87}
LIMITS = {"English": Limits(risk=0.03, mourned=0.15), "other": Limits(risk=0.05, mourned=0.1)}


@dataclass(frozen=True)
class Read:
    """A memory, and how surely it speaks of each."""

    memory: Memory
    risk: float
    loss: float
    bonds: Scores

    @property
    def limits(self) -> Limits:
        is_english = passes_for_english(self.memory.emotion.language)
        return LIMITS["English" if is_english else "other"]

    @cached_property
    def words(self) -> list[str]:
        told = turns.without_speaker(self.memory.account)
        return [w for w in topic_words(told, self.memory.emotion.language) if not times.is_time(w)]


def signs_of_one_subject(happy: Read, later: Read, cosine: float) -> dict[str, float]:
    told = turns.without_speaker(later.memory.account)
    names = [word for word in happy.words if word.title() in happy.memory.account]
    return {
        "any": 1,
        "cosine": cosine,
        "bond": float(np.log(happy.bonds @ later.bonds + 0.001)),
        "name": any(re.search(rf"\b{re.escape(name.title())}\b", told) for name in names),
    }


def mourns(later: Read, signs: dict[str, float]) -> float:
    """The probability that it tells of a loss, and of that very subject."""
    odds = sum(weight * signs[name] for name, weight in OF_ONE_SUBJECT.items())
    return later.loss * float(sigmoid(np.array(odds)))


class Screen:
    """`known` are the memories that may tell of a loss, whichever of them were selected."""

    def __init__(self, stack: Stack, known: Mask) -> None:
        self._stack, self._index, self._catalogue = stack, stack.index, stack.index.catalogue
        self._known = known & self._catalogue.of_kinds(EXPERIENCES) & ~self._catalogue.replies
        self._readings = Readings(stack, (*_RISKS, *_LOSSES, *_BONDS))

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
        found = self.read(ranking.best(likely[numbers], numbers, _LOSSES_READ))
        return [(r, signs_of_one_subject(happy, r, float(cosines[n]))) for n, r in found.items()]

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
