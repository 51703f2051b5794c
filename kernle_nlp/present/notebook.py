"""HTML for notebooks. It takes the page's own text colour, so it suits light and dark themes.

A record's `_repr_html_` only calls this. Records of the layers above go by their attributes.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from kernle_nlp.analysis.mood.trajectory import Trajectory
from kernle_nlp.analysis.statistics import Difference
from kernle_nlp.analysis.topics.records import Points, Topic, Topics
from kernle_nlp.core.errors import KernleError
from kernle_nlp.present import wording
from kernle_nlp.present.findings import findings
from kernle_nlp.present.wording import interval, label, mood_notes, short_id
from kernle_nlp.text.language_codes import passes_for_english

# Blue and orange, which every common colour blindness tells apart.
PLEASANT = "#1f6fb2"
UNPLEASANT = "#c2570c"
INK = "#22303c"
MUTED = "#7b8794"


_EXCERPT = 240
_ELEVATED = 50
_WIDTH, _HEIGHT = 640, 140
_CELL = "text-align:left;padding:.25em .6em;vertical-align:top"
_TAGS_SHOWN = 3
_TOPIC_FIGURES = ["entries", "negative", "positive", "valence", "95% interval", "tags"]
_NOT_READ = "<b>not read, so these are guesses</b>"
_TRACK = "display:inline-block;position:relative;width:5em;height:.6em;background:#8883"


def valence_colour(valence: float) -> str:
    return PLEASANT if valence >= 0 else UNPLEASANT


def emotion_html(emotion: Any) -> str:
    rows = [
        ("valence", valence_bar(emotion.valence)),
        ("arousal", _share(emotion.arousal)),
        ("tags", _tags(emotion.tags)),
        ("confidence", _share(emotion.confidence)),
    ]
    if not emotion.understood:
        rows.append(("language", f"{escape(emotion.language)}: {_NOT_READ}"))
    elif not passes_for_english(emotion.language):
        rows.append(("language", escape(emotion.language)))
    return table([], rows)


def aspects_html(aspects: Sequence[Any], text: str = "", understood: bool = True) -> str:
    """The text with its aspects underlined, above a table of them."""
    if not aspects:
        return "<p>No aspects found.</p>"
    marked, done = "", 0
    for aspect in aspects:
        if aspect.start >= done and text[aspect.start : aspect.end] == aspect.text:
            line = f"border-bottom:3px solid {valence_colour(aspect.valence)}"
            marked += escape(text[done : aspect.start])
            marked += f'<b style="{line}" title="{aspect.valence:+.2f}">{escape(aspect.text)}</b>'
            done = aspect.end
    quoted = f'<p dir="auto" style="white-space:pre-wrap">{marked}{escape(text[done:])}</p>'
    rows = [
        (escape(a.text), valence_bar(a.valence), _share(a.arousal), _tags(a.tags)) for a in aspects
    ]
    above = quoted * bool(text) + f"<p>Language {_NOT_READ}</p>" * (not understood)
    return contained(above) + table(["aspect", "valence", "arousal", "tags"], rows)


def explanation_html(explanation: Any) -> str:
    passages = [
        (_share(p.share), valence_bar(p.valence), _share(p.arousal), _tags(p.tags), escape(p.text))
        for p in explanation.passages
    ]
    words = [(escape(w.word), f"{w.valence:+.2f}", f"{w.arousal:+.2f}") for w in explanation.words]
    return (
        table(["share", "valence", "arousal", "tags", "passage"], passages)
        + (table(["word that mattered", "valence", "arousal"], words) if words else "")
        + (aspects_html(explanation.aspects) if explanation.aspects else "")
    )


def hits_html(hits: Any) -> str:
    """A table of recall's hits."""
    rows = [
        (
            f"<b>{hit.score:.2f}</b><br>"
            f"<small>{'<i>weak match</i><br>' * hit.weak}{_parts(hit.parts)}</small>",
            f'<span style="white-space:nowrap">{hit.at.date()}</span><br>'
            f"<small>{escape(hit.kind)} {escape(hit.id[:8])}</small>",
            escape(f"{hit.speaker}: " * bool(hit.speaker) + _excerpt(hit.passage or hit.text))
            + "".join(
                f"<br><small>Later, {each.at.date()}: {escape(_excerpt(each.text))}</small>"
                for each in hit.later[:1]
            ),
            f"{valence_bar(hit.emotion.valence)}<br>{_tags(hit.emotion.tags)}"
            if hit.emotion.understood or hit.emotion.valence is not None
            else "<i>language not read</i>",
        )
        for hit in hits
    ]
    found = table(["score", "when", "memory", "felt"], rows) if rows else "<p>Nothing found.</p>"
    unread = f"<p>{hits.left_out:,} in a language that no model reads could not be ranked.</p>"
    return found + unread * bool(hits.left_out)


