"""A stack's mood over time, as a trajectory or as a page."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from kernle_nlp import checks
from kernle_nlp.checks import When
from kernle_nlp.errors import InvalidInput, KernleError, needs_extra
from kernle_nlp.formats.atomic import replacing
from kernle_nlp.mood.days import FeltEntry
from kernle_nlp.mood.trajectory import Trajectory
from kernle_nlp.records import EXPERIENCES, Memory
from kernle_nlp.selection import Selection
from kernle_nlp.stack import narratives
from kernle_nlp.stack.stack import Stack, days_before
from kernle_nlp.store import memories, state

_OWNER_ONLY, _ANYONE = 0o600, 0o666


def trajectory(
    stack: Stack, period: str = "day", since: When | None = None, until: When | None = None
) -> Trajectory:
    is_wanted = _between(since, until)
    # The writer's day may begin up to two days away from ours.
    earliest = None if since is None else days_before(checks.moment(since)[0], 2)
    with stack.store.reading() as db:
        found = memories.in_order(db, Selection(EXPERIENCES, since=earliest, valence_range=(-1, 1)))
        epochs = state.epochs(db)
    return Trajectory((_felt(memory) for memory in found if is_wanted(memory.at)), period, epochs)


def write_report(
    stack: Stack,
    output: str | os.PathLike[str],
    period: str | None = None,
    since: When | None = None,
    until: When | None = None,
    text: bool = True,
) -> Path:
    with needs_extra("analysis", "the report"):
        from kernle_nlp.report.render import report_html

    path = Path(output).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):  # a slip must not replace the journal itself
        raise InvalidInput(f"the report is a web page; name a file that ends in .html, not {path}")
    found = trajectory(stack, period or "day", since, until)
    if not found.points:
        raise KernleError(nothing_to_trace(stack.name, found, bool(since or until)))
    is_wanted = _between(since, until)
    told = [n for n in narratives.listed(stack, None, False) if is_wanted(n.created_at)]
    # Someone who shares a few months has not chosen to name the epochs of other years.
    epochs = [
        epoch
        for epoch in found.epochs
        if is_wanted(epoch.started_at) or any(epoch.holds(entry.at) for entry in found.entries)
    ]
    found = Trajectory(found.entries, found.period, epochs)
    with replacing(path, _OWNER_ONLY if text else _ANYONE) as stream:
        stream.write(report_html(found, told[::-1], stack.name, period, text).encode())
    return path


def nothing_to_trace(stack_name: str, found: Trajectory, filtered: bool) -> str:
    if found.entries:
        return f"no entry of stack {stack_name!r} lies in an epoch; choose another period"
    if filtered:
        return f"stack {stack_name!r} has no entries with a mood on those dates; widen them"
    return (
        f"stack {stack_name!r} has no entries with a mood yet; "
        "add a journal with `kernle import PATH`, or choose a stack with -s"
    )


def _between(since: When | None, until: When | None) -> Callable[[datetime], bool]:
    """Both ends are included. A bare date means the writer's own day."""
    start, start_is_day = (None, False) if since is None else checks.moment(since)
    end, end_is_day = (None, False) if until is None else checks.moment(until, end_of_day=True)
    if start and end and start > end:
        raise InvalidInput(f"since, {since}, is after until, {until}; swap them")

    def is_wanted(at: datetime) -> bool:
        early = start and (at.date() < start.date() if start_is_day else at < start)
        late = end and (at.date() > end.date() if end_is_day else at > end)
        return not (early or late)

    return is_wanted


def _felt(memory: Memory) -> FeltEntry:
    emotion = memory.emotion
    assert emotion.valence is not None  # the query asked for a valence
    return FeltEntry(
        memory.id,
        memory.at,
        memory.account,
        emotion.valence,
        emotion.arousal,
        emotion.tags,
        memory.tags,
    )
