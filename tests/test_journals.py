import base64
import json
import re
import shutil
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter
from conftest import ROOT, error_of, kernle, run
from exports import rows, zip_of

from kernle_nlp import Kernle, KernleError
from kernle_nlp.formats import files
from kernle_nlp.formats.inputs import read_entries
from kernle_nlp.formats.journals.daylio import mood_valence
from kernle_nlp.formats.table import ReadOptions

HEADER = "full_date,date,weekday,time,mood,activities,scales,note_title,note"
DAYLIO = [
    "2025-02-03,February 3,Monday,9:15 pm,good,swim | choir ,,Lake,"
    '"Cold &amp; <b>clear</b>.<br>Home."',
    "2025-02-03,3 February,Monday,06:05,awful ,work,,,<sigh> Paged again.",
    "2025-02-01,February 1,Saturday,12:04\u202fAM,meh,,,,",
]


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def daylio(*rows):
    return write("daylio.csv", "\ufeff" + "\n".join([HEADER, *rows]) + "\n")


def day_one_json(*entries):
    return json.dumps({"metadata": {"version": "1.0"}, "entries": entries})


def day_one_entry(uuid="A1", text="A quiet day\\.", **fields):
    when = {"creationDate": "2024-06-10T02:30:00Z", "timeZone": "America/Chicago"}
    return {"uuid": uuid, "text": text} | when | fields


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("export.zip", "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path("export.zip")


def jrnl(*entries):
    items = [
        {"title": title, "body": body, "date": day, "time": "09:00", "tags": ["@run"]}
        for day, title, body in entries
    ]
    return write("jrnl.json", json.dumps({"tags": {}, "entries": items}))


def read(path, **moods):
    return read_entries(path, ReadOptions(moods=moods))


def test_daylio_keeps_time_activities_and_the_chosen_mood():
    found = [(e.at, e.text, e.labels, e.mood) for e in read(daylio(*DAYLIO)).entries]
    assert found == [
        (datetime(2025, 2, 1, 0, 4), "meh", [], 0),
        (datetime(2025, 2, 3, 6, 5), "<sigh> Paged again.", ["work"], -1),
        (datetime(2025, 2, 3, 21, 15), "Lake\nCold & clear.\nHome.", ["swim", "choir"], 0.5),
    ]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(HEADER, HEADER.upper()),
        lambda text: "My moods\n\n" + text,
        lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", text),
        lambda text: re.sub(r"(\d{4})-0(\d)-0(\d)", r"\2/\3/\1", text),
        lambda text: text.replace("9:15 pm", "21:15").replace("good", "Good"),
        lambda text: re.sub(r"(?m)^((?:[^,]*,){6})[^,]*,", r"\1", text),  # before `scales`
    ],
)
def test_daylio_reads_alike_however_it_was_saved(resave):
    rows = [row.replace("&amp;", "and") for row in DAYLIO]
    expected = read(daylio(*rows))
    assert read(write("again.csv", resave("\n".join([HEADER, *rows])))) == expected


@pytest.mark.parametrize(("name", "separator"), [("daylio.csv", ","), ("daylio.txt", "\t")])
def test_a_batch_scores_only_daylios_notes(name, separator):
    lines = [HEADER, "2025-02-03,,,9:00,awful,work,,,", "2025-02-02,,,9:00,good,,,,A walk"]
    found = rows(name, "\n".join(lines).replace(",", separator))
    assert sorted(row.text for row in found) == ["", "A walk"]


