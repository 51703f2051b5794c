"""Commands that bring memories back: recall, search and load."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.cli.options import (
    limit_option,
    pass_kernle,
    selection_options,
    sync_option,
    together,
)
from kernle_nlp.cli.terminal import feeling, json_option, one_line, show, stored_feeling

if TYPE_CHECKING:
    from kernle_nlp.memory.api import Kernle
    from kernle_nlp.memory.recall.hits import Hit

_ALWAYS_SHOWN = "meaning", "words", "neighbours", "mood"

_mood_options = together(
    click.option("--valence", "-v", type=float, help="The mood's valence, from -1 to 1."),
    click.option("--arousal", "-a", type=float, help="The mood's arousal, from 0 to 1."),
    click.option("--feeling", "-f", "words", metavar="TEXT", help="The mood, in words."),
)


def _mood(
    valence: float | None, arousal: float | None, words: str | None
) -> tuple[float, float] | str | None:
    if valence is None and arousal is None:
        return words
    if valence is None or arousal is None or words is not None:
        raise click.UsageError("give the mood as --valence with --arousal, or as --feeling")
    return valence, arousal


@click.command()
@click.argument("query", required=False)
@_mood_options
@click.option(
    "--mode",
    "-m",
    type=click.Choice(["congruent", "repair", "neutral"]),
    default="congruent",
    help="Prefer what felt like the mood (default), what felt better, or neither.",
)
@click.option("--weight", type=float, help="How much mood counts; 0 is not at all.")
@click.option(
    "--min-similarity",
    type=float,
    metavar="COSINE",
    help="Leave out what is further from the query. 0.2 drops the weak hits.",
)
@click.option(
    "--as-of", metavar="WHEN", help="See only what had happened, in the mood of that time."
)
@selection_options
@limit_option(10)
@json_option
@pass_kernle
def recall(
    k: Kernle,
    valence: float | None,
    arousal: float | None,
    words: str | None,
    as_json: bool,
    selection: dict[str, Any],
    **options: Any,
) -> None:
    """Find the memories that fit a topic and a mood. Without a mood, the topic decides.

    \b
    kernle recall "the launch" --feeling "worn out and worried" --mode repair
    """
    hits = k.recall(mood=_mood(valence, arousal, words), **options, **selection)
    lines = [f"Mood: {feeling(*hits.mood)}"] if hits.mood else []
    lines += [line for hit in hits for line in _hit_lines(hit)]
    if hits and all(hit.weak for hit in hits):
        lines.append("\nEvery match is weak: perhaps nothing here is about that.")
    show(as_json, hits, lines if hits else ["No memories match."])
    if hits.left_out:
        note = f"Not ranked by mood, since no model reads their language: {hits.left_out:,}."
        click.echo(note, err=True)


def _hit_lines(hit: Hit) -> list[str]:
    shown = {name: part for name, part in vars(hit.parts).items() if part or name in _ALWAYS_SHOWN}
    parts = ", ".join(f"{name} {part:+z.2f}" for name, part in shown.items())
    felt = stored_feeling(hit.emotion)
    weak = f"  (weak match: similarity {hit.similarity:z.2f})" if hit.weak else ""
    told = f"{hit.speaker}: {hit.passage}" if hit.speaker else hit.passage
    return [
        f"\n{hit.id[:8]}  {hit.at.date()}  {hit.kind}  {felt}{weak}{'  (replaced)' * hit.replaced}",
        f"  {one_line(told, 600)}",
        *(f"  Later, {each.at.date()}: {one_line(each.text, 200)}" for each in hit.later),
        f"  Score {hit.score:z.2f}: {parts}",
    ]


@click.command()
@click.argument("query")
@limit_option(10)
@click.option("--min-score", "-m", type=float, help="The least cosine similarity.")
@selection_options
@json_option
@pass_kernle
def search(k: Kernle, as_json: bool, selection: dict[str, Any], **options: Any) -> None:
    """Find episodes, notes and beliefs by topic alone.

    \b
    kernle search "bike repair" --limit 3
    """
    found = k.search(**options, **selection)
    lines = []
    for each in found:
        same = each["content"].startswith(each["title"])
        words = each["content"] if same else f"{each['title']} → {each['content']}"
        lines.append(f"{each['id'][:8]}  {each['date']}  [{each['type']}] {one_line(words, 160)}")
    show(as_json, found, lines or ["No memories match."])


@click.command()
@click.option(
    "--budget",
    "-b",
    type=click.IntRange(100, 50_000),
    default=8000,
    show_default=True,
    help="In tokens.",
)
@click.option("--no-truncate", is_flag=True, help="Keep long memories whole.")
@click.option("--topic", help="Prefer memories about this.")
@_mood_options
@selection_options
@sync_option
@json_option
@pass_kernle
def load(
    k: Kernle,
    budget: int,
    no_truncate: bool,
    topic: str | None,
    sync: bool,
    as_json: bool,
    selection: dict[str, Any],
    **mood: Any,
) -> None:
    """Print working memory, as text ready for a prompt.

    \b
    kernle load --budget 500 --topic "the launch"
    """
    memory = k.load(
        budget, not no_truncate, sync=sync, topic=topic, mood=_mood(**mood), **selection
    )
    show(as_json, memory, [k.format_memory(memory)])
