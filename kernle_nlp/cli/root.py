"""The top of the command tree, and its completion by the shell."""

from typing import Any

import click

from kernle_nlp.cli import (
    browsing,
    memories,
    mood,
    narratives,
    recall,
    stacks,
    state,
    topics,
    trajectory,
    transfer,
)
from kernle_nlp.cli.detect import detect
from kernle_nlp.cli.evaluate import evaluate, finetune
from kernle_nlp.cli.model import model
from kernle_nlp.cli.people import people
from kernle_nlp.cli.report import report
from kernle_nlp.cli.terminal import say

_ANALYSIS = ["points", "about", "topics", "trajectory", "people", "report", "detect"]
_ROOT_SECTIONS = {
    "Analyse a file, or a stack": [f"emotion {name}" for name in _ANALYSIS],
    "Keep memories": "import note episode list show edit forget export stacks".split(),
    "Bring them back": "recall search load mcp".split(),
    "An agent's state": "narrative belief drive epoch checkpoint raw reflect anxiety".split(),
}
_EMOTION_SECTIONS = {
    "Analyse a file, or a stack": _ANALYSIS,
    "A stack's moods": "summary search mood tag redetect".split(),
}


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


class _Sectioned(click.Group):
    """Its help lists the commands under headings. A name may reach into an inner group."""

    def __init__(self, *arguments: Any, sections: dict[str, list[str]], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = dict(sorted(self.commands.items()))
        listed = {name for names in self._sections.values() for name in names}
        sections = self._sections | {"More": [name for name in commands if name not in listed]}
        for name, group in self.commands.items():
            if isinstance(group, click.Group):
                commands |= {f"{name} {inner}": each for inner, each in group.commands.items()}
        for heading, names in sections.items():
            if shown := [name for name in names if name in commands]:
                with formatter.section(heading):
                    formatter.write_dl([(n, commands[n].get_short_help_str(200)) for n in shown])


@click.group(
    cls=_Sectioned,
    sections=_ROOT_SECTIONS,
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
    "emotion",
    [detect, *topics.COMMANDS, *mood.COMMANDS, trajectory.trajectory, people, report],
    help="The analysis commands, and those for a stack's moods.",
    sections=_EMOTION_SECTIONS,
)
model.add_command(evaluate)
model.add_command(finetune)
for module in (browsing, memories, narratives, recall, stacks, state, transfer):
    for command in module.COMMANDS:
        kernle.add_command(command)
for command in (completion, emotion, model):
    kernle.add_command(command)
