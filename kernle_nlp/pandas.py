"""Importing this module gives every DataFrame an `emotion` accessor. It needs no stack."""

from collections.abc import Hashable, Iterable
from datetime import date, datetime, time
from typing import Any

from kernle_nlp import checks
from kernle_nlp.detection.detector import Detector, shipped_detector
from kernle_nlp.errors import InvalidInput, needs_extra
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.table import find_column, find_text_column, listed, unused_name
from kernle_nlp.mood.days import FeltEntry
from kernle_nlp.mood.periods import CALENDAR_PERIODS
from kernle_nlp.mood.trajectory import Trajectory

with needs_extra("analysis", "df.emotion"):
    import pandas as pd

__all__ = ["EmotionAccessor"]

_RESULTS = {"valence": float, "arousal": float, "tags": object, "confidence": float}


class EmotionAccessor:
    """`df.emotion`. No method changes the frame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def detect(
        self, text: Hashable | None = None, *, detector: Detector | None = None
    ) -> pd.DataFrame:
        """A copy with valence, arousal, tags and confidence, which are missing for a blank text.

        A column that has one of those names is kept as `input_NAME`, as in a batch job.
        """
        texts = self._text_column(text)
        emotions = list((detector or shipped_detector()).detect_many(texts))
        moved = {name: unused_name(f"input_{name}", self._frame.columns) for name in _RESULTS}
        frame = self._frame.rename(columns=moved)
        for name, dtype in _RESULTS.items():
            values = [emotion and getattr(emotion, name) for emotion in emotions]
            frame[name] = pd.Series(values, index=frame.index, dtype=dtype)
        return frame

    def trajectory(
        self,
        date: Hashable | None = None,
        text: Hashable | None = None,
        *,
        period: str = "day",
        by: Hashable | list[Hashable] | None = None,
        labels: Hashable | None = None,
        day_first: bool | None = None,
        detector: Detector | None = None,
    ) -> Trajectory | dict[Hashable, Trajectory]:
        """The rows' trajectory; with `by`, a dict with one for each group.

        A `valence` column, and `arousal` and `tags` beside it, are used as they stand; without it,
        the text is read. `labels` names a column of the writer's own tags or activities.
        """
        checks.choice("period", period, CALENDAR_PERIODS)
        groups = [] if by is None else by if isinstance(by, list) else [by]
        keys = [self._column(name).reset_index(drop=True) for name in groups]
        entries = self._entries(self._moments(date, day_first), text, labels, detector)
        if by is None:
            return Trajectory(filter(None, entries), period)
        grouped = pd.Series(entries, dtype=object).groupby(
            keys if len(keys) > 1 else keys[0], dropna=False, observed=True
        )
        return {key: Trajectory(filter(None, group), period) for key, group in grouped}

    def _entries(
        self,
        moments: list[datetime | None],
        text: Hashable | None,
        labels: Hashable | None,
        detector: Detector | None,
    ) -> list[FeltEntry | None]:
        """None for a row without a date or a valence."""
        frame, nothing = self._frame, [None] * len(self._frame)
        own_tags = nothing if labels is None else self._column(labels)
        if "valence" not in frame:
            frame = self.detect(text, detector=detector)
        wordless = text is None and "valence" in self._frame and not self._obvious_text()
        texts = nothing if wordless else self._text_column(text)
        felt = (frame.get(name, nothing) for name in ("valence", "arousal", "tags"))
        return [
            FeltEntry(
                str(row),
                at,
                words if isinstance(words, str) else "",
                checks.number(f"the valence of row {row}", valence, -1),
                None if pd.isna(arousal) else checks.number(f"the arousal of row {row}", arousal),
                _tag_list(emotions),
                _tag_list(tags),
            )
            if at and not pd.isna(valence)
            else None
            for row, at, words, tags, valence, arousal, emotions in zip(
                frame.index, moments, texts, own_tags, *felt, strict=True
            )
        ]

    def _moments(self, name: Hashable | None, day_first: bool | None) -> list[datetime | None]:
        column = self._date_column(name)
        if day_first is None:
            try:
                day_first = day_comes_first(list(column), "the dates")
            except InvalidInput as error:
                cause = str(error).partition(";")[0]
                raise InvalidInput(f"{cause}; pass day_first=True or False") from error
        return [_moment(row, value, day_first) for row, value in column.items()]

    def _date_column(self, name: Hashable | None) -> pd.Series:
        if name is not None:
            return self._column(name)
        if found := find_column(self._names(), "date"):
            return self._column(found)
        if isinstance(self._frame.index, pd.DatetimeIndex):
            return self._frame.index.to_series()
        times = self._frame.select_dtypes(["datetime", "datetimetz"])
        if times.shape[1] != 1:
            raise self._no_column("no obvious date column; name one with date=")
        return times.iloc[:, 0]

    def _text_column(self, name: Hashable | None) -> pd.Series:
        if name is None and (name := self._obvious_text()) is None:
            raise self._no_column("no obvious text column; name one with text=")
        return self._column(name)

    def _obvious_text(self) -> str | None:
        return find_text_column(self._names(), None)

    def _names(self) -> list[str]:
        return [name for name in self._frame.columns if isinstance(name, str)]

    def _column(self, name: Hashable) -> pd.Series:
        if list(self._frame.columns).count(name) == 1:
            return self._frame[name]
        if name in self._frame.index.names:
            return pd.Series(self._frame.index.get_level_values(name), index=self._frame.index)
        raise self._no_column(f"no single column {name!r}; choose from")

    def _no_column(self, cause: str) -> InvalidInput:
        return InvalidInput(f"the frame has {cause} {listed(list(map(str, self._frame.columns)))}")


def _moment(row: Hashable, value: Any, day_first: bool) -> datetime | None:
    """The time as written: its zone is kept, so its day is the writer's."""
    if pd.isna(value) or not str(value).strip():
        return None
    try:
        found: date = read_date(value, day_first)
    except ValueError as error:
        raise InvalidInput(f"row {row}: {value!r} is no date; write it like 2025-03-09") from error
    return datetime.combine(found, found.timetz() if isinstance(found, datetime) else time.min)


def _tag_list(cell: Any) -> list[str]:
    """A list, or a text like "joy, pride" as a CSV file holds it."""
    if isinstance(cell, str):
        cell = [tag.strip("[]'\" ") for tag in cell.replace("|", ",").split(",")]
    elif not isinstance(cell, Iterable):
        cell = [] if pd.isna(cell) else [cell]
    return list(dict.fromkeys(str(tag) for tag in cell if tag != ""))


pd.api.extensions.register_dataframe_accessor("emotion")(EmotionAccessor)
