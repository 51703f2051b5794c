"""The public surface, read from the code.

`python tests/surface.py` adds what is new to tests/surface.txt and rewrites docs/reference.md.
It never drops a pinned line, so that a removal can't pass by accident.
"""

import ast
import importlib
import inspect
import sys
from dataclasses import dataclass
from pathlib import Path

import click

from kernle_nlp.cli.root import kernle
from kernle_nlp.memory.stack import OfStack

PINS = Path(__file__).with_name("surface.txt")
REFERENCE = Path(__file__).parent.parent / "docs" / "reference.md"
MODULES = ["kernle_nlp", "kernle_nlp.pandas", "kernle_nlp.dask", "kernle_nlp.sklearn"]
PROTOCOLS = {"__init__", "__enter__", "__exit__", "__iter__", "__len__"}
# What the package's own modules use of a public class.
INNER = """Collection.__init__ Collection.origin Collection.numbered Collection.unread
Collection.unanswered Collection.writers Collection.sample Trajectory.writers Trajectory.sample
Collection.rewritten Collection.joined Collection.is_of_many Collection.is_diary
Collection.about_each Collection.traced
Collection.valences Collection.dated Collection.in_time Collection.discovery
Point.valences Topic.valences
Detector.model_ids Detector.tags Detector.id_for Detector.model_for Detector.reads
Detector.require_aspects Detector.read Detector.read_values Kernle.detector Kernle.was_missed
Trajectory.__init__""".split()

INTRODUCTION = """\
# Reference

Everything on this page keeps working in later releases;
[the rest is private](code.md#the-public-surface). `kernle COMMAND --help` explains a command's
flags. [The command line](commands.md) has what all commands share. The module `kernle` gives the
same names as `kernle_nlp`.

<!-- Written by `python tests/surface.py`; edit the docstrings instead. -->
"""


@dataclass(frozen=True)
class Definition:
    """A public function or class. It is read as source, since some annotations are never run."""

    name: str
    node: ast.FunctionDef | ast.ClassDef


def commands(name="kernle", command=kernle):
    found = {name: command}
    for word, inner in sorted(getattr(command, "commands", {}).items()):
        found |= commands(f"{name} {word}", inner)
    return found


def exports():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def definitions():
    """What is exported. The records that those hold are shown by the docs' examples alone."""
    found = {}
    for name, value in exports():
        if _is_ours(value) and value not in found:
            node = _source(value)
            if parts := [
                base for base in getattr(value, "__bases__", ()) if issubclass(base, OfStack)
            ]:
                node.bases = []
                node.body += [member for part in parts for member in _source(part).body]
            found[value] = Definition(name.removeprefix("kernle_nlp."), node)
    return list(found.values())


def _source(value):
    tree = ast.parse(inspect.getsource(sys.modules[value.__module__]))
    return next(node for node in tree.body if getattr(node, "name", "") == value.__name__)


def _is_ours(value):
    return getattr(value, "__module__", "").startswith("kernle_nlp.")


def fields(node):
    found = [member for member in node.body if isinstance(member, ast.AnnAssign)]
    public = (field for field in found if field.target.id[0] != "_")
    return [field for field in public if f"{node.name}.{field.target.id}" not in INNER]


def attributes(node):
    """What a class sets on its instances."""
    names = (
        part.attr
        for part in ast.walk(node)
        if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
        if ast.unparse(part.value) == "self" and not part.attr.startswith("_")
    )
    return [name for name in dict.fromkeys(names) if f"{node.name}.{name}" not in INNER]


def methods(node):
    return [
        member
        for member in node.body
        if isinstance(member, ast.FunctionDef)
        and (member.name in PROTOCOLS or not member.name.startswith("_"))
        and f"{node.name}.{member.name}" not in INNER
    ]


def parameters(function):
    """Those that can be given by position, and the others."""

    def written(argument, default):
        return argument.arg + (f"={ast.unparse(default)}" if default else "")

    given = function.args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    ordered = [each for each in map(written, given.args, defaults) if each not in ("self", "cls")]
    named = list(map(written, given.kwonlyargs, given.kw_defaults))
    return ordered, named + ([f"**{given.kwarg.arg}"] if given.kwarg else [])


def _is_property(function):
    return any(ast.unparse(each).endswith("property") for each in function.decorator_list)


