"""What the commands that read a stack or a file share: their flags, and a table of feelings."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from kernle_nlp.analysis.statistics import Feeling
from kernle_nlp.cli.options import (
    codebook_option,
    columns_option,
    dating_options,
    model_option,
    mood_option,
    pass_kernle,
    reading_options,
    selection_options,
    together,
)
from kernle_nlp.cli.terminal import in_flags, inform, one_line, progress, say
from kernle_nlp.core.selection import is_speaker
from kernle_nlp.formats.table import ReadOptions
from kernle_nlp.present import wording

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.memory.api import Kernle

_Command = Callable[..., None]
_BAR, _LONGEST_NAME, _TAGS_SHOWN = 10, 28, 3
SCALE = f"{'-1':{_BAR}}0{'+1':>{_BAR}}"

by_option = click.option(
    "--by", metavar="FIELD", help="Compare groups: speaker, source, language or any other column."
)
rating_option = click.option(
    "--rating", metavar="COLUMN", help="The column of stars or scores, to see what goes with them."
)
_source_options = together(
    click.option(
        "--input", "-i", "file", metavar="FILE", help="Read this, not a stack. Nothing is stored."
    ),
    columns_option,
    reading_options,
    dating_options,
    mood_option,
    click.option(
        "--person",
        metavar="FIELD",
        help="The column that says who wrote each entry, so that people are counted. "
        "Default: the speaker.",
    ),
    codebook_option,
    model_option,
)


def pass_collection(command: _Command) -> _Command:
    """Call the command with the selected entries of `--input`, or else of the stack."""

    @functools.wraps(command)
    def with_entries(file: str | None, model: str | None, selection: Any, **arguments: Any) -> None:
        context = click.get_current_context()
        counting = {name: arguments.pop(name, None) for name in ("person", "rating", "codebook")}
        counting["everyone"] = is_speaker(arguments.get("by"))
        reading = {
            f.name: arguments.pop(f.name) for f in fields(ReadOptions) if f.name in arguments
        }
        if file is not None:
            from kernle_nlp.analysis.collection import Collection
            from kernle_nlp.detection.detector import shared_detector

            how = reading | counting | selection | {"detector": shared_detector(model)}
            return command(Collection.from_file(file, progress=progress, **how), **arguments)
        for flag in context.command.params:
            is_given = context.get_parameter_source(flag.name or "") is ParameterSource.COMMANDLINE
            if flag.name in reading and is_given:
                raise click.UsageError(f"{flag.opts[0]} says how to read a file; add --input FILE")

        @pass_kernle
        def with_stack(k: Kernle) -> None:
            command(k.collection(**counting, **selection), **arguments)

        return with_stack(model=model)

    return _source_options(selection_options(with_entries))


def explain(entries: Collection, as_json: bool) -> None:
    """What the figures leave out, or why there are none."""
    tell = inform if as_json else say
    if not entries:
        tell(f"Nothing to show: {in_flags(wording.why_empty(entries))}.")
    elif notes := wording.caveats(entries):
        tell("\n".join(notes if as_json else ["", *notes]))


def bar(valence: float) -> str:
    marks = "#" * round(abs(valence) * _BAR)
    left, right = (marks, "") if valence < 0 else ("", marks)
    return f"{left:>{_BAR}}|{right:{_BAR}}"


def feeling_lines(
    heading: str,
    rows: Sequence[tuple[str, Feeling]],
    last: Mapping[str, Sequence[str]] | None = None,
    sides: Mapping[str, Sequence[int]] | None = None,
) -> list[str]:
    """A table. `last` has the cells of further columns, instead of the leading tags.

    `sides` has further counts, which stand beside that of the entries.
    """
    last = last or {"Tags": [", ".join([*each.tags][:_TAGS_SHOWN]) for _, each in rows]}
    has_people = any(each.people for _, each in rows)
    counts = ["People"] * has_people + ["Entries", *(sides or {})]
    table = [[one_line(heading, _LONGEST_NAME), *counts, "Valence", SCALE, "95% interval", *last]]
    for number, (name, each) in enumerate(rows):
        felt = ["", ""] if each.valence is None else [f"{each.valence:+z7.2f}", bar(each.valence)]
        shown = " " * name.startswith(" ") * 2 + one_line(name, _LONGEST_NAME)
        more = [one_line(cells[number], 40) for cells in last.values()]
        counts = [f"{each.people or 0:6,}"] * has_people + [f"{each.count:7,}"]
        counts += [f"{own[number]:{len(title)},}" for title, own in (sides or {}).items()]
        table.append([shown, *counts, *felt, wording.interval(each), *more])
    return padded(table)


def padded(table: Sequence[Sequence[str]]) -> list[str]:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in table
    ]
