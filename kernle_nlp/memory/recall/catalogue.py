"""What ranking needs to know of every memory, as arrays indexed by the memory's number."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.records import EXPERIENCES, has_both_sides, is_agent
from kernle_nlp.core.taxonomy import NEUTRAL
from kernle_nlp.memory.recall import times, turns
from kernle_nlp.store.search import Facts
from kernle_nlp.text.language_codes import ENGLISH, passes_for_english
from kernle_nlp.text.words import is_plainly_english

KINDS = (*EXPERIENCES, "belief", "narrative")
# Zero stands for no memory, no kind and no speaker: numbers start at 1, and removals leave gaps.
NOBODY = 0
# The name under which blocks are saved. Raise its number when `_ROW` or `_row` changes.
SAVED_AS = "catalogue/2"

_ROW = np.dtype(
    [
        ("kind", "i1"),
        ("active", "?"),
        ("at", "<M8[us]"),
        ("day", "<i4"),  # the writer's, as an ordinal
        ("timed", "?"),
        ("succeeded", "?"),
        ("valence", "<f4"),  # NaN where unknown
        ("arousal", "<f4"),
        ("foreign", "?"),
        ("unread", "?"),
        ("speaker", "<i4"),
        ("asks", "?"),
        ("only_asks", "?"),
        ("tells_when", "?"),
        ("thinness", "<f4"),
    ]
)
_ORDERED_BY = "kind", "at", "timed", "speaker", "valence"
_NEIGHBOUR_GAP = np.timedelta64(30, "m")
_MOOD_HALF_LIFE = np.timedelta64(3, "D")
_MOOD_FADED = 30 * _MOOD_HALF_LIFE

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Rows:
    """Some memories' facts. A row's speaker counts into `speakers`, from 1."""

    numbers: Numbers
    rows: NDArray[np.void]
    speakers: list[str]

    @classmethod
    def of(cls, found: list[Facts]) -> Self:
        speakers: dict[str, int] = {}
        rows = np.array([_row(each, speakers) for each in found], _ROW)
        return cls(np.array([each.number for each in found], np.int64), rows, list(speakers))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, _, arrays = data.partition(b"\n")
        count, speakers = json.loads(head)
        numbers = np.frombuffer(arrays, "<i8", count)
        return cls(numbers, np.frombuffer(arrays, _ROW, count, numbers.nbytes), speakers)

    def to_bytes(self) -> bytes:
        head = json.dumps([len(self.numbers), self.speakers]).encode()
        return head + b"\n" + self.numbers.astype("<i8").tobytes() + self.rows.tobytes()

    def joined(self, later: "Rows") -> "Rows":
        if not len(later.numbers):
            return self
        rows = later.rows.copy()
        rows["speaker"][rows["speaker"] != NOBODY] += len(self.speakers)
        return Rows(
            np.concatenate([self.numbers, later.numbers]),
            np.concatenate([self.rows, rows]),
            self.speakers + later.speakers,
        )


def _row(memory: Facts, speakers: dict[str, int]) -> tuple[Any, ...]:
    speaker = memory.speaker or turns.speaker_in(memory.opening)
    # A memory has no language unless a model noted one with its emotion.
    foreign = is_foreign(memory.opening, memory.language)
    return (
        KINDS.index(memory.kind) + 1,
        memory.active,
        memory.at,
        memory.day,
        memory.kind in EXPERIENCES and not memory.date_only,
        memory.succeeded,
        memory.valence,
        memory.arousal,
        foreign,
        memory.unread,
        speakers.setdefault(speaker, len(speakers) + 1) if speaker else NOBODY,
        turns.asks(memory.opening),
        turns.only_asks(memory.opening),
        bool(speaker) and times.tells_when(memory.opening),
        turns.thinness(memory.opening, not foreign) if speaker else 0,
    )


def is_foreign(text: str, language: str | None = None) -> bool:
    """Whether the text is in another language than English."""
    return not passes_for_english(language or _language_in(text))


def language_of_query(query: str) -> str:
    """The identifier takes longer to load than a whole recall, so plain English goes without."""
    return ENGLISH if is_plainly_english(query) else _language_in(query)


def _language_in(text: str) -> str:
    from kernle_nlp.text.cleaning import clean
    from kernle_nlp.text.language import language_of

    return language_of(clean(text))


class Catalogue:
    def __init__(self) -> None:
        self.size = 1
        self._room = {name: np.zeros(1, _ROW[name]) for name in _ROW.names or ()}
        self._speakers: dict[str, int] = {}

    @cached_property
    def facts(self) -> dict[str, NDArray[Any]]:
        return {name: column[: self.size] for name, column in self._room.items()}

    def grow(self, last: int) -> None:
        if last < self.size:
            return
        if last >= (room := len(self._room["kind"])):
            more = last + last // 8 + 1 - room
            self._room = {
                name: np.concatenate([column, np.zeros(more, column.dtype)])
                for name, column in self._room.items()
            }
        self.size = last + 1
        self._outdate()

    def put(self, found: Rows, instead_of: Numbers | None = None) -> None:
        """Any memory of `instead_of` that is not among those found has been removed."""
        touched = found.numbers if instead_of is None else instead_of
        if not len(touched):
            return
        before = self._places(touched)
        for name, column in self._room.items():
            if instead_of is not None:
                column[instead_of] = 0
            column[found.numbers] = found.rows[name]
        codes = [self._speakers.setdefault(n, len(self._speakers) + 1) for n in found.speakers]
        self._room["speaker"][found.numbers] = np.array([NOBODY, *codes])[found.rows["speaker"]]
        unmoved = self._places(touched) == before
        self._outdate(but=("_felt", "neighbours", "replies") if unmoved else ())

    def _places(self, numbers: Numbers) -> list[bytes]:
        """What the orders in time depend on. They are slow to make, and few edits change them."""
        *others, valence = (self._room[name][numbers] for name in _ORDERED_BY)
        return [each.tobytes() for each in (*others, np.isnan(valence))]

    def _outdate(self, but: tuple[str, ...] = ()) -> None:
        for name, member in vars(Catalogue).items():
            if isinstance(member, cached_property) and name not in but:
                vars(self).pop(name, None)

    def of_kinds(self, kinds: Iterable[str]) -> Mask:
        mask = np.zeros(self.size, bool)
        for kind in set(kinds) & set(KINDS):
            mask |= self.facts["kind"] == KINDS.index(kind) + 1
        return mask

    def among(self, listed: str) -> Mask:
        """From numbers with commas between."""
        mask, numbers = np.zeros(self.size, bool), np.fromstring(listed, np.int64, sep=",")
        mask[numbers[numbers < self.size]] = True
        mask &= self.facts["kind"] != NOBODY
        return mask

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.facts["kind"]))

    @cached_property
    def foreign_share(self) -> float:
        return int(np.count_nonzero(self.facts["foreign"])) / max(self.count, 1)

    @cached_property
    def spoken_share(self) -> float:
        return int(np.count_nonzero(self.facts["speaker"])) / max(self.count, 1)

    @cached_property
    def speakers(self) -> list[str]:
        if not self._speakers:
            return []
        counts = np.bincount(self.facts["speaker"], minlength=len(self._speakers) + 1)
        return [name for name, code in self._speakers.items() if counts[code]]

    def thinness(self, numbers: Numbers) -> NDArray[np.float32]:
        """Beyond that of the usual turn, so that turns and other memories compete as equals."""
        spoken = self.facts["speaker"][numbers] != NOBODY
        return np.asarray((self.facts["thinness"][numbers] - self._usual_thinness) * spoken)

    @cached_property
    def _usual_thinness(self) -> float:
        return float(self.facts["thinness"].sum()) / max(self.spoken_share * self.count, 1)

    def spoken_by(self, speakers: list[str]) -> Mask:
        return np.isin(self.facts["speaker"], [self._speakers[name] for name in speakers])

    @cached_property
    def replies(self) -> Mask:
        """The agent's turns, if the stack has a user's too."""
        agents = list(filter(is_agent, self.speakers))
        if not has_both_sides({*self.speakers}):
            return np.zeros(self.size, bool)
        return self.spoken_by(agents) & self.of_kinds(["note"])

    def after(self, number: int) -> Mask:
        """Of two at one time, the one that was stored second is the later."""
        at = self.facts["at"]
        later: Mask = at > at[number]
        later[number + 1 :] |= at[number + 1 :] == at[number]
        return later

    def latest_first(self, numbers: Numbers) -> Numbers:
        return numbers[np.lexsort((numbers, self.facts["at"][numbers]))[::-1]]

    @cached_property
    def days(self) -> tuple[int, int]:
        """The first and the last."""
        days = self.facts["day"][self.facts["kind"] != NOBODY]
        return int(days.min()), int(days.max())

    def feelings(self, numbers: Numbers) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Valence and arousal, with the neutral place for what is unknown."""
        return (
            np.nan_to_num(self.facts["valence"][numbers], nan=NEUTRAL.valence),
            np.nan_to_num(self.facts["arousal"][numbers], nan=NEUTRAL.arousal),
        )

    def mood_at(self, moment: datetime) -> tuple[float, float] | None:
        """The mean feeling of the episodes and notes up to then, halving in weight with age."""
        instant = np.datetime64(moment.astimezone(UTC).replace(tzinfo=None), "us")
        numbers, at = self._felt
        if not (end := int(np.searchsorted(at, instant, "right"))):
            return None
        if end not in self._moods:
            start = np.searchsorted(at, at[end - 1] - _MOOD_FADED)
            ages = (at[end - 1] - at[start:end]).view(np.int64)
            weights = np.exp2(ages * -(np.timedelta64(1, "us") / _MOOD_HALF_LIFE))
            valence, arousal = (
                round(float((values * weights).sum() / weights.sum()), 3)
                for values in self.feelings(numbers[start:end])
            )
            self._moods.clear()
            self._moods[end] = valence, arousal
        return self._moods[end]

    @cached_property
    def _moods(self) -> dict[int, tuple[float, float]]:
        """The last one asked for, by how many memories it follows."""
        return {}

    @cached_property
    def _felt(self) -> tuple[Numbers, NDArray[np.datetime64]]:
        known = ~np.isnan(self.facts["valence"])
        return self._in_order(self.of_kinds(EXPERIENCES) & known & ~self.replies)

    @cached_property
    def neighbours(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The memory just before each, and just after, if one is close in time."""
        order, at = self._in_order(self.facts["timed"])
        close = np.diff(at.view(np.int64)) <= _NEIGHBOUR_GAP // np.timedelta64(1, "us")
        before, after = np.zeros((2, self.size), np.int32)
        before[order[1:]], after[order[:-1]] = order[:-1] * close, order[1:] * close
        return before, after

    def _in_order(self, chosen: Mask) -> tuple[Numbers, NDArray[np.datetime64]]:
        numbers = np.flatnonzero(chosen)
        at = self.facts["at"][numbers]
        ticks = at.view(np.int64)
        if (ticks[:-1] <= ticks[1:]).all():
            return numbers, at
        order = np.argsort(ticks, kind="stable")
        return numbers[order], at[order]
