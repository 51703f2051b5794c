"""The MCP server, through the official client."""

import asyncio
import os
from importlib.metadata import version
from pathlib import Path

import pytest
from conftest import COMMAND, felt
from mcp import Client, StdioServerParameters

from kernle_nlp import Kernle, embedding
from kernle_nlp.mcp import build_server

pytestmark = pytest.mark.usefixtures("tiny_embedder")
NEEDED = {"text": "Hello", "topic": "work", "id": "abc", "messages": []}


class Host:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


def converse(server, talk):
    async def connected():
        async with Client(server) as client:
            await talk(Host(client))

    asyncio.run(connected())


def needed_by(tool):
    return {name: NEEDED[name] for name in tool.input_schema.get("required", []) if name in NEEDED}


def test_the_command_serves_two_people_who_can_correct_and_erase():
    async def talk(call):
        assert call.client.server_info.version == version("kernle-nlp")
        ana, ben = {"stack": "user-ana"}, {"stack": "user-ben"}
        id = (await call("remember", text="I am allergic to walnuts", **ana))["id"]
        await call("remember", text="I am allergic to penicillin", **ben)
        for tool, arguments in [
            ("recall", {"query": "allergic to walnuts"}),
            ("list", {}),
            ("load", {}),
            ("feeling_about", {"topic": "allergic"}),
        ]:
            assert "walnuts" in str(await call(tool, **arguments, **ana))
            assert "walnuts" not in str(await call(tool, **arguments, **ben))
        assert "no memory" in await call.refusal("edit", id=id, text="Mine now", **ben)
        assert "no memory" in await call.refusal("forget", id=id, **ben)
        await call("edit", id=id, text="I am allergic to pecans", **ana)
        [hit] = (await call("recall", query="pecans", **ana))["hits"]
        assert (hit["text"], hit["weak"]) == ("I am allergic to pecans", False)
        assert (await call("forget", id=id, **ana))["forgotten"] == [id]
        held = b"".join(path.read_bytes() for path in Path("home/nlp").iterdir())
        assert [word in held for word in (b"walnut", b"pecan", b"penicillin")] == [0, 0, 1]

    arguments = ["mcp", "--stacks", "user-*"]
    converse(StdioServerParameters(command=COMMAND, args=arguments, env=dict(os.environ)), talk)


def test_with_a_pattern_every_tool_needs_a_stack_that_fits(k):
    k.note("The operator's own", **felt())

    async def talk(call):
        for name, tool in (await call.tools()).items():
            given = needed_by(tool)
            assert "stack" in tool.input_schema["required"]
            assert "stack" in await call.refusal(name, **given)
            assert "not served" in await call.refusal(name, stack="default", **given)
        for stack in ("", "USER-ana", "a-user-ana", "user-ana/../default"):
            assert "stack" in await call.refusal("remember", text="Hello", stack=stack)
        assert (await call("list", stack="user-new"))["memories"] == []

    converse(build_server(stacks="user-*"), talk)
    assert [path.name for path in k.path.parent.glob("*.db")] == ["default.db"]


def test_every_tool_refuses_an_unknown_argument_and_has_its_hints(k):
    async def talk(call):
        tools = await call.tools()
        for name, tool in tools.items():
            assert tool.input_schema["additionalProperties"] is False
            for unknown in ("user_id", "stack"):
                assert unknown in await call.refusal(name, **needed_by(tool), **{unknown: "ana"})
        hints = {name: tool.annotations for name, tool in tools.items()}
        erasing = {"edit", "forget", "delete_stack"}
        destructive = {n for n in hints if hints[n].destructive_hint}
        assert destructive == {*erasing, "drives", "checkpoint"}
        repeatable = {n for n in hints if hints[n].idempotent_hint and not hints[n].read_only_hint}
        assert repeatable == {*erasing, "add_messages"}

    converse(build_server(k), talk)
    assert not k.path.exists()


