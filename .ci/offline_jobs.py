"""Run an installed kernle-nlp's main jobs. The arguments name the extras that it has."""

import asyncio
import csv
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from kernle_nlp.resources import DATA_DIR

COMMAND = str(Path(sys.executable).with_name("kernle"))
SCORE = "emotion", "detect", "--input", str(DATA_DIR / "sample.csv")


def kernle(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == status, (arguments, done.stderr)
    return done.stderr if status else done.stdout


def valences(*arguments):
    return [row["valence"] for row in csv.DictReader(kernle(*arguments).splitlines())]


def base():
    kernle(*SCORE, "--output", "scored.xlsx")
    again = valences("emotion", "detect", "--input", "scored.xlsx")
    assert float(again[0]) > 0.3 > -0.3 > float(again[2]), again
    foreign = "Heute war ein wunderschöner Tag. Wir sind lange spazieren gegangen 😊"
    assert json.loads(kernle("emotion", "detect", foreign, "--json"))["language"] == "de"
    Path("notes").mkdir()
    for day in range(1, 21):
        words = "A lovely swim." if day <= 10 else "A dreadful argument."
        Path(f"notes/{day}.md").write_text(f"---\ndate: {day} March 2025\n---\n{words}")
    kernle("import", "notes")
    assert "swim" in json.loads(kernle("recall", "swimming", "--json"))[0]["text"]


def analysis():
    import pandas as pd

    import kernle_nlp.pandas  # noqa: F401
    from kernle_nlp import Kernle
    from kernle_nlp.sklearn import EmotionTransformer

    kernle(*SCORE, "--output", "scored.parquet")
    frame = pd.read_parquet("scored.parquet")
    assert frame[["text"]].emotion.detect()["valence"].equals(frame["valence"])
    assert EmotionTransformer().fit_transform(frame["text"])[0, 0] == frame["valence"][0]
    assert "The mood turned once" in Kernle().report("mood.html").read_text()
    Kernle().trajectory().plot().figure.savefig("mood.png")


def dask():
    import dask.dataframe as dd
    from distributed import LocalCluster

    import kernle_nlp.dask  # noqa: F401

    local = valences(*SCORE)
    one_worker = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    with LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **one_worker) as cluster:
        assert valences(*SCORE, "--scheduler", cluster.scheduler_address) == local
    scored = dd.read_csv(DATA_DIR / "sample.csv").emotion.detect().compute()
    assert scored["valence"][0] == float(local[0])


def mcp():
    from mcp import Client, StdioServerParameters

    async def converse():
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return await client.call_tool("detect", {"text": "I love it"})

    assert asyncio.run(converse()).structured_content["valence"] > 0.5


def bring_loopback_up():
    """A new network namespace has it down."""
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_interface_flags, struct.pack("16sH22x", b"lo", up))


JOBS = {"analysis": analysis, "dask": dask, "mcp": mcp}
NEEDS = {
    "analysis": ["emotion", "report"],
    "dask": [*SCORE, "--scheduler", "tcp://127.0.0.1:8786"],
    "mcp": ["mcp"],
    "torch": ["emotion", "detect", "Hello", "--device", "cuda"],
}

if __name__ == "__main__":
    assert DATA_DIR.is_relative_to(sys.prefix), f"{DATA_DIR} is not an installed copy"
    assert [name for _, name in socket.if_nameindex() if name.startswith(("en", "eth", "wl"))] == []
    bring_loopback_up()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"KERNLE_DATA_DIR": folder, "HF_HOME": folder, "MPLBACKEND": "agg"}
        os.environ["HF_ENDPOINT"] = "http://127.0.0.1:9"  # nothing listens there
        base()
        for extra in sys.argv[1:]:
            JOBS[extra]()
        if not sys.argv[1:]:
            for extra, arguments in NEEDS.items():
                [line] = kernle(*arguments, status=1).splitlines()
                assert f'pip install "kernle-nlp[{extra}]"' in line, line
