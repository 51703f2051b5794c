"""What DiscordChatExporter writes.

JSON is recognised by its `guild`, `channel` and `messages`, CSV by the columns Author, Date and
Content with AuthorID or Attachments, and text by the guild and channel in its head.
"""

import re
from dataclasses import replace
from typing import Any

from kernle_nlp.core.entry import Entry
from kernle_nlp.formats.cells import as_text
from kernle_nlp.formats.dates import day_comes_first, read_date
from kernle_nlp.formats.entries import Keys, ReadResult
from kernle_nlp.formats.fields import edit_time, first_name, inner, numbered, text_field
from kernle_nlp.formats.files import File
from kernle_nlp.formats.markup import with_emoji, without_code_blocks
from kernle_nlp.formats.recognition import FileFormat, TableFormat
from kernle_nlp.formats.table import ReadOptions, Table, find_column
from kernle_nlp.formats.tables.entries import table_entries

_WRITTEN_BY_PEOPLE = ("", "Default", "Reply", "0", "19")
_OWN_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
# CSV and text give no type, so the exporter's own sentences are known by their words.
_NOTICE = re.compile(
    r"(?:Pinned a message|Joined the server|Started a thread|Changed the channel icon"
    r"|Left the group|Started a call that lasted .{1,30}"
    r"|(?:Added|Removed) .{1,80} the group)\.|Changed the channel name: .*"
)
_TEXT_HEAD = re.compile(r"\s*={10,} *\nGuild: .*\nChannel: (?:.* / )?(.*)\n")
_TEXT_MESSAGE = re.compile(
    r"^\[(\d[^\[\]\n]{4,30}\d[:.]\d\d[^\[\]\n]{0,10})\] (.+?)(?: \(pinned\))? ?$", re.M
)
_TEXT_EXTRAS = re.compile(
    r"^(?:\{(?:Attachments|Embed|Reactions|Stickers|Forwarded Message)\}|={10,}) *$", re.M
)
_FILE_NAME = re.compile(r"(?:.* - )?(.+?) \[\d+\].*")  # Guild - Category - channel [id]


def read_json(file: File) -> ReadResult | None:
    document = file.json()
    if not isinstance(inner(document, "channel"), dict) or "messages" not in document:
        return None
    channel = first_name(inner(document, "channel", "name"), file.path.stem)
    result, keys = ReadResult("Discord"), Keys("discord")
    for place, message in numbered(file.name, "message", document["messages"]):
        with result.one_entry(place):
            content, author = text_field(message, "content"), message.get("author")
            if str(message.get("type", "")) not in _WRITTEN_BY_PEOPLE:
                result.skipped["notices and attachments"] += 1
                continue
            if inner(author, "isBot") or _is_forwarded(message):
                result.skipped["bots' and forwarded messages"] += 1
                continue
            at = read_date(text_field(message, "timestamp"))
            entry = Entry(
                keys.next(message.get("id", at)),
                _words(content),
                at,
                speaker=first_name(inner(author, "nickname"), inner(author, "name")),
                fields={"conversation": channel},
                revision=edit_time(message.get("timestampEdited"), message.get("timestamp")),
                cells=message,
            )
            result.add(entry)
    return result


def _is_forwarded(message: dict[str, Any]) -> bool:
    """Beside a `forwardedMessage`, any `content` is the sender's own."""
    if message.get("forwardedMessage"):
        return not message.get("content")
    return bool(inner(message, "reference", "type") == "Forward")


def read_text(file: File) -> ReadResult:
    text = file.text()
    head, *parts = _TEXT_MESSAGE.split(text)
    channel = first_name(*_TEXT_HEAD.findall(head), file.path.stem)
    day_first = day_comes_first(parts[::3], file.name, file.options.day_first)
    result, keys = ReadResult("Discord", shared_keys=True), Keys("discord-text")
    messages = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    for place, (written, speaker, body) in numbered(file.name, "message", messages):
        with result.one_entry(place):
            at, words = read_date(written, day_first), _cell_words(_TEXT_EXTRAS.split(body)[0])
            key = keys.next(at, *words.split())
            result.add(
                Entry(key, words, at, [], None, first_name(speaker), {"conversation": channel})
            )
    return result


def read_csv(table: Table, options: ReadOptions, keys: Keys) -> ReadResult:
    stem = re.split(r"[/\\]", table.name)[-1].rsplit(".", 1)[0]
    channel = first_name(*_FILE_NAME.findall(stem), stem)
    return replace(table_entries(table, options, keys, "Author", channel), format="Discord")


def _words(content: str) -> str:
    return with_emoji(_OWN_EMOJI.sub(r"\1", without_code_blocks(content))).strip()


def _cell_words(content: str) -> str:
    return "" if _NOTICE.fullmatch(content.strip()) else _words(content)


def _row_words(cells: dict[str, Any]) -> str:
    return _cell_words(as_text(cells.get(find_column(cells, "Content") or "")))


FORMATS = [
    FileFormat(lambda file: file.is_json_with("guild", "channel", "messages"), read_json),
    FileFormat(lambda f: f.kind in ("txt", "") and bool(_TEXT_HEAD.match(f.start())), read_text),
]
TABLE = TableFormat("Content", _row_words, read_csv)
