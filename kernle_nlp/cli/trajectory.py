"""`kernle emotion trajectory`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import date_options, pass_kernle, period_choice
from kernle_nlp.cli.terminal import inform, json_option, one_line, say, say_json, warn
from kernle_nlp.errors import KernleError

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle
    from kernle_nlp.mood.points import Point
    from kernle_nlp.mood.shifts import Shift, Side
    from kernle_nlp.mood.trajectory import Trajectory

_BAR = 10
_MOST_ASSOCIATIONS = 12


@click.command()
@click.option(
    "--period", "-p", type=period_choice, default="day", help="One point each. Default: day."
)
@date_options
@json_option
@pass_kernle
def trajectory(k: Kernle, period: str, since: str | None, until: str | None, as_json: bool) -> None:
    """Show how the mood moved. Also when it turned, and what went with it.

    \b
    kernle -s diary emotion trajectory --period week --since 2024-02-01
    """
    from kernle_nlp.mood.findings import findings
    from kernle_nlp.stack.mood import nothing_to_trace

    found = k.trajectory(period, since, until)
    try:
        shifts = found.shifts
    except KernleError as error:
        shifts = None
        warn(str(error))
    if as_json:
        say_json(_as_json(found, shifts))
    if not found.points:
        message = nothing_to_trace(k.stack_id, found, bool(since or until))
        (inform if as_json else say)(f"Nothing to show: {message}.")
    elif not as_json:
        say(*_point_lines(found.points, period), *_shift_lines(shifts or []))
        say(*_dynamics_lines(found), *_association_lines(found))
        say("", *findings(found.days, shifts, found.associations))


def _as_json(found: Trajectory, shifts: list[Shift] | None) -> dict[str, Any]:
    def side(each: Side) -> dict[str, Any]:
        return vars(each) | {"entries": [asdict(entry) for entry in each.entries]}

    return {
        "period": found.period,
        "points": [
            {name: value for name, value in vars(point).items() if name != "entries"}
            for point in found.points
        ],
        "shifts": shifts
        and [vars(s) | {"before": side(s.before), "after": side(s.after)} for s in shifts],
        "dynamics": asdict(found.dynamics),
        "associations": [asdict(association) for association in found.associations],
    }


def _point_lines(points: list[Point], period: str) -> list[str]:
    from kernle_nlp.mood.points import runs

    width = max(len(period), *(len(one_line(point.label, 24)) for point in points))
    scale = f"{'-1':{_BAR}}0{'+1':>{_BAR}}"
    lines = [f"{period.capitalize():{width}}  Valence  {scale}  95% band        Arousal  Entries"]
    for number, run in enumerate(runs(points)):
        if number:
            lines.append("(gap)")
        for point in run:
            marks = "#" * round(abs(point.valence) * _BAR)
            left, right = (marks, "") if point.valence < 0 else ("", marks)
            arousal = "" if point.arousal is None else f"{point.arousal:.2f}"
            lines.append(
                f"{one_line(point.label, 24):{width}}  {point.valence:+7.2f}  "
                f"{left:>{_BAR}}|{right:{_BAR}}  {point.low:+.2f} to {point.high:+.2f}  "
                f"{arousal:>7}  {point.count:7}  {one_line(', '.join([*point.tags][:2]), 30)}"
            )
    return [line.rstrip() for line in lines]


def _shift_lines(shifts: list[Shift]) -> list[str]:
    lines = ["", "Shifts"] if shifts else []
    for shift in shifts:
        levels = f"from {shift.before.valence:+.2f} to {shift.after.valence:+.2f}"
        lines.append(f"  {shift.date}  {shift.change:+.2f}, {levels}")
        for name, side in (("before", shift.before), ("after", shift.after)):
            entry = side.entries[0]
            lines.append(f"    {name + ':':8}{entry.date}  {one_line(entry.text, 70)}")
            if side.words:
                lines.append(f"{'':12}words: {', '.join(side.words)}")
    return lines


def _dynamics_lines(found: Trajectory) -> list[str]:
    lines = ["", "Dynamics"]
    for name, measure in found.dynamics:
        value = "" if measure.value is None else f"{measure.value:.2f}"
        lines.append(f"  {name:13}{value:>6}  {measure.note or measure.meaning} ({measure.source})")
    return lines


def _association_lines(found: Trajectory) -> list[str]:
    shown = found.associations[:_MOST_ASSOCIATIONS]
    lines = ["", "Associations (valence against the other days)"] if shown else []
    for each in sorted(shown, key=lambda association: -association.difference):
        lines.append(
            f"  {each.kind:8}{one_line(each.name, 20):21}{each.difference:+.2f}  "
            f"({each.low:+.2f} to {each.high:+.2f})  {each.count:,} days"
        )
    if more := len(found.associations) - len(shown):
        lines.append(f"  and {more} more, which --json lists")
    return lines
