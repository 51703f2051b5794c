"""The one way to find a text's sentences."""

import re

import sentencex

Span = tuple[int, int]  # a start and an end, in characters

# The sentence splitter's time grows faster than its input, so it gets a block at a time.
_BLOCK_LENGTH = 4000
_BLOCK = re.compile(r".{1,4000}\Z|.{2000,4000}(?:[.!?।؟] |[。！？])|.{2000,4000} |.{1,4000}", re.S)
# Whatever might end a sentence, with more after it. Most short texts have none.
_SENTENCE_END = re.compile(r"[^\w ,'-].", re.S)
# A line that goes on in lower case was only wrapped.
_LINES = re.compile(r"\S[^\n]*(?:\n[ \t]*[a-z][^\n]*)*")
_SMALL_START = re.compile(r"(?<!\.)(?<!\.\w)(?<!etc)[.!?] +[a-z]")
_NO_ABBREVIATION = re.compile(r"(?<= )(?:am|art|in|me|no|sat|sun)(?=\. +[A-Z])")


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Joined, they are the text again."""
    if len(text) <= _BLOCK_LENGTH and not _SENTENCE_END.search(text):
        return [text] if text else []
    return [s for block in _BLOCK.findall(text) for s in sentencex.segment(language, block)]


def sentence_spans(text: str, language: str | None = None) -> list[Span]:
    """Where the sentences lie in a text as it was typed, without the space around them."""
    # The splitter gets a copy of the same length. It looks for capitals, which many people don't
    # type, and it takes some everyday words for abbreviations, such as "me" for Maine.
    text = _SMALL_START.sub(lambda found: found[0].upper(), text)
    text = _NO_ABBREVIATION.sub(lambda found: "x" * len(found[0]), text)
    spans = []
    for lines in _LINES.finditer(text):
        end = lines.start()
        for sentence in split_sentences(lines[0], language or "en"):
            if words := sentence.strip():
                start = text.index(words, end)
                end = start + len(words)
                spans.append((start, end))
    return spans


def sentences_of(text: str) -> list[str]:
    """Of a text as it was typed."""
    return [text[start:end] for start, end in sentence_spans(text)]
