"""`kernle model evaluate --input`: the detector against a user's own labels."""

from pathlib import Path

import numpy as np
import pytest
from conftest import kernle, run

from kernle_nlp import detect

RATED = [
    ("What a wonderful day, I am so happy!", 5, "joy"),
    ("I am furious with the landlord.", 1, "anger"),
    ("The shop opens at nine.", 3, ""),
    ("I miss her and I feel so sad.", 2, "sadness; homesick"),
    ("Thank you so much for the lovely flowers!", 5, "gratitude"),
    ("This is the worst hotel I have ever seen.", 5, ""),
]


@pytest.fixture
def rated():
    rows = "".join(f'"{text}",{stars},{tags}\n' for text, stars, tags in RATED)
    Path("rated.csv").write_text(f"Text,Valence,Tags\n{rows}Not rated yet,,\n")
    return "model", "evaluate", "--input", "rated.csv"


def test_ratings_on_the_users_scale_and_tags_are_measured(rated):
    checked = kernle(*rated, "--valence-scale", "1", "5", "--json")
    given = np.array([(stars - 3) / 2 for _, stars, _ in RATED])
    found = np.array([detect(text).valence for text, *_ in RATED])
    valence = checked["ratings"].pop("valence")
    assert checked["ratings"] == {} and valence["rows"] == len(RATED)
    assert valence["r"] == pytest.approx(np.corrcoef(given, found)[0, 1], abs=0.001)
    assert valence["low"] < valence["r"] < valence["high"]
    assert valence["mean_error"] == pytest.approx(np.abs(given - found).mean(), abs=0.001)
    assert valence["furthest"][0]["text"] == RATED[-1][0]
    assert checked["tags"]["gratitude"] == {"rows": 1, "precision": 1, "recall": 1, "f1": 1}
    assert checked["unknown_tags"] == ["homesick"]


def test_the_table_shows_the_worst_miss_and_warns_of_unknown_tags(rated):
    done = run(*rated, "--valence-scale", "1", "5")
    assert RATED[-1][0] in done.stdout and "homesick" in done.stderr


def test_ratings_off_our_scale_name_the_flag(rated):
    assert "--valence-scale LOW HIGH" in run(*rated, status=1).stderr
