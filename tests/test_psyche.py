import random
import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from conftest import felt, kernle

from kernle_nlp import FIVE_DIM_WEIGHTS, Kernle, KernleWarning, priority
from kernle_nlp.psyche import anxiety


def scores(k, **options):
    return {name: d["score"] for name, d in k.get_anxiety_report(**options)["dimensions"].items()}


def test_a_save_supersedes_its_own_type(k):
    first = k.narrative_save("First", key_themes=["a"])
    other = k.narrative_save("Other", "aspirational")
    second = k.narrative_save("I am delighted with my work.")
    found = [(n.id, n.is_active, n.supersedes) for n in k.narrative_list(active_only=False)]
    assert found == [(second, True, first), (other, True, None), (first, False, None)]
    assert k.narrative_get_active().emotion.valence > 0.4


def test_forgetting_a_narrative_mends_the_chain(k):
    first, second, third = (k.narrative_save(text) for text in "abc")
    k.forget(second)
    assert k.narrative_get_active().supersedes == first
    k.forget(third)
    assert k.narrative_get_active().id == first


def test_an_epoch_id_may_be_a_prefix_or_unknown(k):
    epoch = k.epoch_create("One")
    k.narrative_save("x", epoch_id=epoch[:8])
    assert k.narrative_get_active().epoch_id == epoch
    with pytest.warns(KernleWarning):
        k.narrative_save("x", epoch_id="zzz")
    assert k.narrative_get_active().epoch_id == "zzz"


def test_the_narrative_layouts(k):
    id = k.narrative_save(
        "I mend [things].", key_themes=["care", "craft"], unresolved_tensions=["x vs y"]
    )
    rule = "=" * 60
    assert kernle("narrative", "show") == (
        f"Self-Narrative [identity]\n{rule}\n  ID: {id[:9]}...\n  Themes: care, craft\n"
        "  Tensions: x vs y\n  Created: 2026-03-01\n\nI mend [things].\n"
    )
    assert kernle("narrative", "history") == (
        f"Self-Narrative History\n{rule}\n\n  [identity] (ACTIVE)\n      ID: {id[:8]}...\n"
        "      I mend [things].\n      Themes: care, craft\n      Created: 2026-03-01\n"
    )


def test_themes_tensions_and_tone(k, clock):
    k.epoch_create("Early")
    k.narrative_save(
        "I am miserable.", key_themes=["Care", "speed"], unresolved_tensions=["a", "b"]
    )
    clock.advance(days=10)
    k.epoch_create("Late")
    k.narrative_save("I am happy.", key_themes=["care", "rest"], unresolved_tensions=["b"])
    clock.advance(days=5)
    found = k.narrative_themes()
    assert [(t.name, t.status, t.days) for t in found.themes + found.tensions] == [
        ("care", "persistent", 15),
        ("speed", "gone", 10),
        ("rest", "new", 5),
        ("a", "resolved", 10),
        ("b", "open", 15),
    ]
    assert found.versions[1].valence_change > 1
    assert [(e.epoch, e.valence > 0) for e in found.epochs] == [
        ("1. Early", False),
        ("2. Late", True),
    ]
    assert "persistent care" in kernle("narrative", "themes")


def test_an_empty_stack_has_nothing_to_be_anxious_about(k):
    assert set(scores(k).values()) == {0}
    assert k.anxiety() == 0
    assert k.get_recommended_actions(0) == []


@pytest.mark.parametrize("name", anxiety.CURVES)
def test_every_curve_rises_from_zero(name):
    rng, end = random.Random(name), anxiety.CURVES[name][-1][0]
    values = [anxiety.curve(name, x) for x in sorted(rng.uniform(0, end) for _ in range(300))]
    assert values == sorted(set(values))
    assert anxiety.curve(name, 0) == 0
    assert values[-1] <= anxiety.curve(name, 1e9) <= 100


def test_captures_only_weigh_more_as_they_gather_and_age():
    def score(fresh, old):
        return anxiety.raw_aging(anxiety.Backlog(1, fresh), anxiety.Backlog(1, old)).score

    rng = random.Random(0)
    for _ in range(2000):
        fresh, old, one = rng.uniform(0, 12), rng.uniform(0, 16), rng.uniform(0.3, 2)
        assert score(fresh, old) <= score(fresh + one, old) <= score(fresh, old + one)


