"""`kernle emotion report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kernle_nlp.cli.options import date_options, pass_kernle, period_choice
from kernle_nlp.cli.terminal import json_option, say, say_json

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    default="mood.html",
    metavar="FILE",
    help="Default: mood.html.",
)
@click.option(
    "--period", "-p", type=period_choice, help="The timeline's first view. Default: one that fits."
)
@date_options
@click.option("--no-text", is_flag=True, help="Leave out your words, tags and names, for sharing.")
@json_option
@pass_kernle
def report(
    k: Kernle,
    output: Path,
    period: str | None,
    since: str | None,
    until: str | None,
    no_text: bool,
    as_json: bool,
) -> None:
    """Write the mood's story as one web page, which works offline.

    \b
    kernle -s diary emotion report --output to-share.html --no-text
    """
    path = k.report(output, period, since, until, text=not no_text)
    if as_json:
        say_json({"output": str(path), "text": not no_text})
    else:
        caution = "" if no_text else " It quotes your entries; --no-text makes one to share."
        say(f"Wrote {path}.{caution}")
