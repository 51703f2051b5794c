"""Options that several commands share, among them the flags that select memories."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from kernle_nlp.cli.terminal import progress, warn
from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.records import KINDS, PERIODS
from kernle_nlp.core.selection import SelectionArguments
from kernle_nlp.formats.table import FORMATS

_Command = TypeVar("_Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def apply(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def pass_kernle(command: Callable[..., None]) -> Callable[..., None]:
    """Call the command with the stack that `-s` names, as its first argument."""

    @functools.wraps(command)
    def with_kernle(**arguments: Any) -> None:
        from kernle_nlp.memory.api import Kernle
        from kernle_nlp.memory.stack import missing_stack, nearest_name

        stack_id = click.get_current_context().obj
        k = Kernle(stack_id, model=arguments.pop("model", None), progress=progress)
        # A stack that doesn't exist reads as empty, so a mistyped name could pass unnoticed.
        with k:
            try:
                command(k, **arguments)
            except KernleError as error:
                name = k.stack_id
                if k.was_missed and nearest_name(name) and "does not exist" not in error.cause:
                    error.hint = "; ".join(filter(None, [error.hint, *missing_stack(name)]))
                raise
            if k.was_missed:
                warn("; ".join(missing_stack(k.stack_id)))

    return with_kernle


def _pairs(_: click.Context, flag: click.Parameter, given: Iterable[str]) -> list[tuple[str, str]]:
    """Of FIELD=VALUE flags. The value may hold an equals sign itself."""
    parts = [each.partition("=") for each in given]
    if not all(name.strip() and sign for name, sign, _ in parts):
        raise click.UsageError(f"{flag.opts[0]} takes FIELD=VALUE, such as team=north")
    return [(name.strip(), value) for name, _, value in parts]


def limit_option(default: int) -> Callable[[_Command], _Command]:
    return click.option(
        "--limit",
        "-l",
        type=click.IntRange(0),
        default=default,
        show_default=True,
        help="How many at most.",
    )


sync_option = click.option("--sync/--no-sync", "-s", default=False, hidden=True)
period_choice = click.Choice(PERIODS, case_sensitive=False)

emotion_options = together(
    click.option("--valence", "-v", type=float, help="From -1 to 1. Default: detected."),
    click.option("--arousal", "-a", type=float, help="From 0 to 1. Default: detected."),
    click.option(
        "--emotion",
        "-e",
        "emotional_tags",
        multiple=True,
        callback=lambda context, flag, tags: list(tags) or None,
        help="An emotion tag. Repeatable.",
    ),
)


def metadata_option(help: str) -> Callable[[Any], Any]:
    return click.option(
        "--meta", "metadata", multiple=True, callback=_pairs, metavar="FIELD=VALUE", help=help
    )


device_option = click.option(
    "--device", default="cpu", metavar="cpu|cuda", help="Where the model runs. Default: cpu."
)
model_option = click.option(
    "--model",
    metavar="NAME_OR_DIR",
    help="A kernle model's folder, or a transformers text classifier. Default: the shipped model.",
)
model_options = together(model_option, device_option)

# Their names are the fields of `ReadOptions`.
columns_option = click.option(
    "--column", multiple=True, metavar="NAME", help="The column that holds the text. Repeatable."
)
reading_options = together(
    click.option("--encoding", default="utf-8", help="The input's encoding. Default: utf-8."),
    click.option(
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="The input's format, if its extension doesn't say.",
    ),
    click.option("--sheet", metavar="NAME", help="The worksheet to read."),
    click.option(
        "--header/--no-header",
        "has_header",
        default=True,
        help="Without a header, the columns are named 1, 2, 3...",
    ),
)
codebook_option = click.option(
    "--codebook", metavar="FILE", help="Your own topics, as `kernle emotion topics -o` writes them."
)
force_option = click.option(
    "--force",
    is_flag=True,
    is_eager=True,
    help="Replace the output even if it is no earlier one of this kind.",
)
day_options = together(
    click.option("--day-first/--month-first", default=None, help="How to read 03/04/2025."),
    click.option(
        "--date-pattern", metavar="PATTERN", help="How daily notes are named, such as DD.MM.YYYY."
    ),
)
dating_options = together(
    click.option("--date-column", metavar="NAME", help="The column that holds the date."),
    day_options,
)


def _moods(context: click.Context, _: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    if not all("=" in mood for mood in given):
        raise click.UsageError("--mood takes NAME=VALUE, such as sleepy=meh")
    return {name: value for name, _, value in (mood.rpartition("=") for mood in given)}


mood_option = click.option(
    "--mood",
    "moods",
    multiple=True,
    callback=_moods,
    metavar="NAME=VALUE",
    help="What a renamed Daylio mood means: rad, good, meh, bad, awful or a valence. Repeatable.",
)
_selection_flags = together(
    click.option("--since", metavar="WHEN", help="The first day or time, like 2025-03-09."),
    click.option("--until", metavar="WHEN", help="The last day or time."),
    click.option(
        "--kind",
        "-k",
        "kinds",
        multiple=True,
        type=click.Choice(KINDS),
        help="Only this kind of memory. Repeatable.",
    ),
    click.option(
        "--tag", "-t", "tags", multiple=True, help="Any of these emotion tags. Repeatable."
    ),
    click.option(
        "--label", "labels", multiple=True, help="Any of these labels of yours. Repeatable."
    ),
    click.option(
        "--where",
        multiple=True,
        callback=_pairs,
        metavar="FIELD=VALUE",
        help="A speaker, source, language or key of the metadata. Repeatable.",
    ),
    click.option("--valence-min", type=float, help="The least valence, from -1."),
    click.option("--valence-max", type=float, help="The greatest valence, up to 1."),
    click.option("--arousal-min", type=float, help="The least arousal, from 0."),
    click.option("--arousal-max", type=float, help="The greatest arousal, up to 1."),
    click.option("--epoch", metavar="ID", help="Only what happened in this epoch."),
)


def selection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `selection`, the Python arguments for the flags that were given."""

    @functools.wraps(command)
    def with_selection(*first: Any, **arguments: Any) -> Any:
        given = {
            name: _pop_argument(name, arguments) for name in SelectionArguments.__annotations__
        }
        selection = {name: value for name, value in given.items() if value is not None}
        return command(*first, selection=selection, **arguments)

    return _selection_flags(with_selection)


def _pop_argument(name: str, arguments: dict[str, Any]) -> Any:
    if name.endswith("_range"):
        low, high = (arguments.pop(name.replace("range", end)) for end in ("min", "max"))
        least = -1 if name == "valence_range" else 0
        given = low is not None or high is not None
        return (least if low is None else low, 1 if high is None else high) if given else None
    value = arguments.pop(name)
    if name == "where":
        where: dict[str, list[str | None]] = {}
        for field, wanted in value:
            where.setdefault(field, []).append(wanted or None)
        return where or None
    return (list(value) or None) if isinstance(value, tuple) else value
