"""A file's entries as a collection. Nothing is stored."""

import os
import warnings
from functools import partial
from pathlib import Path

from kernle_nlp import checks
from kernle_nlp.affect import Emotion
from kernle_nlp.detection.detector import Detector
from kernle_nlp.errors import InvalidInput, KernleWarning
from kernle_nlp.formats.entries import Entry
from kernle_nlp.formats.inputs import ReadOptions, read_entries
from kernle_nlp.progress import Progress, no_progress
from kernle_nlp.records import BUILT_IN_FIELDS
from kernle_nlp.selection import Selection, unknown_field
from kernle_nlp.topics.collection import Collection
from kernle_nlp.topics.reading import index_of
from kernle_nlp.topics.records import ScoredEntry


def file_collection(
    source: str | os.PathLike[str],
    options: ReadOptions,
    chosen: Selection,
    detector: Detector,
    progress: Progress = no_progress,
) -> Collection:
    if chosen.epoch is not None:
        raise InvalidInput("a file has no epochs", "choose its dates with `since=` and `until=`")
    read, name = read_entries(source, options), Path(source).name
    for warning in read.warnings:
        warnings.warn(warning, KernleWarning, stacklevel=2)
    known = {field for entry in read.entries for field in entry.metadata} | {*BUILT_IN_FIELDS}
    if read.entries and (unknown := chosen.where.keys() - known):
        raise unknown_field(min(unknown), known, "entry")
    entries = []
    emotions = detector.detect_many(entry.text for entry in read.entries)
    with progress("Detecting", len(read.entries)) as advance:
        for number, (entry, emotion) in enumerate(zip(read.entries, emotions, strict=True), 1):
            if emotion and _holds(chosen, scored := _scored(entry, number, emotion, name)):
                entries.append(scored)
            advance(1)
    return Collection.of(name, entries, partial(index_of, detector=detector, progress=progress))


def _scored(entry: Entry, number: int, emotion: Emotion, source: str) -> ScoredEntry:
    own = {"speaker": entry.speaker, "source": source, "language": emotion.language}
    fields = {name: value for name, value in (entry.metadata | own).items() if value is not None}
    at = entry.at and checks.moment(entry.at)[0]
    id = entry.row or number
    return ScoredEntry(id, entry.text, at, entry.valence, tags=entry.tags, fields=fields).feeling(
        emotion
    )


def _holds(chosen: Selection, entry: ScoredEntry) -> bool:
    return chosen.holds(
        at=entry.at,
        valence=entry.valence,
        arousal=entry.arousal,
        tags=entry.emotions,
        labels=entry.tags,
        fields=entry.fields,
    )
