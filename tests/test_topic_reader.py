"""The shipped networks of topics, asked directly. None of these sentences is training data."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from first_release_model import write_model

from kernle_nlp import Detector
from kernle_nlp.detection.topic_reader import Question, TopicNetwork

TOPICS = ["parking", "my boss", "wine", "The screen is too dim to read outdoors", "pay"]
TEXTS = [
    "There is never a free space in the car park.",
    "My manager thanked me in front of everyone.",
    "The Rioja was superb, but my salary won't stretch to it.",
    "Nie ein freier Parkplatz vor dem Haus.",
    "",
    "https://example.com",
]


@pytest.fixture(scope="module")
def read():
    return Detector().topic_reader.read


def verdicts(read, text, *topics):
    return read([Question(text, topics)])[0]


def test_an_answer_depends_on_no_other_text_or_topic(read):
    rng = random.Random(0)
    questions = [Question(text, rng.sample(TOPICS, rng.randint(0, 5))) for text in TEXTS * 6]
    for (text, topics, _), together in zip(questions, read(questions), strict=True):
        assert together == [verdicts(read, text, topic)[0] for topic in topics]


def test_a_remembering_reader_answers_alike_and_reads_a_text_once(read, monkeypatch):
    questions = [Question(text, TOPICS) for text in TEXTS]
    expected, reader = read(questions), Detector().topic_reader.remembering()
    assert reader.read(questions[:2]) == expected[:2] and reader.read(questions) == expected
    monkeypatch.setattr(TopicNetwork, "_lower_states", None)  # whoever reads now fails
    assert reader.read(questions[::-1]) == expected[::-1]
    with pytest.raises(TypeError):
        read(questions)


@pytest.mark.parametrize(
    ("text", "spoken", "unspoken"),
    [
        ("The kettle died after a fortnight.", "stopped working", "delivery"),
        ("The kettle works fine.", "kettle", "stopped working"),
        ("My wife baked a pie.", "my wife", "my brother"),
        ("Das Zimmer war furchtbar schmutzig.", "Zimmer", "Gehalt"),
        ("El camarero fue muy grosero.", "service", "parking"),
    ],
)
def test_a_topic_is_a_word_a_person_or_a_statement(read, text, spoken, unspoken):
    assert [v.speaks for v in verdicts(read, text, spoken, unspoken)] == [True, False]


def test_each_topic_has_its_own_feeling(read):
    bed, staff = verdicts(read, "The bed was dreadful, but the staff were lovely.", "bed", "staff")
    assert bed.valence < -0.25 < 0.25 < staff.valence


def test_a_mention_is_found_at_the_end_of_a_long_text(read):
    errands = " ".join(f"Crate {number} went to the annexe." for number in range(60))
    assert not verdicts(read, errands, "wine")[0].speaks
    [wine] = verdicts(read, errands + " The wine at dinner was corked and horrible.", "wine")
    assert wine.speaks
    assert wine.valence < 0


def test_a_folder_without_a_network_of_topics_uses_the_shipped_one(read):
    question = [Question(TEXTS[0], TOPICS)]
    assert Detector(write_model(Path("old"))).topic_reader.read(question) == read(question)


def test_plain_detection_loads_one_graph():
    program = """
import onnxruntime
load = onnxruntime.InferenceSession
onnxruntime.InferenceSession = lambda path, *a, **k: print(path.name) or load(path, *a, **k)
from kernle_nlp import detect
detect("A lovely day")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "model.onnx\n"


def test_only_the_latest_reader_remembers(monkeypatch):
    reader, questions = Detector().topic_reader, [Question(TEXTS[0], TOPICS)]
    first, second = reader.remembering(), reader.remembering()
    expected = first.read(questions)
    assert second.read(questions) == expected == first.read(questions)
    monkeypatch.setattr(TopicNetwork, "_lower_states", None)
    assert second.read(questions) == expected
    with pytest.raises(TypeError):
        first.read(questions)
