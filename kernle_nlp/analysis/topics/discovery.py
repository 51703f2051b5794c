"""Choose the topics that nobody asked for, among the names that `naming.py` finds."""

from __future__ import annotations

from collections.abc import Iterable
from statistics import median
from typing import TYPE_CHECKING

from kernle_nlp.analysis.topics.naming import Candidate, people_named, things_named
from kernle_nlp.analysis.topics.records import side_of
from kernle_nlp.text.words import words_in_order

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.topics.asking import Toward

_LEAST_ENTRIES, _LEAST_SHARE = 2, 0.005
_TRIED_TOGETHER, _TRIED_FOR_EACH = 24, 4
_TRIED_ON, _TRIED_ON_ITS_OWN = 250, 8  # entries: the sample's first, and some that name each
_MOST_OVERLAP = 0.6
SURE = 0.85  # the median probability of a topic's mentions; see benchmarks/topic_fit.py
# What this share of the entries speak of, while under one in so many of them names it, is only
# their setting, as the restaurant is in its reviews.
_SETTING, _SELDOM = 0.5, 3


class Discovery:
    """The things that are most often named, less those that only repeat an earlier one."""

    def __init__(self, entries: Collection) -> None:
        self._reading = entries.origin.reading
        self._numbers = self._reading.sample(entries.numbered)
        self._least = max(_LEAST_ENTRIES, _LEAST_SHARE * len(self._numbers))
        own = [entries.numbered[number] for number in self._numbers]
        things = self._reading.things(self._numbers)
        self._things = things_named(own, things)
        self._people = people_named(own, things, entries.is_of_many)

    def names(self, limit: int) -> tuple[list[str], list[str]]:
        """Up to so many topics, and as many people."""
        people = [each for each in self._people if len(each.entries) >= self._least]
        own = {word for each in people for word in words_in_order(each.name)}
        things = (each for each in self._things if not own.issuperset(words_in_order(each.name)))
        return self._distinct(things, limit, SURE), self._distinct(people, limit, 0)

    def _distinct(self, candidates: Iterable[Candidate], limit: int, sure: float) -> list[str]:
        """The model finds a loose name everywhere, and doubtfully: so it must be `sure`."""
        named = [each for each in candidates if len(each.entries) >= _LEAST_ENTRIES]
        named = named[: max(_TRIED_TOGETHER, _TRIED_FOR_EACH * limit)]
        kept = list[str]()
        for first in range(0, len(named), _TRIED_TOGETHER):
            tried = named[first : first + _TRIED_TOGETHER]
            rows = set(range(min(len(self._numbers), _TRIED_ON)))
            rows.update(row for each in tried for row in list(each.entries)[:_TRIED_ON_ITS_OWN])
            names = [*kept, *(each.name for each in tried)]
            numbers = [self._numbers[row] for row in sorted(rows)]
            answers = self._reading.toward([(name,) for name in names], numbers)
            heard = dict(zip(names, answers, strict=True))
            for each in tried:
                toward = heard[each.name]
                repeats = any(_lies_within(toward, heard[name]) for name in kept)
                is_topic = self._is_topic(each, toward, rows) and not repeats
                if is_topic and median(own.probability for own in toward.values()) >= sure:
                    kept.append(each.name)
                if len(kept) == limit:
                    return kept
        return kept

    def _is_topic(self, candidate: Candidate, toward: Toward, rows: set[int]) -> bool:
        """`toward` is of those rows of the sample."""
        naming = len(rows.intersection(candidate.entries))
        is_setting = len(toward) > max(_SETTING * len(rows), _SELDOM * naming)
        felt = sum(side_of(heard.valence) != 0 for heard in toward.values())
        is_common = max(len(toward), len(candidate.entries)) >= self._least
        return is_common and felt >= _LEAST_ENTRIES and not is_setting


def _lies_within(toward: Toward, other: Toward) -> bool:
    """Whether its quotations are mostly the other's."""
    own, others = (
        {(number, place) for number, heard in each.items() for place in heard.places}
        for each in (toward, other)
    )
    return len(own & others) > _MOST_OVERLAP * len(own)
