"""A codebook: the user's own list of topics, each with the phrases that describe it."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput, KernleError
from kernle_nlp.core.selection import folded
from kernle_nlp.formats.atomic import check_place, replacing
from kernle_nlp.formats.files import text_stream
from kernle_nlp.formats.table import FORMATS
from kernle_nlp.text.words import words_in_order

Codebook = Mapping[str, tuple[str, ...]]
GivenCodebook = str | os.PathLike[str] | Mapping[str, str | Iterable[str] | None]

_LONGEST_TOPIC, _MOST_PHRASES, _LARGEST_FILE = 200, 1000, 1_000_000
_INSTRUCTIONS = """\
# A topic a line: its name, a colon, and the phrases that describe it, with commas between them.
# To rename a topic, change the name. To merge topics, give them one name. To drop one, delete it.
"""
# Its indent with any bullet, and its words up to a comment, which a spreadsheet may have quoted.
_LINE = re.compile(r'^(\s*(?:(?:[-*•]|\d+[.)])\s+)?)(?:"?#.*|(.*?)(?:\s#\s.*)?)$')
_PHRASE = re.compile(r'\s*(?:"[^"]+"|“[^”]+”)(?=\s*(?:[,;]|$))|[^,;|\t，、；،]+')
_AROUND = ' \t"“”„[]*'
_NO_COLON = re.compile(r"[,;|\t=>]|\s[-–—]\s")


def checked_topic(topic: object) -> str:
    name = " ".join(checks.text("the topic", topic).split())
    if len(name) > _LONGEST_TOPIC or not words_in_order(name):
        raise InvalidInput(f"{name[:40]!r} is no topic", "give a word, a name or a short phrase")
    return name


def codebook_of(given: GivenCodebook | None) -> Codebook:
    """From a file or a mapping. Names that differ only in letter case are one topic."""
    if given is None:
        return {}
    listed = given.items() if isinstance(given, Mapping) else _lines(Path(given).expanduser())
    found, names = dict[str, tuple[str, ...]](), dict[str | None, str]()
    for written, phrases in listed:
        name = checked_topic(written)
        own = [checked_topic(phrase) for phrase in checks.texts("a topic's phrases", phrases)]
        first = names.setdefault(folded(name), name)
        found[first] = tuple(dict.fromkeys([*found.get(first, ()), *(own or [name])]))
    if not found:
        raise InvalidInput("the codebook has no topics", "give it a line such as: pay: pay, bonus")
    if sum(map(len, found.values())) > _MOST_PHRASES:
        raise InvalidInput(f"the codebook has over {_MOST_PHRASES:,} phrases", "use fewer")
    return found


def codebook_for(topics: Iterable[str], codebook: Codebook) -> Codebook:
    """Each topic with its phrases: the codebook's, if that has it, or else its own words."""
    known = {folded(name): (name, phrases) for name, phrases in codebook.items()}
    names = map(checked_topic, topics)
    return dict(known.setdefault(folded(name), (name, (name,))) for name in names)


def check_free(path: Path, force: bool) -> None:
    """Not even an earlier codebook is replaced unasked, since it may hold the user's edits."""
    if FORMATS.get(path.suffix[1:].lower(), "txt") != "txt":  # it may be the survey itself
        hint = "name a file that ends in .txt; for the figures, use `json=True`"
        raise InvalidInput(f"a codebook is plain text, not {path.suffix}", hint)
    check_place(path)
    if path.exists() and not force:
        hint = "name another file, or replace it with `force=True`"
        raise KernleError(f"{path} exists, so it is left as it is", hint)


def write_codebook(codebook: Codebook, path: Path) -> None:
    if not codebook:
        raise KernleError(f"there are no topics, so {path} is not written")
    lines = (
        f"{name}: " + ", ".join(p if _PHRASE.fullmatch(p) else f'"{p}"' for p in phrases) + "\n"
        for name, phrases in codebook.items()
    )
    with replacing(path) as stream:
        stream.write("".join([_INSTRUCTIONS, *lines]).encode(errors="replace"))


def _lines(path: Path) -> list[tuple[str, list[str]]]:
    try:
        with text_stream(path.open("rb"), "utf-8") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise KernleError(f"the codebook {path} can't be read: {error.strerror}") from error
    except UnicodeError as error:
        raise InvalidInput(f"the codebook {path} is not UTF-8", "save it as UTF-8 text") from error
    if len(text) > _LARGEST_FILE:
        raise InvalidInput(f"{path} is too large for a codebook")
    found, topics_indent = list[tuple[str, list[str]]](), math.inf
    for number, whole in enumerate(text.splitlines(), 1):
        indent, line = _LINE.findall(whole)[0]
        if not line.strip(_AROUND + ",;"):
            continue
        name, *rest = re.split("[:：]", line, maxsplit=1)
        if not rest and len(indent) > topics_indent:
            found[-1][1].extend(_phrases(line))
            continue
        name = name.strip(_AROUND + ",;")
        if not words_in_order(name) or "{" in name or (not rest and _NO_COLON.search(name)):
            hint = "save it as plain text, with lines such as: pay: salary, bonus"
            raise InvalidInput(f"line {number} of {path} is no name with a colon after it", hint)
        found.append((name, _phrases("".join(rest))))
        topics_indent = len(indent) if rest else math.inf
    return found


def _phrases(line: str) -> list[str]:
    return [bare for phrase in _PHRASE.findall(line) if (bare := phrase.strip(_AROUND))]
