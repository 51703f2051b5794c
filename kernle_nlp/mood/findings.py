"""What a trajectory shows, in a few plain sentences."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from kernle_nlp.mood import associations, shifts
from kernle_nlp.mood.associations import Association
from kernle_nlp.mood.days import Day
from kernle_nlp.mood.shifts import Shift

_LEAST_DAYS_A_MONTH = 10


def findings(days: list[Day], turns: list[Shift] | None, linked: list[Association]) -> list[str]:
    """`turns` is None if shifts were not looked for."""
    if not days:
        return ["There are no entries with a mood yet."]
    sentences = [_overall(days)]
    if len(days) < shifts.LEAST_DAYS:
        return [*sentences, "That is too few days to look for shifts or associations."]
    if turns is not None:
        sentences.append(_turns(turns))
    return [*sentences, *_months(days), _associations(linked, len(days))]


def long_date(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def signed(value: float) -> str:
    return f"{round(value, 2) or 0:+.2f}"  # never "-0.00"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _overall(days: list[Day]) -> str:
    entries = [entry for day in days for entry in day.entries]
    first, last = long_date(days[0].date), long_date(days[-1].date)
    span = f"on {first}" if first == last else f"from {first} to {last}"
    valence = fmean(day.valence for day in days)
    degree = "close to neutral"
    if abs(valence) >= 0.1:
        degree = ("mildly " if abs(valence) < 0.35 else "") + "un" * (valence < 0) + "pleasant"
    tags = Counter(tag for entry in entries for tag in entry.emotions)
    common = _listed([tag for tag, _ in tags.most_common(3)])
    return (
        f"In {counted(len(entries), 'entry', 'entries')} {span}, the mood was {degree} on average "
        f"({signed(valence)}, on a scale from -1 to +1)."
        + (f" The writing most often showed {common}." if common else "")
    )


def _turns(turns: list[Shift]) -> str:
    if not turns:
        return "No lasting shift stands out from the daily ups and downs."
    largest = max(turns, key=lambda shift: abs(shift.change))
    times = {1: "once: it", 2: "twice. At the larger turn it"}.get(
        len(turns), f"{len(turns)} times. At the largest turn it"
    )
    return (
        f"The mood turned {times} {'rose' if largest.change > 0 else 'fell'} from "
        f"{signed(largest.before.valence)} to {signed(largest.after.valence)}, around "
        f"{long_date(largest.date)}."
    )


def _months(days: list[Day]) -> list[str]:
    months = defaultdict(list)
    for day in days:
        months[f"{day.date:%B} {day.date.year}"].append(day.valence)
    means = {name: fmean(v) for name, v in months.items() if len(v) >= _LEAST_DAYS_A_MONTH}
    if len(means) < 3 or max(means.values()) - min(means.values()) < 0.01:
        return []
    worst, *_, best = sorted(means, key=lambda name: means[name])
    return [
        f"The best month was {best} ({signed(means[best])}) and the hardest was {worst} "
        f"({signed(means[worst])})."
    ]


def _associations(linked: list[Association], days: int) -> str:
    if days < associations.LEAST_DAYS:
        return "There are too few days to say what goes with better or worse ones."
    sides = {
        "better": [each for each in linked if each.difference > 0],
        "worse": [each for each in linked if each.difference < 0],
    }
    parts = [
        f"{side} days went with {_listed([_named(each) for each in found[:3]])}"
        for side, found in sides.items()
        if found
    ]
    if not parts:
        return "No association with better or worse days stands out from chance."
    sentence = "; ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}. These are associations, not causes."


def _named(association: Association) -> str:
    return f"{association.name}s" if association.kind == "weekday" else f"“{association.name}”"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
