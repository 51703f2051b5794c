"""A folder of Markdown notes, one a day, as Obsidian and Logseq keep them; its zip; or one note.

Recognised by the extension. Beside tables, a note must have a date too: a README makes no journal.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

import yaml

from kernle_nlp.core.emotion import MAX_TEXT_LENGTH
from kernle_nlp.core.entry import Entry
from kernle_nlp.core.errors import KernleError
from kernle_nlp.formats.dates import DAY_ORDER_HINT, day_comes_first, read_date
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.fields import first_name, inner, tag_list
from kernle_nlp.formats.files import File, InputFiles, extension
from kernle_nlp.formats.journals.note_names import (
    Named,
    by_common_name,
    by_pattern,
    by_plain_name,
    compile_pattern,
)
from kernle_nlp.formats.journals.note_text import answers, read_note, recurring_prompts
from kernle_nlp.formats.recognition import FolderFormat
from kernle_nlp.formats.table import FORMATS as TABLE_FORMATS

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_TEMPLATE = re.compile(r"(?:.*[\W_\d])?templates?[\W_]*", re.I)
_BACKUP_FOLDER = re.compile(r"[\W_]*(?:bak|backups?|version-files|trash)", re.I)
_CONFLICT = re.compile(r"sync-conflict-|conflicted copy|[(\[]conflict|\.(?:bak|backup)$", re.I)
_COPY = re.compile(r"(.*?)(?: \d| ?\(\d\)|(?: -)? copy(?: \d)?)", re.I)
_NOT_PROSE = ("excalidraw-plugin", "kanban-plugin")
_MOST_NOTE_BYTES = 4 * MAX_TEXT_LENGTH


def find(source: InputFiles) -> list[File]:
    notes = [file for file in source.files if extension(file.path) in ("md", "markdown", "org")]
    if source.is_one_file:
        return [] if source.options.format else notes
    has_tables = any(extension(f.path) in (*TABLE_FORMATS, "srt", "vtt") for f in source.files)
    is_vault = any(name.startswith(".obsidian/") for name in source.settings)
    if notes and has_tables and not (is_vault or source.options.date_pattern):
        vault = _Vault(source, notes)
        return notes if any(map(vault.seems_dated, notes)) else []
    return notes


def read(files: list[File], source: InputFiles) -> ReadResult:
    if source.options.date_pattern:
        compile_pattern(source.options.date_pattern)  # refused once, not for each note
    vault, undated, notes = _Vault(source, files), [], []
    result, keys = ReadResult("daily notes", shared_keys=True), Keys("daily")
    for file in sorted(files, key=lambda file: file.path):
        if reason := vault.why_no_note(file):
            result.skipped[reason] += 1
            continue
        with result.one_entry(file.name):
            front_matter, body = _split(file, result.warnings)
            if any(name in front_matter for name in _NOT_PROSE):
                result.skipped["drawings and boards"] += 1
            elif not (named := vault.date_of(file, front_matter)):
                undated.append(file)
            elif extension(file.path) == "org":
                raise ValueError("Org files are not read; convert it to Markdown")
            else:
                note = read_note(body, "journals" in file.path.parts)
                # The folder and the weekday are not in the key, so notes can be moved and renamed.
                key = keys.next(named.at.isoformat()[:10], named.title)
                tags = tag_list(_stated_tags(front_matter) + note.tags)
                notes.append((file, note.lines, Entry(key, "", named.at, tags)))
    if undated:
        if not (notes or result.unreadable):
            raise _nothing_dated(source, undated[0])
        result.skipped["notes without a date"] = len(undated)
    notes.sort(key=lambda note: str(note[2].at))
    template = vault.template_lines | recurring_prompts([lines for _, lines, _ in notes])
    for file, lines, entry in notes:
        with result.one_entry(file.name):
            result.add(replace(entry, text="\n".join(answers(lines, template))))
    return result


@dataclass
class _Vault:
    """What the notes of one folder share."""

    source: InputFiles
    files: list[File]

    def why_no_note(self, file: File) -> str | None:
        if self.source.is_one_file:
            return None
        if self._is_template(file):
            return "templates"
        if file.path.stem.lower().endswith(".excalidraw"):
            return "drawings and boards"
        in_backup = any(map(_BACKUP_FOLDER.fullmatch, file.parts[:-1]))
        if in_backup or _CONFLICT.search(file.path.stem) or self._is_copy(file):
            return "backups and conflict copies"
        return None

    def date_of(self, file: File, front_matter: dict[str, Any]) -> Named | None:
        asked, path = self.source.options.date_pattern, file.path
        if asked and self._pattern and (named := by_pattern(path, self._pattern)):
            return named
        if named := by_plain_name(path, self._names_day_first):
            return named
        if at := self._stated_day(front_matter):
            return Named(at, path.stem)
        named = self._pattern and by_pattern(path, self._pattern)
        return named or by_common_name(path, self._names_day_first)

    def seems_dated(self, file: File) -> bool:
        try:
            return bool(self.date_of(file, _split(file, [])[0]))
        except ValueError:
            return bool(re.match(r"\d+[-_.]\d+[-_.]\d+", file.path.stem))

    @cached_property
    def template_lines(self) -> set[str]:
        lines = set()
        for file in self.files:
            if (is_template := self._is_template(file)) or file.parts[0] == "pages":
                with suppress(ValueError):
                    body = _split(file, [])[1]
                    if is_template or "template::" in body:  # Logseq's mark, on any page
                        lines.update(read_note(body).lines)
        return lines

    @cached_property
    def _settings(self) -> dict[str, str | None]:
        """Obsidian's own record of how daily notes are named, and where templates are."""

        def setting(file: str, name: str) -> str | None:
            with suppress(KeyError, KernleError):
                return first_name(inner(self.source.settings[f".obsidian/{file}"].json(), name))
            return None

        return {
            "format": setting("daily-notes.json", "format"),
            "template": setting("daily-notes.json", "template"),
            "templates": setting("templates.json", "folder"),
        }

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        if asked := self.source.options.date_pattern:
            return compile_pattern(asked)
        with suppress(KernleError):
            return compile_pattern(self._settings["format"] or "")
        return None

    @cached_property
    def _by_path(self) -> dict[Any, File]:
        return {file.path: file for file in self.files}

    def _is_template(self, file: File) -> bool:
        *folders, _ = file.parts
        path, folder = "/".join(file.parts), (self._settings["templates"] or "").strip("/")
        return (
            any(map(_TEMPLATE.fullmatch, folders))
            or (bool(_TEMPLATE.fullmatch(file.path.stem)) and not re.search(r"\d", file.path.stem))
            or path.removesuffix(".md") == (self._settings["template"] or "").removesuffix(".md")
            or (bool(folder) and path.startswith(f"{folder}/"))
        )

    def _is_copy(self, file: File) -> bool:
        """iCloud and file managers number a copy, but so do people who write twice in a day."""
        found = _COPY.fullmatch(file.path.stem)
        if found and found[1] and (first := self._by_path.get(file.path.with_stem(found[1]))):
            with suppress(KernleError):
                return first.text(_MOST_NOTE_BYTES) == file.text(_MOST_NOTE_BYTES)
        return False

    def _names_day_first(self) -> bool:
        if self._order_of_names is None:
            raise ValueError(f"day and month could be either way round; {DAY_ORDER_HINT}")
        return self._order_of_names

    @cached_property
    def _order_of_names(self) -> bool | None:
        names = [file.path.stem.replace("_", "-") for file in self.files]
        pattern = self._settings["format"]
        habit = pattern.find("D") < pattern.find("M") if pattern and pattern[0] in "DM" else None
        with suppress(ValueError):
            return day_comes_first(names, "", self.source.options.day_first, habit)
        return pattern.find("D") < pattern.find("M") if pattern else None

    def _stated_day(self, front_matter: dict[str, Any]) -> datetime | date | None:
        value = front_matter.get("date")
        if not isinstance(value, str) or not re.search(r"\d", value) or "<%" in value:
            return None
        day_first = day_comes_first([value], "its front matter", self.source.options.day_first)
        try:
            return read_date(value.strip("[]"), day_first)
        except ValueError as error:
            raise ValueError(f"{value[:40]!r} is no date; write it like 2025-03-09") from error


