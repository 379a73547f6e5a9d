"""`riskbattle verify`: validating each notebook's stored outputs, controls and solutions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat

from riskbattle.common.files import replace_file, validate_writable
from riskbattle.common.formatting import format_count

from .cells import CONTROLS_TAG, Cell, CellProblems, Notebook, has_tag, is_executable, may_raise
from .comparison import format_output_diff
from .execution import NotebookRun, execute_notebook, refresh_outputs
from .notebook_files import NotebookResult, format_problems, parse_notebook, process_notebooks
from .outputs import get_model_id
from .solution_testing import try_solutions

VARYING_OUTPUT_MESSAGE = (
    "its output varies between runs. If it is random, set a seed. "
    "Otherwise add the tag nbval-ignore-output to the cell."
)


def verify_notebooks(root: Path, refresh: bool = False) -> Iterator[NotebookResult]:
    """Yield the result of validating each notebook in `root`, which is a directory or a notebook.

    If `refresh` is true, each notebook is first run and saved with its new outputs.
    """
    return process_notebooks(partial(_verify_notebook, refresh=refresh), root)


def _verify_notebook(path: Path, refresh: bool) -> NotebookResult:
    notebook = _refresh_notebook(path) if refresh else parse_notebook(path.read_bytes())
    control_cell_indices = [
        index for index, cell in enumerate(notebook.cells) if has_tag(cell, CONTROLS_TAG)
    ]
    run = execute_notebook(path.parent, notebook, control_cell_indices=control_cell_indices)

    output_problems = _find_changed_outputs(notebook, run)
    if output_problems:
        # Only two fresh runs can show that an output varies. A refresh was one of them.
        other_notebook = notebook
        if not refresh:
            other_notebook = execute_notebook(path.parent, notebook).static_notebook
        output_problems |= _find_varying_outputs(other_notebook, run, output_problems)
    cell_problems = output_problems | _find_invalid_outputs(notebook, run) | run.errors

    solutions = try_solutions(path.parent, notebook, run.errors)
    problems = format_problems(notebook, cell_problems, run.control_problems, solutions.problems)
    solution_text = format_count(solutions.solution_count, "solution")
    control_text = format_count(run.control_count + solutions.control_count, "control")
    return NotebookResult(path, problems, f"{solution_text} tried, {control_text} tried")


def _refresh_notebook(path: Path) -> Notebook:
    """Run the notebook at `path`, save it with its new outputs, and return it."""
    original_content = path.read_bytes()
    notebook = parse_notebook(original_content)
    validate_writable(path)
    refresh_outputs(path.parent, notebook)
    new_content = f"{nbformat.writes(notebook)}\n".encode()
    replace_file(path, [new_content], expected=original_content)
    return notebook


def _find_invalid_outputs(notebook: Notebook, run: NotebookRun) -> CellProblems:
    """Return the cells of `notebook` that were saved before they ran, or with an error."""
    problems = {}
    for index, cell in enumerate(notebook.cells):
        if not is_executable(cell):
            continue
        error_name = _get_error_name(cell)
        # A cell may display an `Output` widget in which another cell was allowed to raise.
        repeats_error = error_name == _get_error_name(run.static_notebook.cells[index])
        if cell.execution_count is None:
            problems[index] = "no output is stored. Use --refresh"
        elif error_name and not may_raise(cell) and not repeats_error:
            problems[index] = f"an error is stored: {error_name}"
    return problems


def _get_error_name(cell: Cell) -> str | None:
    names = (output.ename for output in cell.outputs if output.output_type == "error")
    return next(names, None)


def _find_changed_outputs(notebook: Notebook, run: NotebookRun) -> CellProblems:
    """Return the cells of `notebook` that ran without an error, but gave other outputs in `run`."""
    problems = {}
    for index, cell in enumerate(notebook.cells):
        if not is_executable(cell) or cell.execution_count is None or index in run.errors:
            continue
        # JupyterLab saves a reference to a live widget, without the content of an `Output` widget.
        is_live = any(map(get_model_id, cell.outputs))
        fresh_notebook = run.live_notebook if is_live else run.static_notebook
        if diff := format_output_diff(cell, fresh_notebook.cells[index], "stored", "now"):
            problems[index] = f"its output has changed.\n{diff}"
    return problems


def _find_varying_outputs(
    other_notebook: Notebook, run: NotebookRun, changed_outputs: CellProblems
) -> CellProblems:
    """Return the cells in `changed_outputs` that differ between `other_notebook` and `run`."""
    problems = {}
    for index in changed_outputs:
        other_cell = other_notebook.cells[index]
        cell = run.static_notebook.cells[index]
        if diff := format_output_diff(other_cell, cell, "one run", "another run"):
            problems[index] = f"{VARYING_OUTPUT_MESSAGE}\n{diff}"
    return problems
