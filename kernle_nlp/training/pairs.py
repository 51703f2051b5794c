"""Get the most out of the rows that have topics, before the subjects' network learns from them."""

import random
import re
from dataclasses import replace

from kernle_nlp.training.readers.english import LEMOTIF_TOPICS
from kernle_nlp.training.rows import Corpora, Mark, Row, Topic, bracketed, unbracketed
from kernle_nlp.training.targets import NEUTRAL_BAND, whole_feeling

_UNSEEN = re.compile(rf"(?:(?:the|my|our) )?(?:{'|'.join(LEMOTIF_TOPICS)})", re.I)
_MOST_TERM_WORDS = 2
_STRAY_SHARE = 0.7
# Their topics are too likely to fit another row by chance.
_NO_STRAYS = {"mams", "cebab", "coded", "post-coded", "updates"}
_MOST_MISSES = 11


def prepared_pairs(corpora: Corpora) -> Corpora:
    feelings = {row.text: mark for row in corpora.rows if (mark := whole_feeling(row))}

    def prepared(row: Row) -> Row:
        seen = (topic for topic in row.topics if not _UNSEEN.fullmatch(topic.name))
        row = replace(row, topics=tuple(_felt(topic, feelings.get(row.text)) for topic in seen))
        return _with_terms_as_topics(row) if row.marks else with_topics_as_terms(row)

    rows = [
        prepared(row) if row.split == "train" and row.teaches_subjects else row
        for row in corpora.rows
    ]
    return replace(corpora, rows=rows)


def with_strays(rows: list[Row], rng: random.Random) -> list[Row]:
    """Most rows gain another row's topic: in use, most topics have nothing to do with a text."""
    names = [
        topic.name
        for row in rows
        if row.corpus not in _NO_STRAYS
        for topic in row.topics
        if topic.mark
    ]

    def with_stray(row: Row) -> Row:
        name = rng.choice(names)
        said = " ".join([row.text, *(topic.name for topic in row.topics)]).lower()
        if any(word[:5] in said for word in name.lower().split() if len(word) > 2):
            return row
        return replace(row, topics=(*row.topics, Topic(name)))

    return [
        with_stray(row) if names and row.topics and rng.random() < _STRAY_SHARE else row
        for row in rows
    ]


def with_fewer_misses(row: Row, rng: random.Random) -> Row:
    """A whole codebook would be slow to read, so each pass draws its own few."""
    misses = [topic for topic in row.topics if not topic.mark]
    if len(misses) <= _MOST_MISSES:
        return row
    spoken = (topic for topic in row.topics if topic.mark)
    return replace(row, topics=(*spoken, *rng.sample(misses, _MOST_MISSES)))


def _felt(topic: Topic, whole: Mark | None) -> Topic:
    """A topic shares the arousal and tags of a text whose valence is close to its own."""
    if topic.mark and whole and abs(topic.mark.valence - whole.valence) < NEUTRAL_BAND:
        return replace(topic, mark=replace(topic.mark, arousal=whole.arousal, tags=whole.tags))
    return topic


def _with_terms_as_topics(row: Row) -> Row:
    """Only our own aspects have tags, which topics could learn from little else."""
    text, spans = unbracketed(row.text)
    terms = [
        Topic(text[start:end], mark)
        for (start, end), mark in zip(spans, row.marks, strict=True)
        if mark.arousal is not None and not _UNSEEN.fullmatch(text[start:end])
    ]
    return replace(row, topics=(*row.topics, *terms))


def with_topics_as_terms(row: Row) -> Row:
    """A topic that stands in its text teaches aspects how strongly a thing is liked."""
    marked = [
        (found.span(), topic.mark)
        for topic in row.topics
        if topic.mark
        and topic.is_rated
        and topic.mark.is_graded
        and len(topic.name.split()) <= _MOST_TERM_WORDS
        and (found := re.search(rf"\b{re.escape(topic.name)}\b", row.text, re.I))
    ]
    text, marks = bracketed(row.text, marked)
    return replace(row, text=text, marks=marks)
