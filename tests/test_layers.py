import ast
import subprocess
import sys

from conftest import ROOT

LAYERS = [
    "resources",
    "core",
    "text",
    "psyche",
    "detection",
    "embedding",
    "store formats",
    "analysis",
    "present",
    "batch training",
    "upgrade",
    "memory",
    "langgraph mcp pandas sklearn",
    "dask",
    "cli",
    "__init__ __main__",
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = ROOT / "kernle_nlp"


SHOWING = {"_repr_html_", "plot", "report", "methods"}


def imports():
    """Each file, with the parts of each name that it imports, also inside functions.

    A method that shows its object hands it to `present`, from whatever layer.
    """
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        showing = {n for each in nodes if _shows(each) for n in ast.walk(each)}
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                start = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                if node in showing and start[:2] == ["kernle_nlp", "present"]:
                    continue
                for alias in node.names:
                    yield path.relative_to(PACKAGE), start + alias.name.split(".")


def _shows(node):
    return isinstance(node, ast.FunctionDef) and node.name in SHOWING


def test_imports_point_one_way():
    for path, (package, *inner) in imports():
        if package == "kernle_nlp":
            own, other = path.parts[0].removesuffix(".py"), [*inner, "__init__"][0]
            assert other == own or HEIGHT[other] < HEIGHT[own], f"{path} imports {other}"


def test_only_training_and_the_torch_back_end_import_torch():
    users = {path for path, name in imports() if name[0] in ("torch", "transformers")}
    back_end = {"torch_classifiers.py"}
    assert {path.name for path in users if path.parts[0] != "training"} == back_end


def test_a_question_about_a_table_loads_no_other_command_or_reader(tmp_path):
    (tmp_path / "survey.csv").write_text("team,comment\nSales,The pay is too low.\n")
    program = """import sys
from kernle_nlp.cli.root import kernle
kernle("emotion about pay --input survey.csv --by team".split(), standalone_mode=False)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unneeded = "cli.memories cli.detect formats.chats formats.journals store memory psyche batch"
    assert "kernle_nlp.cli.topics" in loaded
    assert [name for name in unneeded.split() if f"kernle_nlp.{name}" in loaded] == []
