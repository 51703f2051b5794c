import csv
import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import emoji
import numpy as np
import pandas as pd
import pytest
from conftest import run

from kernle_nlp import Detector, detect, detect_many
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.onnx_classifier import OnnxClassifier
from kernle_nlp.resources import usable_cores
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.lexicon import compound, vader
from kernle_nlp.text.passages import split_passages

WORDS = "sun rain I we love hate tired not very bus 😊 😭 GREAT ! ? . ; <b> é 你好 007 =1".split()


def random_texts(count, seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.choice([1, 3, 8, 8, 90]))) for _ in range(count)]


def errands(words):
    rng = random.Random(1)
    verbs = ["picked up", "dropped off", "ordered", "moved", "put away", "measured", "sorted"]
    things = ["the parcel", "some stamps", "the shelves", "two folders", "the towels", "a bulb"]
    times = ["at nine", "before lunch", "on the way back", "around four", "after that"]
    sentences = [f"I {v} {t} {w}." for v, t, w in itertools.product(verbs, things, times)]
    rng.shuffle(sentences)
    return " ".join(sentences[: words // 7])


def test_the_specs_sentence():
    emotion = detect("I'm excited but nervous about the deadline")
    assert {"excitement", "anxiety"} <= set(emotion.tags)
    assert emotion.arousal > 0.6


@pytest.mark.parametrize(
    ("text", "valence", "arousal"),
    [
        ("I am so happy today, everything is wonderful.", (0.65, 1), (0.4, 1)),
        ("My father died last night and I am heartbroken.", (-1, -0.65), (0, 0.7)),
        ("The report has twelve pages.", (-0.12, 0.12), (0.15, 0.35)),
        ("I AM SO ANGRY I COULD SCREAM!!!", (-1, -0.6), (0.8, 1)),
        ("So sleepy, I can barely keep my eyes open.", (-0.7, 0.1), (0, 0.15)),
    ],
)
def test_the_scale_is_the_one_people_search_with(text, valence, arousal):
    emotion = detect(text)
    assert valence[0] <= emotion.valence <= valence[1]
    assert arousal[0] <= emotion.arousal <= arousal[1]


def test_results_are_in_range_and_independent_of_their_neighbours():
    texts = random_texts(120, seed=1)
    together = list(detect_many(texts))
    assert together == [detect(text) for text in texts]
    for emotion in together:
        assert -1 <= emotion.valence <= 1
        assert 0 <= emotion.arousal <= 1
        assert 0 <= emotion.confidence <= 1
        assert tuple(emotion.scores) == TAGS
        strengths = [emotion.scores[tag] for tag in emotion.tags]
        assert strengths == sorted(emotion.scores.values(), reverse=True)[: len(strengths)]


def test_threads_can_share_a_detector():
    texts = random_texts(20, seed=2)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detect, texts)) == list(detect_many(texts))


def test_repeating_a_text_does_not_move_it():
    text = "Lunch was nice. The bus was bad. "
    assert detect(text * 30).valence == pytest.approx(detect(text).valence, abs=0.05)


@pytest.mark.parametrize("share_before", [0, 0.5, 1])
def test_filler_does_not_drown_a_feeling(share_before):
    sentences = errands(700).split(". ")
    sentences.insert(int(share_before * len(sentences)), "Then the vet rang and I sobbed all night")
    emotion = detect(". ".join(sentences))
    assert emotion.valence < -0.2
    assert "sadness" in emotion.tags


def test_passages_fit_and_lose_nothing():
    classifier = load_model(None).pipeline.classifier
    rng = random.Random(3)
    for joint in ["; ", " ", ". ", ",", ""]:
        text = joint.join(f"{rng.choice(WORDS[:10])}{number}" for number in range(600))
        passages = split_passages(text, classifier)
        assert max(len(passage.ids) for passage in passages) <= classifier.max_tokens
        assert "".join(p.text for p in passages).replace(" ", "") == text.replace(" ", "")


def test_a_run_of_emoji_reads_like_a_few():
    assert detect("😊" * 5000) == detect("😊😊")
    assert detect("😊" * 5000).valence > 0.3


def test_a_chain_of_joined_emoji_reaches_the_library_in_short_pieces(monkeypatch):
    """The library takes quadratic time on a chain."""
    lengths, demojize = [], emoji.demojize
    monkeypatch.setattr(
        emoji, "demojize", lambda text, **kw: lengths.append(len(text)) or demojize(text, **kw)
    )
    assert "woman" in clean("👩\u200d🦊\u200d" * 5000)
    assert 0 < max(lengths) <= 16
    assert clean("👩\u200d👩\u200d👧") == ":family woman woman girl:"


def test_vaders_shortcut_gives_vaders_own_scores():
    rng = random.Random(4)
    words = (
        "not never very kind of but no good BAD love so this without doubt least :) bus !".split()
    )
    for _ in range(500):
        text = " ".join(rng.choices(words, k=rng.randint(1, 12)))
        assert compound(text) == vader().polarity_scores(text)["compound"], text


