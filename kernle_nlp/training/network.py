"""A mean-pooled encoder with one linear head for each kind of label, and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from kernle_nlp.detection.pooled_encoder import pooled_vectors
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import TAGS
from kernle_nlp.training.corpora import BRIGHTER_LABELS, EMPATHETIC_LABELS
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.targets import SCALES

# Squared errors of valence and arousal are small beside the label losses; these level them.
_AFFECT_SCALE = (16.0, 50.0)
_EMPATHETIC_SCALE = 0.6
_TEMPERATURE = 2.0  # softens the teacher's labels, so that its second choices teach too
_RARE_LABEL_BIAS = -3.5


class _ByteDropout(nn.Dropout):
    """Dropout that gets eight numbers from each random draw; torch's own takes a tenth of a run."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        draws = input.new_empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        chances = draws.view(torch.uint8)[: input.numel()].view(input.shape)
        dropped = round(256 * self.p)
        return input * (chances >= dropped).to(input.dtype).mul_(256 / (256 - dropped))


class Network(nn.Module):
    def __init__(self, stage: Stage, goemotions_labels: int) -> None:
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
                self.encoder.set_submodule(name, _ByteDropout(module.p))
        self.pools_early = stage.pools_early
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        if stage.frozen_layers:
            self.encoder.embeddings.requires_grad_(False)
            self.encoder.encoder.layer[: stage.frozen_layers].requires_grad_(False)
        widths = {
            "tags": len(TAGS),
            "affect": 2,
            "goemotions": goemotions_labels,
            "empathetic": len(EMPATHETIC_LABELS),
            "brighter": len(BRIGHTER_LABELS),
        }
        heads = {name: nn.Linear(self.encoder.config.hidden_size, n) for name, n in widths.items()}
        for name in ("tags", "goemotions"):
            nn.init.constant_(heads[name].bias, _RARE_LABEL_BIAS)
        nn.init.zeros_(heads["affect"].weight)
        heads["affect"].bias.data = torch.tensor([0.0, 0.4])
        self.heads = nn.ModuleDict(heads)
        # For each scale but our own: a stretch and a shift, of valence and of arousal.
        self.rescaling = nn.Parameter(torch.zeros(len(SCALES) - 1, 2, 2))

    def forward(self, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        pooled = pooled_vectors(self.encoder, ids, mask, self.pools_early)
        return {name: head(pooled).float() for name, head in self.heads.items()}

    def on_scale(self, affect: Tensor, scale: Tensor) -> Tensor:
        stretch, shift = functional.pad(self.rescaling, (0, 0, 0, 0, 1, 0))[scale].unbind(1)
        return affect * (1 + stretch) + shift


def loss(
    network: Network, outputs: dict[str, Tensor], targets: dict[str, Tensor], boost: Tensor
) -> Tensor:
    """The summed loss of a batch. `boost` weighs each GoEmotions label's positive rows."""
    goemotions = functional.binary_cross_entropy_with_logits(
        outputs["goemotions"], targets["goemotions"], pos_weight=boost, reduction="none"
    )
    tags, brighter = (
        functional.binary_cross_entropy_with_logits(outputs[name], targets[name], reduction="none")
        for name in ("tags", "brighter")
    )
    empathetic = functional.cross_entropy(
        outputs["empathetic"], targets["empathetic"], ignore_index=-1, reduction="sum"
    )
    taught_labels = _TEMPERATURE**2 * functional.kl_div(
        (outputs["empathetic"] / _TEMPERATURE).log_softmax(1),
        (targets["taught_labels"] / _TEMPERATURE).softmax(1),
        reduction="none",
    )
    rated = (network.on_scale(outputs["affect"], targets["scale"]) - targets["affect"]) ** 2
    taught = (outputs["affect"] - targets["taught"]) ** 2
    affect = rated * targets["affect_weight"] + taught * targets["taught_weight"]
    total: Tensor = (
        (goemotions * targets["goemotions_weight"]).sum()
        + (tags * targets["tags_weight"]).sum()
        + (brighter * targets["brighter_weight"]).sum()
        + (affect * affect.new_tensor(_AFFECT_SCALE)).sum()
        + empathetic * _EMPATHETIC_SCALE
        + (taught_labels * targets["taught_labels_weight"]).sum()
    )
    return total
