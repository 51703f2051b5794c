"""`kernle emotion about`, `topics` and `points`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kernle_nlp.analysis.statistics import differences
from kernle_nlp.cli.collection import (
    by_option,
    explain,
    feeling_lines,
    pass_collection,
    rating_option,
)
from kernle_nlp.cli.options import limit_option
from kernle_nlp.cli.terminal import inform, json_option, one_line, say, say_json
from kernle_nlp.formats.codebook import check_free
from kernle_nlp.present import wording
from kernle_nlp.present.wording import difference_sentences, label, short_id

if TYPE_CHECKING:
    from kernle_nlp.analysis.collection import Collection
    from kernle_nlp.analysis.topics.records import Mention, Point, Topic

_QUOTE_WIDTH = 330  # room for the longest, so that none is cut short

_quotes_option = click.option(
    "--quotes",
    type=click.IntRange(0),
    default=2,
    show_default=True,
    help="How many quotations to show for each.",
)


@click.command()
@click.argument("names", metavar="TOPIC...", nargs=-1, required=True)
@by_option
@rating_option
@_quotes_option
@json_option
@pass_collection
def about(
    entries: Collection, names: Sequence[str], by: str | None, quotes: int, as_json: bool
) -> None:
    """How the texts feel about a topic or a person.

    \b
    kernle -s diary emotion about work family "my sister"
    kernle emotion about pay workload --input survey.xlsx --by team
    """
    found = entries.about_each(names, by)
    compared = differences({topic.name: topic.valences for topic in found})
    if as_json:
        listed = [topic.to_dict(quotes) | {"mentions": topic.mentions} for topic in found]
        say_json(_as_json(entries, topics=listed, differences=compared))
    elif entries:
        say(*_table("Topic", found))
        for topic in found:
            say("", *_topic_lines(topic, quotes))
        if compared:
            say("", *difference_sentences(compared))
    explain(entries, as_json)


@click.command()
@limit_option(12)
@by_option
@rating_option
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write the topics as a codebook, to edit and give to --codebook.",
)
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
@json_option
@pass_collection
def topics(
    entries: Collection, limit: int, by: str | None, output: Path | None, force: bool, as_json: bool
) -> None:
    """What the texts are about, and how many are negative and positive about each.

    \b
    kernle -s diary emotion topics
    kernle emotion topics --input reviews.csv --rating stars
    kernle emotion topics --input survey.xlsx --by team -o codebook.txt
    """
    if output:
        check_free(output.expanduser(), force)  # before the texts are read
    found = entries.topics(limit, by)
    if as_json:
        listed, people = ([topic.to_dict() for topic in own] for own in (found, found.people))
        say_json(_as_json(entries, topics=listed, people=people))
    elif found or found.people:
        if summary := wording.summary([*found, *found.people], entries.is_diary):
            say(wording.plain(summary), "")
        tables = [
            _table(*each, words=True) for each in (("Topic", found), ("Person", found.people))
        ]
        say("\n\n".join("\n".join(table) for table in tables if len(table) > 1))
        for topic in [*found, *found.people]:
            notes = wording.complaint_notes(topic)
            if any(each.beyond_chance for each in topic.group_differences):
                notes += difference_sentences(topic.group_differences)
            if notes:
                say("", topic.name, *(f"  {note}" for note in notes))
    elif entries and limit:
        say("No topic comes up in more than one entry.")
    explain(entries, as_json)
    if output:
        written = entries.write_codebook(output, limit, force=force)
        inform(f"Wrote {written}. Edit it, and apply it with --codebook.")


@click.command()
@limit_option(20)
@by_option
@rating_option
@_quotes_option
@json_option
@pass_collection
def points(entries: Collection, limit: int, by: str | None, quotes: int, as_json: bool) -> None:
    """What people complain of and praise, in their own words, and how many say it.

    \b
    kernle emotion points --input reviews.csv --rating stars
    kernle emotion points --input survey.xlsx --by team --codebook codebook.txt
    """
    found = entries.points(limit, by)
    if as_json:
        listed = [point.to_dict(quotes) | {"mentions": point.mentions} for point in found]
        say_json(_as_json(entries, uncovered=found.uncovered, points=listed))
    elif entries:
        for heading, own in wording.sides(found, entries.is_diary).items():
            say(heading)
            for name, under in wording.by_topic(own).items():
                say(f"  {name}", *(line for point in under for line in _point_lines(point, quotes)))
            say("")
        say(wording.coverage(found))
    explain(entries, as_json)


def _as_json(entries: Collection, **found: Any) -> dict[str, Any]:
    apart = {"left_out": entries.left_out, "unanswered": len(entries.unanswered)}
    return {"entries": len(entries), **apart, "speaker": entries.writers.speaker, **found}


def _table(heading: str, found: Sequence[Topic], words: bool = False) -> list[str]:
    """Each topic, and under it its groups."""
    rows = []
    for topic in found:
        rows.append((topic.name, topic))
        rows += [(f" {label(v)}", group) for v, group in topic.groups.items() if topic.count]
    sides = {"Negative": [t.negative for _, t in rows], "Positive": [t.positive for _, t in rows]}
    last = {"Words": [", ".join(topic.words) for _, topic in rows]} if words else None
    return feeling_lines(heading, rows, last, sides)


def _topic_lines(topic: Topic, quotes: int) -> list[str]:
    if not topic.count:
        return [f"Nothing speaks of {topic.name}."]
    lines = [
        f"{'' if number else heading:9}{_quote(mention)}"
        for heading, quoted in wording.quotations(topic, quotes).items()
        for number, mention in enumerate(quoted)
    ]
    lines += [*wording.topic_notes(topic), *difference_sentences(topic.group_differences)]
    return [topic.name, *(f"  {line}" for line in lines)]


def _point_lines(point: Point, quotes: int) -> list[str]:
    lines = [*map(_quote, point.quotes(quotes)), *wording.point_notes(point)]
    heading = f"{one_line(point.text, _QUOTE_WIDTH)} ({wording.voices(point)})"
    return [f"    {heading}", *(f"      {line}" for line in lines)]


def _quote(mention: Mention) -> str:
    day = f"{mention.at.date()}  " if mention.at else ""
    words = one_line(mention.text, _QUOTE_WIDTH)
    return f"{mention.valence:+z.2f}  {short_id(mention):>4}  {day}{words}"
