"""What ranking needs to know of every memory, as arrays with a place for each."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.records import EXPERIENCES
from kernle_nlp.taxonomy import NEUTRAL

KINDS = (*EXPERIENCES, "belief", "narrative")
_NEIGHBOUR_GAP = np.timedelta64(30, "m")
_MOOD_HALF_LIFE = np.timedelta64(3, "D")

Mask = NDArray[np.bool_]
Places = NDArray[np.int64]


@dataclass(frozen=True)
class Scope:
    """Which memories may be recalled. Bounds are inclusive; any one of the tags will do."""

    kinds: tuple[str, ...] = KINDS
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    tags: tuple[str, ...] = ()
    valence: tuple[float, float] | None = None
    arousal: tuple[float, float] | None = None


@dataclass(frozen=True)
class Catalogue:
    numbers: Places
    kinds: NDArray[np.int8]
    at: NDArray[np.datetime64]
    replaced_at: NDArray[np.datetime64]  # NaT while it stands
    date_only: Mask
    succeeded: Mask
    valence: NDArray[np.float64]  # NaN where unknown
    arousal: NDArray[np.float64]
    tag_lists: NDArray[np.object_]  # as JSON; few are distinct

    @classmethod
    def of(cls, rows: list[tuple[Any, ...]]) -> "Catalogue":
        columns: list[Any] = list(zip(*rows, strict=True)) or [()] * 9
        columns[1] = [KINDS.index(kind) for kind in columns[1]]
        types = "int64 int8 M8[us] M8[us] bool bool float64 float64 object".split()
        return cls(*(np.array(c, kind) for c, kind in zip(columns, types, strict=True)))

    def extended(self, later: "Catalogue") -> "Catalogue":
        names = self.__dataclass_fields__
        return Catalogue(*(np.concatenate([getattr(self, n), getattr(later, n)]) for n in names))

    def places(self, numbers: Places) -> tuple[Places, Mask]:
        """The places of those numbers that are here, and which of the numbers those are."""
        found = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        known = self.numbers[found] == numbers
        return found[known], known

    def within(self, scope: Scope) -> Mask:
        mask: Mask = np.isin(KINDS, scope.kinds)[self.kinds]
        if scope.as_of is None:
            mask &= np.isnat(self.replaced_at)
        else:
            mask &= (self.at <= _instant(scope.as_of)) & ~(
                self.replaced_at <= _instant(scope.as_of)
            )
        if scope.since:
            mask &= self.at >= _instant(scope.since)
        if scope.until:
            mask &= self.at <= _instant(scope.until)
        for values, bounds in ((self.valence, scope.valence), (self.arousal, scope.arousal)):
            if bounds:
                mask &= (bounds[0] <= values) & (values <= bounds[1])
        if scope.tags:
            distinct, which = self._tag_sets
            wanted = {tag.lower() for tag in scope.tags}
            mask &= np.array([bool(tags & wanted) for tags in distinct], bool)[which]
        return mask

    def mood_at(self, moment: datetime) -> tuple[float, float] | None:
        """The mean feeling of the episodes and notes up to then, halving in weight with age."""
        past = self.at <= _instant(moment)
        return self._latest_mood if past.all() else self._mood_of(past)

    @cached_property
    def _latest_mood(self) -> tuple[float, float] | None:
        return self._mood_of(np.ones(len(self.at), bool))

    def _mood_of(self, chosen: Mask) -> tuple[float, float] | None:
        known = chosen & self._experiences & ~np.isnan(self.valence)
        if not known.any():
            return None
        at = self.at[known]
        weights = np.exp2(((at - at.max()) / _MOOD_HALF_LIFE).clip(min=-60))
        valence, arousal = (float(np.average(v[known], weights=weights)) for v in self.feelings)
        return round(valence, 3), round(arousal, 3)

    @cached_property
    def feelings(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Valence and arousal, with the neutral place for what is unknown."""
        return (
            np.nan_to_num(self.valence, nan=NEUTRAL.valence).astype(np.float32),
            np.nan_to_num(self.arousal, nan=NEUTRAL.arousal).astype(np.float32),
        )

    @cached_property
    def neighbours(self) -> tuple[Places, Places]:
        """The place of the memory just before each, and just after; -1 if none is close in time."""
        timed = np.flatnonzero(self._experiences & ~self.date_only)
        order = timed[np.argsort(self.at[timed], kind="stable")]
        close = np.diff(self.at[order]) <= _NEIGHBOUR_GAP
        before, after = np.full((2, len(self.numbers)), -1)
        before[order[1:][close]], after[order[:-1][close]] = order[:-1][close], order[1:][close]
        return before, after

    @property
    def _experiences(self) -> Mask:
        return self.kinds < len(EXPERIENCES)

    @cached_property
    def _tag_sets(self) -> tuple[list[set[str]], Places]:
        distinct: dict[str, int] = {}
        which = [distinct.setdefault(tags, len(distinct)) for tags in self.tag_lists]
        return [set(map(str.lower, json.loads(tags))) for tags in distinct], np.array(which, int)


def _instant(moment: datetime) -> np.datetime64:
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None), "us")
