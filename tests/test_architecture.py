"""The package's layers, and the direction of the imports between them."""

import subprocess
import sys

import pytest

from tests.imports import PACKAGE_DIRECTORY, SOURCE_PATHS, get_module_name, list_imported_names

MODULE_FILES = {"battle_utils", "battle_processor", "odds", "simulator", "invasions"}
# A file may import only from its own layer and from earlier ones.
LAYERS = [
    "riskbattle.__version__",
    "riskbattle.common",
    "riskbattle.battle_utils",
    "riskbattle.battle_processor",
    "riskbattle.odds",
    "riskbattle.tracing",
    "riskbattle.simulator",
    "riskbattle.invasions",
    "riskbattle.charts",
    "riskbattle.widgets",
    "riskbattle.classroom.assignment",
    "riskbattle.classroom.checks",
    "riskbattle.classroom.notebook_tools",
    "riskbattle.classroom.grading",
    "riskbattle.cli",
    "riskbattle",  # the public names, which can load any layer
]


def get_layer_index(name):
    """Return the index of the first layer that contains the dotted `name`."""
    for index, layer in enumerate(LAYERS):
        if name == layer or name.startswith(f"{layer}."):
            return index
    return -1  # another distribution, or the standard library


def list_forbidden_imports(source, module_name):
    own_index = get_layer_index(module_name)
    imported_names = list_imported_names(source, module_name)
    return [name for name in imported_names if get_layer_index(name) > own_index]


def list_loaded_modules(code):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return subprocess.check_output(command, text=True).split()


def test_imports_point_to_earlier_layers():
    for path in SOURCE_PATHS:
        forbidden_names = list_forbidden_imports(path.read_bytes(), get_module_name(path))
        # The grading worker is a program of its own, which replaces some of the public names.
        allowed_names = {"riskbattle"} if path.name == "worker.py" else set()
        assert set(forbidden_names) <= allowed_names, path


@pytest.mark.parametrize(
    ("module_name", "source"),
    [
        ("riskbattle.odds", "from riskbattle.classroom.grading import rubric"),
        ("riskbattle.odds", "lazy from .classroom.grading import rubric"),
        ("riskbattle.odds", "lazy import riskbattle.classroom.grading"),
        ("riskbattle.odds", "from . import simulator"),
        ("riskbattle.odds", "import riskbattle"),
        ("riskbattle.odds", "from riskbattle import check"),
        ("riskbattle.odds", "def load():\n    import riskbattle.charts as charts"),
        ("riskbattle.common.__init__", "from ..odds import Rules"),
        ("riskbattle.classroom.checks.feedback", "from ..grading import rubric"),
        ("riskbattle.classroom.checks.feedback", "from .. import grading"),
    ],
)
def test_import_of_a_later_layer_is_detected_in_every_form(module_name, source):
    assert list_forbidden_imports(source, module_name)


def test_every_file_belongs_to_a_named_layer():
    last_index = len(LAYERS) - 1
    module_names = [get_module_name(path) for path in SOURCE_PATHS]
    assert {name for name in module_names if get_layer_index(name) == last_index} == {
        "riskbattle.__init__",
        "riskbattle.__main__",
        "riskbattle.classroom.__init__",
    }


def test_top_level_has_only_the_module_and_the_command():
    assert {path.stem for path in PACKAGE_DIRECTORY.glob("[a-z]*.py")} == MODULE_FILES | {"cli"}


def test_simulator_loads_tracing_only_for_a_students_battle():
    without_battle = list_loaded_modules("import riskbattle; riskbattle.simulate(9)")
    assert "riskbattle.tracing" not in without_battle
    with_battle = list_loaded_modules("import riskbattle; riskbattle.simulate(9, battle=lambda: 1)")
    assert "riskbattle.tracing" in with_battle


def test_command_and_simulator_load_no_display_library():
    modules = list_loaded_modules("import riskbattle.cli; riskbattle.simulate(5)")
    assert "numpy" in modules
    assert not {"pandas", "matplotlib", "ipywidgets"} & set(modules)


def test_no_name_that_a_lesson_uses_loads_grading():
    modules = list_loaded_modules(
        "from riskbattle import *; from riskbattle.charts import *; "
        "from riskbattle.widgets import *; check(biggest_die); save_homework"
    )
    assert "riskbattle.widgets.convergence" in modules
    assert "riskbattle.classroom.grading" not in modules
