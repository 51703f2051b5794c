"""A mean-pooled encoder with one linear head for each kind of label, and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from kernle_nlp.taxonomy import TAGS
from kernle_nlp.training.corpora import EMPATHETIC_LABELS

# Squared errors of valence and arousal are small beside the label losses; these level them.
_AFFECT_SCALE = (16.0, 50.0)
_EMPATHETIC_SCALE = 0.6
_RARE_LABEL_BIAS = -3.5


class Network(nn.Module):
    def __init__(self, encoder: str, goemotions_labels: int) -> None:
        super().__init__()
        # Without attention dropout torch can use its fused attention, which is much faster.
        self.encoder = AutoModel.from_pretrained(
            encoder, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        widths = {
            "tags": len(TAGS),
            "affect": 2,
            "goemotions": goemotions_labels,
            "empathetic": len(EMPATHETIC_LABELS),
        }
        heads = {name: nn.Linear(self.encoder.config.hidden_size, n) for name, n in widths.items()}
        for name in ("tags", "goemotions"):
            nn.init.constant_(heads[name].bias, _RARE_LABEL_BIAS)
        nn.init.zeros_(heads["affect"].weight)
        heads["affect"].bias.data = torch.tensor([0.0, 0.4])
        self.heads = nn.ModuleDict(heads)

    def forward(self, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return {name: head(pooled).float() for name, head in self.heads.items()}


def loss(outputs: dict[str, Tensor], targets: dict[str, Tensor], boost: Tensor) -> Tensor:
    """The summed loss of a batch. `boost` weighs each GoEmotions label's positive rows."""
    goemotions = functional.binary_cross_entropy_with_logits(
        outputs["goemotions"], targets["goemotions"], pos_weight=boost, reduction="none"
    )
    tags = functional.binary_cross_entropy_with_logits(
        outputs["tags"], targets["tags"], reduction="none"
    )
    empathetic = functional.cross_entropy(
        outputs["empathetic"], targets["empathetic"], ignore_index=-1, reduction="sum"
    )
    affect = (outputs["affect"] - targets["affect"]) ** 2 * boost.new_tensor(_AFFECT_SCALE)
    total: Tensor = (
        (goemotions * targets["goemotions_weight"]).sum()
        + (tags * targets["tags_weight"]).sum()
        + (affect * targets["affect_weight"]).sum()
        + empathetic * _EMPATHETIC_SCALE
    )
    return total
