"""Validating notebooks: their stored outputs against a new run, and their solutions by `check`."""

import copy
import difflib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat
lazy from IPython.core.inputtransformer2 import TransformerManager

from riskbattle.classroom.notebook_tools.execution import (
    WIDGET_MIME_TYPE,
    Notebook,
    NotebookValidationError,
    has_marker,
    is_skipped,
    map_notebooks,
    may_raise,
    parse_notebook,
    run_notebook,
    run_notebooks,
)
from riskbattle.classroom.notebook_tools.solutions import Cell, find_solutions, merge_solution
from riskbattle.common.files import replace_file, validate_writable

IGNORED_MIME_TYPES = "image/png", "image/jpeg", WIDGET_MIME_TYPE  # as in nbval
MAX_DIFFERENCE_LENGTH = 1_500
ASSERTION = "assert (_verdict := {}), f'its solution does not pass.\\n{{_verdict}}'"


def verify_notebooks(root: Path, refresh: bool = False) -> Iterator[tuple[Path, list[str]]]:
    """Yield each notebook in `root`, with what is wrong with it."""
    return map_notebooks(partial(_verify_notebook, refresh=refresh), root)


def _verify_notebook(path: Path, refresh: bool) -> list[str]:
    data = path.read_bytes()
    stored = parse_notebook(data)
    if refresh:
        validate_writable(path)
        run_notebook(path.parent, stored)
        replace_file(path, [f"{nbformat.writes(stored)}\n".encode()], expected=data)
    if errors := _check_stored_outputs(stored):
        return list(map(str, errors))
    fresh = copy.deepcopy(stored)
    run_errors = run_notebooks(path.parent, fresh, *_create_solved_copy(stored))
    errors = [] if run_errors[0] else list(_compare_outputs(stored, fresh))
    return list(dict.fromkeys(map(str, [*errors, *filter(None, run_errors)])))


def _check_stored_outputs(notebook: Notebook) -> list[NotebookValidationError]:
    errors, never_run = [], []
    for index, cell in enumerate(notebook.cells):
        create_error = partial(NotebookValidationError.from_cell, index, cell)
        if not is_skipped(cell) and cell.execution_count is None:
            never_run.append(create_error("no output is stored. Use --refresh"))
        for output in [] if is_skipped(cell) else cell.outputs:
            if output.output_type == "error" and not may_raise(cell):
                errors.append(create_error(f"an error is stored: {output.ename}"))
    return errors + never_run[:1]


def _compare_outputs(stored: Notebook, fresh: Notebook) -> Iterator[NotebookValidationError]:
    for index, (old, new) in enumerate(zip(stored.cells, fresh.cells, strict=True)):
        markers = "nbval-ignore-output", "pytest-validate-ignore-output"
        if is_skipped(old) or any(has_marker(old, marker) for marker in markers):
            continue
        if (old_lines := _list_output_lines(old)) != (new_lines := _list_output_lines(new)):
            lines = difflib.unified_diff(old_lines, new_lines, "stored", "now", lineterm="", n=1)
            cause = f"its output has changed.\n{'\n'.join(lines)[:MAX_DIFFERENCE_LENGTH]}"
            yield NotebookValidationError.from_cell(index, old, cause)


def _list_output_lines(cell: Cell) -> list[str]:
    """Return the comparable text of a cell's outputs, grouped by stream or MIME type."""
    texts: dict[str, str] = {}
    for output in cell.outputs:
        parts = {key: f"{value}\n" for key, value in output.get("data", {}).items()}
        if output.output_type == "stream":
            parts = {output.name: output.text}
        elif output.output_type == "error":
            parts = {"error": f"{output.ename}: {output.evalue}"}
        for key, text in parts.items():
            texts[key] = texts.get(key, "") + text
    keys = sorted(texts.keys() - IGNORED_MIME_TYPES, key=lambda key: (key != "text/plain", key))
    # A carriage return overwrites its line, as in a progress bar.
    return [
        line.rstrip("\r").rpartition("\r")[2]
        for k in keys
        for line in [f"[{k}]", *texts[k].split("\n")]
    ]


def _create_solved_copy(notebook: Notebook) -> list[Notebook]:
    """Return the notebook up to its last exercise, with each solution asserted; or no notebook."""
    if not (solutions := find_solutions(notebook.cells)):
        return []
    solved = copy.deepcopy(notebook)
    del solved.cells[max(solutions) + 1 :]
    for index, solution in solutions.items():
        cell = solved.cells[index]
        try:
            sources = map(TransformerManager().transform_cell, (cell.source, solution))
            statements, checks = merge_solution(*sources)
        except SyntaxError as error:
            cause = f"it or its solution has a SyntaxError: {error}"
            raise NotebookValidationError.from_cell(index, cell, cause) from error
        cell.source = "\n".join([*statements, *map(ASSERTION.format, checks)])
    return [solved]
