"""`detect_file`, and the columns that a batch adds."""

import csv
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import kernle

from kernle_nlp import KernleError, KernleWarning, aspects, detect, detect_file
from kernle_nlp.batch.results import Result, decode, encode
from kernle_nlp.core.taxonomy import TAGS

RESULTS = ["valence", "arousal", "tags", "confidence", "language", "understood"]
REVIEW = "Lovely food, but a rude waiter"


def write(*rows, name="in.csv"):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def read(name="out.jsonl"):
    lines = Path(name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines) if name.endswith("csv") else map(json.loads, lines))


def test_it_writes_what_the_command_writes_and_sums_it_up():
    write(["id", "review"], [1, "Lovely day"], [2, ""], [3, "Awful night"])
    summary = detect_file(Path("in.csv"), Path("out.csv"), column="review")
    kernle("emotion", "detect", "-i", "in.csv", "-o", "other.csv")
    assert Path("out.csv").read_bytes() == Path("other.csv").read_bytes()
    assert (summary.rows, summary.blank, summary.languages) == (3, 1, {"en": 2})
    mean = (detect("Lovely day").valence + detect("Awful night").valence) / 2
    assert summary.valence == pytest.approx(mean, abs=0.001)


def test_its_messages_name_arguments_and_not_flags():
    write(["id", "text"], [1, "Fine"], [2, "a", "b"])
    with pytest.raises(KernleError, match=r"row 3: .*skip_errors=True"):
        detect_file("in.csv", "out.csv")
    with pytest.warns(KernleWarning) as caught:
        assert detect_file("in.csv", "out.csv", skip_errors=True).skipped == 1
    assert "row 3" in str(caught.pop(KernleWarning).message)
    for options in ({"resume": True, "restart": True}, {"part_rows": 0}, {"about": " "}):
        with pytest.raises(ValueError, match=r"^(?!.*--)"):
            detect_file("in.csv", "out", **options)


def test_unread_rows_are_marked_counted_and_left_out_of_the_mean():
    write(["text"], ["Lovely day"], ["நான் சோகமாக இருக்கிறேன்."])
    with pytest.warns(KernleWarning, match=r"1 text is .* does not read \(ta 1\)"):
        summary = detect_file("in.csv", "out.parquet")
    table = pq.read_table("out.parquet").to_pydict()
    assert (table["language"], table["understood"]) == (["en", "ta"], [True, False])
    assert (summary.unread, summary.valence) == (1, detect("Lovely day").valence)


def test_an_inputs_own_language_column_stays_as_it_is():
    write(["text", "language"], ["Lovely day", "Klingon"])
    detect_file("in.csv", "out.csv")
    [row] = read("out.csv")
    assert (row["language"], row["detected_language"]) == ("Klingon", "en")
    detect_file("out.csv", "out.jsonl", language="en")
    assert [read()[0][name] for name in ("language", "input_detected_language")] == [
        "Klingon",
        "en",
    ]


def test_several_columns_are_all_scored():
    write(["Best", "Worst"], ["Lovely staff", "Awful food"], ["", "Rude"])
    kernle(
        "emotion",
        "detect",
        "-i",
        "in.csv",
        "--column",
        "best",
        "--column",
        "Worst",
        "-o",
        "out.jsonl",
    )
    first, second = read()
    assert list(first)[2:] == [f"{name}_{part}" for name in ("Best", "Worst") for part in RESULTS]
    assert first["Best_valence"] == detect("Lovely staff").valence
    assert first["Worst_valence"] == detect("Awful food").valence
    assert (second["Best_valence"], second["Worst_valence"]) == (None, detect("Rude").valence)
    for columns, cause in [(["Best", "Other"], "no column 'Other'"), (["Best", "best"], "twice")]:
        with pytest.raises(KernleError, match=cause):
            detect_file("in.csv", "out.jsonl", column=columns)


def test_scores_add_every_tags_probability():
    detect_file(write(["text"], ["Lovely day"]), "out.jsonl", scores=True)
    assert {tag: read()[0][f"score_{tag}"] for tag in TAGS} == detect("Lovely day").scores


def test_a_topic_adds_its_valence_where_a_row_speaks_of_it(tiny_embedder):
    write(["text"], ["The price was outrageous and awful."], ["We sailed north."], [""])
    detect_file("in.csv", "out.jsonl", about=["price", "customer service"])
    spoken, silent, blank = read()
    assert spoken["valence_price"] < 0
    assert [silent["valence_price"], blank["valence_price"]] == [None, None]
    assert spoken["valence_customer_service"] is None
    one = kernle("emotion", "detect", spoken["text"], "--about", "price", "--json")
    assert one["about"] == {"price": spoken["valence_price"]}


def test_formulas_become_text_unless_the_exact_cells_are_asked_for():
    write(["a", "=b", "n", "text"], ["=1+1", " @me", "-5", "Awful"])
    with pytest.warns(KernleWarning, match="a cell in 'a', '=b' begins with"):
        detect_file("in.csv", "out.csv")
    header, row = Path("out.csv").read_text().splitlines()
    assert header.startswith("a,'=b,n,") and row.startswith("'=1+1,' @me,-5,Awful,-0.")
    assert "\n=1+1, @me,-5," in kernle("emotion", "detect", "-i", "in.csv", "--exact")
    assert detect_file("in.csv", "out.csv", exact=True).warnings == []
    assert detect_file("in.csv", "out.xlsx").warnings == []


def test_a_chat_is_scored_message_by_message():
    Path("chat.txt").write_text(
        "03/04/2024, 20:06 - Joy: What a lovely day\n03/04/2024, 20:07 - Omar: I feel awful\n"
    )
    detect_file("chat.txt", "out.jsonl", day_first=True)
    joy, omar = read()
    assert (joy["speaker"], omar["speaker"], joy["date"][:10]) == ("Joy", "Omar", "2024-04-03")
    assert omar["valence"] == detect("I feel awful").valence


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet"])
def test_aspects_are_a_column(output):
    detect_file(write(["text"], [REVIEW], [""]), output, aspects=True)
    first, blank = pq.read_table(output).to_pylist() if "parquet" in output else read(output)
    found = json.loads(first["aspects"]) if "csv" in output else first["aspects"]
    assert found == [vars(aspect) for aspect in aspects(REVIEW)] and found
    assert not blank["aspects"]


def test_a_job_with_everything_resumes_to_the_same_bytes(tiny_embedder):
    write(["a", "b"], *([f"{REVIEW} {n}", f"The price was {n}"] for n in range(6)))
    options = {"column": ["a", "b"], "aspects": True, "scores": True, "about": "price"}

    class Interrupting:
        def __init__(self, label, total):
            self.left = 4

        def __enter__(self):
            return self.advance

        def __exit__(self, *_):
            pass

        def advance(self, steps):
            self.left -= steps
            if not self.left:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        detect_file("in.csv", "out.csv", progress=Interrupting, **options)
    with pytest.raises(KernleError, match="began with `aspects=True`, and this run is without"):
        detect_file("in.csv", "out.csv", resume=True, **options | {"aspects": False})
    assert detect_file("in.csv", "out.csv", resume=True, **options).resumed == 4
    detect_file("in.csv", "whole.csv", **options)
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_a_result_survives_its_journal():
    result = Result(-0.5, 0.25, ["anger"], 0.1, "sw", False, [], [], [None, 0.5])
    assert decode(encode(result)) == result
