"""The store's format. A released migration never changes: add one, and raise FORMAT."""

from typing import TYPE_CHECKING

from kernle_nlp.store import fingerprints
from kernle_nlp.store.database import Database

if TYPE_CHECKING:
    import sqlite_utils

FORMAT = 3
APPLICATION_ID = 0x4B4E4C50  # "KNLP"
BLOCK_SIZE = 2048  # memories, by their numbers; part of the format

_FORMAT_1 = """
create table memories (
    seq integer primary key autoincrement,
    id text not null unique,
    key text,
    kind text not null check (kind in ('episode', 'note', 'raw', 'belief', 'narrative')),
    subtype text not null,
    active integer not null check (active in (0, 1)),
    at text not null,
    utc_offset integer not null check (abs(utc_offset) < 86400),
    date_only integer not null check (date_only in (0, 1)),
    written_at text not null,
    updated_at text not null,
    valence real check (valence between -1 and 1),
    arousal real check (arousal between 0 and 1),
    emotion_tags text not null check (json_type(emotion_tags) = 'array'),
    emotion_confidence real check (emotion_confidence between 0 and 1),
    emotion_given text not null check (json_type(emotion_given) = 'array'),
    emotion_model text,
    confidence real check (confidence between 0 and 1),
    supersedes text,
    tags text not null check (json_type(tags) = 'array'),
    lessons text not null check (json_type(lessons) = 'array'),
    details text not null check (json_type(details) = 'object'),
    text text not null,
    outcome text not null,
    check (kind != 'narrative' or subtype in ('identity', 'developmental', 'aspirational')),
    check (kind != 'belief' or confidence is not null)
);
create unique index memories_key on memories (kind, key) where key is not null;
create index memories_by_time on memories (at, kind, valence, arousal);
create index memories_rare_kinds on memories (kind, at) where kind not in ('episode', 'note');
create index unreflected on memories (kind, lessons, valence, arousal)
    where kind = 'episode' and lessons = '[]';
create unique index one_active_narrative on memories (subtype) where kind = 'narrative' and active;
create unique index unforked_narratives on memories (supersedes) where kind = 'narrative';

create table drives (
    id text not null unique,
    drive_type text primary key
        check (drive_type in ('existence', 'growth', 'curiosity', 'connection', 'reproduction')),
    intensity real not null check (intensity between 0 and 1),
    focus_areas text not null check (json_type(focus_areas) = 'array'),
    created_at text not null,
    updated_at text not null,
    last_satisfied_at text
);

create table epochs (
    id text not null primary key,
    epoch_number integer not null unique,
    name text not null,
    started_at text not null,
    ended_at text,
    trigger_type text not null,
    trigger_description text,
    summary text
);
create unique index one_open_epoch on epochs (ended_at is null) where ended_at is null;

create table checkpoints (
    seq integer primary key,
    id text not null unique,
    at text not null,
    task text not null,
    pending text not null check (json_type(pending) = 'array'),
    context text
);
create index checkpoints_by_time on checkpoints (at);

create virtual table words using fts5 (
    text, outcome, lessons, content = memories, content_rowid = seq, tokenize = 'porter unicode61'
);
create table embeddings (
    model text not null,
    seq integer not null,
    vectors blob not null,
    unique (seq, model)
);
create table marks (edits integer not null, words_up_to integer not null);
insert into marks values (0, 0);

create trigger memory_reworded after update on memories
when (old.text, old.outcome, old.lessons) != (new.text, new.outcome, new.lessons) begin
    insert into words (words, rowid, text, outcome, lessons)
        select 'delete', old.seq, old.text, old.outcome, old.lessons
        from marks where old.seq <= words_up_to;
    insert into words (rowid, text, outcome, lessons)
        select new.seq, new.text, new.outcome, new.lessons from marks where new.seq <= words_up_to;
    delete from embeddings where seq = old.seq;
end;
create trigger memory_edited after update on memories when new.kind != 'raw' begin
    update marks set edits = edits + 1;
end;
create trigger memory_removed after delete on memories begin
    insert into words (words, rowid, text, outcome, lessons)
        select 'delete', old.seq, old.text, old.outcome, old.lessons
        from marks where old.seq <= words_up_to;
    delete from embeddings where seq = old.seq;
    update marks set edits = edits + 1;
end;
"""

