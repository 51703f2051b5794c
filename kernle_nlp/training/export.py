"""Write trained networks as the ONNX files of a model folder.

`samples` are typical passages, from which the activation scales are set.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from onnx.external_data_helper import set_external_data

from kernle_nlp.detection.manifest import (
    ASPECTS_FILE,
    EMBEDDER_FILE,
    TEXTS_FILE,
    TOKENS_FILE,
    TOPICS_FILE,
    WEIGHTS_FILE,
    WORDS_FILE,
)
from kernle_nlp.training.graph import FUSED, WORD_TABLE, Graph, Ranges, memory_names
from kernle_nlp.training.network import Network
from kernle_nlp.training.tokenizing import Tokens

Models = dict[str, onnx.ModelProto]  # by file name

_WORDS_DATA, _LAYERS_DATA, _SUBJECTS_DATA = "words.data", "layers.data", "subjects.data"
_IDS = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
_LEAST_SHARED_BYTES = 1024  # onnxruntime wants axes and other small constants inside the graph
_SHAPE_FIELDS = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size "
    "max_position_embeddings type_vocab_size"
).split()


def emotion_graph(network: Network, samples: list[Tokens], four_bits: bool = False) -> Models:
    graph = Graph(network, _input_ranges(network, samples))
    pooled = _pooled(graph, network, four_bits)
    outputs = graph.heads(pooled, "heads", network.heads)
    outputs.append(graph.named(graph.vectors(pooled), "pooled"))
    return {WEIGHTS_FILE: _model(graph, network, dict.fromkeys(outputs, 2))}


def embedder_graph(untrained: Network, samples: list[Tokens]) -> Models:
    graph = Graph(untrained, _input_ranges(untrained, samples))
    output = graph.named(graph.vectors(_pooled(graph, untrained, four_bits=True)), "embedding")
    return {EMBEDDER_FILE: _model(graph, untrained, {output: 2})}


def subject_graphs(network: Network, samples: list[Tokens], four_bits: bool = False) -> Models:
    """One network: whole for aspects, and in steps for topics."""
    assert network.tail
    ranges = _input_ranges(network, samples)
    whole, words, lower, text, pair = (Graph(network, ranges) for _ in range(5))
    layers = [f"tail.layer.{number}" for number in range(len(network.tail.layer))]
    words.named(words.words(four_bits), "words")
    lower.named(_lower_states(lower, network, four_bits), "lower")
    return {
        ASPECTS_FILE: _aspects_model(whole, network, layers, four_bits),
        WORDS_FILE: _model(words, network, {"words": 3}),
        TOKENS_FILE: _model(lower, network, {"lower": 3}),
        TEXTS_FILE: _texts_model(text, network, layers),
        TOPICS_FILE: _topics_model(pair, network, layers),
    }


def _aspects_model(
    graph: Graph, network: Network, layers: list[str], four_bits: bool
) -> onnx.ModelProto:
    tokens = _lower_states(graph, network, four_bits)
    distances = graph.distance_bias(tokens)
    for layer in layers:
        tokens = graph.layer(tokens, layer, bias=distances)
    outputs = graph.token_heads(tokens, "tail.heads", ("term", "affect", "tags"))
    return _model(graph, network, dict.fromkeys(outputs, 3))


def _texts_model(graph: Graph, network: Network, layers: list[str]) -> onnx.ModelProto:
    """From a text's lower states to the keys and values that topics attend to."""
    tokens, distances = "lower", graph.distance_bias("lower")
    for layer in layers[:-1]:
        tokens = graph.text_layer(tokens, layer, distances)
    query, *_ = graph.text_projections(tokens, layers[-1])
    graph.drop(query)
    kept = [name for layer in layers for name in memory_names(layer)]
    return _model(graph, network, dict.fromkeys(kept, 3), _floats("lower", 3))


