import gc
import json
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import exports
import pytest
from conftest import error_of, run
from exports import CHATS, read, rows, texts, write, zip_of

from kernle_nlp import Kernle, KernleError, detect_file
from kernle_nlp.formats import fields, files
from kernle_nlp.formats.inputs import ReadOptions, read_texts, read_texts_again

CHAT = [
    (datetime(2024, 5, 13, 9, 5), "Mira", "The key is under the pot."),
    (datetime(2024, 5, 14, 21, 15), "Zoë", "Slugs ate it all\nand I’m heartbroken 😭"),
    (datetime(2024, 5, 15, 0, 30), "Mira", "Note: beans & peas <3"),
]
every_chat = pytest.mark.parametrize("name", CHATS)


def said(result):
    return [(entry.speaker, entry.text) for entry in result.entries]


@every_chat
def test_each_message_has_its_speaker_time_and_conversation(name):
    result = read(name, CHATS[name](CHAT))
    assert said(result) == [message[1:] for message in CHAT]
    assert {entry.fields["conversation"] for entry in result.entries} == {"Allotment"}
    for entry, (at, _, _) in zip(result.entries, CHAT, strict=True):
        assert entry.at in (at, datetime.fromisoformat(f"{at}Z"))
    assert [row.text for row in rows(name)] == [text for _, _, text in CHAT]
    assert result.warnings == []


@every_chat
def test_a_later_export_adds_only_what_is_new(name):
    k = Kernle()
    assert k.import_file(write(f"may/{name}", CHATS[name](CHAT[:2]))).added == {"note": 2}
    report = k.import_file(write(f"june/{name}", CHATS[name](CHAT)))
    assert (report.added, report.updated, report.already_present) == ({"note": 1}, 0, 2)
    assert said(read(f"*/{name.replace('[', '[[]')}")) == [message[1:] for message in CHAT]


@pytest.mark.parametrize("export", [exports.whatsapp_android, exports.discord_text])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("Mira: ", "Mira:\u00a0"),
        lambda text: text.replace("Zoë", "Zoe\u0308"),
    ],
)
def test_a_chat_reads_alike_however_it_was_saved(export, resave):
    entries = read("chat.txt", resave(export(CHAT))).entries
    assert [(e.at, e.speaker, e.text.replace(" \n", "\n")) for e in entries] == CHAT


def test_a_batch_scores_the_words_and_not_the_names():
    write("chat.txt", exports.whatsapp_android([(at, "Joy", text) for at, _, text in CHAT]))
    detect_file("chat.txt", "out.json")
    plain, sad, _ = json.loads(Path("out.json").read_bytes())
    assert list(plain)[:4] == ["date", "speaker", "conversation", "text"]
    assert abs(plain["valence"]) < 0.15 and sad["valence"] < -0.3


@pytest.mark.parametrize(
    "header",
    [
        "5/14/24, 9:15\u202fPM - ",
        "14/05/2024, 21:15 - ",
        "14/05/24, 9:15 pm - ",
        "14/5/24, 9:15 p. m. - ",
        "14/05/2024 21:15 - ",
        "14/05/2024 à 21:15 - ",
        "14.05.24, 21:15 - ",
        "14.05.24, 9:15 abends - ",
        "14.05.24, 9:15 nachm. - ",
        "14.05.24 21:15:00: ",
        "[05.14.24 21:15:00] ",
        "14.5.2024 klo 21.15 - ",
        "14-05-2024 21:15 - ",
        "14. 05. 24 21:15 - ",
        "14/05/24 21.15 - ",
        "2024-05-14 21:15 - ",
        "2024-05-14, 9:15 p.m. - ",
        "2024-05-14 21 h 15 - ",
        "2024. 05. 14. 21:15 - ",
        "2024. 5. 14. 오후 9:15 - ",
        "2024/5/14 晚上9:15 - ",
        "14.05.2024 ÖS 9:15 - ",
        "14.05.24 г., 21:15 ч. - ",
        "21:15, 14/05/2024 - ",
        "14/5/67 21:15 - ",
        "١٤\u200f/٥\u200f/٢٠٢٤، ٩:١٥ م - ",
        "۱۴۰۳/۲/۲۵،\u200f ۲۱:۱۵ - ",
        "[14/05/2024, 9:15:00 PM] ",
        "\u200e[14.05.24, 21:15:00] ",
        "[2024/05/14 21:15:00] ",
        "[2024/5/14 下午9:15:00] ",
        "[14/5/2567 BE, 21:15:00] ",
        "[21:15, 14/05/2024] ",
    ],
)
def test_whatsapp_dates_follow_the_phone(header):
    [entry] = read("chat.txt", f"{header}Mira: Hello\n").entries
    assert (entry.at, entry.speaker, entry.text) == (datetime(2024, 5, 14, 21, 15), "Mira", "Hello")


