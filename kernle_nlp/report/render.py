"""The report: one HTML file that holds its own data, style and script."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from jinja2.utils import htmlsafe_json_dumps

from kernle_nlp.mood import associations, findings, shifts
from kernle_nlp.mood.days import FeltEntry
from kernle_nlp.mood.periods import CALENDAR_PERIODS
from kernle_nlp.mood.points import points_of
from kernle_nlp.mood.trajectory import Trajectory
from kernle_nlp.records import SelfNarrative
from kernle_nlp.taxonomy import TAGS, place_of

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = "common.js", "details.js", "timeline.js", "panels.js", "main.js"
# The entries share this many characters, so that a lifetime's page still opens on a phone.
_TEXT_BUDGET, _SHORTEST_EXCERPT, _LONGEST_EXCERPT = 4_000_000, 160, 4000
_DAY_ZERO = date(1970, 1, 1)
_BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def report_html(
    trajectory: Trajectory,
    narratives: Sequence[SelfNarrative],
    title: str,
    period: str | None,
    text: bool,
) -> str:
    """`period` is the timeline's first view; None leaves it to the screen's width."""
    if not text:
        trajectory, title = _wordless(trajectory), ""
        narratives = [replace(narrative, content="") for narrative in narratives]
    script = "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    data = _data(trajectory, narratives) | {"period": period}
    return _template().render(
        title=title,
        text=text,
        trajectory=trajectory,
        narratives=narratives,
        findings=findings.findings(trajectory.days, trajectory.shifts, trajectory.associations),
        least_days={"shifts": shifts.LEAST_DAYS, "associations": associations.LEAST_DAYS},
        style=(_PAGE / "style.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=htmlsafe_json_dumps(data, separators=(",", ":"), ensure_ascii=False),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "long_date": findings.long_date,
        "signed": findings.signed,
        "counted": findings.counted,
        "excerpt": _excerpt,
        "day_number": _day_number,
    }
    return environment.get_template("report.html")


def _wordless(trajectory: Trajectory) -> Trajectory:
    """What the writer typed goes before anything is analysed, so nothing of it can be shown."""
    entries = [
        replace(entry, text="", tags=[], emotions=[tag for tag in entry.emotions if tag in TAGS])
        for entry in trajectory.entries
    ]
    epochs = [replace(epoch, name=f"Epoch {epoch.epoch_number}") for epoch in trajectory.epochs]
    return Trajectory(entries, trajectory.period, epochs)


def _data(trajectory: Trajectory, narratives: Sequence[SelfNarrative]) -> dict[str, Any]:
    """Entries and points are arrays, to keep the file small; common.js names their parts."""
    entries = trajectory.entries
    length = min(max(_TEXT_BUDGET // len(entries), _SHORTEST_EXCERPT), _LONGEST_EXCERPT)
    emotions = {tag for entry in entries for tag in entry.emotions}
    return {
        "entries": [
            [_day_number(e.date), e.valence, e.emotions, e.tags, _excerpt(e.text, length)]
            for e in entries
        ],
        "points": _points(trajectory, entries),
        "places": {tag: (place := place_of(tag)) and place.valence for tag in sorted(emotions)},
        "shifts": [
            {
                "day": _day_number(shift.date),
                "sides": [
                    [_day_number(side.start), _day_number(side.end), side.valence]
                    for side in (shift.before, shift.after)
                ],
            }
            for shift in trajectory.shifts
        ],
        "epochs": [
            {
                "name": _excerpt(epoch.name, 200),
                "start": _day_number(epoch.started_at.date()),
                "end": epoch.ended_at and _day_number(epoch.ended_at.date()),
            }
            for epoch in trajectory.epochs
        ],
        "narratives": [
            {
                "day": _day_number(narrative.created_at.date()),
                "type": narrative.narrative_type,
                "text": _excerpt(narrative.content, _LONGEST_EXCERPT),
            }
            for narrative in narratives
        ],
    }


def _points(trajectory: Trajectory, entries: list[FeltEntry]) -> dict[str, list[list[Any]]]:
    position = {id(entry): index for index, entry in enumerate(entries)}
    return {
        period: [
            [
                *map(_day_number, (point.date, point.end)),
                *(point.valence, point.arousal, point.low, point.high),
                [position[id(entry)] for entry in point.entries],
                *([_excerpt(point.label, 200)] if period == "epoch" else []),
            ]
            for point in points
        ]
        for period in (*CALENDAR_PERIODS, "epoch")
        if (points := points_of(entries, period, trajectory.epochs))
    }


def _day_number(day: date) -> int:
    return (day - _DAY_ZERO).days


def _excerpt(text: str, length: int) -> str:
    cut = text if len(text) <= length else text[:length].rsplit(" ", 1)[0].rstrip() + " …"
    return _BIDI_CONTROLS.sub("", cut)
