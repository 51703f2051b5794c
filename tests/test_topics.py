"""The feeling toward a topic, named or unasked, from a stack, a file and a frame."""

import csv
import json
import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from click.testing import CliRunner
from conftest import ROOT, error_of, kernle
from hypothesis import given, settings
from hypothesis import strategies as st

import kernle_nlp.pandas  # noqa: F401
from kernle_nlp import Collection, InvalidInput, Kernle, detect_file
from kernle_nlp.analysis.topics import shortlist
from kernle_nlp.analysis.topics.passages import passages
from kernle_nlp.cli.root import kernle as command_tree
from kernle_nlp.core.progress import no_progress
from kernle_nlp.detection.topic_reader import TopicReader
from kernle_nlp.text.words import topic_words

SURVEY = ROOT / "data/survey/fictional-survey.csv"
DAYS = [
    "My boss yelled at me, but dinner with my sister was lovely.",
    "The office was miserable.",
    "Rang Dad and we laughed for an hour.",
    "It rained all day.",
    "Ilse was wonderful. Tobias was rude to me.",
    "I paid the gas bill.",
]


def frame_of(texts):
    return pd.DataFrame({"text": texts})


def ids_of(topic):
    return [mention.id for mention in topic.mentions]


def write_csv(rows, name="survey.csv"):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


MISSED = pytest.mark.xfail(reason="the model misses many topics that are only implied", strict=True)


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("work", "The office was miserable."),
        ("Arbeit", "Im Büro war es schrecklich."),
        pytest.param("Sauberkeit", "Das Zimmer war furchtbar schmutzig.", marks=MISSED),
        ("工作", "老板今天骂了我。"),
    ],
)
def test_a_bare_hint_of_a_broad_topic_is_found(topic, text):
    assert frame_of([text]).emotion.about(topic).count == 1


def test_a_topic_is_found_by_meaning_and_has_its_own_feeling(k):
    ids = [k.note(text) for text in DAYS]
    work, family = k.feeling_about("work"), k.feeling_about("family")
    assert {*ids_of(work)} == {*ids[:2]} and {*ids_of(family)} == {ids[0], ids[2]}
    assert work.valence < -0.3 and family.valence > 0.3
    assert work.low < work.valence < work.high
    [shared] = (mention for mention in work.mentions if mention.id == ids[0])
    assert "boss" in shared.text and "sister" not in shared.text
    assert DAYS[0][shared.start : shared.end] == shared.text


@pytest.mark.parametrize("topic", ["volcanoes", "quantum physics", "Margaret", "Bill", "xqzzy"])
def test_what_nothing_speaks_of_has_no_mentions(topic):
    found = frame_of(DAYS).emotion.about(topic)
    assert (found.count, found.valence, found.low, found.mentions) == (0, None, None, [])
    assert found.trajectory.points == [] and "Nothing speaks" in found._repr_html_()


def test_a_person_is_not_taken_for_another():
    ilse, tobias = (frame_of(DAYS).emotion.about(name) for name in ("ilse", "Tobias"))
    assert ids_of(ilse) == ids_of(tobias) == [4] and ilse.valence > 0.2 > -0.2 > tobias.valence


@pytest.mark.parametrize(
    ("person", "rows"), [("my husband", [0]), ("my wife", [1]), ("Dad", [2]), ("my boss", [4])]
)
def test_one_person_is_not_all_who_are_like_them(person, rows):
    texts = [
        "My hubby cooked for me.",
        "I had a nice evening with my wife.",
        "I enjoyed lunch with my father.",
        "It was good to spend time with my son.",
        "My boss praised me.",
        "I was productive at work yesterday.",
    ]
    assert ids_of(frame_of(texts).emotion.about(person)) == rows


def test_a_feeling_in_the_next_sentence_counts_and_is_quoted():
    text = "I bought stamps. The bus came. We had the corner room. It was filthy. I paid."
    [mention] = frame_of([text]).emotion.about("room").mentions
    assert mention.text == "We had the corner room. It was filthy." and mention.valence < -0.3


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("workload", "The pay is fair. The workload is not."),
        ("pool", "The room was dirty, but the pool wasn't."),
        ("software", "The software is quick &amp; easy to use."),
    ],
)
def test_a_quotation_is_not_cut_where_it_would_lose_its_sense(topic, text):
    [mention] = pd.DataFrame({"text": [text]}).emotion.about(topic).mentions
    assert mention.text == text