def test_daylio_from_a_workbook():
    with xlsxwriter.Workbook("moods.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["full_date", "time", "mood", "note"])
        sheet.write(1, 0, date(2025, 2, 3), book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write(1, 1, 0.75, book.add_format({"num_format": "hh:mm"}))
        sheet.write_row(1, 2, ["bad", "Rain."])
    [entry] = read("moods.xlsx").entries
    assert (entry.at, entry.mood, entry.text) == (datetime(2025, 2, 3, 18), -0.5, "Rain.")


def test_a_daylio_backup_has_the_entries_of_its_csv():
    def entry(day, hour, minute, mood, note="", **more):
        when = {"year": 2025, "month": 1, "day": day, "hour": hour, "minute": minute}
        return when | {"mood": mood, "note": note} | more

    backup = {
        "customMoods": [{"id": 10 + n, "custom_name": "", "mood_group_id": n} for n in range(1, 6)],
        "tags": [{"id": n, "name": name} for n, name in enumerate(["swim", "choir", "work"])],
        "dayEntries": [
            entry(3, 21, 15, 12, "Cold &amp; clear.<br>Home.", note_title="Lake", tags=[0, 1]),
            entry(3, 6, 5, 15, "<sigh> Paged again.", tags=[2]),
            entry(1, 0, 4, 13),
        ],
    }

    def saved():
        packed = {"backup.daylio": base64.encodebytes(json.dumps(backup).encode()), "assets/1": "x"}
        return write("phone/backup_2025.daylio", zip_of(packed))

    assert read(saved()) == read("phone") == read(daylio(*DAYLIO))
    assert [(row.cells["mood"], bool(row.text)) for row in rows(saved())][:2] == [
        ("meh", False),
        ("awful", True),
    ]
    backup["customMoods"][2] |= {"custom_name": "wiped out", "mood_group_id": 4}
    backup["dayEntries"][0]["month"] = 12
    result = read(saved())
    assert (result.entries[0].text, result.entries[0].mood) == ("wiped out", -0.5)
    assert "entry 1 was left out" in result.warnings[0]
    with pytest.raises(KernleError, match="damaged Daylio backup"):
        read(write("cut.daylio", "eyJ2Z"))


def test_apple_journal_without_prompts_and_captions():
    page = (
        "<html><head><style>p.p1 {margin: 0}</style></head><body><p class='p1'><span>"
        "<div class='pageContainer'><div class=\"pageHeader\">Montag, 18. März 2024</div>"
        "<div class='assetGrid'><div class='gridItem'><div class='title'>Happy</div></div></div>"
        "<div class='reflectionPrompt'>What are you grateful for?</div>"
        "<div class='title'></span><span>Lake</span><span></div><div class='bodyText'></span></p>"
        "<p class='p2'><span>Cold &amp;\n</span><b>clear</b>.</p><ul><li>Home</li></ul></div></div>"
    )
    export = {"A/index.html": "<html>", "A/Entries/2024-03-18_Lake.html": page}
    for path in (write("a.zip", zip_of(export)), write("entry.html", page)):
        [entry] = read(path).entries
        assert (entry.at, entry.text) == (date(2024, 3, 18), "Lake\nCold & clear.\nHome")


def test_jrnl_in_its_older_form_and_as_a_folder():
    text = "[2024-03-18 21:10] A day at the @lake.\nWe swam.\n\n[2024-03-19 07:45] Woke early.\n"
    journal = read(write("diary.txt", text))
    assert len(journal.entries) == 2
    assert read(write("old.txt", re.sub(r"[\[\]]", "", text))) == journal
    assert read(write("diary.journal", text.replace("\n\n", "\n"))) == journal
    write("folder/2024/03/18.txt", text)
    for stray in ("2024/03/draft.txt", "2024/03/18 copy.txt", "todo.txt"):
        write(f"folder/{stray}", "[2024-03-20 10:00] Never sent.\n")
    assert read("folder").entries == journal.entries
    assert read("folder").skipped.total() == 3


def test_renamed_moods_are_listed_and_can_be_mapped():
    path = daylio("2025-02-03,,,9:00,Wiped out,,,,", "2025-02-02,,,9:00,fizzy,,,,", *DAYLIO)
    line = error_of("import", path)
    assert "'wiped out'" in line and "'fizzy'" in line and "--mood" in line
    assert Kernle().trajectory().points == []
    kernle("import", path, "--mood", "wiped out=bad", "--mood", "Fizzy=0.7")
    assert [e.valence for e in Kernle().trajectory().entries] == [0, 0.7, -1, -0.5, 0.5]


@pytest.mark.parametrize("value", ["splendid", "1.5", "nan", -2])
def test_a_mood_maps_only_to_a_default_or_a_valence(value):
    assert (mood_valence(" Rad"), mood_valence("-0.25"), mood_valence(1)) == (1, -0.25, 1)
    with pytest.raises(KernleError, match="from -1 to 1"):
        mood_valence(value)


def test_day_one_entries_belong_to_the_writers_day():
    text = "Half\\-way there\\!\n\n![](dayone-moment://77AB)"
    entry = day_one_entry(text=text, tags=["trip"], location={"placeName": "12 Elm Row"})
    path = write("Journal.json", day_one_json(entry, day_one_entry("B2", timeZone="GMT+0530")))
    run("import", path, env={"TZ": "Asia/Tokyo"})
    first, second = Kernle().trajectory().entries
    assert (first.date, first.text, first.tags) == (date(2024, 6, 9), "Half-way there!", ["trip"])
    assert second.at.isoformat() == "2024-06-10T08:00:00+05:30"


def test_a_zip_may_hold_several_journals_and_photos():
    path = zipped(
        {
            "Home.json": day_one_json(day_one_entry("A1")),
            "Work.json": day_one_json(day_one_entry("B2"), day_one_entry("C3", text=None)),
            "__MACOSX/._Home.json": b"\x00\x05",
            "photos/1.jpeg": b"\xff\xd8",
        }
    )
    journal = read(path)
    assert (len(journal.entries), journal.warnings) == (2, [])
    assert journal.skipped == {"entries without text": 1}
    shutil.unpack_archive(path, "unzipped")
    assert read("unzipped") == journal


def test_a_zip_past_the_limit_is_refused_before_it_is_unpacked():
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Journal.json", "not even JSON")
        archive.filelist[0].file_size = files.MAX_EXPORT_BYTES + 1
    assert "the limit is 200 MB" in error_of("import", "big.zip")


def test_a_zip_that_understates_its_size_is_damaged():
    with zipfile.ZipFile("lying.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Journal.json", day_one_json() + " " * 1_000_000)
        archive.filelist[0].file_size = 100
    with pytest.raises(KernleError, match="damaged zip"):
        read("lying.zip")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: write("export.zip", "plain text"), "damaged zip"),
        (lambda: zipped({"notes.txt": "hello"}), "no journal or chat"),
        (lambda: zipped({"Journal.json": '{"entries": ['}), "Journal.json is not valid JSON"),
        (lambda: zipped({"Journal.json": day_one_json()}, zipfile.ZIP_BZIP2), "unzip it"),
    ],
)
def test_a_bad_zip_names_its_cause(make, cause):
    with pytest.raises(KernleError, match=cause):
        read(make())


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_jrnl_day_is_the_same_in_every_zone(zone):
    run("import", jrnl(("2023-05-02", "Ten miles.", "Sore but glad.")), env={"TZ": zone})
    [entry] = Kernle().trajectory().entries
    assert (entry.date, entry.tags) == (date(2023, 5, 2), ["run"])
    assert entry.text == "Ten miles. Sore but glad."


