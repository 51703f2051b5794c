"""Random writes, edits, imports, erasures and selections, against a plain model of the store."""

import json
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from kernle_nlp import Kernle, delete_stack

TEXTS = st.sampled_from(["Rain.", "Sun.", "It's 100% 'fine'; --", "Two\nlines", "Ärger"])
LABELS = st.lists(st.sampled_from(["home", "Ärger", "ärger", "work"]), max_size=2, unique=True)
SPEAKERS = st.sampled_from(["Ana", "Ben"])
TEAMS = st.sampled_from(["north", "3", 3])
DAYS = st.integers(1, 4)
CLOCKS = st.sampled_from(["00:30+09:00", "12:00+00:00", "23:30-08:00"])
TIMES = st.builds(lambda d, clock: datetime.fromisoformat(f"2025-03-0{d}T{clock}"), DAYS, CLOCKS)
JOURNALS = st.sampled_from(["a", "b"])
SELECTIONS = st.dictionaries(
    st.sampled_from(["since", "until", "labels", "speaker", "source", "team"]),
    st.integers(0, 1),
    min_size=1,
    max_size=2,
)
CHOICES = {
    "since": ["2025-03-02", "2025-03-04"],
    "until": ["2025-03-01", "2025-03-04"],
    "labels": [["home"], ["ÄRGER", "work"]],
    "speaker": ["Ana", "Ben"],
    "source": ["a", "b"],
    "team": ["north", 3],
}


@dataclass(frozen=True)
class Note:
    text: str
    at: datetime
    tags: list
    speaker: str | None = None
    source: str | None = None
    team: object = None
    day: int | None = field(default=None, compare=False)  # in its journal
    imported_text: str | None = field(default=None, compare=False)

    def meets(self, name, value):
        if name in ("since", "until"):
            day = self.at.date().isoformat()
            return day >= value if name == "since" else day <= value
        if name == "labels":
            return bool({tag.casefold() for tag in self.tags} & {v.casefold() for v in value})
        return str(getattr(self, name)) == str(value)


class StoreMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.k = Kernle(uuid.uuid4().hex)
        self.k.drive("growth")
        self.notes = {}
        self.journals = {"a": {}, "b": {}}
        self.forgotten = set()

    def teardown(self):
        self.k.close()
        delete_stack(self.k.stack_id)

    def pick(self, number):
        return list(self.notes)[number % len(self.notes)]

    def selected(self, picks):
        """The arguments, and the ids that the model gives for them."""
        wanted = {name: CHOICES[name][number] for name, number in picks.items()}
        if wanted.get("since", "") > wanted.get("until", "9"):
            del wanted["until"]
        if "team" in wanted and all(note.team is None for note in self.notes.values()):
            wanted["speaker"] = str(wanted.pop("team"))  # a field that none has is an error
        ids = {id for id, n in self.notes.items() if all(n.meets(*each) for each in wanted.items())}
        where = {name: wanted.pop(name) for name in ("speaker", "source", "team") if name in wanted}
        return wanted | ({"where": where} if where else {}), ids

    def erase(self, ids):
        self.forgotten |= {(note.source, note.day) for note in map(self.notes.pop, ids)}

    @rule(text=TEXTS, at=TIMES, tags=LABELS, speaker=st.none() | SPEAKERS, team=st.none() | TEAMS)
    def write(self, text, at, tags, speaker, team):
        fields = {"at": at, "tags": tags, "speaker": speaker, "metadata": {"team": team}}
        id = self.k.note(text, auto_detect=False, **fields)
        self.notes[id] = Note(text, at, tags, speaker, None, team)

    @precondition(lambda self: self.notes)
    @rule(
        number=st.integers(0, 20),
        changes=st.fixed_dictionaries(
            {"team": st.none() | TEAMS},
            optional={"text": TEXTS, "at": TIMES, "tags": LABELS, "speaker": SPEAKERS},
        ),
    )
    def edit(self, number, changes):
        id = self.pick(number)
        self.notes[id] = replace(self.notes[id], **changes)
        rest = {name: value for name, value in changes.items() if name != "team"}
        self.k.edit(id, metadata={"team": changes["team"]}, **rest)

    @rule(name=JOURNALS, written=st.dictionaries(DAYS, TEXTS, min_size=1, max_size=3))
    def import_journal(self, name, written):
        journal = self.journals[name]
        journal |= {day: f"{name} {' '.join(text.split())}" for day, text in written.items()}
        entries = [
            {"title": text, "body": "", "date": f"2025-03-0{day}", "time": "20:00"}
            for day, text in journal.items()
        ]
        Path("export.json").write_text(json.dumps({"tags": {}, "entries": entries}))
        report = self.k.import_file("export.json", source=name)
        own = {note.day: id for id, note in self.notes.items() if note.source == name}
        new = {m.at.day: m.id for m in self.k.memories() if m.id not in self.notes}
        updated = 0
        for day, text in journal.items():
            if day in own:
                if (old := self.notes[own[day]]).text == old.imported_text != text:
                    self.notes[own[day]] = replace(old, text=text, imported_text=text)
                    updated += 1
            elif (name, day) not in self.forgotten:
                at = datetime(2025, 3, day, 20).astimezone()
                self.notes[new[day]] = Note(text, at, [], None, name, None, day, text)
        assert (report.added.get("note", 0), report.updated) == (len(new), updated)

    @precondition(lambda self: self.notes)
    @rule(number=st.integers(0, 20))
    def forget(self, number):
        self.erase(self.k.forget(id := self.pick(number)))
        assert id not in self.notes

    @rule(picks=SELECTIONS)
    def forget_selection(self, picks):
        arguments, ids = self.selected(picks)
        assert set(self.k.forget_all(dry_run=True, **arguments)) == ids
        assert set(self.k.forget_all(**arguments)) == ids
        self.erase(ids)
        if picks.keys() == {"source"}:
            undone = arguments["where"]["source"]
            self.forgotten = {each for each in self.forgotten if each[0] != undone}

    @rule(picks=SELECTIONS)
    def select(self, picks):
        arguments, ids = self.selected(picks)
        found = self.k.memories(**arguments)
        assert {memory.id for memory in found} == ids
        assert [m.at for m in found] == sorted((m.at for m in found), reverse=True)

    @rule()
    def restore_from_a_backup(self):
        self.k.export("backup.jsonl")
        self.teardown()
        self.k.import_file("backup.jsonl")

    @invariant()
    def holds_what_the_model_does(self):
        assert self.notes == {
            m.id: Note(m.text, m.at, m.tags, m.speaker, m.source, m.metadata.get("team"))
            for m in self.k.memories()
        }


TestStore = StoreMachine.TestCase
TestStore.settings = settings(
    max_examples=10,
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
