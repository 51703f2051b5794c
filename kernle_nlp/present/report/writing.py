"""Write the report: one HTML file that holds its own data, style and script."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlencode

from kernle_nlp.analysis.collection import Collection
from kernle_nlp.analysis.mood import associations, shifts
from kernle_nlp.analysis.statistics import MOST_COMPARED
from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput, KernleError, needs_extra
from kernle_nlp.formats.atomic import check_place, occupied, replacing
from kernle_nlp.present import findings, wording
from kernle_nlp.present.report import sentences
from kernle_nlp.present.report.data import page_data
from kernle_nlp.present.report.story import Story, story_of, wordless

with needs_extra("analysis", "the report"):
    import jinja2
    from jinja2.utils import htmlsafe_json_dumps

_OWN_HEAD = re.compile(rb'<link rel="icon" href="data:,">\s*<title>Mood report')

_PAGE = Path(__file__).parent / "page"
# They share one scope, in this order.
_SCRIPTS = """numbers elements text searching entries quoting panel charts timeline calendar
feelings comparisons filters main""".split()


def checked_output(output: str | os.PathLike[str], force: bool) -> Path:
    path = Path(output).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):  # a slip must not replace the journal itself
        raise InvalidInput(
            "the report is a web page", f"name a file that ends in .html, not {path}"
        )
    check_place(path)
    if path.exists() and not force:
        with path.open("rb") as file:
            if (head := file.read(2000)) and not _OWN_HEAD.search(head):
                raise occupied(path, "report")
    return path


def write_report(
    collection: Collection, output: str | os.PathLike[str], *, period: str | None, text: bool,
    by: str | None, about: str | Sequence[str] | None, topics: int, min_group: int | None,
    force: bool,
) -> Path:  # fmt: skip
    path, asked = checked_output(output, force), checks.texts("the topics", about)
    if not collection:
        raise KernleError(wording.why_empty(collection))
    if period is not None:
        traced = collection.trajectory(period)
        if traced.entries and not traced.points:
            raise KernleError("no entry lies in an epoch", "choose another period")
    if min_group is not None and checks.count("min_group", min_group) < 1:
        raise InvalidInput("min_group is 0", "give 1 to hold nothing back")
    story = story_of(collection, by, asked, checks.count("topics", topics), min_group, period)
    page = _report_html(story if text else wordless(story), period)
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))
    return path


def _report_html(story: Story, period: str | None) -> str:
    """`period` is the timeline's first view; None leaves it to the screen's width."""
    script = "\n".join((_PAGE / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    data = page_data(story, period)
    return _template().render(
        story=story,
        trajectory=story.trajectory,
        title=sentences.title_of(story),
        findings=sentences.findings_of(story),
        differences=sentences.differences_of(story),
        topic_differences=sentences.topic_differences_of(story),
        topic_turns=sentences.topic_turns_of(story),
        caveats=sentences.caveats_of(story),
        wording=wording,
        most_compared=MOST_COMPARED,
        least_days={"shifts": shifts.LEAST_DAYS, "associations": associations.LEAST_DAYS},
        style=(_PAGE / "style.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=htmlsafe_json_dumps(data, separators=(",", ":"), ensure_ascii=False),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "long_date": wording.long_date,
        "signed": wording.signed,
        "counted": wording.counted,
        "time_of_turn": findings.time_of_turn,
        "dates_of_side": findings.dates_of_side,
        "address": _address,
    }
    return environment.get_template("report.html")


def _address(query: Mapping[str, object]) -> str:
    """Of the view that lists the entries which `query` picks; `page/entries.js` has its keys."""
    return "#" + urlencode({"open": urlencode(query)})
