"""Measure a model on the test splits, beside its parts and beside VADER alone."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

from kernle_nlp.detection import fusion, lexicon
from kernle_nlp.detection.loading import LoadedModel
from kernle_nlp.detection.manifest import Manifest
from kernle_nlp.taxonomy import TAGS, tags_of
from kernle_nlp.training.corpora import BRIGHTER_LABELS, EMPATHETIC_LABELS, Corpora
from kernle_nlp.training.metrics import calibration_error, composite_r, pearson
from kernle_nlp.training.scoring import Scored, agreement, score
from kernle_nlp.training.swaps import swap_figures

_SYSTEMS = ("pipeline", "with_tags", "classifier", "vader")

_Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Evaluation:
    """Its fields are the manifest's. A figure is None where a system has no such answer."""

    figures: dict[str, dict[str, float | None]]
    tag_figures: dict[str, dict[str, Any]]
    swaps: dict[str, dict[str, Any]]


def evaluate(model: LoadedModel, corpora: Corpora) -> Evaluation:
    def test(corpus: str) -> Scored:
        return score(model.pipeline, corpora, corpus, "test")

    goemotions, empathetic = test("goemotions"), test("empathetic")
    figures: _Figures = {}
    if model.manifest:
        labelled = goemotions, empathetic, test("brighter")
        figures |= _label_figures(*labelled, model.manifest, Path(model.source))
    figures |= _rating_figures(test("emobank"), "EmoBank", model)
    figures |= _rating_figures(test("diaries"), "Diaries", model)
    figures |= _confidence_figures(goemotions)
    rounded = {
        measure: {
            system: None if math.isnan(value := found.get(system, math.nan)) else round(value, 3)
            for system in _SYSTEMS
        }
        for measure, found in figures.items()
    }
    tagged = {
        "GoEmotions": [goemotions],
        "EmpatheticDialogues": [empathetic],
        "Our examples": [test("examples"), test("everyday")],
    }
    return Evaluation(rounded, _tag_figures(tagged), swap_figures(model.pipeline))


def _label_figures(
    goemotions: Scored, empathetic: Scored, brighter: Scored, manifest: Manifest, folder: Path
) -> _Figures:
    """Fusion leaves labels alone, so here the pipeline's figures are the classifier's."""

    def macro_f1(scored: Scored, labels: tuple[str, ...], thresholds: list[float]) -> float:
        found = scored.own_labels(folder) >= thresholds
        return float(f1_score(scored.has_label(labels), found, average="macro", zero_division=0))

    guesses = empathetic.own_labels(folder).argmax(axis=1)
    figures = {
        "GoEmotions macro-F1": macro_f1(
            goemotions, tuple(manifest.goemotions_labels), manifest.goemotions_thresholds
        ),
        "EmpatheticDialogues accuracy": float(
            (empathetic.has_label(EMPATHETIC_LABELS).argmax(axis=1) == guesses).mean()
        ),
        "BRIGHTER macro-F1": macro_f1(brighter, BRIGHTER_LABELS, manifest.brighter_thresholds),
    }
    return {name: {"pipeline": value, "classifier": value} for name, value in figures.items()}


def _rating_figures(scored: Scored, title: str, model: LoadedModel) -> _Figures:
    writers = [row.writer for row in scored.rows]
    compound = np.array([lexicon.compound(row.text) for row in scored.rows])
    weights = model.pipeline.calibration
    without_surface = fusion.fuse(
        scored.signals,
        replace(
            weights,
            valence_weights=(*weights.valence_weights[:2], 0),
            arousal_weights=(*weights.arousal_weights[:2], 0),
        ),
    )
    figures = {}
    for dimension, vader in (("valence", compound), ("arousal", np.abs(compound))):
        rated = scored.rated(dimension)
        systems = {
            "pipeline": np.array([getattr(emotion, dimension) for emotion in scored.emotions]),
            "with_tags": getattr(without_surface, dimension),
            "classifier": getattr(scored.signals, dimension)[:, 0 if model.manifest else 1],
            "vader": vader,
        }
        figures[f"{title} {dimension}, {'composite r' if any(writers) else 'r'}"] = {
            system: composite_r(found, rated, writers) if any(writers) else pearson(found, rated)
            for system, found in systems.items()
        }
    return figures


def _confidence_figures(scored: Scored) -> _Figures:
    right = agreement(scored.rows, [emotion.tags for emotion in scored.emotions])
    top = scored.signals.scores.max(axis=1)
    systems = {
        "pipeline": np.array([emotion.confidence for emotion in scored.emotions]),
        "classifier": np.where([bool(emotion.tags) for emotion in scored.emotions], top, 1 - top),
    }
    return {
        "GoEmotions first tag agrees": dict.fromkeys(systems, float(right.mean())),
        "Confidence calibration error": {
            system: calibration_error(found, right) for system, found in systems.items()
        },
        "Confidence Brier score": {
            system: float(((found - right) ** 2).mean()) for system, found in systems.items()
        },
        "Brier score of the best constant": dict.fromkeys(systems, float(right.var())),
    }


def _tag_figures(sources: dict[str, list[Scored]]) -> dict[str, dict[str, Any]]:
    """Each tag is judged by the first source whose labels have it."""
    figures: dict[str, dict[str, Any]] = {}
    for title, sets in sources.items():
        given = [np.isin(TAGS, tags_of(row.labels)) for scored in sets for row in scored.rows]
        found = [np.isin(TAGS, emotion.tags) for scored in sets for emotion in scored.emotions]
        measures = precision_recall_fscore_support(given, found, zero_division=0)
        for tag, precision, recall, _, rows in zip(TAGS, *measures, strict=True):
            if rows and tag not in figures:
                figures[tag] = {
                    "precision": round(float(precision), 2),
                    "recall": round(float(recall), 2),
                    "rows": int(rows),
                    "corpus": title,
                }
    return {tag: figures[tag] for tag in TAGS if tag in figures}
