"""Homework as students hand it in. The benchmark uses it too."""

import io
import re
import textwrap
import zipfile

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


def edit_files(*edits, files=CORRECT_FILES):
    """The files, with each old text replaced by the new one after it."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files


def qualify_calls(prefix, import_line):
    code = re.sub(
        rf"({'|'.join(UTILITY_NAMES)})\(", rf"{prefix}\1(", PROCESSOR.replace(IMPORT, import_line)
    )
    return CORRECT_FILES | {"battle_processor.py": code}


def create_java_style(decorator="@staticmethod\n", first="", owner="BattleUtils."):
    methods = re.sub(
        r"def (\w+)\(", rf"{decorator}def \1({first}", UTILS.removeprefix("import random")
    )
    code = qualify_calls(owner, "from BattleUtils import BattleUtils\n")["battle_processor.py"]
    start, main = code.removesuffix(GUARD).split("def main():")
    main = textwrap.indent(f"@staticmethod\ndef main(args):{main}", "    ")
    files = {
        "BattleUtils.py": "import random\nclass BattleUtils:" + textwrap.indent(methods, "    "),
        "BattleProcessor.py": f"{start}class BattleProcessor:\n{main}BattleProcessor.main([])\n",
    }
    java = "newDieVal", "biggestDie", "secondDie", "battleScore"
    return edit_files(
        *(name for pair in zip(UTILITY_NAMES, java, strict=True) for name in pair), files=files
    )


def create_zip(files):
    return write_zip(io.BytesIO(), files).getvalue()


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path
