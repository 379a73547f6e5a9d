import os
import re
import sys
import textwrap

import pytest

from riskbattle.classroom.grading import execution
from riskbattle.classroom.grading.execution import grade_submission
from riskbattle.classroom.grading.grade_report import ELEMENTS
from riskbattle.classroom.grading.submission import list_path
from riskbattle.classroom.notebook_tools.starters import read_starters
from tests import student_code
from tests.student_code import SOLUTIONS
from tests.submissions import (
    CORRECT_FILES,
    GUARD,
    IMPORT,
    PROCESSOR,
    UTILS,
    create_java_style,
    edit_files,
    qualify_calls,
    write_zip,
)

MAIN, SECOND = SOLUTIONS["main"], SOLUTIONS["second_die"]
ASK_AGAIN = "\n        battles = int(input(PROMPT))"
FULL = dict.fromkeys(ELEMENTS, 5)
ZERO = dict.fromkeys(ELEMENTS, 0)
NO_MAIN = {"loops": 0, "uses_utilities": 0, "output": 0}
FUNCTION_MARKS = {element: 5 for element in ELEMENTS if element not in NO_MAIN}
CRASHING_UTILITY = {"signatures": 4, "values": 3, "output": 0}
ROLLED_ONCE = re.sub(
    r"(        for i .*\n)    (.*\n)    (.*\n)", r"\2\3\1", student_code.MAIN, count=1
)


def replace_second_die(body, header="a, b, c=None"):
    return edit_files(SECOND, f"def second_die({header}):\n    {body}\n")


def prepend_to_main(line):
    return edit_files("def main():\n", f"def main():\n    {line}\n")


@pytest.fixture
def grade_files(tmp_path):
    return lambda files: grade_submission(list_path(write_zip(tmp_path / "work.zip", files)))[0]


CORRECT_STYLES = {
    "clean": CORRECT_FILES,
    "static methods": create_java_style(),
    "class methods": create_java_style("@classmethod\n", "cls, "),
    "instance methods": create_java_style("", "self, ", "BattleUtils()."),
    "star import": edit_files(IMPORT, "from battle_utils import *\n"),
    "module import": qualify_calls("utils.", "import battle_utils as utils\n"),
    "relative import": qualify_calls("battle_utils.", "from . import battle_utils\n"),
    "bare call": edit_files(GUARD, "main()\n"),
    "no call": edit_files(GUARD, ""),
    "sys.exit": edit_files(GUARD, "import sys\nsys.exit(main())\n"),
    "folder": {f"Zoë's work/{name}": text for name, text in CORRECT_FILES.items()}
    | {"__MACOSX/Zoë's work/._battle_utils.py": "\0\5"},
    "windows": {
        f"hw\\{n}": "\ufeff" + text.replace("\n", "\r\n") for n, text in CORRECT_FILES.items()
    },
    "old windows": CORRECT_FILES | {"battle_utils.py": f"# Zoë\n{UTILS}".encode("cp1252")},
    "capitals": {name.replace(".py", ".PY"): text for name, text in CORRECT_FILES.items()},
    "downloaded twice": {
        name.replace(".py", " (1).py"): text for name, text in CORRECT_FILES.items()
    },
    "pauses": prepend_to_main("from time import sleep; sleep(999)"),
    "clears the screen": prepend_to_main("import os; os.system('cls')"),
    "prints marks": prepend_to_main("""import os; os.write(1, b'{"marks": {}}\\n')"""),
    "lesson's checks": edit_files(
        SECOND, SECOND + "from riskbattle import check\ncheck(second_die)\n"
    ),
    "lesson's imports": edit_files(
        IMPORT, IMPORT + "from riskbattle import check, expose, widgets\n"
    ),
    "stdout buffer": prepend_to_main("import sys; sys.stdout.buffer.write(b'Hello\\n')"),
    "subprocess cls": prepend_to_main("import subprocess; subprocess.run('cls', shell=True)"),
    "cached": edit_files("def b", "@__import__('functools').cache\ndef b"),
    "numpy dice": edit_files(
        "import random", "import numpy", "random.randint(1, 6)", "numpy.random.randint(1, 7)"
    ),
    "coding line": CORRECT_FILES
    | {"battle_utils.py": f"# coding: latin-1\né = 1\n{UTILS}".encode("latin-1")},
    "canvas numbering": {
        name.replace(".py", "-1.py"): text for name, text in CORRECT_FILES.items()
    },
    "notepad ending": {f"{name}.txt": text for name, text in CORRECT_FILES.items()},
    "beside starters": read_starters()
    | {n.replace(".py", " (1).py"): t for n, t in CORRECT_FILES.items()},
    "backup in a subfolder": CORRECT_FILES | {"old/battle_utils.py": "oops"},
    "names that Windows rejects": CORRECT_FILES | {"10:30?.txt": "", "aux.txt": "", "x" * 300: ""},
    "stray script": CORRECT_FILES | {"scratch.py": "while True print("},
    "own tests": CORRECT_FILES
    | {"test_it.py": "import battle_utils\nassert battle_utils.second_die(1, 2)"},
}


