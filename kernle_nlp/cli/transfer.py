"""`kernle import` and `kernle export`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import (
    dating_options,
    force_option,
    model_option,
    pass_kernle,
    reading_options,
)
from kernle_nlp.cli.terminal import counted, in_flags, inform, json_option, show, warn
from kernle_nlp.core.records import ImportReport

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle


@click.command("import")
@click.argument("path", type=click.Path(readable=False))
@click.option("--column", metavar="NAME", multiple=True, help="A column of text. Repeatable.")
@reading_options
@dating_options
@click.option(
    "--source",
    metavar="NAME",
    help="Its name in the stack; an earlier import's name continues that. Default: the file's.",
)
@click.option(
    "--mood",
    "moods",
    multiple=True,
    metavar="NAME=VALUE",
    help="What a renamed Daylio mood means: rad, good, meh, bad, awful or a valence. Repeatable.",
)
@click.option("--from-stack", metavar="NAME", help="The kernle 0.15 stack, if its name differs.")
@model_option
@json_option
@pass_kernle
def import_file(k: Kernle, path: str, moods: list[str], as_json: bool, **options: Any) -> None:
    """Import a journal, a chat, a table, an export or a kernle 0.15 store.

    It is all or nothing, and doing it twice adds nothing. What you edited or forgot stays so.
    To undo it: kernle forget --where source=NAME

    \b
    kernle -s diary import Journal.zip
    kernle import garden.csv --column Entry --day-first
    kernle -s my-project import ~/.kernle/memories.db
    """
    if not all("=" in mood for mood in moods):
        raise click.UsageError("--mood takes NAME=VALUE, such as sleepy=meh")
    meanings = {name: value for name, _, value in (mood.rpartition("=") for mood in moods)}
    report = k.import_file(path, moods=meanings, **options)
    for warning in report.warnings:
        warn(in_flags(warning))
    show(as_json, report, _summary_lines(k.stack_id, report))


def _summary_lines(stack: str, report: ImportReport) -> list[str]:
    added = [counted(n, kind.replace("raw", "raw capture")) for kind, n in report.added.items()]
    changed = {"updated": report.updated, "erased": report.erased}
    done = ", ".join(added or [f"{n:,} {what}" for what, n in changed.items() if n])
    counts = {"Updated": report.updated, "Already there": report.already_present}
    counts |= {"Kept beside another version": report.kept_both}
    counts |= {"Erased (the backup has them as forgotten)": report.erased}
    counts |= {f"Skipped ({reason})": count for reason, count in report.skipped.items()}
    counts |= {"Left out (unreadable)": report.left_out}
    counts |= {"Stored without a mood (no model reads the language)": report.unread}
    return [
        f"Imported into {stack} ({report.format}): {done or 'nothing new'}",
        *(f"  {name}: {count:,}" for name, count in counts.items() if count),
        *([f"  Source: {report.source}"] if report.source else []),
    ]


@click.command()
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: standard output.")
@force_option
@click.option("--json", "-j", is_flag=True, hidden=True, expose_value=False)
@pass_kernle
def export(k: Kernle, output: Path | None, force: bool) -> None:
    """Write everything as JSON Lines. `kernle import` restores it exactly.

    \b
    kernle export --output backup.jsonl.gz
    """
    if output is None or output == Path("-"):
        k.export(sys.stdout.buffer)
    else:
        inform(f"Exported {counted(k.export(output, force=force), 'record')} to {output}")


COMMANDS = [import_file, export]
