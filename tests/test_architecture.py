"""The module's size, and the direction of imports between the package's layers."""

import ast
import subprocess
import sys
from pathlib import Path

import riskbattle

PACKAGE = Path(riskbattle.__file__).parent
MODULE = "battle_utils", "battle_processor", "odds", "simulator", "invasions"
# A file may import only from its own layer and from earlier ones.
LAYERS = [
    *("common", "battle_utils", "battle_processor", "odds", "tracing", "simulator", "invasions"),
    *("charts", "widgets", "classroom", "checks", "notebook_tools", "grading"),
    *("cli", "__main__", "__init__"),
]


def get_layer(parts):
    return parts[1] if parts[0] == "classroom" and parts[1] != "__init__" else parts[0]


def list_imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and not node.level and "riskbattle" in node.module:
            for alias in node.names:
                yield get_layer(f"{node.module}.{alias.name}".split(".")[1:])


def list_loaded_modules(code):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return subprocess.check_output(command, text=True).split()


def test_imports_point_to_earlier_layers():
    for path in PACKAGE.rglob("*.py"):
        layer = get_layer(path.relative_to(PACKAGE).with_suffix("").parts)
        allowed = {"__version__", *LAYERS[: LAYERS.index(layer) + 1]}
        assert set(list_imported_layers(path)) <= allowed, path


def test_module_is_five_files_of_at_most_1000_lines():
    assert {path.stem for path in PACKAGE.glob("[a-z]*.py")} == {*MODULE, "cli"}
    texts = [(PACKAGE / f"{name}.py").read_text(encoding="utf-8") for name in MODULE]
    assert sum(text.count("\n") for text in texts) <= 1_000


def test_simulator_loads_tracing_only_for_a_students_battle():
    code = "import riskbattle; riskbattle.simulate(9{})"
    assert "riskbattle.tracing" not in list_loaded_modules(code.format(""))
    assert "riskbattle.tracing" in list_loaded_modules(code.format(", battle=lambda: 1"))


def test_no_name_that_a_lesson_uses_loads_grading():
    modules = list_loaded_modules(
        "from riskbattle import *; from riskbattle.charts import *; "
        "from riskbattle.widgets import *; check(biggest_die); save_homework"
    )
    assert "riskbattle.widgets.convergence" in modules
    assert "riskbattle.classroom.grading" not in modules
