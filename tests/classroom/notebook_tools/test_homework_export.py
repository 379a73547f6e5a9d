import runpy
import sys
import zipfile
from pathlib import Path

import pytest

import riskbattle
from riskbattle import save_homework
from riskbattle.cli import run_cli
from tests.student_code import SOLUTIONS, UTILITY_NAMES, define_function

UTILITIES = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
FIGHT_BATTLES = """
def fight_battles(battles):
    scores = []
    for _ in range(battles):
        scores.append(one_battle())
    return scores.count(1), scores.count(-1), scores.count(0)
"""
MAIN = f"""{FIGHT_BATTLES}
def main():
    while (battles := int(input(PROMPT))) != -1:
        wins, losses, ties = fight_battles(battles)
        print("defender loses", 2 * wins + ties, "armies")
        print("attacker loses", 2 * losses + ties, "armies")
        print("the attacker wins", 100 * wins / battles, "percent of the battles")
        print("the defender wins", 100 * losses / battles, "percent of the battles")
        print("they tie", 100 * ties / battles, "percent of the battles")
"""
REVISED_MAIN = MAIN.replace("wins, losses, ties =", "# Revised.\n        wins, losses, ties =")
UTILS_PATH = Path("mine/battle_utils.py")
PROCESSOR_PATH = Path("mine/battle_processor.py")
ZIP_PATH = Path("mine/homework.zip")
HAND_IN_LINE = "Hand in mine/homework.zip, which holds both files."


def save_main(code=MAIN):
    return repr(save_homework(define_function(code))).splitlines()


def assert_zip_holds_the_files():
    with zipfile.ZipFile(ZIP_PATH) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert members == {path.name: path.read_bytes() for path in (UTILS_PATH, PROCESSOR_PATH)}


def define_utilities(code=UTILITIES):
    namespace = define_function(f"{code}\ndef last(): pass").__globals__
    return [namespace[name] for name in UTILITY_NAMES]


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("utilities", "main"),
    [
        (UTILITIES, MAIN),
        (
            "from random import choice\nFACES = range(1, 7)\n"
            + UTILITIES.replace("random.randint(1, 6)", "choice(FACES)"),
            MAIN,
        ),
        (
            "from random import random as draw\nimport functools as tools\n"
            + UTILITIES.replace("random.randint(1, 6)", "int(draw() * 6) + 1").replace(
                "def b", "@tools.cache\ndef b"
            ),
            "from time import sleep\nDELAY = 0.5\n"
            + MAIN.replace("    while", "    sleep(DELAY)\n    while"),
        ),
    ],
    ids=["solutions", "helpers", "aliases"],
)
def test_checked_functions_become_files_with_full_marks(capsys, utilities, main):
    assert "lesson 1" in str(save_homework(define_function(main)))
    assert str(save_homework(*define_utilities(utilities))).startswith("Saved")
    assert_zip_holds_the_files()
    run_cli(["check", str(ZIP_PATH)])
    assert "Total: 35 of 35" in capsys.readouterr().out
    assert "battle_utils" not in sys.modules


def test_saving_again_replaces_unedited_files_and_the_zip():
    expected = "Saved new_die_val, biggest_die, second_die, battle_score in mine/battle_utils.py."
    assert repr(save_homework(*define_utilities())) == expected
    assert not ZIP_PATH.exists()
    assert save_main() == ["Saved main in mine/battle_processor.py.", HAND_IN_LINE]
    PROCESSOR_PATH.write_bytes(
        b"\xef\xbb\xbf" + PROCESSOR_PATH.read_bytes().replace(b"\n", b"\r\n")
    )
    assert save_main(REVISED_MAIN)[1] == HAND_IN_LINE
    assert "Revised" in PROCESSOR_PATH.read_text()
    assert_zip_holds_the_files()
    assert sorted(ZIP_PATH.parent.iterdir()) == [PROCESSOR_PATH, UTILS_PATH, ZIP_PATH]


def test_edited_file_is_kept_and_zipped_but_never_run():
    save_homework(*define_utilities(), define_function(MAIN))
    edited = "raise SystemExit\n" + UTILS_PATH.read_text()
    UTILS_PATH.write_text(edited)
    lines = str(save_homework(*define_utilities(), define_function(REVISED_MAIN))).splitlines()
    assert lines[0].startswith("Not saved: mine/battle_utils.py")
    assert lines[1].startswith("Saved")
    assert "not checked" in lines[2]
    assert UTILS_PATH.read_text() == edited
    assert_zip_holds_the_files()
    UTILS_PATH.unlink()
    assert "lesson 1" in save_main()[1]
    assert not ZIP_PATH.exists()


def test_edited_zip_is_kept_and_nothing_is_reported_as_saved():
    save_homework(*define_utilities(), define_function(MAIN))
    with zipfile.ZipFile(ZIP_PATH, "a") as archive:
        archive.writestr("notes.txt", "mine")
    for content in [ZIP_PATH.read_bytes(), b"not a zip"]:
        ZIP_PATH.write_bytes(content)
        [line] = save_main(REVISED_MAIN)
        assert line.startswith("Not saved: mine/homework.zip")
        assert ZIP_PATH.read_bytes() == content
        assert "Revised" not in PROCESSOR_PATH.read_text()


def test_java_spelling_is_saved_once_under_both_names():
    code = UTILITIES.replace("def biggest_die", "def biggestDie") + "biggest_die = biggestDie\n"
    code = code.replace("    wins_first_pair =", "    biggestDie(1, 2)\n    wins_first_pair =")
    assert str(save_homework(*define_utilities(code))).startswith("Saved")
    assert UTILS_PATH.read_text().count("def biggestDie") == 1
    assert runpy.run_path(UTILS_PATH)["biggest_die"](2, 5) == 5


