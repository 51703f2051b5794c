"""Our network's two paths in torch, for training and for a GPU: to a passage, and to its tokens."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch import Tensor

_PADDING_BIAS = -1e4


def encoded(encoder: Any, ids: Tensor, mask: Tensor, early: bool) -> tuple[Tensor, Tensor]:
    """The mean of the tokens' last states, and the tokens as they enter the last layer.

    With `early`, the mean is taken just after the last layer's attention. The rest of that layer
    then runs once a passage and not once a token, which saves an eighth of six layers' work.
    """
    *lower, last = encoder.encoder.layer
    states = encoder.embeddings(input_ids=ids)
    padding = ((1 - mask) * _PADDING_BIAS).to(states.dtype)[:, None, None]
    for layer in lower:
        states = layer(states, padding)

    def mean(tokens: Tensor) -> Tensor:
        return (mask / mask.sum(1, keepdim=True)).to(tokens.dtype)[:, None] @ tokens

    if not early:
        return mean(last(states, padding))[:, 0], states
    with last.attention.output.register_forward_pre_hook(lambda _, given: tuple(map(mean, given))):
        return last(states, padding)[:, 0], states


def pooled_vectors(encoder: Any, ids: Tensor, mask: Tensor, early: bool) -> Tensor:
    return encoded(encoder, ids, mask, early)[0]


def aspect_states(layers: Iterable[Any], slopes: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """What the heads on the tokens read. The layers' attention must be "eager".

    Each head's attention falls with distance by its own slope (ALiBi, Press et al. 2022), since
    the opinion of a thing mostly stands near it.
    """
    positions = mask.new_ones(mask.shape[1]).cumsum(0)
    distances = (positions[:, None] - positions).abs()
    bias = ((1 - mask) * _PADDING_BIAS)[:, None, None] - slopes[:, None, None] * distances
    for layer in layers:
        states = layer(states, bias.to(states.dtype))
    return states
