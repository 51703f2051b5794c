"""The `kernle` command: parse, call, print."""

import os
import sys
import warnings

import click

from kernle_nlp.cli.root import kernle
from kernle_nlp.cli.terminal import error_line, in_flags, warn
from kernle_nlp.core.errors import KernleError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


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
