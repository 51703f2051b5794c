"""The corpora that say what a feeling is about."""

import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from kernle_nlp.training.readers.files import json_lines
from kernle_nlp.training.rows import Mark, Row, Span, Split, bracketed

_POLARITIES = {"negative": Mark(-0.6), "neutral": Mark(0.0, tags=()), "positive": Mark(0.6)}
_NEWS_POLARITIES = {2: Mark(-0.5), 4: Mark(0.0, tags=()), 6: Mark(0.5)}


def _row(corpus: str, split: Split, text: str, marked: list[tuple[Span, Mark]], every: bool) -> Row:
    text, marks = bracketed(text, marked)
    return Row(corpus, split, text, marks=marks, marks_every_aspect=every)


def mams(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train", "dev": "val", "test": "test"}
    for split, name in files.items():
        for sentence in ElementTree.parse(folder / f"{name}.xml").iter("sentence"):
            terms = [term.attrib for term in sentence.iter("aspectTerm")]
            marked = [((int(t["from"]), int(t["to"])), _POLARITIES[t["polarity"]]) for t in terms]
            yield _row("mams", split, sentence.findtext("text", ""), marked, every=True)


def tsa_md(folder: Path) -> Iterator[Row]:
    """Its spans are too erratic to teach where a term starts and ends."""
    splits: tuple[Split, ...] = ("train", "dev")
    for split in splits:
        for record in json.loads((folder / f"{split}.json").read_text(encoding="utf-8")):
            marked = [
                ((t["location"]["begin"], t["location"]["end"]), _POLARITIES[t["sentiment"]])
                for t in record["targets"]
            ]
            if marked:
                yield _row("tsa-md", split, record["text"], marked, every=False)


def newsmtsc(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train", "test": "devtest_mt"}
    for split, name in files.items():
        for record in json_lines(folder / f"{name}.jsonl"):
            marked = [
                ((target["from"], target["to"]), _NEWS_POLARITIES[int(target["polarity"])])
                for target in record["targets"]
            ]
            yield _row("newsmtsc", split, record["sentence_normalized"], marked, every=False)
