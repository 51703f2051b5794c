import asyncio
import json
import os
import threading
import warnings
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from conftest import COMMAND, felt, kernle, run
from mcp import Client, StdioServerParameters

from kernle_nlp import Kernle
from kernle_nlp.recall import embedders, index
from kernle_nlp.stack.working_memory import tokens

OTHER_THINGS = [
    "Baked sourdough bread", "The dentist filled a tooth", "Painted the hallway blue",
    "Swam forty lengths", "Read a novel about whalers", "The cat caught a moth",
    "Paid the electricity bill", "Grandmother turned ninety", "Snow closed the pass",
]  # fmt: skip


@pytest.fixture(scope="module", autouse=True)
def embedder_is_there():
    with warnings.catch_warnings(action="ignore"):
        if embedders.english_embedder() is None:
            pytest.skip("the embedder can't be downloaded")


@pytest.fixture
def ids(k, clock):
    def note(text, *emotion):
        clock.advance(days=1)
        return k.note(text, **felt(*emotion))

    for number, text in enumerate(OTHER_THINGS):
        note(text, *[(-0.7, 0.7), (0.8, 0.5)][number % 2])
    return {
        "bad": note("The product launch crashed and customers complained", -0.7, 0.7, "anxiety"),
        "flat": note("The product launch is planned for a Tuesday", 0, 0.25),
        "good": note("The second product launch went smoothly", 0.8, 0.5, "relief"),
    }


def test_mood_reorders_what_is_relevant(k, ids):
    def order(**options):
        names = {id: name for name, id in ids.items()}
        return [names.get(hit.id) for hit in k.recall("the launch", limit=3, **options)]

    assert order(mood=(-0.7, 0.7))[0] == order(feeling="worried and upset")[0] == "bad"
    assert order(mood=(0.8, 0.5))[0] == order(mood=(-0.7, 0.7), mode="repair")[0] == "good"
    assert order(mood=(-0.7, 0.7), weight=0) == order(mode="neutral")
    for mood in [(-0.7, 0.7), (0.8, 0.5)]:
        assert set(order(mood=mood)) == set(ids)


def test_meaning_finds_what_words_cannot(k, ids):
    [hit] = k.recall("toothache and oral surgery", mode="neutral", limit=1)
    assert hit.text == "The dentist filled a tooth"
    assert hit.score == pytest.approx(sum(vars(hit.parts).values()), abs=0.001)


def test_filters_apply_before_ranking(k, ids):
    for options in [
        {"tags": ["Anxiety"]},
        {"since": "2026-03-11T06:00Z", "until": "2026-03-12T06:00Z"},
    ]:
        assert [hit.id for hit in k.recall("bread", limit=1, **options)] == [ids["bad"]]
    assert [hit.id for hit in k.recall(valence_range=(0, 0))] == [ids["flat"]]
    assert [hit.id for hit in k.recall("cat", arousal_range=(0, 0.3))] == [ids["flat"]]
    epoch, belief = k.epoch_create("Now"), k.belief("Rest matters")
    assert [hit.id for hit in k.recall("bread", kinds=["belief"])] == [belief]
    assert {hit.id for hit in k.recall("bread", epoch=epoch[:8])} == {belief, ids["good"]}


def test_as_of_sees_the_memories_beliefs_and_mood_of_that_time(k, clock):
    then = clock.now
    old = {k.note("Grim week", **felt(-0.8)), k.belief("I can't do it")}
    clock.advance(days=30)
    new = {k.note("Fine week", **felt(0.8)), k.supersede_belief(k.load_beliefs()[0]["id"], "I can")}
    past, present = k.recall("week", as_of=then), k.recall("week")
    assert ({hit.id for hit in past}, past.mood) == (old, (-0.8, 0.3))
    assert new < {hit.id for hit in present}
    assert len(present) == 3
    assert present.mood[0] > 0.79


def test_neighbours_count_within_half_an_hour_and_never_for_dates(k, ids):
    times = {"near": "2025-01-01T10:20", "far": "2025-01-01T09:20", "dated": "2025-01-02"}
    k.note("Which violin did you buy?", at="2025-01-01T10:00", **felt())
    k.note("Tuned the violin", at="2025-01-02", **felt())
    replies = {k.note("The older one", at=at, **felt()): name for name, at in times.items()}
    lift = {replies.get(hit.id): hit.parts.neighbours for hit in k.recall("violin", limit=99)}
    assert lift["near"] > lift["far"] == lift["dated"] == 0


def test_a_long_memory_is_found_by_its_last_passage(k, ids):
    filler = " ".join(f"Item {n} was moved to shelf {n + 1}." for n in range(200))
    id = k.note(f"{filler} Then a hedgehog wandered into the garden.", **felt())
    hit = k.recall("hedgehogs and other wildlife", mode="neutral")[0]
    assert hit.id == id
    assert "hedgehog" in hit.passage
    assert len(hit.passage) < 700


@pytest.mark.parametrize(
    "query", ['"launch', "launch AND", "-launch*", "NEAR(launch", "text:launch\x00"]
)
def test_query_syntax_is_just_text(k, ids, query):
    assert k.recall(query, mode="neutral")[0].id in ids.values()


