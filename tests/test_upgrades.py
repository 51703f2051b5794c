"""What earlier releases and models left. The fixtures stand for users' files, and never change."""

import gzip
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import warnings
from pathlib import Path

import pytest
from conftest import felt, kernle
from test_durability import on_disk
from test_messages import SYSTEM, talk_of
from test_sources import ANA, BEN, daylio, jrnl, notes, outcome, write

from kernle_nlp import Detector, Kernle, KernleWarning, detect, list_stacks
from kernle_nlp.store import opening

FIXTURES = Path(__file__).parent / "fixtures"
GEORGIAN = "დღეს ძალიან ცუდი დღე მქონდა და მთელი საღამო ვტიროდი"
FORKING = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:an earlier model")


def stored(fixture, name="default"):
    k = Kernle(name)
    k.path.parent.mkdir(parents=True, exist_ok=True)
    k.path.write_bytes(gzip.decompress((FIXTURES / f"{fixture}.db.gz").read_bytes()))
    return k


def assert_whole(k, fixture="format-1"):
    restored = Kernle("restored")
    restored.import_file(FIXTURES / f"{fixture}.jsonl")
    k.export("old.jsonl"), restored.export("restored.jsonl")
    assert Path("old.jsonl").read_text() == Path("restored.jsonl").read_text()


def test_a_store_of_format_1_opens_whole():
    old = stored("format-1", "Old")
    assert [stack.name for stack in list_stacks()] == ["Old"]
    assert_whole(old)
    assert old.narrative_get_active().content == "I repair clocks and teach it."
    assert old.search_by_emotion(tags=["relief"])[0]["objective"] == "Mend the tower clock"
    old.note("It still takes writes", **felt())


def test_a_store_of_format_2_opens_whole_and_drops_forgotten_names(tiny_embedder):
    old = stored("format-2", "Second")
    assert b"Quentin" in old.path.read_bytes()
    assert_whole(old, "format-2")
    assert b"Quentin" not in on_disk(old.path.parent) + Path("old.jsonl").read_bytes()
    released = map(json.loads, (FIXTURES / "format-2.jsonl").read_text().splitlines())
    now = {
        line.get("id"): line for line in map(json.loads, Path("old.jsonl").read_text().splitlines())
    }
    for line in released:
        if line.get("record") in ("memory", "drive", "epoch", "checkpoint"):
            assert line.items() <= now[line["id"]].items()
    assert old.recall("escapement")[0].text.startswith("Mend the tower clock")
    assert old.get(old.note("I live in Porto.", key="city", **felt())).supersedes
    shutil.copyfile(FIXTURES / "format-2.jsonl", "nightly.jsonl")
    old.export("nightly.jsonl")


