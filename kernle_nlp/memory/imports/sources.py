"""Which source a file continues, and which of its entries the stack has already.

Nothing is overwritten by what is decided here: `pairing.py` says which version is later. Where it
is in doubt whether two files are one journal, the second becomes a source of its own.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import count

from kernle_nlp.core.records import Forgotten, Memory
from kernle_nlp.core.selection import Selection
from kernle_nlp.memory.corrections import CONVERSATION, clock_time, is_message
from kernle_nlp.memory.imports.pairing import (
    Incoming,
    Pair,
    Pairing,
    Stored,
    Version,
    is_timeless,
    key_prefix,
    own_fields,
    text_digest_of,
)
from kernle_nlp.store import fingerprints, forgotten, memories, sources
from kernle_nlp.store.database import Database
from kernle_nlp.store.fingerprints import is_distinctive
from kernle_nlp.text.non_answers import is_non_answer

_ENOUGH = 3  # entries in common, where each alone may be chance
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Naming:
    """What a file's source can be named or known by."""

    name: str  # of the file
    path_digest: str | None
    asked_source: str | None


@dataclass
class Matching:
    source: str
    taken_keys: set[str | None]  # within the source
    matches: dict[Incoming, Pair] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def take(self, pairs: list[Pair], follows: bool = False, moves: bool = False) -> None:
        for pair in pairs:
            if pair.incoming not in self.matches:
                self.matches[pair.incoming] = replace(pair, follows=follows, moves=moves)


class _Comparison:
    """The file beside one source. That has no name once all its memories are forgotten."""

    def __init__(
        self, db: Database, file: "_File", digest: str, name: str | None, stored: list[Stored]
    ) -> None:
        self.digest, self.name, self._file = digest, name, file
        self.is_unnamed = digest in map(fingerprints.digest, sources.UNNAMED.values())
        traces = forgotten.entries_of(db, digest)
        near = _entries_near(db, name, file) if name and stored else []
        known = list({each.id: each for each in (*stored, *near, *traces)}.values())
        self.keys, self._known = {each.key for each in known}, known
        pairing = Pairing(file.incoming, known, file.has_ids)
        if self.is_unnamed:
            pairing.add_misread()
        self.pairs, self._shift = pairing.pairs, pairing.shifts[0]
        self.agreeing = [pair for pair in self.pairs if pair.agrees]
        self._times = [at + self._shift for at in sources.clock_times(db, name)] if name else []
        self._size = len(self._times) + len(traces)
        is_part = not file.times and len(self.agreeing) == len(file.incoming) < self._size
        if name and is_part and sources.may_hold_earlier(db):
            from kernle_nlp.upgrade.earlier_releases import count_error_cells

            self._size -= count_error_cells(db, name)
        self._is_dated = bool(file.times) and not any(is_timeless(p.stored) for p in self.pairs)

    def is_same(self, same_path: bool, asked: bool) -> bool:
        """Whether the file is another export of this source."""
        agreeing, entries = len(self.agreeing), len(self._file.incoming)
        if self._file.has_ids:
            return bool(self.pairs) or asked or same_path
        if not self._is_dated and not self.is_unnamed:
            return self._is_same_undated(same_path, asked)
        telling = sum(is_distinctive(pair.incoming.note.text) for pair in self.agreeing)
        if asked or not agreeing:
            follows_on = bool(self._times) and same_path and self._file.times[0] > max(self._times)
            return asked or follows_on
        if agreeing in (self._size, entries) and (agreeing > 1 or not self._shift):
            return True
        if self.is_unnamed:  # which holds every journal of its format
            return telling >= _ENOUGH or bool(telling and 2 * agreeing >= min(entries, self._size))
        if agreeing < _ENOUGH and not same_path and (not telling or self._is_renamed):
            return False
        # Over the time that both cover, two exports of one journal have the same entries.
        file, ours = self._file.times, self._times
        expected = max(len(self.pairs), _count_within(file, ours), _count_within(ours, file))
        return agreeing >= (0.5 if telling else _NEARLY_ALL) * expected

    def _is_same_undated(self, same_path: bool, asked: bool) -> bool:
        """Two waves of a survey share their stock answers, so only people's own words tell."""
        agreeing, entries = len(self.agreeing), len(self._file.incoming)
        stored = Counter(map(text_digest_of, self._known))
        own_words = {each for each in self._file.own_words if stored[each.digest] <= 1}
        telling = sum(pair.incoming in own_words for pair in self.agreeing)
        if agreeing in (self._size, entries):
            grew_in_place = (same_path or asked) and agreeing == self._size
            is_known = agreeing == entries and (asked or entries == self._size)
            return bool(telling) or grew_in_place or is_known
        return 2 * telling > max(2, min(len(own_words), self._size)) or (
            bool(telling) and agreeing >= _NEARLY_ALL * self._size
        )

    @property
    def is_ahead(self) -> bool:
        """Whether the source goes on beyond the file, which is then an older export."""
        if not (self._is_dated and self._times):
            return self._size > len(self._file.incoming)
        return max(self._times) - self._file.times[-1] >= timedelta(minutes=1)

    def shared(self, is_same: bool, asked: bool) -> list[Pair]:
        """What is not added again, though the file continues another source or none."""
        return [pair for pair in self.pairs if self._is_shared(pair, is_same, asked)]

    def _is_shared(self, pair: Pair, is_same: bool, asked: bool) -> bool:
        new, old = pair.incoming, pair.stored
        is_row = new.is_row and self._is_dated and not is_message(new.note)
        if isinstance(old, Forgotten):
            return is_same or (pair.agrees and (is_row or is_distinctive(new.note.text)))
        if asked or not pair.agrees or pair.version is Version.LATER:
            return False
        return is_same or (is_row and own_fields(old) == own_fields(new.note))

    @property
    def _is_renamed(self) -> bool:
        return any(
            isinstance(old := pair.stored, Memory)
            and old.metadata.get(CONVERSATION) != pair.incoming.note.metadata.get(CONVERSATION)
            for pair in self.agreeing
        )


