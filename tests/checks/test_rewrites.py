"""Behaviour-preserving rewrites of the lessons' solutions must pass."""

import ast
import re

import pytest

from riskbattle import check
from tests.student_code import LESSON_HELPERS, SOLUTIONS, UTILITY_NAMES, define_function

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
    return "".join(f"def {n}(*dice): return rb.{n}(*dice)\n" for n in UTILITY_NAMES) + code


def rename_helpers(code):
    helpers = re.sub(r"(?<!\.)\b(new_die_val|biggest_die|battle_score)", r"my_\1", OWN_HELPERS)
    return (helpers + code).replace("one_battle", "fight").replace("after_battle", "step")


def rename_variables(code):
    tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    stored -= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in names:
        node.id += "_renamed" * (node.id in stored)
    return ast.unparse(tree)


def convert_for_to_while(code):
    pattern = r"( +)for (\w+) in (.+):\n"
    loop = r"\1\2_rest = list(\3)\n\1while \2_rest:\n\1    \2 = \2_rest.pop(0)\n"
    return re.sub(pattern, loop, code)


def convert_while_to_break(code):
    return re.sub(r"( +)while (.+):\n", r"\1while True:\n\1    if not (\2): break\n", code)


def delegate_to_helper(code):
    name = re.match(r"def (\w+)", code)[1]
    return code.replace(f"def {name}", "def work") + f"\ndef {name}(*args): return work(*args)"


REWRITES = [
    *(use_own_helpers, wrap_helpers, wrap_helpers_without_wraps, cache_helpers, inline_scoring),
    *(inline_dice_and_scoring, rename_helpers, rename_variables, convert_for_to_while),
    *(convert_while_to_break, delegate_to_helper, delegate_to_package),
]


@pytest.mark.parametrize("name", SOLUTIONS)
def test_rewritten_solution_passes(name):
    for rewrite in REWRITES:
        feedback = check(define_function(rewrite(SOLUTIONS[name])))
        assert feedback.passed, f"{rewrite.__name__}: {feedback}"
