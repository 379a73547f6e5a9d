"""Lessons saved from each release still run, and their seeds give the same dice."""

import copy
import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from riskbattle.classroom.notebook_tools.execution import refresh_outputs
from riskbattle.classroom.notebook_tools.notebook_files import parse_notebook
from tests.lesson_cells import list_outputs

pytestmark = pytest.mark.stored_lessons

FIXTURE_DIRECTORY = Path(__file__).parent
LESSON_NAMES = sorted({path.name for path in FIXTURE_DIRECTORY.glob("0.*/*.ipynb")})

# A number that depends on the dice, such as "37.17" or "3349", or a line of dice such as "1 6 5".
RESULT_NUMBER = re.compile(r"\d+\.\d+|\d{2,}|^[-\d ]+$", re.M)
# A variable in a trace, such as "die = 6". What a trace shows of expressions varies by release.
TRACE_VARIABLE = re.compile(r"\b\w+ = -?\d+(?=,|;|$)", re.M)
# The remark on a student's battle, such as "one_battle fits the ...", which varies by release.
FIT_REMARK = re.compile(r"\w+ (fits|does not fit) .*")

# Before 0.3.0, Convergence opened on five runs of one outcome.
FIVE_RUNS_SOURCE = """widget = widgets.Convergence()
widget.runs.value = 5
widget.outcomes.index = 1
widget"""


def read_saved_lesson(path):
    notebook = parse_notebook(path.read_bytes())
    if path.parent.name in ("0.1.0", "0.2.0"):
        for cell in notebook.cells:
            cell.source = cell.source.replace("widgets.Convergence()", FIVE_RUNS_SOURCE)
    return notebook


def list_numbers(cell):
    """Return the numbers in the first output of `cell` that every release must repeat."""
    text = FIT_REMARK.sub("", list_outputs(cell)[0])
    if "StepThrough" in cell.source:
        return TRACE_VARIABLE.findall(text)
    return RESULT_NUMBER.findall(text)


def run_in_one_kernel(notebooks, working_directory):
    combined_notebook = new_notebook()
    for notebook in notebooks:
        combined_notebook.cells += notebook.cells
        combined_notebook.cells.append(new_code_cell("%reset -f"))
    refresh_outputs(working_directory, combined_notebook)


@pytest.mark.parametrize("lesson_name", LESSON_NAMES)
def test_lesson_saved_from_a_release_runs_with_the_same_dice(lesson_name, tmp_path):
    paths = sorted(FIXTURE_DIRECTORY.glob(f"0.*/{lesson_name}"))
    saved_notebooks = [read_saved_lesson(path) for path in paths]
    fresh_notebooks = copy.deepcopy(saved_notebooks)

    run_in_one_kernel(fresh_notebooks, tmp_path)

    for saved, fresh in zip(saved_notebooks, fresh_notebooks, strict=True):
        assert any(cell.outputs for cell in saved.cells)
        for saved_cell, fresh_cell in zip(saved.cells, fresh.cells, strict=True):
            if saved_cell.outputs:
                assert list_numbers(fresh_cell) == list_numbers(saved_cell), saved_cell.source
