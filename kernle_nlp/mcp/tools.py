"""The tools. Each takes its stack first. `declaring.py` spells out its `**` arguments.

The sentences in a result's `notes` reach the host as one `note`, with any warnings.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from kernle_nlp.analysis.people import summary_of
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import as_shown
from kernle_nlp.core.selection import is_speaker
from kernle_nlp.mcp.declaring import (
    Arousal,
    By,
    Feeling,
    Labels,
    Metadata,
    Person,
    Result,
    Source,
    Valence,
    When,
    Words,
    tool,
)
from kernle_nlp.memory.api import Kernle
from kernle_nlp.memory.recalling import is_read, unless_blank
from kernle_nlp.memory.stack import delete_stack
from kernle_nlp.present.wording import caveats, speaker_notes

_LONGEST_EXCERPT, _MOST_PREVIEWED = 500, 200
_BY_WORDS = (
    "There is no embedder, so only words were matched: memories that say it in other words are "
    "missed, and any min_similarity had no effect."
)
_NO_MOOD = "No model reads the feeling's language, so it was taken as no mood."


def _excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "..."


def _readable(k: Kernle, feeling: str | None) -> tuple[str | None, list[str]]:
    is_dropped = (words := unless_blank(feeling)) and not is_read(k.detector, words)
    return (None, [_NO_MOOD]) if is_dropped else (words, [])


@tool(read_only=True)
def detect(k: Kernle, text: str) -> Result:
    """Read valence, arousal, tags and a confidence from a text. Stores nothing."""
    return k.detect_emotion(text)


@tool(read_only=True)
def aspects(
    k: Kernle,
    text: str,
    terms: Annotated[Words, Field(description="Only these words, where they occur")] = None,
) -> Result:
    """The things that a text speaks of, each with the feeling toward it. Stores nothing."""
    return {"aspects": k.detector.aspects(text, terms)}


@tool()
def remember(
    k: Kernle,
    text: str,
    outcome: Annotated[str | None, Field(description="How it went; makes an episode")] = None,
    lessons: Annotated[Words, Field(description="What an episode taught")] = None,
    key: Annotated[
        str | None, Field(description="A new text for a used key replaces the old one")
    ] = None,
    replaces: Annotated[str | None, Field(description="The id of what this outdates")] = None,
    pinned: Annotated[bool, Field(description="Always load it, as for an allergy")] = False,
    source: Source = None,
    labels: Labels = None,
    metadata: Metadata = None,
    **parts: Any,
) -> Result:
    """Store a note or, with an outcome, an episode. The emotion you leave out is detected."""
    if lessons and outcome is None:
        raise InvalidInput("lessons belong to an episode", "give an outcome too")
    parts |= {"key": key, "replaces": replaces, "pinned": pinned}
    parts |= {"source": source, "tags": labels, "metadata": metadata}
    id = k.note(text, **parts) if outcome is None else k.episode(text, outcome, lessons, **parts)
    memory = k.get(id)
    return {"id": id, "emotion": memory and memory.emotion} | (
        {"replaced": memory.supersedes} if memory and memory.supersedes else {}
    )


@tool(idempotent=True)
def add_messages(
    k: Kernle,
    messages: Annotated[
        list[dict[str, Any]],
        Field(description="Each has a role and a content, and may have an id and an at"),
    ],
    conversation: Annotated[str | None, Field(description="Its name, if there are several")] = None,
    source: Source = None,
    labels: Labels = None,
    metadata: Metadata = None,
) -> Result:
    """Store a conversation. Give the whole history, the last few messages or one exchange: each
    message is stored once. System and tool messages are left out."""
    rest: Result = {"source": source, "tags": labels, "metadata": metadata}
    return {"ids": k.add_messages(messages, conversation=conversation, **rest)}


@tool(read_only=True)
def recall(
    k: Kernle,
    query: str | None = None,
    mode: Literal["congruent", "repair", "neutral"] = "congruent",
    feeling: Feeling = None,
    valence: Valence = None,
    arousal: Arousal = None,
    min_similarity: Annotated[
        float | None, Field(ge=-1, le=1, description="0.2 leaves out the weak hits")
    ] = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 5,
    as_of: Annotated[When, Field(description="See only what had happened by this ISO date")] = None,
    **selection: Any,
) -> Result:
    """Find memories that fit a topic and a mood. A speaker or a date in the query is heeded.
    Mode congruent prefers what felt like the mood, repair what felt better or ended well, and
    neutral ignores mood. Give the mood as a feeling, or as valence and arousal; without one, the
    topic decides. Ask a whole question in the present tense to get what is true now first, and
    heed a hit's later memories, which may outdate it. A weak hit is probably about something else.
    Repair leaves out what could hurt, but it detects no crisis."""
    if (valence is None) != (arousal is None):
        raise InvalidInput("a mood needs both valence and arousal")
    mood = None if valence is None or arousal is None else (valence, arousal)
    feeling, notes = _readable(k, feeling)
    hits = k.recall(
        query, mood, mode, limit, as_of, feeling=feeling, min_similarity=min_similarity, **selection
    )
    # The passage stands in for the text, which may be far too long for a prompt.
    found = [
        {**vars(hit), "text": hit.passage}
        | {"later": [vars(each) | {"text": _excerpt(each.text)} for each in hit.later]}
        for hit in hits
    ]
    result = {"mood": hits.mood, "hits": found, "left_out": hits.left_out}
    notes += [] if hits.by_meaning else [_BY_WORDS]
    return result | {"by_meaning": hits.by_meaning, "notes": notes}


@tool("list", read_only=True)
def list_memories(
    k: Kernle,
    limit: Annotated[int, Field(ge=1, le=1000)] = 20,
    offset: Annotated[int, Field(ge=0)] = 0,
    **selection: Any,
) -> Result:
    """List memories with their ids, the newest first, and say whether more follow."""
    found = k.memories(limit=limit + 1, offset=offset, **selection)
    return {"memories": list(map(as_shown, found[:limit])), "more": len(found) > limit}


@tool(destructive=True, idempotent=True)
def edit(
    k: Kernle,
    id: Annotated[str, Field(description="A memory's id, from remember, recall or list")],
    text: str | None = None,
    outcome: str | None = None,
    lessons: Words = None,
    labels: Labels = None,
    metadata: Annotated[Metadata, Field(description="Merged in; null removes a key")] = None,
    pinned: bool | None = None,
    **parts: Any,
) -> Result:
    """Correct a memory. What you leave out stays, and a new text's emotion is detected again."""
    parts |= {"outcome": outcome, "lessons": lessons, "tags": labels, "metadata": metadata}
    return as_shown(k.edit(id, text, pinned=pinned, **parts))


