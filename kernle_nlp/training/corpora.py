"""Read each labelled corpus into rows on our scales."""

import csv
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kernle_nlp.errors import KernleError
from kernle_nlp.resources import DATA_DIR

Split = Literal["train", "dev", "test"]

EXAMPLE_FOLDERS = (DATA_DIR / "examples", DATA_DIR / "examples/everyday")  # a corpus each
EMPATHETIC_LABELS = tuple(
    """sad trusting terrified caring disappointed faithful joyful jealous disgusted surprised
    ashamed afraid impressed sentimental devastated excited anticipating annoyed anxious furious
    content lonely angry confident apprehensive guilty embarrassed grateful hopeful proud prepared
    nostalgic""".split()
)
BRIGHTER_LABELS = ("anger", "fear", "joy", "sadness", "surprise")
_XED_LABELS = tuple("anger anticipation disgust fear joy sadness surprise trust neutral".split())
_EXAMPLE_SPLITS: dict[int, Split] = {0: "dev", 7: "test"}  # by checksum, out of 14
# The film snippets stay out, so that they can show what fine-tuning gains on an unseen domain.
_VADER_FILES = ("tweets", "amazonReviewSnippets", "nytEditorialSnippets")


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
    taught: tuple[float, ...] = ()  # the teacher's valence, arousal and empathetic logits


@dataclass(frozen=True)
class Corpora:
    rows: list[Row]
    goemotions_labels: tuple[str, ...]

    def select(self, corpus: str, split: Split) -> list[Row]:
        return [row for row in self.rows if row.corpus == corpus and row.split == split]


def read_corpora(folder: Path) -> Corpora:
    """Every corpus under `folder`, and our own examples."""
    rows: list[Row] = []
    sources = [(reader, folder / name) for name, reader in _READERS.items()]
    for reader, path in (*sources, *((_examples, own) for own in EXAMPLE_FOLDERS)):
        try:
            rows.extend(reader(path))
        except FileNotFoundError as error:
            raise KernleError(
                f"{error.filename} is missing; add it, or leave out --data to download the corpora"
            ) from error
        except (ValueError, LookupError) as error:
            raise KernleError(f"{path} is not in its published format ({error!r})") from error
    return Corpora(rows, _goemotions_labels(folder / "goemotions"))


def _records(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def _tab_separated(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="utf-8").split("\n")
    return (line.split("\t") for line in lines if line.strip())


def _hold_out(text: str, one_in: int) -> Split:
    """A split for a corpus that has none. A row keeps its side when others are added."""
    return "dev" if zlib.crc32(text.encode()) % one_in == 0 else "train"


def _clip(value: float, low: float) -> float:
    return max(low, min(1.0, value))


def _goemotions_labels(folder: Path) -> tuple[str, ...]:
    return tuple((folder / "labels.txt").read_text(encoding="utf-8").split())


def _goemotions(folder: Path) -> Iterator[Row]:
    names = _goemotions_labels(folder)
    splits: tuple[Split, ...] = ("train", "dev", "test")
    for split in splits:
        for text, numbers, _ in _tab_separated(folder / f"{split}.tsv"):
            yield Row("goemotions", split, text, tuple(names[int(n)] for n in numbers.split(",")))


def _empathetic(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train", "dev": "valid", "test": "test"}
    for split, name in files.items():
        for record in _records(folder / f"{name}.csv"):
            label = EMPATHETIC_LABELS[int(record["label"])]
            yield Row("empathetic", split, record["text"], (label,))


def _emobank(folder: Path) -> Iterator[Row]:
    splits: dict[str, Split] = {"train": "train", "dev": "dev", "test": "test"}
    for record in _records(folder / "emobank.csv"):
        # The ratings crowd the middle of 1..5, so they are stretched, and left unclipped
        # to keep correlations with them equal to those with the published ratings.
        yield Row(
            "emobank",
            splits[record["split"]],
            record["text"],
            valence=(float(record["V"]) - 3) * 0.8,
            arousal=0.35 + (float(record["A"]) - 3) * 0.55,
        )


def _vader(folder: Path) -> Iterator[Row]:
    for name in _VADER_FILES:
        for _, rating, text, *_ in _tab_separated(folder / f"{name}_GroundTruth.txt"):
            yield Row("vader", _hold_out(text, 20), text, valence=_clip(float(rating) / 3.4, -1))


def _glasgow(folder: Path) -> Iterator[Row]:
    for record in _records(folder / "glasgow.csv"):
        if "(" in record["word"]:  # rated in one sense, which a bare word doesn't show
            continue
        yield Row(
            "glasgow",
            "train",
            record["word"],
            valence=_clip((float(record["valence_mean"]) - 5.2) / 4.2, -1),
            arousal=_clip((float(record["arousal_mean"]) - 2.2) / 7, 0),
        )


def _brighter(folder: Path) -> Iterator[Row]:
    splits: tuple[Split, ...] = ("train", "dev", "test")
    for split in splits:
        for record in _records(folder / f"eng-{split}.csv"):
            labels = tuple(label for label in BRIGHTER_LABELS if int(record[label]))
            yield Row("brighter", split, record["text"], labels)


def _xed(folder: Path) -> Iterator[Row]:
    """A third of its lines: they are noisy, and the teacher must read every one."""
    lines = [(line[0], line[-1]) for line in _tab_separated(folder / "en-annotated.tsv")]
    lines += [(" ".join(line[1:]), line[0]) for line in _tab_separated(folder / "neu_en.txt")]
    for text, numbers in lines[::3]:
        yield Row("xed", "train", text, tuple(_XED_LABELS[int(n) - 1] for n in numbers.split(",")))


def _diaries(folder: Path) -> Iterator[Row]:
    """All of it is a test split: its terms allow evaluation only."""
    for record in _records(folder / "train_subtask1.csv"):
        yield Row(
            "diaries",
            "test",
            record["text"],
            valence=float(record["valence"]) / 2,
            arousal=float(record["arousal"]) / 2,
            writer=record["user_id"],
        )


def _examples(folder: Path) -> Iterator[Row]:
    for path in sorted(folder.glob("*.tsv")):
        for valence, arousal, tags, text in list(_tab_separated(path))[1:]:
            labels = tuple(tags.split())
            split: Split = _EXAMPLE_SPLITS.get(zlib.crc32(text.encode()) % 14, "train")
            yield Row(folder.name, split, text, labels, float(valence), float(arousal))


_READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "goemotions": _goemotions,
    "empathetic": _empathetic,
    "emobank": _emobank,
    "vader": _vader,
    "glasgow": _glasgow,
    "brighter": _brighter,
    "xed": _xed,
    "diaries": _diaries,
}
