"""Commands for an agent's state: drives, epochs, checkpoints and anxiety."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import limit_option, pass_kernle, sync_option
from kernle_nlp.cli.terminal import inform, json_option, one_line, say, short, show
from kernle_nlp.core.errors import NotFound
from kernle_nlp.core.records import DRIVE_TYPES, EPOCH_TRIGGERS, Epoch
from kernle_nlp.psyche.anxiety import LEVELS

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle


_drive_argument = click.argument("drive_type", metavar="DRIVE", type=click.Choice(DRIVE_TYPES))

_BRIEF_WARNS, _BRIEF_CRITICAL = 50, 80
_TITLES = {"raw_aging": "Raw Entry Aging"}


@click.group()
def drive() -> None:
    """Motivations, each with an intensity from 0 to 1."""


@drive.command("list")
@json_option
@pass_kernle
def list_drives(k: Kernle, as_json: bool) -> None:
    """List the drives, the strongest first.

    \b
    kernle drive list --json
    """
    drives = k.load_drives()
    lines = [
        f"  {each['drive_type']}: {each['intensity']:.0%}"
        + (f" → {', '.join(each['focus_areas'])}" if each["focus_areas"] else "")
        for each in drives
    ]
    show(as_json, drives, ["Drives:", *lines] if drives else ["No drives are set."])


@drive.command("set")
@_drive_argument
@click.argument("intensity", type=float)
@click.option("--focus", "-f", multiple=True, help="What it is aimed at. Repeatable.")
@pass_kernle
def set_drive(k: Kernle, drive_type: str, intensity: float, focus: list[str]) -> None:
    """Set a drive's intensity and focus.

    DRIVE is existence, growth, curiosity, connection or reproduction.

    \b
    kernle drive set curiosity 0.8 --focus "bird song"
    """
    k.drive(drive_type, intensity, focus)
    say(f"Drive {drive_type} set to {intensity:.0%}")


@drive.command()
@_drive_argument
@click.option("--amount", "-a", default=0.2, show_default=True, help="By how much.")
@pass_kernle
def satisfy(k: Kernle, drive_type: str, amount: float) -> None:
    """Lower a drive, to 10% at the least.

    \b
    kernle drive satisfy curiosity --amount 0.3
    """
    if not k.satisfy_drive(drive_type, amount):
        raise NotFound(f"the drive {drive_type} is not set; use `kernle drive set` first")
    say(f"Drive {drive_type} satisfied")


@click.group()
def epoch() -> None:
    """The chapters of a stack's life."""


def _epoch_line(found: Epoch) -> str:
    end = found.ended_at.astimezone().date() if found.ended_at else "now"
    span = f"{found.started_at.astimezone().date()} to {end}"
    return f"{found.id[:8]}  {found.epoch_number}. {one_line(found.name, 60)} ({span})"


@epoch.command()
@click.argument("name")
@click.option(
    "--trigger",
    "-t",
    type=click.Choice(EPOCH_TRIGGERS),
    default="declared",
    help="What began it. Default: declared.",
)
@click.option("--trigger-description", "-d", help="The same, in words.")
@json_option
@pass_kernle
def create(
    k: Kernle, name: str, trigger: str, trigger_description: str | None, as_json: bool
) -> None:
    """Begin an epoch, which closes the open one.

    \b
    kernle epoch create "The new flat"
    """
    id = k.epoch_create(name, trigger, trigger_description)
    show(as_json, {"epoch_id": id, "name": name}, [f"Epoch created: {name}", f"  ID: {short(id)}"])


@epoch.command()
@click.option("--id", help="Default: the open one.")
@click.option("--summary", "-s", help="What it came to.")
@json_option
@pass_kernle
def close(k: Kernle, id: str | None, summary: str | None, as_json: bool) -> None:
    """Close an epoch.

    \b
    kernle epoch close --summary "Settled in at last"
    """
    if id and not k.get_epoch(id):
        raise NotFound(f"no epoch has the id {id!r}; see `kernle epoch list`")
    closed = k.epoch_close(id, summary)
    line = "Epoch closed" if closed else "No such epoch is open."
    show(as_json, {"closed": closed, "consolidation": None}, [line])


@epoch.command("delete")
@click.argument("id")
@json_option
@pass_kernle
def delete_epoch(k: Kernle, id: str, as_json: bool) -> None:
    """Erase an epoch. The memories of its time stay.

    \b
    kernle epoch delete 3f2a91c0
    """
    if not k.epoch_delete(id):
        raise NotFound(f"no epoch has the id {id!r}; see `kernle epoch list`")
    show(as_json, {"deleted": True}, ["Epoch deleted"])


@epoch.command("list")
@limit_option(20)
@json_option
@pass_kernle
def list_epochs(k: Kernle, limit: int, as_json: bool) -> None:
    """List epochs, the latest first.

    \b
    kernle epoch list --limit 5
    """
    epochs = k.get_epochs(limit)
    show(as_json, epochs, list(map(_epoch_line, epochs)) or ["No epochs."])


@epoch.command()
@json_option
@pass_kernle
def current(k: Kernle, as_json: bool) -> None:
    """Show the open epoch.

    \b
    kernle epoch current --json
    """
    found = k.get_current_epoch()
    show(as_json, found, [_epoch_line(found) if found else "No epoch is open."])


@click.group()
def checkpoint() -> None:
    """What was being worked on, for picking it up again."""


