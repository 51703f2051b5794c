"""Pair a file's entries with what one source already has in the stack.

A key is a stem, which says what identifies the entry, and a number that tells twins apart. The
numbers shift when a twin is added or deleted, so twins are paired by their content.
"""

import html
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from kernle_nlp.records import Forgotten, Memory
from kernle_nlp.stack.corrections import as_imported, digest

CONVERSATION = "conversation"  # a key of the metadata, which readers may take from a file's name
_LEAST_TELLING_WORDS = 3

Known = Memory | Forgotten


@dataclass(frozen=True, eq=False, slots=True)
class Offered:
    """An entry of the file, as the note that it would be if it were new."""

    note: Memory
    key: str
    former_key: str | None
    is_dated: bool


class Likeness(Enum):
    SAME = auto()
    GROWN = auto()  # the stored text is part of the new one
    ALIKE = auto()  # it may be an edit, or someone else's entry
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Pair:
    offered: Offered
    known: Known
    likeness: Likeness


def stem(key: str | None) -> str:
    return ":".join((key or "").split(":")[:2])


class Entries:
    """A file's entries, by their keys."""

    def __init__(self, offered: list[Offered]) -> None:
        self.offered = offered
        self.by_stem: defaultdict[str, list[Offered]] = defaultdict(list)
        self.by_former_key = {each.former_key: each for each in offered if each.former_key}
        for each in offered:
            self.by_stem[stem(each.key)].append(each)

    @property
    def stems(self) -> set[str]:
        return {*self.by_stem, *map(stem, self.by_former_key)}

    def pairs(self, known: list[Known], from_first_release: bool) -> list[Pair]:
        pairs, groups = [], defaultdict(list)
        for each in sorted(known, key=lambda each: (len(each.key or ""), each.key)):
            if offered := self.by_former_key.get(each.key or ""):
                pairs.append(Pair(offered, each, Likeness.SAME))
            else:
                groups[stem(each.key)].append(each)
        taken = {pair.offered for pair in pairs}
        for name, group in groups.items():
            free = [each for each in self.by_stem.get(name, []) if each not in taken]
            for offered, other in _twins_paired(free, group):
                pairs.append(
                    Pair(offered, other, _likeness(offered.note, other, from_first_release))
                )
        return pairs


def is_telling(text: str) -> bool:
    """Whether it is unlikely that two people wrote it by chance."""
    return len(text.split(maxsplit=_LEAST_TELLING_WORDS)) >= _LEAST_TELLING_WORDS or (
        not text.isascii() and len(text) >= 3 * _LEAST_TELLING_WORDS  # scripts without spaces
    )


def _twins_paired(offered: list[Offered], known: list[Known]) -> Iterable[tuple[Offered, Known]]:
    if len(offered) == len(known) == 1:
        yield offered[0], known[0]
        return
    signs: list[Callable[[Known], object]] = [_whole_content, _text_digest, lambda _: None]
    for sign in signs:
        waiting: defaultdict[object, deque[Known]] = defaultdict(deque)
        for each in known:
            waiting[sign(each)].append(each)
        unpaired, paired = [], set()
        for entry in offered:
            if candidates := waiting.get(sign(entry.note)):
                paired.add((other := candidates.popleft()).id)
                yield entry, other
            else:
                unpaired.append(entry)
        offered, known = unpaired, [each for each in known if each.id not in paired]


def _whole_content(known: Known) -> object:
    if isinstance(known, Forgotten):
        return None
    return _text_digest(known), known.speaker, digest(_own_fields(known))


def _text_digest(known: Known) -> str | None:
    return known.digest if isinstance(known, Forgotten) else as_imported(known, "text")


def _own_fields(memory: Memory) -> dict[str, Any]:
    return {name: value for name, value in memory.metadata.items() if name != CONVERSATION}


def _likeness(new: Memory, old: Known, from_first_release: bool) -> Likeness:
    if isinstance(old, Forgotten):
        return Likeness.SAME if old.digest == _text_digest(new) else Likeness.ALIKE
    corrected = old.details.get("corrected", {})
    if ("text" not in corrected and old.text == new.text) or _text_digest(old) == _text_digest(new):
        return Likeness.ALIKE if _fields_conflict(new, old) else Likeness.SAME
    if "text" in corrected:
        return Likeness.ALIKE
    before, after = (re.findall(r"\w+", memory.text.casefold()) for memory in (old, new))
    if is_telling(old.text) and f" {' '.join(before)} " in f" {' '.join(after)} ":
        return Likeness.GROWN
    # That release left markup and templates in, and took "&regret" for an HTML entity.
    as_released = html.unescape(new.text).split() == old.text.split()
    if from_first_release and (as_released or (after and set(after) <= set(before))):
        return Likeness.GROWN
    shared, fewer = set(before) & set(after), min(len(set(before)), len(set(after)))
    return Likeness.ALIKE if shared and 2 * len(shared) >= fewer else Likeness.OTHER


def _fields_conflict(new: Memory, old: Memory) -> bool:
    corrected = old.details.get("corrected", {})
    if "speaker" not in corrected and old.speaker and new.speaker not in (None, old.speaker):
        return True
    return "metadata" not in corrected and any(
        old.metadata.get(name, value) != value for name, value in _own_fields(new).items()
    )