def pins():
    """A line for each promise, so that an addition never changes an existing line."""
    lines = {f"import {name}" for name, _ in exports()}
    for each in definitions():
        if isinstance(each.node, ast.FunctionDef):
            lines |= _function_pins(each.name, each.node)
            continue
        lines |= {f"{each.name} is {ast.unparse(base)}" for base in each.node.bases}
        lines |= {f"{each.name}.{name}" for name in attributes(each.node)}
        for place, field in enumerate(fields(each.node)):
            lines.add(f"{each.name}.{field.target.id} at {place}")
        for method in methods(each.node):
            lines |= _function_pins(f"{each.name}.{method.name}", method)
    for name, command in commands().items():
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        lines |= {name, *(f"{name} <argument {place}>" for place in range(len(arguments)))}
        for place, parameter in enumerate(command.params):
            label = f"<argument {place}>" if parameter in arguments else parameter.opts[0]
            lines |= {f"{name} {flag}" for flag in _flags(parameter)}
            lines |= {f"{name} {label} {word}" for word in getattr(parameter.type, "choices", ())}
    return lines


def _function_pins(name, function):
    if _is_property(function):
        return {name}
    ordered, named = parameters(function)
    placed = [f"{parameter} at {place}" for place, parameter in enumerate(ordered)]
    return {f"{name}()", *(f"{name}({parameter})" for parameter in placed + named)}


def _flags(parameter):
    is_option = isinstance(parameter, click.Option)
    return [*parameter.opts, *parameter.secondary_opts] if is_option else []


def pinned():
    return set(PINS.read_text(encoding="utf-8").splitlines())


def reference():
    found = definitions()
    functions = [each for each in found if isinstance(each.node, ast.FunctionDef)]
    classes = [each for each in found if each not in functions and _calls(each.node)]
    records = [each for each in found if each not in functions + classes]
    constants = [name.rpartition(".")[2] for name, value in exports() if not callable(value)]
    parts = [
        INTRODUCTION,
        "## Commands",
        _table(["Command", "Does", "Flags"], _command_rows()),
        "## Functions",
        _table(["Function", "Does"], (_call_row(each.name, each.node) for each in functions)),
        f"Constants: {_listed(constants)}.",
        *(part for each in classes for part in _class_section(each)),
        "## Records and errors",
        _table(["Name", "Is a", "Has"], _record_rows(records)),
    ]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _command_rows():
    for name, command in commands().items():
        if command is kernle or not isinstance(command, click.Group):
            arguments = [p for p in command.params if isinstance(p, click.Argument)]
            usage = " ".join([name, *(p.make_metavar(click.Context(command)) for p in arguments)])
            flags = ["/".join(_flags(p)) for p in command.params if _flags(p) and not p.hidden]
            yield f"`{usage}`", command.get_short_help_str(200), _listed(flags)


def _class_section(each):
    yield f"## {each.name}"
    yield from (_call_row(each.node.name, m)[0] for m in _calls(each.node) if m.name == "__init__")
    held = attributes(each.node)
    yield _summary(each.node) + f" Attributes: {_listed(held)}." * bool(held)
    if rows := [_call_row(m.name, m) for m in _calls(each.node) if m.name != "__init__"]:
        yield _table(["Member", "Does"], rows)


def _record_rows(records):
    for each in sorted(records, key=lambda each: each.name):
        parts = [field.target.id for field in fields(each.node)]
        parts += [method.name for method in methods(each.node) if _is_property(method)]
        bases = ", ".join(map(ast.unparse, each.node.bases)) or "dataclass"
        yield f"`{each.name}`", bases, _listed(parts)


def _calls(node):
    """The methods to list. A record goes in the table of records instead."""
    shown = [m for m in methods(node) if m.name == "__init__" or m.name not in PROTOCOLS]
    return [] if fields(node) else shown


def _call_row(name, function):
    ordered, named = parameters(function)
    star = ["*"] if function.args.kwonlyargs else []
    call = "" if _is_property(function) else f"({', '.join([*ordered, *star, *named])})"
    result = ast.unparse(function.returns).replace("compat.", "")
    return f"`{name}{call}`" + f" → `{result}`" * (result != "None"), _summary(function)


def _summary(node):
    return " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())


def _listed(names):
    return ", ".join(f"`{name}`" for name in names)


def _table(header, rows):
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in [header, *rows])
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join([first, "|---" * len(header) + "|", *rest])


if __name__ == "__main__":
    if gone := sorted(pinned() - pins()):
        sys.exit(
            "\n".join([f"Restore these, or if never released delete them from {PINS}:", *gone])
        )
    PINS.write_text("\n".join(sorted(pins())) + "\n", encoding="utf-8")
    REFERENCE.write_text(reference(), encoding="utf-8")
