"""Where the shipped model and data are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

DATA_DIR = _ROOT / "data"
MODEL_DIR = _ROOT / "models"
MULTILINGUAL_FOLDER = "multilingual"
MULTILINGUAL_DIR = MODEL_DIR / MULTILINGUAL_FOLDER
