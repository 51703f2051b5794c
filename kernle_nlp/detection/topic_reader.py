"""Whether a text speaks of a topic, and with what feeling.

A text is read once, and so is a topic. Only the network's last layers read the two together, a pair
at a time. So an answer depends on no other text or topic, and a further topic costs little.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.detection.classifier import Floats, sigmoid
from kernle_nlp.detection.fusion import chosen_tags, rounded
from kernle_nlp.detection.manifest import (
    MOST_TOPIC_TOKENS,
    TOPIC_STEPS,
    TOPICS_FILE,
    UPDATES_FILE,
    read_manifest,
)
from kernle_nlp.detection.onnx_classifier import ModelWords, loading_from, one_thread_session
from kernle_nlp.detection.update_reader import UpdateReader
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR, usable_cores
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.language import language_of
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED, passes_for_english
from kernle_nlp.text.passages import equal_length_batches, split_passages

A_CHANGE = "a change in my life"  # a topic that is taught under this very name

_BATCH_TOKENS = 256
_REMEMBERED_TOPICS = 1024
_REMEMBERED_TOKENS = 64_000  # about 100 MB

States = NDArray[np.float32]  # a row for each token


class Question(NamedTuple):
    text: str
    topics: Sequence[str]  # words, phrases, people or statements
    language: str | None = None  # of the text; by default it is identified


@dataclass(frozen=True, slots=True)
class Verdict:
    """On one text and one topic. The feeling means something only where the text speaks of it."""

    speaks: bool
    probability: float
    valence: float
    arousal: float
    tags: list[str]


class KeptStates:
    """Those of the first texts read. The latest would be no use: questions go through them all."""

    def __init__(self, room: int = _REMEMBERED_TOKENS) -> None:
        self._room, self._kept = room, dict[bytes, States]()

    def drop(self) -> None:
        self._room, self._kept = 0, {}

    def of(self, ids: NDArray[np.int64], read: Callable[[NDArray[np.int64]], States]) -> States:
        """Of some texts of one length."""
        states = [self._kept.get(row.tobytes()) for row in ids]
        new = [number for number, known in enumerate(states) if known is None]
        for number, own in zip(new, read(ids[new]) if new else (), strict=True):
            states[number] = own
            if self._room > 0:
                self._room -= len(own)
                self._kept[ids[number].tobytes()] = own.copy()
        return np.array(states)


class TopicNetwork:
    """One model folder's."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        manifest = read_manifest(folder)
        self.calibration, self._threads = manifest.calibration, threads or usable_cores()
        self._reads_english_only = manifest.languages == [ENGLISH]
        with loading_from(folder):
            self._words = ModelWords(folder, manifest)
            steps = [one_thread_session(folder / name) for name in TOPIC_STEPS]
        self._table, self._tokens, self._texts, self._topics = steps
        self._attended = [output.name for output in self._texts.get_outputs()]
        self._topic_states = lru_cache(_REMEMBERED_TOPICS)(self._states)
        self._kept, self._lent = KeptStates(room=0), WeakSet[KeptStates]()

    def remembering(self) -> "TopicNetwork":
        """Only the latest copy remembers, or a server would grow with every stack."""
        for earlier in list(self._lent):
            earlier.drop()
        network = copy(self)
        network._kept = KeptStates()
        self._lent.add(network._kept)
        return network

    def verdicts(self, questions: Sequence[Question]) -> list[list[Verdict]]:
        return [self._verdicts(outputs) for outputs in self.outputs(questions)]

    def outputs(self, questions: Sequence[Question]) -> list[Floats]:
        """A row for each topic of each question: its logit, valence, arousal, and tags' logits.

        Of a long text's passages, the one that speaks most surely of a topic answers for it.
        """
        passages = [
            (number, ids)
            for number, question in enumerate(questions)
            if question.topics
            for ids in self._passages(question)
        ]

        def read(batch: list[int]) -> list[Floats]:
            chosen = [passages[index] for index in batch]
            return self._read([ids for _, ids in chosen], [questions[n].topics for n, _ in chosen])

        batches = equal_length_batches([ids for _, ids in passages], _BATCH_TOKENS)
        by_question = [list[Floats]() for _ in questions]
        with ThreadPoolExecutor(self._threads) as pool:
            for batch, found in zip(batches, pool.map(read, batches), strict=True):
                for index, outputs in zip(batch, found, strict=True):
                    by_question[passages[index][0]].append(outputs)
        return [_surest(np.array(found)) if found else np.zeros((0, 0)) for found in by_question]

    def gist(self, text: str) -> NDArray[np.float32]:
        """The mean of its tokens' rows in the word table, which costs next to nothing."""
        ids = self._words.encode(clean(text) or "?")[1:-1] or [0]
        return np.asarray(self._table.run(None, {"input_ids": [ids]})[0][0].mean(axis=0))

    def _passages(self, question: Question) -> list[list[int]]:
        language = ENGLISH if self._reads_english_only else question.language or UNDETERMINED
        found = split_passages(clean(question.text), self._words, language)
        return [passage.ids for passage in found] or [self._words.encode("")]

    def _states(self, topic: str) -> States:
        words = clean(topic) or "?"  # a link alone is cleaned away
        ids = self._words.opening(words, MOST_TOPIC_TOKENS)
        return np.asarray(self._lower_states(np.array([ids], np.int64))[0])

    def _lower_states(self, ids: NDArray[np.int64]) -> States:
        return np.asarray(self._tokens.run(None, {"input_ids": ids})[0])

    def _read(self, texts: list[list[int]], topics: list[Sequence[str]]) -> list[Floats]:
        """The texts are of one length."""
        lower = {"lower": self._kept.of(np.array(texts, np.int64), self._lower_states)}
        memories = lower | dict(zip(self._attended, self._texts.run(None, lower), strict=True))
        counts = [len(own) for own in topics]
        owners = np.repeat(np.arange(len(texts)), counts)
        states = [self._topic_states(topic) for own in topics for topic in own]
        order, outputs = [], []
        for batch in equal_length_batches(states, _BATCH_TOKENS):
            given = {"topics": np.array([states[row] for row in batch]), "owners": owners[batch]}
            outputs.append(np.hstack(self._topics.run(None, given | memories)))
            order += batch
        return np.split(np.vstack(outputs)[np.argsort(order)].astype(float), np.cumsum(counts)[:-1])

    def _verdicts(self, outputs: Floats) -> list[Verdict]:
        if not len(outputs):
            return []
        scale, shift = self.calibration.mention_weights
        chances = sigmoid(outputs[:, 0] * scale + shift)
        rows = zip(
            (chances >= self.calibration.mention_threshold).tolist(),
            rounded(chances),
            rounded(outputs[:, 1].clip(-1, 1)),
            rounded(outputs[:, 2].clip(0, 1)),
            chosen_tags(sigmoid(outputs[:, 3:]), self.calibration.aspect_tag_threshold),
            strict=True,
        )
        return [Verdict(*row) for row in rows]


