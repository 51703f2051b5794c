import ast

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
