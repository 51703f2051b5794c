import itertools
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from conftest import ROOT, run

from kernle_nlp import Detector, KernleError
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import model_id, read_manifest
from kernle_nlp.detection.torch_classifiers import TorchClassifier
from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR
from kernle_nlp.training.card import model_card
from kernle_nlp.training.corpora import read_corpora
from kernle_nlp.training.download import sha256
from kernle_nlp.training.evaluation import evaluate, language_figures
from kernle_nlp.training.readers.examples import EXAMPLES
from kernle_nlp.training.recipe import Recipe, multilingual_recipe, read_recipe
from kernle_nlp.training.rows import Corpora

FLOORS = {
    "GoEmotions macro-F1": 0.527,
    "EmoBank valence, r": 0.735,
    "EmoBank arousal, r": 0.513,
    "Diaries valence, composite r": 0.62,
    "Diaries arousal, composite r": 0.374,
    "MAMS accuracy": 0.8,
    "MAMS opposed pairs": 0.865,
    "MAMS terms, F1": 0.79,
    "Aspects' strength, r": 0.37,
    "Pairs, near topics, precision": 0.8,
    "Pairs, near topics, recall": 0.71,
    "Pairs, codebook, precision": 0.87,
    "Pairs, codebook, recall": 0.61,
    "Pairs, written, F1": 0.73,
    "Pairs, valence, r": 0.84,
    "Lemotif topics, macro-F1": 0.66,
}
MULTILINGUAL_FLOORS = {"EmoITA valence, r": 0.765, "EmoITA arousal, r": 0.55}


@pytest.fixture(scope="module")
def model():
    return load_model(None)


@pytest.fixture(scope="module")
def corpora(shared):
    return read_corpora(shared / "corpora", shared / "texts")


def test_the_shipped_model_meets_its_floors_and_its_published_figures(model, corpora):
    evaluation = evaluate(model, corpora)
    found = {measure: systems["pipeline"] for measure, systems in evaluation.figures.items()}
    for measure, floor in FLOORS.items():
        assert found[measure] >= floor, measure
    assert found["Plain facts with any tag"] < 0.1
    assert found["Pairs, opposite matched"] < 0.1
    assert found["Confidence calibration error"] <= 0.03
    assert found["Pairs, calibration error"] <= 0.03
    assert found["Confidence Brier score"] < found["Brier score of the best constant"]
    published = {
        measure: systems["pipeline"] for measure, systems in model.manifest.figures.items()
    }
    assert found == pytest.approx(published, abs=0.01)
    assert [tag for tag in TAGS if not evaluation.tag_figures[tag]["recall"]] == []


def test_the_multilingual_model_meets_its_floors_and_its_published_figures(model, corpora):
    multilingual = load_model("multilingual")
    rows = [
        row
        for row in corpora.rows
        if row.corpus != "tatoeba" or row.language in ("ar", "de", "zh")
        if row.corpus != "brighter-languages" or row.language in ("de", "zh")
        if row.corpus != "goemotions-ko"
    ]
    overall, each = language_figures(multilingual.pipeline, model.pipeline, Corpora(rows, ()))
    for measure, floor in MULTILINGUAL_FLOORS.items():
        assert overall[measure] >= floor, measure
    for language in ("ar", "de", "zh"):
        published = multilingual.manifest.language_figures[language]
        assert each[language] == pytest.approx(published, abs=0.01)


@pytest.mark.parametrize(
    ("folder", "recipe"), [(MODEL_DIR, Recipe()), (MULTILINGUAL_DIR, multilingual_recipe())]
)
def test_the_id_the_card_and_the_examples_match_the_manifest(folder, recipe):
    manifest = read_manifest(folder)
    assert manifest.id == model_id(folder, manifest.calibration)
    assert (folder / "README.md").read_text(encoding="utf-8") == model_card(manifest)
    learnt = {source["title"]: source["sha256"] for source in manifest.data}
    for own in EXAMPLES:
        if any(own.folder.name in stage.passes for stage in recipe.stages):
            assert learnt[own.title] == {path.name: sha256(path.read_bytes()) for path in own.files}
    assert read_recipe(folder) == recipe
    assert max(path.stat().st_size for path in folder.iterdir()) < 50_000_000


@pytest.mark.parametrize("folder", [MODEL_DIR, MULTILINGUAL_DIR])
def test_the_reference_outputs(folder):
    """The tolerance covers other CPUs, whose last bits tip some int8 roundings the other way."""
    reference = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    assert len(reference) > 10
    emotions = Detector(folder).detect_many(reference)
    for (text, expected), emotion in zip(reference.items(), emotions, strict=True):
        found = {"valence": emotion.valence, "arousal": emotion.arousal} | emotion.scores
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.05), text


@pytest.mark.parametrize("precision", [torch.float32, torch.float16])
def test_torch_rebuilds_the_same_network(model, precision):
    shipped = model.pipeline.classifier
    rebuilt = TorchClassifier(MODEL_DIR, model.manifest, "cpu", precision)
    texts = itertools.product(["I", "We"], ["love", "lost", "fear"], ["the house", "this song"])
    ids = np.array([shipped.encode(" ".join(words)) for words in texts])
    ours, theirs = shipped.predict(ids), rebuilt.predict(ids)
    # They differ by the rounding of activations, which only the int8 graph does.
    assert np.abs(ours.affect - theirs.affect).mean() < 0.03
    assert np.corrcoef(ours.labels.ravel(), theirs.labels.ravel())[0, 1] > 0.98


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_without_a_gpu():
    with pytest.raises(KernleError, match="no GPU"):
        Detector(device="cuda")


def test_a_hub_classifier():
    try:
        detector = Detector("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    except KernleError as error:
        if isinstance(error.__cause__, OSError):
            pytest.skip("the model hub can't be reached")
        raise
    good, bad = detector.detect_many(["A lovely film.", "A dreadful film; " * 200])
    assert good.valence > 0.5
    assert bad.valence < -0.5


def test_info_names_the_model(model):
    assert model.id in run("model", "info").stdout


def test_the_wheel_carries_the_model_and_the_data(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 100_000_000
    zipfile.ZipFile(wheel).extractall("installed")
    printed = subprocess.check_output(
        [sys.executable, "-m", "kernle_nlp", "model", "info", "--model", "multilingual"],
        env=os.environ | {"PYTHONPATH": "installed"},
        text=True,
    )
    assert "installed/kernle_nlp/_bundled/models/multilingual" in printed
    assert (tmp_path / "installed/kernle_nlp/py.typed").exists()
