"""Surveys, dates, stray cells, and values that come out as they went in."""

import gzip
import json
import random
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pandas
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from exports import csv_of, read, rows, write

from kernle_nlp import KernleError, detect_file
from kernle_nlp.formats.tables import parquet

SURVEY = [
    ["StartDate", "RecordedDate", "ResponseId", "Q4"],
    ["Start Date", "Recorded Date", "Response ID", "What annoyed you?"],
    [json.dumps({"ImportId": name, "timeZone": "America/Denver"}) for name in "abcd"],
    ["2024-08-06 09:00:00", "2024-08-06 09:10:00", "R_1", "Nothing at all."],
]


def workbook(table, **cells):
    with xlsxwriter.Workbook("in.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
        for address, value in cells.items():
            sheet.write(address, *value(book) if callable(value) else [value])
    return "in.xlsx"


def test_qualtrics_header_rows_are_no_answers():
    [answer] = read("s.csv", csv_of(*SURVEY), column="Q4").entries
    assert (answer.at.isoformat(), answer.text) == ("2024-08-06T09:10:00-06:00", "Nothing at all.")
    for path in ("s.csv", workbook([*SURVEY[:2], SURVEY[3]])):
        assert [row.text for row in rows(path, column="Q4")] == ["Nothing at all."]
    resaved = csv_of([name.upper() for name in SURVEY[0]], SURVEY[1], [], *SURVEY[2:])
    assert read("s.csv", resaved, column="Q4").entries[0].at == answer.at
    assert len(rows("s.csv", csv_of(SURVEY[0], SURVEY[3], SURVEY[3]), column="Q4")) == 2


def test_surveymonkeys_second_row_names_the_parts_of_a_question():
    table = [
        ["Respondent ID", "Collector ID", "End Date", "Branch?", "What else?", "The staff", ""],
        ["", "", "", "Response", "Open-Ended Response", "Best thing", "Worst thing"],
        ["114", "41", "03/18/2024 09:05:40 AM", "North", "Too cold", "Kind", "Too few"],
    ]
    anonymous = write("a.csv", csv_of(*(row[3:] for row in table)))
    for path in (write("s.csv", csv_of(*table)), workbook(table), anonymous):
        assert [row.text for row in rows(path)] == ["Too cold"]
        assert [row.text for row in rows(path, column="The staff")] == ["Kind"]
        assert [row.text for row in rows(path, column="worst thing")] == ["Too few"]
    [answer] = read("s.csv").entries
    assert answer.at == datetime(2024, 3, 18, 9, 5, 40)
    assert answer.fields["The staff - Worst thing"] == "Too few"
    assert len(rows("t.csv", "text,kind\nWhy?,Open-Ended Response\n")) == 1


def test_redcap_dates_an_answer_by_its_own_questionnaire():
    names = "a_timestamp why a_complete b_timestamp how b_complete".split()
    write("r.csv", csv_of(names, ["2024-08-06 09:00", "Hi", 2, "2024-08-07 09:00", "Ho", 2]))
    assert [read("r.csv", column=name).entries[0].at.day for name in ("why", "how")] == [6, 7]


def test_a_spreadsheets_error_is_no_answer():
    result = read("t.csv", "team,text\n#NULL!,Fine\nNorth,#NULL!\nNorth,#N/A\n")
    assert [(entry.text, entry.fields) for entry in result.entries] == [("Fine", {})]


def test_a_valid_csv_draws_no_warning_about_quotes():
    rng = random.Random(0)
    lines = ["Dear all", "thanks,Tom", "It cost 1,200", 'a "fine" day', "1. Rain", "no, never", ""]
    for _ in range(100):
        written = ["\n".join(["Hi", *rng.choices(lines, k=rng.randint(0, 3))]) for _ in range(4)]
        frame = pandas.DataFrame({"text": written, "score": 3})
        frame = frame[rng.choice([["text"], ["text", "score"], ["score", "text"]])]
        frame.to_csv("t.csv", index=rng.random() < 0.5)
        result = read("t.csv")
        assert ([entry.text for entry in result.entries], result.warnings) == (written, [])


def test_stray_quotes_that_may_have_joined_rows_are_named():
    table = 'who,text\nAnn,"No more\nBob,Fine\nCat,A screen of 27"\n'
    assert "a quote joins 3 lines" in read("t.csv", table).warnings[0]


@pytest.mark.parametrize(
    ("written", "at"),
    [
        ("Tue Aug 06 2024 20:40:00 GMT-0400 (EDT)", "2024-08-06T20:40:00-04:00"),
        ("Tue Aug 06 2024 20:40:00 GMT+0900 (Japan Standard Time)", "2024-08-06T20:40:00+09:00"),
        ("Tue, 06 Aug 2024 20:40:00 MDT", "2024-08-06T20:40:00-06:00"),
        ("2024/08/06 8:40:00 PM GMT+2", "2024-08-06T20:40:00+02:00"),
        ("2024-08-06 20:40 Europe/Paris", "2024-08-06T20:40:00+02:00"),
        ("202408062040", "2024-08-06T20:40:00"),
        ("20240806", "2024-08-06"),
        ("06-Aug-24 08:40 PM", "2024-08-06T20:40:00"),
        ("8/26/2024 12:05:09 AM", "2024-08-26T00:05:09"),
        ("mardi 6 août 2024 à 20:40", "2024-08-06T20:40:00"),
        ("06.08.2024 10:40 nachm.", "2024-08-06T22:40:00"),
        ("26/08/71", "1971-08-26"),
    ],
)
def test_dates_and_times(written, at):
    [entry] = read("t.csv", csv_of(["date", "text"], [written, "Swam"])).entries
    assert entry.at.isoformat() == at


def test_a_zone_with_several_meanings_is_named():
    assert "IST" in read("t.csv", "date,text\n6 Aug 2024 20:40 IST,Swam\n").warnings[0]


def test_a_column_of_times_completes_the_dates():
    table = "date,time,text\n2024-08-06,20.40,a\n2024-08-06,2040,b\n2024-08-06 00:00:00,20:40,c\n"
    assert {entry.at for entry in read("t.csv", table).entries} == {datetime(2024, 8, 6, 20, 40)}
    [entry] = read("t.csv", "date,time,text\n2024-08-06,45,Ran\n").entries
    assert (entry.at, entry.fields) == (date(2024, 8, 6), {"time": "45"})


def test_where_dates_are_optional_a_table_is_read_without_them():
    result = read("t.csv", "date,text\n2024-08-06,a\n,b\n", dates_optional=True)
    assert [entry.at for entry in result.entries] == [date(2024, 8, 6), None]
    result = read("t.csv", "date,text\n3 years,a\n2024-08-06,b\n", dates_optional=True)
    assert (result.entries[0].at, result.entries[0].fields) == (None, {"date": "3 years"})
    assert "'3 years' is no date, so the rows are read without dates" in result.warnings[0]
    with pytest.raises(KernleError, match="no date"):
        read("t.csv", date_column="date", dates_optional=True)


def test_other_columns_become_speaker_labels_and_metadata():
    table = csv_of(
        ["text", "Speaker", "tags", "source", "team"], ["Hi", "Mira", "a, b", "web", "N"]
    )
    [entry] = read("t.csv", table).entries
    assert (entry.speaker, entry.labels) == ("Mira", ["a", "b"])
    assert entry.fields == {"input_source": "web", "team": "N"}
    write("t.csv", table.replace("Hi", "What a joy"))
    detect_file("t.csv", "scored.csv")
    assert read("scored.csv").entries[0].labels == ["a", "b"]


def test_two_stray_quotes_do_not_merge_rows():
    lines = ['"No more, she said', "A fine day", 'A screen of 27"', "Quiet"]
    table = "".join(f"2024-08-0{day}\t{line}\n" for day, line in enumerate(lines, 1))
    assert [row.text for row in rows("t.tsv", "date\ttext\n" + table)] == lines
    with pytest.raises(KernleError, match="row 2: it has a stray quote"):
        read("t.csv", "date,text\n" + table.replace(",", "").replace("\t", ","))


@pytest.mark.parametrize("address", ["XFD3", "K1048576", "XFD1048576"])
def test_a_stray_cell_is_named_before_the_sheet_is_loaded(address):
    with pytest.raises(KernleError, match=f"the cell {address} "):
        read(workbook([["id", "text"], [1, "Hi"], [2, "Ho"]], **{address: "x"}))


def test_trailing_separators_make_no_columns():
    padded = "".join(line + "," * 2000 + "\n" for line in ["id,text", "1,Hi"])
    assert [row.cells for row in rows("t.csv", padded)] == [{"id": "1", "text": "Hi"}]


def test_an_error_cell_is_named():
    path = workbook([["id", "text"], [1, "Hi"], [2]], B3=lambda _: ["=-so tired", None, "#NAME?"])
    assert "B3 holds #NAME?" in read(path).warnings[0]


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])
def test_a_workbooks_times_keep_their_types(output):
    def shown_as(value, pattern):
        return lambda book: [value, book.add_format({"num_format": pattern})]

    moments = [datetime(2024, 8, 6, 9, 30), datetime(2024, 8, 7)]
    table = [["text", "when", "clock", "took"], *(["Hi", at] for at in moments)]
    path = workbook(table, C2=shown_as(0.75, "hh:mm"), D2=shown_as(1.5, "[h]:mm:ss"))
    detect_file(path, output)
    first, second = (row.cells for row in rows(output))
    assert [first["when"], second["when"]] == moments
    assert (first["clock"], first["took"]) == (time(18), timedelta(hours=36))


