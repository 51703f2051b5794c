"""Commands that write memories: episodes, notes, beliefs and raw captures."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
from click_default_group import DefaultGroup

from kernle_nlp.cli.options import (
    emotion_options,
    limit_option,
    metadata_option,
    model_option,
    pass_kernle,
    together,
)
from kernle_nlp.cli.terminal import inform, json_option, one_line, say, short, show, stored_feeling
from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.records import BELIEF_TYPES, EXPERIENCES, NOTE_TYPES, Memory, as_shown

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle


# Words that people type after `kernle note` in the belief that they are commands.
_MISTAKEN = {"list": "list", "ls": "list", "show": "show ID", "edit": "edit ID"}

_memory_options = together(
    emotion_options,
    metadata_option("A field of your own, to select and group by. Repeatable."),
    click.option(
        "--auto-emotion/--no-auto-emotion",
        "auto_detect",
        default=True,
        help="Detect what isn't given.",
    ),
    click.option("--at", metavar="WHEN", help="When it happened, in ISO form. Default: now."),
    click.option("--key", help="A new text for a used key replaces the old; a retry adds nothing."),
    click.option("--replaces", metavar="ID", help="A memory that this one makes out of date."),
    click.option("--pin", "pinned", is_flag=True, help="Mark it as one to keep in mind."),
    click.option("--source", help="Where it came from."),
    click.option("--context", help="The project or setting."),
    click.option("--context-tag", "context_tags", multiple=True, help="A tag for it. Repeatable."),
)
_DERIVED_HELP = "Stored, but not checked."

raw: click.Group = DefaultGroup(
    "raw", default="capture", help="Capture a text now, and process it later."
)


def _saved_lines(memory: Memory) -> Iterator[str]:
    yield f"{memory.kind.capitalize()} saved: {short(memory.id)}"
    if (emotion := memory.emotion).given or emotion.model:
        yield f"  {stored_feeling(emotion)}"


def show_saved(k: Kernle, id: str, as_json: bool = False) -> None:
    if memory := k.get(id):
        show(as_json, as_shown(memory), _saved_lines(memory))


@click.command()
@click.argument("objective")
@click.argument("outcome")
@click.option("--lesson", "-l", "lessons", multiple=True, help="What was learnt. Repeatable.")
@click.option("--tag", "--label", "-t", "tags", multiple=True, help="A label. Repeatable.")
@click.option("--speaker", help="Whose episode it is.")
@click.option("--derived-from", "-r", multiple=True, help=_DERIVED_HELP)
@_memory_options
@json_option
@model_option
@pass_kernle
def episode(k: Kernle, as_json: bool, metadata: Any, **fields: Any) -> None:
    """Record what was tried and how it went.

    \b
    kernle episode "Move the database" "Failed halfway" --lesson "Rehearse on a copy"
    """
    show_saved(k, k.episode(metadata=dict(metadata), **fields), as_json)


@click.command()
@click.argument("content")
@click.option(
    "--type",
    type=click.Choice(NOTE_TYPES),
    default="note",
    metavar="TYPE",
    help=", ".join(NOTE_TYPES),
)
@click.option("--speaker", "-s", help="Who said it.")
@click.option("--reason", "-r", help="Why a decision was made.")
@click.option("--tag", "--label", "tags", multiple=True, help="A label. Repeatable.")
@click.option("--derived-from", multiple=True, help=_DERIVED_HELP)
@click.option("--protect", "-p", is_flag=True, hidden=True)
@_memory_options
@json_option
@model_option
@pass_kernle
def note(k: Kernle, as_json: bool, metadata: Any, **fields: Any) -> None:
    """Record a note.

    \b
    kernle -s diary note "A quiet walk by the canal." --at 2025-03-09T18:30
    kernle note "Signed the lease" --valence 0.7 --json
    """
    show_saved(k, id := k.note(metadata=dict(metadata), **fields), as_json)
    if command := _MISTAKEN.get(word := fields["content"]):
        inform(
            f"Hint: the word {word!r} was saved as a note. If you meant `kernle {command}`, "
            f"`kernle forget {id[:8]}` erases it."
        )


@click.command()
@click.argument("id")
@click.option(
    "--lesson", "-l", "lessons", multiple=True, required=True, help="What was learnt. Repeatable."
)
@pass_kernle
def reflect(k: Kernle, id: str, lessons: list[str]) -> None:
    """Add lessons to an episode.

    \b
    kernle reflect 3f2a91c0 --lesson "Rehearse on a copy"
    """
    say(f"Lessons added to {short(k.reflect(id, lessons))}")


@click.group()
def belief() -> None:
    """Beliefs, each held with a confidence."""


_confidence_option = click.option(
    "--confidence", "-c", default=0.8, show_default=True, help="From 0 to 1."
)


@belief.command()
@click.argument("statement")
@click.option(
    "--type",
    "-t",
    type=click.Choice(BELIEF_TYPES),
    default="fact",
    metavar="TYPE",
    help=", ".join(BELIEF_TYPES),
)
@_confidence_option
@json_option
@pass_kernle
def add(k: Kernle, as_json: bool, **fields: Any) -> None:
    """Add a belief.

    \b
    kernle belief add "Mornings are best for writing" --confidence 0.6
    """
    show_saved(k, k.belief(**fields), as_json)


@belief.command()
@click.argument("old_id")
@click.argument("new_statement", metavar="STATEMENT")
@_confidence_option
@click.option("--reason", "-r", help="Why it changed.")
@json_option
@pass_kernle
def supersede(k: Kernle, as_json: bool, **fields: Any) -> None:
    """Replace a belief.

    \b
    kernle belief supersede 3f2a91c0 "Evenings are best" --reason "Tried both"
    """
    show_saved(k, k.supersede_belief(**fields), as_json)


@belief.command("list")
@click.option("--all", "-a", "replaced_too", is_flag=True, help="Also those that were replaced.")
@limit_option(20)
@click.option(
    "--scope",
    "belief_scope",
    type=click.Choice(["self", "world", "relational"]),
    help="What it is about.",
)
@click.option("--domain", "source_domain", help="The field that it came from.")
@click.option(
    "--abstraction-level",
    type=click.Choice(["specific", "domain", "universal"]),
    help="How general it is.",
)
@json_option
@pass_kernle
def list_beliefs(k: Kernle, replaced_too: bool, limit: int, as_json: bool, **wanted: Any) -> None:
    """List beliefs, the newest first.

    \b
    kernle belief list --all
    """
    found = [
        held
        for held in k.list_beliefs(active_only=not replaced_too)
        if all(value in (None, held[name]) for name, value in wanted.items())
    ][:limit]
    lines = [
        f"{held['id'][:8]}  {held['confidence']:4.0%}  {one_line(held['statement'], 80)}"
        + ("" if held["is_active"] else " (replaced)")
        for held in found
    ]
    show(as_json, found, lines or ["No beliefs."])


@raw.command()
@click.argument("content", required=False)
@click.option("--tags", "-t", default="", help="Separated by commas.")
@click.option("--source", "-s", default="cli", help="Where it came from. Default: cli.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the short id.")
@click.option("--stdin", is_flag=True, help="Read the text from standard input.")
@pass_kernle
def capture(
    k: Kernle, content: str | None, tags: str, source: str, quiet: bool, stdin: bool
) -> None:
    """Capture CONTENT. The word `capture` may be left out.

    \b
    kernle raw "Ask about the boiler" --tags house,winter
    """
    if stdin == (content is not None):
        raise click.UsageError("give either CONTENT or --stdin")
    text = sys.stdin.read(MAX_TEXT_LENGTH + 2).strip() if content is None else content
    id = k.raw(text, source, tags=[tag.strip() for tag in tags.split(",") if tag.strip()])
    say(id[:8] if quiet else f"Captured: {short(id)}")


@raw.command("list")
@click.option("--processed/--unprocessed", "-p/-u", default=None, help="Default: both.")
@limit_option(50)
@json_option
@pass_kernle
def list_raw(k: Kernle, processed: bool | None, limit: int, as_json: bool) -> None:
    """List captures, the newest first.

    \b
    kernle raw list --unprocessed
    """
    found = k.list_raw(processed, limit)
    lines = [
        f"{entry['id'][:8]}  {entry['captured_at'][:10]}  "
        f"{'processed' if entry['processed'] else 'waiting  '}  {one_line(entry['blob'], 60)}"
        for entry in found
    ]
    show(as_json, found, lines or ["No captures."])


@raw.command()
@click.argument("ids", metavar="ID[,ID...]")
@click.option(
    "--type",
    "-t",
    "as_type",
    type=click.Choice(EXPERIENCES),
    required=True,
    help="What each becomes.",
)
@click.option("--objective", help="Default: the capture's first 100 characters.")
@click.option("--outcome", help="Default: completed.")
@emotion_options
@pass_kernle
def process(k: Kernle, ids: str, as_type: str, **fields: Any) -> None:
    """Turn captures into episodes or notes.

    \b
    kernle raw process 3f2a91c0,8be04d17 --type note
    """
    for id in k.process_raws(ids.strip(", ").split(","), as_type, **fields):
        show_saved(k, id)


raw.add_command(process, "promote")
