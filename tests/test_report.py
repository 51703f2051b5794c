"""The report, as a reader meets it in Chromium."""

import gzip
import math
import random
import re
import shutil
import stat
from datetime import date, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from conftest import ROOT, error_of, felt, kernle

from kernle_nlp import Kernle, KernleError, KernleWarning
from kernle_nlp.analysis.collection import Collection
from kernle_nlp.analysis.origin import Unstored
from kernle_nlp.core.entry import Entry
from kernle_nlp.present.report import data
from kernle_nlp.present.wording import signed
from kernle_nlp.store.location import stack_path

pytestmark = pytest.mark.usefixtures("tiny_embedder", "samples_read_once")

MARKUP = '</script><script>window.ran = 1</script><img src="x.png" onerror="window.ran = 1"><!--'
FIRST_RELEASES_STACK = ROOT / "tests" / "fixtures" / "format-1.db.gz"
START = datetime(1666, 8, 1, 12)
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
PHONE = {"width": 360, "height": 700, "has_touch": True, "is_mobile": True}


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

    def open_page(path, width=1200, height=800, **options):
        address = Path(path).resolve().as_uri()
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, offline=True, **options)
        page.on("request", lambda r: r.url.startswith(address) or trouble.append(r.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.set_default_timeout(60_000)
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        shown = page.inner_html("main") + page.inner_html("#panel")
        page.close()
        assert "NaN" not in shown and "undefined" not in shown
    assert trouble == []


def story(word):
    """Sixty days with a turn and a gap, and `word` wherever a user can type."""
    k = Kernle("zanzibar", clock=lambda: START + timedelta(30))
    for n in [*range(10), *range(15, 60)]:
        bad = n >= 30
        k.note(
            word if bad else "Sailing",
            at=START + timedelta(n),
            tags=[word] * bad,
            metadata={"crew": word if n % 2 else "Deckhands"},
            valence=(-0.6 if bad else 0.5) + n % 3 / 10,
            arousal=0.5,
            emotional_tags=["fear", word] if bad else ["joy"],
        )
    k.epoch_create(word)
    k.narrative_save(word, key_themes=[word])
    return k


def scored(id, text, at, valence, arousal=None, emotions=(), labels=(), fields=None, language=None):
    feeling = {"valence": math.nan if valence is None else valence, "arousal": arousal}
    rest = {"fields": fields or {}, "emotions": [*emotions], "language": language}
    return Entry(str(id), text, at, [*labels], id=id, **feeling, **rest)


def collection_of(entries):
    """For pages without topics, whose passages are never read."""
    return Collection(Unstored("test", entries, scored=True))


def page_of(entries, **options):
    return collection_of(entries).report("mood.html", topics=0, **options)


def two_years():
    """A fall somewhere in a long gap. Bad days have more entries, so their weight matters."""
    rng, entries = random.Random(1), []
    for n in [*range(123), *range(170, 300)]:
        level = rng.gauss(0.45 if n < 150 else -0.3, 0.15)
        for hour in range(9, 12 if level < -0.3 else 10):
            valence = round(level + rng.uniform(-0.1, 0.1), 3)
            text = rng.choice(["Coffee at the Café.", "A long walk.", "Rain on the boardwalk."])
            entries.append(
                scored(
                    len(entries),
                    text,
                    datetime(2023, 9, 1, hour) + timedelta(n),
                    valence,
                    0.4,
                    ["joy" if valence > 0 else "sadness"],
                    ["outdoors"] * ("walk" in text),
                    {"team": rng.choice(["north", "south"])},
                )
            )
    return entries


TWO_YEARS = two_years()


def figures(count, feeling):
    if count == 1:
        return re.escape(f"1 entry · valence {signed(feeling.valence)}")
    return f"{count} entries.*{re.escape(interval(feeling))}"


def interval(feeling):
    return f"{signed(feeling.valence)} ({signed(feeling.low)} to {signed(feeling.high)})"


def shown_count(page):
    return int(re.match(r"\d+", page.inner_text("#status"))[0])


def search(page, words):
    page.fill("#filter-search", words)
    page.press("#filter-search", "Enter")
    return shown_count(page)


def test_every_part_is_drawn_and_users_text_stays_text(opened):
    page = opened(story(MARKUP).report("mood.html", by="crew", about=[MARKUP]))
    assert "The mood turned once: it fell" in page.inner_text("#findings")
    assert page.get_attribute("#timeline .line", "d").count("M") == 2  # the gap breaks it
    assert page.locator("#timeline .shift").count() == 1
    assert page.locator("#calendar button").count() == 55
    assert page.locator("#emotions .bars").count() == 3
    assert page.get_attribute("#plane .dots.down", "d").count("M") == 30
    assert "sailing" in page.inner_text("#associations")
    for part in ("#shifts", "#groups", "#topics", "#crossing", "#differences"):
        assert MARKUP in page.inner_text(part)
    assert page.text_content("#milestones").count(MARKUP) == 2
    for target in ("#timeline .narrative", "#timeline .epoch", "#calendar button >> nth=-1"):
        page.click(target)
        assert MARKUP in page.inner_text("#panel")
        page.keyboard.press("Escape")
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


def test_the_sentences_the_charts_and_python_give_the_same_numbers(opened):
    page, entries = opened(page_of(TWO_YEARS, by="team", period="month")), collection_of(TWO_YEARS)
    links = page.locator("#findings a").all()
    claims = re.findall(r"[+-]\d\.\d\d", page.inner_text("#findings"))
    behind = []
    for link in links:
        link.dispatch_event("click")
        behind.append(page.inner_text("#panel .figures b"))
    assert len(claims) == 5 and set(claims) <= set(behind)
    assert "leaving out 1 month with entries on fewer than 10 days" in page.inner_text("#findings")

    page.keyboard.press("Escape")
    page.press("#timeline", "Enter")
    for point in entries.trajectory("month").points:
        assert page.inner_text("#panel-title") == f"{point.date:%B %Y}"
        assert re.search(figures(point.count, point), page.inner_text("#panel .figures"))
        page.keyboard.press("ArrowRight")
    for name, group in entries.groups("team").items():
        page.dispatch_event(f"#groups a:has-text('{name}')", "click")
        overall = group.overall()
        assert re.search(figures(overall.count, overall), page.inner_text("#panel .figures"))
    assert sum(map(int, re.findall(r"(\d+)%", page.inner_text("#spread")))) == 100


def test_levels_lie_at_their_values_and_a_turn_in_a_gap_says_so(opened):
    page, [shift] = opened(page_of(TWO_YEARS)), collection_of(TWO_YEARS).trajectory().shifts
    for part in ("#findings", "#shifts"):
        assert "across a gap of 47 days without entries" in page.inner_text(part)
    assert page.is_visible("#timeline .gap") and page.is_visible("#gap-key")

    def heights(selector):
        paths = page.locator(selector).all()
        return [float(re.search(r" ([\d.]+)H", path.get_attribute("d"))[1]) for path in paths]

    [zero], top = heights("#timeline .zero"), heights("#timeline .grid[d*=H]")[-1]
    unit = (zero - top) / float(page.text_content("#timeline .tick >> nth=-1"))
    levels = [(zero - height) / unit for height in heights("#timeline .level")]
    assert levels == pytest.approx([shift.before.valence, shift.after.valence], abs=0.002)


def test_search_and_filters_narrow_every_chart_and_back_undoes_them(opened):
    page = opened(page_of(TWO_YEARS, by="team"))
    assert search(page, "CAFE") == sum("Café" in entry.text for entry in TWO_YEARS)
    assert page.inner_text("#panel mark >> nth=0") == "Café"
    assert search(page, "(") == 0 and "No entry matches" in page.inner_text("#panel")
    left = [entry for entry in TWO_YEARS if "long walk" in entry.text]
    assert search(page, "walk") == len(left)
    page.keyboard.press("Escape")
    counts = []
    for change, holds in [
        (lambda: page.select_option("#filter-emotion", "sadness"), lambda e: e.valence <= 0),
        (lambda: page.select_option("#filter-group", "south"), lambda e: "south" in str(e.fields)),
        (lambda: page.fill("#filter-from", "2024-04-01"), lambda e: e.at.month >= 4),
        (lambda: page.fill("#filter-to", "2024-05-31"), lambda e: e.at.month <= 5),
    ]:
        counts.append(len(left))
        change()
        left = list(filter(holds, left))
        assert 0 < shown_count(page) == len(left) < counts[-1]
        assert page.get_attribute("#plane .dots.down", "d").count("M") == len(left)
    assert page.locator("#calendar button").count() == len({entry.at.date() for entry in left})
    for count in reversed(counts):
        page.go_back()
        assert shown_count(page) == count
    page.reload()
    assert page.input_value("#filter-search") == "walk" and shown_count(page) == counts[0]
    page.click("#clear")
    assert shown_count(page) == len(TWO_YEARS)


def test_the_panel_takes_the_focus_and_is_never_stale(opened):
    page = opened(page_of(TWO_YEARS))
    day = page.locator("#calendar button[aria-label^='9 March 2024']")
    assert day.inner_text() == "9"
    day.hover()
    assert "Saturday 9 March 2024" in page.inner_text("#tooltip")
    day.press("Enter")
    assert page.evaluate("document.activeElement.textContent") == "Saturday 9 March 2024"
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.ariaLabel").startswith("9 March 2024")

    page.select_option("#period", "month")
    page.click("#timeline .target", position={"x": 2, "y": 50})
    assert page.inner_text("#panel-title") == "September 2023"
    page.select_option("#filter-year", "2024")
    assert page.is_hidden("#panel") and page.input_value("#period") == "month"
    page.go_back()
    assert page.inner_text("#panel-title") == "September 2023"
    assert not page.input_value("#filter-year")
    page.select_option("#period", "week")
    assert page.is_hidden("#panel")
    page.goto(page.url.split("#")[0] + "#period=eon&topic=9&from=soon&open=day%3Dx%26epoch%3D4")
    assert page.inner_text("#panel-title") == "All entries"


def test_one_year_and_one_period_govern_every_panel_and_the_paper(opened):
    page = opened(page_of(TWO_YEARS, by="team"), color_scheme="dark")
    page.select_option("#period", "month")
    page.click("#other-years button:text('2023')")
    held = [entry for entry in TWO_YEARS if entry.at.year == 2023]
    assert shown_count(page) == len(held) and page.input_value("#filter-year") == "2023"
    assert sum(map(int, re.findall(r"(\d+) entries", page.inner_text("#groups")))) == len(held)
    assert sum(map(int, page.locator("#spread small").all_inner_texts())) == len(held)
    assert page.inner_text("#commonest").split()[:2] == ["joy", "100%"]
    assert "each month's entries" in page.inner_text("#emotions-hint")
    assert page.get_attribute("#group-timelines .dots.up >> nth=0", "d").count("M") == 4
    assert "in 2023" in page.inner_text("#no-turn") and page.is_hidden("#shift-1")

    dark = page.evaluate("getComputedStyle(document.body).color")
    page.emulate_media(media="print")
    page.wait_for_selector("body.printing")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(34, 48, 60)" != dark
    assert page.locator("#calendar button").count() == len({entry.at.date() for entry in held})
    assert page.inner_text("#timeline-period") == "by month, in 2023"
    assert "in 2023" in page.inner_text("#status") and page.is_hidden("#filters")
    page.evaluate("location.hash = ''")
    page.wait_for_selector("#calendar .year >> nth=1")
    assert page.locator("details:not([open])").count() == 0


def test_a_studys_figures_rest_on_people_and_a_small_arm_cannot_be_opened(opened):
    rng, arms = random.Random(2), ["large"] * 14 + ["middle"] * 11 + ["small"] * 6
    rows = [
        (n, arm, f"2025-03-{day:02}", f"Day {day}.", round(rng.uniform(-1, 1), 3))
        for n, arm in enumerate(arms)
        for day in range(1, 3 + n % 4)
    ]
    frame = pd.DataFrame(rows, columns=["who", "arm", "date", "text", "valence"])
    study = Collection.from_frame(frame, valence_column="valence", person="who")
    page = opened(study.report("mood.html", by="arm", topics=0))
    assert page.locator("#filter-group option").all_inner_texts() == ["any", "large"]
    assert "6 people" in page.inner_text("#groups div.row:has-text('small')")
    page.click("#groups a:has-text('large')")
    assert interval(study.groups("arm")["large"].overall()) in page.inner_text("#panel .figures")
    page.goto(page.url.split("#")[0] + "#group=2&search=day+1")
    page.click("#read")
    assert shown_count(page) == len(arms) and "small" not in page.inner_text("#panel")
    assert " to " not in page.inner_text("#panel .figures")


def test_search_finds_a_tag_an_emotion_and_a_date(opened):
    page = opened(page_of(TWO_YEARS))
    march = [entry for entry in TWO_YEARS if entry.at.month == 3]
    ninth = sum(entry.at.day == 9 for entry in march)
    for words, count in {
        "#outdoors": sum("walk" in entry.text for entry in TWO_YEARS),
        "Sadness": sum(entry.valence <= 0 for entry in TWO_YEARS),
        "2024-03-09": ninth,
        "Mar 9th, 2024": ninth,
        "march 2024": len(march),
    }.items():
        assert search(page, words) == count > 0


def test_a_long_entry_opens_at_its_match_the_keys_scroll_and_back_keeps_the_place(opened):
    texts = ["Filler. " * 900 + f"A zebra, no. {n}. " + "More. " * 40 for n in range(45)]
    page = opened(
        page_of([scored(n, text, None, 0.5, 0.5, ["joy"]) for n, text in enumerate(texts)])
    )

    def place():
        return page.evaluate("document.getElementById('panel').scrollTop")

    def is_in_sight(selector):
        return 40 < page.locator(selector).first.bounding_box()["y"] < 780

    search(page, "zebra")
    assert is_in_sight("#panel mark")
    for key in ("PageDown", "Space", "ArrowDown"):
        before = place()
        page.evaluate("window.moved = new Promise(done => panel.onscrollend = done); 0")
        page.keyboard.press(key)
        page.evaluate("moved")
        assert place() > before
    page.click("#more")
    page.locator("#panel .chip").last.scroll_into_view_if_needed()
    far = place()
    page.click("#panel .chip >> nth=-1")
    assert place() == 0
    page.go_back()
    assert place() == far and page.locator("#panel article").count() == 45
    page.click("#panel .unfold >> nth=0")
    assert page.text_content("#panel .written >> nth=0") == texts[0]
    page.click("#matches .quote >> nth=1")
    assert is_in_sight("#panel mark") and page.text_content("#panel .written") == texts[1]


def test_entries_are_whole_in_any_script_and_the_unread_are_marked(opened):
    texts = [
        "First line.\n\nSecond line. " + "word " * 3000 + "The end.",
        "今天 " + "我很高兴" * 2000 + "北京。",
        "👩‍👩‍👧" * 300,
        "אני שמח מאוד היום!",
        "İstanbul çok güzel",
    ]
    entries = [scored(n, text, START, 0.5) for n, text in enumerate(texts)]
    page = opened(page_of([scored(-1, "ሰላም ነው", START, None, language="am"), *entries]))
    assert "In 5 entries" in page.inner_text("#findings")
    assert "1 entry is in a language that no model reads" in page.inner_text("#caveats")
    page.click("#read")
    assert page.locator("#panel .written").all_inner_texts() == ["ሰላም ነው", *texts]
    assert "Not read: Amharic" in page.inner_text("#panel")
    assert page.locator("#panel .written:dir(rtl)").all_inner_texts() == [texts[3]]
    assert search(page, "北京") == search(page, "istanbul") == search(page, "שמח") == 1
    search(page, "今天")
    assert len(page.inner_text("#matches .written")) > 150
    search(page, "👧")
    assert page.inner_text("#matches .written").replace("👩‍👩‍👧", "") == " …"


def test_an_entry_as_long_as_a_book_is_whole_and_searched_to_its_end(opened):
    text = "The café was fine. " * 2000 + "高兴" * 15_000 + " Zebra"
    page = opened(page_of([scored(1, text, None, 0.5)]))
    assert search(page, "zebra") == 1
    assert page.text_content("#panel .written") == text
    assert page.locator("#panel mark").all_text_contents() == ["Zebra"]


def test_only_the_longest_are_cut_when_size_forces_it_and_the_page_says_so(opened, monkeypatch):
    monkeypatch.setattr(data, "TEXT_BUDGET", 1000)
    texts = ["Short.", "👩‍👩‍👧" * 400]
    page = opened(page_of([scored(n, text, None, 0.5) for n, text in enumerate(texts)]))
    assert "1 entry is cut at 994 characters" in page.inner_text("#caveats")
    page.click("#read")
    assert page.locator("#panel .written").all_inner_texts() == ["Short.", "👩‍👩‍👧" * 198]
    assert "Cut here" in page.inner_text("#panel article >> nth=1")


def test_on_a_phone_the_sample_fits_and_the_panel_leaves_its_chart_in_sight(opened):
    diary = ROOT / "data" / "journal" / "fictional-diary.json"
    assert kernle("emotion", "report", "--input", diary, "--json")["output"] == "mood.html"
    page = opened("mood.html", **PHONE | {"width": 320})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for chart, target in [
        ("#timeline", ".target"),
        ("#plane", ".target"),
        (".month:has-text('March')", "button[aria-label^='9 March']"),
    ]:
        page.tap(f"{chart} {target}")
        box, panel = page.locator(chart).bounding_box(), page.locator("#panel").bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= panel["y"]
        shown = page.inner_text("#panel")
        page.tap("#close")
    assert "The concert!" in shown and page.is_hidden("#panel")


def test_a_survey_without_dates_compares_groups_and_topics_and_stores_nothing(opened):
    answers = {
        "north": ["The canteen is wonderful.", "I love the canteen!", "Parking is great."],
        "south": ["The canteen is disgusting.", "I hate parking.", "Parking is awful."],
    }
    with xlsxwriter.Workbook("survey.xlsx") as book:
        sheet = book.add_worksheet()
        rows = [(team, text) for team, texts in answers.items() for text in texts * 4]
        for number, row in enumerate([("Team", "Comment"), *rows]):
            sheet.write_row(number, 0, row)
    source = ["--input", "survey.xlsx", "--by", "team"]
    kernle("emotion", "report", *source, "--about", "canteen", "--about", "zeppelins")
    assert not list(Path().rglob("*.db"))
    page = opened("mood.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert re.search(r"north is \d.\d\d above south", page.inner_text("#findings"))
    assert "No entry speaks of “zeppelins”" in page.inner_text("#findings")
    assert page.locator("#timeline, #calendar").count() == 0

    entries = Collection.from_file("survey.xlsx")
    canteen = entries.about("canteen", by="team")
    page.tap("#topics a:has(bdi:text-is('canteen'))")
    assert re.search(figures(canteen.count, canteen), page.inner_text("#panel .figures"))
    page.tap("#panel button:text('Chart only these')")
    assert shown_count(page) == canteen.count
    for team, topic in canteen.groups.items():
        assert signed(topic.valence) in page.inner_text(f"#groups a:has-text('{team}')")


@pytest.mark.parametrize("days", [1, 6])
def test_a_chat_shows_each_speakers_mood_over_its_days_or_its_messages(opened, days):
    lines = [
        f"{14 + n % days}/03/2024, 20:1{n} - {name}: {text}"
        for n in range(6)
        for name, text in [("Ana", "What a lovely day!"), ("Bo", "I feel miserable.")]
    ]
    Path("chat.txt").write_text("\n".join(lines))
    kernle("emotion", "report", "--input", "chat.txt", "--by", "speaker", "--topics", "0")
    page = opened("mood.html")
    for name, side in [("Ana", "up"), ("Bo", "down")]:
        dots = page.get_attribute(f"figure:has-text('{name}') .dots.{side}", "d")
        assert dots.count("M") == 6
    page.click("figure:has-text('Bo') .target", position={"x": 2, "y": 50})
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#panel-title") == {1: "Message 4", 6: "Friday 15 March 2024"}[days]
    assert page.locator("#panel .written").all_inner_texts() == ["I feel miserable."]


def test_a_german_journal_shows_its_turn():
    good = ["Heute war ein wunderschöner Tag.", "Ich bin so glücklich über den Besuch."]
    bad = ["Die Arbeit war heute schrecklich.", "Ich fühle mich traurig und allein."]
    rows = [f"2024-03-{n + 1:02},{(good if n < 14 else bad)[n % 2]}" for n in range(28)]
    Path("tagebuch.csv").write_text("\n".join(["date,text", *rows]), encoding="utf-8")
    written = kernle("emotion", "report", "--input", "tagebuch.csv", "--json")
    assert (written["count"], written["left_out"]) == (28, 0)
    source = re.sub("<[^>]*>", "", Path("mood.html").read_text(encoding="utf-8"))
    assert re.search(r"once: it fell from \+0\.\d\d to -0\.\d\d, around 15 March 2024", source)


def test_no_text_leaves_out_every_word_that_the_user_typed_and_says_so(opened):
    story("Quokka")
    flags = ["--no-text", "--by", "crew", "--about", "quokka", "-o", "shared.html"]
    kernle("-s", "zanzibar", "emotion", "report", *flags)
    source = Path("shared.html").read_text().lower()
    assert not [w for w in ("quokka", "sailing", "zanzibar", "deckhands", "crew") if w in source]
    page = opened("shared.html")
    assert "The mood turned once" in page.inner_text("#findings")
    assert "Topic 1" in page.inner_text("#topics") and "Group 2" in page.inner_text("#groups")
    for part in ("#findings", "#caveats", "#topics-section", "#associations"):
        assert "left out" in page.inner_text(part)
    page.click("#calendar button >> nth=-1")
    assert "fear" in page.inner_text("#panel")


@pytest.mark.parametrize("selection", [{"until": date(1666, 8, 20)}, {"tags": ["joy"]}])
def test_a_report_of_a_selection_holds_nothing_from_the_rest(selection):
    source = story("Quokka").report("mood.html", **selection).read_text()
    assert "Sailing" in source and "quokka" not in source.lower()


def test_the_page_says_when_an_earlier_model_read_the_moods():
    k = Kernle()
    k.note("A glad first day.")
    assert "an earlier model" not in k.report("mood.html", topics=0).read_text()
    stack_path("old").parent.mkdir(parents=True, exist_ok=True)
    stack_path("old").write_bytes(gzip.decompress(FIRST_RELEASES_STACK.read_bytes()))
    with pytest.warns(KernleWarning, match="redetect"):
        assert "an earlier model" in Kernle("old").report("mood.html", topics=0).read_text()


def test_a_single_entry_gives_a_private_page(opened):
    k = Kernle()
    k.note("A glad first day.")
    page = opened(path := k.report("one.html"))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "In 1 entry on" in page.inner_text("#findings")
    assert page.inner_text("h1") == "1 entry"
    assert page.locator("#timeline, #calendar, #shifts, #dynamics").count() == 0
    page.click("#read")
    assert "A glad first day." in page.inner_text("#panel")


def test_decades_of_entries_make_a_light_page(opened):
    rng = random.Random(0)
    entries = [scored(n, f"No. {n}", START + timedelta(n), rng.uniform(-1, 1)) for n in range(4000)]
    page = opened(page_of(entries, period="day"))
    assert page.locator("*").count() < 1500
    page.select_option("#filter-year", "1670")
    assert page.locator("#calendar button").count() == 365
    page.select_option("#period", "year")
    page.click("#timeline .target")
    page.click("#more")
    assert page.locator("#panel article").count() == 80


def test_nothing_is_written_when_there_is_nothing_to_show_or_nowhere_to_put_it():
    assert "kernle import" in error_of("emotion", "report")
    assert "ends in .html" in error_of("emotion", "report", "-i", "unread.csv", "-o", "unread.csv")
    Kernle().note("A day.", at="2024-01-01", **felt())
    Path("diary.json").write_text("precious")
    for output, options, hint in [
        ("mood.html", {"since": "2025-01-01"}, "widen"),
        ("mood.html", {"by": "team"}, "the field 'team'"),
        ("mood.html", {"period": "epoch"}, "no epochs"),
        ("missing/mood.html", {}, "folder that exists"),
        ("diary.json", {}, "ends in .html"),
    ]:
        with pytest.raises(KernleError, match=hint):
            Kernle().report(output, **options)
    assert Path("diary.json").read_text() == "precious" and not Path("mood.html").exists()
