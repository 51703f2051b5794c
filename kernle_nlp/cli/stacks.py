"""Commands for whole stacks: list, delete, serve, import and export."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click_default_group import DefaultGroup

from kernle_nlp.cli.options import (
    columns_option,
    dating_options,
    force_option,
    model_option,
    mood_option,
    pass_kernle,
    reading_options,
)
from kernle_nlp.cli.terminal import in_flags, inform, json_option, show, warn
from kernle_nlp.core.errors import needs_extra
from kernle_nlp.core.records import ImportReport
from kernle_nlp.present.wording import counted

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle
    from kernle_nlp.store.listing import StackInfo


stacks: click.Group = DefaultGroup(
    "stacks", default="list", default_if_no_args=True, help="List the stacks, or delete one."
)


@stacks.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the stacks on this machine. The word `list` may be left out.

    \b
    kernle stacks --json
    """
    from kernle_nlp.memory.stack import list_stacks

    found = list_stacks()
    width = max((len(stack.name) for stack in found), default=0)
    lines = [
        f"{stack.name:{width}}  {_contents(stack):>18}  {stack.size / 1e6:7,.1f} MB  "
        f"written {stack.written_at:%Y-%m-%d %H:%M}"
        for stack in found
    ]
    show(as_json, found, lines or ["No stacks."])


@stacks.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Delete it, and don't just describe it.")
@json_option
def delete(name: str, yes: bool, as_json: bool) -> None:
    """Delete a stack and all that it holds.

    \b
    kernle stacks delete scratch --yes
    """
    from kernle_nlp.memory.stack import delete_stack

    stack = delete_stack(name, dry_run=not yes)
    named = f"the stack {stack.name!r} ({_contents(stack)})"
    preview = [f"This would delete {named}.", "Nothing was deleted. Add --yes to do it."]
    show(as_json, vars(stack) | {"deleted": yes}, [f"Deleted {named}."] if yes else preview)


def _contents(stack: StackInfo) -> str:
    return "damaged" if stack.count is None else counted(stack.count, "memory", "memories")


@click.command()
@click.option(
    "--stacks",
    metavar="PATTERN",
    help="Serve every stack whose name fits, such as 'user-*'. Each call must then name its stack.",
)
@click.pass_obj
def mcp(stack_id: str | None, stacks: str | None) -> None:
    """Serve memory to an MCP host. It speaks over standard input and output.

    \b
    kernle -s assistant mcp
    kernle mcp --stacks "user-*"
    """
    from kernle_nlp.memory.api import Kernle

    with needs_extra("mcp", "The MCP server"):
        from kernle_nlp.mcp import build_server
    if stacks is None:
        with Kernle(stack_id) as k:
            build_server(k).run()
    elif stack_id:
        raise click.UsageError("give either -s for one stack or --stacks for many")
    else:
        build_server(stacks=stacks).run()


@click.command("import")
@click.argument("path", type=click.Path(readable=False))
@columns_option
@reading_options
@dating_options
@click.option(
    "--source",
    metavar="NAME",
    help="Its name in the stack; an earlier import's name continues that. Default: the file's.",
)
@mood_option
@click.option("--from-stack", metavar="NAME", help="The kernle 0.15 stack, if its name differs.")
@model_option
@json_option
@pass_kernle
def import_file(k: Kernle, path: str, as_json: bool, **options: Any) -> None:
    """Import a journal, a chat, a table, an export or a kernle 0.15 store.

    It is all or nothing, and doing it twice adds nothing. What you edited or forgot stays so.
    To undo it: kernle forget --where source=NAME

    \b
    kernle -s diary import Journal.zip
    kernle import garden.csv --column Entry --day-first
    kernle -s my-project import ~/.kernle/memories.db
    """
    report = k.import_file(path, **options)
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
