"""The entries of a file, a frame or a stack, and every question that is asked of them."""

from __future__ import annotations

import datetime as dt
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.origin import Origin, Unstored
from kernle_nlp.analysis.statistics import Difference, Differences, Feeling, Sample, differences
from kernle_nlp.analysis.topics import asking
from kernle_nlp.analysis.topics.discovery import Discovery
from kernle_nlp.analysis.topics.records import Points, Topic, Topics
from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import needs_extra
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.selection import (
    SelectionArguments,
    field_of,
    field_text,
    folded,
    select,
    usual_spellings,
)
from kernle_nlp.formats.codebook import GivenCodebook, check_free, codebook_for, write_codebook

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from kernle_nlp.detection.detector import Detector

By = str | list[str]
Groups = dict[Any, "Collection"]


class Collection:
    """Texts to ask questions of. Make one with `from_file`, `from_frame` or `Kernle.collection`.

    A model reads the texts when a question first needs it, and never again for this collection or
    its groups. `by` names a field, or a list of them; spellings of one value make one group.
    `person` names the field that says who wrote each entry; without it, that is the speaker.
    Intervals and tests then rest on the people, not on their entries. `rating` names a field of
    stars. `codebook` has your own topics: a file, or a mapping from each name to its phrases.
    An assistant's turns are left out, unless you select by speaker or ask for `everyone`.
    """

    def __init__(
        self,
        origin: Origin,
        numbers: Sequence[int] | None = None,
        unread: Sequence[Entry] | None = None,
        unanswered: Sequence[Entry] | None = None,
        rewritten: Mapping[int, Entry] | None = None,
    ) -> None:
        self.origin, self.name = origin, origin.name
        # An entry goes by its place in the origin, in every group. It may have no feeling yet.
        self._rewritten, every = rewritten, rewritten or origin.entries
        self.numbered = {n: every[n] for n in (range(len(every)) if numbers is None else numbers)}
        self.unread = origin.unread if unread is None else unread  # by any model, for the language
        self.unanswered = origin.unanswered if unanswered is None else unanswered
        self.writers = origin.writers
        if numbers is not None:
            self.writers = self.writers.among(self.numbered.values())

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], column: str | Sequence[str] | None = None, *,
        date_column: str | None = None, day_first: bool | None = None,
        moods: Mapping[str, str | float] | None = None, encoding: str = "utf-8",
        format: str | None = None, sheet: str | None = None, has_header: bool = True,
        date_pattern: str | None = None, person: str | None = None, rating: str | None = None,
        codebook: GivenCodebook | None = None, detector: Detector | None = None,
        everyone: bool = False, progress: Progress = no_progress,
        **selection: Unpack[SelectionArguments],
    ) -> Collection:  # fmt: skip
        """The entries of a table, a journal or a chat. Nothing is stored.

        With several columns, each answer is an entry, and its field `column` says which.
        """
        from kernle_nlp.formats.inputs import file_entries
        from kernle_nlp.formats.table import ReadOptions

        options = ReadOptions(
            encoding=encoding, format=format, sheet=sheet, has_header=has_header,
            date_column=date_column, day_first=day_first, moods=moods, date_pattern=date_pattern,
        )  # fmt: skip
        chosen = select(**selection)
        name, entries = file_entries(path, options, checks.texts("the columns", column))
        origin = Unstored(name, entries, chosen, detector, progress, person, everyone)
        return cls(origin.counted_by(codebook, rating))

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, column: Hashable | None = None, *,
        date_column: Hashable | None = None, label_column: Hashable | None = None,
        valence_column: Hashable | None = None, day_first: bool | None = None,
        person: str | None = None, rating: str | None = None,
        codebook: GivenCodebook | None = None, detector: Detector | None = None,
        everyone: bool = False, progress: Progress = no_progress,
        **selection: Unpack[SelectionArguments],
    ) -> Collection:  # fmt: skip
        """The rows of a DataFrame, with its other columns as fields. Dates are optional.

        `label_column` has the writer's own tags. `valence_column` has scores from -1 to 1 that
        stand in for the model's, with `arousal` and `tags` if the frame has them.
        """
        with needs_extra("analysis", "from_frame()"):
            from kernle_nlp.formats.frames import frame_entries

        entries = frame_entries(frame, column, date_column, label_column, valence_column, day_first)
        chosen, scored = select(**selection), valence_column is not None
        origin = Unstored(
            "the frame", entries, chosen, detector, progress, person, everyone, scored
        )
        return cls(origin.counted_by(codebook, rating))

    def about(self, topic: str, by: By | None = None) -> Topic:
        """The feeling toward a topic, a phrase or a person; with `by`, in each group too."""
        return self.about_each([topic], by)[0]

    def about_each(self, topics: Iterable[str], by: By | None = None) -> list[Topic]:
        """Read together, since one more topic costs a text far less than the first."""
        return asking.topics_in(self, codebook_for(topics, self.origin.codebook), self.groups(by))

    def topics(self, limit: int = 12, by: By | None = None) -> Topics:
        """What the entries speak of, the largest topic first, each as `about` gives it.

        With a codebook, they are all of its topics.
        """
        return asking.topics_of(self, checks.count("limit", limit), self.groups(by))

    def points(self, limit: int = 20, by: By | None = None) -> Points:
        """The complaints and the praise that many entries share, the commonest first."""
        return asking.points_of(self, checks.count("limit", limit), self.groups(by))

    def write_codebook(
        self, output: str | os.PathLike[str], limit: int = 12, *, force: bool = False
    ) -> Path:
        """Write the topics as a file to edit. Only `force` replaces one that exists."""
        check_free(path := Path(output).expanduser(), force)
        topics, people = asking.named_in(self, checks.count("limit", limit))
        write_codebook({**topics, **people}, path)
        return path

    def trajectory(self, period: str = "day", topic: str | None = None) -> Trajectory:
        """How the mood, or the feeling about a topic, moved by day, week, month, year or epoch."""
        return self._trajectories({None: self}, period, topic)[None]

    def trajectories(
        self, by: By | None, period: str = "day", topic: str | None = None
    ) -> dict[Any, Trajectory]:
        """A trajectory for each group."""
        return self._trajectories(self.groups(by), period, topic)

    def report(
        self, output: str | os.PathLike[str], *, period: str | None = None, text: bool = True,
        by: str | None = None, about: str | Sequence[str] | None = None, topics: int = 12,
        min_group: int | None = None, force: bool = False,
    ) -> Path:  # fmt: skip
        """Write the report as one HTML file; `text=False` leaves the entries' words out.

        `by` compares groups. It shows the topics named in `about`, and finds up to `topics` more.
        Groups of under `min_group` people are pooled. The default is 5 for a table of many people's
        answers; for a diary or a chat it is 1, which holds nothing back. Only an earlier report is
        replaced, unless you `force` it.
        """
        from kernle_nlp.present.report.writing import write_report

        return write_report(
            self, output, period=period, text=text, by=by, about=about, topics=topics,
            min_group=min_group, force=force,
        )  # fmt: skip

    def groups(self, by: By | None) -> Groups:
        """A collection for each value of a field, in order. Entries without it come under None."""
        if by is None:
            return {}
        everything = [*self.numbered.values(), *self.unread, *self.unanswered]
        columns = [_values(everything, name) for name in (by if isinstance(by, list) else [by])]
        values = zip(*columns, strict=True) if isinstance(by, list) else iter(columns[0])
        parts = defaultdict[Any, tuple[list[Any], list[Any], list[Any]]](lambda: ([], [], []))
        for kind, own in enumerate((self.numbered, self.unread, self.unanswered)):
            for each in own:
                parts[next(values)][kind].append(each)
        ordered = sorted(parts, key=_place)
        return {value: Collection(self.origin, *parts[value], self._rewritten) for value in ordered}

    def differences(self, by: By | None) -> list[Difference]:
        """Between each two groups' mean valences: how large, and whether more than chance."""
        groups = self.groups(by)
        return Differences(differences({value: group.valences for value, group in groups.items()}))

    def people(self, by: By | None = None) -> pd.DataFrame:
        """A row for each person: entries, span, mean, dynamics, trend and turns.

        `by` adds a column, and a person has a row in each group that they wrote in.
        """
        from kernle_nlp.analysis.people import people_frame

        return people_frame(self, by)

    def icc(self) -> float | None:
        """The share of the variance of valence that lies between people: ICC(1)."""
        from kernle_nlp.analysis.people import intraclass_correlation

        return intraclass_correlation(self)

    def plot(self, by: By | None = None, ax: Axes | None = None) -> Axes:
        """Draw each group's mean and band over the days since a person's first entry."""
        with needs_extra("analysis", "plot()"):
            from kernle_nlp.present.charts import draw_cohort

        return draw_cohort(self, by, ax)

    def methods(self, by: By | None = None) -> str:
        """A paragraph for a paper: the model, the settings, the counts and, with `by`, the test."""
        from kernle_nlp.present.methods import methods_paragraph

        return methods_paragraph(self, by)

    def rewritten(self, change: Callable[[Entry], Entry]) -> Collection:
        """The same entries, each changed in something other than its text."""
        changed = dict(zip(self.numbered, map(change, self.entries), strict=True))
        unread = list(map(change, self.unread))
        return Collection(self.origin, list(changed), unread, self.unanswered, changed)

    @staticmethod
    def joined(groups: Sequence[Collection]) -> Collection:
        """Some groups of one collection, as one."""
        numbers = sorted(number for group in groups for number in group.numbered)
        unread = [entry for group in groups for entry in group.unread]
        unanswered = [entry for group in groups for entry in group.unanswered]
        return Collection(groups[0].origin, numbers, unread, unanswered, groups[0]._rewritten)

    def overall(self) -> Feeling:
        """The mean feeling of the entries, with its interval."""
        arousals, tags = [e.arousal for e in self.entries], [e.emotions for e in self.entries]
        return Feeling.of(self.valences, arousals, tags)

    @cached_property
    def entries(self) -> list[Entry]:
        """Each with its feeling."""
        felt = self._rewritten or self.origin.felt
        return [felt[number] for number in self.numbered]

    @cached_property
    def valences(self) -> Sample:
        felt = zip(self.numbered, self.entries, strict=True)
        return self.sample({number: entry.valence for number, entry in felt})

    def traced(self, felt: Iterable[Entry], period: str, topic: str | None = None) -> Trajectory:
        """Of its entries, or of their words on a topic."""
        return Trajectory(
            (entry for entry in felt if entry.at), period, self.origin.epochs,
            left_out=self.left_out, topic=topic, writers=self.writers,
        )  # fmt: skip

    def sample(self, values: Mapping[int, float]) -> Sample:
        """Some figure of each of some entries, by its number, ready for an interval or a test."""
        return Sample(values, self.numbered, self.writers)

    @property
    def left_out(self) -> int:
        """How many entries are in a language that no model reads."""
        return len(self.unread)

    @property
    def dated(self) -> bool:
        return any(entry.at for entry in self.numbered.values())

    @cached_property
    def is_of_many(self) -> bool:
        """A survey, reviews or a study; not a diary, a chat or notes."""
        return self.writers.are_many([*self.numbered.values()])

    @cached_property
    def is_diary(self) -> bool:
        several = self.writers.known and self.writers.count(self.numbered.values()) > 1
        return not (several or self.is_of_many) and len({day for day, _ in self.in_time}) > 1

    @cached_property
    def in_time(self) -> list[tuple[dt.date, int]]:
        """The day and the number of each entry that is dated."""
        return sorted((entry.date, number) for number, entry in self.numbered.items() if entry.at)

    @cached_property
    def discovery(self) -> Discovery:
        return Discovery(self)

    def __len__(self) -> int:
        return len(self.numbered)

    def __repr__(self) -> str:
        return f"<Collection of {len(self):,} entries from {self.name}>"

    def _trajectories(
        self, groups: Groups, period: str, topic: str | None
    ) -> dict[Any, Trajectory]:
        if topic is None:
            return {value: group.traced(group.entries, period) for value, group in groups.items()}
        [(name, toward)] = asking.heard_on(self, codebook_for([topic], self.origin.codebook))
        return {v: g.traced(asking.quoted(g, toward), period, name) for v, g in groups.items()}


def _values(entries: list[Entry], field: str) -> list[Any]:
    """Each entry's group. 3 and "3" are one, as they are one value to `where`."""
    name = field_of(entries, checks.text("by", field))
    values = [entry.fields.get(name) for entry in entries]
    usual: dict[str | None, Any] = {None: None}
    usual |= usual_spellings(Counter(value for value in values if isinstance(value, str)))
    return [
        usual.setdefault(folded(value), value if isinstance(value, Hashable) else field_text(value))
        for value in values
    ]


def _place(value: Hashable) -> tuple[Any, ...]:
    if isinstance(value, tuple):
        return 3, list(map(_place, value))
    if isinstance(value, int | float):
        return 0, value, ""
    text = folded(value) or ""
    return (0, float(text), text) if text.isdecimal() else (1 + (value is None), 0, text)
