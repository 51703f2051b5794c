import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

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
