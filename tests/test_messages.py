"""`add_messages` stores each message once, however an agent sends them."""

import random
import uuid

import pytest

from kernle_nlp import InvalidInput
from kernle_nlp.memory import messages

SYSTEM = {"role": "system", "content": "Be kind."}


@pytest.fixture(autouse=True)
def without_detection(monkeypatch):
    monkeypatch.setattr(messages, "with_emotions", lambda stack, notes, known: notes)


def talk_of(*texts):
    return [{"role": ["user", "assistant"][n % 2], "content": t} for n, t in enumerate(texts)]


def stored(k):
    return [memory.text for memory in k.memories()[::-1]]


def words(talk):
    return [message["content"] for message in talk]


WAYS = {
    "whole": lambda talk: talk,
    "window": lambda talk: talk[-10:],
    "odd window": lambda talk: talk[-5:],
    "exchange": lambda talk: talk[-2:],
    "changing prompt": lambda talk: [{"role": "system", "content": f"Turn {len(talk)}"}, *talk],
    "first and latest": lambda talk: [*talk[:1], *talk[1:][-7:]],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(3))
def test_each_message_is_stored_once_and_a_forgotten_one_stays_out(k, way, seed):
    rng = random.Random(seed)
    talk = talk_of(*(rng.choice(["Yes", "ok", f"Thing {n}"]) if n % 2 == 0 else f"I hear you, {n}."
                     for n in range(30)))  # fmt: skip
    for end in range(2, 31, 2):
        ids = k.add_messages(sent := WAYS[way](talk[:end]))
        if end == 12:
            k.forget(ids.pop())
        if rng.random() < 0.3 or end == 12:
            assert k.add_messages(sent) == ids
    assert stored(k) == words(talk[:11] + talk[12:])


@pytest.mark.parametrize("replies", [[], ["Try tea."]])
def test_the_same_words_on_three_nights_are_three_messages(k, clock, replies):
    for _ in range(3):
        exchange = [SYSTEM, *talk_of("I can't sleep.", *replies)]
        assert k.add_messages(exchange) == k.add_messages(exchange)
        clock.advance(days=1)
    assert stored(k).count("I can't sleep.") == 3


def test_a_history_that_changed_adds_only_what_is_new(k, clock):
    said = [f"Message {number}" for number in range(8)]
    k.add_messages(talk_of(*said[:6]))
    clock.advance(days=1)
    k.add_messages(talk_of(*said[:5], "Another reply"))
    k.add_messages(talk_of(*said[:5], "Another reply", *said[6:]))
    k.add_messages(talk_of(*said[:4]))  # a retry that comes late
    summary = {"role": "assistant", "content": "So far: little."}
    k.add_messages([summary, *talk_of(said[4], "Another reply", *said[6:], "Bye")])
    assert stored(k) == [*said[:6], "Another reply", *said[6:], "So far: little.", "Bye"]


def test_a_retry_does_not_restore_a_forgotten_source(k, clock):
    talk = talk_of("My PIN is 4711.", "Noted.", "Thanks", "Welcome")
    k.add_messages(talk, source="app")
    k.forget_all(where={"source": "app"})
    clock.advance(days=3)
    assert k.add_messages(talk, source="app") == k.add_messages(talk[:2], source="app") == []


def test_langchains_messages_are_known_by_their_ids(k):
    chain = pytest.importorskip("langchain_core.messages")
    talk = [
        chain.SystemMessage("Be kind."),
        chain.HumanMessage("Yes", id="1"),
        chain.AIMessage("", tool_calls=[{"name": "clock", "args": {}, "id": "c"}]),
        chain.ToolMessage("Noon", tool_call_id="c"),
        chain.AIMessage([{"type": "text", "text": "It is noon."}], id="2"),
        chain.HumanMessage("Yes", id="3"),
    ]
    ids = k.add_messages(talk)
    assert k.add_messages(talk[1:2]) == ids[:1]
    k.add_messages([chain.HumanMessage("Yes", id="4")])
    assert [(m.speaker, m.text) for m in k.memories()[::-1]] == [
        ("user", "Yes"), ("assistant", "It is noon."), ("user", "Yes"), ("user", "Yes"),
    ]  # fmt: skip


