"""Commands that list, show, edit and erase memories."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import (
    emotion_options,
    metadata_option,
    model_option,
    pass_kernle,
    selection_options,
)
from kernle_nlp.cli.terminal import (
    inform,
    json_option,
    one_line,
    short,
    show,
    stored_feeling,
)
from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import Memory, as_shown
from kernle_nlp.core.selection import field_text
from kernle_nlp.present.wording import counted

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle

_LISTED, _PREVIEWED = 50, 10


@click.command("list")
@selection_options
@click.option(
    "--limit",
    "-l",
    type=click.IntRange(0),
    help=f"How many at most. Default: {_LISTED}, or all with --json.",
)
@click.option("--offset", type=click.IntRange(0), default=0, help="Skip this many of the newest.")
@click.option("--by", metavar="FIELD", help="Only count them, for each value of this field.")
@json_option
@pass_kernle
def list_memories(
    k: Kernle,
    selection: dict[str, Any],
    limit: int | None,
    offset: int,
    by: str | None,
    as_json: bool,
) -> None:
    """List memories, the newest first.

    \b
    kernle list --label home --since 2025-03-01
    kernle list --where speaker=Ana --json
    kernle list --by source
    """
    if by is not None:
        counts = list(k.counts(by, **selection).items())[offset:][:limit]
        lines = [f"{n:7,}  {one_line(value or '(none)', 80)}" for value, n in counts]
        groups = [{"value": value, "count": n} for value, n in counts]
        show(as_json, groups, lines or ["No memories match."])
        return
    if by_default := limit is None and not as_json:
        limit = _LISTED + 1
    found = k.memories(limit=limit, offset=offset, **selection)
    shown = found[:_LISTED] if by_default else found
    show(as_json, list(map(as_shown, shown)), [*map(_line, shown)] or ["No memories match."])
    if len(found) > len(shown):
        inform(f"There are more: add --offset {offset + _LISTED}, or a larger --limit.")


@click.command("show")
@click.argument("id")
@json_option
@pass_kernle
def show_memory(k: Kernle, id: str, as_json: bool) -> None:
    """Show one memory in full.

    \b
    kernle show 3f2a91c0
    """
    if not (memory := k.get(id)):
        raise NotFound(f"no memory has the id {id!r}", "see `memories()`")
    show(as_json, as_shown(memory), _full_lines(memory))


@click.command()
@click.argument("id")
@click.option("--text", help="The new text. What was detected is detected again.")
@click.option("--at", metavar="WHEN", help="When it happened, in ISO form.")
@click.option("--label", "--tag", "tags", multiple=True, help="Replaces the labels. Repeatable.")
@click.option("--speaker", help='Who said it; "" for nobody.')
@metadata_option("Sets a field of the metadata; with no value, removes it. Repeatable.")
@click.option("--outcome", help="How an episode went.")
@click.option("--lesson", "lessons", multiple=True, help="Replaces the lessons. Repeatable.")
@click.option("--pin/--unpin", "pinned", default=None, help="Whether it is one to keep in mind.")
@emotion_options
@json_option
@model_option
@pass_kernle
def edit(k: Kernle, id: str, metadata: Any, as_json: bool, **changes: Any) -> None:
    """Change a memory. What you don't give stays as it is.

    \b
    kernle edit 3f2a91c0 --text "A quiet walk by the river." --at 2025-03-10
    kernle edit 3f2a91c0 --meta team=north --label ""
    """
    for name in ("tags", "lessons", "emotional_tags"):  # one empty value empties the list
        changes[name] = list(filter(None, changes[name])) if changes[name] else None
    fields = {name: value or None for name, value in metadata}
    memory = k.edit(id, metadata=fields, **changes)
    show(as_json, as_shown(memory), _full_lines(memory))


@click.command()
@click.argument("id", required=False)
@click.option("--about", metavar="TOPIC", help="The memories that speak of this.")
@selection_options
@click.option("--yes", "-y", is_flag=True, help="Erase the selection, and don't just list it.")
@json_option
@pass_kernle
def forget(
    k: Kernle,
    id: str | None,
    about: str | None,
    selection: dict[str, Any],
    yes: bool,
    as_json: bool,
) -> None:
    """Erase one memory, or all that are selected, from the disk.

    Without --yes, a selection is only listed. A raw capture and the memory made from it go
    together. Nothing brings back what was forgotten, but a source that was forgotten whole can be
    imported again from its own file.

    \b
    kernle forget 3f2a91c0
    kernle forget --about "my ex"
    kernle forget --where speaker=Ana --until 2024-12-31
    kernle forget --where source=old-vault --yes
    """
    if (id is None) != bool(selection or about is not None):
        raise click.UsageError("give either an ID or a selection, such as --about or --where")
    if id is not None:
        ids = k.forget(id)
        lines = [f"Forgotten: {', '.join(map(short, ids))}"]
    else:
        ids = k.forget_all(about=about, dry_run=not yes, **selection)
        shown = len(ids) if about else _PREVIEWED  # a model chose them, so each needs a look
        lines = (
            [f"Forgotten: {counted(len(ids), 'memory', 'memories')}"]
            if yes
            else [*_preview(k, ids, shown)]
        )
    result = {"forgotten": yes or id is not None, "count": len(ids), "ids": ids}
    show(as_json, result, lines if ids else ["No memories match."])
    if not ids and "source" in selection.get("where", {}):
        inform("Hint: `kernle list --by source` names the sources.")


def _preview(k: Kernle, ids: list[str], shown: int) -> Iterator[str]:
    yield f"This would erase {counted(len(ids), 'memory', 'memories')}:"
    yield from (f"  {_line(memory)}" for memory in map(k.get, ids[:shown]) if memory)
    if len(ids) > shown:
        yield f"  and {len(ids) - shown:,} more"
    yield "Nothing was erased. Add --yes to do it."


def _line(memory: Memory) -> str:
    emotion = memory.emotion
    unknown = "" if emotion.understood else f"?{emotion.language}"
    valence = unknown if emotion.valence is None else f"{emotion.valence:+z.2f}"
    words = " → ".join(filter(None, [memory.text, memory.outcome]))
    words = f"{memory.speaker}: {words}" if memory.speaker else words
    words = words if memory.active or memory.kind == "raw" else f"(replaced) {words}"
    return (
        f"{memory.id[:8]}  {memory.at.date()}  {memory.kind:9} {valence:>5}  {one_line(words, 70)}"
    )


def _full_lines(memory: Memory) -> Iterator[str]:
    emotion = memory.emotion
    given = f" (given: {', '.join(emotion.given)})" if emotion.given else ""
    facts = [
        ("When", memory.at.date() if memory.date_only else memory.at.isoformat(" ", "minutes")),
        ("Type", memory.subtype != memory.kind and memory.subtype),
        ("State", not memory.active and ("processed" if memory.kind == "raw" else "replaced")),
        ("Replaces", memory.supersedes and short(memory.supersedes)),
        ("Pinned", memory.pinned and "yes"),
        ("Feeling", (emotion.given or emotion.model) and stored_feeling(emotion) + given),
        ("Confidence", memory.confidence is not None and f"{memory.confidence:.0%}"),
        ("Speaker", memory.speaker),
        ("Source", memory.source),
        ("Language", emotion.language),
        ("Labels", ", ".join(memory.tags)),
        ("Reason", memory.details.get("reason")),
        ("Context", memory.details.get("context")),
        *((name, field_text(value)) for name, value in memory.metadata.items()),
    ]
    yield f"{memory.kind.capitalize()} {memory.id}"
    yield from (f"  {name}: {value}" for name, value in facts if value)
    yield from ["", memory.text]
    if memory.outcome:
        yield f"Outcome: {memory.outcome}"
    yield from (f"Lesson: {lesson}" for lesson in memory.lessons)
