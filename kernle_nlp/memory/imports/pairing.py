"""Pair a file's entries with what one source already has, and tell which version is the later.

A key is a prefix, which says what identifies the entry, and a number for entries that share one.
The numbers shift when such an entry is added or deleted, and the prefix changes with a table's
columns or a phone's time zone. So the surest likeness is tried first, and then looser ones.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from itertools import islice
from typing import Any

from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.memory.corrections import (
    CONVERSATION,
    UNDATED,
    clock_time,
    is_message,
    is_row,
    is_undated,
    likeness_of,
)
from kernle_nlp.store.fingerprints import as_imported, is_distinctive
from kernle_nlp.text.sentences import sentences_of

# Zones are up to 26 hours apart, in quarters of an hour. A whole day is rather another day.
_ZONE_SHIFTS = {timedelta(minutes=15 * step) for step in range(-104, 105) if step % 96}
_MOST_SHIFTS = 4  # two zones, each with its summer time
_MOST_TRIED = 20  # of the stored entries that one entry might be

Stored = Memory | Forgotten


@dataclass(frozen=True, eq=False, slots=True)
class Incoming:
    """An entry of the file, as the note that it would be if it were new."""

    note: Memory
    key: str
    digest: str  # of its text
    is_dated: bool

    @property
    def is_row(self) -> bool:
        """Whether its words are part of what it is, so that it replaces no other version."""
        return is_row(self.key)


class Version(Enum):
    """What the file's text is to the stored one."""

    SAME = auto()
    LATER = auto()
    EARLIER = auto()
    UNCLEAR = auto()


@dataclass(frozen=True, slots=True)
class Pair:
    incoming: Incoming
    stored: Stored
    version: Version
    agrees: bool  # whether it shows that the file and the source are one journal
    follows: bool = False  # whether the stored one's time, labels and fields become the file's
    moves: bool = False  # whether it joins the file's source


_Verdict = tuple[Version, bool] | None


def key_prefix(key: str | None) -> str:
    return ":".join((key or "").split(":")[:2])


def own_fields(memory: Memory) -> dict[str, Any]:
    return {name: value for name, value in memory.metadata.items() if name != CONVERSATION}


def text_digest_of(stored: Stored) -> str | None:
    return stored.digest if isinstance(stored, Forgotten) else as_imported(stored)


def is_timeless(stored: Stored) -> bool:
    return stored.likeness == UNDATED if isinstance(stored, Forgotten) else is_undated(stored)