@tool(destructive=True, idempotent=True)
def forget(
    k: Kernle,
    id: Annotated[
        str | None, Field(description="The memory to erase: 8 characters or more")
    ] = None,
    about: Annotated[str | None, Field(description="A topic or a person, such as 'my ex'")] = None,
    confirm: Annotated[bool, Field(description="Needed to erase a topic or a selection")] = False,
    **selection: Any,
) -> Result:
    """Erase a memory for good, by its id. Or erase all about a topic, or all of a selection:
    without confirm, that only lists what it would erase. Show the person that list first.
    If a note says that a name was left alone, ask them whether that is who they mean."""
    if (id is None) != (about is not None or any(selection.values())):
        raise InvalidInput("forget takes either an id, or a topic or a selection", "give one")
    if id is not None:
        return {"forgotten": k.forget(id)}
    ids = k.forget_all(about=about, dry_run=not confirm, **selection)
    if confirm:
        return {"forgotten": ids}
    listed = filter(None, map(k.get, ids[:_MOST_PREVIEWED]))
    preview = [{"id": m.id, "at": m.at, "text": _excerpt(m.account)} for m in listed]
    return {"forgotten": [], "would_forget": ids, "preview": preview}


@tool("delete_stack", destructive=True, idempotent=True)
def delete_whole_stack(
    k: Kernle, confirm: Annotated[bool, Field(description="Needed to delete it")] = False
) -> Result:
    """Delete a person: their whole stack, for good. Without confirm, it only says how many
    memories that would be. Ask the person first."""
    found = delete_stack(k.stack_id, dry_run=not confirm) if k.path.exists() else None
    return {"deleted": bool(confirm and found), "count": found.count if found else 0}


@tool(read_only=True)
def load(
    k: Kernle,
    budget: Annotated[int, Field(ge=100, le=50_000, description="In tokens")] = 2000,
    topic: str | None = None,
    feeling: Feeling = None,
    **selection: Any,
) -> Result:
    """Working memory as text: the last checkpoint, narratives, drives, beliefs, the pinned
    memories and those that matter most, optionally steered toward a topic and a mood."""
    feeling, notes = _readable(k, feeling)
    loaded = k.load(budget, topic=topic, mood=feeling, **selection)
    notes += [] if loaded["_meta"]["by_meaning"] else [_BY_WORDS]
    return {"text": k.format_memory(loaded), "notes": notes}


