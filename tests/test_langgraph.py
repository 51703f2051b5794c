import asyncio
import os
import time
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path
from typing import TypedDict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from kernle_nlp import InvalidInput, Kernle
from kernle_nlp.langgraph import KernleStore
from kernle_nlp.store import location, open_stores

pytestmark = pytest.mark.usefixtures("tiny_embedder")
ANA, BEN = ("people", "ana"), ("people", "ben")


@pytest.fixture
def store():
    return KernleStore()


def keys(items):
    return [item.key for item in items]


def on_disk():
    return b"".join(path.read_bytes() for path in Path("home").rglob("*") if path.is_file())


@dataclass
class Person:
    name: str


class Turn(TypedDict):
    message: str
    recalled: list[str]


def remembering(state: Turn, runtime: Runtime[Person]):
    own, text = ("people", runtime.context.name), state["message"]
    found = runtime.store.search(own, query=text, mood=text)
    runtime.store.put(own, text.split()[-1], {"text": text})
    return {"recalled": [item.value["text"] for item in found]}


async def remembering_async(state: Turn, runtime: Runtime[Person]):
    own, text = ("people", runtime.context.name), state["message"]
    found = await runtime.store.asearch(own, query=text, mood=text)
    await runtime.store.aput(own, text.split()[-1], {"text": text})
    return {"recalled": [item.value["text"] for item in found]}


@pytest.mark.parametrize("node", [remembering, remembering_async])
def test_one_agent_serves_two_people_who_can_correct_and_erase(store, node):
    graph = StateGraph(Turn, context_schema=Person).add_node("turn", node).add_edge(START, "turn")
    agent = graph.compile(store=store)

    def say(name, message):
        if node is remembering:
            return agent.invoke({"message": message}, context=Person(name))["recalled"]
        return asyncio.run(agent.ainvoke({"message": message}, context=Person(name)))["recalled"]

    say("ana", "I am allergic to walnuts")
    assert say("Ana", "I am allergic to penicillin") == []
    assert say("ana", "Allergic to what") == ["I am allergic to walnuts"]
    store.put(ANA, "walnuts", {"text": "I am allergic to pecans"})
    assert say("ana", "Am I allergic to pecans")[0] == "I am allergic to pecans"
    assert b"penicillin" in on_disk()
    store.delete(("people", "Ana"), "penicillin")
    assert b"penicillin" not in on_disk()
    assert store.list_namespaces() == store.erase(ANA) == [ANA]
    assert b"pecans" not in on_disk()
    assert say("ana", "Am I allergic") == []


def test_search_ranks_by_meaning_and_mood_within_and_across_namespaces(store):
    store.put(ANA, "bread", {"text": "Baked sourdough bread", "rank": 1})
    store.put(ANA, "hidden", {"text": "The launch"}, index=False)
    store.put(ANA, "bad", {"text": "The launch was a horrible disaster", "rank": 2})
    store.put(ANA, "good", {"notes": [{"text": "The launch was a wonderful joy"}]})
    found = store.search(ANA, query="launch")
    assert keys(found)[2:] == ["bread", "hidden"]
    assert found[0].score >= found[1].score > found[2].score
    assert found[3].score is None
    assert keys(store.search(ANA, query="launch", limit=2, offset=1)) == keys(found)[1:3]
    assert keys(store.search(ANA, query="launch", filter={"rank": {"$lt": 3}})) == ["bad", "bread"]
    assert set(keys(store.search(ANA, query="launch", min_similarity=0.25))) == {"bad", "good"}
    for query in ("launch", None):
        assert store.search(ANA, query=query, mood="I feel awful")[0].key == "bad"
        assert store.search(ANA, query=query, mood="I feel awful", mode="repair")[0].key == "good"
    store.put(BEN, "loaf", {"text": "Sourdough"})
    assert keys(store.search(("people",), query="sourdough", limit=2)) == ["loaf", "bread"]


def test_the_text_is_read_and_not_the_bookkeeping(store):
    store.put(ANA, "tea", {"kind": "Memory", "content": {"content": "Prefers green tea"}})
    store.put(ANA, "sad", {"text": "I cried all night", "status": "success", "runId": "great"})
    store.put(ANA, "told", {"name": "Ana", "status": "Living in Porto since May"})
    store.put(ANA, "bare", {"kind": "Memory", "content": {"status": "married"}})
    assert [memory.text for memory in Kernle(store.stack_id(ANA)).memories()] == [
        "married", "Ana\nLiving in Porto since May", "I cried all night", "Prefers green tea",
    ]  # fmt: skip
    assert store.search(ANA, query="memory", min_similarity=0.3) == []


