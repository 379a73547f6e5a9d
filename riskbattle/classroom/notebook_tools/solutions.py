"""Finding the solution of each exercise in a notebook, and merging it into the exercise's cell."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

lazy import mistune

from .cells import Cell, CellProblems, has_tag

PYTHON_LABELS = ("", "py", "python", "python3", "ipython", "ipython3")
CHECK_FUNCTION_NAMES = ("check", "expose")
MISSING_SOLUTION_MESSAGE = (
    "it is tagged exercise, but no Markdown cell tagged solution follows with its code"
)
MISSING_EXERCISE_MESSAGE = (
    "a code block in it answers no cell tagged exercise. "
    "Tag the exercise, or label the block as text"
)


@dataclass(frozen=True)
class Solution:
    """The `source` of a code block in the cell at `cell_index`, which solves `exercise_index`."""

    source: str
    cell_index: int
    exercise_index: int


@dataclass(frozen=True)
class Pairing:
    """A notebook's `solutions`, and the `problems` of its unpaired exercises and code blocks."""

    solutions: list[Solution]
    problems: CellProblems


def find_solutions(cells: list[Cell]) -> dict[int, str]:
    """Return the source of each solution in `cells`, by the index of its exercise."""
    solutions = pair_solutions(cells).solutions
    return {solution.exercise_index: solution.source for solution in solutions}


def pair_solutions(cells: list[Cell]) -> Pairing:
    """Pair each exercise in `cells` with the next Python block in a cell tagged `solution`."""
    solutions = []
    problems: CellProblems = {}
    unsolved_index = None
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "code" and has_tag(cell, "exercise"):
            unsolved_index = index
            problems[index] = MISSING_SOLUTION_MESSAGE  # until a solution follows
        for source in _list_solution_blocks(cell):
            if unsolved_index is None:
                problems[index] = MISSING_EXERCISE_MESSAGE
            else:
                solutions.append(Solution(source, index, unsolved_index))
                del problems[unsolved_index]
                unsolved_index = None
    return Pairing(solutions, problems)


def _list_solution_blocks(cell: Cell) -> list[str]:
    if cell["cell_type"] != "markdown" or not has_tag(cell, "solution"):
        return []
    if has_tag(cell, "hint", "skip-execution"):
        return []
    return list_python_blocks("".join(cell["source"]))


def list_python_blocks(markdown: str) -> list[str]:
    """Return the source of each code block in `markdown` that has a Python label or no label."""
    blocks = []
    for token in _walk_tokens(mistune.markdown(markdown, renderer="ast")):
        if token["type"] == "block_code":
            info_string = token.get("attrs", {}).get("info", "")
            label = info_string.partition(" ")[0]
            if label.lower() in PYTHON_LABELS:
                blocks.append(token["raw"])
    return blocks


def _walk_tokens(tokens: Any) -> Iterator[dict[str, Any]]:
    for token in tokens:
        yield token
        yield from _walk_tokens(token.get("children", []))


def merge_solution(exercise: str, solution: str) -> str:
    """Return the source `exercise`, with the source `solution` in place of what it redefines.

    The solution is inserted at the first statement that it replaces, or at the first check if that
    comes earlier. An exercise that calls no check is replaced whole.
    """
    exercise_tree = ast.parse(exercise)
    if not _contains_check_call(exercise_tree):
        return solution.strip()

    replaced_names = {_get_defined_name(statement) for statement in ast.parse(solution).body}
    replaced_names.discard(None)
    exercise_lines = exercise.split("\n")
    lines_before: list[str] = []
    lines_after: list[str] = []
    destination = lines_before
    start_index = 0  # a statement's lines include the comments and decorators above it
    for statement in exercise_tree.body:
        is_replaced = _get_defined_name(statement) in replaced_names
        if is_replaced or _contains_check_call(statement):
            destination = lines_after
        if not is_replaced:
            destination.extend(exercise_lines[start_index : statement.end_lineno])
        start_index = statement.end_lineno or start_index

    parts = ["\n".join(lines_before), solution, "\n".join(lines_after)]
    return "\n\n\n".join(part.strip() for part in parts if part)


def is_check_call(node: ast.AST) -> bool:
    """Return whether `node` is a call of `check` or `expose`."""
    return _get_callee_name(node) in CHECK_FUNCTION_NAMES


def _contains_check_call(root: ast.AST) -> bool:
    return any(is_check_call(node) for node in ast.walk(root))


def _get_callee_name(node: ast.AST) -> str | None:
    """Return "check" for `check(f)` or `rb.check(f)`, or None if `node` is not a call."""
    if not isinstance(node, ast.Call):
        return None
    return ast.unparse(node.func).rpartition(".")[2]


def _get_defined_name(statement: ast.stmt) -> str | None:
    """Return the name that `statement` defines or assigns, if any.

    The arguments of `expose` are the student's answer, so a call of it counts as a definition.
    """
    if any(_get_callee_name(node) == "expose" for node in ast.walk(statement)):
        return "expose"
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return statement.name
    return None
