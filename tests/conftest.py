import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from kernle_nlp import Kernle
from kernle_nlp.cli.root import kernle as command_tree

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("kernle"))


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


def run(*arguments, status=0, stdin=None, env=None):
    """Run the installed command, and check its exit status."""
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
