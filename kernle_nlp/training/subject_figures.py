"""How well a model finds aspects and tells a text's topics, and the feeling toward each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import f1_score, precision_recall_fscore_support

from kernle_nlp.detection.pipeline import Pipeline
from kernle_nlp.detection.token_feelings import TokenFeelings
from kernle_nlp.detection.topic_reader import Question, TopicNetwork, Verdict
from kernle_nlp.text.sentences import Span
from kernle_nlp.training.metrics import calibration_error, pearson
from kernle_nlp.training.pairs import with_topics_as_terms
from kernle_nlp.training.readers.english import LEMOTIF_TOPICS
from kernle_nlp.training.rows import Corpora, Mark, Row, Topic, unbracketed
from kernle_nlp.training.targets import NEUTRAL_BAND

_TITLES = {"mams": "MAMS", "newsmtsc": "NewsMTSC", "aspects": "Our aspects"}

_Judged = list[list[tuple[Topic, Verdict]]]  # of each topic of each text

_SETS = {"real": "Pairs, near topics", "codebook": "Pairs, codebook"}


@dataclass(frozen=True)
class Marked:
    tokens: TokenFeelings
    marks: list[tuple[Span, Mark]]

    def valences(self) -> list[tuple[float, float]]:
        """The given and the found valence toward each marked span."""
        toward = [(mark, self.tokens.toward(*span)) for span, mark in self.marks]
        return [(mark.valence, aspect.valence if aspect else 0.0) for mark, aspect in toward]


def polarity(valence: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.sign(valence) * (np.abs(valence) > NEUTRAL_BAND))


def read_marked(pipeline: Pipeline, rows: list[Row]) -> list[Marked]:
    plain = [unbracketed(row.text) for row in rows]
    feelings = pipeline.token_feelings([text for text, _ in plain], [row.language for row in rows])
    return [
        Marked(tokens, list(zip(spans, row.marks, strict=True)))
        for row, (_, spans), tokens in zip(rows, plain, feelings, strict=True)
    ]


def aspect_figures(pipeline: Pipeline, corpora: Corpora) -> dict[str, float]:
    figures = {}
    for corpus, title in _TITLES.items():
        rows = corpora.select(corpus, "test")
        if not (rows and pipeline.has_aspects):
            continue
        texts = read_marked(pipeline, rows)
        by_text = [text.valences() for text in texts]
        given, found = polarity([pair for pairs in by_text for pair in pairs]).T
        figures[f"{title} accuracy"] = float((given == found).mean())
        opposed = [
            first[0] * first[1] > 0 and second[0] * second[1] > 0
            for pairs in by_text
            for first, second in combinations(pairs, 2)
            if first[0] * second[0] < 0
        ]
        if opposed:
            figures[f"{title} opposed pairs"] = float(np.mean(opposed))
        if rows[0].marks_every_aspect:
            figures[f"{title} terms, F1"] = term_f1(texts, pipeline.calibration.term_threshold)
    if pipeline.has_aspects:
        figures["Aspects' strength, r"] = _strength_r(pipeline, corpora)
    return figures


def _strength_r(pipeline: Pipeline, corpora: Corpora) -> float:
    """How far valence follows the grade of a liked or disliked thing, with its sign set aside."""
    rows = [with_topics_as_terms(row) for row in corpora.select("pairs", "test")]
    pairs = [pair for text in read_marked(pipeline, rows) for pair in text.valences()]
    given, found = np.transpose([pair for pair in pairs if polarity(pair[0])])
    return pearson(found * np.sign(given), np.abs(given))


def term_f1(texts: list[Marked], threshold: float) -> float:
    """F1 over the words, for being part of an aspect."""
    both = either = 0
    for text in texts:
        calibration = replace(text.tokens.calibration, term_threshold=float(threshold))
        spans = list(replace(text.tokens, calibration=calibration).term_spans())
        found = _words_within(text.tokens.text, spans)
        given = _words_within(text.tokens.text, [span for span, _ in text.marks])
        both, either = both + len(found & given), either + len(found) + len(given)
    return 2 * both / max(either, 1)


def _words_within(text: str, spans: list[Span]) -> set[int]:
    return {
        word.start()
        for word in re.finditer(r"\w+", text)
        if any(start < word.end() and word.start() < end for start, end in spans)
    }


def questions(rows: Iterable[Row]) -> list[Question]:
    return [Question(row.text, [t.name for t in row.topics], row.language) for row in rows]


def topic_figures(network: TopicNetwork, corpora: Corpora, languages: bool) -> dict[str, float]:
    def judged(corpus: str) -> _Judged:
        rows = corpora.select(corpus, "test")
        found = zip(rows, network.verdicts(questions(rows)), strict=True)
        return [list(zip(row.topics, verdicts, strict=True)) for row, verdicts in found]

    figures: dict[str, SupportsFloat] = {}
    points = judged("points")
    every = written = judged("pairs") + points
    for corpus, title in _SETS.items():
        if texts := judged(corpus):
            precision, recall, *_ = precision_recall_fscore_support(
                *_answers(texts), average="binary", zero_division=0
            )
            figures |= {f"{title}, precision": precision, f"{title}, recall": recall}
            every = every + texts
    figures["Pairs, written, F1"] = _f1(written)
    # A statement's opposite is its text's first near miss.
    opposites = [next((v.speaks for t, v in text if not t.mark), False) for text in points]
    figures["Pairs, opposite matched"] = np.mean(opposites)
    pairs = [pair for text in every for pair in text]
    felt = [(verdict.valence, topic.mark.valence) for topic, verdict in pairs if topic.mark]
    figures["Pairs, valence, r"] = pearson(*np.transpose(felt))
    chances = np.array([verdict.probability for _, verdict in pairs])
    figures["Pairs, calibration error"] = calibration_error(chances, np.array(_answers(every)[0]))
    if languages:
        figures["Pairs, other languages, F1"] = _f1(judged("post-pairs"))
    figures["CEBaB mentions, F1"] = _f1(judged("cebab"))
    journals = judged("lemotif-topics")
    figures["Lemotif topics, macro-F1"] = np.mean(
        [_f1([[text[place]] for text in journals]) for place in range(len(LEMOTIF_TOPICS))]
    )
    return {measure: float(value) for measure, value in figures.items()}


def _answers(texts: _Judged) -> tuple[list[bool], list[bool]]:
    pairs = [pair for text in texts for pair in text]
    return [bool(topic.mark) for topic, _ in pairs], [verdict.speaks for _, verdict in pairs]


def _f1(texts: _Judged) -> float:
    return float(f1_score(*_answers(texts), zero_division=0))
