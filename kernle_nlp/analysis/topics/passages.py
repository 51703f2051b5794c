"""Cut a text by offsets: into passages to ask about, statements to quote, and clauses."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kernle_nlp.text.sentences import Span, sentence_spans
from kernle_nlp.text.words import UNSPACED

Passage = list[Span]  # its statements

# The model learnt from texts of about this size.
_MOST_SENTENCES, _LONGEST = 3, 320
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W_][^\s{UNSPACED}]*")

_BUT = """but although though however whereas meanwhile pero aunque porém embora contudo mais
cependant aber jedoch obwohl sondern però invece maar hoewel ale jednak ancak fakat ama tetapi tapi
namun nhưng mutta αλλά но однако хотя зато але проте لكن ولكن اما ولی אבל लेकिन मगर 하지만 그런데
그러나""".split()
_AND = """and while yet then plus y et und e ed en och og ja și és ve dan và και и і та और
그리고""".split()
_NO_ENTITY = "".join(rf"(?<!&[#\w]{{{length}}})" for length in range(2, 7))  # as "&amp;" is
_CONTRAST = re.compile(
    rf"{_NO_ENTITY};|；|(?<=\s)(?<!even\s)(?<!\bas\s)(?<!thing\s)(?=(?:{'|'.join(_BUT)})[\s,])"
    r"|(?<=,\s)(?=(?:ma|mas|men|dar|а)\s)"
    r"|(?=但是|可是|不过|不過|然而)|(?<=[，,])(?=[但可])|(?:けど|けれど|ですが|たが|だが)、?|지만\s",
    re.I,
)
_COMMA_AND = re.compile(r",(?=\s+and\s)", re.I)
# What follows an "and" is a clause only if it has a subject of its own, and not half of a plural.
_SUBJECT = r"(?:i|we|it|s?he|they|(?:the|my|our)(?! (?:\w+ ){1,2}(?:are|were))|\w+ (?:is|was))\b"
_JOINT = re.compile(rf"[,:،](?=\s)|[，、—]|\s[-–]+\s|(?<=\s)(?=(?:and|so)\s{_SUBJECT})", re.I)
_OPENING = re.compile(rf"(?:{'|'.join([*_BUT, *_AND])}),?\s+(?=\w)")
_REFERS_BACK = re.compile(r"(?:it|he|she|they|that|this|es|er|sie|il|elle|он|она|они)\b", re.I)
# As in "The room was dirty, but the pool was not", whose end would be a complaint alone.
_ONLY_DENIES = re.compile(
    r"\b(?:(?:is|are|was|were|does|do|did)(?: not|n['’]t)|not so much)\W{0,4}$"
)
_CHUNK = re.compile(
    rf".{{1,{_LONGEST}}}$|.{{{_LONGEST // 3},{_LONGEST}}}(?:[,:،]\s|[，、])"
    rf"|.{{{_LONGEST // 2},{_LONGEST}}}\s|.{{{_LONGEST}}}",
    re.S,
)


def passages(text: str, language: str | None = None) -> list[Passage]:
    """Runs of a few sentences. One like "It was filthy" stays with the sentence before it."""
    found, sentences = list[Passage](), 0
    spans = sentence_spans(text, language)
    refer = [bool(_REFERS_BACK.match(text, s[0]) or _ONLY_DENIES.search(text, *s)) for s in spans]
    for sentence, (refers, next_refers) in zip(spans, pairwise([*refer, False]), strict=True):
        room = _MOST_SENTENCES + (1 if refers else -next_refers)
        sentences += 1
        is_short = sentence[1] - sentence[0] <= _LONGEST
        for start, end in _statements(text, sentence):
            last = sentence[1] if is_short else end
            if not found or sentences > room or last - found[-1][0][0] > _LONGEST:
                found.append([])
                sentences = 1
            if found[-1] and _ONLY_DENIES.search(text, start, end):
                start, _ = found[-1].pop()
            found[-1].append((start, end))
    return found


def clauses(text: str, statement: Span) -> list[Span]:
    return [quotable(text, *span) for span in _cut(text, statement, _JOINT)]


def quotable(text: str, start: int, end: int) -> Span:
    """The span without the word or mark that only joined it to its neighbours."""
    if opening := _OPENING.match(text, start, end):
        start = opening.end()
    return start, start + (len(text[start:end].rstrip(" ,;:，、；،—–-")) or end - start)


def word_count(text: str) -> int:
    """In a script without spaces, two characters count as one."""
    return len(_WORD.findall(text))


def _statements(text: str, sentence: Span) -> Iterator[Span]:
    """Each ends with its sentence, at a "but" or at ", and". An endless one is cut anyhow."""
    for side in _cut(text, sentence, _CONTRAST):
        is_no_list = text.count(",", *side) == 1
        for statement in _cut(text, side, _COMMA_AND) if is_no_list else [side]:
            for chunk in _CHUNK.finditer(text, *statement):
                if chunk[0].strip():
                    yield _stripped(text, *chunk.span())


def _cut(text: str, span: Span, marks: re.Pattern[str]) -> list[Span]:
    """Cut after each mark, unless that leaves a lone word on a side."""
    start, end = span
    places = [mark.end() for mark in marks.finditer(text, *span)]
    if not places:
        return [span]
    cuts, words = [start], 0
    for left, right in pairwise([start, *places, end]):
        more = word_count(text[left:right])
        if left > cuts[-1] and min(words, more - bool(_OPENING.match(text, left))) > 1:
            cuts.append(left)
            words = 0
        words += more
    return [_stripped(text, *part) for part in pairwise([*cuts, end])]


def _stripped(text: str, start: int, end: int) -> Span:
    words = text[start:end]
    return end - len(words.lstrip()), start + len(words.rstrip())
