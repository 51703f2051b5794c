"""How mood moved over time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from kernle_nlp.analysis.mood.associations import Association, find_associations
from kernle_nlp.analysis.mood.dynamics import Dynamics, dynamics_of
from kernle_nlp.analysis.mood.periods import Day, Point, days_of, points_of
from kernle_nlp.analysis.mood.shifts import Shift, find_shifts
from kernle_nlp.analysis.statistics import Sample
from kernle_nlp.analysis.writers import Writers
from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput, needs_extra
from kernle_nlp.core.records import PERIODS, Epoch

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_COLUMNS = {
    "date": "datetime64[s]",  # nanoseconds don't reach back beyond 1677
    "label": "str",
    "valence": "float64",
    "arousal": "float64",
    "count": "int64",
    "low": "float64",
    "high": "float64",
    "tags": "object",
}


class Trajectory:
    """Entries over time. Each analysis is made when it is first asked for.

    `period` shapes only the points: shifts, dynamics and associations don't depend on it.
    `left_out` counts the entries in a language that no model reads. With a `topic`, the entries are
    the passages that speak of it.
    """

    def __init__(
        self,
        entries: Iterable[Entry],
        period: str = "day",
        epochs: Sequence[Epoch] = (),
        *,
        left_out: int = 0,
        topic: str | None = None,
        writers: Writers | None = None,
    ) -> None:
        self.left_out, self.topic, self.writers = left_out, topic, writers or Writers()
        self.period = checks.choice("period", period, PERIODS)
        self.entries = sorted(entries, key=lambda entry: entry.moment.replace(tzinfo=None))
        self.epochs = sorted(epochs, key=lambda epoch: epoch.started_at)
        if period == "epoch" and not epochs:
            raise InvalidInput("there are no epochs; create one, or choose another period")

    @cached_property
    def days(self) -> list[Day]:
        """Those that have entries, in order."""
        return days_of(self.entries)

    @cached_property
    def points(self) -> list[Point]:
        """One for each period that has entries. A gap has no point."""
        return points_of(self.entries, self.period, self.epochs, self.writers)

    @cached_property
    def shifts(self) -> list[Shift]:
        """The lasting changes of mean valence, in order."""
        return find_shifts(self.days, self.writers)

    @cached_property
    def dynamics(self) -> Dynamics:
        """Variability, instability, inertia, emodiversity and recovery."""
        return dynamics_of(self.days, self.writers)

    @cached_property
    def associations(self) -> list[Association]:
        """The weekdays, tags and words that go with better or worse days."""
        return find_associations(self.days, self.writers)

    def sample(self, entries: Iterable[Entry]) -> Sample:
        """The valences of some of its entries, ready for a test."""
        return Sample.of(entries, self.writers)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each point."""
        with needs_extra("analysis", "to_pandas()"):
            import pandas as pd

        return pd.DataFrame(
            {
                name: pd.Series([getattr(point, name) for point in self.points], dtype=dtype)
                for name, dtype in _COLUMNS.items()
            }
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw valence with its band, shifts and epochs, on `ax` or on a new figure."""
        with needs_extra("analysis", "plot()"):
            from kernle_nlp.present.charts import draw_timeline

        return draw_timeline(self, ax)

    def __repr__(self) -> str:
        span = f", {self.days[0].date} to {self.days[-1].date}" if self.days else ""
        return f"<Trajectory of {len(self.entries):,} entries by {self.period}{span}>"

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import trajectory_html

        return trajectory_html(self)
