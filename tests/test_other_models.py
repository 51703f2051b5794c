"""Models that the user names: folders from the first release, and transformers classifiers."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import transformers
from conftest import kernle
from first_release_model import write_model

from kernle_nlp import Detector, KernleError, detect, detect_file
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.detection.loading import SHIPPED
from kernle_nlp.detection.manifest import model_id, read_manifest
from kernle_nlp.resources import MODEL_DIR

LONG = (
    "I hate the rain. I hate the rain. The bus was late, and then it broke down. "
    "We walked home in the dark, but dinner was wonderful. 😊"
)
# What the first release itself answered, given the folder that `write_model` makes.
FIRST_ANSWERS = {
    "What a lovely day!": (0.065, 0.648, ["calm", "jealousy", "boredom"], 0.578),
    LONG: (-0.109, 0.358, ["jealousy", "disgust"], 0.575),
}


@pytest.fixture
def old():
    return write_model(Path("old"))


def write_classifier(folder, kind=transformers.BertForSequenceClassification, tokenizer=True):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    labels = {0: "negative", 1: "joy"}
    config = transformers.BertConfig(num_hidden_layers=1, id2label=labels, **sizes)
    kind(config).save_pretrained(folder)
    if tokenizer:
        shutil.copy(MODEL_DIR / "tokenizer.json", folder)
    return folder


def test_a_folder_from_the_first_release_answers_as_it_did(old):
    detector = Detector(old)
    for text, answer in FIRST_ANSWERS.items():
        emotion = detector.detect(text)
        assert (emotion.valence, emotion.arousal, emotion.tags, emotion.confidence) == answer


def test_it_says_that_it_has_no_aspects(old):
    detector = Detector(old)
    assert not detector.has_aspects
    assert detector.explain(LONG).aspects == []
    assert "Aspects" not in kernle("emotion", "detect", LONG, "--explain", "--model", old)
    Path("in.txt").write_text("Lovely food")
    for ask in (
        lambda: detector.aspects("Lovely food"),
        lambda: detector.aspects_many([]),
        lambda: detect_file("in.txt", "out.csv", aspects=True, model=old),
    ):
        with pytest.raises(KernleError, match="has no aspects"):
            ask()
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("missing", "cause"),
    [
        ("tokenizer.json", "no tokenizer"),
        ("model.onnx", "no weights"),
        ("manifest.json", "no model"),
    ],
)
def test_a_folder_that_lacks_a_file_is_refused(old, missing, cause):
    (old / missing).unlink()
    with pytest.raises(KernleError, match=cause):
        Detector(old)


def test_a_graph_without_heads_is_refused():
    with pytest.raises(KernleError, match="no classifier head"):
        Detector(write_model(Path("headless"), outputs=["pooled"]))


def test_a_transformers_folder_needs_its_tokenizer_and_its_head():
    assert Detector(write_classifier("whole")).detect("A lovely day").scores["joy"] > 0
    with pytest.raises(KernleError, match="tokenizer"):
        Detector(write_classifier("wordless", tokenizer=False))
    with pytest.raises(KernleError, match="no trained classifier head"):
        Detector(write_classifier("headless", transformers.BertModel))


def test_an_id_changes_with_the_weights_and_only_with_them(old):
    before = shared_detector(old).model_id
    assert Detector(shutil.copytree(old, "copy")).model_id == before
    shutil.copy(write_model(Path("other"), shift=1) / "model.onnx", old)
    assert shared_detector(old).model_id != before

    first = Detector(write_classifier("theirs")).model_id
    assert Detector("theirs").model_id == first
    assert Detector(write_classifier("theirs")).model_id != first


def test_an_id_changes_with_the_calibration(old):
    before, manifest = Detector(old).model_id, json.loads((old / "manifest.json").read_text())
    manifest["calibration"]["tag_threshold"] = 0.1
    (old / "manifest.json").write_text(json.dumps(manifest))
    assert Detector(old).model_id != before


def test_the_shipped_ids_are_those_of_the_shipped_weights():
    for folder in filter(Path.exists, SHIPPED.values()):
        manifest = read_manifest(folder)
        assert manifest.id == model_id(folder, manifest.calibration)


def test_a_detector_can_be_pickled_and_opened_elsewhere(old, monkeypatch):
    pickled, expected = pickle.dumps([Detector(), Detector("old")]), Detector(old).detect(LONG)
    monkeypatch.chdir(old)
    shipped, own = pickle.loads(pickled)
    assert (shipped.detect(LONG), own.detect(LONG)) == (detect(LONG), expected)
