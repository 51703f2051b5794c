"""`kernle model finetune`: teach the detector a user's own labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import table_options, together
from kernle_nlp.cli.terminal import json_option, one_line, progress, show, warn
from kernle_nlp.errors import needs_extra
from kernle_nlp.formats.table import ReadOptions

if TYPE_CHECKING:
    from kernle_nlp.tuning.finetune import Tuning


def _scale_option(name: str, default: str) -> Any:
    return click.option(
        f"--{name}-scale",
        type=(float, float),
        metavar="LOW HIGH",
        help=f"The ends of the input's {name} scale. Default: {default}.",
    )


@click.command()
@click.option(
    "--input",
    "-i",
    "source",
    type=click.Path(readable=False),  # for completion; the reader checks it
    metavar="FILE|DIR|GLOB|-",
    help="A table of texts, with any of the columns valence, arousal and tags.",
)
@click.option("--from-stack", is_flag=True, help="Learn from the emotions given in the stack.")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="Where the model goes.",
)
@together(_scale_option("valence", "-1 1"), _scale_option("arousal", "0 1"))
@table_options
@click.option("--model", metavar="DIR", help="The model to start from. Default: the shipped one.")
@json_option
@click.pass_obj
def finetune(
    stack: str | None,
    /,
    source: str | None,
    from_stack: bool,
    output: Path,
    valence_scale: tuple[float, float] | None,
    arousal_scale: tuple[float, float] | None,
    model: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Fit new heads to your own labels, and report held-out figures before and after.

    \b
      kernle model finetune --input labelled.csv --output my-model
      kernle model finetune --input reviews.csv --valence-scale 1 5 --output my-model
      kernle -s journal model finetune --from-stack --output my-model
    """
    from kernle_nlp.detection.loading import load_model
    from kernle_nlp.stack.labels import given_labels
    from kernle_nlp.tuning.labels import read_labels

    if not (source or from_stack):
        raise click.UsageError("give --input FILE, --from-stack or both")
    given = {"valence": valence_scale, "arousal": arousal_scale}
    scales = {name: ends for name, ends in given.items() if ends}
    if not all(0 < abs(high - low) < float("inf") for low, high in scales.values()):
        raise click.UsageError("a scale needs two different ends, such as 1 5")
    with needs_extra("analysis", "Fine-tuning"):
        from kernle_nlp.tuning import finetune as tuning
    rows = read_labels(source, ReadOptions(**reading), scales) if source else []
    rows += given_labels(stack) if from_stack else []
    result = tuning.finetune(rows, load_model(model), output, progress)
    show(as_json, result, _lines(result, output))
    if result.too_few:
        counts = ", ".join(f"{name} ({count})" for name, count in result.too_few.items())
        warn(f"too few rows to learn: {one_line(counts, 300)}")
    if not any(verdict.helped for verdict in result.verdicts):
        warn(
            f"fine-tuning didn't help, so {output} answers as before; add rows or check the labels"
        )


def _lines(result: "Tuning", output: Path) -> Iterator[str]:
    def figure(value: float | None) -> str:
        return f"{'-' if value is None else f'{value:.3f}':>8}"

    yield f"{'Held out':32}{'Rows':>7}{'Before':>8}{'After':>8}"
    for verdict in result.verdicts:
        outcome = "kept" if verdict.helped else "didn't help, so left as it was"
        for measure, before in verdict.before.items():
            title = f"{one_line(verdict.name, 20)}, {measure}"
            figures = figure(before) + figure(verdict.after[measure])
            yield f"{title:32}{verdict.rows:7,}{figures}  {outcome}".rstrip()
            outcome = ""
    yield f"\nWrote {result.model} to {output}; use it with --model {output}"
