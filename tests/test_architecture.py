"""The direction of imports between the package's layers."""

import ast
import subprocess
import sys
from pathlib import Path

import riskbattle

PACKAGE = Path(riskbattle.__file__).parent
# A module may import only from its own layer and from earlier ones.
LAYERS = [
    *("validation", "formatting", "files", "highlighting", "battle_utils", "simulation", "console"),
    *("battle_processor", "tracing", "api", "charts", "widgets", "checks", "notebook_tools"),
    *("grading", "cli", "__main__", "__init__"),
]


def list_imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("riskbattle"):
            for alias in node.names:
                yield f"{node.module}.{alias.name}".split(".")[1]


def test_imports_point_to_earlier_layers_and_packages_are_not_nested():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        allowed = {"__version__", *LAYERS[: LAYERS.index(parts[0]) + 1]}
        assert set(list_imported_layers(path)) <= allowed and len(parts) <= 2, path


def test_no_name_that_a_lesson_uses_loads_grading():
    code = (
        "import sys; from riskbattle import *; from riskbattle.charts import *; "
        "from riskbattle.widgets import *; check(biggest_die); save_homework; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "riskbattle.widgets.convergence" in modules and "riskbattle.grading" not in modules
