"""Step 2: split a cleaned text into passages that fit a model. Nothing is cut off."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import sentencex

_LIKELY_CHARACTERS_A_TOKEN = 5
# The sentence splitter's time grows faster than its input, so it gets a block at a time.
_BLOCK = re.compile(r".{1,4000}$|.{2000,4000}[.!?] |.{2000,4000} |.{1,4000}")


class Tokenizing(Protocol):
    max_tokens: int

    def encode(self, text: str) -> list[int]:
        """The token ids of all of the text, with the special tokens."""


@dataclass(frozen=True)
class Passage:
    sentences: list[str]
    ids: list[int]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def split_passages(text: str, model: Tokenizing) -> list[Passage]:
    """Runs of whole sentences, as long as fit. A repeated sentence adds nothing, so counts once."""
    found = (s.strip() for block in _BLOCK.findall(text) for s in sentencex.segment("en", block))
    sentences = list(dict.fromkeys(sentence for sentence in found if sentence))
    if sentences and len(text) <= _LIKELY_CHARACTERS_A_TOKEN * model.max_tokens:
        whole = Passage(sentences, model.encode(" ".join(sentences)))
        if len(whole.ids) <= model.max_tokens:  # most texts fit, and need tokenising only once
            return [whole]
    specials = len(model.encode(""))
    room = model.max_tokens - specials
    groups: list[list[Passage]] = [[]]
    used = 0
    for sentence in sentences:
        for piece in _fitting_pieces(sentence, model):
            size = len(piece.ids) - specials
            if used + size > room:
                groups.append([])
                used = 0
            groups[-1].append(piece)
            used += size
    return [_joined(group, model) for group in groups if group]


def _joined(pieces: list[Passage], model: Tokenizing) -> Passage:
    if len(pieces) == 1:
        return pieces[0]
    sentences = [piece.text for piece in pieces]
    return Passage(sentences, model.encode(" ".join(sentences)))


def _fitting_pieces(sentence: str, model: Tokenizing) -> Iterator[Passage]:
    """Break an overlong sentence after a clause if possible, else after a word, else anywhere."""
    ids = model.encode(sentence)
    if len(ids) <= model.max_tokens or len(sentence) == 1:
        yield Passage([sentence], ids)
        return
    width = max(1, int(0.9 * len(sentence) * model.max_tokens / len(ids)))
    pattern = rf".{{1,{width}}}$|.{{{width // 2},{width}}}[;,:] |.{{1,{width}}} |.{{1,{width}}}"
    for piece in re.findall(pattern, sentence):
        if piece.strip():
            yield from _fitting_pieces(piece.strip(), model)


def equal_length_batches(ids: list[list[int]], batch_tokens: int) -> list[list[int]]:
    """Numbers of passages that can run together without padding."""
    by_length = defaultdict(list)
    for index, passage in enumerate(ids):
        by_length[len(passage)].append(index)
    batches = []
    for length, indexes in by_length.items():
        size = max(1, batch_tokens // length)
        batches += [indexes[start : start + size] for start in range(0, len(indexes), size)]
    return batches
