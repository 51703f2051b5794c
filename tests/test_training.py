import functools
import http.server
import json
import random
import re
import shutil
import tarfile
import threading
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from conftest import kernle, run
from tokenizers import Tokenizer

from kernle_nlp import Detector, KernleError
from kernle_nlp.detection.manifest import read_manifest
from kernle_nlp.resources import MODEL_DIR
from kernle_nlp.training import fitting
from kernle_nlp.training.corpora import read_corpora
from kernle_nlp.training.download import download, read_sources, sha256
from kernle_nlp.training.identities import with_other_identities
from kernle_nlp.training.metrics import calibration_error, composite_r
from kernle_nlp.training.network import Network
from kernle_nlp.training.recipe import Recipe


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """A tiny made-up corpus in each published format."""
    folder, rng = tmp_path_factory.mktemp("corpora"), random.Random(0)

    def lines(make, header=""):
        moods = [rng.randrange(3) for _ in range(60)]
        words = ["glad", "sad", "indoors"]
        rows = [
            make(f"I was {words[m]} on day {rng.randrange(999)}", m, n) for n, m in enumerate(moods)
        ]
        return header + "\n".join(rows) + "\n"

    splits = ["train", "dev", "test"]
    files = {
        "goemotions/labels.txt": "joy\nsadness\nneutral",
        **{f"goemotions/{s}.tsv": lines(lambda t, m, n: f"{t}\t{m}\t{n}") for s in splits},
        **{
            f"empathetic/{split}.csv": lines(lambda t, m, n: f"{t},{[6, 0, 30][m]}", "text,label\n")
            for split in ["train", "valid", "test"]
        },
        "emobank/emobank.csv": lines(
            lambda t, m, n: f"{splits[n % 3]},{[4, 2, 3][m]},{3.4 - m / 4},{t}", "split,V,A,text\n"
        ),
        **{
            f"vader/{name}_GroundTruth.txt": lines(lambda t, m, n: f"{n}\t{[2, -2, 0][m]}\t{t}")
            for name in ["tweets", "amazonReviewSnippets", "nytEditorialSnippets"]
        },
        "glasgow/glasgow.csv": "word,arousal_mean,valence_mean\nglad,6,8\nsad,4,2\n",
        **{
            f"brighter/eng-{split}.csv": lines(
                lambda t, m, n: f"{t},0,0,{int(m == 0)},{int(m == 1)},0",
                "text,anger,fear,joy,sadness,surprise\n",
            )
            for split in splits
        },
        "xed/en-annotated.tsv": lines(lambda t, m, n: f"{t}\t{['5, 8', 6, 2][m]}"),
        "xed/neu_en.txt": "9\tThe door is there .\n",
        "diaries/train_subtask1.csv": lines(
            lambda t, m, n: f"{n % 4},{t},{[2, -2, 0][m]},{2 - m}", "user_id,text,valence,arousal\n"
        ),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    config = transformers.BertConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(MODEL_DIR / "tokenizer.json")
    )
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def served(corpora, tmp_path):
    """The corpora on a local server, the VADER files inside an archive, and their sources file."""
    root = shutil.copytree(corpora, tmp_path / "served")
    with tarfile.open(root / "vader.tar.gz", "w:gz") as archive:
        archive.add(root / "vader", "vader")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = json.loads((MODEL_DIR.parent / "data/corpora.json").read_text())
        for folder, source in sources.items():
            for file in source["files"]:
                path = f"{folder}/{file['name']}"
                file["sha256"] = sha256((root / path).read_bytes())
                if "member" in file:
                    file["member"], path = path, "vader.tar.gz"
                file["url"] = f"http://127.0.0.1:{server.server_port}/{path}"
        Path("sources.json").write_text(json.dumps(sources))
        yield root
        server.shutdown()


@pytest.fixture
def recipe_folder():
    """The shipped recipe, with little of our own examples, which would take most of the time."""

    def brief(stage):
        return replace(stage, epochs=1, passes=stage.passes | {"examples": 0.1, "everyday": 0.1})

    recipe = Recipe(brief(Recipe().student), brief(Recipe().teacher))
    folder = Path("recipe")
    folder.mkdir()
    replace(read_manifest(MODEL_DIR), recipe=asdict(recipe)).write(folder)
    return folder


