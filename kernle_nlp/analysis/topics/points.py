"""Find the points that many entries make, each in the words of one of them.

Short clauses with a feeling are the candidates. Vectors only say which are worth trying, and on
which statements. Whether a statement makes a point is for the model to say.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from kernle_nlp.analysis.topics.hearing import Heard, Phrases, blended
from kernle_nlp.analysis.topics.naming import content_of
from kernle_nlp.analysis.topics.passages import clauses, word_count
from kernle_nlp.analysis.topics.reading import Place, Reading
from kernle_nlp.analysis.topics.records import side_of
from kernle_nlp.detection.topic_reader import Question, TopicReader
from kernle_nlp.embedding import Floats
from kernle_nlp.formats.codebook import Codebook
from kernle_nlp.text.words import stems

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection

# benchmarks/topic_fit.py measures these four. A statement is asked about a point from this cosine
# on. It makes the point if the cosine and the model's probability add up to the fit.
LEAST_SIMILARITY, LEAST_FIT = 0.3, 1.25
LEAST_PRAISE = 0.3  # a valence; the models read plain facts and "okay" as faintly pleasant
FAR_BETTER = 0.2  # a fit, so that the statement needs another point than the one it has
_FEWEST_WORDS, _MOST_WORDS = 2, 12
_MOST_CLAUSES, _TRIED_ON_EACH_SIDE, _NEAREST_TRIED = 1500, 50, 100
_ALWAYS_FOUND = 20  # so that a shorter list is the start of a longer one
_LEAST_SHARE, _TWO_WILL_DO_BELOW = 0.005, 50  # of the people or entries; a point needs three
_MOST_OVERLAP = 0.5
_ENTRIES_AT_ONCE = 2000
_FRAGMENT = re.compile(
    r"(?:which|who|that|because|when|if|as|with|especially|in|for|to|and|or|but|however|although"
    r"|so|not because|is|are|was|were)\b"
    r"|(?:he|she|his|her)\b|.*\b(?:him|her|them)\b"  # of somebody whom the reader doesn't know
    r"|(?:my|our|the) \w+$",
    re.I,
)
_NO_CLAUSE = re.compile(r"[\n(),،]|[，、].*[，、]|[?？]$")  # but an aside, a list or a question
# A verdict on what only its own entry names. "It stopped working" says more than that.
_VERDICT = re.compile(r"(?:it|they|this|these)(?:['’]s| (?:is|are|was|were|felt)|.* me)\b", re.I)
_BOTH = re.compile(r" (?:and|&|und|et) ")  # few who say one half say the other
_SEVERAL = re.compile(r"[,،，、&/]|\b(?:and|y|et|und|e|en|i|и)\b")


@dataclass(eq=False)
class Made:
    """A point, with the statements that were asked about it, and what those that make it say."""

    text: str
    language: str | None
    side: int
    vector: Floats
    things: dict[str, float]  # that it is about, with its own feeling toward each
    asked: set[Place] = field(default_factory=set)
    heard: dict[Place, Heard] = field(default_factory=dict)
    fits: dict[Place, float] = field(default_factory=dict)
    content: set[str] = field(default_factory=set)  # the stems of its words that others use for it

    def rivals(self, other: Made) -> bool:
        """Not if one only gives a reason for the other, as slow service does for bad service."""
        fewer, more = sorted((self.content, other.content), key=len)
        return self.side == other.side and not (len(fewer) == 1 and fewer < more)

    @property
    def by(self) -> dict[int, Heard]:
        """By entry."""
        found = defaultdict(list)
        for (number, _), heard in sorted(self.heard.items()):
            found[number].append(heard)
        return {number: blended(parts) for number, parts in found.items()}


def points_made(entries: Collection, limit: int) -> list[Made]:
    """The commonest first. They are chosen in a sample, and then counted in all the entries."""
    reading, writers = entries.origin.reading, entries.writers

    def voice(number: int) -> Hashable:
        return writers.person(entries.numbered[number]) if writers.unit == "people" else number

    def voices(point: Made) -> int:
        return len({voice(number) for number, _ in point.heard})

    sample, wanted = reading.sample(entries.numbered), max(limit, _ALWAYS_FOUND)
    candidates = _candidates(reading, sample, max(_TRIED_ON_EACH_SIDE, 2 * wanted))
    _match(reading, candidates, sample, _NEAREST_TRIED)
    for point in candidates:
        point.content = _shared_stems(reading, point)
    heads = len(set(map(voice, sample)))
    least = 2 if heads < _TWO_WILL_DO_BELOW else max(3, _LEAST_SHARE * heads)
    chosen = list(islice(_covering(reading.reader, candidates, voice, least), wanted))
    numbers = list(entries.numbered)
    for first in range(0, len(numbers), _ENTRIES_AT_ONCE):
        _match(reading, chosen, numbers[first : first + _ENTRIES_AT_ONCE])
    _drop_opposites(reading, chosen)
    chosen = _without_twins(sorted(chosen, key=lambda each: -voices(each)))
    _share_out(reading, chosen)
    chosen.sort(key=lambda each: (-voices(each), -len(each.by), each.text))
    return [each for each in chosen if voices(each) >= least][:limit]


def _covering(
    reader: TopicReader, candidates: list[Made], voice: Callable[[int], Hashable], least: float
) -> Iterator[Made]:
    """One by one, the point that best fits the most people whom the earlier ones left."""
    chosen, reached = list[Made](), dict[tuple[int, Place], float]()
    while True:
        gains = {}
        for point in candidates:
            new = {
                place: fit
                for place, fit in point.fits.items()
                if fit >= reached.get((point.side, place), 0) + FAR_BETTER
            }
            by_voice = {voice(number): fit - 1 for (number, _), fit in new.items()}
            taken = {p for other in chosen if other.rivals(point) for p in other.fits}
            repeated = (point.fits.keys() - new.keys()) & taken
            if len(by_voice) >= least and len(repeated) <= _MOST_OVERLAP * len(point.fits):
                gains[point] = sum(by_voice.values())
        if not gains:
            return
        best = max(gains, key=gains.__getitem__)
        candidates = [point for point in gains if point is not best]
        if not _repeats(reader, best, chosen):
            chosen.append(best)
            for place, fit in best.fits.items():
                reached[best.side, place] = max(fit, reached.get((best.side, place), 0))
            yield best


def topics_over(points: Sequence[Made], topics: Codebook, reader: TopicReader) -> list[str | None]:
    """For each point, the topic that its own words most surely speak of."""
    phrases = {phrase: name for name, own in topics.items() for phrase in own}
    found = []
    for verdicts in reader.read([Question(p.text, [*phrases], p.language) for p in points]):
        speaking = [(n, v) for n, v in zip(phrases.values(), verdicts, strict=True) if v.speaks]
        found.append(max(speaking, key=lambda pair: pair[1].probability)[0] if speaking else None)
    return found


def _candidates(reading: Reading, numbers: list[int], most: int) -> list[Made]:
    """On each side, clauses that between them lie near as many of the others as they can."""
    said: dict[str, str | None] = {}
    about = {}
    for words, language, things in _clauses(reading, numbers):
        if len(said) == _MOST_CLAUSES:
            break
        if words not in said:
            said[words], about[words] = language, things
    valences, found = dict(zip(said, reading.valences(said), strict=True)), []
    for side in (-1, 1):
        own = [words for words in said if _side(valences[words]) == side]
        vectors = reading.embedder.embed_whole(own)
        found += [(own[row], side, vectors[row]) for row in _central(vectors, most)]
    # Both models must agree on a point's side, or it could gather its opposite.
    verdicts = reading.reader.read([Question(w, [w, *about[w]], said[w]) for w, *_ in found])
    points = []
    for (words, side, vector), (whole, *others) in zip(found, verdicts, strict=True):
        felt = {thing: v.valence for thing, v in zip(about[words], others, strict=True) if v.speaks}
        if _side(whole.valence) == side:
            points.append(Made(words, said[words], side, vector, felt))
    return points


def _clauses(reading: Reading, numbers: list[int]) -> Iterator[tuple[str, str | None, list[str]]]:
    """Those that could stand for a point, each with its language and the things that it names."""
    entries = [reading.entries[number] for number in numbers]
    uses = Counter(word for entry in entries for word in content_of(entry.text, entry.language))
    is_shouted = 2 * sum(entry.text.isupper() for entry in entries) > len(entries)
    for number, things in zip(numbers, reading.things(numbers), strict=True):
        text, language = reading.entries[number].text, reading.entries[number].language
        for statement in reading.statements(number):
            for span in clauses(text, statement):
                words = text[slice(*span)].rstrip(" .!。！")
                named = [thing for thing in things if span[0] <= thing[0] < span[1]]
                is_one = not (named[1:] and _SEVERAL.search(text, named[0][1], named[-1][0]))
                is_usual = is_shouted or not words.isupper()
                leans = _VERDICT.match(words) and any(end <= span[0] for _, end in things)
                if is_one and is_usual and not leans and _can_stand_alone(words, language, uses):
                    names = (text[slice(*thing)] for thing in named)
                    yield words, language, [name for name in names if content_of(name, language)]


def _can_stand_alone(words: str, language: str | None, uses: Counter[str]) -> bool:
    """It must be about something. A lone word that nobody else uses is mostly a verdict."""
    content = content_of(words, language)
    return (
        _FEWEST_WORDS <= word_count(words) <= _MOST_WORDS
        and not (_FRAGMENT.match(words) or _NO_CLAUSE.search(words) or _BOTH.search(words))
        and (len(content) > 1 or any(uses[word] > 1 for word in content))
    )


def _central(vectors: Floats, most: int) -> Iterator[int]:
    """One by one, the row that most raises the others' nearness to their nearest chosen row."""
    nearness = (vectors @ vectors.T - LEAST_SIMILARITY).clip(min=0)
    reached = np.zeros(len(vectors), np.float32)
    for _ in range(min(most, len(vectors))):
        gains = (nearness - reached).clip(min=0).sum(axis=1)
        yield (best := int(gains.argmax()))
        reached = np.maximum(reached, nearness[best])
        nearness[best] = 0


