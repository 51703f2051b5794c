"""The errors that users are meant to read: one line with the cause and a hint."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class KernleError(Exception):
    """A failure that the user can put right. It reads as its `cause`, then its `hint`."""

    # A hint names arguments and methods as Python does, in backticks: `sheet=`, `day_first=True`,
    # `list_raw()`. The command line rewords those in cli/terminal.py.
    def __init__(self, cause: object = "", hint: str | None = None) -> None:
        super().__init__(f"{cause}; {hint}" if hint else cause)
        self.cause, self.hint = str(cause), hint


class InvalidInput(KernleError, ValueError):
    """A value that is refused before any work is done."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise KernleError(
            f'{purpose} needs {error.name}; run pip install "kernle-nlp[{extra}]" in this '
            f'environment, or pip install ".[{extra}]" in the checkout'
        ) from error


class NotFound(KernleError, ValueError):
    """An id that names no record, or more than one."""


class ProvenanceError(KernleError):
    """Never raised: here so that `except` clauses written for kernle 0.15 still run."""


class InferenceRequiredError(KernleError):
    """Never raised: here so that `except` clauses written for kernle 0.15 still run."""


class KernleWarning(UserWarning):
    """Something was done, but perhaps not as the user expected."""


# Set by a caller that must pass warnings on. `warnings.catch_warnings` would mix up threads.
heard_warnings = ContextVar[list[str] | None]("heard_warnings", default=None)


def warn(message: str, stacklevel: int = 2) -> None:
    if (heard := heard_warnings.get()) is not None:
        heard.append(message)
    warnings.warn(message, KernleWarning, stacklevel=stacklevel + 1)
