"""What the models have read of some entries. Nothing is read before it is needed, or twice."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.analysis.topics import shortlist
from kernle_nlp.analysis.topics.hearing import Ask, Heard, Phrases, blended, hear
from kernle_nlp.analysis.topics.passages import Passage, passages
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.progress import Progress
from kernle_nlp.detection.detector import Detector, shared_detector
from kernle_nlp.detection.pipeline import Pipeline, prepare
from kernle_nlp.detection.topic_reader import may_be_english
from kernle_nlp.embedding import Embedder, Floats, multilingual_embedder, rounded, unit
from kernle_nlp.text.language_codes import passes_for_english
from kernle_nlp.text.sentences import Span
from kernle_nlp.text.words import content_words, lowered, words_in_order

Place = tuple[int, int]  # an entry's number, and that of one of its passages or statements

_VERSION = 3  # raise it when the same models would give a stack something else to keep
_AT_ONCE = 512  # entries or passages; an interrupted run loses no more
_SAMPLE_CHARACTERS, _SAMPLE_ENTRIES, _FEWEST_SAMPLED = 200_000, 1500, 100
_TOPICS_KEPT = 128  # for each entry: the latest

_Item = TypeVar("_Item")


class Shelf(Protocol):
    """Where a stack keeps bytes for each entry's number. What another `maker` left is not found."""

    def load(self, kind: str, maker: str) -> dict[int, bytes]: ...

    def keep(self, kind: str, maker: str, data: Mapping[int, bytes]) -> None: ...


