"""Memories as the entries of a collection. Making each a `Memory` first takes twice as long."""

import json
import math
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from kernle_nlp.core.entry import Entry
from kernle_nlp.core.records import account_of
from kernle_nlp.core.selection import Selection
from kernle_nlp.store.database import Database
from kernle_nlp.store.selecting import condition

_COLUMNS = """id, key, text, outcome, at, utc_offset, date_only, speaker, source, language,
    valence, arousal, iif(emotion_given like '%"valence"%', null, emotion_model),
    '[' || tags || ',' || emotion_tags || ',' || metadata || ',' || details || ']'"""


def entries_in(db: Database, chosen: Selection) -> Iterator[Entry]:
    """The oldest first. Without `has_emotion`, those with a valence or that no model reads."""
    where, values = condition(db, chosen)
    where += "" if chosen.has_emotion else " and (valence not null or not understood)"
    sql = f"select {_COLUMNS} from memories where {where} order by at, seq"
    for row in db.execute(sql, values):
        id, key, text, outcome, at, offset, date_only, speaker, source, language = row[:10]
        valence, arousal, model, lists = row[10:]
        labels, emotions, fields, details = json.loads(lists)
        fields.update(speaker=speaker, source=source, language=language)
        yield Entry(
            key or id,
            account_of(text, outcome),
            datetime.fromisoformat(at).astimezone(timezone(timedelta(0, offset))),
            labels,
            mood=None if model else valence,
            speaker=speaker,
            fields={name: value for name, value in fields.items() if value is not None},
            row=details.get("row"),
            id=id,
            column=details.get("column"),
            table=source,
            date_only=bool(date_only),
            language=language,
            valence=math.nan if valence is None else valence,
            model=model,
            arousal=arousal,
            emotions=emotions,
        )
