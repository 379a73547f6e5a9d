"""The marks of submissions that have mistakes."""

import re
import textwrap

import pytest

from riskbattle.classroom.grading.grade_report import ELEMENTS
from riskbattle.classroom.grading.outputs.feedback import format_report
from riskbattle.classroom.grading.sheet.marks_csv import format_notes
from tests import student_code
from tests.classroom.grading.programs import (
    FULL_MARKS,
    FUNCTION_MARKS,
    MAIN,
    NO_PROGRAM_MARKS,
    SECOND_DIE,
    prepend_to_main,
    replace_second_die,
)
from tests.student_code import UTILITY_NAMES
from tests.submissions import CORRECT_FILES, GUARD, IMPORT, PROCESSOR, UTILS, edit_files

SECOND_INPUT = "\n        battles = int(input(PROMPT))"
CRASHING_UTILITY_MARKS = {"signatures": 4, "values": 3, "output": 0}
# The two lines that roll the dice are moved above the for loop.
MAIN_THAT_ROLLS_ONCE = re.sub(
    r"(        for i .*\n)    (.*\n)    (.*\n)", r"\2\3\1", student_code.MAIN, count=1
)
UTILITY_WRAPPERS = "import riskbattle as rb\n" + "".join(
    f"def {name}(*dice): return rb.{name}(*dice)\n" for name in UTILITY_NAMES
)

# Each submission has one mistake. It is given with the marks that are not 5.
SINGLE_MISTAKES = {
    "wrong value": (replace_second_die("return min(a, b, c or a)"), {"values": 3}),
    "raises": (replace_second_die("return oops"), CRASHING_UTILITY_MARKS),
    "endless": (replace_second_die("while True: pass"), CRASHING_UTILITY_MARKS),
    "prints": (replace_second_die("print(a)"), CRASHING_UTILITY_MARKS),
    "out of memory": (replace_second_die("return len(bytearray(10**15))"), CRASHING_UTILITY_MARKS),
    "no import": (edit_files("import random", ""), CRASHING_UTILITY_MARKS),
    "no six": (edit_files("randint(1, 6)", "randrange(1, 6)"), {"values": 3}),
    "float": (replace_second_die("return sorted([a, b, c or 0])[1] / 1"), {"signatures": 4}),
    "overload": (
        replace_second_die("return sorted([a, b, c])[1]", "a, b, c"),
        {"signatures": 4, "output": 0},
    ),
    "takes a list": (
        edit_files(
            "(d1, d2))\n",
            "([d1, d2]))\n",
            "second_die(a1, a2, a3)",
            "second_die([a1, a2, a3])",
            files=replace_second_die("return sorted(dice)[-2]", "dice"),
        ),
        {"signatures": 4},
    ),
    "blank": (
        replace_second_die("..."),
        {"names": 4, "placement": 4, "signatures": 4, "values": 3, "output": 0},
    ),
    "no utilities file": (
        {"battle_processor.py": PROCESSOR},
        {"names": 1, "placement": 1, "signatures": 1, "values": 0, "output": 0},
    ),
    "renamed": (edit_files("second_die", "runner_up"), {"names": 4}),
    "main renamed": (edit_files("main()", "play()"), {"names": 4}),
    "main has a parameter": (
        edit_files("def main():", "def main(count):", "    main()", "    main(0)"),
        {"signatures": 4},
    ),
    "script": (edit_files(MAIN, textwrap.dedent(MAIN.partition("\n")[2]), GUARD, ""), {"names": 4}),
    "one file": ({"battle_processor.py": UTILS + PROCESSOR.replace(IMPORT, "")}, {"placement": 1}),
    "colon": (edit_files("to exit ", "to exit: "), {"output": 4}),
    "capital": (edit_files("they tie", "They tie"), {"output": 4}),
    "no ties": (edit_files(" + ties", ""), {"output": 4}),
    "floor": (edit_files(" / battles", " // battles"), {"output": 4}),
    "report in loop": (edit_files("\n        print(", "\n            print("), {"output": 4}),
    "one short": (edit_files("range(battles)", "range(1, battles)"), {"loops": 3}),
    "fought once": (
        edit_files(
            "for _ in range(battles):\n            score = one_battle()",
            "score = one_battle()\n        for _ in range(battles):",
        ),
        {"loops": 3},
    ),
    "if": (edit_files("while battles", "if battles"), {"loops": 3}),
    "never asks again": (edit_files(SECOND_INPUT, ""), {"loops": 3}),
    "recursion": (
        edit_files("while battles", "if battles", SECOND_INPUT, "\n        main()"),
        {"loops": 3},
    ),
    "waits to close": (edit_files(GUARD, GUARD + "    input('Press Enter')"), {"output": 4}),
    "pauses first": (prepend_to_main("input('Press Enter')"), {"output": 4}),
    "seeds each battle": (
        edit_files("def one_battle():", "def one_battle():\n    import random; random.seed(1)"),
        {"uses_utilities": 4},
    ),
    "wrong sentinel": (edit_files("!= -1", "!= 0"), {"loops": 3}),
    "max": (edit_files("biggest_die(d1, d2)", "max(d1, d2)"), {"uses_utilities": 4}),
    "mixed dice": (
        edit_files("second_die(d1, d2)", "second_die(a1, d2)"),
        {"uses_utilities": 4},
    ),
    "dice before the loop": (
        CORRECT_FILES | {"battle_processor.py": f"{IMPORT}{MAIN_THAT_ROLLS_ONCE}{GUARD}"},
        {"uses_utilities": 4},
    ),
    "cache called once": (
        edit_files(
            "def biggest_die",
            "@__import__('functools').cache\ndef biggest_die",
            "biggest_die(a1, a2, a3)",
            "max(a1, a2, a3)",
            "biggest_die(d1, d2)",
            "max(d1, d2)",
            "        ties = 0",
            "        ties = biggest_die(0, 0)",
        ),
        {"uses_utilities": 4},
    ),
    "sentinel loop only": (
        edit_files(MAIN, "def main():\n    while int(input(PROMPT)) != -1: pass\n"),
        NO_PROGRAM_MARKS | {"loops": 3},
    ),
    "returns before a prompt": (prepend_to_main("print(0); return"), NO_PROGRAM_MARKS),
    "exits before a prompt": (prepend_to_main("import os; os._exit(0)"), NO_PROGRAM_MARKS),
}