def _match(
    reading: Reading, points: Sequence[Made], numbers: Sequence[int], nearest: int | None = None
) -> None:
    """A statement makes a point only if it also feels the same way: so none counts its opposite."""
    if not points:
        return
    places, similarities = reading.similarities(numbers, np.array([p.vector for p in points]))
    asking, cosines = defaultdict[Place, list[Made]](list), {}
    for point, own in zip(points, similarities, strict=True):
        rows = np.argsort(-own, kind="stable")[:nearest]
        for row in rows[own[rows] >= LEAST_SIMILARITY].tolist():
            if places[row] not in point.asked:
                asking[places[row]].append(point)
                cosines[point, places[row]] = round(float(own[row]), 3)
    topics: dict[Place, list[Phrases]] = {p: [(m.text,) for m in own] for p, own in asking.items()}
    fitting = defaultdict[Place, list[Made]](list)
    for place, answers in reading.ask(topics, "Counting points", is_known=True):
        for point, heard in zip(asking[place], answers, strict=True):
            if nearest:
                point.asked.add(place)
            fit = cosines[point, place] + (heard.probability if heard else 0)
            if heard and fit >= LEAST_FIT and side_of(heard.valence) == point.side:
                point.heard[place], point.fits[place] = heard, fit
                fitting[place].append(point)
    _check_things(reading, fitting)


