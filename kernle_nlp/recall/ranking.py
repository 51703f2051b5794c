"""A memory's score: its relevance to the topic, plus a weight times its fit to the mood."""

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.recall.catalogue import Catalogue, Mask, Places

MODES = ("congruent", "repair", "neutral")
MOOD_WEIGHT = 7.0

_NEIGHBOUR_SHARE = 0.3
# Mood reorders this many of the most relevant memories, and never brings in another.
_ON_TOPIC = 50
_NEAR_IN_MEANING = 0.35, 0.6
_MOOD_REACH = 0.45
_AROUSAL_SHARE = 0.5
_ENDED_WELL = 0.2

Scores = NDArray[np.float32]


def relevance(
    catalogue: Catalogue, allowed: Mask, cosines: Scores | None, bm25: Scores
) -> dict[str, Scores]:
    """Each part of relevance, for every memory: z-scores among the allowed ones, else 0."""
    meaning = np.zeros_like(bm25) if cosines is None else _z_scores(cosines, allowed)
    words = _z_scores(bm25, allowed)
    own = np.append(meaning + words, np.float32(0))  # the last place serves "no neighbour"
    before, after = catalogue.neighbours
    return {
        "meaning": meaning,
        "words": words,
        "neighbours": _NEIGHBOUR_SHARE * (own[before] + own[after]),
    }


def _z_scores(values: Scores, allowed: Mask) -> Scores:
    among = values[allowed]
    spread = among.std()
    return np.asarray((values - among.mean()) * allowed / spread if spread > 1e-6 else values * 0)


def shortlist(total: Scores, candidates: Places, limit: int) -> tuple[Places, float]:
    """The most relevant places, and the unit of their relevance.

    Relevance spreads out as a stack grows. In units of its own spread near the top, one weight of
    mood suits ten memories and a million.
    """
    places = best(total[candidates], candidates, max(limit, _ON_TOPIC))
    return places, max(float(total[places[:_ON_TOPIC]].std()), 0.5)


def on_topic(places: Places, cosines: Scores | None, bm25: Scores) -> Scores:
    """How far mood may lift each of a shortlist, from 0 to 1.

    In a small stack even the first fifty are mostly about something else. A memory is on the
    topic if it shares a word with the query, or comes near the best one in meaning.
    """
    share = (bm25[places] > 0).astype(np.float32)
    if cosines is not None:
        nearness = cosines[places] / max(float(cosines[places].max()), 1e-6)
        share = np.maximum(share, np.interp(nearness, _NEAR_IN_MEANING, (0, 1)), dtype=np.float32)
    share[_ON_TOPIC:] = 0
    return share


def best(scores: Scores, places: Places, count: int) -> Places:
    """The places with the highest scores, in order; of equals, the later."""
    if len(scores) > count > 0:
        kept = scores >= np.partition(scores, -count)[-count]
        scores, places = scores[kept], places[kept]
    return places[np.lexsort((-places, -scores))[:count]]


def mood_fit(catalogue: Catalogue, places: Places, mood: tuple[float, float], mode: str) -> Scores:
    """From 0 to 1."""
    valence, arousal = (values[places] for values in catalogue.feelings)
    if mode == "congruent":
        distance = (valence - mood[0]) ** 2 + _AROUSAL_SHARE * (arousal - mood[1]) ** 2
        return np.asarray(np.exp(-distance / (2 * _MOOD_REACH**2)))
    # Better than a low mood is not enough: to repair it, a memory should be pleasant.
    better = (1 + np.tanh(3 * (valence - np.clip(mood[0], 0.15, 0.6)))) / 2
    return np.asarray(
        (1 - _ENDED_WELL) * better + _ENDED_WELL * catalogue.succeeded[places], np.float32
    )
