"""The training loop, with checkpoints."""

import hashlib
import random
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from kernle_nlp.detection.manifest import ASPECTS_FILE, TOPICS_FILE, WEIGHTS_FILE
from kernle_nlp.detection.torch_classifiers import read_weights
from kernle_nlp.training.losses import subject_loss, text_loss, twin_loss
from kernle_nlp.training.network import Network
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.schedule import Batch, plan
from kernle_nlp.training.targets import targets_for, token_targets_for, topic_targets_for
from kernle_nlp.training.tokenizing import Tokens, Vocabulary
from kernle_nlp.training.word_table import add_word_ratings

_STEPS_BETWEEN_CHECKPOINTS = 100
_WARM_UP_SHARE = 0.06
_SCALE_SAMPLES = 600


def fit(
    corpora: Corpora,
    stage: Stage,
    vocabulary: Vocabulary,
    checkpoints: Path,
    report: Callable[[str], None],
    device: str = "cpu",
    start: Path | None = None,
) -> Network:
    """Train the network, or carry on from the checkpoint of the same stage and rows.

    It starts from the model in the folder `start`, or else from the stage's encoder.
    """
    torch.manual_seed(stage.seed)
    batches = plan(corpora, stage, vocabulary)
    network = Network(stage, len(corpora.goemotions_labels), vocabulary.word_ids)
    if stage.rates_words and not start:
        add_word_ratings(network.encoder.embeddings.word_embeddings.weight, corpora, vocabulary)
    origin = deepcopy(network)
    if start:
        given = _weights_in(start, stage)
        origin.start_from(given, 1.0)
        network.start_from(given, stage.start_share)
    network.to(device)
    named = dict(network.named_parameters())
    new = [named.pop(name) for name in list(named) if "heads." in name or name == "rescaling"]
    optimizer = torch.optim.AdamW(
        [
            {"params": list(named.values()), "lr": stage.encoder_rate},
            {"params": new, "lr": stage.head_rate},
        ],
        fused=True,
    )
    rates = get_linear_schedule_with_warmup(
        optimizer, int(_WARM_UP_SHARE * len(batches)), len(batches)
    )
    parts = {"network": network, "optimizer": optimizer, "rates": rates}
    checkpoint = checkpoints / f"{_fingerprint(stage, batches, network)}.pt"
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        done = saved["step"]
        report(f"Resuming at step {done} of {len(batches)} from {checkpoint}")

    boost = _rare_label_boost(corpora).to(device)
    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(stage.seed + step)  # a resumed run draws the same dropout
        mean_loss = _loss(network, batch, corpora.goemotions_labels, boost) / stage.batch_size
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
    untrained = origin.state_dict()
    for name, weights in network.cpu().state_dict().items():
        weights.lerp_(untrained[name], 1 - stage.learnt_share)
    return network.eval()


def typical_tokens(corpora: Corpora, stage: Stage, vocabulary: Vocabulary) -> list[Tokens]:
    """A sample of what the network was trained on, from which the export sets its scales."""
    rows = corpora.training(stage.passes)
    chosen = random.Random(stage.seed).sample(rows, min(len(rows), _SCALE_SAMPLES))
    found = vocabulary.rows(chosen, stage.max_tokens)
    return found if stage.reads_topics else [replace(tokens, topics=()) for tokens in found]


def _weights_in(folder: Path, stage: Stage) -> dict[str, Tensor]:
    names = [WEIGHTS_FILE, ASPECTS_FILE, TOPICS_FILE] if stage.reads_topics else [WEIGHTS_FILE]
    graphs = [read_weights(folder / name)[0] for name in names if (folder / name).exists()]
    return {name: weights for graph in graphs for name, weights in graph.items()}


def _loss(network: Network, batch: Batch, labels: tuple[str, ...], boost: Tensor) -> Tensor:
    def tensors(targets: object) -> dict[str, Tensor]:
        return {name: torch.from_numpy(a).to(boost.device) for name, a in vars(targets).items()}

    network.train(not batch.has_twins)  # dropout would move twins more than their names do
    # Without bf16 instructions, autocast halves the speed.
    fast_bf16 = boost.device.type != "cpu" or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(boost.device.type, torch.bfloat16, enabled=fast_bf16):
        outputs = network(batch.tokens, aspects=batch.rows[0].teaches_aspects)
    if network.reads_topics:
        loss = subject_loss(outputs, tensors(topic_targets_for(batch.rows)), "topic")
    else:
        loss = text_loss(network, outputs, tensors(targets_for(batch.rows, labels)), boost)
    if "token_term" in outputs:
        targets = token_targets_for(batch.rows, batch.tokens)
        loss = loss + subject_loss(outputs, tensors(targets), "token")
    return loss + twin_loss(outputs) if batch.has_twins else loss


def _fingerprint(stage: Stage, batches: list[Batch], untrained: Network) -> str:
    digest = hashlib.sha256(repr(stage).encode())
    for batch in batches:
        digest.update(repr(batch).encode())
    for weights in untrained.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def _rare_label_boost(corpora: Corpora) -> Tensor:
    """Macro-F1 counts grief as much as neutral, which has over a hundred times the rows."""
    found = Counter(label for row in corpora.select("goemotions", "train") for label in row.labels)
    counts = torch.tensor([max(found[label], 1.0) for label in corpora.goemotions_labels])
    return (counts.median() / counts).sqrt().clamp(1, 4)
