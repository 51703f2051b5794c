"""kernle 0.15's ways: the dicts that it returns, and the arguments that only it has a use for."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from kernle_nlp.core.emotion import Emotion
from kernle_nlp.core.errors import warn
from kernle_nlp.core.records import Checkpoint, Drive, Memory
from kernle_nlp.psyche.anxiety import Action, Assessment, actions, command_line, level_of

_TITLE_LENGTH = 60


class Detection(TypedDict):
    valence: float
    arousal: float
    tags: list[str]
    confidence: float
    language: NotRequired[str]  # these two only where no model reads the language
    understood: NotRequired[bool]


class EmotionHit(TypedDict):
    id: str
    kind: str
    objective: str
    outcome_type: str | None
    outcome_description: str
    emotional_valence: float | None
    emotional_arousal: float | None
    emotional_tags: list[str]
    created_at: str
    language: NotRequired[str | None]  # as in a Detection
    understood: NotRequired[bool]


class Raw(TypedDict):
    id: str
    blob: str
    captured_at: str
    source: str
    processed: bool
    processed_into: list[str] | None
    content: str
    timestamp: str
    tags: list[str]


class Found(TypedDict):
    id: str
    type: str
    title: str
    content: str
    date: str
    lessons: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    confidence: NotRequired[float | None]


class BeliefDict(TypedDict):
    id: str
    statement: str
    belief_type: str
    confidence: float | None


class DriveDict(TypedDict):
    id: str
    drive_type: str
    intensity: float
    last_satisfied_at: str | None
    focus_areas: list[str]


class CheckpointDict(TypedDict):
    timestamp: str
    stack_id: str
    current_task: str
    pending: list[str]
    context: str | None


class DimensionDict(TypedDict):
    score: int
    confidence: float
    raw_value: float
    detail: str
    emoji: str
    advice: str
    command: str | None


class Report(TypedDict):
    overall_score: int
    overall_level: str
    overall_emoji: str
    overall_confidence: float
    timestamp: str
    stack_id: str
    dimensions: dict[str, DimensionDict]
    expressed_anxiety: dict[str, float]
    recommendations: NotRequired[list[Action]]
    context_limit: NotRequired[int]
    context_tokens: NotRequired[int | None]


class Emergency(TypedDict):
    checkpoint_saved: bool
    episodes_consolidated: int
    sync_attempted: bool
    sync_success: bool
    identity_synthesized: bool
    errors: list[str]
    timestamp: str
    checkpoint: CheckpointDict
    consolidation_result: None
    identity_confidence: float
    success: bool


class _DisplayedReport(dict[str, Any]):
    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import anxiety_html

        return anxiety_html(self)


def warn_if_unsupported(**given: object) -> None:
    """For each of kernle 0.15's arguments that would have done something there."""
    for name in (name for name, value in given.items() if value):
        effect = "is stored, but not checked" if name == "derived_from" else "has no effect"
        warn(f"{name} {effect} in kernle-nlp", 3)


def detection(found: Emotion) -> Detection:
    result = Detection(
        valence=found.valence, arousal=found.arousal, tags=found.tags, confidence=found.confidence
    )
    if not found.understood:
        result["language"], result["understood"] = found.language, False
    return result


def emotion_hit(memory: Memory) -> EmotionHit:
    hit = EmotionHit(
        id=memory.id,
        kind=memory.kind,
        objective=memory.text,
        outcome_type=memory.subtype if memory.kind == "episode" else None,
        outcome_description=memory.outcome,
        emotional_valence=memory.emotion.valence,
        emotional_arousal=memory.emotion.arousal,
        emotional_tags=memory.emotion.tags,
        created_at=memory.at.isoformat(),
    )
    if not memory.emotion.understood:
        hit["language"], hit["understood"] = memory.emotion.language, False
    return hit


def raw(memory: Memory) -> Raw:
    return Raw(
        id=memory.id,
        blob=memory.text,
        captured_at=memory.at.isoformat(),
        source=memory.subtype,
        processed=not memory.active,
        processed_into=memory.details.get("processed_into"),
        content=memory.text,
        timestamp=memory.at.isoformat(),
        tags=memory.tags,
    )


