"""What a job finds in a text: as a line of its journal, and as columns beside the input's."""

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from kernle_nlp.core.emotion import Aspect
from kernle_nlp.formats.cells import Column
from kernle_nlp.formats.codebook import GivenCodebook, codebook_for, codebook_of
from kernle_nlp.formats.table import Table, TextRow, unused_name
from kernle_nlp.text.language_codes import checked_language

# The kind of each column's values. A tuple is a list of tags, and `Aspect` a list of aspects.
EMOTION = {"valence": float, "arousal": float, "tags": tuple, "confidence": float}
LANGUAGE = {"language": str, "understood": bool}


@dataclass(frozen=True)
class Asked:
    """What is wanted of every text, beyond its emotion."""

    language: str | None = None
    aspects: bool = False
    scores: bool = False
    about: tuple[str, ...] = ()
    codebook: dict[str, list[str]] | None = field(default=None, hash=False)

    @property
    def phrases(self) -> list[tuple[str, ...]]:
        """Of each topic in `about`."""
        codebook = codebook_of(self.codebook)
        return list(codebook_for(self.about, codebook).values())


def asked_for(
    language: str | None,
    aspects: bool,
    scores: bool,
    about: str | Iterable[str] | None,
    codebook: GivenCodebook | None = None,
) -> Asked:
    """Without `about`, every topic of a codebook is asked for."""
    own = codebook_of(codebook)
    listed = {name: list(phrases) for name, phrases in own.items()}
    topics = tuple(codebook_for(distinct(about), own) or own)
    return Asked(checked_language(language), aspects, scores, topics, listed or None)


def distinct(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """A lone string is one name, not a list of its letters."""
    return tuple(dict.fromkeys([names] if isinstance(names, str) else names or ()))


class Result(NamedTuple):
    """Only what JSON can hold. The last three are empty unless they were asked for."""

    valence: float
    arousal: float
    tags: list[str]
    confidence: float
    language: str
    understood: bool
    aspects: Sequence[dict[str, Any]] = ()  # each with the fields of an `Aspect`
    scores: Sequence[float] = ()  # of each of the model's tags
    about: Sequence[float | None] = ()  # the valence toward each topic

    def cells(self, asked: Asked) -> list[Any]:
        """A value for each of `result_columns`."""
        emotion = self.valence, self.arousal, tuple(self.tags), self.confidence
        aspects = [self.aspects] if asked.aspects else []
        return [*emotion, self.language, self.understood, *aspects, *self.scores, *self.about]


# Lazy and in order, with None for a blank text.
Scorer = Callable[[Iterable[str]], Iterator[Result | None]]


def encode(result: Result | None) -> bytes:
    """One line, without its end."""
    return json.dumps(result, separators=(",", ":")).encode()


def decode(line: bytes) -> Result | None:
    return Result(*fields) if (fields := json.loads(line.decode())) else None


def result_columns(asked: Asked, tags: Sequence[str]) -> dict[str, type]:
    columns: dict[str, type] = EMOTION | LANGUAGE | ({"aspects": Aspect} if asked.aspects else {})
    numbers = [f"score_{tag}" for tag in tags if asked.scores]
    for name in numbers + [f"valence_{topic}" for topic in asked.about]:
        columns[unused_name("_".join(name.split()), columns)] = float
    return columns


def without_clashes(ours: Sequence[str], own: Collection[Any]) -> tuple[list[str], dict[Any, str]]:
    """The names that our columns get, and new names for those of the input's that must move.

    Programs rely on our names, so mostly the input's column moves. But many inputs have a
    `language` column of their own, and that one stays.
    """
    names = [f"detected_{name}" if name in LANGUAGE and name in own else name for name in ours]
    taken = [*own, *names]
    moved: dict[Hashable, str] = {
        name: unused_name(f"input_{name}", taken) for name in names if name in own
    }
    return names, moved


_SOURCE = "source_file"


class Layout:
    """Show it the input first; its names are settled when they are first asked for."""

    def __init__(self, asked: Asked, tags: Sequence[str], with_source: bool) -> None:
        self._asked, self._with_source = asked, with_source
        self._results = result_columns(asked, tags)
        self._own: dict[str, Column] = {}
        self.text_columns: Sequence[str] = ()  # with several, each name leads its results' names

    def add_table(self, table: Table) -> None:
        for name in table.columns:
            column = self._own.setdefault(name, Column(name))
            if name in table.arrow_types:
                column.arrow_types.add(table.arrow_types[name])

    def add_row(self, row: TextRow) -> None:
        for name, value in row.cells.items():
            if name not in self._own:
                self._own[name] = Column(name)
            if value is not None and not row.table.arrow_types:
                self._own[name].kinds.add(type(value))

    def unknown_names(self, row: TextRow) -> list[str]:
        return [name for name in row.cells if name not in self._own]

    def columns(self) -> list[Column]:
        names, moved = self._names
        own = [
            Column(moved.get(name, name), column.kinds, column.arrow_types)
            for name, column in self._own.items()
        ]
        return own + [Column(n, {k}) for n, k in zip(names, self._added.values(), strict=True)]

    def output_row(self, row: TextRow, results: list[Result | None]) -> dict[str, Any]:
        names, moved = self._names
        if not row.cells.keys() <= self._own.keys():  # a pipe's later rows may bring new keys
            moved = moved | {name: f"input_{name}" for name in names if name not in moved}
        values: list[Any] = [row.table.name] if self._with_source else []
        for result in results:
            values += result.cells(self._asked) if result else [None] * len(self._results)
        cells = {moved.get(name, name): value for name, value in row.cells.items()}
        cells.update(zip(names, values, strict=True))
        return cells

    @cached_property
    def _added(self) -> dict[str, type]:
        prefixes = [f"{name}_" for name in self.text_columns] or [""]
        results = {start + name: kind for start in prefixes for name, kind in self._results.items()}
        return {_SOURCE: str} | results if self._with_source else results

    @cached_property
    def _names(self) -> tuple[list[str], dict[Any, str]]:
        return without_clashes(list(self._added), self._own)
