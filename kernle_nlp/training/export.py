"""Write a trained network as the ONNX files of a model folder.

`samples` are token ids of typical passages, from which the activation scales are set.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from onnx.external_data_helper import set_external_data

from kernle_nlp.detection.manifest import ASPECTS_FILE, EMBEDDER_FILE, WEIGHTS_FILE
from kernle_nlp.training.graph import FUSED, WORD_TABLE, Graph, Ranges
from kernle_nlp.training.network import Network

_WORDS_FILE, _SHARED_FILE = "words.data", "layers.data"
_LEAST_SHARED_BYTES = 1024  # onnxruntime wants axes and other small constants inside the graph
_SHAPE_FIELDS = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size "
    "max_position_embeddings type_vocab_size"
).split()


def export(
    network: Network, samples: list[list[int]], folder: Path, untrained: Network | None = None
) -> None:
    """`untrained` is the encoder that the network started from, to be kept as an embedder.

    The two then share their frozen layers and a word table, which is rounded to four bits.
    """
    ranges = _input_ranges(network, samples)
    graph = Graph(network, ranges)
    pooled, states = _encoder(graph, network, four_bits=untrained is not None)
    outputs = dict.fromkeys(graph.heads(pooled, "heads", network.heads), 2)
    outputs |= {graph.named(graph.vectors(pooled), "pooled"): 2, states: 3}
    models = {WEIGHTS_FILE: _model(graph, network, outputs)}
    if network.tail:
        models[ASPECTS_FILE] = _tail(Graph(network, ranges), network, len(network.tail.layer))
    if untrained:
        graph = Graph(untrained, _input_ranges(untrained, samples))
        pooled, _ = _encoder(graph, untrained, four_bits=True)
        output = graph.named(graph.vectors(pooled), "embedding")
        models[EMBEDDER_FILE] = _model(graph, untrained, {output: 2})
        _share_tensors(models[WEIGHTS_FILE], models[EMBEDDER_FILE], folder)
    for name, model in models.items():
        (folder / name).write_bytes(model.SerializeToString())


def _encoder(graph: Graph, network: Network, four_bits: bool) -> tuple[str, str]:
    layers = network.encoder.config.num_hidden_layers
    *lower, last = (f"encoder.encoder.layer.{number}" for number in range(layers))
    states = graph.embeddings(four_bits)
    for prefix in lower:
        states = graph.layer(states, prefix)
    states = graph.named(states, "states")
    final = graph.layer(states, last, pools=network.pools_early)
    return final if network.pools_early else graph.mean(final), states


def _tail(graph: Graph, network: Network, layers: int) -> onnx.ModelProto:
    states, bias = "states", graph.distance_bias("states")
    for number in range(layers):
        states = graph.layer(states, f"tail.layer.{number}", bias=bias)
    names = graph.token_heads(states, "tail.heads", ("term", "affect", "tags"))
    given = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "tokens", None])
    return _model(graph, network, dict.fromkeys(names, 3), given, num_hidden_layers=layers)


def _model(
    graph: Graph,
    network: Network,
    output_ranks: dict[str, int],
    given: onnx.ValueInfoProto | None = None,
    **shape: int,
) -> onnx.ModelProto:
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * rank)
        for name, rank in output_ranks.items()
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "detector", [given or ids], outputs, graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=10,
    )
    shape = {name: getattr(network.encoder.config, name) for name in _SHAPE_FIELDS} | shape
    shape["pools_early"] = int(network.pools_early)
    helper.set_model_props(model, {name: str(value) for name, value in shape.items()})
    return model


def _share_tensors(first: onnx.ModelProto, second: onnx.ModelProto, folder: Path) -> None:
    """Move what both hold into files that both name. Two files keep each of them small."""
    others = {tensor.name: tensor for tensor in second.graph.initializer}
    contents = {_WORDS_FILE: bytearray(), _SHARED_FILE: bytearray()}
    for tensor in first.graph.initializer:
        data = tensor.raw_data
        if len(data) >= _LEAST_SHARED_BYTES and others.get(tensor.name) == tensor:
            name = _WORDS_FILE if tensor.name.startswith(WORD_TABLE) else _SHARED_FILE
            for copy in (tensor, others[tensor.name]):
                set_external_data(copy, name, len(contents[name]), len(data))
                copy.ClearField("raw_data")
            contents[name] += data
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def _input_ranges(network: Network, samples: list[list[int]]) -> Ranges:
    """The lowest and highest value of each input channel of each linear layer."""
    ranges: Ranges = {}
    names = {m: name for name, m in network.named_modules() if isinstance(m, torch.nn.Linear)}

    def widen(module: Any, inputs: tuple[torch.Tensor]) -> None:
        values = inputs[0].flatten(end_dim=-2).numpy()
        low, high = ranges.get(names[module], (np.float32(0), np.float32(0)))
        ranges[names[module]] = np.minimum(low, values.min(0)), np.maximum(high, values.max(0))

    hooks = [module.register_forward_pre_hook(widen) for module in names]
    with torch.inference_mode():
        for length in {len(ids) for ids in samples}:
            batch = torch.tensor([ids for ids in samples if len(ids) == length])
            network(batch, torch.ones(batch.shape), aspects=True)
    for hook in hooks:
        hook.remove()
    return ranges