def test_whatsapp_day_and_month_are_settled_by_order_or_asked_for():
    def days(*written, **options):
        chat = "".join(f"{day}, 10:00 - Mira: Hello\n" for day in written)
        return [entry.at.date() for entry in read("chat.txt", chat, **options).entries]

    assert days("1/12/24", "2/1/24") == [date(2024, 1, 12), date(2024, 2, 1)]
    assert days("12/1/24", "1/2/24") == [date(2024, 1, 12), date(2024, 2, 1)]
    assert days("3/4/24", day_first=True) == [date(2024, 4, 3)]
    with pytest.raises(KernleError, match="either way round in '3/4/24'"):
        days("3/4/24")


def test_whatsapp_notices_are_no_ones_words():
    android = [
        'Mira changed the subject from "Plot" to "Plot: 2024"',
        "Mira: <Medien ausgeschlossen>",
        "Mira: This message was deleted",
        "Mira: IMG-20240514-WA0001.jpg (file attached)\nFirst radish",
        "Mira: Try seeds.com (so cheap)",
        "Mira: Better now <This message was edited>",
        "Mira: Look:\n[01.02.24, 10:00:00] Sam: pasted",
    ]
    assert texts("chat.txt", "".join(f"5/14/24, 9:15 PM - {line}\n" for line in android)) == [
        "First radish",
        "Try seeds.com (so cheap)",
        "Better now",
        "Look:\n[01.02.24, 10:00:00] Sam: pasted",
    ]
    at = "[14/05/2024, 21:15:00]"
    ios = (
        f"{at} Plot: \u200eMessages and calls are end-to-end encrypted.\n"
        f"\u200e{at} Mira: \u200eimage omitted\n"
        f"\u200e{at} Mira: Rules.pdf • \u200e3 pages \u200edocument omitted\n"
        f"\u200e{at} Mira: So proud \u200e<attached: 00000012-PHOTO.jpg>\n"
        f"{at} ~\u202fSam: Well done @\u2068Mira\u2069\n"
    )
    assert said(read("_chat.txt", ios)) == [("Mira", "So proud"), ("Sam", "Well done @Mira")]


def test_attachments_of_older_iphones():
    lines = [
        "2024-05-14-PHOTO-00000007.jpg <\u200eattached>",
        "Plan.pdf • 3 pages <angehängt>",
        "< pièce jointe : 00000008-PHOTO.jpg >",
        "\u200eMessages to this group are now secured",
        "So proud <attached: 00000009-PHOTO.jpg>",
        "See plan.pdf <3",
    ]
    chat = exports.whatsapp_old_ios([(CHAT[0][0], "Mira", line) for line in lines])
    assert texts("_chat.txt", chat) == ["So proud", "See plan.pdf <3"]


def test_a_folder_of_zips():
    write("chats/WhatsApp Chat - Mira.zip", exports.whatsapp_ios(CHAT[:1]))
    write("chats/photos.zip", zip_of({"README.md": "Holiday", "1.jpg": b"\xff"}))
    write("chats/Zoë.txt", exports.whatsapp_android(CHAT[1:]))
    assert texts("chats") == [row.text for row in rows("chats")] == [text for *_, text in CHAT]


def test_a_second_reading_gives_the_same_rows():
    paths, tables = [write("chat.txt", exports.whatsapp_android(CHAT))], []
    first = [row.cells for row in read_texts(paths, ReadOptions(), tables)]
    paths[0].unlink()
    assert [row.cells for row in read_texts_again(paths, ReadOptions(), tables)] == first