def test_daily_notes_keep_their_prose_and_tags():
    write(
        "vault/2024/03/2024-03-05 Tuesday.md",
        "---\r\nTags: [home, '#cats']\r\n---\r\n# Tuesday\r\n## Gratitude\r\n"
        "- \r\n- [ ] Be happy\r\n"
        "- [x] Fed the cat\r\nSaw [[People/Ilse|Ilse]] and [[Oona]]. #visit\r\n![[cat.png]]\r\n",
    )
    write("vault/2024/03/06.md", "Filed by folder.")
    write("vault/March 7, 2024.md", "Spelled out.")
    write("vault/trip.md", "---\ndate: 2024-03-08\ntags: a, b\n---\nDated inside.")
    write("vault/2024-03-09.md", "## Gratitude\n- [ ] Be happy\n")
    write("vault/Recipes.md", "Leek soup.")
    write("vault/Templates/Daily.md", "---\ndate: {{date}}\n---\n## Gratitude")
    write("vault/.obsidian/2024-03-10.md", "Settings.")
    journal = read("vault")
    assert sorted((e.at.day, e.text, e.labels) for e in journal.entries) == [
        (5, "Fed the cat\nSaw Ilse and Oona.", ["home", "cats", "visit"]),
        (6, "Filed by folder.", []),
        (7, "Spelled out.", []),
        (8, "Dated inside.", ["a", "b"]),
    ]
    assert journal.skipped == {"notes without a date": 1, "templates": 1, "entries without text": 1}
    assert journal.warnings == []


def test_note_names_with_day_and_month_in_doubt_are_not_guessed():
    write("vault/05-03-2024.md", "Which month?")
    assert re.search("05-03-2024.md.*either way round.*--day-first", error_of("import", "vault"))
    write("vault/25-03-2024.md", "March, then.")
    assert [entry.at for entry in read("vault").entries] == [date(2024, 3, 5), date(2024, 3, 25)]


