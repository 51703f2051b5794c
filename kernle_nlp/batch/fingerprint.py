"""Everything that decides a job's output, so that only the same job is ever resumed."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Fingerprint:
    inputs: dict[str, str]  # each file's name and digest, in the job's order
    model: str
    options: dict[str, Any]  # by flag
    release: str

    @classmethod
    def of(cls, files: list[Path], model: str, options: dict[str, Any]) -> Self:
        return cls(
            {str(file): _digest(file) for file in files}, model, options, version("kernle-nlp")
        )

    def change_since(self, earlier: Self) -> str | None:
        for flag, value in self.options.items():
            if (before := earlier.options.get(flag)) != value:
                return f"it began {_given(flag, before)}, and this run is {_given(flag, value)}"
        if self.model != earlier.model:
            return f"it began with the model {earlier.model}, and this run has {self.model}"
        if self.release != earlier.release:
            return f"it began with kernle-nlp {earlier.release}, and this is {self.release}"
        return _changed_input(earlier.inputs, self.inputs)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _given(flag: str, value: Any) -> str:
    if value is None or value is False:
        return f"without {flag}"
    return f"with {flag}" if value is True else f"with {flag} {value}"


def _changed_input(before: dict[str, str], now: dict[str, str]) -> str | None:
    """Content decides, so the files may be touched, moved, or named from another folder."""
    if list(before.values()) == list(now.values()):
        return None
    changes = [
        *(f"{name} has changed" for name in now if before.get(name, now[name]) != now[name]),
        *(f"{name} is new" for name in now if name not in before),
        *(f"{name} is gone" for name in before if name not in now),
    ]
    return f"the input is not the same ({changes[0] if changes else 'its order has changed'})"
