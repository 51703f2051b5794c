"""`Kernle`: one stack of memories. Each class that it inherits has one feature's methods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import IO, TYPE_CHECKING, Any, Self, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.records import ImportReport, Memory
from kernle_nlp.core.selection import SelectionArguments
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.memory import (
    browsing,
    emotions,
    exports,
    forgetting,
    loading,
    memories,
    redetection,
)
from kernle_nlp.memory.anxiety import Anxiety
from kernle_nlp.memory.beliefs import Beliefs
from kernle_nlp.memory.captures import Captures
from kernle_nlp.memory.loading import WorkingMemory
from kernle_nlp.memory.mood_queries import MoodQueries
from kernle_nlp.memory.narratives import Narratives
from kernle_nlp.memory.stack import Location, Stack, Words
from kernle_nlp.memory.working_state import WorkingState
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.memory.recall.hits import Hits
    from kernle_nlp.memory.recalling import Mood

Metadata = Mapping[str, Any] | None


class Kernle(MoodQueries, Captures, Beliefs, Narratives, WorkingState, Anxiety):
    """A stack of memories in one SQLite file. It can be shared between threads.

    `stack_id` defaults to KERNLE_STACK_ID, else "default". `clock` says what "now" is. `model` is
    a detector as for `Detector`, and `embedder` a folder with another sentence embedder. Wherever
    a method takes an id, its first characters will do.
    """

    def __init__(
        self,
        stack_id: str | None = None,
        storage: object = None,
        checkpoint_dir: object = None,
        strict: bool = True,
        *,
        clock: Callable[[], datetime] | None = None,
        model: Location | None = None,
        embedder: Location | None = None,
        progress: Progress = no_progress,
    ) -> None:
        compat.warn_if_unsupported(storage=storage, checkpoint_dir=checkpoint_dir)
        self._stack = Stack(stack_id, clock, model, embedder, progress)
        self.stack_id = self._stack.name
        self.path = self._stack.store.path

    def close(self) -> None:
        """Release the file. Leaving a `with` block does this too."""
        self._stack.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def detector(self) -> Detector:
        return self._stack.detector

    @property
    def was_missed(self) -> bool:
        """Whether it was read, and doesn't exist: such a stack reads as an empty one."""
        return self._stack.store.read_as_empty and not self.path.exists()

    # Memories

    def episode(
        self, objective: str, outcome: str, lessons: Words = None, repeat: Words = None,
        avoid: Words = None, tags: Words = None, derived_from: Words = None,
        source: str | None = None, context: str | None = None, context_tags: Words = None,
        source_type: str | None = None, *, valence: float | None = None,
        arousal: float | None = None, emotional_tags: Words = None, auto_detect: bool = True,
        at: When | None = None, key: str | None = None, speaker: str | None = None,
        metadata: Metadata = None, replaces: str | None = None, pinned: bool = False,
    ) -> str:  # fmt: skip
        """Record what was tried and how it went. The emotion that isn't given is detected."""
        compat.warn_if_unsupported(derived_from=derived_from)
        episode = memories.draft_episode(
            self._stack, objective, outcome, lessons, at=at, key=key, tags=tags,
            emotion=emotions.given_emotion(valence, arousal, emotional_tags),
            repeat=repeat, avoid=avoid, derived_from=derived_from, source=source, context=context,
            context_tags=context_tags, source_type=source_type, speaker=speaker, metadata=metadata,
            pinned=pinned,
        )  # fmt: skip
        return memories.remember(self._stack, episode, auto_detect, replaces)

    def episode_with_emotion(
        self, objective: str, outcome: str, lessons: Words = None, tags: Words = None,
        valence: float | None = None, arousal: float | None = None, emotional_tags: Words = None,
        auto_detect: bool = True, derived_from: Words = None, source: str | None = None,
        context: str | None = None, context_tags: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """`episode`, with kernle 0.15's order of arguments."""
        return self.episode(
            objective, outcome, lessons, None, None, tags, derived_from, source, context,
            context_tags, source_type, valence=valence, arousal=arousal,
            emotional_tags=emotional_tags, auto_detect=auto_detect,
        )  # fmt: skip

    def note(
        self, content: str, type: str = "note", speaker: str | None = None,
        reason: str | None = None, tags: Words = None, protect: bool = False,
        derived_from: Words = None, source: str | None = None, context: str | None = None,
        context_tags: Words = None, source_type: str | None = None, *,
        valence: float | None = None, arousal: float | None = None, emotional_tags: Words = None,
        auto_detect: bool = True, at: When | None = None, key: str | None = None,
        metadata: Metadata = None, replaces: str | None = None, pinned: bool = False,
    ) -> str:  # fmt: skip
        """Record a note. It outdates the memory that it `replaces`, or that has its `key`.

        That one stays as history. With the same `key` and the same text, nothing is added.
        """
        compat.warn_if_unsupported(derived_from=derived_from)
        note = memories.draft_note(
            self._stack, content, type, at=at, key=key, tags=tags, pinned=pinned,
            emotion=emotions.given_emotion(valence, arousal, emotional_tags),
            speaker=speaker, reason=reason, derived_from=derived_from, source=source,
            context=context, context_tags=context_tags, source_type=source_type, metadata=metadata,
        )  # fmt: skip
        return memories.remember(self._stack, note, auto_detect, replaces)

    def add_messages(
        self, messages: Iterable[object], *, conversation: str | None = None,
        source: str | None = None, tags: Words = None, metadata: Metadata = None,
    ) -> list[str]:  # fmt: skip
        """Store each message once, from a whole history, a window, one exchange or a retry.

        They are dicts with a `role` and a `content`, or LangChain's. System and tool messages are
        left out.
        """
        from kernle_nlp.memory.messages import add

        return add(self._stack, messages, conversation, source, tags, metadata)

    def get(self, memory_id: str) -> Memory | None:
        """Any memory, by its id."""
        return browsing.by_id(self._stack, memory_id)

    def memories(
        self, *, limit: int | None = None, offset: int = 0, **selection: Unpack[SelectionArguments]
    ) -> list[Memory]:
        """The selected memories, the newest first; all of them unless there is a `limit`."""
        return browsing.listed(
            self._stack, browsing.selected(self._stack, **selection), limit, offset
        )

    def counts(self, by: str, **selection: Unpack[SelectionArguments]) -> dict[str | None, int]:
        """How many of the selected memories have each value of a field, the most first."""
        return browsing.counts(self._stack, browsing.selected(self._stack, **selection), by)

    def edit(
        self, memory_id: str, text: str | None = None, *, at: When | None = None,
        tags: Words = None, metadata: Metadata = None, speaker: str | None = None,
        outcome: str | None = None, lessons: Words = None, valence: float | None = None,
        arousal: float | None = None, emotional_tags: Words = None, pinned: bool | None = None,
    ) -> Memory:  # fmt: skip
        """Replace the parts that are given. For a new text, what was detected is detected again.

        `metadata` sets the keys that it has, and removes those whose value is None.
        """
        changes = memories.checked_changes(
            text, at, tags, metadata, speaker, outcome, lessons, pinned
        )
        given = emotions.given_emotion(valence, arousal, emotional_tags)
        return memories.edit(self._stack, memory_id, changes, given)

    def reflect(self, episode_id: str, lessons: list[str]) -> str:
        """Add lessons to an episode."""
        return memories.reflect(self._stack, episode_id, lessons)

    def forget(self, memory_id: str) -> list[str]:
        """Erase a memory and any capture it came from, by 8 or more characters of its id."""
        return forgetting.forget(self._stack, memory_id)

    def forget_all(
        self, *, about: str | None = None, dry_run: bool = False,
        **selection: Unpack[SelectionArguments],
    ) -> list[str]:  # fmt: skip
        """Erase the selected memories, and return their ids. With `dry_run`, only return them.

        `about` keeps to those that speak of a topic. A model decides that, so look first.
        """
        forgetting.refuse_empty_parts(selection)
        return forgetting.forget_all(
            self._stack, browsing.selected(self._stack, **selection), about, dry_run
        )

    # Emotion

    def detect_emotion(self, text: str) -> compat.Detection:
        """`detect`, as a dict. Nothing is stored. A guess at an unread language is marked."""
        return compat.detection(self.detector.detect(text))

    def add_emotional_association(
        self, episode_id: str, valence: float | None = None, arousal: float | None = None,
        tags: Words = None,
    ) -> bool:  # fmt: skip
        """Set those parts of a memory's emotion that are given. False if there is no such id."""
        return emotions.correct(
            self._stack, episode_id, emotions.given_emotion(valence, arousal, tags)
        )

    def redetect(self, all: bool = False) -> int:
        """Rescore what another model detected, and return how many memories that was.

        The shipped models replace what a model of your own detected only with `all=True`.
        """
        return redetection.redetect(self._stack, all)

    # Recall

    def recall(
        self, query: str | None = None, mood: Mood = None, mode: str = "congruent",
        limit: int = 10, as_of: When | None = None, *, feeling: str | None = None,
        weight: float | None = None, min_similarity: float | None = None, kinds: Words = None,
        since: When | None = None, until: When | None = None, tags: Words = None,
        labels: Words = None, where: Mapping[str, Any] | None = None,
        valence_range: Sequence[float] | None = None,
        arousal_range: Sequence[float] | None = None, epoch: str | None = None,
    ) -> Hits:  # fmt: skip
        """Memories that fit a topic and a mood, given as (valence, arousal) or in words."""
        from kernle_nlp.memory import recalling

        chosen = browsing.selected(
            self._stack, kinds=kinds, since=since, until=until, tags=tags, labels=labels,
            where=where, valence_range=valence_range, arousal_range=arousal_range, epoch=epoch,
        )  # fmt: skip
        return recalling.recall(
            self._stack, chosen, query, mood, mode, limit,
            as_of=as_of, feeling=feeling, weight=weight, min_similarity=min_similarity,
        )  # fmt: skip

    def search(
        self, query: str, limit: int = 10, min_score: float | None = None,
        track_access: bool = True, **selection: Unpack[SelectionArguments],
    ) -> list[compat.Found]:  # fmt: skip
        """Episodes, notes and beliefs by topic alone. `min_score` is a least cosine similarity."""
        from kernle_nlp.memory import recalling

        found = recalling.search(
            self._stack, browsing.selected(self._stack, **selection), query, limit, min_score
        )
        return list(map(compat.found, found))

    def load(
        self, budget: int = 8000, truncate: bool = True, max_item_chars: int = 500,
        sync: bool | None = None, track_access: bool = True, epoch_id: str | None = None, *,
        topic: str | None = None, mood: Mood = None, **selection: Unpack[SelectionArguments],
    ) -> WorkingMemory:  # fmt: skip
        """Working memory within a budget of tokens, the most important first."""
        compat.warn_if_unsupported(sync=sync)
        selection.setdefault("epoch", epoch_id)
        longest = max_item_chars if truncate else None
        return loading.load(
            self._stack, budget, longest, browsing.selected(self._stack, **selection), topic, mood
        )

    def format_memory(self, memory: WorkingMemory | None = None) -> str:
        """What `load` returned, as text ready for a prompt."""
        return loading.as_text(memory or self.load())

    # In and out

    def import_file(
        self, path: Location, *, column: str | Sequence[str] | None = None,
        date_column: str | None = None, day_first: bool | None = None,
        moods: Mapping[str, str | float] | None = None,
        from_stack: str | None = None, encoding: str = "utf-8", format: str | None = None,
        sheet: str | None = None, has_header: bool = True, date_pattern: str | None = None,
        source: str | None = None,
    ) -> ImportReport:  # fmt: skip
        """Import a journal, a chat, a table, an export or a kernle 0.15 store. Twice adds nothing.

        `source` names it, and so says which earlier import it continues, if any. `column` may
        name several.
        """
        from kernle_nlp.memory.imports.importing import import_file

        options = ReadOptions(
            None, encoding, format, sheet, has_header, date_column, day_first, moods, date_pattern
        )
        columns = [column] if isinstance(column, str) else checks.texts("columns", column)
        return import_file(self._stack, path, options, columns, source, from_stack)

    def export(self, output: Location | IO[bytes], *, force: bool = False) -> int:
        """Write everything as JSON Lines. Returns the number of records.

        It replaces only an earlier export of this stack, unless you `force` it.
        """
        return exports.export(self._stack, output, force)