def export_daylio(texts):
    return daylio(*[f"2025-02-03,,,9:00,good,,,,{text}" for text in reversed(texts)])


def export_day_one(texts):
    return zipped(
        {"J.json": day_one_json(*(day_one_entry(f"U{n}", t) for n, t in enumerate(texts)))}
    )


def export_jrnl(texts):
    return jrnl(*[("2023-05-02", text, "") for text in texts])


def export_notes(texts):
    for number, text in enumerate(texts, 1):
        write(f"vault{len(texts)}/{len(texts)}/2024-03-0{number}.md", text)
    return f"vault{len(texts)}"


@pytest.mark.parametrize("export", [export_daylio, export_day_one, export_jrnl, export_notes])
def test_a_later_export_adds_the_new_and_updates_the_edited(export):
    k = Kernle()
    k.import_file(export(["Kept as it was.", "A first draft."]))
    ids = [entry.id for entry in k.trajectory().entries]
    later = ["Kept as it was.", "A first draft. Now finished.", "New."]
    report = k.import_file(export(later))
    assert (report.added, report.updated, report.already_present) == ({"note": 1}, 1, 1)
    entries = k.trajectory().entries
    assert [entry.text for entry in entries] == later
    assert [entry.id for entry in entries[:2]] == ids


@pytest.mark.parametrize("export", [export_daylio, export_day_one, export_jrnl, export_notes])
def test_a_rewritten_entry_is_kept_beside_the_first_and_nothing_is_doubled(export):
    k = Kernle()
    first = k.import_file(export(["Kept as it was.", "A first draft."]))
    report = k.import_file(export(["Kept as it was.", "Rewritten.", "New."]))
    assert (report.added, report.updated, report.already_present) == ({"note": 2}, 0, 1)
    assert k.counts("source") == {first.source: 4}
    assert "both" in report.warnings[0]
    texts = sorted(memory.text for memory in k.memories())
    assert texts == ["A first draft.", "Kept as it was.", "New.", "Rewritten."]


def test_every_unreadable_entry_is_named_and_the_rest_are_kept():
    write("vault/2024-02-30.md", "No such day.")
    write("vault/2024-03-01.md", b"Caf\xe9")
    write("vault/2024-03-02.md", "Fine.")
    bad = [day_one_entry("B2", creationDate="soon"), 7, day_one_entry("C3", "\ud800")]
    cases = {
        daylio("someday,,,9:00,good,,,,", '2025-02-01,,,9:00,good,,,,"open', DAYLIO[2]): [
            "row 2",
            "row 3",
        ],
        write("J.json", day_one_json(day_one_entry(), *bad)): ["B2", "entry 3", "C3"],
        jrnl(("2023-05-02", "Fine.", ""), ("May", "No day.", "")): ["entry 2"],
        "vault": ["2024-02-30.md", "2024-03-01.md"],
    }
    for path, places in cases.items():
        journal = read(path)
        assert len(journal.entries) == 1
        for place, warning in zip(places, journal.warnings, strict=True):
            assert place in warning and "left out" in warning
    assert "entry 2" in run("import", "jrnl.json").stderr


def test_one_jrnl_date_settles_day_and_month_for_the_rest():
    journal = read(jrnl(("03/04/2025", "Frost.", ""), ("25/03/2025", "Beans.", "")))
    assert [entry.at.date() for entry in journal.entries] == [date(2025, 4, 3), date(2025, 3, 25)]
    with pytest.raises(KernleError, match="no clear date"):
        read(jrnl(("03/04/2025", "Frost.", "")))


def test_other_input_is_left_to_the_table_reader():
    write("tables/README.md", "About these files.")
    others = [
        write("tables/a.csv", "date,mood,text\n2024-01-01,good,Hello\n"),
        write("b.json", '[{"text": "Hello", "entries": []}]'),
        write("c.json", '{"entries": [{"text": "Hello"}]}'),
        *["tables", "tables/*.csv"],
    ]
    assert {read(path).format for path in others} == {"table"}


def test_the_samples_are_whole_and_say_that_they_are_fiction():
    folder = ROOT / "data" / "journal"
    diary = read(folder / "fictional-diary.json")
    assert (diary.format, len(diary.entries), diary.warnings) == ("jrnl", 176, [])
    assert len(read(folder / "fictional-daylio.csv", **{"wiped out": -0.5}).entries) == 5
    assert "fictional" in (folder / "README.md").read_text()
