"""Importing this module gives every DataFrame an `emotion` accessor. It needs no stack."""

from collections.abc import Hashable, Iterable
from dataclasses import fields
from typing import cast

from kernle_nlp.analysis.collection import By, Collection
from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.topics.records import Points, Topic, Topics
from kernle_nlp.batch.results import asked_for, result_columns, without_clashes
from kernle_nlp.batch.scoring import score
from kernle_nlp.core import checks
from kernle_nlp.core.emotion import Aspect, Aspects
from kernle_nlp.core.errors import needs_extra
from kernle_nlp.core.records import CALENDAR_PERIODS
from kernle_nlp.core.selection import is_speaker
from kernle_nlp.detection.detector import Detector, shared_detector
from kernle_nlp.formats.codebook import GivenCodebook

with needs_extra("analysis", "df.emotion"):
    import pandas as pd

    from kernle_nlp.formats.frames import column, date_column, no_column, text_column

__all__ = ["EmotionAccessor"]

_Columns = Hashable | list[Hashable] | None

_DTYPES = {float: float, str: "string", bool: "boolean"}
_ASPECT_DTYPES = {"start": "int64", "end": "int64", "valence": float, "arousal": float}
_ASPECT_DTYPES |= {"understood": bool}


class EmotionAccessor:
    """`df.emotion`. No method changes the frame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def detect(
        self,
        text: Hashable | None = None,
        *,
        detector: Detector | None = None,
        language: str | None = None,
        aspects: bool = False,
        scores: bool = False,
        about: str | Iterable[str] | None = None,
        codebook: GivenCodebook | None = None,
    ) -> pd.DataFrame:
        """A copy with the columns that a batch job adds, which are missing for a blank text.

        A column that has one of their names is kept as `input_NAME`. Each topic in `about`, or
        else in `codebook`, adds the valence toward it.
        """
        asked = asked_for(language, aspects, scores, about, codebook)
        texts, detector = text_column(self._frame, text), detector or shared_detector()
        rows = [result and result.cells(asked) for result in score(detector, asked, texts)]
        kinds = result_columns(asked, detector.tags)
        names, moved = without_clashes(list(kinds), self._frame.columns)
        frame = self._frame.rename(columns=moved)
        for number, (name, kind) in enumerate(zip(names, kinds.values(), strict=True)):
            values = [row and (list(row[number]) if kind is tuple else row[number]) for row in rows]
            frame[name] = pd.Series(values, index=frame.index, dtype=_DTYPES.get(kind, object))
        return frame

    def aspects(
        self,
        text: Hashable | None = None,
        *,
        terms: Iterable[str] | None = None,
        language: str | None = None,
        detector: Detector | None = None,
    ) -> pd.DataFrame:
        """A row for each aspect, under the index of its text."""
        texts, detector = text_column(self._frame, text), detector or shared_detector()
        found = [cast(Aspects, own or []) for own in detector.aspects_many(texts, terms, language)]
        return pd.DataFrame(
            [vars(aspect) | {"understood": own.understood} for own in found for aspect in own],
            index=texts.index.repeat([len(own) for own in found]),
            columns=[*(field.name for field in fields(Aspect)), "understood"],
        ).astype(_ASPECT_DTYPES)

    def trajectory(
        self,
        date: Hashable | None = None,
        text: Hashable | None = None,
        *,
        period: str = "day",
        by: _Columns = None,
        labels: Hashable | None = None,
        day_first: bool | None = None,
        person: Hashable | None = None,
        detector: Detector | None = None,
        topic: str | None = None,
        codebook: GivenCodebook | None = None,
    ) -> Trajectory | dict[Hashable, Trajectory]:
        """The rows' trajectory; with `by`, a dict with one for each group.

        A `valence` column, and `arousal` and `tags` beside it, are used as they stand; without it,
        the text is read. `labels` names a column of the writer's own tags or activities. With a
        `topic`, it traces the feeling toward that, which is always read from the text.
        """
        checks.choice("period", period, CALENDAR_PERIODS)
        if (dates := date_column(self._frame, date, text)) is None:
            raise no_column(self._frame, "no obvious date column; name one with date=")
        date = dates.name  # here a date that can't be read is an error
        entries = self._entries(
            text, date, day_first, person, detector, by, None, codebook, labels, topic is None
        )
        if (groups := self._fields(by)) is None:
            return entries.trajectory(period, topic)
        return entries.trajectories(groups, period, topic)

    def about(
        self,
        topic: str,
        text: Hashable | None = None,
        *,
        date: Hashable | None = None,
        by: _Columns = None,
        day_first: bool | None = None,
        person: Hashable | None = None,
        detector: Detector | None = None,
        rating: Hashable | None = None,
        codebook: GivenCodebook | None = None,
    ) -> Topic:
        """The rows' feeling toward a topic. A mention's `id` is its row's index.

        Dates are optional. With `by`, the result's `groups` has the topic within each group.
        """
        entries = self._entries(text, date, day_first, person, detector, by, rating, codebook)
        return entries.about(topic, self._fields(by))

    def topics(
        self,
        limit: int = 12,
        text: Hashable | None = None,
        *,
        date: Hashable | None = None,
        by: _Columns = None,
        day_first: bool | None = None,
        person: Hashable | None = None,
        detector: Detector | None = None,
        rating: Hashable | None = None,
        codebook: GivenCodebook | None = None,
    ) -> Topics:
        """What the rows speak of, and the feeling toward each topic, the largest first."""
        entries = self._entries(text, date, day_first, person, detector, by, rating, codebook)
        return entries.topics(limit, self._fields(by))

    def points(
        self,
        limit: int = 20,
        text: Hashable | None = None,
        *,
        date: Hashable | None = None,
        by: _Columns = None,
        day_first: bool | None = None,
        person: Hashable | None = None,
        detector: Detector | None = None,
        rating: Hashable | None = None,
        codebook: GivenCodebook | None = None,
    ) -> Points:
        """The complaints and the praise that many rows share, the commonest first."""
        entries = self._entries(text, date, day_first, person, detector, by, rating, codebook)
        return entries.points(limit, self._fields(by))

    def people(
        self,
        person: Hashable | None = None,
        text: Hashable | None = None,
        *,
        date: Hashable | None = None,
        by: _Columns = None,
        day_first: bool | None = None,
        detector: Detector | None = None,
    ) -> pd.DataFrame:
        """A row for each value of the column `person`, as `Collection.people` gives it.

        A `valence` column is used as it stands; without it, the text is read.
        """
        entries = self._entries(text, date, day_first, person, detector, by, scored=True)
        return entries.people(self._fields(by))

    def _entries(
        self, text: Hashable, date: Hashable, day_first: bool | None, person: Hashable,
        detector: Detector | None, by: _Columns, rating: Hashable = None,
        codebook: GivenCodebook | None = None, labels: Hashable = None, scored: bool = False,
    ) -> Collection:  # fmt: skip
        """If they may be `scored`, a `valence` column stands in for the model."""
        return Collection.from_frame(
            self._frame, text, date_column=date, label_column=labels, day_first=day_first,
            valence_column="valence" if scored and "valence" in self._frame else None,
            person=self._field(person), rating=self._field(rating), codebook=codebook,
            detector=detector, everyone=is_speaker(self._fields(by)),
        )  # fmt: skip

    def _field(self, name: Hashable) -> str | None:
        return None if name is None else str(column(self._frame, name).name)

    def _fields(self, by: _Columns) -> By | None:
        """A frame's column may have any label, while a field's name is text."""
        if by is None:
            return None
        names = [str(column(self._frame, n).name) for n in (by if isinstance(by, list) else [by])]
        return names if len(names) > 1 else names[0]


pd.api.extensions.register_dataframe_accessor("emotion")(EmotionAccessor)
