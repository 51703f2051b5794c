"""Reading a chat, against scoring it, and against reading a tenth of it.

python benchmarks/chat_reading.py [--messages 200000] [--scored 200000] [--repeats 3] [FILE...]

Each message joins two random runs of words from the sample diary, so the detector's memory of
repeats hardly helps it. With a smaller --scored, the time to score is scaled up from that many.
"""

import argparse
import cProfile
import csv
import io
import json
import pstats
import random
import statistics
import tempfile
import tracemalloc
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from timing import machine, median_seconds

from kernle_nlp import detect_many
from kernle_nlp.formats.inputs import read_entries
from kernle_nlp.formats.table import ReadOptions

DIARY = Path(__file__).parent.parent / "data/journal/fictional-diary.json"
NAMES = ["Ana", "Ben", "Chidi"]


def messages(count):
    """Of 4 to 14 words, a few minutes apart."""
    entries = json.loads(DIARY.read_bytes())["entries"]
    words = " ".join(f"{entry['title']} {entry['body']}" for entry in entries).split()
    rng, at = random.Random(0), datetime(2019, 1, 13, tzinfo=UTC)
    for _ in range(count):
        at += timedelta(seconds=rng.randint(1, 1200))
        starts = [rng.randrange(len(words) - 7) for _ in range(2)]
        text = " ".join(w for start in starts for w in words[start : start + rng.randint(2, 7)])
        yield at, rng.choice(NAMES), text


def whatsapp(chat):
    return "".join(f"{at:%m/%d/%y, %I:%M %p} - {name}: {text}\n" for at, name, text in chat)


def telegram(chat):
    items = [
        {"id": n, "type": "message", "date": at.isoformat()[:19],
         "date_unixtime": str(int(at.timestamp())), "from": name, "from_id": f"user{name}",
         "text": text, "text_entities": [{"type": "plain", "text": text}]}
        for n, (at, name, text) in enumerate(chat)
    ]  # fmt: skip
    return json.dumps({"name": "Chat", "type": "private_group", "id": 1, "messages": items})


def messenger(chat):
    items = [
        {"sender_name": name, "timestamp_ms": int(at.timestamp() * 1000), "content": text}
        for at, name, text in reversed(chat)
    ]
    return json.dumps({"participants": [{"name": name} for name in NAMES], "messages": items})


def slack(chat):
    days, packed = defaultdict(list), io.BytesIO()
    for at, name, text in chat:
        message = {"type": "message", "user": name, "text": text, "ts": f"{at.timestamp():.6f}"}
        days[at.date()].append(message)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("users.json", json.dumps([{"id": name, "name": name} for name in NAMES]))
        for day, items in days.items():
            archive.writestr(f"general/{day}.json", json.dumps(items))
    return packed.getvalue()


def discord_json(chat):
    items = [
        {"id": str(n), "type": "Default", "timestamp": at.isoformat(), "content": text,
         "author": {"id": name, "name": name}, "attachments": [], "reactions": []}
        for n, (at, name, text) in enumerate(chat)
    ]  # fmt: skip
    return json.dumps({"guild": {"name": "Club"}, "channel": {"name": "chat"}, "messages": items})


def discord_csv(chat):
    file = io.StringIO()
    rows = ([name, name, at.isoformat(), text, "", ""] for at, name, text in chat)
    header = ["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"]
    csv.writer(file).writerows([header, *rows])
    return file.getvalue()


def discord_text(chat):
    head = f"{'=' * 62}\nGuild: Club\nChannel: chat\n{'=' * 62}\n\n"
    return head + "".join(f"[{at:%m/%d/%Y %I:%M %p}] {name}\n{text}\n\n" for at, name, text in chat)


def webvtt(chat):
    def clock(second):
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.000"

    cues = (f"{clock(n)} --> {clock(n + 1)}\n<v {m[1]}>{m[2]}</v>" for n, m in enumerate(chat))
    return "\n\n".join(["WEBVTT", *cues])


def roles(chat):
    return json.dumps([{"role": name, "content": text} for _, name, text in chat])


def zoom(chat):
    return "".join(f"{at:%T} From {name} to Everyone:\n\t{text}\n" for at, name, text in chat)


def talks(chat):
    """Of twenty messages each."""
    for start in range(0, len(chat), 20):
        turns = enumerate(chat[start : start + 20])
        yield (
            f"c{start}",
            [(n, at, ("user", "assistant")[n % 2], text) for n, (at, _, text) in turns],
        )


def chatgpt(chat):
    def node(n, at, role, text):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "create_time": at.timestamp(), "content": content}
        return {"message": message | {"metadata": {"search": "x" * 1000}}, "parent": str(n - 1)}

    items = [
        {"id": id, "mapping": {t[0]: node(*t) for t in turns}, "current_node": str(len(turns) - 1)}
        for id, turns in talks(chat)
    ]
    return json.dumps(items)


def claude(chat):
    def message(n, at, role, text):
        return {"uuid": f"m{n}", "sender": role, "created_at": at.isoformat(), "text": text}

    return json.dumps(
        [{"uuid": id, "chat_messages": [message(*t) for t in turns]} for id, turns in talks(chat)]
    )


FILES = {
    "whatsapp.txt": whatsapp,
    "telegram.json": telegram,
    "messenger.json": messenger,
    "slack.zip": slack,
    "discord.json": discord_json,
    "discord.csv": discord_csv,
    "discord.txt": discord_text,
    "meeting.vtt": webvtt,
    "roles.json": roles,
    "zoom.txt": zoom,
    "chatgpt.json": chatgpt,
    "claude.json": claude,
}


def reading(path, chat, copies):
    """Every copy is kept, so that ten small chats need as much new memory as a large one."""
    content = FILES[path.name](chat)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read():
        for result in [read_entries(path, ReadOptions()) for _ in range(copies)]:
            assert len(result.entries) + result.skipped.total() == len(chat)

    return read


def calls(work):
    """Unlike a time, the number of function calls is the same in every run."""
    with cProfile.Profile() as profile:
        work()
    return pstats.Stats(profile).total_calls


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE", help=", ".join(FILES))
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--scored", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    chat = list(messages(asked.messages))
    texts = [text for _, _, text in chat[: asked.scored]]
    list(detect_many(["Load the model first."]))
    scoring = median_seconds(lambda: list(detect_many(texts)), 1) * len(chat) / len(texts)
    print(f"{machine()}\nScoring {len(chat):,} messages: {scoring:.1f} s (from {len(texts):,})")
    titles = "Seconds to read | Share of scoring | Times a tenth of the chat | In calls | In memory"
    print(f"| File | {titles} | Memory for each byte |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in asked.files or FILES:
            small = reading(Path(folder, "small", name), chat[: len(chat) // 10], 10)
            large = reading(Path(folder, "large", name), chat, 1)
            # In turns, so that a slow spell of the machine falls on both.
            turns = [[median_seconds(w, 1) for w in (small, large)] for _ in range(asked.repeats)]
            tenths, whole = map(statistics.median, zip(*turns, strict=True))
            growth = f"{10 * whole / tenths:.1f} | {10 * calls(large) / calls(small):.2f}"
            tenth = peak_bytes(reading(Path(folder, "small", name), chat[: len(chat) // 10], 1))
            peak, size = peak_bytes(large), Path(folder, "large", name).stat().st_size
            growth += f" | {peak / tenth:.1f} | {peak / size:.1f}"
            print(f"| {name} | {whole:.2f} | {whole / scoring:.1%} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