def test_a_store_of_format_2_is_respelled_for_sqlite_334(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert_whole(stored("format-2"), "format-2")


@pytest.mark.parametrize("fixture", ["format-2.db.gz", "format-2.jsonl"])
def test_what_format_2_imported_or_forgot_is_known_again(fixture):
    k = stored("format-2") if fixture.endswith(".gz") else Kernle()
    if fixture.endswith(".jsonl"):
        k.import_file(FIXTURES / fixture)
    before = len(k.memories())
    said = (
        "Joy: Are you coming tonight?",
        "Ana: My PIN is 4711, by the way",
        "Joy: See you at nine then",
    )
    survey = (
        "All good,north,1",
        "The rota changes too often,north,2",
        "My manager shouts at us,south,3",
    )
    entry = {"uuid": "A1", "creationDate": "2025-03-01T20:00:00Z", "text": "A walk by the canal."}
    files = {
        "Joy.txt": "".join(f"14/03/2024, 15:0{n} - {s}\n" for n, s in enumerate(said, 1)),
        "Quentin.txt": "14/03/2024, 20:01 - Quentin: The key is under the flowerpot\n"
        "14/03/2024, 20:02 - Ana: ok\n",
        "wider.csv": "\n".join(["text,team,desk", *survey]),
        "older.json": json.dumps({"entries": [entry | {"modifiedDate": "2025-03-01T20:00:00Z"}]}),
    }
    assert [k.import_file(write(name, text)).added for name, text in files.items()] == [{}] * 4
    talk = talk_of(
        "My flight was cancelled.",
        "Shall I look for another?",
        "My passport number is X123.",
        "Noted.",
        "Yes",
        "There is one at six.",
        "Book it.",
    )
    for sent in ([SYSTEM, *talk], talk[2:], talk):
        k.add_messages(sent, conversation="trip")
    k.add_messages([{"role": "user", "content": "Tea, please.", "id": "m1"}], conversation="cafe")
    assert len(k.memories()) == before + 1
    assert len(k.memories(since="2025-03-01", until="2025-03-01")[0].text) > len(entry["text"])


def test_entries_whose_time_the_first_release_misread_are_put_right():
    k = stored("format-1-journals")
    path = daylio("ana", ANA)
    path.write_text(path.read_text().replace("20:00", "08:00"))
    assert [outcome(k.import_file(path)) for _ in range(2)] == [(0, 3, 0), (0, 0, 3)]
    assert [memory.at.hour for memory in k.memories(where={"source": "ana.csv"})] == [8] * 3


@pytest.mark.parametrize(
    ("fixture", "fatal"),
    [
        ("format-1", "drop index"),
        ("format-1", "create table paths"),
        ("format-2", "drop table words"),
        ("format-2", "drop table sources"),
    ],
)
def test_a_migration_that_is_killed_is_made_again(fixture, fatal):
    old, connect = stored(fixture), opening.connect

    def doomed(name):
        db = connect(name)
        db.set_trace_callback(lambda sql: fatal in sql and os.kill(os.getpid(), signal.SIGKILL))
        return db

    def work():
        opening.connect = doomed
        old.memories()

    (process := FORKING.Process(target=work)).start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert_whole(old, fixture)


def test_processes_that_migrate_at_once():
    old, ready = stored("format-1"), FORKING.Barrier(4)
    processes = [FORKING.Process(target=lambda: (ready.wait(), old.memories())) for _ in range(4)]
    for process in processes:
        process.start()
    assert [process.join() or process.exitcode for process in processes] == [0] * 4
    assert_whole(old)


@pytest.mark.parametrize("journal", [daylio, jrnl, notes])
def test_journals_of_format_1_are_known_again_and_take_a_second(journal):
    """The fixture has ANA in each format, with one corrected valence for each."""
    k = stored("format-1-journals")
    assert outcome(k.import_file(journal("ben", BEN))) == (3, 0, 0)
    report = k.import_file(journal("ana", ANA))
    assert outcome(report) == (0, 0, 3)
    mine = {"source": report.source}
    assert len(k.memories(where=mine, valence_range=(-0.9, -0.9))) == 1
    assert len(k.forget_all(where=mine)) == 3
    assert len(k.memories()) == 9


def test_a_text_that_the_first_release_garbled_is_put_right():
    k = stored("format-1-garbled")
    assert outcome(k.import_file(daylio("a", ["coffee&regret"]))) == (0, 1, 0)
    assert [memory.text for memory in k.memories()] == ["coffee&regret"]


def test_reading_says_when_to_redetect():
    old = stored("format-1")
    with pytest.warns(KernleWarning, match=r"scored 6 of the memories; `redetect\(\)`"):
        old.get_emotional_summary()
    assert [old.redetect(), old.redetect()] == [6, 0]
    screw = old.get("12d276a6")
    assert (screw.emotion.valence, screw.emotion.arousal) == (detect(screw.text).valence, 0.7)
    assert screw.emotion.language == "en"
    with warnings.catch_warnings(action="error"):
        Kernle().get_emotional_summary()


def test_redetect_leaves_a_users_own_model_alone_unless_told(k):
    id = k.note("What a lovely morning.")
    with k._stack.store.writing() as db:
        db.execute("update memories set emotion_model = 'kernle-1-tuned-2', valence = -1")
    with pytest.warns(KernleWarning, match="kernle-1-tuned-2.*`all=True`"):
        assert k.redetect() == 0
    assert kernle("emotion", "redetect", "--all") == "Memories rescored: 1\n"
    assert k.get(id).emotion.valence > 0


def test_showing_an_outdated_memory_says_so():
    with pytest.warns(KernleWarning, match=r"`redetect\(\)`"):
        stored("format-1").get("12d276a6")


def test_an_unread_language_is_marked_in_every_output(k):
    assert "no model reads the language): 1\n" in kernle("import", jrnl("a", [GEORGIAN, "Fine."]))
    with pytest.warns(KernleWarning, match="language of 1 of the memories"):
        assert [hit["objective"] for hit in k.get_mood_relevant_memories(0, 0.3)] == ["Fine."]
    k.note(GEORGIAN, emotional_tags=["grief"])
    assert "not read: the language is ka" in kernle("emotion", "search", "--tag", "grief")
    for marked in (k.detect_emotion(GEORGIAN), *k.search_by_emotion(tags=["grief"])):
        assert (marked["language"], marked["understood"]) == ("ka", False)
    assert k.detect_emotion("Fine.").keys() == {"valence", "arousal", "tags", "confidence"}


def test_a_language_that_no_model_reads_is_marked_and_counted(k):
    k.note("Fine", **felt(0.5))
    id = k.note(GEORGIAN)
    emotion = k.get(id).emotion
    assert (emotion.language, emotion.understood, emotion.valence) == ("ka", False, None)
    summary = k.get_emotional_summary()
    assert (summary["average_valence"], summary["episode_count"], summary["left_out"]) == (
        0.5,
        1,
        1,
    )
    assert "not read: the language is ka" in kernle("show", id)
    assert k.redetect() == 0


def test_a_second_journal_claims_no_entry_of_format_1_by_a_stock_line(k):
    k.import_file(daylio("ana", ["", *ANA]), source="earlier Daylio import")
    ben = k.import_file(daylio("ben", ["", *BEN]))
    assert outcome(ben) == (4, 0, 0)
    k.forget_all(where={"source": ben.source})
    assert outcome(k.import_file("ana.csv")) == (0, 0, 4)


def test_redetect_rescores_what_format_2_detected():
    old = stored("format-2")
    with pytest.warns(KernleWarning, match=r"`redetect\(\)`"):
        old.get_emotional_summary()
    assert old.redetect() > 0
    models = {memory.emotion.model for memory in old.memories()} - {None}
    assert models and models <= set(Detector().model_ids)
    assert old.redetect() == 0
