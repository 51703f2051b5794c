"""A cleaned text as token ids, in passages that fit a model. Nothing is cut off."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from kernle_nlp.resources import MODEL_DIR
from kernle_nlp.text.sentences import split_sentences

_REMEMBERED_WORDS, _LONGEST_WORD = 1 << 14, 24

_LIKELY_CHARACTERS_A_TOKEN = 5
_CLAUSE_END = "(?:[;,:،؛] |[，、；：])"


@cache
def english_tokenizer() -> Tokenizer:
    """It also serves as a list of common English words."""
    return Tokenizer.from_file(str(MODEL_DIR / "tokenizer.json"))


def encoder_of(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """BERT's tokenizer reads each word apart, so remembering words halves its time."""
    specials = tokenizer.encode("").ids
    if not isinstance(tokenizer.pre_tokenizer, BertPreTokenizer) or len(specials) != 2:
        return lambda text: tokenizer.encode(text).ids

    def pieces(word: str) -> list[int]:
        ids: list[int] = tokenizer.encode(word, add_special_tokens=False).ids
        return ids

    remembered = lru_cache(_REMEMBERED_WORDS)(pieces)

    def encode(text: str) -> list[int]:
        ids = [specials[0]]
        for word in text.split(" "):
            ids += remembered(word) if len(word) <= _LONGEST_WORD else pieces(word)
        ids.append(specials[1])
        return ids

    return encode


def encoded_once(file: Path, text: str) -> list[int]:
    """By a Unigram tokenizer that is built of only the pieces in this text, which is quicker."""
    whole = json.loads(file.read_bytes())
    pieces, specials = whole["model"]["vocab"], {each["id"] for each in whole["added_tokens"]}

    def built_of(ids: list[int]) -> Tokenizer:
        model = whole["model"] | {"vocab": [pieces[id] for id in ids]}
        return Tokenizer.from_str(json.dumps(whole | {"model": model}))

    plain = built_of(sorted(specials)).normalizer.normalize_str(text)
    found = (id for id, (piece, _) in enumerate(pieces) if piece.lstrip("▁") in plain)
    # The special ones keep their ids by coming first. The rarest says what an unknown one costs.
    kept = sorted({*specials, *found, min(range(len(pieces)), key=lambda id: pieces[id][1])})
    return [kept[number] for number in built_of(kept).encode(text).ids]


class Tokenizing(Protocol):
    max_tokens: int

    def encode(self, text: str) -> list[int]:
        """The token ids of all of the text, with the special tokens."""


@dataclass(frozen=True)
class Passage:
    sentences: list[str]  # each with the space after it, in scripts that have one
    ids: list[int]

    @property
    def text(self) -> str:
        return "".join(self.sentences).strip()


def split_passages(
    text: str, model: Tokenizing, language: str = "en", keep_repeats: bool = False
) -> list[Passage]:
    """Runs of whole sentences, as long as fit. A repeated sentence adds nothing, so counts once."""
    sentences = split_sentences(text, language)
    if len(sentences) > 1 and not keep_repeats:
        firsts: dict[str, str] = {}
        for sentence in sentences:
            firsts.setdefault(sentence.strip(), sentence)
        sentences = list(firsts.values())
    if sentences and len(text) <= _LIKELY_CHARACTERS_A_TOKEN * model.max_tokens:
        whole = _passage(sentences, model)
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
    return [passage for group in groups for passage in _joined(group, model)]


def _passage(sentences: list[str], model: Tokenizing) -> Passage:
    return Passage(sentences, model.encode("".join(sentences).strip()))


def _joined(pieces: list[Passage], model: Tokenizing) -> list[Passage]:
    """One passage, unless pieces with no space between them take more tokens together."""
    if not any(piece.text for piece in pieces):
        return []
    if len(pieces) == 1:
        return pieces
    whole = _passage([piece.sentences[0] for piece in pieces], model)
    if len(whole.ids) <= model.max_tokens:
        return [whole]
    half = len(pieces) // 2
    return _joined(pieces[:half], model) + _joined(pieces[half:], model)


def _fitting_pieces(sentence: str, model: Tokenizing) -> Iterator[Passage]:
    """Break an overlong sentence after a clause if possible, else after a word, else anywhere."""
    whole = _passage([sentence], model)
    if len(whole.ids) <= model.max_tokens or len(whole.text) == 1:
        yield whole
        return
    width = max(1, int(0.9 * len(whole.text) * model.max_tokens / len(whole.ids)))
    some = f".{{1,{width}}}"
    pattern = rf"{some} ?$|.{{{width // 2},{width}}}{_CLAUSE_END}|{some} |{some}"
    for piece in re.findall(pattern, sentence):
        yield from _fitting_pieces(piece, model)


def equal_length_batches(ids: Sequence[Sized], batch_tokens: int) -> list[list[int]]:
    """Numbers of passages that can run together without padding."""
    by_length = defaultdict(list)
    for index, passage in enumerate(ids):
        by_length[len(passage)].append(index)
    batches = []
    for length, indexes in by_length.items():
        size = max(1, batch_tokens // length)
        batches += [indexes[start : start + size] for start in range(0, len(indexes), size)]
    return batches
