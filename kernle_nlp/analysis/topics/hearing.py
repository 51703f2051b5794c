"""Ask the model about passages, and find the words in them that bear its answer out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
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

LEAST_IF_NAMED = (
    0.2  # the probability, where a text has the very words; see benchmarks/topic_fit.py
)
_WORTH_A_CLOSER_LOOK = 0.1  # a probability; it only saves time
_MOST_TAGS = 3


class Ask(NamedTuple):
    text: str  # the whole entry's
    language: str | None
    passage: Passage
    topics: Sequence[Phrases]
    is_known: bool = False  # to speak of them, so that only the feeling is asked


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


def hear(reader: TopicReader, asks: Sequence[Ask], quote: bool = True) -> list[list[Heard | None]]:
    """For each topic of each passage. Without `quote`, the words are the whole passage."""
    whole = [(ask, (ask.passage[0][0], ask.passage[-1][1])) for ask in asks]
    verdicts = _verdicts(reader, whole)
    found = _heard(whole, verdicts)
    _look_closer(reader, asks, verdicts, found)
    for width in (1, 2) if quote else ():
        _narrow(reader, asks, found, width)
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


def _look_closer(
    reader: TopicReader, asks: Sequence[Ask], verdicts: list[list[Verdict]],
    found: list[list[Heard | None]],
) -> None:  # fmt: skip
    """One statement can get lost among the others, so a doubtful passage is asked in parts."""
    parts, owners = [], []
    for ask, said, own in zip(asks, verdicts, found, strict=True):
        chances = (verdict.probability for verdict in said)
        best = [max(islice(chances, len(topic))) for topic in ask.topics]
        doubted = [n for n, p in enumerate(best) if p >= _WORTH_A_CLOSER_LOOK and not own[n]]
        if doubted and len(ask.passage) > 1:
            closer = ask._replace(topics=[ask.topics[n] for n in doubted])
            parts += [(closer, span) for span in ask.passage]
            owners.append((own, doubted, len(ask.passage)))
    answers = iter(_heard(parts, _verdicts(reader, parts)))
    for own, doubted, count in owners:
        for number, heard in zip(doubted, zip(*islice(answers, count), strict=True), strict=True):
            own[number] = blended(speaking) if (speaking := [*filter(None, heard)]) else None


def _narrow(
    reader: TopicReader, asks: Sequence[Ask], found: list[list[Heard | None]], width: int
) -> None:
    """Quote so many statements in place of a whole passage, where they say the same as it."""
    parts, owners = [], []
    for ask, own in zip(asks, found, strict=True):
        whole = quotable(ask.text, ask.passage[0][0], ask.passage[-1][1])
        wide = [n for n, heard in enumerate(own) if heard and heard[:2] == whole]
        if wide and len(ask.passage) > width:
            spans = ask.passage if width == 1 else [(a[0], b[1]) for a, b in pairwise(ask.passage)]
            parts += [(ask._replace(topics=[ask.topics[n] for n in wide]), span) for span in spans]
            owners.append((own, wide, len(spans)))
    answers = iter(_heard(parts, _verdicts(reader, parts)))
    for own, wide, count in owners:
        by_topic = zip(*islice(answers, count), strict=True)
        for number, narrower in zip(wide, by_topic, strict=True):
            heard = own[number]
            assert heard
            alike = [n for n in narrower if n and side_of(n.valence) == side_of(heard.valence)]
            if best := max(alike, key=lambda each: _fitness(each, heard.valence), default=None):
                own[number] = best._replace(
                    valence=heard.valence, arousal=heard.arousal, tags=heard.tags
                )


def _fitness(quoted: Heard, valence: float) -> tuple[bool, float]:
    nearness = quoted.probability - abs(quoted.valence - valence) / 2
    return side_of(quoted.valence) == side_of(valence), nearness


def _verdicts(reader: TopicReader, parts: Sequence[tuple[Ask, Span]]) -> list[list[Verdict]]:
    questions = [
        Question(ask.text[slice(*span)], sum(ask.topics, ()), ask.language) for ask, span in parts
    ]
    distinct = list(dict.fromkeys(questions))  # surveys and chats repeat themselves
    verdicts = dict(zip(distinct, reader.read(distinct), strict=True))
    return [verdicts[question] for question in questions]


def _heard(
    parts: Sequence[tuple[Ask, Span]], verdicts: list[list[Verdict]]
) -> list[list[Heard | None]]:
    return [
        list(_by_topic(ask.topics, _spoken(ask, span, own), quotable(ask.text, *span)))
        for (ask, span), own in zip(parts, verdicts, strict=True)
    ]


def _spoken(ask: Ask, span: Span, verdicts: list[Verdict]) -> Iterator[Verdict | None]:
    """The model reads no capitals and hardly tells names apart, so the letters count too."""
    words = ask.text[slice(*span)]
    for phrase, verdict in zip(sum(ask.topics, ()), verdicts, strict=True):
        speaks = verdict.speaks
        if is_given_name(phrase) and not re.search(f"[{OTHERS}]", words):
            needs_capital = lowered(phrase) in listed("name", None) and not ask.text.islower()
            found = term_pattern(phrase).findall(words)
            speaks = any(each[0].isupper() or not needs_capital for each in found)
        elif not speaks and verdict.probability >= LEAST_IF_NAMED:
            speaks = bool(term_pattern(phrase).search(words))
        yield verdict if speaks or ask.is_known else None


def _by_topic(
    topics: Sequence[Phrases], verdicts: Iterator[Verdict | None], span: Span
) -> Iterator[Heard | None]:
    for phrases in topics:
        own = filter(None, [next(verdicts) for _ in phrases])
        heard = [Heard(*span, v.probability, v.valence, v.arousal, v.tags, [span[0]]) for v in own]
        yield blended(heard) if heard else None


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
