"""`kernle emotion detect --input`: where the rows go, and what the terminal shows."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import click

from kernle_nlp.batch.fingerprint import Fingerprint
from kernle_nlp.batch.job import Job, Results, Tally
from kernle_nlp.batch.journal import Journal
from kernle_nlp.batch.outputs import Output
from kernle_nlp.batch.request import Request
from kernle_nlp.batch.results import Scorer
from kernle_nlp.batch.worker import WantedModel, full_name
from kernle_nlp.batch.workspace import claimed
from kernle_nlp.cli.terminal import inform, one_line, progress, say, warn
from kernle_nlp.detection.detector import Detector
from kernle_nlp.errors import InvalidInput, KernleError
from kernle_nlp.formats.atomic import unwritable
from kernle_nlp.formats.writing import write_delimited, write_json_lines

_INTERRUPTED = 130
_KEPT = "The work so far is kept: carry on with --resume"


def run_batch(request: Request) -> None:
    started = time.monotonic()
    tally = _save(request, request.output) if request.output else _print(request)
    _close(tally, time.monotonic() - started, request.output)


def _print(request: Request) -> Tally:
    on_screen = sys.stdout.isatty()
    with _scorer(request) as (score, _):
        job = _job(request)
        with progress("Scoring", job.total, shown=not on_screen) as advance:
            if on_screen and not request.as_json:
                _show(job.run(score))
            else:
                write = write_json_lines if request.as_json else write_delimited
                write(sys.stdout.buffer, job.layout.columns(), _advancing(job.run(score), advance))
                sys.stdout.flush()
    return job.tally


def _save(request: Request, output: Output) -> Tally:
    with claimed(output) as space:
        journal = space.journal
        if journal.has_work() and not (request.resume or request.restart):
            raise KernleError(
                f"a job for {output.path} is unfinished; add --resume to carry on, "
                "or --restart to drop its work"
            )
        with _scorer(request) as (score, model_id):
            job = _job(request)
            if job.total is None:  # a pipe can't be read again, so a journal would be of no use
                journal.discard()
            else:
                _open(journal, Fingerprint.of(job.files, model_id, request.deciding()), request)
                score = partial(journal.results, score)
            with _offering_resume(journal, output), progress("Scoring", job.total) as advance:
                rows = _advancing(job.run(score), advance)
                output.write(job.layout.columns(), rows, space.scratch)
            journal.discard()
    if journal.replayed:
        inform(f"Resumed: {journal.replayed:,} of {job.tally.rows:,} rows were already scored")
    return job.tally


def _open(journal: Journal, fingerprint: Fingerprint, request: Request) -> None:
    if not (request.resume and journal.has_work()):
        journal.begin(fingerprint)
    elif objection := journal.objection(fingerprint):
        raise KernleError(
            f"the job can't be resumed: {objection}; run it as before, "
            "or drop its work with --restart"
        )


@contextmanager
def _offering_resume(journal: Journal, output: Output) -> Iterator[None]:
    try:
        yield
    except InvalidInput:  # the rows don't fit the format, and would not the next time
        journal.discard()
        raise
    except (KernleError, OSError) as error:
        failure = unwritable(output.path, error) if isinstance(error, OSError) else error
        raise KernleError(f"{failure}" + f". {_KEPT}" * journal.has_work()) from error
    except KeyboardInterrupt:
        if not journal.has_work():
            raise
        warn(f"interrupted. {_KEPT}", "Stopped")
        raise click.exceptions.Exit(_INTERRUPTED) from None


@contextmanager
def _scorer(request: Request) -> Iterator[tuple[Scorer, str]]:
    """What scores the texts, and its model's id."""
    model = full_name(request.model)
    if request.scheduler is None:
        detector = Detector(model, request.device, workers=request.workers)
        yield detector.detect_many, detector.model_id
        return
    from kernle_nlp.batch.cluster import connected

    wanted = WantedModel.like(Detector(model, workers=1), model, request.device)
    with ExitStack() as stack:
        with progress("Waiting for the cluster", None):
            cluster = stack.enter_context(connected(request.scheduler, wanted))
        yield cluster.detect_many, wanted.id


def _job(request: Request) -> Job:
    kind = request.output.kind if request.output else "jsonl" if request.as_json else "csv"
    return Job(
        request.source,
        request.reading,
        request.output,
        fixed_columns="json" not in kind,
        on_skip=partial(warn, label="Skipped") if request.skip_errors else None,
    )


def _advancing(results: Results, advance: Callable[[int], None]) -> Iterator[dict[str, Any]]:
    for _, cells in results:
        advance(1)
        yield cells


def _show(results: Results) -> None:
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


def _close(tally: Tally, seconds: float, output: Output | None) -> None:
    if sys.stderr.isatty():
        blank = f" ({tally.blank:,} blank)" if tally.blank else ""
        inform(
            f"Scored {tally.rows:,} rows{blank} in {seconds:.1f} s"
            + (f" into {output.path}" if output else "")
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
    if tally.formulas and output and output.kind in ("csv", "tsv"):
        warn("a text begins with '=', which a spreadsheet would run; write .xlsx to open it in one")
