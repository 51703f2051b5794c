"""The way in to detection, and which model reads which text."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any, Generic, TypeVar

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import Aspect, Emotion
from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.detection.explanation import Explanation, explain
from kernle_nlp.detection.loading import LoadedModel, load_model, model_folder
from kernle_nlp.detection.manifest import MANIFEST_FILE, read_manifest
from kernle_nlp.detection.pipeline import (
    Mapper,
    Pipeline,
    Prepared,
    overlapped,
    prepare,
    prepare_all,
)
from kernle_nlp.detection.topic_reader import TopicReader
from kernle_nlp.resources import MULTILINGUAL_DIR
from kernle_nlp.text.language_codes import (
    UNDETERMINED,
    checked_language,
    passes_for_english,
)

_Found = TypeVar("_Found")
# What a model is to do with its texts, such as `Pipeline.start_emotions`.
Step = Callable[[Pipeline, list[Prepared], Mapper], Callable[[], list[_Found]]]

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
        self._main = load_model(model, device, workers)
        self._routes = model is None and (MULTILINGUAL_DIR / MANIFEST_FILE).exists()
        self._multilingual: LoadedModel | None = None
        self._loading = threading.Lock()
        self.model_id = self._main.id
        self.topic_reader = TopicReader(None if model is None else model_folder(model), workers)
        # A pickle may be opened in another working directory.
        is_path = model is not None and os.path.exists(model)  # noqa: PTH110
        self._settings = model_folder(model).absolute() if is_path else model, device, workers

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._settings

    @property
    def has_aspects(self) -> bool:
        """False for a transformers classifier, and for a model that was trained without them."""
        return self._main.pipeline.has_aspects

    def detect(self, text: str, language: str | None = None) -> Emotion:
        """The emotion of one text, which must not be blank."""
        return self._read_one(Pipeline.start_emotions, text, language)

    def detect_many(
        self, texts: Iterable[str | float | None], language: str | None = None
    ) -> Iterator[Emotion | None]:
        """The emotion of each text, lazily and in order; None for a blank or missing one."""
        emotions = self.read_values(Pipeline.start_emotions, _many(texts, "detect"), language)
        return (emotion and _copied(emotion) for emotion in emotions)

    def aspects(
        self, text: str, terms: Iterable[str] | None = None, language: str | None = None
    ) -> list[Aspect]:
        """What the text has feelings about, in its order, each with the feeling toward it.

        With `terms`, it scores those words or phrases instead, wherever they occur, in any case.
        """
        wanted = _checked_terms(terms)
        self.require_aspects()
        return self._read_one(Pipeline.start_tokens, text, language).aspects(wanted)

    def aspects_many(
        self,
        texts: Iterable[str | float | None],
        terms: Iterable[str] | None = None,
        language: str | None = None,
    ) -> Iterator[list[Aspect] | None]:
        """The aspects of each text, lazily and in order; None for a blank or missing one."""
        wanted = _checked_terms(terms)
        self.require_aspects()
        found = self.read_values(Pipeline.start_tokens, _many(texts, "aspects"), language)
        return (tokens.aspects(wanted) if tokens else None for tokens in found)

    def explain(self, text: str, language: str | None = None) -> Explanation:
        """What each passage, source and word contributed to `detect(text)`, and the aspects."""
        language = prepare(_required(text), checked_language(language)).language
        return explain(text, self.model_for(language).pipeline, language)

    # The rest is for the package's own use.

    @cached_property
    def model_ids(self) -> tuple[str, ...]:
        """Of every model that may read a text. Nothing is loaded to learn them."""
        return self._main.id, *([read_manifest(MULTILINGUAL_DIR).id] if self._routes else [])

    @property
    def tags(self) -> tuple[str, ...]:
        return self._main.pipeline.tags

    def id_for(self, language: str | None) -> str:
        return self.model_ids[0 if self._is_main(language) else -1]

    def model_for(self, language: str | None) -> LoadedModel:
        if self._is_main(language):
            return self._main
        with self._loading:
            self._multilingual = self._multilingual or load_model(
                MULTILINGUAL_DIR, *self._settings[1:]
            )
            return self._multilingual

    def reads(self, language: str | None) -> bool:
        return language in (None, UNDETERMINED, *self.model_for(language).pipeline.languages)

    def require_aspects(self) -> None:
        if not self.has_aspects:
            raise KernleError(
                f"the model {self._main.source} has no aspects",
                "leave out `model=` to use the shipped one, or train or fine-tune yours again",
            )

    def read(self, step: Step[_Found], texts: Iterable[Prepared]) -> Iterator[_Found]:
        """On every core, lazily and in order. A blank text is neutral, and has no tokens."""
        threads = self._main.pipeline.classifier.threads
        return chain.from_iterable(overlapped(texts, partial(self._start, step), threads))

    def read_values(
        self, step: Step[_Found], values: Iterable[object], language: str | None = None
    ) -> Iterator[_Found | None]:
        """None for a blank or missing value. A text's repeats are read once, and share a result."""
        waiting: deque[_Shared[_Found] | None] = deque()
        most = _REMEMBERED_TEXTS if step is Pipeline.start_emotions else _REMEMBERED_WITH_TOKENS
        shared_by: Callable[[str], _Shared[_Found]] = lru_cache(most)(lambda text: _Shared())

        def texts() -> Iterator[str]:
            for text in map(_text_or_empty, values):
                own = shared_by(text) if len(text) <= _REMEMBERED_LENGTH else _Shared()
                waiting.append(own if text else None)
                is_repeat, own.asked = own.asked, True
                yield "" if is_repeat else text

        def shared(found: _Found) -> _Found | None:
            if not (own := waiting.popleft()):
                return None
            own.found = own.found or found
            return own.found

        return map(shared, self.read(step, prepare_all(texts(), checked_language(language))))

    def _read_one(self, step: Step[_Found], text: str, language: str | None) -> _Found:
        """In this thread."""
        return self._start(step, [prepare(_required(text), checked_language(language))], map)()[0]

    def _is_main(self, language: str | None) -> bool:
        return not self._routes or passes_for_english(language)

    def _start(
        self, step: Step[_Found], texts: list[Prepared], mapper: Mapper
    ) -> Callable[[], list[_Found]]:
        groups = defaultdict(list)
        for text in texts:
            groups[self._is_main(text.language)].append(text)
        started = {
            key: step(self.model_for(group[0].language).pipeline, group, mapper)
            for key, group in groups.items()
        }

        def finish() -> list[_Found]:
            results = {key: iter(wait()) for key, wait in started.items()}
            return [next(results[self._is_main(text.language)]) for text in texts]

        return finish


@dataclass
class _Shared(Generic[_Found]):
    """By a text's repeats. The first of them comes out first, and fills it in."""

    asked: bool = False
    found: _Found | None = None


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
