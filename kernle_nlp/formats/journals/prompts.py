"""Tell what a template asks from what the writer answers."""

from collections.abc import Collection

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
