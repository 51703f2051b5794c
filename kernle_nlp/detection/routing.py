"""Which model reads which text."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, repeat

from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.errors import KernleError
from kernle_nlp.detection.loading import LoadedModel, load_model
from kernle_nlp.detection.manifest import MANIFEST_FILE, read_manifest
from kernle_nlp.detection.pipeline import (
    Languages,
    Mapper,
    Prepared,
    overlapped,
    prepare,
    prepare_all,
)
from kernle_nlp.detection.token_feelings import TokenFeelings
from kernle_nlp.resources import MULTILINGUAL_DIR
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED


@dataclass(frozen=True)
class Analysis:
    emotion: Emotion
    tokens: TokenFeelings | None  # only if they were asked for


class Router:
    """A named model reads every text. Otherwise English has one model, and the rest another."""

    def __init__(
        self, model: str | os.PathLike[str] | None, device: str, workers: int | None
    ) -> None:
        self.main = load_model(model, device, workers)
        self._routes = model is None and (MULTILINGUAL_DIR / MANIFEST_FILE).exists()
        self._load_multilingual = partial(load_model, MULTILINGUAL_DIR, device, workers)
        self._multilingual: LoadedModel | None = None
        self._loading = threading.Lock()

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Of every model that may read a text. Nothing is loaded to learn them."""
        others = [read_manifest(MULTILINGUAL_DIR).id] if self._routes else []
        return self.main.id, *others

    @property
    def tags(self) -> tuple[str, ...]:
        return self.main.pipeline.tags

    def id_for(self, language: str | None) -> str:
        return self.main.id if self._is_main(language) else self.ids[-1]

    def model_for(self, language: str | None) -> LoadedModel:
        if self._is_main(language):
            return self.main
        with self._loading:
            self._multilingual = self._multilingual or self._load_multilingual()
            return self._multilingual

    def reads(self, language: str | None) -> bool:
        return language in (None, UNDETERMINED, *self.model_for(language).pipeline.languages)

    def require_aspects(self) -> None:
        if not self.main.pipeline.has_aspects:
            raise KernleError(
                f"the model {self.main.source} has no aspects",
                "leave out `model=` to use the shipped one, or train or fine-tune yours again",
            )

    def analyse(self, text: str, language: str | None, with_tokens: bool = False) -> Analysis:
        """Read one text in this thread."""
        if with_tokens:
            self.require_aspects()
        return self._start([prepare(text, language)], map, with_tokens)()[0]

    def analyse_many(
        self, texts: Iterable[str], language: Languages = None, with_tokens: bool = False
    ) -> Iterator[Analysis]:
        return self.read(prepare_all(texts, language), with_tokens)

    def read(self, texts: Iterable[Prepared], with_tokens: bool = False) -> Iterator[Analysis]:
        """Read on every core, lazily and in order. A blank text is neutral, and has no tokens."""
        if with_tokens:
            self.require_aspects()
        start = partial(self._start, with_tokens=with_tokens)
        threads = self.main.pipeline.classifier.threads
        return chain.from_iterable(overlapped(texts, start, threads))

    def token_feelings(
        self, texts: Iterable[str], language: Languages = None
    ) -> Iterator[TokenFeelings]:
        analyses = self.analyse_many(texts, language, with_tokens=True)
        return (analysis.tokens for analysis in analyses if analysis.tokens)

    def _is_main(self, language: str | None) -> bool:
        return not self._routes or language in (None, ENGLISH, UNDETERMINED)

    def _start(
        self, texts: list[Prepared], mapper: Mapper, with_tokens: bool
    ) -> Callable[[], list[Analysis]]:
        groups = defaultdict(list)
        for text in texts:
            groups[self._is_main(text.language)].append(text)
        started = {}
        for key, group in groups.items():
            pipeline = self.model_for(group[0].language).pipeline
            started[key] = pipeline, pipeline.start(group, mapper, with_tokens)

        def finish() -> list[Analysis]:
            results = {}
            for key, (pipeline, wait) in started.items():
                reading = wait()
                tokens = reading.tokens or repeat(None)
                results[key] = map(Analysis, pipeline.emotions(reading), tokens)
            return [next(results[self._is_main(text.language)]) for text in texts]

        return finish
