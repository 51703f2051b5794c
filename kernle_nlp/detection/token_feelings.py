"""The feeling at each token of a text, and the aspects that are read from it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.core.emotion import Aspect, Aspects
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.classifier import AspectClassifier, Floats, sigmoid
from kernle_nlp.detection.fusion import chosen_tags, rounded
from kernle_nlp.detection.manifest import Calibration
from kernle_nlp.text.cleaning import clean_traced
from kernle_nlp.text.passages import Passage
from kernle_nlp.text.sentences import Span
from kernle_nlp.text.words import ARABIC, HANGUL, HEBREW, MARKS, UNSPACED

_LETTER = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
_WITHIN_WORD = rf"(?<={_LETTER})(?={_LETTER})"
_ACCENTS = re.compile(r"[\u0300-\u036f]+")
_WORDS = re.compile(rf"[^\W_](?:.*(?:[^\W_]|[{MARKS}]))?", re.S)
# An aspect runs on over a hyphen or an apostrophe, but not into the next clause or line.
_BREAK = re.compile(r"[,;:.](?!\d)(?!(?<=\.)\w)|[!?\n()<>\[\]。，、；：！？،؛؟।]")
# It also runs on over these, whatever the model makes of them: "mother-in-law", "Dr. Lee".
_JOINT = re.compile(r"-(?:\w{1,3}-)?|(?:(?<=\b[DM]r)|(?<=\bMs)|(?<=\bMrs)|(?<=\bProf))\. ")
# Korean joins particles to a word's end, and Arabic and Hebrew join them to its start.
_OPEN_START = f"[{UNSPACED}{ARABIC}{HEBREW}]"
_OPEN_END = f"[{UNSPACED}{HANGUL}]"


@dataclass(frozen=True)
class TokenFeelings:
    """A row for each token, in the text's order."""

    text: str  # as it was given
    spans: NDArray[np.int32]  # a start and an end in `text`
    outputs: NDArray[np.float32]  # as `AspectClassifier.predict_tokens` gives them
    calibration: Calibration
    understood: bool = True  # as an `Emotion` has it

    @classmethod
    def of(
        cls,
        text: str,
        passages: list[Passage],
        outputs: list[NDArray[np.float32]],
        classifier: AspectClassifier,
        calibration: Calibration,
        understood: bool,
    ) -> "TokenFeelings":
        """`passages` hold all of the cleaned text, and `outputs` has an array for each."""
        if not passages:
            nothing = np.zeros((0, 3 + len(TAGS)), np.float32)
            return cls(text, np.zeros((0, 2), np.int32), nothing, calibration, understood)
        cleaned, end, found = clean_traced(text), 0, []
        for passage in passages:
            start = cleaned.text.index(passage.text, end)
            end = start + len(passage.text)
            found.append(np.array(classifier.token_spans(passage.text)) + start)
        starts, ends = np.concatenate(found).T
        real = ends > starts
        spans = [cleaned.origins[starts[real], 0], cleaned.origins[ends[real] - 1, 1]]
        return cls(text, np.array(spans).T, np.concatenate(outputs)[real], calibration, understood)

    @property
    def term(self) -> Floats:
        """The chance that the token is part of an aspect."""
        return sigmoid(self.outputs[:, 0].astype(float))

    @property
    def scores(self) -> Floats:
        """A column for each of TAGS."""
        return sigmoid(self.outputs[:, 3:].astype(float))

    def within(self, start: int, end: int) -> slice:
        """The tokens that have any of these characters."""
        first = self.spans[:, 1].searchsorted(np.int32(start), "right")
        return slice(int(first), int(self.spans[:, 0].searchsorted(np.int32(end))))

    def toward(self, start: int, end: int) -> Aspect | None:
        """The feeling toward a span, or None if cleaning left nothing of it, as of a URL."""
        outputs = self.outputs[self.within(start, end)].astype(float)
        if not len(outputs):
            return None
        valence, arousal = rounded(outputs[:, 1:3].mean(axis=0).clip((-1, 0), 1))
        scores = sigmoid(outputs[:, 3:]).mean(axis=0, keepdims=True)
        [tags] = chosen_tags(scores, self.calibration.aspect_tag_threshold)
        return Aspect(self.text[start:end], start, end, valence, arousal, tags)

    def aspects(self, terms: Iterable[str] | None = None) -> Aspects:
        spans = self.term_spans() if terms is None else _occurrences(self.text, terms)
        found = filter(None, (self.toward(*span) for span in spans))
        return Aspects(found, self.text, self.understood)

    def term_spans(self) -> Iterator[Span]:
        """Runs of whole words that are likely to be aspects."""
        runs: list[Span] = []
        in_run = False
        for start, end, chance in self._words():
            if chance < self.calibration.term_threshold or _BREAK.match(self.text, start):
                in_run = False
            elif runs and self._continues(runs[-1][1], start, in_run):
                runs[-1], in_run = (runs[-1][0], end), True
            else:
                runs.append((start, end))
                in_run = True
        for start, end in runs:
            if accents := _ACCENTS.match(self.text, end):  # a token's span can stop short of them
                end = accents.end()
            if words := _WORDS.search(self.text, start, end):
                yield words.span()

    def _continues(self, end: int, start: int, is_next_word: bool) -> bool:
        if is_next_word and not _BREAK.search(self.text, end, start):
            return True
        return bool(_JOINT.fullmatch(self.text, end, start))

    def _words(self) -> Iterator[tuple[int, int, float]]:
        """Each word's start and end, and its tokens' mean chance of being part of an aspect."""
        within_word = re.compile(_WITHIN_WORD)
        first, last, chances = 0, 0, list[float]()
        for (start, end), chance in zip(self.spans.tolist(), self.term.tolist(), strict=True):
            if not chances:
                first = start
            elif start >= last and not (start == last and within_word.match(self.text, start)):
                yield first, last, sum(chances) / len(chances)
                first, chances = start, []
            last = end
            chances.append(chance)
        if chances:
            yield first, last, sum(chances) / len(chances)


def _occurrences(text: str, terms: Iterable[str]) -> list[Span]:
    return sorted({found.span() for term in terms for found in term_pattern(term).finditer(text)})


@lru_cache(1024)
def term_pattern(term: str) -> re.Pattern[str]:
    """The term as whole words, in any letter case, with any spacing and either apostrophe."""
    words = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, term.split())))
    before = "" if re.match(_OPEN_START, term) else f"(?<!{_LETTER})"
    after = "" if re.match(_OPEN_END, term[-1]) else f"(?!{_LETTER})"
    return re.compile(before + words + after, re.I)
