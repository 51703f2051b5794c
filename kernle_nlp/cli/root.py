"""The top of the command tree: how it is run, and completed by the shell."""

import os
import sys
import warnings
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from kernle_nlp.cli.terminal import error_line, in_flags, say, warn
from kernle_nlp.core.errors import KernleError

_INTERRUPTED, _PIPE_CLOSED = 130, 141

# Under each heading of the help: a command's name, and its module and function in this package.
_Sections = dict[str, dict[str, str]]
_ANALYSIS = {
    "points": "topics.points",
    "about": "topics.about",
    "topics": "topics.topics",
    "trajectory": "trajectory.trajectory",
    "people": "trajectory.people",
    "report": "report.report",
    "detect": "detect.detect",
}
_EMOTION = {
    "Analyse a file, or a stack": _ANALYSIS,
    "A stack's moods": {
        name: f"mood.{name}" for name in "summary search mood tag redetect".split()
    },
}
_MODEL = {
    "Commands": {
        "evaluate": "evaluate.evaluate",
        "finetune": "evaluate.finetune",
        "info": "model.info",
        "train": "model.train",
    }
}
_ROOT = {
    "Analyse a file, or a stack": {f"emotion {name}": place for name, place in _ANALYSIS.items()},
    "Keep memories": {
        "import": "stacks.import_file",
        "note": "memories.note",
        "episode": "memories.episode",
        "list": "browsing.list_memories",
        "show": "browsing.show_memory",
        "edit": "browsing.edit",
        "forget": "browsing.forget",
        "export": "stacks.export",
        "stacks": "stacks.stacks",
    },
    "Bring them back": {
        "recall": "recall.recall",
        "search": "recall.search",
        "load": "recall.load",
        "mcp": "stacks.mcp",
    },
    "An agent's state": {
        "narrative": "narratives.narrative",
        "belief": "memories.belief",
        "drive": "state.drive",
        "epoch": "state.epoch",
        "checkpoint": "state.checkpoint",
        "raw": "memories.raw",
        "reflect": "memories.reflect",
        "anxiety": "state.anxiety",
    },
    "More": {"completion": "root.completion", "emotion": "root.emotion", "model": "root.model"},
}


def main() -> None:
    """Run the command, and turn every expected failure into one line and an exit status."""
    warnings.showwarning = lambda message, *_, **__: warn(in_flags(str(message)))
    try:
        # On Windows, click would expand * and ~ in arguments, and those are users' texts.
        status = kernle.main(prog_name="kernle", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.UsageError as error:
        warn(_usage_line(error), "Error")
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        warn("interrupted", "Stopped")
        status = _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED
    except (KernleError, OSError) as error:
        warn(error_line(error), "Error")
        status = 1
    sys.exit(status or 0)


def _usage_line(error: click.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "kernle"
    if isinstance(error, click.NoSuchOption) and error.option_name in ("-s", "--stack"):
        placed = command.replace("kernle", f"kernle {error.option_name} NAME", 1)
        return f"{error.option_name} goes before the command: `{placed}`"
    return f"{' '.join(error.format_message().split()).rstrip('.')}; see `{command} --help`"


def complete_stack(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    from kernle_nlp.store.location import plain_stack_names

    return plain_stack_names(start)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a script that makes the Tab key complete this command.

    \b
    kernle completion bash > ~/.kernle-complete.bash   # and source it in ~/.bashrc
    kernle completion zsh > ~/.kernle-complete.zsh     # and source it in ~/.zshrc, after compinit
    kernle completion fish > ~/.config/fish/completions/kernle.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    script = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    say(script(context.find_root().command, {}, "kernle", "_KERNLE_COMPLETE").source())


class _Commands(UserDict[str, Any]):
    """It holds where each command is, and imports only those that are asked for."""

    def __getitem__(self, name: str) -> Any:
        module, function = self.data[name].split(".")
        return getattr(import_module(f"kernle_nlp.cli.{module}"), function)


class _Sectioned(click.Group):
    """Its help lists the commands under headings. A name with a space is an inner group's."""

    def __init__(self, *arguments: Any, sections: _Sections, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._sections = sections
        self.commands = _Commands(
            (name, place)
            for own in sections.values()
            for name, place in own.items()
            if " " not in name
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, places in self._sections.items():
            with formatter.section(heading):
                commands = _Commands(places).items()
                formatter.write_dl([(name, c.get_short_help_str(200)) for name, c in commands])


@click.group(
    cls=_Sectioned,
    sections=_ROOT,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--stack",
    "-s",
    metavar="NAME",
    shell_complete=complete_stack,
    help="The memory stack. Default: KERNLE_STACK_ID, else 'default'.",
)
@click.version_option(package_name="kernle-nlp", message="%(package)s %(version)s")
@click.pass_context
def kernle(context: click.Context, stack: str | None) -> None:
    """Read emotion from text, and remember it. Everything runs on this machine.

    \b
    kernle emotion about pay --input survey.xlsx --by team
    kernle emotion detect "I'm excited but nervous"
    kernle emotion detect --input reviews.csv --output scored.xlsx
    kernle -s diary import Journal.zip
    kernle -s diary emotion report
    kernle -s diary recall "the move" --feeling homesick
    """
    context.obj = stack


emotion = _Sectioned(
    "emotion", sections=_EMOTION, help="The analysis commands, and those for a stack's moods."
)
model = _Sectioned(
    "model", sections=_MODEL, help="Inspect, evaluate, train and fine-tune the detector."
)
