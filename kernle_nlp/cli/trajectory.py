"""`kernle emotion trajectory` and `people`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.analysis.statistics import Difference, Feeling
from kernle_nlp.cli.collection import (
    SCALE,
    bar,
    by_option,
    explain,
    feeling_lines,
    padded,
    pass_collection,
)
from kernle_nlp.cli.options import period_choice
from kernle_nlp.cli.terminal import inform, json_option, one_line, say, say_json, warn
from kernle_nlp.core.errors import KernleError
from kernle_nlp.present.wording import difference_sentences, label, tested_notes

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.mood.periods import Point
    from kernle_nlp.analysis.mood.shifts import Shift, Side
    from kernle_nlp.analysis.mood.trajectory import Trajectory

    _Groups = Mapping[Hashable, Trajectory]
    _Shifts = Mapping[Trajectory, list[Shift]]  # empty if they can't be looked for

_MOST_ASSOCIATIONS = 12
_ENTRY_KEYS = "id at text valence arousal emotions tags language".split()
_FORMATS = {
    "entries": "7,",
    "span": "4,",
    "mean": "+z.2f",
    "variability": "11.2f",
    "instability": "11.2f",
    "inertia": "+z7.2f",
    "trend": "+z.4f",
    "turns": "5",
}
_LEGEND = "Span is in days, and trend in valence a day. A dash stands for too little data."


@click.command()
@click.option(
    "--period", "-p", type=period_choice, default="day", help="One point each. Default: day."
)
@click.option("--about", "topic", metavar="TOPIC", help="Trace the feeling about this.")
@by_option
@json_option
@pass_collection
def trajectory(
    entries: Collection, period: str, topic: str | None, by: str | None, as_json: bool
) -> None:
    """Show how the mood moved. Also when it turned, and what went with it.

    \b
    kernle -s diary emotion trajectory --period week --since 2024-02-01
    kernle -s diary emotion trajectory --about work --period month
    kernle emotion trajectory --input chat.txt --by speaker
    """
    tell = inform if as_json else say
    found, groups = entries.trajectory(period, topic), entries.trajectories(by, period, topic)
    shifts = _shifts(found, groups)
    listed = _as_json(found, shifts) | {"unanswered": len(entries.unanswered)} if as_json else {}
    if by or not entries.dated:  # without dates, these are all that there is to show
        whole, parts, compared = _compared(entries, topic, by)
        if as_json:
            each = [
                {"group": v, **_figures(parts[v]), **_as_json(groups[v], shifts)} for v in parts
            ]
            listed |= {"overall": _figures(whole), "groups": each, "differences": compared}
        elif entries:
            rows = [(label(value), feeling) for value, feeling in parts.items()]
            say(*feeling_lines(by or "Group", [*rows, ("(all)", whole)]), "")
            tested = sum(feeling.count > 0 for feeling in parts.values())
            if sentences := difference_sentences(compared) + tested_notes(tested):
                say(*sentences, "")
    if as_json:
        say_json(listed)
    if found.points and not as_json:
        _show(found, shifts, groups)
    elif entries and not found.points:
        tell(f"Nothing to show: {_why_no_points(entries, found)}.")
    explain(entries, as_json)
    if entries.dated and (undated := len(entries) - len(entries.in_time)):
        tell(f"Entries without a date are in no period: {undated:,}.")


def _compared(
    entries: Collection, topic: str | None, by: str | None
) -> tuple[Feeling, Mapping[Hashable, Feeling], list[Difference]]:
    """The feeling of all the entries, that of each group, and the differences between those."""
    if topic is not None:
        about = entries.about(topic, by)
        return about, about.groups, about.group_differences
    groups = {value: group.overall() for value, group in entries.groups(by).items()}
    return entries.overall(), groups, entries.differences(by)


def _figures(feeling: Feeling) -> dict[str, Any]:
    return {each.name: getattr(feeling, each.name) for each in fields(Feeling)}


def _shifts(found: Trajectory, groups: _Groups) -> _Shifts:
    try:
        return {each: each.shifts for each in (found, *groups.values())}
    except KernleError as error:  # without the analysis extra, the rest is still worth showing
        warn(str(error))
        return {}


def _why_no_points(entries: Collection, found: Trajectory) -> str:
    name = entries.name
    if not entries.dated:
        return f"{name} has no dates to trace the mood over; --date-column names their column"
    if found.entries:
        return f"no entry of stack {name!r} lies in an epoch; choose another period"
    return f"nothing speaks of {found.topic}"


def _show(found: Trajectory, shifts: _Shifts, groups: _Groups) -> None:
    from kernle_nlp.present.findings import findings

    for value, group in groups.items():
        if group.points:
            say(one_line(label(value), 80), *_point_lines(group.points, group.period))
            say(*_shift_lines(shifts.get(group, [])), "")
    if not groups:
        say(*_point_lines(found.points, found.period), *_shift_lines(shifts.get(found, [])))
        say(*_dynamics_lines(found), *_association_lines(found), "")
    say(*findings(found, shifts.get(found)))


def _as_json(found: Trajectory, every: _Shifts) -> dict[str, Any]:
    def side(each: Side) -> dict[str, Any]:
        quoted = [{key: getattr(entry, key) for key in _ENTRY_KEYS} for entry in each.entries]
        return vars(each) | {"entries": [entry | {"id": str(entry["id"])} for entry in quoted]}

    shifts = every.get(found)
    return {
        "period": found.period,
        "topic": found.topic,
        "left_out": found.left_out,
        "speaker": found.writers.speaker,
        "points": [
            {name: value for name, value in vars(point).items() if name != "entries"}
            for point in found.points
        ],
        "shifts": shifts
        and [vars(s) | {"before": side(s.before), "after": side(s.after)} for s in shifts],
        "dynamics": found.dynamics,
        "associations": found.associations,
    }


def _point_lines(points: list[Point], period: str) -> list[str]:
    from kernle_nlp.analysis.mood.periods import runs

    width = max(len(period), *(len(one_line(point.label, 24)) for point in points))
    lines = [f"{period.capitalize():{width}}  Valence  {SCALE}  95% band        Arousal  Entries"]
    for number, run in enumerate(runs(points)):
        if number:
            lines.append("(gap)")
        for point in run:
            arousal = "" if point.arousal is None else f"{point.arousal:.2f}"
            lines.append(
                f"{one_line(point.label, 24):{width}}  {point.valence:+7.2f}  "
                f"{bar(point.valence)}  {point.low:+.2f} to {point.high:+.2f}  "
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


@click.command()
@by_option
@json_option
@pass_collection
def people(entries: Collection, by: str | None, as_json: bool) -> None:
    """Show a row for each person of a study. Also how to describe the method.

    \b
    kernle emotion people --input diaries.csv --person participant --by arm
    kernle -s chat emotion people --json
    """
    from kernle_nlp.analysis.people import rows_of, summary_of

    if not entries:
        explain(entries, as_json=True)
    if as_json:
        say_json(summary_of(entries, by))
    elif entries:
        say(*_table(rows_of(entries, by)), "", _LEGEND)
        if sentences := difference_sentences(entries.differences(by)):
            say("", *sentences)
        say("", entries.methods(by))


def _table(rows: list[dict[str, Any]]) -> list[str]:
    def cell(name: str, value: Any) -> str:
        if name not in _FORMATS:
            return one_line(label(value), 28)
        return "-".rjust(len(name)) if value is None else format(value, _FORMATS[name])

    names = [name for row in rows[:1] for name in row if name not in ("first", "last")]
    cells = [[cell(name, row[name]) for name in names] for row in rows]
    return padded([[one_line(name, 28).capitalize() for name in names], *cells])
