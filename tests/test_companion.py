"""What is true now, whose mood it is, what `load` keeps, and what repair leaves out."""

from datetime import date
from unittest.mock import patch

import numpy as np
import pytest
from conftest import felt, kernle

from kernle_nlp import InvalidInput
from kernle_nlp.detection.topic_reader import TopicReader
from kernle_nlp.detection.update_reader import UpdateReader
from kernle_nlp.embedding import english_embedder
from kernle_nlp.memory.recall import facts, latest
from kernle_nlp.memory.recall.question import read_question

pytestmark = pytest.mark.usefixtures("tiny_embedder")


@pytest.fixture
def pairs(monkeypatch):
    """The number of pairs in each call of a network. A text read for an update counts as one."""
    counts, read, statement = [], TopicReader.read, UpdateReader.read

    def counting(self, questions):
        counts.append(sum(len(question.topics) for question in questions))
        return read(self, questions)

    monkeypatch.setattr(TopicReader, "read", counting)
    monkeypatch.setattr(UpdateReader, "read", lambda *given: counts.append(1) or statement(*given))
    return counts


@pytest.mark.parametrize(
    ("tense", "queries"),
    [
        ("present", ["Where do I live?", "whats my dose", "Who feeds the cat?", "current address"]),
        ("present", ["What did I say my dose is?", "What's my first name?", "How old is Ana?"]),
        ("former", ["Where did I live before?", "What is my old number?", "Who came in 2019?"]),
        ("former", ["When did I move?", "Why did I leave Graz?", "was I happy there"]),
        (None, ["the launch", "I feel calm now.", "When was it again?", "what about the garden"]),
    ],
)
def test_the_tense_of_a_query(tense, queries):
    assert {read_question(query, [], date(2026, 3, 1)).tense for query in queries} == {tense}


def test_the_latest_answer_comes_first_and_the_past_stays(real_embedder, k, clock):
    texts = ["I take 50 mg of sertraline.", "The bus was late.", "What dose of sertraline am I on?"]
    for text in [*texts, "The doctor raised my dose to 100 mg.", "I baked bread."]:
        clock.advance(days=1)
        k.note(text, speaker="user", **felt())
    k.note("Noted: your dose of sertraline has changed.", speaker="assistant", **felt())
    hits = k.recall("How much sertraline do I take?", min_similarity=0.2)
    assert "100 mg" in hits[0].text and "50 mg" in hits[1].text
    assert hits[1].later[0].id == hits[0].id and not hits[0].later
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[0].score == pytest.approx(sum(vars(hits[0].parts).values()), abs=0.001)
    assert "50 mg" in k.recall("How much sertraline did I take at first?")[0].text
    assert "Later, 2026-03-05: The doctor" in kernle("recall", "How much sertraline do I take?")


def test_a_mood_that_was_given_still_ranks_a_question_where_nothing_has_changed(k):
    good = k.note("The launch is going well", at="2025-01-01", **felt(0.8, 0.5))
    bad = k.note("The launch is going badly", at="2025-01-01", **felt(-0.8, 0.5))
    with patch.object(latest, "CAUTION", 100):
        for mood, wanted in [((0.8, 0.5), good), ((-0.8, 0.5), bad)]:
            assert k.recall("How is the launch going?", mood)[0].id == wanted


def test_the_saved_view_is_of_the_english_embedder(real_embedder):
    embedder = english_embedder()
    view = facts.view_for(embedder, np.zeros(embedder.width))
    stays, changed = view.changes(embedder.embed_whole(["I drive a Clio.", "I sold the Clio."]))
    assert changed > stays


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("Where does the user live?", "Where do I live?"),
        ("has user got a dog", "have I got a dog"),
        ("What is Ana's job?", "What is my job?"),
        ("Is Ana older than Ben?", "Is Ana older than Ben?"),
        ("What is my username?", "What is my username?"),
    ],
)
def test_a_question_is_read_as_its_subject_would_ask_it(query, subject):
    assert read_question(query, ["Ana", "Ben"], date(2026, 3, 1)).subject == subject


def test_of_several_updates_the_last_holds_and_other_news_does_not_lead(real_embedder, k, clock):
    texts = [
        "I live in Leeds.",
        "I'm allergic to walnuts.",
        "The bus was late.",
        "I moved to York.",
    ]
    for text in [*texts, "We have moved again, to Bath.", "I've finally quit smoking for good."]:
        clock.advance(days=1)
        k.note(text, speaker="user", **felt())
    assert "Bath" in k.recall("Where does the user live?")[0].text
    assert k.recall("What am I allergic to?")[0].text == texts[1]