def test_far_dates_in_sparks_parquet():
    ends = [datetime(9999, 12, 31), datetime(1, 1, 1)]
    table = pyarrow.table({"text": ["a", "b"], "until": ends})
    pyarrow.parquet.write_table(
        table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    detect_file("in.parquet", "out.parquet")
    assert pyarrow.parquet.read_table("out.parquet")["until"].to_pylist() == ends


def test_gzipped_parquet_is_unpacked_in_memory_within_the_limit(monkeypatch):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a"]}), "in.parquet")
    write("in.parquet.gz", gzip.compress(Path("in.parquet").read_bytes()))
    monkeypatch.setattr("tempfile.tempdir", "nowhere")
    assert [row.text for row in rows("in.parquet.gz")] == ["a"]
    monkeypatch.setattr(parquet, "MAX_EXPORT_BYTES", 10)
    with pytest.raises(KernleError, match="the limit is"):
        rows("in.parquet.gz")


def test_formulas_are_named_in_every_column_but_numbers_are_not():
    write("t.csv", csv_of("a b c d n text".split(), ["=1", "+A1", "-A1", "@A1", "-1.5", "Hi"]))
    with pytest.warns(UserWarning, match="in 'a', 'b', 'c', 'd' begins"):
        detect_file("t.csv", "out.csv")
    assert rows("out.csv")[0].cells["a"] == "'=1"


@pytest.mark.parametrize("name", ["deep.jsonl", "deep.json"])
@pytest.mark.parametrize("depth", [900, 5000])
def test_deep_json_is_refused(name, depth):
    with pytest.raises(KernleError, match="nested"):
        read(name, '{"text": "Hi", "more": ' + "[" * depth + "]" * depth + "}")
