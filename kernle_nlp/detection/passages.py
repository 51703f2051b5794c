"""Step 2: split a cleaned text into passages that fit the classifier. Nothing is cut off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sentencex

from kernle_nlp.detection.classifier import Classifier

# The sentence splitter's time grows faster than its input, so it gets a block at a time.
_BLOCK = re.compile(r".{1,4000}$|.{2000,4000}[.!?] |.{2000,4000} |.{1,4000}")


@dataclass(frozen=True)
class Passage:
    sentences: list[str]
    ids: list[int]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def split_passages(text: str, classifier: Classifier) -> list[Passage]:
    """Runs of whole sentences, as long as fit. A repeated sentence adds nothing, so counts once."""
    found = (s.strip() for block in _BLOCK.findall(text) for s in sentencex.segment("en", block))
    sentences = list(dict.fromkeys(sentence for sentence in found if sentence))
    specials = len(classifier.encode(""))
    room = classifier.max_tokens - specials
    groups: list[list[Passage]] = [[]]
    used = 0
    for sentence in sentences:
        for piece in _fitting_pieces(sentence, classifier):
            size = len(piece.ids) - specials
            if used + size > room:
                groups.append([])
                used = 0
            groups[-1].append(piece)
            used += size
    return [_joined(group, classifier) for group in groups if group]


def _joined(pieces: list[Passage], classifier: Classifier) -> Passage:
    if len(pieces) == 1:
        return pieces[0]
    sentences = [piece.text for piece in pieces]
    return Passage(sentences, classifier.encode(" ".join(sentences)))


def _fitting_pieces(sentence: str, classifier: Classifier) -> Iterator[Passage]:
    """Break an overlong sentence after a clause if possible, else after a word, else anywhere."""
    ids = classifier.encode(sentence)
    if len(ids) <= classifier.max_tokens or len(sentence) == 1:
        yield Passage([sentence], ids)
        return
    width = max(1, int(0.9 * len(sentence) * classifier.max_tokens / len(ids)))
    pattern = rf".{{1,{width}}}$|.{{{width // 2},{width}}}[;,:] |.{{1,{width}}} |.{{1,{width}}}"
    for piece in re.findall(pattern, sentence):
        if piece.strip():
            yield from _fitting_pieces(piece.strip(), classifier)
