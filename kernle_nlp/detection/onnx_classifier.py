"""Our own model on the CPU, through onnxruntime."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.taxonomy import TAG_PLACES
from kernle_nlp.detection.classifier import Prediction, sigmoid
from kernle_nlp.detection.manifest import (
    ASPECTS_FILE,
    NAMES_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Manifest,
)
from kernle_nlp.detection.names import Names
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR, usable_cores
from kernle_nlp.text.cleaning import without_shouting
from kernle_nlp.text.passages import encoder_of, english_tokenizer

if TYPE_CHECKING:
    import onnxruntime

_PLACES = {place.name: place for place in TAG_PLACES}
_OUTPUTS = ["tags", "affect", "pooled"]


def one_thread_session(path: Path, is_ours: bool = True) -> onnxruntime.InferenceSession:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A whole batch to each core beats splitting every small matrix among the cores.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan anew for every shape of batch
    if is_ours:  # our exports are already fused, and optimising them again only slows the start
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


@contextmanager
def loading_from(folder: Path) -> Iterator[None]:
    try:
        yield
    except KernleError:
        raise
    except Exception as error:  # these libraries have no narrower base class
        raise KernleError(
            f"the model in {folder} can't be loaded ({error})", "copy or install it again"
        ) from error


class ModelWords:
    """A model folder's tokenizer."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.max_tokens = manifest.max_tokens
        self.tokenizer = (
            english_tokenizer()
            if folder == MODEL_DIR
            else Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        )
        self._encode = encoder_of(self.tokenizer)
        self._folded: Callable[[str], str] = without_shouting if manifest.folds_capitals else str

    def encode(self, text: str) -> list[int]:
        return self._encode(self._folded(text))

    def opening(self, text: str, most: int) -> list[int]:
        """At most so many ids, with the special one at each end."""
        ids = self.encode(text)
        return [*ids[:-1][: most - 1], ids[-1]]

    def spans(self, text: str) -> list[tuple[int, int]]:
        return list(self.tokenizer.encode(self._folded(text)).offsets)


class OnnxClassifier:
    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.max_tokens = manifest.max_tokens
        self.batch_tokens = 256  # larger batches fall out of the core's cache
        self.threads = threads or usable_cores()
        self._folder, self._manifest = folder, manifest
        with loading_from(folder):
            self.places = tuple(_PLACES[tag] for tag in manifest.tags)
            self._load()

    def _load(self) -> None:
        """A user's folder is checked now. A shipped model is loaded only if it is asked."""
        if self._folder in (MODEL_DIR, MULTILINGUAL_DIR):
            return
        self.encode("")  # loads the tokenizer
        if not {output.name for output in self._session.get_outputs()}.issuperset(_OUTPUTS):
            raise ValueError(f"its {WEIGHTS_FILE} has no classifier head")

    @cached_property
    def _words(self) -> ModelWords:
        with loading_from(self._folder):
            return ModelWords(self._folder, self._manifest)

    @cached_property
    def _names(self) -> Names | None:
        names = self._folder / NAMES_FILE
        with loading_from(self._folder):
            return Names(names, self._words.tokenizer) if names.exists() else None

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        with loading_from(self._folder):
            return one_thread_session(self._folder / WEIGHTS_FILE)

    @cached_property
    def _aspects(self) -> onnxruntime.InferenceSession:
        with loading_from(self._folder):
            return one_thread_session(self._folder / ASPECTS_FILE)

    def encode(self, text: str) -> list[int]:
        return self._words.encode(self._names.hidden(text) if self._names else text)

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return self._names.token_spans(text) if self._names else self._words.spans(text)

    def predict(self, ids: NDArray[np.int64]) -> Prediction:
        tags, affect, vectors = (output.astype(float) for output in self._outputs(ids))
        return Prediction(sigmoid(tags), affect, vectors)

    def predict_tokens(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        given = {"input_ids": ids}
        if self._aspects.get_inputs()[0].name == "states":  # as in model folders of format 1
            given = {"states": self._session.run(["states"], given)[0]}
        return np.concatenate(self._aspects.run(["term", "affect", "tags"], given), axis=2)

    def _outputs(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        return list(self._session.run(_OUTPUTS, {"input_ids": ids}))
