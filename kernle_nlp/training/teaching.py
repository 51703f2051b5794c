"""Let larger or earlier models label the text that a student will be trained on."""

import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime

from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.manifest import WEIGHTS_FILE
from kernle_nlp.detection.onnx_classifier import one_thread_session
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.resources import usable_cores
from kernle_nlp.text.passages import equal_length_batches
from kernle_nlp.training.download import sha256
from kernle_nlp.training.export import emotion_graph, write_models
from kernle_nlp.training.fitting import fit, typical_tokens
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.rows import Corpora, Row
from kernle_nlp.training.scoring import english_answers
from kernle_nlp.training.tokenizing import load_vocabulary

_TEXTS_BETWEEN_CHECKPOINTS = 10_000
_MOST_TOKENS = 96
_BATCH_TOKENS = 384
# The teacher rates what people did not, and these too, to even out their few raters.
_RATED_BY_TEACHER = ("emobank", "emoita")


def _english(row: Row) -> str:
    return row.english or row.text


def _needs_teaching(row: Row, student: Stage) -> bool:
    if row.split != "train" or row.corpus not in student.passes or row.teaches_subjects:
        return False
    if student.taught is None:
        return row.valence is None or row.corpus in _RATED_BY_TEACHER
    return row.corpus in student.taught


def taught(
    corpora: Corpora,
    stage: Stage,
    student: Stage,
    checkpoints: Path,
    report: Callable[[str], None],
    device: str,
) -> Corpora:
    """Train the teacher, and give its rating to each row of the student's that needs one."""
    vocabulary = load_vocabulary(stage.encoder)
    network = fit(corpora, stage, vocabulary, checkpoints, report, device)
    teacher_id = sha256(network.state_dict()["heads.affect.weight"].numpy().tobytes())[:16]
    saved = checkpoints / f"{teacher_id}-ratings.json"
    ratings = json.loads(saved.read_text(encoding="utf-8")) if saved.exists() else {}
    texts = dict.fromkeys(_english(row) for row in corpora.rows if _needs_teaching(row, student))
    if unrated := [text for text in texts if text not in ratings]:
        with tempfile.TemporaryDirectory() as folder:  # as int8 it reads twice as fast
            samples = typical_tokens(corpora, stage, vocabulary)
            write_models(emotion_graph(network, samples), Path(folder))
            session = one_thread_session(Path(folder, WEIGHTS_FILE))
        for start in range(0, len(unrated), _TEXTS_BETWEEN_CHECKPOINTS):
            report(f"The teacher has {len(unrated) - start:,} texts left to rate")
            some = unrated[start : start + _TEXTS_BETWEEN_CHECKPOINTS]
            ids = [found.ids for found in vocabulary.tokens(some, _MOST_TOKENS)]
            ratings.update(zip(some, rate(session, ids), strict=True))
            saved.with_suffix(".partial").write_text(json.dumps(ratings), encoding="utf-8")
            saved.with_suffix(".partial").replace(saved)
    rows = [
        replace(row, taught=tuple(ratings[_english(row)])) if _needs_teaching(row, student) else row
        for row in corpora.rows
    ]
    return replace(corpora, rows=rows)


def rate(session: onnxruntime.InferenceSession, ids: list[list[int]]) -> list[list[float]]:
    ratings = np.zeros((len(ids), 2))

    def run(batch: list[int]) -> None:
        [ratings[batch]] = session.run(["affect"], {"input_ids": [ids[row] for row in batch]})

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(run, equal_length_batches(ids, _BATCH_TOKENS)))
    return list(ratings.round(3).tolist())


def taught_in_english(corpora: Corpora, english: Pipeline, student: Stage) -> Corpora:
    """Give each row the English model's answer for its English, so that both share one scale.

    Where the teacher rated the row too, the two ratings are averaged.
    """
    wanting = [row for row in corpora.rows if _needs_teaching(row, student)]
    answers = iter(english_answers(english, wanting))

    def answered(row: Row) -> Row:
        emotion = next(answers)
        own = emotion.valence, emotion.arousal
        ratings = np.mean([own, row.taught or own], axis=0).round(3).tolist()
        return replace(
            row, taught=tuple(ratings), taught_tags=tuple(emotion.scores[tag] for tag in TAGS)
        )

    rows = [answered(row) if _needs_teaching(row, student) else row for row in corpora.rows]
    return replace(corpora, rows=rows)
