import pytest

import riskbattle
from riskbattle import save_homework
from riskbattle.classroom.grading.execution import grade_submission
from riskbattle.classroom.grading.submission import list_path
from riskbattle.cli import run_cli
from tests.student_code import SOLUTIONS, UTILITY_NAMES, define_function

UTILITIES = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
MAIN = SOLUTIONS["main"]
LOOP = MAIN[MAIN.index("        attacker_wins = 0") : MAIN.index('        print("defender')]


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
            SOLUTIONS["fight_battles"]
            + MAIN.replace(
                LOOP, "        attacker_wins, defender_wins, ties = fight_battles(battles)\n"
            ),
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
def test_checked_functions_become_files_with_full_marks(tmp_path, utilities, main):
    assert "lesson 1" in str(save_homework(define_function(main)))
    assert str(save_homework(*define_utilities(utilities))).startswith("Saved")
    report, _ = grade_submission(list_path(tmp_path / "mine"))
    assert report.total == 35, str(report)


def test_only_an_unedited_starter_is_replaced(tmp_path):
    run_cli(["homework", "mine"])
    (tmp_path / "mine/battle_processor.py").write_text("my work")
    saved, kept = str(save_homework(*define_utilities(), define_function(MAIN))).splitlines()
    assert saved.startswith("Saved") and kept.startswith("Not saved") and "rename" in kept
    assert (tmp_path / "mine/battle_processor.py").read_text() == "my work"
    assert str(save_homework(*define_utilities())) == saved


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("return biggest", "return a", "first make check pass for biggest_die"),
        ("return biggest", "return rb.biggest_die(a, b, c)", "rb from riskbattle"),
    ],
)
def test_nothing_is_written_for_code_that_would_lose_marks(tmp_path, old, new, phrase):
    assert phrase in str(save_homework(*define_utilities(UTILITIES.replace(old, new))))
    assert not list(tmp_path.iterdir())


def test_the_packages_own_functions_and_a_partial_set_are_rejected(tmp_path):
    assert "earns no marks" in str(save_homework(*(getattr(riskbattle, n) for n in UTILITY_NAMES)))
    with pytest.raises(ValueError, match="all of new_die_val"):
        save_homework(*define_utilities()[:3])
