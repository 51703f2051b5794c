"""SQLite leaves copies of the rows that it moves. None may outlive its row."""

import os
import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from conftest import felt
from test_durability import finished, forked, on_disk
from test_upgrades import stored

from kernle_nlp import Kernle, delete_stack
from kernle_nlp.store import erasing, memories, sweeping, word_index
from kernle_nlp.store.location import log_of

COUNT = 400


@pytest.fixture(autouse=True)
def every_store_is_large(monkeypatch):
    monkeypatch.setattr(erasing, "_ALWAYS_REWRITTEN", 0)
    monkeypatch.setattr(erasing, "_REWRITTEN_FOR_EACH", 0)
    monkeypatch.setattr(sweeping, "FEW_PAGES", 10)


def shuffle_rows(k):
    """Each memory has its number in its text, key, source, speaker, a field and its vectors."""
    rng, model = random.Random(1), k.get(k.note("First", **felt()))

    def numbered(n):
        own = [f"{'w' * rng.randrange(size)}z{n}z" for size in (600, 90, 90, 90, 90)]
        parts = dict(zip(["text", "key", "source", "speaker"], own, strict=False))
        return replace(model, id=f"{n:08}", metadata={"pet": own[-1]}, **parts)

    with k._stack.store.writing() as db:
        for number in range(COUNT):
            memories.add(db, numbered(number))
        for number in rng.sample(range(COUNT), COUNT):
            memories.save(db, numbered(number))
        db.execute("insert into embeddings select 'any', seq, cast(text as blob) from memories")
    word_index.catch_up(k._stack.store)


def traced(k):
    """The numbers that the files hold."""
    return set(map(int, re.findall(rb"z(\d+)z", on_disk(k.path.parent))))


def forget_all_but_each_tenth(k):
    """A few at a time, so that their pages stay in use."""
    going = [number for number in range(COUNT) if number % 10]
    random.Random(2).shuffle(going)
    for start in range(0, len(going), 60):
        with k._stack.store.erasing() as db:
            memories.remove(db, [f"{number:08}" for number in going[start : start + 60]])
        assert not traced(k) & set(going[: start + 60])
    with k._stack.store.reading() as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert traced(k) == set(range(0, COUNT, 10))


def test_no_copy_outlives_its_row(k):
    shuffle_rows(k)
    forget_all_but_each_tenth(k)


def test_only_the_pages_in_the_log_are_swept(k, monkeypatch):
    """Also after a reader has held up a checkpoint, and after the stack was closed."""
    k.note("Before", **felt()), k.close()
    with closing(sqlite3.connect(k.path)) as reader:
        k.note("Read", **felt())
        reader.execute("begin"), reader.execute("select * from memories").fetchall()
        shuffle_rows(k)
        k._stack.store.flush()
    k.close()
    assert {path.stat().st_mode & 0o777 for path in k.path.parent.iterdir()} == {0o600}
    sweep, swept = sweeping.sweep, []
    monkeypatch.setattr(sweeping, "sweep", lambda *all: (swept.extend(all[2]), sweep(*all)))
    k.forget(k.note("Another", **felt()))
    assert 0 < len(swept) < k.path.stat().st_size / 4096 / 3
    forget_all_but_each_tenth(k)
    delete_stack("default")
    assert list(k.path.parent.iterdir()) == []


@pytest.mark.parametrize("killed", ["before a checkpoint", "before its sweep"])
def test_pages_that_reached_the_file_unswept_are_found(k, monkeypatch, killed):
    k.note("Before", **felt()), k._stack.store.flush()
    assert sweeping.is_noted(k.path)

    def work():
        monkeypatch.setattr(sweeping, "sweep", lambda *_: os._exit(0))
        shuffle_rows(k)
        os._exit(0) if killed == "before a checkpoint" else k.close()

    assert finished(forked(work)) == 0
    with closing(sqlite3.connect(k.path)) as other:  # which checkpoints as it closes
        other.execute("select count(*) from memories")
    assert not log_of(k.path).exists()
    forget_all_but_each_tenth(k)


@pytest.mark.parametrize("by_another", [False, True])
def test_cached_pages_bring_no_copy_back(k, by_another):
    shuffle_rows(k)
    writer = Kernle() if by_another else k
    writer.memories()
    with k._stack.store.erasing() as db:
        memories.remove(db, [f"{number:08}" for number in range(0, COUNT, 2)])
    with writer._stack.store.writing() as db:
        db.execute("update memories set utc_offset = 60")
    assert traced(k) == set(range(1, COUNT, 2))


@pytest.mark.skipif(sys.platform == "win32", reason="its locks belong to a handle")
def test_sweeping_keeps_the_locks_of_the_process(k):
    """Without them, another program would take itself for the last, and delete the log."""
    k.forget(k.note("Hello", **felt()))
    program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('select 1 from marks')"
    subprocess.run([sys.executable, "-S", "-c", program, k.path], check=True)
    assert log_of(k.path).exists()


def test_a_file_with_pointer_maps_is_rewritten_instead(k, monkeypatch):
    shuffle_rows(k), k.close()
    with closing(sqlite3.connect(k.path)) as db:
        db.executescript("pragma auto_vacuum = full; vacuum")
    monkeypatch.delattr(sweeping, "sweep")
    forget_all_but_each_tenth(k)


@pytest.mark.filterwarnings("ignore:an earlier model")
@pytest.mark.parametrize("fixture", ["format-1", "format-2"])
def test_an_old_stores_copies_go_when_it_is_migrated(fixture):
    old, rng = stored(fixture), random.Random(0)
    with closing(sqlite3.connect(old.path)) as db, db:
        db.execute("pragma secure_delete = on")
        db.execute("pragma writable_schema = on")  # SQLite 3.34 can't parse one of the triggers
        db.execute("create table moved (text primary key)")
        texts = [(f"{rng.random()}{'w' * rng.randrange(300)}z{n}z",) for n in range(COUNT)]
        db.executemany("insert into moved values (?)", texts)
        db.execute("delete from moved where rowid % 3 = 1")
    kept = {number for number in range(COUNT) if number % 3}
    assert traced(old) > kept
    old.memories()
    assert traced(old) == kept
