"""Why a text got its emotion: by passage, by source and by word."""

from dataclasses import dataclass

import numpy as np

from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import Floats
from kernle_nlp.detection.passages import Passage
from kernle_nlp.detection.pipeline import Pipeline

# Each word costs one more run of its passage, so only the weightiest passages are probed.
_PASSAGES_PROBED = 3
_MOST_WORDS = 8
_SMALLEST_EFFECT = 0.02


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


def explain(text: str, pipeline: Pipeline) -> Explanation:
    reading = pipeline.read([text])
    [passages], signals, pooled = reading.passages, reading.signals, reading.pooled()
    if signals is None or pooled is None:
        return Explanation([], {}, {}, [])
    shares = fusion.passage_shares(signals, [len(passages)])
    scores = [
        PassageScore(passage.text, round(share, 3), emotion.valence, emotion.arousal, emotion.tags)
        for passage, share, emotion in zip(
            passages, shares.tolist(), pipeline.fuse(signals), strict=True
        )
    ]
    effects = [
        (shares[index] * (abs(effect.valence) + abs(effect.arousal)), effect)
        for index in np.argsort(-shares)[:_PASSAGES_PROBED]
        for effect in _word_effects(passages[index], scores[index], pipeline)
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
    return Explanation(scores, valence, arousal, [effect for _, effect in effects[:_MOST_WORDS]])


def _named(sources: tuple[str, ...], values: Floats) -> dict[str, float]:
    return dict(zip(sources, (values.round(3) + 0.0).tolist(), strict=True))


def _word_effects(passage: Passage, whole: PassageScore, pipeline: Pipeline) -> list[WordEffect]:
    words = passage.text.split()
    without = [" ".join(words[:index] + words[index + 1 :]) for index in range(len(words))]
    return [
        WordEffect(
            word.strip('.,;:"()') or word,
            round(whole.valence - emotion.valence, 3),
            round(whole.arousal - emotion.arousal, 3),
        )
        for word, emotion in zip(words, pipeline.emotions(pipeline.read(without)), strict=True)
    ]
