"""What runs in a Dask worker: it loads a model once, and refuses any but the one asked for."""

import os
import pickle
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

from kernle_nlp.batch.results import encode
from kernle_nlp.detection.detector import Detector
from kernle_nlp.errors import KernleError

_LOADING = threading.Lock()


@dataclass(frozen=True)
class WantedModel:
    """How a worker is to load the model, and what it must then have."""

    name: str | None
    device: str
    id: str
    release: str

    @classmethod
    def like(cls, detector: Detector, name: str | None, device: str) -> Self:
        """`detector` may be on the CPU whatever `device` is, which only the workers need."""
        return cls(name, device, detector.model_id, version("kernle-nlp"))


def full_name(model: str | os.PathLike[str] | None) -> str | None:
    """A folder's whole path, which means the same to a process that works elsewhere."""
    if model is None:
        return None
    folder = Path(model).expanduser()
    return str(folder.absolute() if folder.exists() else model)


def detector_for(wanted: WantedModel) -> Detector:
    with _LOADING:
        return _load(wanted)


@lru_cache(maxsize=2)
def _load(wanted: WantedModel) -> Detector:
    if (release := version("kernle-nlp")) != wanted.release:
        raise KernleError(f"it has kernle-nlp {release}, not {wanted.release}; install the same")
    detector = Detector(wanted.name, wanted.device, workers=1)  # Dask's threads fill the cores
    if detector.model_id != wanted.id:
        raise KernleError(
            f"it has the model {detector.model_id}, not {wanted.id}; give it the same, or stop it"
        )
    return detector


def score_batch(wanted: dict[str, str], texts: bytes) -> tuple[bytes, float]:
    """A line for each of the pickled texts, and the seconds that scoring took."""
    detector = detector_for(WantedModel(**wanted))
    started = time.perf_counter()
    lines = b"\n".join(map(encode, detector.detect_many(pickle.loads(texts))))
    return lines, time.perf_counter() - started
