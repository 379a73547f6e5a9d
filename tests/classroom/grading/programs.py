"""Variations of the correct homework, and the marks that several tests expect."""

from riskbattle.classroom.grading.grade_report import ELEMENTS
from tests.student_code import SOLUTIONS
from tests.submissions import edit_files

MAIN = SOLUTIONS["main"]
SECOND_DIE = SOLUTIONS["second_die"]
FULL_MARKS = dict.fromkeys(ELEMENTS, 5)
FUNCTION_MARKS = dict.fromkeys(["names", "placement", "signatures", "values"], 5)
NO_PROGRAM_MARKS = dict.fromkeys(["loops", "uses_utilities", "output"], 0)


def replace_second_die(body, parameters="a, b, c=None"):
    return edit_files(SECOND_DIE, f"def second_die({parameters}):\n    {body}\n")


def prepend_to_main(line):
    return edit_files("def main():\n", f"def main():\n    {line}\n")
