"""What a report may give away of the many people behind a table. Every rule is applied here.

All of a report is made from the `Disclosure` that `disclose` returns, never from the collection
that it was given. Its entries have no id, speaker or time of day, and its groups are pooled. What
is left to the caller is to ask `Disclosure.is_quoted` before tying an entry to its group, and
`Disclosure.may_tell` before giving a figure of part of a group.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from kernle_nlp.analysis.collection import Collection
from kernle_nlp.analysis.mood.periods import span_of
from kernle_nlp.analysis.topics.records import Rating
from kernle_nlp.analysis.writers import is_row
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import BUILT_IN_FIELDS
from kernle_nlp.core.selection import folded
from kernle_nlp.present.wording import label

MIN_GROUP = 5  # people
LEAST_QUOTED = 10  # people, for a group's name to stand beside its quotations

_GRAINS = ("day", "week", "month")
_LEAST_SHARE_IN_COMPANY = 0.9  # of the entries, for their dates to be shown at a grain


@dataclass(frozen=True)
class Disclosure:
    """`min_group` is 1 where nothing is held back. `grain` is the period that a date stands for.

    `pooled` counts the groups that were too small to show. `unquoted` names those that are shown,
    but whose entries must not be told from each other's.
    """

    collection: Collection
    groups: dict[str, Collection]
    is_of_many: bool
    min_group: int = 1
    grain: str = "day"
    pooled: int = 0
    unquoted: frozenset[str] = frozenset()

    @property
    def is_guarded(self) -> bool:
        return self.min_group > 1

    def is_quoted(self, group: str) -> bool:
        return group not in self.unquoted

    def may_tell(self, group: str, numbers: Iterable[int]) -> bool:
        """Whether a count or a mean of these entries of a group may be shown."""
        if self.is_quoted(group):
            return True
        entries = (self.collection.numbered[number] for number in numbers)
        return self.collection.writers.count(entries) >= self.min_group

    def told(self, rating: Rating | None) -> Rating | None:
        """Nothing, if it would give away how a few people rated."""
        return rating if rating and min(rating.sizes) >= self.min_group else None


def disclose(
    collection: Collection, by: str | None, min_group: int | None, period: str | None
) -> Disclosure:
    """Without a `min_group`, a diary or a chat is its owner's, and nothing is held back."""
    is_of_many = _is_of_many(collection, by)
    least = min_group or (MIN_GROUP if is_of_many else 1)
    if least == 1:
        return Disclosure(collection, _named_groups(collection, by), is_of_many)
    grain = _grain(collection, least, period)
    blurred = _blurred(collection, least, grain)
    groups, pooled = _pooled(_named_groups(blurred, by), least)
    unquoted = _unquoted(groups, max(least, LEAST_QUOTED))
    return Disclosure(blurred, groups, is_of_many, least, grain, pooled, unquoted)


def _is_of_many(collection: Collection, by: str | None) -> bool:
    """Groups by a table's own column make it so, unless one named person wrote it all."""
    entries, writers, by = collection.entries, collection.writers, folded(by)
    if by == "speaker" or (writers.field and writers.count(entries) == 1):
        return False
    is_column = any(by in map(folded, row.fields) for row in filter(is_row, entries))
    return collection.is_of_many or (is_column and by not in BUILT_IN_FIELDS)


def _named_groups(collection: Collection, by: str | None) -> dict[str, Collection]:
    named: dict[str, Collection] = {}
    for value, group in collection.groups(by).items():
        named[_unused(f"(no {by})" if value is None else label(value), named)] = group
    return named


def _unused(name: str, taken: dict[str, Collection]) -> str:
    return _unused(f"{name}′", taken) if name in taken else name


def _grain(collection: Collection, least: int, period: str | None) -> str:
    """The finest at which a date seldom points to a few people, or the period that was asked."""
    dated = [entry for entry in collection.entries if entry.at]
    for grain in _GRAINS:
        together = defaultdict(list)
        for entry in dated:
            together[span_of(entry.date, grain)].append(entry)
        count = collection.writers.count
        in_company = sum(len(each) for each in together.values() if count(each) >= least)
        if grain == period or in_company >= _LEAST_SHARE_IN_COMPANY * len(dated):
            return grain
    return _GRAINS[-1]


def _blurred(collection: Collection, least: int, grain: str) -> Collection:
    """A tag that few people have would pick them out, as a group's name would."""
    users: dict[str, set[Hashable]] = defaultdict(set)
    starts: set[date] = set()
    for entry in collection.entries:
        for tag in entry.labels:
            users[tag.casefold()].add(collection.writers.person(entry))
        if entry.at:
            starts.add(span_of(entry.date, grain)[0])

    def blur(entry: Entry) -> Entry:
        at = None
        if entry.at and len(starts) > 1:
            at = datetime.combine(span_of(entry.date, grain)[0], time.min, entry.moment.tzinfo)
        labels = [tag for tag in entry.labels if len(users[tag.casefold()]) >= least]
        return replace(entry, id=None, speaker=None, at=at, date_only=True, labels=labels)

    return collection.rewritten(blur)


def _answering(groups: Iterable[Collection]) -> int:
    return len({group.writers.person(entry) for group in groups for entry in group.entries})


def _is_large(groups: Sequence[Collection], least: int) -> bool:
    """Those who left it blank hide nobody who wrote, but they can hide each other."""
    silent = {g.writers.person(entry) for g in groups for entry in (*g.unread, *g.unanswered)}
    return (_answering(groups) or len(silent)) >= least


def _pooled(groups: dict[str, Collection], least: int) -> tuple[dict[str, Collection], int]:
    """A pool that is itself too small takes in the smallest other group that has answers."""
    small = [group for group in groups.values() if not _is_large([group], least)]
    kept = {name: group for name, group in groups.items() if _is_large([group], least)}
    if not small:
        return kept, 0
    pool, name = small, "Smaller groups"
    if not _is_large(pool, least):
        hosts = [name for name, group in kept.items() if group]
        if not hosts:
            return {}, len(small)
        host = min(hosts, key=lambda name: _answering([kept[name]]))
        pool, name = [*small, kept.pop(host)], f"{host} and smaller groups"
    return (kept | {_unused(name, kept): Collection.joined(pool)} if kept else {}), len(small)


def _unquoted(groups: dict[str, Collection], least: int) -> frozenset[str]:
    """They are enough people together, or a quotation's lack of a name would name its group."""
    sizes = {name: _answering([group]) for name, group in groups.items() if group or group.unread}
    names = [name for name in sizes if sizes[name] < least]
    for name in sorted(sizes.keys() - names, key=lambda name: (sizes[name], name)):
        if not names or _answering(groups[each] for each in names) >= least:
            break
        names.append(name)
    return frozenset(names)
