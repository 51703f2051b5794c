"""Measure a model on the test splits, beside its parts and beside VADER alone."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

from kernle_nlp.core.taxonomy import TAGS, place_of, tags_of
from kernle_nlp.detection import fusion
from kernle_nlp.detection.loading import LoadedModel, load_model
from kernle_nlp.detection.manifest import TOPICS_FILE, Manifest
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.detection.topic_reader import TopicNetwork
from kernle_nlp.text import lexicon
from kernle_nlp.training.metrics import calibration_error, composite_r, pearson
from kernle_nlp.training.readers.english import EMPATHETIC_LABELS
from kernle_nlp.training.readers.languages import BRIGHTER_LABELS
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.scoring import Scored, agreement, english_answers, score, score_rows
from kernle_nlp.training.subject_figures import aspect_figures, polarity, topic_figures
from kernle_nlp.training.swaps import swap_figures

_SYSTEMS = ("pipeline", "with_tags", "classifier", "vader")

_Figures = dict[str, dict[str, float]]

LANGUAGE_MEASURES = ("valence_gap", "valence_r", "auc")


@dataclass(frozen=True)
class Evaluation:
    """Its fields are the manifest's. A figure is None where a system has no such answer."""

    figures: dict[str, dict[str, float | None]]
    tag_figures: dict[str, dict[str, Any]]
    swaps: dict[str, dict[str, Any]]
    language_figures: dict[str, dict[str, float | None]]


def evaluate(model: LoadedModel, corpora: Corpora) -> Evaluation:
    """A figure is left out if its corpus is not in the folder, or the model can't answer it."""

    def test(corpus: str) -> Scored:
        return score(model.pipeline, corpora, corpus, "test")

    goemotions, empathetic = test("goemotions"), test("empathetic")
    figures: _Figures = {}
    if model.manifest:
        figures |= _label_figures(goemotions, empathetic, model.manifest, Path(model.source))
    figures |= _tagging_figures(test("brighter"), test("plain-facts"))
    figures |= _rating_figures(test("emobank"), "EmoBank", model)
    figures |= _rating_figures(test("diaries"), "Diaries", model)
    whole = _other_domain_figures(model.pipeline, corpora)
    figures |= {measure: {"pipeline": value} for measure, value in whole.items()}
    figures |= _confidence_figures(goemotions)
    whole = aspect_figures(model.pipeline, corpora)
    if (Path(model.source) / TOPICS_FILE).exists():
        network = TopicNetwork(Path(model.source))
        whole |= topic_figures(network, corpora, len(model.pipeline.languages) > 1)
    by_language: dict[str, dict[str, float | None]] = {}
    if len(model.pipeline.languages) > 1:
        overall, by_language = language_figures(model.pipeline, load_model(None).pipeline, corpora)
        whole |= overall
    figures |= {measure: {"pipeline": value} for measure, value in whole.items()}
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
    return Evaluation(rounded, _tag_figures(tagged), swap_figures(model.pipeline), by_language)


def _label_figures(
    goemotions: Scored, empathetic: Scored, manifest: Manifest, folder: Path
) -> _Figures:
    """Fusion leaves labels alone, so here the pipeline's figures are the classifier's."""
    given = goemotions.has_label(manifest.goemotions_labels)
    found = goemotions.own_labels(folder) >= manifest.goemotions_thresholds
    guesses = empathetic.own_labels(folder).argmax(axis=1)
    figures = {
        "GoEmotions macro-F1": _macro_f1(given, found),
        "EmpatheticDialogues accuracy": float(
            (empathetic.has_label(EMPATHETIC_LABELS).argmax(axis=1) == guesses).mean()
        ),
    }
    return {name: {"pipeline": value, "classifier": value} for name, value in figures.items()}


def _macro_f1(given: ArrayLike, found: ArrayLike) -> float:
    return float(f1_score(given, found, average="macro", zero_division=0))


