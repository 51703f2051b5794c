"""Ask the model about passages, and find the words in them that bear its answer out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from kernle_nlp.analysis.topics.naming import is_given_name, listed
from kernle_nlp.analysis.topics.passages import Passage, passages, quotable
from kernle_nlp.analysis.topics.records import side_of
from kernle_nlp.detection.detector import Detector
from kernle_nlp.detection.pipeline import prepare
from kernle_nlp.detection.token_feelings import term_pattern
from kernle_nlp.detection.topic_reader import Question, TopicReader, Verdict
from kernle_nlp.text.non_answers import is_non_answer
from kernle_nlp.text.sentences import Span
from kernle_nlp.text.words import OTHERS, lowered

Phrases = tuple[str, ...]  # a topic: a text speaks of it if it speaks of any of them
_Cell = tuple[int, int]  # the number of an ask, and that of one of its topics

# Probabilities. benchmarks/topic_fit.py measures the first two.
LEAST_IF_NAMED = 0.2  # where a text has the very words
FAR_LESS_SURE = 0.25  # than another statement of its passage, so that it has no say
_WORTH_A_CLOSER_LOOK = 0.1  # it only saves time
_MOST_TAGS = 3


class Ask(NamedTuple):
    text: str  # the whole entry's
    language: str | None
    passage: Passage
    topics: Sequence[Phrases]
    is_known: bool = False  # to speak of them, or the caller will judge: all are heard


class Heard(NamedTuple):
    """The feeling toward a topic, and the words that show it.

    `probability` is that those words by themselves speak of it. `places` has the start of those
    words in each passage that speaks of it.
    """

    start: int
    end: int
    probability: float
    valence: float
    arousal: float
    tags: list[str]
    places: list[int]


class _Answer(NamedTuple):
    heard: Heard | None
    likeliest: Heard  # of the topic's phrases, even if the words speak of none


def hear(reader: TopicReader, asks: Sequence[Ask], quote: bool = True) -> list[list[Heard | None]]:
    """For each topic of each passage. Without `quote`, only the quoted words may be longer."""
    whole = _answers(reader, [(ask, _extent(ask)) for ask in asks])
    found = [[answer.heard for answer in own] for own in whole]
    likely = [
        (row, column)
        for row, own in enumerate(whole)
        for column, answer in enumerate(own)
        if answer.heard or answer.likeliest.probability >= _WORTH_A_CLOSER_LOOK
    ]
    for (row, column), statements in _in_parts(reader, asks, likely, 1):
        found[row][column] = _settled(found[row][column], statements)
    wide = [
        (row, column)
        for row, column in (likely if quote else ())
        if (heard := found[row][column]) and _is_whole(heard, asks[row])
    ]
    for (row, column), pairs in _in_parts(reader, asks, wide, 2):
        found[row][column] = (heard := found[row][column]) and _narrowed(heard, _heard(pairs))
    return found


def blended(parts: Sequence[Heard]) -> Heard:
    """Of an entry's passages, or a topic's phrases. The quotation agrees with the mean."""
    if len(parts) == 1:
        return parts[0]
    valence = round(sum(part.valence for part in parts) / len(parts), 3)
    arousal = round(sum(part.arousal for part in parts) / len(parts), 3)
    times = Counter(tag for part in parts for tag in part.tags)
    return max(parts, key=lambda part: _fitness(part, valence))._replace(
        valence=valence,
        arousal=arousal,
        tags=[tag for tag, _ in times.most_common(_MOST_TAGS)],
        places=sorted({place for part in parts for place in part.places}),
    )


def _settled(passage: Heard | None, answers: Sequence[_Answer]) -> Heard | None:
    """From the passage read whole, and those of its statements that speak of the topic alone.

    The stronger feeling stands: a neighbour on another matter dilutes the passage's, and a
    statement lacks what a neighbour such as "It was filthy" adds.
    """
    statements = _heard(answers)
    if passage and not statements:  # one that is half as sure alone is what the passage rests on
        doubted = (answer.likeliest for answer in answers)
        near = [each for each in doubted if 2 * each.probability >= passage.probability]
        return _narrowed(passage, near)._replace(probability=passage.probability)
    surest = max((each.probability for each in statements), default=0)
    statements = [each for each in statements if each.probability >= surest - FAR_LESS_SURE]
    alone = blended(statements) if statements else None
    if not (passage and alone):
        return passage or alone
    return alone if abs(alone.valence) >= abs(passage.valence) else _narrowed(passage, statements)


def _heard(answers: Sequence[_Answer]) -> list[Heard]:
    return [answer.heard for answer in answers if answer.heard]


def _narrowed(heard: Heard, parts: list[Heard]) -> Heard:
    """Quote a part in place of the whole passage, if one feels as the passage does."""
    alike = [part for part in parts if side_of(part.valence) == side_of(heard.valence)]
    best = max(alike, key=lambda part: _fitness(part, heard.valence), default=heard)
    return best._replace(valence=heard.valence, arousal=heard.arousal, tags=heard.tags)


def _fitness(quoted: Heard, valence: float) -> tuple[bool, float]:
    nearness = quoted.probability - abs(quoted.valence - valence) / 2
    return side_of(quoted.valence) == side_of(valence), nearness


def _in_parts(
    reader: TopicReader, asks: Sequence[Ask], cells: list[_Cell], width: int
) -> Iterator[tuple[_Cell, Sequence[_Answer]]]:
    """For each cell whose passage is longer, an answer for each run of so many statements."""
    parts, owners = [], []
    for row, own in groupby(cells, lambda cell: cell[0]):
        ask, columns = asks[row], [column for _, column in own]
        if len(ask.passage) > width:
            closer = ask._replace(topics=[ask.topics[column] for column in columns])
            runs = zip(ask.passage, ask.passage[width - 1 :], strict=False)
            parts += [(closer, (first[0], last[1])) for first, last in runs]
            owners.append((row, columns, len(ask.passage) - width + 1))
    answers = iter(_answers(reader, parts))
    for row, columns, count in owners:
        for column, said in zip(columns, zip(*islice(answers, count), strict=True), strict=True):
            yield (row, column), said


def _answers(reader: TopicReader, parts: Sequence[tuple[Ask, Span]]) -> list[list[_Answer]]:
    parts = [(ask, quotable(ask.text, *span)) for ask, span in parts]  # a "but" would cast doubt
    questions = [
        Question(ask.text[slice(*span)], sum(ask.topics, ()), ask.language) for ask, span in parts
    ]
    distinct = list(dict.fromkeys(questions))  # surveys and chats repeat themselves
    verdicts = dict(zip(distinct, reader.read(distinct), strict=True))
    return [
        list(_by_topic(ask, span, iter(verdicts[question])))
        for (ask, span), question in zip(parts, questions, strict=True)
    ]


def _by_topic(ask: Ask, quoted: Span, verdicts: Iterator[Verdict]) -> Iterator[_Answer]:
    words = ask.text[slice(*quoted)]
    for phrases in ask.topics:
        own = list(islice(verdicts, len(phrases)))
        felt = [
            Heard(*quoted, v.probability, v.valence, v.arousal, v.tags, [quoted[0]]) for v in own
        ]
        heard = [
            each
            for each, phrase, verdict in zip(felt, phrases, own, strict=True)
            if ask.is_known or _speaks(words, phrase, verdict, ask.text)
        ]
        likeliest = max(felt, key=lambda each: each.probability)
        yield _Answer(blended(heard) if heard else None, likeliest)


def _speaks(words: str, phrase: str, verdict: Verdict, text: str) -> bool:
    """The model reads no capitals and hardly tells names apart, so the letters count too."""
    if is_given_name(phrase) and not re.search(f"[{OTHERS}]", words):
        needs_capital = lowered(phrase) in listed("name", None) and not text.islower()
        found = term_pattern(phrase).findall(words)
        return any(each[0].isupper() or not needs_capital for each in found)
    if verdict.speaks or verdict.probability < LEAST_IF_NAMED:
        return verdict.speaks
    return bool(term_pattern(phrase).search(words))


def _is_whole(heard: Heard, ask: Ask) -> bool:
    return heard[:2] == quotable(ask.text, *_extent(ask))


def _extent(ask: Ask) -> Span:
    return ask.passage[0][0], ask.passage[-1][1]


def valences_toward(
    topics: Sequence[Phrases], texts: Sequence[str], detector: Detector, language: str | None = None
) -> list[list[float | None]]:
    """For each text, a valence for each topic, or None where it is silent on it."""
    by_text = []
    for text in texts:
        code = prepare(text, language).language
        is_read = detector.reads(code) and not is_non_answer(text)
        by_text.append([Ask(text, code, p, topics) for p in passages(text, code) if is_read])
    answers = iter(hear(detector.topic_reader, [a for asks in by_text for a in asks], quote=False))
    found = []
    for asks in by_text:
        own = [next(answers) for _ in asks]
        heard = ([h for each in own if (h := each[column])] for column in range(len(topics)))
        found.append([blended(parts).valence if parts else None for parts in heard])
    return found