@pytest.mark.parametrize("style", CORRECT_STYLES)
def test_correct_program_gets_full_marks_in_any_style(grade_files, style):
    report = grade_files(CORRECT_STYLES[style])
    assert report.marks == FULL, str(report)


SINGLE_FAULTS = {
    "wrong value": (replace_second_die("return min(a, b, c or a)"), {"values": 3}),
    "raises": (replace_second_die("return oops"), CRASHING_UTILITY),
    "endless": (replace_second_die("while True: pass"), CRASHING_UTILITY),
    "prints": (replace_second_die("print(a)"), CRASHING_UTILITY),
    "out of memory": (replace_second_die("return len(bytearray(10**15))"), CRASHING_UTILITY),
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
    "renamed": (edit_files("second_die", "runner_up"), {"names": 4}),
    "main renamed": (edit_files("main()", "play()"), {"names": 4}),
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
    "never asks again": (edit_files(ASK_AGAIN, ""), {"loops": 3}),
    "recursion": (
        edit_files("while battles", "if battles", ASK_AGAIN, "\n        main()"),
        {"loops": 3},
    ),
    "waits to close": (edit_files(GUARD, GUARD + "    input('Press Enter')"), {"output": 4}),
    "pauses first": (prepend_to_main("input('Press Enter')"), {"output": 4}),
    "blank": (
        replace_second_die("..."),
        {"names": 4, "placement": 4, "signatures": 4, "values": 3, "output": 0},
    ),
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
    "no import": (edit_files("import random", ""), CRASHING_UTILITY),
    "four that print": (
        CORRECT_FILES | {"battle_utils.py": re.sub(r"return (.*)", r"print(\1)", UTILS)},
        {"signatures": 1, "values": 0, "output": 0},
    ),
    "dice before the loop": (
        {"battle_utils.py": UTILS, "battle_processor.py": f"{IMPORT}{ROLLED_ONCE}{GUARD}"},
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
    "one input": (edit_files(MAIN, "def main():\n    input(PROMPT)\n"), NO_MAIN),
    "sentinel loop only": (
        edit_files(MAIN, "def main():\n    while int(input(PROMPT)) != -1: pass\n"),
        NO_MAIN | {"loops": 3},
    ),
}


@pytest.mark.parametrize("label", SINGLE_FAULTS)
def test_fault_costs_the_tests_that_it_fails(grade_files, label):
    files, changed = SINGLE_FAULTS[label]
    report = grade_files(files)
    assert report.marks == FULL | changed, str(report)


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (edit_files(ASK_AGAIN, ""), "What in the loop should change battles?"),
        (edit_files("score = one_battle()", "score = one_battle"), "score is a function and not"),
        (
            edit_files(
                "int(input(PROMPT))",
                "input(PROMPT)",
                "!= -1:",
                "!= -1:\n        battles = int(battles)",
            ),
            "the text '-1' never equals the number -1",
        ),
        (
            edit_files("score = one_battle()", "pass", "if score", "if one_battle()"),
            "The if and the elif each call one_battle()",
        ),
        (
            edit_files("def new_die_val():", "def new_die_val():\n    random.seed(4)"),
            "random.seed(4) on line 4 runs again and again",
        ),
        (SINGLE_FAULTS["seeds each battle"][0], "random.seed(1) on line 5 runs again and again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_feedback_has_the_hint_that_a_trace_proves(grade_files, files, hint):
    assert hint in str(grade_files(files))


def test_work_imported_from_the_package_earns_nothing(grade_files):
    imports = dict.fromkeys(CORRECT_FILES, "from riskbattle import *\n")
    assert (
        grade_files(imports | {"battle_processor.py": "from riskbattle import main\nmain()"}).total
        == 0
    )
    wrappers = "import riskbattle as rb\n" + "".join(
        f"def {name}(*dice): return rb.{name}(*dice)\n"
        for name in ("new_die_val", "biggest_die", "second_die", "battle_score")
    )
    calls_reference = "import riskbattle\ndef main(): riskbattle.main()\nmain()"
    assert (
        grade_files({"battle_utils.py": wrappers, "battle_processor.py": calls_reference}).total
        == 0
    )
    own_main = ZERO | {"names": 1, "placement": 1, "signatures": 1, "loops": 5, "output": 5}
    for utils in wrappers, "from riskbattle import *":
        assert grade_files(CORRECT_FILES | {"battle_utils.py": utils}).marks == own_main


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (prepend_to_main("while True: print('x' * 999)"), "still running"),
        (prepend_to_main("import subprocess; subprocess.run('true')"), "start or stop a program"),
        (prepend_to_main("import socket; socket.socket()"), "use the network"),
        (edit_files(IMPORT, "import battle_utils\n"), "NameError: name 'new_die_val' is not"),
        (edit_files("int(input(PROMPT))", "input(PROMPT)"), "TypeError"),
        (edit_files(SECOND, SECOND + "check(second_die)\n"), "of battle_utils.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_crash_leaves_unobserved_elements_blank_and_names_the_line(grade_files, files, cause):
    report = grade_files(files)
    assert report.marks == FUNCTION_MARKS | {"output": 0} and report.total is None, str(report)
    assert cause in report.format_notes() and "Your line" in report.format_notes()
    assert "Fix this first" in str(report) and len(report.deductions) == 1


def test_crash_in_one_branch_keeps_the_marks_that_other_runs_show(grade_files):
    report = grade_files(edit_files("ties += 1", "tie += 1"))
    assert report.marks == FUNCTION_MARKS | {"loops": 3, "output": 0}, str(report)
    assert "UnboundLocalError" in report.format_notes() and "Your line" in report.format_notes()
    assert "Fix this first" in str(report) and len(report.deductions) == 1


def test_crash_as_submitted_comes_first_in_notes_and_feedback(grade_files):
    report = grade_files(edit_files("import random", "", "to exit ", "to exit: "))
    assert report.format_notes().startswith("output: the program raises NameError")
    assert "Fix this first: the program raises NameError" in str(report)
    assert "does not crash once its utilities are right" in report.deductions[0].details


def test_cause_names_a_known_mistake(grade_files):
    [deduction] = grade_files(edit_files(" + ties", "")).deductions
    assert deduction.cause.endswith("reports wrong losses: the ties are left out")


def test_syntax_error_blanks_only_what_its_file_would_show(grade_files):
    report = grade_files(edit_files("!= -1:", "!= -1"))
    assert report.marks == {"values": 5, "output": 0} and "expected ':'" in report.format_notes()
    report = grade_files(replace_second_die("if a > b\n        return b"))
    assert report.marks == dict.fromkeys(NO_MAIN, 5) | {
        "output": 0
    } and "of battle_utils.py" in str(report)


@pytest.mark.parametrize("line", ["print(0); return", "import os; os._exit(0)"])
def test_main_seen_to_end_without_a_prompt_loses_its_marks(grade_files, line):
    report = grade_files(prepend_to_main(line))
    assert report.marks == FULL | NO_MAIN and len(report.deductions) == 1 and not report.remarks


def test_worker_that_dies_keeps_the_earlier_stages(grade_files):
    report = grade_files(prepend_to_main("import os; os.abort()"))
    assert report.marks == {"values": 5} and "running the program, Python exited" in str(report)
    report = grade_files(replace_second_die("import os; os.abort()"))
    assert not report.marks and "checking second_die" in str(report)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no CPU limit")
def test_cpu_limit_stops_a_builtin_that_never_returns(grade_files, monkeypatch):
    monkeypatch.setattr(execution, "CPU_SECONDS", 2)
    report = grade_files(prepend_to_main("import itertools; sum(itertools.repeat(0))"))
    assert report.total is None and "2 seconds of processor time" in report.format_notes()


def test_forgotten_utilities_file_keeps_the_marks_for_loops_and_their_use(grade_files):
    report = grade_files({"battle_processor.py": PROCESSOR})
    assert report.marks == FULL | {
        "names": 1,
        "placement": 1,
        "signatures": 1,
        "values": 0,
        "output": 0,
    }
    assert str(report).count("is missing") == 1


def test_figures_from_no_battles_earn_no_marks_for_them(grade_files):
    loop = MAIN[MAIN.index("        for _") : MAIN.index('        print("defender')]
    formula = (
        "        attacker_wins, ties = round(battles * 0.3717), round(battles * 0.3358)\n"
        "        defender_wins = battles - attacker_wins - ties\n"
    )
    report = grade_files(edit_files(loop, formula))
    assert report.marks == FULL | {"loops": 3, "uses_utilities": 0, "output": 3}, str(report)


def test_feedback_has_no_path_of_this_machine(grade_files, tmp_path):
    text = str(grade_files(edit_files("import random", "from random import randInt")))
    assert "randInt" in text and sys.base_prefix not in text and str(tmp_path.parent) not in text


@pytest.mark.parametrize(
    "statement",
    ["open(path, 'w')", "os.remove(path)", "os.rename(path, 'x')", "shutil.rmtree(folder)"],
)
def test_a_submission_cannot_change_the_teachers_files(grade_files, tmp_path, statement):
    (tmp_path / "mine").write_text("mine")
    setup = f"import os, shutil; folder = {str(tmp_path)!r}; path = folder + '/mine'"
    assert (
        "outside its folder" in grade_files(prepend_to_main(f"{setup}; {statement}")).format_notes()
    )
    assert (tmp_path / "mine").read_text() == "mine"


def test_denied_library_operation_costs_nothing(grade_files):
    report = grade_files(
        edit_files(IMPORT, IMPORT + "from riskbattle import widgets\nwidgets.OneBattle\n")
    )
    assert (report.marks, report.remarks) == (FULL, [])


def test_submission_has_a_writable_directory_and_no_inherited_variables(grade_files, monkeypatch):
    monkeypatch.setenv("SECRET", "1")
    line = "import os; assert 'SECRET' not in os.environ; open('log.txt', 'w').close()"
    assert grade_files(prepend_to_main(line)).marks == FULL


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (CORRECT_FILES | {"../out.py": ""}, "leads outside"),
        (CORRECT_FILES | {"C:\\out.py": ""}, "leads outside"),
        (CORRECT_FILES | {"zeros": bytes(21_000_000)}, "too big"),
        (CORRECT_FILES | {"battle_utils.py": UTILS.encode("utf-16")}, "saved as UTF-16"),
        (CORRECT_FILES | {"battle_utils (1).py": UTILS + "x = 1"}, "unclear which"),
        ({"work.ipynb": "{}"}, "Notebooks are not marked"),
        ({"BattleUtils.java": ""}, "no .py file"),
        ({"a/battle_utils.py": "1", "b/battle_utils.py": "2"}, "unclear which"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_submission_names_the_cause(grade_files, files, cause):
    report = grade_files(files)
    assert report.total is None and cause in report.format_notes()
