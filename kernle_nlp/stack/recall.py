"""Recall: filter, then rank by topic and mood."""

import math
import re
from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from kernle_nlp import checks
from kernle_nlp.errors import InvalidInput, NotFound
from kernle_nlp.recall import ranking
from kernle_nlp.recall.catalogue import KINDS, Mask, Scope
from kernle_nlp.recall.hits import Hit, Hits, ScoreParts
from kernle_nlp.recall.index import Index, searched_text
from kernle_nlp.recall.ranking import Scores
from kernle_nlp.records import EXPERIENCES, Memory
from kernle_nlp.stack import working_state
from kernle_nlp.stack.browsing import Range, checked_range
from kernle_nlp.stack.stack import Stack
from kernle_nlp.store import memories
from kernle_nlp.store import search as sql
from kernle_nlp.taxonomy import NEUTRAL
from kernle_nlp.words import all_words, content_words, shared_words

Mood = Sequence[float] | str | None

# BM25 costs far more for each row than the vector scan does, so it scores a bounded number.
_MOST_WORD_MATCHES = 2500
_ALL_SCORED_UP_TO = 6000
_MOST_QUERY_WORDS = 64
_WORDS_IN_PASSAGE = 0.3
_PASSAGE_WITHOUT_EMBEDDER = re.compile(r".{1,600}$|.{200,600}[.!?]\s|.{1,600}\s|.{1,600}", re.S)


def scope(
    stack: Stack,
    kinds: list[str] | None = None,
    since: checks.When | None = None,
    until: checks.When | None = None,
    as_of: checks.When | None = None,
    tags: list[str] | None = None,
    valence: Range | None = None,
    arousal: Range | None = None,
    epoch: str | None = None,
) -> Scope:
    starts = [] if since is None else [checks.moment(since)[0]]
    ends = [] if until is None else [checks.moment(until, end_of_day=True)[0]]
    if starts and ends and starts > ends:
        raise InvalidInput(f"since ({since}) is after until ({until}); swap them")
    if epoch is not None:
        if not (found := working_state.epoch(stack, epoch)):
            raise NotFound(f"no epoch has the id {epoch!r}; see `kernle epoch list`")
        starts.append(found.started_at)
        ends += [found.ended_at - timedelta(microseconds=1)] if found.ended_at else []
    return Scope(
        tuple(checks.choice("kind", kind, KINDS) for kind in checks.texts("kinds", kinds)) or KINDS,
        max(starts, default=None),
        min(ends, default=None),
        None if as_of is None else checks.moment(as_of, end_of_day=True)[0],
        tuple(checks.texts("tags", tags)),
        checked_range("valence", valence),
        checked_range("arousal", arousal),
    )


def recall(
    stack: Stack,
    query: str | None,
    mood: Mood,
    mode: str,
    limit: int,
    within: Scope,
    weight: float | None = None,
    feeling: str | None = None,
) -> Hits:
    checks.choice("mode", mode, ranking.MODES)
    limit = checks.count("limit", limit)
    weight = ranking.MOOD_WEIGHT if weight is None else checks.number("weight", weight, 0, 1000)
    blank = query is None or (isinstance(query, str) and not query.strip())
    query = None if blank else checks.text("the query", query)
    if mood is not None and feeling is not None:
        raise InvalidInput("both a mood and a feeling were given; give one")
    place = _place_of(stack, feeling if mood is None else mood)
    index = stack.index
    with index.current(with_vectors=query is not None):
        allowed = index.catalogue.within(within)
        if mode == "neutral":
            place = None
        elif place is None:
            place = index.catalogue.mood_at(within.as_of or stack.now())
        if place is None and mode == "repair":
            place = NEUTRAL.valence, NEUTRAL.arousal
        if not (limit and allowed.any()):
            return Hits([], place)
        if query is None:
            return Hits(_by_mood(index, allowed, place, mode, limit), place)
        return Hits(_by_topic(stack, query, allowed, place, mode, weight, limit), place)


def search(stack: Stack, query: str, limit: int, min_score: float | None) -> list[Memory]:
    least = -math.inf if min_score is None else checks.number("min_score", min_score, -1)
    kinds = Scope(kinds=(*EXPERIENCES, "belief"))
    hits = recall(stack, checks.text("the query", query), None, "neutral", limit, kinds)
    return stored(stack, [hit for hit in hits if hit.similarity is None or hit.similarity >= least])


def stored(stack: Stack, hits: list[Hit]) -> list[Memory]:
    with stack.store.reading() as db:
        return [memory for hit in hits if (memory := memories.by_id(db, hit.id))]


def _place_of(stack: Stack, mood: Mood) -> tuple[float, float] | None:
    if isinstance(mood, str):
        detected = stack.detector.detect(mood)
        return detected.valence, detected.arousal
    if mood is None:
        return None
    if len(mood) != 2:
        raise InvalidInput("a mood is (valence, arousal), or words")
    return checks.valence(mood[0]), checks.arousal(mood[1])


