"""`kernle mcp`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kernle_nlp.cli.options import pass_kernle
from kernle_nlp.errors import needs_extra

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle


@click.command()
@pass_kernle
def mcp(k: Kernle) -> None:
    """Serve the stack to an MCP host. It speaks over standard input and output.

    \b
    kernle -s assistant mcp
    """
    with needs_extra("mcp", "The MCP server"):
        from kernle_nlp.mcp import build_server
    build_server(k).run()
