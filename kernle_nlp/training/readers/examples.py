"""Our own model-labelled examples. `data/examples/README.md` describes the files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.training.readers.files import lines, split_of, tab_separated
from kernle_nlp.training.rows import CLOSE, OPEN, Mark, Row, Topic

_PARTS = "||"
_MARK = re.compile(r"\[([^\[\]|]+)\|(-?\d)((?: [a-z]+)*)\]")


@dataclass(frozen=True)
class Examples:
    """A folder of them, which is one corpus."""

    folder: Path
    title: str

    @property
    def files(self) -> list[Path]:
        return sorted([*self.folder.glob("*.tsv"), *self.folder.glob("*.txt")])

    def rows(self) -> Iterator[Row]:
        for path in self.files:
            language = path.stem if len(path.stem) == 2 else "en"
            for row in _rated(path) if path.suffix == ".tsv" else _marked(path):
                yield replace(row, language=language)


EXAMPLES = (
    Examples(DATA_DIR / "examples", "Our short examples"),
    Examples(DATA_DIR / "examples/everyday", "Our everyday texts"),
    Examples(DATA_DIR / "examples/kinds", "Our plain facts and hard kinds of text"),
    Examples(DATA_DIR / "examples/remarks", "Our opinions, check-ins, headlines and events"),
    Examples(DATA_DIR / "examples/prose", "Our headlines, news, stories, letters and diaries"),
    Examples(DATA_DIR / "examples/aspects", "Our texts with aspects"),
    Examples(DATA_DIR / "examples/posts", "Our posts in other languages"),
    Examples(DATA_DIR / "examples/post-aspects", "Our texts with aspects in other languages"),
    Examples(DATA_DIR / "examples/comments", "Our comments in other languages"),
    Examples(DATA_DIR / "examples/pairs", "Our texts with topics"),
    Examples(DATA_DIR / "examples/points", "Our texts with statements and their opposites"),
    Examples(DATA_DIR / "examples/hints", "Our texts with topics that they only hint at"),
    Examples(DATA_DIR / "examples/post-pairs", "Our texts with topics in other languages"),
)


def plain_facts() -> Iterator[Row]:
    return (Row("plain-facts", "test", text) for text in lines(DATA_DIR / "plain-facts.txt"))


def _rated(path: Path) -> Iterator[Row]:
    for valence, arousal, tags, text in tab_separated(path)[1:]:
        labels = tuple(tags.split())
        yield Row(path.parent.name, split_of(text), text, labels, float(valence), float(arousal))


def _marked(path: Path) -> Iterator[Row]:
    for line in lines(path):
        if _PARTS in line:
            yield pair_row(path.parent.name, line)
            continue
        marks = tuple(_mark(int(valence) / 10, tags) for _, valence, tags in _MARK.findall(line))
        text = _MARK.sub(rf"{OPEN}\1{CLOSE}", line)
        yield Row(path.parent.name, split_of(line), text, marks=marks, marks_every_aspect=True)


def pair_row(corpus: str, line: str, spelt_out: Callable[[str], str] = str) -> Row:
    """From `text || topic valence; topic valence || near miss; near miss`."""
    text, spoken, unspoken = (part.strip() for part in line.split(_PARTS))
    rated = (topic.rsplit(" ", 1) for topic in spoken.split("; ") if topic)
    topics = [Topic(spelt_out(name), Mark(int(valence) / 10)) for name, valence in rated]
    topics += [Topic(spelt_out(name)) for name in unspoken.split("; ")]
    text = spelt_out(text)
    return Row(corpus, split_of(text), text, topics=tuple(t for t in topics if t.name))


def _mark(valence: float, tags: str) -> Mark:
    arousals = [place.arousal for tag in tags.split() or ["neutral"] if (place := place_of(tag))]
    return Mark(valence, float(np.mean(arousals)), tuple(tags.split()))
