"""Classifiers that need torch: our own weights on a GPU, and any transformers text classifier."""

import re
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers
from numpy.typing import NDArray

from kernle_nlp.detection.classifier import Prediction
from kernle_nlp.detection.manifest import WEIGHTS_FILE, Manifest
from kernle_nlp.detection.onnx_classifier import OnnxClassifier
from kernle_nlp.detection.pooled_encoder import pooled_vectors
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import place_of

_BATCH_TOKENS = 8192
# Short passages keep one feeling from being lost among others, whatever the model could hold.
_MOST_TOKENS = 128


def checked_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise KernleError(f"torch finds no GPU for {name!r}; leave out the device to use the CPU")
    return device


def quieten_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


class TorchClassifier(OnnxClassifier):
    """Our model, rebuilt in torch from the named tensors of its ONNX file."""

    def __init__(
        self, folder: Path, manifest: Manifest, device: str, precision: torch.dtype = torch.float16
    ) -> None:
        self._device = checked_device(device)
        super().__init__(folder, manifest)
        self.batch_tokens, self.threads = _BATCH_TOKENS, 1
        model = onnx.load(folder / WEIGHTS_FILE)
        stored = {
            tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor), dtype=torch.float32)
            for tensor in model.graph.initializer
        }
        shape = {entry.key: int(entry.value) for entry in model.metadata_props}
        self._pools_early = bool(shape.pop("pools_early", 0))
        config = transformers.BertConfig.from_dict(shape)
        self._encoder = transformers.BertModel(config, add_pooling_layer=False).eval()
        self._encoder.load_state_dict(
            {name: _restored(stored, f"encoder.{name}") for name in self._encoder.state_dict()}
        )
        torch.nn.Module.to(self._encoder, self._device, precision)
        self._linears = [
            (stored[f"heads.{name}.weight"], stored[f"heads.{name}.bias"])
            for name in ("tags", "affect")
        ]

    def _outputs(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        with torch.inference_mode():
            tokens = torch.from_numpy(ids).to(self._device)
            pooled = pooled_vectors(
                self._encoder, tokens, torch.ones_like(tokens), self._pools_early
            )
            pooled = pooled.float().cpu()
            heads = [pooled @ weight.T + bias for weight, bias in self._linears]
            return [output.numpy() for output in (*heads, pooled)]


def _restored(stored: dict[str, torch.Tensor], name: str) -> torch.Tensor:
    """Undo the quantising of `training/export.py`."""
    if f"{name}.scale" not in stored:
        return stored[name]
    weight = stored[name] * stored[f"{name}.scale"]
    smoothing = re.sub(r"\.(key|value)\.", ".query.", name) + ".smoothing"  # they share an input
    return weight.T * stored[smoothing] if smoothing in stored else weight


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
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise KernleError(
                f"the model {name!r} can't be loaded ({str(error).splitlines()[0]}); "
                "give the hub name or the folder of a text classifier"
            ) from error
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