@pytest.mark.parametrize(
    ("fact", "update", "question"),
    [
        ("My parrot Kiki is nine.", "We buried Kiki in the garden today.", "Do I have a pet?"),
        ("I cycle to the office.", "Someone stole it, so it's the tram now.", "How do I commute?"),
    ],
)
def test_an_update_is_likelier_than_a_mention_or_other_news(fact, update, question):
    read = TopicReader().updates.read
    news, mention = read("I have switched to a cheaper phone plan."), read(f"As I said: {fact}")
    for asked in map(read, (fact, question)):
        assert asked.likeness(read(update)) > asked.likeness(news)
    assert read(update).change > mention.change


@pytest.mark.parametrize("text", ["", "https://example.org", "😀", "word " * 5000])
def test_any_text_can_be_read_for_an_update(text):
    statement = TopicReader().updates.read(text)
    assert statement.likeness(statement) == pytest.approx(1.6, abs=0.001)


def test_an_update_in_another_language_is_left_to_the_topic_network(k, pairs):
    k.note("I live in Hamburg.", at="2025-01-01", **felt())
    k.note("Wir sind gestern von Hamburg nach Wien umgezogen.", at="2025-02-01")
    k.recall("Where do I live? In Hamburg?")
    assert pairs[:2] == [2, 1] and sum(pairs) == 3


def test_only_a_question_about_the_present_reads_pairs(k, pairs):
    for number in range(30):
        k.note(f"The garden has {number} roses", **felt())
    hit = k.recall("garden with 17 roses")[0]
    assert hit.later and all("roses" in each.text for each in hit.later)
    k.recall("How many roses did the garden have?")
    assert pairs == []
    k.recall("Does the garden have 2 roses?")
    assert 6 < sum(pairs) <= 20


def test_a_replaced_memory_answers_only_about_the_past(k):
    old = k.note("I live in Lisbon", at="2025-01-01", **felt())
    new = k.note("Moved to Porto", at="2025-06-01", replaces=old, **felt())
    assert [hit.id for hit in k.recall("Where do I live?")] == [new]
    [then] = k.recall("Where do I live?", as_of="2025-03-01")
    assert (then.id, then.replaced, then.later) == (old, False, [])
    before = k.recall("Where did I live before?")[0]
    assert (before.id, before.replaced, [each.id for each in before.later]) == (old, True, [new])


def test_the_mood_of_a_conversation_is_the_users(k):
    k.note("Glad to help with work", speaker="Assistant", **felt(0.8))
    assert k.get_emotional_summary()["average_valence"] == 0.8  # nobody else's yet
    assert k.recall().mood[0] == 0.8
    k.note("Work is hopeless", speaker="user", **felt(-0.6))
    summary = k.get_emotional_summary()
    assert (summary["average_valence"], summary["speaker"]) == (-0.6, "user")
    assert k.recall().mood[0] == k.trajectory().points[0].valence == -0.6
    assert [hit.speaker for hit in k.recall(mood=(0.8, 0.3))] == ["user"]
    assert k.feeling_about("work").to_dict()["speaker"] == "user"
    named = k.get_emotional_summary(where={"speaker": "assistant"})
    assert (named["average_valence"], named["speaker"]) == (0.8, None)
    assert list(k.trajectories("speaker")) == ["Assistant", "user"]
    for command in (["summary", "--since", "2026-01-01"], ["trajectory"], ["about", "work"]):
        assert "user's mood" in kernle("emotion", *command)
    compared = kernle("emotion", "trajectory", "--by", "speaker")
    assert "Assistant" in compared and "user's mood" not in compared
    k.episode("Book the flight", "Done", speaker="assistant", **felt(0.4))
    assert k.get_emotional_summary(kinds=["episode"])["average_valence"] == 0.4


@pytest.mark.parametrize(
    ("person", "other", "is_assistant"),
    [
        ("Mira", "assistant", True),
        ("customer", "AI", True),
        ("human", "Assistant", True),
        ("Mira", "Ai", False),
        ("Manager", "Developer", False),
    ],
)
def test_an_assistant_is_left_out_whoever_it_talks_with(k, person, other, is_assistant):
    k.note("I am allergic to walnuts", speaker=person, **felt(-0.6))
    k.note("So glad to help", speaker=other, **felt(0.8))
    summary, wanted = k.get_emotional_summary(), -0.6 if is_assistant else 0.1
    assert summary["average_valence"] == k.trajectory().points[0].valence == wanted
    assert k.recall().mood[0] == pytest.approx(wanted)
    assert summary["speaker"] == ("user" if is_assistant else None)
    assert ("glad" in k.format_memory()) != is_assistant


