"""Teach the network of updates, which tells whether a later message ends a fact told earlier.

It is the topic network's lower layers, each with small added matrices (LoRA, Hu et al. 2021), so
it adds little to a model folder. In a batch, each fact must pick its update from among the others'
updates, and from the mentions and other changes that leave it true.
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from kernle_nlp.detection.manifest import TOKENIZER_FILE, TOKENS_FILE, UPDATES_FILE
from kernle_nlp.detection.torch_classifiers import PADDING_BIAS, read_weights, rebuilt_encoder
from kernle_nlp.detection.update_reader import HEADS, MOST_TOKENS, OF_WORDS
from kernle_nlp.text.words import content_words, shared_words
from kernle_nlp.training.readers.examples import Update, training_updates

_RANK = 8
_ADAPTED = "query", "value", "intermediate.dense", "output.dense"
_RATE, _HEAD_RATE, _WARM_UP_SHARE = 3e-3, 8e-3, 0.03
_CASES_A_STEP, _TEXTS_AT_ONCE = 48, 24
# From likeness to log odds, with a question and without: a scale and a shift.
_ASKED, _UNASKED = (9, -11), (13, -9)
_LEARNT_SHARE = 0.75  # of what is added; the whole fits the examples too closely
_LEVELS = 24  # to either side of zero; few of them compress well


class _Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Any:
        return self.frozen(states) + self.up(self.down(states))


class _Texts(NamedTuple):
    """`Statement`s of `detection/update_reader.py`. All their words lie end to end."""

    wholes: Tensor
    words: Tensor
    owners: Tensor
    weights: Tensor
    change: Tensor
    frailty: Tensor

    def likeness(self, other: "_Texts") -> Tensor:
        cosines = self.words @ other.words.T
        both = self._matched(cosines, other) + other._matched(cosines.T, self).T
        return self.wholes @ other.wholes.T + OF_WORDS * both

    def _matched(self, cosines: Tensor, other: "_Texts") -> Tensor:
        best = cosines.new_full((len(cosines), len(other.wholes)), -1)
        best = best.scatter_reduce(1, other.owners.expand_as(cosines), cosines, "amax")
        sums = best.new_zeros(len(self.wholes), len(other.wholes))
        return sums.index_add(0, self.owners, best * self.weights[:, None])


class _Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.enable_truncation(MOST_TOKENS)
        weights, shape = read_weights(folder / TOKENS_FILE)
        shape["num_hidden_layers"] -= 1
        self.encoder = rebuilt_encoder(weights, shape).eval().requires_grad_(False)
        self.encoder.set_attn_implementation("eager")
        for name, module in list(self.encoder.named_modules()):
            if name.endswith(_ADAPTED) and "layer.0." not in name and "attention.out" not in name:
                self.encoder.set_submodule(name, _Adapted(module))
        self.heads = nn.Linear(shape["hidden_size"], len(HEADS), bias=False)
        nn.init.zeros_(self.heads.weight)

    def forward(self, texts: Sequence[str]) -> _Texts:
        ids = [torch.tensor(self._tokenizer.encode(text).ids) for text in texts]
        lengths = torch.tensor([len(own) for own in ids])
        order, places = lengths.argsort(), torch.arange(int(lengths.max()))
        parts = []
        for some in order.split(_TEXTS_AT_ONCE):  # of like lengths, to spare padding
            padded = pad_sequence([ids[number] for number in some], batch_first=True)
            bias = (places[: padded.shape[1]] >= lengths[some, None]) * PADDING_BIAS
            states = self.encoder.embeddings(input_ids=padded)
            for layer in self.encoder.encoder.layer:
                states = layer(states, bias[:, None, None])
            parts.append(functional.pad(states, (0, 0, 0, len(places) - padded.shape[1])))
        states = torch.cat(parts)[order.argsort()]
        means = (states * (places < lengths[:, None])[..., None]).sum(1) / lengths[:, None]
        is_word = (places > 0) & (places < lengths[:, None] - 1)
        weights = self.heads(states)[..., 0].masked_fill(~is_word, PADDING_BIAS).softmax(1)
        return _Texts(
            functional.normalize(means),
            functional.normalize(states[is_word]),
            is_word.nonzero()[:, 0],
            weights[is_word],
            *self.heads(means)[:, 1:].T,
        )


def train_updates(folder: Path, passes: float, report: Callable[[str], None]) -> None:
    """Add the network to a folder that has the topic network."""
    torch.manual_seed(0)
    chance, cases, network = random.Random(0), training_updates(), _Network(folder)
    shown = [c for _ in range(int(passes) + 1) for c in chance.sample(cases, len(cases))]
    starts = range(0, int(passes * len(cases)), _CASES_A_STEP)
    added = [weights for weights in network.encoder.parameters() if weights.requires_grad]
    groups = {"params": added}, {"params": network.heads.parameters(), "lr": _HEAD_RATE}
    optimizer = torch.optim.AdamW(groups, _RATE, fused=True)
    warm_up = int(_WARM_UP_SHARE * len(starts))
    rates = get_linear_schedule_with_warmup(optimizer, warm_up, len(starts))
    losses = []
    for step, start in enumerate(starts, 1):
        loss = _loss(network, shown[start : start + _CASES_A_STEP])
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimizer.step()
        rates.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0:
            report(f"Step {step} of {len(starts)}: loss {np.mean(losses[-100:]):.3f}")
    for module in network.modules():
        if isinstance(module, _Adapted):
            module.up.weight.data *= _LEARNT_SHARE
    _write(network, folder)


def _loss(network: _Network, cases: list[Update]) -> Tensor:
    facts, updates, mentions, others, questions = zip(*cases, strict=True)
    asked, told, later = map(network, (questions, facts, updates + mentions + others))
    # Another's update may well end this fact too, where their questions share a word.
    words = map(content_words, questions)
    twins = torch.tensor([[shared_words(own, other) for other in questions] for own in words])
    own = later.change + told.frailty[:, None]
    own = own + (twins.fill_diagonal_(0) > 0).repeat(1, 3) * PADDING_BIAS
    near = told.likeness(later)
    with_question = own + _ASKED[0] * (near + asked.likeness(later)) + _ASKED[1]
    return _picking(with_question) + _picking(own + _UNASKED[0] * near + _UNASKED[1]) / 2


def _picking(odds: Tensor) -> Tensor:
    """Each row's right column is on the diagonal. It must beat the others, and also zero."""
    rows = torch.arange(len(odds))
    wrong = odds.masked_fill(torch.eye(*odds.shape) > 0, PADDING_BIAS).logsumexp(1)
    apart = functional.softplus(-odds.diagonal()) + functional.softplus(wrong)
    backward = functional.cross_entropy(odds[:, rows].T, rows)
    return functional.cross_entropy(odds, rows) + (backward + apart.mean()) / 2