def _check_things(reading: Reading, fitting: Mapping[Place, list[Made]]) -> None:
    """A statement must also speak of the point's things, and feel much as it does about them.

    Fun with a son is worded much as fun with a wife is, and a point's own words colour the feeling
    that the model reads toward it. So the feeling toward its things stands in for that.
    """
    things = {
        place: [(thing,) for thing in dict.fromkeys(t for point in points for t in point.things)]
        for place, points in fitting.items()
    }
    for place, answers in reading.ask({p: t for p, t in things.items() if t}, "Checking points"):
        felt = {thing: h for (thing,), h in zip(things[place], answers, strict=True) if h}
        for point in (point for point in fitting[place] if point.things):
            if all(
                thing in felt and _feels_alike(felt[thing].valence, own, point.side)
                for thing, own in point.things.items()
            ):
                toward = blended([felt[thing] for thing in point.things])
                if side_of(toward.valence) == point.side:
                    point.heard[place] = toward._replace(probability=point.heard[place].probability)
            else:
                del point.heard[place], point.fits[place]


def _feels_alike(valence: float, own: float, side: int) -> bool:
    """On the point's side; or, toward a thing that the point only names, not on the other."""
    return _side(valence) == side if _side(own) == side else side_of(valence) != -side


def _side(valence: float) -> int:
    return 0 if 0 < valence < LEAST_PRAISE else side_of(valence)


