"""Points, and what goes with them and with topics: groups, time, ratings and a codebook."""

import json
import random
import re
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from conftest import kernle

import kernle_nlp.pandas  # noqa: F401
from kernle_nlp import Collection, InvalidInput, KernleError
from kernle_nlp.analysis.topics.asking import rating_of, trend_of
from kernle_nlp.cli.root import kernle as command_tree
from kernle_nlp.formats.codebook import codebook_of, write_codebook

DRAINS = [
    "The battery drains far too quickly.",
    "The battery drains within an hour.",
    "My battery runs out too fast.",
    "The battery drains overnight, which is annoying.",
]
LASTS = ["The battery lasts for days.", "The battery lasts really long, I love it."]
LATE = ["The delivery was very late.", "My parcel arrived weeks late.", "Delivery took too long."]
OTHER = ["I bought it on a Tuesday.", "It is a grey one."]


@pytest.fixture(scope="module")
def reviews():
    rows = [(text, 1, "new") for text in DRAINS] + [(text, 5, "old") for text in LASTS]
    rows += [(text, 2, "old") for text in LATE] + [(text, 4, "old") for text in OTHER]
    return pd.DataFrame(rows, columns=["text", "stars", "model"])


def test_points_are_counted_once_and_apart_from_their_opposites(reviews):
    found = reviews.emotion.points(by="model", rating="stars")
    assert [[m.text for m in point.mentions] for point in found] == [DRAINS, LATE, LASTS]
    assert [point.is_complaint for point in found] == [True, True, False]
    drains = found[0]
    assert any(drains.text in text for text in DRAINS) and drains.valence < 0
    assert (drains.count, drains.topic, found.uncovered) == (4, "battery", 2)
    assert {name: own.share for name, own in drains.groups.items()} == {"new": 1, "old": 0}
    assert (drains.rating.mean, drains.rating.others) == (1, round(24 / 7, 2))
    assert all(drains.text not in quote.text for quote in drains.quotes())
    assert "2 of 11 entries" in found._repr_html_() and json.dumps(drains.to_dict())


@pytest.mark.xfail(reason="the model doesn't know that these mean the same", strict=True)
@pytest.mark.parametrize("idiom", ["goes flat very quickly", "dies within an hour"])
def test_an_idiom_makes_the_same_point(idiom):
    texts = [*DRAINS[:3], f"The battery {idiom}."]
    assert pd.DataFrame({"text": texts}).emotion.points()[0].count == 4


def test_a_file_a_stack_and_a_shuffled_frame_make_the_same_points(reviews, k):
    reviews.to_csv("reviews.csv", index=False)
    k.import_file("reviews.csv")
    expected = [(p.text, p.count) for p in reviews.sample(frac=1, random_state=0).emotion.points()]
    assert [(point.text, point.count) for point in k.points()] == expected
    assert [(point.text, point.count) for point in k.points(1)] == expected[:1]
    shown = kernle("emotion", "points", "-i", "reviews.csv", "--rating", "Stars")
    assert shown.startswith("Complaints") and "Those who say it give 1.0" in shown
    assert all(f"{text} ({count})" in shown for text, count in expected)


def test_a_point_counts_neither_the_lukewarm_nor_the_same_words_on_another_thing():
    great = ["The food was great.", "Great food!", "The food is excellent.", "Wonderful food."]
    others = ["The food was okay.", "The view was great.", "Calm, happy, content, relaxed"]
    [point] = pd.DataFrame({"text": great + others}).emotion.points()
    assert [mention.text for mention in point.mentions] == great


def test_a_complaint_does_not_count_those_who_enjoy_the_same_thing():
    noisy = ["Rather noisy.", "It was noisy.", "Far too noisy."]
    texts = [*noisy, "Noisy and great fun!", "Loud, fun atmosphere."]
    [point] = [p for p in pd.DataFrame({"text": texts}).emotion.points() if p.is_complaint]
    assert [mention.text for mention in point.mentions] == noisy


def test_a_plain_fact_is_no_praise():
    facts = ["I have a new card.", "I have a new card here.", "I have a second card."]
    assert pd.DataFrame({"text": facts}).emotion.points() == []


