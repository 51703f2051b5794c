"""To forget somebody like "my ex" is to forget what names them, and nobody else."""

import pytest
from conftest import ROOT, felt

from kernle_nlp import KernleWarning
from kernle_nlp.memory import roles

CASES = (
    (ROOT / "tests/fixtures/forgetting-people.txt").read_text(encoding="utf-8").split("\n\n")[1:]
)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_name_is_followed_only_where_it_is_plain_whose_it_is(case):
    head, *lines = case.splitlines()
    topic, _, maybe = head.removeprefix("everything about ").partition("; maybe ")
    texts = [line[2:] for line in lines]
    role = roles.role_in(topic, [])
    name = role and role.names(texts, texts)[1]
    named = {line for line in lines if name and roles.mentions(line[2:], name)}
    wanted = {line for line in lines if line[0] == "+"}
    assert named == (wanted if len(wanted) > 1 and not maybe else set())


def test_the_name_may_have_been_told_outside_the_selection(k):
    dinner = k.note("Jonas cooked.", at="2025-01-01", **felt())
    k.note("Coffee with Anna.", at="2025-01-02", **felt())
    parting = k.note("Told Anna that Jonas and I broke up.", at="2025-03-01", **felt())
    assert k.forget_all(about="my ex", until="2025-02-01", dry_run=True) == [dinner]
    assert k.forget_all(about="Forget about my ex") == [parting, dinner]
    assert [memory.text for memory in k.memories()] == ["Coffee with Anna."]


@pytest.mark.parametrize(
    "told",
    [
        {"Talked to Jonas about my ex.": None},
        {"My ex Jonas rang.": None, "My ex Peter too.": None},
        {"My ex Jonas rang.": "Ana", "Oh no.": "Ben"},
    ],
)
def test_in_doubt_the_name_is_suggested_and_its_memories_stay(k, told):
    kept = k.note("Jonas cooked.", **felt())
    for text, speaker in told.items():
        k.note(text, speaker=speaker, **felt())
    with pytest.warns(KernleWarning, match="other memories name Jonas"):
        assert k.forget_all(about="my ex")
    assert k.get(kept)
