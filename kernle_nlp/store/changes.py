"""The log of changes, by which a reader that keeps something in memory catches up."""

from dataclasses import dataclass

from kernle_nlp.store.database import Database


@dataclass(frozen=True)
class Version:
    """Memories are numbered as they are added, and a number is never used again."""

    store: str  # differs once the stack is deleted and made again
    edits: int  # how many edits and removals there have been
    last: int  # the highest number that was ever given


@dataclass(frozen=True)
class Changes:
    """Numbers of memories, in order. The `reworded` are among the `edited`."""

    edited: list[int]
    reworded: list[int]
    removed: list[int]


def version(db: Database) -> Version:
    last = "select coalesce(max(seq), 0) from sqlite_sequence where name = 'memories'"
    return Version(*db.execute(f"select store_id, edits, ({last}) from marks").fetchone())


def since(db: Database, edits: int) -> Changes:
    """The log keeps each memory's latest change for good, so it reaches back to any version."""
    sql = """select seq, reworded > :edits, exists (select 1 from memories where seq = changes.seq)
        from changes where edited > :edits"""
    found = sorted(db.execute(sql, {"edits": edits}))
    return Changes(
        [number for number, _, stands in found if stands],
        [number for number, reworded, stands in found if stands and reworded],
        [number for number, _, stands in found if not stands],
    )
