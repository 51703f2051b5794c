"""How well each memory matches a query, by meaning and by words."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from kernle_nlp import embedding
from kernle_nlp.core.records import Memory, searched_text
from kernle_nlp.embedding import Embedder, Floats, unit
from kernle_nlp.memory.recall.catalogue import Mask, Numbers, is_foreign, language_of_query
from kernle_nlp.memory.recall.index import Index, Vectors
from kernle_nlp.memory.recall.question import Question
from kernle_nlp.memory.recall.ranking import Scores
from kernle_nlp.resources import usable_cores
from kernle_nlp.store import word_index
from kernle_nlp.text.passages import split_passages
from kernle_nlp.text.words import shared_words

# BM25 costs far more for each row than the vector scan does, so it scores a bounded number.
_MOST_WORD_MATCHES = 2500
_ALL_SCORED_UP_TO = 6000
# A query in another language doesn't make a larger English stack be embedded all over again.
_MOST_EMBEDDED_FOR_A_QUERY, _MOST_EMBEDDED_IN_DOUBT = 10_000, 500
_WORDS_IN_PASSAGE = 0.3
_WITH_NAMES = 0.3


class _ByCharacters:
    """Measures passages where there is no embedder to count their tokens."""

    max_tokens = 600

    def encode(self, text: str) -> list[int]:
        return [0] * len(text)


@dataclass(frozen=True)
class Meanings:
    """The embedder that reads a stack, with its vectors."""

    embedder: Embedder
    vectors: Vectors
    # An English stack's few memories in other languages are also read by the multilingual model.
    others: tuple["Meanings", Mask] | None = None

    def cosines(
        self, query: str, vector: Floats | None = None, helpers: Executor | None = None
    ) -> Scores:
        """For each memory. `vector` is the query's, if that has been made already."""
        cosines = self.vectors.cosines(
            self.embedder.embed_query(query) if vector is None else vector, helpers
        )
        if self.others:
            meanings, foreign = self.others
            np.maximum(cosines, meanings.cosines(query, None, helpers), out=cosines, where=foreign)
        return cosines

    def around(self, number: int) -> Scores:
        """Each memory's cosine to this one."""
        return self.vectors.cosines(self.whole(np.array([number]))[0])

    def whole(self, numbers: Numbers) -> Floats:
        """A unit vector for each: the mean of its passages'."""
        rows = np.zeros((len(numbers), self.embedder.width), np.float32)
        for row, number in zip(rows, numbers.tolist(), strict=True):
            if len(passages := self.vectors.passages(number)):
                row += passages.sum(axis=0)
        return unit(rows)


@dataclass(frozen=True)
class Closeness:
    meanings: Meanings
    query: Floats
    cosines: Scores  # to the query with its names or without, whichever is closer
    to_topic: Scores  # what is ranked by: mostly the cosine to the query without its names


def matches(
    index: Index, allowed: Mask, question: Question, folder: embedding.Folder | None
) -> tuple[Closeness | None, Scores]:
    """Another thread embeds the query while this one does what needs the store. Both then scan."""
    embedder = embedder_of(index, folder, crosses_languages(index, question.text, question.words))
    if embedder is None:
        return None, word_scores(index, question.words, allowed)
    # In a conversation, a name pulls the vector toward every turn that greets that person.
    drops_names = question.unnamed != question.text and index.catalogue.spoken_share >= 0.5
    with ThreadPoolExecutor(max(usable_cores() - 1, 1)) as helpers:
        embedded = helpers.submit(embedder.embed_query, question.text)
        meanings = meanings_for(index, allowed, embedder, folder)
        bm25 = word_scores(index, question.words, allowed)
        _ = index.catalogue.neighbours  # made now, while there is time to spare
        vector = embedded.result()
        cosines = meanings.cosines(question.text, vector, helpers)
        if not drops_names:
            return Closeness(meanings, vector, cosines, cosines), bm25
        unnamed = meanings.cosines(question.unnamed, None, helpers)
    to_topic = unnamed + _WITH_NAMES * cosines
    return Closeness(meanings, vector, np.maximum(cosines, unnamed), to_topic), bm25


