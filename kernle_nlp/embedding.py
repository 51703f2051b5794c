"""Sentence embeddings: the embedders, which of them reads which texts, and their vectors.

A process loads each embedder once.
"""

import hashlib
import logging
import os
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kernle_nlp.core.errors import KernleError, KernleWarning
from kernle_nlp.detection.manifest import EMBEDDER_FILE, TOKENIZER_FILE
from kernle_nlp.detection.onnx_classifier import loading_from, one_thread_session
from kernle_nlp.resources import MULTILINGUAL_DIR, usable_cores
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.passages import Passage, encoded_once, equal_length_batches, split_passages

Floats = NDArray[np.float32]


# Part of every embedder's id. Raise it when cleaning or splitting changes the passages.
_PASSAGES_VERSION = 2
_BATCH_TOKENS = 512
_KEPT_WHOLE_TOKENS = 128
_LONGEST_QUERY = 1000  # characters


REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
SHIPPED = "multilingual"  # in place of a folder, this names the shipped model
# Below this share, the other languages may be only English that was misjudged.
_SHARE_OF_OTHER_LANGUAGES = 0.05
# In seconds. After a slow failure the hub is left alone a while, or each call would wait for it.
_HUB_ANSWERS_WITHIN, _SLOW_FAILURE, _PAUSE = 10, 5, 60

Folder = str | os.PathLike[str]

_loading = threading.Lock()
_paused_until = 0.0


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(min=1e-12), np.float32)


def rounded(vectors: Floats) -> tuple[Floats, NDArray[np.int8]]:
    """The one format in which vectors are kept for search: each row's scale, and its bytes.

    A row of bytes times its scale is a unit vector.
    """
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
    rows = np.rint(vectors * (127 / largest))
    return 1 / np.linalg.norm(rows, axis=1).clip(1), rows.astype(np.int8)


class Embedder:
    max_tokens = 64  # of a long text's passages: in longer ones, a lone sentence gets lost

    def __init__(
        self, name: str, weights: Path, tokenizer: Path, multilingual: bool = False
    ) -> None:
        self.id = f"{name}/{_PASSAGES_VERSION}"
        self.multilingual = multilingual
        # Below this cosine, a hit is seldom about what was asked.
        self.weak_below = 0.25 if multilingual else 0.2
        self._tokenizer_file = tokenizer
        # The shipped tokenizer takes as long to build as all the rest of a cold recall.
        self._spares_tokenizer = multilingual
        with loading_from(self._tokenizer_file.parent):
            self._session = one_thread_session(weights, is_ours=multilingual)
        self._inputs = [each.name for each in self._session.get_inputs()]

    @cached_property
    def width(self) -> int:
        return len(self._run([[0]])[0])

    def encode(self, text: str) -> list[int]:
        is_first, self._spares_tokenizer = self._spares_tokenizer, False
        if is_first and len(text) <= _LONGEST_QUERY:
            with loading_from(self._tokenizer_file.parent):
                return encoded_once(self._tokenizer_file, text)
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids

    def passages(self, text: str) -> list[Passage]:
        """At least one: a text that is all markup or links is read as it stands."""
        text = clean(text) or " ".join(text.split())
        ids = self.encode(text)
        return (
            [Passage([text], ids)] if len(ids) <= _KEPT_WHOLE_TOKENS else split_passages(text, self)
        )

    def embed(self, texts: list[str]) -> list[Floats]:
        """For each text, a unit vector for each of its passages."""
        by_text = [self.passages(text) for text in texts]
        vectors = self._vectors([passage.ids for found in by_text for passage in found])
        ends = np.cumsum([len(found) for found in by_text])
        return np.split(vectors, ends[:-1]) if texts else []

    def embed_whole(self, texts: list[str]) -> Floats:
        """One unit vector for each text: for a long one, the mean of its passages'."""
        means = [passages.mean(axis=0) for passages in self.embed(texts)]
        return unit(np.array(means)) if texts else self._vectors([])

    def embed_query(self, query: str) -> Floats:
        vector: Floats = self.embed_whole([query])[0]
        return vector

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        with loading_from(self._tokenizer_file.parent):
            tokenizer = Tokenizer.from_file(str(self._tokenizer_file))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def _vectors(self, passages: list[list[int]]) -> Floats:
        if len(passages) < 2:
            return self._run(passages) if passages else np.empty((0, self.width), np.float32)
        batches = equal_length_batches(passages, _BATCH_TOKENS)
        ids = [[passages[index] for index in batch] for batch in batches]
        with ThreadPoolExecutor(usable_cores()) as pool:
            vectors = np.concatenate(list(pool.map(self._run, ids)))
        return vectors[np.argsort(np.concatenate(batches))]

    def _run(self, ids: list[list[int]]) -> Floats:
        tokens = np.array(ids, np.int64)
        feed = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        states = self._session.run(
            None, {n: feed.get(n, np.zeros_like(tokens)) for n in self._inputs}
        )[0]
        return unit(states.mean(axis=1) if states.ndim == 3 else states)


