"""kernle 0.15's ways: the dicts that it returns, and the arguments that only it has a use for."""

from typing import Any

from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import Checkpoint, Drive, Memory, StoredEmotion
from kernle_nlp.psyche.anxiety import Assessment, actions, command_line, level_of

_TITLE_LENGTH, _LESSONS = 60, 2
_OF_A_BELIEF = {
    "times_reinforced": 0,
    "belief_scope": "world",
    "source_domain": None,
    "cross_domain_applications": None,
    "abstraction_level": "specific",
}

Shape = dict[str, Any]


class _DisplayedReport(dict[str, Any]):
    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import anxiety_html

        return anxiety_html(self)


def warn_if_unsupported(**given: object) -> None:
    """For each of kernle 0.15's arguments that would have done something there."""
    for name in (name for name, value in given.items() if value):
        effect = "is stored, but not checked" if name == "derived_from" else "has no effect"
        warn(f"{name} {effect} in kernle-nlp", 3)


def detection(found: Emotion) -> Shape:
    parts = "valence", "arousal", "tags", "confidence"
    return {name: getattr(found, name) for name in parts} | _if_unread(found)


def emotion_hit(memory: Memory) -> Shape:
    return {
        "id": memory.id,
        "kind": memory.kind,
        "objective": memory.text,
        "outcome_type": memory.subtype if memory.kind == "episode" else None,
        "outcome_description": memory.outcome,
        "emotional_valence": memory.emotion.valence,
        "emotional_arousal": memory.emotion.arousal,
        "emotional_tags": memory.emotion.tags,
        "created_at": memory.at.isoformat(),
    } | _if_unread(memory.emotion)


def _if_unread(emotion: Emotion | StoredEmotion) -> Shape:
    return {} if emotion.understood else {"language": emotion.language, "understood": False}


def raw(memory: Memory) -> Shape:
    return {
        "id": memory.id,
        "blob": memory.text,
        "captured_at": memory.at.isoformat(),
        "source": memory.subtype,
        "processed": not memory.active,
        "processed_into": memory.details.get("processed_into"),
        "content": memory.text,
        "timestamp": memory.at.isoformat(),
        "tags": memory.tags,
    }


def found(memory: Memory) -> Shape:
    own: dict[str, Shape] = {
        "episode": {"lessons": memory.lessons[:_LESSONS]},
        "note": {"type": memory.subtype, "tags": memory.tags},
        "belief": {"confidence": memory.confidence},
    }
    return {
        "id": memory.id,
        "type": memory.kind,
        "title": memory.text[:_TITLE_LENGTH],
        "content": memory.outcome or memory.text,
        "date": memory.at.date().isoformat(),
    } | own[memory.kind]


def loaded(memory: Memory) -> Shape:
    """As an item of working memory."""
    if memory.kind == "belief":
        return belief(memory)
    details, emotion = memory.details, memory.emotion
    own: dict[str, Shape] = {
        "narrative": {
            "narrative_type": memory.subtype,
            "content": memory.text,
            "key_themes": details.get("themes", []),
            "unresolved_tensions": details.get("tensions", []),
        },
        "episode": {
            "objective": memory.text,
            "outcome": memory.outcome,
            "outcome_type": memory.subtype,
            "lessons": memory.lessons[:_LESSONS],
            "tags": memory.tags,
        },
        "note": {
            "content": memory.text,
            "metadata": {"note_type": memory.subtype, "tags": memory.tags}
            | {"speaker": memory.speaker, "reason": details.get("reason")},
        },
    }
    return {
        "id": memory.id,
        **own[memory.kind],
        "speaker": memory.speaker,
        "pinned": memory.pinned,
        "created_at": memory.at.isoformat(),
        "emotion": {"valence": emotion.valence, "arousal": emotion.arousal, "tags": emotion.tags},
    }


def belief(memory: Memory) -> Shape:
    return {
        "id": memory.id,
        "statement": memory.text,
        "belief_type": memory.subtype,
        "confidence": memory.confidence,
    }


def belief_listing(beliefs: list[Memory]) -> list[Shape]:
    successors = {memory.supersedes: memory.id for memory in beliefs}
    return [
        {
            **belief(memory),
            "is_active": memory.active,
            "supersedes": memory.supersedes,
            "superseded_by": successors.get(memory.id),
            **{name: memory.details.get(name, unset) for name, unset in _OF_A_BELIEF.items()},
            "created_at": memory.at.isoformat(),
        }
        for memory in beliefs
    ]


def drive(record: Drive) -> Shape:
    return {
        "id": record.id,
        "drive_type": record.drive_type,
        "intensity": record.intensity,
        "last_satisfied_at": record.last_satisfied_at and record.last_satisfied_at.isoformat(),
        "focus_areas": record.focus_areas,
    }


def checkpoint(stack_id: str, record: Checkpoint) -> Shape:
    return {
        "timestamp": record.at.isoformat(),
        "stack_id": stack_id,
        "current_task": record.task,
        "pending": record.pending,
        "context": record.context,
    }


def report(stack_id: str, assessment: Assessment, detailed: bool) -> Shape:
    dimensions, level = assessment.dimensions, level_of(assessment.score)
    confidence = sum(w * dimensions[name].confidence for name, w in assessment.weights.items())
    recent, anxious = assessment.recent_memories, assessment.anxious_memories
    share = round(anxious / (recent or 1), 3)
    result = _DisplayedReport(
        overall_score=assessment.score,
        overall_level=level.name,
        overall_emoji=level.emoji,
        overall_confidence=round(confidence, 2),
        timestamp=assessment.at.isoformat(),
        stack_id=stack_id,
        dimensions={
            name: {
                "score": dimension.score,
                "confidence": dimension.confidence,
                "raw_value": dimension.raw_value,
                "detail": dimension.detail,
                "emoji": level_of(dimension.score).emoji,
                "advice": dimension.advice,
                "command": command_line(stack_id, dimension.method, dimension.arguments),
            }
            for name, dimension in dimensions.items()
        },
        expressed_anxiety={"memories": recent, "anxious": anxious, "share": share},
    )
    if detailed:
        result["recommendations"] = actions(stack_id, assessment, assessment.score)
        result["context_tokens"], result["context_limit"] = assessment.tokens, assessment.limit
    return result


def emergency(saved: Shape, identity_confidence: float) -> Shape:
    """A save that fails raises an error, so one that is reported has succeeded."""
    return {
        "checkpoint_saved": True,
        "episodes_consolidated": 0,
        "sync_attempted": False,
        "sync_success": False,
        "identity_synthesized": False,
        "errors": [],
        "timestamp": saved["timestamp"],
        "checkpoint": saved,
        "consolidation_result": None,
        "identity_confidence": identity_confidence,
        "success": True,
    }
