"""The English corpora that label or rate whole texts, read onto our scales."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import sentencex

from kernle_nlp.core.taxonomy import NEUTRAL
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.text.lexicon import vader as vader_rules
from kernle_nlp.training.rows import (
    SPLITS,
    Mark,
    Row,
    Split,
    Topic,
    hold_out,
    json_lines,
    records,
    tab_separated,
)

EMPATHETIC_LABELS = tuple(
    """sad trusting terrified caring disappointed faithful joyful jealous disgusted surprised
    ashamed afraid impressed sentimental devastated excited anticipating annoyed anxious furious
    content lonely angry confident apprehensive guilty embarrassed grateful hopeful proud prepared
    nostalgic""".split()
)
# The numbers of the training rows that state only a fact, whatever their label says.
_EMPATHETIC_FACTS = DATA_DIR / "empathetic-facts.txt"
_XED_LABELS = tuple("anger anticipation disgust fear joy sadness surprise trust neutral".split())
# The film snippets stay out, so that they can show what fine-tuning gains on an unseen domain.
_VADER_FILES = ("tweets", "amazonReviewSnippets", "nytEditorialSnippets")
_LEMOTIF_SPLITS: dict[int, Split] = {0: "test", 1: "dev"}  # by row number, out of 5
# They are never taught, so that their figure tells how unseen topics fare.
LEMOTIF_TOPICS = "exercise family food friends god health love recreation school sleep work".split()
_LEMOTIF_RENAMED = {"awkward": "embarrassed"}


def _clip(value: float, low: float) -> float:
    return max(low, min(1.0, value))


def goemotions_labels(folder: Path) -> tuple[str, ...]:
    return tuple((folder / "labels.txt").read_text(encoding="utf-8").split())


def goemotions(folder: Path) -> Iterator[Row]:
    names = goemotions_labels(folder)
    for split in SPLITS:
        for text, numbers, _ in tab_separated(folder / f"{split}.tsv"):
            yield Row("goemotions", split, text, tuple(names[int(n)] for n in numbers.split(",")))


def empathetic(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train", "dev": "valid", "test": "test"}
    facts = set(map(int, _EMPATHETIC_FACTS.read_text(encoding="utf-8").split()))
    for split, name in files.items():
        for number, record in enumerate(records(folder / f"{name}.csv")):
            if split == "train" and number in facts:
                yield Row("empathetic-facts", split, record["text"], (), 0.0, NEUTRAL.arousal)
            else:
                label = EMPATHETIC_LABELS[int(record["label"])]
                yield Row("empathetic", split, record["text"], (label,))


def emobank(folder: Path) -> Iterator[Row]:
    return map(emobank_row, records(folder / "emobank.csv"))


def emobank_row(record: dict[str, str]) -> Row:
    # The ratings crowd the middle of 1..5, so they are stretched, and left unclipped
    # to keep correlations with them equal to those with the published ratings.
    return Row(
        "emobank",
        SPLITS[SPLITS.index(record["split"])],
        record["text"],
        valence=(float(record["V"]) - 3) * 0.8,
        arousal=0.35 + (float(record["A"]) - 3) * 0.55,
    )


def vader(folder: Path) -> Iterator[Row]:
    for name in _VADER_FILES:
        for _, rating, text, *_ in tab_separated(folder / f"{name}_GroundTruth.txt"):
            yield Row("vader", hold_out(text, 20), text, valence=_clip(float(rating) / 3.4, -1))


def glasgow(folder: Path) -> Iterator[Row]:
    for record in records(folder / "glasgow.csv"):
        if "(" in record["word"]:  # rated in one sense, which a bare word doesn't show
            continue
        yield Row(
            "glasgow",
            "train",
            record["word"],
            valence=_clip((float(record["valence_mean"]) - 5.2) / 4.2, -1),
            arousal=_clip((float(record["arousal_mean"]) - 2.2) / 7, 0),
        )


def xed(folder: Path) -> Iterator[Row]:
    """A third of its lines: they are noisy, and the teacher must read every one."""
    lines = [(line[0], line[-1]) for line in tab_separated(folder / "en-annotated.tsv")]
    lines += [(" ".join(line[1:]), line[0]) for line in tab_separated(folder / "neu_en.txt")]
    for text, numbers in lines[::3]:
        yield Row("xed", "train", text, tuple(_XED_LABELS[int(n) - 1] for n in numbers.split(",")))


def diaries(folder: Path) -> Iterator[Row]:
    """All of it is a test split: its terms allow evaluation only."""
    for record in records(folder / "train_subtask1.csv"):
        yield Row(
            "diaries",
            "test",
            record["text"],
            valence=float(record["valence"]) / 2,
            arousal=float(record["arousal"]) / 2,
            writer=record["user_id"],
        )


def lexicon() -> Iterator[Row]:
    """The words that VADER's raters rated, many too rare for the other corpora."""
    for word, rating in vader_rules().lexicon.items():
        if word.isalpha() and len(word) > 3:
            yield Row("lexicon", "train", word, valence=_clip(rating / 3.4, -1))


def dynasent(folder: Path) -> Iterator[Row]:
    for name in ("round1-dev", "round1-test", "round2-dev", "round2-test"):
        for record in json_lines(folder / f"{name}.jsonl"):
            text, votes = record["sentence"], record["label_distribution"]
            lean = (len(votes["positive"]) - len(votes["negative"])) / sum(map(len, votes.values()))
            split: Split = "test" if name == "round2-test" else hold_out(text, 20)
            yield Row("dynasent", split, text, (record["gold_label"],), valence=0.55 * lean)


def lemotif(folder: Path) -> Iterator[Row]:
    for number, record in enumerate(records(folder / "lemotif.csv")):
        ticked = [name.split(".") for name, value in record.items() if value == "TRUE"]
        labels = tuple(_LEMOTIF_RENAMED.get(name[2], name[2]) for name in ticked if name[1] == "f1")
        split, text = _LEMOTIF_SPLITS.get(number % 5, "train"), record["Answer"]
        yield Row("lemotif", split, text, labels)
        if split != "train":
            spoken = {name[2]: Mark(0.0, is_graded=False) for name in ticked if name[1] == "t1"}
            topics = tuple(Topic(name, spoken.get(name)) for name in LEMOTIF_TOPICS)
            yield Row("lemotif-topics", split, text, topics=topics)


def isarcasm(folder: Path) -> Iterator[Row]:
    """A sarcastic tweet is to the teacher a translation of what its writer meant."""
    for record in records(folder / "train.csv"):
        if record["tweet"]:
            yield Row("isarcasm", "train", record["tweet"], english=record["rephrase"] or None)


def reman(folder: Path) -> Iterator[Row]:
    """Only its sentences, for the teacher to rate: no other corpus has much fiction."""
    for passage in ElementTree.parse(folder / "reman-version1.0.xml").iter("text"):
        for sentence in sentencex.segment("en", passage.text or ""):
            if 3 <= len(sentence.split()) <= 35:
                yield Row("reman", "train", sentence.strip())