@checkpoint.command()
@click.argument("task")
@click.option("--pending", "-p", multiple=True, help="What is left to do. Repeatable.")
@click.option("--context", "-c", help="What you need to know to carry on.")
@click.option("--progress", help="How far it has got.")
@click.option("--next", "-n", help="The next step.")
@click.option("--blocker", "-b", help="What is in the way.")
@sync_option
@pass_kernle
def save(
    k: Kernle, task: str, pending: list[str], context: str | None, sync: bool, **notes: Any
) -> None:
    """Save a checkpoint.

    \b
    kernle checkpoint save "Unpacking" --pending Books --next "The kitchen"
    """
    labelled = [
        f"{n.capitalize()}: {notes[n]}" for n in ("progress", "next", "blocker") if notes[n]
    ]
    k.checkpoint(task, pending, " | ".join(filter(None, [context, *labelled])), sync)
    say(f"Checkpoint saved: {one_line(task, 80)}")


@checkpoint.command()
@json_option
@pass_kernle
def load(k: Kernle, as_json: bool) -> None:
    """Show the newest checkpoint.

    \b
    kernle checkpoint load --json
    """
    lines = ["No checkpoint."]
    if last := k.load_checkpoint():
        lines = [f"Task: {last['current_task']}", f"  Saved: {last['timestamp']}"]
        lines += [f"  Pending: {item}" for item in last["pending"]]
        lines += [f"  Context: {last['context']}"] if last["context"] else []
    show(as_json, last, lines)


@checkpoint.command()
@pass_kernle
def clear(k: Kernle) -> None:
    """Erase every checkpoint.

    \b
    kernle -s scratch checkpoint clear
    """
    say("Checkpoints cleared" if k.clear_checkpoint() else "No checkpoint.")


@click.command()
@click.option("--detailed", "-d", is_flag=True, help="Say why, and what lowers each dimension.")
@click.option("--actions", "-a", is_flag=True, help="List the recommended actions.")
@click.option("--auto", is_flag=True, help="Carry out the actions that need no words from you.")
@click.option("--context", "-c", "tokens", type=int, help="Tokens in the context now.")
@click.option("--limit", "-l", default=200_000, show_default=True, help="Tokens that it can hold.")
@click.option("--stack-level", is_flag=True, help="Only the stack's own five dimensions.")
@click.option("--emergency", "-e", is_flag=True, help="Make the emergency save now.")
@click.option("--summary", "-s", help="Words to keep with an emergency save.")
@click.option("--no-save", is_flag=True, help="Make no emergency save at Critical.")
@click.option("--brief", "-b", is_flag=True, help="One line: OK, WARN or CRITICAL.")
@click.option("--source", hidden=True, expose_value=False)
@click.option("--triggered-by", hidden=True, expose_value=False)
@json_option
@pass_kernle
def anxiety(k: Kernle, tokens: int | None, limit: int, summary: str | None, **flags: bool) -> None:
    """Score how much memory is at risk or untended, from 0 to 100.

    \b
    kernle anxiety --detailed --context 120000
    """
    if flags["emergency"]:
        show(flags["as_json"], k.emergency_save(summary), ["Emergency save made."])
        return
    advise = flags["detailed"] or flags["actions"] or flags["auto"]
    report = k.get_anxiety_report(tokens, limit, advise, stack_level=flags["stack_level"])
    score, saved = report["overall_score"], {}
    if flags["brief"]:
        word = "CRITICAL" if score >= _BRIEF_CRITICAL else "WARN" if score >= _BRIEF_WARNS else "OK"
        lines = [f"{word} ({score}/100)"]
    else:
        lines = list(_report_lines(report, flags["detailed"]))
    done = None
    if report["overall_level"] == LEVELS[-1].name and not flags["no_save"]:
        saved, done = {"emergency_save": k.emergency_save(summary)}, "Emergency save made."
    elif flags["auto"] and any(a["method"] == "checkpoint" for a in report["recommendations"]):
        last = k.load_checkpoint()
        work = (last["current_task"], last["pending"], last["context"]) if last else ("Auto-save",)
        k.checkpoint(*work)
        done = "Checkpoint saved."
    if done and (flags["brief"] or flags["as_json"]):
        inform(done)
    elif done:
        lines += ["", f"  {done}"]
    show(flags["as_json"], {**report, **saved}, lines)


def _report_lines(report: dict[str, Any], detailed: bool) -> Iterator[str]:
    yield "Memory Anxiety Report"
    yield "  Overall: {overall_emoji} {overall_level} ({overall_score}/100)".format_map(report)
    yield ""
    for name, dimension in report["dimensions"].items():
        title = _TITLES.get(name, name.replace("_", " ").title())
        yield f"  {title:21}{dimension['emoji']} {dimension['score']:3}%"
        if detailed:
            yield f"      {dimension['detail']}"
            if dimension["score"]:
                yield f"      {_advice(dimension['advice'], dimension['command'])}"
    if (expressed := report["expressed_anxiety"])["memories"]:
        yield (
            f"\n  Beside the score, the past week's memories with anxiety or fear: "
            f"{expressed['anxious']:,} of {expressed['memories']:,}"
        )
    if "recommendations" in report:
        yield "\n  Recommended actions:" + ("" if report["recommendations"] else " none")
        for action in report["recommendations"]:
            yield f"    [{action['priority']}] {_advice(action['description'], action['command'])}"


def _advice(words: str, command: str | None) -> str:
    return f"{words}: {command}" if command else words
