import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from riskbattle.classroom.notebook_tools.solutions import (
    NO_EXERCISE,
    NO_SOLUTION,
    merge_solution,
    pair_solutions,
)

BLOCK = "```python\ncount = 1\n```"


def pair_with_exercise(source, *tags):
    exercise = new_code_cell("count = ...", metadata={"tags": ["exercise"]})
    solution = new_markdown_cell(source, metadata={"tags": ["solution", *tags]})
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
def test_solution_is_whatever_markdown_shows_as_python(block):
    solutions, problems = pair_with_exercise(f"<details>\n\n{block}\n\n</details>")
    assert solutions[0].strip() == "count = 1" and not problems


def test_unpaired_cells_are_problems():
    assert pair_with_exercise(f"{BLOCK}\n\n{BLOCK}")[1] == {1: NO_EXERCISE}
    for arguments in ["Only words."], [BLOCK, "hint"], [BLOCK, "skip-execution"]:
        assert pair_with_exercise(*arguments) == ({}, {0: NO_SOLUTION})


@pytest.mark.parametrize(
    ("exercise", "solution", "expected"),
    [
        (
            "N = 1  # given\n@cache\ndef f(): ...\nprint(f())\nok = check(f)\nprint(ok)",
            "def f(): return N",
            "N = 1  # given|def f(): return N|print(f())\nok = check(f)\nprint(ok)",
        ),
        (
            "def f(): ...\ncheck(f)\ndef g(): ...\ncheck(g)",
            "def f(): 1\ndef g(): 2",
            "def f(): 1\ndef g(): 2|check(f)\ncheck(g)",
        ),
        ("def s(a): 1\nexpose(s, 1)", "rb.expose(s, 2)", "def s(a): 1|rb.expose(s, 2)"),
        ("n = ...\ncheck(lambda: n, e)", "n = 5", "n = 5|check(lambda: n, e)"),
        ("n = ...\nprint(n)", "n = 5\nassert n", "n = 5\nassert n"),
    ],
)
def test_solution_replaces_the_statements_that_it_redefines(exercise, solution, expected):
    assert merge_solution(exercise, solution) == expected.replace("|", "\n\n\n")
