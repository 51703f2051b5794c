"""Every `python` and `bash` example of the docs runs, page by page and in order."""

import os
import re
import shlex
import subprocess
from itertools import groupby
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PLAIN = re.compile(r"kernle [^|$<>&;*~`\\]*")


def examples(page):
    return re.findall(
        r"^```(python|bash)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S
    )


def run_script(code):
    """A line that needs no shell runs in this process, where the models are loaded already."""
    for is_plain, lines in groupby(code.splitlines(), lambda line: bool(PLAIN.fullmatch(line))):
        if is_plain:
            for line in lines:
                run(*shlex.split(line, comments=True)[1:])
        else:
            subprocess.run(["bash", "-euo", "pipefail", "-c", "\n".join(lines)], check=True)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, monkeypatch, samples_read_once):
    Path("data").symlink_to(ROOT / "data")
    monkeypatch.setenv("PATH", str(Path(COMMAND).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            run_script(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["README.md", "docs/aspects.md"])
def test_the_result_shown_is_real(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    shown = re.search(r"\$ kernle (emotion detect .*)\n([^`]*)```", text)
    printed = subprocess.check_output([COMMAND, *shlex.split(shown[1])], text=True)
    number = r"[+-]?\d+\.\d+|\d+(?=%)"
    assert re.sub(number, "", printed) == re.sub(number, "", shown[2])
    for ours, theirs in zip(
        *(re.findall(number, text) for text in (printed, shown[2])), strict=True
    ):
        assert float(ours) == pytest.approx(float(theirs), abs=0.03 if "." in ours else 3)
