"""Classifiers that need torch: our own weights on a GPU, and any transformers text classifier."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.detection.classifier import Prediction
from kernle_nlp.detection.manifest import WEIGHTS_FILE, Manifest
from kernle_nlp.detection.onnx_classifier import OnnxClassifier

if TYPE_CHECKING:
    from torch import Tensor


PADDING_BIAS = -1e4

_BATCH_TOKENS = 8192
# Short passages keep one feeling from being lost among others, whatever the model could hold.
_MOST_TOKENS = 128
_FEWEST_WORDS = 1  # a made-up tokenizer has its special tokens, and at most a mark for spaces

_Tensors = dict[str, torch.Tensor]


def encoded(encoder: Any, ids: Tensor, mask: Tensor, early: bool) -> tuple[Tensor, Tensor]:
    """The mean of the tokens' last states, and the tokens as they enter the last layer.

    With `early`, the mean is taken just after the last layer's attention. The rest of that layer
    then runs once a passage and not once a token, which saves an eighth of six layers' work.
    """
    *lower, last = encoder.encoder.layer
    states = encoder.embeddings(input_ids=ids)
    padding = ((1 - mask) * PADDING_BIAS).to(states.dtype)[:, None, None]
    for layer in lower:
        states = layer(states, padding)

    def mean(tokens: Tensor) -> Tensor:
        return (mask / mask.sum(1, keepdim=True)).to(tokens.dtype)[:, None] @ tokens

    if not early:
        return mean(last(states, padding))[:, 0], states
    with last.attention.output.register_forward_pre_hook(lambda _, given: tuple(map(mean, given))):
        return last(states, padding)[:, 0], states


def checked_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise KernleError(f"torch finds no GPU for {name!r}; leave out the device to use the CPU")
    return device


def quieten_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


class TorchClassifier(OnnxClassifier):
    """Our model, rebuilt in torch from the named tensors of its ONNX files."""

    def __init__(
        self, folder: Path, manifest: Manifest, device: str, precision: torch.dtype = torch.float16
    ) -> None:
        self._device, self._precision = checked_device(device), precision
        super().__init__(folder, manifest)
        self.batch_tokens, self.threads = _BATCH_TOKENS, 1

    def _load(self) -> None:
        weights, shape = read_weights(self._folder / WEIGHTS_FILE)
        self._pools_early = bool(shape.get("pools_early"))
        self._encoder = rebuilt_encoder(weights, shape).eval().to(self._device, self._precision)
        self._heads = [
            [weights[f"heads.{name}.{part}"].to(self._device) for part in ("weight", "bias")]
            for name in ("tags", "affect")
        ]

    def _outputs(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        with torch.inference_mode():
            tokens = torch.from_numpy(ids).to(self._device)
            pooled = encoded(self._encoder, tokens, torch.ones_like(tokens), self._pools_early)[0]
            outputs = [pooled.float() @ weight.T + bias for weight, bias in self._heads]
            return [output.cpu().numpy() for output in (*outputs, pooled.float())]


def read_weights(path: Path) -> tuple[_Tensors, dict[str, int]]:
    """A graph's tensors, under torch's names and no longer quantised, and the network's shape."""
    model = onnx.load(path)
    stored = {
        tensor.name: torch.from_numpy(onnx.numpy_helper.to_array(tensor).astype(np.float32))
        for tensor in model.graph.initializer
    }
    shape = {entry.key: int(entry.value) for entry in model.metadata_props}
    return {name: _restored(stored, name) for name in stored}, shape


def rebuilt_encoder(weights: _Tensors, shape: dict[str, int]) -> Any:
    encoder = transformers.BertModel(
        transformers.BertConfig.from_dict(shape), add_pooling_layer=False
    )
    encoder.load_state_dict({name: weights[f"encoder.{name}"] for name in encoder.state_dict()})
    return encoder


def _restored(stored: _Tensors, name: str) -> torch.Tensor:
    """Undo the quantising of `training/graph.py`."""
    if f"{name}.scale" not in stored:
        return stored[name]
    whole, scales = stored[name], stored[f"{name}.scale"]
    if scales.ndim == 2:  # a word table, with a scale for each row or each block of a row
        return (whole.view(*scales.shape, -1) * scales[..., None]).view(whole.shape)
    smoothing = re.sub(r"\.(key|value)\.", ".query.", name) + ".smoothing"  # they share an input
    return (whole * scales).T * stored[smoothing]


class TransformersClassifier:
    """A text classifier from a hub or a folder. Its labels are placed on the plane by name."""

    def __init__(self, name: str, device: str, threads: int | None = None) -> None:
        self._device = checked_device(device)
        if threads:
            torch.set_num_threads(threads)
        quieten_transformers()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            labels = [config.id2label[index] for index in range(config.num_labels)]
            if unknown := [label for label in labels if not place_of(label)]:
                raise KernleError(
                    f"{name} has labels that name no emotion we know: {', '.join(unknown)}; "
                    "rename them under id2label in its config.json (such as joy or negative)"
                )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, config=config)
            self._model, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, output_loading_info=True
            )
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise KernleError(
                f"the model {name!r} can't be loaded ({str(error).splitlines()[0]}); "
                "give the hub name or the folder of a text classifier"
            ) from error
        # transformers makes up whatever a folder lacks, and says so only in its log.
        if missing := sorted(loaded["missing_keys"]):
            raise KernleError(
                f"{name} has no trained classifier head: it lacks the weights {missing[0]}",
                "give a text classifier that was saved whole",
            )
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + _FEWEST_WORDS:
            raise KernleError(
                f"{name} has no tokenizer", "save the model's tokenizer into the same folder"
            )
        self.id = f"{name}@{_digest(self._model, labels)}"
        self._model.to(self._device).eval()
        self._exclusive = config.problem_type != "multi_label_classification" and len(labels) > 1
        self.places = tuple(place for label in labels if (place := place_of(label)))
        self.max_tokens = min(self._tokenizer.model_max_length, _MOST_TOKENS)
        # Decoder models refuse a batch unless they have a padding token.
        self.batch_tokens = 1 if getattr(config, "pad_token_id", None) is None else _BATCH_TOKENS
        self.threads = 1

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer(text, verbose=False)["input_ids"])

    def predict(self, ids: NDArray[np.int64]) -> Prediction:
        with torch.inference_mode():
            logits = self._model(torch.from_numpy(ids).to(self._device)).logits.cpu().double()
        labels = logits.softmax(1) if self._exclusive else logits.sigmoid()
        return Prediction(labels.numpy(), np.zeros((len(ids), 2)), np.zeros((len(ids), 0)))


def _digest(model: torch.nn.Module, labels: list[str]) -> str:
    digest = hashlib.sha256(repr(labels).encode())
    for weights in model.state_dict().values():
        digest.update(weights.flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()[:12]
