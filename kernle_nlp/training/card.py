"""What describes a finished model: its card, and outputs by which other machines check it."""

import json
from collections.abc import Iterable
from pathlib import Path

from kernle_nlp.detection.detector import Detector
from kernle_nlp.detection.manifest import Manifest
from kernle_nlp.text.language_codes import ENGLISH, with_relatives
from kernle_nlp.training.evaluation import LANGUAGE_MEASURES

CARD_FILE = "README.md"

_CARD = """\
# Model card: {id}

Two networks read {texts}. One gives valence, arousal and {tags} emotion tags. The other finds
aspects, and tells whether a text speaks of a topic. Both are `{encoder}`,
fine-tuned{teacher}, and quantised to int8.{updates}
`kernle model train` writes this card from `manifest.json`, which also has the recipe, the
checksums of the data and the fusion weights.

## Licence

The weights are under {licence}, because EmoBank is. The encoder that they start from has its own
licence, which is Apache-2.0 for the shipped models.

## Data

| Corpus | Credit | Licence | Training rows | Of those, with a model's label |
|---|---|---|---|---|
{data}

A model's label is a large language model's, from one reading, unchecked. A public corpus's own
labels are by the people credited, and a model's label stands beside them. The texts from the
clothing reviews down have only a model's labels. A corpus with no training rows is used for
evaluation, or lends texts to our labels of topics.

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
- GoEmotions and EmpatheticDialogues are scored on their own labels, by heads kept for that.
  BRIGHTER is never trained on, and is scored by our tags of the same names.
- The plain facts are `data/plain-facts.txt`, which is model-written and never trained on.
- Lemotif's valence is the mean place of the feelings that the writer ticked. DynaSent's is the lean
  of its five raters, on round 2's test split.
- Accuracy is three-way, and a valence within 0.25 of zero is neutral. For MAMS, NewsMTSC and our
  own model-labelled aspects, it is that of the feeling toward each given term. An opposed pair is
  two terms of one text, one positive and one negative; it is right if both get the right sign.
  Finding the terms is scored word by word.
- Aspects' strength is r with a model's grades of liked and disliked things, their sign set aside.
- A pair is a topic and a text, and its label is a model's. Near topics lie close to an existing
  text by cosine; a codebook's are eight common ones of its field, of which 6% fit. An opposite is
  matched when a text is said to make the statement that it denies. The other languages' lines are
  partly translations of each other, which flatters them.
- CEBaB's mentions and Lemotif's topics are people's labels, on whole texts. Lemotif's eleven topics
  never appear in training, but near words such as "sleeping" and "relatives" often do. So a topic
  with no such neighbour will be found less well.
- The diaries carry their writers' own ratings. Composite r is the tanh of the mean of two atanh
  values: the mean r within a writer, and r between the writers' means.
- VADER alone is its compound score of the whole text, and the size of that score for arousal.
- The first tag agrees when a rater's label maps to it (`data/taxonomy.csv`). No tag agrees when
  the raters chose neutral, or only labels that have no tag, such as approval.
- Calibration error uses ten bins of equal width, on GoEmotions. For it and for the Brier score,
  lower is better. The classifier's own confidence is its top probability, or one minus that
  when there is no tag.

{languages}## Tags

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

{own_limits}
- It reads what a text expresses, which may not be what its writer feels. It is no medical tool.
- Arousal is much less accurate than valence. Sarcasm and feeling that is only implied are often
  missed.
- Fatigue, boredom and calm are learnt from model-labelled texts alone, and topics nearly so.
- Aspects are learnt mostly from restaurant reviews and model-labelled examples. Their arousal and
  tags come from those examples alone.
- Confidence is calibrated mostly on Reddit comments, and may be off on other kinds of text.
- The data is mostly American English from the web, and carries its biases. Don't use the scores
  to make decisions about a person.
"""

_LANGUAGES = """\
## Languages

| Language | Gap in valence | r with the English | Mean AUC on native text |
|---|---|---|---|
{rows}

The gap is the mean difference between this model's valence for a Tatoeba test sentence and the
English model's for its English; r is the correlation of the two. They show that both models share a
scale, and not that either is right. The AUC is that of our six matching tags on BRIGHTER's
development split, which was written and labelled by each language's speakers. **A language without
an AUC is untested on native text.** {relatives} are read as their near relatives
are, and are wholly untested.

"""
_UPDATES = """
For recall, `updates.onnx` adds small matrices to the second, learnt from our model-labelled facts
and what ends them. `docs/recall.md` has its figures."""
_ENGLISH_LIMITS = """\
- English only. By default, other languages go to the multilingual model. If you name this model,
  it reads them too, and marks them.
- Names are hidden from it, but only those with a capital, and not those that are also words, such
  as Mark or Joy. Those can still sway a score a little, as a nationality can."""
