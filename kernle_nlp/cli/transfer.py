"""`kernle import` and `kernle export`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import model_option, pass_kernle, table_options
from kernle_nlp.cli.terminal import inform, json_option, show, warn

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle


@click.command("import")
@click.argument("path", type=click.Path(readable=False))
@table_options
@click.option("--date-column", metavar="NAME", help="The column that holds the date.")
@click.option("--day-first/--month-first", default=None, help="How to read 03/04/2025.")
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
    """Import a journal, a table, an export or a kernle 0.15 store.

    It is all or nothing, and doing it twice adds nothing.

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
        warn(warning)
    added = ", ".join(
        f"{n:,} {kind.replace('raw', 'raw capture')}{'s' * (n != 1)}"
        for kind, n in report.added.items()
    )
    counts = {"Updated": report.updated, "Already there": report.already_present}
    counts |= {f"Skipped ({reason})": count for reason, count in report.skipped.items()}
    lines = [f"Imported into {k.stack_id} ({report.format}): {added or 'nothing new'}"]
    show(as_json, report, lines + [f"  {name}: {n:,}" for name, n in counts.items() if n])


@click.command()
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: standard output.")
@click.option("--json", "-j", is_flag=True, hidden=True, expose_value=False)
@pass_kernle
def export(k: Kernle, output: Path | None) -> None:
    """Write everything as JSON Lines. `kernle import` restores it exactly.

    \b
    kernle export --output backup.jsonl.gz
    """
    if output is None or output == Path("-"):
        k.export(sys.stdout.buffer)
    else:
        inform(f"Exported {k.export(output):,} records to {output}")


COMMANDS = [import_file, export]