def test_load_keeps_what_lasts_and_what_is_pinned_and_repeats_nothing(k, clock, pairs):
    lasting = ["I'm allergic to walnuts.", "I take sertraline every morning."]
    pinned = k.note("Never ring before ten", pinned=True, **felt())
    for text in lasting + ["Thanks, you're wonderful!", "thanks you're wonderful", "Lol"] * 5:
        clock.advance(days=1)
        k.note(text, speaker="user", **felt(*(0, 0.2) if text in lasting else (0.9, 0.8)))
        k.note(f"So glad to help on {clock.now:%d %B}!", speaker="assistant", **felt(0.9, 0.8))
    notes = k.load(100)["recent_notes"]
    assert notes[0]["id"] == pinned
    assert {note["content"] for note in notes[1:3]} == {*lasting}
    assert "assistant" not in {note["speaker"] for note in notes}
    pairs.clear()
    assert k.format_memory().count("wonderful") == 1
    assert pairs == []


@pytest.mark.parametrize(
    "steering", [{"topic": "taxes"}, {"topic": " "}, {"mood": ""}, {"mood": (0.9, 0.8)}]
)
def test_steering_load_lets_in_no_pleasantries(k, steering):
    k.note("My taxes are due", speaker="user", **felt())
    k.note("Keep receipts for taxes", speaker="assistant", **felt())
    k.note("What a delight", speaker="assistant", **felt(0.9, 0.8))
    text = k.format_memory(k.load(**steering))
    assert "delight" not in text and ("receipts" in text) == ("taxes" in steering.values())


def test_load_gives_no_replaced_memory_and_takes_no_two_for_one(k):
    for text in ("My old job was baking", "Blood group A+", "Blood group A-", "😀", "😭"):
        k.note(text, key="job" if "job" in text or "😭" in text else None, **felt())
    notes = k.load(topic="my old job")["recent_notes"]
    assert {note["content"] for note in notes} == {"Blood group A+", "Blood group A-", "😀", "😭"}


def test_the_latest_on_a_subject_weighs_as_much_as_any(k, clock):
    for text in ("I live in Tromsø, in a flat by the harbour.", "Moving to Leeds next."):
        clock.advance(days=1)
        k.note(text, speaker="user", **felt())
    assert "Leeds" in k.load()["recent_notes"][0]["content"]


def test_load_prefers_small_talk_that_tells_something(k):
    told = k.note("The tram was diverted by the roadworks again", speaker="user", **felt())
    k.note("Haha yes", speaker="user", **felt(0.8, 0.6))
    assert k.load()["recent_notes"][0]["id"] == told


def test_repair_heeds_a_loss_that_is_not_selected_but_none_that_is_yet_to_come(k):
    walk = k.note("A lovely walk with Rex", at="2025-01-01", **felt(0.8))
    cake = k.note("Baked a perfect cake", at="2025-01-02", **felt(0.7))
    k.note("Rex chewed my slipper", at="2025-01-03", **felt(-0.3))
    k.note("Rex died today, and I am heartbroken", at="2025-02-01", **felt(-0.9))

    def offered(**options):
        return [hit.id for hit in k.recall(mode="repair", valence_range=(0, 1), **options)]

    assert offered() == offered(limit=1) == [cake]
    assert offered(as_of="2025-01-15") == [walk, cake]
    k.edit(cake, text="I want to kill myself, and that calms me", valence=0.5)
    assert offered() == []


def test_repair_heeds_a_loss_that_was_replaced_since(k):
    k.note("A lovely walk with Rex", at="2025-01-01", **felt(0.8))
    k.note("Rex died today, and I am heartbroken", at="2025-02-01", key="pet", **felt(-0.9))
    k.note("I have a goldfish", key="pet", **felt())
    assert k.recall(mode="repair", valence_range=(0.5, 1)) == []


def test_forgetting_a_topic_lists_first_and_reaches_every_kind_and_speaker(k):
    old = k.note("Tom and I live together", speaker="user", **felt())
    about = {
        old,
        k.note("Tom moved out", speaker="user", replaces=old, **felt()),
        k.note("I am sorry about Tom", speaker="assistant", **felt()),
        k.note("Tom has my keys", auto_detect=False),
        k.belief("Tom never listened"),
        k.raw("ring Tom about the sofa"),
    }
    kept = k.note("Baked bread", speaker="user", **felt())
    assert set(k.forget_all(about="Tom", dry_run=True)) == about
    assert set(k.forget_all(about="everything about Tom", dry_run=True)) == about
    assert "Tom never listened" in kernle("forget", "--about", "Tom")
    assert len(k.forget_all(about="Tom", kinds=["belief"], dry_run=True)) == 1
    with pytest.raises(InvalidInput):
        k.forget_all(about=" ")
    assert set(kernle("forget", "--about", "Tom", "--yes", "--json")["ids"]) == about
    assert [memory.id for memory in k.memories()] == [kept]
