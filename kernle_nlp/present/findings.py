"""What a trajectory shows, in a few plain sentences. Every mean is made as in charts."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import date

from kernle_nlp.analysis.mood import associations, shifts
from kernle_nlp.analysis.mood.associations import Association
from kernle_nlp.analysis.mood.periods import Day, sample_of, span_of
from kernle_nlp.analysis.mood.shifts import Shift, Side
from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.statistics import Sample, difference, shares_of
from kernle_nlp.present.wording import Link, Sentence, counted, listed, long_date, plain, signed

_LEAST_DAYS_A_MONTH = 10
_LEAST_MONTHS = 3
_LONG_GAP = 7  # days without entries


def findings(trajectory: Trajectory, turns: list[Shift] | None) -> list[str]:
    """`turns` is None if shifts were not looked for."""
    if not (entries := trajectory.entries):
        return ["There are no entries with a mood yet."]
    first = overall(
        trajectory.sample(entries),
        [e.emotions for e in entries],
        trajectory.days,
        _subject(trajectory),
    )
    return list(map(plain, [first, *over_time(trajectory, turns)]))


def overall(
    valences: Sample, emotions: list[list[str]], days: list[Day], subject: str = "mood"
) -> Sentence:
    """`days` is empty unless all the entries are dated."""
    span = ""
    if days:
        first, last = long_date(days[0].date), long_date(days[-1].date)
        span = f" on {first}" if first == last else f" from {first} to {last}"
    if valences.writers.unit == "people":
        span = f" by {counted(len(valences.by('people')), 'person', 'people')}{span}"
    valence = valences.valence
    degree = "close to neutral"
    if (size := abs(round(valence, 2))) >= 0.1:
        degree = ("mildly " if size < 0.35 else "") + "un" * (valence < 0) + "pleasant"
    common = [[Link(tag, {"emotion": tag})] for tag in shares_of(emotions)][:3]
    return [
        "In ",
        Link(counted(len(valences), "entry", "entries"), {"all": 1}),
        f"{span}, the {subject} was {degree} on average ",
        f"({signed(valence)}, on a scale from -1 to +1).",
        *([" The writing most often showed ", *listed(common), "."] if common else []),
    ]


def over_time(
    trajectory: Trajectory, turns: list[Shift] | None, words: bool = True, grain: str = "day"
) -> list[Sentence]:
    """`words` is False if words and tags were left out before associations were looked for.

    `grain` is the period that each entry's date stands for.
    """
    if len(trajectory.days) < shifts.LEAST_DAYS:
        return [["There are too few days to look for shifts or associations."]] * (grain == "day")
    sentences = [[] if turns is None else _turns(turns, grain, _subject(trajectory))]
    if grain == "day":
        linked = _associations(trajectory.associations, len(trajectory.days), words)
        sentences += [_months(trajectory), linked]
    return list(filter(None, sentences))


def long_gap(shift: Shift, grain: str = "day") -> int:
    """The days without entries just before a turn, if they are enough to hide its date; or 0."""
    gap = (shift.after.start - span_of(shift.before.end, grain)[1]).days - 1
    return gap if gap >= _LONG_GAP else 0


def time_of_turn(shift: Shift, grain: str = "day") -> str:
    if gap := long_gap(shift, grain):
        last = span_of(shift.before.end, grain)[1]
        return (
            f"some time between {long_date(last)} and {long_date(shift.date)}, "
            f"across a gap of {gap:,} days without entries"
        )
    day = long_date(shift.date)
    return "around " + {"week": f"the week of {day}", "month": day.split(" ", 1)[1]}.get(grain, day)


def dates_of_side(side: Side) -> dict[str, str]:
    return {"from": side.start.isoformat(), "to": side.end.isoformat()}


def largest_turn(turns: list[Shift], grain: str = "day", **query: object) -> Sentence:
    return turn(max(turns, key=lambda shift: abs(shift.change)), grain, **query)


def turn(shift: Shift, grain: str = "day", **query: object) -> Sentence:
    """As in "fell from +0.36 to -0.41, around 11 March 2024"."""
    before, after = (
        Link(signed(side.valence), {**query, **dates_of_side(side)})
        for side in (shift.before, shift.after)
    )
    way = "rose" if shift.change > 0 else "fell"
    return [f"{way} from ", before, " to ", after, f", {time_of_turn(shift, grain)}"]


def _subject(trajectory: Trajectory) -> str:
    return f"feeling about {trajectory.topic}" if trajectory.topic else "mood"


def _turns(turns: list[Shift], grain: str, subject: str) -> Sentence:
    if not turns:
        return ["No lasting shift stands out from the ups and downs."]
    times = {1: "once: it", 2: "twice. At the larger turn it"}.get(
        len(turns), f"{len(turns)} times. At the largest turn it"
    )
    return [f"The {subject} turned {times} ", *largest_turn(turns, grain), "."]


def _months(trajectory: Trajectory) -> Sentence:
    """Some month is always the best, so the two are tested as the widest of all the pairs."""
    months = defaultdict(list)
    for day in trajectory.days:
        months[day.date.replace(day=1)].append(day)
    writers = trajectory.writers
    by_day = writers if writers.unit == "people" else replace(writers, unit="days")
    samples = {
        month: sample_of(found, by_day)
        for month, found in months.items()
        if len(found) >= _LEAST_DAYS_A_MONTH
    }
    if len(samples) < _LEAST_MONTHS:
        return []
    means = {month: sample.valence for month, sample in samples.items()}
    worst, *_, best = sorted(means, key=lambda month: means[month])
    widest = difference("", samples[best], "", samples[worst], math.comb(len(means), 2))
    if not (widest and widest.beyond_chance and widest.difference > 0):
        return []

    def named(month: date) -> Sentence:
        query = {"period": "month", "day": month.isoformat()}
        return [Link(f"{month:%B} {month.year}", query), f" ({signed(means[month])})"]

    sentence: Sentence = ["The best month was ", *named(best)]
    sentence += [" and the hardest was ", *named(worst)]
    if short := len(months) - len(means):
        rule = f"with entries on fewer than {_LEAST_DAYS_A_MONTH} days"
        sentence.append(f", leaving out {counted(short, 'month')} {rule}")
    return [*sentence, "."]


def _associations(linked: list[Association], days: int, words: bool) -> Sentence:
    if days < associations.LEAST_DAYS:
        return ["There are too few days to say what goes with better or worse ones."]
    better = listed([_named(each) for each in linked if each.difference > 0][:3])
    worse = listed([_named(each) for each in linked if each.difference < 0][:3])
    left_out = "Words and tags were left out, so what goes with better or worse days is not shown"
    if not (better or worse):
        nothing = "No association with better or worse days stands out from chance."
        return [nothing if words else f"{left_out}."]
    sentence: Sentence = ["Better days went with ", *better] if better else []
    if worse:
        sentence += ["; worse days went with " if better else "Worse days went with ", *worse]
    sentence.append(". These are associations, not causes.")
    return sentence if words else [*sentence, " Words and tags were left out."]


def _named(association: Association) -> Sentence:
    query = {association.kind: association.name}
    if association.kind == "weekday":
        return [Link(f"{association.name}s", query)]
    return ["“", Link(association.name, query), "”"]