def test_only_an_unedited_starter_is_replaced(tmp_path):
    run_cli(["homework", "mine"])
    (tmp_path / "mine/battle_processor.py").write_text("my work")
    message = str(save_homework(*define_utilities(), define_function(MAIN)))
    saved_line, kept_line, _ = message.splitlines()
    assert saved_line.startswith("Saved")
    assert kept_line.startswith("Not saved")
    assert "delete" in kept_line
    assert (tmp_path / "mine/battle_processor.py").read_text() == "my work"
    assert str(save_homework(*define_utilities())).startswith(saved_line)


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("return biggest", "return a", "first make check pass for biggest_die"),
        ("return biggest", "return rb.biggest_die(a, b, c)", "rb from riskbattle"),
        ("return biggest", "import riskbattle\n    return biggest", "earns no marks"),
        ("return biggest", "import tests.student_code\n    return biggest", "cannot be written"),
    ],
)
def test_nothing_is_written_for_code_that_would_lose_marks(tmp_path, old, new, phrase):
    assert phrase in str(save_homework(*define_utilities(UTILITIES.replace(old, new))))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("definition", "phrase"),
    [
        (
            "SIDES = 6\ndef new_die_val(sides=SIDES): return random.randint(1, sides)\nSIDES = 20",
            "new_die_val would not work in a file",
        ),
        (
            "def create_die(sides):\n    def new_die_val(): return random.randint(1, sides)\n"
            "    return new_die_val\nnew_die_val = create_die(6)",
            "NameError",
        ),
        (
            "SIDES = 6\ndef new_die_val(sides=SIDES): return random.randint(1, sides)\ndel SIDES",
            "battle_utils.py would stop with NameError",
        ),
        ("die = random.Random()\ndef new_die_val(): return die.randint(1, 6)", "uses die,"),
        (
            "newDieVal = lambda: random.randint(1, 6)\nnew_die_val = newDieVal",
            "write new_die_val with def",
        ),
    ],
    ids=["changed default", "closure", "deleted default", "object", "lambda"],
)
def test_function_that_passes_only_in_the_notebook_is_not_saved(definition, phrase):
    message = str(save_homework(*define_utilities(UTILITIES + definition)))
    assert message.startswith("Not saved yet")
    assert phrase in message
    assert not UTILS_PATH.exists()


def test_failing_check_is_quoted_and_changes_no_file():
    save_homework(*define_utilities(), define_function(MAIN))
    original = {path: path.read_bytes() for path in ZIP_PATH.parent.iterdir()}
    wrong_main = define_function(MAIN.replace("2 * wins", "wins"))
    message = str(save_homework(wrong_main))
    assert "run it again" in message
    assert message.endswith(str(riskbattle.check(wrong_main)))
    assert {path: path.read_bytes() for path in ZIP_PATH.parent.iterdir()} == original


def test_the_packages_own_functions_and_a_partial_set_are_rejected():
    package_functions = [getattr(riskbattle, name) for name in UTILITY_NAMES]
    assert "earns no marks" in str(save_homework(*package_functions))
    with pytest.raises(ValueError, match="all of new_die_val"):
        save_homework(*define_utilities()[:3])


IMPROVED_SECOND_DIE = "def second_die(a, b, c=0):\n    return sorted([a, b, c])[1]\n"


@pytest.mark.parametrize(
    "definition",
    [
        IMPROVED_SECOND_DIE,
        IMPROVED_SECOND_DIE.replace("second_die", "secondDie"),
        "# The middle one of three dice.\n" + SOLUTIONS["second_die"],
    ],
    ids=["new code", "Java spelling", "new comment"],
)
def test_student_is_told_that_a_changed_utility_is_not_in_the_zip(definition):
    save_homework(*define_utilities())
    saved_utilities = UTILS_PATH.read_bytes()
    _, unsaved_line, zip_line = save_main(definition + MAIN)
    assert unsaved_line.startswith("Not saved: the second_die in this notebook is different")
    assert zip_line.endswith("without that change.")
    assert UTILS_PATH.read_bytes() == saved_utilities

    save_homework(
        *define_utilities(UTILITIES + "\n" + definition.replace("secondDie", "second_die"))
    )
    assert_zip_holds_the_files()
    assert save_main(definition.replace("secondDie", "second_die") + MAIN)[1] == HAND_IN_LINE


def test_student_is_told_that_a_changed_main_is_not_in_the_zip():
    save_homework(*define_utilities(), define_function(MAIN))
    assert str(save_homework(*define_utilities(UTILITIES + MAIN))).endswith(HAND_IN_LINE)
    message = str(save_homework(*define_utilities(UTILITIES + REVISED_MAIN)))
    assert "run save_homework(main)" in message
    assert "Hand in" not in message


@pytest.mark.parametrize(
    "prefix",
    [
        "# Return the highest die.\n",
        "# Two lines,\n# then a blank line.\n\n",
        "# Above a decorator.\n@functools.cache\n",
    ],
)
def test_comment_above_a_function_is_saved_once(prefix):
    code = UTILITIES.replace("def biggest_die", f"{prefix}def biggest_die")
    code = code.replace("randint(1, 6)\n", "randint(1, 6)\n    # The end of new_die_val.\n")
    save_homework(*define_utilities(f"import functools\n{code}"))
    saved_source = UTILS_PATH.read_text()
    assert f"\n\n\n{prefix}def biggest_die" in saved_source
    assert saved_source.count("# The end of new_die_val.") == 1