def test_messages_are_stored_once(k):
    talk = [
        {"role": "user", "content": "Yes"},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "assistant", "content": [{"type": "text", "text": "Are you sure?"}]},
        {"role": "user", "content": "Yes"},
    ]
    first = k.add_messages(talk[:3], conversation="a")
    ids = k.add_messages(talk, conversation="a")
    assert ids[:2] == first
    assert [(m.speaker, m.text) for m in k.memories(where={"conversation": "a"})] == [
        ("user", "Yes"),
        ("assistant", "Are you sure?"),
        ("user", "Yes"),
    ]
    assert not set(k.add_messages(talk, conversation="b")) & set(ids)
    k.forget(ids[0]), k.edit(ids[1], text="Really?")
    assert k.add_messages(talk, conversation="a") == ids[1:]
    assert len(k.memories()) == 5


def test_messages_with_ids_may_come_in_any_window(k):
    talk = [{"role": "user", "content": "Yes", "id": number} for number in range(3)]
    assert k.add_messages(talk[:2])[1] == k.add_messages(talk[1:])[0]
    assert len(k.memories()) == 3


def test_an_id_that_is_used_again_loses_no_message(k):
    talk = [{"role": "user", "content": text, "id": 1} for text in ("Tea", "Coffee")]
    ids = k.add_messages(talk[:1]) + k.add_messages(talk[1:])
    assert [k.get(id).text for id in ids] == ["Tea", "Coffee"]
    assert k.add_messages(talk) == ids


@pytest.mark.parametrize(
    "time",
    [{"at": "2025-03-09T13:00+01:00"}, {"created_at": 1741521600}, {"timestamp": 1741521600000}],
)
def test_a_message_keeps_its_time(k, time):
    [id] = k.add_messages([{"role": "user", "content": "Hello", **time}])
    assert k.get(id).at.timestamp() == 1741521600
    with pytest.raises(InvalidInput, match="message 1 is no clear time"):
        k.add_messages([{"role": "user", "content": "Hello", "at": "03/04/2025"}])


def test_one_bad_message_stores_nothing(k):
    with pytest.raises(InvalidInput, match="message 2"):
        k.add_messages([{"role": "user", "content": "Fine"}, {"content": "Who?"}])
    assert not k.path.exists()


@pytest.mark.parametrize("window", [3, 4, 100])
def test_a_history_that_langchain_builds_anew_is_stored_once(k, window):
    """Each new object gets a new id."""
    langchain = pytest.importorskip("langchain_core.messages")
    said = ["Hello", "How are you?", "yes", "My PIN is 4711", "yes", "Noted."]

    def built(texts):
        kinds = langchain.HumanMessage, langchain.AIMessage
        return [kinds[n % 2](text, id=f"lc_{uuid.uuid4()}") for n, text in enumerate(texts)]

    for length in range(1, len(said) + 1):
        ids = k.add_messages(built(said[:length])[-window:])
        if length == 4:
            k.forget(ids[-1])
    assert [memory.text for memory in k.memories()[::-1]] == [*said[:3], *said[4:]]
    for _ in range(2):
        k.add_messages(built(["I can't sleep.", "Try tea."]))
    assert len(k.memories()) == 9


@pytest.mark.parametrize("roles", [("User", "Assistant"), ("human", "ai"), ("Mira", "assistant")])
def test_an_exchange_is_one_whatever_its_speakers_are_called(k, clock, roles):
    exchange = [{"role": role, "content": "Good night.", "id": ""} for role in roles]
    for _ in range(2):
        assert k.add_messages(exchange) == k.add_messages(exchange)
        clock.advance(days=1)
    assert len(stored(k)) == 4