def anxiety_html(report: Mapping[str, Any]) -> str:
    rows = [
        (
            escape(name.replace("_", " ")),
            _score(dimension["score"]),
            escape(str(dimension.get("detail") or "")),
            _advice(dimension) if dimension["score"] > _ELEVATED else "",
        )
        for name, dimension in report["dimensions"].items()
    ]
    level = escape(str(report["overall_level"]))
    heading = f"<p><b>Memory anxiety: {level}</b> {_score(report['overall_score'])} of 100</p>"
    return heading + table(["dimension", "score", "why", "what helps"], rows)


def trajectory_html(trajectory: Trajectory) -> str:
    try:
        shifts = trajectory.shifts
    except KernleError:  # without the analysis extra, the rest is still worth showing
        shifts = None
    sentences = findings(trajectory, shifts)
    sentences += mood_notes(trajectory.writers.speaker, trajectory.left_out)
    text = "".join(f'<p style="margin:.3em 0">{escape(each)}</p>' for each in sentences)
    return contained(text + (_bars(trajectory.points) if trajectory.points else ""))


def differences_html(differences: Sequence[Difference]) -> str:
    rows = [
        (
            escape(f"{label(each.first)} less {label(each.second)}"),
            f"{each.difference:+z.2f}",
            interval(each),
            "{:,} and {:,} ".format(*each.sizes) + each.unit + ", paired" * each.paired,
            "more than chance" if each.beyond_chance else "could be chance",
        )
        for each in differences
    ]
    header = ["groups", "difference", "95% interval", "rests on", "verdict"]
    return table(header, rows) if rows else "<p>There are no two groups to compare.</p>"


