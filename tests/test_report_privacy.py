"""A report on many people's answers can be handed round. These read the file, as anyone could."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from conftest import kernle

from kernle_nlp import Collection

MONDAY = pd.Timestamp("2025-03-03 09:17")


def survey(sizes, days=1, seed=0):
    """Sorted by team, as tables often are. Each answer's valence is its own."""
    rng = random.Random(seed)
    teams = [team for team, size in sizes.items() for _ in range(size)]
    return pd.DataFrame(
        {
            "team": teams,
            "date": [MONDAY + pd.Timedelta(days=rng.randrange(days)) for _ in teams],
            "comment": [f"Answer {n}" for n in range(len(teams))],
            "valence": [round(rng.uniform(-1, 1), 3) for _ in teams],
        }
    )


def written(frame, person=None, **options):
    answers = Collection.from_frame(frame, valence_column="valence", person=person)
    return read(answers.report("page.html", topics=0, **options))


def read(path):
    source = Path(path).read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', source, re.S)[1])
    return re.sub(r"<(script|style)>.*?</\1>", "", source, flags=re.S), data


def sizes_of(data):
    return {group["name"]: group["size"] for group in data["groups"]}


@pytest.mark.parametrize("seed", range(12))
def test_no_group_or_remainder_is_of_few_people(seed):
    rng = random.Random(seed)
    sizes = {f"Crew-{n}-": rng.choice([1, 1, 2, 4, 5, 9, 10, 30]) for n in range(rng.randint(2, 6))}
    source, data = written(survey(sizes, seed=seed), by="team")
    assert not [team for team, size in sizes.items() if size < 5 and team in source]
    shown = sizes_of(data).values()
    assert not shown or (min(shown) >= 5 and sum(shown) == sum(sizes.values()))
    together = Counter(entry[6] for entry in data["entries"])
    assert len(together) == 1 or min(together.values()) >= 10


def test_a_team_of_one_is_pooled_and_entries_keep_no_row_order_or_minute():
    frame = survey({"Legal": 1, "Support": 12, "Warehouse": 30}, days=21)
    source, data = written(frame, by="team")
    assert sizes_of(data) == {"Warehouse": 30, "Support and smaller groups": 13}
    assert "Legal" not in source and "09:17" not in source and data["grain"] == "week"
    assert {entry[9] for entry in data["entries"]} == {None}
    assert {(entry[0] + 3) % 7 for entry in data["entries"]} == {0}  # Mondays
    rows = [int(e[10].split()[1]) for e in data["entries"] if e[0] == data["entries"][0][0]]
    assert rows != sorted(rows)
    assert not re.search('id="(dynamics|calendar|associations)"', source)
    source, data = written(frame, by="team", min_group=1)
    assert sizes_of(data)["Legal"] == 1 and "09:17" in source


def test_people_are_counted_and_not_tied_to_their_entries():
    frame = survey({"Talkers": 40, "Others": 12, "More": 12}, days=2)
    frame["who"] = [f"id-{n % 2}" for n in range(40)] + [f"id-{n}" for n in range(2, 26)]
    source, data = written(frame, person="who", by="team")
    assert "Talkers" not in source and "id-" not in source and "by 26 people" in source
    assert {entry[7] for entry in data["entries"]} == {None}


def test_without_text_the_numbers_follow_the_mood_alone():
    frame = survey({"A": 30, "B": 20, "C": 10})
    frame["valence"] = frame.team.map({"A": -0.5, "B": 0.5, "C": 0})
    _, data = written(frame, by="team", text=False)
    assert sizes_of(data) == {"Group 1": 20, "Group 2": 10, "Group 3": 30}


def test_blanks_are_counted_by_group_and_a_stack_is_guarded_as_its_table_is(k):
    rows = [("Shop", "Lovely people.")] * 10 + [("Shop", "")] * 2 + [("Night", " ")] * 6
    rows += [("Depot", "Awful hours.")] * 11 + [("Legal", "Awful hours.")]
    pd.DataFrame(rows, columns=["team", "comment"]).to_csv("survey.csv", index=False)
    kernle("emotion", "report", "-i", "survey.csv", "--by", "team", "--topics", 0)
    source, data = read("mood.html")
    assert "8 blanks are counted apart" in source and "Legal" not in source
    apart = {group["name"]: group["unanswered"] for group in data["groups"]}
    assert apart == {"Depot": "", "Shop and smaller groups": "2 blanks", "Night": "6 blanks"}
    k.import_file("survey.csv")
    source, data = read(k.report("stack.html", by="team", topics=0))
    assert "Legal" not in source and "<h1>22 entries" in source and 'id="timeline"' not in source


@pytest.mark.parametrize(("column", "is_own"), [("text", True), ("review", False)])
def test_a_diary_in_a_table_keeps_its_times_and_dynamics_and_reviews_do_not(k, column, is_own):
    frame = survey({"": 40}).drop(columns="team").rename(columns={"comment": column})
    frame["date"] = pd.date_range(MONDAY, periods=40, freq="12h")
    frame.drop(columns="valence").to_csv("table.csv", index=False)
    k.import_file("table.csv")
    for source, _ in (written(frame), read(k.report("stack.html", topics=0))):
        assert ("09:17" in source) == ("Inertia" in source) == is_own


def test_a_rows_answers_are_one_person_in_a_stack_too(k):
    Path("survey.csv").write_text("liked,disliked\nKind staff,Slow lifts\nThe view,N/A\n")
    k.import_file("survey.csv", column=["liked", "disliked"])
    overall = k.collection().overall()
    assert (overall.count, overall.people, k.get_emotional_summary()["episode_count"]) == (3, 2, 3)
