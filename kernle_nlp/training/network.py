"""A mean-pooled encoder with a linear head for each kind of label, and a tail for subjects."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.torch_classifiers import PADDING_BIAS, encoded
from kernle_nlp.training.readers.english import EMPATHETIC_LABELS
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.targets import SCALES
from kernle_nlp.training.tokenizing import Tokens

_RARE_LABEL_BIAS = -3.5
_TEXT = 0  # the part of a row that is its text; topics count on from it, and padding is -1
_STEEPEST_SLOPE, _GENTLEST_SLOPE = 0.6, 0.01


class _ByteDropout(nn.Dropout):
    """Dropout that gets eight numbers from each random draw; torch's own takes a tenth of a run."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        draws = input.new_empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        chances = draws.view(torch.uint8)[: input.numel()].view(input.shape)
        dropped = round(256 * self.p)
        return input * (chances >= dropped).to(input.dtype).mul_(256 / (256 - dropped))


def _heads(width: int, sizes: dict[str, int]) -> nn.ModuleDict:
    heads = {name: nn.Linear(width, size) for name, size in sizes.items()}
    for name in heads.keys() & {"tags", "goemotions"}:
        nn.init.constant_(heads[name].bias, _RARE_LABEL_BIAS)
    nn.init.zeros_(heads["affect"].weight)
    heads["affect"].bias.data = torch.tensor([0.0, 0.4])
    return nn.ModuleDict(heads)


class SubjectTail(nn.Module):
    """Layers of its own, which start as copies of the encoder's last, and heads on the tokens.

    Within a text, each head's attention falls with distance by its own slope (ALiBi, Press et al.
    2022), since the opinion of a thing mostly stands near it. A topic's attention is drawn to the
    text's tokens that are like its own.
    """

    slopes: Tensor

    def __init__(self, encoder: Any, layers: int) -> None:
        super().__init__()
        self.layer = deepcopy(encoder.encoder.layer[-layers:]).requires_grad_(True)
        width = encoder.config.hidden_size
        steps = torch.linspace(0, 1, encoder.config.num_attention_heads)
        self.register_buffer("slopes", _STEEPEST_SLOPE ** (1 - steps) * _GENTLEST_SLOPE**steps)
        self.heads = _heads(width, {"term": 1, "affect": 2, "tags": len(TAGS)})
        # Both start from similarity, which a short run would spend most of its time finding.
        pull, mention = nn.Linear(1, len(steps)), nn.Linear(2 * width + 1, 1)
        pull.weight.data, pull.bias.data = 8 * steps[:, None], -3 * steps
        mention.weight.data[0, width:] = 6
        mention.bias.data[:] = -4.5
        self.heads.update({"pull": pull, "mention": mention})

    def forward(self, states: Tensor, parts: Tensor) -> dict[str, Tensor]:
        in_text = parts == _TEXT
        units = functional.normalize(states, dim=2)
        likeness = units @ units.transpose(1, 2)
        positions = torch.arange(parts.shape[1], device=parts.device)
        within = -self.slopes[:, None, None] * (positions[:, None] - positions).abs()
        across = self.heads["pull"](likeness[..., None]).permute(0, 3, 1, 2)
        to_text = torch.where(in_text[:, None, :, None], within, across)
        bias = torch.where(in_text[:, None, None], to_text, _apart(parts))
        tokens = states
        for layer in self.layer:
            tokens = layer(tokens, bias.to(tokens.dtype))

        numbers = torch.arange(_TEXT, int(parts.max().clamp(1)) + 1, device=parts.device)
        members = parts[:, None] == numbers[:, None]
        topics = _means(tokens, members[:, 1:])
        wholes = functional.normalize(_means(states, members), dim=2)
        nearest = likeness.masked_fill(~in_text[:, None], -1).amax(2, keepdim=True)
        is_word = (parts == parts.roll(1, 1)) & (parts == parts.roll(-1, 1))  # no special token
        matched = _means(nearest, members[:, 1:] & is_word[:, None])
        evidence = torch.cat([topics, wholes[:, 1:] * wholes[:, :1], matched], dim=2)
        outputs = {f"token_{n}": self.heads[n](tokens) for n in ("term", "affect", "tags")}
        outputs |= {f"topic_{n}": self.heads[n](topics) for n in ("affect", "tags")}
        outputs["topic_term"] = self.heads["mention"](evidence)
        return {name: output.float() for name, output in outputs.items()}


