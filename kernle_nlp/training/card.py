"""Write a model card from a manifest."""

from kernle_nlp.detection.manifest import Manifest

CARD_FILE = "README.md"

_CARD = """\
# Model card: {id}

Reads valence, arousal and {tags} emotion tags from English text. It is `{encoder}`,
fine-tuned with four linear heads and quantised to int8.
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

| Measure | Whole pipeline | Classifier alone | VADER alone |
|---|---|---|---|
{figures}

- GoEmotions and EmpatheticDialogues are scored on their own labels, by heads kept for that.
- The diaries carry their writers' own ratings. Composite r is the tanh of the mean of two atanh
  values: the mean r within a writer, and r between the writers' means.
- VADER alone is its compound score of the whole text, and the size of that score for arousal.
- The first tag agrees when a rater's label maps to it (`data/taxonomy.csv`). No tag agrees when
  the raters chose neutral, or only labels that have no tag, such as approval.
- Calibration error uses ten bins of equal width, on GoEmotions. For it and for the Brier score,
  lower is better. The classifier's own confidence is its top probability, or one minus that
  when there is no tag.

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


def model_card(manifest: Manifest) -> str:
    return _CARD.format(
        id=manifest.id,
        tags=len(manifest.tags),
        encoder=manifest.recipe["encoder"],
        licence=manifest.licence,
        data="\n".join(
            f"| {source['title']} | {source['credit']} | {source['licence']} | {source['rows']:,} |"
            for source in manifest.data
        ),
        figures="\n".join(
            f"| {measure} | {' | '.join('' if v is None else f'{v:.3f}' for v in found.values())} |"
            for measure, found in manifest.figures.items()
        ),
    )
