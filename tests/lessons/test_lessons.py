"""Running the lessons: as they are stored, in another order, and after a beginner's edits."""

import copy
import re

import pytest
from nbformat.v4 import new_notebook

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.execution import run_notebook
from riskbattle.classroom.notebook_tools.solutions import find_solutions, merge_solution
from riskbattle.classroom.notebook_tools.verify import verify_notebooks
from tests.lesson_cells import LESSONS, list_code_cells, list_outputs, read_lesson

LESSONS_WITH_CHECKS = "01", "02", "03", "04", "05", "06"

# The start of a seed argument, such as "seed(1" or "seed=1".
SEED_ARGUMENT = re.compile(r"(seed[=(])\d")
# A call with a large count, such as "range(10_000". The group is the function's name.
LARGE_COUNT_CALL = re.compile(r"(convergence|simulate|range)\(\d+_[\d_]+")

shares_kernel = pytest.mark.xdist_group("edited lessons")


def create_repeated_cells(number):
    """Return the solved code cells of a lesson, followed by the same cells in reverse order."""
    cells = read_lesson(number).cells
    for index, solution in find_solutions(cells).items():
        cells[index].source = merge_solution(cells[index].source, solution)
    code_cells = list_code_cells(cells)
    return code_cells + copy.deepcopy(code_cells[::-1])


def create_wrong_cells(number):
    """Return the code cells of a lesson, with wrong answers and other seeds and counts."""
    code_cells = list_code_cells(read_lesson(number).cells)
    for cell in code_cells:
        cell.source = cell.source.replace("    ...\n", "    exit()\n")
        cell.source = SEED_ARGUMENT.sub(r"\g<1>77", cell.source)
        cell.source = LARGE_COUNT_CALL.sub(r"\1(777", cell.source)
    return code_cells


@pytest.fixture(scope="module")
def edited_lessons(tmp_path_factory):
    """The cells of each edited lesson, by kind of edit and number, after a run in one kernel."""
    lessons = {}
    for number in LESSONS:
        lessons["repeated", number] = create_repeated_cells(number)
    for number in LESSONS_WITH_CHECKS:
        lessons["wrong", number] = create_wrong_cells(number)
    notebook = new_notebook()
    for cells in lessons.values():
        notebook.cells += cells
    run_notebook(tmp_path_factory.mktemp("edited"), notebook)
    return lessons


def test_every_lesson_passes_verify():
    problems = {result.path: result.problems for result in verify_notebooks(LESSONS["00"].parent)}
    assert problems == {path: [] for path in LESSONS.values()}


@shares_kernel
@pytest.mark.parametrize("number", LESSONS)
def test_cells_are_idempotent_after_run_all(number, edited_lessons):
    outputs = [list_outputs(cell) for cell in edited_lessons["repeated", number]]

    assert any(outputs)
    assert outputs == outputs[::-1]


@shares_kernel
@pytest.mark.parametrize("number", LESSONS_WITH_CHECKS)
def test_lesson_with_wrong_answers_and_other_seeds_runs_to_the_end(number, edited_lessons):
    cells = edited_lessons["wrong", number]

    assert all(cell.execution_count for cell in cells)
    for cell in cells:
        if has_tag(cell, "exercise") and "exit()" in cell.source:
            feedback = list_outputs(cell)[0]
            assert "exit" in feedback
            assert "Passed" not in feedback
        if has_tag(cell, "exercise") and "expose(" in cell.source:
            assert list_outputs(cell)[0].startswith("Not exposed")
