"""What one model does with a stream of texts: prepare, split, classify, pool and fuse."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.taxonomy import NEUTRAL, TAGS
from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import AspectClassifier, Classifier, Prediction
from kernle_nlp.detection.fusion import UserHeads
from kernle_nlp.detection.manifest import Calibration
from kernle_nlp.detection.token_feelings import TokenFeelings
from kernle_nlp.text import lexicon
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.language import language_of
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED
from kernle_nlp.text.passages import Passage, equal_length_batches, split_passages

# Chunks start small, for a quick first result. They grow, for fuller batches, while one takes less
# time than a killed job may lose, and never past a bound, for flat memory.
_SMALLEST_CHUNK, _LARGEST_CHUNK = 1500, 200_000  # in characters
_CHUNK_SECONDS = 0.7
_CHARACTERS_A_ROW = 30  # what even a blank row counts for

_Result = TypeVar("_Result")
Languages = str | Iterable[str | None] | None  # of all the texts, or of each; None is unknown
Mapper = Callable[[Callable[[Any], Any], list[Any]], Iterator[Any]]  # `map`, or a pool's

_UNREAD_CONFIDENCE = 0.2


@dataclass(frozen=True, slots=True)
class Prepared:
    """A text that is cleaned and has its language, as every model wants it."""

    text: str
    cleaned: str
    language: str


def prepare(text: str, language: str | None) -> Prepared:
    cleaned = clean(text)
    return Prepared(text, cleaned, language or language_of(cleaned) if cleaned else UNDETERMINED)


def prepare_all(texts: Iterable[str], languages: Languages = None) -> Iterator[Prepared]:
    each = repeat(languages) if languages is None or isinstance(languages, str) else languages
    return map(prepare, texts, each)


def overlapped(
    texts: Iterable[Prepared],
    start: Callable[[list[Prepared], Mapper], Callable[[], _Result]],
    threads: int,
) -> Iterator[_Result]:
    """Each chunk is prepared while the last is classified.

    `start` hands a chunk to the threads, and returns a function that waits for its result.
    """
    pool = ThreadPoolExecutor(threads)
    try:
        started: deque[Callable[[], _Result]] = deque()
        for chunk in _chunks(texts):
            started.append(start(chunk, pool.map))
            if len(started) > 1:
                yield started.popleft()()
        for finish in started:
            yield finish()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _chunks(texts: Iterable[Prepared]) -> Iterator[list[Prepared]]:
    chunk: list[Prepared] = []
    size, characters, previous = _SMALLEST_CHUNK, 0, _SMALLEST_CHUNK
    for given in texts:
        chunk.append(given)
        characters += len(given.text) + _CHARACTERS_A_ROW
        if characters >= size:
            started = time.monotonic()
            yield chunk  # back when the chunk before this one is done
            affordable = previous * _CHUNK_SECONDS / max(time.monotonic() - started, 1e-3)
            size = int(max(_SMALLEST_CHUNK, min(affordable, 2 * size, _LARGEST_CHUNK)))
            chunk, characters, previous = [], 0, characters
    if chunk:
        yield chunk


@dataclass(frozen=True)
class Reading:
    """A chunk of texts, classified but not yet fused. A text without words has no passages."""

    passages: list[list[Passage]]
    languages: list[str]
    signals: fusion.Signals | None  # a row for each passage, if there is any
    calibration: Calibration

    def pooled(self) -> fusion.Signals | None:
        """A row for each text that has passages."""
        counts = [len(passages) for passages in self.passages if passages]
        return self.signals and fusion.pool(self.signals, counts, self.calibration)


@dataclass(frozen=True)
class Pipeline:
    """It reads every text that it is given, and marks those outside its `languages`."""

    classifier: Classifier
    calibration: Calibration
    languages: frozenset[str] = frozenset({ENGLISH})
    user_heads: UserHeads | None = None
    has_aspects: bool = False

    @property
    def tags(self) -> tuple[str, ...]:
        return self.user_heads.all_tags if self.user_heads else TAGS

    def read(self, texts: list[str], language: Languages = None) -> Reading:
        """Read a few texts in this thread."""
        return self._start(list(prepare_all(texts, language)), map)()

    def read_many(self, texts: Iterable[str], language: Languages = None) -> Iterator[Reading]:
        """Read chunk after chunk on every core."""
        return overlapped(prepare_all(texts, language), self._start, self.classifier.threads)

    def text_signals(
        self, texts: Iterable[str], language: Languages = None
    ) -> tuple[list[bool], fusion.Signals | None]:
        """Whether each text has words, and a row for each that has."""
        worded, parts = [], []
        for reading in self.read_many(texts, language):
            worded += [bool(passages) for passages in reading.passages]
            if pooled := reading.pooled():
                parts.append(vars(pooled).values())
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return worded, fusion.Signals(*columns) if columns else None

    def token_feelings(
        self, texts: Iterable[str], language: Languages = None
    ) -> Iterator[TokenFeelings]:
        prepared, threads = prepare_all(texts, language), self.classifier.threads
        return chain.from_iterable(overlapped(prepared, self.start_tokens, threads))

    def emotions(self, reading: Reading) -> list[Emotion]:
        pooled = reading.pooled()
        fused = iter(self.fuse(pooled) if pooled else [])
        return [
            self._in_language(next(fused), language) if passages else _wordless(self.tags)
            for passages, language in zip(reading.passages, reading.languages, strict=True)
        ]

    def fuse(self, signals: fusion.Signals) -> list[Emotion]:
        fused, threshold = fusion.fuse(signals, self.calibration), self.calibration.tag_threshold
        if self.user_heads:
            fused = self.user_heads.revise(fused, signals.vectors, threshold)
        rows = zip(
            fusion.rounded(fused.valence),
            fusion.rounded(fused.arousal),
            fusion.chosen_tags(fused.scores, threshold, fused.tags),
            fusion.rounded(fused.confidence),
            (dict(zip(fused.tags, row, strict=True)) for row in fusion.rounded(fused.scores)),
            strict=True,
        )
        return [Emotion(*row) for row in rows]

    def start_emotions(self, texts: list[Prepared], mapper: Mapper) -> Callable[[], list[Emotion]]:
        """Hand the texts to the classifier; the function returned waits for its answers."""
        wait = self._start(texts, mapper)
        return lambda: self.emotions(wait())

    def start_tokens(
        self, texts: list[Prepared], mapper: Mapper
    ) -> Callable[[], list[TokenFeelings]]:
        """The same for the aspects' network, which also reads the sentences that a text repeats."""
        classifier = cast(AspectClassifier, self.classifier)
        by_text = [self._split(text, keep_repeats=True) for text in texts]
        rows, batches = self._batched(by_text)
        answers = mapper(classifier.predict_tokens, batches)

        def finish() -> list[TokenFeelings]:
            outputs = [row for batch in answers for row in batch]
            each = (outputs[row] for row in rows)
            return [
                TokenFeelings.of(
                    text.text, own, [next(each) for _ in own], classifier, self.calibration,
                    understood=not own or self._reads(text.language),
                )
                for text, own in zip(texts, by_text, strict=True)
            ]  # fmt: skip

        return finish

    def _start(self, texts: list[Prepared], mapper: Mapper) -> Callable[[], Reading]:
        by_text = [self._split(text) for text in texts]
        rows, batches = self._batched(by_text)
        answers = mapper(self.classifier.predict, batches)
        surface = [
            self._surface(passage, text.language)
            for text, found in zip(texts, by_text, strict=True)
            for passage in found
        ]

        def finish() -> Reading:
            signals = None
            if rows:
                parts = zip(*(vars(answer).values() for answer in answers), strict=True)
                prediction = Prediction(*(np.concatenate(part)[rows] for part in parts))
                places = self.classifier.places
                signals = fusion.passage_signals(prediction, places, np.array(surface))
            return Reading(by_text, [text.language for text in texts], signals, self.calibration)

        return finish

    def _batched(self, by_text: list[list[Passage]]) -> tuple[list[int], list[NDArray[np.int64]]]:
        """Each passage's row among all the batches', and the batches. Equal ones share a row."""
        every = [tuple(passage.ids) for own in by_text for passage in own]
        ids = list(dict.fromkeys(every))
        batches = equal_length_batches(ids, self.classifier.batch_tokens)
        rows = {ids[number]: row for row, number in enumerate(chain.from_iterable(batches))}
        arrays = [np.array([ids[number] for number in batch], np.int64) for batch in batches]
        return [rows[each] for each in every], arrays

    def _reads(self, language: str) -> bool:
        return language == ENGLISH or language in self.languages

    def _read_as(self, language: str) -> str:
        """The language whose rules apply. An English model knows no others."""
        return language if len(self.languages) > 1 else ENGLISH

    def _split(self, text: Prepared, keep_repeats: bool = False) -> list[Passage]:
        language = self._read_as(text.language)
        return split_passages(text.cleaned, self.classifier, language, keep_repeats)

    def _surface(self, passage: Passage, language: str) -> tuple[float, float, int]:
        if self._read_as(language) != ENGLISH:  # to VADER, German's "die" and "war" are dreadful
            return 0.0, lexicon.exclamation(passage.text), len(passage.ids)
        sentiment = lexicon.sentiment(passage.sentences)
        return sentiment, lexicon.emphasis(passage.text, sentiment), len(passage.ids)

    def _in_language(self, emotion: Emotion, language: str) -> Emotion:
        if language == ENGLISH:
            return emotion
        if self._reads(language):
            return replace(emotion, language=language)
        confidence = round(emotion.confidence * _UNREAD_CONFIDENCE, 3)
        return replace(emotion, language=language, confidence=confidence, understood=False)


def _wordless(tags: tuple[str, ...]) -> Emotion:
    return Emotion(0.0, NEUTRAL.arousal, [], 0.0, dict.fromkeys(tags, 0.0), UNDETERMINED)
