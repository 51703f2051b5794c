import gzip
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from conftest import COMMAND, error_of, felt

from kernle_nlp import Kernle
from kernle_nlp.store import search

FIXTURES = Path(__file__).parent / "fixtures"
WRITER = """
import itertools, sys
from kernle_nlp import Kernle
from kernle_nlp.store import search
k = Kernle()
k.detect_emotion("Load the model first")
print("ready", flush=True)
sys.stdin.readline()
for n in itertools.count():
    kind = ["identity", "aspirational"][n % 2]
    print(k.note(f"Note {n}") if n % 3 else k.narrative_save(f"Story {n}", kind), flush=True)
"""


def test_four_writers_killed_at_random_lose_nothing(k):
    rng, acknowledged = random.Random(0), []
    for _ in range(2):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        writers = [
            subprocess.Popen([sys.executable, "-c", WRITER], text=True, **pipes) for _ in range(4)
        ]
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 4
        for writer in writers:
            print(file=writer.stdin, flush=True)
        acknowledged += [writer.stdout.readline() for writer in writers]
        for writer in writers:
            time.sleep(rng.uniform(0, 0.4))
            writer.kill()
            acknowledged += writer.stdout.readlines()
            assert writer.stderr.read() == ""
            assert writer.wait() == -signal.SIGKILL
    assert all(k.get(line.strip()) for line in acknowledged if line.endswith("\n"))
    for kind in ("identity", "aspirational"):
        chain = k.narrative_list(kind, active_only=False)
        assert [n.is_active for n in chain] == [True] + [False] * (len(chain) - 1)
        assert [n.supersedes for n in chain] == [n.id for n in chain[1:]] + [None]


def test_threads_share_one_kernle(k):
    def work(number):
        k.note(f"Note {number}", key=str(number // 2), **felt())
        return k.anxiety()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(200)))
    assert k.get_emotional_summary()["episode_count"] == 100


def test_the_file_is_private_and_enforces_its_rules(k):
    k.narrative_save("a"), k.narrative_save("b")
    assert {path.stat().st_mode & 0o777 for path in k.path.parent.iterdir()} == {0o600}
    with closing(sqlite3.connect(k.path)) as db:
        for change in ("valence = 2", "active = 1", "supersedes = 'one'"):
            with pytest.raises(sqlite3.IntegrityError):
                db.execute(f"update memories set {change}")


def test_forgetting_removes_the_text_from_every_file(k):
    for number in range(50):
        k.note(f"Filler {number}", **felt())
    id = k.process_raw(k.raw("The xylophonist's secret " * 300), "episode")
    k.reflect(id, ["Quagga"])
    kept = k.note("Still here", **felt())
    search.index_words(k._stack.store)

    def on_disk():
        return b"".join(path.read_bytes() for path in k.path.parent.iterdir()).lower()

    assert b"xylophon" in on_disk()
    assert len(k.forget(id[:8])) == 2
    assert b"ylophon" not in on_disk()
    assert b"uagga" not in on_disk()
    assert k.get(kept).text == "Still here"


def test_a_full_disk_leaves_the_store_as_it_was(k):
    k.note("Before", **felt())
    k.close()
    before = k.path.read_bytes()
    done = subprocess.run(
        [COMMAND, "belief", "add", " ".join(map(str, range(20_000)))],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "free some space" in done.stderr
    assert k.path.read_bytes() == before
    assert k.load_beliefs() == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"garbage " * 1000, "damaged"),
        (lambda content: content[:10_000], "damaged"),
        (lambda content: content[:63] + b"\x09" + content[64:], "newer release"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(k, spoil, message):
    k.note("Before", **felt())
    k.close()
    spoilt = spoil(k.path.read_bytes())
    k.path.write_bytes(spoilt)
    assert message in error_of("belief", "add", "x")
    assert k.path.read_bytes() == spoilt


def test_a_store_of_format_1_opens_whole():
    """The fixtures are never made again: they stand for what users have stored."""
    with Kernle("old") as old:
        old.path.parent.mkdir(parents=True)
        old.path.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
        old.export("old.jsonl")
        assert old.narrative_get_active().content == "I repair clocks and teach it."
        assert old.search_by_emotion(tags=["relief"])[0]["objective"] == "Mend the tower clock"
        old.note("It still takes writes", **felt())
    with Kernle("restored") as restored:
        restored.import_file(FIXTURES / "format-1.jsonl")
        restored.export("restored.jsonl")
    assert Path("old.jsonl").read_text() == Path("restored.jsonl").read_text()
