"""The `kernle emotion` commands that read and correct the feelings of a stack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.affect import arousal_word, valence_word
from kernle_nlp.cli.options import limit_option, model_option, pass_kernle, together
from kernle_nlp.cli.terminal import feeling, json_option, one_line, say, short, show
from kernle_nlp.errors import NotFound

if TYPE_CHECKING:
    from kernle_nlp.api import Kernle
    from kernle_nlp.compat import EmotionHit

_BAR_WIDTH = 20
_DAYS_SHOWN = 7

range_options = together(
    click.option("--valence-min", type=float, help="The least valence, from -1."),
    click.option("--valence-max", type=float, help="The greatest valence, up to 1."),
    click.option("--arousal-min", type=float, help="The least arousal, from 0."),
    click.option("--arousal-max", type=float, help="The greatest arousal, up to 1."),
)


def range_of(name: str, bounds: dict[str, Any]) -> tuple[float, float] | None:
    """The range that `range_options` gave. A bound of 0 counts."""
    low, high = bounds[f"{name}_min"], bounds[f"{name}_max"]
    if low is None and high is None:
        return None
    return (-1 if name == "valence" else 0) if low is None else low, 1 if high is None else high


def _bar(share: float) -> str:
    return f"[{'█' * round(share * _BAR_WIDTH):░<{_BAR_WIDTH}}]"


def _show_hits(hits: list[EmotionHit], as_json: bool) -> None:
    lines = []
    for hit in hits:
        felt = feeling(hit["emotional_valence"], hit["emotional_arousal"], hit["emotional_tags"])
        words = " → ".join(filter(None, [hit["objective"], hit["outcome_description"]]))
        lines += [f"{hit['id'][:8]}  {hit['created_at'][:10]}  {felt}", f"  {one_line(words, 160)}"]
    show(as_json, hits, lines or ["No memories match."])


@click.command()
@click.option("--days", "-d", default=7, show_default=True, help="How far back to look.")
@json_option
@pass_kernle
def summary(k: Kernle, days: int, as_json: bool) -> None:
    """The mood of the past days.

    \b
    kernle emotion summary --days 30
    """
    mood = k.get_emotional_summary(days)
    valence, arousal = mood["average_valence"], mood["average_arousal"]
    lines = [
        f"Emotional Summary (past {days} days)",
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
    empty = [lines[0], "  No episodes or notes in that time; a larger --days looks further back."]
    show(as_json, mood, lines if mood["episode_count"] else empty)


@click.command()
@click.option("--positive", is_flag=True, help="Valence from 0.3 to 1.")
@click.option("--negative", is_flag=True, help="Valence from -1 to -0.3.")
@click.option("--calm", is_flag=True, help="Arousal from 0 to 0.3.")
@click.option("--intense", is_flag=True, help="Arousal from 0.7 to 1.")
@range_options
@click.option("--tag", "-t", "tags", multiple=True, help="Any of these emotion tags. Repeatable.")
@limit_option(10)
@json_option
@pass_kernle
def search(k: Kernle, tags: list[str], limit: int, as_json: bool, **bounds: Any) -> None:
    """Find episodes and notes by how they felt, the newest first.

    \b
    kernle emotion search --negative --intense
    kernle emotion search --valence-min 0.5 --tag relief
    """

    def chosen(name: str, **presets: tuple[float, float]) -> tuple[float, float] | None:
        given = [span for preset, span in presets.items() if bounds[preset]]
        if len(given) > 1:
            raise click.UsageError(f"--{' and --'.join(presets)} exclude each other")
        return given[0] if given else range_of(name, bounds)

    valence = chosen("valence", positive=(0.3, 1), negative=(-1, -0.3))
    arousal = chosen("arousal", calm=(0, 0.3), intense=(0.7, 1))
    _show_hits(k.search_by_emotion(valence, arousal, tags, limit), as_json)


@click.command()
@click.option("--valence", "-v", type=float, required=True, help="From -1 to 1.")
@click.option("--arousal", "-a", type=float, required=True, help="From 0 to 1.")
@limit_option(10)
@json_option
@pass_kernle
def mood(k: Kernle, valence: float, arousal: float, limit: int, as_json: bool) -> None:
    """Episodes and notes that felt most like this mood.

    \b
    kernle emotion mood --valence 0.5 --arousal 0.2
    """
    _show_hits(k.get_mood_relevant_memories(valence, arousal, limit), as_json)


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
@model_option
@pass_kernle
def redetect(k: Kernle) -> None:
    """Rescore what another model detected. What you gave is kept.

    \b
    kernle emotion redetect --model my-model
    """
    say(f"Memories rescored: {k.redetect():,}")


COMMANDS = [summary, search, mood, tag, redetect]
