"""The rows of a pandas DataFrame as entries."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any

import pandas as pd

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, KernleWarning
from kernle_nlp.core.selection import field_text
from kernle_nlp.formats.cells import is_error, labels_in
from kernle_nlp.formats.inputs import with_built_in
from kernle_nlp.formats.table import find_column, find_text_column, labels_column, listed
from kernle_nlp.formats.tables.dating import DatedTable, names_another_event, without_dates


def frame_entries(
    frame: pd.DataFrame,
    text: Hashable | None,
    date: Hashable | None,
    labels: Hashable | None,
    valence: Hashable | None,
    day_first: bool | None,
) -> list[Entry]:
    """One for each row, blank or not; with `valence`, for each that has a score."""
    nothing = [None] * len(frame)
    is_wordless = valence is not None and text is None and not _obvious_text(frame)
    texts = None if is_wordless else text_column(frame, text)
    name = None if texts is None else str(texts.name)
    if labels is None and (labels := labels_column(_names(frame))) == "tags" and valence:
        labels = None  # beside scores, they are emotions
    columns = (
        frame.index,
        nothing if texts is None else texts,
        _moments(frame, date, text, day_first) or nothing,
        nothing if labels is None else column(frame, labels),
        _fields(frame),
    )
    entries = [_entry(place, name, *row) for place, row in enumerate(zip(*columns, strict=True))]
    if valence is not None:
        return list(_scored(frame, entries, column(frame, valence)))
    return entries


def column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    if list(frame.columns).count(name) == 1:
        return frame[name]
    if name in frame.index.names:
        return pd.Series(frame.index.get_level_values(name), index=frame.index)
    raise no_column(frame, f"no single column {name!r}; choose from")


def text_column(frame: pd.DataFrame, name: Hashable | None) -> pd.Series:
    if name is None and (name := _obvious_text(frame)) is None:
        raise no_column(
            frame, "no obvious text column; name one with text= (for a Collection, column=)"
        )
    return column(frame, name)


def date_column(
    frame: pd.DataFrame, name: Hashable | None, text: Hashable | None
) -> pd.Series | None:
    if name is not None:
        return column(frame, name)
    if isinstance(frame.index, pd.DatetimeIndex) and not find_column(_names(frame), "date"):
        return frame.index.to_series()
    if found := _dated(frame, text).date_column():
        return column(frame, found)
    times = frame.select_dtypes(["datetime", "datetimetz"])
    is_clear = times.shape[1] == 1 and not names_another_event(str(times.columns[0]))
    return times.iloc[:, 0] if is_clear else None


def no_column(frame: pd.DataFrame, cause: str) -> InvalidInput:
    return InvalidInput(f"the frame has {cause} {listed(list(map(str, frame.columns)))}")


def _obvious_text(frame: pd.DataFrame) -> str | None:
    return find_text_column(_names(frame), None)


def _names(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns if isinstance(name, str)]


def _fields(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Of each row: its cells that are filled, and the named levels of its index."""
    levels = [(n, frame.index.get_level_values(n)) for n in frame.index.names if n is not None]
    rows: list[dict[str, Any]] = [{} for _ in range(len(frame))]
    for label, cells in (*levels, *frame.items()):
        name = str(label)
        for row, cell, is_missing in zip(rows, cells.tolist(), cells.isna().tolist(), strict=True):
            if not is_missing:
                row[name] = cell
    return rows


def _entry(
    place: int,
    column: str | None,
    id: Hashable,
    text: Any,
    at: date | None,
    labels: Any,
    fields: dict[str, Any],
) -> Entry:
    """A number among a survey's answers is an answer too. A time keeps the zone that it has."""
    text = "" if is_error(text) else text
    words = text if isinstance(text, str) else "" if pd.isna(text) is True else str(text)
    date_only = at is not None and not isinstance(at, datetime)
    moment = at and datetime.combine(at, at.timetz() if isinstance(at, datetime) else time.min)
    fields = with_built_in(fields)
    speaker = field_text(fields.get("speaker"))
    return Entry(
        f"table:{place}", words, moment, _labels(labels), None, speaker, fields,
        id=id, column=column, date_only=date_only,
    )  # fmt: skip


def _scored(frame: pd.DataFrame, entries: list[Entry], valences: pd.Series) -> Iterator[Entry]:
    """With the frame's own scores, but for those that a model only guessed."""
    nothing = [None] * len(entries)
    columns = (frame.get(name, nothing) for name in ("arousal", "tags", "understood"))
    # Without `understood`, a language column is the user's own, and may hold anything.
    ours = "detected_language" if "detected_language" in frame else "language"
    codes = frame.get(ours, nothing) if "understood" in frame else nothing
    for entry, code, valence, arousal, tags, understood in zip(
        entries, codes, valences, *columns, strict=True
    ):
        if pd.isna(valence):
            continue
        language = code if isinstance(code, str) else None
        if pd.api.types.is_bool(understood) and not understood:
            yield replace(entry, language=language)
            continue
        row = f"row {entry.id}"
        yield replace(
            entry,
            language=language,
            valence=checks.number(f"the valence of {row}", valence, -1),
            arousal=None if pd.isna(arousal) else checks.number(f"the arousal of {row}", arousal),
            emotions=_labels(tags),
        )


def _moments(
    frame: pd.DataFrame, name: Hashable | None, text: Hashable | None, day_first: bool | None
) -> Sequence[date | None]:
    """As with a file, dates that nobody asked for may fail, with a warning."""
    try:
        if (dates := date_column(frame, name, text)) is None:
            return []
        table = _dated(frame, text, dates)
        moments, problems = table.dating(str(dates.name), day_first).moments, table.warnings
    except InvalidInput as error:
        if name is not None:
            raise
        moments, problems = [], [without_dates(error)]
    for problem in problems:
        warnings.warn(problem, KernleWarning, stacklevel=4)
    return moments


def _dated(
    frame: pd.DataFrame, text: Hashable | None, dates: pd.Series | None = None
) -> DatedTable:
    """`dates` may be a level of the index, and so no column."""

    def values(name: str) -> list[Any]:
        cells = dates if dates is not None and name == str(dates.name) else frame[name]
        return list(cells.astype(object).where(cells.notna(), None))

    names = [name for name in frame.columns.drop_duplicates(keep=False) if isinstance(name, str)]
    own = str(_obvious_text(frame) if text is None else text)
    return DatedTable(
        "the frame", names, values, lambda n: f"row {frame.index[n]}", text_column=own
    )


def _labels(cell: Any) -> list[str]:
    if pd.api.types.is_list_like(cell):
        return labels_in(list(cell))
    return [] if pd.isna(cell) else labels_in(cell)
