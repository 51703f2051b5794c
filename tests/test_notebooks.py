import csv
import json
from itertools import islice
from pathlib import Path

import nbformat
import pytest
from conftest import ROOT
from nbclient import NotebookClient

from kernle_nlp.detection.manifest import read_manifest
from kernle_nlp.resources import MODEL_DIR

NOTEBOOKS = ROOT / "notebooks"
ROWS = 150
# Our own examples come with any folder, and tests/test_model.py measures all of them.
FEW_ROWS = """
from kernle_nlp.training.rows import Corpora

every = Corpora.select
Corpora.select = lambda *arguments: every(*arguments)[:40]
"""


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("KERNLE_CORPORA", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)


def execute(name, first=""):
    """Everything that the notebook shows as text or HTML, and how many pictures it draws."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first))
    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOKS}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pictures = [output.get("data", {}).pop("image/png", None) for output in outputs]
    assert not Path("home").exists()  # the user's own stacks are left alone
    return json.dumps(outputs), sum(map(bool, pictures))


def test_mood_trajectories():
    shown, pictures = execute("mood-trajectories")
    assert "The mood turned twice" in shown and "hospital" in shown and pictures == 2


def test_survey_topics():
    shown, pictures = execute("survey-topics")
    assert "workload" in shown and "valence_pay" in shown and pictures == 1


def test_diary_study():
    shown, pictures = execute("diary-study")
    assert "15 and 15 people" in shown and "ICC(1)" in shown and pictures == 2


def test_mood_aware_retrieval():
    shown, pictures = execute("mood-aware-retrieval")
    assert "migration failed" in shown and "Memory anxiety" in shown and pictures == 1


def test_the_evaluation_says_when_its_figures_are_the_manifests():
    shown, _ = execute("detector-evaluation")
    assert "not measured here" in shown
    assert str(read_manifest(MODEL_DIR).figures["GoEmotions macro-F1"]["pipeline"]) in shown


def test_the_evaluation_measures_a_corpora_folder(shared, monkeypatch):
    for source in (shared / "corpora").glob("*/*"):
        target = Path("corpora", source.parent.name, source.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        with source.open(newline="") as whole, target.open("w", newline="") as start:
            if source.suffix == ".json":
                json.dump(json.load(whole)[:ROWS], start)
            elif source.suffix == ".xml":
                start.write(whole.read())
            elif source.suffix == ".csv":
                csv.writer(start).writerows(islice(csv.reader(whole), ROWS))
            else:
                start.writelines(islice(whole, ROWS))
    monkeypatch.setenv("KERNLE_CORPORA", str(Path("corpora").resolve()))
    shown, pictures = execute("detector-evaluation", first=FEW_ROWS)
    assert "measured just now" in shown and pictures == 2
