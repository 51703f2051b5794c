"""Write a model card from a manifest."""

from collections.abc import Iterable

from kernle_nlp.detection.manifest import Manifest

CARD_FILE = "README.md"

_CARD = """\
# Model card: {id}

Reads valence, arousal and {tags} emotion tags from English text. It is `{encoder}`,
fine-tuned with linear heads{teacher}, and quantised to int8.
`kernle model train` writes this card from `manifest.json`, which also has the recipe, the
checksums of the data and the fusion weights.

## Licence

The weights are under {licence}, because EmoBank is. The encoder that they start from has its own
licence; all-MiniLM-L6-v2's is Apache-2.0.

## Data

| Corpus | Labelled by | Licence | Training rows |
|---|---|---|---|
{data}

A corpus with no training rows is used only for evaluation.

## Figures

Measured by `kernle model evaluate` on the test splits, after quantising. Thresholds, fusion
weights and confidence were fitted on development splits.

| Measure | Whole pipeline | Heads and mapped tags | Heads alone | VADER alone | Best published |
|---|---|---|---|---|---|
{figures}

- The whole pipeline adds VADER to valence, and emphasis to arousal. Fusion leaves labels alone.
- The published results are the best that we found: base-size models on GoEmotions, RoBERTa-large
  on EmoBank, and SemEval-2026 systems that were trained on the diaries and scored on their test
  split. Ours never sees the diaries, and is scored on their training split.
- GoEmotions, EmpatheticDialogues and BRIGHTER are scored on their own labels, by heads kept for
  that.
- The diaries carry their writers' own ratings. Composite r is the tanh of the mean of two atanh
  values: the mean r within a writer, and r between the writers' means.
- VADER alone is its compound score of the whole text, and the size of that score for arousal.
- The first tag agrees when a rater's label maps to it (`data/taxonomy.csv`). No tag agrees when
  the raters chose neutral, or only labels that have no tag, such as approval.
- Calibration error uses ten bins of equal width, on GoEmotions. For it and for the Brier score,
  lower is better. The classifier's own confidence is its top probability, or one minus that
  when there is no tag.

## Tags

Each tag is judged on the first test split whose labels have it. An EmpatheticDialogues text has
only one label, which lowers precision there. Our examples are model-labelled, and resemble the
training examples, which raises both figures.

| Tag | Precision | Recall | Texts with it | Judged on |
|---|---|---|---|---|
{tag_figures}

## Swapping who a text is about

How far valence moves between two sentences that differ only in a name, a gender or a nationality,
over every pair in `training/swaps.py`.

| Swap | Mean | Worst | The worst pair: lower | Higher |
|---|---|---|---|---|
{swaps}

## Limits

- English only. Text in another language is marked, with a confidence of 0.2 at most.
- It reads what a text expresses, which may not be what its writer feels. It is no medical tool.
- Arousal is much less accurate than valence. Sarcasm and feeling that is only implied are often
  missed.
- Fatigue, boredom and calm are learnt from model-labelled examples alone.
- Confidence is calibrated mostly on Reddit comments, and may be off on other kinds of text.
- The data is mostly American English from the web, and carries its biases. Don't use the scores
  to make decisions about a person.
"""


_PUBLISHED = {
    "GoEmotions macro-F1": "0.54 to 0.55",
    "EmoBank valence, r": "0.84",
    "EmoBank arousal, r": "0.57",
    "Diaries valence, composite r": "0.67",
    "Diaries arousal, composite r": "0.55",
}


def model_card(manifest: Manifest) -> str:
    teacher = manifest.recipe["teacher"]
    return _CARD.format(
        id=manifest.id,
        tags=len(manifest.tags),
        encoder=manifest.recipe["student"]["encoder"],
        teacher=f", taught by a fine-tuned `{teacher['encoder']}`" if teacher else "",
        licence=manifest.licence,
        data=_table(
            (source["title"], source["credit"], source["licence"], f"{source['rows']:,}")
            for source in manifest.data
        ),
        figures=_table(
            (
                measure,
                *("" if value is None else f"{value:.3f}" for value in found.values()),
                _PUBLISHED.get(measure, ""),
            )
            for measure, found in manifest.figures.items()
        ),
        tag_figures=_table(
            (tag, f"{of['precision']:.2f}", f"{of['recall']:.2f}", str(of["rows"]), of["corpus"])
            for tag, of in manifest.tag_figures.items()
        ),
        swaps=_table(
            (kind, f"{of['mean']:.3f}", f"{of['worst']:.3f}", of["lower"], of["higher"])
            for kind, of in manifest.swaps.items()
        ),
    )


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
