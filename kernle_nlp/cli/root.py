"""The top of the command tree."""

import click

from kernle_nlp.cli import anxiety, memories, mood, narratives, recall, state, trajectory, transfer
from kernle_nlp.cli.detect import detect
from kernle_nlp.cli.model import model


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--stack", "-s", help="The memory stack. Default: KERNLE_STACK_ID, else 'default'.")
@click.version_option(package_name="kernle-nlp")
@click.pass_context
def kernle(context: click.Context, stack: str | None) -> None:
    """Read emotion from text, and remember it. Everything runs on this machine."""
    context.obj = stack


emotion = click.Group(
    "emotion",
    [detect, *mood.COMMANDS, trajectory.trajectory, trajectory.report],
    help="Detect emotion, and see the mood of a stack.",
)
for module in (anxiety, memories, narratives, recall, state, transfer):
    for command in module.COMMANDS:
        kernle.add_command(command)
kernle.add_command(emotion)
kernle.add_command(model)
