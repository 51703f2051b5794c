"""Nothing is overwritten, dropped or brought back: older exports, waves, zones and backups."""

from datetime import datetime, timedelta

import pytest
from conftest import felt, kernle
from exports import telegram, whatsapp_android, write
from test_sources import ANA, daylio, notes, outcome, texts

from kernle_nlp import InvalidInput, Kernle

SHORT, LONG = "A walk by the canal.", "A walk by the canal. It rained all the way home."
START = datetime(2024, 3, 14, 20)
CHAT = [
    (START + timedelta(minutes=number), speaker, text)
    for number, (speaker, text) in enumerate(
        [
            ("Joy", "Are you coming tonight?"),
            ("Ana", "ok"),
            ("Ana", "My PIN is 4711, by the way"),
            ("Joy", "See you at nine then"),
            ("Ana", "ok"),
        ]
    )
]


def day_one(text, modified):
    entry = {"uuid": "A1", "creationDate": "2025-03-01T20:00:00Z", "text": text}
    return write("Journal.json", {"entries": [entry | {"modifiedDate": modified}]})


def whatsapp(chat, hours=0, name="WhatsApp Chat with Joy.txt"):
    shift = timedelta(hours=hours)
    return write(name, whatsapp_android([(at + shift, *rest) for at, *rest in chat]))


def table(name, *lines):
    return write(name, "\n".join(lines))


def forget(k, text):
    k.forget(next(memory.id for memory in k.memories()[::-1] if text in memory.text))


def test_day_ones_dates_say_which_version_is_later(k):
    k.import_file(day_one(LONG, "2025-03-05T00:00:00Z"))
    older = k.import_file(day_one("A first draft.", "2025-03-02T00:00:00Z"))
    assert (older.skipped, texts(k)) == ({"older than what is stored": 1}, [LONG])
    assert outcome(k.import_file(day_one(SHORT, "2025-03-09T00:00:00Z"))) == (0, 1, 0)
    k.import_file(day_one(LONG, "2025-03-05T00:00:00Z"))
    assert texts(k) == [SHORT]
    assert k.import_file(day_one("Undated words.", None)).kept_both == 1


def test_an_older_daylio_export_shrinks_nothing_and_keeps_the_later_mood(k):
    k.import_file(daylio("new", [LONG, *ANA], mood="rad"))
    assert outcome(k.import_file(daylio("old", [SHORT, ANA[0]]))) == (0, 0, 1)
    assert texts(k) == sorted([LONG, *ANA])
    assert {memory.emotion.valence for memory in k.memories()} == {1}


def test_in_doubt_both_versions_are_kept_and_the_summary_says_so(k):
    k.import_file(daylio("a", [*ANA, "I am happy here."]))
    changed = daylio("a", [*ANA, "I am not happy here."])
    assert "Kept beside another version: 1\n" in kernle("import", changed)
    assert outcome(k.import_file(changed)) == (0, 0, 4)
    forget(k, "I am happy")
    assert outcome(k.import_file(changed)) == (0, 0, 4)


@pytest.mark.parametrize("date", ["", "2025-01-01"])
def test_each_column_of_a_survey_is_kept(k, date):
    rows = [f"{date},The people here,The pay", f"{date},Nothing,Nothing"]
    path = table("survey.csv", f"{'date' if date else 'x'},best,worst", *rows)
    assert [outcome(k.import_file(path, column=c)) for c in ("best", "worst")] == [(2, 0, 0)] * 2
    assert outcome(k.import_file(path, column="best")) == (0, 0, 2)
    for added in ({"note": 4}, {}):
        flags = "--column", "best", "--column", "worst", "--json"
        assert kernle("-s", "both", "import", path, *flags)["added"] == added
    answers = Kernle("both").memories(where={"column": "worst"})
    assert {(m.text, *m.metadata) for m in answers} == {
        ("The pay", "column"),
        ("Nothing", "column"),
    }


def test_another_file_at_the_same_path_replaces_nothing(k):
    for team in ("north", "south"):
        k.import_file(table("team.csv", "date,text,team", f"2025-01-01,It all went well,{team}"))
    for text in ("Planted the beans today.", "Today the boiler broke."):
        k.import_file(notes("vault", [text]))
    assert k.counts("team") == {None: 2, "north": 1, "south": 1}
    assert len(k.counts("source")) == 4