def _tagging_figures(brighter: Scored, facts: Scored) -> _Figures:
    labels = [label for label in BRIGHTER_LABELS if label != "disgust"]  # not asked in English
    found = [np.isin(labels, emotion.tags) for emotion in brighter.emotions]
    figures = {
        "BRIGHTER macro-F1": _macro_f1(brighter.has_label(labels), found),
        "BRIGHTER mean AUC": _mean_auc(brighter),
        "Plain facts with any tag": float(np.mean([bool(e.tags) for e in facts.emotions])),
    }
    return {name: {"pipeline": value, "classifier": value} for name, value in figures.items()}


def _other_domain_figures(pipeline: Pipeline, corpora: Corpora) -> dict[str, float]:
    figures = {}
    if journals := score_rows(pipeline, corpora.select("lemotif", "test")):
        ticked = [list(filter(None, map(place_of, row.labels))) for row in journals.rows]
        felt = [np.mean([place.valence for place in places] or 0) for places in ticked]
        figures["Lemotif valence, r"] = pearson(journals.found("valence"), felt)
        first_tags = [emotion.tags for emotion in journals.emotions]
        figures["Lemotif first tag agrees"] = float(agreement(journals.rows, first_tags).mean())
    if tricky := score_rows(pipeline, corpora.select("dynasent", "test")):
        figures["DynaSent valence, r"] = pearson(tricky.found("valence"), tricky.rated("valence"))
        given = tricky.has_label(["positive", "negative"]) @ [1, -1]
        figures["DynaSent accuracy"] = float((polarity(tricky.found("valence")) == given).mean())
    return figures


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
            "pipeline": scored.found(dimension),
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


def language_figures(
    pipeline: Pipeline, english: Pipeline, corpora: Corpora
) -> tuple[dict[str, float], dict[str, dict[str, float | None]]]:
    """The figures over all languages, and those of each. `english` is what translations match."""
    overall: dict[str, float] = {}
    each: dict[str, dict[str, float]] = defaultdict(dict)
    if italian := score_rows(pipeline, corpora.select("emoita", "test")):
        for name in ("valence", "arousal"):
            overall[f"EmoITA {name}, r"] = pearson(italian.found(name), italian.rated(name))
    for language, scored in _by_language(pipeline, corpora, "tatoeba").items():
        told = np.array([emotion.valence for emotion in english_answers(english, scored.rows)])
        each[language]["valence_gap"] = float(np.abs(scored.found("valence") - told).mean())
        each[language]["valence_r"] = pearson(scored.found("valence"), told)
    for language, scored in _by_language(pipeline, corpora, "brighter-languages").items():
        each[language]["auc"] = _mean_auc(scored)
    for title, measure in (
        ("Tatoeba gap in valence", "valence_gap"),
        ("BRIGHTER other languages, AUC", "auc"),
    ):
        if values := [figures[measure] for figures in each.values() if measure in figures]:
            overall[title] = float(np.mean(values))
    if korean := score_rows(pipeline, corpora.select("goemotions-ko", "test")[::4]):
        right = agreement(korean.rows, [emotion.tags for emotion in korean.emotions])
        overall["Korean calibration error"] = calibration_error(korean.found("confidence"), right)
    return overall, {
        language: {name: _rounded(each[language].get(name)) for name in LANGUAGE_MEASURES}
        for language in sorted(each)
    }


def _mean_auc(brighter: Scored) -> float:
    """Over the emotions that its raters were asked about, each by our tag of that name."""
    given, scores = brighter.has_label(BRIGHTER_LABELS), brighter.tag_scores(BRIGHTER_LABELS)
    asked = np.ptp(given, axis=0) > 0
    return float(roc_auc_score(given[:, asked], scores[:, asked]))


def _by_language(pipeline: Pipeline, corpora: Corpora, corpus: str) -> dict[str, Scored]:
    rows = defaultdict(list)
    for row in corpora.select(corpus, "test"):
        rows[row.language].append(row)
    return {code: scored for code in rows if (scored := score_rows(pipeline, rows[code]))}


def _rounded(value: float | None) -> float | None:
    return None if value is None or np.isnan(value) else round(value, 3)
