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
UTILS, PROCESSOR = Path("mine/battle_utils.py"), Path("mine/battle_processor.py")
ZIP = Path("mine/homework.zip")
HAND_IN = "Hand in mine/homework.zip, which holds both files."


def save_main(code=MAIN):
    return repr(save_homework(define_function(code))).splitlines()


def assert_zip_holds_the_files():
    with zipfile.ZipFile(ZIP) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert members == {path.name: path.read_bytes() for path in (UTILS, PROCESSOR)}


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
    run_cli(["check", str(ZIP)])
    assert "Total: 35 of 35" in capsys.readouterr().out
    assert "battle_utils" not in sys.modules


def test_saving_again_replaces_unedited_files_and_the_zip():
    saved = "Saved new_die_val, biggest_die, second_die, battle_score in mine/battle_utils.py."
    assert repr(save_homework(*define_utilities())) == saved and not ZIP.exists()
    assert save_main() == ["Saved main in mine/battle_processor.py.", HAND_IN]
    PROCESSOR.write_bytes(b"\xef\xbb\xbf" + PROCESSOR.read_bytes().replace(b"\n", b"\r\n"))
    assert save_main(REVISED_MAIN)[1] == HAND_IN and "Revised" in PROCESSOR.read_text()
    assert_zip_holds_the_files()
    assert sorted(ZIP.parent.iterdir()) == [PROCESSOR, UTILS, ZIP]


def test_edited_file_is_kept_and_zipped_but_never_run():
    save_homework(*define_utilities(), define_function(MAIN))
    edited = "raise SystemExit\n" + UTILS.read_text()
    UTILS.write_text(edited)
    lines = str(save_homework(*define_utilities(), define_function(REVISED_MAIN))).splitlines()
    assert lines[0].startswith("Not saved: mine/battle_utils.py") and lines[1].startswith("Saved")
    assert "not checked" in lines[2] and UTILS.read_text() == edited
    assert_zip_holds_the_files()
    UTILS.unlink()
    assert "lesson 1" in save_main()[1] and not ZIP.exists()


def test_edited_zip_is_kept_and_nothing_is_reported_as_saved():
    save_homework(*define_utilities(), define_function(MAIN))
    with zipfile.ZipFile(ZIP, "a") as archive:
        archive.writestr("notes.txt", "mine")
    for data in ZIP.read_bytes(), b"not a zip":
        ZIP.write_bytes(data)
        [line] = save_main(REVISED_MAIN)
        assert line.startswith("Not saved: mine/homework.zip") and ZIP.read_bytes() == data
        assert "Revised" not in PROCESSOR.read_text()


def test_java_spelling_is_saved_once_under_both_names():
    code = UTILITIES.replace("def biggest_die", "def biggestDie") + "biggest_die = biggestDie\n"
    code = code.replace("    wins_first_pair =", "    biggestDie(1, 2)\n    wins_first_pair =")
    assert str(save_homework(*define_utilities(code))).startswith("Saved")
    assert UTILS.read_text().count("def biggestDie") == 1
    assert runpy.run_path(UTILS)["biggest_die"](2, 5) == 5


def test_only_an_unedited_starter_is_replaced(tmp_path):
    run_cli(["homework", "mine"])
    (tmp_path / "mine/battle_processor.py").write_text("my work")
    saved, kept, _ = str(save_homework(*define_utilities(), define_function(MAIN))).splitlines()
    assert saved.startswith("Saved") and kept.startswith("Not saved") and "delete" in kept
    assert (tmp_path / "mine/battle_processor.py").read_text() == "my work"
    assert str(save_homework(*define_utilities())).startswith(saved)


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
    assert message.startswith("Not saved yet") and phrase in message and not UTILS.exists()


def test_failing_check_is_quoted_and_changes_no_file():
    save_homework(*define_utilities(), define_function(MAIN))
    original = {path: path.read_bytes() for path in ZIP.parent.iterdir()}
    wrong = define_function(MAIN.replace("2 * wins", "wins"))
    message = str(save_homework(wrong))
    assert "run it again" in message and message.endswith(str(riskbattle.check(wrong)))
    assert {path: path.read_bytes() for path in ZIP.parent.iterdir()} == original


def test_the_packages_own_functions_and_a_partial_set_are_rejected(tmp_path):
    assert "earns no marks" in str(save_homework(*(getattr(riskbattle, n) for n in UTILITY_NAMES)))
    with pytest.raises(ValueError, match="all of new_die_val"):
        save_homework(*define_utilities()[:3])
