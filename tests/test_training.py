import functools
import gzip
import http.server
import json
import random
import re
import shutil
import tarfile
import threading
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from conftest import kernle, run
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from kernle_nlp import Detector, KernleError
from kernle_nlp.detection.manifest import read_manifest
from kernle_nlp.detection.onnx_classifier import one_thread_session
from kernle_nlp.detection.topic_reader import A_CHANGE, TopicNetwork
from kernle_nlp.resources import MODEL_DIR
from kernle_nlp.training import fitting
from kernle_nlp.training.augmenting import with_other_identities
from kernle_nlp.training.corpora import read_corpora
from kernle_nlp.training.download import download, read_sources, sha256
from kernle_nlp.training.export import subject_graphs, write_models
from kernle_nlp.training.metrics import calibration_error, composite_r
from kernle_nlp.training.network import Network
from kernle_nlp.training.pairs import prepared_pairs, with_fewer_misses
from kernle_nlp.training.readers import examples
from kernle_nlp.training.readers.english import LEMOTIF_TOPICS
from kernle_nlp.training.readers.examples import EXAMPLES, text_key
from kernle_nlp.training.readers.languages import TATOEBA
from kernle_nlp.training.recipe import Recipe, multilingual_recipe
from kernle_nlp.training.rows import Mark, Row, Topic, bracketed
from kernle_nlp.training.subject_figures import questions
from kernle_nlp.training.targets import topic_targets_for
from kernle_nlp.training.tokenizing import load_vocabulary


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

    def marked(text, mood, _):
        polarity, start = ["positive", "negative", "neutral"][mood], text.index("day")
        term = f'<aspectTerm polarity="{polarity}" from="{start}" to="{start + 3}"/>'
        return f"<sentence><text>{text}</text><aspectTerms>{term}</aspectTerms></sentence>"

    def listed(make):
        return "[" + lines(lambda *row: json.dumps(make(*row))).strip().replace("\n", ",") + "]"

    def voted(text, mood, _):
        votes = {name: ["w1"] * (name == polarities[mood]) for name in polarities}
        return {"sentence": text, "gold_label": polarities[mood], "label_distribution": votes}

    def reviewed(text, mood, _):
        labels = {f"{a}_aspect_majority": "unknown" for a in ("service", "ambiance", "noise")}
        return labels | {"description": text, "food_aspect_majority": polarities[mood].title()}

    def targeted(text, mood, _):
        target = {"location": {"begin": 0, "end": 1}, "sentiment": polarities[mood]}
        target |= {"from": 0, "to": 1, "polarity": [6, 2, 4][mood]}
        return {"text": text, "sentence_normalized": text, "targets": [target]}

    splits, polarities = ["train", "dev", "test"], ["positive", "negative", "neutral"]
    ntrex = ["src.eng", *(f"ref.{c}" for c in "hin ind jpn kor tha ukr vie zho-CN".split())]
    subtitles = "ar bg cs da de el es fi fr he hr hu id it nl no pl pt_br ro ru sv th tr vi zh_cn"
    files = {
        "goemotions/labels.txt": "joy\nsadness\nneutral",
        **{f"goemotions/{s}.tsv": lines(lambda t, m, n: f"{t}\t{m}\t{n}") for s in splits},
        **{
            f"empathetic/{split}.csv": lines(lambda t, m, n: f"{t},{[6, 0, 30][m]}", "text,label\n")
            for split in ["train", "valid", "test"]
        },
        "emobank/emobank.csv": lines(
            lambda t, m, n: f"{n},{splits[n % 3]},{[4, 2, 3][m]},{3.4 - m / 4},{t}",
            "id,split,V,A,text\n",
        ),
        "emoita/EmoITA.csv": lines(
            lambda t, m, n: f"{n},{[4, 2, 3][m]},{3.4 - m / 4},{t}", "id,V,A,text\n"
        ),
        **{f"goemotions-ko/{split}.tsv": lines(lambda t, m, n: t) for split in splits},
        **{
            f"dynasent/round{number}-{split}.jsonl": lines(lambda *row: json.dumps(voted(*row)))
            for number in (1, 2)
            for split in ("dev", "test")
        },
        "lemotif/lemotif.csv": lines(
            lambda t, m, n: f"{t},{m == 0},{m == 1},{m == 2}".replace("True", "TRUE"),
            "Answer,Answer.f1.happy.raw,Answer.f1.sad.raw,Answer.t1.work.raw\n",
        ),
        "isarcasm/train.csv": "tweet,rephrase\nLovely queue,A bad queue\n",
        "reman/reman-version1.0.xml": "<all><text>She wept all night.</text></all>",
        **{f"tsa-md/{split}.json": listed(targeted) for split in ("train", "dev")},
        **{
            f"newsmtsc/{name}.jsonl": lines(lambda *row: json.dumps(targeted(*row)))
            for name in ("train", "devtest_mt")
        },
        **{f"cebab/{name}.json": listed(reviewed) for name in ("train_exclusive", "dev", "test")},
        "mams/categories-train.xml": "<sentences/>",
        **{f"ntrex/newstest2019-{name}.txt": "The vote is on Monday.\n" for name in ntrex},
        **{f"xed-pairs/pairs-{name}.txt": "" for name in [*subtitles.split(), "zh_tw"]},
        **{
            f"nusax/{language}-{split}.csv": "id,text,label\n1,Enak,positive\n"
            for language in ("english", "indonesian")
            for split in ("train", "test")
        },
        **{
            f"vader/{name}_GroundTruth.txt": lines(lambda t, m, n: f"{n}\t{[2, -2, 0][m]}\t{t}")
            for name in ["tweets", "amazonReviewSnippets", "nytEditorialSnippets"]
        },
        "glasgow/glasgow.csv": "word,arousal_mean,valence_mean\nglad,6,8\nsad,4,2\n",
        **{
            f"brighter/{name}.csv": lines(
                lambda t, m, n: f"{t},0,0,{int(m == 0)},{int(m == 1)},0",
                "text,anger,fear,joy,sadness,surprise\n",
            )
            for name in ["eng-test", "deu-dev"]
        },
        **{
            f"mams/{split}.xml": f"<sentences>{lines(marked)}</sentences>"
            for split in ["train", "val", "test"]
        },
        **{
            f"tatoeba/tatoeba.{name}-eng.{side}": "Ich bin froh.\nEs regnet.\nWie schade.\n" * 2
            if side == name
            else "I am glad.\nIt rains.\nWhat a pity.\nI am pleased.\nIt pours.\nHow sad.\n"
            for name in TATOEBA
            for side in (name, "eng")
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
    """The corpora on a local server, some inside archives, and their sources file."""
    root = shutil.copytree(corpora, tmp_path / "served")
    with tarfile.open(root / "vader.tar.gz", "w:gz") as archive:
        archive.add(root / "vader", "vader")
    shutil.make_archive(root / "cebab", "zip", root, "cebab")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = json.loads((MODEL_DIR.parent / "data/corpora.json").read_text())
        sources = {folder: source for folder, source in sources.items() if (root / folder).exists()}
        for folder, source in sources.items():
            source["files"] = [f for f in source["files"] if (root / folder / f["name"]).exists()]
            for file in source["files"]:
                path = f"{folder}/{file['name']}"
                file["sha256"] = sha256((root / path).read_bytes())
                if "member" in file:
                    file["member"], path = path, {"vader": "vader.tar.gz"}.get(folder, "cebab.zip")
                file["url"] = f"http://127.0.0.1:{server.server_port}/{path}"
        Path("sources.json").write_text(json.dumps(sources))
        yield root
        server.shutdown()


def recipe_folder(recipe):
    """The recipe, with little of our own examples, which would take most of the time."""

    def brief(stage):
        few = {own.folder.name: 0.02 for own in EXAMPLES} | {"lexicon": 0.01}
        few |= {"real": 0.02, "codebook": 0.02, "doubts": 0.005, "coded": 0.002}
        few |= {"post-coded": 0.005, "updates": 0.002}
        passes = {name: few.get(name, passes) for name, passes in stage.passes.items()}
        return {"epochs": 1, "passes": passes, "joined": 40, "twins": 20, "hopeful_endings": 5}

    recipe = replace(
        recipe,
        student=replace(recipe.student, **brief(recipe.student)),
        emotion=recipe.emotion | brief(recipe.emotion_stage) | {"joined": 0},
        subjects=recipe.subjects | brief(recipe.subjects_stage),
        teacher=recipe.teacher and replace(recipe.teacher, **brief(recipe.teacher)),
        update_passes=recipe.update_passes and 0.01,
    )
    folder = Path("recipe")
    folder.mkdir()
    replace(read_manifest(MODEL_DIR), recipe=asdict(recipe)).write(folder)
    return folder


def test_training_from_a_server_and_from_a_folder_give_one_working_model(corpora, encoder, served):
    recipe = recipe_folder(Recipe().changed(encoder, {}))
    train = "model", "train", "--recipe", recipe, "--encoder", encoder, "--teacher", encoder
    cache = {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    assert "Downloading vader/" in run(*train, "--sources", "sources.json", env=cache).stderr
    checkpoints = Path("cache/kernle-nlp/checkpoints")
    saved = {path: path.stat().st_mtime_ns for path in checkpoints.iterdir()}
    assert sorted(path.suffix for path in saved) == [".json", *[".pt"] * 4]
    kernle(*train, "--data", corpora, "-o", "again", "--checkpoints", checkpoints)
    # It resumed, and had nothing left to train or to rate.
    assert {path: path.stat().st_mtime_ns for path in checkpoints.iterdir()} == saved
    manifest = read_manifest(Path("models"))
    assert manifest == read_manifest(Path("again"))
    assert "Buechel and Hahn" in Path("models/README.md").read_text()
    assert kernle("model", "info", "--model", "models", "--json")["model"] == manifest.id
    measured = kernle("model", "evaluate", "--data", corpora, "--model", "models", "--json")
    assert measured == {
        part: getattr(manifest, part)
        for part in ("figures", "tag_figures", "swaps", "language_figures")
    }
    assert manifest.figures["EmoBank valence, r"]["vader"] > 0.9
    assert {"MAMS accuracy", "Pairs, written, F1"} <= manifest.figures.keys()
    reader = Detector("models").topic_reader
    assert reader.id == manifest.id
    assert Path("models/updates.onnx").read_bytes() == Path("again/updates.onnx").read_bytes()
    assert reader.updates.read("What a day").whole.size == reader.gists(["day"]).size
    assert [a.text for a in Detector("models").aspects("What a day", terms=["day"])] == ["day"]


def test_multilingual_training_gives_a_model_with_an_embedder_and_a_figure_for_each_language(
    corpora, encoder
):
    recipe = recipe_folder(multilingual_recipe().changed(encoder, {}))
    kernle("model", "train", "--recipe", recipe, "--encoder", encoder, "--data", corpora)
    folder = Path("models/multilingual")
    manifest = read_manifest(folder)
    assert set(manifest.language_figures) == set(TATOEBA.values())
    assert [code for code, of in manifest.language_figures.items() if of["auc"]] == ["de"]
    assert "| ko | 0." in (folder / "README.md").read_text(encoding="utf-8")
    assert Detector(folder).detect("Es regnet.", language="de").understood
    ids = np.array([Tokenizer.from_file(str(folder / "tokenizer.json")).encode("A wet day").ids])
    [[ours]] = one_thread_session(folder / "embedder.onnx").run(None, {"input_ids": ids})
    states = transformers.BertModel.from_pretrained(encoder)(torch.tensor(ids)).last_hidden_state
    assert np.corrcoef(ours, states[0].mean(0).detach())[0, 1] > 0.98


def test_pruning_keeps_the_pieces_in_use_and_drops_other_scripts():
    pieces = ["<unk>", "ხა", "er", "a", "b", "ab", "ba"]  # the commonest first
    model = Unigram([(piece, -float(rank)) for rank, piece in enumerate(pieces)], 0)
    transformers.PreTrainedTokenizerFast(tokenizer_object=Tokenizer(model)).save_pretrained("all")
    pruned = load_vocabulary("all", 4, ["ba"])
    assert [pieces[number] for number in pruned.word_ids] == ["<unk>", "a", "b", "ba"]
    assert pruned.tokenizer.encode("ba").ids == [3]


def test_marks_survive_cleaning_and_land_on_their_tokens(encoder):
    text, _ = bracketed("<b>Nice</b>   front door 😊, bad hinge", [((14, 24), 0), ((32, 37), 0)])
    vocabulary = load_vocabulary(encoder)
    [found] = vocabulary.tokens([text], 96)
    words = [vocabulary.tokenizer.decode([found.ids[at] for at in span]) for span in found.marked]
    assert words == ["front door", "hinge"]


def test_no_shipped_recipe_learns_from_what_is_for_evaluation_only(corpora):
    kept_out = {"brighter", "brighter-languages", "diaries", "plain-facts"}
    assert {row.split for row in read_corpora(corpora).rows if row.corpus in kept_out} == {"test"}
    stages = Recipe().stages + multilingual_recipe().stages
    assert not {*kept_out, "lemotif-topics"} & {name for stage in stages for name in stage.passes}


def test_lemotifs_topics_are_never_taught(corpora):
    given = read_corpora(corpora)
    taught = [
        {topic.name.lower() for row in some.training(["pairs", "aspects"]) for topic in row.topics}
        for some in (given, prepared_pairs(given))
    ]
    assert {"work", "sleep"} <= taught[0]
    assert not taught[1] & set(LEMOTIF_TOPICS)


def test_a_label_finds_its_text_by_checksum(corpora, monkeypatch):
    text = "The lease is signed at last."
    key, record = text_key(text), json.dumps({"text": text, "lang": "en"})
    for path, content in {
        "feelings/ewt.tsv": f"valence\tarousal\ttags\tchecksum\n0.6\t0.45\trelief\t{key}",
        "pairs/real.txt": f"#{key} || lease 6 || signs\n#0123456789 || rent -2 ||",
    }.items():
        Path(path).parent.mkdir()
        Path(path).write_text(content)
    Path("ewt.jsonl.gz").write_bytes(gzip.compress(record.encode()))
    monkeypatch.setattr(examples, "LABELS_DIR", Path())
    monkeypatch.setattr(examples, "TEXTS", {"ewt": {}})
    felt, paired = examples.with_labels([], Path())
    assert (felt.text, felt.judged) == (text, Mark(0.6, 0.45, ("relief",)))
    assert (paired.text, paired.topics) == (text, (Topic("lease", Mark(0.6)), Topic("signs")))
    assert examples.with_labels([], None) == []


def test_a_coded_text_misses_all_of_its_codebook_that_its_line_does_not_name(monkeypatch):
    known = Row("posts", "train", "Die Miete steigt.", language="de")
    others = [f"topic {number}" for number in range(30)]
    codebook = "; ".join(["Geld", "Zuhause", *others])
    Path("post-coded").mkdir()
    Path("post-coded/de.txt").write_text(
        f"= {codebook}\n#{text_key(known.text)} || Geld -4 || Zuhause"
    )
    monkeypatch.setattr(examples, "LABELS_DIR", Path())
    _, coded = examples.with_labels([known], None)
    assert (coded.corpus, coded.text, coded.language) == ("post-coded", known.text, "de")
    assert coded.topics == (Topic("Geld", Mark(-0.4)), *map(Topic, others))
    first, second = (with_fewer_misses(coded, random.Random(seed)).topics for seed in (0, 1))
    assert first[0] == second[0] == coded.topics[0] and set(first) != set(second)
    assert len(first) < 15


def test_a_fact_and_its_update_share_a_split_and_teach_no_feeling():
    [updates] = [own for own in EXAMPLES if own.folder.name == "updates"]
    earlier, update, mention, other = rows = list(islice(updates.rows(), 4))
    assert len({row.split for row in rows}) == 1
    question = earlier.topics[0]
    assert question.mark and question in update.topics and Topic(question.name) in other.topics
    assert Topic(A_CHANGE) in mention.topics
    targets = topic_targets_for(rows)
    assert targets.term.sum() == 3 and not targets.affect_weight.any()


def test_the_graphs_of_topics_answer_as_their_network_does(encoder):
    torch.manual_seed(0)
    stage = replace(Recipe().subjects_stage, encoder=encoder)
    network, vocabulary = Network(stage, 3).eval(), load_vocabulary(encoder)
    rows = [row for own in EXAMPLES if own.folder.name == "points" for row in own.rows()][:20]
    tokens = vocabulary.rows(rows, 96)
    write_models(subject_graphs(network, tokens), Path("model"))
    for name in ("manifest.json", "tokenizer.json"):
        shutil.copy(MODEL_DIR / name, "model")
    exported = TopicNetwork(Path("model")).outputs(questions(rows))
    with torch.inference_mode():
        together = network(tokens)
    for number, ours in enumerate(exported):
        theirs = [together[f"topic_{head}"][number, : len(ours)] for head in ("term", "affect")]
        assert ours[:, :3] == pytest.approx(np.hstack(theirs), abs=0.05)


def test_a_download_that_fails_its_checksum_is_not_kept(served):
    (served / "emobank/emobank.csv").write_text("something else")
    with pytest.raises(KernleError, match=r"emobank\.csv does not match its checksum"):
        download(read_sources(Path("sources.json")), Path("got"), print)
    assert not Path("got/emobank/emobank.csv").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(corpora, encoder, monkeypatch):
    monkeypatch.setattr(fitting, "_STEPS_BETWEEN_CHECKPOINTS", 2)
    plain = {"padded_share": 0, "joined": 0, "twins": 0, "batch_size": 48, "dropout": 0.1}
    stage = replace(Recipe().student, encoder=encoder, epochs=2, passes={"goemotions": 2}, **plain)
    fit = functools.partial(fitting.fit, read_corpora(corpora), stage, load_vocabulary(encoder))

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


def classifier_folder(encoder, names, bias, **settings):
    model = transformers.BertForSequenceClassification.from_pretrained(
        encoder, id2label=dict(enumerate(names)), **settings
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
    stage = replace(Recipe().student, encoder=encoder, dropout=0.1)
    dropout = Network(stage, 3).encoder.embeddings.dropout
    ones = torch.ones(333, 301)  # no multiple of a draw's eight bytes
    thinned = dropout.train()(ones)
    assert (thinned == 0).float().mean().item() == pytest.approx(dropout.p, abs=0.005)
    assert thinned.mean().item() == pytest.approx(1, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)
