"""Turning a student's code into functions, as running a cell does."""

import ast
import linecache
import random
from itertools import count

import riskbattle
from riskbattle.classroom.notebook_tools.execution import parse_notebook
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.classroom.notebook_tools.solutions import find_solutions
from riskbattle.common.parsing import PROMPT

_cell_numbers = count()
UTILITY_NAMES = "new_die_val", "biggest_die", "second_die", "battle_score"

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

LESSONS = [parse_notebook(path.read_bytes()) for path in list_lessons()]
SOLUTIONS = {
    code[4 : code.index("(")]: code
    for lesson in LESSONS
    for code in find_solutions(lesson.cells).values()
    if code.startswith("def ")
}
# What the lessons define for their exercises to use.
LESSON_HELPERS = "\n".join(
    ast.unparse(part)
    for number in (2, 3, 6)
    for cell in LESSONS[number].cells
    if cell.cell_type == "code"
    for part in ast.parse(cell.source).body
    if getattr(part, "name", "") in ("one_battle", "score_of", "roll", "after_battle")
)


def run_cell(code, namespace):
    filename = f"<cell {next(_cell_numbers)}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), namespace)


def define_function(code, **names):
    """Run `code` as a cell, and return the last function that `code` defines."""
    namespace = {name: getattr(riskbattle, name) for name in UTILITY_NAMES} | {"random": random}
    namespace |= {"rb": riskbattle, "PROMPT": PROMPT}
    run_cell(LESSON_HELPERS, namespace)
    namespace |= names
    random.seed(1)
    run_cell(code, namespace)
    return namespace[code.rpartition("def ")[2].partition("(")[0]]