def test_two_wordings_of_one_verdict_are_one_point():
    texts = [f"The food was {how}." for how in ("not that good", "not good", "bad", "awful")]
    texts += [f"The food was {how}below average." for how in ("", "well ", "a bit ", "sadly ")]
    assert len(pd.DataFrame({"text": texts}).emotion.points()) == 1


def test_one_person_who_repeats_a_complaint_makes_no_point():
    frame = pd.DataFrame({"text": DRAINS + LATE, "who": [*"aaaa", *"bcd"]})
    [point] = Collection.from_frame(frame, "text", person="who").points()
    assert (point.people, [m.text for m in point.mentions]) == (3, LATE)


@pytest.mark.parametrize("texts", [[], ["N/A", "-"], ["https://example.com", "😊"]])
def test_without_words_there_are_no_points(texts):
    assert pd.DataFrame({"text": texts}, dtype=str).emotion.points() == []


def test_a_change_of_share_is_found_and_chance_is_seldom_called_one():
    days = [date(2025, 1, 1) + timedelta(n) for n in range(200)]
    frame = pd.DataFrame({"date": days, "valence": 0.0})
    entries, rng = Collection.from_frame(frame, valence_column="valence"), random.Random(0)
    trend = trend_of(entries, {n for n in range(200) if n % (3 if n < 120 else 16) == 0})
    assert abs((trend.date - days[120]).days) < 14 and trend.before > 0.3 > 0.1 > trend.after
    steady = ({n for n in range(200) if rng.random() < 0.2} for _ in range(200))
    assert sum(trend_of(entries, saying) is not None for saying in steady) <= 5


def test_ratings_as_people_write_them():
    stars = ["1 star", "2/5", "★★★★☆", "4,5", "5 - Very good", "n/a", None]
    frame = pd.DataFrame({"text": "Fine.", "stars": stars, "team": "North"})
    rating = rating_of(Collection.from_frame(frame, "text", rating="stars"), {0, 1, 5})
    assert (rating.count, rating.mean, rating.others) == (2, 1.5, 4.5)
    assert rating.low < -3 < rating.high
    with pytest.raises(InvalidInput, match="no ratings"):
        Collection.from_frame(frame, "text", rating="team")
    seldom = frame.assign(stars=[1, 5, *["N/A"] * 5])
    assert rating_of(Collection.from_frame(seldom, "text", rating="stars"), {0}).others == 5


def test_a_row_of_several_answers_is_one_person_with_one_rating():
    Path("waves").mkdir()
    for wave, stars in (("a", 1), ("b", 5)):
        Path(f"waves/{wave}.csv").write_text("good,bad,stars\n" + f"Fine,Bad {wave},{stars}\n" * 3)
    answers = Collection.from_file("waves", ["good", "bad", "Bad"], rating="stars")
    assert len(answers) == 12 and answers.writers.count(answers.numbered.values()) == 6
    rating = rating_of(answers, {n for n, e in answers.numbered.items() if e.text == "Bad a"})
    assert (rating.mean, rating.others, rating.sizes, rating.beyond_chance) == (1, 5, (3, 3), True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        "Pay: salary, bonus  # see to this\nfood\n",
        "Pay:\n  - salary\n  - bonus\nfood:\n",
        "Pay: salary,\n\tbonus\n\nfood",
        "1. Pay: salary | bonus\n2. food\n",
        "- **Pay**: “salary”, “bonus”\n- food\n",
        '"# Mine, edited",\n"Pay: salary, bonus",\n,\nfood,\n',
        "Pay:\tsalary\tbonus\nfood\t\t\n",
    ],
)
def test_a_codebook_as_people_type_and_save_it(content, encoding):
    Path("book.txt").write_text(content, encoding=encoding)
    assert codebook_of("book.txt") == {"Pay": ("salary", "bonus"), "food": ("food",)}


def test_a_codebook_is_read_as_it_was_written():
    book = {"C#": ("C#", "slow, buggy tools", "#metoo"), "Café": ("coffee",)}
    write_codebook(book, Path("book.txt"))
    assert codebook_of("book.txt") == book


