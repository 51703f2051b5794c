"""The full-text index. Readers bring it up to date, so that writing stays quick.

FTS5 keeps the words of a deleted row until its whole table is rebuilt. So the index is cut into
tables of a fixed size, and erasing rebuilds only the one that it touches.
"""

import json
import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

from kernle_nlp.core.records import EXPERIENCES
from kernle_nlp.core.selection import Selection
from kernle_nlp.store.database import Database
from kernle_nlp.store.rows import LISTED, to_sql
from kernle_nlp.store.selecting import condition
from kernle_nlp.text.words import HAN, HANGUL, THAI, UNSPACED

if TYPE_CHECKING:
    from kernle_nlp.store.connection import Store

PART_SIZE = 8192  # memories, by their numbers; part of the format
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_INDEXED_TOGETHER = 20_000

# Korean has spaces, but joins its particles to the word.
_JOINED = UNSPACED + HANGUL
JOINED_RUN = re.compile(f"[{_JOINED}]+")
_JOINED_CHARACTER = re.compile(f"[{_JOINED}]")
_LONE_HAN = re.compile(f"(?<![{HAN}])[{HAN}](?![{HAN}])")
_THAI = re.compile(f"[{THAI}]")
# The dot that "İ" leaves, optional Hebrew and Arabic vowels, and the marks that style an emoji.
_OPTIONAL_MARKS = re.compile("[\u0307\u0591-\u05bd\u0640\u064b-\u065f\ufe00-\ufe0f\u20e3]")


