"""The lessons: valid, with the same structure, and robust to a beginner's edits."""

import ast
import copy
import re

import pytest
from nbformat.v4 import new_notebook

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.execution import run_notebook
from riskbattle.classroom.notebook_tools.solutions import find_solutions, merge_solution
from riskbattle.classroom.notebook_tools.verify import verify_notebooks
from tests.lesson_cells import LESSONS, list_outputs, read_lesson, read_prose

CHECKED = "01", "02", "03", "04", "05", "06"  # the lessons whose exercises call check

every_lesson = pytest.mark.parametrize("number", LESSONS)
shares_kernel = pytest.mark.xdist_group("edited lessons")


def list_code_cells(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def list_exercises(cells):
    return [cell for cell in cells if has_tag(cell, "exercise")]


def list_block_lines(cell):
    return re.search(r"```python\n(.*?)```", cell.source, re.S)[1].strip("\n").splitlines()


def create_repeated_cells(number):
    """Return the solved code cells of a lesson, followed by the same cells in reverse order."""
    cells = read_lesson(number).cells
    for index, solution in find_solutions(cells).items():
        cells[index].source = merge_solution(cells[index].source, solution)
    cells = list_code_cells(cells)
    return cells + copy.deepcopy(cells[::-1])


def create_wrong_cells(number):
    """Return the code cells of a lesson, with wrong answers and other seeds and counts."""
    cells = list_code_cells(read_lesson(number).cells)
    for cell in cells:
        cell.source = cell.source.replace("    ...\n", "    exit()\n")
        cell.source = re.sub(r"(seed[=(])\d", r"\g<1>77", cell.source)
        cell.source = re.sub(r"(convergence|simulate|range)\(\d+_[\d_]+", r"\1(777", cell.source)
    return cells


@pytest.fixture(scope="module")
def edited_lessons(tmp_path_factory):
    """The cells of each edited lesson, by (edit function, number), after a run in one kernel."""
    lessons = {(create_repeated_cells, number): create_repeated_cells(number) for number in LESSONS}
    lessons |= {(create_wrong_cells, number): create_wrong_cells(number) for number in CHECKED}
    notebook = new_notebook()
    notebook.cells = [cell for cells in lessons.values() for cell in cells]
    run_notebook(tmp_path_factory.mktemp("edited"), notebook)
    return lessons


def test_every_lesson_passes_verify():
    problems = {result.path: result.problems for result in verify_notebooks(LESSONS["00"].parent)}
    assert problems == {path: [] for path in LESSONS.values()}


@shares_kernel
@every_lesson
def test_cells_are_idempotent_after_run_all(number, edited_lessons):
    outputs = list(map(list_outputs, edited_lessons[create_repeated_cells, number]))
    assert any(outputs) and outputs == outputs[::-1]


@shares_kernel
@pytest.mark.parametrize("number", CHECKED)
def test_lesson_with_wrong_answers_and_other_seeds_runs_to_the_end(number, edited_lessons):
    cells = edited_lessons[create_wrong_cells, number]
    assert all(cell.execution_count for cell in cells)
    for cell in list_exercises(cells):
        if "exit()" in cell.source:
            assert "exit" in list_outputs(cell)[0] and "Passed" not in list_outputs(cell)[0]
        elif "expose(" in cell.source:
            assert list_outputs(cell)[0].startswith("Not exposed")


@every_lesson
def test_lesson_has_required_sections(number):
    text = read_prose(number)
    for part in "**Question:**", "**Objectives:**", "**Guess first.**", "## Key points":
        assert part in text
    assert "Ctrl+Enter" not in text
    minutes = re.search(r"\*\*Time:\*\* (\d+) minutes", text)[1]
    if number != "00":
        assert re.search(rf"\({LESSONS[number].name}\).*\| {minutes} \|", read_prose("00"))
    for link in re.findall(r"\]\((\w+\.ipynb)\)", text):
        assert (LESSONS[number].parent / link).exists()


@every_lesson
def test_stored_outputs_need_no_kernel_and_have_alt_text(number):
    notebook = read_lesson(number)
    assert "widgets" not in notebook.metadata
    for cell in list_code_cells(notebook.cells):
        outputs = cell.outputs
        assert all(out.output_type != "error" and out.get("name") != "stderr" for out in outputs)
        assert not any("widget-view" in kind for out in outputs for kind in out.get("data", {}))
        pictures = [out for out in outputs if "image/png" in out.get("data", {})]
        if re.search(r"^(widgets|charts|plt)\.(?!Step)|\.interactive\(", cell.source, re.M):
            assert len(pictures) == 1
        for picture in pictures:
            assert len(picture.metadata["image/png"]["alt"].split()) >= 8


@every_lesson
def test_all_help_is_folded_and_tagged_and_each_exercise_has_a_solution(number):
    cells = read_lesson(number).cells
    assert len(find_solutions(cells)) == len(list_exercises(cells))
    for cell in cells:
        assert has_tag(cell, "solution", "hint") == cell.source.startswith("<details>")
        assert "show_source" not in cell.source and "StepThrough(rb." not in cell.source


@pytest.mark.parametrize("number", ["01", "02"])
def test_each_exercise_has_a_hint_then_shuffled_lines_then_a_solution(number):
    cells = read_lesson(number).cells
    for index, solution in find_solutions(cells).items():
        hint, shuffled, answer = cells[index + 1 : index + 4]
        assert has_tag(hint, "hint") and "```" not in hint.source
        assert has_tag(shuffled, "hint") and has_tag(answer, "solution")
        if solution.startswith("expose("):
            expected = re.findall(r"\d", solution)
            actual = re.findall(r"\d", shuffled.source)
        else:
            expected = list(filter(None, solution.splitlines()))
            actual = list_block_lines(shuffled)
        assert actual != expected and sorted(actual) == sorted(expected)


@pytest.mark.parametrize("number", CHECKED)
def test_lesson_ends_with_one_optional_exercise_declared_in_the_notebook(number):
    cells = read_lesson(number).cells
    [start] = [i for i, cell in enumerate(cells) if "## Optional challenge" in cell.source]
    assert any("## Key points" in cell.source for cell in cells[:start])
    [exercise] = list_exercises(cells[start:])
    name = re.search(r"check\(\w+, (\w+)\)", exercise.source)[1]
    assert any(f"{name} = rb.Exercise(" in cell.source for cell in cells[start:])


@every_lesson
def test_required_part_uses_no_untaught_construct(number):
    cells = read_lesson(number).cells
    end = next(index for index, cell in enumerate(cells) if "## Key points" in cell.source)
    sources = [cell.source for cell in list_code_cells(cells[:end])]
    tree = ast.parse("\n".join([*sources, *find_solutions(cells[:end]).values()]))
    for node in ast.walk(tree):
        assert not isinstance(node, ast.Lambda | ast.comprehension | ast.Dict | ast.Starred)
        assert getattr(node, "id", "") not in ("map", "zip", "enumerate")


def test_plain_sentinel_widget_is_one_cell_of_at_most_20_lines():
    [cell] = [c for c in list_code_cells(read_lesson("02").cells) if ".on_click(" in c.source]
    assert len(cell.source.splitlines()) <= 20


def test_lesson_7_imports_only_the_exact_odds_from_the_package():
    code = "\n".join(cell.source for cell in list_code_cells(read_lesson("07").cells))
    assert re.findall(".*riskbattle.*", code) == ["from riskbattle import Rules, exact_odds"]