def test_never_saving_is_no_better_than_saving_late():
    for minutes in range(200):
        never, late = (anxiety.unsaved_work(minutes, saved, True) for saved in (False, True))
        assert never.score >= late.score


@pytest.mark.parametrize(
    ("score", "name"),
    [(30, "Calm"), (31, "Aware"), (50, "Aware"), (70, "Elevated"), (85, "High"), (86, "Critical")],
)
def test_levels(score, name):
    assert anxiety.level_of(score).name == name


def test_charge_counts_up_to_double_and_every_record_counts(k):
    k.episode("Calm", "done", **felt(0, 0.9))
    k.episode("Charged", "done", **felt(-1, 1, "fear"))
    for _ in range(150):
        k.episode("Reflected", "done", ["a lesson"], **felt())
    report = k.get_anxiety_report()
    assert report["dimensions"]["consolidation_debt"]["raw_value"] == 3
    assert report["expressed_anxiety"] == {"memories": 152, "anxious": 1, "share": 0.007}


def neglect(episodes, captures, beliefs):
    with Kernle(clock=lambda: datetime.now(UTC) - timedelta(days=800)) as past:
        past.epoch_create("Long ago")
        past.checkpoint("The roof", ["tiles"], "Half done")
        past.narrative_save(
            "I build.", key_themes=["it's craft"], unresolved_tensions=list("abcde")
        )
        for _ in range(episodes):
            past.episode("Try", "done", **felt())
        for _ in range(captures):
            past.raw("Something to sort out later")
        for _ in range(beliefs):
            past.belief("Perhaps", confidence=0.2)


@pytest.mark.parametrize("name", list(anxiety.WEIGHTS)[1:])
def test_each_dimensions_command_lowers_it(name):
    neglect(6, 3, 3)
    before = kernle("anxiety", "--no-save", "--json")["dimensions"][name]
    kernle(*shlex.split(before["command"])[1:])
    assert kernle("anxiety", "--no-save", "--json")["dimensions"][name]["score"] < before["score"]


def test_critical_makes_the_emergency_save():
    neglect(30, 20, 10)
    k = Kernle()
    assert k.anxiety() > 85
    assert "Emergency save made" not in kernle("anxiety", "--no-save")
    assert k.load_checkpoint()["current_task"] == "The roof"
    assert "Emergency save made" in kernle("anxiety")
    saved = k.load_checkpoint()
    assert (saved["current_task"], saved["pending"]) == ("EMERGENCY_SAVE", ["tiles"])
    assert saved["context"] == "Task: The roof | Half done"
    assert k.anxiety() < 60


def test_auto_saves_a_checkpoint(k):
    k.note("x", **felt())
    assert "Checkpoint saved" in kernle("anxiety", "--auto")
    assert kernle("anxiety", "--brief").startswith("OK")


def test_the_reports_layout_and_the_stack_level(k):
    assert re.fullmatch(
        r"Memory Anxiety Report\n  Overall: 🟢 Calm \(7/100\)\n\n  Context Pressure     🟢  30%\n"
        r"(  [A-Za-z ]{21}🟢   0%\n){6}",
        kernle("anxiety", "--context", 100_000),
    )
    k.episode("x", "y", **felt())
    five = scores(k, stack_level=True)
    assert list(five) == list(FIVE_DIM_WEIGHTS)
    assert k.get_anxiety_report(stack_level=True)["overall_score"] == int((7 * 15 + 100 * 10) / 55)


def test_identity_coherence_follows_the_narrative(k, clock):
    k.narrative_save("I garden.", key_themes=["gardening"])
    assert scores(k)["identity_coherence"] == 0
    for _ in range(5):
        k.note("Filed the tax forms", **felt())
    drifted = scores(k)["identity_coherence"]
    k.note("Weeded the garden", **felt())
    assert drifted > scores(k)["identity_coherence"] == 0
    clock.advance(days=365)
    assert scores(k)["identity_coherence"] == drifted + 25


def test_priority():
    assert priority("episode", None, -0.8, 0.5, 90) == pytest.approx(0.22 + 0.245 + 0.02)
    assert priority("belief", 0.6) == pytest.approx(0.385 + 0.21)
