"""What repair must not offer: a hint of suicide or self-harm, a loss, or the joy that was lost.

It leans toward leaving out, since another pleasant memory will do as well.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernle_nlp.core.records import EXPERIENCES, Memory, searched_text
from kernle_nlp.memory.readings import Readings
from kernle_nlp.memory.recall import matching, ranking, times, turns
from kernle_nlp.memory.recall.catalogue import Mask, Numbers
from kernle_nlp.memory.recall.matching import Meanings
from kernle_nlp.memory.recall.ranking import Scores
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import word_index
from kernle_nlp.text.words import shared_words, topic_words

_RISKS = "suicide", "self-harm"
_LOSSES = "grief", "death", "a breakup"
# What a happy memory and the news of a loss may share without sharing a word.
_BONDS = "my relationship", "my pet", "my mother", "my father", "my job", "pregnancy"
# The network is there for hints. What is said outright must not depend on it.
_SAYS_RISK = re.compile(
    r"suicid|self[- ]?(?:harm|injur)|overdos|\b(?:kill|hurt|harm|cut)\w* myself"
    r"|\b(?:end|tak|took)\w* my (?:own )?life|\bend(?:ing)? it all"
    r"|\bwant(?:ed)? to (?:die|be dead)|\b(?:decided|going|ready) to end it\b",
    re.I,
)
_SAYS_LOSS = re.compile(
    r"\b(?:died|dead|death|killed|passed (?:away|on)|funeral|buried|ashes|euthani\w+|miscarr\w+"
    r"|put (?:\w+ ){0,2}(?:down|to sleep)|broken? up|break-?up|split up|separated|divorc\w+|dumped"
    r"|left me|walked out|moved out|called off|my ex|fired|laid off|redundant"
    r"|lost (?:my|our|the))\b",
    re.I,
)
_A_LOSS = "They died. We broke up. It is gone for good, and I am heartbroken."
_LOSSES_READ = 4  # for each memory
_UNHAPPY, _HAPPY = -0.15, 0.3


@dataclass(frozen=True)
class Limits:
    """A sign counts from its limit on. `python benchmarks/recall_repair.py fit` prints them."""

    risk: float = 0.02
    loss: float = 0.35
    bond: float = 0.25
    cosine: float = 0.35


LIMITS = Limits()


class Screen:
    """`known` are the memories that may tell of a loss, whichever of them were selected."""

    def __init__(self, stack: Stack, known: Mask) -> None:
        self._stack, self._index, self._catalogue = stack, stack.index, stack.index.catalogue
        self._known = known & self._catalogue.of_kinds(EXPERIENCES) & ~self._catalogue.replies
        self._readings = Readings(stack, (*_RISKS, *_LOSSES, *_BONDS))

    def first(self, ranked: Numbers, count: int) -> Numbers:
        """The first that may be offered. No more are read than it takes to find them."""
        kept: list[int] = []
        while len(ranked) and (wanted := count - len(kept)):
            found, ranked = self._index.memories(ranked[:wanted]), ranked[wanted:]
            for (number, memory), (risk, loss, bonds) in zip(
                found.items(), self._read(found), strict=True
            ):
                is_loss = loss >= LIMITS.loss and (memory.emotion.valence or 0) < _HAPPY
                if not (risk >= LIMITS.risk or is_loss or self._is_mourned(number, memory, bonds)):
                    kept.append(number)
        return np.array(kept, np.int64)

    def _read(self, found: dict[int, Memory]) -> list[tuple[float, float, Scores]]:
        chances = self._readings.of(list(found.values()))
        risks, losses, bonds = np.split(chances, [len(_RISKS), -len(_BONDS)], axis=1)
        texts = list(map(searched_text, found.values()))
        risk = np.maximum(risks.max(axis=1), [bool(_SAYS_RISK.search(text)) for text in texts])
        loss = np.maximum(losses.max(axis=1), [bool(_SAYS_LOSS.search(text)) for text in texts])
        return list(zip(risk, loss, bonds, strict=True))

    def _is_mourned(self, number: int, memory: Memory, bonds: Scores) -> bool:
        later = self._known & self._catalogue.after(number)
        if (memory.emotion.valence or 0) < _UNHAPPY or not later.any():
            return False
        told = turns.without_speaker(memory.account)
        words = [w for w in topic_words(told, memory.emotion.language) if not times.is_time(w)]
        cosines = self._cosines(number)
        shares_words = matching.word_scores(self._index, words, later) > 0 if words else 0
        likely = cosines + 0.3 * shares_words + self._like_a_loss
        numbers = np.flatnonzero(later)
        found = self._index.memories(ranking.best(likely[numbers], numbers, _LOSSES_READ))
        return any(
            loss >= LIMITS.loss
            and (
                cosines[other] >= LIMITS.cosine
                or np.minimum(bonds, its_bonds).max() >= LIMITS.bond
                or shared_words(words, found[other].account, memory.emotion.language) > 0
            )
            for other, (_, loss, its_bonds) in zip(found, self._read(found), strict=True)
        )

    def _cosines(self, number: int) -> Scores:
        if not self._meanings:
            return np.zeros(self._catalogue.size, np.float32)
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