@tool(read_only=True)
def mood(k: Kernle, days: Annotated[int, Field(ge=1)] = 7, **selection: Any) -> Result:
    """The mean mood of the past days, its dominant emotions, and its course day by day.
    Since, until or epoch replace days. If known is false, the zeros mean nothing."""
    summary = k.get_emotional_summary(days, **selection)
    notes = speaker_notes(summary["speaker"])
    return {**summary, "known": summary["episode_count"] > 0, "notes": notes}


@tool(read_only=True)
def feeling_about(k: Kernle, topic: str, by: By = None, **collection: Any) -> Result:
    """How the memories feel about a topic such as work or a person, with quotations."""
    entries = k.collection(everyone=is_speaker(by), **collection)
    return entries.about(topic, by).to_dict() | {"notes": caveats(entries)}


@tool(read_only=True)
def topics(
    k: Kernle, limit: Annotated[int, Field(ge=1, le=100)] = 12, by: By = None, **collection: Any
) -> Result:
    """What and whom the memories speak of, the largest first, and the feeling about each."""
    entries = k.collection(everyone=is_speaker(by), **collection)
    found = entries.topics(limit, by)
    listed, named = ([topic.to_dict() for topic in own] for own in (found, found.people))
    return {"topics": listed, "people": named, "notes": caveats(entries)}


@tool(read_only=True)
def points(
    k: Kernle, limit: Annotated[int, Field(ge=1, le=100)] = 20, by: By = None, **collection: Any
) -> Result:
    """The complaints and the praise that many memories share, counted, with quotations."""
    entries = k.collection(everyone=is_speaker(by), **collection)
    found = entries.points(limit, by)
    counts = {"entries": found.entries, "uncovered": found.uncovered}
    return counts | {"points": [point.to_dict() for point in found], "notes": caveats(entries)}


@tool(read_only=True)
def people(k: Kernle, by: By = None, person: Person = None, **selection: Any) -> Result:
    """A row for each writer: entries, span in days, mean valence, its dynamics, trend and turns."""
    return summary_of(k.collection(person=person, **selection), by)


@tool(destructive=True)  # it overwrites a drive, and each satisfying lowers one further
def drives(
    k: Kernle,
    drive: Literal["existence", "growth", "curiosity", "connection", "reproduction"] | None = None,
    intensity: Annotated[float | None, Field(ge=0, le=1)] = None,
    focus: Words = None,
    satisfy: bool = False,
) -> Result:
    """List the drives. With a drive, first set its intensity and focus, or satisfy it."""
    if drive and intensity is not None and not satisfy:
        k.drive(drive, intensity, focus)
    elif drive and satisfy and intensity is None:
        if not k.satisfy_drive(drive):
            raise InvalidInput(f"the drive {drive} is not set", "give it an intensity first")
    elif drive or intensity is not None or focus or satisfy:
        raise InvalidInput("to change a drive, name it and give either intensity or satisfy")
    return {"drives": k.load_drives()}


@tool()
def narratives(
    k: Kernle,
    content: Annotated[str | None, Field(description="A new narrative to save")] = None,
    type: Literal["identity", "developmental", "aspirational"] = "identity",
    themes: Words = None,
    tensions: Words = None,
) -> Result:
    """List the active self-narratives. With content, first save a new one of that type."""
    if content is not None or themes or tensions:
        k.narrative_save(content or "", type, themes, tensions)
    return {"narratives": k.narrative_list()}


@tool(read_only=True)
def anxiety(k: Kernle, context_tokens: int | None = None, context_limit: int = 200_000) -> Result:
    """How much memory is at risk or untended, from 0 to 100, with what would lower it."""
    return k.get_anxiety_report(context_tokens, context_limit, detailed=True)


@tool(destructive=True)
def checkpoint(
    k: Kernle,
    task: str | None = None,
    pending: Words = None,
    context: str | None = None,
    clear: bool = False,
) -> Result:
    """Return the newest checkpoint. With a task, first save one; with clear, first erase all."""
    if clear:
        if task is not None or pending or context:
            raise InvalidInput("a checkpoint can't be saved and cleared at once", "give one")
        k.clear_checkpoint()
    if task is not None or pending or context:
        k.checkpoint(task or "", pending, context)
    return {"checkpoint": k.load_checkpoint()}
