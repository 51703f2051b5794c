"""Find all that a job asks of its texts, here or in a Dask worker.

A worker loads a model once, and refuses any but the one asked for.
"""

import os
import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import islice, tee
from pathlib import Path
from typing import Any, Self

from kernle_nlp.batch.results import Asked, Result, encode
from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.errors import KernleError
from kernle_nlp.detection.detector import Detector
from kernle_nlp.detection.pipeline import Mapper, Pipeline, Prepared
from kernle_nlp.detection.token_feelings import TokenFeelings

_TOPIC_TEXTS = 128  # matched together: enough to fill batches, and little for a killed job to lose

_LOADING = threading.Lock()


def score(detector: Detector, asked: Asked, texts: Iterable[Any]) -> Iterator[Result | None]:
    if asked.about:
        return _with_topics(detector, asked, texts)
    if asked.aspects:
        detector.require_aspects()
        both = detector.read_values(_start_both, texts, asked.language)
        return (_result(asked, *pair) if pair else None for pair in both)
    emotions = detector.read_values(Pipeline.start_emotions, texts, asked.language)
    return (_result(asked, emotion) if emotion else None for emotion in emotions)


def models_of(detector: Detector, asked: Asked) -> str:
    """Names every model that the results depend on."""
    models = [detector.model_id, *detector.model_ids[1:]]
    if asked.about:
        models.append(detector.topic_reader.id)
    return " + ".join(models)


def _start_both(
    pipeline: Pipeline, texts: list[Prepared], mapper: Mapper
) -> Callable[[], list[tuple[Emotion, TokenFeelings]]]:
    emotions, tokens = pipeline.start_emotions(texts, mapper), pipeline.start_tokens(texts, mapper)
    return lambda: list(zip(emotions(), tokens(), strict=True))


def _result(asked: Asked, emotion: Emotion, tokens: TokenFeelings | None = None) -> Result:
    return Result(
        emotion.valence,
        emotion.arousal,
        emotion.tags,
        emotion.confidence,
        emotion.language,
        emotion.understood,
        list(map(asdict, tokens.aspects())) if tokens else [],
        list(emotion.scores.values()) if asked.scores else [],
    )


def _with_topics(detector: Detector, asked: Asked, texts: Iterable[Any]) -> Iterator[Result | None]:
    from kernle_nlp.analysis.topics.hearing import valences_toward

    ahead, behind = tee(texts)
    scored = zip(score(detector, replace(asked, about=()), ahead), behind, strict=True)
    while chunk := list(islice(scored, _TOPIC_TEXTS)):
        worded = [text if result else "" for result, text in chunk]
        valences = valences_toward(asked.phrases, worded, detector, asked.language)
        for (result, _), about in zip(chunk, valences, strict=True):
            yield result and result._replace(about=about)


@dataclass(frozen=True)
class WantedModel:
    """How a worker is to load the model, what it must then have, and what it is to find."""

    name: str | None
    device: str
    id: str
    release: str
    asked: Asked

    @classmethod
    def like(cls, detector: Detector, name: str | None, device: str, asked: Asked) -> Self:
        """`detector` may be on the CPU whatever `device` is, which only the workers need."""
        return cls(name, device, models_of(detector, asked), version("kernle-nlp"), asked)


def full_name(model: str | os.PathLike[str] | None) -> str | None:
    """A folder's whole path, which means the same to a process that works elsewhere."""
    if model is None:
        return None
    folder = Path(model).expanduser()
    return str(folder.absolute() if folder.exists() else model)


def detector_for(wanted: WantedModel) -> Detector:
    with _LOADING:
        detector = _load(wanted.name, wanted.device, wanted.id, wanted.release)
    if (found := models_of(detector, wanted.asked)) != wanted.id:
        _load.cache_clear()  # the right model may be put in its place
        raise KernleError(
            f"it has the model {found}, not {wanted.id}; give it the same, or stop it"
        )
    return detector


@lru_cache(maxsize=2)
def _load(name: str | None, device: str, id: str, release: str) -> Detector:
    """`id` is only a key: a folder with new weights must be loaded anew."""
    if (installed := version("kernle-nlp")) != release:
        raise KernleError(f"it has kernle-nlp {installed}, not {release}; install the same")
    return Detector(name, device, workers=1)  # Dask's threads fill the cores


def score_batch(wanted: dict[str, Any], texts: bytes) -> tuple[bytes, float]:
    """A line for each of the pickled texts, and the seconds that scoring took."""
    asked = Asked(**wanted["asked"])
    detector = detector_for(replace(WantedModel(**wanted), asked=asked))
    started = time.perf_counter()
    lines = b"\n".join(map(encode, score(detector, asked, pickle.loads(texts))))
    return lines, time.perf_counter() - started
