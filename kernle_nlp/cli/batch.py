"""`kernle emotion detect --input`: where the rows go, and what the terminal shows."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from kernle_nlp.batch.job import Job, Tally
from kernle_nlp.cli.terminal import inform, one_line, progress, say, warn
from kernle_nlp.detection.detector import Detector
from kernle_nlp.errors import InvalidInput
from kernle_nlp.formats.reading import extension
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.formats.texts import TextRow
from kernle_nlp.formats.writing import write_delimited, write_file, write_json_lines, writer_for

_Results = Iterator[tuple[TextRow, dict[str, Any]]]


def run_batch(
    source: str,
    options: ReadOptions,
    output: Path | None,
    as_json: bool,
    skip_errors: bool,
    model: str | None,
    device: str,
) -> None:
    started = time.monotonic()
    output = None if output == Path("-") else output
    kind = extension(output) if output else "jsonl" if as_json else "csv"
    if output:
        _check_output(output, as_json)
    on_screen = not output and sys.stdout.isatty()
    job = Job(
        source,
        options,
        output,
        fixed_columns="json" not in kind,
        on_skip=(lambda message: warn(message, "Skipped")) if skip_errors else None,
    )
    results = job.run(Detector(model, device))
    with progress("Scoring", job.total, shown=not on_screen) as advance:
        if output:
            write_file(output, job.layout.columns(), _advancing(results, advance))
        elif on_screen and not as_json:
            _show(results)
        else:
            write = write_json_lines if as_json else write_delimited
            write(sys.stdout.buffer, job.layout.columns(), _advancing(results, advance))
            sys.stdout.flush()
    _close(job.tally, time.monotonic() - started, output)


def _check_output(output: Path, as_json: bool) -> None:
    try:
        writer_for(output)
    except InvalidInput as error:
        raise click.UsageError(str(error)) from error
    if as_json and "json" not in extension(output):
        raise click.UsageError(f"--json contradicts {output}; end it in .jsonl, or drop --json")


def _advancing(results: _Results, advance: Callable[[int], None]) -> Iterator[dict[str, Any]]:
    for _, cells in results:
        advance(1)
        yield cells


def _show(results: _Results) -> None:
    room = max(20, shutil.get_terminal_size().columns - 56)
    say(f"Valence  Arousal  Confidence  {'Tags':24}  Text")
    for row, cells in results:
        if cells["valence"] is None:
            say(f"{'-':>7}  {'-':>7}  {'-':>10}")
        else:
            say(
                f"{cells['valence']:+z7.2f}  {cells['arousal']:7.2f}  {cells['confidence']:10.0%}  "
                f"{one_line(', '.join(cells['tags']), 24):24}  {one_line(row.text, room)}"
            )


def _close(tally: Tally, seconds: float, output: Path | None) -> None:
    if sys.stderr.isatty():
        blank = f" ({tally.blank:,} blank)" if tally.blank else ""
        inform(
            f"Scored {tally.rows:,} rows{blank} in {seconds:.1f} s"
            + f" into {output}" * bool(output)
        )
        if scored := tally.rows - tally.blank:
            tags = ", ".join(
                f"{tag} {n / scored:.0%}" for tag, n in tally.first_tags.most_common(3)
            )
            inform(
                f"Mean valence {tally.valence_sum / scored:+z.2f}; leading tags: {tags or 'none'}"
            )
    if tally.skipped:
        warn(f"skipped {tally.skipped:,} of {tally.skipped + tally.rows:,} rows")
    if tally.foreign:
        warn(f"not English, so scored with a confidence of 0.2 at most: {tally.foreign:,} rows")
    if tally.formulas and output and extension(output) in ("csv", "tsv"):
        warn("a text begins with '=', which a spreadsheet would run; write .xlsx to open it in one")