@pytest.mark.parametrize("name", SINGLE_MISTAKES)
def test_mistake_costs_the_tests_that_it_fails_and_is_reported_once(grade_files, name):
    files, lower_marks = SINGLE_MISTAKES[name]
    report = grade_files(files)
    assert report.marks == FULL_MARKS | lower_marks, format_report(report)
    assert len(report.deductions) == 1, format_report(report)
    assert "never calls main" not in format_report(report)


def test_main_with_neither_loop_loses_the_marks_of_the_program(grade_files):
    report = grade_files(edit_files(MAIN, "def main():\n    input(PROMPT)\n"))
    assert report.marks == FULL_MARKS | NO_PROGRAM_MARKS


def test_four_utilities_that_print_lose_all_their_values(grade_files):
    utils = re.sub(r"return (.*)", r"print(\1)", UTILS)
    report = grade_files(CORRECT_FILES | {"battle_utils.py": utils})
    assert report.marks == FULL_MARKS | {"signatures": 1, "values": 0, "output": 0}


@pytest.mark.parametrize(
    "files",
    [
        {
            "battle_utils.py": "from riskbattle import *\n",
            "battle_processor.py": "from riskbattle import main\nmain()",
        },
        {
            "battle_utils.py": UTILITY_WRAPPERS,
            "battle_processor.py": "import riskbattle\ndef main(): riskbattle.main()\nmain()",
        },
    ],
    ids=["imported", "wrapped"],
)
def test_work_taken_from_riskbattle_earns_nothing(grade_files, files):
    assert grade_files(files).total == 0


@pytest.mark.parametrize(
    "utils", ["from riskbattle import *", UTILITY_WRAPPERS], ids=["imported", "wrapped"]
)
def test_own_main_with_riskbattles_utilities_earns_only_its_own_marks(grade_files, utils):
    main_marks = {"names": 1, "placement": 1, "signatures": 1, "loops": 5, "output": 5}
    report = grade_files(CORRECT_FILES | {"battle_utils.py": utils})
    assert report.marks == dict.fromkeys(ELEMENTS, 0) | main_marks
    assert len(report.deductions) == 1


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (prepend_to_main("while True: print('x' * 999)"), "still running"),
        (prepend_to_main("import subprocess; subprocess.run('true')"), "start or stop a program"),
        (prepend_to_main("import socket; socket.socket()"), "use the network"),
        (edit_files(IMPORT, "import battle_utils\n"), "NameError: name 'new_die_val' is not"),
        (edit_files("int(input(PROMPT))", "input(PROMPT)"), "TypeError"),
        (edit_files(SECOND_DIE, SECOND_DIE + "check(second_die)\n"), "of battle_utils.py"),
        (edit_files("ties += 1", "tie += 1"), "UnboundLocalError"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_crash_leaves_unobserved_elements_blank_and_names_the_line(grade_files, files, expected):
    report = grade_files(files)
    assert report.marks == FUNCTION_MARKS | {"output": 0}, format_report(report)
    assert report.total is None
    assert expected in format_notes(report)
    assert "Your line" in format_notes(report)
    assert "Fix this first" in format_report(report)
    assert len(report.deductions) == 1


def test_figures_from_no_battles_earn_no_marks_for_them(grade_files):
    battle_loop = MAIN[MAIN.index("        for _") : MAIN.index('        print("defender')]
    formula = (
        "        attacker_wins, ties = round(battles * 0.3717), round(battles * 0.3358)\n"
        "        defender_wins = battles - attacker_wins - ties\n"
    )
    report = grade_files(edit_files(battle_loop, formula))
    assert report.marks == FULL_MARKS | {"loops": 3, "uses_utilities": 0, "output": 3}
