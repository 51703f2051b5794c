import math
import re
import shlex
import subprocess
import sys
from datetime import date

import pytest
from conftest import error_of, felt, kernle, run

from kernle_nlp import Kernle, KernleWarning, detect
from kernle_nlp.psyche.outcomes import outcome_type


def test_emotion_is_detected_completed_or_left_unknown(k):
    text = "I am furious about the delay."
    detected = detect(text)
    whole = k.get(k.note(text)).emotion
    assert (whole.valence, whole.tags, whole.given) == (detected.valence, detected.tags, [])
    part = k.get(k.note(text, valence=0)).emotion
    assert (part.valence, part.arousal, part.given) == (0, detected.arousal, ["valence"])
    assert k.get(k.note(text, auto_detect=False)).emotion.valence is None
    assert k.get(k.episode("Book the hall", "It was awful")).emotion.valence < -0.3


def test_a_key_makes_a_retry_harmless(k):
    assert k.note("Once", key="a", **felt()) == k.note("Once", key="a", **felt())
    assert len(k.search_by_emotion()) == 1


def test_days_are_the_writers_own(k):
    late = k.note("Late", at="2026-02-27T23:30-08:00", **felt(0.4))
    k.note("Early", at="2026-02-28T00:30+09:00", **felt(-0.2))
    assert k.get(late).at.isoformat() == "2026-02-27T23:30:00-08:00"
    days = k.get_emotional_summary()["emotional_trajectory"]
    assert [(day["date"], day["valence"]) for day in days] == [
        ("2026-02-27", 0.4),
        ("2026-02-28", -0.2),
    ]
    assert k.get(k.note("Old", at=date(1666, 9, 12), **felt())).at.date() == date(1666, 9, 12)


def test_searches_and_summaries_read_every_record(k, clock):
    rare = k.episode("Rare", "done", **felt(-1, 0.9, "Awe"))
    for number in range(199):
        clock.advance(seconds=1)
        k.note(f"Common {number}", **felt(0.2, 0.3, "calm"))
    assert [hit["id"] for hit in k.search_by_emotion(tags=["awe"], limit=1)] == [rare]
    summary = k.get_emotional_summary()
    assert (summary["episode_count"], summary["average_valence"]) == (200, 0.194)
    assert k.get_mood_relevant_memories(-0.5, 0.9, limit=1)[0]["id"] == rare


def test_a_bound_of_zero_counts():
    kernle("note", "Up", "-v", 0.5, "-a", 0.5, "-e", "joy")
    kernle("note", "Down", "-v", -0.5, "-a", 0, "-e", "sadness")
    for bound, wanted in [
        ("--valence-min", "Up"),
        ("--valence-max", "Down"),
        ("--arousal-max", "Down"),
    ]:
        assert [hit["objective"] for hit in kernle("emotion", "search", bound, 0, "--json")] == [
            wanted
        ]


def test_tagging_keeps_what_is_not_given(k):
    id = k.note("What a lovely morning.")
    before = k.get(id).emotion
    kernle("emotion", "tag", id[:8], "--valence", -0.25)
    after = k.get(id).emotion
    assert (after.valence, after.arousal, after.model) == (-0.25, before.arousal, before.model)


@pytest.mark.parametrize(
    "write",
    [
        lambda k: k.note("x", valence=5),
        lambda k: k.episode_with_emotion("x", "y", arousal=math.nan),
        lambda k: k.add_emotional_association("abc", math.nan, 0.5),
        lambda k: k.note(" \n"),
        lambda k: k.note("x" * 1_000_001),
        lambda k: k.note("half \ud83d"),
        lambda k: k.note("x", type="poem"),
        lambda k: k.note("x", at="03/04/2025"),
        lambda k: k.episode("x", ""),
        lambda k: k.drive("hunger"),
        lambda k: k.drive("growth", 1.5),
        lambda k: k.beliefs_batch([{"statement": "a"}, {"statement": "b", "confidence": -1}]),
        lambda k: k.narrative_save("x", "epic"),
    ],
)
def test_bad_values_are_refused_before_anything_is_written(k, write):
    with pytest.raises(ValueError, match="; "):
        write(k)
    assert not k.path.exists()