def test_a_divided_topic_shows_both_sides_and_neither_lifts_nor_weighs():
    texts = ["The food was delicious."] * 4 + ["The food was disgusting."] * 5
    name = write_csv([["text"], *([text] for text in texts + ["I hate the awful rain."] * 9)])
    food = pd.read_csv(name).emotion.about("food")
    assert (food.negative, food.positive, food.effect) == (5, 4, None)
    assert food.baseline < food.valence
    assert [m.text for m in (*food.worst(), *food.best())] == [texts[-1], texts[0]]
    shown = kernle("emotion", "about", "food", "rain", "-i", name)
    assert shown.index("disgusting") < shown.index("above rain")


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("non-answers", {"canteen", "parking", "manager"}),
        ("phrase-topics", {"cost of living", "Bank of England", "garden"}),
    ],
)
def test_the_topics_of_the_shared_answers(shared, name, topics):
    found = kernle("emotion", "topics", "-i", shared / f"inputs/answers/{name}.csv", "--json")
    assert {topic["name"] for topic in found["topics"]} == topics


@pytest.mark.parametrize(
    ("name", "topic", "rows"),
    [
        pytest.param("cafe", "wine", [5, 6], marks=MISSED),
        pytest.param("cafe", "parking", [7, 8], marks=MISSED),
        ("cafe", "stopped working", [10, 11]),
        ("people", "my wife", [3]),
        ("people", "Rose", [5]),
    ],
)
def test_the_mentions_of_the_shared_answers(shared, name, topic, rows):
    found = Collection.from_file(shared / f"inputs/answers/{name}.csv").about(topic)
    assert ids_of(found) == rows and found.negative == len(rows)


def test_titles_fillers_and_twins_are_no_topics():
    texts = """My job is awful, Sir.|I hate my job.|The job was dull, and tomorrow is worse.
    Work was great.|I love my work.|Work is hard, Sir.|I dread tomorrow.|What a bad experience.
    The quality of sleep is poor.|My quality of sleep is better.|A lovely experience."""
    found = {topic.name for topic in frame_of(re.split(r"\||\n *", texts)).emotion.topics()}
    assert found in ({"job", "quality of sleep"}, {"work", "quality of sleep"})


def test_a_feeling_is_no_topic_but_a_listed_thing_is():
    texts = ["Tired, Sore, Sad, Hungry", "Sore, happy, calm", "I feel sore.", "Sore, angry, lonely"]
    texts += ["Bad parking, bad coffee", "The parking is awful.", "Awful parking"]
    assert [topic.name for topic in frame_of(texts).emotion.topics()] == ["parking"]


def test_a_diary_lists_its_people_apart():
    texts = ["Ilse was so kind to me.", "I had fun with Ilse in Porto.", "We loved it in Porto."]
    texts += ["My brother was rude.", "I am cross with my brother.", "Her sister is ill."] * 2
    found = frame_of(texts).assign(date=pd.date_range("2025-03-01", periods=9)).emotion.topics()
    people = {person.name: person.valence for person in found.people}
    assert people.keys() == {"Ilse", "my brother"} and people["Ilse"] > 0 > people["my brother"]
    assert not {"Ilse", "brother"} & {topic.name for topic in found}


def test_a_surveys_products_and_bosses_are_topics_and_its_report_names_nobody(k):
    texts = ["I hate Jira.", "Jira is awful.", "My boss is rude.", "I dislike my boss."]
    texts += ["Dave is a bully.", "Dave was rude to me.", "Dave is such a bully."]
    k.import_file(name := write_csv([["comment"], *([text] for text in texts)]))
    dated = pd.read_csv(name).assign(date=pd.date_range("2025-03-01", periods=7))
    for answers in (Collection.from_file(name), Collection.from_frame(dated), k.collection()):
        found = answers.topics()
        assert {topic.name for topic in found} == {"Jira", "boss"}
        assert [person.name for person in found.people] == ["Dave"]
    assert kernle("emotion", "topics").startswith("Most complained of: ")
    page = k.report("page.html").read_text(encoding="utf-8")
    assert '"name":"Jira"' in page and not re.search('"name":"dave"|<h4><bdi>dave', page, re.I)


def test_a_passage_is_found_in_a_long_entry():
    errands = "I bought stamps. The bus came at nine. I folded the towels. " * 20
    [mention] = (
        frame_of([f"{errands}My boss yelled at me. {errands}"]).emotion.about("work").mentions
    )
    assert mention.text == "My boss yelled at me." and mention.valence < -0.3


