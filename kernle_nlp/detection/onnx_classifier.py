"""Our own model on the CPU, through onnxruntime."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.detection.classifier import Prediction
from kernle_nlp.detection.manifest import TOKENIZER_FILE, WEIGHTS_FILE, Manifest
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import TAG_PLACES

HEADS = ["tags", "affect", "goemotions", "empathetic"]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class OnnxClassifier:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.places = tuple(next(p for p in TAG_PLACES if p.name == tag) for tag in manifest.tags)
        self.max_tokens = manifest.max_tokens
        self.batch_tokens = 256  # larger batches fall out of the core's cache
        self.threads = usable_cores()
        options = onnxruntime.SessionOptions()
        # A whole batch to each core beats splitting every small matrix among the cores.
        options.intra_op_num_threads = 1
        # The export is already fused, and optimising it again only slows the start.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would plan anew for every shape of batch
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            self._session = onnxruntime.InferenceSession(
                folder / WEIGHTS_FILE, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a narrower base class
            raise KernleError(
                f"the model in {folder} can't be loaded ({error}); copy or install it again"
            ) from error

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text).ids
        return ids

    def predict(self, ids: NDArray[np.int64]) -> Prediction:
        tags, affect, goemotions, empathetic = (head.astype(float) for head in self._heads(ids))
        empathetic = np.exp(empathetic - empathetic.max(axis=1, keepdims=True))
        empathetic /= empathetic.sum(axis=1, keepdims=True)
        return Prediction(_sigmoid(tags), affect, np.hstack([_sigmoid(goemotions), empathetic]))

    def _heads(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        return list(self._session.run(HEADS, {"input_ids": ids}))


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-logits)))
