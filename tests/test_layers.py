import re

from conftest import ROOT

LAYERS = [
    "errors resources progress display words",
    "affect taxonomy",
    "checks records",
    "detection psyche",
    "store formats",
    "recall mood",
    "training",
    "batch tuning",
    "services",
    "api",
    "mcp pandas sklearn",
    "dask",
    "cli",
    "__init__ __main__",
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = ROOT / "kernle_nlp"


def test_imports_point_one_way():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for other in re.findall(r"from kernle_nlp(?:\.| import )(\w+)", path.read_text()):
            assert other == own or HEIGHT[other] < HEIGHT[own], f"{path} imports {other}"


def test_only_training_and_the_torch_back_end_import_torch():
    users = {
        path for path in PACKAGE.rglob("*.py") if re.search(r"import torch\b", path.read_text())
    }
    assert {path.name for path in users if path.parent.name != "training"} == {
        "torch_classifiers.py"
    }