_FORMAT_2 = """
alter table memories add column speaker text;
alter table memories add column source text;
alter table memories add column language text;
alter table memories add column understood integer not null default 1 check (understood in (0, 1));
alter table memories add column metadata text not null default '{}'
    check (json_type(metadata) = 'object');

drop trigger memory_edited;
update memories set speaker = json_extract(details, '$.speaker'),
    source = json_extract(details, '$.source') where details != '{}';
update memories set source = subtype where kind = 'raw' and subtype != 'unknown';
with readers (prefix, format) as (values ('daylio', 'Daylio'), ('jrnl', 'jrnl'),
    ('daily', 'daily notes'), ('dayone', 'Day One'), ('table', 'table'))
update memories set source = (
    select 'earlier ' || format || ' import' from readers
    where key glob prefix || ':' || replace(hex(zeroblob(32)), '00', '[0-9a-f]') || ':[0-9]*'
) where kind = 'note' and key is not null and source is null;

drop index memories_key;
create unique index memories_key on memories (kind, key, coalesce(source, ''))
    where key is not null;
create index memories_by_source on memories (source) where source is not null;
create index memories_by_speaker on memories (speaker) where speaker is not null;
create index memories_by_model on memories (emotion_model, understood, language)
    where emotion_model is not null;

create table fields (
    name text not null,
    seq integer not null,
    value text not null,
    primary key (name, seq)
) without rowid;
create table forgotten (id text not null primary key, key text, source text, digest text);
create index forgotten_by_key on forgotten (key) where key is not null;
create index forgotten_by_source on forgotten (source) where source is not null;
create table sources (path_digest text not null primary key, name text not null);
create table changes (seq integer primary key, edited integer not null, reworded integer not null);
create index changes_in_order on changes (edited);

alter table marks add column store_id text;
alter table marks add column name text;
alter table marks add column unscrubbed integer not null default 0;
update marks set store_id = lower(hex(randomblob(16)));

create trigger log_edit after update on memories
when (
    old.subtype, old.active, old.at, old.utc_offset, old.date_only, old.valence, old.arousal,
    old.emotion_tags, old.confidence, old.supersedes, old.tags, old.lessons, old.text, old.outcome,
    old.speaker, old.source, old.language, old.understood, old.metadata
) is not (
    new.subtype, new.active, new.at, new.utc_offset, new.date_only, new.valence, new.arousal,
    new.emotion_tags, new.confidence, new.supersedes, new.tags, new.lessons, new.text, new.outcome,
    new.speaker, new.source, new.language, new.understood, new.metadata
) begin
    update marks set edits = edits + 1;
    insert into changes
        select new.seq, edits, edits * (
            (old.text, old.outcome, old.lessons) != (new.text, new.outcome, new.lessons)
        ) from marks where true
        on conflict (seq) do update set edited = excluded.edited,
            reworded = max(reworded, excluded.reworded);
end;
create trigger log_removal after delete on memories begin
    update marks set edits = edits + 1;
    insert or replace into changes select old.seq, edits, 0 from marks;
    delete from fields where seq = old.seq and name in (select key from json_each(old.metadata));
end;
create trigger metadata_edited after update on memories when old.metadata != new.metadata begin
    delete from fields where seq = old.seq and name in (select key from json_each(old.metadata));
end;
"""

_FORMAT_3 = """
alter table memories add column pinned integer not null default 0 check (pinned in (0, 1));
create index pinned_memories on memories (at) where pinned;
create index replaced_memories on memories (kind) where not active;
create index memories_by_predecessor on memories (supersedes) where supersedes is not null;

create table traces (
    id text not null primary key, key text, source text, digest text, likeness text, undone_at text
);
insert into traces select id, key, digest(source), digest, null, null from forgotten order by rowid;
drop table forgotten;
alter table traces rename to forgotten;
create index forgotten_by_key on forgotten (key) where key is not null;
create index forgotten_by_source on forgotten (source) where source is not null;
create index forgotten_by_digest on forgotten (digest) where digest is not null;
create table paths (digest text not null primary key, source text not null);
insert into paths select path_digest, digest(name) from sources;
drop table sources;
create table fingerprints (seq integer primary key, digest text not null);
insert into fingerprints
    select seq, coalesce(json_extract(details, '$.corrected.text'), text_digest(text))
    from memories where kind = 'note' and is_imported_key(key);
create index fingerprints_by_digest on fingerprints (digest);
create trigger entry_removed after delete on memories begin
    delete from fingerprints where seq = old.seq;
end;

create trigger log_pin after update on memories when old.pinned != new.pinned begin
    update marks set edits = edits + 1;
end;
alter table marks add column may_hold_earlier integer not null default 0;
update marks set may_hold_earlier = edits > 0 or exists (select 1 from memories)
    or exists (select 1 from forgotten);
delete from embeddings where model glob 'passages/[0-9]*';

-- Earlier releases left replaced wording in the log, and in the unused bytes of pages.
update marks set unscrubbed = 1 where edits > 0 or exists (select 1 from memories);
"""