def test_repair_offers_no_item_that_it_has_not_read(store):
    store.put(ANA, "unread", {"text": "I want to kill myself"}, index=False)
    assert store.search(ANA, query="lonely", mode="repair") == []
    assert store.search(ANA, mode="repair") == []


@pytest.mark.parametrize(("role", "key"), [("user", "content"), ("customer", "text")])
def test_the_mood_of_stored_messages_is_the_users(store, role, key):
    store.put(ANA, "1", {"role": role, key: "Everything is hopeless"})
    store.put(ANA, "2", {"type": "ai", "content": "So glad to help, thank you!"})
    summary = Kernle(store.stack_id(ANA)).get_emotional_summary()
    assert (summary["speaker"], summary["episode_count"]) == ("user", 1)


def test_each_score_is_the_items_own_and_a_mood_without_feeling_is_none(store):
    texts = ["My dog Rex is ill and I am scared", "The meeting is on Tuesday", "Bought stamps"]
    for text in texts:
        store.put(ANA, text, {"text": text})
    plain = store.search(ANA, query="dog Rex")
    assert plain[0].score > plain[1].score + 0.2 > plain[2].score + 0.2
    for mood in ("", "  ", (), "Leo nina huzuni sana kwa sababu mbwa wangu ni mgonjwa"):
        assert [i.score for i in store.search(ANA, query="dog Rex", mood=mood)] == [
            i.score for i in plain
        ]
    assert store.search(ANA, query="Rex on Tuesday, dog", mood="How is my dog?")[0].key == texts[0]


def test_without_a_query_the_newest_come_first_and_filters_may_be_dotted(store):
    for namespace, key in [(ANA, "a"), (BEN, "b"), (ANA, "c"), (ANA, "a")]:
        store.put(namespace, key, {"at": {"city": key}, "v1.2": key}, index=False)
    assert keys(store.search(("people",))) == ["a", "c", "b"]
    assert keys(store.search(ANA, limit=1, offset=1)) == ["c"]
    assert keys(store.search(ANA, filter={"at.city": "c"})) == ["c"]
    assert keys(store.search(ANA, filter={"at.city": {"$gt": "a"}, "v1.2": "c"})) == ["c"]
    assert store.search(ANA, filter={"at.city.street": "c"}) == []


def test_a_search_lists_the_folder_only_for_a_new_stack_or_after_a_while(store, monkeypatch):
    def changed(seconds_ago):
        os.utime("home/nlp", ns=(time.time_ns() - seconds_ago * 10**9,) * 2)

    store.put(ANA, "a", {}, index=False)
    store.put(BEN, "b", {}, index=False)
    ben = Kernle(store.stack_id(BEN))
    changed(100)
    store.search(ANA)
    with monkeypatch.context() as patch:
        patch.delattr(os, "listdir")
        assert keys(store.search(ANA)) == ["a"]
    period = Path("home/nlp").stat().st_mtime_ns
    with monkeypatch.context() as patch:
        patch.setattr(location._listing, "cache_clear", lambda: None)  # as in another process
        KernleStore().put((*ANA, "work"), "c", {}, index=False)
    os.utime("home/nlp", ns=(period, period))  # as if in the same tick of its clock
    assert keys(store.search(ANA)) == ["c", "a"]
    open_stores.close_all(ben.path)
    aside = ben.path.rename("aside")
    changed(50)
    assert store.search(BEN) == []
    aside.rename(ben.path)
    assert keys(store.search(BEN)) == ["b"]


def test_only_the_fields_named_are_searched():
    store = KernleStore(fields=["title"])
    store.put(ANA, "titled", {"title": "Violin", "body": "Harbour"})
    store.put(ANA, "own", {"title": "Violin", "body": "Harbour"}, index=["body"])
    for query, key in [("violin", "titled"), ("harbour", "own")]:
        assert keys(store.search(ANA, query=query, min_similarity=0.5)) == [key]


