"""The whole batch command beside roberta-base and our bare encoder, and a cold detection.

python benchmarks/detection_speed.py CORPORA
"""

import csv
import os
import random
import statistics
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from onnxruntime import InferenceSession
from onnxruntime.quantization import quantize_dynamic
from timing import KERNLE, machine, median_seconds, run, write_texts

from kernle_nlp.detection.cleaning import clean
from kernle_nlp.detection.loading import load_model
from kernle_nlp.detection.passages import equal_length_batches, split_passages

PEER = "FacebookAI/roberta-base"
# The peers would take half an hour over all the texts, so they get a random sample.
PIPELINE_SAMPLE, ONNX_SAMPLE, ONNX_BATCH = 200, 1000, 16
REPEATS, PEPYS_STRIDE = 3, 4


def pipeline_rate(model, tokenizer, texts):
    classify = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
    classify(texts[:5])
    return len(texts) / median_seconds(lambda: classify(texts), REPEATS)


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

    return len(texts) / median_seconds(classify, REPEATS)


def encoder_rate(texts):
    """Our limit: the model alone, on every core, with its batches made beforehand."""
    classifier = load_model(None).pipeline.classifier
    ids = [passage.ids for text in texts for passage in split_passages(clean(text), classifier)]
    batches = [
        np.array([ids[row] for row in batch])
        for batch in equal_length_batches(ids, classifier.batch_tokens)
    ]
    with ThreadPoolExecutor(classifier.threads) as pool:
        seconds = median_seconds(lambda: list(pool.map(classifier.predict, batches)), REPEATS)
    return len(texts) / seconds


def command_rate(texts, folder, *pinning):
    write_texts(folder / "in.csv", texts)
    job = KERNLE, "emotion", "detect", "-i", folder / "in.csv", "-o", folder / "out.csv"
    return len(texts) / statistics.median(run(*pinning, *job)[0] for _ in range(REPEATS))


def our_rate(title, texts, folder):
    rate, limit = command_rate(texts, folder), encoder_rate(texts)
    one = command_rate(texts, folder, "taskset", "--cpu-list", min(os.sched_getaffinity(0)))
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{title}: {len(texts):,} texts of {words:.0f} words on average")
    print(f"  whole command: {rate:.0f} texts/s, {rate / limit:.0%} of the encoder's {limit:.0f}")
    print(f"  on one core: {one:.0f} texts/s; all cores are {rate / one:.2f} times as fast")
    return rate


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
    with (corpora / "pepys/pepys.csv").open(encoding="utf-8", newline="") as file:
        our_rate("Pepys", [row["text"] for row in csv.DictReader(file)][::PEPYS_STRIDE], folder)
    rate = our_rate("GoEmotions dev and test", texts, folder)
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