def test_one_greeting_to_two_chats_is_two_messages():
    for friend in ("Sam", "Kit"):
        chat = [(CHAT[0][0], "Me", "Happy new year"), (CHAT[1][0], friend, f"Love, {friend}")]
        write(f"chats/{friend}.txt", exports.whatsapp_android(chat))
    write(
        "chats/Sam again.txt",
        exports.whatsapp_android([*chat[:1], (CHAT[1][0], "+44 7", "Love, Sam")]),
    )
    result = read("chats")
    assert sorted(texts("chats")) == ["Happy new year"] * 2 + ["Love, Kit", "Love, Sam"]
    assert len({entry.key for entry in result.entries}) == 4


@pytest.mark.parametrize(
    "content",
    [
        "Lovely day\n14/05/2024, 21:15 was when it rained\n",
        "1.5 hours in a queue\n10/10 would go again\nMay be fine\n",
        "1\nMira: hello\n",
    ],
)
def test_any_other_txt_is_one_text_a_line(content):
    assert [row.text for row in rows("lines.txt", content)] == content.splitlines()


@pytest.mark.parametrize(
    "content",
    [
        "2024-05-14 21:15:00 - server: started\n2024-05-14 21:15:01 - server: stopped\n",
        "[2024-05-14 21:15:00] INFO: started\n[2024-05-14 21:15:01] INFO: stopped\n",
        "14/05/2024 21:15 - watered the beans\n15/05/2024 08:00 - slugs again\n",
        "Chat with Sam\n21:15\tMira\tHello\n21:16\tSam\tHi\n",
        "May 14, 2024 9:15 PM\nHello\n\nTue, 14 May 2024\nHi\n",
    ],
)
def test_lines_that_open_with_times_are_no_plain_list(content):
    for reader in (read, rows):
        with pytest.raises(KernleError, match="a format that we don't know"):
            reader("lines.txt", content)
    assert [row.text for row in rows("lines.txt", format="txt")] == content.splitlines()


def test_a_chat_can_be_read_as_lines_or_as_a_table_on_request():
    assert len(rows("chat.txt", exports.whatsapp_android(CHAT), format="txt")) == 4
    [first, *_] = rows("result.json", exports.telegram(CHAT), column="from")
    assert (first.text, list(first.cells)) == ("Mira", ["id", "type", "date", "from", "text"])


def test_a_chat_on_a_pipe():
    piped = run("emotion", "detect", "--input", "-", "--json", stdin=exports.whatsapp_android(CHAT))
    assert [json.loads(line)["speaker"] for line in piped.stdout.splitlines()] == [
        name for _, name, _ in CHAT
    ]


@pytest.mark.parametrize(
    "name", ["result.json", "discord.json", "Club - Text - Allotment [12].csv", "Allotment.json"]
)
def test_an_export_that_is_a_table_too_keeps_its_columns(name):
    write(name, CHATS[name]([*CHAT, (CHAT[2][0], "Zoë", "Done :tada: <:leek:42>")]))
    column = "text" if name == "result.json" else "content"
    for as_chat, as_table in zip(rows(name), rows(name, column=column), strict=True):
        assert list(as_chat.cells.items())[: len(as_table.cells)] == list(as_table.cells.items())


def test_telegram_formatting_zones_and_whole_accounts():
    chat = exports.telegram(CHAT[:1])
    chat["messages"][0] |= {
        "text": ["So ", {"type": "bold", "text": "pleased"}],
        "date_unixtime": "1715583900",
    }
    chat["messages"].append({"id": 9, "type": "service", "date": "2024-05-13T10:00:00", "text": ""})
    account = {"about": "From Telegram", "chats": {"list": [chat, exports.telegram(CHAT[1:2], 8)]}}
    write("export/result.json", account)
    write("export/files/prices.csv", "text\nNot a message\n")
    result = read("export")
    assert [entry.text for entry in result.entries] == ["So pleased", CHAT[1][2]]
    assert result.entries[0].at.isoformat() == "2024-05-13T09:05:00+02:00"
    assert result.skipped == {"notices and attachments": 1}