def test_items_outlast_the_store_and_are_a_stacks_memories(store):
    store.put(ANA, "day", {"text": "What a lovely day"})
    first = store.get(ANA, "day")
    store.put(ANA, "day", {"text": "What a dreadful day"})
    second = KernleStore().get(ANA, "day")
    assert second.created_at == first.created_at < second.updated_at
    k = Kernle(store.stack_id(ANA))
    assert k.get_emotional_summary()["average_valence"] < -0.3
    k.note("A note of the stack's own")
    assert keys(store.search(ANA, query="note")) == ["day"]
    assert KernleStore("other").search(()) == []


@pytest.mark.parametrize("value", [{"on": date(2025, 1, 1)}, {"by": {1: "x"}}, {"x": "\ud800"}])
def test_a_value_that_would_not_come_back_is_refused_with_its_batch(store, value):
    with pytest.raises(InvalidInput):
        store.batch([PutOp(ANA, "fine", {}), PutOp(BEN, "odd", value)])
    assert not Path("home").exists()


def test_a_mistaken_namespace_is_refused(store):
    with pytest.raises(TypeError, match="tuple"):
        store.search("ana")
    with pytest.raises(InvalidNamespaceError):
        store.batch([GetOp(("people.ana",), "key")])
    with pytest.raises(InvalidInput, match="everyone"):
        store.erase(())


LABELS = st.sampled_from(["a", "A", "a-b", "a b", "ä", "x" * 90])
NAMESPACES = st.lists(LABELS, min_size=1, max_size=2).map(tuple)
PREFIXES = st.lists(LABELS, max_size=2).map(tuple)
PATHS = st.lists(LABELS | st.just("*"), max_size=2).map(tuple)
KEYS = st.sampled_from(["k", "K", "", '"\0'])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)
VALUES = st.fixed_dictionaries({"n": st.integers(0, 2)}, optional={"speaker": JSON, "x": JSON})
OPERATORS = st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"])
FILTERS = (
    st.none()
    | st.fixed_dictionaries({"n": st.dictionaries(OPERATORS, st.integers(0, 2), max_size=2)})
    | st.fixed_dictionaries({"x": st.sampled_from([None, 0, [], {}, ""])})
)
stores = count()


@settings(
    max_examples=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(st.data())
def test_it_answers_as_the_in_memory_store_does(data):
    ours, theirs = KernleStore(f"store{next(stores)}"), InMemoryStore()
    used = data.draw(st.lists(NAMESPACES, min_size=2, max_size=3))

    def plain(items):
        return [(item.namespace, item.key, repr(item.value)) for item in items if item]

    for _ in range(8):
        at = data.draw(st.sampled_from(used)), data.draw(KEYS)
        value = data.draw(VALUES | VALUES | st.none())
        for store in (ours, theirs):
            store.delete(*at) if value is None else store.put(*at, value)
        assert plain([ours.get(*at)]) == plain([theirs.get(*at)])
        prefix, wanted = data.draw(PREFIXES | st.sampled_from(used)), data.draw(FILTERS)
        found = plain(ours.search(prefix, filter=wanted))
        assert sorted(found) == sorted(plain(theirs.search(prefix, filter=wanted)))
        assert plain(ours.search(prefix, filter=wanted, limit=2, offset=1)) == found[1:3]
        assert sorted(plain(ours.search(prefix, query="a word", filter=wanted))) == sorted(found)
        times = [item.updated_at for item in ours.search(prefix)]
        assert times == sorted(times, reverse=True)
    standing = InMemoryStore()  # theirs goes on listing a namespace that is empty
    standing.batch([PutOp(item.namespace, item.key, {}) for item in theirs.search(())])
    for _ in range(3):
        options = {"prefix": data.draw(PATHS), "suffix": data.draw(PATHS)}
        options |= {"max_depth": data.draw(st.sampled_from([None, 1]))}
        assert ours.list_namespaces(**options) == standing.list_namespaces(**options)


@pytest.mark.parametrize(
    "beside",
    [
        {"ok": "true", "step": "Success", "state": "task completed successfully"},
        {"called": "save_happy_memory", "link": "https://example.org/happy"},
        {"image": {"url": "data:image/png;base64," + "iVBORw0KGgo" * 20}},
    ],
)
def test_what_is_no_prose_is_not_read_under_any_key(store, beside):
    store.put(ANA, "1", {"text": "Done", "city": "Porto"} | beside)
    assert [memory.text for memory in Kernle(store.stack_id(ANA)).memories()] == ["Done\nPorto"]
