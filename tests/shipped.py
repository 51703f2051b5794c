"""Marks for tests of what a checkout lacks while its models/ holds only a plain English model."""

import pytest

from kernle_nlp.resources import MODEL_DIR, MULTILINGUAL_DIR

needs_aspects = pytest.mark.skipif(
    not (MODEL_DIR / "aspects.onnx").exists(), reason="the model in models/ has no aspects"
)
needs_multilingual = pytest.mark.skipif(
    not MULTILINGUAL_DIR.exists(), reason="models/ has no multilingual model"
)
