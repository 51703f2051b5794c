"""The five steps in order, over a stream of texts."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.affect import Emotion
from kernle_nlp.detection import fusion, lexicon
from kernle_nlp.detection.classifier import Classifier, Prediction
from kernle_nlp.detection.cleaning import clean
from kernle_nlp.detection.language import ENGLISH, UNDETERMINED, language_of
from kernle_nlp.detection.manifest import Calibration
from kernle_nlp.detection.passages import Passage, equal_length_batches, split_passages
from kernle_nlp.detection.user_heads import UserHeads
from kernle_nlp.taxonomy import NEUTRAL, TAGS

# Chunks start small, for a quick first result. They grow, for fuller batches, while one takes less
# time than a killed job may lose, and never past a bound, for flat memory.
_SMALLEST_CHUNK, _LARGEST_CHUNK = 1500, 200_000  # in characters
_CHUNK_SECONDS = 0.7
_CHARACTERS_A_ROW = 30  # what even a blank row counts for
_FOREIGN_CONFIDENCE = 0.2
_DECIMALS = 3

_Predict = Callable[[list[NDArray[np.int64]]], Iterator[Prediction]]


@dataclass(frozen=True)
class Reading:
    """A chunk of texts, classified but not yet fused. A text without words has no passages."""

    passages: list[list[Passage]]
    languages: list[str]
    signals: fusion.Signals | None  # a row for each passage, if there is any

    def pooled(self) -> fusion.Signals | None:
        """A row for each text that has passages."""
        counts = [len(passages) for passages in self.passages if passages]
        return self.signals and fusion.pool(self.signals, counts)


@dataclass(frozen=True)
class Pipeline:
    classifier: Classifier
    calibration: Calibration
    english: Tokenizer
    user_heads: UserHeads | None = None

    @property
    def tags(self) -> tuple[str, ...]:
        return self.user_heads.all_tags if self.user_heads else TAGS

    def read(self, texts: list[str]) -> Reading:
        """Read a few texts in this thread."""
        return self._start(texts, partial(map, self.classifier.predict))()

    def read_many(self, texts: Iterable[str]) -> Iterator[Reading]:
        """Read chunk after chunk on every core, preparing each while the last is classified."""
        pool = ThreadPoolExecutor(self.classifier.threads)
        try:
            started: deque[Callable[[], Reading]] = deque()
            for chunk in _chunks(texts):
                started.append(self._start(chunk, partial(pool.map, self.classifier.predict)))
                if len(started) > 1:
                    yield started.popleft()()
            for finish in started:
                yield finish()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def text_signals(self, texts: Iterable[str]) -> tuple[list[bool], fusion.Signals | None]:
        """Whether each text has words, and a row for each that has."""
        worded, parts = [], []
        for reading in self.read_many(texts):
            worded += [bool(passages) for passages in reading.passages]
            if pooled := reading.pooled():
                parts.append(vars(pooled).values())
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return worded, fusion.Signals(*columns) if columns else None

    def emotions(self, reading: Reading) -> list[Emotion]:
        pooled = reading.pooled()
        fused = iter(self.fuse(pooled) if pooled else [])
        return [
            _in_language(next(fused), language) if passages else _wordless(self.tags)
            for passages, language in zip(reading.passages, reading.languages, strict=True)
        ]

    def fuse(self, signals: fusion.Signals) -> list[Emotion]:
        def rounded(values: NDArray[np.float64]) -> list[Any]:
            return list((values.round(_DECIMALS) + 0.0).tolist())  # + 0.0 turns -0.0 into 0.0

        fused, threshold = fusion.fuse(signals, self.calibration), self.calibration.tag_threshold
        if self.user_heads:
            fused = self.user_heads.revise(fused, signals.vectors, threshold)
        rows = zip(
            rounded(fused.valence),
            rounded(fused.arousal),
            fusion.chosen_tags(fused.scores, threshold, fused.tags),
            rounded(fused.confidence),
            (dict(zip(fused.tags, scores, strict=True)) for scores in rounded(fused.scores)),
            strict=True,
        )
        return [Emotion(*row) for row in rows]

    def _start(self, texts: list[str], predict: _Predict) -> Callable[[], Reading]:
        """Hand the texts to `predict`; the function returned waits for its answers."""
        cleaned = [clean(text) for text in texts]
        by_text = [split_passages(text, self.classifier) for text in cleaned]
        passages = [passage for found in by_text for passage in found]
        batches = equal_length_batches([p.ids for p in passages], self.classifier.batch_tokens)
        predictions = predict([np.array([passages[i].ids for i in b], np.int64) for b in batches])
        surface = np.array([_surface(passage) for passage in passages])
        languages = [language_of(text, self.english) for text in cleaned]

        def finish() -> Reading:
            if not passages:
                return Reading(by_text, languages, None)
            order = np.argsort(np.concatenate(batches))
            parts = zip(*(vars(prediction).values() for prediction in predictions), strict=True)
            whole = Prediction(*(np.concatenate(part)[order] for part in parts))
            signals = fusion.passage_signals(whole, self.classifier.places, surface)
            return Reading(by_text, languages, signals)

        return finish


def _surface(passage: Passage) -> tuple[float, float]:
    sentiment = lexicon.sentiment(passage.sentences)
    return sentiment, lexicon.emphasis(passage.text, sentiment)


def _wordless(tags: tuple[str, ...]) -> Emotion:
    return Emotion(0.0, NEUTRAL.arousal, [], 0.0, dict.fromkeys(tags, 0.0), UNDETERMINED)


def _in_language(emotion: Emotion, language: str) -> Emotion:
    if language == ENGLISH:
        return emotion
    confidence = round(emotion.confidence * _FOREIGN_CONFIDENCE, _DECIMALS)
    return replace(emotion, language=language, confidence=confidence)


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size, characters, previous = _SMALLEST_CHUNK, 0, _SMALLEST_CHUNK
    for text in texts:
        chunk.append(text)
        characters += len(text) + _CHARACTERS_A_ROW
        if characters >= size:
            started = time.monotonic()
            yield chunk  # back when the chunk before this one is done
            affordable = previous * _CHUNK_SECONDS / max(time.monotonic() - started, 1e-3)
            size = int(max(_SMALLEST_CHUNK, min(affordable, 2 * size, _LARGEST_CHUNK)))
            chunk, characters, previous = [], 0, characters
    if chunk:
        yield chunk
