"""A labelled text, in the one shape that every corpus is read into, and what the readers share."""

import csv
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from kernle_nlp.text.sentences import Span

Split = Literal["train", "dev", "test"]

# Private-use characters bracket each marked span, so it survives cleaning, swapping and joining.
OPEN, CLOSE = "\ue000", "\ue001"
_BRACKETS = re.compile(f"[{OPEN}{CLOSE}]")

SPLITS: tuple[Split, ...] = ("train", "dev", "test")


@dataclass(frozen=True)
class Mark:
    """A feeling toward a span, a topic or a text. None stands for what the corpus doesn't say."""

    valence: float
    arousal: float | None = None
    tags: tuple[str, ...] | None = None
    is_graded: bool = True  # or else its valence says only which side it is on


@dataclass(frozen=True)
class Topic:
    name: str
    mark: Mark | None = None  # None if the text does not speak of it
    is_rated: bool = True  # or else its mark says only that it does


@dataclass(frozen=True)
class Row:
    """A text with whatever its corpus says of it. `labels` are in the corpus's own words."""

    corpus: str
    split: Split
    text: str
    labels: tuple[str, ...] = ()
    valence: float | None = None
    arousal: float | None = None
    writer: str | None = None
    marks: tuple[Mark, ...] = ()
    marks_every_aspect: bool = False
    topics: tuple[Topic, ...] = ()
    judged: Mark | None = None  # a language model's label for the whole text
    language: str = "en"
    english: str | None = None  # what a translation says in English
    taught: tuple[float, ...] = ()  # a teacher's valence and arousal
    taught_tags: tuple[float, ...] = ()  # the English model's probability of each tag

    @property
    def teaches_aspects(self) -> bool:
        return bool(self.marks) or self.marks_every_aspect

    @property
    def teaches_subjects(self) -> bool:
        return self.teaches_aspects or bool(self.topics)


@dataclass(frozen=True)
class Corpora:
    rows: list[Row]
    goemotions_labels: tuple[str, ...]

    def select(self, corpus: str, split: Split) -> list[Row]:
        return list(self._by_split.get((corpus, split), ()))

    def training(self, names: Iterable[str]) -> list[Row]:
        return [row for corpus in names for row in self.select(corpus, "train")]

    @cached_property
    def _by_split(self) -> dict[tuple[str, Split], list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[row.corpus, row.split].append(row)
        return groups


def bracketed(text: str, marked: list[tuple[Span, Mark]]) -> tuple[str, tuple[Mark, ...]]:
    """The text with its spans in brackets, and their marks. Of two that overlap, one stays."""
    parts, marks, done = [], [], 0
    for (start, end), mark in sorted(marked, key=lambda pair: pair[0]):
        if done <= start < end:
            parts += [text[done:start], OPEN, text[start:end], CLOSE]
            marks.append(mark)
            done = end
    return "".join(parts) + text[done:], tuple(marks)


def unbracketed(text: str) -> tuple[str, list[Span]]:
    edges = [match.start() - before for before, match in enumerate(_BRACKETS.finditer(text))]
    return _BRACKETS.sub("", text), list(zip(edges[::2], edges[1::2], strict=False))


def records(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def lines(path: Path) -> list[str]:
    """Not `splitlines`, which also breaks at characters that some texts contain."""
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def tab_separated(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in lines(path)]


def json_lines(path: Path) -> Iterator[Any]:
    return map(json.loads, lines(path))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def split_of(text: str) -> Split:
    """For what a model labelled. A text keeps its side in every file that has it."""
    sides: dict[int, Split] = {0: "dev", 7: "test"}
    return sides.get(checksum(text) % 14, "train")


def hold_out(text: str, one_in: int) -> Split:
    """A split for a corpus that has none. A row keeps its side when others are added."""
    return "dev" if checksum(text) % one_in == 0 else "train"
