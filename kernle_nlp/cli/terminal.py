"""Printing. Users' text is shown as typed, but can't send control codes to the terminal."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from kernle_nlp.core.emotion import face
from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.records import StoredEmotion
from kernle_nlp.formats.cells import as_json

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option("--json", "-j", "as_json", is_flag=True, help="Print JSON.")

# Otherwise `date_column=` is --date-column, `resume=True` --resume, `format="csv"` --format csv.
_IRREGULAR = {
    "day_first=False": "--month-first",
    "has_header=False": "--no-header",
    "kinds=": "--kind",
    "labels=": "--label",
    "moods=": "--mood",
    "stack_id=": "-s",
    "tags=": "--tag",
    "delete_stack()": "`kernle stacks delete NAME`",
    "export()": "`kernle export`",
    "get_epochs()": "`kernle epoch list`",
    "import_file()": "`kernle import PATH`",
    "list_beliefs()": "`kernle belief list`",
    "list_raw()": "`kernle raw list`",
    "list_stacks()": "`kernle stacks`",
    "memories()": "`kernle list`",
    "narrative_save()": "`kernle narrative update`",
    "redetect()": "`kernle emotion redetect`",
}
_IN_BACKTICKS = re.compile(r"`([a-z_]+)(?:\(\)|=([^`]*))`")


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int) -> str:
    line = visible(" ".join(text[: 4 * width].split()))
    return line if len(line) <= width else line[: width - 3].rstrip() + "..."


def say(*lines: str) -> None:
    encoding = sys.stdout.encoding  # a narrow one gets "?" for an emoji, not a crash
    print(visible("\n".join(lines)).encode(encoding, "replace").decode(encoding))


def show(as_json: bool, value: Any, lines: Iterable[str]) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        say_json(value)
    else:
        say(*lines)


def short(id: str) -> str:
    return f"{id[:8]}..."


def feeling(valence: float | None, arousal: float | None, tags: Iterable[str] = ()) -> str:
    v = "?" if valence is None else f"{valence:+z.2f}"
    a = "?" if arousal is None else f"{arousal:.2f}"
    return f"{face(valence or 0)} v={v} a={a} {', '.join(tags)}".rstrip()


def stored_feeling(emotion: StoredEmotion) -> str:
    mark = "" if emotion.understood else unread_mark(emotion.language)
    return feeling(emotion.valence, emotion.arousal, emotion.tags) + mark


def unread_mark(language: str | None) -> str:
    return f" (not read: the language is {language})"


def say_json(value: Any) -> None:
    text = _CONTROLS.sub(lambda match: json.dumps(match[0])[1:-1], as_json(value, indent=2))
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace") + b"\n")


def inform(message: str) -> None:
    print(visible(message), file=sys.stderr)


def warn(message: str, label: str = "Warning") -> None:
    inform(f"{label}: {' '.join(message.splitlines())}")


@contextmanager
def progress(label: str, total: int | None, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances a bar on standard error, if that is a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)


def in_flags(text: str) -> str:
    """The library's hints name Python's arguments and methods, and here those are flags."""
    return _IN_BACKTICKS.sub(_reworded, text)


def error_line(error: Exception) -> str:
    """The cause may quote the user's own text, so it is left alone if the hint stands apart."""
    if isinstance(error, KernleError) and error.hint:
        return f"{error.cause}; {in_flags(error.hint)}"
    return in_flags(str(error))


def _reworded(match: re.Match[str]) -> str:
    name, value = match.groups()
    if whole := _IRREGULAR.get(match[0].strip("`")):
        return whole
    if value is None:
        return match[0]
    flag = _IRREGULAR.get(f"{name}=", "--" + name.replace("_", "-"))
    return flag if value in ("", "True") else flag + " " + shlex.quote(value.strip('"'))
