"""The flags that select memories, which every command that reads them shares."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

from kernle_nlp.records import KINDS

_Command = Callable[..., Any]


def _option(*names: str, **settings: Any) -> Callable[[_Command], _Command]:
    return click.option(*names, **settings)


_OPTIONS = {
    "since": [_option("--since", metavar="WHEN", help="The first day or time, like 2025-03-09.")],
    "until": [_option("--until", metavar="WHEN", help="The last day or time.")],
    "kinds": [
        _option(
            "--kind",
            "-k",
            "kinds",
            multiple=True,
            type=click.Choice(KINDS),
            help="Only this kind of memory. Repeatable.",
        )
    ],
    "tags": [
        _option("--tag", "-t", "tags", multiple=True, help="Any of these emotion tags. Repeatable.")
    ],
    "labels": [
        _option(
            "--label", "labels", multiple=True, help="Any of these labels of yours. Repeatable."
        )
    ],
    "where": [
        _option(
            "--where",
            multiple=True,
            metavar="FIELD=VALUE",
            help="A speaker, source, language or key of the metadata. Repeatable.",
        )
    ],
    "valence_range": [
        _option("--valence-min", type=float, help="The least valence, from -1."),
        _option("--valence-max", type=float, help="The greatest valence, up to 1."),
    ],
    "arousal_range": [
        _option("--arousal-min", type=float, help="The least arousal, from 0."),
        _option("--arousal-max", type=float, help="The greatest arousal, up to 1."),
    ],
    "epoch": [_option("--epoch", metavar="ID", help="Only what happened in this epoch.")],
}


def selection_options(*without: str) -> Callable[[_Command], _Command]:
    """The command gets `selection`, the Python arguments for the flags that were given."""
    names = [name for name in _OPTIONS if name not in without]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_selection(*first: Any, **arguments: Any) -> Any:
            given = {name: _taken(name, arguments) for name in names}
            selection = {name: value for name, value in given.items() if value is not None}
            return command(*first, selection=selection, **arguments)

        for option in reversed([option for name in names for option in _OPTIONS[name]]):
            option(with_selection)
        return with_selection

    return decorate


def pairs(flag: str, given: Iterable[str]) -> list[tuple[str, str]]:
    """Of FIELD=VALUE flags. The value may hold an equals sign itself."""
    parts = [each.partition("=") for each in given]
    if not all(name.strip() and sign for name, sign, _ in parts):
        raise click.UsageError(f"{flag} takes FIELD=VALUE, such as team=north")
    return [(name.strip(), value) for name, _, value in parts]


def _taken(name: str, arguments: dict[str, Any]) -> Any:
    if name.endswith("_range"):
        low, high = (arguments.pop(name.replace("range", end)) for end in ("min", "max"))
        least = -1 if name == "valence_range" else 0
        given = low is not None or high is not None
        return (least if low is None else low, 1 if high is None else high) if given else None
    value = arguments.pop(name)
    if name == "where":
        where: dict[str, list[str | None]] = {}
        for field, wanted in pairs("--where", value):
            where.setdefault(field, []).append(wanted or None)
        return where or None
    return (list(value) or None) if isinstance(value, tuple) else value
