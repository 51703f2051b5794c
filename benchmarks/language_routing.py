"""How often a text goes to the wrong model, or is marked as unread though a model reads it.

python benchmarks/language_routing.py CORPORA [train]

With `train`, it reads the splits that identification may be tuned on.
"""

import csv
import sys
from pathlib import Path

from kernle_nlp.detection.pipeline import prepare
from kernle_nlp.resources import DATA_DIR
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED, with_relatives

TATOEBA = dict(
    pair.split(":")
    for pair in """ara:ar bul:bg ces:cs cmn:zh dan:da deu:de ell:el fin:fi fra:fr heb:he hin:hi
    hrv:hr hun:hu ind:id ita:it jpn:ja kor:ko nld:nl nob:no pes:fa pol:pl por:pt ron:ro rus:ru
    spa:es swe:sv tha:th tur:tr ukr:uk vie:vi""".split()
)
BRIGHTER = {"chn": "zh", "esp": "es", "ptbr": "pt"} | {
    name: TATOEBA[name] for name in ("deu", "hin", "ind", "ron", "rus", "swe", "ukr")
}
READ = with_relatives(TATOEBA.values())


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def english(corpora, training):
    file = corpora / f"goemotions/{'dev' if training else 'test'}.tsv"
    return [(line.split("\t")[0], ENGLISH) for line in lines(file)]


def tatoeba(corpora, training):
    """Every fifth line is for testing."""
    return [
        (line, code)
        for name, code in TATOEBA.items()
        for line in lines(corpora / f"tatoeba/tatoeba.{name}-eng.{name}")[training::5]
    ]


def brighter(corpora):
    found = []
    for name, code in BRIGHTER.items():
        with (corpora / f"brighter/{name}-dev.csv").open(encoding="utf-8", newline="") as file:
            found += [(row["text"], code) for row in csv.DictReader(file)]
    return found


def posts():
    found = []
    for path in sorted((DATA_DIR / "examples/posts").glob("*.tsv")):
        rows = csv.DictReader(lines(path), delimiter="\t", quoting=csv.QUOTE_NONE)
        found += [(row["text"], path.stem) for row in rows]
    return found


def report(title, texts):
    found = [(prepare(text, None).language, code) for text, code in texts]
    found = [(ours, code) for ours, code in found if ours != UNDETERMINED]
    shares = {
        "to the wrong model": sum((ours == ENGLISH) != (code == ENGLISH) for ours, code in found),
        "marked as unread": sum(ours != ENGLISH and ours not in READ for ours, _ in found),
        "given the right code": sum(ours == code for ours, code in found),
    }
    figures = ", ".join(f"{count / len(found):.2%} {name}" for name, count in shares.items())
    print(f"{title}, {len(found):,} texts: {figures}")


if __name__ == "__main__":
    folder, is_training = Path(sys.argv[1]), sys.argv[2:] == ["train"]
    report("GoEmotions", english(folder, is_training))
    report("Tatoeba", tatoeba(folder, is_training))
    if is_training:
        report("Our model-written posts", posts())
    else:
        report("BRIGHTER", brighter(folder))
