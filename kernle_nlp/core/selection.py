"""Which memories or entries count. `store/selecting.py` says the same in SQL."""

import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypedDict, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import BUILT_IN_FIELDS, KINDS

Range = tuple[float, float]
_FIELDS_LISTED = 30


class SelectionArguments(TypedDict, total=False):
    """The keyword arguments of everything that reads memories."""

    since: When | None
    until: When | None
    kinds: Sequence[str] | None
    tags: Sequence[str] | None
    labels: Sequence[str] | None
    where: Mapping[str, Any] | None
    valence_range: Sequence[float] | None
    arousal_range: Sequence[float] | None
    epoch: str | None


@dataclass(frozen=True)
class Selection:
    """A memory must meet every part that is set. `select` makes one from a user's arguments.

    Bounds are inclusive, and a bare date is the writer's own day. Any one of the emotion `tags`,
    of the `labels`, and of a field's values will do. All of these match in any letter case.
    """

    kinds: Sequence[str] = ()
    since: datetime | date | None = None
    until: datetime | date | None = None
    tags: Sequence[str] = ()
    labels: Sequence[str] = ()
    where: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # None: it has none
    valence_range: Range | None = None
    arousal_range: Range | None = None
    epoch: str | None = None
    # Users can't name the rest.
    subtype: str | None = None
    active: bool | None = None
    has_emotion: bool = False
    unread: bool = False  # only those that lack a valence because no model reads their language
    pinned: bool = False
    without_replies: bool = False  # leave out an agent's turns

    def __bool__(self) -> bool:
        parts = (getattr(self, part.name) for part in fields(self))
        return self.active is not None or any(p not in (None, (), [], {}, False) for p in parts)

    @property
    def is_by_dates(self) -> bool:
        """Whether nothing but dates, if anything, narrows it."""
        return not replace(self, since=None, until=None)

    @property
    def names_speaker(self) -> bool:
        return is_speaker(*self.where)

    def among(self, kinds: Sequence[str]) -> "Selection":
        """For a reader of just these kinds: all of them by default, and never another."""
        return replace(
            self, kinds=[checks.choice("kind", k, tuple(kinds)) for k in self.kinds] or kinds
        )

    def holds_time(self, at: datetime | None) -> bool:
        if at is None:
            return not (self.since or self.until)

        def like(bound: date) -> date:
            if not isinstance(bound, datetime):
                return at.date()
            return at if at.tzinfo else at.astimezone()

        early = self.since and like(self.since) < self.since
        late = self.until and like(self.until) > self.until
        return not (early or late)

    def holds(self, entry: Entry) -> bool:
        """For an entry that is in no stack. It counts as a note, and lies in no epoch."""
        return (
            (not self.kinds or "note" in self.kinds)
            and self.epoch is None
            and self.holds_time(entry.moment if entry.at else None)
            and _within(entry.valence, self.valence_range)
            and _within(entry.arousal, self.arousal_range)
            and _any_of(self.tags, entry.emotions)
            and _any_of(self.labels, entry.labels)
            and all(folded(entry.fields.get(name)) in values for name, values in self._wanted)
        )

    @cached_property
    def _wanted(self) -> list[tuple[str, set[str | None]]]:
        return [(name, set(map(folded, values))) for name, values in self.where.items()]


def select(**given: Unpack[SelectionArguments]) -> Selection:
    if unknown := given.keys() - SelectionArguments.__annotations__.keys():
        names = ", ".join(SelectionArguments.__annotations__)
        raise TypeError(f"unknown argument {min(unknown)!r}; a selection is any of {names}")
    since, until = given.get("since"), given.get("until")
    start, end = _bound(since), _bound(until)
    if start and end and _is_after(start, end):
        raise InvalidInput(f"since, {since}, is after until, {until}", "swap them")
    epoch = given.get("epoch")
    return Selection(
        [checks.choice("kind", kind, KINDS) for kind in checks.texts("kinds", given.get("kinds"))],
        start,
        end,
        checks.texts("tags", given.get("tags")),
        checks.texts("labels", given.get("labels")),
        _where(given.get("where")),
        _range("valence", given.get("valence_range")),
        _range("arousal", given.get("arousal_range")),
        None if epoch is None else checks.text("the epoch's id", epoch),
    )


