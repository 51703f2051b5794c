"""The top of the command tree."""

import click

from kernle_nlp.cli import (
    anxiety,
    beliefs,
    browsing,
    captures,
    memories,
    mood,
    narratives,
    recall,
    stacks,
    state,
    topics,
    trajectory,
    transfer,
)
from kernle_nlp.cli.completion import complete_stack, completion
from kernle_nlp.cli.detect import detect
from kernle_nlp.cli.mcp import mcp
from kernle_nlp.cli.model import model
from kernle_nlp.cli.report import report


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--stack",
    "-s",
    metavar="NAME",
    shell_complete=complete_stack,
    help="The memory stack. Default: KERNLE_STACK_ID, else 'default'.",
)
@click.version_option(package_name="kernle-nlp", message="%(package)s %(version)s")
@click.pass_context
def kernle(context: click.Context, stack: str | None) -> None:
    """Read emotion from text, and remember it. Everything runs on this machine.

    \b
    kernle emotion detect "I'm excited but nervous"
    kernle emotion detect --input reviews.csv --output scored.xlsx
    kernle -s diary import Journal.zip
    kernle -s diary emotion report
    kernle -s diary recall "the move" --feeling homesick
    """
    context.obj = stack


emotion = click.Group(
    "emotion",
    [detect, *topics.COMMANDS, *mood.COMMANDS, trajectory.trajectory, report],
    help="Detect emotion, and see the mood of a stack.",
)
for module in (
    anxiety,
    beliefs,
    browsing,
    captures,
    memories,
    narratives,
    recall,
    stacks,
    state,
    transfer,
):
    for command in module.COMMANDS:
        kernle.add_command(command)
for command in (completion, emotion, mcp, model):
    kernle.add_command(command)
