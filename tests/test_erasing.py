"""What is forgotten or reworded leaves the disk, at a cost that doesn't grow with the store."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import felt, kernle
from test_durability import on_disk
from test_versions import CHAT, whatsapp

from kernle_nlp import Kernle, delete_stack
from kernle_nlp.store import erasing, log, memories, word_index


@pytest.fixture(params=["rewritten", "in place"])
def any_size(request, monkeypatch):
    """A small store is rewritten, and a large one is not."""
    if request.param == "in place":
        monkeypatch.setattr(erasing, "_ALWAYS_REWRITTEN", 0)
        monkeypatch.setattr(erasing, "_REWRITTEN_FOR_EACH", 0)


def is_on_disk(k, word):
    """Closing first would hide what the log holds."""
    return word.encode() in on_disk(k.path.parent).lower()


def filled(name, count):
    k = Kernle(name)
    model = k.get(k.note("First", **felt()))
    with k._stack.store.writing() as db:
        for number in range(count):
            text = f"Entry {number} about {['tea', 'rain', 'tea and rain'][number % 3]}"
            memories.add(db, replace(model, id=f"{number:08}", text=text))
    word_index.catch_up(k._stack.store)
    return k


@pytest.mark.parametrize(
    "erase",
    [
        lambda k, id: k.forget(id),
        lambda k, id: k.edit(id, "Other words", metadata={"pet": None}),
    ],
)
def test_words_that_are_forgotten_or_replaced_leave_the_files(k, any_size, erase):
    ids = [k.note(f"Filler {number}", **felt()) for number in range(20)]
    id = k.note("The xylophonist " * 400, metadata={"pet": "quagga"}, **felt())
    word_index.catch_up(k._stack.store)
    assert is_on_disk(k, "ylophon") and is_on_disk(k, "uagga")
    erase(k, id)
    assert not (is_on_disk(k, "ylophon") or is_on_disk(k, "uagga"))
    assert all(map(k.get, ids))


@pytest.mark.parametrize("at_once", [True, False])
def test_a_sources_name_goes_with_its_last_memory(k, any_size, at_once):
    source = k.import_file(whatsapp(CHAT, name="WhatsApp Chat with Quentin.txt")).source
    if at_once:
        k.forget_all(where={"source": source})
    for memory in k.memories():
        k.forget(memory.id)
    assert not is_on_disk(k, "quentin")
    assert "Quentin" not in kernle("export")


def test_epochs_and_checkpoints_are_erased(k, any_size):
    id = k.epoch_create("With Quentin")
    k.note("Stays", **felt()), k.checkpoint("Call Quentin")
    kernle("epoch", "delete", id[:8]), kernle("checkpoint", "clear")
    assert (k.get_epochs(), len(k.memories()), is_on_disk(k, "quentin")) == ([], 1, False)


def test_langgraphs_put_and_erase_leave_nothing(k, any_size):
    store = pytest.importorskip("kernle_nlp.langgraph").KernleStore()
    namespace = "people", "Quentin", "facts"
    store.put(namespace, "pet", {"text": "A quagga"}, index=False)
    store.put(namespace, "pet", {"text": "A cat"}, index=False)
    assert not is_on_disk(k, "uagga")
    store.delete(namespace, "pet"), store.erase(namespace[:2])
    assert list(k.path.parent.iterdir()) == []


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="only Linux counts what is written")
def test_forgetting_writes_no_more_in_a_larger_store(monkeypatch):
    monkeypatch.setattr(word_index, "PART_SIZE", 256)
    monkeypatch.setattr(erasing, "_ALWAYS_REWRITTEN", 0)

    def written():
        return int(Path("/proc/self/io").read_text().split()[3])

    costs = []
    for count in (400, 4000):
        (k := filled(f"of-{count}", count)).close()
        before = written()
        k.forget(f"{100:08}")
        costs.append(written() - before)
    assert costs[1] < 1.5 * costs[0]


def test_erasing_leaves_the_word_index_as_if_it_were_new():
    """So it holds no mark of a deleted word, and does not grow with each erasure."""
    k, pages = filled("default", 30), "select * from words_0_data"
    k.forget(f"{3:08}"), k.forget(f"{4:08}")
    with k._stack.store.writing() as db:
        left = db.execute(pages).fetchall()
        db.execute("insert into words_0 (words_0) values ('rebuild')")
    with k._stack.store.reading() as db:
        assert db.execute(pages).fetchall() == left


def test_an_index_in_parts_scores_as_a_whole_one_does(monkeypatch):
    found = []
    for size in (1000, 32):
        monkeypatch.setattr(word_index, "PART_SIZE", size)
        with filled(f"by-{size}", 96)._stack.store.reading() as db:
            found.append(word_index.scores(db, ["5", "95", "first"], None, [1, 97], 50))
            assert word_index.frequency(db, "tea", 1000) == 64
            assert word_index.scores(db, ["tea"], [2, 3, 95], [1, 97], 50).keys() == {2, 95}
    assert len(found[0]) == 3
    assert found[1] == pytest.approx(found[0], rel=0.1)


def test_every_checkpoint_holds_the_write_lock(k, monkeypatch):
    """So no write can reset the log beside it, which damages a file before SQLite 3.51.3."""
    checkpoint, locked = log.checkpoint_under_lock, []

    def watched(path):
        other = sqlite3.connect(path, timeout=0)
        with closing(other), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("begin immediate")
        locked.append(True)
        return checkpoint(path)

    monkeypatch.setattr(log, "checkpoint_under_lock", watched)
    monkeypatch.setattr(log, "LONGEST_LOG", 100_000)
    id = k.note("Hello", **felt())
    assert locked == [True]
    k.forget(id)
    with k._stack.store.reading() as db:
        assert db.execute("pragma wal_autocheckpoint").fetchone() == (0,)


def test_deleting_a_stack_closes_every_connection_of_the_process(k):
    k.note("Hello", **felt()), (other := Kernle()).memories()
    delete_stack("default")
    assert k._stack.store._open is other._stack.store._open is None
