"""From corpora to a finished model folder: fit, export, calibrate, evaluate, describe."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import onnx
from tokenizers import Tokenizer

from kernle_nlp.core.errors import KernleError
from kernle_nlp.core.taxonomy import TAGS
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.manifest import (
    EMBEDDER_FILE,
    TOKENIZER_FILE,
    Calibration,
    Manifest,
    model_id,
    remove_weights,
)
from kernle_nlp.detection.torch_classifiers import checked_device, quieten_transformers
from kernle_nlp.text.language_codes import ENGLISH
from kernle_nlp.training.calibration import calibrate
from kernle_nlp.training.card import CARD_FILE, model_card, write_reference
from kernle_nlp.training.evaluation import evaluate
from kernle_nlp.training.export import (
    Models,
    embedder_graph,
    emotion_graph,
    subject_graphs,
    with_frozen_tensors,
    write_models,
)
from kernle_nlp.training.fitting import fit, typical_tokens
from kernle_nlp.training.network import Network
from kernle_nlp.training.pairs import prepared_pairs
from kernle_nlp.training.recipe import Recipe, Stage, read_recipe
from kernle_nlp.training.rows import Corpora
from kernle_nlp.training.schedule import thinned
from kernle_nlp.training.teaching import taught, taught_in_english
from kernle_nlp.training.tokenizing import Tokens, Vocabulary, load_vocabulary, shorten_stretches
from kernle_nlp.training.updates import train_updates
from kernle_nlp.training.word_table import write_name_lists

_Report = Callable[[str], None]


@dataclass(frozen=True)
class Run:
    """What every stage of one training shares."""

    corpora: Corpora
    recipe: Recipe
    checkpoints: Path
    report: _Report
    device: str = "cpu"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        student = self.recipe.student
        texts = (row.text for row in self.corpora.training(student.passes))
        return load_vocabulary(student.encoder, student.most_pieces, texts)

    def first_stage(self, folder: Path) -> None:
        """Write the model that the two later stages start from."""
        corpora, student = self._taught(self.recipe.student), self.recipe.student
        if self.recipe.multilingual:
            self.report("Reading the English of every row")
            corpora, student = thinned(corpora, student)
            corpora = taught_in_english(corpora, load_model(None).pipeline, student)
        self.report("Training on emotion and aspects together")
        network, samples = self._fitted(corpora, student)
        models = emotion_graph(network, samples, self.recipe.multilingual)
        if network.tail:
            models |= subject_graphs(network, samples, self.recipe.multilingual)
        if self.recipe.multilingual:
            plain = replace(student, pools_early=False, aspect_layers=0)
            untrained = Network(plain, len(corpora.goemotions_labels), self.vocabulary.word_ids)
            models |= embedder_graph(untrained.eval(), samples)
        write_models(models, folder)
        self.vocabulary.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)

    def emotion(self, start: Path) -> Models:
        stage = self.recipe.emotion_stage
        corpora = self._taught(stage)
        self.report("Training on emotion alone")
        network, samples = self._fitted(corpora, stage, start)
        models = emotion_graph(network, samples, self.recipe.multilingual)
        return with_frozen_tensors(models, network, start)

    def subjects(self, start: Path) -> Models:
        self.report("Training on aspects and topics")
        corpora = prepared_pairs(self.corpora)
        network, samples = self._fitted(corpora, self.recipe.subjects_stage, start)
        models = subject_graphs(network, samples, self.recipe.multilingual)
        return with_frozen_tensors(models, network, start)

    def write(self, models: Models, start: Path, folder: Path) -> None:
        if self.recipe.multilingual:
            models = {EMBEDDER_FILE: onnx.load(start / EMBEDDER_FILE)} | models
        write_models(models, folder)
        shutil.copyfile(start / TOKENIZER_FILE, folder / TOKENIZER_FILE)
        # German gives every noun a capital, and many scripts have none.
        if not self.recipe.multilingual:
            rows = self.corpora.training(self.recipe.student.passes)
            shorten_stretches(folder / TOKENIZER_FILE)  # recall shares the other model's tokenizer
            write_name_lists(folder, [row.text for row in rows])

    def measured(self, folder: Path, data: list[dict[str, Any]]) -> Manifest:
        """Calibrate and evaluate the weights in `folder`, and write what describes them."""
        recipe, corpora = self.recipe, self.corpora
        rows = corpora.training(name for stage in recipe.stages for name in stage.passes)
        manifest = Manifest(
            id="",
            tags=list(TAGS),
            goemotions_labels=list(corpora.goemotions_labels),
            max_tokens=recipe.student.max_tokens,
            calibration=Calibration(length_power=1.0),
            recipe=asdict(recipe),
            data=data,
            languages=sorted({ENGLISH, *(row.language for row in rows)}),
            folds_capitals=self.vocabulary.is_cased,
        )
        manifest.write(folder)
        self.report("Calibrating on the development splits")
        english = load_model(None).pipeline if recipe.multilingual else None
        manifest = calibrate(manifest, folder, corpora, english)
        manifest = replace(manifest, id=model_id(folder, manifest.calibration))
        manifest.write(folder)
        self.report("Evaluating on the test splits")
        manifest = replace(manifest, **vars(evaluate(load_model(folder), corpora)))
        manifest.write(folder)
        (folder / CARD_FILE).write_text(model_card(manifest), encoding="utf-8")
        write_reference(folder, recipe.multilingual)
        return manifest

    def _taught(self, stage: Stage) -> Corpora:
        if not (teacher := self.recipe.teacher):
            return self.corpora
        self.report("Training the teacher")
        return taught(self.corpora, teacher, stage, self.checkpoints, self.report, self.device)

    def _fitted(
        self, corpora: Corpora, stage: Stage, start: Path | None = None
    ) -> tuple[Network, list[Tokens]]:
        vocabulary = self.vocabulary
        network = fit(corpora, stage, vocabulary, self.checkpoints, self.report, self.device, start)
        return network, typical_tokens(corpora, stage, vocabulary)


def train(run: Run, data: list[dict[str, Any]], output: Path, start: Path | None) -> Manifest:
    """`start` is a model that stands for the first stage. `output` changes only at the end."""
    checked_device(run.device)
    quieten_transformers()
    if start:
        _check_start(start, run)
    with tempfile.TemporaryDirectory() as temporary:
        if not start:
            run.first_stage(start := Path(temporary, "first"))
        staging = Path(temporary, "model")
        run.write(run.emotion(start) | run.subjects(start), start, staging)
        if run.recipe.update_passes:
            run.report("Training on updates")
            train_updates(staging, run.recipe.update_passes, run.report)
        manifest = run.measured(staging, data)
        _install(staging, output)
    return manifest


def _check_start(start: Path, run: Run) -> None:
    ours, theirs = run.recipe.student, read_recipe(start).student
    words = Tokenizer.from_file(str(start / TOKENIZER_FILE)).get_vocab()
    is_alike = (ours.encoder, ours.layers) == (theirs.encoder, theirs.layers)
    if not is_alike or words != run.vocabulary.tokenizer.get_vocab():
        raise KernleError(
            f"the model in {start} has another encoder or other words than the recipe",
            "start from a model of this recipe, or from none",
        )


def _install(staging: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    remove_weights(output)
    (output / EMBEDDER_FILE).unlink(missing_ok=True)
    for file in staging.iterdir():
        shutil.copyfile(file, output / file.name)
