import csv
import datetime
import gzip
import io
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import COMMAND, error_of, run, run_apart, run_json
from python_calamine import CalamineWorkbook

from kernle_nlp import detect

DETECT = "emotion", "detect"
RESULTS = ["valence", "arousal", "tags", "confidence"]


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def scored(*arguments, **options):
    lines = run(*DETECT, "--json", "--input", *arguments, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_the_layout():
    assert re.fullmatch(
        r"Detected Emotions: [😊😐😢]\n"
        r"  Valence: [+-]\d\.\d\d \((positive|neutral|negative)\)\n"
        r"  Arousal: \d\.\d\d \(high\)\n"
        r"  Tags: \w+(, \w+)+\n"
        r"  Confidence: \d+%\n",
        run_apart("-s", "my-project", *DETECT, "I'm excited but nervous about the deadline").stdout,
    )


def test_json_is_the_python_result():
    printed = run_json(*DETECT, "What a relief.", "--explain")
    assert [printed[key] for key in RESULTS] == [
        getattr(detect("What a relief."), k) for k in RESULTS
    ]
    assert list(printed["explanation"]["valence_from"]) == ["heads", "tags", "vader"]


def test_explain_prints_text_as_typed():
    printed = run(*DETECT, "[bold]awful[/bold] \x1b[2J day", "--explain").stdout
    assert "[bold]awful[/bold]" in printed
    assert "VADER" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    "arguments",
    [(), ("a", "-i", "b.csv"), ("a", "-o", "b.csv"), ("-i", "a.csv", "-o", "b.doc"), ("--what",)],
)
def test_bad_usage(arguments):
    assert "--help" in error_of(*DETECT, *arguments, status=2)


def test_rows_keep_their_order_and_their_columns():
    write("in.csv", 'id,Text,valence\n007,Lovely day,x\n008,,y\n009,"Awful\nnight",z\n')
    header, *rows = csv.reader(io.StringIO(run(*DETECT, "-i", "in.csv").stdout))
    assert header == ["id", "Text", "input_valence", *RESULTS, "language", "understood"]
    assert [row[:3] for row in rows] == [
        ["007", "Lovely day", "x"],
        ["008", "", "y"],
        ["009", "Awful\nnight", "z"],
    ]
    assert float(rows[0][3]) == detect("Lovely day").valence
    assert rows[1][3:] == [""] * 6


@pytest.mark.parametrize("kind", ["tsv", "json", "jsonl.gz", "xlsx", "parquet", "parquet.gz"])
def test_every_output_reads_back(kind):
    write("in.csv", 'id,text\n007,"=1+1 so ""happy"""\n008,<r>&</r>\n')
    run(*DETECT, "-i", "in.csv", "-o", f"out.{kind}", *(["--exact"] if kind == "tsv" else []))
    rows = scored(f"out.{kind}")
    assert [(r["id"], r["text"]) for r in rows] == [("007", '=1+1 so "happy"'), ("008", "<r>&</r>")]
    assert [float(row["input_valence"]) for row in rows] == [row["valence"] for row in rows]


def test_types_survive():
    day = datetime.date(2024, 3, 1)
    table = pa.table(
        {"n": pa.array([1, None], pa.int16()), "day": [day, day], "text": [None, "Hi"]}
    )
    pq.write_table(table, "in.parquet")
    run(*DETECT, "-i", "in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet").select(table.column_names) == table
    run(*DETECT, "-i", "in.parquet", "-o", "out.xlsx")
    assert CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0).to_python()[1][:2] == [
        1,
        day,
    ]


def test_a_folder_joins_its_files_and_leaves_out_the_last_output():
    write("in/day10.jsonl", '{"text": "Later", "extra": 1}\n')
    write("in/day2.txt", "Earlier\n")
    write("in/.hidden.txt", "No\n")
    for _ in range(2):
        run(*DETECT, "-i", "in", "-o", "in/out.csv")
    rows = csv.DictReader(Path("in/out.csv").read_text().splitlines())
    assert [(row["text"], row["extra"], row["source_file"]) for row in rows] == [
        ("Earlier", "", "in/day2.txt"),
        ("Later", "1", "in/day10.jsonl"),
    ]
    assert [row["text"] for row in scored("in/day*")] == ["Earlier", "Later"]


@pytest.mark.parametrize(
    "piped",
    [
        "Good, very good\nBad\n",
        "id;text\n1;Good, very good\n2;Bad\n",
        '{"text": "Good, very good"}\n{"text": "Bad"}\n',
        gzip.compress(b'["Good, very good", "Bad"]', mtime=0),
    ],
)
def test_standard_input(piped):
    assert [row["text"] for row in scored("-", stdin=piped)] == ["Good, very good", "Bad"]


@pytest.mark.parametrize("row", ["2,a,b", '2,"open', "2," + "x" * 1_000_001], ids=len)
def test_a_bad_row_stops_the_job_or_is_skipped(row):
    write("in.csv", f"id,text\n1,Fine\n{row}\n3,Also fine\n")
    write("out.csv", "earlier")
    error = error_of(*DETECT, "-i", "in.csv", "-o", "out.csv", "--force")
    assert re.search("in.csv, row 3: .*--skip-errors", error)
    assert Path("out.csv").read_text() == "earlier"
    done = run(*DETECT, "-i", "in.csv", "--json", "--skip-errors")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["1", "3"]
    assert "skipped 1 of 3" in done.stderr


def test_errors_name_the_cause():
    write("in.csv", f"question,answer\nWhy?,{'x' * 40_000}\n")
    assert "nope.csv does not exist" in error_of(*DETECT, "-i", "nope.csv")
    assert "--column: 'question', 'answer'" in error_of(*DETECT, "-i", "in.csv")
    assert "also an input" in error_of(*DETECT, "-i", "in.csv", "-o", "./in.csv")
    assert "32,767" in error_of(*DETECT, "-i", "in.csv", "--column", "ANSWER", "-o", "out.xlsx")


def test_a_closed_pipe_ends_quietly():
    write("in.txt", "".join(f"Entry number {n} was a good one\n" for n in range(30_000)))
    command = [COMMAND, *DETECT, "-i", "in.txt"]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert job.stdout.readline().startswith("text,")
    job.stdout.close()
    assert job.stderr.read() == ""
    job.wait()


def test_a_terminal_gets_progress_and_a_summary():
    write("in.txt", "Lovely day\n\nAwful night\n")
    screen, terminal = pty.openpty()
    command = [COMMAND, *DETECT, "-i", "in.txt", "-o", "out.csv"]
    subprocess.run(command, stderr=terminal, check=True, env=os.environ | {"TERM": "xterm"})
    shown = b""
    while b"Mean valence" not in shown:
        shown += os.read(screen, 65536)
    assert b"Scoring" in shown
    assert b"Scored 3 rows (1 blank)" in shown


def without(module, *arguments):
    program = f"import sys; sys.modules[{module!r}] = None; from kernle_nlp.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )


def test_only_the_extras_need_their_packages():
    assert "Valence: +" in without("torch", *DETECT, "Lovely day").stdout
    assert 'pip install ".[torch]"' in without("torch", *DETECT, "Hi", "--model", "a/b").stderr
    write("in.txt", "Hi")
    assert ".[analysis]" in without("pyarrow", *DETECT, "-i", "in.txt", "-o", "a.parquet").stderr
    on_cluster = "-i", "in.txt", "--scheduler", "tcp://127.0.0.1:1"
    assert ".[dask]" in without("distributed", *DETECT, *on_cluster).stderr
