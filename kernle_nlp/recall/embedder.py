"""Sentence embeddings, one for each passage of a text."""

import hashlib
import logging
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.detection.cleaning import clean
from kernle_nlp.detection.cores import usable_cores
from kernle_nlp.detection.passages import Passage, equal_length_batches, split_passages
from kernle_nlp.errors import KernleError, KernleWarning

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Part of every embedder's id. Raise it when cleaning or splitting changes the passages.
_PASSAGES_VERSION = 2
_BATCH_TOKENS = 512
_KEPT_WHOLE_TOKENS = 128
_HUB_ANSWERS_WITHIN = 10  # seconds

Vectors = NDArray[np.float32]


class Embedder:
    max_tokens = 64  # of a long text's passages: in longer ones, a lone sentence gets lost

    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        self.id = f"{name}/{_PASSAGES_VERSION}"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches run side by side instead
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise KernleError(
                f"the embedder {weights} can't be loaded ({error}); copy it again"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._inputs = [each.name for each in self._session.get_inputs()]

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids

    def passages(self, text: str) -> list[Passage]:
        """At least one: a text that is all markup or links is read as it stands."""
        text = clean(text) or " ".join(text.split())
        ids = self.encode(text)
        return (
            [Passage([text], ids)] if len(ids) <= _KEPT_WHOLE_TOKENS else split_passages(text, self)
        )

    def embed(self, texts: list[str]) -> list[Vectors]:
        """For each text, a unit vector for each of its passages."""
        by_text = [self.passages(text) for text in texts]
        passages = [passage.ids for found in by_text for passage in found]
        batches = equal_length_batches(passages, _BATCH_TOKENS)
        ids = [[passages[index] for index in batch] for batch in batches]
        with ThreadPoolExecutor(usable_cores()) as pool:
            vectors = np.concatenate(list((pool.map if len(ids) > 1 else map)(self._run, ids)))
        ends = np.cumsum([len(found) for found in by_text])
        return np.split(vectors[np.argsort(np.concatenate(batches))], ends[:-1])

    def embed_query(self, query: str) -> Vectors:
        return _unit(self.embed([query])[0].mean(axis=0))

    def _run(self, ids: list[list[int]]) -> Vectors:
        tokens = np.array(ids, np.int64)
        feed = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        states = self._session.run(
            None, {n: feed.get(n, np.zeros_like(tokens)) for n in self._inputs}
        )[0]
        return _unit(states.mean(axis=1) if states.ndim == 3 else states)


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def load_embedder(folder: str | os.PathLike[str] | None) -> Embedder | None:
    """The one in `folder`, else the default. None, with a warning, if that can't be downloaded."""
    if folder is not None:
        return _from_folder(Path(folder).expanduser())
    try:
        files = [_downloaded(name) for name in ("onnx/model.onnx", "tokenizer.json")]
    except Exception:  # the hub passes on the errors of whichever HTTP library it uses
        warnings.warn(
            f"the embedder {REPOSITORY} can't be downloaded, so recall ranks by words and mood; "
            "go online once, or set KERNLE_EMBEDDER to a copy",
            KernleWarning,
            stacklevel=2,
        )
        return None
    return Embedder(f"{REPOSITORY}@{REVISION[:12]}", *files)


def _downloaded(name: str) -> Path:
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    # A download retries for half a minute or more before it gives up; this asks once.
    url = huggingface_hub.hf_hub_url(REPOSITORY, name, revision=REVISION)
    huggingface_hub.get_hf_file_metadata(url, timeout=_HUB_ANSWERS_WITHIN)
    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.ERROR)  # it reports every retry
    try:
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, name, revision=REVISION))
    finally:
        log.setLevel(level)


def _from_folder(folder: Path) -> Embedder:
    """Its id is a checksum of its files, so other weights in the same folder get other vectors."""
    weights = next(filter(Path.is_file, [folder / "onnx/model.onnx", folder / "model.onnx"]), None)
    tokenizer = folder / "tokenizer.json"
    if weights is None or not tokenizer.is_file():
        raise KernleError(f"{folder} is no embedder; it needs tokenizer.json and model.onnx")
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(tokenizer.read_bytes()))
    return Embedder(digest.hexdigest()[:16], weights, tokenizer)
