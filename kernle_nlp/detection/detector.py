"""The public way in to detection."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from kernle_nlp.affect import MAX_TEXT_LENGTH, Emotion
from kernle_nlp.detection.explanation import Explanation, explain
from kernle_nlp.detection.loading import load_model
from kernle_nlp.errors import InvalidInput

# How None, NaN and pandas' missing values print; asking pandas would mean importing it.
_MISSING = {"None", "nan", "<NA>", "NaT"}
# Repeats are mostly short (stock phrases, reposts); remembering long texts would only cost memory.
_REMEMBERED_TEXTS, _REMEMBERED_LENGTH = 8192, 1000


@dataclass
class _Result:
    """Shared by a text's repeats. The first of them comes out first, and fills it in."""

    asked: bool = False
    emotion: Emotion | None = None


class Detector:
    """Reads emotion from English text. One detector can be shared between threads.

    `model` is the folder of a kernle model, or the hub name or folder of a transformers text
    classifier; the default is the shipped model. `device` is "cpu", "cuda" or "cuda:N".
    `workers` is the number of threads that run the model; the default is one for each usable core.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: str = "cpu",
        workers: int | None = None,
    ) -> None:
        loaded = load_model(model, device, workers)
        self._pipeline = loaded.pipeline
        self.model_id = loaded.id

    def detect(self, text: str) -> Emotion:
        """The emotion of one text, which must not be blank."""
        return self._pipeline.emotions(self._pipeline.read([_required(text)]))[0]

    def detect_many(self, texts: Iterable[str | float | None]) -> Iterator[Emotion | None]:
        """The emotion of each text, lazily and in order; None for a blank or missing one."""
        if isinstance(texts, str | bytes):
            raise TypeError("detect_many takes many texts; for one, use detect")
        return self._stream(iter(texts))

    def explain(self, text: str) -> Explanation:
        """What each passage, source and word contributed to `detect(text)`."""
        return explain(_required(text), self._pipeline)

    def _stream(self, values: Iterator[object]) -> Iterator[Emotion | None]:
        waiting: deque[_Result | None] = deque()
        result_of = lru_cache(_REMEMBERED_TEXTS)(lambda text: _Result())

        def texts() -> Iterator[str]:
            for text in map(_text_or_empty, values):
                result = result_of(text) if len(text) <= _REMEMBERED_LENGTH else _Result()
                waiting.append(result if text else None)
                is_repeat, result.asked = result.asked, True
                yield "" if is_repeat else text

        for reading in self._pipeline.read_many(texts()):
            for emotion in self._pipeline.emotions(reading):
                if result := waiting.popleft():
                    first = result.emotion = result.emotion or emotion
                    yield replace(first, tags=first.tags.copy(), scores=first.scores.copy())
                else:
                    yield None


def _text_or_empty(value: object) -> str:
    if not isinstance(value, str):
        if str(value) in _MISSING:
            return ""
        raise TypeError(f"a text must be a str, not {type(value).__name__}")
    if len(value) > MAX_TEXT_LENGTH:
        raise InvalidInput(
            f"the text has {len(value):,} characters and the limit is {MAX_TEXT_LENGTH:,}; split it"
        )
    return value.strip()


def _required(value: object) -> str:
    if text := _text_or_empty(value):
        return text
    raise InvalidInput("the text is blank; give some words")


@cache
def shipped_detector() -> Detector:
    return Detector()


def detect(text: str) -> Emotion:
    """The emotion of one text, by the shipped model."""
    return shipped_detector().detect(text)


def detect_many(texts: Iterable[str | float | None]) -> Iterator[Emotion | None]:
    """The emotion of each text, lazily and in order; None for a blank or missing one."""
    return shipped_detector().detect_many(texts)