def _means(tokens: Tensor, members: Tensor) -> Tensor:
    return (members / members.sum(2, keepdim=True).clamp(1)).to(tokens.dtype) @ tokens


def _apart(parts: Tensor) -> Tensor:
    """What attention adds, so that a token sees only its own part."""
    return ((parts[:, None] != parts[:, :, None]) * PADDING_BIAS)[:, None]


def _packed(tokens: list[Tokens]) -> tuple[Tensor, Tensor, Tensor]:
    """Each text and then its topics: the tokens' ids, their parts' numbers and their positions."""
    rows = [
        torch.tensor(
            [
                (token, number, position)
                for number, part in enumerate([found.ids, *found.topics], _TEXT)
                for position, token in enumerate(part)
            ]
        )
        for found in tokens
    ]
    ids, parts, positions = pad_sequence(rows, batch_first=True, padding_value=-1).unbind(2)
    return ids.clamp(0), parts, positions.clamp(0)


class Network(nn.Module):
    """`word_ids` are the rows of the encoder's word table to keep, where it is pruned."""

    def __init__(
        self, stage: Stage, goemotions_labels: int, word_ids: list[int] | None = None
    ) -> None:
        super().__init__()
        # On a CPU, dropout's random numbers are slow, and so is fused attention's backward pass.
        config = AutoConfig.from_pretrained(stage.encoder, attention_probs_dropout_prob=0.0)
        if config.model_type not in ("bert", "roberta") or config.hidden_act != "gelu":
            raise KernleError(f"{stage.encoder} is no BERT model, and only those can be exported")
        config.num_hidden_layers = min(config.num_hidden_layers, stage.layers)
        self.encoder = AutoModel.from_pretrained(
            stage.encoder, config=config, add_pooling_layer=False, attn_implementation="eager"
        )
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, nn.Dropout) and module.p:
                self.encoder.set_submodule(name, _ByteDropout(stage.dropout))
        embeddings = self.encoder.embeddings
        if word_ids:
            kept = embeddings.word_embeddings.weight[word_ids]
            embeddings.word_embeddings = nn.Embedding.from_pretrained(kept)
            self.encoder.config.vocab_size = len(word_ids)
        self.pools_early, self.reads_topics = stage.pools_early, stage.reads_topics
        embeddings.word_embeddings.requires_grad_(False)
        if stage.frozen_layers:
            embeddings.requires_grad_(False)
            self.encoder.encoder.layer[: stage.frozen_layers].requires_grad_(False)
        sizes = {
            "tags": len(TAGS),
            "affect": 2,
            "goemotions": goemotions_labels,
            "empathetic": len(EMPATHETIC_LABELS),
        }
        self.heads = _heads(config.hidden_size, sizes)
        self.tail = SubjectTail(self.encoder, stage.aspect_layers) if stage.aspect_layers else None
        # For each scale but our own: a stretch and a shift, of valence and of arousal.
        self.rescaling = nn.Parameter(torch.zeros(len(SCALES) - 1, 2, 2))

    def forward(self, tokens: list[Tokens], aspects: bool = False) -> dict[str, Tensor]:
        ids, parts, positions = (each.to(self.rescaling.device) for each in _packed(tokens))
        if self.reads_topics and self.tail:
            states = self.encoder.embeddings(input_ids=ids, position_ids=positions)
            for layer in self.encoder.encoder.layer[:-1]:
                states = layer(states, _apart(parts).to(states.dtype))
            return dict(self.tail(states, parts))
        pooled, states = encoded(self.encoder, ids, (parts == _TEXT).float(), self.pools_early)
        outputs = {name: head(pooled).float() for name, head in self.heads.items()}
        return outputs | (self.tail(states, parts) if aspects and self.tail else {})

    def start_from(self, weights: dict[str, Tensor], share: float) -> None:
        """Move each trainable weight that share of the way to `weights`, and the others fully."""
        for name, parameter in self.named_parameters():
            if name in weights:
                is_blended = parameter.requires_grad and "heads." not in name
                # A graph may have a tensor in another shape, or padded at its end.
                given = weights[name].flatten()[: parameter.numel()].view_as(parameter)
                parameter.data.lerp_(given, share if is_blended else 1.0)

    def on_scale(self, affect: Tensor, scale: Tensor) -> Tensor:
        stretch, shift = functional.pad(self.rescaling, (0, 0, 0, 0, 1, 0))[scale].unbind(1)
        return affect * (1 + stretch) + shift
