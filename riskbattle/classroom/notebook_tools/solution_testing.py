"""Testing a notebook's solutions, by running it with each solution in its exercise's cell."""

import ast
import copy
from dataclasses import dataclass
from pathlib import Path

lazy from IPython.core.inputtransformer2 import TransformerManager

from .cells import CONTROLS_TAG, CellProblems, Notebook, has_tag
from .execution import execute_notebook
from .kernel_functions import disable_save_homework
from .solutions import Solution, is_check_call, merge_solution, pair_solutions

# In `source`, each call of `check` or `expose` appends its result to `_verdicts`.
SOLVED_CELL_TEMPLATE = """_verdicts = []
{source}
assert _verdicts or {has_other_test}, (
    "no check ran. Call check in this cell, or assert in its solution"
)
for _verdict in _verdicts:
    assert _verdict, f"its solution does not pass.\\n{{_verdict}}"
"""


@dataclass(frozen=True)
class SolutionResults:
    """How many solutions and how many of their controls were tried, and the `problems` found."""

    solution_count: int
    control_count: int
    problems: CellProblems


def try_solutions(
    directory: Path, notebook: Notebook, known_errors: CellProblems
) -> SolutionResults:
    """Run `notebook` in `directory` as far as its last exercise, with its solutions filled in.

    `known_errors` are those of the unsolved notebook, which are not reported again.
    """
    if _is_lesson_without_solutions(notebook):
        return SolutionResults(solution_count=0, control_count=0, problems={})
    pairing = pair_solutions(notebook.cells)
    solved_notebook, syntax_errors = _fill_in_solutions(notebook, pairing.solutions)
    control_cell_indices = [
        solution.exercise_index
        for solution in pairing.solutions
        if _has_controls_tag(notebook, solution) and solution.exercise_index not in syntax_errors
    ]
    # The solutions must not replace the homework that a student saved beside the notebook.
    run = execute_notebook(directory, solved_notebook, disable_save_homework, control_cell_indices)

    problems = pairing.problems | syntax_errors
    for index, error in (run.errors | run.control_problems).items():
        if error != known_errors.get(index):
            problems[index] = f"with the solutions in place, {error}"
    return SolutionResults(len(pairing.solutions), run.control_count, problems)


def _is_lesson_without_solutions(notebook: Notebook) -> bool:
    """Return whether `notebook` is one of our lessons, copied with --no-solutions."""
    has_solution = any(has_tag(cell, "solution") for cell in notebook.cells)
    return "riskbattle" in notebook.metadata and not has_solution


def _has_controls_tag(notebook: Notebook, solution: Solution) -> bool:
    exercise_cell = notebook.cells[solution.exercise_index]
    solution_cell = notebook.cells[solution.cell_index]
    return has_tag(exercise_cell, CONTROLS_TAG) or has_tag(solution_cell, CONTROLS_TAG)


def _fill_in_solutions(
    notebook: Notebook, solutions: list[Solution]
) -> tuple[Notebook, CellProblems]:
    """Return a solved copy of `notebook` that ends at its last solved cell, and syntax errors."""
    solved_notebook = copy.deepcopy(notebook)
    cell_count = solutions[-1].exercise_index + 1 if solutions else 0
    del solved_notebook.cells[cell_count:]
    syntax_errors = {}
    for solution in solutions:
        cell = solved_notebook.cells[solution.exercise_index]
        tests_controls = _has_controls_tag(notebook, solution)
        try:
            cell.source = _create_solved_source(cell.source, solution.source, tests_controls)
        except SyntaxError as error:
            message = f"it or its solution has a SyntaxError: {error.msg}"
            syntax_errors[solution.exercise_index] = message
        else:
            cell.metadata = {}  # no tag may skip the solved cell, or allow it to raise
    return solved_notebook, syntax_errors


def _create_solved_source(exercise: str, solution: str, tests_controls: bool) -> str:
    """Return the source of a cell that raises unless `solution` is tested and passes each check.

    If `tests_controls` is true, operating the cell's controls counts as a test.
    """
    transformer = TransformerManager()  # converts IPython's syntax, such as %time, to Python
    exercise = transformer.transform_cell(exercise)
    solution = transformer.transform_cell(solution)
    tree = _VerdictRecorder().visit(ast.parse(merge_solution(exercise, solution)))
    has_assert = any(isinstance(statement, ast.Assert) for statement in tree.body)
    source = ast.unparse(tree)
    if tests_controls and tree.body and isinstance(tree.body[-1], ast.Expr):
        # The template adds statements after this expression, so IPython would not display it.
        last_expression = ast.unparse(tree.body.pop())
        source = f"{ast.unparse(tree)}\n__import__('IPython').display.display({last_expression})"
    return SOLVED_CELL_TEMPLATE.format(source=source, has_other_test=has_assert or tests_controls)


class _VerdictRecorder(ast.NodeTransformer):
    """Rewrites each call of `check` or `expose` to append its result to `_verdicts` too."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not is_check_call(node):
            return self.generic_visit(node)
        recording_call = f"_verdicts.append({ast.unparse(node)}) or _verdicts[-1]"
        return ast.parse(recording_call, mode="eval").body
