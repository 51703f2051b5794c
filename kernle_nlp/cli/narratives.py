"""`kernle narrative`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from kernle_nlp.cli.options import pass_kernle
from kernle_nlp.cli.terminal import feeling, json_option, one_line, short, show
from kernle_nlp.core.records import NARRATIVE_TYPES, SelfNarrative

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle
    from kernle_nlp.memory.narrative_check import NarrativeCheck
    from kernle_nlp.psyche.themes import NarrativeThemes

_RULE = "=" * 60
_JSON_CONTENT_LENGTH = 200
_TYPES = click.Choice(NARRATIVE_TYPES)
_one_type = click.option(
    "--type", "-t", "kind", type=_TYPES, default="identity", help="Default: identity."
)
_any_type = click.option("--type", "-t", "kind", type=_TYPES, help="Default: all.")


@click.group()
def narrative() -> None:
    """The stack's story about itself."""


def _list_line(label: str, items: list[str]) -> list[str]:
    return [f"{label}: {', '.join(items)}"] if items else []


def _lists(themes: list[str], tensions: list[str]) -> list[str]:
    return [*_list_line("  Themes", themes), *_list_line("  Tensions", tensions)]


@narrative.command("show")
@_one_type
@json_option
@pass_kernle
def show_active(k: Kernle, kind: str, as_json: bool) -> None:
    """Show the active narrative.

    \b
    kernle narrative show --type aspirational
    """
    lines = [f"No active {kind} narrative; write one with `kernle narrative update`."]
    if found := k.narrative_get_active(kind):
        lines = [
            f"Self-Narrative [{kind}]",
            _RULE,
            f"  ID: {found.id[:9]}...",
            *([f"  Epoch: {short(found.epoch_id)}"] if found.epoch_id else []),
            *_lists(found.key_themes, found.unresolved_tensions),
            f"  Created: {found.created_at.date()}",
            "",
            found.content,
        ]
    show(as_json, found, lines)


@narrative.command()
@click.option("--content", "-c", required=True, help="The story itself.")
@_one_type
@click.option("--theme", "themes", multiple=True, help="A key theme. Repeatable.")
@click.option("--tension", "tensions", multiple=True, help="An open question. Repeatable.")
@click.option("--epoch-id", help="The epoch that it belongs to.")
@json_option
@pass_kernle
def update(
    k: Kernle,
    content: str,
    kind: str,
    themes: list[str],
    tensions: list[str],
    epoch_id: str | None,
    as_json: bool,
) -> None:
    """Save a narrative, which supersedes the last one of its type.

    \b
    kernle narrative update -c "I keep the servers running." --theme upkeep
    """
    id = k.narrative_save(content, kind, themes, tensions, epoch_id)
    lines = [f"Narrative updated ({kind})", f"  ID: {short(id)}", *_lists(themes, tensions)]
    show(as_json, {"narrative_id": id, "narrative_type": kind}, lines)


@narrative.command()
@_any_type
@json_option
@pass_kernle
def history(k: Kernle, kind: str | None, as_json: bool) -> None:
    """List every version.

    \b
    kernle narrative history --type identity
    """
    found = k.narrative_list(kind, active_only=False)
    lines = ["Self-Narrative History", _RULE]
    for version in sorted(found, key=lambda each: NARRATIVE_TYPES.index(each.narrative_type)):
        lines += [
            "",
            f"  [{version.narrative_type}] ({'ACTIVE' if version.is_active else 'inactive'})",
            f"      ID: {short(version.id)}",
            f"      {one_line(version.content, 80)}",
            *_list_line("      Themes", version.key_themes),
            f"      Created: {version.created_at.date()}",
        ]
    show(as_json, list(map(_shortened, found)), lines if found else ["No narratives."])


def _shortened(version: SelfNarrative) -> SelfNarrative:
    if len(version.content) <= _JSON_CONTENT_LENGTH:
        return version
    return replace(version, content=version.content[:_JSON_CONTENT_LENGTH] + "...")


@narrative.command()
@_any_type
@json_option
@pass_kernle
def themes(k: Kernle, kind: str | None, as_json: bool) -> None:
    """Follow themes, tensions and tone from version to version.

    \b
    kernle narrative themes --type identity
    """
    found = k.narrative_themes(kind)
    show(as_json, found, _theme_lines(found) if found.versions else ["No narratives."])


def _theme_lines(found: NarrativeThemes) -> Iterator[str]:
    yield from ["Narrative Themes", _RULE]
    for title, threads in (("Themes", found.themes), ("Tensions", found.tensions)):
        yield f"  {title}:" if threads else f"  {title}: none"
        for thread in threads:
            yield (
                f"    {thread.status:11}{thread.name} [{thread.narrative_type}]: "
                f"{thread.days} days, {thread.since.date()} "
                f"to {thread.until.date() if thread.until else 'now'}"
            )
    yield "  Tone by version:"
    for version in found.versions:
        changes = [f"+{t}" for t in version.themes_added] + [
            f"-{t}" for t in version.themes_dropped
        ]
        felt = feeling(version.valence, version.arousal, changes)
        yield f"    {version.created_at.date()} [{version.narrative_type}] {felt}"
    yield "  Tone by epoch:"
    for tone in found.epochs:
        yield f"    {tone.epoch or 'No epoch'}: {feeling(tone.valence, tone.arousal, tone.themes)}"


@narrative.command()
@_one_type
@click.option("--days", "-d", default=30, show_default=True, help="How far back is recent.")
@json_option
@pass_kernle
def check(k: Kernle, kind: str, days: int, as_json: bool) -> None:
    """Hold the active narrative against recent memories.

    \b
    kernle narrative check --days 90
    """
    found = k.narrative_check(kind, days)
    show(as_json, found, _check_lines(found, f"Narrative Check [{kind}], past {days} days"))


def _check_lines(found: NarrativeCheck, title: str) -> Iterator[str]:
    yield from [title, _RULE, f"  Drift: {found.drift:.0%} (memories: {found.memories:,})"]
    for label, topics in [
        ("Theme", found.themes),
        ("Tension", found.tensions),
        ("Recurring, but not in the narrative", found.unmentioned),
    ]:
        for topic in topics:
            felt = f"{topic.count:,} recent, {feeling(topic.valence, topic.arousal)}"
            yield f"\n  {label}: {topic.name} ({felt if topic.count else 'no recent experience'})"
            for memory in topic.memories:
                yield f"    {memory.id[:8]}  {memory.at.date()}  {one_line(memory.text, 70)}"
