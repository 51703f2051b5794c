"""`kernle model`: inspect, evaluate and train the detector."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from kernle_nlp.cli.finetune import finetune
from kernle_nlp.cli.options import device_option, model_options, together
from kernle_nlp.cli.terminal import inform, json_option, say, say_json
from kernle_nlp.errors import needs_extra
from kernle_nlp.resources import DATA_DIR, MODEL_DIR

_corpora_options = together(
    click.option(
        "--data",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A folder of the corpora. Default: download them.",
    ),
    click.option(
        "--sources",
        type=click.Path(path_type=Path),
        default=DATA_DIR / "corpora.json",
        metavar="FILE",
        help="Other URLs and checksums for the corpora, laid out like data/corpora.json.",
    ),
)


@click.group(commands=[finetune])
def model() -> None:
    """Inspect, evaluate, train and fine-tune the detector."""


@model.command()
@model_options
@json_option
def info(model: str | None, device: str, as_json: bool) -> None:
    """Say which model is loaded, and what it was measured at.

    \b
      kernle model info
      kernle model info --model my-model --json
    """
    from kernle_nlp.detection.loading import load_model

    loaded = load_model(model, device)
    manifest, classifier = loaded.manifest, loaded.pipeline.classifier
    facts = {
        "model": loaded.id,
        "source": loaded.source,
        "back_end": loaded.back_end,
        "threads": classifier.threads,
        "passage_tokens": classifier.max_tokens,
        **(
            {"encoder": manifest.recipe["student"]["encoder"], "licence": manifest.licence}
            if manifest
            else {}
        ),
    }
    tags = list(dict.fromkeys(place.name for place in classifier.places if place.is_tag))
    if loaded.pipeline.user_heads:
        tags = list(loaded.pipeline.tags)
    figures = manifest.figures if manifest else {}
    if as_json:
        calibration = asdict(loaded.pipeline.calibration)
        say_json(facts | {"tags": tags, "calibration": calibration, "figures": figures})
        return
    say(*(f"{name.replace('_', ' ').capitalize() + ':':16}{fact}" for name, fact in facts.items()))
    say(f"{'Tags:':16}{', '.join(tags) or 'none'}")
    if figures:
        say("", *_figure_lines(figures))


@model.command()
@_corpora_options
@model_options
@json_option
def evaluate(
    data: Path | None, sources: Path, model: str | None, device: str, as_json: bool
) -> None:
    """Measure a model on the test splits, beside its parts and VADER alone.

    \b
      kernle model evaluate
      kernle model evaluate --data corpora --model my-model
    """
    from kernle_nlp.detection.loading import load_model
    from kernle_nlp.training.corpora import read_corpora

    with needs_extra("torch", "Evaluation"):
        from kernle_nlp.training import evaluation
    found = evaluation.evaluate(load_model(model, device), read_corpora(_corpora(data, sources)))
    if as_json:
        say_json(found)
        return
    say(*_figure_lines(found.figures), "", *_tag_lines(found.tag_figures), "")
    for kind, moves in found.swaps.items():
        say(f"Swapping a {kind} moves valence by {moves['mean']:.3f}, at most {moves['worst']:.3f}")


@model.command()
@_corpora_options
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    default="models",
    metavar="DIR",
    help="Where the model goes. Default: models.",
)
@click.option(
    "--checkpoints",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Default: ~/.cache/kernle-nlp/checkpoints.",
)
@click.option(
    "--recipe",
    type=click.Path(path_type=Path),
    default=MODEL_DIR,
    metavar="DIR",
    help="The model whose manifest gives the recipe. Default: the shipped one.",
)
@click.option("--encoder", metavar="NAME_OR_DIR", help="A BERT model, in place of the recipe's.")
@click.option(
    "--teacher", metavar="NAME_OR_DIR|none", help="A BERT or RoBERTa model; none is twice as quick."
)
@click.option("--epochs", type=click.IntRange(1), help="Default: the recipe's.")
@click.option("--seed", type=click.IntRange(0), help="Default: the recipe's.")
@device_option
def train(
    data: Path | None,
    sources: Path,
    output: Path,
    checkpoints: Path | None,
    recipe: Path,
    teacher: str | None,
    device: str,
    **changes: Any,
) -> None:
    """Train, quantise, calibrate and evaluate a detector. Run it again to resume.

    \b
      kernle model train --output my-model
      kernle model train --data corpora --teacher none --epochs 1 --output quick-model
    """
    from kernle_nlp.training.download import read_sources
    from kernle_nlp.training.recipe import read_recipe

    with needs_extra("torch", "Training"):
        from kernle_nlp.training import train as training
    chosen = read_recipe(recipe).changed(teacher, changes)
    manifest = training.train(
        _corpora(data, sources),
        read_sources(sources),
        chosen,
        output,
        checkpoints or _cache_dir() / "checkpoints",
        inform,
        device,
    )
    say(*_figure_lines(manifest.figures), "", f"Wrote {manifest.id} to {output}")


def _cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kernle-nlp"


def _corpora(data: Path | None, sources: Path) -> Path:
    from kernle_nlp.training.download import download, read_sources

    return data or download(read_sources(sources), _cache_dir() / "corpora", inform)


def _tag_lines(tags: dict[str, dict[str, Any]]) -> list[str]:
    row = "{:16}{precision:10.2f}{recall:8.2f}{rows:7,}  {corpus}"
    return [
        f"{'Tag':16}{'Precision':>10}{'Recall':>8}{'Rows':>7}  Judged on",
        *(row.format(tag, **figures) for tag, figures in tags.items()),
    ]


def _figure_lines(figures: dict[str, dict[str, float | None]]) -> list[str]:
    return [
        f"{'':34}{'Pipeline':>12}{'With tags':>12}{'Classifier':>12}{'VADER':>12}",
        *(
            f"{measure:34}"
            + "".join(f"{'-' if v is None else f'{v:.3f}':>12}" for v in row.values())
            for measure, row in figures.items()
        ),
    ]
