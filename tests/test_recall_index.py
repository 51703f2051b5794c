"""The index in memory, the blocks that it saves, and where embedders come from."""

import json
import random
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import felt, run_apart
from huggingface_hub import constants

from kernle_nlp import Kernle, KernleWarning, delete_stack, embedding
from kernle_nlp.memory.recall import index, ranking
from kernle_nlp.memory.recall.index import Block, Vectors
from kernle_nlp.store import search
from kernle_nlp.store.schema import BLOCK_SIZE

WORDS = "harbour violin garden letter winter coffee market bridge".split()


@pytest.fixture
def ids(tiny_embedder, k):
    """Enough memories for their block to be saved."""
    return [k.note(f"The {WORDS[n % 8]} number {n}", **felt()) for n in range(40)]


def test_an_index_that_followed_changes_answers_as_a_new_one(ids, k, clock):
    rng, writer = random.Random(0), Kernle(clock=clock)
    for _ in range(25):
        text, id = " ".join(rng.sample(WORDS, 3)), rng.choice(ids)
        clock.advance(minutes=rng.choice([0, 5, 600]))
        match rng.randrange(5):
            case 0:
                ids.append(writer.note(text, speaker=rng.choice([None, "Ana"]), **felt(0.5)))
            case 1:
                writer.edit(id, text=text)
            case 2:
                writer.edit(id, at=clock.now)
            case 3:
                writer.add_emotional_association(id, rng.uniform(-1, 1))
            case 4:
                ids.remove(*writer.forget(id))
        followed = k.recall(f"Ana's {text}", limit=99)
        assert {hit.id for hit in followed} == set(ids)
        assert followed == Kernle(clock=clock).recall(f"Ana's {text}", limit=99)


def test_a_change_or_a_new_reader_does_not_read_every_vector(ids, k, monkeypatch):
    k.recall("violin")
    read, stored = [], search.vectors
    monkeypatch.setattr(search, "vectors", lambda *given: read.extend(given[2]) or stored(*given))
    assert Kernle().recall("violin")
    assert read == []
    k.edit(ids[0], text="A comet")
    k.forget(ids[1])
    assert k.recall("comet")[0].id == ids[0]
    assert read == [1]


def test_changes_from_another_process_show_at_once(ids, k):
    assert k.recall("violin")
    run_apart("note", "Saw a comet through the telescope")
    [hit] = k.recall("comet", limit=1)
    assert "comet" in hit.text
    run_apart("forget", hit.id)
    assert hit.id not in [hit.id for hit in k.recall("comet", limit=99)]


def test_forget_erases_the_words_the_speaker_and_both_forms_of_the_vector(ids, k):
    id = k.note("Xylophone secrets", speaker="Quillon", **felt())
    assert k.recall("xylophone")[0].id == id
    exact = embedding.own_embedder(None).embed(["Xylophone secrets"])[0]
    traces = [b"xylophon", b"Quillon", exact.tobytes(), Block.of({1: exact}).rows.tobytes()]

    def on_disk():
        held = b"".join(path.read_bytes() for path in k.path.parent.iterdir())
        return [trace[:24] in held or trace[-24:] in held for trace in traces]

    assert all(on_disk())
    k.forget(id)
    assert not any(on_disk())


def test_a_stack_that_was_made_again_is_read_again(ids, k):
    assert k.recall("violin")
    delete_stack("default")
    id = Kernle().note("A new start", **felt())
    assert [hit.id for hit in k.recall("violin")] == [id]


def test_many_blocks_of_bytes_give_nearly_the_exact_cosines(monkeypatch):
    monkeypatch.setattr(index, "_CORES", 3)
    exact = np.random.default_rng(0).standard_normal((30, 2, 384), np.float32)
    exact /= np.linalg.norm(exact, axis=2, keepdims=True)
    held, numbers = Vectors(), np.arange(30) * BLOCK_SIZE
    held.missing(np.ones(30 * BLOCK_SIZE, bool))
    for number, passages in zip(numbers.tolist(), exact, strict=True):
        held.add(Block.from_bytes(Block.of({number: passages}).to_bytes()))
    wanted = (exact @ exact[3, 1]).max(axis=1)
    assert held.cosines(exact[3, 1])[numbers] == pytest.approx(wanted, abs=0.003)


