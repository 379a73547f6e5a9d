"""Finding each exercise's solution in a notebook, and putting it in the exercise's cell."""

import ast
from typing import Any

lazy import mistune

PYTHON_LABELS = "", "py", "python", "python3", "ipython", "ipython3"
NO_SOLUTION = "it is tagged exercise, but no Markdown cell tagged solution follows with its code"
NO_EXERCISE = (
    "a code block in it answers no cell tagged exercise. "
    "Tag the exercise, or label the block as text"
)

type Cell = Any  # a dictionary in the notebook format
type Problems = dict[int, str]  # the cause, by cell index


def has_tag(cell: Cell, *tags: str) -> bool:
    return any(tag in tags for tag in cell["metadata"].get("tags", []))


def find_solutions(cells: list[Cell]) -> dict[int, str]:
    """Return the code of each exercise's solution, by the index of the exercise."""
    return pair_solutions(cells)[0]


def pair_solutions(cells: list[Cell]) -> tuple[dict[int, str], Problems]:
    """Pair each exercise with the next solution block. Return the pairs and the unpaired cells."""
    solutions: dict[int, str] = {}
    problems: Problems = {}
    exercise_index = -1
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "code" and has_tag(cell, "exercise"):
            exercise_index, problems[index] = index, NO_SOLUTION
        for block in _list_solution_blocks(cell):
            if problems.pop(exercise_index, None):
                solutions[exercise_index] = block
            else:
                problems[index] = NO_EXERCISE
    return solutions, problems


def _list_solution_blocks(cell: Cell) -> list[str]:
    is_solution = cell["cell_type"] == "markdown" and has_tag(cell, "solution")
    if not is_solution or has_tag(cell, "hint", "skip-execution"):
        return []
    tokens: Any = mistune.markdown("".join(cell["source"]), renderer="ast")
    blocks = []
    for token in tokens:
        tokens += token.get("children", [])
        label = token.get("attrs", {}).get("info", "").partition(" ")[0]
        if token["type"] == "block_code" and label.lower() in PYTHON_LABELS:
            blocks.append(token["raw"])
    return blocks


def merge_solution(exercise: str, solution: str) -> str:
    """Return the source of `exercise`, with `solution` in place of the statements that it replaces.

    An exercise that calls no check is replaced whole.
    """
    tree = ast.parse(exercise)
    if not any(map(is_check_call, ast.walk(tree))):
        return solution.strip()
    replaced_keys = set(map(_get_key, ast.parse(solution).body)) - {None}
    lines = exercise.split("\n")
    before: list[str] = []
    after: list[str] = []
    target, start = before, 0
    for node in tree.body:
        is_replaced = _get_key(node) in replaced_keys
        if is_replaced or any(map(is_check_call, ast.walk(node))):
            target = after
        if not is_replaced:
            target += lines[start : node.end_lineno]
        start = node.end_lineno or start
    parts = "\n".join(before), solution, "\n".join(after)
    return "\n\n\n".join(part.strip() for part in parts if part)


def is_check_call(node: ast.AST) -> bool:
    return _get_callee(node) in ("check", "expose")


def _get_callee(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _get_key(statement: ast.stmt) -> str | None:
    """Return the name that `statement` defines, or "expose" if it calls that."""
    if "expose" in map(_get_callee, ast.walk(statement)):
        return "expose"
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    return getattr(statement, "name", None)