def _surest(outputs: Floats) -> Floats:
    """From [passages, topics, outputs] to [topics, outputs]."""
    return np.asarray(outputs[outputs[:, :, 0].argmax(axis=0), np.arange(outputs.shape[1])])


class TopicReader:
    """The network of `folder` reads everything, if it has one. Or else the shipped ones do.

    Nothing is loaded before the first question. One reader can be shared between threads.
    """

    def __init__(self, folder: Path | None = None, threads: int | None = None) -> None:
        own = folder if folder and (folder / TOPICS_FILE).exists() else None
        self._english, self._other = own or MODEL_DIR, own or MULTILINGUAL_DIR
        self._load: Callable[[Path], TopicNetwork] = partial(TopicNetwork, threads=threads)
        self._networks: dict[Path, TopicNetwork] = {}
        self._loading = threading.Lock()

    def remembering(self) -> "TopicReader":
        """With the same answers, for texts that will be asked more than once. Let it go after."""
        reader = copy(self)
        reader._networks, reader._loading = {}, threading.Lock()
        reader._load = lambda folder: self._network(folder).remembering()
        return reader

    @cached_property
    def id(self) -> str:
        """It changes whenever an answer might."""
        return "+".join(read_manifest(f).id for f in dict.fromkeys((self._english, self._other)))

    @cached_property
    def updates(self) -> UpdateReader:
        return UpdateReader(self._english if (self._english / UPDATES_FILE).exists() else MODEL_DIR)

    def read(self, questions: Sequence[Question]) -> list[list[Verdict]]:
        """A verdict for each topic of each question. Ask all of a text's topics at once."""
        asked = defaultdict(list)
        routes = []
        for text, topics, language in questions:
            language = language or language_of(clean(text))
            routes.append([self._folder_for(language, topic) for topic in topics])
            for folder in dict.fromkeys(routes[-1]):
                own = [t for t, route in zip(topics, routes[-1], strict=True) if route == folder]
                asked[folder].append(Question(text, own, language))
        answers = {
            folder: (v for found in self._network(folder).verdicts(some) for v in found)
            for folder, some in asked.items()
        }
        return [[next(answers[folder]) for folder in route] for route in routes]

    def gists(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Of some English texts or topics: vectors by which to guess what is worth asking."""
        return np.array(list(map(self._network(self._english).gist, texts)))

    def _folder_for(self, language: str, topic: str) -> Path:
        is_english = passes_for_english(language) and may_be_english(topic)
        return self._english if is_english else self._other

    def _network(self, folder: Path) -> TopicNetwork:
        with self._loading:
            if folder not in self._networks:
                self._networks[folder] = self._load(folder)
            return self._networks[folder]


@lru_cache(_REMEMBERED_TOPICS)
def may_be_english(topic: str) -> bool:
    return passes_for_english(language_of(clean(topic)))