def test_the_writers_own_label_counts_but_is_quoted_last(k):
    text = "The pager woke me twice and it was utterly horrible."
    labelled, _ = k.note(text, tags=["Work"]), k.note(text)
    clear = k.note("Work was dull.")
    assert [mention.id for mention in k.feeling_about("work").worst()] == [clear, labelled]


@pytest.mark.parametrize("topic", ["", "  ", "?!", "word " * 100])
def test_a_topic_must_be_a_few_words(k, topic):
    with pytest.raises(InvalidInput):
        k.feeling_about(topic)


def turning_journal():
    good = ["my boss praised me", "work was great", "I love my job"]
    bad = ["my boss yelled at me", "work was awful", "I hate my job"]
    meals = ["dinner was delicious", "the pizza was perfect", "lunch was tasty"]
    rng, start = random.Random(0), datetime(2024, 1, 1)
    texts = [
        f"Today {rng.choice(bad if n >= 20 else good)}; {rng.choice(meals)}." for n in range(40)
    ]
    return frame_of(texts).assign(date=[start + timedelta(n) for n in range(40)])


def test_a_turn_shows_in_its_topic_alone():
    frame = turning_journal()
    work = frame.emotion.about("work")
    [shift] = work.trajectory.shifts
    assert shift.date == datetime(2024, 1, 21).date() and shift.change < -0.6
    assert work.change.beyond_chance and work.change.difference < -0.6
    assert frame.emotion.trajectory(topic="food").shifts == []
    assert "The feeling about work turned" in work.trajectory._repr_html_()
    assert "about work" in work.trajectory.plot().get_title("left")


@pytest.mark.parametrize("joint", [". ", "; ", ", but ", ", and "])
def test_a_feeling_on_another_matter_does_not_dilute_a_topics(joint):
    frame = frame_of(["Work was awful", f"Work was awful{joint}dinner was delicious"])
    alone, beside = frame.emotion.about("work").mentions
    assert beside.valence == pytest.approx(alone.valence, abs=0.1) and "dinner" not in beside.text
    assert [*frame.emotion.detect(about="work")["valence_work"]] == [alone.valence, beside.valence]


def test_a_stack_a_file_a_frame_and_a_batch_agree(k):
    name = write_csv([["text"], *([text] for text in DAYS)])
    k.import_file(name)
    detect_file(name, "out.csv", about=["family"])
    [of_file] = kernle("emotion", "about", "family", "-i", name, "--json")["topics"]
    expected = [mention["valence"] for mention in of_file["mentions"]]
    assert [mention["id"] for mention in of_file["mentions"]] == [2, 4]  # as a spreadsheet counts
    assert sorted(m.valence for m in k.feeling_about("family").mentions) == sorted(expected)
    assert [m.valence for m in frame_of(DAYS).emotion.about("family").mentions] == expected
    assert pd.read_csv("out.csv")["valence_family"].dropna().to_dict() == {
        0: expected[0],
        2: expected[1],
    }


def test_a_survey_is_compared_by_team_and_nothing_is_stored():
    found = kernle("emotion", "about", "pay", "workload", "-i", SURVEY, "--by", "Team", "--json")
    pay, workload = ({g["group"]: g for g in topic["groups"]} for topic in found["topics"])
    assert pay["Warehouse"]["high"] < 0 < pay["Engineering"]["low"]
    assert workload["Support"]["valence"] < 0 < workload["Warehouse"]["valence"]
    assert sum(group["count"] for group in pay.values()) == found["topics"][0]["count"]
    assert any(each["beyond_chance"] for each in found["topics"][0]["group_differences"])
    assert not Path("home").exists()


def test_topics_are_found_unasked_whatever_the_order():
    survey = pd.read_csv(SURVEY)
    found = survey.emotion.topics(8)
    by_name = {topic.name: topic for topic in found}
    assert {"workload", "colleagues"} <= by_name.keys() and by_name["meetings"].effect == "weighs"
    assert [topic.count for topic in found] == sorted((t.count for t in found), reverse=True)
    shuffled = survey.sample(frac=1, random_state=1).emotion.topics(8)
    assert [(t.name, t.count, t.valence) for t in shuffled] == [
        (t.name, t.count, t.valence) for t in found
    ]


def counting(read):
    def progress(label, total):
        read.extend([total] * (label == "Reading"))
        return no_progress(label, total)

    return progress