_MULTILINGUAL_LIMITS = """\
- It learnt from translations, and from model-labelled posts that are few in most languages. Slang
  and dialect are read less well than standard text.
- Aspects are measured in English only, and confidence in English and machine-translated Korean."""

_PUBLISHED = {
    "GoEmotions macro-F1": "0.54 to 0.55",
    "EmoBank valence, r": "0.84",
    "EmoBank arousal, r": "0.57",
    "Diaries valence, composite r": "0.67",
    "Diaries arousal, composite r": "0.55",
}

_TEXTS = (
    "The choir sounded glorious tonight and I came home glowing.",
    "Her chair is still by the window and I can't bear to move it.",
    "The depot opens at six on weekdays.",
    "WHO PARKED ACROSS MY DRIVE AGAIN?!!",
    "heavy-eyed, sluggish, spent",
    "An unhurried bath, then a chapter in bed.",
    "Stop the daemon and purge its stale locks.",
    "The biopsy result comes on Monday and my stomach is in knots.",
    "I wasn't upset about it, just puzzled.",
    "Oh marvellous, the boiler has packed in as well.",
    "we got the allotment 🎉🎉",
    "Glad to have the job, sorry to leave this street.",
    " ".join(f"Crate {number} went to the annexe." for number in range(30)) + " I felt so proud.",
)
_OTHER_LANGUAGES = (
    "Der Chor klang heute Abend herrlich, ich bin ganz beseelt heimgegangen.",
    "Su silla sigue junto a la ventana y no soporto moverla.",
    "Le dépôt ouvre à six heures en semaine.",
    "Кто опять перегородил мой выезд?!",
    "周一出检查结果，我紧张得睡不着。",
    "ゆっくりお風呂に入って、穏やかな夜でした。",
    "أنا فخورة جدا بابنتي اليوم.",
)


def model_card(manifest: Manifest) -> str:
    teacher, multilingual = manifest.recipe["teacher"], len(manifest.languages) > 1
    teachers = ["the English model"] * multilingual
    teachers += [f"a fine-tuned `{teacher['encoder']}`"] if teacher else []
    return _CARD.format(
        id=manifest.id,
        tags=len(manifest.tags),
        encoder=manifest.recipe["student"]["encoder"],
        texts=f"text in {len(manifest.languages)} languages" if multilingual else "English text",
        teacher=f", taught by {' and '.join(teachers)}" if teachers else "",
        updates=_UPDATES if manifest.recipe.get("update_passes") else "",
        languages=_languages(manifest) if multilingual else "",
        own_limits=_MULTILINGUAL_LIMITS if multilingual else _ENGLISH_LIMITS,
        licence=manifest.licence,
        data=_table(
            (
                *(source[key] for key in ("title", "credit", "licence")),
                *(f"{source[key]:,}" for key in ("rows", "model_labelled")),
            )
            for source in manifest.data
        ),
        figures=_table(
            (
                measure,
                *map(_figure, found.values()),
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


def _languages(manifest: Manifest) -> str:
    unmeasured = dict.fromkeys(LANGUAGE_MEASURES)
    rows = (
        (code, *map(_figure, manifest.language_figures.get(code, unmeasured).values()))
        for code in manifest.languages
        if code != ENGLISH
    )
    relatives = sorted(with_relatives(manifest.languages) - set(manifest.languages))
    return _LANGUAGES.format(rows=_table(rows), relatives=", ".join(f"`{c}`" for c in relatives))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def write_reference(folder: Path, multilingual: bool) -> None:
    detector, outputs = Detector(folder), {}
    for text in (*_TEXTS, *(_OTHER_LANGUAGES if multilingual else ())):
        emotion = detector.detect(text)
        tags = {tag: emotion.scores[tag] for tag in emotion.tags}
        outputs[text] = {"valence": emotion.valence, "arousal": emotion.arousal} | tags
    content = json.dumps(outputs, indent=1, ensure_ascii=False) + "\n"
    (folder / "reference.json").write_text(content, encoding="utf-8")
