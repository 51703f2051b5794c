"""What a stack holds, and what an import brings to it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypedDict
from uuid import uuid4

DRIVE_TYPES = ("existence", "growth", "curiosity", "connection", "reproduction")
NARRATIVE_TYPES = ("identity", "developmental", "aspirational")
NOTE_TYPES = tuple(
    "note decision insight quote diagnostic fact observation procedure reference".split()
)
BELIEF_TYPES = tuple(
    """assumption causal constraint evaluative fact factual hypothesis learned model observation
    opinion pattern preference principle procedural rule strategy""".split()
)
EPOCH_TRIGGERS = ("declared", "detected", "system")
CALENDAR_PERIODS = ("day", "week", "month", "year")
PERIODS = (*CALENDAR_PERIODS, "epoch")
EMOTION_PARTS = ("valence", "arousal", "tags")
# The kinds of memory that make up mood.
EXPERIENCES = ("episode", "note")
KINDS = (*EXPERIENCES, "raw", "belief", "narrative")
# What `where` and `by` can name besides the keys of the metadata.
BUILT_IN_FIELDS = ("speaker", "source", "language")

# The speakers of a conversation between a person and an agent, in any letter case.
USER = ("user", "human")
# Earlier releases stored the prompts and the tools' results as turns too.
AGENT = ("assistant", "ai", "model", "system", "developer", "tool", "function")
FORGOTTEN, OUTDATED = "forgotten earlier", "older than what is stored"  # why an import skips
_PRIVATE_DETAILS = ("corrected", "capture", "revision", "again", "column", "row")


def new_id() -> str:
    return str(uuid4())


@dataclass(frozen=True)
class StoredEmotion:
    """A memory's emotion. `given` names the parts that the user gave; `model` detected the rest.

    `language` is the code of the text's language, if a model read it. Where the model does not know
    that language, `understood` is False, and only the parts that were given are set.
    """

    valence: float | None = None
    arousal: float | None = None
    tags: list[str] = field(default_factory=list)
    confidence: float | None = None
    given: list[str] = field(default_factory=list)
    model: str | None = None
    language: str | None = None
    understood: bool = True

    @property
    def charge(self) -> float:
        """From 0, for a neutral or unknown feeling, to 1."""
        return abs(self.valence or 0) * (self.arousal or 0)

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import emotion_html

        return emotion_html(self)


class Details(TypedDict, total=False):
    """What only some memories have. A part that is empty is left out."""

    # As kernle 0.15 takes them
    speaker: str
    source: str
    source_type: str
    reason: str
    context: str
    context_tags: list[str]
    derived_from: list[str]
    repeat: list[str]
    avoid: list[str]
    # Of a capture
    processed_into: list[str]
    # Of an episode that was made from one: the whole text, which its emotion is read from
    capture: str
    # Of a belief from kernle 0.15
    times_reinforced: int
    belief_scope: str
    source_domain: str
    cross_domain_applications: list[str]
    abstraction_level: str
    # Of a narrative
    epoch_id: str
    themes: list[str]
    tensions: list[str]
    check: dict[str, Any]  # what the last `narrative_check` found
    # Of an imported entry, to tell a change in the journal from a correction made here
    mood: list[float | None]  # the journal's own valence and arousal
    corrected: dict[str, str]  # for each part that was edited, a digest of the journal's value
    revision: float  # as `Entry` has it
    again: float  # a Unix time, if it came anew, with its id, after its source was forgotten
    # Of a table's row, by which a report tells a survey from a diary, and counts its people
    column: str
    row: int  # if several columns were read


@dataclass(frozen=True)
class Memory:
    """An episode, note, raw capture, belief or narrative.

    `at` is when it happened, in the writer's own offset, so `at.date()` is the writer's day.
    `subtype` is the outcome, note, belief or narrative type, or a raw capture's source.
    `active` is false for a processed capture, and for a memory that another `supersedes`.
    `tags` are the user's own labels. `source` says where it came from, such as an imported file.
    """

    kind: str
    subtype: str
    text: str
    at: datetime
    written_at: datetime
    updated_at: datetime
    id: str = field(default_factory=new_id)
    key: str | None = None
    date_only: bool = False
    outcome: str = ""
    lessons: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    emotion: StoredEmotion = field(default_factory=StoredEmotion)
    confidence: float | None = None
    active: bool = True
    supersedes: str | None = None
    details: Details = field(default_factory=lambda: Details())
    speaker: str | None = None
    source: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    pinned: bool = False

    @property
    def account(self) -> str:
        """What happened, as one text."""
        return account_of(self.text, self.outcome)


def account_of(text: str, outcome: str) -> str:
    if not outcome:
        return text
    stop = "" if text.rstrip().endswith((".", "!", "?")) else "."
    return f"{text.rstrip()}{stop} {outcome}"


def as_shown(memory: Memory) -> dict[str, Any]:
    """As the commands and the MCP server give it: without what is only our bookkeeping."""
    details = {k: v for k, v in memory.details.items() if k not in _PRIVATE_DETAILS}
    return {"id": memory.id, **vars(memory), "details": details}


def searched_text(memory: Memory) -> str:
    return ". ".join([memory.account, *memory.lessons])


@dataclass(frozen=True)
class SelfNarrative:
    id: str
    stack_id: str
    content: str
    narrative_type: str = "identity"
    epoch_id: str | None = None
    key_themes: list[str] = field(default_factory=list)
    unresolved_tensions: list[str] = field(default_factory=list)
    is_active: bool = True
    supersedes: str | None = None
    created_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    updated_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    emotion: StoredEmotion = field(default_factory=StoredEmotion)


@dataclass(frozen=True)
class Drive:
    id: str
    drive_type: str
    intensity: float
    focus_areas: list[str]
    created_at: datetime
    updated_at: datetime
    last_satisfied_at: datetime | None = None


@dataclass(frozen=True)
class Epoch:
    id: str
    epoch_number: int
    name: str
    started_at: datetime
    ended_at: datetime | None = None
    trigger_type: str = "declared"
    trigger_description: str | None = None
    summary: str | None = None

    def holds(self, moment: datetime) -> bool:
        return self.started_at <= moment and (self.ended_at is None or moment < self.ended_at)


@dataclass(frozen=True)
class Checkpoint:
    id: str
    at: datetime
    task: str
    pending: list[str]
    context: str | None


@dataclass(frozen=True)
class Forgotten:
    """What is kept of an erased record, so that no import brings it back. It holds only digests."""

    id: str  # of the record's id
    key: str | None = None  # only of a message, or an entry of a journal, chat or table
    source: str | None = None  # of its source's name
    digest: str | None = None  # of such an entry's text
    likeness: str | None = None  # of what the entry's other versions would share with it
    undone_at: datetime | None = None  # when its whole source was forgotten


@dataclass(frozen=True)
class Contents:
    """Records on their way into a stack, and a count of what was left out, by reason."""

    memories: list[Memory] = field(default_factory=list)
    drives: list[Drive] = field(default_factory=list)
    epochs: list[Epoch] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    forgotten: list[Forgotten] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.memories) + len(self.drives) + len(self.epochs) + len(self.checkpoints)

    def add(self, record: Memory | Drive | Epoch | Checkpoint | Forgotten) -> None:
        lists: dict[type, list[Any]] = {Memory: self.memories, Drive: self.drives}
        lists |= {Epoch: self.epochs, Checkpoint: self.checkpoints, Forgotten: self.forgotten}
        lists[type(record)].append(record)

    def skip(self, reason: str, count: int = 1) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + count


@dataclass(frozen=True)
class ImportReport:
    """`added` counts by kind of record, and `skipped` by reason.

    `left_out` counts the entries that could not be read, which `warnings` name. `source` is the
    name by which the import can be selected, and so undone. `unread` counts the new and reworded
    memories that got no valence, since no model reads their language. `kept_both` counts the
    added entries that have another version in the stack, and `erased` what a later backup had
    forgotten.
    """

    format: str
    added: dict[str, int] = field(default_factory=dict)
    updated: int = 0
    already_present: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    left_out: int = 0
    source: str | None = None
    unread: int = 0
    kept_both: int = 0
    erased: int = 0


def is_user(speaker: str | None) -> bool:
    return (speaker or "").lower() in USER


def is_agent(speaker: str | None) -> bool:
    return (speaker or "").lower() in AGENT


def users_among(speakers: set[str | None]) -> set[str]:
    """A `user`; or without one, whoever else talks with an assistant, such as "Mira"."""
    named = {speaker for speaker in speakers if speaker}
    # Beside other names, "Ai", "Model" and "Developer" may well be people.
    has_assistant = any(s.lower() == "assistant" or s in ("ai", "AI", "model") for s in named)
    return set(filter(is_user, named)) or {s for s in named if has_assistant and not is_agent(s)}


def has_both_sides(speakers: set[str | None]) -> bool:
    """Whether a user and an agent are both among them."""
    return bool(users_among(speakers)) and any(map(is_agent, speakers))
