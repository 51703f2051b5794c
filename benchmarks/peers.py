"""The rates of the transformers that people would use instead."""

import warnings

import torch
import transformers
from onnxruntime import InferenceSession
from onnxruntime.quantization import quantize_dynamic
from timing import median_seconds

ONNX_BATCH = 16


def load_peer(name):
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, num_labels=28)
    return model, transformers.AutoTokenizer.from_pretrained(name)


def pipeline_rate(model, tokenizer, texts, repeats):
    classify = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
    classify(texts[:5])
    return len(texts) / median_seconds(lambda: classify(texts), repeats)


def onnx_rate(model, tokenizer, texts, repeats, folder):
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

    return len(texts) / median_seconds(classify, repeats)
