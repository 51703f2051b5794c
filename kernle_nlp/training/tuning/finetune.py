"""From a user's labels to a model folder: the same encoder, with heads of the user's own."""

import shutil
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.progress import Progress
from kernle_nlp.detection import fusion
from kernle_nlp.detection.classifier import Floats, logit, sigmoid
from kernle_nlp.detection.fusion import RANGES, UserHeads, apply_head, tag_score
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import (
    MANIFEST_FILE,
    TOKENIZER_FILE,
    check_model_output,
    read_manifest,
    remove_weights,
    weight_files,
)
from kernle_nlp.detection.pipeline import prepare
from kernle_nlp.resources import MODEL_DIR
from kernle_nlp.text.language_codes import is_read, passes_for_english
from kernle_nlp.training.download import sha256
from kernle_nlp.training.metrics import pearson
from kernle_nlp.training.tuning.labels import Labelled

FOLDS = 5
# With few rows, cross-validation sometimes picks a lower penalty by chance, and the head overfits.
_RIDGE_PENALTIES = np.logspace(1, 5, 9)
_LOGISTIC_FREEDOM = 0.05
# The model's own answer enters this much larger, so that the penalty hardly touches its weight.
_ANSWER_SCALE = 10.0
# Of the mean error. `benchmarks/finetune_luck.py` measures how often the check then errs.
_LEAST_GAIN = 0.03

LEAST_TEXTS, LEAST_TAG_TEXTS = 30, FOLDS
MOST_ROWS, MOST_TAGS = 100_000, 200
# Below this share, the other languages may be only English that was misjudged.
_SHARE_OF_OTHER_LANGUAGES, _SAMPLE_ROWS = 0.05, 1000


@dataclass(frozen=True)
class Sample:
    """The rows that have one kind of label, with the model's vectors and answers for them."""

    texts: list[str]
    vectors: Floats
    answers: Floats
    labels: Floats


@dataclass(frozen=True)
class Verdict:
    """`before` and `after` are held-out figures by measure. `rows` counts a tag's own rows."""

    name: str
    rows: int
    before: dict[str, float | None]
    after: dict[str, float | None]
    helped: bool


def fit_rating(name: str, sample: Sample) -> tuple[list[float], Verdict]:
    def figures(found: Floats) -> dict[str, float | None]:
        r, error = pearson(found, sample.labels), np.abs(found - sample.labels).mean()
        return {"r": None if np.isnan(r) else round(r, 3), "mean error": round(float(error), 3)}

    head, held_out = _cross_validated(_ridge, sample, sample.answers)
    after = held_out.clip(*RANGES[name])
    errors = [np.abs(found - sample.labels).mean() for found in (after, sample.answers)]
    helped = _helps(sample, after) and bool(errors[0] < (1 - _LEAST_GAIN) * errors[1])
    return head, Verdict(name, len(after), figures(sample.answers), figures(after), helped)


def _fit_tag(name: str, sample: Sample, threshold: float) -> tuple[list[float], Verdict]:
    def figures(found: Floats) -> dict[str, float | None]:
        return {"F1": round(float(f1_score(sample.labels, found >= threshold)), 3)}

    head, held_out = _cross_validated(_logistic, sample, logit(sample.answers))
    after = sigmoid(held_out)
    before, now = figures(sample.answers), figures(after)
    helped = _helps(sample, after) and (now["F1"] or 0) > (before["F1"] or 0)
    return head, Verdict(name, int(sample.labels.sum()), before, now, helped)


def _cross_validated(
    fit: Callable[[Floats, Floats], tuple[Floats, float]], sample: Sample, answers: Floats
) -> tuple[list[float], Floats]:
    """The head fitted on every row, and each row's result from a head fitted without it."""
    features = np.column_stack([sample.vectors, answers * _ANSWER_SCALE])

    def head(rows: slice | NDArray[np.intp]) -> list[float]:
        weights, bias = fit(features[rows], sample.labels[rows])
        return [round(float(w), 6) for w in (*weights[:-1], weights[-1] * _ANSWER_SCALE, bias)]

    held_out = np.zeros(len(features))
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)  # a repeated text stays on one side
    for seen, unseen in folds.split(features, groups=np.array(sample.texts, object)):
        held_out[unseen] = apply_head(head(seen), sample.vectors[unseen], answers[unseen])
    return head(slice(None)), held_out


def _ridge(features: Floats, labels: Floats) -> tuple[Floats, float]:
    """It learns a correction, so that with little to go by it stays near the model's answer."""
    fitted = RidgeCV(_RIDGE_PENALTIES).fit(features, labels - features[:, -1] / _ANSWER_SCALE)
    fitted.coef_[-1] += 1 / _ANSWER_SCALE
    return fitted.coef_, fitted.intercept_


def _logistic(features: Floats, labels: Floats) -> tuple[Floats, float]:
    if not np.ptp(labels):  # a fold may hold every row of a rare tag
        return np.zeros(features.shape[1]), logit(labels[:1])[0]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=_LOGISTIC_FREEDOM, max_iter=300).fit(features, labels)
    return fitted.coef_[0], fitted.intercept_[0]


def _helps(sample: Sample, after: Floats) -> bool:
    """Better than both the model and a constant, by more than luck would give.

    Without the constant, a head that only flattens the model's answers would pass on random labels.
    """
    error = (after - sample.labels) ** 2
    # In standard errors. With few rows the spread is itself a guess, so more is asked.
    rivals = [(sample.answers, 1.5 + 50 / max(50, len(error))), (sample.labels.mean(), 1)]
    gains = [((rival - sample.labels) ** 2 - error, margin) for rival, margin in rivals]
    return all(
        gain.mean() > margin * gain.std() / np.sqrt(len(gain)) + 1e-6 for gain, margin in gains
    )