def test_telegram_with_only_unix_time_and_a_rich_message():
    def plain(text):
        return {"type": "plain", "text": text}

    bold = {"type": "concat", "text": [plain("So "), {"type": "bold", "text": plain("proud")}]}
    tasks = [{"task_state": state, "text": plain(state)} for state in ("checked", "unchecked")]
    blocks = [
        {"type": "paragraph", "text": bold},
        {"type": "code", "text": plain("kill -9")},
        {"type": "list", "items": tasks},
    ]
    message = {"type": "message", "date_unixtime": "1715583900", "rich_message": {"blocks": blocks}}
    [entry] = read("result.json", {"type": "personal_chat", "messages": [message]}).entries
    assert (entry.text, entry.at.timestamp()) == ("So proud\nchecked", 1715583900)


def test_the_later_of_two_exports_has_the_edit():
    write("both/1.json", exports.telegram(CHAT[:1]))
    write("both/2.json", exports.telegram([(*CHAT[0][:2], "Under the mat.")]))
    assert texts("both") == ["Under the mat."]


def test_metas_download_has_many_files_and_notices():
    at = CHAT[0][0]
    lines = ["Mira sent an attachment.", "Liked a message", "Mum sent a photo."]
    download = {
        "messages/inbox/mira_1/message_1.json": exports.messenger(CHAT[1:]),
        "messages/inbox/mira_1/message_2.json": exports.messenger([(at, "Mira", x) for x in lines]),
    }
    assert texts("meta.zip", zip_of(download)) == ["Mum sent a photo.", CHAT[1][2], CHAT[2][2]]


def test_slacks_markup_becomes_what_the_writer_saw():
    day = exports.slack_day(CHAT[:1] * 3)
    day[0]["text"] = "<@UMira> see <https://x.test|the plan> in <#C1|seeds> :sob::+1::skin-tone-2:"
    day[1] |= {"subtype": "channel_join"}
    day[2] |= {"bot_profile": {"name": "Builds"}}
    users = [{"id": "UMira", "profile": {"real_name": "Mira"}, "tz": "Asia/Tokyo"}]
    [entry] = read("s.zip", zip_of({"users.json": users, "plot/2024-05-13.json": day})).entries
    assert entry.text == "@Mira see the plan in #seeds 😭👍"
    assert entry.at.isoformat() == "2024-05-13T18:05:00+09:00"


def test_discords_notices_and_attachments():
    at = CHAT[0][0]
    lines = ["Pinned a message.", "Yes <:leek:42>\n\n{Attachments}\nhttps://x.test/a.png"]
    assert texts("d.txt", exports.discord_text([(at, "Mira", x) for x in lines])) == ["Yes :leek:"]


def test_discords_bots_and_forwards_are_not_the_senders_words():
    export = exports.discord_json(CHAT)
    export["messages"][0]["author"]["isBot"] = True
    export["messages"][1] |= {"content": "", "forwardedMessage": {"content": "I hate this"}}
    result = read("d.json", export)
    assert (len(result.entries), result.skipped) == (1, {"bots' and forwarded messages": 2})
    forward = (CHAT[0][0], "Mira", "\n{Forwarded Message}\nI hate this")
    assert texts("d.txt", exports.discord_text([forward, CHAT[2]])) == [CHAT[2][2]]


def test_slacks_uploads_and_its_zips_names():
    day = exports.slack_day(CHAT[:2])
    notice = "<@UMira> uploaded a file: <https://x.test/f|Disaster plan>"
    day[0] |= {"subtype": "file_share", "text": notice}
    day[1] |= {"subtype": "file_share", "text": f"{notice} and commented: Done at last"}
    unflagged = zip_of({"caf##/2024-05-13.json": day}).replace(b"caf##", "café".encode())
    [entry] = read("s.zip", unflagged).entries
    assert (entry.text, entry.fields["conversation"]) == ("Done at last", "café")


TALK = [(at, role, text) for (at, _, text), role in zip(CHAT, ["user", "assistant"], strict=False)]


@pytest.mark.parametrize("export", [exports.chatgpt, exports.claude])
def test_a_talk_with_an_assistant(export, k):
    result = read("talk.json", export(TALK))
    assert said(result) == [message[1:] for message in TALK]
    assert result.entries[0].at == datetime.fromisoformat(f"{TALK[0][0]}Z")
    assert result.entries[0].fields == {"conversation": "Allotment"}
    assert read("one.json", export(TALK)[0]) == result
    others = {"user.json": {"id": "u"}, "users.json": [], "chat.html": "<html>", "a.txt": "Sent"}
    zipped = read("export.zip", zip_of({"conversations.json": export(TALK), **others}))
    assert (zipped.entries, zipped.warnings) == (result.entries, [])
    k.import_file(write("earlier.json", export(TALK[:1])))
    report = k.import_file("export.zip")
    assert (report.added, report.already_present) == ({"note": 1}, 1)


