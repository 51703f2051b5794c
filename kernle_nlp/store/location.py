"""Which file a stack lives in."""

import hashlib
import os
import re
from pathlib import Path

from kernle_nlp.errors import InvalidInput

_LONGEST_NAME = 100


def stack_name(given: str | None) -> str:
    name = given or os.environ.get("KERNLE_STACK_ID") or "default"
    if (
        name.strip() in ("", ".", "..")
        or len(name) > _LONGEST_NAME
        or re.search(r"[/\\]", name)
        or not name.isprintable()
    ):
        raise InvalidInput(
            f"{name[:120]!r} can't name a stack; use up to {_LONGEST_NAME} characters, no slashes"
        )
    return name


def stack_path(name: str) -> Path:
    """A name that some file system would confuse with another, say by case, gets a checksum."""
    stem = re.sub(r"[^a-z0-9._-]", "_", name.lower())
    if stem != name:
        stem += "~" + hashlib.sha256(name.encode()).hexdigest()[:16]
    return _folder() / f"{stem}.db"


def plain_stack_names() -> list[str]:
    """The stacks on disk, but for those with a checksum, whose file doesn't give their name."""
    return sorted(path.stem for path in _folder().glob("*.db") if "~" not in path.stem)


def _folder() -> Path:
    return Path(os.environ.get("KERNLE_DATA_DIR") or "~/.kernle").expanduser().absolute() / "nlp"
