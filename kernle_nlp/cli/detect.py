"""`kernle emotion detect`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.affect import Emotion, arousal_word, face, valence_word
from kernle_nlp.cli.options import model_options, table_options
from kernle_nlp.cli.terminal import json_option, one_line, say, say_json, warn
from kernle_nlp.formats.table import ReadOptions

if TYPE_CHECKING:
    from kernle_nlp.detection.explanation import Explanation

_SOURCE_NAMES = {"vader": "VADER"}


@click.command()
@click.argument("text", required=False)
@click.option(
    "--input",
    "-i",
    "source",
    metavar="FILE|DIR|GLOB|-",
    help="Score every row of CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Where the rows go; the extension picks the format. Default: standard output.",
)
@json_option
@click.option("--explain", is_flag=True, help="Show what each passage, source and word added.")
@model_options
@table_options
@click.option("--skip-errors", is_flag=True, help="Leave out broken rows, and count them.")
def detect(
    text: str | None,
    source: str | None,
    output: Path | None,
    as_json: bool,
    explain: bool,
    model: str | None,
    device: str,
    skip_errors: bool,
    **reading: Any,
) -> None:
    """Read the emotion of TEXT, or of every row of --input.

    \b
    kernle emotion detect "I'm excited but nervous"
    kernle emotion detect --input diary.csv --output scored.xlsx
    """
    options = ReadOptions(**reading)
    if source is not None and text is None:
        if explain:
            raise click.UsageError("--explain takes one TEXT, not --input")
        from kernle_nlp.cli.batch import run_batch

        run_batch(source, options, output, as_json, skip_errors, model, device)
    elif text is not None and source is None:
        if output or skip_errors or options != ReadOptions():
            raise click.UsageError("the options for files go with --input, not with TEXT")
        _detect_one(text, as_json, explain, model, device)
    else:
        raise click.UsageError("give either one TEXT or one --input (put a glob in quotes)")


def _detect_one(text: str, as_json: bool, explain: bool, model: str | None, device: str) -> None:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.detection.language import ENGLISH, UNDETERMINED

    detector = Detector(model, device)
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
