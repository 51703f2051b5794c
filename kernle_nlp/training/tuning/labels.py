"""A user's labelled texts, from a table or from memories."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.records import EMOTION_PARTS, Memory
from kernle_nlp.core.selection import folded
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.fusion import RANGES
from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.inputs import find_inputs, read_texts
from kernle_nlp.formats.table import ReadOptions, TextRow, find_column, listed

_COLUMN_NAMES = {
    "valence": ("valence",),
    "arousal": ("arousal",),
    "tags": ("tags", "tag", "emotional tags", "emotions", "emotion", "labels", "label"),
}
# These could rate anything, so they count as valence only if the user gives their scale.
_RATING_NAMES = "rating", "stars", "score", "mood"
_NO_TAG = {"none", "neutral", "-"}
_NO_RATING = {"", "na", "n/a", "nan", "null", "none", "-"}

Scales = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Labelled:
    """None is a part that the user didn't label; empty `tags` say that no tag applies."""

    text: str
    valence: float | None = None
    arousal: float | None = None
    tags: tuple[str, ...] | None = None
    person: str | None = None

    @property
    def is_rated(self) -> bool:
        return self.valence is not None or self.arousal is not None


def read_labels(
    source: str, options: ReadOptions, scales: Scales, person: str | None = None
) -> list[Labelled]:
    """`scales` has the two ends of the user's own scale, for a rating that isn't on ours."""
    rows, blank_tags = [], []
    for row in read_texts(find_inputs(source), options, []):
        if row.problem:
            raise KernleError(row.complaint(row.problem))
        if row.text.strip():
            cells = _label_cells(row, scales)
            ratings = [_rating(row, name, cells.get(name), scales) for name in RANGES]
            tags, writer = _tags(cells.get("tags")), _writer(row, person)
            rows.append(Labelled(row.text, ratings[0], ratings[1], tags, writer))
            blank_tags.append("tags" in cells and rows[-1].tags is None)
    if rows and not any(row.is_rated or row.tags for row in rows):
        raise KernleError(
            f"{source} has no labels; name a column valence, arousal or tags "
            f"(it has {listed(list(row.cells))})"
        )
    if not any(row.tags for row in rows):
        return rows
    # Where some rows have only tags, a rated row without tags was simply not asked for them.
    mixed = any(row.tags and not row.is_rated for row in rows)
    return [
        replace(row, tags=()) if blank and not (mixed and row.is_rated) else row
        for row, blank in zip(rows, blank_tags, strict=True)
    ]


def given_in(memories: Iterable[Memory]) -> list[Labelled]:
    """Only what the user gave: learning from the model's own answers would teach nothing."""
    rows = []
    for memory in memories:
        parts = {part: getattr(memory.emotion, part) for part in memory.emotion.given}
        if "tags" in parts:
            parts["tags"] = _tags(parts["tags"])
        if parts:
            rows.append(Labelled(memory.account, **parts))
    return rows


def _writer(row: TextRow, person: str | None) -> str | None:
    column = find_column(row.table.columns, person or "speaker")
    if person and not column:
        hint = f"name one with `person=`: {listed(row.table.columns)}"
        raise KernleError(f"{row.table.name} has no column {person!r}", hint)
    return folded(as_text(row.cells.get(column))) if column else None


def _label_cells(row: TextRow, scales: Scales) -> dict[str, Any]:
    cells = {}
    for part in EMOTION_PARTS:
        others = _RATING_NAMES if part == "valence" and part in scales else ()
        columns = (find_column(row.cells, name) for name in (*_COLUMN_NAMES[part], *others))
        if column := next(filter(None, columns), None):
            cells[part] = row.cells[column]
    return cells


def _rating(row: TextRow, name: str, value: Any, scales: Scales) -> float | None:
    typed = as_text(value).strip()
    if typed.casefold() in _NO_RATING:
        return None
    try:
        number = float(typed.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise KernleError(
            row.complaint(f"the {name} {typed[:40]!r} is no number; correct or empty it")
        )
    (first, last), (low, high) = scales.get(name, RANGES[name]), RANGES[name]
    if not min(first, last) <= number <= max(first, last):
        raise KernleError(
            row.complaint(
                f"the {name} {typed} is outside {first:g} to {last:g}; "
                f"give the ends of your scale with `{name}_scale=` LOW HIGH"
            )
        )
    return low + (number - first) / (last - first) * (high - low)


def _tags(value: Any) -> tuple[str, ...] | None:
    is_list = isinstance(value, list | tuple)
    typed = ",".join(map(as_text, value)) if is_list else as_text(value)
    if not (is_list or typed.strip()):
        return None
    tags: list[str] = []
    for part in re.split(r"[,;|]", typed.casefold()):
        words = part.strip(" \t\n[]'\"").split()  # brackets and quotes: a list saved by pandas
        tags += words if set(words) <= set(TAGS) else [" ".join(words)]
    return tuple(tag for tag in dict.fromkeys(tags) if tag not in _NO_TAG)