class _File:
    def __init__(self, incoming: list[Incoming], shared_keys: bool) -> None:
        self.incoming = incoming
        self.has_ids = not (shared_keys or any(each.is_row for each in incoming))
        self.times = sorted(clock_time(each.note) for each in incoming if each.is_dated)

    @cached_property
    def own_words(self) -> list[Incoming]:
        """Not the stock answers: those that are short, are given twice, or decline to answer."""
        times = Counter(each.digest for each in self.incoming)
        once = (each for each in self.incoming if times[each.digest] == 1)
        return [e for e in once if is_distinctive(e.note.text) and not is_non_answer(e.note.text)]


def match_file(
    db: Database, incoming: list[Incoming], shared_keys: bool, naming: Naming
) -> Matching:
    file, names = _File(incoming, shared_keys), sources.names(db)
    asked = naming.asked_source and fingerprints.digest(naming.asked_source)
    last_here = naming.path_digest and sources.last_at(db, naming.path_digest)
    stored = _candidates(db, incoming)
    compared = [
        _Comparison(db, file, digest, names.get(digest), stored[digest])
        for digest in sorted({*stored, *filter(None, [asked, last_here])})
    ]
    compared.sort(key=lambda each: (each.digest != asked, -len(each.agreeing)))
    same = [c for c in compared if c.is_same(c.digest == last_here, c.digest == asked)]
    own = next((each for each in same if not each.is_unnamed or each.digest == asked), None)
    name = naming.asked_source or (own and own.name) or _unused_name(db, naming.name, names, own)
    digest = fingerprints.digest(name)
    matching = Matching(name, {key for c in compared if c.digest == digest for key in c.keys})
    for each in same:
        is_own = each.digest == digest or (each is own and not asked)
        if is_own or file.has_ids or each.is_unnamed:
            moves = each.digest != digest and (is_own or each.is_unnamed or bool(asked))
            matching.take(each.pairs, each.is_unnamed or not each.is_ahead, moves)
    for each in compared:
        matching.take(each.shared(each in same, bool(asked)))
    if digest not in names:
        matching.warnings += _overlap_warnings(matching, naming, same if asked else compared)
    return matching


def _candidates(db: Database, incoming: list[Incoming]) -> defaultdict[str, list[Stored]]:
    """What shares a key or a text with the file, by the digest of its source."""
    prefixes = {key_prefix(each.key) for each in incoming}
    texts = {each.digest for each in incoming}
    formats = (*{prefix.partition(":")[0] + ":" for prefix in prefixes}, "table:")
    keyed = memories.by_key_prefixes(db, prefixes)
    found: list[Stored] = [
        *keyed,
        *fingerprints.entries_with(db, texts, but=(each.id for each in keyed)),
        *forgotten.by_key_prefixes(db, prefixes),
        *forgotten.by_digests(db, texts),
    ]
    by_source: defaultdict[str, list[Stored]] = defaultdict(list)
    for each in found:
        if each.source and (each.key or "").startswith(formats):
            is_digest = isinstance(each, Forgotten)
            by_source[each.source if is_digest else fingerprints.digest(each.source)].append(each)
    return by_source


def _entries_near(db: Database, source: str, file: _File) -> list[Memory]:
    """An edited message or row may share neither its key nor its text with the stored one."""
    if not (file.times and (file.incoming[0].is_row or is_message(file.incoming[0].note))):
        return []
    since, until = file.times[0].date().toordinal(), file.times[-1].date().toordinal()
    days = [min(max(1, day), datetime.max.toordinal()) for day in (since - 2, until + 2)]
    first, last = (datetime.fromordinal(day).date() for day in days)
    found = memories.of_source(db, source, Selection(["note"], first, last))
    return [memory for memory in found if fingerprints.is_entry(memory)]


def _count_within(times: list[datetime], span: list[datetime]) -> int:
    """More may have been written at the span's last time after it was exported: not those."""
    if not span:
        return 0
    first, last = min(span), max(span)
    return sum(first <= at < last for at in times) + min(times.count(last), span.count(last))


def _unused_name(db: Database, name: str, names: dict[str, str], own: _Comparison | None) -> str:
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(
        each
        for each in numbered
        if (digest := fingerprints.digest(each)) not in names
        and ((own and own.digest == digest) or not sources.has_traces(db, each))
    )


def _overlap_warnings(matching: Matching, naming: Naming, others: list[_Comparison]) -> list[str]:
    """For a file that becomes a new source, though it has something of another."""
    twice = {
        each.name: sum(pair.incoming not in matching.matches for pair in each.pairs)
        for each in others
        if each.name
    }
    other = max(twice, key=twice.__getitem__, default=None)
    if not (other and twice[other]):
        return []
    if naming.asked_source:
        return [
            f"{naming.name} looks like the source {other!r}, so its entries are now there twice"
        ]
    return [
        f"{naming.name} meets the source {other!r} in {twice[other]:,} of its entries, but "
        f"differs, so both are kept; if it is a later export of that, forget the source "
        f'{matching.source!r} and import it with `source="{other}"`'
    ]
