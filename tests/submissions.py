"""Homework as students hand it in. The benchmark uses it too."""

import io
import re
import textwrap
import zipfile
from itertools import batched

from tests.student_code import SOLUTIONS, UTILITY_NAMES

IMPORT = "from battle_utils import battle_score, biggest_die, new_die_val, second_die\n"
GUARD = 'if __name__ == "__main__":\n    main()\n'
UTILS = "import random\n\n" + "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
PROMPT = 'PROMPT = "Enter the number of battles to simulate, or -1 to exit "\n'
ONE_BATTLE = """
def one_battle():
    a1, a2, a3 = new_die_val(), new_die_val(), new_die_val()
    d1, d2 = new_die_val(), new_die_val()
    high, second = biggest_die(a1, a2, a3), second_die(a1, a2, a3)
    return battle_score(high, second, biggest_die(d1, d2), second_die(d1, d2))
"""
PROCESSOR = f"{IMPORT}{PROMPT}{ONE_BATTLE}\n{SOLUTIONS['main']}\n{GUARD}"
CORRECT_FILES = {"battle_utils.py": UTILS, "battle_processor.py": PROCESSOR}
JAVA_NAMES = {
    "new_die_val": "newDieVal",
    "biggest_die": "biggestDie",
    "second_die": "secondDie",
    "battle_score": "battleScore",
}
UTILITY_CALL = re.compile(rf"({'|'.join(UTILITY_NAMES)})\(")  # example: "second_die("


def edit_files(*edits, files=CORRECT_FILES):
    """Return `files`, edited. `edits` alternate between an old text and its replacement."""
    for old, new in batched(edits, 2, strict=True):
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files


def qualify_calls(prefix, import_line):
    """Return the correct files, with `import_line`, and `prefix` before each call of a utility."""
    processor = PROCESSOR.replace(IMPORT, import_line)
    return CORRECT_FILES | {"battle_processor.py": UTILITY_CALL.sub(rf"{prefix}\1(", processor)}


def create_java_style(decorator="@staticmethod\n", first_parameter="", receiver="BattleUtils."):
    """Return correct files that have Java's classes and names.

    Each utility is a method with `decorator` and `first_parameter`, and is called on `receiver`.
    """
    functions = UTILS.removeprefix("import random")
    methods = re.sub(r"def (\w+)\(", rf"{decorator}def \1({first_parameter}", functions)
    utils = "import random\nclass BattleUtils:" + textwrap.indent(methods, "    ")

    qualified_files = qualify_calls(receiver, "from BattleUtils import BattleUtils\n")
    start, body = qualified_files["battle_processor.py"].removesuffix(GUARD).split("def main():")
    main = textwrap.indent(f"@staticmethod\ndef main(args):{body}", "    ")
    processor = f"{start}class BattleProcessor:\n{main}BattleProcessor.main([])\n"

    files = {"BattleUtils.py": utils, "BattleProcessor.py": processor}
    for python_name, java_name in JAVA_NAMES.items():
        files = edit_files(python_name, java_name, files=files)
    return files


def create_zip(files):
    """Return the bytes of a zip that holds `files`, given by name."""
    return write_zip(io.BytesIO(), files).getvalue()


def write_zip(path, files):
    """Write a zip that holds `files`, given by name, and return `path`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path
