"""Hide people's names from a model, so that no name can sway a feeling."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from kernle_nlp.text.sentences import Span

# Each of a passage's people gets the next one, so that two people stay two.
_STAND_INS = ("Alex", "Sam", "Chris", "Jamie")
_CAPITALISED = re.compile(r"(?<![\w-])[A-ZÀ-ÖØ-ÞĀ-Ž][^\W\d_]{1,23}(?:-[^\W\d_]{1,12})?(?![\w-])")
_WITHIN_A_SENTENCE = re.compile(r"(?<=[^\W_] )|(?<=, )|(?<=\b[DM][rs]\. )|(?<=\bMrs\. )")
# Any word that opens a sentence has a capital, so there a name must also act like one.
_AS_A_SUBJECT = re.compile(
    r"'s\b| and [A-Z]| (?:is|was|has|had|does|did|will|said|told|came|went|gave|got|made|took|left"
    r"|sent|brought|kept|rang|says|makes|keeps|thinks|wants|never|always|just|\w{2,}ed)(?:n't)?\b"
)
_STRETCHED = re.compile(r"(.)\1\1")
_REMEMBERED_WORDS = 1 << 12


class Names:
    """A word that the tokenizer knows whole is a name if it is among the file's `names`. One that
    it must cut up is taken for a name unless it is among the file's `words`."""

    def __init__(self, file: Path, tokenizer: Tokenizer) -> None:
        listed = json.loads(file.read_text(encoding="utf-8"))
        self._names, self._words = (frozenset(listed[key].split()) for key in ("names", "words"))
        self._tokenizer = tokenizer
        self._is_name: Callable[[str], bool | None] = lru_cache(_REMEMBERED_WORDS)(self._judged)

    def hidden(self, text: str) -> str:
        return self._replaced(text)[0]

    def token_spans(self, text: str) -> list[Span]:
        """Of the hidden text's tokens, in the text as given. A stand-in spans its name."""
        hidden, ends = self._replaced(text)
        spans: list[Span] = self._tokenizer.encode(hidden).offsets
        if len(ends) == 2:
            return spans
        moved = np.interp(np.array(spans), *np.transpose(ends)).round().astype(int)
        return [(start, end) for start, end in moved.tolist()]

    def _replaced(self, text: str) -> tuple[str, list[Span]]:
        """The hidden text, and where each of its parts ends, in it and in the given one."""
        people: dict[str, int] = {}
        parts, ends = [], [(0, 0)]

        def add(part: str, given_end: int) -> None:
            parts.append(part)
            ends.append((ends[-1][0] + len(part), given_end))

        for start, end in self._found(text):
            add(text[ends[-1][1] : start], start)
            add(_STAND_INS[people.setdefault(text[start:end], len(people)) % len(_STAND_INS)], end)
        add(text[ends[-1][1] :], len(text))
        return "".join(parts), ends

    def _found(self, text: str) -> Iterator[Span]:
        """A given name and a surname count as one."""
        last: Span | None = None
        for word in _CAPITALISED.finditer(text):
            start, end = word.span()
            is_name = self._is_name(word[0])
            if is_name is None:
                is_name = bool(
                    _WITHIN_A_SENTENCE.match(text, start) or _AS_A_SUBJECT.match(text, end)
                )
            if not is_name:
                continue
            if last and start == last[1] + 1 and text[last[1]] == " ":
                start = last[0]
            elif last:
                yield last
            last = start, end
        if last:
            yield last

    def _judged(self, word: str) -> bool | None:
        """None for an unknown word, which only its place can show to be a name."""
        if word.isupper() or _STRETCHED.search(word.lower()):
            return False
        if "-" in word:
            parts = [self._judged(part.title()) for part in word.split("-")]
            return word.lower() in self._names or (False not in parts and (any(parts) or None))
        pieces = self._tokenizer.encode(word, add_special_tokens=False).tokens
        plain = "".join(piece.removeprefix("##") for piece in pieces)
        if plain in self._names:
            return True
        return None if len(pieces) > 1 and plain not in self._words else False
