"""One memory replaces another, and memories are pinned."""

import sqlite3
from contextlib import closing

import pytest
from conftest import felt, kernle

from kernle_nlp import InvalidInput, Kernle


def current(k):
    return [memory.text for memory in k.memories() if memory.active]


def test_a_used_key_with_a_new_text_replaces_and_a_retry_adds_nothing(k):
    old = k.note("I live in Lisbon.", key="city", pinned=True, **felt())
    new = k.note("I live in Porto.", key="city", **felt())
    assert k.note("I live in Porto.", key="city", **felt()) == new != old
    assert (k.get(new).supersedes, k.get(new).key, k.get(new).pinned) == (old, "city", True)
    assert (k.get(old).text, k.get(old).active) == ("I live in Lisbon.", False)
    assert k.note("I live in Lisbon.", key="city", **felt()) not in (old, new)
    assert current(k) == ["I live in Lisbon."]


def test_recall_finds_what_was_replaced_only_as_of_its_time(k, clock, tiny_embedder):
    old = k.note("I live in Lisbon.", **felt())
    clock.advance(days=10)
    assert [hit.id for hit in k.recall("Where do I live?")] == [old]
    new = k.note("I live in Porto.", replaces=old[:8], **felt())
    assert [hit.id for hit in k.recall("Where do I live?")] == [new]
    assert [hit.id for hit in k.recall("Where do I live?", as_of="2026-03-05")] == [old]


def test_a_key_follows_the_history_and_the_history_does_not_fork(k):
    first = k.note("Ten drops.", key="dose", **felt())
    second = k.episode("Twenty drops", "Better", replaces=first, **felt())
    assert k.episode("Twenty drops", "Better", replaces=first, **felt()) == second
    with pytest.raises(InvalidInput, match=f"already replaced; replace {second[:8]}"):
        k.note("Thirty drops.", replaces=first, **felt())
    third = k.note("Five drops.", key="dose", **felt())
    assert (current(k), k.get(third).supersedes) == (["Five drops."], second)
    with pytest.raises(InvalidInput, match="another memory's"):
        k.note("No drops.", key="dose", replaces=k.note("Other", **felt()), **felt())


def test_forgetting_closes_the_gap_and_makes_nothing_old_current(k):
    first, second, third = (k.note(text, key="dose", **felt()) for text in ("1", "2", "3"))
    k.forget(second)
    assert k.get(third).supersedes == first
    k.forget(third)
    assert (current(k), len(k.memories())) == ([], 1)


def test_the_commands_replace_and_pin_and_an_export_keeps_both(k):
    old = k.note("Lisbon", **felt())
    new = kernle("note", "Porto", "--replaces", old[:8], "--pin", "--no-auto-emotion", "--json")
    assert (new["supersedes"], new["pinned"]) == (old, True)
    assert "(replaced) Lisbon" in kernle("list")
    k.export("all.jsonl"), (copy := Kernle("copy")).import_file("all.jsonl")
    assert copy.memories() == k.memories()
    assert kernle("edit", new["id"], "--unpin", "--json")["pinned"] is False


def test_a_key_outlives_the_memory_that_it_first_named(k):
    first = k.note("Graz", key="city", **felt())
    k.note("Linz", replaces=first, **felt())
    k.forget(first)
    k.note("Wels", key="city", **felt())
    assert current(k) == ["Wels"]


def test_a_history_that_is_written_again_adds_nothing(k):
    told = [("Graz", "2023-01-01"), ("Linz", "2024-01-01"), ("Graz", "2025-01-01")]
    told += [("Wels", "2025-01-01"), ("Graz", "2025-01-01"), ("Steyr", "2025-06-01")]
    ids = [k.note(text, key="city", at=at, **felt()) for text, at in told]
    assert len(set(ids)) == len(told)
    for text, at in told:
        assert k.note(text, key="city", at=at, **felt()) in ids
        assert current(k) == ["Steyr"]


def test_a_made_up_id_replaces_nothing(k):
    with pytest.raises(InvalidInput, match="too short an id to replace by"):
        k.note("Linz", replaces=k.note("Graz", **felt())[0], **felt())


@pytest.mark.parametrize(
    "times",
    [
        ["2025-03-10T01:00+14:00"],
        ["2025-03-09T23:00-11:00"],
        ["2025-06-01", "2025-03-01"],
    ],
)
def test_one_version_stands_at_any_time(k, tiny_embedder, times):
    for number, at in enumerate(["2025-01-01", *times]):
        k.note(f"Version {number}", key="city", at=at, **felt())
    for day in ("2025-02-01", "2025-03-09", "2025-03-10", "2025-07-01"):
        assert len(k.recall(as_of=day)) == 1


def test_the_past_is_found_as_of_a_time_and_when_nothing_else_is_left(k, tiny_embedder):
    graz, linz, wels = (
        k.note(f"I moved to {city}", key="city", at=f"{year}-01-01", **felt())
        for city, year in [("Graz", 2023), ("Linz", 2024), ("Wels", 2025)]
    )

    def asked(**options):
        hit = k.recall("When did I move to Graz?", **options)[0]
        return hit.id, hit.replaced, [each.id for each in hit.later]

    assert asked() == (graz, True, [wels, linz])
    assert asked(as_of="2024-06-01") == (graz, True, [linz])
    k.forget(wels)
    assert asked() == (graz, True, [linz])
    assert k.recall("Where do I live?") == k.recall() == k.recall(mood=(0, 0)) == []


def test_a_history_that_goes_in_a_circle_is_still_read(k, tiny_embedder):
    first, second = (k.note(text, key="city", **felt()) for text in ("In Graz", "In Linz"))
    with closing(sqlite3.connect(k.path)) as db, db:
        db.execute("update memories set active = 0, supersedes = coalesce(supersedes, ?)", [second])
    assert [each.id for each in k.recall("Did I live in Graz?")[0].later] == [second]
    assert k.recall(as_of="2030-01-01") == []
    with pytest.raises(InvalidInput, match="already replaced"):
        k.note("In Wels", replaces=first, **felt())