def test_missing_texts_give_none_in_place():
    column = pd.Series(["Lovely day", None, np.nan, pd.NA, " \n", "Awful night"], dtype=object)
    first, *missing, last = detect_many(column)
    assert missing == [None] * 4
    assert first.valence > 0 > last.valence


def test_a_repeated_text_is_classified_once_and_shares_nothing(monkeypatch):
    rows, predict = [], OnnxClassifier.predict
    monkeypatch.setattr(
        OnnxClassifier, "predict", lambda self, ids: rows.extend(ids) or predict(self, ids)
    )
    texts = ["Lovely day", "Awful night", None] * 400
    emotions = list(detect_many(texts))
    assert len(rows) == 2
    emotions[0].tags.append("mine")
    assert emotions[3:] == [text and detect(text) for text in texts[:3]] * 399


@pytest.mark.parametrize(
    ("files", "most"),
    [
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, math.inf),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
    ],
)
def test_threads_follow_a_containers_quota(tmp_path, files, most):
    unlimited = usable_cores(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == min(unlimited, most)


def test_onnxruntime_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    run("emotion", "detect", "Lovely day", env=folders)
    assert list(tmp_path.iterdir()) == []


def test_detect_many_is_lazy():
    endless = (f"day {number}" for number in itertools.count())
    assert len(list(itertools.islice(detect_many(endless), 3))) == 3
    assert int(next(endless).split()[1]) < 500


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="blank"):
        detect("  ")
    with pytest.raises(ValueError, match="1,000,000"):
        detect("a" * 1_000_001)
    with pytest.raises(TypeError, match="not int"):
        list(detect_many(["fine", 3]))
    with pytest.raises(TypeError, match="use detect"):
        detect_many("one text")
    with pytest.raises(ValueError, match="unknown device"):
        Detector(device="tpu")


def test_a_text_without_words_is_neutral_and_unsure():
    emotion = detect("https://example.com/happy")
    assert (emotion.valence, emotion.tags, emotion.confidence) == (0, [], 0)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ('<p class="x">So <b>glad</b></p>', "So glad"),
        ("**Very** [kind](https://example.com/a) &amp; _warm_", "Very kind & warm"),
        ("# Monday\n- don’t\r\n- “fine”", 'Monday don\'t "fine"'),
        ("see www.example.com/awful.", "see."),
        ("I don ' t mind", "I don't mind"),
        ("ok 👍🏽", "ok :thumbs up:"),
        ("<sigh> 1 < 2 > 0 <3 f**k a_b_c", "<sigh> 1 < 2 > 0 <3 f**k a_b_c"),
        pytest.param("a&#" + "9" * 5000 + ";b", "a b", id="huge entity"),
        ("half\ud83d pair\x00", "half pair"),
    ],
)
def test_cleaning(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize("source", range(3))
def test_every_source_moves_the_valence(source):
    pipeline = load_model(None).pipeline
    reading = pipeline.read(["What a wonderful, happy day!"])
    weights = list(pipeline.calibration.valence_weights)
    weights[source] = 0
    without = replace(pipeline, calibration=replace(pipeline.calibration, valence_weights=weights))
    assert pipeline.emotions(reading)[0].valence - without.emotions(reading)[0].valence > 0.04


def test_an_explanation_adds_up():
    text = errands(100) + " The dinner was disgusting."
    detector = Detector()
    emotion, explanation = detector.detect(text), detector.explain(text)
    assert sum(explanation.valence_from.values()) == pytest.approx(emotion.valence, abs=0.003)
    assert sum(explanation.arousal_from.values()) == pytest.approx(emotion.arousal, abs=0.003)
    assert sum(passage.share for passage in explanation.passages) == pytest.approx(1, abs=0.01)
    assert explanation.words[0].word == "disgusting"


def passes(case, emotion):
    valence = {
        "negative": emotion.valence < -0.1,
        "positive": emotion.valence > 0.1,
        "neutral": abs(emotion.valence) <= 0.25,
        "any": True,
    }
    arousal = {"low": emotion.arousal < 0.4, "high": emotion.arousal > 0.6, "any": True}
    unwanted = TAGS if case["lacks"] == "*" else case["lacks"].replace("|", " ").split()
    return (
        valence[case["valence"]]
        and arousal[case["arousal"]]
        and all(set(wanted.split("|")) & set(emotion.tags) for wanted in case["has"].split())
        and not set(unwanted) & set(emotion.tags)
    )


@pytest.mark.parametrize(("name", "least"), [("detection.csv", 0.95), ("harder.csv", 0.82)])
def test_most_of_the_hard_cases_pass(shared, name, least):
    with (shared / "cases" / name).open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    failed = [case["text"] for case in cases if not passes(case, detect(case["text"]))]
    assert len(failed) <= (1 - least) * len(cases), failed