@pytest.mark.parametrize("name", ["../x", "a\\b", "..", " ", "x" * 101, "a\x00"])
def test_bad_stack_names(name):
    with pytest.raises(ValueError, match="can't name a stack"):
        Kernle(name)


def test_different_names_never_share_a_file(monkeypatch):
    names = ["myproject", "my project", "my_project", "MyProject", "é" * 100, "è" * 100]
    assert len({Kernle(name).path.name.lower() for name in names}) == len(names)
    assert Kernle().path.name == "default.db"
    monkeypatch.setenv("KERNLE_STACK_ID", "other")
    assert Kernle().stack_id == "other"


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ("success", "success"),
        ("Finished, with no errors", "success"),
        ("Unsuccessful", "failure"),
        ("It isn't done", "failure"),
        ("Never quite finished", "failure"),
        ("The upload failed", "failure"),
        ("Abandoned in terror", "partial"),
        ("No errors so far", "partial"),
    ],
)
def test_outcome_types(outcome, kind):
    assert outcome_type(outcome) == kind


def test_drives(k):
    id = k.drive("curiosity", 0.5)
    kernle("drive", "set", "curiosity", 0.9, "--focus", "maps")
    kernle("drive", "set", "growth", 0.25)
    kernle("drive", "satisfy", "growth")
    assert kernle("drive", "list") == "Drives:\n  curiosity: 90% → maps\n  growth: 10%\n"
    assert k.load_drives()[0]["id"] == id
    assert k.load_drives()[0]["last_satisfied_at"] is None
    assert not k.satisfy_drive("existence")


def test_captures_are_processed_once(k):
    assert kernle("raw", "list", "--json") == []
    first = kernle("raw", "capture", "Ring the plumber", "-q").strip()
    second = kernle("raw", "-q", "Dreadful meeting", "-t", "work, ops").strip()
    assert k.get_raw(second)["blob"] == "Dreadful meeting\n\n[Tags: work, ops]"
    kernle("raw", "process", first, "--type", "episode")
    assert "already processed" in error_of("raw", "promote", f"{second},{first}", "-t", "note")
    assert [raw["id"][:8] for raw in kernle("raw", "list", "-u", "--json")] == [second]
    episode = k.get(k.get_raw(first)["processed_into"][0].removeprefix("episode:"))
    assert (episode.text, episode.outcome, episode.tags) == (
        "Ring the plumber",
        "completed",
        ["raw"],
    )


def test_a_promoted_capture_is_felt_whole_and_takes_every_field(k):
    text = (
        "The party began wonderfully, with lovely food, good friends and plenty of happy laughter"
    )
    text += " all round. Then my father collapsed and died. I am devastated, and can't stop crying."
    episode = k.get(k.process_raw(k.raw(text), "episode"))
    assert episode.text == text[:100]
    assert episode.emotion.valence == detect(text).valence < detect(text[:100]).valence - 0.3
    assert "sadness" in episode.emotion.tags
    for kind in ("episode", "note"):
        fields = {"valence": 0.25, "speaker": "Ana", "metadata": {"a": 1}, "at": "2020-01-01"}
        made = k.get(k.process_raw(k.raw(text), kind, **fields))
        assert (made.emotion.valence, made.emotion.given) == (0.25, ["valence"])
        assert (made.speaker, made.metadata, made.at.year) == ("Ana", {"a": 1}, 2020)
    with pytest.warns(KernleWarning, match="valance is no field"):
        k.process_raw(k.raw("x"), "note", valance=1, auto_detect=False)


def test_a_promoted_capture_keeps_its_source_and_takes_no_used_key(k):
    k.note("Earlier", key="a", **felt())
    capture = k.raw("Ring the plumber", source="phone")
    with pytest.raises(ValueError, match="the key 'a' is already used"):
        k.process_raw(capture, "note", key="a")
    assert k.get(k.process_raw(capture, "note")).source == "phone"


def test_a_batch_of_beliefs_takes_what_one_belief_does(k):
    [id] = k.beliefs_batch([{"statement": "Be kind", "foundational": True, "source": "Gran"}])
    assert (k.get(id).text, k.get(id).source) == ("Be kind", "Gran")