def test_changes_from_another_process_show_at_once(k, ids):
    assert k.recall("launch")
    run("note", "Saw a comet through the telescope")
    [hit] = k.recall("astronomy", mode="neutral", limit=1)
    assert "comet" in hit.text
    run("forget", hit.id)
    assert hit.id not in [hit.id for hit in k.recall("comet", limit=99)]


def test_embedding_resumes_and_embedders_never_mix(k, ids, monkeypatch):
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
        Kernle(progress=progress).recall("launch")
    expected = Kernle(progress=progress).recall("launch")
    Path("own").mkdir()
    for name in ("onnx/model.onnx", "tokenizer.json"):
        Path("own", Path(name).name).symlink_to(embedders.hub_file(name))
    own = Kernle(embedder="own", progress=progress).recall("launch")
    assert [hit.id for hit in own] == [hit.id for hit in expected]
    assert totals == [12, 7, 12]


class FailingHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked += 1
        self.send_error(503)


@pytest.mark.parametrize(("offline", "requests"), [("1", 0), ("0", 1)])
def test_without_the_embedder_words_and_mood_still_rank(k, ids, offline, requests):
    with HTTPServer(("127.0.0.1", 0), FailingHub) as hub:
        hub.asked = 0
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {
            "HF_HOME": str(Path("empty").resolve()),
            "HF_HUB_OFFLINE": offline,
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        }
        done = run("recall", "launches", "-v", -0.7, "-a", 0.7, "--json", env=env)
        hub.shutdown()
    assert hub.asked == requests  # retries would keep the user waiting
    assert done.stderr.count("\n") == 1
    assert "words and mood" in done.stderr
    assert [hit["id"] for hit in json.loads(done.stdout)] == [ids["bad"], ids["flat"], ids["good"]]


def test_search_keeps_its_shape(k, ids):
    k.episode("Fix the bicycle", "New chain fitted", ["a", "b", "c"], **felt())
    assert kernle("search", "bike repair", "--min-score", 0.4, "--json") == [
        {
            "type": "episode",
            "title": "Fix the bicycle",
            "content": "New chain fitted",
            "date": "2026-03-13",
            "lessons": ["a", "b"],
        }
    ]


def test_load_keeps_to_its_budget_and_prefers_the_salient(k, ids, clock):
    k.checkpoint("Writing"), k.drive("growth"), k.belief("Sleep helps")
    k.note("Terrifying near miss", at="2026-02-01", **felt(-1, 1))
    for number in range(30):
        k.episode(f"Routine job {number}", "done", **felt())
    for budget in (100, 173, 400):
        memory = k.load(budget)
        assert tokens(k.format_memory(memory)) <= memory["_meta"]["budget_used"] <= budget
        assert memory["checkpoint"]["current_task"] == "Writing"
        assert memory["recent_notes"][0]["content"] == "Terrifying near miss"
    assert k.load()["_meta"]["excluded_count"] == 0
    assert "Tuesday" not in kernle("load", "-b", 120)
    assert "Tuesday" in kernle("load", "-b", 120, "--topic", "launch date", "-v", 0, "-a", 0.25)


def test_narrative_check_finds_drift_and_anxiety_hears_of_it(k):
    k.narrative_save(
        "I am a musician.", key_themes=["music", "sailing"], unresolved_tensions=["money"]
    )
    piano = k.note("Practised the piano sonata", **felt(0.6))
    for text in [
        "Sat with Dad at the hospital",
        "Dad's hospital tests ran late",
        "Drove Dad to the hospital",
        "Dad was moved to another ward",
    ]:
        k.note(text, **felt(-0.5))
    check = k.narrative_check()
    assert [(m.id, m.emotion.valence) for m in check.themes[0].memories] == [(piano, 0.6)]
    assert check.unlived_themes == ["sailing"]
    [recurring] = check.unmentioned
    assert (recurring.name, recurring.count, recurring.valence) == ("dad, hospital", 4, -0.5)
    assert check.drift == 0.65
    assert "drift: 65%" in k.get_anxiety_report()["dimensions"]["identity_coherence"]["detail"]


def test_the_mcp_server():
    async def converse():
        server = StdioServerParameters(
            command=COMMAND, args=["-s", "agent", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            assert len((await client.list_tools()).tools) == 9
            for arguments, cause in [
                ({"text": " "}, "blank"),
                ({"text": "x", "valence": 5}, "valence"),
            ]:
                refused = await client.call_tool("remember", arguments)
                assert refused.is_error
                assert cause in refused.content[0].text
            saved = await call("remember", text="Fix the login bug", outcome="Done, what a relief")
            assert (await call("recall", query="sign-in", feeling="sad"))["hits"][0]["id"] == saved[
                "id"
            ]
            assert (await call("detect", text="I love it"))["valence"] > 0.5
            assert (await call("mood"))["episode_count"] == 1
            assert (await call("drives", drive="growth", intensity=0.9))["drives"][0][
                "intensity"
            ] == 0.9
            assert len((await call("narratives", content="I fix things."))["narratives"]) == 1
            await call("checkpoint", task="Testing")
            assert (await call("anxiety"))["dimensions"]["unsaved_work"]["score"] < 5
            assert "Testing" in (await call("load"))["text"]

    asyncio.run(converse())