def _by_mood(
    index: Index, allowed: Mask, mood: tuple[float, float] | None, mode: str, limit: int
) -> list[Hit]:
    """Without a mood either, the latest come first."""
    catalogue, candidates = index.catalogue, np.flatnonzero(allowed)
    fit = np.zeros(len(allowed), np.float32)
    if mood:
        fit[candidates] = ranking.mood_fit(catalogue, candidates, mood, mode)
        places = ranking.best(fit[candidates], candidates, limit)
    else:
        places = candidates[np.argsort(catalogue.at[candidates], kind="stable")[::-1][:limit]]
    return [
        _hit(memory, memory.account, {"mood": fit[place]})
        for place, memory in index.memories(places).items()
    ]


def _by_topic(
    stack: Stack,
    query: str,
    allowed: Mask,
    mood: tuple[float, float] | None,
    mode: str,
    weight: float,
    limit: int,
) -> list[Hit]:
    index, words = stack.index, (content_words(query) or all_words(query))[:_MOST_QUERY_WORDS]
    vector = index.embedder.embed_query(query) if index.embedder else None
    cosines = None if vector is None else index.similarities(vector)
    bm25 = word_scores(stack, words, allowed)
    candidates = np.flatnonzero(allowed if index.embedder else allowed & (bm25 > 0))
    if not len(candidates):
        return []
    parts = ranking.relevance(index.catalogue, allowed, cosines, bm25)
    total = parts["meaning"] + parts["words"] + parts["neighbours"]
    places, unit = ranking.shortlist(total, candidates, limit)
    lift = np.zeros(len(total), np.float32)
    if mood:
        fit = ranking.mood_fit(index.catalogue, places, mood, mode)
        lift[places] = weight * fit * ranking.on_topic(places, cosines, bm25)
    scores = (total[places] / unit + lift[places]).astype(np.float32)
    places = ranking.best(scores, places, limit)
    return [
        _hit(
            memory,
            _matching_passage(index, place, memory, vector, words),
            {name: part[place] / unit for name, part in parts.items()} | {"mood": lift[place]},
            None if cosines is None else round(float(cosines[place]), 4),
        )
        for place, memory in index.memories(places).items()
    ]


def word_scores(stack: Stack, words: list[str], allowed: Mask) -> Scores:
    """BM25 for every memory. If too many match, the commonest words are dropped first."""
    catalogue, among, most = stack.index.catalogue, None, _MOST_WORD_MATCHES
    sql.index_words(stack.store)
    with stack.store.reading() as db:
        if allowed.sum() <= _ALL_SCORED_UP_TO:
            among, most = catalogue.numbers[allowed].tolist(), _ALL_SCORED_UP_TO
        else:
            counts = {word: sql.frequency(db, word, _MOST_WORD_MATCHES + 1) for word in words}
            rarest = sorted(filter(counts.get, words), key=counts.__getitem__)
            fitting = np.cumsum([counts[word] for word in rarest]) <= _MOST_WORD_MATCHES
            words = rarest[: max(1, int(fitting.sum()))]
        bounds = catalogue.numbers[allowed][[0, -1]].tolist()
        rows = np.array(sql.word_scores(db, words, among, bounds, most)).reshape(-1, 2)
    places, known = catalogue.places(rows[:, 0].astype(np.int64))
    scores = np.zeros(len(allowed), np.float32)
    # FTS5 scores a word that half the memories have near 0; only the proportions matter here.
    scores[places] = rows[known, 1] / rows[:, 1].max(initial=1e-12)
    return scores


def _matching_passage(
    index: Index, place: int, memory: Memory, query: Scores | None, words: list[str]
) -> str:
    text = searched_text(memory)
    if index.embedder is None or query is None:
        passages = _PASSAGE_WITHOUT_EMBEDDER.findall(text)
        cosines = [0.0] * len(passages)
    else:
        cosines = (index.passage_vectors(place) @ query).tolist()
        passages = [p.text for p in index.embedder.passages(text)] if len(cosines) > 1 else [text]
    if len(passages) == 1:
        return memory.account
    scores = {
        passage: cosine + _WORDS_IN_PASSAGE * shared_words(words, passage)
        for passage, cosine in zip(passages, cosines, strict=False)
    }
    return str(max(scores, key=scores.__getitem__)).strip()


def _hit(
    memory: Memory, passage: str, parts: dict[str, np.float32], similarity: float | None = None
) -> Hit:
    rounded = {name: round(float(part), 4) + 0.0 for name, part in parts.items()}
    score = round(sum(map(float, parts.values())), 4)
    return Hit(
        memory.id,
        memory.kind,
        memory.account,
        passage,
        memory.at,
        memory.emotion,
        score,
        ScoreParts(**rounded),
        similarity,
    )