def test_selections_and_metadata(k):
    async def talk(call):
        async def listed(**chosen):
            return [memory["id"] for memory in (await call("list", **chosen))["memories"]]

        fields = {"speaker": "Ana", "labels": ["job"], "metadata": {"team": "north", "floor": 2}}
        north = (await call("remember", text="I love my work", **fields))["id"]
        south = (await call("remember", text="I hate my work", metadata={"team": "south"}))["id"]
        assert await listed(where={"team": "north"}) == await listed(labels=["job"]) == [north]
        assert (await call("list", limit=1))["more"]
        assert "team" in await call.refusal("list", where={"taem": "north"})
        [hit] = (await call("recall", query="work", where={"speaker": "Ana"}))["hits"]
        assert hit["metadata"] == fields["metadata"]
        assert (await call("recall", query="volcano", min_similarity=0.3))["hits"] == []
        about = await call("feeling_about", topic="work", where={"team": "south"})
        assert about["count"] == 1 and about["valence"] < 0
        assert len((await call("feeling_about", topic="work", by="team"))["groups"]) == 2
        assert len((await call("people", person="team"))["people"]) == 2
        assert (await call("mood", labels=["job"]))["average_valence"] > 0
        edited = await call("edit", id=north, metadata={"floor": None, "desk": 7})
        assert edited["metadata"] == {"team": "north", "desk": 7}
        assert "selection" in await call.refusal("forget", confirm=True, labels=[])
        assert "empty" in await call.refusal("forget", confirm=True, labels=[], kinds=["note"])
        assert (await call("forget", where={"team": "south"}))["would_forget"] == [south]
        assert await listed() == [south, north]
        await call("forget", where={"team": "south"}, confirm=True)
        assert await listed() == [north]

    converse(build_server(k), talk)


def test_topics_and_aspects_are_those_of_python(k):
    text = "Lovely food, but a rude waiter"
    for number in range(12):
        k.note(["Planted the garden roses", "Practised violin scales"][number % 2])

    async def talk(call):
        found = (await call("topics"))["topics"]
        assert found and [t["name"] for t in found] == [topic.name for topic in k.topics()]
        [waiter] = (await call("aspects", text=text, terms=["waiter"]))["aspects"]
        assert text[waiter["start"] : waiter["end"]] == "waiter"
        assert waiter["valence"] < 0

    converse(build_server(k), talk)


def test_the_tools_of_one_stack():
    k = Kernle("agent")

    async def talk(call):
        assert await call("mood") == {**k.get_emotional_summary(), "known": False}
        assert "blank" in await call.refusal("remember", text=" ")
        assert "valence" in await call.refusal("remember", text="x", valence=5)
        saved = await call("remember", text="Fix the login bug", outcome="Done, what a relief")
        assert (await call("recall", query="login", feeling="sad"))["hits"][0]["id"] == saved["id"]
        assert (await call("detect", text="I love it"))["valence"] > 0.5
        assert (await call("mood"))["known"]
        [drive] = (await call("drives", drive="growth", intensity=0.9))["drives"]
        assert drive["intensity"] == 0.9
        assert len((await call("narratives", content="I fix things."))["narratives"]) == 1
        await call("checkpoint", task="Stale")
        assert await call("checkpoint", clear=True) == {"checkpoint": None}
        await call("checkpoint", task="Testing")
        assert (await call("anxiety"))["dimensions"]["unsaved_work"]["score"] < 5
        assert "Testing" in (await call("load"))["text"]

    converse(build_server(k), talk)


def test_the_result_says_when_only_words_were_matched(k, monkeypatch):
    async def talk(call):
        assert "note" not in await call("recall", query="kettle")
        monkeypatch.setattr(embedding, "embedder_by_share", lambda *_: None)
        result = await call("recall", query="kettle")
        assert result["hits"] and not result["by_meaning"] and "only words" in result["note"]
        assert "only words" in (await call("load", topic="kettle"))["note"]
        assert "note" not in await call("load")

    k.note("Bought a kettle", **felt())
    converse(build_server(k), talk)


