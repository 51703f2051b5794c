"""`kernle model info` and `train`."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from kernle_nlp.cli.options import device_option, force_option, model_options, together
from kernle_nlp.cli.terminal import inform, json_option, say, say_json
from kernle_nlp.core.errors import needs_extra
from kernle_nlp.resources import DATA_DIR, MODEL_DIR, MULTILINGUAL_DIR

corpora_options = together(
    click.option(
        "--data",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A folder of the corpora. Default: download them.",
    ),
    click.option(
        "--texts",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A folder of the texts in data/texts.json. Without it, their labels go unused.",
    ),
    click.option(
        "--sources",
        type=click.Path(path_type=Path),
        default=DATA_DIR / "corpora.json",
        metavar="FILE",
        help="Other URLs and checksums for the corpora, laid out like data/corpora.json.",
    ),
)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kernle-nlp"


def corpora_folder(data: Path | None, sources: Path) -> Path:
    from kernle_nlp.training.download import download, read_sources

    return data or download(read_sources(sources), _cache_folder() / "corpora", inform)


def figure(value: float | None, width: int = 8) -> str:
    return f"{'-' if value is None else f'{value:.3f}':>{width}}"


def figure_lines(figures: dict[str, dict[str, float | None]]) -> Iterator[str]:
    yield f"{'':34}{'Pipeline':>12}{'With tags':>12}{'Classifier':>12}{'VADER':>12}"
    for measure, row in figures.items():
        yield f"{measure:34}" + "".join(figure(value, 12) for value in row.values())


@click.command()
@model_options
@json_option
def info(model: str | None, device: str, as_json: bool) -> None:
    """Say which model is loaded, and what it was measured at.

    \b
      kernle model info
      kernle model info --model multilingual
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
    languages = manifest.languages if manifest else sorted(loaded.pipeline.languages)
    if as_json:
        calibration = asdict(loaded.pipeline.calibration)
        reads = {"languages": languages, "aspects": loaded.pipeline.has_aspects}
        say_json(facts | reads | {"tags": tags, "calibration": calibration, "figures": figures})
        return
    say(*(f"{name.replace('_', ' ').capitalize() + ':':16}{fact}" for name, fact in facts.items()))
    say(f"{'Tags:':16}{', '.join(tags) or 'none'}")
    say(f"{'Languages:':16}{', '.join(languages)}")
    say(f"{'Aspects:':16}{'yes' if loaded.pipeline.has_aspects else 'no'}")
    if figures:
        say("", *figure_lines(figures))


@click.command()
@corpora_options
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the model goes. Default: models, or models/multilingual.",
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
    metavar="DIR",
    help="The model whose manifest gives the recipe. Default: the shipped one.",
)
@click.option(
    "--multilingual", is_flag=True, help="Follow the shipped multilingual model's recipe."
)
@click.option(
    "--start",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A model of the same encoder to go on from, in place of the first stage.",
)
@click.option("--encoder", metavar="NAME_OR_DIR", help="A BERT model, in place of the recipe's.")
@click.option(
    "--teacher", metavar="NAME_OR_DIR|none", help="A larger model that rates the texts first."
)
@click.option("--epochs", type=click.IntRange(1), help="Of each stage. Default: the recipe's.")
@click.option("--seed", type=click.IntRange(0), help="Default: the recipe's.")
@device_option
@force_option
def train(
    data: Path | None,
    texts: Path | None,
    sources: Path,
    start: Path | None,
    output: Path | None,
    checkpoints: Path | None,
    recipe: Path | None,
    multilingual: bool,
    teacher: str | None,
    device: str,
    force: bool,
    **changes: Any,
) -> None:
    """Train, quantise, calibrate and evaluate a detector. Run it again to resume.

    \b
      kernle model train --output my-model
      kernle model train --multilingual --output my-multilingual-model
      kernle model train --data corpora --epochs 1 --output quick-model
    """
    from kernle_nlp.detection.loading import model_folder
    from kernle_nlp.detection.manifest import check_model_output
    from kernle_nlp.training.download import read_sources
    from kernle_nlp.training.recipe import read_recipe

    with needs_extra("torch", "Training"):
        from kernle_nlp.training import train as training
        from kernle_nlp.training.corpora import provenance, read_corpora
    if recipe and multilingual:
        raise click.UsageError("--multilingual chooses a recipe; leave out it or --recipe")
    shipped = MULTILINGUAL_DIR if multilingual else MODEL_DIR
    chosen = read_recipe(model_folder(recipe) if recipe else shipped).changed(teacher, changes)
    output = output or Path("models/multilingual" if chosen.multilingual else "models")
    if not (force and output.is_dir()):
        check_model_output(output)
    if not texts:
        inform("Without --texts, the labels of the texts in data/texts.json go unused")
    folder = corpora_folder(data, sources)
    corpora = read_corpora(folder, texts)
    checkpoints = checkpoints or _cache_folder() / "checkpoints"
    manifest = training.train(
        training.Run(corpora, chosen, checkpoints, inform, device),
        provenance(folder, read_sources(sources), corpora, chosen),
        output,
        start and model_folder(start),
    )
    say(*figure_lines(manifest.figures), "", f"Wrote {manifest.id} to {output}")
