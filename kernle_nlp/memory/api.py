"""`Kernle`: one stack of memories. Its methods only delegate."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, Unpack

from kernle_nlp.core import checks
from kernle_nlp.core.checks import When
from kernle_nlp.core.progress import Progress, no_progress
from kernle_nlp.core.records import Epoch, Memory, SelfNarrative
from kernle_nlp.core.selection import Selection, SelectionArguments, is_speaker, select
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.memory import (
    anxiety,
    browsing,
    captures,
    editing,
    emotions,
    exports,
    forgetting,
    loading,
    memories,
    mood_queries,
    narratives,
    redetection,
    working_state,
)
from kernle_nlp.memory import beliefs as stored_beliefs
from kernle_nlp.memory.loading import WorkingMemory
from kernle_nlp.memory.mood_queries import Summary
from kernle_nlp.memory.stack import Stack
from kernle_nlp.psyche.anxiety import Action, actions
from kernle_nlp.psyche.themes import NarrativeThemes
from kernle_nlp.upgrade import kernle_015_shapes as compat

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.mood.trajectory import Trajectory
    from kernle_nlp.analysis.topics.records import Points, Topic, Topics
    from kernle_nlp.formats.codebook import GivenCodebook
    from kernle_nlp.memory.imports.report import ImportReport
    from kernle_nlp.memory.narrative_check import NarrativeCheck
    from kernle_nlp.memory.recall.hits import Hits
    from kernle_nlp.memory.recalling import Mood

Words = list[str] | None
Metadata = Mapping[str, Any] | None
Location = str | os.PathLike[str]


class Kernle:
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

    def _select(self, **given: Unpack[SelectionArguments]) -> Selection:
        browsing.warn_reader(self._stack, chosen := select(**given))
        return chosen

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
        return browsing.listed(self._stack, self._select(**selection), limit, offset)

    def counts(self, by: str, **selection: Unpack[SelectionArguments]) -> dict[str | None, int]:
        """How many of the selected memories have each value of a field, the most first."""
        return browsing.counts(self._stack, self._select(**selection), by)

    def edit(
        self, memory_id: str, text: str | None = None, *, at: When | None = None,
        tags: Words = None, metadata: Metadata = None, speaker: str | None = None,
        outcome: str | None = None, lessons: Words = None, valence: float | None = None,
        arousal: float | None = None, emotional_tags: Words = None, pinned: bool | None = None,
    ) -> Memory:  # fmt: skip
        """Replace the parts that are given. For a new text, what was detected is detected again.

        `metadata` sets the keys that it has, and removes those whose value is None.
        """
        changes = editing.checked_changes(
            text, at, tags, metadata, speaker, outcome, lessons, pinned
        )
        given = emotions.given_emotion(valence, arousal, emotional_tags)
        return editing.edit(self._stack, memory_id, changes, given)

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
        return forgetting.forget_all(self._stack, self._select(**selection), about, dry_run)

    def raw(self, blob: str, source: str = "unknown", *, tags: Words = None) -> str:
        """Capture a text now, to be processed later."""
        return captures.capture(self._stack, blob, source, tags)

    def list_raw(
        self, processed: bool | None = None, limit: int = 100, offset: int = 0
    ) -> list[compat.Raw]:
        """Captures, the newest first."""
        return list(map(compat.raw, browsing.captures(self._stack, processed, limit, offset)))

    def get_raw(self, raw_id: str) -> compat.Raw | None:
        """A capture, by its id."""
        capture = browsing.by_id(self._stack, raw_id, ["raw"])
        return compat.raw(capture) if capture else None

    def process_raw(self, raw_id: str, as_type: str, **fields: Any) -> str:
        """Make a capture into an "episode" or a "note", with any of that method's arguments."""
        return self.process_raws([raw_id], as_type, **fields)[0]

    def process_raws(self, raw_ids: list[str], as_type: str, **fields: Any) -> list[str]:
        """The same for several captures: all of them, or none."""
        return captures.process(self._stack, raw_ids, as_type, **fields)

    def belief(
        self, statement: str, type: str = "fact", confidence: float = 0.8,
        foundational: bool = False, context: str | None = None, context_tags: Words = None,
        source: str | None = None, derived_from: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """Add a belief."""
        fields = {"statement": statement, "type": type, "confidence": confidence}
        origin = {"source": source, "derived_from": derived_from, "source_type": source_type}
        scope = {"context": context, "context_tags": context_tags}
        return self.beliefs_batch([{**fields, **origin, **scope}])[0]

    def beliefs_batch(self, beliefs: list[dict[str, Any]]) -> list[str]:
        """Add several, each a dict of `belief`'s arguments: all of them, or none."""
        compat.warn_if_unsupported(
            derived_from=any(belief.get("derived_from") for belief in beliefs)
        )
        return stored_beliefs.add(self._stack, beliefs)

    def supersede_belief(
        self, old_id: str, new_statement: str, confidence: float = 0.8, reason: str | None = None
    ) -> str:
        """Replace a belief, and keep the old one as history."""
        return stored_beliefs.supersede(self._stack, old_id, new_statement, confidence, reason)

    def load_beliefs(self, limit: int = 20) -> list[compat.BeliefDict]:
        """Active beliefs, the most confident first."""
        return list(map(compat.belief, stored_beliefs.most_confident(self._stack, limit)))

    def list_beliefs(self, active_only: bool = True) -> list[dict[str, Any]]:
        """Beliefs with their history, the newest first."""
        return compat.belief_listing(stored_beliefs.listed(self._stack, active_only))

    # Emotion and mood

    def detect_emotion(self, text: str) -> compat.Detection:
        """`detect`, as a dict. Nothing is stored. A guess at an unread language is marked."""
        return compat.detection(self._stack.detector.detect(text))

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

    def get_emotional_summary(
        self, days: int = 7, **selection: Unpack[SelectionArguments]
    ) -> Summary:
        """The mean mood of the past days, its leading tags, and each day's mean."""
        return mood_queries.summary(self._stack, self._select(**selection), days)

    def search_by_emotion(
        self, valence_range: Sequence[float] | None = None,
        arousal_range: Sequence[float] | None = None, tags: Words = None, limit: int = 10,
        **selection: Any,
    ) -> list[compat.EmotionHit]:  # fmt: skip
        """Episodes and notes within the bounds and with any of the tags, the newest first."""
        selection |= {"valence_range": valence_range, "arousal_range": arousal_range}
        found = mood_queries.by_emotion(self._stack, self._select(tags=tags, **selection), limit)
        return list(map(compat.emotion_hit, found))

    def get_mood_relevant_memories(
        self, current_valence: float, current_arousal: float, limit: int = 10,
        **selection: Unpack[SelectionArguments],
    ) -> list[compat.EmotionHit]:  # fmt: skip
        """Episodes and notes, the closest in feeling first."""
        mood = current_valence, current_arousal
        found = mood_queries.by_mood(self._stack, self._select(**selection), *mood, limit)
        return list(map(compat.emotion_hit, found))

    def collection(
        self, *, person: str | None = None, everyone: bool = False, rating: str | None = None,
        codebook: GivenCodebook | None = None, **selection: Unpack[SelectionArguments],
    ) -> Collection:  # fmt: skip
        """The selected episodes and notes as they are now, to ask questions of.

        An assistant's turns are left out, unless you select by speaker or ask for `everyone`.
        """
        from kernle_nlp.analysis.collection import Collection
        from kernle_nlp.memory.collecting import Stored

        everyone = everyone or is_speaker(person)
        origin = Stored(self._stack, self._select(**selection), person, everyone)
        return Collection(origin.counted_by(codebook, rating))

    def trajectory(
        self, period: str = "day", since: When | None = None, until: When | None = None, *,
        topic: str | None = None, **selection: Any,
    ) -> Trajectory:  # fmt: skip
        """How the mood, or the feeling about a topic, moved by day, week, month, year or epoch."""
        return self.collection(since=since, until=until, **selection).trajectory(period, topic)

    def trajectories(
        self, by: str, period: str = "day", *, topic: str | None = None,
        **selection: Unpack[SelectionArguments],
    ) -> dict[Any, Trajectory]:  # fmt: skip
        """A trajectory for each value of a field. Memories without the field come under None."""
        return self.collection(everyone=is_speaker(by), **selection).trajectories(by, period, topic)

    def feeling_about(
        self, topic: str, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Topic:
        """The feeling toward a topic, a phrase or a person; with `by`, in each group too."""
        return self.collection(everyone=is_speaker(by), **selection).about(topic, by)

    def topics(
        self, limit: int = 12, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Topics:
        """What the memories speak of, and the feeling toward each topic, the largest first."""
        return self.collection(everyone=is_speaker(by), **selection).topics(limit, by)

    def points(
        self, limit: int = 20, *, by: str | None = None, **selection: Unpack[SelectionArguments]
    ) -> Points:
        """The complaints and the praise that many memories share, the commonest first."""
        return self.collection(everyone=is_speaker(by), **selection).points(limit, by)

    def report(
        self, output: Location, period: str | None = None, since: When | None = None,
        until: When | None = None, text: bool = True, *, by: str | None = None,
        about: Words = None, topics: int = 12, min_group: int | None = None,
        person: str | None = None, force: bool = False, **selection: Any,
    ) -> Path:  # fmt: skip
        """Write the mood report as one HTML file; `text=False` leaves the entries' words out.

        `by` compares groups. It shows the topics named in `about`, and finds up to `topics` more.
        """
        entries = self.collection(
            person=person, everyone=is_speaker(by), since=since, until=until, **selection
        )
        return entries.report(
            output, period=period, text=text, by=by, about=about, topics=topics,
            min_group=min_group, force=force,
        )  # fmt: skip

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

        chosen = self._select(
            kinds=kinds, since=since, until=until, tags=tags, labels=labels, where=where,
            valence_range=valence_range, arousal_range=arousal_range, epoch=epoch,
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

        found = recalling.search(self._stack, self._select(**selection), query, limit, min_score)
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
        return loading.load(self._stack, budget, longest, self._select(**selection), topic, mood)

    def format_memory(self, memory: WorkingMemory | None = None) -> str:
        """What `load` returned, as text ready for a prompt."""
        return loading.as_text(memory or self.load())

    # Narratives

    def narrative_save(
        self, content: str, narrative_type: str = "identity", key_themes: Words = None,
        unresolved_tensions: Words = None, epoch_id: str | None = None,
    ) -> str:  # fmt: skip
        """Save a narrative, which supersedes the last one of its type."""
        return narratives.save(
            self._stack, content, narrative_type, key_themes, unresolved_tensions, epoch_id
        )

    def narrative_get_active(self, narrative_type: str = "identity") -> SelfNarrative | None:
        """The current narrative of a type."""
        return next(iter(self.narrative_list(narrative_type)), None)

    def narrative_list(
        self, narrative_type: str | None = None, active_only: bool = True
    ) -> list[SelfNarrative]:
        """Narratives, the latest to be saved or deactivated first."""
        return narratives.listed(self._stack, narrative_type, active_only)

    def narrative_themes(self, narrative_type: str | None = None) -> NarrativeThemes:
        """How themes, tensions and tone have moved from version to version."""
        return narratives.themes(self._stack, narrative_type)

    def narrative_check(self, narrative_type: str = "identity", days: int = 30) -> NarrativeCheck:
        """Hold the active narrative against recent memories."""
        from kernle_nlp.memory import narrative_check

        return narrative_check.check_narrative(self._stack, narrative_type, days)

    # Drives, epochs and checkpoints

    def drive(
        self, drive_type: str, intensity: float = 0.5, focus_areas: Words = None,
        context: str | None = None, context_tags: Words = None, source: str | None = None,
        derived_from: Words = None, source_type: str | None = None,
    ) -> str:  # fmt: skip
        """Set a drive's intensity and focus."""
        compat.warn_if_unsupported(
            provenance=context or context_tags or source or derived_from or source_type
        )
        return working_state.set_drive(self._stack, drive_type, intensity, focus_areas)

    def satisfy_drive(self, drive_type: str, amount: float = 0.2) -> bool:
        """Lower a drive, to 0.1 at the least. False if it is not set."""
        return working_state.satisfy_drive(self._stack, drive_type, amount)

    def load_drives(self) -> list[compat.DriveDict]:
        """The drives, the strongest first."""
        return list(map(compat.drive, working_state.drives(self._stack)))

    def epoch_create(
        self, name: str, trigger_type: str = "declared", trigger_description: str | None = None
    ) -> str:
        """Begin an epoch, which closes the open one."""
        return working_state.begin_epoch(self._stack, name, trigger_type, trigger_description)

    def epoch_close(self, epoch_id: str | None = None, summary: str | None = None) -> bool:
        """Close an epoch, by default the open one. False if no such epoch is open."""
        return working_state.close_epoch(self._stack, epoch_id, summary)

    def epoch_delete(self, epoch_id: str) -> bool:
        """Erase an epoch, but not the memories of its time. False if there is no such id."""
        return forgetting.delete_epoch(self._stack, epoch_id)

    def get_current_epoch(self) -> Epoch | None:
        """The open epoch."""
        return working_state.epoch(self._stack, None)

    def get_epoch(self, epoch_id: str) -> Epoch | None:
        """An epoch, by its id."""
        return working_state.epoch(self._stack, epoch_id)

    def get_epochs(self, limit: int = 100) -> list[Epoch]:
        """Epochs, the latest first."""
        return working_state.epochs(self._stack)[: checks.count("limit", limit)]

    def checkpoint(
        self, task: str, pending: Words = None, context: str | None = None, sync: bool | None = None
    ) -> compat.CheckpointDict:
        """Save what is being worked on."""
        compat.warn_if_unsupported(sync=sync)
        saved = working_state.save_checkpoint(self._stack, task, pending, context)
        return compat.checkpoint(self.stack_id, saved)

    def load_checkpoint(self) -> compat.CheckpointDict | None:
        """The newest checkpoint."""
        last = working_state.last_checkpoint(self._stack)
        return compat.checkpoint(self.stack_id, last) if last else None

    def clear_checkpoint(self) -> bool:
        """Erase every checkpoint. False if there was none."""
        return forgetting.clear_checkpoints(self._stack)

    # Anxiety

    def anxiety(
        self,
        context_tokens: int | None = None,
        context_limit: int = 200_000,
        detailed: bool = False,
    ) -> int:
        """Memory anxiety, from 0 to 100."""
        return anxiety.assess(self._stack, context_tokens, context_limit).score

    def get_anxiety_report(
        self, context_tokens: int | None = None, context_limit: int = 200_000,
        detailed: bool = False, *, stack_level: bool = False,
    ) -> compat.Report:  # fmt: skip
        """The score with its seven dimensions, or with the stack's own five."""
        assessment = anxiety.assess(self._stack, context_tokens, context_limit, stack_level)
        return compat.report(self.stack_id, assessment, detailed)

    def get_recommended_actions(self, anxiety_level: int) -> list[Action]:
        """What to do at that score, and about each dimension that is raised."""
        level = checks.number("the anxiety level", anxiety_level, 0, 100)
        return actions(self.stack_id, anxiety.assess(self._stack), level)

    def get_identity_confidence(self) -> float:
        """From 0 to 1, how well the active narrative still holds."""
        return anxiety.identity_confidence(self._stack)

    def emergency_save(self, summary: str | None = None) -> compat.Emergency:
        """Save a checkpoint that carries the last one forward, and flush it to the disk."""
        saved = anxiety.emergency_save(self._stack, summary)
        return compat.emergency(self.stack_id, saved, self.get_identity_confidence())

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