def test_of_chatgpts_tree_only_what_was_shown_is_read():
    at = TALK[0][0]
    lines = [("system", "Be kind"), ("user", "Hi"), ("assistant", "search()"), ("tool", "Found")]
    answer = "Hello\ue200cite\ue202turn0\ue201\n```py\nraise `Error`\n```"
    [talk] = exports.chatgpt([(at, *line) for line in [*lines, ("assistant", answer)]])
    nodes = talk["mapping"]
    nodes["n2"]["message"]["recipient"] = "web"
    nodes["n1"]["message"]["content"]["parts"].insert(0, {"asset_pointer": "file-1"})
    nodes["retry"] = exports.chatgpt([(TALK[1][0], "assistant", "Go away")])[0]["mapping"]["n0"]
    nodes["retry"]["parent"] = "n1"
    assert texts("c.json", [talk]) == ["Hi", "Hello"]
    assert texts("c.json", [talk | {"current_node": None}]) == ["Hi", "Go away"]
    nodes["n0"]["parent"] = "n4"
    assert texts("c.json", [talk]) == ["Hi", "Hello"]


def test_talks_are_streamed_past_the_limit_of_other_exports(monkeypatch):
    for module in (files, fields):
        monkeypatch.setattr(module, "MAX_EXPORT_BYTES", 5000)
    talks = [exports.claude(TALK)[0] | {"uuid": f"c{n}", "more": [1.5, None]} for n in range(40)]
    whole = json.dumps(talks)
    for chunk in (1, 2, 7, 61, 1000):
        monkeypatch.setattr(fields, "_CHUNK", chunk)
        assert len(texts("t.zip", zip_of({"conversations.json": whole}))) == 80
    for damaged in (whole[:-1], whole[:-300], whole + whole, whole.replace('"c7"', "c7")):
        with pytest.raises(KernleError, match="not valid JSON"):
            read("t.json", damaged)
    with pytest.raises(KernleError, match="too much text"):
        read("t.json", [talks[0] | {"more": "x" * 20_000}])


@pytest.mark.parametrize(
    "content",
    [
        "23:59:35\t From  Minh To  to  Everyone : Note: hi\n00:03:12\t From Dr. Berg : Late\n",
        "23:59:35 Von Minh To an Alle:\n\tNote: hi\n00:03:12 Von Dr. Berg an Minh(Privat):\n\tLate",
        "23:59:35 From Minh To To Everyone:\n\tNote: hi\n00:01:00 From Kit to Everyone:\n\tReacted"
        ' to "Note: hi" with 👍\n00:03:12 From Dr. Berg to Everyone:\n\tReplying to "Note: hi"\n'
        "\t\n\tLate\n",
        "[Minh To] 23:59:35\nNote: hi\n\n[Dr. Berg] 00:03:12\nLate\n",
    ],
)
def test_zooms_chat_and_captions(content):
    result = read("2024-05-13 23.30.00 Seeds/meeting_saved_chat.txt", content)
    assert said(result) == [("Minh To", "Note: hi"), ("Dr. Berg", "Late")]
    assert [str(e.at) for e in result.entries] == ["2024-05-13 23:59:35", "2024-05-14 00:03:12"]
    assert result.entries[0].fields["conversation"] == "2024-05-13 23.30.00 Seeds"
    assert [entry.at for entry in read("moved.txt", content).entries] == [None, None]


def test_a_zoom_recordings_chat_counts_from_its_start():
    [entry] = read("GMT20240513-090000_RecordingnewChat.txt", "00:05:12\tMira K:\tHi\n").entries
    assert (entry.speaker, entry.at) == ("Mira K", datetime.fromisoformat("2024-05-13T09:05:12Z"))


