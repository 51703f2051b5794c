"""Write a trained BERT network as an int8 ONNX graph.

The graph is built directly, not traced, to get three things at once: torch's tensor names, fused
kernels, and fixed activation scales. Fixed scales make a passage's result independent of its
batch, which dynamic quantising (one scale a batch) does not.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from kernle_nlp.training.network import Network

_FUSED = "com.microsoft"
# Seven-bit weights: without VNNI, sums of full-range products saturate and CPUs would disagree.
_WEIGHT_RANGE = 63
# Added to SmoothQuant's usual 0.5 after GELU, whose channels differ most. It halves the student's
# rounding error; the teacher's was not tuned.
STUDENT_SMOOTHING = 0.25
_SHAPE_FIELDS = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size "
    "max_position_embeddings type_vocab_size"
).split()

_Array = NDArray[Any]


def export(
    network: Network, samples: list[list[int]], path: Path, gelu_smoothing: float = 0
) -> None:
    """`samples` are token ids of typical passages, from which the activation scales are set."""
    config = network.encoder.config
    graph = _Graph(network, _input_ranges(network, samples))
    states = graph.embeddings()
    for layer in range(config.num_hidden_layers):
        pools = network.pools_early and layer == config.num_hidden_layers - 1
        states = graph.layer(states, f"encoder.encoder.layer.{layer}", pools, gelu_smoothing)
    if not network.pools_early:
        states = graph.mean(states)
    outputs = graph.heads(states, list(network.heads))
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "detector",
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, ["batch", None]) for n in outputs],
            graph.tensors,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    shape = {name: str(getattr(config, name)) for name in _SHAPE_FIELDS}
    helper.set_model_props(model, shape | {"pools_early": str(int(network.pools_early))})
    onnx.save(model, path)


def _input_ranges(network: Network, samples: list[list[int]]) -> dict[str, tuple[_Array, _Array]]:
    """The lowest and highest value of each input channel of each linear layer."""
    ranges: dict[str, tuple[_Array, _Array]] = {}
    names = {m: name for name, m in network.named_modules() if isinstance(m, torch.nn.Linear)}

    def widen(module: Any, inputs: tuple[torch.Tensor]) -> None:
        values = inputs[0].flatten(end_dim=-2).numpy()
        low, high = ranges.get(names[module], (np.float32(0), np.float32(0)))
        ranges[names[module]] = np.minimum(low, values.min(0)), np.maximum(high, values.max(0))

    hooks = [module.register_forward_pre_hook(widen) for module in names]
    with torch.inference_mode():
        for length in {len(ids) for ids in samples}:
            batch = torch.tensor([ids for ids in samples if len(ids) == length])
            network(batch, torch.ones(batch.shape))
    for hook in hooks:
        hook.remove()
    return ranges


class _Graph:
    def __init__(self, network: Network, ranges: dict[str, tuple[_Array, _Array]]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._weights = {name: value.numpy() for name, value in network.state_dict().items()}
        self._config = network.encoder.config
        self._ranges = ranges

    def embeddings(self) -> str:
        prefix = "encoder.embeddings"
        name = f"{prefix}.word_embeddings.weight"
        table, scales = self._store_int8(name, self._weights[name], axis=1, limit=127)
        words = self._node("Cast", self._node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales, "input_ids"))
        name = f"{prefix}.position_embeddings.weight"
        # RoBERTa counts positions from just after its padding token's number.
        unused = self._config.pad_token_id + 1 if self._config.model_type == "roberta" else 0
        positions = self._node(
            "Slice",
            self._store(name, self._weights[name][unused:]),
            self._store("first_position", np.array([0])),
            self._node("Shape", "input_ids", start=1),
        )
        kinds = self._store(f"{prefix}.token_type_embeddings.weight")
        kind = self._node("Gather", kinds, self._store("first_kind", np.array(0)))
        states = self._node("Add", words, self._node("Add", positions, kind))
        return self._normalised(states, prefix)

    def layer(self, states: str, prefix: str, pools: bool, gelu_smoothing: float) -> str:
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self._node(
            "MultiHeadAttention",
            *self._linears(states, *parts),
            domain=_FUSED,
            num_heads=self._config.num_attention_heads,
        )
        if pools:
            attended, states = self.mean(attended), self.mean(states)
        states = self._residual(attended, states, f"{prefix}.attention.output")
        widened = self._linears(states, f"{prefix}.intermediate.dense")
        activated = self._node("Gelu", *widened, domain=_FUSED)
        return self._residual(activated, states, f"{prefix}.output", gelu_smoothing)

    def mean(self, states: str) -> str:
        """No ReduceMean, nor MatMul in the heads: their last bits vary with the batch's size."""
        pooled = self._node("GlobalAveragePool", self._node("Transpose", states, perm=[0, 2, 1]))
        return self._node("Transpose", pooled, perm=[0, 2, 1])

    def heads(self, pooled: str, names: list[str]) -> list[str]:
        token_axis = self._store("token_axis", np.array([1]))
        channel_axis = self._store("channel_axis", np.array([2]))
        self._node("Squeeze", pooled, token_axis, output="pooled")
        for name in names:
            products = self._node("Mul", pooled, self._store(f"heads.{name}.weight"))
            sums = self._node("ReduceSum", products, channel_axis, keepdims=0)
            self._node("Add", sums, self._store(f"heads.{name}.bias"), output=name)
        return [*names, "pooled"]

    def _residual(self, update: str, states: str, prefix: str, extra_smoothing: float = 0) -> str:
        [projected] = self._linears(update, f"{prefix}.dense", extra_smoothing=extra_smoothing)
        # Two plain nodes are faster here than the fused SkipLayerNormalization.
        return self._normalised(self._node("Add", projected, states), prefix)

    def _normalised(self, states: str, prefix: str) -> str:
        parts = [self._store(f"{prefix}.LayerNorm.{part}") for part in ("weight", "bias")]
        return self._node("LayerNormalization", states, *parts, epsilon=self._config.layer_norm_eps)

    def _linears(self, source: str, *names: str, extra_smoothing: float = 0) -> list[str]:
        """Linear layers that share one quantised input.

        A few input channels are far larger than the rest and would use up the whole range, so
        part of their size moves into the weights first (SmoothQuant, Xiao et al. 2023).
        """
        low, high = self._ranges[names[0]]
        weights = {name: self._weights[f"{name}.weight"] for name in names}
        weight_size = np.abs(np.vstack(list(weights.values()))).max(0).clip(1e-5)
        input_size = np.maximum(high, -low).clip(1e-5)
        smoothing = (
            np.sqrt(weight_size / input_size) / (weight_size * input_size) ** extra_smoothing
        )
        least, most = (low * smoothing).min(), (high * smoothing).max()
        step = np.float32((most - least) / 255)
        scale = self._store(f"{names[0]}.input_scale", np.array(step))
        zero = self._store(f"{names[0]}.input_zero", np.array(round(-least / step), np.uint8))
        smoothed = self._node("Mul", source, self._store(f"{names[0]}.weight.smoothing", smoothing))
        quantised = self._node("QuantizeLinear", smoothed, scale, zero)
        outputs = []
        for name, weight in weights.items():
            matrix, scales = self._store_int8(
                f"{name}.weight", (weight / smoothing).T, axis=0, limit=_WEIGHT_RANGE
            )
            inputs = quantised, matrix, scale, scales, zero, "", self._store(f"{name}.bias")
            outputs.append(self._node("MatMulIntegerToFloat", *inputs, domain=_FUSED))
        return outputs

    def _store_int8(self, name: str, values: _Array, axis: int, limit: int) -> tuple[str, str]:
        scales = np.abs(values).max(axis, keepdims=axis == 1).clip(1e-8) / np.float32(limit)
        whole = (values / scales).round().astype(np.int8)
        return self._store(name, whole), self._store(f"{name}.scale", scales)

    def _store(self, name: str, values: _Array | None = None) -> str:
        array = self._weights[name] if values is None else values
        self.tensors.append(numpy_helper.from_array(array, name))
        return name

    def _node(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output
