"""Kill a process at random while it writes, edits, imports, restores, forgets or migrates.

After each kill the store must be sound, hold all that was acknowledged, and hold either all or
nothing of the operation that was cut off. What was forgotten or reworded must be off the disk.

python benchmarks/store_kills.py [--kills 1000]
"""

import argparse
import gzip
import itertools
import os
import random
import signal
import sqlite3
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import closing
from pathlib import Path

from kernle_nlp import Kernle, delete_stack, detect
from kernle_nlp.store import erasing, sweeping

FIXTURES = Path(__file__).resolve().parent.parent / "tests/fixtures"
OPERATIONS = ["write"] * 4 + ["edit"] * 3 + "import messages replace restore forget undo".split()
KILLS_FOR_EACH_STACK = 20
rng, numbers = random.Random(0), itertools.count()


def new_text():
    return f"Entry x{next(numbers)}x was fine."


def planned(state):
    """An operation, and the state after it. A state gives each text's source."""
    name = rng.choice(OPERATIONS) if state else "write"
    old, source = rng.choice([*state.items()] or [(None, None)])
    if name in ("forget", "undo"):
        gone = [t for t, s in state.items() if t == old or (name == "undo" and s == source)]
        return (name, old, source, []), {t: s for t, s in state.items() if t not in gone}
    if name == "restore":  # an older backup, which must undo nothing
        return (name, old, source, []), state
    new = [new_text() for _ in range(5 if name in ("import", "messages") else 1)]
    source = source if name in ("edit", "replace") else f"source {next(numbers)}"
    kept = {t: s for t, s in state.items() if (name, t) != ("edit", old)}
    return (name, old, source, new), kept | dict.fromkeys(new, source)


def carry_out(k, name, old, source, new):
    if name == "write":
        k.note(new[0], source=source)
    elif name == "messages":
        k.add_messages([{"role": "user", "content": text} for text in new], source=source)
    elif name == "import":
        Path("in.csv").write_text("\n".join(["date,text", *(f"2025-03-01,{t}" for t in new)]))
        k.import_file("in.csv", source=source)
    elif name == "restore":
        if Path("backup.jsonl").exists():
            k.import_file("backup.jsonl")
        k.export("backup.jsonl")
    elif name == "undo":
        k.forget_all(where={"source": source})
    else:
        [id] = [m.id for m in k.memories(where={"source": source}) if m.text == old]
        if name == "replace":
            k.note(new[0], source=source, replaces=id if k.get(id).active else None)
        else:
            k.edit(id, text=new[0]) if name == "edit" else k.forget(id)


def killed(steps, after_steps, seconds):
    """How many of the steps a child had acknowledged when it was killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            for step in (lambda: None, *steps):
                step()
                os.write(writing, b".")
            signal.pause()
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as acknowledged:  # noqa: PTH123
        first = acknowledged.read(1 + after_steps)
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return len(first + acknowledged.read()) - 1


def sound_state(k):
    state = {memory.text: memory.source for memory in k.memories()}
    k.close()
    if k.path.exists():
        with closing(sqlite3.connect(k.path)) as db:
            assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
    return state


def kill_among_operations(k, state, seconds):
    operations, states = [], [state]
    for _ in range(40):
        operation, state = planned(state)
        operations.append(operation), states.append(state)
    steps = [lambda operation=operation: carry_out(k, *operation) for operation in operations]
    done = killed(steps, rng.randrange(3), rng.uniform(0, seconds))
    found = sound_state(k)
    assert found in states[done : done + 2], f"something was lost after {operations[:done]}"
    on_disk = b"".join(path.read_bytes() for path in k.path.parent.glob(f"{k.path.name}*"))
    for (name, *_), before, after in zip(operations, states, states[1:], strict=False):
        if before == found:
            break
        if name in ("forget", "undo", "edit"):
            assert not any(text.encode() in on_disk for text in before.keys() - after.keys())
    return found, done, operations[done][0] if done < len(operations) else "nothing"


def large_old_store(fixture):
    Path("old.db").write_bytes(gzip.decompress((FIXTURES / fixture).read_bytes()))
    with closing(sqlite3.connect("old.db")) as db, db:
        columns = [row[1] for row in db.execute("pragma table_info(memories)")][1:]
        for copy in range(7):
            values = [f"{c} || '{copy}'" if c in ("id", "key", "text") else c for c in columns]
            copies = f"select null, {', '.join(values)} from memories where kind = 'note'"
            db.execute(f"insert into memories {copies}")
    return Path("old.db").read_bytes()


def migrated(content, seconds=None):
    """What the store holds in the end, and whether a kill cut its migration off."""
    k = Kernle("old")
    k.path.write_bytes(content)
    finished = seconds is None or killed([k.load_drives], 0, rng.uniform(0, seconds))
    found = sound_state(k), k.memories()
    k.close(), delete_stack("old")
    return found, not finished


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main(kills):
    warnings.filterwarnings("ignore", "an earlier model")
    detect("The children inherit the model.")
    k, state, cut_off, acknowledged = Kernle("kills"), {}, Counter(), 0
    carry_out(Kernle("warm"), "import", None, "warm", [new_text()])
    step = seconds_of(lambda: carry_out(Kernle("warm"), "undo", None, "warm", []))
    old = [large_old_store(f"format-{name}.db.gz") for name in ("1-journals", "2")]
    Kernle("timed").path.write_bytes(old[0])
    migration = seconds_of(Kernle("timed").load_drives)
    migrations = itertools.cycle([(content, migrated(content)[0]) for content in old])
    usual = erasing._ALWAYS_REWRITTEN, erasing._REWRITTEN_FOR_EACH, sweeping.FEW_PAGES
    for number in range(1, kills + 1):
        # Every other stack is erased in place, as a large one is.
        in_place = number // KILLS_FOR_EACH_STACK % 2
        limits = (0, 0, 0) if in_place else usual
        erasing._ALWAYS_REWRITTEN, erasing._REWRITTEN_FOR_EACH, sweeping.FEW_PAGES = limits
        if number % 5:
            state, done, name = kill_among_operations(k, state, 5 * step)
            acknowledged += done
        else:
            content, expected = next(migrations)
            found, was_cut_off = migrated(content, migration)
            assert found == expected, "the migration lost something"
            name = "migration" if was_cut_off else "nothing"
        cut_off[name] += 1
        if number % KILLS_FOR_EACH_STACK == 0 and k.path.exists():
            state, _ = {}, delete_stack(k.stack_id)
            Path("backup.jsonl").unlink(missing_ok=True)
    print(f"{kills:,} kills, {acknowledged:,} operations acknowledged, none lost")
    print("cut off:", ", ".join(f"{name} {count}" for name, count in cut_off.most_common()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KERNLE_DATA_DIR"] = folder
        os.chdir(folder)
        main(parser.parse_args().kills)
