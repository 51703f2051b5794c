"""kernle_nlp under the name that programs written for kernle import."""

from kernle_nlp import *  # noqa: F403
from kernle_nlp import __all__ as __all__
