"""Carry out a request: score here or on a cluster, keep a journal, and write the rows."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from kernle_nlp.batch.job import Job, ScoredRow
from kernle_nlp.batch.journal import Fingerprint, Journal, claimed
from kernle_nlp.batch.outputs import Output
from kernle_nlp.batch.request import FileSummary, Request
from kernle_nlp.batch.results import Scorer, asked_for
from kernle_nlp.batch.scoring import WantedModel, full_name, models_of, score
from kernle_nlp.core.errors import InvalidInput, KernleError, KernleWarning
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.detection.detector import Detector
from kernle_nlp.formats.atomic import unwritable
from kernle_nlp.formats.codebook import GivenCodebook
from kernle_nlp.formats.inputs import files_of
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.formats.writing import write_rows

_SKIPPED_ROWS_NAMED = 20

_KEPT = "The work so far is kept: carry on with `resume=True`"

# As `Progress`, but a pipe's total is unknown.
OpenProgress = Callable[[str, Any], Any]
OnSkip = Callable[[str], None]


def detect_file(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    column: str | Iterable[str] | None = None,
    aspects: bool = False,
    about: str | Iterable[str] | None = None,
    codebook: GivenCodebook | None = None,
    scores: bool = False,
    language: str | None = None,
    model: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    restart: bool = False,
    force: bool = False,
    exact: bool = False,
    skip_errors: bool = False,
    json: bool = False,
    part_format: str | None = None,
    part_rows: int | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    sheet: str | None = None,
    has_header: bool = True,
    day_first: bool | None = None,
    date_pattern: str | None = None,
    progress: Progress = no_progress,
) -> FileSummary:
    """Score every row of a table, chat or journal, as `kernle emotion detect --input` does.

    `source` is a file, a folder, a glob, or "-" for standard input. `output` is a file, whose
    extension picks the format, or a folder of parts; without it, the rows go to standard output.
    `column` and `about` take one name or several. The other arguments are the command's options.
    What the command warns of comes as a `KernleWarning`.
    """
    reading = ReadOptions(
        None, encoding, format, sheet, has_header, day_first=day_first, date_pattern=date_pattern
    )
    request = Request.of(
        source, output, column=column, as_json=json, part_format=part_format, part_rows=part_rows,
        reading=reading, asked=asked_for(language, aspects, scores, about, codebook),
        model=model, device=device, workers=workers, scheduler=scheduler, resume=resume,
        restart=restart, force=force, exact=exact, skip_errors=skip_errors,
    )  # fmt: skip
    skipped: list[str] = []

    def on_skip(complaint: str) -> None:
        if len(skipped) < _SKIPPED_ROWS_NAMED:
            skipped.append(f"skipped {complaint}")

    summary = run(request, progress, on_skip)
    summary.warnings[:0] = skipped
    for warning in summary.warnings:
        warnings.warn(warning, KernleWarning, stacklevel=2)
    return summary


def run(request: Request, progress: OpenProgress, on_skip: OnSkip) -> FileSummary:
    if request.output:
        return _save(request, request.output, progress, on_skip)
    with (
        prepared(request, progress, on_skip) as (job, scorer, _),
        progress("Scoring", job.total) as advance,
    ):
        name, rows = Path(f"output.{request.output_kind}"), _advancing(job.run(scorer), advance)
        sys.stdout.flush()
        write_rows(sys.stdout.buffer, name, job.layout.columns(), rows, Path(), request.exact)
        sys.stdout.flush()
    return job.summary()


@contextmanager
def prepared(
    request: Request, progress: OpenProgress, on_skip: OnSkip
) -> Iterator[tuple[Job, Scorer, str]]:
    """The job, what scores its texts, and the names of the models that do."""
    model, asked = full_name(request.model), request.asked
    is_local = request.scheduler is None
    # Only a cluster's workers need the device.
    detector = Detector(model, request.device, request.workers) if is_local else Detector(model)
    if asked.aspects:
        detector.require_aspects()
    with ExitStack() as stack:
        scorer: Scorer = partial(score, detector, asked)
        if request.scheduler is not None:
            from kernle_nlp.batch.cluster import connected

            wanted = WantedModel.like(detector, model, request.device, asked)
            with progress("Waiting for the cluster", None):
                scorer = stack.enter_context(connected(request.scheduler, wanted)).score
        yield Job(request, detector.tags, on_skip), scorer, models_of(detector, asked)


def _save(request: Request, output: Output, progress: OpenProgress, on_skip: OnSkip) -> FileSummary:
    with claimed(output) as journal:
        if journal.has_work() and not (request.resume or request.restart):
            raise KernleError(
                f"a job for {output.path} is unfinished",
                "add `resume=True` to carry on, or `restart=True` to drop its work",
            )
        with prepared(request, progress, on_skip) as (job, scorer, models):
            if request.is_piped:  # it can't be read again, so a journal would be of no use
                journal.discard()
            else:
                files = [file for path in job.files for file in files_of(path)]
                journal.open(Fingerprint.of(files, models, request.deciding()), request.resume)
                scorer = partial(journal.results, scorer)
            with _offering_resume(journal, output), progress("Scoring", job.total) as advance:
                rows = _advancing(job.run(scorer), advance)
                output.write(job.layout.columns(), rows, journal.scratch, request.exact)
            journal.discard()
    summary = job.summary()
    summary.resumed = journal.replayed // job.texts_a_row
    return summary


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
    except KeyboardInterrupt as interrupt:
        if journal.has_work():
            interrupt.add_note(_KEPT)
        raise


def _advancing(
    rows: Iterator[ScoredRow], advance: Callable[[int], None]
) -> Iterator[dict[str, Any]]:
    for row in rows:
        advance(1)
        yield row.cells