def test_the_leading_scores_of_a_large_stack_are_exactly_the_best():
    rng = np.random.default_rng(0)
    scores, eligible = rng.random(5000, np.float32).round(2), rng.random(5000) < 0.7
    wanted = sorted(np.flatnonzero(eligible), key=lambda n: (-scores[n], -n))[:20]
    assert ranking._leading(scores, eligible, 20).tolist() == wanted


def test_embedding_resumes_and_embedders_never_mix(ids, tiny_embedder, monkeypatch):
    monkeypatch.setattr(index, "_EMBEDDED_TOGETHER", 5)
    totals = []

    @contextmanager
    def progress(label, total):
        def advance(steps):
            if len(totals) == 1:
                raise KeyboardInterrupt

        totals.append(total)
        yield advance

    with pytest.raises(KeyboardInterrupt):
        Kernle(progress=progress).recall("violin")
    expected = Kernle(progress=progress).recall("violin")
    with Path(shutil.copytree(tiny_embedder, "own"), "tokenizer.json").open("a") as changed:
        changed.write("\n")
    assert Kernle(embedder="own", progress=progress).recall("violin") == expected
    assert totals == [40, 35, 40]


def test_stacks_share_one_detector_and_one_embedder(tiny_embedder):
    assert Kernle("a", model="english")._stack.detector is Kernle(model="english")._stack.detector
    assert embedding.own_embedder(None) is embedding.own_embedder(tiny_embedder)


class Hub(BaseHTTPRequestHandler):
    """Serves its server's `folder`, or fails if there is none."""

    def do_HEAD(self):
        self.server.requests.append(self.headers)
        if not self.server.folder:
            return self.send_error(503)
        self.file = self.server.folder / Path(self.path).name
        self.send_response(200)
        self.send_header("X-Repo-Commit", embedding.REVISION)
        self.send_header("ETag", f'"{self.file.stem}"')
        self.send_header("Content-Length", str(self.file.stat().st_size))
        return self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.file.read_bytes())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.delenv("KERNLE_EMBEDDER", raising=False)
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.folder = [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("offline", "requests"), [("1", 0), ("0", 1)])
def test_without_the_embedder_words_and_mood_still_rank(hub, k, offline, requests):
    bad, good = (k.note("The launch", **felt(valence)) for valence in (-0.7, 0.7))
    k.note("Baked bread", **felt(-0.7))
    empty = str(Path("empty").resolve())
    env = {"HF_HOME": empty, "HF_HUB_CACHE": empty, "HF_HUB_OFFLINE": offline}
    command = "recall", "launches", "-v", -0.7, "-a", 0.3, "--json"
    done = run_apart(*command, env=env | {"HF_ENDPOINT": hub.url})
    assert len(hub.requests) == requests  # retries would keep the user waiting
    assert done.stderr.count("\n") == 1
    assert "words and mood" in done.stderr
    assert [hit["id"] for hit in json.loads(done.stdout)] == [bad, good]


def test_a_failed_download_is_tried_again_and_sends_nothing_of_the_user(
    hub, k, tiny_embedder_folder, monkeypatch, request
):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    for name, value in [
        ("ENDPOINT", hub.url),
        ("HUGGINGFACE_CO_URL_TEMPLATE", template),
        ("HF_HUB_CACHE", str(Path("cache").resolve())),
        ("HF_HUB_OFFLINE", False),
        ("HF_HUB_DISABLE_TELEMETRY", False),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", False),
    ]:
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(embedding, "_SLOW_FAILURE", 60)
    embedding._english.cache_clear()
    request.addfinalizer(embedding._english.cache_clear)
    k.note("The launch", **felt())
    with pytest.warns(KernleWarning, match="can't be downloaded"):
        assert k.recall("launch")[0].similarity is None
    hub.folder = tiny_embedder_folder
    assert k.recall("launch")[0].similarity > 0.9
    assert not any("authorization" in headers for headers in hub.requests)
    assert not any("python" in headers["user-agent"].lower() for headers in hub.requests)
