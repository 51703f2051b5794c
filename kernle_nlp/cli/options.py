"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from kernle_nlp.formats.reading import FORMATS

_Command = TypeVar("_Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def apply(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


device_option = click.option(
    "--device", default="cpu", metavar="cpu|cuda", help="Where the model runs. Default: cpu."
)
model_options = together(
    click.option(
        "--model",
        metavar="NAME_OR_DIR",
        help="A kernle model's folder, or a transformers text classifier.",
    ),
    device_option,
)

# Their names are the fields of `ReadOptions`.
table_options = together(
    click.option("--column", metavar="NAME", help="The column that holds the text."),
    click.option("--encoding", default="utf-8", help="The input's encoding. Default: utf-8."),
    click.option(
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="The input's format, if its extension doesn't say.",
    ),
    click.option("--sheet", metavar="NAME", help="The worksheet to read."),
    click.option(
        "--header/--no-header",
        "has_header",
        default=True,
        help="Without a header, the columns are named 1, 2, 3...",
    ),
)
