"""Commands that write and erase memories: episodes, notes, captures and beliefs."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click
from click_default_group import DefaultGroup

from kernle_nlp.affect import MAX_TEXT_LENGTH
from kernle_nlp.cli.options import limit_option, pass_kernle, together
from kernle_nlp.cli.terminal import (
    feeling,
    json_option,
    one_line,
    say,
    short,
    show,
)
from kernle_nlp.records import (
    BELIEF_TYPES,
    EXPERIENCES,
    NOTE_TYPES,
)

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle

_memory_options = together(
    click.option("--valence", "-v", type=float, help="From -1 to 1. Default: detected."),
    click.option("--arousal", "-a", type=float, help="From 0 to 1. Default: detected."),
    click.option("--emotion", "-e", "emotions", multiple=True, help="An emotion tag. Repeatable."),
    click.option(
        "--auto-emotion/--no-auto-emotion",
        "auto_detect",
        default=True,
        help="Detect what isn't given.",
    ),
    click.option("--at", metavar="WHEN", help="When it happened, in ISO form. Default: now."),
    click.option("--key", help="A retry with the same key adds nothing."),
    click.option("--source", help="Where it came from."),
    click.option("--context", help="The project or setting."),
    click.option("--context-tag", "context_tags", multiple=True, help="Repeatable."),
)
_DERIVED_HELP = "Stored, but not checked."


def _saved(k: Kernle, id: str) -> None:
    if memory := k.get(id):
        say(f"{memory.kind.capitalize()} saved: {short(id)}")
        if (emotion := memory.emotion).given or emotion.model:
            say(f"  {feeling(emotion.valence, emotion.arousal, emotion.tags)}")


@click.command()
@click.argument("objective")
@click.argument("outcome")
@click.option("--lesson", "-l", "lessons", multiple=True, help="What was learnt. Repeatable.")
@click.option("--tag", "-t", "tags", multiple=True, help="Repeatable.")
@click.option("--derived-from", "-r", multiple=True, help=_DERIVED_HELP)
@_memory_options
@pass_kernle
def episode(k: Kernle, emotions: tuple[str, ...], **fields: Any) -> None:
    """Record what was tried and how it went."""
    _saved(k, k.episode(emotional_tags=list(emotions) or None, **fields))


@click.command()
@click.argument("content")
@click.option(
    "--type",
    type=click.Choice(NOTE_TYPES),
    default="note",
    metavar="TYPE",
    help=", ".join(NOTE_TYPES),
)
@click.option("--speaker", "-s", help="Who said a quote.")
@click.option("--reason", "-r", help="Why a decision was made.")
@click.option("--tag", "tags", multiple=True, help="Repeatable.")
@click.option("--derived-from", multiple=True, help=_DERIVED_HELP)
@click.option("--protect", "-p", is_flag=True, hidden=True)
@_memory_options
@pass_kernle
def note(k: Kernle, emotions: tuple[str, ...], **fields: Any) -> None:
    """Record a note."""
    _saved(k, k.note(emotional_tags=list(emotions) or None, **fields))


@click.command()
@click.argument("id")
@click.option("--lesson", "-l", "lessons", multiple=True, required=True, help="Repeatable.")
@pass_kernle
def reflect(k: Kernle, id: str, lessons: list[str]) -> None:
    """Add lessons to an episode."""
    say(f"Lessons added to {short(k.reflect(id, lessons))}")


@click.command()
@click.argument("id")
@pass_kernle
def forget(k: Kernle, id: str) -> None:
    """Erase a memory from the file, with any raw capture that it came from."""
    say(f"Forgotten: {', '.join(map(short, k.forget(id)))}")


raw: click.Group = DefaultGroup(
    "raw", default="capture", help="Capture a text now, and process it later."
)


@raw.command()
@click.argument("content", required=False)
@click.option("--tags", "-t", default="", help="Separated by commas.")
@click.option("--source", "-s", default="cli")
@click.option("--quiet", "-q", is_flag=True, help="Print only the short id.")
@click.option("--stdin", is_flag=True, help="Read the text from standard input.")
@pass_kernle
def capture(
    k: Kernle, content: str | None, tags: str, source: str, quiet: bool, stdin: bool
) -> None:
    """Capture CONTENT. The word `capture` may be left out."""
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
    """List captures, the newest first."""
    found = k.list_raw(processed, limit)
    lines = [
        f"{entry['id'][:8]}  {entry['captured_at'][:10]}  "
        f"{'processed' if entry['processed'] else 'waiting  '}  {one_line(entry['blob'], 60)}"
        for entry in found
    ]
    show(as_json, found, lines or ["No captures."])


@raw.command()
@click.argument("ids", metavar="ID[,ID...]")
@click.option("--type", "-t", "as_type", type=click.Choice(EXPERIENCES), required=True)
@click.option("--objective", help="Default: the capture's first 100 characters.")
@click.option("--outcome", help="Default: completed.")
@pass_kernle
def process(k: Kernle, ids: str, as_type: str, **fields: Any) -> None:
    """Turn captures into episodes or notes."""
    for id in k.process_raws(ids.strip(", ").split(","), as_type, **fields):
        _saved(k, id)


raw.add_command(process, "promote")


@click.group()
def belief() -> None:
    """Beliefs, each held with a confidence."""


_confidence_option = click.option("--confidence", "-c", default=0.8, show_default=True)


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
@pass_kernle
def add(k: Kernle, **fields: Any) -> None:
    """Add a belief."""
    _saved(k, k.belief(**fields))


@belief.command()
@click.argument("old_id")
@click.argument("new_statement", metavar="STATEMENT")
@_confidence_option
@click.option("--reason", "-r", help="Why it changed.")
@pass_kernle
def supersede(k: Kernle, **fields: Any) -> None:
    """Replace a belief."""
    _saved(k, k.supersede_belief(**fields))


@belief.command("list")
@click.option("--all", "-a", "replaced_too", is_flag=True, help="Also those that were replaced.")
@limit_option(20)
@click.option("--scope", "belief_scope", type=click.Choice(["self", "world", "relational"]))
@click.option("--domain", "source_domain")
@click.option("--abstraction-level", type=click.Choice(["specific", "domain", "universal"]))
@json_option
@pass_kernle
def list_beliefs(k: Kernle, replaced_too: bool, limit: int, as_json: bool, **wanted: Any) -> None:
    """List beliefs, the newest first."""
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


COMMANDS = [episode, note, reflect, forget, raw, belief]
