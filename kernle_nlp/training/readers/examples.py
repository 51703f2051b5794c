"""What a language model labelled: our own examples, and other people's texts.

`data/examples/README.md` describes the files. A label for another's text finds it by its checksum.
"""

import gzip
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kernle_nlp.core.taxonomy import place_of
from kernle_nlp.detection.topic_reader import A_CHANGE
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.training.rows import (
    CLOSE,
    OPEN,
    Mark,
    Row,
    Topic,
    lines,
    split_of,
    tab_separated,
    unbracketed,
)

_PARTS = "||"
_MARK = re.compile(r"\[([^\[\]|]+)\|(-?\d)((?: [a-z]+)*)\]")

LABELS_DIR = DATA_DIR / "labels"
# The collections of unlabelled text: each one's title, credit, licence and address.
TEXTS: dict[str, dict[str, str]] = json.loads((DATA_DIR / "texts.json").read_bytes())


@dataclass(frozen=True)
class Examples:
    """A folder of them, which is one corpus."""

    folder: Path
    title: str
    read: Callable[[Path], Iterator[Row]] | None = None  # where it has a layout of its own

    @property
    def files(self) -> list[Path]:
        return sorted([*self.folder.glob("*.tsv"), *self.folder.glob("*.txt")])

    def rows(self) -> Iterator[Row]:
        for path in self.files:
            read = self.read or (_rated if path.suffix == ".tsv" else _marked)
            yield from (replace(row, language=_language_of(path)) for row in read(path))


def _language_of(path: Path) -> str:
    return path.stem if len(path.stem) == 2 else "en"


class Update(NamedTuple):
    fact: str
    update: str  # the later message that ends it
    mention: str  # a later one that leaves it true
    other: str  # a change of something else
    question: str


def _updates_in(path: Path) -> list[Update]:
    return [Update(*map(str.strip, line.split(_PARTS))) for line in lines(path)]


def training_updates() -> list[Update]:
    cases = (case for path in _UPDATES.files for case in _updates_in(path))
    return [case for case in cases if split_of(case.fact) == "train"]


def _updates(path: Path) -> Iterator[Row]:
    """A line's four messages. The lines before it lend questions that they don't answer."""
    cases = _updates_in(path)
    for number, (earlier, update, mention, other, question) in enumerate(cases):
        strays = [cases[number - back].question for back in range(1, 5)]
        for text, spoken, unspoken in (
            (earlier, [question], strays[1:]),
            (update, [question, A_CHANGE], strays),
            (mention, [], [A_CHANGE, strays[0]]),
            (other, [], [question]),
        ):
            topics = [Topic(name, Mark(0), is_rated=False) for name in spoken]
            topics += (Topic(name) for name in unspoken if name not in spoken)
            yield Row(path.parent.name, split_of(earlier), text, topics=tuple(topics))


_UPDATES = Examples(DATA_DIR / "examples/updates", "Our facts and what ends them", _updates)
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
    Examples(DATA_DIR / "examples/lives", "Our facts, changes, losses and warning signs"),
    _UPDATES,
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


def text_key(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:10]


def label_files() -> list[Path]:
    return sorted(LABELS_DIR.glob("*/*"))


def with_labels(rows: list[Row], texts: Path | None) -> list[Row]:
    """The rows with their labels, and a row for each labelled text in the folder `texts`."""
    feelings = {
        key: Mark(float(valence), float(arousal), tuple(tags.split()))
        for path in sorted(LABELS_DIR.glob("feelings/*.tsv"))
        for valence, arousal, tags, key in tab_separated(path)[1:]
    }
    plain = (unbracketed(row.text)[0] for row in rows)
    known = {text_key(text): text for text in plain}
    added = []
    for name, text, language in _unlabelled(texts) if texts else ():
        key = text_key(text)
        if key in feelings and key not in known:
            added.append(Row(name, split_of(text), text, judged=feelings[key], language=language))
        known[key] = text

    def spelt_out(part: str) -> str:
        return known.get(part[1:], "") if part.startswith("#") else part

    for path in sorted(LABELS_DIR.glob("pairs/*.txt")):
        found = (pair_row(path.stem, line, spelt_out) for line in lines(path))
        added += [row for row in found if row.text]
    for path in sorted(LABELS_DIR.glob("*coded/*.txt")):
        added += [row for row in _coded(path, spelt_out) if row.text]

    def judged(row: Row) -> Row:
        """A translation has its original's label. A sarcastic tweet has its own."""
        text = row.text if row.language == "en" else row.english or row.text
        mark = feelings.get(text_key(text)) if row.split == "train" else None
        return replace(row, judged=mark) if mark and split_of(text) == "train" else row

    return [*map(judged, rows), *added]


def _coded(path: Path, spelt_out: Callable[[str], str]) -> Iterator[Row]:
    """A text speaks of no topic of its codebook but those on its line, surely or doubtfully."""
    codebook: list[str] = []
    for line in lines(path):
        if line.startswith("= "):
            codebook = line[2:].split("; ")
            continue
        row = pair_row(path.parent.name, line, spelt_out)
        named = {topic.name for topic in row.topics}
        topics = [topic for topic in row.topics if topic.mark]
        topics += (Topic(name) for name in codebook if name not in named)
        yield replace(row, topics=tuple(topics), language=_language_of(path))


def _unlabelled(folder: Path) -> Iterator[tuple[str, str, str]]:
    for name in TEXTS:
        with gzip.open(folder / f"{name}.jsonl.gz") as file:
            for record in map(json.loads, file):
                yield name, record["text"], record["lang"]
