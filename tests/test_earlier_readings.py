"""Files that release 0.2 read in another way. The fixture is its export, after importing them."""

import sys
from pathlib import Path

import pytest
from exports import write

from kernle_nlp import Kernle

FIXTURE = Path(__file__).parent / "fixtures/format-2-misread.jsonl"
UPLOAD = "<@U1> uploaded a file: <https://x.test/f|Plan> and commented: The plan is done"
FILES = {
    "born.csv": "id,Date of birth,comment\n1,1961-04-23,Kind nurses\n"
    "2,1988-11-30,I waited all day\n",
    "anonymous.csv": "Date submitted,comment\n1980-01-01 00:00:00,The tutors are great\n",
    "spss.csv": "id,comment\n1,Lovely staff\n2,#NULL!\n",
    "zoned.csv": "Date (UTC),comment\n2024-05-14 23:32:10,Signing up was a joy\n",
    "sent.csv": "Submitted,comment\n2024-05-14 23:32:10,The parcel came late\n",
    "ahead.csv": "date,comment\n25/01/27,Looking forward to it\n25/01/26,That went well\n",
    "abend.txt": "14.05.24, 9:15 nachm. - Mira: Bin da\n14.05.24, 10:15 nachm. - Sam: Gute Nacht\n",
    "upload.json": [
        {"type": "message", "subtype": "file_share", "user": "U1", "text": UPLOAD,
         "ts": "1490000060"}
    ],
    "call.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nDr. Berg: I am worried\n\n"
    "00:03.000 --> 00:04.000\nMira: I <3 you, x > y\n\n00:05.000 --> 00:06.000\nSam: Fine\n",
}  # fmt: skip
AS_LINES = {
    "zoom.txt": "10:02:35 From Mira to Everyone:\n\tI love this idea\n",
    "log.txt": "14/05/2024 21:15 - watered the beans\n15/05/2024 08:00 - slugs again\n",
    "tabs.txt": "id\ttext\n1\tA fine day\n",
}


def texts(k):
    return sorted(entry.text for entry in k.collection().entries)


def test_nothing_is_doubled_or_reworded(k):
    k.import_file(FIXTURE)
    before = texts(k)
    for name, content in (FILES | AS_LINES).items():
        for _ in range(2):
            report = k.import_file(write(name, content))
            assert report.added == {}, name
            assert any("line by line" in each for each in report.warnings) == (name in AS_LINES)
    assert texts(k) == before


@pytest.mark.parametrize(
    ("name", "said"), [("zoom.txt", "I love this idea"), ("call.vtt", "I <3 you, x > y")]
)
def test_once_its_source_is_forgotten_a_file_is_read_as_it_is_today(k, name, said):
    k.import_file(FIXTURE)
    k.forget_all(where={"source": name})
    k.import_file(write(name, (FILES | AS_LINES)[name]))
    assert k.import_file(name).added == {}
    found = k.collection(where={"source": name, "speaker": "Mira"}).entries
    assert [entry.text for entry in found] == [said]


def test_a_forgotten_cue_stays_forgotten(k):
    k.import_file(FIXTURE)
    k.forget(next(e.id for e in k.collection().entries if e.text == "Dr. Berg: I am worried"))
    assert k.import_file(write("call.vtt", FILES["call.vtt"])).added == {}


def test_a_stack_of_this_release_never_needs_what_knows_earlier_ones(k, monkeypatch):
    monkeypatch.setitem(sys.modules, "kernle_nlp.upgrade.earlier_releases", None)
    for _ in range(2):
        for name in ("ahead.csv", "spss.csv", "abend.txt"):
            k.import_file(write(name, FILES[name]))
        k.add_messages([{"role": "user", "content": "Tea, please."}])
    assert len(k.memories()) == 6


def test_what_an_earlier_release_read_is_known_after_another_backup(k):
    k.import_file(FIXTURE)
    k.export("today.jsonl")
    (copy := Kernle("copy")).import_file("today.jsonl")
    assert copy.import_file(write("call.vtt", FILES["call.vtt"])).added == {}
