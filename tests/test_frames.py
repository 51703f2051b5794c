"""The pandas accessor, the scikit-learn transformer, and what notebooks display."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import kernle_nlp.pandas  # noqa: F401
from kernle_nlp import Collection, Kernle, KernleError, detect
from kernle_nlp.sklearn import EmotionTransformer

GLAD = ["I am so happy today!", "What a wonderful gift, thank you.", "I love this place."]
SAD = ["I feel miserable and alone.", "This is awful, I hate it.", "I am terrified of tomorrow."]
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_accessor_adds_columns_to_a_copy():
    frame = pd.DataFrame({"Comment": [GLAD[0], None, " "], "tags": list("abc")}, index=[7, 7, 2])
    scored = frame.emotion.detect()
    assert list(frame) == ["Comment", "tags"]
    results = ["valence", "arousal", "tags", "confidence", "language", "understood"]
    assert list(scored) == ["Comment", "input_tags", *results]
    assert list(scored.index) == [7, 7, 2]
    expected = detect(GLAD[0])
    assert (scored["valence"].iloc[0], scored["tags"].iloc[0]) == (expected.valence, expected.tags)
    assert scored.iloc[1:, 2:].isna().all(axis=None)
    assert frame.iloc[:0].emotion.detect().empty


def test_a_trajectory_for_each_group():
    days = ["1666-09-12", "1666-09-13", "1666-10-01"] * 2
    frame = pd.DataFrame({"date": days, "text": GLAD + SAD, "who": list("aaabbb")}, index=[0] * 6)
    groups = frame.emotion.trajectory(period="month", by="who")
    assert [(p.date.month, p.count) for p in groups["a"].points] == [(9, 2), (10, 1)]
    assert groups["a"].points[0].valence > 0 > groups["b"].points[0].valence
    read, scored = frame.emotion.trajectory(), frame.emotion.detect().emotion.trajectory()
    assert read.to_pandas().equals(scored.to_pandas())
    assert [e.text for e in read.entries] == [e.text for e in scored.entries]


def test_a_frames_own_ratings_days_and_labels_are_kept():
    when = pd.to_datetime(["2024-03-01 23:30", "2024-03-02 08:00", None, "2024-03-04 08:00"])
    frame = pd.DataFrame(
        {"valence": [0.5, -0.25, 1, np.nan], "did": ["run | read", None, "", ""]},
        index=when.tz_localize("America/Los_Angeles"),
    )
    entries = frame.emotion.trajectory(labels="did").entries
    assert [(e.date, e.valence, e.tags) for e in entries] == [
        (date(2024, 3, 1), 0.5, ["run", "read"]),
        (date(2024, 3, 2), -0.25, []),
    ]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"a": ["x"], "date": ["2024-01-01"]}, {}, "text="),
        ({"text": ["x"]}, {}, "date="),
        ({"text": ["x"], "date": ["01/02/2024"]}, {}, "day_first="),
        ({"text": ["x"], "date": ["soon"]}, {"date": "date"}, "row 0: 'soon' is no date"),
        ({"valence": [4], "date": ["2024-01-01"]}, {}, "valence of row 0 is 4"),
        ({"text": ["x"], "date": ["2024-01-01"]}, {"by": "who"}, "no single column 'who'"),
    ],
)
def test_the_accessor_names_what_is_wrong(columns, options, cause):
    with pytest.raises(KernleError, match=cause):
        pd.DataFrame(columns).emotion.trajectory(**options)


def test_the_transformer_works_in_a_pipeline_that_is_cloned_and_pickled():
    pipeline = clone(make_pipeline(EmotionTransformer(), LogisticRegression()))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(GLAD + SAD, [1, 1, 1, 0, 0, 0])))
    assert list(pipeline.predict(["A lovely, joyful day.", "A sad, dreadful day."])) == [1, 0]


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_the_transformer_names_its_features(column):
    frame = pd.DataFrame({"text": [GLAD[0], None], "n": [1, 2]}, index=[5, 9])
    columns = ColumnTransformer([("mood", EmotionTransformer(), column)])
    features = columns.set_output(transform="pandas").fit_transform(frame)
    assert features.shape == (2, 30) and features.loc[9].isna().all()
    assert features.loc[5, "mood__joy"] == detect(GLAD[0]).scores["joy"]
    assert EmotionTransformer(tags=False).transform(GLAD).shape == (3, 2)
    with pytest.raises(ValueError, match="one column"):
        EmotionTransformer().fit(frame)


def test_results_display_as_html_in_which_text_stays_text():
    k = Kernle()
    id = k.note(f"Lunch {MARKUP}", valence=0.5, arousal=0.5, emotional_tags=[MARKUP])
    for shown in (k.get(id).emotion, k.recall(mood=(0.5, 0.5)), k.trajectory()):
        html = shown._repr_html_()
        assert "+0.50" in html and "&lt;img" in html and "<img" not in html
    report = k.get_anxiety_report()
    assert report["overall_level"] in report._repr_html_()
    assert "unsaved work" in report._repr_html_()
    assert "joy" in detect(GLAD[0])._repr_html_()


@pytest.mark.parametrize("cell", ["swim; choir", "swim|choir", "swim, choir", "['swim', 'choir']"])
def test_a_cell_of_labels_is_split_alike_in_a_file_and_a_frame(cell):
    frame = pd.DataFrame({"text": ["A fine day"], "tags": [cell]})
    frame.to_csv("days.csv", index=False)
    both = Collection.from_file("days.csv"), Collection.from_frame(frame, label_column="tags")
    assert [each.entries[0].labels for each in both] == [["swim", "choir"]] * 2