def _write(network: _Network, folder: Path) -> None:
    """The graph of the lower layers, naming the same files of tensors, with a branch for each."""
    model = onnx.load(folder / TOKENS_FILE, load_external_data=False)
    graph, earlier = model.graph, list(model.graph.node)
    makers = {node.output[0]: node for node in earlier}
    del graph.node[:]

    def add(kind: str, inputs: list[str], output: str, **attributes: Any) -> str:
        graph.node.append(onnx.helper.make_node(kind, inputs, [output], **attributes))
        return output

    def store(name: str, values: Tensor) -> str:
        graph.initializer.append(onnx.numpy_helper.from_array(values.detach().numpy(), name))
        return name

    def rounded(name: str, matrix: Tensor, axis: int) -> str:
        scales = matrix.abs().amax(1 - axis).clamp(1e-8) / _LEVELS
        whole = (matrix / scales.unsqueeze(1 - axis)).round().to(torch.int8)
        parts = [store(f"{name}.whole", whole), store(f"{name}.step", scales)]
        return add("DequantizeLinear", parts, name, axis=axis)

    adapted = {
        f"encoder.{name}.weight": module
        for name, module in network.encoder.named_modules()
        if isinstance(module, _Adapted)
    }
    for node in earlier:
        graph.node.append(node)
        if node.op_type == "MatMulIntegerToFloat" and (module := adapted.get(node.input[1])):
            result = node.output[0]
            graph.node[-1].output[0] = f"{result}.frozen"
            source = makers[makers[node.input[0]].input[0]].input[0]  # before it is quantised
            for name, linear, axis in (("down", module.down, 1), ("up", module.up, 0)):
                matrix = rounded(f"{result}.{name}", linear.weight.T, axis)
                source = add("MatMul", [source, matrix], f"{matrix}.product")
            add("Add", [f"{result}.frozen", source], result)
    heads = add("MatMul", ["lower", store("heads.weight", network.heads.weight.T)], "heads")
    graph.output.append(onnx.helper.make_tensor_value_info(heads, onnx.TensorProto.FLOAT, None))
    (folder / UPDATES_FILE).write_bytes(model.SerializeToString())
