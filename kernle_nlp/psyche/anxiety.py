"""Memory anxiety: how much of an agent's memory is at risk or untended. No clinical measure."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, TypedDict

from kernle_nlp.core.records import Epoch, SelfNarrative
from kernle_nlp.core.selection import folded

WEIGHTS = {
    "context_pressure": 0.25,
    "unsaved_work": 0.20,
    "consolidation_debt": 0.15,
    "raw_aging": 0.10,
    "identity_coherence": 0.10,
    "memory_uncertainty": 0.10,
    "epoch_staleness": 0.10,
}
_OF_THE_STACK = dict(list(WEIGHTS.items())[2:])
FIVE_DIM_WEIGHTS = {name: w / sum(_OF_THE_STACK.values()) for name, w in _OF_THE_STACK.items()}

# Input and score; straight between the points, and level after the last.
CURVES: dict[str, list[tuple[float, float]]] = {
    "percent_of_context": [(0, 0), (50, 30), (70, 60), (85, 90), (100, 100)],
    "minutes_unsaved": [(0, 0), (15, 30), (60, 80), (120, 100)],
    "episodes": [(0, 0), (3, 21), (7, 61), (15, 93), (29, 100)],
    "fresh_captures": [(0, 0), (10, 30)],
    "old_captures": [(0, 0), (1, 45), (3, 75), (7, 92), (15, 100)],
    "doubtful_beliefs": [(0, 0), (5, 75), (10, 100)],
    "epoch_months": [(0, 0), (6, 30), (12, 70), (18, 94), (24, 100)],
}
LOW_CONFIDENCE = 0.5
_NEVER_SAVED = 50
_TOKENS_A_MINUTE = 500
_DAYS_A_MONTH = 30.44

_STALE_DAYS = 365
_MANY_TENSIONS = 5


_COMMANDS = {
    "checkpoint": "checkpoint save 'What I am working on'",
    "emergency_save": "anxiety --emergency",
    "epoch_create": "epoch create 'The next chapter'",
    "narrative_save": "narrative update --content 'Who I am now'",
    "process_raw": "raw process {id} --type note",
    "reflect": "reflect {id} --lesson 'What I learnt'",
    "supersede_belief": "belief supersede {id} 'What I now believe' --confidence 0.8",
}


@dataclass(frozen=True)
class Level:
    highest: int
    name: str
    emoji: str
    advice: str
    priority: str


LEVELS = (
    Level(30, "Calm", "🟢", "All good", "low"),
    Level(50, "Aware", "🟡", "Consider checkpointing", "medium"),
    Level(70, "Elevated", "🟠", "Save soon", "high"),
    Level(85, "High", "🔴", "Save now", "critical"),
    Level(100, "Critical", "⚫", "Make an emergency save", "emergency"),
)


@dataclass(frozen=True)
class Backlog:
    """Records that await attention: how many, their summed weight, and the weightiest."""

    count: int = 0
    weight: float = 0.0
    heaviest_id: str | None = None


@dataclass(frozen=True)
class Dimension:
    """`method` is the one of `Kernle` that lowers the score, and `arguments` are known for it."""

    score: int
    raw_value: float
    detail: str
    samples: int
    advice: str
    method: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def confidence(self) -> float:
        return 0.9 if self.samples > 5 else 0.7 if self.samples > 2 else 0.5 if self.samples else 0


def level_of(score: float) -> Level:
    return next((level for level in LEVELS if score <= level.highest), LEVELS[-1])


def curve(name: str, value: float) -> float:
    for (left, low), (right, high) in pairwise(CURVES[name]):
        if value <= right:
            return low + (high - low) * max(0, value - left) / (right - left)
    return CURVES[name][-1][1]


def whole(score: float) -> int:
    return int(score + 1e-9)  # 0.1 * 30 must not come out as 2


def overall(dimensions: dict[str, Dimension], weights: dict[str, float]) -> int:
    return whole(sum(weight * dimensions[name].score for name, weight in weights.items()))


def context_pressure(tokens: int | None, limit: int, minutes_unsaved: float) -> Dimension:
    used = int(minutes_unsaved * _TOKENS_A_MINUTE) if tokens is None else tokens
    percent = 100 * used / limit
    guess = f", guessed at {_TOKENS_A_MINUTE} a minute of unsaved work" if tokens is None else ""
    return Dimension(
        whole(curve("percent_of_context", percent)),
        round(percent, 1),
        f"{min(used, limit) if guess else used:,} of {limit:,} tokens{guess}",
        samples=int(used > 0) if tokens is None else 6,
        advice="Give the real token count" if guess else "Summarise, and start a fresh context",
    )


def unsaved_work(minutes: float, ever_saved: bool, has_memories: bool) -> Dimension:
    """`minutes` run from the last checkpoint or, without one, from the first write."""
    least = _NEVER_SAVED if has_memories and not ever_saved else 0
    if ever_saved:
        detail = f"{minutes:,.0f} min since the last checkpoint"
    else:
        detail = "no checkpoint yet" if has_memories else "nothing to save"
    return Dimension(
        whole(max(least, curve("minutes_unsaved", minutes))),
        round(minutes, 1),
        detail,
        samples=6 if ever_saved else int(has_memories),
        advice="Save a checkpoint",
        method="checkpoint",
    )


def consolidation_debt(episodes: Backlog) -> Dimension:
    return _from_backlog(
        curve("episodes", episodes.weight),
        episodes,
        f"episodes without a lesson: {episodes.count:,}",
        "Draw a lesson from each episode, the most charged first",
        "reflect",
    )


def raw_aging(fresh: Backlog, old: Backlog) -> Dimension:
    aged = curve("old_captures", old.weight)
    return _from_backlog(
        aged + (1 - aged / 100) * curve("fresh_captures", fresh.weight),
        Backlog(
            fresh.count + old.count, fresh.weight + old.weight, old.heaviest_id or fresh.heaviest_id
        ),
        f"unprocessed captures: {fresh.count + old.count:,}; over a day old: {old.count:,}",
        "Turn each capture into a note or an episode",
        "process_raw",
    )


def memory_uncertainty(beliefs: Backlog) -> Dimension:
    return _from_backlog(
        curve("doubtful_beliefs", beliefs.weight),
        beliefs,
        f"beliefs held below {LOW_CONFIDENCE:.0%} confidence: {beliefs.count:,}",
        "Check each doubtful belief, and replace it",
        "supersede_belief",
    )


def epoch_staleness(epochs: list[Epoch], now: datetime) -> Dimension:
    last = max((epoch.ended_at or epoch.started_at for epoch in epochs), default=now)
    months = max(0, (now - last).total_seconds()) / 86400 / _DAYS_A_MONTH
    return Dimension(
        whole(curve("epoch_months", months)),
        round(months, 1),
        f"{months:.1f} months since an epoch began or ended" if epochs else "epochs are not in use",
        samples=len(epochs),
        advice="Begin a new epoch",
        method="epoch_create",
    )


def _from_backlog(
    score: float, backlog: Backlog, detail: str, advice: str, method: str
) -> Dimension:
    return Dimension(
        whole(score),
        round(backlog.weight, 2),
        detail,
        backlog.count,
        advice,
        method,
        {"id": (backlog.heaviest_id or "ID")[:8]},
    )


@dataclass(frozen=True)
class Assessment:
    at: datetime
    dimensions: dict[str, Dimension]
    weights: dict[str, float]
    recent_memories: int
    anxious_memories: int
    tokens: int | None
    limit: int

    @property
    def score(self) -> int:
        return overall(self.dimensions, self.weights)


def drift(unlived_themes: int, themes: int, unmentioned_share: float) -> float:
    """Half for themes without experience, half for experience that the narrative leaves out."""
    return (unlived_themes / themes + unmentioned_share) / 2 if themes else unmentioned_share


def identity_coherence(
    active: SelfNarrative | None,
    previous: SelfNarrative | None,
    drifted: float,
    has_memories: bool,
    now: datetime,
) -> Dimension:
    """Age, open tensions, dropped themes and drift each count for a quarter."""
    if active is None:
        detail = "no active narrative" if has_memories else "nothing to narrate yet"
        score = 100 * has_memories
        return Dimension(score, score / 100, detail, 0, "Write a narrative", "narrative_save")
    days = max(0, (now - active.created_at).total_seconds()) / 86400
    tensions = len(active.unresolved_tensions)
    before = {folded(theme) for theme in previous.key_themes} if previous else set()
    dropped = len(before - {folded(theme) for theme in active.key_themes})
    strain = (
        min(1, days / _STALE_DAYS)
        + min(1, tensions / _MANY_TENSIONS)
        + (dropped / len(before) if before else 0)
        + drifted
    ) / 4
    return Dimension(
        whole(100 * strain),
        round(strain, 3),
        f"narrative's age in days: {days:.0f}; open tensions: {tensions}; "
        f"themes dropped: {dropped} of {len(before)}; drift: {drifted:.0%}",
        samples=1 + len(active.key_themes) + tensions,
        advice="Renew the narrative: keep the themes that last, and settle its tensions",
        method="narrative_save",
        arguments={"type": active.narrative_type, "themes": active.key_themes},
    )


class Action(TypedDict):
    priority: str
    description: str
    command: str | None
    method: str | None


def command_line(stack_id: str, method: str | None, arguments: Mapping[str, Any]) -> str | None:
    if method is None:
        return None
    words = _COMMANDS[method].format(id=shlex.quote(arguments.get("id", "")))
    if "type" in arguments:
        themes = "".join(f" --theme {shlex.quote(theme)}" for theme in arguments["themes"])
        words += f" --type {arguments['type']}{themes}"
    return f"kernle -s {shlex.quote(stack_id)} {words}"


def actions(stack_id: str, assessment: Assessment, score: float) -> list[Action]:
    """What the level calls for, then what each dimension beyond Calm does, the highest first."""
    level, result = level_of(score), []
    if level is not LEVELS[0]:
        method = "emergency_save" if level is LEVELS[-1] else "checkpoint"
        result.append(
            Action(
                priority=level.priority,
                description=level.advice,
                command=command_line(stack_id, method, {}),
                method=method,
            )
        )
    for dimension in sorted(assessment.dimensions.values(), key=lambda found: -found.score):
        said = dimension.method == "checkpoint" and level is not LEVELS[0]
        if dimension.score > LEVELS[0].highest and not said:
            result.append(
                Action(
                    priority=level_of(min(dimension.score, LEVELS[2].highest)).priority,
                    description=dimension.advice,
                    command=command_line(stack_id, dimension.method, dimension.arguments),
                    method=dimension.method,
                )
            )
    return result
