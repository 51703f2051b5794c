"""The corpora in other languages. Most are translations, which learn from their English."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kernle_nlp.training.readers import english
from kernle_nlp.training.rows import SPLITS, Row, Split, checksum, lines, records, tab_separated

# Each corpus's name for a language, and ours.
TATOEBA = dict(
    pair.split(":")
    for pair in """ara:ar bul:bg ces:cs dan:da deu:de ell:el spa:es pes:fa fin:fi fra:fr heb:he
    hin:hi hrv:hr hun:hu ind:id ita:it jpn:ja kor:ko nld:nl nob:no pol:pl por:pt ron:ro rus:ru
    swe:sv tha:th tur:tr ukr:uk vie:vi cmn:zh""".split()
)
_CODES = TATOEBA | {"eng": "en", "chn": "zh", "zho-CN": "zh", "esp": "es", "ptbr": "pt"}
_NTREX = "hin ind jpn kor tha ukr vie zho-CN".split()
_BRIGHTER = "chn deu esp hin ind ptbr ron rus swe ukr".split()
_SUBTITLES = """ar bg cs da de el es fi fr he hr hu id it nl no pl pt_br ro ru sv th tr vi zh_cn
zh_tw""".split()
_MOST_SUBTITLES = 3000  # of one language, or the largest would crowd out the rest
BRIGHTER_LABELS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


def tatoeba(folder: Path) -> Iterator[Row]:
    """Every fifth line is test. Languages share English lines, so those are kept out of all."""
    pairs = {
        code: list(
            zip(*(lines(folder / f"tatoeba.{name}-eng.{s}") for s in (name, "eng")), strict=True)
        )
        for name, code in TATOEBA.items()
    }
    # Counted from the first line or from the fifth, a test line is never trained on.
    tested = {meaning for found in pairs.values() for _, meaning in (*found[::5], *found[4::5])}
    for code, found in pairs.items():
        for number, (text, meaning) in enumerate(found):
            if number % 5 == 0:
                yield Row("tatoeba", "test", text, language=code, english=meaning)
            elif meaning not in tested:
                yield Row("tatoeba", "train", text, language=code, english=meaning)
                yield Row("tatoeba-english", "train", meaning)


def ntrex(folder: Path) -> Iterator[Row]:
    meanings = lines(folder / "newstest2019-src.eng.txt")
    yield from (Row("ntrex-english", "train", meaning) for meaning in meanings)
    for name in _NTREX:
        translated = lines(folder / f"newstest2019-ref.{name}.txt")
        for text, meaning in zip(translated, meanings, strict=True):
            yield Row("ntrex", "train", text, language=_CODES[name], english=meaning)


def subtitles(folder: Path) -> Iterator[Row]:
    for name in _SUBTITLES:
        pairs = {
            line[4]: line[5]
            for line in tab_separated(folder / f"pairs-{name}.txt")
            # Lines that were matched with several, or are far longer or shorter, are often wrong.
            if len(line) == 6
            and line[0].startswith("en/")  # half were translated from Danish
            and " " not in line[2] + line[3]
            and 0.55 < len(line[5].encode()) / len(line[4]) < 3.2
        }
        chosen = sorted(pairs, key=lambda meaning: checksum(pairs[meaning]))[:_MOST_SUBTITLES]
        for meaning in chosen:
            yield Row("xed-pairs", "train", pairs[meaning], language=name[:2], english=meaning)


def emoita(folder: Path) -> Iterator[Row]:
    originals = {record["id"]: record for record in records(folder.parent / "emobank/emobank.csv")}
    for record in records(folder / "EmoITA.csv"):
        if original := originals.get(record["id"]):
            row = english.emobank_row(record | {"split": original["split"]})
            yield replace(row, corpus="emoita", language="it", english=original["text"])


def goemotions_korean(folder: Path) -> Iterator[Row]:
    texts = (line[0] for split in SPLITS for line in tab_separated(folder / f"{split}.tsv"))
    for row, text in zip(english.goemotions(folder.parent / "goemotions"), texts, strict=True):
        yield replace(row, corpus="goemotions-ko", text=text, language="ko", english=row.text)


def nusax(folder: Path) -> Iterator[Row]:
    files: dict[Split, str] = {"train": "train", "test": "test"}
    for split, name in files.items():
        meanings = {r["id"]: r["text"] for r in records(folder / f"english-{name}.csv")}
        for record in records(folder / f"indonesian-{name}.csv"):
            text, meaning = record["text"], meanings[record["id"]]
            yield Row("nusax", split, text, (record["label"],), language="id", english=meaning)


def brighter(folder: Path) -> Iterator[Row]:
    """All of it is a test split: its paper forbids commercial use, which our licence allows."""
    for name in ("eng", *_BRIGHTER):
        path = folder / f"{name}-{'test' if name == 'eng' else 'dev'}.csv"
        if name == "eng" or path.exists():
            corpus = "brighter" if name == "eng" else "brighter-languages"
            for record in records(path):
                labels = tuple(label for label in BRIGHTER_LABELS if int(record.get(label) or 0))
                yield Row(corpus, "test", record["text"], labels, language=_CODES[name])
