"""The public way in to detection."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import Aspect, Aspects, Emotion
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.detection.explanation import Explanation, explain
from kernle_nlp.detection.loading import model_folder
from kernle_nlp.detection.pipeline import prepare
from kernle_nlp.detection.routing import Analysis, Router
from kernle_nlp.detection.topic_reader import TopicReader
from kernle_nlp.text.language_codes import checked_language

# How None, NaN and pandas' missing values print; asking pandas would mean importing it.
_MISSING = {"None", "nan", "<NA>", "NaT"}
# Repeats are mostly short (stock phrases, reposts); remembering long texts would only cost memory.
_REMEMBERED_TEXTS, _REMEMBERED_LENGTH = 8192, 1000
_REMEMBERED_WITH_TOKENS = 1024
_SHARED_MODELS = 4

_loading = threading.Lock()


class Detector:
    """Reads emotion from text. One detector can be shared between threads, and pickled.

    By default each text goes to the shipped model for its language. A `model` that you name reads
    every text: "english" or "multilingual", the folder of a kernle model, or the hub name or folder
    of a transformers text classifier. `device` is "cpu", "cuda" or "cuda:N". `workers` is the
    number of threads that run the model; the default is one for each usable core.

    `language`, in every method, is an ISO 639 code such as "de". By default it is identified.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: str = "cpu",
        workers: int | None = None,
    ) -> None:
        self.router = Router(model, device, workers)
        self.model_id = self.router.main.id
        self.topic_reader = TopicReader(None if model is None else model_folder(model), workers)
        # A pickle may be opened in another working directory.
        is_path = model is not None and os.path.exists(model)  # noqa: PTH110
        self._settings = model_folder(model).absolute() if is_path else model, device, workers

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._settings

    @property
    def has_aspects(self) -> bool:
        """False for a transformers classifier, and for a model that was trained without them."""
        return self.router.main.pipeline.has_aspects

    def detect(self, text: str, language: str | None = None) -> Emotion:
        """The emotion of one text, which must not be blank."""
        return self.router.analyse(_required(text), checked_language(language)).emotion

    def detect_many(
        self, texts: Iterable[str | float | None], language: str | None = None
    ) -> Iterator[Emotion | None]:
        """The emotion of each text, lazily and in order; None for a blank or missing one."""
        analyses = analyse_many(self, _many(texts, "detect"), language)
        return (_copied(found.emotion) if found else None for found in analyses)

    def aspects(
        self, text: str, terms: Iterable[str] | None = None, language: str | None = None
    ) -> list[Aspect]:
        """What the text has feelings about, in its order, each with the feeling toward it.

        With `terms`, it scores those words or phrases instead, wherever they occur, in any case.
        """
        wanted = _checked_terms(terms)
        found = self.router.analyse(_required(text), checked_language(language), with_tokens=True)
        return _aspects(found, wanted)

    def aspects_many(
        self,
        texts: Iterable[str | float | None],
        terms: Iterable[str] | None = None,
        language: str | None = None,
    ) -> Iterator[list[Aspect] | None]:
        """The aspects of each text, lazily and in order; None for a blank or missing one."""
        wanted = _checked_terms(terms)
        analyses = analyse_many(self, _many(texts, "aspects"), language, with_tokens=True)
        return (_aspects(found, wanted) if found else None for found in analyses)

    def explain(self, text: str, language: str | None = None) -> Explanation:
        """What each passage, source and word contributed to `detect(text)`, and the aspects."""
        language = prepare(_required(text), checked_language(language)).language
        return explain(text, self.router.model_for(language).pipeline, language)


@dataclass
class _Result:
    """Shared by a text's repeats. The first of them comes out first, and fills it in."""

    asked: bool = False
    analysis: Analysis | None = None


def analyse_many(
    detector: Detector,
    values: Iterable[object],
    language: str | None = None,
    with_tokens: bool = False,
) -> Iterator[Analysis | None]:
    """None for a blank or missing value. A text's repeats are read once, and share one result."""
    waiting: deque[_Result | None] = deque()
    remembered = _REMEMBERED_WITH_TOKENS if with_tokens else _REMEMBERED_TEXTS
    result_of = lru_cache(remembered)(lambda text: _Result())

    def texts() -> Iterator[str]:
        for text in map(_text_or_empty, values):
            result = result_of(text) if len(text) <= _REMEMBERED_LENGTH else _Result()
            waiting.append(result if text else None)
            is_repeat, result.asked = result.asked, True
            yield "" if is_repeat else text

    def shared(analysis: Analysis) -> Analysis | None:
        if not (result := waiting.popleft()):
            return None
        result.analysis = result.analysis or analysis
        return result.analysis

    analyses = detector.router.analyse_many(texts(), checked_language(language), with_tokens)
    return map(shared, analyses)


def _aspects(analysis: Analysis, terms: list[str] | None) -> Aspects:
    tokens = analysis.tokens
    assert tokens is not None
    return Aspects(tokens.aspects(terms), tokens.text, analysis.emotion.understood)


def _copied(emotion: Emotion) -> Emotion:
    return replace(emotion, tags=emotion.tags.copy(), scores=emotion.scores.copy())


def _many(texts: Iterable[object], for_one: str) -> Iterator[object]:
    if isinstance(texts, str | bytes):
        raise TypeError(f"{for_one}_many takes many texts; for one, use {for_one}")
    return iter(texts)


def _text_or_empty(value: object) -> str:
    if not isinstance(value, str):
        if str(value) in _MISSING:
            return ""
        raise TypeError(f"a text must be a str, not {type(value).__name__}")
    return "" if checks.not_too_long("the text", value).isspace() else value


def _required(value: object) -> str:
    if text := _text_or_empty(value):
        return text
    raise InvalidInput("the text is blank", "give some words")


def _checked_terms(terms: Iterable[str] | None) -> list[str] | None:
    if terms is None:
        return None
    given = [terms] if isinstance(terms, str) else list(terms)
    if not all(isinstance(term, str) and term.strip() for term in given):
        raise InvalidInput("a term is blank, or is not text", "give words or phrases")
    return [term.strip() for term in given]


def shared_detector(model: str | os.PathLike[str] | None = None, device: str = "cpu") -> Detector:
    """The process's one detector for this model. A folder whose files changed is loaded anew."""
    files: tuple[object, ...] = ()
    if model is not None and (folder := model_folder(model).absolute()).is_dir():
        stats = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
        model, files = folder, tuple((name, s.st_size, s.st_mtime_ns) for name, s in stats)
    with _loading:
        return _detector(model if model is None else os.fspath(model), device, files)


@lru_cache(_SHARED_MODELS)
def _detector(model: str | None, device: str, files: object) -> Detector:
    return Detector(model, device)


def detect(text: str, language: str | None = None) -> Emotion:
    """The emotion of one text, by the shipped model for its language."""
    return shared_detector().detect(text, language)


def detect_many(
    texts: Iterable[str | float | None], language: str | None = None
) -> Iterator[Emotion | None]:
    """The emotion of each text, lazily and in order; None for a blank or missing one."""
    return shared_detector().detect_many(texts, language)


def aspects(
    text: str, terms: Iterable[str] | None = None, language: str | None = None
) -> list[Aspect]:
    """What the text has feelings about, in its order, each with the feeling toward it.

    With `terms`, it scores those words or phrases instead, wherever they occur, in any case.
    """
    return shared_detector().aspects(text, terms, language)
