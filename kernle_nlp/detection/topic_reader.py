"""Whether a text speaks of a topic, and with what feeling.

A text is read once, and so is a topic. Only the network's last layers read the two together, a pair
at a time. So an answer depends on no other text or topic, and a further topic costs little.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernle_nlp.detection.classifier import Floats, sigmoid
from kernle_nlp.detection.fusion import chosen_tags, rounded
from kernle_nlp.detection.manifest import (
    ASPECTS_FILE,
    MOST_TOPIC_TOKENS,
    TOPICS_FILE,
    read_manifest,
)
from kernle_nlp.detection.onnx_classifier import ModelWords, loading_from, one_thread_session
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR, usable_cores
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.language import language_of
from kernle_nlp.text.language_codes import ENGLISH, UNDETERMINED
from kernle_nlp.text.passages import equal_length_batches, split_passages

_BATCH_TOKENS = 256
_REMEMBERED_TOPICS = 1024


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


class TopicNetwork:
    """One model folder's."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        manifest = read_manifest(folder)
        self.calibration, self._threads = manifest.calibration, threads or usable_cores()
        self._reads_english_only = manifest.languages == [ENGLISH]
        with loading_from(folder):
            self._words = ModelWords(folder, manifest)
            self._texts = one_thread_session(folder / ASPECTS_FILE)
            self._topics = one_thread_session(folder / TOPICS_FILE)
        self._memories = [given.name for given in self._topics.get_inputs()[2:]]
        self._topic_states = lru_cache(_REMEMBERED_TOPICS)(self._states)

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

    def gists(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, the mean of its tokens' states before they meet any topic."""
        ids = [self._passages(Question(text, ()))[0] for text in texts]
        batches = equal_length_batches(ids, _BATCH_TOKENS)

        def read(batch: list[int]) -> NDArray[np.float32]:
            given = {"input_ids": np.array([ids[index] for index in batch], np.int64)}
            return np.asarray(self._texts.run(self._memories[:1], given)[0].mean(axis=1))

        with ThreadPoolExecutor(self._threads) as pool:
            return np.vstack(list(pool.map(read, batches)))[np.argsort(np.concatenate(batches))]

    def _passages(self, question: Question) -> list[list[int]]:
        language = ENGLISH if self._reads_english_only else question.language or UNDETERMINED
        found = split_passages(clean(question.text), self._words, language)
        return [passage.ids for passage in found] or [self._words.encode("")]

    def _states(self, topic: str) -> NDArray[np.float32]:
        ids = self._words.encode(clean(topic) or "?")  # a link alone is cleaned away
        ids = [*ids[:-1][: MOST_TOPIC_TOKENS - 1], ids[-1]]
        return np.asarray(self._texts.run(self._memories[:1], {"input_ids": [ids]})[0][0])

    def _read(self, texts: list[list[int]], topics: list[Sequence[str]]) -> list[Floats]:
        """The texts are of one length."""
        kept = self._texts.run(self._memories, {"input_ids": np.array(texts, np.int64)})
        memories = dict(zip(self._memories, kept, strict=True))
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
        self._threads = threads
        self._networks: dict[Path, TopicNetwork] = {}
        self._loading = threading.Lock()

    @cached_property
    def id(self) -> str:
        """It changes whenever an answer might."""
        return "+".join(read_manifest(f).id for f in dict.fromkeys((self._english, self._other)))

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
        return self._network(self._english).gists(texts)

    def _folder_for(self, language: str, topic: str) -> Path:
        is_english = language in (ENGLISH, UNDETERMINED) and may_be_english(topic)
        return self._english if is_english else self._other

    def _network(self, folder: Path) -> TopicNetwork:
        with self._loading:
            if folder not in self._networks:
                self._networks[folder] = TopicNetwork(folder, self._threads)
            return self._networks[folder]


@lru_cache(_REMEMBERED_TOPICS)
def may_be_english(topic: str) -> bool:
    return language_of(clean(topic)) in (ENGLISH, UNDETERMINED)