def test_beliefs(k):
    kernle("belief", "add", "Trains are late", "-c", 0.3)
    [old] = k.load_beliefs()
    kernle("belief", "supersede", old["id"], "Trains are mostly on time", "-r", "I counted")
    [new] = kernle("belief", "list", "--json")
    assert new["supersedes"] == old["id"]
    assert kernle("belief", "list", "--all", "--json")[1]["superseded_by"] == new["id"]


def test_epochs_and_checkpoints(k):
    first = kernle("epoch", "create", "One", "--json")["epoch_id"]
    kernle("epoch", "create", "Two")
    assert k.get_epoch(first[:8]).ended_at
    assert kernle("epoch", "current", "--json")["epoch_number"] == 2
    assert [kernle("epoch", "close", "--json")["closed"] for _ in range(2)] == [True, False]
    assert kernle("checkpoint", "load", "--json") is None
    kernle(
        "checkpoint", "save", "Tiling", "-p", "grout", "-c", "Bath", "-b", "No glue", "-n", "Shop"
    )
    assert k.load_checkpoint()["context"] == "Bath | Next: Shop | Blocker: No glue"
    assert k.search_by_emotion() == []
    assert [k.clear_checkpoint(), k.clear_checkpoint()] == [True, False]


def test_the_summarys_layout():
    kernle("note", "Fine", "-v", 0.4, "-a", 0.4, "-e", "satisfaction")
    assert kernle("emotion", "summary") == (
        "Emotional Summary (past 7 days)\n"
        "  Avg Valence:  [██████████████░░░░░░] +0.40 (positive)\n"
        "  Avg Arousal:  [████████░░░░░░░░░░░░] 0.40 (moderate)\n\n"
        "  Dominant Emotions:\n    • satisfaction\n\n"
        f"  Trajectory:\n    {date.today()}: 😊 v=+0.40 a=0.40\n"
    )


def test_text_is_printed_as_typed_without_control_codes(k):
    k.note("[bold]'); drop table memories; \x1b]0;title\x07 \x9b2J", **felt(0, 0, "\x1b[31m"))
    for flags in ([], ["--json"]):
        printed = kernle("emotion", "search", *["-j"] * len(flags))
        assert "[bold]'); drop table memories;" in printed
        assert not re.search("[\x1b\x07\x9b]", printed)


def test_flags_for_features_that_we_lack_warn(k):
    assert (
        run("checkpoint", "save", "x", "--sync").stderr
        == "Warning: sync has no effect in kernle-nlp\n"
    )
    assert run("checkpoint", "save", "x", "--no-sync").stderr == ""
    with pytest.warns(KernleWarning, match="not checked"):
        k.note("x", derived_from=["raw:1"], **felt())


def test_what_detects_nothing_loads_no_model():
    program = """
import sys
from kernle import Kernle
k = Kernle()
k.note("x", valence=0, arousal=0, emotional_tags=[])
k.get_emotional_summary(), k.search_by_emotion(), k.anxiety(), k.load()
assert "onnxruntime" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_stack_that_needs_no_migration_opens_without_pandas():
    Kernle().note("The garden is in bloom.")
    program = """
import sys
from kernle import Kernle
assert Kernle().recall("garden") and "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_specs_commands_and_python_run_as_printed(shared):
    pages = [
        (shared / "spec" / name).read_text() for name in ("psychology.txt", "self-narrative.md")
    ]
    commands = re.findall(r"^kernle (.*)", "\n".join(pages).replace("\\\n", " "), re.M)
    programs = [
        pages[0].split("Python API")[1],
        *re.findall(r"```python.*?\n(.*?)```", pages[1], re.S),
    ]
    with pytest.warns(KernleWarning, match="stored as typed"):
        printed = [kernle(*shlex.split(command)) for command in commands]
        for program in programs:
            exec(program, {})
    assert len(printed) > 12
    assert all(printed)
    assert Kernle("my-stack").narrative_get_active().key_themes == ["research", "depth", "autonomy"]