@dataclass(frozen=True)
class Tuning:
    """`too_few` counts the different texts of each rating or tag that was not fitted."""

    model: str
    base: str
    rows: int
    verdicts: list[Verdict]
    too_few: dict[str, int]


def finetune(
    rows: list[Labelled], model: str | None, output: Path, progress: Progress, force: bool = False
) -> Tuning:
    """Only the heads that helped are kept, so elsewhere the new model answers as `model` does."""
    base = load_model(model or _shipped_model_for(rows))
    if base.manifest is None or base.manifest.tuning:
        raise KernleError(
            f"{base.source} can't be fine-tuned", "leave out `model=` to start from a shipped model"
        )
    _check_output(output, force)
    rows = [row for row in rows if row.is_rated or row.tags is not None]
    _plan(rows)  # refuses before the slow work
    with progress("Reading", len(rows)) as advance:

        def texts() -> Iterator[str]:
            for row in rows:
                advance(1)
                yield row.text

        worded, signals = base.pipeline.text_signals(texts())
    rows = list(compress(rows, worded))
    ratings, tags, too_few = _plan(rows)
    assert signals is not None  # else the plan would have found too few rows
    calibration = base.pipeline.calibration
    fused = fusion.fuse(signals, calibration)

    def sample(answers: Floats, labels: list[Any]) -> Sample:
        known = [label is not None for label in labels]
        texts = [row.text for row in compress(rows, known)]
        values = np.array(list(compress(labels, known)), float)
        return Sample(texts, signals.vectors[known], answers[known], values)

    heads, verdicts = UserHeads({}, {}), []
    for name in ratings:
        labels = [getattr(row, name) for row in rows]
        head, verdict = fit_rating(name, sample(getattr(fused, name), labels))
        heads.ratings.update({name: head} if verdict.helped else {})
        verdicts.append(verdict)
    for tag in tags:
        labels = [None if row.tags is None else tag in row.tags for row in rows]
        head, verdict = _fit_tag(
            tag, sample(tag_score(fused, tag), labels), calibration.tag_threshold
        )
        heads.tags.update({tag: head} if verdict.helped else {})
        verdicts.append(verdict)
    model_id = f"{base.id}-tuned-{sha256(repr(heads).encode())[:8]}"
    tuning = Tuning(model_id, base.id, len(rows), verdicts, too_few)
    output.mkdir(parents=True, exist_ok=True)
    _copy_network(Path(base.source), output)
    # The base's figures were not measured with these heads.
    untested = replace(base.manifest, figures={}, language_figures={}, tag_figures={}, swaps={})
    replace(untested, id=model_id, tuning=asdict(tuning) | {"heads": asdict(heads)}).write(output)
    return tuning


def _shipped_model_for(rows: list[Labelled]) -> str | None:
    """A tuned model reads every text itself, so it must know the languages of its labels."""
    sample = [prepare(row.text, None).language for row in rows[:: len(rows) // _SAMPLE_ROWS + 1]]
    others = sum(not passes_for_english(code) and is_read(code) for code in sample)
    return "multilingual" if others > _SHARE_OF_OTHER_LANGUAGES * len(sample) else None


def _copy_network(base: Path, output: Path) -> None:
    if base.samefile(output):
        return
    remove_weights(output)
    for path in (*weight_files(base), base / TOKENIZER_FILE):
        shutil.copyfile(path, output / path.name)


def _check_output(output: Path, force: bool) -> None:
    if force and output.is_dir() and not output.resolve().is_relative_to(MODEL_DIR.resolve()):
        return
    check_model_output(output)
    if (output / MANIFEST_FILE).exists() and not read_manifest(output).tuning:
        raise KernleError(f"{output} holds a trained model, which would be lost; name a new folder")


def _plan(rows: list[Labelled]) -> tuple[list[str], list[str], dict[str, int]]:
    """The ratings and tags that have enough texts, and the counts of those that haven't."""
    if len(rows) > MOST_ROWS:
        raise KernleError(f"{len(rows):,} rows are past the limit of {MOST_ROWS:,}; give a sample")
    counts = {
        part: len({row.text for row in rows if getattr(row, part) is not None})
        for part in (*RANGES, "tags")
    }
    too_few = {part: count for part, count in counts.items() if 0 < count < LEAST_TEXTS}
    ratings = [name for name in RANGES if counts[name] >= LEAST_TEXTS]
    tags = []
    if counts["tags"] >= LEAST_TEXTS:
        pairs = dict.fromkeys((tag, row.text) for row in rows for tag in row.tags or ())
        uses = dict(Counter(tag for tag, _ in pairs).most_common())
        tags = [tag for tag, count in uses.items() if count >= LEAST_TAG_TEXTS]
        too_few |= {tag: count for tag, count in uses.items() if count < LEAST_TAG_TEXTS}
    if len(tags) > MOST_TAGS:
        raise KernleError(f"{len(tags):,} tags are past the limit of {MOST_TAGS}; merge some")
    if not (ratings or tags):
        raise KernleError(
            f"too few labelled rows ({max(counts.values())} different texts); a rating or the tags "
            f"need {LEAST_TEXTS}, each tag {LEAST_TAG_TEXTS}, and a few hundred do better"
        )
    return ratings, tags, too_few