def shown(cosines: Scores) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
    """As a hit gives them, so that a hit's own similarity is a minimum that keeps it."""
    return cosines.astype(np.float64).round(4)


def embedder_of(
    index: Index, folder: embedding.Folder | None, foreign_query: bool = False
) -> Embedder | None:
    return embedding.embedder_by_share(
        1 if foreign_query else index.catalogue.foreign_share, folder
    )


def meanings_for(
    index: Index, allowed: Mask, embedder: Embedder, folder: embedding.Folder | None
) -> Meanings:
    others, foreign = None, allowed & index.catalogue.facts["foreign"]
    if foreign.any() and (second := embedding.embedder_by_share(1, folder)) and second != embedder:
        others = Meanings(second, index.vectors(second, foreign)), foreign
    return Meanings(embedder, index.vectors(embedder, allowed), others)


def crosses_languages(index: Index, query: str, words: list[str]) -> bool:
    """Whether the query is in another language than an English stack's.

    A few words are easily misjudged, so a query that the stack has half the words of is not.
    """
    catalogue = index.catalogue
    doubtful = query.isascii() and len(query.split()) < 3
    most = _MOST_EMBEDDED_IN_DOUBT if doubtful else _MOST_EMBEDDED_FOR_A_QUERY
    if catalogue.count > most or catalogue.foreign_share == 1:
        return False
    with index.store.reading() as db:
        known = sum(word_index.frequency(db, word, 1) for word in words)
    return 2 * known < len(words) and is_foreign(query, language_of_query(query))


def word_scores(index: Index, words: list[str], allowed: Mask) -> Scores:
    """BM25 for every memory. If too many match, the commonest words are dropped first."""
    numbers, among, most = np.flatnonzero(allowed), None, _MOST_WORD_MATCHES
    with index.store.reading() as db:
        if len(numbers) <= _ALL_SCORED_UP_TO:
            among, most = numbers.tolist(), _ALL_SCORED_UP_TO
        else:
            counts = {
                word: word_index.frequency(db, word, _MOST_WORD_MATCHES + 1) for word in words
            }
            rarest = sorted(filter(counts.get, words), key=counts.__getitem__)
            fitting = np.cumsum([counts[word] for word in rarest]) <= _MOST_WORD_MATCHES
            words = rarest[: max(1, int(fitting.sum()))]
        found = word_index.scores(db, words, among, numbers[[0, -1]].tolist(), most)
    scores = np.zeros(len(allowed), np.float32)
    scores[list(found)] = list(found.values())
    return np.asarray(scores * allowed)


def passage_of(number: int, memory: Memory, words: list[str], close: Closeness | None) -> str:
    """The part of a long memory that matches the query best, or all of a short one."""
    text = searched_text(memory)
    if close is None:
        passages = [each.text for each in split_passages(" ".join(text.split()), _ByCharacters())]
        cosines = [0.0] * len(passages)
    else:
        embedder, vectors = close.meanings.embedder, close.meanings.vectors
        cosines = [float(each @ close.query) for each in vectors.passages(number)]
        passages = [p.text for p in embedder.passages(text)] if len(cosines) > 1 else [text]
    if len(passages) == 1:
        return memory.account
    language = memory.emotion.language
    scores = {
        passage: cosine + _WORDS_IN_PASSAGE * _share_in(words, word_index.folded(passage), language)
        for passage, cosine in zip(passages, cosines, strict=False)
    }
    return str(max(scores, key=scores.__getitem__)).strip()


def _share_in(words: list[str], text: str, language: str | None) -> float:
    unspaced = sum(word in text for word in words if word_index.JOINED_RUN.match(word))
    return max(shared_words(words, text, language), unspaced / max(1, len(words)))
