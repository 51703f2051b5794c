"""The top of the command tree."""

import click

from kernle_nlp.cli.detect import detect
from kernle_nlp.cli.model import model


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--stack", "-s", help="The memory stack. Default: KERNLE_STACK_ID, else 'default'.")
@click.version_option(package_name="kernle-nlp")
@click.pass_context
def kernle(context: click.Context, stack: str | None) -> None:
    """Read emotion from text, and remember it. Everything runs on this machine."""
    context.obj = stack


@kernle.group()
def emotion() -> None:
    """Detect emotion."""


emotion.add_command(detect)
kernle.add_command(model)
