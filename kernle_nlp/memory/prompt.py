"""Working memory as text for a prompt, and what that costs."""

import math
from typing import Any

Item = dict[str, Any]

_TOKENS_A_CHARACTER = 1.3 / 4
TITLE = "# Working memory"
SECTIONS = {  # for each kind, its key in what `load` returns, and its heading
    "checkpoint": ("checkpoint", "Checkpoint"),
    "narrative": ("self_narratives", "Self-narratives"),
    "drive": ("drives", "Drives"),
    "belief": ("beliefs", "Beliefs"),
    "episode": ("episodes", "Episodes"),
    "note": ("recent_notes", "Notes"),
}


def tokens(text: str) -> int:
    return math.ceil(len(text) * _TOKENS_A_CHARACTER)


def as_text(memory: Item) -> str:
    parts = [TITLE]
    for kind, (key, _) in SECTIONS.items():
        if found := memory.get(key):
            items = [found] if kind == "checkpoint" else found
            parts += [heading(kind), *(line(kind, item) for item in items)]
    return "".join(parts)


def heading(kind: str) -> str:
    return f"\n\n## {SECTIONS[kind][1]}"


def line(kind: str, item: Item) -> str:
    """One line whatever the text holds, so that a memory can't pose as a heading."""
    if kind == "checkpoint":
        words = item["current_task"] + _aside("pending", item["pending"])
        words += _aside("context", [item["context"]] if item["context"] else [])
    elif kind == "narrative":
        words = f"[{item['narrative_type']}] {item['content']}"
        words += _aside("themes", item["key_themes"])
        words += _aside("tensions", item["unresolved_tensions"])
    elif kind == "drive":
        words = f"{item['drive_type']}: {item['intensity']:.0%}"
        words += _aside("focus", item["focus_areas"])
    elif kind == "belief":
        words = f"{item['statement']} ({item['confidence']:.0%} sure)"
    else:
        told = item.get("content") or f"{item['objective']} → {item['outcome']}"
        if speaker := item.get("speaker"):
            told = told if told.startswith(f"{speaker}:") else f"{speaker}: {told}"
        words = f"{item['created_at'][:10]}: {told}" + _aside("felt", item["emotion"]["tags"])
        words += _aside("lessons", item.get("lessons", []))
    return "\n- " + " ".join(words.split())


def _aside(label: str, items: list[str]) -> str:
    return f" ({label}: {'; '.join(items)})" if items else ""
