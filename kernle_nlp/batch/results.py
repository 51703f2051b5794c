"""What a job keeps of an emotion, in the form that goes into its journal and across a cluster."""

import json
from collections.abc import Callable, Iterable, Iterator

from kernle_nlp.affect import Emotion

# Like `Detector.detect_many`: lazy, in order, with None for a blank text.
Scorer = Callable[[Iterable[str]], Iterator[Emotion | None]]


def encode(emotion: Emotion | None) -> bytes:
    """One line, without its end. No output has the scores of all tags, so they are left out."""
    if emotion is None:
        return b"null"
    fields = emotion.valence, emotion.arousal, emotion.tags, emotion.confidence, emotion.language
    return json.dumps(fields).encode()


def decode(line: bytes) -> Emotion | None:
    if (fields := json.loads(line.decode())) is None:
        return None
    valence, arousal, tags, confidence, language = fields
    return Emotion(valence, arousal, tags, confidence, language=language)
