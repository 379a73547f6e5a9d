"""Turning a student's code into functions, as running a cell does."""

import linecache
import random
import re
from itertools import count
from pathlib import Path

import riskbattle
from riskbattle.common.parsing import PROMPT

DIRECTORY = Path(__file__).parent
_cell_numbers = count()
UTILITY_NAMES = ("new_die_val", "biggest_die", "second_die", "battle_score")
FUNCTION_NAME = re.compile(r"\bdef (\w+)")  # as in "def main():"
FUNCTION_BOUNDARY = re.compile(r"(?<=\n)\n(?=def )")  # the blank line before a def

# A correct program that needs only the four utilities.
MAIN = """
def main():
    prompt = "Enter the number of battles to simulate, or -1 to exit "
    n = int(input(prompt))
    while n != -1:
        won = lost = tied = 0
        for i in range(n):
            a = [new_die_val(), new_die_val(), new_die_val()]
            d = [new_die_val(), new_die_val()]
            score = battle_score(biggest_die(*a), second_die(*a), biggest_die(*d), second_die(*d))
            won += score == 1
            lost += score == -1
            tied += score == 0
        print("defender loses", 2 * won + tied, "armies")
        print("attacker loses", 2 * lost + tied, "armies")
        for who, k in ("the attacker wins", won), ("the defender wins", lost), ("they tie", tied):
            print(who, 100 * k / n, "percent of the battles")
        n = int(input(prompt))
"""

# A correct answer to each exercise, and the functions that those answers call. Tests edit this
# text, so it is kept apart from the lessons.
SOLUTIONS = {
    FUNCTION_NAME.match(code)[1]: code
    for code in FUNCTION_BOUNDARY.split((DIRECTORY / "solutions.txt").read_text())
}
LESSON_HELPERS = (DIRECTORY / "lesson_helpers.txt").read_text().rstrip()


def run_cell(code, namespace):
    """Run `code` in `namespace`, and keep its source for tracebacks, as IPython does."""
    filename = f"<cell {next(_cell_numbers)}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), namespace)


def define_function(code, **names):
    """Run `code` as a cell, and return the last function that `code` defines.

    The cell can use what a lesson imports and defines, and `names`.
    """
    namespace = {name: getattr(riskbattle, name) for name in UTILITY_NAMES}
    namespace |= {"random": random, "rb": riskbattle, "PROMPT": PROMPT}
    run_cell(LESSON_HELPERS, namespace)
    namespace |= names
    random.seed(1)
    run_cell(code, namespace)
    return namespace[FUNCTION_NAME.findall(code)[-1]]
