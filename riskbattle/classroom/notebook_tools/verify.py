"""Validating notebooks: their stored outputs against a new run, and their solutions by `check`."""

import ast
import copy
import difflib
import re
from functools import partial
from pathlib import Path

import nbformat
lazy from IPython.core.inputtransformer2 import TransformerManager

from riskbattle.common.files import replace_file, validate_writable

from .cells import Cell, CellProblems, has_tag
from .execution import (
    WIDGET_MIME_TYPE,
    HiddenOutput,
    InlineOutput,
    Notebook,
    Results,
    execute_cells,
    format_problems,
    has_marker,
    is_skipped,
    map_notebooks,
    may_raise,
    parse_notebook,
    run_notebook,
)
from .solutions import find_solutions, is_check_call, merge_solution, pair_solutions

IGNORED_MIME_TYPES = "image/png", "image/jpeg", WIDGET_MIME_TYPE  # as in nbval
IGNORE_MARKERS = "nbval-ignore-output", "pytest-validate-ignore-output"
MAX_DIFFERENCE_LENGTH = 1_500
# The solutions must not replace the homework that a student saved beside the notebook.
DISABLE_SAVING = "__import__('riskbattle').save_homework = lambda *arguments, **options: None"
SOLVED_CELL = """_verdicts = []
{source}
assert _verdicts or {has_assert}, "no check ran. Call check in this cell, or assert in its solution"
for _verdict in _verdicts:
    assert _verdict, f"its solution does not pass.\\n{{_verdict}}"
"""


def verify_notebooks(root: Path, refresh: bool = False) -> Results:
    """Yield each notebook in `root`, with what is wrong with it."""
    return map_notebooks(partial(_verify_notebook, refresh=refresh), root)


def _verify_notebook(path: Path, refresh: bool) -> list[str]:
    data = path.read_bytes()
    stored = parse_notebook(data)
    if refresh:
        validate_writable(path)
        run_notebook(path.parent, stored)
        replace_file(path, [f"{nbformat.writes(stored)}\n".encode()], expected=data)
    fresh = copy.deepcopy(stored)
    # JupyterLab saves a live widget, and none of the content of an Output widget.
    is_live = any(WIDGET_MIME_TYPE in str(cell.get("outputs")) for cell in stored.cells)
    errors = execute_cells(
        path.parent, fresh, output_class=HiddenOutput if is_live else InlineOutput
    )
    differences = {
        index: cause
        for index, cell in enumerate(stored.cells)
        if (cause := _compare_outputs(cell, fresh.cells[index]))
    }
    return format_problems(stored, differences | errors, _try_solutions(path, stored, errors))


def _compare_outputs(stored: Cell, fresh: Cell) -> str | None:
    """Return what is wrong with the outputs of `stored`, if anything."""
    if is_skipped(stored):
        return None
    if stored.execution_count is None:
        return "no output is stored. Use --refresh"
    for output in stored.outputs:
        if output.output_type == "error" and not may_raise(stored):
            return f"an error is stored: {output.ename}"
    if any(has_marker(stored, marker) for marker in IGNORE_MARKERS):
        return None
    old_lines, new_lines = _list_output_lines(stored), _list_output_lines(fresh)
    lines = difflib.unified_diff(old_lines, new_lines, "stored", "now", lineterm="", n=1)
    difference = "\n".join(lines)[:MAX_DIFFERENCE_LENGTH]
    return difference and f"its output has changed.\n{difference}"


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
    text = "\n".join(f"[{key}]\n{texts[key]}" for key in keys)
    text = re.sub(r" at 0x[0-9a-fA-F]+(?=[>;,])", " at an address", text)
    # A carriage return overwrites its line, as in a progress bar.
    return [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]


def _try_solutions(path: Path, notebook: Notebook, known_errors: CellProblems) -> CellProblems:
    """Run `notebook` to its last exercise in a fresh kernel, with the solutions in place."""
    if "riskbattle" in notebook.metadata and not any(
        has_tag(c, "solution") for c in notebook.cells
    ):
        return {}  # a lesson copied with --no-solutions
    solutions = find_solutions(notebook.cells)
    problems = pair_solutions(notebook.cells).problems
    solved = copy.deepcopy(notebook)
    del solved.cells[max(solutions, default=-1) + 1 :]
    for index, solution in solutions.items():
        cell = solved.cells[index]
        try:
            cell.update(source=_create_solved_source(cell.source, solution), metadata={})
        except SyntaxError as error:
            problems[index] = f"it or its solution has a SyntaxError: {error.msg}"
    for index, cause in execute_cells(path.parent, solved, DISABLE_SAVING).items():
        if cause != known_errors.get(index):
            problems[index] = f"with the solutions in place, {cause}"
    return problems


def _create_solved_source(exercise: str, solution: str) -> str:
    """Return a cell that raises unless the solution is tested, and passes every check."""
    exercise, solution = map(TransformerManager().transform_cell, (exercise, solution))
    tree = _VerdictRecorder().visit(ast.parse(merge_solution(exercise, solution)))
    has_assert = ast.Assert in map(type, tree.body)
    return SOLVED_CELL.format(source=ast.unparse(tree), has_assert=has_assert)


class _VerdictRecorder(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not is_check_call(node):
            return self.generic_visit(node)
        return ast.parse(
            f"_verdicts.append({ast.unparse(node)}) or _verdicts[-1]", mode="eval"
        ).body
