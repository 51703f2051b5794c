import json
import os
import subprocess
import sys
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from kernle_nlp import Kernle
from kernle_nlp.cli import main
from kernle_nlp.cli.root import kernle as command_tree

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("kernle"))
# Begun first, so that neither worker is left with a long file at the end. The report's follow
# the docs', on the worker that has read the samples.
SLOWEST = ["model", "docs", "report", "training", "notebooks", "cluster", "topics", "resume"]


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test works in an empty folder, and never sees the user's own stacks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERNLE_DATA_DIR", str(tmp_path / "home"))
    monkeypatch.delenv("KERNLE_STACK_ID", raising=False)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def tiny_embedder_folder(tmp_path_factory):
    """A real ONNX embedder that knows which words a text has, and nothing of their meaning."""
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper

    folder, tokenizer = tmp_path_factory.mktemp("embedder"), ROOT / "models/tokenizer.json"
    vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    table = np.random.default_rng(0).standard_normal((len(vocabulary), 128), np.float32)
    table[[n for word, n in vocabulary.items() if len(word) < 3 or word[0] == "["]] *= 0.1
    table[vocabulary["the"]] *= 0.1
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").write_bytes(tokenizer.read_bytes())
    return folder


@pytest.fixture
def tiny_embedder(tiny_embedder_folder, monkeypatch):
    monkeypatch.setenv("KERNLE_EMBEDDER", str(tiny_embedder_folder))
    return tiny_embedder_folder


@pytest.fixture
def real_embedder(tiny_embedder, monkeypatch):
    """For the few tests that need meaning, and not just words."""
    from kernle_nlp import embedding

    monkeypatch.delenv("KERNLE_EMBEDDER")
    with warnings.catch_warnings(action="ignore"):
        if embedding.english_embedder() is None:
            pytest.skip("the embedder can't be downloaded")


@pytest.fixture(scope="session")
def topic_outputs():
    return {}


@pytest.fixture
def samples_read_once(topic_outputs, monkeypatch):
    """Many pages ask the same of the same samples, and a pair's answer depends on nothing else."""
    from kernle_nlp.detection.topic_reader import TopicNetwork

    read = TopicNetwork.outputs

    def outputs(network, questions):
        import numpy as np

        known = [topic_outputs.setdefault((network, q.text, q.language), {}) for q in questions]
        pairs = list(zip(questions, known, strict=True))
        new = [q._replace(topics=[t for t in q.topics if t not in own]) for q, own in pairs]
        for question, own, rows in zip(new, known, read(network, new), strict=True):
            own.update(zip(question.topics, rows, strict=True))
        return [np.array([own[topic] for topic in q.topics]) for q, own in pairs]

    monkeypatch.setattr(TopicNetwork, "outputs", outputs)


def run(*arguments, status=0, stdin=None, env=None):
    """Run the command, and check its exit status. Only a pipe or an environment needs a process."""
    if stdin is not None or env is not None:
        return run_apart(*arguments, status=status, stdin=stdin, env=env)
    with (
        CliRunner().isolation() as streams,
        mock.patch("sys.argv", ["kernle", *map(str, arguments)]),
        warnings.catch_warnings(action="default"),
    ):
        for hidden in (DeprecationWarning, ResourceWarning):  # as in any program
            warnings.simplefilter("ignore", hidden)
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        printed = [stream.getvalue().decode() for stream in streams[:2]]
    assert ended.value.code == status, printed[1]
    return subprocess.CompletedProcess(arguments, status, *printed)


def run_apart(*arguments, status=0, stdin=None, env=None):
    """The same, as the installed command in a process of its own."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
        capture_output=True,
        env=os.environ | (env or {}),
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def error_of(*arguments, status=1, **options):
    """The one line that a failing command prints."""
    [line] = run(*arguments, status=status, **options).stderr.splitlines()
    return line


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def k(clock):
    """The default stack, at a time that only the test moves."""
    with Kernle(clock=clock) as stack:
        yield stack


def felt(valence=0.0, arousal=0.3, *tags):
    """A whole emotion, so that nothing is detected."""
    return {"valence": valence, "arousal": arousal, "emotional_tags": list(tags)}


def kernle(*arguments):
    """Run a command in this process, which is quicker where the process is not the point."""
    result = CliRunner().invoke(command_tree, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout
