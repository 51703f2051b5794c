"""The training loop, with checkpoints."""

import hashlib
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from kernle_nlp.detection.cleaning import clean
from kernle_nlp.training.corpora import Corpora
from kernle_nlp.training.network import Network, loss
from kernle_nlp.training.recipe import Recipe
from kernle_nlp.training.schedule import batches_by_length, epoch_rows
from kernle_nlp.training.targets import targets_for

_STEPS_BETWEEN_CHECKPOINTS = 100
_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class _Batch:
    ids: list[list[int]]
    targets: dict[str, Tensor]


def fit(
    corpora: Corpora,
    recipe: Recipe,
    tokenizer: Tokenizer,
    checkpoints: Path,
    report: Callable[[str], None],
    device: str = "cpu",
) -> Network:
    """Train the network, or carry on from the checkpoint of the same recipe and rows."""
    torch.manual_seed(recipe.seed)
    batches = _plan(corpora, recipe, tokenizer)
    network = Network(recipe.encoder, len(corpora.goemotions_labels)).to(device)
    optimizer = torch.optim.AdamW(
        [
            {"params": network.encoder.parameters(), "lr": recipe.encoder_rate},
            {"params": network.heads.parameters(), "lr": recipe.head_rate},
        ],
        fused=True,
    )
    rates = get_linear_schedule_with_warmup(
        optimizer, int(_WARM_UP_SHARE * len(batches)), len(batches)
    )
    parts = {"network": network, "optimizer": optimizer, "rates": rates}
    checkpoint = checkpoints / f"{_fingerprint(recipe, batches)}.pt"
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        done = saved["step"]
        report(f"Resuming at step {done} of {len(batches)} from {checkpoint}")

    boost = _rare_label_boost(batches).to(device)
    # Without bf16 instructions, autocast halves the speed.
    fast_bf16 = device != "cpu" or torch.cpu._is_avx512_bf16_supported()
    network.train()
    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(recipe.seed + step)  # a resumed run draws the same dropout
        ids = pad_sequence([torch.tensor(row) for row in batch.ids], batch_first=True).to(device)
        mask = pad_sequence([torch.ones(len(row)) for row in batch.ids], batch_first=True)
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=fast_bf16):
            outputs = network(ids, mask.to(device))
        targets = {name: values.to(device) for name, values in batch.targets.items()}
        mean_loss = loss(outputs, targets, boost) / recipe.batch_size
        torch.autograd.backward(mean_loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimizer.step()
        rates.step()
        optimizer.zero_grad()
        losses.append(mean_loss.item())
        if step % _STEPS_BETWEEN_CHECKPOINTS == 0 or step == len(batches):
            state = {name: part.state_dict() for name, part in parts.items()}
            checkpoints.mkdir(parents=True, exist_ok=True)
            torch.save({**state, "step": step}, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            minutes = (time.monotonic() - started) / (step - done) * (len(batches) - step) / 60
            report(
                f"Step {step} of {len(batches)}: loss {sum(losses) / len(losses):.3f}, "
                f"{minutes:.0f} min left"
            )
            losses.clear()
    return network.cpu().eval()


def _plan(corpora: Corpora, recipe: Recipe, tokenizer: Tokenizer) -> list[_Batch]:
    rng = random.Random(recipe.seed)
    batches = []
    for _ in range(recipe.epochs):
        rows = epoch_rows(corpora, recipe, rng)
        encodings = tokenizer.encode_batch([clean(row.text) for row in rows])
        ids = [[*row.ids[:-1][: recipe.max_tokens - 1], row.ids[-1]] for row in encodings]
        targets = vars(targets_for(rows, corpora.goemotions_labels))
        for chosen in batches_by_length([len(row) for row in ids], recipe.batch_size, rng):
            chosen_targets = {name: torch.from_numpy(a[chosen]) for name, a in targets.items()}
            batches.append(_Batch([ids[index] for index in chosen], chosen_targets))
    return batches


def _fingerprint(recipe: Recipe, batches: list[_Batch]) -> str:
    digest = hashlib.sha256(repr(recipe).encode())
    for batch in batches:
        digest.update(repr(batch.ids).encode())
        for values in batch.targets.values():
            digest.update(values.numpy().tobytes())
    return digest.hexdigest()[:16]


def _rare_label_boost(batches: list[_Batch]) -> Tensor:
    """Macro-F1 counts grief as much as neutral, which has over a hundred times the rows."""
    counts = torch.cat([batch.targets["goemotions"] for batch in batches]).sum(0).clamp(min=1)
    return (counts.median() / counts).sqrt().clamp(1, 4)
