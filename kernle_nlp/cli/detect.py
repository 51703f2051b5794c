"""`kernle emotion detect`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.batch.results import Asked, asked_for
from kernle_nlp.cli.options import (
    codebook_option,
    columns_option,
    day_options,
    force_option,
    model_options,
    reading_options,
)
from kernle_nlp.cli.terminal import error_line, json_option, one_line, show, warn
from kernle_nlp.core.emotion import Aspect, Emotion, arousal_word, face, valence_word
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.text.language_codes import passes_for_english

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.detection.explanation import Explanation


_READING = "encoding", "format", "sheet", "has_header", "day_first", "date_pattern"
_SOURCE_NAMES = {"vader": "VADER"}


@click.command()
@click.argument("text", required=False)
@click.option(
    "--input",
    "-i",
    "source",
    type=click.Path(readable=False),  # for completion; the reader checks it
    metavar="FILE|DIR|GLOB|-",
    help="Score every row of a table, a chat export, a journal or plain text.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FILE|DIR/",
    help="Where the rows go: a file, whose extension picks the format, or a folder of parts. "
    "Default: standard output.",
)
@force_option
@click.option("--exact", is_flag=True, help="In CSV, put no ' before what looks like a formula.")
@json_option
@click.option("--aspects", is_flag=True, help="Find what the feelings are about, and score each.")
@click.option(
    "--about",
    multiple=True,
    metavar="TOPIC",
    help="Add the valence toward a topic, where a text speaks of it. Repeatable.",
)
@codebook_option
@click.option("--scores", is_flag=True, help="Add every tag's probability.")
@click.option(
    "--language", metavar="CODE", help="The texts' language, such as de. Default: identify it."
)
@click.option("--explain", is_flag=True, help="Show what each passage, source and word added.")
@model_options
@columns_option
@reading_options
@day_options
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
    help="Rows in each of a folder's parts. Default: 100,000.",
)
def detect(text: str | None, source: str | None, explain: bool, as_json: bool, **job: Any) -> None:
    """Read the emotion of TEXT, or of every row of --input.

    \b
    kernle emotion detect "I'm excited but nervous"
    kernle emotion detect "Lovely food, but a rude waiter" --aspects
    kernle emotion detect --input diary.csv --output scored.xlsx
    kernle emotion detect -i survey.xlsx --column Q1 --column Q2 --about price -o scored.csv
    kernle emotion detect -i "reviews/*.jsonl" --column body -o scored.parquet --resume
    kernle emotion detect -i posts/ -o scored/ --scheduler tcp://10.0.0.5:8786
    """
    reading = ReadOptions(**{name: job.pop(name) for name in _READING})
    model = {name: job.pop(name) for name in ("model", "device", "workers")}
    if (source is None) == (text is None):
        raise click.UsageError("give either one TEXT or one --input (put a glob in quotes)")
    with _as_usage():
        asked = asked_for(**{each.name: job.pop(each.name) for each in fields(Asked)})
    if text is not None:
        from kernle_nlp.detection.detector import Detector

        if any(job.values()) or reading != ReadOptions():
            raise click.UsageError("the options for files go with --input, not with TEXT")
        _detect_one(Detector(**model), text, asked, explain, as_json)
    elif explain:
        raise click.UsageError("--explain takes one TEXT, not --input")
    elif source is not None:
        from kernle_nlp.batch.request import Request
        from kernle_nlp.cli.batch import run_batch

        with _as_usage():
            request = Request.of(
                source, reading=reading, asked=asked, as_json=as_json, **model, **job
            )
        run_batch(request)


@contextmanager
def _as_usage() -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise click.UsageError(error_line(error)) from error


def _detect_one(detector: Detector, text: str, asked: Asked, explain: bool, as_json: bool) -> None:
    emotion = detector.detect(text, asked.language)
    record, lines = asdict(emotion), _emotion_lines(emotion)
    explanation = detector.explain(text, asked.language) if explain else None
    if asked.aspects:
        detector.require_aspects()
    if asked.aspects or (explanation and detector.has_aspects):
        aspects = (
            explanation.aspects if explanation else detector.aspects(text, None, asked.language)
        )
        record["aspects"] = list(map(asdict, aspects))
        lines += _aspect_lines(aspects)
    if asked.about:
        from kernle_nlp.analysis.topics.hearing import valences_toward

        [valences] = valences_toward(asked.phrases, [text], detector, asked.language)
        record["about"] = dict(zip(asked.about, valences, strict=True))
        lines += _topic_lines(record["about"])
    if asked.scores:
        lines += _score_lines(emotion.scores)
    if explanation:
        record["explanation"] = asdict(explanation)
        lines += _explanation_lines(explanation)
    if not emotion.understood:
        warn(
            f"this looks like the language {emotion.language!r}, which the model does not read; "
            "don't rely on the scores, or name the right language with --language"
        )
    show(as_json, record, lines)


def _emotion_lines(emotion: Emotion) -> list[str]:
    lines = [
        f"Detected Emotions: {face(emotion.valence)}",
        f"  Valence: {emotion.valence:+z.2f} ({valence_word(emotion.valence)})",
        f"  Arousal: {emotion.arousal:.2f} ({arousal_word(emotion.arousal)})",
        f"  Tags: {', '.join(emotion.tags) or 'none'}",
        f"  Confidence: {emotion.confidence:.0%}",
    ]
    if not passes_for_english(emotion.language):
        mark = "" if emotion.understood else " (not read, so these are guesses)"
        lines.append(f"  Language: {emotion.language}{mark}")
    return lines


def _aspect_lines(aspects: list[Aspect]) -> list[str]:
    return _section(
        "Aspects (valence, arousal)",
        [
            f"{a.valence:+z.2f}  {a.arousal:.2f}  {one_line(a.text, 70)}{_tags(a.tags)}"
            for a in aspects
        ],
    )


def _topic_lines(valences: dict[str, float | None]) -> list[str]:
    return _section(
        "About (valence)",
        [
            f"{'-':>5}  {topic} (not mentioned)" if value is None else f"{value:+z.2f}  {topic}"
            for topic, value in valences.items()
        ],
    )


def _score_lines(scores: dict[str, float]) -> list[str]:
    ranked = sorted(scores.items(), key=lambda pair: -pair[1])
    return _section("Scores", [f"{score:.3f}  {tag}" for tag, score in ranked])


def _explanation_lines(explanation: Explanation) -> list[str]:
    def parts(sources: dict[str, float]) -> str:
        return ", ".join(f"{_SOURCE_NAMES.get(s, s)} {v:+z.2f}" for s, v in sources.items())

    passages = [
        f"{p.share:4.0%}  {p.valence:+z.2f}  {p.arousal:.2f}  {one_line(p.text, 70)}{_tags(p.tags)}"
        for p in explanation.passages
    ]
    sources = [
        f"Valence: {parts(explanation.valence_from)}",
        f"Arousal: {parts(explanation.arousal_from)}",
    ]
    words = [f"{w.valence:+z.2f}  {w.arousal:+z.2f}  {w.word}" for w in explanation.words]
    return [
        *_section("Passages (share, valence, arousal)", passages),
        *_section("Contributions", sources),
        *_section("Words that mattered (valence, arousal)", words),
    ]


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines or ["none"])]


def _tags(tags: list[str]) -> str:
    return f"  [{', '.join(tags)}]" if tags else ""
