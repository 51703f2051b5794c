"""The writer's words in a daily note, without what Obsidian, Logseq and templates add."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from kernle_nlp.formats.markup import Block, markdown_blocks, without_tasks

# What opens and closes a comment, a template's code, a query or a logbook.
_HIDDEN = {
    "%%": "%%",
    "<%": "%>",
    "{{": "}}",
    "$$": "$$",
    ":LOGBOOK:": ":END:",
    ":PROPERTIES:": ":END:",
    **{f"#+BEGIN_{name}": f"#+END_{name}" for name in ("QUERY", "SRC", "COMMENT", "EXPORT")},
}
_OPENING = re.compile("|".join(map(re.escape, _HIDDEN)))
_LINK = re.compile(r"([!#]?)\[\[([^\[\]\n]*)\]\]")
_PROPERTY = re.compile(r"[ \t]*(?:[-*+][ \t]+)?\**([\w][\w /-]{0,40}?)\**::(?:\*\*)?(?:[ \t](.*))?")
_IN_LINE = re.compile(
    r"\(\([0-9a-f-]{36}\)\)"  # a reference to another block
    r"|[\[(][\w -]{1,40}::[^\[\]()]*[\])]"  # one of Dataview's fields
    r"|(?<!\S)\^[A-Za-z0-9-]{3,}(?=\s*(?:#|$))|\[\^\w+\]:?"  # a block's id, a footnote's mark
    r"|==(?=\S)|(?<=\S)==|(?<!\S)\^\^(?=\w)|(?<=\w)\^\^"  # highlights
    r"|\[#[ABC]\]|\{:height \d+, :width \d+\}|[✅📅⏳🛫] ?\d{4}-\d\d-\d\d"
)
_FURNITURE = re.compile(r"(?:SCHEDULED|DEADLINE): <.*|#\+(?:BEGIN|END)_\w+|[-=*+_#|<>·•←→ ]*")
_CALLOUT = re.compile(r"\[!([\w-]+)\]")
_BOLD_PROMPT = re.compile(r"[ \t]*(?:[-*+][ \t]+)?\*\*[^*]{1,100}(?:[:?]\*\*|\*\*:)")
_OPEN_TASKS = ("TODO", "DOING", "WAITING", "CANCELED", "CANCELLED", "IN-PROGRESS")
_LOGSEQ_OPEN_TASKS = (*_OPEN_TASKS, "NOW", "LATER", "WAIT")
_TAG = re.compile(r"(?<!\S)#(?!\d+(?![\w/-]))(\w[\w/-]*)")
_SPACE_IN_TAG = "\u1d6b"  # a letter that nobody writes holds #[[long walk]] together


@dataclass(frozen=True)
class NoteText:
    lines: list[str]
    tags: list[str]


def read_note(body: str, is_logseq: bool = False) -> NoteText:
    """Headings and open tasks go: they mostly come from a template, and "Gratitude" would sway
    every day.
    """
    tags: list[str] = []
    source = [_source_line(line, tags) for line in _without_hidden(body).split("\n")]
    lines = []
    for block in markdown_blocks("\n".join(line for line in source if line is not None)):
        for line in _own_lines(block, _LOGSEQ_OPEN_TASKS if is_logseq else _OPEN_TASKS):
            line = " ".join(_IN_LINE.sub("", line).split())
            tags += (tag.replace(_SPACE_IN_TAG, " ") for tag in _TAG.findall(line))
            line = _without_closing_tags(line).replace(_SPACE_IN_TAG, " ")
            if not (block.is_heading or _FURNITURE.fullmatch(line)):
                lines.append(line)
    return NoteText(lines, tags)


def _without_hidden(text: str) -> str:
    kept, position, unclosed = [], 0, set()
    for opening in _OPENING.finditer(text):
        if opening.start() < position or opening[0] in unclosed:
            continue
        closing = _HIDDEN[opening[0]]
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(opening[0])
        elif closing != "$$" or text[opening.start() - 1 : opening.start()] in "\n":  # not prices
            kept.append(text[position : opening.start()])
            position = end + len(closing)
    return "".join([*kept, text[position:]])


def _source_line(line: str, tags: list[str]) -> str | None:
    """Done before Markdown is parsed, which would take a link's bar for a table's."""
    if "::" in line and (found := _PROPERTY.fullmatch(line)):
        if found[1].lower() in ("tag", "tags"):
            tags += (tag.strip(" #[]") for tag in re.split(r",|\s(?=#|\[\[)", found[2] or ""))
        return None
    if prompt := _BOLD_PROMPT.match(line):
        line = line[: line.index("**")] + line[prompt.end() :].lstrip()
    if "[[" not in line:
        return line
    targets = [target for _, target in _LINK.findall(line)]
    is_navigation = not re.search(r"\w", _LINK.sub("", line)) and re.search(
        r"\d\d", "".join(targets)
    )
    return "" if is_navigation else _LINK.sub(_link_words, line)


def _link_words(link: re.Match[str]) -> str:
    sign, target = link.groups()
    if sign:
        return "#" + _SPACE_IN_TAG.join(target.split()) if sign == "#" else ""
    page, bar, label = target.partition("|")
    return label if bar else page.partition("#")[0].rpartition("/")[2]


def _own_lines(block: Block, open_tasks: tuple[str, ...]) -> list[str]:
    first, *rest = without_tasks(block).split("\n")
    if callout := _CALLOUT.match(first):
        return [] if callout[1].lower() in ("quote", "cite") else rest
    marker, _, words = first.partition(" ")
    if block.is_item and marker in (*open_tasks, "DONE"):
        return [words, *rest] if marker == "DONE" else rest
    return [first, *rest]


def _without_closing_tags(line: str) -> str:
    """Tags after a sentence, or alone on a line, are labels. One within it is a word too."""
    words = line.split(" ")
    while words and _TAG.fullmatch(words[-1]):
        words.pop()
    return " ".join(words) if not words or not words[-1][-1:].isalnum() else line


# What a template asks, as against what the writer answers.

_PROMPT_ENDS = ("?", ":")
_NOTES_IN_A_ROW = 3


def recurring_prompts(notes: list[list[str]]) -> set[str]:
    """The template may be elsewhere, but its questions stand in one note after another."""
    asked = [{line for line in lines if line.endswith(_PROMPT_ENDS)} for lines in notes]
    runs = zip(*(asked[start:] for start in range(_NOTES_IN_A_ROW)), strict=False)
    return {line for run in runs for line in set.intersection(*run)}


def answers(lines: list[str], template: Collection[str]) -> list[str]:
    """The lines that are not the template's, and what was typed after one of its prompts."""
    return [_answer(line, template) for line in lines if line not in template]


def _answer(line: str, template: Collection[str]) -> str:
    for end in _PROMPT_ENDS:
        prompt, _, answer = line.partition(f"{end} ")
        if answer and prompt + end in template:
            return answer
    return line
