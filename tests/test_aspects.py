import pickle
import random
import re
from dataclasses import astuple

import numpy as np
import pytest
from conftest import kernle

from kernle_nlp import Detector, aspects, detect
from kernle_nlp.batch.results import Asked
from kernle_nlp.batch.scoring import score
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.detection.manifest import Calibration
from kernle_nlp.detection.token_feelings import TokenFeelings
from kernle_nlp.text.cleaning import clean, clean_traced

REVIEW = "Lovely food, but a rude waiter"
PIECES = [
    *"food waiter sister lovely rude <b> </b> **bus** &amp; [the café](http://a.b) don’t".split(),
    *[
        "https://a.b/c",
        "😊",
        "👩‍👩‍👧",
        "…",
        ",",
        ".",
        "\r\n",
        "\u200b",
        "İ",
        "e\u0301",
        "很好。",
        "ﬁ",
    ],
]


def messy_texts(count, seed):
    rng = random.Random(seed)
    lengths = rng.choices([1, 4, 12, 80], [3, 3, 3, 1], k=count)
    return [
        "So" + "".join(rng.choice(["", " ", " ", "  "]) + p for p in rng.choices(PIECES, k=length))
        for length in lengths
    ]


def test_every_cleaned_character_knows_its_place():
    for text in messy_texts(200, seed=0):
        traced = clean_traced(text)
        assert traced.text == clean(text)
        assert len(traced.origins) == len(traced.text)
        assert (np.diff(traced.origins, axis=0) >= 0).all()
        if (at := traced.text.find("waiter")) >= 0:
            assert text[traced.origins[at, 0] : traced.origins[at + 5, 1]] == "waiter"


def test_terms_are_whole_words_within_a_clause():
    text = "sun-dried tomatoes, waiters. No"
    spans = [(0, 3), (3, 4), (4, 9), (10, 18), (18, 19), (20, 26), (26, 27), (27, 28), (29, 31)]
    outputs = np.zeros((len(spans), 3 + len(TAGS)), np.float32) - 9
    outputs[:, 0] = [9, 9, 9, 9, 9, 9, -1, -9, -9]
    outputs[:, 1] = [0.5, 0.5, 0.5, 0.5, 0, -0.8, -0.6, 0, 0]
    found = TokenFeelings(text, np.array(spans, np.int32), outputs, Calibration()).aspects()
    assert [(a.text, a.valence) for a in found] == [("sun-dried tomatoes", 0.5), ("waiters", -0.7)]


def test_a_compound_or_a_title_and_name_is_one_term():
    text = "mother-in-law - Dr. Lee. Cafe\u0301"
    spans = [found.span() for found in re.finditer(r"\w+|[-.]", text)]
    outputs = np.zeros((len(spans), 3 + len(TAGS)), np.float32)
    outputs[:, 0] = [9, -9, -9, -9, 9, -9, 9, -9, 9, -9, 9]
    found = TokenFeelings(text, np.array(spans, np.int32), outputs, Calibration()).aspects()
    assert [aspect.text for aspect in found] == ["mother-in-law", "Dr. Lee", "Cafe\u0301"]


@pytest.mark.parametrize(
    ("text", "liked", "disliked"),
    [
        (REVIEW, "food", "waiter"),
        ("The commute was miserable, but my sister was so kind to me.", "sister", "commute"),
        (
            "<p>**Lovely**&nbsp;garden 😊 but the [room](http://a.b) was filthy</p>",
            "garden",
            "room",
        ),
    ],
)
def test_each_thing_gets_its_own_feeling(text, liked, disliked):
    found = aspects(text)
    [good], [bad] = ([a for a in found if word in a.text] for word in (liked, disliked))
    assert good.valence > 0.1 and bad.valence < -0.1


def test_offsets_are_true_and_results_independent_of_their_neighbours():
    texts, detector = messy_texts(30, seed=1), shared_detector()
    for terms in (None, ["waiter", "café"]):
        together = list(detector.aspects_many([*texts, None], terms, "en"))
        assert together == [*(aspects(text, terms, "en") for text in texts), None]
        for text, found in zip(texts, together, strict=False):
            assert [text[a.start : a.end] for a in found] == [a.text for a in found]
            assert [a.start for a in found] == sorted(a.start for a in found)
            assert all(-1 <= a.valence <= 1 and 0 <= a.arousal <= 1 for a in found)
    assert sum(map(len, together[:-1])) > 5


def test_named_terms_are_found_wherever_they_occur():
    text = "The Waiter was rude. " * 30 + "Waiters aside, the  wine\nlist was lovely."
    found = aspects(text, terms=["waiter", "wine list", "dessert"])
    assert [a.text for a in found] == ["Waiter"] * 30 + ["wine\nlist"]
    assert aspects("https://example.com/waiter", terms="waiter") == []
    with pytest.raises(ValueError, match="blank"):
        aspects(text, terms=[" "])


def test_aspects_do_not_change_the_emotion_and_plain_detection_does_not_load_them():
    detector, text = Detector(), "Bad bus. Bad bus. " + REVIEW
    plain = detector.detect(text)
    assert "_aspects" not in vars(detector.model_for("en").pipeline.classifier)
    [result] = score(detector, Asked(aspects=True), [text])
    assert result.aspects == list(map(vars, detector.aspects(text)))
    assert result[:4] == astuple(plain)[:4]
    assert "_aspects" in vars(detector.model_for("en").pipeline.classifier)


def test_aspects_alone_need_no_emotions():
    detector = Detector()
    assert detector.aspects(REVIEW)
    assert "_session" not in vars(detector.model_for("en").pipeline.classifier)


def test_the_command_and_the_notebook_show_them():
    found = aspects(REVIEW)
    for flag in ("--aspects", "--explain"):
        printed = kernle("emotion", "detect", REVIEW, flag, "--json")
        assert printed["aspects"] == [vars(aspect) for aspect in found]
        assert printed["valence"] == detect(REVIEW).valence
    assert "Aspects (valence, arousal)" in kernle("emotion", "detect", REVIEW, "--aspects")
    page = aspects("<script>x</script> a rude waiter", "waiter")._repr_html_()
    assert ">waiter</b>" in page and "<script>" not in page
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("text", "liked", "disliked"),
    [
        ("Das Essen war herrlich, aber der Kellner war unverschämt.", "Essen", "Kellner"),
        ("菜非常好吃，但是服务员态度很差。", "菜", "服务员"),
    ],
)
def test_other_languages_have_them_too(text, liked, disliked):
    good, bad = aspects(text, terms=[liked, disliked])
    assert (good.text, bad.text) == (liked, disliked)
    assert good.valence > bad.valence + 0.2