def found(memory: Memory) -> Found:
    result = Found(
        id=memory.id,
        type=memory.subtype if memory.kind == "note" else memory.kind,
        title=memory.text[:_TITLE_LENGTH],
        content=memory.outcome or memory.text,
        date=memory.at.date().isoformat(),
    )
    if memory.kind == "episode":
        result["lessons"] = memory.lessons[:2]
    elif memory.kind == "note":
        result["tags"] = memory.tags
    else:
        result["confidence"] = memory.confidence
    return result


def belief(memory: Memory) -> BeliefDict:
    return BeliefDict(
        id=memory.id,
        statement=memory.text,
        belief_type=memory.subtype,
        confidence=memory.confidence,
    )


def belief_listing(beliefs: list[Memory]) -> list[dict[str, Any]]:
    successors = {memory.supersedes: memory.id for memory in beliefs}
    defaults: Mapping[str, Any] = {
        "times_reinforced": 0,
        "belief_scope": "world",
        "source_domain": None,
        "cross_domain_applications": None,
        "abstraction_level": "specific",
    }
    return [
        {
            **belief(memory),
            "is_active": memory.active,
            "supersedes": memory.supersedes,
            "superseded_by": successors.get(memory.id),
            **{name: memory.details.get(name, default) for name, default in defaults.items()},
            "created_at": memory.at.isoformat(),
        }
        for memory in beliefs
    ]


def drive(record: Drive) -> DriveDict:
    return DriveDict(
        id=record.id,
        drive_type=record.drive_type,
        intensity=record.intensity,
        last_satisfied_at=record.last_satisfied_at.isoformat()
        if record.last_satisfied_at
        else None,
        focus_areas=record.focus_areas,
    )


def checkpoint(stack_id: str, record: Checkpoint) -> CheckpointDict:
    return CheckpointDict(
        timestamp=record.at.isoformat(),
        stack_id=stack_id,
        current_task=record.task,
        pending=record.pending,
        context=record.context,
    )


def report(stack_id: str, assessment: Assessment, detailed: bool) -> Report:
    dimensions, level = assessment.dimensions, level_of(assessment.score)
    confidence = sum(w * dimensions[name].confidence for name, w in assessment.weights.items())
    recent, anxious = assessment.recent_memories, assessment.anxious_memories
    result = Report(
        overall_score=assessment.score,
        overall_level=level.name,
        overall_emoji=level.emoji,
        overall_confidence=round(confidence, 2),
        timestamp=assessment.at.isoformat(),
        stack_id=stack_id,
        dimensions={
            name: DimensionDict(
                score=dimension.score,
                confidence=dimension.confidence,
                raw_value=dimension.raw_value,
                detail=dimension.detail,
                emoji=level_of(dimension.score).emoji,
                advice=dimension.advice,
                command=command_line(stack_id, dimension.method, dimension.arguments),
            )
            for name, dimension in dimensions.items()
        },
        expressed_anxiety={
            "memories": recent,
            "anxious": anxious,
            "share": round(anxious / (recent or 1), 3),
        },
    )
    if detailed:
        result["recommendations"] = actions(stack_id, assessment, assessment.score)
        result["context_tokens"], result["context_limit"] = assessment.tokens, assessment.limit
    return cast(Report, _DisplayedReport(result))


def emergency(stack_id: str, saved: Checkpoint, identity_confidence: float) -> Emergency:
    """A save that fails raises an error, so one that is reported has succeeded."""
    return Emergency(
        checkpoint_saved=True,
        episodes_consolidated=0,
        sync_attempted=False,
        sync_success=False,
        identity_synthesized=False,
        errors=[],
        timestamp=saved.at.isoformat(),
        checkpoint=checkpoint(stack_id, saved),
        consolidation_result=None,
        identity_confidence=identity_confidence,
        success=True,
    )
