"""A correct program gets full marks, however it is organized."""

import pytest

from riskbattle.classroom.grading.outputs.feedback import format_report
from tests.classroom.grading.programs import FULL_MARKS, SECOND_DIE, prepend_to_main
from tests.submissions import (
    CORRECT_FILES,
    GUARD,
    IMPORT,
    PROCESSOR,
    UTILS,
    create_java_style,
    edit_files,
    qualify_calls,
)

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
    "zipped on macOS": {
        "Zoë's work/battle_utils.py": UTILS,
        "Zoë's work/battle_processor.py": PROCESSOR,
        "__MACOSX/Zoë's work/._battle_utils.py": "\0\5",
    },
    "zipped on Windows": {
        f"hw\\{name}": "\ufeff" + text.replace("\n", "\r\n") for name, text in CORRECT_FILES.items()
    },
    "comment in cp1252": CORRECT_FILES | {"battle_utils.py": f"# Zoë\n{UTILS}".encode("cp1252")},
    "coding line": CORRECT_FILES
    | {"battle_utils.py": f"# coding: latin-1\né = 1\n{UTILS}".encode("latin-1")},
    "pauses": prepend_to_main("from time import sleep; sleep(999)"),
    "clears the screen": prepend_to_main("import os; os.system('cls')"),
    "subprocess cls": prepend_to_main("import subprocess; subprocess.run('cls', shell=True)"),
    "prints marks": prepend_to_main("""import os; os.write(1, b'{"marks": {}}\\n')"""),
    "stdout buffer": prepend_to_main("import sys; sys.stdout.buffer.write(b'Hello\\n')"),
    "lesson's checks": edit_files(
        SECOND_DIE, SECOND_DIE + "from riskbattle import check\ncheck(second_die)\n"
    ),
    "lesson's imports": edit_files(
        IMPORT, IMPORT + "from riskbattle import check, expose, widgets\n"
    ),
    "cached": edit_files("def b", "@__import__('functools').cache\ndef b"),
    "numpy dice": edit_files(
        "import random", "import numpy", "random.randint(1, 6)", "numpy.random.randint(1, 7)"
    ),
    "names that Windows rejects": CORRECT_FILES | {"10:30?.txt": "", "aux.txt": "", "x" * 300: ""},
    "stray script": CORRECT_FILES | {"scratch.py": "while True print("},
    "own tests": CORRECT_FILES
    | {"test_it.py": "import battle_utils\nassert battle_utils.second_die(1, 2)"},
}


@pytest.mark.parametrize("style", CORRECT_STYLES)
def test_correct_program_gets_full_marks(grade_files, style):
    report = grade_files(CORRECT_STYLES[style])
    assert report.marks == FULL_MARKS, format_report(report)
    assert not report.deductions
