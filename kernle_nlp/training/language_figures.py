"""How well a multilingual model reads each of its languages."""

from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score

from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.training.metrics import calibration_error, pearson
from kernle_nlp.training.readers.languages import BRIGHTER_LABELS
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.scoring import Scored, agreement, english_answers, score_rows

LANGUAGE_MEASURES = ("valence_gap", "valence_r", "auc")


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
        each[language]["auc"] = mean_auc(scored)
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


def mean_auc(brighter: Scored) -> float:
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