def test_a_codebook_is_written_edited_and_applied_everywhere(reviews):
    reviews.to_csv("reviews.csv", index=False)
    kernle("emotion", "topics", "-i", "reviews.csv", "-o", "book.txt")
    book = Path("book.txt")
    assert codebook_of(book) == {"battery": ("battery",), "delivery": ("delivery",)}
    edited = "\ufeff# mine\r\nFaults: battery\r\n\r\nfaults : delivery; parcel\r\nvolcanoes\r\n"
    book.write_bytes(edited.encode())
    again = CliRunner().invoke(command_tree, "emotion topics -i reviews.csv -o book.txt".split())
    assert again.exit_code and book.read_bytes() == edited.encode()

    def asked(*command):
        return kernle("emotion", *command, "-i", "reviews.csv", "--codebook", book, "--json")

    assert [(t["name"], t["count"]) for t in asked("topics")["topics"]] == [
        ("Faults", 9),
        ("volcanoes", 0),
    ]
    assert asked("about", "faults")["topics"][0]["negative"] == 7
    assert {point["topic"] for point in asked("points")["points"]} == {"Faults"}
    kernle("emotion", "detect", "-i", "reviews.csv", "--codebook", book, "-o", "out.csv")
    assert pd.read_csv("out.csv")["valence_Faults"].count() == 9
    assert reviews.emotion.detect(codebook={"Power": "battery"})["valence_Power"].count() == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# nothing\n", "no topics"),
        (b"pay\n: bonus\n", "line 2"),
        (b"team,comment\n", "line 1"),
        (b"pay = salary\n", "line 1"),
        (b'{"pay": ["salary"], "food": ["lunch"]}', "line 1"),
        (b"{\\rtf1\\ansi\npay: salary}", "plain text"),
        ("café".encode("cp1252"), "UTF-8"),
        (None, "can't be read"),
    ],
)
def test_a_bad_codebook_names_its_fault(content, cause):
    if content:
        Path("book.txt").write_bytes(content)
    with pytest.raises(KernleError, match=cause):
        codebook_of("book.txt")


def test_a_report_opens_with_complaints_and_ties_no_point_to_a_small_group(reviews):
    answers = Collection.from_frame(reviews.assign(model=[*"aaaaabbbbbb"]), rating="stars")
    page = answers.report("page.html", by="model").read_text(encoding="utf-8")
    [drains, *_] = answers.points()
    assert "<p>Most complained of: " in page and f"<bdi>{drains.text}</bdi></b> (4)" in page
    assert "a 4 (80%)" not in page and "Those who say it" not in page
    page = answers.report("page.html", by="model", min_group=1).read_text(encoding="utf-8")
    assert "a 4 (80%)" in page and "Those who say it give 1.0" in page
    assert "battery" not in answers.report("page.html", text=False).read_text(encoding="utf-8")


@pytest.mark.parametrize("said", ["he is a true blessing", "so that was a lovely treat"])
def test_what_makes_no_sense_alone_is_no_point(said):
    frame = pd.DataFrame({"text": [f"Sam came over on day {n}, {said}." for n in range(4)]})
    assert not [point.text for point in frame.emotion.points() if said in point.text]


def test_a_point_may_say_what_it_did_but_not_only_how_it_was():
    broken = ["after two weeks", "after three weeks", "within a month"]
    texts = [f"I liked the remote. It stopped working {when}." for when in broken]
    texts += [f"I finished the {thing}. It was satisfying." for thing in ("fence", "book", "cake")]
    found = [point.text for point in pd.DataFrame({"text": texts}).emotion.points()]
    assert any("stopped working" in text for text in found) and "It was satisfying" not in found


def test_a_diarists_worry_is_not_called_a_complaint():
    texts = [f"I am so worried about Dad{end}" for end in (".", "!", " today.")]
    frame = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=3), "text": texts})
    page = Collection.from_frame(frame).report("page.html").read_text(encoding="utf-8")
    assert "Most often unpleasant: " in page and not re.search("Most complained|>Complaints", page)
    frame.to_csv("diary.csv", index=False)
    assert kernle("emotion", "topics", "-i", "diary.csv").startswith("Most often unpleasant: ")
    assert kernle("emotion", "points", "-i", "diary.csv").startswith("Unpleasant\n")
