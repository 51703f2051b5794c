"""The nodes and int8 tensors of a BERT network in ONNX.

The graph is built directly, not traced, to get three things at once: torch's tensor names, fused
kernels, and fixed activation scales. Fixed scales make a passage's result independent of its
batch, which dynamic quantising (one scale a batch) does not.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from kernle_nlp.training.network import Network

FUSED = "com.microsoft"
WORD_TABLE = "encoder.embeddings.word_embeddings.weight"
# Past 63 and without VNNI, sums of products saturate and CPUs would disagree. A little less
# compresses better, which the wheel needs to stay under 100 MB.
_WEIGHT_RANGE = 48
# Added to SmoothQuant's usual 0.5 after GELU, whose channels differ most. It halves the error.
_GELU_SMOOTHING = 0.25
_BLOCK = 32

_Array = NDArray[Any]
Ranges = dict[str, tuple[_Array, _Array]]  # of each input channel of each linear layer


def memory_names(layer: str) -> list[str]:
    return [f"{layer}.keys", f"{layer}.values"]


class Graph:
    def __init__(self, network: Network, ranges: Ranges) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._weights = {name: value.numpy() for name, value in network.state_dict().items()}
        self._config = network.encoder.config
        self._ranges = ranges

    def words(self, four_bits: bool) -> str:
        return self._four_bit_words() if four_bits else self._eight_bit_words()

    def embeddings(self, four_bits: bool) -> str:
        prefix, words = "encoder.embeddings", self.words(four_bits)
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

    def distance_bias(self, states: str) -> str:
        """What `SubjectTail` adds to attention: [1, heads, tokens, tokens]."""
        length = self._node("Squeeze", self._node("Shape", states, start=1, end=2))
        zero, one = (self._store(f"number_{n}", np.array(n)) for n in (0, 1))
        across = self._node("Cast", self._node("Range", zero, length, one), to=TensorProto.FLOAT)
        down = self._node("Unsqueeze", across, self._store("second_axis", np.array([1])))
        slopes = self._store("tail.slopes", self._weights["tail.slopes"].reshape(1, -1, 1, 1))
        distances = self._node("Abs", self._node("Sub", down, across))
        return self._node("Mul", distances, self._node("Neg", slopes))

    def layer(self, states: str, prefix: str, pools: bool = False, bias: str = "") -> str:
        return self._attending(states, prefix, self._projected(states, prefix), pools, bias)

    def text_projections(self, states: str, prefix: str) -> list[str]:
        """A text's query, keys and values. The last two are given out, for topics to attend to."""
        query, *kept = self._projected(states, prefix)
        return [query, *map(self.named, kept, memory_names(prefix))]

    def drop(self, unread: str) -> None:
        """onnxruntime would compute it all the same."""
        [node] = [node for node in self.nodes if node.output[0] == unread]
        self.nodes.remove(node)
        read = {name for each in self.nodes for name in each.input}
        self.tensors = [tensor for tensor in self.tensors if tensor.name in read]

    def text_layer(self, states: str, prefix: str, bias: str) -> str:
        return self._attending(states, prefix, self.text_projections(states, prefix), bias=bias)

    def topic_layer(self, states: str, prefix: str, bias: str) -> str:
        """Each topic attends to itself, and to the text that "owners" gives for its row."""
        query, *own = self._projected(states, prefix)
        both = [
            self._node("Concat", self._node("Gather", text, "owners"), topic, axis=1)
            for text, topic in zip(memory_names(prefix), own, strict=True)
        ]
        return self._attending(states, prefix, [query, *both], bias=bias)

    def likeness(self, topics: str, texts: str) -> str:
        """The cosine of each topic's tokens with its text's: [topics, its tokens, the text's]."""
        across = self._node("Transpose", self._unit(texts), perm=[0, 2, 1])
        return self._node("MatMul", self._unit(topics), self._node("Gather", across, "owners"))

    def likeness_bias(self, likeness: str) -> str:
        """What `SubjectTail` adds to a topic's attention: nothing toward its own tokens."""
        weight, bias = (
            self._store(name, self._weights[name].reshape(1, -1, 1, 1))
            for name in ("tail.heads.pull.weight", "tail.heads.pull.bias")
        )
        by_head = self._node("Unsqueeze", likeness, self._store("head_axis", np.array([1])))
        pulls = self._node("Add", self._node("Mul", by_head, weight), bias)
        own = self._node("Shape", likeness, start=1, end=2)
        pads = self._node("Concat", self._store("no_pads", np.zeros(7, np.int64)), own, axis=0)
        return self._node("Pad", pulls, pads)

    def evidence(self, pooled: str, topics: str, texts: str, likeness: str) -> str:
        """What the head of mentions reads."""
        text = self._node("Gather", self._unit(self.mean(texts)), "owners")
        product = self._node("Mul", self._unit(self.mean(topics)), text)
        bounds = [self._store(n, np.array([at])) for n, at in (("one", 1), ("less_one", -1))]
        of_words = self._node("Slice", likeness, *bounds, bounds[0])
        matched = self.mean(self._node("ReduceMax", of_words, axes=[2]))
        # Rows of an odd width lie differently in memory, which would change a sum's last bit.
        name = "tail.heads.mention.weight"
        self._weights[name] = np.pad(self._weights[name], ((0, 0), (0, 15)))
        return self._node("Concat", pooled, product, *[matched] * 16, axis=2)

    def _unit(self, states: str) -> str:
        return self._node("LpNormalization", states, axis=2)

    def _projected(self, states: str, prefix: str) -> list[str]:
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        return self._linears(states, *parts)

    def _attending(
        self, states: str, prefix: str, projected: list[str], pools: bool = False, bias: str = ""
    ) -> str:
        attended = self._node(
            "MultiHeadAttention",
            *projected,
            *(("", "", bias) if bias else ()),
            domain=FUSED,
            num_heads=self._config.num_attention_heads,
        )
        if pools:
            attended, states = self.mean(attended), self.mean(states)
        states = self._residual(attended, states, f"{prefix}.attention.output")
        widened = self._linears(states, f"{prefix}.intermediate.dense")
        activated = self._node("Gelu", *widened, domain=FUSED)
        return self._residual(activated, states, f"{prefix}.output", _GELU_SMOOTHING)

    def mean(self, states: str) -> str:
        """No ReduceMean, nor MatMul in the heads: their last bits vary with the batch's size."""
        pooled = self._node("GlobalAveragePool", self._node("Transpose", states, perm=[0, 2, 1]))
        return self._node("Transpose", pooled, perm=[0, 2, 1])

    def named(self, value: str, name: str) -> str:
        """Rename what a node gives, before anything reads it. An Identity node would copy it."""
        [node] = [node for node in self.nodes if node.output[0] == value]
        node.output[0] = name
        return name

    def vectors(self, pooled: str) -> str:
        return self._node("Squeeze", pooled, self._store("token_axis", np.array([1])))

    def heads(self, states: str, prefix: str, names: Iterable[str]) -> list[str]:
        """A linear head for each name, over the last axis of [batch, 1, width]."""
        last_axis = self._store("last_axis", np.array([-1]))
        for name in names:
            products = self._node("Mul", states, self._store(f"{prefix}.{name}.weight"))
            sums = self._node("ReduceSum", products, last_axis, keepdims=0)
            self._node("Add", sums, self._store(f"{prefix}.{name}.bias"), output=name)
        return list(names)

    def token_heads(self, states: str, prefix: str, names: tuple[str, ...]) -> list[str]:
        """One product for all the heads: with many rows and columns, its bits ignore the batch."""
        weights = [f"{prefix}.{name}.weight" for name in names]
        sizes = self._store("head_sizes", np.array([len(self._weights[name]) for name in weights]))
        joined = self._node("Transpose", self._node("Concat", *map(self._store, weights), axis=0))
        product, parts = self._node("MatMul", states, joined), [f"{name}_part" for name in names]
        self.nodes.append(helper.make_node("Split", [product, sizes], parts, axis=2))
        for name, part in zip(names, parts, strict=True):
            self._node("Add", part, self._store(f"{prefix}.{name}.bias"), output=name)
        return list(names)

    def _eight_bit_words(self) -> str:
        table, scales = self._store_int8(WORD_TABLE, self._weights[WORD_TABLE], axis=1, limit=127)
        words = self._node("Cast", self._node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        return self._node("Mul", words, self._node("Gather", scales, "input_ids"))

    def _four_bit_words(self) -> str:
        """Each block's largest value becomes -8, whatever its sign, so all 16 levels serve."""
        table = self._weights[WORD_TABLE]
        blocks = table.reshape(len(table), -1, _BLOCK)
        largest = np.take_along_axis(blocks, np.abs(blocks).argmax(2, keepdims=True), 2)
        scales = (np.where(np.abs(largest) < 1e-4, 1e-4, largest) / -8).astype(np.float16)
        pairs = (blocks / scales).round().clip(-8, 7).astype(np.int8).view(np.uint8).reshape(-1, 2)
        packed = (pairs[:, 0] & 15 | pairs[:, 1] << 4).tobytes()
        self.tensors.append(
            TensorProto(
                name=WORD_TABLE, data_type=TensorProto.INT4, dims=table.shape, raw_data=packed
            )
        )
        inputs = WORD_TABLE, "input_ids", self._store(f"{WORD_TABLE}.scale", scales[..., 0])
        words = self._node("GatherBlockQuantized", *inputs, domain=FUSED, block_size=_BLOCK)
        return self._node("Cast", words, to=TensorProto.FLOAT)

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
            outputs.append(self._node("MatMulIntegerToFloat", *inputs, domain=FUSED))
        return outputs

    def _store_int8(self, name: str, values: _Array, axis: int, limit: int) -> tuple[str, str]:
        scales = np.abs(values).max(axis, keepdims=axis == 1).clip(1e-8) / np.float32(limit)
        whole = (values / scales).round().astype(np.int8)
        return self._store(name, whole), self._store(f"{name}.scale", scales)

    def _store(self, name: str, values: _Array | None = None) -> str:
        array = self._weights[name] if values is None else values
        if all(tensor.name != name for tensor in self.tensors):
            self.tensors.append(numpy_helper.from_array(array, name))
        return name

    def _node(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output