@pytest.mark.parametrize("second", ["wave1.csv", "wave2.csv"])
@pytest.mark.parametrize("source", [None, "survey"])
def test_a_second_wave_keeps_the_answers_that_equal_the_firsts(k, second, source):
    stock = "text", "All good", "Nothing to add"
    k.import_file(table("wave1.csv", *stock, "The rota changes too often"), source=source)
    wave = table(second, *stock, "We need more chairs")
    assert [outcome(k.import_file(wave, source=source)) for _ in "12"] == [(3, 0, 0), (0, 0, 3)]


@pytest.mark.parametrize(("name", "cell"), [("age", "30"), ("date", "2025-01-01")])
def test_an_undated_table_that_gains_a_column_is_the_same_table(k, name, cell):
    rows = [
        "All good,north",
        "All good,south",
        "My manager shouts at us,south",
        "More tea now,east",
    ]
    k.import_file(table("a.csv", "text,team", *rows))
    forget(k, "shouts")
    wider = table("b.csv", f"text,team,{name}", *(f"{row},{cell}" for row in rows))
    assert [outcome(k.import_file(wider)) for _ in "12"] == [(0, 3, 0), (0, 0, 3)]
    assert k.counts("team") == {"east": 1, "north": 1, "south": 1}


@pytest.mark.parametrize("hours", [-8, 5.5])
def test_a_chat_from_another_time_zone_is_the_same_chat(k, hours):
    k.import_file(whatsapp(CHAT))
    forget(k, "PIN"), forget(k, "ok")
    later = [*CHAT, (START + timedelta(days=1), "Ana", "ok")]
    reports = [k.import_file(whatsapp(later, hours, "copy.txt")) for _ in "12"]
    assert [(r.added, r.skipped["forgotten earlier"]) for r in reports] == [
        ({"note": 1}, 2),
        ({}, 2),
    ]
    assert k.import_file(whatsapp(CHAT)).added == {}
    assert texts(k) == ["Are you coming tonight?", "See you at nine then", "ok", "ok"]


@pytest.mark.parametrize("hours", [0, 3])
def test_an_edited_message_replaces_its_first_words_and_stays_forgotten(k, hours):
    k.import_file(whatsapp(CHAT))
    forget(k, "PIN")
    edited = [
        (
            at,
            name,
            f"{text.replace('nine', 'ten').replace('4711', '0815')} <This message was edited>",
        )
        if number in (2, 3)
        else (at, name, text)
        for number, (at, name, text) in enumerate(CHAT)
    ]
    for chat in (edited, CHAT, edited):
        assert k.import_file(whatsapp(chat, hours * (chat is edited))).added == {}
        assert texts(k) == ["Are you coming tonight?", "See you at ten then", "ok", "ok"]


def test_telegrams_edits_go_by_their_time(k):
    first, edited = telegram(CHAT), telegram(CHAT)
    edited["messages"][3] |= {"text": "At ten", "edited": "2024-03-15T08:00:00"}
    for export in (first, edited, first):
        k.import_file(write("result.json", export))
    assert (len(texts(k)), "At ten" in texts(k)) == (5, True)


def test_another_version_of_a_forgotten_note_stays_out(k):
    k.import_file(notes("vault", [SHORT]))
    forget(k, "canal")
    assert k.import_file(notes("vault", [LONG])).skipped == {"forgotten earlier": 1}


@pytest.mark.parametrize("order", [("monday", "tuesday"), ("tuesday", "monday")])
def test_the_later_backup_wins_in_either_order(k, order):
    typo, secret = k.note("Teh walk", **felt()), k.note("Quagga", **felt())
    k.note("Lisbon", key="city", **felt()), k.narrative_save("First"), k.checkpoint("Quagga")
    doomed, _ = k.epoch_create("Quagga"), k.epoch_create("Kept")
    k.export("monday")
    k.edit(typo, "The walk"), k.forget(secret), k.note("Porto", key="city", **felt())
    k.narrative_save("Second"), k.clear_checkpoint(), k.epoch_delete(doomed), k.epoch_close()
    k.export("tuesday")
    copy = Kernle("copy")
    second = [copy.import_file(name) for name in order][1]
    assert (second.erased, bool(second.updated)) == (
        (3, True) if order[0] == "monday" else (0, False)
    )
    assert {m.id: m for m in copy.memories()} == {m.id: m for m in k.memories()}
    assert (copy.get_epochs(), copy.load_checkpoint()) == (k.get_epochs(), None)
    copy.close()
    assert b"uagga" not in copy.path.read_bytes()