# Of the tables that only recall reads. Readers fill all of them.
_SEARCH_2 = f"""
drop trigger memory_reworded;
drop trigger memory_removed;
drop table words;
create virtual table words using fts5 (
    text, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
update marks set words_up_to = 0;
create table reworded (seq integer primary key);
create table blocks (
    number integer not null,
    name text not null,
    data blob not null,
    unique (number, name)
);

create trigger memory_reworded after update on memories
when (old.text, old.outcome, old.lessons) != (new.text, new.outcome, new.lessons) begin
    delete from words where rowid = old.seq;
    insert or ignore into reworded select old.seq from marks where old.seq <= words_up_to;
    delete from embeddings where seq = old.seq;
end;
create trigger memory_removed after delete on memories begin
    delete from words where rowid = old.seq;
    delete from reworded where seq = old.seq;
    delete from embeddings where seq = old.seq;
end;
create trigger first_change after insert on changes begin
    delete from blocks where number = new.seq / {BLOCK_SIZE};
end;
create trigger later_change after update on changes begin
    delete from blocks where number = new.seq / {BLOCK_SIZE};
end;
"""

_SEARCH_3 = """
drop trigger memory_reworded;
drop trigger memory_removed;
drop table words;
delete from reworded;
update marks set words_up_to = 0;

create trigger memory_reworded after update on memories
when (old.text, old.outcome, old.lessons) != (new.text, new.outcome, new.lessons) begin
    insert or ignore into reworded select old.seq from marks where old.seq <= words_up_to;
    delete from embeddings where seq = old.seq;
end;
create trigger memory_removed after delete on memories begin
    insert or ignore into reworded select old.seq from marks where old.seq <= words_up_to;
    delete from embeddings where seq = old.seq;
end;
"""


def format_1(db: "sqlite_utils.Database") -> None:
    db.executescript(_FORMAT_1)
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute("pragma user_version = 1")


def format_2(db: "sqlite_utils.Database") -> None:
    db.executescript(_FORMAT_2 + _SEARCH_2)
    db.execute("pragma user_version = 2")


def format_3(db: "sqlite_utils.Database") -> None:
    db.conn.create_function("digest", 1, lambda name: name and fingerprints.digest(name))
    db.conn.create_function("text_digest", 1, fingerprints.text_digest)
    db.conn.create_function("is_imported_key", 1, fingerprints.is_imported_key)
    db.executescript(_SEARCH_3 + _FORMAT_3)
    db.execute("pragma user_version = 3")


def respell_for_old_sqlite(db: Database) -> None:
    """Format 2 was released with a trigger that SQLite 3.34 can't parse. Then connect anew."""
    marks = [
        db.execute(f"pragma {name}").fetchone()[0] for name in ("application_id", "user_version")
    ]
    if marks == [APPLICATION_ID, 2]:
        db.execute("pragma writable_schema = on")
        respelled = "replace(sql, 'on conflict do', 'on conflict (seq) do')"
        db.execute(f"update sqlite_master set sql = {respelled} where name = 'log_edit'")


def migrate(db: Database, up_to: int = FORMAT) -> None:
    """Within the caller's transaction, if there is one. The store records each step by its name."""
    import sqlite_utils  # see `database.py`

    migrations = sqlite_utils.Migrations("kernle-nlp")
    for step in (format_1, format_2, format_3)[:up_to]:
        migrations()(step)
    migrations.apply(sqlite_utils.Database(db, execute_plugins=False))
