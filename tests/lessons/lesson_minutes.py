"""The rule that estimates how long a beginner needs for a lesson. docs/teaching.md states it."""

import math
import re

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.solutions import find_solutions

WORDS_PER_MINUTE = 100
EXAMPLE_MINUTES = 1
WIDGET_MINUTES = 2
QUESTION_MINUTES = 1
EXERCISE_MINUTES = 2
SOLUTION_LINE_MINUTES = 1
ROUNDING_MINUTES = 5

QUESTION_LABELS = "**Guess first.**", "**Try it.**", "**Think.**"
WORD = re.compile(r"\S*\w\S*")  # such as "37.17%" or "`add_dice(5,", but not a table's "|"


def split_parts(cells):
    """Return the required cells of a lesson, as one list for each of its parts."""
    parts = [[]]
    for cell in cells:
        if cell.source.startswith("## Optional"):
            break
        parts[-1].append(cell)
        if "**You can stop here.**" in cell.source:
            parts.append([])
    return parts


def estimate_part_minutes(cells):
    """Return the minutes for the cells of one part, rounded up."""
    minutes = 0
    for cell in cells:
        if cell.cell_type == "code":
            minutes += estimate_code_minutes(cell)
        elif not has_tag(cell, "hint", "solution"):
            minutes += estimate_text_minutes(cell)
    for index, solution in find_solutions(cells).items():
        minutes += SOLUTION_LINE_MINUTES * count_new_lines(cells[index].source, solution)
    return ROUNDING_MINUTES * math.ceil(minutes / ROUNDING_MINUTES)


def estimate_text_minutes(cell):
    word_count = len(WORD.findall(cell.source))
    return word_count / WORDS_PER_MINUTE + QUESTION_MINUTES * count_questions(cell.source)


def count_questions(text):
    return sum(text.count(label) for label in QUESTION_LABELS)


def estimate_code_minutes(cell):
    minutes = EXERCISE_MINUTES if has_tag(cell, "exercise") else EXAMPLE_MINUTES
    if "widgets." in cell.source:
        minutes += WIDGET_MINUTES
    return minutes


def count_new_lines(exercise, solution):
    """Return how many lines of `solution` the student must write, since `exercise` lacks them."""
    given_lines = {"", *exercise.splitlines()}
    return sum(line not in given_lines for line in solution.splitlines())
