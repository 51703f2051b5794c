"""Commands that write episodes and notes, and erase any memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import model_option, pass_kernle, together
from kernle_nlp.cli.terminal import feeling, json_option, say, short, show
from kernle_nlp.records import NOTE_TYPES, Memory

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
    click.option("--context-tag", "context_tags", multiple=True, help="A tag for it. Repeatable."),
)
_DERIVED_HELP = "Stored, but not checked."


def _saved_lines(memory: Memory) -> Iterator[str]:
    yield f"{memory.kind.capitalize()} saved: {short(memory.id)}"
    if (emotion := memory.emotion).given or emotion.model:
        yield f"  {feeling(emotion.valence, emotion.arousal, emotion.tags)}"


def show_saved(k: Kernle, id: str, as_json: bool = False) -> None:
    if memory := k.get(id):
        show(as_json, memory, _saved_lines(memory))


@click.command()
@click.argument("objective")
@click.argument("outcome")
@click.option("--lesson", "-l", "lessons", multiple=True, help="What was learnt. Repeatable.")
@click.option("--tag", "-t", "tags", multiple=True, help="A topic tag. Repeatable.")
@click.option("--derived-from", "-r", multiple=True, help=_DERIVED_HELP)
@_memory_options
@json_option
@model_option
@pass_kernle
def episode(k: Kernle, emotions: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Record what was tried and how it went.

    \b
    kernle episode "Move the database" "Failed halfway" --lesson "Rehearse on a copy"
    """
    show_saved(k, k.episode(emotional_tags=list(emotions) or None, **fields), as_json)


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
@click.option("--tag", "tags", multiple=True, help="A topic tag. Repeatable.")
@click.option("--derived-from", multiple=True, help=_DERIVED_HELP)
@click.option("--protect", "-p", is_flag=True, hidden=True)
@_memory_options
@json_option
@model_option
@pass_kernle
def note(k: Kernle, emotions: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Record a note.

    \b
    kernle -s diary note "A quiet walk by the canal." --at 2025-03-09T18:30
    kernle note "Signed the lease" --valence 0.7 --json
    """
    show_saved(k, k.note(emotional_tags=list(emotions) or None, **fields), as_json)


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


@click.command()
@click.argument("id")
@pass_kernle
def forget(k: Kernle, id: str) -> None:
    """Erase a memory from the file. Any raw capture that it came from goes too.

    \b
    kernle forget 3f2a91c0
    """
    say(f"Forgotten: {', '.join(map(short, k.forget(id)))}")


COMMANDS = [episode, note, reflect, forget]
