"""Jobs that are killed, interrupted or out of disk, and folders of parts."""

import errno
import functools
import gc
import io
import json
import os
import random
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from conftest import COMMAND

from kernle_nlp import KernleError
from kernle_nlp.batch.results import Asked
from kernle_nlp.batch.scoring import models_of, score
from kernle_nlp.cli.detect import detect as command
from kernle_nlp.cli.terminal import error_line
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.formats.cells import Column
from kernle_nlp.formats.writing import write_rows

ROWS = 700
OUTPUTS = ["out.csv", "out.tsv.gz", "out.json", "out.jsonl", "out.xlsx", "out.parquet", "out/"]
JOURNAL = Path(".out.csv.unfinished/journal")
ODD_TEXTS = ["", "=1+1 hooray", 'Two\n"lines"', "😢"]
TEXTS = ODD_TEXTS + [f"{['Glad', 'Sad', 'Tired'][n % 3]} {n}" for n in range(len(ODD_TEXTS), ROWS)]


@functools.cache
def known():
    return dict(zip(TEXTS, score(shared_detector(), Asked(), TEXTS), strict=True))


class Recorded:
    """The shipped model's results, worked out once, for runs in this process."""

    def __init__(self, model_id):
        self.model_id, self.scored, self.stop_after = model_id, 0, None

    def score(self, detector, asked, texts):
        self.scored = 0
        for text in texts:
            if self.scored == self.stop_after:
                self.stop_after = None
                raise KeyboardInterrupt
            self.scored += 1
            yield known()[text]


@pytest.fixture(autouse=True)
def detector(monkeypatch, own_folder):
    lines = (json.dumps({"id": n, "text": text, "note": "Hi"}) for n, text in enumerate(TEXTS))
    Path("in.jsonl").write_text("\n".join(lines) + "\n")
    recorded = Recorded(models_of(shared_detector(), Asked()))
    monkeypatch.setattr("kernle_nlp.batch.detect_file.Detector", lambda *_: shared_detector())
    monkeypatch.setattr("kernle_nlp.batch.detect_file.score", recorded.score)
    monkeypatch.setattr("kernle_nlp.batch.detect_file.models_of", lambda *_: recorded.model_id)
    return recorded


def job(*arguments, source="in.jsonl", status=0):
    result = CliRunner().invoke(command, ["-i", source, *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr


def interrupted(detector, *arguments, after=100, **options):
    detector.stop_after = after
    return job(*arguments, status=130, **options)


def content(output):
    path = Path(output)
    return {p.name: p.read_bytes() for p in path.iterdir()} if path.is_dir() else path.read_bytes()


def unbroken(output, *arguments):
    job("-o", f"whole-{output}", *arguments)
    return content(f"whole-{output}")


def names():
    return {path.name for path in Path().iterdir()}


def start(*arguments, file_size=resource.RLIM_INFINITY):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    Path("tmp").mkdir(exist_ok=True)
    return subprocess.Popen(
        [COMMAND, "emotion", "detect", "-i", "in.jsonl", "--workers", "1", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=prepare,
        # Under a size limit, Python would leave cut bytecode files behind.
        env=os.environ | {"TMPDIR": str(Path("tmp").resolve()), "PYTHONDONTWRITEBYTECODE": "1"},
    )


def journalled():
    journals = [*Path().glob(".*.unfinished/journal"), *Path().glob("*/.unfinished/journal")]
    return sum(journal.read_bytes().count(b"\n") - 1 for journal in journals)


def wait_for(process, rows):
    while journalled() < rows:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def kill_at(rows, *arguments):
    with start(*arguments) as process:
        wait_for(process, rows)
        process.kill()
    assert process.returncode == -signal.SIGKILL


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_killed_job_resumes_to_the_same_bytes(output, detector):
    parts = ["--part-rows", "70"] if output.endswith("/") else []
    expected, before = unbroken(output, *parts), names()
    kill_at(random.Random(output).randrange(1, 100), "-o", output, *parts)
    kept = journalled()
    assert not Path(output).is_file() and not list(Path().glob("out/[!.]*"))
    assert f"{kept} of {ROWS} rows were already" in job("-o", output, *parts, "--resume")
    assert detector.scored == ROWS - kept
    assert content(output) == expected
    assert names() == before | {output.rstrip("/"), "tmp"}
    assert not list(Path("tmp").glob("tmp*"))


def test_kill_after_kill(detector):
    moments = random.Random(7)
    for _ in range(3):
        kill_at(journalled() + moments.randrange(1, 30), "-o", "out.csv", "--resume")
    assert stat.S_IMODE(JOURNAL.stat().st_mode) == 0o600
    assert stat.S_IMODE(JOURNAL.parent.stat().st_mode) == 0o700
    job("-o", "out.csv", "--resume")
    assert content("out.csv") == unbroken("out.csv")


def test_a_second_run_is_kept_out_and_ctrl_c_says_how_to_resume():
    Path("out.csv").write_text(earlier := "text,valence,arousal,tags,confidence\n")
    with start("-o", "out.csv") as process:
        wait_for(process, 1)
        process.send_signal(signal.SIGSTOP)
        try:
            for flag in ("--resume", "--restart"):
                with pytest.raises(KernleError, match=r"another run is writing out\.csv"):
                    job("-o", "out.csv", flag)
        finally:
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGCONT)
        [line] = process.stderr.read().splitlines()
    assert process.returncode == 130
    assert line.startswith("Stopped: ") and "--resume" in line
    assert Path("out.csv").read_text() == earlier
    job("-o", "out.csv", "--resume")
    assert content("out.csv") == unbroken("out.csv")


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])  # the scratch fills; the journal
def test_a_full_disk_says_how_to_resume(output, detector):
    with start("-o", output, file_size=6000) as process:
        [line] = process.stderr.read().splitlines()
    assert process.returncode == 1
    assert f"{output} can't be written" in line and "--resume" in line
    assert not Path(output).exists()
    job("-o", output, "--resume")
    assert detector.scored < ROWS
    assert content(output) == unbroken(output)


