"""Run a BERT encoder in torch down to one vector a passage, for training and for a GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch import Tensor


def pooled_vectors(encoder: Any, ids: Tensor, mask: Tensor, early: bool) -> Tensor:
    """The mean of the tokens' states.

    With `early`, the mean is taken just after the last layer's attention. The rest of that layer
    then runs once a passage and not once a token, which saves an eighth of six layers' work.
    """

    def mean(states: Tensor) -> Tensor:
        weights = (mask / mask.sum(1, keepdim=True)).to(states.dtype)
        return weights[:, None] @ states

    if not early:
        return mean(encoder(input_ids=ids, attention_mask=mask).last_hidden_state)[:, 0]
    after_attention = encoder.encoder.layer[-1].attention.output
    with after_attention.register_forward_pre_hook(lambda _, inputs: tuple(map(mean, inputs))):
        states: Tensor = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
    return states[:, 0]