def test_only_its_own_file_brings_back_a_forgotten_source(k):
    source = k.import_file(path := daylio("a", ANA)).source
    k.export("before.jsonl")
    k.forget_all(where={"source": source})
    k.export("between.jsonl")
    assert k.import_file("before.jsonl").skipped == {"forgotten earlier": 3}
    assert outcome(k.import_file(path)) == (3, 0, 0)
    k.import_file("between.jsonl"), k.import_file("before.jsonl")
    assert texts(k) == sorted(ANA)


def test_undoing_a_restore_takes_nothing_from_the_stack_that_it_came_from(k):
    k.note("Mine", **felt()), k.export("mine.jsonl")
    other = Kernle("other")
    for _ in range(2):
        assert other.import_file("mine.jsonl", source="loan").added == {"note": 1}
        other.forget_all(where={"source": "loan"})
    other.export("other.jsonl"), k.import_file("other.jsonl")
    assert texts(k) == ["Mine"]


def test_two_stacks_with_one_key_both_keep_their_text(k, clock):
    k.note("Lisbon", key="city", **felt())
    clock.advance(days=1)
    (other := Kernle("other", clock=clock)).note("Porto", key="city", **felt())
    other.export("other.jsonl"), k.import_file("other.jsonl")
    assert [(m.text, m.active) for m in k.memories()] == [("Porto", True), ("Lisbon", False)]


def test_forgetting_takes_the_id_that_listings_show(k):
    id = k.note("Kept", **felt())
    with pytest.raises(InvalidInput, match="too short"):
        k.forget(id[:7])
    assert k.forget(id[:8]) == [id]


def test_stock_answers_of_any_length_make_no_wave_the_first(k):
    stock = "Nothing to add", "No comment at all", *["I am happy with everything"] * 2
    k.import_file(table("wave1.csv", "text", *stock, "The rota is unfair"))
    for number, wave in enumerate([[*stock, "The canteen has improved"], stock[:1], stock[2:]]):
        assert outcome(k.import_file(table(f"{number}.csv", "text", *wave))) == (len(wave), 0, 0)


@pytest.mark.parametrize("left", [0, 1])
def test_a_chat_that_was_mostly_forgotten_is_known_from_another_time_zone(k, left):
    k.import_file(whatsapp(CHAT))
    for memory in k.memories()[left:]:
        k.forget(memory.id)
    assert k.import_file(whatsapp(CHAT, 4)).added == {}


def test_a_message_that_was_edited_without_a_mark_is_kept_twice_and_counted(k):
    k.import_file(whatsapp(CHAT))
    edited = whatsapp([(at, name, text.replace("nine", "ten")) for at, name, text in CHAT])
    assert [k.import_file(edited).kept_both for _ in "12"] == [1, 0]
    assert len(texts(k)) == 6


def test_a_reworded_row_is_kept_twice_and_counted_unless_it_was_forgotten(k):
    said = [*ANA, "Ana mended the fence.", "Ana lost her keys.", "Ana has debts of 900 pounds."]
    rows = [f"2025-03-0{day},{text}" for day, text in enumerate(said, 1)]
    k.import_file(table("diary.csv", "date,text", *rows))
    forget(k, "debts")
    rows = [row.replace("900", "950").replace("market", "fair") for row in rows]
    report = k.import_file(table("diary.csv", "date,text", *rows))
    assert (report.kept_both, report.skipped) == (1, {"forgotten earlier": 1})
    assert texts(k) == sorted([*said[:-1], "Ana went to the fair."])
    rewritten = table("diary.csv", "date,text", "2025-03-01,Rain.", "2025-03-02,Sun.", rows[-1])
    assert k.import_file(rewritten).skipped == {"forgotten earlier": 1}


@pytest.mark.parametrize("imported_first", [["worst"], ["best", "worst"]])
def test_a_forgotten_answer_does_not_stay_as_a_field_of_its_row(k, imported_first):
    rows = "1,The people,Quentin takes the tips", "2,The people,The pay"
    path = table("survey.csv", "id,best,worst", *rows)
    for column in imported_first:
        k.import_file(path, column=column)
    forget(k, "Quentin")
    for column in ("best", "worst", "best"):
        k.import_file(path, column=column)
    assert k.counts("worst") == {None: 2, "The pay": 1}
    k.forget_all(where={"source": k.memories(where={"best": "The people"})[0].source})
    assert k.counts("worst") == {None: 1, "The pay": 1}  # undoing an import changes no other
    k.close()
    assert b"Quentin" not in k.path.read_bytes()
