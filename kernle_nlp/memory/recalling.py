"""Recall: check what was asked, select the memories, and have them searched."""

from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from kernle_nlp.core import checks
from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.records import EXPERIENCES
from kernle_nlp.core.selection import Selection, select
from kernle_nlp.core.taxonomy import NEUTRAL
from kernle_nlp.memory.recall import ranking
from kernle_nlp.memory.recall.catalogue import KINDS
from kernle_nlp.memory.recall.hits import Hits
from kernle_nlp.memory.recall.search import MoodWish, Search
from kernle_nlp.memory.stack import Stack

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector

Mood = Sequence[float] | str | None
_Given = TypeVar("_Given")

# Words with less valence than the first have no say as a mood, and from the second on a full one.
_FLAT, _FELT = 0.15, 0.4


def recall(
    stack: Stack,
    chosen: Selection,
    query: str | None,
    mood: Mood,
    mode: str,
    limit: int,
    *,
    as_of: checks.When | None = None,
    feeling: str | None = None,
    weight: float | None = None,
    min_similarity: float | None = None,
    ids: list[str] | None = None,
) -> Hits:
    checks.choice("mode", mode, ranking.MODES)
    chosen, limit = chosen.among(KINDS), checks.count("limit", limit)
    mood, feeling = unless_blank(mood), unless_blank(feeling)
    query = None if unless_blank(query) is None else checks.text("the query", query)
    if min_similarity is not None:
        min_similarity = checks.number("the least similarity", min_similarity, -1)
    if mood is not None and feeling is not None:
        raise InvalidInput("both a mood and a feeling were given", "give one")
    given = feeling if mood is None else mood
    place = _place_of(stack, given)
    # To ask for repair, or for a weight, is to ask for mood to count.
    asked_for = place is not None or weight is not None or mode == "repair"
    if weight is None:
        weight = ranking.MOOD_WEIGHT if asked_for else ranking.TIE_WEIGHT
        if place and isinstance(given, str) and mode == "congruent":
            weight = float(np.interp(abs(place[0]), (_FLAT, _FELT), (ranking.TIE_WEIGHT, weight)))
    weight = checks.number("weight", weight, 0, 1000)
    then = None if as_of is None else checks.moment(as_of, end_of_day=True)[0]
    now, index = then or stack.now(), stack.index
    with index.current():
        catalogue, selected = index.catalogue, index.selected(chosen)
        known, standing = catalogue.of_kinds(KINDS), catalogue.facts["active"]
        if then:
            known = index.selected(happened := select(until=as_of).among(KINDS))
            standing = standing | index.replaced_after(happened, then)
        if ids is not None:
            selected &= index.with_ids(ids)
        allowed = selected & known & standing
        replaced = selected & known & ~standing & catalogue.of_kinds(EXPERIENCES)
        place = None if mode == "neutral" else place or catalogue.mood_at(now)
        by_its_mood = mode == "repair" or (place and (asked_for or query is None))
        left_out = int((allowed & catalogue.facts["unread"]).sum()) if by_its_mood else 0
        if mode == "repair":
            place = place or (NEUTRAL.valence, NEUTRAL.arousal)
            allowed &= ~catalogue.facts["unread"]  # no model could tell whether it is harmless
        if mode == "repair" or (place and query is None):  # an assistant is always pleasant
            allowed &= chosen.names_speaker | ~catalogue.replies
        wish = MoodWish(place, mode, weight) if place else None
        found = Search(stack, allowed, replaced, known, wish, limit)
        if not (limit and (allowed | replaced).any()):
            hits = []
        elif query is None:
            hits = found.by_mood()
        else:
            hits = found.by_topic(query, now.date(), min_similarity)
    return Hits(hits, place, left_out, found.by_meaning)


def unless_blank(given: _Given) -> _Given | None:
    content = given.strip() if isinstance(given, str) else given
    return None if isinstance(content, Sized) and not len(content) else given


def is_read(detector: "Detector", mood: str) -> bool:
    """A graph or a host passes on whatever its user typed, and must not end because of it."""
    return len(mood) <= MAX_TEXT_LENGTH and detector.detect(mood).understood


def _place_of(stack: Stack, mood: Mood) -> tuple[float, float] | None:
    if isinstance(mood, str):
        detected = stack.detector.detect(mood)
        if not detected.understood:
            raise InvalidInput(
                f"no model reads the feeling's language ({detected.language})",
                "give it in another, or as valence and arousal",
            )
        return detected.valence, detected.arousal
    if mood is None:
        return None
    if len(mood) != 2:
        raise InvalidInput(f"the mood has {len(mood)} numbers", "give (valence, arousal), or words")
    return checks.valence(mood[0]), checks.arousal(mood[1])
