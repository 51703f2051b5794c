"""Commands that list, delete and serve whole stacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click
from click_default_group import DefaultGroup

from kernle_nlp.cli.terminal import counted, json_option, show
from kernle_nlp.core.errors import needs_extra

if TYPE_CHECKING:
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
    return "damaged" if stack.count is None else counted(stack.count, "memory")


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


COMMANDS = [stacks, mcp]
