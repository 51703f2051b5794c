import random
import shutil
import stat
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from conftest import ROOT, error_of, felt, kernle

from kernle_nlp import Kernle, KernleError
from kernle_nlp.mood.days import FeltEntry
from kernle_nlp.mood.trajectory import Trajectory
from kernle_nlp.report.render import report_html

MARKUP = '</script><script>window.ran = 1</script><img src="x.png" onerror="window.ran = 1"><!--'
START = datetime(1666, 8, 1, 12)
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def opened(browser):
    """Opens a page offline, and fails the test if it raises an error or asks for anything."""
    trouble, pages = [], []

    def open_page(path, width=1200, **options):
        address = Path(path).resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.set_default_timeout(15_000)
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert "NaN" not in page.inner_html("main")
        page.close()
    assert trouble == []


def story(word):
    """Sixty days with a turn and a gap, and `word` wherever a user can type."""
    k = Kernle("zanzibar", clock=lambda: START + timedelta(30))
    for n in [*range(10), *range(15, 60)]:
        bad = n >= 30
        k.note(
            f"Day {n}. {word if bad else 'Sailing'}",
            at=START + timedelta(n),
            tags=[word] * bad,
            valence=(-0.6 if bad else 0.5) + n % 3 / 10,
            arousal=0.5,
            emotional_tags=["fear", word] if bad else ["joy"],
        )
    k.epoch_create(word)
    k.narrative_save(word, key_themes=[word])
    return k


def test_every_part_is_drawn_and_users_text_stays_text(opened):
    page = opened(story(MARKUP).report("mood.html"))
    assert "The mood turned once: it fell" in page.inner_text("#findings")
    assert page.get_attribute("#timeline .line", "d").count("M") == 2  # the gap breaks it
    assert page.locator("#timeline .shift").count() == 1
    assert page.locator("#calendar button").count() == 55
    assert page.locator("#emotions .bars").count() == 3
    assert page.get_attribute("#plane .dots.down", "d").count("M") == 30
    assert "sailing" in page.inner_text("#associations")
    assert MARKUP in page.inner_text("#shifts")
    assert page.text_content("#milestones").count(MARKUP) == 2
    for target in ("#timeline .narrative", "#timeline .epoch", "#calendar button >> nth=-1"):
        page.click(target)
        assert MARKUP in page.inner_text("#details")
        page.keyboard.press("Escape")
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


def test_entries_show_on_hover_click_and_arrow_keys(opened):
    page = opened(story("Smoke").report("mood.html", period="week"))
    page.hover("#calendar button[aria-label^='12 September 1666']")
    assert "Sunday 12 September 1666" in page.inner_text("#tooltip")
    assert "Day 42. Smoke" in page.inner_text("#tooltip")
    page.click("#timeline .target", position={"x": 2, "y": 50})
    assert "Day 0. Sailing" in page.inner_text("#details")
    page.keyboard.press("ArrowRight")
    assert page.locator("#details article").count() == 7
    page.select_option("#period", "month")
    page.click("#timeline .target", position={"x": 2, "y": 50})
    assert "August 1666" in page.inner_text("#details h3")


def test_the_sample_fits_a_phone(opened):
    Kernle().import_file(ROOT / "data" / "journal" / "fictional-diary.json")
    assert kernle("emotion", "report", "--output", "mood.html", "--json")["output"] == "mood.html"
    page = opened("mood.html", width=320, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.tap("#calendar button[aria-label^='9 March']")
    assert "The concert!" in page.inner_text("#details")
    page.tap("#close")
    assert page.is_hidden("#details")


def test_no_text_leaves_out_every_word_that_the_user_typed(opened):
    story("Quokka")
    kernle("-s", "zanzibar", "emotion", "report", "--no-text", "-o", "shared.html")
    source = Path("shared.html").read_text().lower()
    assert not [word for word in ("quokka", "sailing", "zanzibar", "day 42") if word in source]
    page = opened("shared.html")
    assert "The mood turned once" in page.inner_text("#findings")
    page.click("#calendar button >> nth=-1")
    assert "fear" in page.inner_text("#details")


def test_a_report_of_some_dates_holds_nothing_from_the_others():
    source = story("Quokka").report("mood.html", until="1666-08-20").read_text()
    assert "Sailing" in source and "quokka" not in source.lower()


def test_a_single_entry_gives_a_private_page(opened):
    k = Kernle()
    k.note("A glad first day.")
    page = opened(path := k.report("one.html"))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "In 1 entry on" in page.inner_text("#findings")
    assert "Too little data" in page.inner_text("#dynamics")
    page.click("#timeline .target")
    assert "A glad first day." in page.inner_text("#details")


def test_decades_of_entries_make_a_light_page(opened):
    rng = random.Random(0)
    entries = [
        FeltEntry(str(n), START + timedelta(n), f"No. {n} " + "la " * 200, rng.uniform(-1, 1))
        for n in range(8000)
    ]
    Path("long.html").write_text(report_html(Trajectory(entries), [], "", "day", text=True))
    page = opened("long.html")
    assert page.locator("*").count() < 1500
    page.select_option("#range", "1670")
    assert page.locator("#calendar button").count() == 365
    page.select_option("#period", "year")
    page.click("#timeline .target")
    page.click("#more")
    assert page.locator("#details article").count() == 80
    assert page.inner_text("#details article >> nth=0").endswith("…")


def test_nothing_is_written_when_there_is_nothing_to_show_or_nowhere_to_put_it():
    assert "kernle import" in error_of("emotion", "report")
    Kernle().note("A day.", at="2024-01-01", **felt())
    Path("diary.json").write_text("precious")
    for output, since, mend in [
        ("mood.html", "2025-01-01", "widen"),
        ("missing/mood.html", None, "folder that exists"),
        ("diary.json", None, "ends in .html"),
    ]:
        with pytest.raises(KernleError, match=mend):
            Kernle().report(output, since=since)
    assert Path("diary.json").read_text() == "precious" and not Path("mood.html").exists()