def _bars(points: Sequence[Any]) -> str:
    first, last = points[0].date, points[-1].end
    step, middle = _WIDTH / ((last - first).days + 1), _HEIGHT / 2
    paths = {PLEASANT: "", UNPLEASANT: ""}
    for point in points:
        left = (point.date - first).days * step
        width = ((point.end - point.date).days + 1) * step * 0.85
        paths[valence_colour(point.valence)] += (
            f"M{left:.2f} {middle}v{-point.valence * middle:.1f}h{width:.2f}V{middle}z"
        )
    bars = "".join(f'<path d="{path}" fill="{colour}"/>' for colour, path in paths.items())
    return (
        f'<svg viewBox="-24 0 {_WIDTH + 24} {_HEIGHT + 16}" width="100%" role="img" font-size="11" '
        f'aria-label="Valence over time" fill="currentColor" style="max-width:{_WIDTH + 24}px">'
        f'{bars}<path d="M0 {middle}H{_WIDTH}" stroke="{MUTED}"/>'
        f'<text x="-22" y="10">+1</text><text x="-22" y="{_HEIGHT}">-1</text>'
        f'<text y="{_HEIGHT + 13}">{first}</text>'
        f'<text x="{_WIDTH}" y="{_HEIGHT + 13}" text-anchor="end">{last}</text></svg>'
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="{_CELL}">{c}</{tag}>' for c in cells) + "</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    return contained(f"<table>{head}<tbody>{''.join(line('td', r) for r in rows)}</tbody></table>")


def contained(html: str) -> str:
    """Jupyter would set whatever stands between two dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _bar(start: float, end: float, colour: str, figure: str) -> str:
    place = f"left:{min(start, end):.0%};width:{abs(end - start):.0%}"
    return (
        f'<span style="white-space:nowrap"><span style="{_TRACK}"><span style="position:absolute;'
        f'height:100%;{place};background:{colour}"></span></span> {figure}</span>'
    )


def valence_bar(value: float | None) -> str:
    if value is None:
        return "unknown"
    return _bar(0.5, (value + 1) / 2, valence_colour(value), f"{value:+.2f}")


def _share(value: float | None) -> str:
    return "unknown" if value is None else _bar(0, value, MUTED, f"{value:.2f}")


def _score(score: int) -> str:
    return _bar(0, score / 100, UNPLEASANT if score > _ELEVATED else PLEASANT, str(score))


def _tags(tags: list[str]) -> str:
    return escape(", ".join(tags)) or "<i>none</i>"


def _parts(parts: Any) -> str:
    values = vars(parts)
    return "<br>".join(f"{name}&nbsp;{value:+.2f}" for name, value in values.items() if value)


def _advice(dimension: Mapping[str, Any]) -> str:
    advice, command = (escape(dimension.get(name) or "") for name in ("advice", "command"))
    return f"{advice}<br><code>{command}</code>" if command else advice


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rstrip() + "…"


def topics_html(topics: Topics) -> str:
    if not (topics or topics.people):
        return "<p>No topics found.</p>"
    tables = (
        table(
            [heading, *_TOPIC_FIGURES, "words"],
            [(_name(t), *_figures(t), escape(", ".join(t.words))) for t in listed],
        )
        for heading, listed in (("topic", topics), ("person", topics.people))
        if listed
    )
    return "".join(tables) + _paragraphs(_caveats([*topics, *topics.people][0]))


def topic_html(topic: Topic) -> str:
    if not topic.count:
        return _paragraphs([f"Nothing speaks of {topic.name}.", *_caveats(topic)])
    rows = [(_name(topic), *_figures(topic))]
    rows += [(escape(label(value)), *_figures(group)) for value, group in topic.groups.items()]
    quotes = [
        (valence_bar(m.valence), _quoted(m.text), escape(short_id(m)))
        for own in wording.quotations(topic, 3).values()
        for m in own
    ]
    return (
        table(["topic", *_TOPIC_FIGURES], rows)
        + table(["valence", "quotation", "id"], quotes)
        + _paragraphs([*wording.topic_notes(topic), *_caveats(topic)])
    )


def points_html(points: Points) -> str:
    tables = (
        table(
            [heading.lower(), "entries", "topic", "for example"],
            [
                (
                    "<br>".join(
                        [f"<b>{_quoted(p.text)}</b>", *map(escape, wording.point_notes(p))]
                    ),
                    f"{p.count:,}",
                    escape(p.topic or ""),
                    "<br>".join(_quoted(mention.text) for mention in p.quotes(2)),
                )
                for p in listed
            ],
        )
        for heading, listed in wording.sides(points, points.is_diary).items()
    )
    return "".join(tables) + _paragraphs([wording.coverage(points)])


def _caveats(topic: Topic) -> list[str]:
    return mood_notes(topic.trajectory.writers.speaker, topic.left_out)


def _quoted(words: str) -> str:
    return f'<span dir="auto">{escape(words)}</span>'


def _name(topic: Topic) -> str:
    return f"<b>{escape(topic.name)}</b>"


def _figures(topic: Topic) -> tuple[str, ...]:
    valence = "" if topic.valence is None else valence_bar(topic.valence)
    tags = escape(", ".join([*topic.tags][:_TAGS_SHOWN]))
    counts = (f"{count:,}" for count in (topic.count, topic.negative, topic.positive))
    return *counts, valence, interval(topic), tags


def _paragraphs(sentences: list[str]) -> str:
    return contained("".join(f"<p>{escape(sentence)}</p>" for sentence in sentences))
