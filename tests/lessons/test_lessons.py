"""Running the lessons: as they are stored, solved, in reverse order, and with wrong answers.

Starting a kernel takes longer than running most lessons, so all these runs share one kernel.
`riskbattle verify notebooks` gives each lesson its own kernel, and CI runs that command too.
"""

import copy
import re
from dataclasses import dataclass

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.comparison import format_output_diff
from riskbattle.classroom.notebook_tools.execution import execute_notebook
from riskbattle.classroom.notebook_tools.solutions import find_solutions, merge_solution
from tests.lesson_cells import LESSONS, list_code_cells, list_outputs, read_lesson

pytestmark = pytest.mark.xdist_group("lessons")

LESSONS_WITH_CHECKS = "01", "02", "03", "04", "05", "06"

# The start of a seed argument, such as "seed(1" or "seed=1".
SEED_ARGUMENT = re.compile(r"(seed[=(])\d")
# A call with a large count, such as "range(10_000". The group is the function's name.
LARGE_COUNT_CALL = re.compile(r"(convergence|simulate|range)\(\d+_[\d_]+")
# A cell that only draws fixed data, such as "widgets.Invasion(10, 10)". No edit can change it.
FIXED_PICTURE_CELL = re.compile(r"(charts|widgets)\.\w+\([\d, ]*\)")

# `%reset -f` does this too, but its garbage collection takes a third of a second.
DELETE_NAMES_SOURCE = """_names = %who_ls
for _name in _names:
    del globals()[_name]"""


@dataclass(frozen=True)
class LessonRuns:
    """`cells` has the code cells that were run, by the name of the variant and the lesson."""

    cells: dict[tuple[str, str], list]
    errors: list[str]
    control_count: int


def create_stored_cells(number):
    return list_code_cells(read_lesson(number).cells)


def list_editable_cells(cells):
    """Return the code cells, except the slow ones that need to run only as they are stored."""
    code_cells = list_code_cells(cells)
    return [cell for cell in code_cells if not FIXED_PICTURE_CELL.fullmatch(cell.source)]


def create_solved_cells(number):
    """Return the solved code cells of a lesson, followed by the same cells in reverse order."""
    cells = read_lesson(number).cells
    for index, solution in find_solutions(cells).items():
        cells[index].source = merge_solution(cells[index].source, solution)
    code_cells = list_editable_cells(cells)
    for cell in code_cells:
        if not has_tag(cell, "exercise"):
            cell.metadata.pop("tags", None)  # its controls are operated in the stored lesson
    reversed_cells = copy.deepcopy(code_cells[::-1])
    for cell in reversed_cells:
        cell.metadata.pop("tags", None)  # so that no control is operated twice
    return code_cells + reversed_cells


def create_wrong_cells(number):
    """Return the code cells of a lesson, with wrong answers and other seeds and counts."""
    code_cells = list_editable_cells(read_lesson(number).cells)
    for cell in code_cells:
        cell.source = cell.source.replace("    ...\n", "    exit()\n")
        cell.source = SEED_ARGUMENT.sub(r"\g<1>77", cell.source)
        cell.source = LARGE_COUNT_CALL.sub(r"\1(777", cell.source)
    return code_cells


def run_variants(variants, working_directory):
    """Run each list of cells in `variants` in one kernel, with no names left by the one before."""
    notebook = new_notebook()
    slices = {}
    for key, cells in variants.items():
        notebook.cells.append(new_code_cell(DELETE_NAMES_SOURCE))
        slices[key] = slice(len(notebook.cells), len(notebook.cells) + len(cells))
        notebook.cells += cells
    control_cell_indices = [
        index for index, cell in enumerate(notebook.cells) if has_tag(cell, "test-controls")
    ]

    run = execute_notebook(working_directory, notebook, control_cell_indices=control_cell_indices)

    problems = run.errors | run.control_problems
    return LessonRuns(
        cells={key: run.static_notebook.cells[cell_slice] for key, cell_slice in slices.items()},
        errors=[f"{notebook.cells[index].source}\n{error}" for index, error in problems.items()],
        control_count=run.control_count,
    )


@pytest.fixture(scope="module")
def lesson_runs(tmp_path_factory):
    variants = {}
    for number in LESSONS:
        variants["stored", number] = create_stored_cells(number)
    for number in LESSONS:
        variants["solved", number] = create_solved_cells(number)
    for number in LESSONS_WITH_CHECKS:
        variants["wrong", number] = create_wrong_cells(number)
    return run_variants(variants, tmp_path_factory.mktemp("lessons"))


def test_no_cell_and_no_control_raises(lesson_runs):
    assert lesson_runs.errors == []
    assert lesson_runs.control_count > 0


@pytest.mark.parametrize("number", LESSONS)
def test_stored_outputs_are_current(number, lesson_runs):
    stored_cells = create_stored_cells(number)
    fresh_cells = lesson_runs.cells["stored", number]

    for stored_cell, fresh_cell in zip(stored_cells, fresh_cells, strict=True):
        assert stored_cell.execution_count is not None
        assert format_output_diff(stored_cell, fresh_cell, "stored", "now") == ""


@pytest.mark.parametrize("number", LESSONS_WITH_CHECKS)
def test_each_solution_passes_its_check(number, lesson_runs):
    verdicts = []
    for cell in lesson_runs.cells["solved", number]:
        if "\ncheck(" in cell.source or "\nexpose(" in cell.source:
            verdicts.append(list_outputs(cell)[0])

    assert verdicts
    for verdict in verdicts:
        assert verdict.startswith("Passed")


@pytest.mark.parametrize("number", LESSONS)
def test_cells_are_idempotent_after_run_all(number, lesson_runs):
    outputs = [list_outputs(cell) for cell in lesson_runs.cells["solved", number]]

    assert any(outputs)
    assert outputs == outputs[::-1]


@pytest.mark.parametrize("number", LESSONS_WITH_CHECKS)
def test_lesson_with_wrong_answers_and_other_seeds_runs_to_the_end(number, lesson_runs):
    cells = lesson_runs.cells["wrong", number]

    assert all(cell.execution_count for cell in cells)
    for cell in cells:
        if "exit()" in cell.source:
            feedback = list_outputs(cell)[0]
            assert "exit" in feedback
            assert "Passed" not in feedback
        if "\nexpose(" in cell.source:
            assert list_outputs(cell)[0].startswith("Not exposed")
