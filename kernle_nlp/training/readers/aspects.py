"""The corpora that say what a feeling is about."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from kernle_nlp.text.sentences import Span
from kernle_nlp.training.rows import (
    Mark,
    Row,
    Split,
    Topic,
    bracketed,
    checksum,
    json_lines,
    split_of,
)

_POLARITIES = {
    "negative": Mark(-0.6, is_graded=False),
    "neutral": Mark(0.0, tags=()),
    "positive": Mark(0.6, is_graded=False),
}
_NEWS_POLARITIES = dict(zip((2, 4, 6), _POLARITIES.values(), strict=True))
# What a user might call each of the corpora's categories. "Food" itself is kept out of training.
_FOOD = ("meals", "the dishes", "food quality", "the cooking", "cuisine", "food and drink")
_SERVICE = ("service", "service", "the service", "customer service")
_AMBIANCE = ("ambiance", "ambience", "atmosphere", "the atmosphere")
_CEBAB_TOPICS = {
    "food": _FOOD,
    "service": _SERVICE,
    "ambiance": _AMBIANCE,
    "noise": ("noise", "noise", "noise level"),
}
# Each topic's names, its categories, and those beside which it is in doubt.
_MAMS_TOPICS: tuple[tuple[tuple[str, ...], set[str], set[str]], ...] = (
    (_FOOD, {"food"}, {"menu", "miscellaneous"}),
    (_SERVICE, {"service", "staff"}, {"miscellaneous"}),
    (("staff", "the staff", "waiting staff"), {"staff"}, {"service"}),
    (_AMBIANCE, {"ambience"}, {"place"}),
    (("price", "prices", "cost", "value for money"), {"price"}, set()),
    (("menu", "the menu"), {"menu"}, {"food"}),
)


def _row(corpus: str, split: Split, text: str, marked: list[tuple[Span, Mark]], every: bool) -> Row:
    text, marks = bracketed(text, marked)
    return Row(corpus, split, text, marks=marks, marks_every_aspect=every)


def _topic(names: tuple[str, ...], text: str, mark: Mark | None) -> Topic:
    return Topic(names[checksum(text + names[0]) % len(names)], mark)


def _mams_topics(sentence: ElementTree.Element) -> Iterator[Topic]:
    text = sentence.findtext("text", "")
    given = {c.attrib["category"]: c.attrib["polarity"] for c in sentence.iter("aspectCategory")}
    for names, categories, doubtful in _MAMS_TOPICS:
        polarities = {given[category] for category in categories & given.keys()}
        if len(polarities) == 1:
            yield _topic(names, text, _POLARITIES[polarities.pop()])
        elif not polarities and not doubtful & given.keys():
            yield _topic(names, text, None)


def mams(folder: Path) -> Iterator[Row]:
    """A training sentence also has topics, if MAMS gives its categories."""
    topics = {
        sentence.findtext("text", ""): tuple(_mams_topics(sentence))
        for sentence in ElementTree.parse(folder / "categories-train.xml").iter("sentence")
    }
    files: dict[Split, str] = {"train": "train", "dev": "val", "test": "test"}
    for split, name in files.items():
        for sentence in ElementTree.parse(folder / f"{name}.xml").iter("sentence"):
            terms = [term.attrib for term in sentence.iter("aspectTerm")]
            marked = [((int(t["from"]), int(t["to"])), _POLARITIES[t["polarity"]]) for t in terms]
            text = sentence.findtext("text", "")
            row = _row("mams", split, text, marked, every=True)
            is_free = split == split_of(text) == "train"  # our pairs test on some of these texts
            yield replace(row, topics=topics.get(text, ())) if is_free else row


def cebab(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train_exclusive", "dev": "dev", "test": "test"}
    for split, name in files.items():
        for record in json.loads((folder / f"{name}.json").read_bytes()):
            text = record["description"]
            topics = [
                _topic(names if split == "train" else (aspect,), text, _POLARITIES.get(label))
                for aspect, names in _CEBAB_TOPICS.items()
                if (label := record[f"{aspect}_aspect_majority"].lower())
                in ("positive", "negative", "unknown")
            ]
            if topics and (split != "train" or split_of(text) == "train"):
                yield Row("cebab", split, text, topics=tuple(topics))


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
