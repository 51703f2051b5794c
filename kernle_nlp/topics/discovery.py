"""Find what texts are about, as the names under which the same topics can be asked for.

Every common word is a candidate. They are chosen one by one, each for covering by its meaning the
most passages that the earlier ones left. So "food" wins over "dinner", and takes its passages.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.mood.topic_words import topic_parts, topic_words
from kernle_nlp.topics.index import PassageIndex
from kernle_nlp.topics.queries import rough_vectors
from kernle_nlp.words import lowered, words_in_order

if TYPE_CHECKING:
    from kernle_nlp.recall.embedder import Embedder

_MOST_PASSAGES, _MOST_CANDIDATES = 8000, 200
_ONCE_IS_ENOUGH_BELOW = 100  # passages; so few hardly repeat a word
_ROUGH_THRESHOLD = 0.8  # of the index's
_HAVING_THE_WORD = 0.15
_MOST_OVERLAP = 0.5
_WORDS_SHOWN = 4

# Candidates that mean nearly the same as one of these, in any language, are no topics.
_VAGUE = """good excellent bad terrible happy sad angry worried tired enjoyed loved liked feeling
very finally usually able want need think know tried started spent found gave looked seemed stayed
helped used time moment morning evening night week month year hours minutes ago first long new big
small slow quick easy hard important enough right part place life people person thanks""".split()
_NEARLY_THE_SAME = 0.66
_BEFORE_A_NOUN = frozenset("a an the my our his her their your at to of with about for".split())
_SELDOM_A_NOUN = 0.25


def topic_names(index: PassageIndex, languages: Mapping[int, str | None]) -> Iterator[str]:
    """The best first, for the texts whose numbers are the keys of `languages`."""
    rows = _sample(index, [row for text in languages for row in index.rows_of(text)])
    passages = [(index.words_of(row), languages[index.owners[row]]) for row in rows]
    having = _candidates(passages)
    if index.embedder and having:
        having = _without_vague(having, index.embedder)
    if not (names := list(having)):
        return
    cover = np.zeros((len(names), len(rows)), np.float32)
    if index.embedder:
        similarities = rough_vectors(names, index.embedder) @ index.unit_vectors(rows).T
        cover = similarities - _ROUGH_THRESHOLD * index.threshold
    for number, name in enumerate(names):
        cover[number, having[name]] += _HAVING_THE_WORD
    worth = np.array([_worth(name, [passages[n] for n in having[name]]) for name in names])
    for number in _covering(cover.clip(min=0), worth):
        yield _as_written(names[number], [passages[n][0] for n in having[names[number]]])


def telling_words(name: str, quoted: Sequence[tuple[str, str | None]]) -> list[str]:
    """The commonest words of a topic's quotations, given with their languages."""
    times = Counter(word for passage in quoted[:_MOST_PASSAGES] for word in topic_words(*passage))
    stems, found = {word[:4] for word in words_in_order(name)}, list[str]()
    for word in sorted(times, key=lambda word: (-times[word], word)):
        if times[word] < 2 or len(found) == _WORDS_SHOWN:
            break
        if word[:4] not in stems and word not in _VAGUE:
            stems.add(word[:4])
            found.append(word)
    return found


def _sample(index: PassageIndex, rows: list[int]) -> list[int]:
    """Chosen and ordered by their words, so that the entries' order and ids make no difference."""

    def place(row: int) -> int:
        whole = index.texts[index.owners[row]]
        return zlib.crc32(f"{index.words_of(row)}{len(whole)}{whole[:40]}".encode(errors="replace"))

    return sorted(rows, key=place)[:_MOST_PASSAGES]


def _candidates(passages: list[tuple[str, str | None]]) -> dict[str, list[int]]:
    """The commonest words, with the passages that have each. A fixed pair replaces its words."""
    having, pairs = defaultdict(list), defaultdict(list)
    for number, (text, language) in enumerate(passages):
        for word in topic_words(text, language):
            having[word].append(number)
        kept = [w if topic_parts(w, language) == (w,) else "" for w in words_in_order(text)]
        for pair in dict.fromkeys(filter(all, pairwise(kept))):
            pairs[pair].append(number)
    times = {word: len(numbers) for word, numbers in having.items()}
    for pair, numbers in pairs.items():
        if len(numbers) > max(2, 0.6 * max(times.get(word, 0) for word in pair)):
            having[" ".join(pair)] = numbers
            for word in pair:
                having.pop(word, None)
    least = 1 if len(passages) < _ONCE_IS_ENOUGH_BELOW else 2
    ranked = sorted(having.keys() - _VAGUE, key=lambda word: (-len(having[word]), word))
    return {word: having[word] for word in ranked[:_MOST_CANDIDATES] if len(having[word]) >= least}


def _without_vague(having: dict[str, list[int]], embedder: "Embedder") -> dict[str, list[int]]:
    vagueness = (embedder.embed_whole(list(having)) @ embedder.embed_whole(_VAGUE).T).max(axis=1)
    kept = zip(having.items(), vagueness < _NEARLY_THE_SAME, strict=True)
    return dict(item for item, is_kept in kept if is_kept)


def _worth(name: str, passages: list[tuple[str, str | None]]) -> float:
    """A noun makes a better name. In English, the word before it shows one."""
    if any(language not in (None, "en") for _, language in passages[: len(passages) // 2 + 1]):
        return 1.0
    first = name.split()[0]
    before = [
        previous
        for text, _ in passages
        for previous, word in pairwise(["", *words_in_order(text)])
        if word == first
    ]
    share = sum(word in _BEFORE_A_NOUN or not word for word in before) / max(1, len(before))
    return 0.3 + 0.7 * min(1.0, share / (2 * _SELDOM_A_NOUN))


def _covering(cover: NDArray[np.float32], worth: NDArray[np.float64]) -> Iterator[int]:
    covered = np.zeros(cover.shape[1], np.float32)
    totals = cover.sum(axis=1)
    while True:
        gains = (cover - covered).clip(min=0).sum(axis=1)
        gains[gains < (1 - _MOST_OVERLAP) * totals] = 0
        if not gains.any():
            return
        yield (best := int((gains * worth).argmax()))
        covered = np.maximum(covered, 2 * cover[best])


def _as_written(name: str, passages: list[str]) -> str:
    """In its commonest spelling within a sentence, so that Ilse and Arbeit keep their capitals."""
    within = Counter[str]()
    for text in passages:
        if (start := lowered(text).find(name)) > 0:
            within[text[start : start + len(name)]] += 1
    return max(sorted(within), key=lambda spelling: within[spelling], default=name)
