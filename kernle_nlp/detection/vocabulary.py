"""The English model's tokenizer, which also serves as a list of common English words."""

from functools import cache

from tokenizers import Tokenizer

from kernle_nlp.detection.manifest import TOKENIZER_FILE
from kernle_nlp.resources import MODEL_DIR


@cache
def english_tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(MODEL_DIR / TOKENIZER_FILE))
