"""Lessons saved from each release still run, and their seeds give the same dice."""

import copy
import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from riskbattle.classroom.notebook_tools.execution import parse_notebook, run_notebook

pytestmark = pytest.mark.stored_lessons

DIRECTORY = Path(__file__).parent
NAMES = sorted({path.name for path in DIRECTORY.glob("0.*/*.ipynb")})
NUMBERS = r"\d+\.\d+|\d{2,}|^[-\d ]+$"
# Before 0.3.0, Convergence opened on five runs of one outcome.
FIVE_RUNS = "w = widgets.Convergence(); w.runs.value = 5; w.outcomes.index = 1; w"


def read_saved_lesson(path):
    notebook = parse_notebook(path.read_bytes())
    if path.parent.name in ("0.1.0", "0.2.0"):
        for cell in notebook.cells:
            cell.source = cell.source.replace("widgets.Convergence()", FIVE_RUNS)
    return notebook


def list_numbers(cell):
    output = cell.outputs[0]
    text = output.get("text") or output.data["text/plain"]
    # What a trace shows of its expressions varies by release, so its variables are compared.
    pattern = r"\b\w+ = -?\d+(?=,|;|$)" if "StepThrough" in cell.source else NUMBERS
    return re.findall(pattern, re.sub(r"\w+ (fits|does not fit) .*", "", text), re.M)


@pytest.mark.parametrize("name", NAMES)
def test_lesson_saved_from_a_release_runs_with_the_same_dice(name, tmp_path):
    saved = list(map(read_saved_lesson, sorted(DIRECTORY.glob(f"0.*/{name}"))))
    fresh = copy.deepcopy(saved)
    shared = new_notebook()  # one kernel for all releases
    for notebook in fresh:
        shared.cells += [*notebook.cells, new_code_cell("%reset -f")]
    run_notebook(tmp_path, shared)
    for old, new in zip(saved, fresh, strict=True):
        pairs = [pair for pair in zip(old.cells, new.cells, strict=True) if pair[0].outputs]
        assert pairs
        for old_cell, new_cell in pairs:
            assert list_numbers(old_cell) == list_numbers(new_cell), old_cell.source
