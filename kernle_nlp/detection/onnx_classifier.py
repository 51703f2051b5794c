"""Our own model on the CPU, through onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.detection.classifier import Prediction, sigmoid
from kernle_nlp.detection.cores import usable_cores
from kernle_nlp.detection.manifest import TOKENIZER_FILE, WEIGHTS_FILE, Manifest
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import TAG_PLACES


def one_thread_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A whole batch to each core beats splitting every small matrix among the cores.
    options.intra_op_num_threads = 1
    # The export is already fused, and optimising it again only slows the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # it would plan anew for every shape of batch
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class OnnxClassifier:
    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.places = tuple(next(p for p in TAG_PLACES if p.name == tag) for tag in manifest.tags)
        self.max_tokens = manifest.max_tokens
        self.batch_tokens = 256  # larger batches fall out of the core's cache
        self.threads = threads or usable_cores()
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            self._session = one_thread_session(folder / WEIGHTS_FILE)
        except Exception as error:  # neither library has a narrower base class
            raise KernleError(
                f"the model in {folder} can't be loaded ({error}); copy or install it again"
            ) from error

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text).ids
        return ids

    def predict(self, ids: NDArray[np.int64]) -> Prediction:
        tags, affect, vectors = (output.astype(float) for output in self._outputs(ids))
        return Prediction(sigmoid(tags), affect, vectors)

    def _outputs(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        return list(self._session.run(["tags", "affect", "pooled"], {"input_ids": ids}))