def test_a_topic_is_asked_once_follows_edits_and_is_forgotten():
    read = []
    with Kernle(progress=counting(read)) as k:
        first, second = k.note("The garden is lovely."), k.note("The garden is a sad mess.")
        found = k.feeling_about("garden")
    with Kernle(progress=counting(read)) as k:
        assert k.feeling_about("garden") == found and found.count == 2 and read == [2]
        k.edit(first, text="The bus was late.")
        assert ids_of(k.feeling_about("garden")) == [second] and read == [2, 1]
        k.forget(second)
        third = k.note("What a garden!")
        assert ids_of(k.feeling_about("garden")) == [third] and read == [2, 1, 1]
        k.topics(), k.points(), k.forget(third)
    [store] = Path("home").rglob("*.db")
    assert b"garden" not in store.read_bytes().lower()
    with closing(sqlite3.connect(store)) as db:
        assert db.execute("select count(distinct seq) from embeddings").fetchone() == (1,)


def test_a_topic_asked_again_loads_no_network(k):
    k.note("The garden is lovely.")
    k.feeling_about("garden")
    program = f"""
import sys
from kernle_nlp import Kernle
assert Kernle({k.stack_id!r}).feeling_about("garden").count == 1
assert "onnxruntime" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_large_stack_asks_a_shortlist_and_finds_the_same(k, monkeypatch):
    things = "bus train soup roof film printer coffee shed phone sofa".split()
    texts = [f"The {t} was {how}." for t in things for how in "fine bad late new odd".split()]
    texts += ["My puppy chewed a shoe.", "I walked the dog.", "The dog barked all night."]
    k.import_file(write_csv([["text"], *([text] for text in texts)]))
    everyone = frame_of(texts).emotion.about("dogs")
    asked, read = [], TopicReader.read
    monkeypatch.setattr(shortlist, "FEWEST", 10)
    monkeypatch.setattr(TopicReader, "read", lambda self, q: asked.extend(q) or read(self, q))
    assert {m.text for m in k.feeling_about("dogs").mentions} == {m.text for m in everyone.mentions}
    assert 3 <= everyone.count < len(asked) < len(texts) / 3


def test_groups_and_selections_agree(k, clock):
    for speaker, text in [
        ("Ana", "I love the garden."),
        ("Ben", "I hate the garden."),
        (None, "Hi"),
    ]:
        clock.advance(days=1)
        k.note(text, speaker=speaker)
    groups = k.trajectories(by="speaker")
    assert list(groups) == ["Ana", "Ben", None]
    assert groups["Ben"].points == k.trajectory(where={"speaker": "Ben"}).points
    about = k.feeling_about("garden", by="speaker").groups
    assert about["Ana"].mentions == k.feeling_about("garden", where={"speaker": "Ana"}).mentions
    assert about[None].count == 0
    with pytest.raises(InvalidInput, match="speaker"):
        k.trajectories(by="team")


def test_a_survey_as_people_save_it():
    rows = [
        ["Date", "Team", "Source", "Q1", "Q2"],
        ["2025-03-01", "North", "web", "The pay is great.", "The pay rise was awful."],
        [None, "north ", "web", "I love the pay.", None],
        ["2025-03-02", "South", "paper", None, "Terrible pay."],
        ["2025-03-03", None, "paper", "Lovely pay.", None],
    ]
    with xlsxwriter.Workbook("survey.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)

    def counts(*flags):
        columns = "--column", "Q1", "--column", "Q2"
        found = kernle("emotion", "trajectory", "-i", "survey.xlsx", *columns, *flags, "--json")
        return {group["group"]: group["count"] for group in found["groups"]}

    assert counts("--by", "team") == {"North": 3, "South": 1, None: 1}
    assert counts("--by", "column", "--where", "team=NORTH") == {"Q1": 2, "Q2": 1}
    assert counts("--by", "source", "--about", "pay") == {"paper": 2, "web": 3}


def test_text_that_no_model_reads_is_left_out_and_counted(k):
    texts = ["The garden is lovely.", "ዛሬ በጣም ደስ ብሎኛል እና ከቤተሰቤ ጋር ነኝ garden"]
    frame = frame_of(texts).assign(date="2025-03-01")
    for text in texts:
        k.note(text)
    for found in (k.feeling_about("garden"), frame.emotion.about("garden")):
        assert (found.count, found.left_out) == (1, 1)
    for found in (
        k.trajectory(),
        frame.emotion.trajectory(),
        frame.emotion.detect().emotion.trajectory(),
    ):
        assert (len(found.entries), found.left_out) == (1, 1)
    assert "1 entry is left out" in kernle("emotion", "about", "garden")
    assert "1 entry is left out" in kernle("emotion", "summary", "--since", "2020-01-01")


@pytest.mark.parametrize(
    ("language", "text", "wanted", "unwanted"),
    [
        ("de", "Die Arbeit war nicht gut, aber wir haben gelacht", "arbeit", "aber"),
        ("es", "El trabajo con mis compañeros", "trabajo", "con"),
        ("tr", "İstanbul için bir bilet", "istanbul", "için"),
        ("zh", "我们今天的工作很累", "工作", "我们"),
        ("ja", "今日は仕事がとても大変でした", "仕事", "とても"),
        ("ko", "오늘 회사에서 그리고 집에", "회사", "그리고"),
    ],
)
def test_topic_words_suit_the_language(language, text, wanted, unwanted):
    words = topic_words(text, language)
    assert wanted in words and unwanted not in words


@pytest.mark.parametrize(
    ("work", "weather", "texts"),
    [
        (
            "Arbeit",
            "Wetter",
            "Die Arbeit war furchtbar.|Mein Chef hat mich bei der Arbeit angeschrien.|"
            "Die Arbeit im Büro war schrecklich.|Das Wetter war herrlich.|"
            "Wir hatten schönes Wetter.",
        ),
        (
            "工作",
            "天气",
            "工作太累了。|我讨厌我的工作。|今天工作时老板骂了我。|天气真好。|今天天气很棒。",
        ),
    ],
)
def test_topics_are_found_in_other_languages_and_across_them(work, weather, texts):
    rows = frame_of(texts.split("|")).emotion
    assert ids_of(rows.about(work)) == ids_of(rows.about("work")) == [0, 1, 2]
    assert rows.about(work).valence < 0 < rows.about(weather).valence
    assert [topic.name for topic in rows.topics(2)] == [work, weather]
    assert rows.about("volcanoes").count == 0


def test_non_answers_are_counted_apart_in_a_file_and_a_stack(k):
    texts = ["N/A", "no comment", "-", "Nothing, it's perfect", "The food was cold."]
    k.import_file(name := write_csv([["text"], *([text] for text in texts)]))
    for source in (["-i", name], []):
        found = kernle("emotion", "topics", *source, "--json")
        assert (found["entries"], found["unanswered"]) == (2, 3)
    for command in ("points", "trajectory"):
        assert "3 non-answers are counted apart" in kernle("emotion", command)
    batch = detect_file(name, "out.csv")
    assert batch.unanswered == 3
    assert batch.valence == pytest.approx(k.collection().overall().valence, abs=0.001)
    only = write_csv([["text"], ["N/A"]], "only.csv")
    assert "has only 1 non-answer" in kernle("emotion", "topics", "-i", only)


def test_a_frames_mentions_carry_its_index_and_its_groups():
    frame = frame_of(["<img src=x> lovely garden", None, "awful garden"]).assign(a=[1, 1, np.nan])
    found = frame.set_index(pd.Index(["x", "x", "z"])).emotion.about("garden", by="a")
    assert ids_of(found) == ["x", "z"] and [g.count for g in found.groups.values()] == [1, 1]
    assert "<img" not in found._repr_html_()
    json.dumps(frame.emotion.about("garden", by="a").to_dict())
    assert frame.iloc[:0].emotion.topics() == []


def test_the_commands_name_what_is_wrong():
    name = write_csv([["team", "text"], ["a", "Fine."]])
    assert "the fields are" in error_of("emotion", "topics", "-i", name, "--by", "x", "-o", "b.txt")
    assert "no topics" in error_of("emotion", "topics", "-i", name, "-o", "b.txt")
    assert "plain text" in error_of("emotion", "topics", "-i", name, "-o", name, "--force")
    assert not Path("b.txt").exists() and "Fine." in Path(name).read_text()
    assert "has no dates" in error_of("emotion", "topics", "-i", name, "--since", "2025-01-01")
    result = CliRunner().invoke(command_tree, ["emotion", "topics", "--column", "text"])
    assert result.exit_code == 2 and "--input" in result.output
    assert "no entries with a mood yet" in kernle("emotion", "about", "pay")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"ab .,;!\n。但😊", " but ", " and ", "word ", "Dr. ", "x" * 200]))
)
def test_passages_hold_all_of_a_text_once(pieces):
    text = "".join(pieces)
    spans = [span for passage in passages(text) for span in passage]
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )
