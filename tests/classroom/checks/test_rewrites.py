"""Behaviour-preserving rewrites of the lessons' solutions must pass."""

import ast
import re

import pytest

from tests.classroom.checks.mutants import list_variables
from tests.classroom.checks.programs import check_code
from tests.student_code import LESSON_HELPERS, SOLUTIONS, UTILITY_NAMES

OWN_HELPERS = "\n".join([*(SOLUTIONS[name] for name in UTILITY_NAMES), LESSON_HELPERS, ""])
DECORATOR = """import functools
def logged(function):
    {}
    def wrapper(*arguments):
        print("calling", function.__name__)
        return function(*arguments)
    return wrapper
"""
INLINE_BATTLE = """def one_battle():
    a, d = sorted({0} for _ in range(3)), sorted({0} for _ in range(2))
    return (a[2] > d[1]) + (a[1] > d[0]) - 1
"""


def use_own_helpers(code):
    return OWN_HELPERS + code


def wrap_helpers(code, wraps="@functools.wraps(function)"):
    return DECORATOR.format(wraps) + OWN_HELPERS.replace("def ", "@logged\ndef ") + code


def wrap_helpers_without_wraps(code):
    return wrap_helpers(code, wraps="")


def cache_helpers(code):
    pattern = r"def (biggest_die|second_die|battle_score|score_of)"
    return "import functools\n" + re.sub(pattern, r"@functools.cache\n\g<0>", OWN_HELPERS + code)


def inline_scoring(code):
    return INLINE_BATTLE.format("new_die_val()") + code


def inline_dice_and_scoring(code):
    helpers = LESSON_HELPERS.replace("new_die_val()", "random.choice([6, 5, 4, 3, 2, 1])")
    return f"{helpers}\n{INLINE_BATTLE.format('random.randint(1, 6)')}{code}"


def delegate_to_package(code):
    wrappers = [f"def {name}(*dice): return rb.{name}(*dice)\n" for name in UTILITY_NAMES]
    return "".join(wrappers) + code


def rename_helpers(code):
    helpers = re.sub(r"(?<!\.)\b(new_die_val|biggest_die|battle_score)", r"my_\1", OWN_HELPERS)
    return (helpers + code).replace("one_battle", "fight").replace("after_battle", "step")


def rename_variables(code):
    tree = ast.parse(code)
    variables = list_variables(tree.body[-1])
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.arg += "_renamed"
        elif isinstance(node, ast.Name) and node.id in variables:
            node.id += "_renamed"
    return ast.unparse(tree)


def add_debug_print(code):
    return code.replace(":\n", ":\n    print('starting')\n", 1)


def convert_for_to_while(code):
    pattern = r"( +)for (\w+) in (.+):\n"
    loop = r"\1\2_rest = list(\3)\n\1while \2_rest:\n\1    \2 = \2_rest.pop(0)\n"
    return re.sub(pattern, loop, code)


def convert_while_to_break(code):
    return re.sub(r"( +)while (.+):\n", r"\1while True:\n\1    if not (\2): break\n", code)


def delegate_to_helper(code):
    name = re.match(r"def (\w+)", code)[1]
    return code.replace(f"def {name}", "def work") + f"\ndef {name}(*args): return work(*args)"


def list_solutions(pattern):
    return [name for name, code in SOLUTIONS.items() if re.search(pattern, code)]


ROLLING = list_solutions(r"one_battle\(|after_battle\(")
SCORING = list_solutions(r"one_battle\(")
# Each rewrite, with the solutions whose behaviour it can affect.
REWRITES = {
    use_own_helpers: ROLLING,
    wrap_helpers: [*ROLLING, "count_wins"],
    wrap_helpers_without_wraps: [*ROLLING, "count_wins"],
    cache_helpers: [*SCORING, *UTILITY_NAMES[1:], "count_wins"],
    inline_scoring: SCORING,
    inline_dice_and_scoring: ROLLING,
    rename_helpers: ROLLING,
    delegate_to_package: ROLLING,
    rename_variables: list_solutions(r"def \w+\(\w| = "),
    convert_for_to_while: list_solutions(" for "),
    convert_while_to_break: list_solutions(" while "),
    delegate_to_helper: list(SOLUTIONS),
    add_debug_print: list(SOLUTIONS),
}


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.__name__)
def test_rewritten_solution_passes(rewrite):
    assert REWRITES[rewrite]
    for name in REWRITES[rewrite]:
        code = rewrite(SOLUTIONS[name])
        assert ast.dump(ast.parse(code)) != ast.dump(ast.parse(SOLUTIONS[name])), name
        feedback = check_code(code)
        assert feedback.passed, str(feedback)
