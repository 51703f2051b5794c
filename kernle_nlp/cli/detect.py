"""`kernle emotion detect`."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.affect import Emotion, arousal_word, face, valence_word
from kernle_nlp.cli.options import model_options, table_options
from kernle_nlp.cli.terminal import json_option, one_line, say, say_json, warn
from kernle_nlp.errors import InvalidInput
from kernle_nlp.formats.table import ReadOptions

if TYPE_CHECKING:
    from kernle_nlp.batch.outputs import Output
    from kernle_nlp.detection.explanation import Explanation

_SOURCE_NAMES = {"vader": "VADER"}
_PART_ROWS = 100_000


@click.command()
@click.argument("text", required=False)
@click.option(
    "--input",
    "-i",
    "source",
    type=click.Path(readable=False),  # for completion; the reader checks it
    metavar="FILE|DIR|GLOB|-",
    help="Score every row of CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FILE|DIR/",
    help="Where the rows go: a file, whose extension picks the format, or a folder of parts. "
    "Default: standard output.",
)
@json_option
@click.option("--explain", is_flag=True, help="Show what each passage, source and word added.")
@model_options
@table_options
@click.option("--skip-errors", is_flag=True, help="Leave out broken rows, and count them.")
@click.option("--resume", is_flag=True, help="Carry on the unfinished job for --output, if any.")
@click.option("--restart", is_flag=True, help="Drop the unfinished job for --output, if any.")
@click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="Threads that run the model. Default: one for each usable core.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Score on the Dask cluster at this address.")
@click.option(
    "--part-format",
    metavar="EXTENSION",
    help="The format of a folder's parts, such as parquet or csv.gz. Default: csv.",
)
@click.option(
    "--part-rows",
    type=click.IntRange(1),
    metavar="N",
    help=f"Rows in each of a folder's parts. Default: {_PART_ROWS:,}.",
)
def detect(
    text: str | None,
    source: str | None,
    output: str | None,
    as_json: bool,
    explain: bool,
    model: str | None,
    device: str,
    skip_errors: bool,
    resume: bool,
    restart: bool,
    workers: int | None,
    scheduler: str | None,
    part_format: str | None,
    part_rows: int | None,
    **reading: Any,
) -> None:
    """Read the emotion of TEXT, or of every row of --input.

    \b
    kernle emotion detect "I'm excited but nervous"
    kernle emotion detect --input diary.csv --output scored.xlsx
    kernle emotion detect -i "reviews/*.jsonl" --column body -o scored.parquet --resume
    kernle emotion detect -i posts/ -o scored/ --scheduler tcp://10.0.0.5:8786
    """
    options = ReadOptions(**reading)
    if (source is None) == (text is None):
        raise click.UsageError("give either one TEXT or one --input (put a glob in quotes)")
    if text is not None:
        for_files = output, skip_errors, resume, restart, scheduler, part_format, part_rows
        if any(for_files) or options != ReadOptions():
            raise click.UsageError("the options for files go with --input, not with TEXT")
        _detect_one(text, as_json, explain, model, device, workers)
    elif explain:
        raise click.UsageError("--explain takes one TEXT, not --input")
    elif source is not None:
        from kernle_nlp.batch.request import Request
        from kernle_nlp.cli.batch import run_batch

        try:
            request = Request(
                source=source,
                reading=options,
                output=_output(output, as_json, part_format, part_rows),
                as_json=as_json,
                skip_errors=skip_errors,
                model=model,
                device=device,
                workers=workers,
                scheduler=scheduler,
                resume=resume,
                restart=restart,
            )
        except InvalidInput as error:
            raise click.UsageError(str(error)) from error
        run_batch(request)


def _output(
    name: str | None, as_json: bool, part_format: str | None, part_rows: int | None
) -> Output | None:
    from kernle_nlp.batch.outputs import OneFile, Parts

    if name and name != "-" and (name.endswith(("/", os.sep)) or Path(name).is_dir()):
        extension = part_format or ("jsonl" if as_json else "csv")
        return Parts(Path(name), extension.lower().lstrip("."), part_rows or _PART_ROWS)
    if part_format or part_rows:
        raise InvalidInput("--part-format and --part-rows are for a folder; give --output DIR/")
    return None if name is None or name == "-" else OneFile(Path(name))


def _detect_one(
    text: str, as_json: bool, explain: bool, model: str | None, device: str, workers: int | None
) -> None:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.languages import ENGLISH, UNDETERMINED

    detector = Detector(model, device, workers=workers)
    emotion = detector.detect(text)
    explanation = detector.explain(text) if explain else None
    if emotion.language not in (ENGLISH, UNDETERMINED):
        warn(f"this is not English (it looks like {emotion.language!r}); don't rely on the scores")
    if as_json:
        say_json(asdict(emotion) | ({"explanation": asdict(explanation)} if explanation else {}))
    else:
        say(*_emotion_lines(emotion), *(_explanation_lines(explanation) if explanation else []))


def _emotion_lines(emotion: Emotion) -> list[str]:
    return [
        f"Detected Emotions: {face(emotion.valence)}",
        f"  Valence: {emotion.valence:+z.2f} ({valence_word(emotion.valence)})",
        f"  Arousal: {emotion.arousal:.2f} ({arousal_word(emotion.arousal)})",
        f"  Tags: {', '.join(emotion.tags) or 'none'}",
        f"  Confidence: {emotion.confidence:.0%}",
    ]


def _explanation_lines(explanation: Explanation) -> list[str]:
    def parts(sources: dict[str, float]) -> str:
        return ", ".join(f"{_SOURCE_NAMES.get(s, s)} {v:+z.2f}" for s, v in sources.items())

    lines = ["", "Passages (share, valence, arousal)"]
    for passage in explanation.passages:
        lines.append(
            f"  {passage.share:4.0%}  {passage.valence:+z.2f}  {passage.arousal:.2f}  "
            f"{one_line(passage.text, 70)}"
            + (f"  [{', '.join(passage.tags)}]" * bool(passage.tags))
        )
    return [
        *lines,
        "",
        "Contributions",
        f"  Valence: {parts(explanation.valence_from)}",
        f"  Arousal: {parts(explanation.arousal_from)}",
        "",
        "Words that mattered (valence, arousal)",
        *(
            [f"  {w.valence:+z.2f}  {w.arousal:+z.2f}  {w.word}" for w in explanation.words]
            or ["  none"]
        ),
    ]