class Pairing:
    """`shifts` are how far the file's clock is from the source's, the commonest first."""

    def __init__(self, incoming: list[Incoming], stored: list[Stored], has_ids: bool) -> None:
        self.pairs: list[Pair] = []
        self.shifts = [timedelta()]
        self._incoming = incoming
        self._stored = sorted(stored, key=_in_order)
        self._digests = {each.id: text_digest_of(each) for each in stored}
        ours = {name for each in stored if isinstance(each, Memory) for name in own_fields(each)}
        self._columns = sorted(ours & {name for each in incoming for name in each.note.metadata})
        self._by_text(lambda new: key_prefix(new.key), lambda old: key_prefix(old.key))
        self._by_text(lambda new: not new.is_dated, lambda old: True)
        self._by_text(lambda new: True, is_timeless)
        self._by_text(lambda new: _minute(new.note), _minute)
        self._by_key()
        # Some apps' keys hold a message's words, so that an edited one has another.
        chat = [new for new in incoming if new.is_dated and is_message(new.note)]
        if chat and not (has_ids and "revision" in chat[0].note.details):
            self._across_zones()
            self._edited_messages()
        if not has_ids:
            self._other_words_in_one_place()
        self._by_text(
            lambda new: is_distinctive(new.note.text),
            lambda old: isinstance(old, Forgotten) and old.likeness is None,
        )

    def add_misread(self) -> None:
        """For a source of release 0.1, whose times and texts may differ from today's reading."""
        from kernle_nlp.upgrade import earlier_releases

        def near(new: Incoming, old: Stored) -> _Verdict:
            apart = isinstance(old, Memory) and abs(clock_time(new.note) - clock_time(old))
            is_near = apart is not False and apart <= earlier_releases.LARGEST_CLOCK_ERROR
            return (Version.SAME, True) if is_near or is_distinctive(new.note.text) else None

        def reread(new: Incoming, old: Stored) -> _Verdict:
            if isinstance(old, Forgotten) or "text" in old.details.get("corrected", {}):
                return None
            if earlier_releases.was_garbled(old.text, new.note.text):
                return Version.LATER, True
            is_padded = earlier_releases.was_padded(old.text, new.note.text)
            return (Version.EARLIER, True) if is_padded else None

        self._step(lambda new: new.digest, self._digest, near)
        self._step(lambda new: _minute(new.note), _minute, reread)
        for number, pair in enumerate(self.pairs):
            if pair.version is Version.UNCLEAR and (verdict := reread(pair.incoming, pair.stored)):
                self.pairs[number] = Pair(pair.incoming, pair.stored, *verdict)

    def _step(
        self,
        of_new: Callable[[Incoming], Hashable],
        of_old: Callable[[Stored], Hashable],
        judge: Callable[[Incoming, Stored], _Verdict],
    ) -> None:
        """Pair, in order, those that are left and have the same value, unless that is empty."""
        waiting: defaultdict[Hashable, deque[Stored]] = defaultdict(deque)
        for old in self._stored if self._incoming else ():
            if value := of_old(old):
                waiting[value].append(old)
        if not waiting:
            return
        unpaired, paired = [], set()
        for new in self._incoming:
            candidates = waiting.get(of_new(new), deque())
            for number, old in enumerate(islice(candidates, _MOST_TRIED)):
                if verdict := judge(new, old):
                    self.pairs.append(Pair(new, old, *verdict))
                    paired.add(old.id)
                    del candidates[number]
                    break
            else:
                unpaired.append(new)
        self._incoming = unpaired
        self._stored = [old for old in self._stored if old.id not in paired]

    def _by_text(
        self, of_new: Callable[[Incoming], Hashable], of_old: Callable[[Stored], Hashable]
    ) -> None:
        """Of twins, first those with the same speaker and fields."""

        def cells(note: Stored) -> object:
            if isinstance(note, Forgotten):
                return None
            return note.speaker, str([note.metadata.get(name) for name in self._columns])

        self._step(
            lambda new: (of_new(new), new.digest, cells(new.note)),
            lambda old: (value := of_old(old)) and (value, self._digest(old), cells(old)),
            _same_text,
        )
        self._step(
            lambda new: (of_new(new), new.digest),
            lambda old: (value := of_old(old)) and (value, self._digest(old)),
            _same_text,
        )

    def _by_key(self) -> None:
        """One entry with other words. In doubt, it is rather a version of a forgotten one."""

        def ordered(new: Incoming, old: Stored) -> _Verdict:
            version = _version(new.note, old) if isinstance(old, Memory) else Version.UNCLEAR
            return None if version is Version.UNCLEAR else (version, True)

        def erased(new: Incoming, old: Stored) -> _Verdict:
            if isinstance(old, Memory):
                return None
            return Version.UNCLEAR, old.likeness == likeness_of(new.note, clock_time(new.note))

        for judge in (ordered, erased, _unclear):
            self._step(
                lambda new: not new.is_row and key_prefix(new.key),
                lambda old: key_prefix(old.key),
                judge,
            )

    def _across_zones(self) -> None:
        """A phone exports a chat by its clock of today."""
        support = Counter[timedelta]()
        for new, shift in self._shifted_twins():
            if shift in _ZONE_SHIFTS:
                support[shift] += 2 if is_distinctive(new.note.text) else 1
        shifts = [shift for shift, weight in support.most_common(_MOST_SHIFTS) if weight >= 2]
        self.shifts = [*self.shifts, *shifts] if self.pairs else [*shifts, *self.shifts]
        for shift in shifts:
            self._by_text(lambda new, by=shift: (at := _minute(new.note)) and at - by, _minute)  # type: ignore[misc]
        self._by_text(
            lambda new: bool(shifts) or is_distinctive(new.note.text),
            lambda old: isinstance(old, Forgotten),
        )

    def _shifted_twins(self) -> Iterator[tuple[Incoming, timedelta]]:
        """Messages whose words are stored once, each with how much later it is than that one."""
        times = Counter(map(self._digest, self._stored))
        twins = {self._digest(old): old for old in self._stored if times[self._digest(old)] == 1}
        tries_left = _MOST_TRIED
        for new in self._incoming:
            if (old := twins.get(new.digest)) and (at := _minute(new.note)):
                if then := _minute(old):
                    yield new, at - then
                elif isinstance(old, Forgotten) and tries_left:  # its time is only in a digest
                    tries_left -= 1
                    for shift in _ZONE_SHIFTS:
                        if likeness_of(new.note, clock_time(new.note) - shift) == old.likeness:
                            yield new, shift

    def _other_words_in_one_place(self) -> None:
        """A row or a message that is missing, and one that stands in its place, unmarked."""

        def place(note: Memory, shift: timedelta) -> Hashable:
            return clock_time(note) - shift, note.speaker, str(sorted(own_fields(note).items()))

        def of_old(old: Stored) -> Hashable:
            if isinstance(old, Forgotten) or "text" in old.details.get("corrected", {}):
                return None
            return place(old, timedelta())

        self._step(
            lambda new: new.is_row and likeness_of(new.note, clock_time(new.note)),
            lambda old: isinstance(old, Forgotten) and old.likeness,
            lambda new, _: (Version.UNCLEAR, is_distinctive(new.note.text)),
        )
        self._step(lambda new: new.is_dated and place(new.note, self.shifts[0]), of_old, _unclear)

    def _edited_messages(self) -> None:
        def edited(new: Incoming, old: Stored) -> _Verdict:
            if isinstance(old, Forgotten):
                return Version.UNCLEAR, False
            if new.note.details.get("revision") == old.details.get("revision", 0) == 0:
                return None  # neither was edited, so they are two messages
            return _by_revision(new.note, old) or Version.UNCLEAR, False

        def likeness(old: Stored) -> str | None:
            return old.likeness if isinstance(old, Forgotten) else likeness_of(old, clock_time(old))

        for shift in self.shifts:
            self._step(
                lambda new, by=shift: likeness_of(new.note, clock_time(new.note) - by),  # type: ignore[misc]
                likeness,
                edited,
            )

    def _digest(self, stored: Stored) -> str | None:
        return self._digests[stored.id]


