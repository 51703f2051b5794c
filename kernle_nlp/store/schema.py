"""The store's format. A released migration never changes: add one, and raise FORMAT."""

from sqlite_utils import Database, Migrations

FORMAT = 1
APPLICATION_ID = 0x4B4E4C50  # "KNLP"

migrations = Migrations("kernle-nlp")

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


@migrations()
def format_1(db: Database) -> None:
    db.executescript(_FORMAT_1)
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute("pragma user_version = 1")
