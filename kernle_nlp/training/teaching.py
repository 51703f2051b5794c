"""Train the teacher, and let it rate and label all the training text."""

import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime

from kernle_nlp.detection.cores import usable_cores
from kernle_nlp.detection.onnx_classifier import one_thread_session
from kernle_nlp.detection.passages import equal_length_batches
from kernle_nlp.training.corpora import EMPATHETIC_LABELS, Corpora
from kernle_nlp.training.download import sha256
from kernle_nlp.training.export import export
from kernle_nlp.training.fitting import fit, load_tokenizer, token_ids, typical_ids
from kernle_nlp.training.recipe import Stage

_TEXTS_BETWEEN_CHECKPOINTS = 10_000
_MOST_TOKENS = 96
_BATCH_TOKENS = 384


def taught(
    corpora: Corpora, stage: Stage, checkpoints: Path, report: Callable[[str], None], device: str
) -> Corpora:
    """The corpora with the teacher's rating on each training row."""
    tokenizer = load_tokenizer(stage.encoder)
    network = fit(corpora, stage, tokenizer, checkpoints, report, device)
    teacher_id = sha256(network.state_dict()["heads.affect.weight"].numpy().tobytes())[:16]
    saved = checkpoints / f"{teacher_id}-ratings.json"
    ratings = json.loads(saved.read_text(encoding="utf-8")) if saved.exists() else {}
    texts = dict.fromkeys(row.text for row in corpora.rows if row.split == "train")
    if unrated := [text for text in texts if text not in ratings]:
        with tempfile.TemporaryDirectory() as folder:  # as int8 it reads twice as fast
            export(network, typical_ids(corpora, stage, tokenizer), Path(folder, "teacher.onnx"))
            session = one_thread_session(Path(folder, "teacher.onnx"))
        for start in range(0, len(unrated), _TEXTS_BETWEEN_CHECKPOINTS):
            report(f"The teacher has {len(unrated) - start:,} texts left to rate")
            some = unrated[start : start + _TEXTS_BETWEEN_CHECKPOINTS]
            ids = token_ids(tokenizer, some, _MOST_TOKENS)
            ratings.update(zip(some, rate(session, ids), strict=True))
            saved.with_suffix(".partial").write_text(json.dumps(ratings), encoding="utf-8")
            saved.with_suffix(".partial").replace(saved)
    rows = [
        replace(row, taught=tuple(ratings[row.text])) if row.split == "train" else row
        for row in corpora.rows
    ]
    return replace(corpora, rows=rows)


def rate(session: onnxruntime.InferenceSession, ids: list[list[int]]) -> list[list[float]]:
    ratings = np.zeros((len(ids), 2 + len(EMPATHETIC_LABELS)))

    def run(batch: list[int]) -> None:
        inputs = {"input_ids": [ids[row] for row in batch]}
        ratings[batch] = np.hstack(session.run(["affect", "empathetic"], inputs))

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(run, equal_length_batches(ids, _BATCH_TOKENS)))
    return list(ratings.round(3).tolist())
