"""Fit the weights and thresholds of fusion on development data, with the quantised model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, precision_score

from kernle_nlp.core.taxonomy import TAGS, tags_of
from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import Floats
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import Calibration, Manifest
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.detection.topic_reader import TopicNetwork
from kernle_nlp.training.augmenting import is_filler
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.scoring import Scored, agreement, english_answers, score, score_rows
from kernle_nlp.training.subject_figures import questions, read_marked, term_f1

# The least weights of heads, mapped tags and VADER or emphasis. The development sets resemble the
# training sets, so a free fit trusts the heads more than unfamiliar text warrants, and EmoBank has
# too few emphatic posts to show what emphasis is worth.
_LEAST_WEIGHTS = {"valence": (0.0, 0.0, 0.05), "arousal": (0.0, 0.0, 0.08)}
# VADER reads only English, and a translation should get the same answer.
_LEAST_MULTILINGUAL_WEIGHTS = {"valence": (0.0, 0.0, 0.0), "arousal": (0.0, 0.0, 0.08)}
_LEAST_ASPECT_TAG_THRESHOLD = 0.18  # below it, most aspects get three tags
_MOST_FACTS_TAGGED = 0.1
_PAIRS = ("real", "codebook", "pairs", "points")
_LEAST_PRECISION = 0.83  # a quotation about something else costs more than a missed one
_LEAST_MULTILINGUAL_PRECISION = 0.66  # at the English one, it would miss half of the mentions
_THRESHOLDS = np.arange(0.1, 0.8, 0.02).round(2)


def calibrate(
    manifest: Manifest, folder: Path, corpora: Corpora, english: Pipeline | None = None
) -> Manifest:
    """A multilingual model is fitted to the answers of `english`, so that both share one scale."""
    pipeline = load_model(folder).pipeline
    goemotions, emobank, *own = (
        score(pipeline, corpora, corpus, "dev")
        for corpus in ("goemotions", "emobank", "examples", "everyday", "kinds", "remarks")
    )
    rated, tagged, least = [emobank, *own], [goemotions, *own], _LEAST_WEIGHTS
    if english:
        posts = [score(pipeline, corpora, corpus, "dev") for corpus in ("posts", "comments")]
        translated = score_rows(pipeline, corpora.select("emoita", "dev"))
        rated = [_as_in_english(scored, english) for scored in (*rated, translated) if scored]
        rated, tagged, least = rated + posts, tagged + posts, _LEAST_MULTILINGUAL_WEIGHTS
    valence, _ = _fuse(rated, "valence", least["valence"], intercept=False)
    arousal, bias = _fuse(rated, "arousal", least["arousal"], intercept=True)
    threshold = _tag_threshold(tagged)
    calibration = replace(
        manifest.calibration,
        valence_weights=valence,
        arousal_weights=arousal,
        arousal_bias=bias,
        tag_threshold=threshold,
        confidence_weights=_confidence_weights(tagged, threshold),
    )
    calibration = _with_aspect_thresholds(calibration, pipeline, corpora)
    calibration = _with_mention_weights(calibration, TopicNetwork(folder), corpora, bool(english))
    given = goemotions.has_label(manifest.goemotions_labels)
    columns = zip(goemotions.own_labels(folder).T, given.T, strict=True)
    thresholds = [_label_threshold(*pair) for pair in columns]
    return replace(manifest, calibration=calibration, goemotions_thresholds=thresholds)


def _as_in_english(scored: Scored, english: Pipeline) -> Scored:
    answers = zip(scored.rows, english_answers(english, scored.rows), strict=True)
    rows = [replace(row, valence=told.valence, arousal=told.arousal) for row, told in answers]
    return replace(scored, rows=rows)


def _with_aspect_thresholds(
    calibration: Calibration, pipeline: Pipeline, corpora: Corpora
) -> Calibration:
    reviews, own = (read_marked(pipeline, corpora.select(c, "dev")) for c in ("mams", "aspects"))
    # Missing what a feeling is about costs more than naming one thing too many, so ties go low.
    term_threshold = max(
        _THRESHOLDS[::2], key=lambda least: term_f1(reviews, least) + term_f1(own, least)
    )
    marks = [(text.tokens, *marked) for text in own for marked in text.marks]
    scores = [tokens.scores[tokens.within(*span)].mean(axis=0) for tokens, span, _ in marks]
    given = [np.isin(TAGS, mark.tags or ()) for *_, mark in marks]
    best = _label_threshold(np.ravel(scores), np.ravel(given))
    return replace(
        calibration,
        term_threshold=float(term_threshold),
        aspect_tag_threshold=max(best, _LEAST_ASPECT_TAG_THRESHOLD),
    )


def _with_mention_weights(
    calibration: Calibration, network: TopicNetwork, corpora: Corpora, multilingual: bool
) -> Calibration:
    names = (*_PAIRS, "post-pairs") if multilingual else _PAIRS
    wanted = _LEAST_MULTILINGUAL_PRECISION if multilingual else _LEAST_PRECISION
    sets = [
        (
            np.vstack(network.outputs(questions(rows)))[:, :1],
            [bool(topic.mark) for row in rows for topic in row.topics],
        )
        for name in names
        if (rows := corpora.select(name, "dev"))
    ]
    fitted = LogisticRegression().fit(*map(np.concatenate, zip(*sets, strict=True)))
    chances = [(fitted.predict_proba(logits)[:, 1], given) for logits, given in sets]

    def worst_precision(threshold: float) -> float:
        each = (precision_score(given, p >= threshold, zero_division=1) for p, given in chances)
        return float(min(each))

    precise = (least for least in _THRESHOLDS if worst_precision(least) >= wanted)
    return replace(
        calibration,
        mention_weights=_rounded(np.append(fitted.coef_, fitted.intercept_)),
        mention_threshold=float(next(precise, _THRESHOLDS[-1])),
    )


def _fuse(
    sets: list[Scored], dimension: str, least: tuple[float, ...], intercept: bool
) -> tuple[tuple[float, ...], float]:
    """Least squares, with every weight at or above its least and every set counting equally."""
    sources = np.vstack([getattr(scored.signals, dimension) for scored in sets])
    rated = np.concatenate([scored.rated(dimension) for scored in sets])
    weights = np.concatenate([np.full(len(s.rows), 1 / len(s.rows)) for s in sets])
    fitted = LinearRegression(positive=True, fit_intercept=intercept)
    fitted.fit(sources, rated - sources @ least, weights)
    return _rounded(fitted.coef_ + least), round(float(fitted.intercept_), 4)


def _tag_threshold(sets: list[Scored]) -> float:
    truths = [np.array([np.isin(TAGS, tags_of(row.labels)) for row in s.rows]) for s in sets]

    def summed_f1(threshold: float) -> float:
        return sum(
            float(f1_score(truth, s.signals.scores >= threshold, average="micro", zero_division=0))
            for truth, s in zip(truths, sets, strict=True)
        )

    flat = [
        scores.max()
        for s in sets
        for row, scores in zip(s.rows, s.signals.scores, strict=True)
        if is_filler(row)
    ]
    least = min(np.quantile(flat, 1 - _MOST_FACTS_TAGGED), _THRESHOLDS[-1])
    return float(max(_THRESHOLDS[least <= _THRESHOLDS], key=summed_f1))


def _label_threshold(scores: Floats, truth: Floats) -> float:
    """The best threshold by a smoothed F1 curve: a rare label's raw curve peaks by chance."""
    found = scores >= _THRESHOLDS[:, None]
    curve = 2 * (found * truth).sum(axis=1) / (found.sum(axis=1) + truth.sum()).clip(1)
    nearness = np.exp(-0.5 * ((_THRESHOLDS[:, None] - _THRESHOLDS) / 0.06) ** 2)
    return float(_THRESHOLDS[np.argmax(nearness @ curve / nearness.sum(axis=1))])


def _confidence_weights(sets: list[Scored], threshold: float) -> tuple[float, ...]:
    scores = np.vstack([scored.signals.scores for scored in sets])
    rows = [row for scored in sets for row in scored.rows]
    right = agreement(rows, fusion.chosen_tags(scores, threshold))
    features = fusion.confidence_features(scores, threshold)
    return _rounded(LogisticRegression(fit_intercept=False).fit(features, right).coef_[0])


def _rounded(values: Floats) -> tuple[float, ...]:
    return tuple(values.round(4).tolist())