def test_subtitles_keep_titles_numbers_and_angle_brackets():
    turns = [
        ("Prof. J. R. Lee", "I <3 you, x > y"),
        ("+1 555 0100", "a<b and c>d"),
        (None, "Fine then. Remember: beans"),
    ]
    lines = (f"{name}: {text}" if name else f"<c.red>{text}</c>" for name, text in turns)
    cues = (f"00:0{n}.000 --> 00:0{n}.500\n{line}" for n, line in enumerate(lines))
    assert said(read("call.vtt", "\n\n".join(["WEBVTT", *cues]))) == turns


def test_role_lists_in_their_other_shapes():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "x"}}]
    messages = [{"role": "user", "content": parts}, {"role": "assistant", "content": None}]
    shapes = {
        "request.json": {"model": "m", "messages": messages, "tools": [{"name": "search"}]},
        "lists.json": [messages],
        "lists.jsonl": json.dumps(messages),
        "logs.json": [{"conversation_id": "c1", "conversation": messages}],
        "lines.jsonl": "\n".join(map(json.dumps, messages)),
    }
    for name, content in shapes.items():
        assert said(read(name, content)) == [("user", "Look")], name
    result = read("cut.jsonl", exports.role_lists(CHAT) + '{"messages": [{"ro')
    assert len(result.entries) == 3 and "row 2 was left out" in result.warnings[0]


def test_subtitles_give_a_text_for_each_cue_and_voice():
    srt = (
        "1\r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}<i>I never\r\nliked it.</i>\r\n\r\n"
        "2\r\n00:00:04,000 --> 00:00:05,000\r\n[door slams]\r\n"
    )
    [entry] = read("film.srt", srt).entries
    assert (entry.text, entry.at) == ("I never liked it.", None)
    assert entry.fields == {
        "conversation": "film",
        "start": "00:00:01.000",
        "end": "00:00:03.000",
    }
    teams = "WEBVTT\n\nNOTE x\n\na-1\n00:01.000 --> 00:02.000\n<v Mira K>R&amp;D</v>\n<v Sam>Yes"
    zoom = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\nMira K: R&D\n\n2\n00:00:02.000 --> "
    for content in (teams, zoom + "00:00:03.000\nSam: Yes\n"):
        assert said(read("call.vtt", content)) == [("Mira K", "R&D"), ("Sam", "Yes")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", json.dumps(exports.telegram(CHAT))[:-20], "not valid JSON.*cut short"),
        ("a.json", exports.discord_json(CHAT) | {"messages": 3}, "no list where each message"),
        ("a.json", json.dumps(exports.telegram(CHAT)).replace("2024-", "x"), "message 1.*no date"),
        ("a.txt", exports.whatsapp_android(CHAT).encode("cp1252", "replace"), "`encoding=`"),
        ("a.srt", "Just words\n", "not valid subtitles"),
        ("a.html", "<html>", "export it as JSON"),
        ("a.zip", zip_of({"messages.html": "<html>"}), "exported again as JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)  # fmt: skip
def test_a_reader_that_fails_says_why(name, content, cause):
    for reader in (read, rows):
        with pytest.raises(KernleError, match=cause):
            reader(name, content)
    assert gc.isenabled()  # it is paused while reading


def test_one_unreadable_file_stores_nothing():
    write("chats/1.txt", exports.whatsapp_android(CHAT))
    write("chats/2.json", json.dumps(exports.telegram(CHAT))[:-20])
    assert "2.json is not valid JSON" in error_of("import", "chats")
    assert not Kernle().path.exists()


def test_a_zip_has_a_limit_on_its_files_and_is_never_unpacked(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    chat = zip_of({"../_chat.txt": "", "a/_chat.txt": exports.whatsapp_android(CHAT)})
    assert len(texts("chat.zip", chat)) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["chat.zip"]
    monkeypatch.setattr(files, "MAX_ZIP_FILES", 1)
    with pytest.raises(KernleError, match="over 1 files"):
        read("chat.zip")


def test_windows_leaves_stars_and_tildes_in_a_text():
    write("a file", "")
    # Click expands arguments where os.name is "nt", so its view of that alone is replaced.
    script = (
        "import click.core, os, types; from kernle_nlp.cli import main;"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    )
    subprocess.run([sys.executable, "-c", script, "raw", "*"], check=True)
    assert [capture["blob"] for capture in Kernle().list_raw()] == ["*"]
