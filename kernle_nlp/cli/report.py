"""`kernle emotion report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.collection import by_option, pass_collection, rating_option
from kernle_nlp.cli.options import force_option, period_choice
from kernle_nlp.cli.terminal import json_option, say, say_json, warn
from kernle_nlp.present.wording import caveats

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection


def _checked_output(context: click.Context, _: click.Parameter, output: Path) -> Path:
    """Before the input is read, which can take minutes."""
    from kernle_nlp.present.report.writing import checked_output

    return output if context.resilient_parsing else checked_output(output, context.params["force"])


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    default="mood.html",
    callback=_checked_output,
    metavar="FILE",
    help="Default: mood.html.",
)
@force_option
@by_option
@rating_option
@click.option("--about", multiple=True, metavar="TOPIC", help="Show this topic too. Repeatable.")
@click.option(
    "--topics",
    type=click.IntRange(min=0),
    default=12,
    metavar="N",
    help="Find up to this many topics. Default: 12. With 0 the report is much quicker.",
)
@click.option(
    "--period", "-p", type=period_choice, help="The timeline's first view. Default: one that fits."
)
@click.option(
    "--min-group",
    type=click.IntRange(min=1),
    metavar="N",
    help="Pool groups of fewer people. Default: 5 for a table of answers. 1 holds nothing back.",
)
@click.option("--no-text", is_flag=True, help="Leave out all words, tags and names, for sharing.")
@json_option
@pass_collection
def report(entries: Collection, output: Path, no_text: bool, as_json: bool, **options: Any) -> None:
    """Write the mood's story as one web page, which works offline.

    \b
    kernle -s diary emotion report --about work
    kernle -s diary emotion report --output to-share.html --no-text
    kernle emotion report --input survey.xlsx --by team -o survey.html
    """
    path = entries.report(output, text=not no_text, **options)
    for note in caveats(entries):
        warn(note)
    if as_json:
        counts = {"count": len(entries), "left_out": entries.left_out}
        say_json({"output": str(path), "text": not no_text, **counts})
    else:
        caution = "" if no_text else " It quotes the entries; --no-text makes one to share."
        say(f"Wrote {path}.{caution}")
