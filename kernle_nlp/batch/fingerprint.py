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
    options: dict[str, Any]  # by name
    release: str

    @classmethod
    def of(cls, files: list[Path], model: str, options: dict[str, Any]) -> Self:
        return cls(
            {str(file): _digest(file) for file in files}, model, options, version("kernle-nlp")
        )

    def change_since(self, earlier: Self) -> str | None:
        if self.options.keys() != earlier.options.keys():
            return "it began with another release of kernle-nlp"
        for name, value in self.options.items():
            if (before := earlier.options[name]) != value:
                return f"it began {_given(name, before)}, and this run is {_given(name, value)}"
        if self.model != earlier.model:
            return f"it began with the model {earlier.model}, and this run has {self.model}"
        if self.release != earlier.release:
            return f"it began with kernle-nlp {earlier.release}, and this is {self.release}"
        return _changed_input(earlier.inputs, self.inputs)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _given(name: str, value: Any) -> str:
    if name == "has_header":
        return f"{'without' if value else 'with'} `has_header=False`"
    if not value and not (name == "day_first" and value is False):
        return f"without `{name}=`"
    values = value if isinstance(value, list) else [value]
    return "with " + " ".join(f"`{name}={each}`" for each in values)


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