def _in_order(stored: Stored) -> tuple[bool, int, str]:
    return isinstance(stored, Forgotten), len(stored.key or ""), stored.key or ""


def _minute(stored: Stored) -> datetime | None:
    if isinstance(stored, Forgotten) or is_undated(stored):
        return None
    return clock_time(stored).replace(second=0, microsecond=0)


def _unclear(new: Incoming, old: Stored) -> _Verdict:
    return Version.UNCLEAR, False


def _same_text(new: Incoming, old: Stored) -> _Verdict:
    """Two rows that say "Good" for different teams are two answers."""
    if isinstance(old, Forgotten) or not (new.is_row and _cells_conflict(new.note, old)):
        return Version.SAME, True
    return (Version.SAME, False) if is_distinctive(old.text) else None


def _cells_conflict(new: Memory, old: Memory) -> bool:
    corrected = old.details.get("corrected", {})
    if "speaker" not in corrected and old.speaker and new.speaker not in (None, old.speaker):
        return True
    return "metadata" not in corrected and any(
        old.metadata.get(name, value) != value for name, value in own_fields(new).items()
    )


def _version(new: Memory, old: Memory) -> Version:
    """The one rule: later is what its app dates later, or else what keeps all of the other."""
    if dated := _by_revision(new, old):
        return dated
    if "text" in old.details.get("corrected", {}):
        return Version.UNCLEAR
    if _keeps(new.text, old.text):
        return Version.LATER
    return Version.EARLIER if _keeps(old.text, new.text) else Version.UNCLEAR


def _by_revision(new: Memory, old: Memory) -> Version | None:
    ours, theirs = old.details.get("revision"), new.details.get("revision")
    if theirs is None or theirs == ours:
        return None
    if ours is None:  # all that is known of ours is that it was there when it was stored
        return Version.LATER if theirs > old.updated_at.timestamp() else None
    return Version.LATER if theirs > ours else Version.EARLIER


def _keeps(longer: str, shorter: str) -> bool:
    """Whether each sentence of the shorter text opens a sentence of the longer, in order."""
    left = iter(_sentences(longer))
    return len(longer) > len(shorter) and all(
        any(whole[: len(part)] == part for whole in left) for part in _sentences(shorter)
    )


def _sentences(text: str) -> list[list[str]]:
    """Each as its words and signs, but for its stop: a later version may go on from there."""
    parts = (each.rstrip(".!?。！？") for line in text.split("\n") for each in sentences_of(line))
    return [words for part in parts if (words := re.findall(r"\w+|\S", part))] or [[text]]
