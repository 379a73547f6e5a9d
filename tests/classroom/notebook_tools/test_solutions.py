import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from riskbattle.classroom.notebook_tools.solutions import (
    MISSING_EXERCISE_MESSAGE,
    MISSING_SOLUTION_MESSAGE,
    Pairing,
    merge_solution,
    pair_solutions,
)

BLOCK = "```python\ncount = 1\n```"


def pair_with_exercise(markdown, extra_tags=()):
    exercise = new_code_cell("count = ...", metadata={"tags": ["exercise"]})
    solution = new_markdown_cell(markdown, metadata={"tags": ["solution", *extra_tags]})
    return pair_solutions([exercise, solution])


@pytest.mark.parametrize(
    "block",
    [
        BLOCK,
        BLOCK.replace("python", "Python"),
        BLOCK.replace("python", ""),
        BLOCK.replace("python", " ipython3 title"),
        BLOCK.replace("```", "~~~~"),
        BLOCK.replace("\n", "\r\n"),
        "  ```py\n  count = 1\n  ```",
        "    count = 1",
        "1. Like so:\n\n   ```python\n   count = 1\n   ```",
        "> ```python\n> count = 1\n> ```",
        f"```text\n1\n```\n\n{BLOCK}",
    ],
)
def test_solution_is_any_block_that_markdown_renders_as_python(block):
    pairing = pair_with_exercise(f"<details>\n\n{block}\n\n</details>")
    [solution] = pairing.solutions
    assert solution.source.strip() == "count = 1"
    assert solution.exercise_index == 0
    assert solution.cell_index == 1
    assert not pairing.problems


def test_second_block_for_one_exercise_is_a_problem():
    assert pair_with_exercise(f"{BLOCK}\n\n{BLOCK}").problems == {1: MISSING_EXERCISE_MESSAGE}


@pytest.mark.parametrize(
    ("markdown", "extra_tags"),
    [("Only words.", []), (BLOCK, ["hint"]), (BLOCK, ["skip-execution"])],
)
def test_exercise_without_a_solution_block_is_a_problem(markdown, extra_tags):
    expected = Pairing(solutions=[], problems={0: MISSING_SOLUTION_MESSAGE})
    assert pair_with_exercise(markdown, extra_tags) == expected


@pytest.mark.parametrize(
    ("exercise", "solution", "expected_parts"),
    [
        (
            "N = 1  # given\n@cache\ndef f(): ...\nprint(f())\nok = check(f)\nprint(ok)",
            "def f(): return N",
            ["N = 1  # given", "def f(): return N", "print(f())\nok = check(f)\nprint(ok)"],
        ),
        (
            "def f(): ...\ncheck(f)\ndef g(): ...\ncheck(g)",
            "def f(): 1\ndef g(): 2",
            ["def f(): 1\ndef g(): 2", "check(f)\ncheck(g)"],
        ),
        ("def s(a): 1\nexpose(s, 1)", "rb.expose(s, 2)", ["def s(a): 1", "rb.expose(s, 2)"]),
        ("n = ...\ncheck(lambda: n, e)", "n = 5", ["n = 5", "check(lambda: n, e)"]),
        ("n = ...\nprint(n)", "n = 5\nassert n", ["n = 5\nassert n"]),
    ],
)
def test_solution_replaces_the_statements_that_it_redefines(exercise, solution, expected_parts):
    assert merge_solution(exercise, solution) == "\n\n\n".join(expected_parts)
