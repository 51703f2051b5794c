"""The English model never sees a name."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernle_nlp import Detector, aspects, detect
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import NAMES_FILE
from kernle_nlp.detection.names import Names
from kernle_nlp.resources import MODEL_DIR
from kernle_nlp.text.passages import english_tokenizer

NAMES = ["Todd", "Shaniqua", "Oluwaseun", "José", "Łukasz", "Jean-Luc", "Li", "John Smith"]


@pytest.fixture(scope="module")
def names():
    return Names(MODEL_DIR / NAMES_FILE, english_tokenizer())


@pytest.fixture(scope="module")
def classifier():
    return load_model(None).pipeline.classifier


@pytest.mark.parametrize(
    "frame", ["I had a row with {} last night.", "{} brought me flowers.", "I miss {}'s laugh."]
)
def test_every_name_gives_the_same_result(frame):
    first, *others = (detect(frame.format(name), language="en") for name in NAMES)
    assert all(other == first for other in others)


@pytest.mark.parametrize("name", NAMES)
def test_an_aspect_is_the_name_as_written(name):
    found = aspects(f"Ilse was wonderful, but {name} was rude to me.", language="en")
    assert [(a.text, a.valence > 0) for a in found[:2]] == [("Ilse", True), (name, False)]


@pytest.mark.parametrize(
    "text",
    [
        "Despondent and alone.",
        "Insomnia is back.",
        "Dad has Alzheimer's, and Christmas was hard.",
        "That was Horrendous, just AWFUL, Sooooo bad.",
        "Hope is all I have. Will it last?",
    ],
)
def test_other_words_with_a_capital_stay(text, names):
    assert names.hidden(text) == text


def test_two_people_stay_two(names):
    one, other, again = names.hidden("Todd, Latoya, Todd").split(", ")
    assert one == again != other


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*NAMES, " ", " ", ", ", "'s", "-", "was", "好"]) | st.text(max_size=3)
    )
)
def test_every_token_has_its_place_in_the_text(classifier, parts):
    text = "".join(parts)
    spans = classifier.token_spans(text)
    assert len(spans) == len(classifier.encode(text))
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert spans[1:-1] == sorted(spans[1:-1])


def test_a_folder_without_the_lists_reads_names_as_they_are():
    ignored = shutil.ignore_patterns(NAMES_FILE, "multilingual")
    plain = Detector(shutil.copytree(MODEL_DIR, "plain", ignore=ignored))
    assert plain.model_id != Detector().model_id
    assert len({plain.detect(f"I was let down by {name}.").valence for name in NAMES}) > 1
