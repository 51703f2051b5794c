"""Talks with ChatGPT and Claude: conversations.json, or the export's zip or folder.

Recognised by a `mapping` of messages (ChatGPT), or by `chat_messages` (Claude).
They reach hundreds of megabytes, so they are read one conversation at a time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kernle_nlp.core import checks
from kernle_nlp.core.entry import Entry
from kernle_nlp.formats.chats.roles import message_text
from kernle_nlp.formats.dates import from_milliseconds, read_date
from kernle_nlp.formats.entries import Keys, ReadResult, merged
from kernle_nlp.formats.fields import as_list, first_name, inner, json_items, text_field
from kernle_nlp.formats.files import File, InputFiles
from kernle_nlp.formats.recognition import FolderFormat

_SPEAKERS = {"user": "user", "human": "user", "assistant": "assistant"}
_SPOKEN = (None, "text", "multimodal_text")  # not thoughts, code, or a tool's output
_FENCED_CODE = re.compile(r"^ *```[^`\n]*\n.*?(?:^ *```|\Z)", re.M | re.S)
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【\\d[^【】]*†[^【】]*】|[\ue200-\ue206]")


@dataclass(frozen=True)
class _Message:
    id: object
    role: object
    text: str
    time: object


def find(source: InputFiles) -> list[File]:
    """The export's other files hold the account, and what was uploaded."""
    talks = list(filter(_app, source.files))
    is_export = any(file.path.name.startswith("conversations") for file in talks)
    own = {"user.json", "users.json", "chat.html"} & {file.path.name for file in source.files}
    return talks + [file for file in source.files if is_export and own and file not in talks]


def read(files: list[File], source: InputFiles) -> ReadResult:
    results = [_read_file(file, app) for file in files if (app := _app(file))]
    if others := len(files) - len(results):
        results[0].skipped["files without conversations"] = others
    return merged(results)


def _app(file: File) -> str | None:
    if file.is_json_with("chat_messages", "uuid"):
        return "Claude"
    keys = "parent", "author", "current_node"
    return "ChatGPT" if any(file.is_json_with("mapping", "message", k) for k in keys) else None


def _read_file(file: File, app: str) -> ReadResult:
    result, keys = ReadResult(app), Keys(app.lower())
    messages_of = _claude_messages if app == "Claude" else _chatgpt_messages
    for number, talk in enumerate(json_items(file), 1):
        place = f"{file.name}, conversation {number}"
        with result.one_entry(place):
            talk_id = first_name(*(inner(talk, name) for name in ("conversation_id", "id", "uuid")))
            title = first_name(inner(talk, "title"), inner(talk, "name"), talk_id, "untitled")
            time = inner(talk, "create_time") or inner(talk, "created_at")
            for count, message in enumerate(messages_of(talk), 1):
                time = message.time or time  # some have none of their own
                words = _CITATION.sub("", _FENCED_CODE.sub("", message.text)).strip()
                if not (words and (speaker := _SPEAKERS.get(str(message.role).strip().lower()))):
                    result.skipped["instructions, tools and attachments"] += 1
                    continue
                with result.one_entry(f"{place}, message {count}"):
                    key = keys.next(talk_id or title, message.id or count)
                    fields = {"conversation": title}
                    result.add(Entry(key, words, _moment(time), [], None, speaker, fields))
    return result


def _chatgpt_messages(talk: Any) -> Iterator[_Message]:
    for node_id, message in _kept_branch(talk):
        is_shown = (
            inner(message, "recipient") in (None, "all")
            and inner(message, "content", "content_type") in _SPOKEN
            and not inner(message, "metadata", "is_visually_hidden_from_conversation")
        )
        text = message_text(message) if is_shown else ""
        yield _Message(node_id, inner(message, "author", "role"), text, message.get("create_time"))


def _kept_branch(talk: Any) -> list[tuple[str, dict[str, Any]]]:
    """An edit or a retry starts a branch. The one on the screen ends at `current_node`."""
    if not isinstance(nodes := inner(talk, "mapping"), dict):
        raise ValueError("it has no mapping of messages; export it again")

    def time(node_id: str) -> float:
        found = inner(nodes[node_id], "message", "create_time")
        return found if isinstance(found, int | float) else 0

    last = str(talk.get("current_node"))
    if last not in nodes:
        parents = {str(inner(node, "parent")) for node in nodes.values()}
        last = max((each for each in reversed(nodes) if each not in parents), key=time, default="")
    branch: dict[str, Any] = {}
    while last in nodes and last not in branch:
        branch[last], last = inner(nodes[last], "message"), str(inner(nodes[last], "parent"))
    return [pair for pair in reversed(branch.items()) if isinstance(pair[1], dict)]


def _claude_messages(talk: Any) -> Iterator[_Message]:
    if not isinstance(messages := inner(talk, "chat_messages"), list):
        raise ValueError("it has no list of messages; export it again")
    for message in messages:
        # Its own `text` has the thinking and the tools mixed in, so the parts come first.
        parts = as_list(inner(message, "content"))
        spoken = [part for part in parts if inner(part, "type") == "text"] if parts else [message]
        text = "\n".join(text_field(part, "text") for part in spoken)
        yield _Message(message.get("uuid"), message.get("sender"), text, message.get("created_at"))


def _moment(time: object) -> datetime | None:
    """On this computer's clock, since neither export has the writer's zone."""
    if isinstance(time, str):
        time = checks.moment(read_date(time))[0].timestamp()
    return None if time is None else from_milliseconds(time)


FORMATS = [FolderFormat(find, read)]