def _nothing_dated(source: InputFiles, example: File) -> KernleError:
    cause = f"no note in {source.name} could be dated, such as {'/'.join(example.parts)!r}"
    if source.is_one_file:
        cause = f"{source.name} has no date in its name or front matter"
    if pattern := source.options.date_pattern:
        cause += f", by the pattern {pattern!r}"
    return KernleError(
        cause,
        'name it like 2025-03-09.md, or say how notes are named, like `date_pattern="DD.MM.YY"`',
    )


def _split(file: File, warnings: list[str]) -> tuple[dict[str, Any], str]:
    try:
        text = file.text(_MOST_NOTE_BYTES)
    except KernleError as error:
        raise ValueError(str(error).replace(file.name, "it", 1)) from error
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"it is over the limit of {MAX_TEXT_LENGTH:,} characters; split it")
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        fields = yaml.load(found[1], yaml.BaseLoader) or {}  # BaseLoader leaves every value a text
    except (yaml.YAMLError, RecursionError):
        if "{{" not in found[1]:  # a template's placeholders are no YAML
            warnings.append(f"{file.name}: its front matter is not valid YAML and was ignored")
        fields = {}
    if not isinstance(fields, dict):  # prose between two rules
        return {}, text
    return {name.casefold(): value for name, value in fields.items()}, text[found.end() :]


def _stated_tags(front_matter: dict[str, Any]) -> list[Any]:
    value = front_matter.get("tags") or []
    return re.split(r"[,\s]+", value) if isinstance(value, str) else list(value)


FORMATS = [FolderFormat(find, read)]
