import pytest
from conftest import felt, kernle, run

from kernle_nlp import InvalidInput, Kernle
from kernle_nlp.memory.prompt import tokens
from kernle_nlp.store import changes

pytestmark = pytest.mark.usefixtures("tiny_embedder")

OTHER_THINGS = [
    "Baked sourdough bread", "The dentist filled a tooth", "Painted the hallway blue",
    "Swam forty lengths", "Read a novel about whalers", "The cat caught a moth",
    "Paid the electricity bill", "Grandmother turned ninety", "Snow closed the pass",
]  # fmt: skip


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


def test_meaning_finds_what_words_cannot(real_embedder, k, ids):
    [hit] = k.recall("toothache and oral surgery", mode="neutral", limit=1)
    assert hit.text == "The dentist filled a tooth"
    assert hit.score == pytest.approx(sum(vars(hit.parts).values()), abs=0.001)
    assert not hit.weak
    assert all(hit.weak for hit in k.recall("quantum chromodynamics"))


def test_a_mood_that_was_not_given_does_not_hide_what_was_asked_for(k, clock):
    bad = k.note("The car broke down on the motorway", **felt(-0.8, 0.7))
    for day in range(12):
        clock.advance(days=1)
        k.note(f"Lovely drive in the car, day {day}", **felt(0.8, 0.5))
    hits = k.recall("when the car broke down")
    assert hits.mood[0] > 0.7
    assert hits[0].id == bad


@pytest.mark.parametrize("valence", [-0.8, 0.8])
def test_a_mood_that_was_not_given_settles_a_tie(k, valence):
    twins = {v: k.note("The reunion", at="2025-01-01", **felt(v)) for v in (-0.8, 0.8)}
    k.note("This week", **felt(valence))
    assert k.recall("reunion")[0].id == twins[valence]


def test_min_similarity_leaves_out_the_hits_that_are_marked_weak(k, ids):
    hits = k.recall("product launch", limit=99)
    assert {hit.id for hit in hits if not hit.weak} == set(ids.values())
    for least in [hit.similarity for hit in hits[:5]]:
        kept = k.recall("product launch", limit=99, min_similarity=least)
        assert {hit.id for hit in kept} == {hit.id for hit in hits if hit.similarity >= least}
    assert kernle("recall", "product launch", "-l", 5).count("weak match") == 2
    assert kernle("recall", "product launch", "--json")[-1]["weak"]
    assert "No memories" in kernle("recall", "volcano", "--min-similarity", 0.3)
    with pytest.raises(InvalidInput, match="similarity"):
        k.recall("launch", min_similarity=2)


@pytest.mark.parametrize("as_field", [True, False])
def test_a_speaker_and_a_date_in_the_question_count(k, as_field):
    said = {}
    for who in ("Ana Lima", "Will"):
        for day in ("2024-05-03", "2024-09-20", "2025-05-03"):
            text = "We walked to the lighthouse"
            text, speaker = (text, who) if as_field else (f"{who}: {text}", None)
            said[who, day] = k.note(text, speaker=speaker, at=day, **felt())
    for query, wanted in [
        ("Where did ana walk in September?", ("Ana Lima", "2024-09-20")),
        ("Where did Will walk on 3 May 2024?", ("Will", "2024-05-03")),
        ("What did Ana say last year?", ("Ana Lima", "2025-05-03")),
    ]:
        assert k.recall(query)[0].id == said[wanted]
    assert not any(hit.parts.speaker for hit in k.recall("Will it rain, and will we walk?"))


def test_a_short_answer_beats_a_long_turn_about_something_else(k):
    answer = k.note("Call my dog Rex", speaker="user", **felt())
    k.note("I can help with recipes, travel, letters and more. " * 5, speaker="assistant", **felt())
    assert k.recall("my dog")[0].id == answer