@pytest.mark.filterwarnings("error")
def test_a_disk_that_fills_as_a_workbook_is_packed_raises_once():
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space")

    with pytest.raises(OSError, match="No space"):
        write_rows(Full(), Path("out.xlsx"), [Column("text")], [{"text": "Hi"}], Path())
    gc.collect()


@pytest.mark.parametrize("output", ["out.csv.gz", "out.ndjson", "out.xlsx.gz", "out.parquet.gz"])
def test_the_other_formats(output, detector):
    interrupted(detector, "-o", output)
    job("-o", output, "--resume")
    assert detector.scored == ROWS - 100
    assert content(output) == unbroken(output)


@pytest.mark.parametrize(
    ("damage", "sound"),
    [
        (lambda lines: [*lines[:-1], lines[-1][:-1]], 99),
        (lambda lines: [*lines, b"\0" * 4096], 100),
        (lambda lines: [*lines[:51], lines[51].replace(b"0.", b"1."), *lines[52:]], 50),
        (lambda lines: [*lines[:51], *lines[52:]], 50),
    ],
    ids=["torn", "zeroed", "altered", "missing"],
)
def test_only_the_sound_part_of_a_journal_is_used(damage, sound, detector):
    interrupted(detector, "-o", "out.csv")
    JOURNAL.write_bytes(b"".join(damage(JOURNAL.read_bytes().splitlines(keepends=True))))
    interrupted(detector, "-o", "out.csv", "--resume", after=10)
    job("-o", "out.csv", "--resume")
    assert detector.scored == ROWS - sound - 10
    assert content("out.csv") == unbroken("out.csv")


def test_any_change_is_refused_and_loses_nothing(detector):
    def refusal(*arguments):
        with pytest.raises(KernleError) as caught:
            job("-o", "out.csv", *arguments)
        return error_line(caught.value)

    interrupted(detector, "-o", "out.csv")
    assert "unfinished; add --resume" in refusal()
    assert "without --column, and this run is with --column note" in refusal(
        "--resume", "--column", "note"
    )
    assert "with --skip-errors" in refusal("--resume", "--skip-errors")
    model_id, detector.model_id = detector.model_id, "another"
    assert f"the model {model_id}, and this run has another" in refusal("--resume")
    detector.model_id, original = model_id, content("in.jsonl")
    Path("in.jsonl").write_bytes(original.replace(b'"id": 699', b'"id": 777'))
    assert "in.jsonl has changed" in refusal("--resume")
    Path("moved.jsonl").write_bytes(original)
    job("-o", "out.csv", "--resume", "--workers", "2", source="moved.jsonl")
    assert detector.scored == ROWS - 100


def test_restart_drops_the_work_and_resume_needs_none(detector):
    interrupted(detector, "-o", "out.csv")
    for flag in ("--restart", "--resume"):
        assert "Resumed" not in job("-o", "out.csv", flag)
        assert detector.scored == ROWS
    assert names() == {"in.jsonl", "out.csv"}


def test_a_failure_that_would_recur_leaves_nothing():
    Path("in.jsonl").write_text(json.dumps({"text": "😢", "n": 2**70}))
    with pytest.raises(KernleError, match=r"write \.jsonl instead$"):
        job("-o", "out/", "--part-format", "parquet")
    assert names() == {"in.jsonl"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--resume", "--output"),
        ("-o out.csv --resume --restart", "contradicts"),
        ("-o out.csv --part-rows 5", "for a folder"),
        ("-o out/ --part-format doc", "no format for parts"),
        ("-o out/ --part-format csv --json", "contradicts"),
        ("--workers 2 --scheduler tcp://127.0.0.1:1", "local run"),
    ],
)
def test_bad_usage(arguments, cause):
    assert cause in job(*arguments.split(), status=2)


def test_a_pipe_cannot_be_resumed():
    assert "save it to a file" in job("-o", "out.csv", "--resume", source="-", status=2)


def test_parts_hold_the_rows_in_order_and_replace_only_earlier_parts(detector):
    Path("out").mkdir()
    Path("out/_notes").write_text("mine")
    job("-o", "out", "--part-rows", "100")
    earlier = content("out")
    assert len(earlier) == 9
    parquet = "-o", "out", "--part-format", "parquet", "--part-rows", "300"
    interrupted(detector, *parquet, after=500)
    assert {name: content(f"out/{name}") for name in earlier} == earlier
    job(*parquet, "--resume")
    parts = [f"part-00000{n}.parquet" for n in range(3)]
    assert sorted(content("out")) == ["_SUCCESS", "_notes", *parts]
    job("-o", "whole.parquet")
    assert pq.read_table("out") == pq.read_table("whole.parquet")


def test_parts_among_the_inputs():
    Path("in").mkdir()
    Path("in/a.txt").write_text("😢\n")
    for source in ("in", "in", "in/**"):
        job("-o", "in/out/", "--json", source=source)
        assert content("in/out/part-000000.jsonl").count(b"\n") == 1
    with pytest.raises(KernleError, match="also an input"):
        job("-o", "in/out/", source="in/out")
