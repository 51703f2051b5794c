"""Listing, editing and forgetting, conversations, and the stacks themselves."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import felt, kernle

from kernle_nlp import InvalidInput, Kernle, KernleWarning, NotFound, delete_stack, detect
from kernle_nlp.cli.root import kernle as command_tree


def stderr_of(*arguments):
    return CliRunner().invoke(command_tree, arguments, catch_exceptions=False).stderr


def test_list_show_and_edit():
    given = "--speaker Ana --label home --meta team=north --meta floor=2 --at 2025-03-09".split()
    id = kernle("note", "A lovely walk.", *given, "-a", 0.1, "--json")["id"]
    kernle("belief", "add", "Walks help")
    [line] = kernle("list", "--where", "team=north", "--label", "HOME").splitlines()
    assert line.startswith(f"{id[:8]}  2025-03-09  note")
    assert line.endswith("Ana: A lovely walk.")
    assert "  team: north\n" in kernle("show", id[:6])
    changes = "--text", "An awful walk.", "--meta", "floor=", "--label", ""
    edited = kernle("edit", id[:8], *changes, "--json")
    assert edited == kernle("show", id, "--json") == kernle("list", "--json")[1]
    assert (edited["metadata"], edited["tags"], edited["speaker"]) == ({"team": "north"}, [], "Ana")
    emotion = edited["emotion"]
    assert (emotion["valence"], emotion["arousal"]) == (detect("An awful walk.").valence, 0.1)
    assert kernle("list", "--by", "team", "--json") == [
        {"value": None, "count": 1},
        {"value": "north", "count": 1},
    ]


def test_an_edit_changes_only_what_it_should(k):
    episode = k.episode("Move the piano", "It worked", auto_detect=False)
    edited = k.edit(episode, outcome="It failed", lessons=["Measure the door"])
    assert (edited.subtype, edited.emotion.valence) == ("failure", None)
    note = k.note("Plain", **felt())
    for changes in ({}, {"text": " "}, {"outcome": "x"}, {"metadata": {"speaker": "x"}}):
        with pytest.raises(InvalidInput):
            k.edit(note, **changes)
    assert k.get(note).text == "Plain"


def test_a_selection_is_forgotten_only_on_confirmation(k):
    ids = [k.note(f"Note {n}", tags=["old"] * (n < 12), **felt()) for n in range(13)]
    preview = kernle("forget", "--label", "old")
    assert preview.startswith(f"This would erase 12 memories:\n  {ids[11][:8]}")
    assert len(k.memories()) == 13
    assert kernle("forget", "--label", "old", "--yes", "--json")["ids"] == ids[11::-1]
    assert [memory.id for memory in k.memories()] == ids[12:]
    for nothing in ({}, {"where": {}}, {"since": None}, {"kinds": ["note"], "labels": []}):
        with pytest.raises(InvalidInput, match="nothing is forgotten"):
            k.forget_all(**nothing)
    for unset in (None, "", " ", ["Ana", None]):
        with pytest.raises(InvalidInput, match="'speaker' has no value"):
            k.forget_all(where={"speaker": unset})
    assert "either an ID or a selection" in stderr_of("forget", "--yes")


def test_forgetting_narratives_leaves_a_chain(k, clock):
    ids = [clock.advance(days=1) or k.narrative_save(story) for story in "abcd"]
    k.forget_all(since=k.get(ids[2]).at)
    assert [(n.content, n.is_active) for n in k.narrative_list(active_only=False)] == [
        ("b", True),
        ("a", False),
    ]


def test_hints_for_what_people_type(k):
    k.note("Shipped", tags=["proj-a", "joy"], **felt())
    with pytest.warns(KernleWarning, match="'proj-a' is one of your labels.*`labels=`"):
        assert k.recall(tags=["proj-a"]) == []
    assert "`kernle list`" in stderr_of("note", "list", "--no-auto-emotion")
    assert k.memories(limit=1)[0].text == "list"


def test_stacks_are_listed_and_deleted():
    for name in ("diary", "Ana & Ben"):
        Kernle(name).note("Hello", **felt())
    listed = kernle("stacks", "--json")
    assert [(each["name"], each["count"]) for each in listed] == [("Ana & Ben", 1), ("diary", 1)]
    assert "Nothing was deleted" in kernle("stacks", "delete", "Ana & Ben")
    assert Path(listed[0]["path"]).exists()
    kernle("stacks", "delete", "Ana & Ben", "--yes")
    assert kernle("stacks").startswith("diary")
    with pytest.raises(NotFound, match="nearest name is 'diary'"):
        delete_stack("dairy")


def test_a_stack_that_does_not_exist_is_named_and_not_made():
    Kernle("diary").note("Hello", **felt())
    warning = "Warning: the stack 'dairy' does not exist; the nearest name is 'diary'\n"
    for command in ("list", "emotion summary", "anxiety", "export", "checkpoint clear"):
        assert stderr_of("-s", "dairy", *command.split()) == warning
    for command in ("forget abcdef12", "edit abc --text x", "reflect abc -l x"):
        with pytest.raises(NotFound) as raised:
            kernle("-s", "dairy", *command.split())
        assert "nearest name is 'diary'" in raised.value.hint
    assert not Kernle("dairy").path.exists()
    assert stderr_of("-s", "dairy", "drive", "set", "growth", "1") == ""
