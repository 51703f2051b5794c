"""A file, a frame and a stack are one collection, and give the same answers."""

import csv
import json
import random
import re
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from conftest import error_of, kernle

from kernle_nlp import Collection, Detector, InvalidInput, Kernle, detect
from kernle_nlp.text.sentences import sentence_spans

CAFE, CAFE_APART = (unicodedata.normalize(form, "Café") for form in ("NFC", "NFD"))
VALUES = {
    "team": ["Sales", "Sales", "sales ", "SALES", CAFE, CAFE_APART, "CAFÉ", "On  call", "", " "],
    "speaker": ["Ana", "ana", " Ana", "Zoë", "ZOË", ""],
    "Floor": ["1", "2", "10"],
}
TEXTS = ["The pay is awful.", "I love my pay!", "A lovely team.", "Parking is a nightmare."]


def write_table(rows):
    with Path("survey.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return "survey.csv"


def three_ways(k, rows):
    k.import_file(path := write_table(rows))
    frame = pd.read_csv(path)
    return [
        lambda **chosen: Collection.from_file(path, **chosen),
        lambda **chosen: Collection.from_frame(frame, **chosen),
        k.collection,
    ]


def respelled(rng, word):
    return rng.choice([word, word.upper(), word.lower(), f" {word} "])


@pytest.mark.parametrize("seed", range(3))
def test_they_agree_under_any_by_and_where(k, seed):
    rng = random.Random(seed)
    rows = [
        {"date": f"2025-01-{1 + n % 28:02}", "text": rng.choice(TEXTS)}
        | {name: rng.choice(values) for name, values in VALUES.items()}
        for n in range(60)
    ]
    makers = three_ways(k, rows)
    for _ in range(12):
        by, field = (respelled(rng, rng.choice([*VALUES])) for _ in range(2))
        [own] = [name for name in VALUES if name.lower() == field.strip().lower()]
        wanted = [respelled(rng, value) for value in rng.sample(VALUES[own], 2)]
        chosen = {"where": {field: wanted}} | rng.choice([{}, {"valence_range": (0, 1)}])
        if not any(entry.fields.get(by.strip().lower()) for entry in makers[0](**chosen).entries):
            by = "floor"
        file, frame, stack = (
            [(str(value), part.overall()) for value, part in make(**chosen).groups(by).items()]
            for make in makers
        )
        assert file == frame == stack
        counts = {str(value): count for value, count in k.counts(by, **chosen).items()}
        assert counts == {value: feeling.count for value, feeling in file}


def test_spellings_of_a_value_are_one_group_and_are_forgotten_together(k, tiny_embedder):
    teams = ["Sales", "sales ", "SALES", CAFE, CAFE_APART, ""]
    makers = three_ways(k, [{"text": TEXTS[n % 2], "team": team} for n, team in enumerate(teams)])
    answers = [make().about("pay", by="Team") for make in makers]
    for pay in answers:
        assert [(v, g.count) for v, g in pay.groups.items()] == [(CAFE, 2), ("Sales", 3), (None, 1)]
        assert pay.valence == answers[0].valence
    assert len(k.memories(where={"Team": None})) == 1
    assert len(k.forget_all(where={"team": "Sales"})) == 3


def test_they_agree_on_labels_on_whole_numbers_and_on_an_assistants_turns(k):
    rows = [
        {"text": TEXTS[0], "tags": "home; money", "stars": "4.0", "speaker": "User"},
        {"text": TEXTS[1], "tags": "", "stars": "4", "speaker": "User"},
        {"text": TEXTS[2], "tags": "", "stars": "5", "speaker": "assistant"},
    ]
    for make in three_ways(k, rows):
        assert len(make(labels=["home"])) == 1 and len(make(where={"stars": 4})) == 2
        assert (len(make()), make().writers.speaker) == (2, "user")
        assert len(make(everyone=True)) == 3 and len(make(where={"speaker": "assistant"})) == 1
    found = kernle("emotion", "trajectory", "-i", "survey.csv", "--by", "speaker", "--json")
    assert [group["count"] for group in found["groups"]] == [1, 2]


def test_a_renamed_mood_is_explained_as_in_an_import():
    header = "full_date,date,weekday,time,mood,activities,note_title,note"
    Path("daylio.csv").write_text(f"{header}\n2025-03-01,1 March,Saturday,20:00,wiped out,,,Hm\n")
    command = "emotion", "trajectory", "-i", "daylio.csv"
    assert "--mood" in error_of(*command)
    assert kernle(*command, "--mood", "wiped out=-0.4", "--json")["points"][0]["valence"] == -0.4


def watched():
    """A collection of repeated texts, and the passages that the emotion network has read."""
    detector, read = Detector(), []
    classifier = detector.model_for("en").pipeline.classifier
    predict = classifier.predict
    classifier.predict = lambda ids: read.extend(ids) or predict(ids)
    rows = [{"date": "2025-01-01", "text": text, "team": n} for n in "ab" for text in TEXTS]
    return Collection.from_file(write_table(rows), detector=detector), read


def test_a_text_is_read_when_it_is_needed_and_once():
    answers, read = watched()
    assert not read
    answers.trajectories("team"), answers.trajectory(), answers.overall()
    assert len(read) == len(TEXTS)
    assert [entry.valence for entry in answers.entries] == [detect(t).valence for t in TEXTS] * 2


def test_a_topics_course_needs_no_emotions():
    answers, read = watched()
    answers.trajectories("team", topic="pay")
    assert not read


def test_a_frame_is_grouped_by_several_columns_and_may_repeat_its_index():
    frame = pd.DataFrame({"text": TEXTS, "a": [2, 2, 10, 10], "b": [*"xXyz"]}, index=[0] * 4)
    answers = Collection.from_frame(frame)
    groups = {value: len(part) for value, part in answers.groups(["a", "b"]).items()}
    assert list(groups.items()) == [((2, "X"), 2), ((10, "y"), 1), ((10, "z"), 1)]
    entries = page_data(answers.report("frame.html", by="a", topics=0, min_group=1))["entries"]
    assert [entry[6] for entry in entries] == [0, 0, 1, 1]
    with pytest.raises(InvalidInput, match="no entry has the field 'c'"):
        answers.groups("c")


def page_data(path):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', path.read_text(), re.S)[1])


def test_noon_is_a_time_and_a_bare_date_has_none(k):
    dates = ["2025-01-01 12:00", "2025-01-02", "2025-01-03 00:00"]
    for make in three_ways(k, [{"date": date, "text": TEXTS[0]} for date in dates]):
        entries = page_data(make().report("times.html", topics=0))["entries"]
        assert [entry[1] for entry in entries] == ["12:00", None, "00:00"]
        Path("times.html").unlink()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Prof. Lee was kind.", "it was ok.", "we left, e.g. by bus!"],
        ["Good pay", "Bad hours and a line that was\nwrapped."],
        ["He yelled at me.", "I left.", "He called me.", "Dad knew."],
        ["好。", "不好！"],
    ],
)
def test_sentences_are_found_by_offset(sentences):
    for joint in ["\n\n ", "\r\n" if sentences[1][0].isupper() else " "]:
        text = f" {joint.join(sentences)}\n"
        assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_title_stays_with_its_name(tiny_embedder):
    Kernle().note("Prof. Lee was wonderful. The bus was late.")
    [found] = kernle("emotion", "about", "Lee", "--json")["topics"]
    assert found["mentions"][0]["text"] == "Prof. Lee was wonderful."
