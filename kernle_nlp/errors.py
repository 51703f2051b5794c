"""The errors that users are meant to read: one line with the cause and the mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class KernleError(Exception):
    """A failure that the user can mend."""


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