def embedder_by_share(foreign_share: float, folder: Folder | None = None) -> Embedder | None:
    """One embedder for some texts, from the share of them that are not English."""
    if own := own_embedder(folder):
        return own
    if not (foreign_share and (MULTILINGUAL_DIR / EMBEDDER_FILE).is_file()):
        return english_embedder()
    if foreign_share < _SHARE_OF_OTHER_LANGUAGES:
        with _loading, suppress(ConnectionError):
            return _english()
    return multilingual_embedder()


def own_embedder(folder: Folder | None) -> Embedder | None:
    """The user's own, in `folder` or KERNLE_EMBEDDER, if there is one. It reads every language."""
    if not (folder := folder or os.environ.get("KERNLE_EMBEDDER")):
        return None
    if folder == SHIPPED and not Path(folder).is_dir():
        return multilingual_embedder()
    path = Path(folder).expanduser().absolute()
    weights = next(filter(Path.is_file, [path / "onnx/model.onnx", path / "model.onnx"]), None)
    tokenizer = path / TOKENIZER_FILE
    if weights is None or not tokenizer.is_file():
        raise KernleError(f"{folder} is no embedder", "it needs tokenizer.json and model.onnx")
    with _loading:
        return _own(weights, tokenizer, max(f.stat().st_mtime_ns for f in (weights, tokenizer)))


def multilingual_embedder() -> Embedder:
    with _loading:
        return _multilingual()


def english_embedder() -> Embedder | None:
    """None, with a warning, if it can't be downloaded. A later call tries again."""
    with _loading:
        try:
            return _english()
        except ConnectionError:
            pass
    warnings.warn(
        f"the embedder {REPOSITORY} can't be downloaded, so English is matched by words and mood, "
        "not by meaning; go online once, or set KERNLE_EMBEDDER to a copy or to " + SHIPPED,
        KernleWarning,
        stacklevel=2,
    )
    return None


@lru_cache(maxsize=4)
def _own(weights: Path, tokenizer: Path, modified: int) -> Embedder:
    """Its id is a checksum of its files, so other weights in the same folder get other vectors."""
    return Embedder(_checksum(tokenizer, weights), weights, tokenizer)


@cache
def _multilingual() -> Embedder:
    weights, tokenizer = MULTILINGUAL_DIR / EMBEDDER_FILE, MULTILINGUAL_DIR / TOKENIZER_FILE
    if not weights.is_file():
        raise KernleError(f"{weights} is missing", "install kernle-nlp again")
    name = f"multilingual@{_checksum(tokenizer, weights)}"
    return Embedder(name, weights, tokenizer, multilingual=True)


@cache
def _english() -> Embedder:
    weights, tokenizer = map(hub_file, ("onnx/model.onnx", TOKENIZER_FILE))
    return Embedder(f"{REPOSITORY}@{REVISION[:12]}", weights, tokenizer)


def _checksum(tokenizer: Path, weights: Path) -> str:
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(tokenizer.read_bytes()))
    return digest.hexdigest()[:16]


def hub_file(name: str) -> Path:
    """A file of the English embedder, from the hub's cache or else downloaded into it."""
    from huggingface_hub.constants import HF_HUB_CACHE

    global _paused_until
    # The cache's layout is documented, and the client that would look there is slow to import.
    folder = Path(HF_HUB_CACHE, "models--" + REPOSITORY.replace("/", "--"), "snapshots", REVISION)
    if (folder / name).is_file():
        return folder / name
    if (started := time.monotonic()) < _paused_until:
        raise ConnectionError(name)
    try:
        return _download(name)
    except Exception as error:  # the hub passes on the errors of whichever HTTP library it uses
        if time.monotonic() - started > _SLOW_FAILURE:
            _paused_until = time.monotonic() + _PAUSE
        raise ConnectionError(name) from error


def _download(name: str) -> Path:
    """The file is public, so the request carries no token and says nothing of this machine."""
    import huggingface_hub as hub
    from huggingface_hub import constants

    headers = {"user-agent": "kernle-nlp"}
    log = logging.getLogger("huggingface_hub")
    level, telemetry = log.level, constants.HF_HUB_DISABLE_TELEMETRY
    log.setLevel(logging.ERROR)  # it reports every retry
    constants.HF_HUB_DISABLE_TELEMETRY = True  # whatever the headers, it makes a request of its own
    try:
        # A download retries for half a minute or more before it gives up; this asks once.
        url = hub.hf_hub_url(REPOSITORY, name, revision=REVISION)
        hub.get_hf_file_metadata(url, token=False, timeout=_HUB_ANSWERS_WITHIN, headers=headers)
        return Path(
            hub.hf_hub_download(REPOSITORY, name, revision=REVISION, token=False, headers=headers)
        )
    finally:
        log.setLevel(level)
        constants.HF_HUB_DISABLE_TELEMETRY = telemetry
