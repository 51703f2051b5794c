"""Give memories their emotion. What the user gave is completed, never overwritten."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import MAX_TEXT_LENGTH, Emotion
from kernle_nlp.core.records import EMOTION_PARTS, Memory, StoredEmotion
from kernle_nlp.memory.stack import Stack

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector

UNSTATED_OUTCOME = "completed"  # of an episode that was made from a capture


def given_emotion(
    valence: float | None = None, arousal: float | None = None, tags: Iterable[str] | None = None
) -> StoredEmotion:
    parts: dict[str, Any] = {}
    if valence is not None:
        parts["valence"] = checks.valence(valence)
    if arousal is not None:
        parts["arousal"] = checks.arousal(arousal)
    if tags is not None:
        parts["tags"] = checks.texts("the emotion tags", tags)
    return StoredEmotion(**parts, given=list(parts))


def lacks_emotion(memory: Memory) -> bool:
    return memory.kind != "belief" and len(memory.emotion.given) < len(EMOTION_PARTS)


def count_unread(batch: list[Memory]) -> int:
    return sum(not m.emotion.understood and m.emotion.valence is None for m in batch)


def with_emotion(stack: Stack, memory: Memory) -> Memory:
    if not lacks_emotion(memory):
        return memory
    detector = stack.detector
    return _completed(memory, _to_store(detector.detect(_text_to_score(memory)), detector))


def with_emotions(
    stack: Stack, batch: list[Memory], known: dict[str, StoredEmotion] | None = None
) -> list[Memory]:
    """The same for many, on every core. `known` keeps each text's result for a later call."""
    known = {} if known is None else known
    texts = [_text_to_score(memory) if lacks_emotion(memory) else None for memory in batch]
    if wanted := [text for text in dict.fromkeys(texts) if text and text not in known]:
        detector = stack.detector
        with stack.progress("Detecting", len(wanted)) as advance:
            for text, emotion in zip(wanted, detector.detect_many(wanted), strict=True):
                known[text] = _to_store(emotion, detector)
                advance(1)
    return [_completed(m, known[text]) if text else m for m, text in zip(batch, texts, strict=True)]


def overridden(emotion: StoredEmotion, given: StoredEmotion) -> StoredEmotion:
    """Replace the parts that are given, and leave the others."""
    parts = [part for part in EMOTION_PARTS if part in (*emotion.given, *given.given)]
    return replace(
        emotion,
        **{part: getattr(given, part) for part in given.given},
        given=parts,
        confidence=None if "tags" in parts else emotion.confidence,
        model=None if len(parts) == len(EMOTION_PARTS) else emotion.model,
    )


def _text_to_score(memory: Memory) -> str:
    """An objective and an outcome may each be as long as the detector's limit."""
    if capture := memory.details.get("capture"):
        outcome = "" if memory.outcome == UNSTATED_OUTCOME else memory.outcome
        memory = replace(memory, text=capture, outcome=outcome)
    text, half = memory.account, MAX_TEXT_LENGTH // 2
    return text if len(text) <= MAX_TEXT_LENGTH else text[:half] + text[-half:]


def _to_store(detected: Emotion | None, detector: "Detector") -> StoredEmotion:
    if detected is None:
        return StoredEmotion()
    model, language = detector.id_for(detected.language), detected.language
    if not detected.understood:  # the guess is not kept, so that no mean can include it
        return StoredEmotion(model=model, language=language, understood=False)
    return StoredEmotion(
        detected.valence, detected.arousal, detected.tags, detected.confidence, [], model, language
    )


def _completed(memory: Memory, detected: StoredEmotion) -> Memory:
    return replace(memory, emotion=overridden(detected, memory.emotion))
