"""The whole batch command beside roberta-base, and a cold detection beside the bare imports.

python benchmarks/detection_speed.py CORPORA
"""

import csv
import random
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

import torch
import transformers
from onnxruntime import InferenceSession
from onnxruntime.quantization import quantize_dynamic
from timing import KERNLE, machine, median_seconds, run

PEER = "FacebookAI/roberta-base"
# The peers would take half an hour over all the texts, so they get a random sample.
PIPELINE_SAMPLE, ONNX_SAMPLE, ONNX_BATCH = 200, 1000, 16


def pipeline_rate(model, tokenizer, texts):
    classify = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
    classify(texts[:5])
    return len(texts) / median_seconds(lambda: classify(texts), 1)


def onnx_rate(model, tokenizer, texts, folder):
    names = ["input_ids", "attention_mask"]
    example = tokenizer(texts[:2], padding=True, return_tensors="pt")
    torch.onnx.export(
        model,
        tuple(example[name] for name in names),
        folder / "peer.onnx",
        input_names=names,
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )
    quantize_dynamic(folder / "peer.onnx", folder / "int8.onnx")
    session = InferenceSession(folder / "int8.onnx")

    def classify():
        ordered = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
        for start in range(0, len(ordered), ONNX_BATCH):
            batch = tokenizer(
                ordered[start : start + ONNX_BATCH], padding=True, return_tensors="np"
            )
            session.run(None, {name: batch[name] for name in names})

    return len(texts) / median_seconds(classify, 1)


def cold_start():
    bare = sys.executable, "-c", "import numpy, onnxruntime, tokenizers"
    ours = KERNLE, "emotion", "detect", "I'm excited but nervous about the deadline"
    pairs = [(run(*ours)[0], run(*bare)[0]) for _ in range(11)]
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def main(corpora, folder):
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    print(machine())
    ours, bare = cold_start()
    print(f"cold detection: {ours:.2f} s, {ours / bare:.1f} times the bare imports")
    files = [corpora / f"goemotions/{split}.tsv" for split in ("dev", "test")]
    texts = [line.split("\t")[0] for file in files for line in file.open(encoding="utf-8")]
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
    seconds, _ = run(KERNLE, "emotion", "detect", "-i", folder / "in.csv", "-o", folder / "out.csv")
    rate = len(texts) / seconds
    print(f"whole command: {rate:.0f} texts/s over {len(texts):,} texts")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(PEER, num_labels=28)
    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    random.Random(0).shuffle(texts)
    for name, peer in [
        ("transformers.pipeline", pipeline_rate(model, tokenizer, texts[:PIPELINE_SAMPLE])),
        ("int8 ONNX, sorted batches", onnx_rate(model, tokenizer, texts[:ONNX_SAMPLE], folder)),
    ]:
        print(f"{PEER}, {name}: {peer:.1f} texts/s; ours is {rate / peer:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