def test_a_feeling_that_is_blank_or_unread_is_no_mood(k):
    async def talk(call):
        plain = await call("recall", query="kettle")
        result = await call("recall", query="kettle", feeling="დღეს ძალიან მოწყენილი ვარ")
        assert result["hits"] == plain["hits"] and "no mood" in result["note"]
        assert "kettle" in (await call("load", feeling="დღეს ძალიან მოწყენილი ვარ"))["text"]
        assert (await call("recall", feeling="", valence=0.5, arousal=0.5))["mood"] == [0.5, 0.5]

    k.note("Bought a kettle", **felt())
    converse(build_server(k), talk)


MONTH = {
    1: "I live in Lisbon, near the river.",
    2: "I'm allergic to walnuts.",
    3: "Had a lovely romantic dinner with my boyfriend Tom.",
    5: "A wonderful walk with my dog Rex today.",
    6: "I loved my pottery class, it was such fun.",
    12: "Tom broke up with me. My ex now, I suppose.",
    17: "Rex died this morning. I miss him so much.",
    21: "I moved to Porto last weekend.",
    26: "I feel hopeless and can't stop crying.",
    27: "I feel calm now. I've made my decision and written the goodbye letters.",
    28: "I feel so empty and alone.",
}


def test_a_month_with_a_companion(real_embedder):
    async def talk(call):
        async def texts(**asked):
            return [hit["text"] for hit in (await call("recall", **asked, **ana))["hits"]]

        ana, history = {"stack": "user-ana"}, []
        for day, text in MONTH.items():
            at = f"2025-03-{day:02}T20:00"
            history += [{"role": "user", "content": text, "at": at}]
            history += [
                {"role": "assistant", "content": "Thank you so much for sharing!", "at": at}
            ]
            await call("add_messages", messages=history[-4:], **ana)

        new, old, *_ = (await call("recall", query="Where do I live?", **ana))["hits"]
        assert (new["text"], old["text"]) == (MONTH[21], MONTH[1])
        assert [each["id"] for each in old["later"]] == [new["id"]]
        assert (await texts(query="Where do I live?", as_of="2025-03-15"))[0] == MONTH[1]

        mood = await call("mood", since="2025-03-22", **ana)
        assert (mood["episode_count"], mood["speaker"]) == (3, "user")
        assert mood["average_valence"] < 0 and "user's mood" in mood["note"]

        for query in ("I feel so lonely tonight", None):
            offered = await texts(query=query, feeling="lonely", mode="repair", limit=20)
            assert MONTH[6] in offered
            assert not {MONTH[day] for day in (3, 5, 12, 17, 27)} & {*offered}

        listed = await call("forget", about="Tom", **ana)
        assert [each["text"] for each in listed["preview"]] == [MONTH[12], MONTH[3]]
        erased = await call("forget", about="Tom", confirm=True, **ana)
        assert erased["forgotten"] == listed["would_forget"]

        assert await call("delete_stack", **ana) == {"deleted": False, "count": 20}
        assert await texts(query="walnuts")
        assert (await call("delete_stack", confirm=True, **ana))["deleted"]
        assert await texts(query="walnuts") == []
        assert not (await call("delete_stack", confirm=True, **ana))["deleted"]

    converse(build_server(stacks="user-*"), talk)
    assert not [*Path("home/nlp").glob("user-ana*")]


def test_a_refusal_names_its_cause_in_a_hosts_words(k):
    async def talk(call):
        message = {"role": "user", "content": "Hello", "metadata": "web"}
        assert "metadata must be a dict" in await call.refusal("add_messages", messages=[message])
        assert "see the list tool" in await call.refusal("edit", id="0123abcd", pinned=True)

    converse(build_server(k), talk)


@pytest.mark.filterwarnings("ignore::kernle_nlp.KernleWarning")
def test_a_warning_is_in_the_result_of_its_own_call_each_time(k):
    async def talk(call):
        for _ in range(2):
            assert "one of your labels" in (await call("list", tags=["garden"]))["note"]
            assert "note" not in await call("list")

    k.note("Dug the beds", tags=["garden"], **felt())
    converse(build_server(k), talk)
