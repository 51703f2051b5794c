"""`kernle emotion detect --input`: what the terminal shows."""

import shutil
import sys
import time
from functools import partial
from itertools import islice

import click

from kernle_nlp.batch.detect_file import prepared, run
from kernle_nlp.batch.request import FileSummary, Request
from kernle_nlp.batch.results import Result
from kernle_nlp.cli.terminal import in_flags, inform, one_line, progress, say, warn

_INTERRUPTED = 130
_INDENT = " " * 30


def run_batch(request: Request) -> None:
    started = time.monotonic()
    rows_on_screen = not request.output and sys.stdout.isatty()
    try:
        if rows_on_screen and not request.as_json:
            summary = _show(request)
        else:
            summary = run(request, partial(progress, shown=not rows_on_screen), _skipped)
    except KeyboardInterrupt as interrupt:
        if not (notes := getattr(interrupt, "__notes__", None)):
            raise
        warn(f"interrupted. {in_flags(notes[0])}", "Stopped")
        raise click.exceptions.Exit(_INTERRUPTED) from None
    if summary.resumed:
        inform(f"Resumed: {summary.resumed:,} of {summary.rows:,} rows were already scored")
    if sys.stderr.isatty():
        _close(summary, request, time.monotonic() - started)
    for warning in summary.warnings:
        warn(in_flags(warning))


def _skipped(complaint: str) -> None:
    warn(in_flags(complaint), "Skipped")


def _show(request: Request) -> FileSummary:
    room = max(20, shutil.get_terminal_size().columns - 62)
    with prepared(request, progress, _skipped) as (job, scorer, _):
        labels = [f"{name}: " for name in job.layout.text_columns] or [""]
        say(f"Valence  Arousal  Confidence  {'Tags':24}  Lang  Text")
        for row in job.run(scorer):
            for label, text, result in zip(labels, row.texts, row.results, strict=True):
                if result is None:
                    say(f"{'-':>7}  {'-':>7}  {'-':>10}")
                    continue
                tags = ", ".join(result.tags) if result.understood else "(language not read)"
                say(
                    f"{result.valence:+z7.2f}  {result.arousal:7.2f}  {result.confidence:10.0%}  "
                    f"{one_line(tags, 24):24}  {result.language:4}  {one_line(label + text, room)}",
                    *(_INDENT + line for line in _details(result, request, job.tags)),
                )
    return job.summary(is_table=True)


def _details(result: Result, request: Request, tags: tuple[str, ...]) -> list[str]:
    scores = sorted(zip(tags, result.scores, strict=False), key=lambda pair: -pair[1])
    topics = zip(request.asked.about, result.about, strict=True)
    parts = {
        "aspects": [f"{one_line(a['text'], 40)} {a['valence']:+z.2f}" for a in result.aspects],
        "about": [f"{topic} {value:+z.2f}" for topic, value in topics if value is not None],
        "scores": [f"{tag} {score:.2f}" for tag, score in scores if score >= 0.005],
    }
    return [f"{title}: {', '.join(items)}" for title, items in parts.items() if items]


def _close(summary: FileSummary, request: Request, seconds: float) -> None:
    blank = f" ({summary.blank:,} blank)" if summary.blank else ""
    into = f" into {request.output.path}" if request.output else ""
    inform(f"Scored {summary.rows:,} rows{blank} in {seconds:.1f} s{into}")
    if summary.valence is not None:
        read = sum(summary.languages.values()) - summary.unread
        tags = ", ".join(f"{tag} {n / read:.0%}" for tag, n in islice(summary.tags.items(), 3))
        apart = {"unread": summary.unread, "unanswered": summary.unanswered}
        left_out = " and ".join(f"{count:,} {kind}" for kind, count in apart.items() if count)
        left_out = left_out and f" (leaving out {left_out})"
        inform(f"Mean valence {summary.valence:+z.2f}{left_out}; leading tags: {tags or 'none'}")
