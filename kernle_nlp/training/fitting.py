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
from transformers import AutoTokenizer, get_linear_schedule_with_warmup

from kernle_nlp.detection.cleaning import clean
from kernle_nlp.errors import KernleError
from kernle_nlp.training.corpora import Corpora
from kernle_nlp.training.network import Network, loss
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.schedule import batches_by_length, epoch_rows
from kernle_nlp.training.targets import targets_for

_STEPS_BETWEEN_CHECKPOINTS = 100
_WARM_UP_SHARE = 0.06
_SCALE_SAMPLES = 600


@dataclass(frozen=True)
class _Batch:
    ids: list[list[int]]
    targets: dict[str, Tensor]


def fit(
    corpora: Corpora,
    stage: Stage,
    tokenizer: Tokenizer,
    checkpoints: Path,
    report: Callable[[str], None],
    device: str = "cpu",
) -> Network:
    """Train the network, or carry on from the checkpoint of the same stage and rows."""
    torch.manual_seed(stage.seed)
    batches = _plan(corpora, stage, tokenizer)
    network = Network(stage, len(corpora.goemotions_labels)).to(device)
    optimizer = torch.optim.AdamW(
        [
            {"params": network.encoder.parameters(), "lr": stage.encoder_rate},
            {"params": [*network.heads.parameters(), network.rescaling], "lr": stage.head_rate},
        ],
        fused=True,
    )
    rates = get_linear_schedule_with_warmup(
        optimizer, int(_WARM_UP_SHARE * len(batches)), len(batches)
    )
    parts = {"network": network, "optimizer": optimizer, "rates": rates}
    checkpoint = checkpoints / f"{_fingerprint(stage, batches)}.pt"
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
        torch.manual_seed(stage.seed + step)  # a resumed run draws the same dropout
        ids = pad_sequence([torch.tensor(row) for row in batch.ids], batch_first=True).to(device)
        mask = pad_sequence([torch.ones(len(row)) for row in batch.ids], batch_first=True)
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=fast_bf16):
            outputs = network(ids, mask.to(device))
        targets = {name: values.to(device) for name, values in batch.targets.items()}
        mean_loss = loss(network, outputs, targets, boost) / stage.batch_size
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


def token_ids(tokenizer: Tokenizer, texts: list[str], limit: int) -> list[list[int]]:
    """A text that is too long is cut, but keeps its closing token."""
    encodings = tokenizer.encode_batch([clean(text) for text in texts])
    return [[*row.ids[:-1][: limit - 1], row.ids[-1]] for row in encodings]


def typical_ids(corpora: Corpora, stage: Stage, tokenizer: Tokenizer) -> list[list[int]]:
    """A sample of what the network was trained on, from which the export sets its scales."""
    texts = [row.text for corpus in stage.passes for row in corpora.select(corpus, "train")]
    chosen = random.Random(stage.seed).sample(texts, min(len(texts), _SCALE_SAMPLES))
    return token_ids(tokenizer, chosen, stage.max_tokens)


def load_tokenizer(encoder: str) -> Tokenizer:
    try:
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
    except (OSError, ValueError) as error:
        raise KernleError(
            f"the encoder {encoder!r} can't be loaded; give the hub name or folder of a BERT model"
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _plan(corpora: Corpora, stage: Stage, tokenizer: Tokenizer) -> list[_Batch]:
    rng = random.Random(stage.seed)
    batches = []
    for _ in range(stage.epochs):
        rows = epoch_rows(corpora, stage, rng)
        ids = token_ids(tokenizer, [row.text for row in rows], stage.max_tokens)
        targets = vars(targets_for(rows, corpora.goemotions_labels))
        for chosen in batches_by_length([len(row) for row in ids], stage.batch_size, rng):
            chosen_targets = {name: torch.from_numpy(a[chosen]) for name, a in targets.items()}
            batches.append(_Batch([ids[index] for index in chosen], chosen_targets))
    return batches


def _fingerprint(stage: Stage, batches: list[_Batch]) -> str:
    digest = hashlib.sha256(repr(stage).encode())
    for batch in batches:
        digest.update(repr(batch.ids).encode())
        for values in batch.targets.values():
            digest.update(values.numpy().tobytes())
    return digest.hexdigest()[:16]


def _rare_label_boost(batches: list[_Batch]) -> Tensor:
    """Macro-F1 counts grief as much as neutral, which has over a hundred times the rows."""
    counts = torch.cat([batch.targets["goemotions"] for batch in batches]).sum(0).clamp(min=1)
    return (counts.median() / counts).sqrt().clamp(1, 4)
