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
from kernle_nlp.detection.onnx_classifier import HEADS, OnnxClassifier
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

    def __init__(self, folder: Path, manifest: Manifest, device: str) -> None:
        self._device = checked_device(device)
        super().__init__(folder, manifest)
        self.batch_tokens, self.threads = _BATCH_TOKENS, 1
        model = onnx.load(folder / WEIGHTS_FILE)
        stored = {
            tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor), dtype=torch.float32)
            for tensor in model.graph.initializer
        }
        config = transformers.BertConfig.from_dict(
            {p.key: int(p.value) for p in model.metadata_props}
        )
        self._encoder = transformers.BertModel(config, add_pooling_layer=False).eval()
        self._encoder.load_state_dict(
            {name: _restored(stored, f"encoder.{name}") for name in self._encoder.state_dict()}
        )
        precision = torch.float16 if self._device.type == "cuda" else torch.float32
        torch.nn.Module.to(self._encoder, self._device, precision)
        self._linears = [(stored[f"heads.{n}.weight"], stored[f"heads.{n}.bias"]) for n in HEADS]

    def _heads(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        with torch.inference_mode():
            states = self._encoder(torch.from_numpy(ids).to(self._device)).last_hidden_state
            pooled = states.float().mean(1).cpu()
            return [(pooled @ weight.T + bias).numpy() for weight, bias in self._linears]


def _restored(stored: dict[str, torch.Tensor], name: str) -> torch.Tensor:
    """Undo the quantising of `training/export.py`."""
    if f"{name}.scale" not in stored:
        return stored[name]
    weight = stored[name] * stored[f"{name}.scale"]
    smoothing = re.sub(r"\.(key|value)\.", ".query.", name) + ".smoothing"  # they share an input
    return weight.T * stored[smoothing] if smoothing in stored else weight


class TransformersClassifier:
    """A text classifier from a hub or a folder. Its labels are placed on the plane by name."""

    def __init__(self, name: str, device: str) -> None:
        self._device = checked_device(device)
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
