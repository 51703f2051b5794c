"""`kernle model evaluate` and `finetune`: hold a detector against labels, or teach it them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.model import corpora_folder, corpora_options, figure, figure_lines
from kernle_nlp.cli.options import force_option, model_options, reading_options, together
from kernle_nlp.cli.terminal import json_option, one_line, progress, show, warn
from kernle_nlp.core.errors import needs_extra
from kernle_nlp.formats.table import ReadOptions

if TYPE_CHECKING:
    from kernle_nlp.training.evaluation import Evaluation
    from kernle_nlp.training.tuning.checking import Check
    from kernle_nlp.training.tuning.finetune import Tuning


Ends = tuple[float, float] | None


def _scale_option(name: str, default: str) -> Any:
    return click.option(
        f"--{name}-scale",
        type=(float, float),
        metavar="LOW HIGH",
        help=f"The ends of the input's {name} scale. Default: {default}.",
    )


_labels_options = together(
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
    click.option("--column", metavar="NAME", help="The column that holds the text."),
    reading_options,
)


def checked_scales(valence: Ends, arousal: Ends) -> dict[str, tuple[float, float]]:
    scales = {name: ends for name, ends in (("valence", valence), ("arousal", arousal)) if ends}
    if not all(0 < abs(high - low) < float("inf") for low, high in scales.values()):
        raise click.UsageError("a scale needs two different ends, such as 1 5")
    return scales


@click.command()
@_labels_options
@click.option(
    "--person",
    metavar="COLUMN",
    help="Who wrote each text, for the agreement within and between people. Default: speaker.",
)
@corpora_options
@model_options
@json_option
def evaluate(
    source: str | None,
    valence_scale: Ends,
    arousal_scale: Ends,
    person: str | None,
    data: Path | None,
    texts: Path | None,
    sources: Path,
    model: str | None,
    device: str,
    as_json: bool,
    **reading: Any,
) -> None:
    """Measure a model against your own ratings, or on the public test splits.

    \b
      kernle model evaluate --input rated.csv --valence-scale 1 5
      kernle model evaluate
      kernle model evaluate --data corpora --model multilingual
    """
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.detection.loading import load_model
    from kernle_nlp.training.tuning.checking import check
    from kernle_nlp.training.tuning.labels import read_labels

    scales, options = checked_scales(valence_scale, arousal_scale), ReadOptions(**reading)
    if source and data:
        raise click.UsageError("give --input for your own labels, or --data for the corpora")
    if source:
        rows = read_labels(source, options, scales, person)
        checked = check(rows, Detector(model, device), progress)
        show(as_json, checked, _check_lines(checked))
        if checked.left_out:
            warn(f"{checked.left_out:,} rows in a language that the model can't read are left out")
        if checked.unknown_tags:
            unknown = one_line(", ".join(checked.unknown_tags), 300)
            warn(f"the model has no tag {unknown}; `kernle model finetune` can add tags")
        return
    if scales or options.column or person:
        raise click.UsageError("a scale or a column describes your own labels; add --input FILE")
    with needs_extra("torch", "Evaluation"):
        from kernle_nlp.training import evaluation
        from kernle_nlp.training.corpora import read_corpora
    loaded = load_model(model, device)
    found = evaluation.evaluate(loaded, read_corpora(corpora_folder(data, sources), texts))
    show(as_json, found, _evaluation_lines(found))


def _evaluation_lines(found: "Evaluation") -> Iterator[str]:
    yield from figure_lines(found.figures)
    yield f"\n{'Tag':16}{'Precision':>10}{'Recall':>8}{'Rows':>7}  Judged on"
    for tag, figures in found.tag_figures.items():
        yield "{:16}{precision:10.2f}{recall:8.2f}{rows:7,}  {corpus}".format(tag, **figures)
    if found.language_figures:
        yield f"\n{'Language':10}{'Gap':>8}{'r':>8}{'AUC':>8}"
    for language, measures in found.language_figures.items():
        yield f"{language:10}" + "".join(map(figure, measures.values()))
    yield ""
    for kind, moves in found.swaps.items():
        yield "Swapping a {} moves valence by {mean:.3f}, at most {worst:.3f}".format(kind, **moves)


def _check_lines(checked: "Check") -> Iterator[str]:
    yield f"{checked.model} against your labels of {checked.rows:,} texts"
    if checked.ratings:
        yield f"\n{'':16}{'Rows':>7}{'r':>8}{'95% interval':>16}{'Mean error':>12}{'Bias':>8}"
    for name, rating in checked.ratings.items():
        correlation = "".join(map(figure, (rating.r, rating.low, rating.high)))
        yield f"{name:16}{rating.rows:7,}{correlation}{rating.mean_error:12.3f}{rating.bias:+z8.3f}"
        for kind, each in (("within", rating.within), ("between", rating.between)):
            if each:
                correlation = "".join(map(figure, (each.r, each.low, each.high)))
                yield f"{f'  {kind} people':23}{correlation}  of {each.people:,} people"
    if checked.tags:
        yield f"\n{'':16}{'Rows':>7}{'F1':>8}{'Precision':>11}{'Recall':>8}"
    for name, tag in checked.tags.items():
        measures = f"{tag.f1:8.3f}{figure(tag.precision, 11)}{tag.recall:8.3f}"
        yield f"{one_line(name, 15):16}{tag.rows:7,}{measures}"
    for name, rating in checked.ratings.items():
        yield f"\nFurthest apart in {name} (yours, the model's):"
        for miss in rating.furthest:
            yield f"  {miss.given:+z.2f}  {miss.found:+z.2f}  {one_line(miss.text, 80)}"


@click.command()
@_labels_options
@click.option("--from-stack", is_flag=True, help="Learn from the emotions given in the stack.")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="Where the model goes.",
)
@click.option(
    "--model",
    metavar="NAME_OR_DIR",
    help="The model to start from: english, multilingual or a folder. "
    "Default: the shipped one for the texts' language.",
)
@force_option
@json_option
@click.pass_obj
def finetune(
    stack: str | None,
    /,
    source: str | None,
    from_stack: bool,
    output: Path,
    force: bool,
    valence_scale: Ends,
    arousal_scale: Ends,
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
    from kernle_nlp.memory.api import Kernle
    from kernle_nlp.training.tuning.labels import given_in, read_labels

    if not (source or from_stack):
        raise click.UsageError("give --input FILE, --from-stack or both")
    scales = checked_scales(valence_scale, arousal_scale)
    with needs_extra("analysis", "Fine-tuning"):
        from kernle_nlp.training.tuning import finetune as tuning
    rows = read_labels(source, ReadOptions(**reading), scales) if source else []
    if from_stack:
        with Kernle(stack) as k:
            rows += given_in(reversed(k.memories()))
    result = tuning.finetune(rows, model, output, progress, force)
    show(as_json, result, _tuning_lines(result, output))
    if result.too_few:
        counts = ", ".join(f"{name} ({count})" for name, count in result.too_few.items())
        warn(f"too few rows to learn: {one_line(counts, 300)}")
    if not any(verdict.helped for verdict in result.verdicts):
        warn(
            f"fine-tuning didn't help, so {output} answers as before; add rows or check the labels"
        )


def _tuning_lines(result: "Tuning", output: Path) -> Iterator[str]:
    yield f"{'Held out':32}{'Rows':>7}{'Before':>8}{'After':>8}"
    for verdict in result.verdicts:
        outcome = "kept" if verdict.helped else "didn't help, so left as it was"
        for measure, before in verdict.before.items():
            title = f"{one_line(verdict.name, 20)}, {measure}"
            figures = figure(before) + figure(verdict.after[measure])
            yield f"{title:32}{verdict.rows:7,}{figures}  {outcome}".rstrip()
            outcome = ""
    yield f"\nWrote {result.model} to {output}; use it with --model {output}"