class Reading:
    def __init__(
        self,
        entries: Sequence[Entry],
        detector: Detector,
        progress: Progress,
        shelf: Shelf | None = None,
    ) -> None:
        self.entries, self.reader = entries, detector.topic_reader.remembering()
        self._detector, self._progress, self._shelf = detector, progress, shelf
        self._passages: dict[int, list[Passage]] = {}
        self._kept: dict[str, dict[int, bytes]] = {}
        self._heard: dict[Phrases, dict[int, Heard]] = {}
        self._asked: dict[Phrases, NDArray[np.bool_]] = {}

    @property
    def embedder(self) -> Embedder:
        """Always the shipped one, so that an answer is the same with and without a network."""
        return multilingual_embedder()

    def passages(self, number: int) -> list[Passage]:
        if number not in self._passages:
            entry = self.entries[number]
            self._passages[number] = passages(entry.text, entry.language)
        return self._passages[number]

    def statements(self, number: int) -> list[Span]:
        return [span for passage in self.passages(number) for span in passage]

    def sample(self, numbers: Iterable[int]) -> list[int]:
        """Chosen and ordered by their words, so that the entries' order makes no difference."""
        ranked = sorted(numbers, key=lambda n: zlib.crc32(_bytes(self.entries[n].text)))
        sizes = np.cumsum([len(self.entries[n].text) for n in ranked[:_SAMPLE_ENTRIES]])
        return ranked[: max(_FEWEST_SAMPLED, int((sizes <= _SAMPLE_CHARACTERS).sum()))]

    def toward(self, topics: Sequence[Phrases], numbers: Iterable[int]) -> list[dict[int, Heard]]:
        """For each topic, the feeling of each of those entries that speaks of it."""
        wanted, missing = np.fromiter(numbers, np.intp), defaultdict[int, list[Phrases]](list)
        for topic in dict.fromkeys(topics):
            if topic not in self._asked:
                self._recall(topic)
            for number in wanted[~self._asked[topic][wanted]].tolist():
                missing[number].append(topic)
        if self._shelf and len(missing) >= shortlist.FEWEST:
            self._hear_likely(missing)
        for some in self._batches("Reading", [number for number in missing if missing[number]]):
            asked = {place: missing[place[0]] for place in self._places(some)}
            self._note({number: missing[number] for number in some}, self._answers(asked))
        own = wanted.tolist()
        return [
            {n: heard[n] for n in own if n in heard}
            for heard in map(self._heard.__getitem__, topics)
        ]

    def ask(
        self, topics: Mapping[Place, Sequence[Phrases]], label: str, is_known: bool = False
    ) -> Iterator[tuple[Place, list[Heard | None]]]:
        """About statements. It is not kept: the topics are entries' words, which may be erased."""
        for some in self._batches(label, list(topics)):
            asks = [self._ask(n, [self.statements(n)[s]], topics[n, s]) for n, s in some]
            asks = [ask._replace(is_known=is_known) for ask in asks]
            yield from zip(some, hear(self.reader, asks), strict=True)

    def things(self, numbers: Sequence[int]) -> list[list[Span]]:
        """What each entry has feelings about."""
        detector = self._detector if self._detector.has_aspects else shared_detector()

        def read(some: list[int]) -> Iterator[bytes]:
            texts = (prepare(self.entries[n].text, self.entries[n].language) for n in some)
            for tokens in detector.read(Pipeline.start_tokens, texts):
                yield _json(list(tokens.term_spans()))

        kept = self._made("things", " ".join(detector.model_ids), "Finding topics", numbers, read)
        return [[(start, end) for start, end in json.loads(data)] for data in kept]

    def valences(self, languages: Mapping[str, str | None]) -> list[float]:
        """Of some texts, each given with its language."""
        found = list[float]()
        for some in self._batches("Detecting", list(languages)):
            texts = (prepare(text, languages[text]) for text in some)
            found += (each.valence for each in self._detector.read(Pipeline.start_emotions, texts))
        return found

    def similarities(self, numbers: Sequence[int], others: Floats) -> tuple[list[Place], Floats]:
        """The entries' statements; and for each other vector, its cosine with each of those."""
        embedder = self.embedder

        def embed(some: list[int]) -> Iterator[bytes]:
            said = [[self.entries[n].text[slice(*s)] for s in self.statements(n)] for n in some]
            row_of = {words: 0 for own in said for words in own}
            row_of = {words: row for row, words in enumerate(row_of)}
            _, rows = rounded(embedder.embed_whole(list(row_of)))
            return (rows[[row_of[words] for words in own]].tobytes() for own in said)

        kept = self._made("vectors", embedder.id, "Indexing", numbers, embed)
        rows = np.frombuffer(b"".join(kept), np.int8).reshape(-1, others.shape[1])
        places = [(n, place) for n in numbers for place in range(len(self.statements(n)))]
        return places, others @ unit(rows.astype(np.float32)).T

    def _hear_likely(self, missing: dict[int, list[Phrases]]) -> None:
        """Take from `missing` what a shortlist can answer."""
        english = [n for n in missing if passes_for_english(self.entries[n].language)]
        topics = dict.fromkeys(topic for number in english for topic in missing[number])
        phrases = [phrase for topic in topics for phrase in topic]
        if len(phrases) > shortlist.MOST_PHRASES or not all(map(may_be_english, phrases)):
            return
        if len(places := self._places(english)) < shortlist.FEWEST:
            return
        gists = self.reader.gists(list(map(self._words, places)))
        for topic in topics:
            rows = [row for row, (number, _) in enumerate(places) if topic in missing[number]]
            answers = self._likely_answers(topic, [places[row] for row in rows], gists[rows])
            asked = {number: [topic] for number in english if topic in missing[number]}
            self._note(asked, answers)
            for number in asked:
                missing[number].remove(topic)

    def _likely_answers(
        self, topic: Phrases, places: list[Place], gists: Floats
    ) -> dict[Place, list[Heard | None]]:
        answers: dict[Place, list[Heard | None]] = {}
        naming = [lowered(" ".join(content_words(phrase)) or phrase) for phrase in topic]
        texts = (lowered(self._words(place)) for place in places)
        certain = [row for row, text in enumerate(texts) if any(n in text for n in naming)]
        with self._progress("Reading", len(places)) as advance:

            def chances(rows: list[int]) -> list[float]:
                found = self._answers({places[row]: [topic] for row in rows})
                answers.update(found)
                advance(len(rows))
                return [heard.probability if heard else 0 for [heard] in found.values()]

            shortlist.ask_likely(gists, self.reader.gists(topic).mean(axis=0), certain, chances)
            advance(len(places) - len(answers))
        return answers

    def _places(self, numbers: Iterable[int]) -> list[Place]:
        return [(number, n) for number in numbers for n in range(len(self.passages(number)))]

    def _words(self, place: Place) -> str:
        statements = self.passages(place[0])[place[1]]
        return self.entries[place[0]].text[statements[0][0] : statements[-1][1]]

    def _answers(
        self, topics: Mapping[Place, Sequence[Phrases]]
    ) -> dict[Place, list[Heard | None]]:
        asks = [self._ask(n, self.passages(n)[p], own) for (n, p), own in topics.items()]
        return dict(zip(topics, hear(self.reader, asks), strict=True))

    def _ask(self, number: int, passage: Passage, topics: Sequence[Phrases]) -> Ask:
        return Ask(self.entries[number].text, self.entries[number].language, passage, topics)

    def _note(
        self, asked: Mapping[int, list[Phrases]], answers: Mapping[Place, list[Heard | None]]
    ) -> None:
        for number, places in groupby(sorted(answers), lambda place: place[0]):
            by_topic = zip(*(answers[place] for place in places), strict=True)
            for topic, found in zip(asked[number], by_topic, strict=True):
                if parts := [heard for heard in found if heard]:
                    self._heard[topic][number] = blended(parts)
        for number, topics in asked.items():
            for topic in topics:
                self._asked[topic][number] = True
        self._hear_labelled(asked)
        if self._shelf:
            kept, new = self._loaded("topics", self.reader.id), {}
            keys = {topic: _key(topic) for topic in self._asked}
            for number, topics in asked.items():
                lines = kept.get(number, b"").splitlines(keepends=True)
                for topic in topics:
                    heard = self._heard[topic].get(number)
                    lines.append(keys[topic] + (_json(heard) if heard else b"") + b"\n")
                new[number] = b"".join(lines[-_TOPICS_KEPT:])
            self._keep("topics", self.reader.id, new)

    def _hear_labelled(self, asked: Mapping[int, list[Phrases]]) -> None:
        """An entry speaks of what its writer tagged it with, in the passage that is likeliest."""
        owners, asks = [], []
        for number, topics in asked.items():
            labels = {tuple(words_in_order(label)) for label in self.entries[number].labels}
            for topic in topics if labels else ():
                is_label = any(tuple(words_in_order(phrase)) in labels for phrase in topic)
                if is_label and number not in self._heard[topic]:
                    own = [self._ask(number, passage, [topic]) for passage in self.passages(number)]
                    asks += [ask._replace(is_known=True) for ask in own]
                    owners += [(topic, number)] * len(own)
        for (topic, number), [heard] in zip(owners, hear(self.reader, asks), strict=True):
            earlier = self._heard[topic].get(number)
            if heard and not (earlier and earlier.probability >= heard.probability):
                self._heard[topic][number] = heard

    def _recall(self, topic: Phrases) -> None:
        """An entry has a line for each topic that it was asked: a key, and then any feeling."""
        key, asked, heard = _key(topic), np.zeros(len(self.entries), bool), {}
        for number, data in self._loaded("topics", self.reader.id).items():
            _, found, rest = data.partition(key)
            asked[number] = bool(found)
            if line := rest.partition(b"\n")[0]:
                heard[number] = Heard(*json.loads(line))
        self._asked[topic], self._heard[topic] = asked, heard

    def _made(
        self, kind: str, maker: str, label: str, numbers: Sequence[int],
        make: Callable[[list[int]], Iterable[bytes]],
    ) -> list[bytes]:  # fmt: skip
        kept = self._loaded(kind, maker)
        for some in self._batches(label, [number for number in numbers if number not in kept]):
            self._keep(kind, maker, dict(zip(some, make(some), strict=True)))
        return [kept[number] for number in numbers]

    def _loaded(self, kind: str, maker: str) -> dict[int, bytes]:
        if kind not in self._kept:
            self._kept[kind] = self._shelf.load(kind, f"{_VERSION} {maker}") if self._shelf else {}
        return self._kept[kind]

    def _keep(self, kind: str, maker: str, data: Mapping[int, bytes]) -> None:
        self._kept[kind].update(data)
        if self._shelf:
            self._shelf.keep(kind, f"{_VERSION} {maker}", data)

    def _batches(self, label: str, items: list[_Item]) -> Iterator[list[_Item]]:
        if not items:
            return
        rest = iter(items)
        with self._progress(label, len(items)) as advance:
            while some := list(islice(rest, _AT_ONCE)):
                yield some
                advance(len(some))


def _key(topic: Phrases) -> bytes:
    """A digest, so that a name stays in no other memory's row once its own are forgotten."""
    return b"#" + hashlib.blake2s(_bytes("\n".join(topic)), digest_size=5).hexdigest().encode()


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
