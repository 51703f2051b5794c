"""`Kernle`: one stack of memories. Each class that it inherits has one feature's methods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.records import EXPERIENCES, ImportReport
from kernle_nlp.core.selection import SelectionArguments, select
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.memory.anxiety import Anxiety
from kernle_nlp.memory.beliefs import Beliefs
from kernle_nlp.memory.browsing import Browsing
from kernle_nlp.memory.captures import Captures
from kernle_nlp.memory.editing import Editing
from kernle_nlp.memory.exports import Exports
from kernle_nlp.memory.forgetting import Forgetting
from kernle_nlp.memory.loading import Loading
from kernle_nlp.memory.mood_queries import MoodQueries
from kernle_nlp.memory.narratives import Narratives
from kernle_nlp.memory.redetection import Redetection
from kernle_nlp.memory.stack import Location, Metadata, Stack, Words
from kernle_nlp.memory.working_state import WorkingState
from kernle_nlp.memory.writing import Writing
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.detection.detector import Detector
    from kernle_nlp.memory.recall.hits import Hits
    from kernle_nlp.memory.recalling import Mood


class Kernle(
    Writing, Editing, Forgetting, Loading, Exports, Redetection, MoodQueries, Captures, Beliefs,
    Narratives, Anxiety, WorkingState, Browsing,
):  # fmt: skip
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

    def detect_emotion(self, text: str) -> dict[str, Any]:
        """`detect`, as a dict. Nothing is stored. A guess at an unread language is marked."""
        return compat.detection(self.detector.detect(text))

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

        chosen = self._selected(
            kinds=kinds, since=since, until=until, tags=tags, labels=labels,
            where=where, valence_range=valence_range, arousal_range=arousal_range, epoch=epoch,
        )  # fmt: skip
        return recalling.recall(
            self._stack, chosen, query, mood, mode, limit,
            as_of=as_of, feeling=feeling, weight=weight, min_similarity=min_similarity,
        )  # fmt: skip

    def search(
        self, query: str, limit: int = 10, min_score: float | None = None,
        track_access: bool = True, **selection: Unpack[SelectionArguments],
    ) -> list[dict[str, Any]]:  # fmt: skip
        """Episodes, notes and beliefs by topic alone. `min_score` is a least cosine similarity."""
        least = None if min_score is None else checks.number("min_score", min_score, -1)
        kinds = select(**selection).among((*EXPERIENCES, "belief")).kinds
        chosen: dict[str, Any] = {**selection, "kinds": kinds, "min_similarity": least}
        hits = self.recall(checks.text("the query", query), None, "neutral", limit, **chosen)
        return list(map(compat.found, self._stack.by_ids([hit.id for hit in hits])))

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