def test_training_from_a_server_and_from_a_folder_give_one_working_model(
    corpora, encoder, served, recipe_folder
):
    train = "model", "train", "--recipe", recipe_folder, "--encoder", encoder, "--teacher", encoder
    cache = {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    assert "Downloading vader/" in run(*train, "--sources", "sources.json", env=cache).stderr
    checkpoints = Path("cache/kernle-nlp/checkpoints")
    saved = {path: path.stat().st_mtime_ns for path in checkpoints.iterdir()}
    assert sorted(path.suffix for path in saved) == [".json", ".pt", ".pt"]
    kernle(*train, "--data", corpora, "-o", "again", "--checkpoints", checkpoints)
    # It resumed, and had nothing left to train or to rate.
    assert {path: path.stat().st_mtime_ns for path in checkpoints.iterdir()} == saved
    manifest = read_manifest(Path("models"))
    assert manifest == read_manifest(Path("again"))
    assert "Buechel and Hahn" in Path("models/README.md").read_text()
    assert kernle("model", "info", "--model", "models", "--json")["model"] == manifest.id
    measured = kernle("model", "evaluate", "--data", corpora, "--model", "models", "--json")
    assert measured == {
        part: getattr(manifest, part) for part in ("figures", "tag_figures", "swaps")
    }
    assert manifest.figures["EmoBank valence, r"]["vader"] > 0.9


def test_a_download_that_fails_its_checksum_is_not_kept(served):
    (served / "emobank/emobank.csv").write_text("something else")
    with pytest.raises(KernleError, match=r"emobank\.csv does not match its checksum"):
        download(read_sources(Path("sources.json")), Path("got"), print)
    assert not Path("got/emobank/emobank.csv").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(corpora, encoder, monkeypatch):
    monkeypatch.setattr(fitting, "_STEPS_BETWEEN_CHECKPOINTS", 2)
    stage = replace(
        Recipe().student, encoder=encoder, epochs=2, passes={"goemotions": 2}, padded_share=0
    )
    tokenizer = Tokenizer.from_file(str(MODEL_DIR / "tokenizer.json"))
    fit = functools.partial(fitting.fit, read_corpora(corpora), stage, tokenizer)

    def interrupt(message):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(Path("broken"), interrupt)
    messages = []
    resumed = fit(Path("broken"), messages.append)
    assert messages[0].startswith("Resuming at step 2 of 6")
    torch.testing.assert_close(resumed.state_dict(), fit(Path("whole"), print).state_dict())


def test_swapped_identities_keep_the_sentence():
    swapped = with_other_identities("My wife told her son that he met her.", random.Random(0))
    assert swapped == "My husband told his daughter that she met him."
    swapped = with_other_identities("[NAME] is Swedish, and is here.", random.Random(0))
    assert re.fullmatch(r"\w+ is (?!Swedish)\w+, and is here\.", swapped)


def test_a_missing_corpus_is_named():
    with pytest.raises(KernleError, match=r"labels\.txt is missing"):
        read_corpora(Path("nowhere"))


def test_calibration_error():
    confidence, right = np.array([0.95, 0.95, 0.25, 0.25]), np.array([1.0, 0, 0, 0])
    assert calibration_error(confidence, right) == pytest.approx((0.45 + 0.25) / 2)


def test_composite_r():
    rated = np.array([0.0, 1, 2, 10, 11, 12, 20, 21, 22])
    predicted = np.array([0.0, 2, 1, 20, 22, 21, 10, 12, 11])  # r is 0.5 within and between
    assert composite_r(predicted, rated, list("aaabbbccc")) == pytest.approx(0.5)


def classifier_folder(encoder, labels, bias, **settings):
    model = transformers.BertForSequenceClassification.from_pretrained(
        encoder, id2label=dict(enumerate(labels)), **settings
    )
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor(bias)
    model.save_pretrained(shutil.copytree(encoder, "classifier"))
    return "classifier"


def test_a_classifiers_labels_are_mapped_by_name(encoder):
    folder = classifier_folder(
        encoder,
        ["Nervousness", "JOY", "grief"],
        [3.0, -5, 2],
        problem_type="multi_label_classification",
    )
    emotion = Detector(folder).detect("The table is brown.")
    assert emotion.tags == ["anxiety", "sadness"]
    assert emotion.valence < -0.4


def test_labels_that_cannot_be_mapped_are_named(encoder):
    with pytest.raises(KernleError, match="know: LABEL_1, sport;"):
        Detector(classifier_folder(encoder, ["joy", "LABEL_1", "sport"], [0.0, 0, 0]))


def test_dropout_drops_its_share_and_keeps_the_mean_only_while_training(encoder):
    torch.manual_seed(0)
    dropout = Network(replace(Recipe().student, encoder=encoder), 3).encoder.embeddings.dropout
    ones = torch.ones(333, 301)  # no multiple of a draw's eight bytes
    thinned = dropout.train()(ones)
    assert (thinned == 0).float().mean().item() == pytest.approx(dropout.p, abs=0.005)
    assert thinned.mean().item() == pytest.approx(1, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)
