"""Read emotion from text, and remember it. The names in `__all__` are the public surface."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from kernle_nlp.core.emotion import Aspect, Emotion
from kernle_nlp.core.errors import (
    InferenceRequiredError,
    InvalidInput,
    KernleError,
    KernleWarning,
    NotFound,
    ProvenanceError,
)
from kernle_nlp.core.records import Epoch, Memory, SelfNarrative, StoredEmotion

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.mood.trajectory import Trajectory
    from kernle_nlp.analysis.topics.records import Mention, Point, Topic
    from kernle_nlp.batch.detect_file import detect_file
    from kernle_nlp.batch.request import FileSummary
    from kernle_nlp.detection.detector import Detector, aspects, detect, detect_many
    from kernle_nlp.memory.api import Kernle
    from kernle_nlp.memory.recall.hits import Hit, Hits
    from kernle_nlp.memory.stack import delete_stack, list_stacks
    from kernle_nlp.psyche.anxiety import FIVE_DIM_WEIGHTS
    from kernle_nlp.psyche.priority import priority
    from kernle_nlp.store.listing import StackInfo

__all__ = [
    "FIVE_DIM_WEIGHTS",
    "Aspect",
    "Collection",
    "Detector",
    "Emotion",
    "Epoch",
    "FileSummary",
    "Hit",
    "Hits",
    "InferenceRequiredError",
    "InvalidInput",
    "Kernle",
    "KernleError",
    "KernleWarning",
    "Memory",
    "Mention",
    "NotFound",
    "Point",
    "ProvenanceError",
    "SelfNarrative",
    "StackInfo",
    "StoredEmotion",
    "Topic",
    "Trajectory",
    "aspects",
    "delete_stack",
    "detect",
    "detect_file",
    "detect_many",
    "list_stacks",
    "priority",
]

# onnxruntime reads this as it loads. Without it, it keeps telemetry, and we promise privacy.
# If it was loaded before us, we turn its events off before we make a session.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that detection never imports the store, nor the store onnxruntime.
_LAZY = {
    **dict.fromkeys(["delete_stack", "list_stacks"], "memory.stack"),
    "Collection": "analysis.collection",
    "StackInfo": "store.listing",
    "Kernle": "memory.api",
    "FIVE_DIM_WEIGHTS": "psyche.anxiety",
    "priority": "psyche.priority",
    "detect_file": "batch.detect_file",
    "FileSummary": "batch.request",
    "Trajectory": "analysis.mood.trajectory",
    **dict.fromkeys(["Detector", "aspects", "detect", "detect_many"], "detection.detector"),
    **dict.fromkeys(["Hit", "Hits"], "memory.recall.hits"),
    **dict.fromkeys(["Mention", "Point", "Topic"], "analysis.topics.records"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