def test_recall_and_search_agree_with_the_listing_on_a_selection(k):
    k.note("Late at night", at="2025-01-01T23:30-08:00", **felt(0, 0.3, "Ärger"))
    k.note("Early on", at="2025-01-02T00:30+09:00", tags=["Home"], metadata={"team": 3}, **felt())
    k.note("Another day", at="2025-02-01", speaker="Ana", **felt())
    for chosen in [
        {"until": "2025-01-01"},
        {"since": "2025-01-02", "until": "2025-01-02"},
        {"tags": ["ärger"]},
        {"labels": ["home"]},
        {"where": {"team": "3"}},
        {"where": {"speaker": "Ana"}},
    ]:
        [memory] = k.memories(**chosen)
        assert [hit.id for hit in k.recall("day", **chosen)] == [memory.id]
        assert [each["content"] for each in k.search("day", **chosen)] == [memory.text]
        assert [note["id"] for note in k.load(**chosen)["recent_notes"]] == [memory.id]


def test_a_label_given_as_a_tag_gets_a_hint(k):
    k.note("Planning", tags=["proj-a"], **felt())
    assert "--label" in run("recall", "--tag", "proj-a").stderr


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("今天在图书馆看书", "图书馆"),
        ("我家的猫生病了", "猫"),
        ("昨日は東京で寿司を食べた", "寿司"),
        ("학교에서 친구를 만났다", "학교"),
        ("İstanbul'a gittik", "istanbul"),
        ("We flew to Istanbul", "İSTANBUL"),
        ("Die Straße war leer", "STRASSE"),
        ("मैं किताब पढ़ रहा हूँ", "किताब"),
    ],
)
def test_words_are_found_in_any_script(k, text, query):
    id = k.note(text, **felt())
    for other in ("明天要去公司开会", "Bir şey yok", "कल बारिश हुई", "Nothing much"):
        k.note(other, **felt())
    assert [hit.id for hit in k.recall(query) if hit.parts.words] == [id]


def test_a_querys_stop_words_suit_its_language(k):
    k.note("Ich habe mit der Nachbarin über die Hecke gestritten", **felt())
    k.note("Endlich wieder Sonne, wir waren schwimmen", **felt())
    id = k.note("Der Zahnarzt hat heute lange gebohrt", **felt())
    hits = k.recall("Wann war ich mit der Tochter beim Zahnarzt?")
    assert [hit.id for hit in hits if hit.parts.words] == [id]


def test_lessons_are_searched_as_text(k, ids):
    id = k.episode("Deploy", "Done", ["Check first\nrollback plans", "Tell\tsupport"], **felt())
    for query in ("rollback", "support"):
        assert [hit.id for hit in k.recall(query) if hit.parts.words] == [id]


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
    hit = k.recall("a hedgehog in the garden", mode="neutral")[0]
    assert hit.id == id
    assert "hedgehog" in hit.passage
    assert len(hit.passage) < 700


@pytest.mark.parametrize(
    "query", ['"launch', "launch AND", "-launch*", "NEAR(launch", "text:launch\x00"]
)
def test_query_syntax_is_just_text(k, ids, query):
    assert k.recall(query, mode="neutral")[0].id in ids.values()


def test_search_keeps_its_shape(k, ids):
    id = k.episode("Fix the bicycle", "New chain fitted", ["a", "b", "c"], **felt())
    assert id[:8] in kernle("search", "bicycle chain")
    assert kernle("search", "bicycle chain", "--min-score", 0.4, "--json") == [
        {
            "id": id,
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


def test_load_says_who_spoke(k):
    k.note("I prefer tea", speaker="Ana", **felt())
    k.episode("Brew it", "Too strong", speaker="Ben", **felt())
    text = k.format_memory()
    assert "Ana: I prefer tea" in text
    assert "Ben: Brew it" in text


def test_narrative_check_changes_nothing_that_an_index_holds(k, ids):
    k.narrative_save("I ship things.", key_themes=["launch", "sailing"])
    with k._stack.store.reading() as db:
        before = changes.version(db)
    assert Kernle(clock=k._stack.now).narrative_check().unlived_themes == ["sailing"]
    with k._stack.store.reading() as db:
        assert changes.version(db) == before


def test_narrative_check_finds_drift_and_anxiety_hears_of_it(real_embedder, k):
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