def catch_up(store: "Store") -> None:
    new = "from memories where seq > (select words_up_to from marks)"
    pending = f"select exists (select 1 {new}) or exists (select 1 from reworded)"
    with store.reading() as db:
        more = db.execute(pending).fetchone()[0]
    while more:  # in steps, so that writers get their turn
        with store.caching() as db:
            _remove_outdated(db)
            columns = "seq, text, outcome, lessons"
            again = db.execute(f"select {columns} from memories where seq in reworded").fetchall()
            rows = db.execute(
                f"select {columns} {new} order by seq limit {_INDEXED_TOGETHER}"
            ).fetchall()
            if rows:
                _extend(db, rows[-1][0])
            for part, group in groupby(again + rows, lambda row: row[0] // PART_SIZE):
                db.executemany(
                    f"insert into words_{part} (rowid, text) values (?, ?)",
                    (
                        (number, _indexed("\n".join([text, outcome, *json.loads(lessons)])))
                        for number, text, outcome, lessons in group
                    ),
                )
            db.execute("delete from reworded")
        more = len(rows) == _INDEXED_TOGETHER


def erase_outdated(db: Database) -> None:
    """The earlier words of every memory that was reworded or removed."""
    for part in _remove_outdated(db):
        # The quicker 'optimize' may keep the words, as marks of their deletion. And in SQLite 3.40
        # each one adds a level to the index, which reads as damaged after a thousand.
        db.execute(f"insert into words_{part} (words_{part}) values ('rebuild')")
    db.execute("delete from reworded where seq not in (select seq from memories)")


def frequency(db: Database, word: str, most: int) -> int:
    """How many memories have the word, counting up to `most`."""
    found = 0
    for part in reversed(_parts(db)):
        if found < most:
            found += _count(db, part, _any_of([word]), most - found)
    return found


def scores(
    db: Database, words: Sequence[str], among: list[int] | None, bounds: list[int], most: int
) -> dict[int, float]:
    """Numbers and BM25 scores of the latest memories that have each word. `among` is in order."""
    count = "select count(*) from words_{}_docsize"
    sizes = {part: db.execute(count.format(part)).fetchone()[0] for part in _parts(db)}
    listed = {part: _listed_in(part, among) for part in sizes}
    found: defaultdict[int, float] = defaultdict(float)
    for query in (_any_of([word]) for word in words):
        counts = {part: _count(db, part, query) for part in sizes}
        rarity, left = _rarity(sum(counts.values()), sum(sizes.values())), most
        for part in reversed(sizes):
            if not (counts[part] and left) or listed[part] == "[]":
                continue
            # The plus keeps SQLite from running the whole match once for each number.
            only = "" if among is None else f"and +rowid in {LISTED}"
            sql = f"""select rowid, -bm25(words_{part}) from words_{part}(?)
                where rowid between ? and ? {only} order by rowid desc limit ?"""
            values = [query, *bounds, *filter(None, [listed[part]]), left]
            rows = db.execute(sql, values).fetchall()
            # FTS5 weighs a word by how rare it is in one table. It should be in the whole stack.
            scale = rarity / _rarity(counts[part], sizes[part])
            for number, score in rows:
                found[number] += scale * score
            left -= len(rows)
    return found


def mentioned_since(db: Database, words: Sequence[str], since: datetime) -> bool:
    """Whether an episode or note from that time on has any of the words."""
    where, values = condition(db, Selection(EXPERIENCES, since))
    earliest = f"select min(seq) from memories indexed by memories_by_time where {where}"
    if not words or (first := db.execute(earliest, values).fetchone()[0]) is None:
        return False
    sql = f"""select 1 from words_{{}}(?) words cross join memories on seq = words.rowid
        where words.rowid >= ? and {where} limit 1"""
    return any(
        db.execute(sql.replace("{}", str(part), 1), [_any_of(words), first, *values]).fetchone()
        for part in _parts(db)[first // PART_SIZE :]
    )


def folded(text: str) -> str:
    """One spelling for "İstanbul" and "ISTANBUL", or "Straße" and "STRASSE"."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return text.replace("ı", "i").replace("ё", "е")


def pieces(text: str) -> Iterator[str]:
    """What may be words in the text's unspaced runs: each two characters, or four in Thai."""
    for run in JOINED_RUN.findall(folded(text)):
        length = 4 if _THAI.match(run) else 2
        yield from (run[start : start + length] for start in range(max(1, len(run) - length + 1)))
        yield from _LONE_HAN.findall(run)


def _parts(db: Database) -> range:
    last = db.execute("select words_up_to from marks").fetchone()[0]
    return range(last and last // PART_SIZE + 1)


def _extend(db: Database, last: int) -> None:
    for part in range(len(_parts(db)), last // PART_SIZE + 1):
        db.execute(
            f'create virtual table words_{part} using fts5 (text, tokenize = "{_TOKENIZER}")'
        )
    db.execute("update marks set words_up_to = ?", [last])


def _remove_outdated(db: Database) -> list[int]:
    """The parts that lost something."""
    numbers = [number for (number,) in db.execute("select seq from reworded order by seq")]
    return [
        part
        for part, group in groupby(numbers, lambda number: number // PART_SIZE)
        if db.executemany(f"delete from words_{part} where rowid = ?", zip(group)).rowcount
    ]


def _any_of(words: Sequence[str]) -> str:
    """An FTS5 query in which every word is only text."""
    return " OR ".join('"' + _indexed(word).replace('"', '""') + '"' for word in words)


def _count(db: Database, part: int, query: str, most: int = -1) -> int:
    sql = f"select count(*) from (select 1 from words_{part}(?) limit ?)"
    return int(db.execute(sql, [query, most]).fetchone()[0])


def _listed_in(part: int, among: list[int] | None) -> str | None:
    if among is None:
        return None
    first, end = (bisect_left(among, each * PART_SIZE) for each in (part, part + 1))
    return str(to_sql(among[first:end]))


def _rarity(having: int, size: int) -> float:
    """The inverse document frequency, as FTS5 has it."""
    rarity = math.log((size - having + 0.5) / (having + 0.5))
    return rarity if rarity > 0 else 1e-6


def _indexed(text: str) -> str:
    """Where spaces don't part the words, each character is a term, and a word is a phrase."""
    return _JOINED_CHARACTER.sub(r" \g<0> ", folded(text))
