"""Run labelled rows through a pipeline, and line the results up with the labels."""

from dataclasses import dataclass

import numpy as np

from kernle_nlp.affect import Emotion
from kernle_nlp.detection.classifier import Floats
from kernle_nlp.detection.fusion import Signals
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.errors import KernleError
from kernle_nlp.taxonomy import tags_of
from kernle_nlp.training.corpora import Corpora, Row, Split


@dataclass(frozen=True)
class Scored:
    rows: list[Row]
    signals: Signals
    emotions: list[Emotion]

    def rated(self, dimension: str) -> Floats:
        return np.array([getattr(row, dimension) for row in self.rows], float)

    def has_label(self, labels: list[str]) -> Floats:
        return np.array([[label in row.labels for label in labels] for row in self.rows], float)


def score(pipeline: Pipeline, corpora: Corpora, corpus: str, split: Split) -> Scored:
    """Rows with nothing left after cleaning, such as a bare URL, are left out."""
    rows = corpora.select(corpus, split)
    readings = list(pipeline.read_many(row.text for row in rows))
    pooled = [vars(signals).values() for reading in readings if (signals := reading.pooled())]
    if not pooled:
        raise KernleError(f"{corpus} has no {split} rows; give the whole corpus")
    results = [
        result
        for reading in readings
        for result in zip(reading.passages, pipeline.emotions(reading), strict=True)
    ]
    return Scored(
        [row for row, (passages, _) in zip(rows, results, strict=True) if passages],
        Signals(*(np.concatenate(part) for part in zip(*pooled, strict=True))),
        [emotion for passages, emotion in results if passages],
    )


def agreement(rows: list[Row], tags: list[list[str]]) -> Floats:
    """1 where the first tag, or the absence of tags, is one that the row's raters gave."""

    def agrees(row: Row, found: list[str]) -> bool:
        given = tags_of(row.labels)
        return found[0] in given if found else not given or "neutral" in row.labels

    return np.array([agrees(*pair) for pair in zip(rows, tags, strict=True)], float)
