"""Measure a model on the test splits, beside VADER alone and its classifier alone."""

import math

import numpy as np
from sklearn.metrics import f1_score

from kernle_nlp.detection import lexicon
from kernle_nlp.detection.classifier import Floats
from kernle_nlp.detection.loading import LoadedModel
from kernle_nlp.detection.manifest import Manifest
from kernle_nlp.training.corpora import EMPATHETIC_LABELS, Corpora
from kernle_nlp.training.metrics import calibration_error, composite_r, pearson
from kernle_nlp.training.scoring import Scored, agreement, score

_Figures = dict[str, dict[str, float]]


def evaluate(model: LoadedModel, corpora: Corpora) -> dict[str, dict[str, float | None]]:
    """Each measure's figure by "pipeline", "classifier" and "vader"; None where there is none."""
    goemotions = score(model.pipeline, corpora, "goemotions", "test")
    figures: _Figures = {}
    if model.manifest:
        empathetic = score(model.pipeline, corpora, "empathetic", "test")
        figures |= _label_figures(goemotions, empathetic, model.manifest)
    for corpus, title in (("emobank", "EmoBank"), ("diaries", "Diaries")):
        scored = score(model.pipeline, corpora, corpus, "test")
        figures |= _rating_figures(scored, title, has_heads=model.manifest is not None)
    figures |= _confidence_figures(goemotions)
    return {
        measure: {
            system: None if math.isnan(value := found.get(system, math.nan)) else round(value, 3)
            for system in ("pipeline", "classifier", "vader")
        }
        for measure, found in figures.items()
    }


def _label_figures(goemotions: Scored, empathetic: Scored, manifest: Manifest) -> _Figures:
    """Fusion leaves labels alone, so here the pipeline's figures are the classifier's."""
    width = len(manifest.goemotions_labels)
    found = goemotions.signals.benchmark[:, :width] >= manifest.goemotions_thresholds
    truth = goemotions.has_label(manifest.goemotions_labels)
    f1 = float(f1_score(truth, found, average="macro", zero_division=0))
    guesses = empathetic.signals.benchmark[:, width:].argmax(axis=1)
    accuracy = float((empathetic.has_label(list(EMPATHETIC_LABELS)).argmax(1) == guesses).mean())
    return {
        "GoEmotions macro-F1": {"pipeline": f1, "classifier": f1},
        "EmpatheticDialogues accuracy": {"pipeline": accuracy, "classifier": accuracy},
    }


def _rating_figures(scored: Scored, title: str, has_heads: bool) -> _Figures:
    writers = [row.writer for row in scored.rows]
    compound = np.array([lexicon.compound(row.text) for row in scored.rows])
    figures = {}
    for dimension, vader in (("valence", compound), ("arousal", np.abs(compound))):
        rated = scored.rated(dimension)
        systems: dict[str, Floats] = {
            "pipeline": np.array([getattr(emotion, dimension) for emotion in scored.emotions]),
            "classifier": getattr(scored.signals, dimension)[:, 0 if has_heads else 1],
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
