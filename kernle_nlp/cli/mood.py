"""The `kernle emotion` commands that read and correct the feelings of a stack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import limit_option, model_option, pass_kernle, selection_options
from kernle_nlp.cli.terminal import feeling, json_option, one_line, say, short, show, unread_mark
from kernle_nlp.core.emotion import arousal_word, valence_word
from kernle_nlp.core.errors import NotFound
from kernle_nlp.present.wording import mood_notes

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle

_BAR_WIDTH = 20
_DAYS_SHOWN = 7
_PRESETS = {
    "valence_range": {"positive": (0.3, 1), "negative": (-1, -0.3)},
    "arousal_range": {"calm": (0, 0.3), "intense": (0.7, 1)},
}


def _bar(share: float) -> str:
    return f"[{'█' * round(share * _BAR_WIDTH):░<{_BAR_WIDTH}}]"


def _show_hits(hits: list[dict[str, Any]], as_json: bool) -> None:
    lines = []
    for hit in hits:
        felt = feeling(hit["emotional_valence"], hit["emotional_arousal"], hit["emotional_tags"])
        if not hit.get("understood", True):
            felt += unread_mark(hit["language"])
        words = " → ".join(filter(None, [hit["objective"], hit["outcome_description"]]))
        lines += [f"{hit['id'][:8]}  {hit['created_at'][:10]}  {felt}", f"  {one_line(words, 160)}"]
    show(as_json, hits, lines or ["No memories match."])


@click.command()
@click.option("--days", "-d", default=7, show_default=True, help="How far back to look.")
@selection_options
@json_option
@pass_kernle
def summary(k: Kernle, days: int, selection: dict[str, Any], as_json: bool) -> None:
    """The mood of the past days.

    \b
    kernle emotion summary --days 30
    kernle emotion summary --since 2025-03-01 --where speaker=Ana
    """
    mood = k.get_emotional_summary(days, **selection)
    is_dated = selection.keys() & {"since", "until", "epoch"}
    valence, arousal = mood["average_valence"], mood["average_arousal"]
    lines = [
        "Emotional Summary" + ("" if is_dated else f" (past {days} days)"),
        f"  Avg Valence:  {_bar((valence + 1) / 2)} {valence:+z.2f} ({valence_word(valence)})",
        f"  Avg Arousal:  {_bar(arousal)} {arousal:.2f} ({arousal_word(arousal)})",
        "",
        "  Dominant Emotions:",
        *(f"    • {tag}" for tag in mood["dominant_emotions"] or ["none"]),
        "",
        "  Trajectory:",
        *(
            f"    {day['date']}: {feeling(day['valence'], day['arousal'])}"
            for day in mood["emotional_trajectory"][-_DAYS_SHOWN:]
        ),
    ]
    hint = "widen the selection" if selection else "a larger --days looks further back"
    empty = [lines[0], f"  No episodes or notes in that time; {hint}."]
    lines = lines if mood["episode_count"] else empty
    if notes := mood_notes(mood["speaker"], mood["left_out"]):
        lines += ["", *(f"  {note}" for note in notes)]
    show(as_json, mood, lines)


@click.command()
@click.option("--positive", is_flag=True, help="Valence from 0.3 to 1.")
@click.option("--negative", is_flag=True, help="Valence from -1 to -0.3.")
@click.option("--calm", is_flag=True, help="Arousal from 0 to 0.3.")
@click.option("--intense", is_flag=True, help="Arousal from 0.7 to 1.")
@selection_options
@limit_option(10)
@json_option
@pass_kernle
def search(k: Kernle, selection: dict[str, Any], limit: int, as_json: bool, **flags: bool) -> None:
    """Find episodes and notes by how they felt, the newest first.

    \b
    kernle emotion search --negative --intense
    kernle emotion search --valence-min 0.5 --tag relief
    """
    for name, presets in _PRESETS.items():
        given = [span for flag, span in presets.items() if flags[flag]]
        if len(given) > 1:
            raise click.UsageError(f"--{' and --'.join(presets)} exclude each other")
        if given:
            selection[name] = given[0]
    _show_hits(k.search_by_emotion(limit=limit, **selection), as_json)


@click.command()
@click.option("--valence", "-v", type=float, required=True, help="From -1 to 1.")
@click.option("--arousal", "-a", type=float, required=True, help="From 0 to 1.")
@selection_options
@limit_option(10)
@json_option
@pass_kernle
def mood(
    k: Kernle, valence: float, arousal: float, selection: dict[str, Any], limit: int, as_json: bool
) -> None:
    """Episodes and notes that felt most like this mood.

    \b
    kernle emotion mood --valence 0.5 --arousal 0.2
    """
    _show_hits(k.get_mood_relevant_memories(valence, arousal, limit, **selection), as_json)


@click.command()
@click.argument("id")
@click.option("--valence", "-v", type=float, help="From -1 to 1.")
@click.option("--arousal", "-a", type=float, help="From 0 to 1.")
@click.option("--tag", "-t", "tags", multiple=True, help="Replaces the tags. Repeatable.")
@pass_kernle
def tag(k: Kernle, id: str, valence: float | None, arousal: float | None, tags: list[str]) -> None:
    """Say how a memory felt. What you don't give stays as it is.

    \b
    kernle emotion tag 3f2a91c0 --valence -0.4 --tag fatigue
    """
    if valence is None and arousal is None and not tags:
        raise click.UsageError("give --valence, --arousal or --tag")
    if not k.add_emotional_association(id, valence, arousal, tags or None):
        raise NotFound(f"no episode, note or narrative has the id {id!r}; check the stack")
    say(f"Emotion set for {short(id)}")


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also what a model of your own detected.")
@model_option
@pass_kernle
def redetect(k: Kernle, everything: bool) -> None:
    """Rescore what another model detected. What you gave is kept.

    \b
    kernle emotion redetect --model my-model
    """
    say(f"Memories rescored: {k.redetect(all=everything):,}")