def _drop_opposites(reading: Reading, points: Sequence[Made]) -> None:
    """The detector has a veto, where it reads every clause of a statement as clearly opposite."""
    said, languages = {}, dict[str, str | None]()
    for place, heard in {p: h for point in points for p, h in point.heard.items()}.items():
        entry = reading.entries[place[0]]
        said[place] = [entry.text[slice(*span)] for span in clauses(entry.text, heard[:2])]
        languages |= dict.fromkeys(said[place], entry.language)
    valences = dict(zip(languages, reading.valences(languages), strict=True))
    for point in points:
        for place in list(point.heard):
            if all(point.side * valences[words] <= -LEAST_PRAISE for words in said[place]):
                del point.heard[place], point.fits[place]


def _shared_stems(reading: Reading, point: Made) -> set[str]:
    said = [reading.entries[n].text[h.start : h.end] for (n, _), h in point.heard.items()]
    own, *others = (_stems(words, point.language) for words in (point.text, *said))
    return {stem for stem in own if sum(stem in other for other in others) > 1}


def _stems(words: str, language: str | None) -> set[str]:
    return set(stems(content_of(words, language), language))


def _repeats(reader: TopicReader, point: Made, chosen: list[Made]) -> bool:
    """Whether it and an earlier point make each other. If their words agree, one way will do."""
    alike = [each for each in chosen if each.side == point.side]
    questions = [Question(each.text, [point.text], each.language) for each in alike]
    *back, forth = reader.read(
        [*questions, Question(point.text, [each.text for each in alike], point.language)]
    )
    own = _stems(point.text, point.language)
    for each, [one], other in zip(alike, back, forth, strict=True):
        enough = any if own == _stems(each.text, each.language) else all
        if enough([one.speaks, other.speaks]):
            return True
    return False


def _without_twins(commonest_first: list[Made]) -> list[Made]:
    """Two large points may only show that they are one once they are counted in full."""
    kept = list[Made]()
    for point in commonest_first:
        others = (other.heard.keys() for other in kept if other.rivals(point))
        if all(len(point.heard.keys() & own) <= _MOST_OVERLAP * len(own) for own in others):
            kept.append(point)
    return kept


def _share_out(reading: Reading, points: Sequence[Made]) -> None:
    """A statement counts for the point that fits it best, and for others only on other things."""
    making = defaultdict[Place, list[Made]](list)
    for point in points:
        for place in point.fits:
            making[place].append(point)
    for place, own in making.items():
        heard = own[0].heard[place]
        says_several = _SEVERAL.search(reading.entries[place[0]].text, heard.start, heard.end)
        best, *others = sorted(own, key=lambda point: -point.fits[place])
        named = set(best.content)
        for point in others:
            if not says_several or named & point.content:
                del point.heard[place]
            named |= point.content
