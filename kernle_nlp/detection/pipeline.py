"""What one model does with a stream of texts: prepare, split, classify, pool and fuse."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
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
    tokens: list[TokenFeelings] | None = None  # of each text, if they were asked for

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

    def read(
        self, texts: list[str], language: Languages = None, with_tokens: bool = False
    ) -> Reading:
        """Read a few texts in this thread."""
        return self.start(list(prepare_all(texts, language)), map, with_tokens)()

    def read_many(
        self, texts: Iterable[str], language: Languages = None, with_tokens: bool = False
    ) -> Iterator[Reading]:
        """Read chunk after chunk on every core."""
        start = partial(self.start, with_tokens=with_tokens)
        return overlapped(prepare_all(texts, language), start, self.classifier.threads)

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
        for reading in self.read_many(texts, language, with_tokens=True):
            yield from reading.tokens or ()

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

    def start(
        self, texts: list[Prepared], mapper: Mapper, with_tokens: bool = False
    ) -> Callable[[], Reading]:
        """Hand the texts to the classifier; the function returned waits for its answers."""
        by_text = [self._split(text) for text in texts]
        passages = [passage for found in by_text for passage in found]
        # Tokens are wanted of all of a text, also of the sentences that it repeats.
        whole = [self._whole(*pair) for pair in zip(texts, by_text, strict=True) if with_tokens]
        rows: dict[tuple[int, ...], int] = {}
        for passage in (*passages, *(passage for found in whole for passage in found)):
            rows.setdefault(tuple(passage.ids), len(rows))
        classified = self._classify([list(ids) for ids in rows], mapper, with_tokens)
        surface = [
            self._surface(passage, text.language)
            for text, found in zip(texts, by_text, strict=True)
            for passage in found
        ]

        def finish() -> Reading:
            signals, outputs = None, list[NDArray[np.float32]]()
            if passages:
                prediction, outputs = classified([rows[tuple(p.ids)] for p in passages])
                places = self.classifier.places
                signals = fusion.passage_signals(prediction, places, np.array(surface))
            tokens = [
                TokenFeelings.of(
                    text.text,
                    found,
                    [outputs[rows[tuple(passage.ids)]] for passage in found],
                    cast(AspectClassifier, self.classifier),
                    self.calibration,
                )
                for text, found in zip(texts, whole, strict=False)
            ]
            languages = [text.language for text in texts]
            return Reading(by_text, languages, signals, self.calibration, tokens or None)

        return finish

    def _classify(
        self, ids: list[list[int]], mapper: Mapper, with_tokens: bool
    ) -> Callable[[list[int]], tuple[Prediction, list[NDArray[np.float32]]]]:
        """The function returned gives the prediction for some rows, and every row's tokens."""
        batches = equal_length_batches(ids, self.classifier.batch_tokens)
        arrays = [np.array([ids[row] for row in batch], np.int64) for batch in batches]
        if with_tokens:
            answers = mapper(cast(AspectClassifier, self.classifier).predict_tokens, arrays)
        else:
            answers = ((found, ()) for found in mapper(self.classifier.predict, arrays))

        def finish(rows: list[int]) -> tuple[Prediction, list[NDArray[np.float32]]]:
            predictions, by_batch = zip(*answers, strict=True)
            order = np.argsort(np.concatenate(batches))
            parts = zip(*(vars(prediction).values() for prediction in predictions), strict=True)
            prediction = Prediction(*(np.concatenate(part)[order[rows]] for part in parts))
            tokens = [row for batch in by_batch for row in batch]
            return prediction, [tokens[place] for place in order] if tokens else []

        return finish

    def _read_as(self, language: str) -> str:
        """The language whose rules apply. An English model knows no others."""
        return language if len(self.languages) > 1 else ENGLISH

    def _split(self, text: Prepared, keep_repeats: bool = False) -> list[Passage]:
        language = self._read_as(text.language)
        return split_passages(text.cleaned, self.classifier, language, keep_repeats)

    def _whole(self, text: Prepared, passages: list[Passage]) -> list[Passage]:
        kept = sum(len(sentence) for passage in passages for sentence in passage.sentences)
        return passages if kept == len(text.cleaned) else self._split(text, keep_repeats=True)

    def _surface(self, passage: Passage, language: str) -> tuple[float, float, int]:
        if self._read_as(language) != ENGLISH:  # to VADER, German's "die" and "war" are dreadful
            return 0.0, lexicon.exclamation(passage.text), len(passage.ids)
        sentiment = lexicon.sentiment(passage.sentences)
        return sentiment, lexicon.emphasis(passage.text, sentiment), len(passage.ids)

    def _in_language(self, emotion: Emotion, language: str) -> Emotion:
        if language == ENGLISH:
            return emotion
        if language in self.languages:
            return replace(emotion, language=language)
        confidence = round(emotion.confidence * _UNREAD_CONFIDENCE, 3)
        return replace(emotion, language=language, confidence=confidence, understood=False)


def _wordless(tags: tuple[str, ...]) -> Emotion:
    return Emotion(0.0, NEUTRAL.arousal, [], 0.0, dict.fromkeys(tags, 0.0), UNDETERMINED)