def _topics_model(graph: Graph, network: Network, layers: list[str]) -> onnx.ModelProto:
    topics, likeness = "topics", graph.likeness("topics", "lower")
    pulls = graph.likeness_bias(likeness)
    for layer in layers:
        topics = graph.topic_layer(topics, layer, pulls)
    pooled = graph.mean(topics)
    evidence = graph.evidence(pooled, "topics", "lower", likeness)
    outputs = graph.heads(evidence, "tail.heads", ["mention"])
    outputs += graph.heads(pooled, "tail.heads", ["affect", "tags"])
    owners = helper.make_tensor_value_info("owners", TensorProto.INT64, [None])
    kept = [name for layer in layers for name in memory_names(layer)]
    given = [owners, *(_floats(name, 3) for name in ("topics", "lower", *kept))]
    return _model(graph, network, dict.fromkeys(outputs, 2), *given)


def with_frozen_tensors(models: Models, network: Network, start: Path) -> Models:
    """What did not learn keeps its bytes from `start`, so that all the graphs can share them."""
    frozen = {n.rpartition(".")[0] for n, p in network.named_parameters() if not p.requires_grad}
    prefixes = tuple(f"{module}." for module in frozen)
    earlier = {tensor.name: tensor for tensor in onnx.load(start / WEIGHTS_FILE).graph.initializer}
    for model in models.values():
        for tensor in model.graph.initializer:
            if tensor.name.startswith(prefixes):
                tensor.CopyFrom(earlier[tensor.name])
    return models


def write_models(models: Models, folder: Path) -> None:
    """What several graphs hold goes into files that they name. Three keep each of them small."""
    holders = defaultdict[tuple[str, bytes], dict[str, TensorProto]](dict)
    for name, model in models.items():
        for tensor in model.graph.initializer:
            if len(tensor.raw_data) >= _LEAST_SHARED_BYTES:
                holders[tensor.name, tensor.raw_data][name] = tensor
    contents = defaultdict[str, bytearray](bytearray)
    for (name, data), copies in holders.items():
        if len(copies) > 1:
            file = _LAYERS_DATA if WEIGHTS_FILE in copies else _SUBJECTS_DATA
            file = _WORDS_DATA if name.startswith(WORD_TABLE) else file
            for copy in copies.values():
                set_external_data(copy, file, len(contents[file]), len(data))
                copy.ClearField("raw_data")
            contents[file] += data
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    for name, model in models.items():
        (folder / name).write_bytes(model.SerializeToString())


def _lower_states(graph: Graph, network: Network, four_bits: bool) -> str:
    """The tokens as they enter the encoder's last layer."""
    states = graph.embeddings(four_bits)
    for number in range(network.encoder.config.num_hidden_layers - 1):
        states = graph.layer(states, f"encoder.encoder.layer.{number}")
    return states


def _pooled(graph: Graph, network: Network, four_bits: bool) -> str:
    last = f"encoder.encoder.layer.{network.encoder.config.num_hidden_layers - 1}"
    final = graph.layer(_lower_states(graph, network, four_bits), last, pools=network.pools_early)
    return final if network.pools_early else graph.mean(final)


def _floats(name: str, rank: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * rank)


def _model(
    graph: Graph, network: Network, output_ranks: dict[str, int], *given: onnx.ValueInfoProto
) -> onnx.ModelProto:
    outputs = [_floats(name, rank) for name, rank in output_ranks.items()]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "detector", given or [_IDS], outputs, graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=10,
    )
    shape = {name: getattr(network.encoder.config, name) for name in _SHAPE_FIELDS}
    shape["pools_early"] = int(network.pools_early)
    helper.set_model_props(model, {name: str(value) for name, value in shape.items()})
    return model


def _input_ranges(network: Network, samples: list[Tokens]) -> Ranges:
    """The lowest and highest value of each input channel of each linear layer."""
    ranges: Ranges = {}
    names = {m: name for name, m in network.named_modules() if isinstance(m, torch.nn.Linear)}

    def widen(module: Any, inputs: tuple[torch.Tensor]) -> None:
        values = inputs[0].flatten(end_dim=-2).numpy()
        low, high = ranges.get(names[module], (np.float32(0), np.float32(0)))
        ranges[names[module]] = np.minimum(low, values.min(0)), np.maximum(high, values.max(0))

    hooks = [module.register_forward_pre_hook(widen) for module in names]
    with torch.inference_mode():
        for length in {tokens.length for tokens in samples}:  # padding would widen the ranges
            network([tokens for tokens in samples if tokens.length == length], aspects=True)
    for hook in hooks:
        hook.remove()
    return ranges
