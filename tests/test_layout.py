import ast
from graphlib import TopologicalSorter
from pathlib import Path

import lloc_opt

PACKAGE = Path(lloc_opt.__file__).parent
LAYERS = [
    "runtime",
    "problem",
    "certificate",
    "backends",
    "cutting",
    "geometry",
    "arc_set",
    "models",
    "engines",
    "formats",
    "parts",
    "api",
    "analysis",
    "planning",
    "studies",
    "cli",
]


def imports():
    for path in PACKAGE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                if isinstance(node, ast.ImportFrom):
                    # What is imported from a package of ours may be a module.
                    is_ours = (node.module or "").startswith("lloc_opt.")
                    names = [node.module, *(f"{node.module}.{name}" for name in names if is_ours)]
                yield from ((path.relative_to(PACKAGE), name.split(".")) for name in names)


def test_each_part_imports_only_from_those_above_it():
    upwards = [
        (str(path), name)
        for path, name in imports()
        if name[0] == "lloc_opt" and name[1:] and LAYERS.index(name[1]) > LAYERS.index(path.parts[0])
    ]
    assert upwards == []


def test_there_is_no_circle_of_imports():
    """Imports inside functions count too. The sorter raises an error that names a circle."""
    imported = {}
    for path, name in imports():
        if name[0] == "lloc_opt":
            imported.setdefault(path.with_suffix("").parts, set()).add(tuple(name[1:]))
    order = list(TopologicalSorter(imported).static_order())
    assert order.index(("engines", "scheduler")) < order.index(("engines", "plan"))


def test_only_backends_use_the_native_solvers():
    assert {path.parts[0] for path, name in imports() if name[0] in ("highspy", "pysat")} == {"backends"}


def test_every_public_name_loads():
    assert all(callable(getattr(lloc_opt, name)) for name in dir(lloc_opt))


def test_each_folder_of_analysis_imports_only_from_those_before_it():
    order = ["data", "figures", "estimate", "violations", "model", "page", "estimator"]
    upwards = [
        (str(path), name)
        for path, name in imports()
        if path.parts[0] == "analysis" and name[:2] == ["lloc_opt", "analysis"]
        if order.index(name[2]) > order.index(path.parts[1].removesuffix(".py"))
    ]
    assert upwards == []
