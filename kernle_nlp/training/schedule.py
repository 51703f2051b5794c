"""Which rows a run sees, in which batches. The seed fixes both, so a run can resume."""

import math
import random
from dataclasses import replace

from kernle_nlp.training.corpora import Corpora, Row
from kernle_nlp.training.identities import with_other_identities
from kernle_nlp.training.recipe import Stage

_BATCHES_SORTED_TOGETHER = 60
_MOST_PADDED_WORDS = 44


def epoch_rows(corpora: Corpora, stage: Stage, rng: random.Random) -> list[Row]:
    rows: list[Row] = []
    for corpus, passes in stage.passes.items():
        available = corpora.select(corpus, "train")
        fraction, whole = math.modf(passes)
        rows += available * int(whole) + rng.sample(available, int(fraction * len(available)))
    examples = corpora.select("examples", "train")
    filler = [row.text for row in examples if not row.labels and row.valence == 0]
    if filler:
        chosen = rng.sample(examples, int(stage.padded_share * len(examples)))
        rows += [_padded(row, filler, rng) for row in chosen]
    for index in rng.sample(range(len(rows)), int(stage.swapped_share * len(rows))):
        rows[index] = replace(rows[index], text=with_other_identities(rows[index].text, rng))
    rng.shuffle(rows)
    return rows


def _padded(row: Row, filler: list[str], rng: random.Random) -> Row:
    """The row among neutral sentences, with its labels kept: filler must not dilute feeling."""
    sentences = [row.text]
    for sentence in rng.choices(filler, k=rng.randint(1, 4)):
        if len(" ".join([*sentences, sentence]).split()) <= _MOST_PADDED_WORDS:
            sentences.insert(rng.randint(0, len(sentences)), sentence)
    return replace(row, text=" ".join(sentences))


def batches_by_length(lengths: list[int], size: int, rng: random.Random) -> list[list[int]]:
    """Row numbers in shuffled batches of similar length, so that little time goes to padding."""
    batches = []
    window = size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(lengths), window):
        ordered = sorted(range(start, min(start + window, len(lengths))), key=lengths.__getitem__)
        batches += [ordered[first : first + size] for first in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches
