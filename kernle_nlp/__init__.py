"""Read emotion from text, and remember it. The names in `__all__` are the public surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kernle_nlp.affect import Emotion
from kernle_nlp.errors import KernleError

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector, detect, detect_many

__all__ = ["Detector", "Emotion", "KernleError", "detect", "detect_many"]

# Loaded on first use, so that a command which detects nothing never imports onnxruntime.
_LAZY = dict.fromkeys(["Detector", "detect", "detect_many"], "kernle_nlp.detection.detector")


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
