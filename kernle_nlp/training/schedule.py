"""Which rows a run sees, in which batches. The seed fixes both, so a run can resume."""

import math
import random
from collections import Counter
from dataclasses import dataclass, replace

from kernle_nlp.training.augmenting import (
    is_filler,
    joined,
    padded,
    with_hopeful_endings,
    with_name_marks,
    with_other_identities,
)
from kernle_nlp.training.pairs import with_fewer_misses, with_strays
from kernle_nlp.training.recipe import Stage
from kernle_nlp.training.rows import Corpora, Row
from kernle_nlp.training.targets import OWN_RATED
from kernle_nlp.training.tokenizing import Tokens, Vocabulary

_BATCHES_SORTED_TOGETHER = 60
_MOST_TWIN_CHARACTERS = 90
_JUDGED_ODDS = 30


@dataclass(frozen=True)
class Batch:
    rows: list[Row]
    tokens: list[Tokens]
    has_twins: bool = False  # its second half is its first, about other people


def plan(corpora: Corpora, stage: Stage, vocabulary: Vocabulary) -> list[Batch]:
    """Rows with aspects have batches of their own, so that the others needn't run the tail."""
    rng = random.Random(stage.seed)

    def batches(rows: list[Row], size: int, twins: list[Row] | None = None) -> list[Batch]:
        both = rows + (twins or [])
        tokens = vocabulary.rows(both, stage.max_tokens)
        made = []
        for chosen in _by_length([found.length for found in tokens[: len(rows)]], size):
            chosen += [len(rows) + index for index in chosen if twins]
            made.append(Batch([both[i] for i in chosen], [tokens[i] for i in chosen], bool(twins)))
        return made

    planned = []
    for _ in range(stage.epochs):
        rows = _epoch_rows(corpora, stage, rng)
        if stage.reads_topics:
            rows = [with_fewer_misses(row, rng) for row in rows if row.teaches_subjects]
            epoch = batches(with_strays(rows, rng), stage.batch_size)
        else:
            first, second = _twins(rows, stage.twins, rng)
            epoch = [
                *batches([row for row in rows if not row.teaches_aspects], stage.batch_size),
                *batches([row for row in rows if row.teaches_aspects], stage.batch_size // 2),
                *batches(first, stage.batch_size // 2, second),
            ]
        rng.shuffle(epoch)
        planned += epoch
    return planned


def thinned(corpora: Corpora, stage: Stage) -> tuple[Corpora, Stage]:
    """The same run, without the training rows that it won't see, so that none is taught in vain."""
    rng = random.Random(stage.seed)
    rows = [row for row in corpora.rows if row.split != "train"]
    passes = dict(stage.passes)
    for corpus, each_epoch in stage.passes.items():
        available = corpora.select(corpus, "train")
        if (share := each_epoch * stage.epochs) < 1:
            available = _sample(available, int(share * len(available)), rng)
            passes[corpus] = 1 / stage.epochs
        rows += available
    return replace(corpora, rows=rows), replace(stage, passes=passes)


def _epoch_rows(corpora: Corpora, stage: Stage, rng: random.Random) -> list[Row]:
    rows: list[Row] = []
    for corpus, passes in stage.passes.items():
        available = corpora.select(corpus, "train")
        fraction, whole = math.modf(passes)
        rows += available * int(whole) + _sample(available, int(fraction * len(available)), rng)
    if not stage.reads_topics:
        rows = [replace(row, topics=()) if row.topics else row for row in rows]
    english = [row for row in rows if row.language == "en"]
    if filler := [row.text for row in english if is_filler(row)]:
        own = [row for row in english if row.corpus in (*OWN_RATED, "aspects")]
        chosen = rng.sample(own, int(stage.padded_share * len(own)))
        rows += [padded(row, filler, rng) for row in chosen]
    rows += with_hopeful_endings(english, stage.hopeful_endings, rng)
    rows += joined(rows, stage.joined, rng)
    for index in rng.sample(range(len(rows)), int(stage.swapped_share * len(rows))):
        if rows[index].language == "en" and not rows[index].topics:
            rows[index] = replace(rows[index], text=with_other_identities(rows[index].text, rng))
    rng.shuffle(rows)
    return rows


def _sample(rows: list[Row], count: int, rng: random.Random) -> list[Row]:
    """Rows with a rare label or a model's are likelier (Efraimidis and Spirakis 2006)."""
    seen = Counter(label for row in rows for label in row.labels or ("",))

    def key(row: Row) -> float:
        rarity = min(seen[label] for label in row.labels or ("",)) ** -0.7
        return rng.expovariate(rarity * (_JUDGED_ODDS if row.judged else 1))

    return sorted(rows, key=key)[:count]


def _twins(rows: list[Row], count: int, rng: random.Random) -> tuple[list[Row], list[Row]]:
    """Short rows that speak of somebody, twice over. A name sways the mildest most."""
    marked = [
        replace(row, text=text)
        for row in rows
        if count
        and row.language == "en"
        and not row.teaches_aspects
        and len(row.text) <= _MOST_TWIN_CHARACTERS
        and (text := with_name_marks(row.text))
    ]
    weights = [3 if row.corpus in (*OWN_RATED, "empathetic-facts") else 1 for row in marked]
    chosen = rng.choices(marked, weights, k=count) if marked else []
    first, second = (
        [replace(row, text=with_other_identities(row.text, rng, 0.3)) for row in chosen]
        for _ in range(2)
    )
    return first, second


def _by_length(lengths: list[int], size: int) -> list[list[int]]:
    """Row numbers in batches of similar length, so that little time goes to padding."""
    batches = []
    window = size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(lengths), window):
        ordered = sorted(range(start, min(start + window, len(lengths))), key=lengths.__getitem__)
        batches += [ordered[first : first + size] for first in range(0, len(ordered), size)]
    return batches
