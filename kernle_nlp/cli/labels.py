"""What the commands that read a user's labelled table share."""

from typing import Any

import click

from kernle_nlp.cli.options import table_options, together

Ends = tuple[float, float] | None


def _scale_option(name: str, default: str) -> Any:
    return click.option(
        f"--{name}-scale",
        type=(float, float),
        metavar="LOW HIGH",
        help=f"The ends of the input's {name} scale. Default: {default}.",
    )


labels_options = together(
    click.option(
        "--input",
        "-i",
        "source",
        type=click.Path(readable=False),  # for completion; the reader checks it
        metavar="FILE|DIR|GLOB|-",
        help="A table of texts, with any of the columns valence, arousal and tags.",
    ),
    _scale_option("valence", "-1 1"),
    _scale_option("arousal", "0 1"),
    table_options,
)


def checked_scales(valence: Ends, arousal: Ends) -> dict[str, tuple[float, float]]:
    scales = {name: ends for name, ends in (("valence", valence), ("arousal", arousal)) if ends}
    if not all(0 < abs(high - low) < float("inf") for low, high in scales.values()):
        raise click.UsageError("a scale needs two different ends, such as 1 5")
    return scales


def figure(value: float | None, width: int = 8) -> str:
    return f"{'-' if value is None else f'{value:.3f}':>{width}}"
