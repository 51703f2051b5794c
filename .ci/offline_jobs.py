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
SAD = {
    "es": "Echo mucho de menos a mi abuela y no paro de llorar.",
    "pt": "Tenho muitas saudades da minha avó e não paro de chorar.",
    "fr": "Ma grand-mère me manque et je n'arrête pas de pleurer.",
    "de": "Ich vermisse meine Oma und weine die ganze Zeit.",
    "it": "Mi manca la nonna e non smetto di piangere.",
    "nl": "Ik mis mijn oma en ik kan niet stoppen met huilen.",
    "pl": "Tęsknię za babcią i ciągle płaczę.",
    "ru": "Я скучаю по бабушке и всё время плачу.",
    "uk": "Я сумую за бабусею і весь час плачу.",
    "tr": "Anneannemi özlüyorum ve sürekli ağlıyorum.",
    "ar": "أشتاق إلى جدتي ولا أتوقف عن البكاء.",
    "hi": "मुझे दादी की याद आती है और मैं रोती रहती हूँ।",
    "id": "Aku kangen nenek dan tidak bisa berhenti menangis.",
    "zh": "我很想念奶奶。眼泪一直停不下来。",
    "ja": "祖母が恋しくて、涙が止まりません。",
    "ko": "할머니가 보고 싶어서 눈물이 멈추지 않아요.",
}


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
    review = "Lovely food, but a rude waiter"
    food, waiter = json.loads(kernle("emotion", "detect", review, "--aspects", "--json"))["aspects"]
    assert food["valence"] > 0.25 > -0.25 > waiter["valence"], (food, waiter)
    Path("sad.csv").write_text("\n".join(["text", *SAD.values()]), encoding="utf-8")
    scored = list(csv.DictReader(kernle("emotion", "detect", "--input", "sad.csv").splitlines()))
    assert [row["language"] for row in scored] == list(SAD), scored
    assert all(float(row["valence"]) < -0.25 for row in scored), scored
    Path("notes").mkdir()
    for day in range(1, 21):
        words = "A lovely swim." if day <= 10 else "A dreadful argument."
        Path(f"notes/{day}.md").write_text(f"---\ndate: {day} March 2025\n---\n{words}")
    kernle("import", "notes")
    assert "swim" in json.loads(kernle("recall", "swimming", "--json"))[0]["text"]
    assert json.loads(kernle("emotion", "about", "argument", "--json"))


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


def langgraph():
    from kernle_nlp.langgraph import KernleStore

    store = KernleStore()
    store.put(("ana",), "pet", {"text": "My cat is ill."})
    assert [item.key for item in store.search(("ana",), query="cat")] == ["pet"]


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


JOBS = {"analysis": analysis, "dask": dask, "langgraph": langgraph, "mcp": mcp}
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
