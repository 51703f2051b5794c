"""Give memories their emotion. What the user gave is completed, never overwritten."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kernle_nlp import checks
from kernle_nlp.affect import MAX_TEXT_LENGTH, Emotion
from kernle_nlp.records import EMOTION_PARTS, EXPERIENCES, Memory, StoredEmotion
from kernle_nlp.stack.stack import Stack
from kernle_nlp.store import memories

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector

_REDETECT_BATCH = 1000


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


def with_emotion(stack: Stack, memory: Memory) -> Memory:
    if not lacks_emotion(memory):
        return memory
    return _completed(memory, stack.detector.detect(_felt_text(memory)), stack.detector)


def with_emotions(stack: Stack, batch: list[Memory]) -> list[Memory]:
    """The same for many, on every core."""
    wanted = [index for index, memory in enumerate(batch) if lacks_emotion(memory)]
    done = list(batch)
    if wanted:
        found = stack.detector.detect_many(_felt_text(batch[index]) for index in wanted)
        with stack.progress("Detecting", len(wanted)) as advance:
            for index, emotion in zip(wanted, found, strict=True):
                done[index] = _completed(batch[index], emotion, stack.detector)
                advance(1)
    return done


def correct(stack: Stack, id: str, given: StoredEmotion) -> bool:
    """Replace the parts that are given, and leave the others."""
    with stack.store.writing() as db:
        if memory := memories.by_prefix(db, id, (*EXPERIENCES, "narrative")):
            emotion = replace(
                memory.emotion,
                **{part: getattr(given, part) for part in given.given},
                given=[p for p in EMOTION_PARTS if p in (*memory.emotion.given, *given.given)],
            )
            if "tags" in emotion.given:
                emotion = replace(emotion, confidence=None)
            if len(emotion.given) == len(EMOTION_PARTS):
                emotion = replace(emotion, model=None)
            memories.save(db, replace(memory, emotion=emotion, updated_at=stack.now()))
    return memory is not None


def redetect(stack: Stack) -> int:
    """Rescore what another model detected, a batch at a time, so that a rerun carries on."""
    count, after, model = 0, "", stack.detector.model_id
    while True:
        with stack.store.reading() as db:
            stale = memories.detected_by_another(db, model, after, _REDETECT_BATCH)
        if not stale:
            return count
        rescored = with_emotions(stack, stale)
        with stack.store.writing() as db:
            for old, new in zip(stale, rescored, strict=True):
                if memories.by_id(db, old.id) == old:  # else someone changed it meanwhile
                    memories.save(db, new)
                    count += 1
        after = stale[-1].id


def _felt_text(memory: Memory) -> str:
    """An objective and an outcome may each be as long as the detector's limit."""
    text, half = memory.account, MAX_TEXT_LENGTH // 2
    return text if len(text) <= MAX_TEXT_LENGTH else text[:half] + text[-half:]


def _completed(memory: Memory, detected: Emotion | None, detector: "Detector") -> Memory:
    if detected is None:
        return memory
    given = memory.emotion.given
    # A guess at a language that the model can't read is not kept, so no mean can include it.
    found = detected if detected.understood else StoredEmotion()
    emotion = replace(
        memory.emotion,
        **{part: getattr(found, part) for part in EMOTION_PARTS if part not in given},
        confidence=None if "tags" in given else found.confidence,
        model=detector.router.id_for(detected.language),
        language=detected.language,
        understood=detected.understood,
    )
    return replace(memory, emotion=emotion)
