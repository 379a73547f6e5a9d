"""Finding each exercise's solution in a notebook, and putting it in the exercise's cell."""

import ast
import re
from typing import Any

PYTHON_BLOCK = re.compile(r"^```py(?:thon)?\s*\n(.*?)^```", re.DOTALL | re.MULTILINE)
CHECK_FUNCTIONS = "check", "expose"

type Cell = Any  # a dictionary in the notebook format


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def get_source(cell: Cell) -> str:
    return "".join(cell["source"])


def find_solutions(cells: list[Cell]) -> dict[int, str]:
    """Return, by the index of each exercise, the code in the first solution cell below it."""
    solutions: dict[int, str] = {}
    exercise_index = None
    for index, cell in enumerate(cells):
        source = get_source(cell)
        if cell["cell_type"] == "code" and (has_tag(cell, "exercise") or "check(" in source):
            exercise_index = index
        elif exercise_index is not None and cell["cell_type"] == "markdown":
            # Lessons saved from 0.1.0 have no tags.
            is_next_details = index == exercise_index + 1 and "<details" in source
            block = PYTHON_BLOCK.search(source)
            if block and (has_tag(cell, "solution") or is_next_details):
                solutions[exercise_index], exercise_index = block[1], None
    return solutions


def merge_solution(exercise: str, solution: str) -> tuple[list[str], list[str]]:
    """Return the statements of `exercise` with `solution` in place, and the calls that check it."""
    given, answer = ast.parse(exercise).body, ast.parse(solution).body
    redefined = {node.name for node in answer if isinstance(node, ast.FunctionDef)}
    kept = [node for node in given if getattr(node, "name", None) not in redefined]
    statements = [
        _get_segment(source, node)
        for source, nodes in [(exercise, kept), (solution, answer)]
        for node in nodes
        if not _list_checks([node])
    ]
    return statements, _list_checks(answer) or _list_checks(given)


def _get_segment(source: str, node: ast.stmt) -> str:
    return (
        ast.unparse(node)
        if getattr(node, "decorator_list", None)
        else ast.get_source_segment(source, node) or ""
    )


def _list_checks(statements: list[ast.stmt]) -> list[str]:
    calls = [node for part in statements for node in ast.walk(part) if isinstance(node, ast.Call)]
    return [ast.unparse(c) for c in calls if ast.unparse(c.func).split(".")[-1] in CHECK_FUNCTIONS]