def is_speaker(*fields: str | Sequence[str] | None) -> bool:
    """Whether any of these names of fields, or of these lists of them, is the speaker's."""
    named = (name for each in fields for name in (each if isinstance(each, list) else [each]))
    return "speaker" in map(folded, named)


def field_text(value: Any) -> str | None:
    """Values are compared as text, so that a typed "3" finds a spreadsheet's 3 and 3.0."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int | float | list | dict):
        return str(value)  # a frame's cell can hold anything
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def folded(value: Any) -> str | None:
    """What all spellings of one value share: people type "North", "north " and "NORTH" for a team.

    A blank is no value, and "4.0", as pandas saves it, is 4.
    """
    text = _tidy(_tidy(field_text(value) or "").casefold())
    is_whole = text.endswith(".0") and text[:-2].removeprefix("-").isdecimal()
    return text[:-2] if is_whole else text or None


def usual_spellings(times: Mapping[str, int]) -> dict[str | None, str]:
    """For each folded value, the spelling that stands for it: the one used the most times."""
    tidied = Counter[str]()
    for spelling, count in times.items():
        tidied[_tidy(spelling)] += count
    rarest_first = sorted(tidied, key=lambda text: (tidied[text], text.istitle(), text))
    return {folded(text): text for text in rarest_first if text}


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def field_named(wanted: str, known: Collection[str], owner: str = "memory") -> str:
    """A field is named in any letter case, as the columns of the text and the date are."""
    alike = [name for name in known if folded(name) == folded(wanted)]
    for name in (wanted, folded(wanted), *alike * (len(alike) == 1)):
        if name is not None and name in known:
            return name
    names = sorted(known, key=lambda each: (each not in BUILT_IN_FIELDS, each))
    shown = ", ".join(names[:_FIELDS_LISTED]) + ", ..." * (len(names) > _FIELDS_LISTED)
    hint = f"the fields are {shown}" if names else "none has any field"
    raise InvalidInput(f"no {owner} has the field {wanted!r}", hint)


def field_of(entries: Sequence[Entry], wanted: str, also: Iterable[str] = ()) -> str:
    """As the entries spell it. Without any, one field is as good as another."""
    known = {name for entry in entries for name in entry.fields}.union(also)
    return field_named(wanted, known, "entry") if entries else wanted


def _bound(given: When | None) -> datetime | date | None:
    if given is None:
        return None
    moment, is_day = checks.moment(given)
    return moment.date() if is_day else moment


def _is_after(start: date, end: date) -> bool:
    if isinstance(start, datetime) and isinstance(end, datetime):
        return start > end
    return start.toordinal() > end.toordinal()


def _where(given: Mapping[str, Any] | None) -> dict[str, list[str | None]]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"where must be a dict of fields and values, not {type(given).__name__}")
    return {
        checks.text("a field's name", name): [
            field_text(checks.json_value(f"the value of {name}", value))
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
        for name, values in (given or {}).items()
    }


def _range(name: str, bounds: Sequence[float] | None) -> Range | None:
    if bounds is None:
        return None
    if len(bounds) != 2:
        raise InvalidInput(f"the {name} range has {len(bounds)} numbers", "give (least, greatest)")
    low, high = map(checks.valence if name == "valence" else checks.arousal, bounds)
    if low > high:
        raise InvalidInput(f"the least {name}, {low}, is above the greatest, {high}", "swap them")
    return low, high


def _within(value: float | None, bounds: Range | None) -> bool:
    return bounds is None or (value is not None and bounds[0] <= value <= bounds[1])


def _any_of(wanted: Sequence[str], own: Iterable[str]) -> bool:
    return not wanted or bool({w.casefold() for w in wanted} & {each.casefold() for each in own})
