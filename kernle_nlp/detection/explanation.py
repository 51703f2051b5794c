"""Why a text got its emotion: by passage, by source and by word."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import cast

import numpy as np

from kernle_nlp.core.emotion import Aspect
from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import AspectClassifier, Floats
from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.text.passages import Passage
from kernle_nlp.text.words import UNSPACED

# Each word costs one more run of its passage, so only the weightiest passages are probed.
_PASSAGES_PROBED = 3
_MOST_WORDS = 8
_SMALLEST_EFFECT = 0.02
_UNSPACED = f"[{UNSPACED}]"


@dataclass(frozen=True)
class PassageScore:
    text: str
    share: float
    valence: float
    arousal: float
    tags: list[str]


@dataclass(frozen=True)
class WordEffect:
    """How much higher the word's passage scores with it than without it."""

    word: str
    valence: float
    arousal: float


@dataclass(frozen=True)
class Explanation:
    """The sources' contributions add up to the valence and the arousal, before clipping."""

    passages: list[PassageScore]
    valence_from: dict[str, float]
    arousal_from: dict[str, float]
    words: list[WordEffect]
    aspects: list[Aspect] = field(default_factory=list)  # none from a model that has none

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import explanation_html

        return explanation_html(self)


def explain(text: str, pipeline: Pipeline, language: str) -> Explanation:
    reading = pipeline.read([text], language)
    [passages], signals, pooled = reading.passages, reading.signals, reading.pooled()
    if signals is None or pooled is None:
        return Explanation([], {}, {}, [])
    shares = fusion.passage_shares(signals, [len(passages)], pipeline.calibration)
    scores = [
        PassageScore(passage.text, round(share, 3), emotion.valence, emotion.arousal, emotion.tags)
        for passage, share, emotion in zip(
            passages, shares.tolist(), pipeline.fuse(signals), strict=True
        )
    ]
    effects = [
        (shares[index] * (abs(effect.valence) + abs(effect.arousal)), effect)
        for index in np.argsort(-shares)[:_PASSAGES_PROBED]
        for effect in _word_effects(passages[index], scores[index], pipeline, language)
        if max(abs(effect.valence), abs(effect.arousal)) >= _SMALLEST_EFFECT
    ]
    effects.sort(key=lambda pair: -pair[0])
    weights = pipeline.calibration
    valence = _named(fusion.VALENCE_SOURCES, pooled.valence[0] * weights.valence_weights)
    arousal = _named(fusion.AROUSAL_SOURCES, pooled.arousal[0] * weights.arousal_weights)
    arousal["base"] = round(weights.arousal_bias, 3)
    if pipeline.user_heads:
        [tuned], untuned = pipeline.fuse(pooled), fusion.fuse(pooled, weights)
        valence["tuning"] = round(tuned.valence - float(untuned.valence[0]), 3) + 0.0
        arousal["tuning"] = round(tuned.arousal - float(untuned.arousal[0]), 3) + 0.0
    words = [effect for _, effect in effects[:_MOST_WORDS]]
    tokens = pipeline.token_feelings([text], language) if pipeline.has_aspects else ()
    aspects = [aspect for each in tokens for aspect in each.aspects()]
    return Explanation(scores, valence, arousal, words, aspects)


def _named(sources: tuple[str, ...], values: Floats) -> dict[str, float]:
    return dict(zip(sources, (values.round(3) + 0.0).tolist(), strict=True))


def _word_effects(
    passage: Passage, whole: PassageScore, pipeline: Pipeline, language: str
) -> list[WordEffect]:
    text, spans = passage.text, _word_spans(passage.text, pipeline)
    without = pipeline.read([text[:start] + text[end:] for start, end in spans], language)
    return [
        WordEffect(
            text[start:end].strip('.,;:"()') or text[start:end],
            round(whole.valence - emotion.valence, 3),
            round(whole.arousal - emotion.arousal, 3),
        )
        for (start, end), emotion in zip(spans, pipeline.emotions(without), strict=True)
    ]


def _word_spans(text: str, pipeline: Pipeline) -> list[tuple[int, int]]:
    """In a script without spaces, the model's tokens stand in for words."""
    cuts = {0, len(text), *(at for space in re.finditer(" ", text) for at in space.span())}
    if pipeline.has_aspects:
        tokens = cast(AspectClassifier, pipeline.classifier).token_spans(text)
        cuts.update(*(span for span in tokens if re.search(_UNSPACED, text[slice(*span)])))
    return [(start, end) for start, end in pairwise(sorted(cuts)) if text[start:end].strip()]
