"""The checks of fight_battles and estimate_ties."""

import pytest

from tests.classroom.checks.programs import assert_fails, check_code, edit_code
from tests.student_code import SOLUTIONS

NAMES = ["fight_battles", "estimate_ties"]
RECURSIVE = """\
def fight_battles(battles):
    if battles == 0:
        return 0, 0, 0
    won, lost, tied = fight_battles(battles - 1)
    score = one_battle()
    return won + (score == 1), lost + (score == -1), tied + (score == 0)
"""


def insert_first_line(name, statement):
    header, body = SOLUTIONS[name].split("\n", 1)
    return f"{header}\n    {statement}\n{body}"


@pytest.mark.parametrize(
    ("name", "old", "new", "phrase"),
    [
        ("fight_battles", "range(battles)", "range(1, battles)", "it fought 0"),
        ("fight_battles", "elif score ==", "elif one_battle() ==", "it fought"),
        ("fight_battles", "attacker_wins, defender_wins", "defender_wins, attacker_wins", "swap"),
        ("estimate_ties", "if one", "random.seed(1)\n        if one", "different roll"),
        ("estimate_ties", "ties / battles", "round(ties / battles, 2)", "two decimal places"),
        ("estimate_ties", "ties / battles", "100 * ties / battles", "a percentage"),
        ("estimate_ties", "one_battle()", "random.choice([1, 0, -1])", "one_battle()"),
    ],
)
def test_feedback_names_the_mistake(name, old, new, phrase):
    feedback = check_code(edit_code(SOLUTIONS[name], old, new))
    assert not feedback.passed
    assert phrase in str(feedback)


@pytest.mark.parametrize("name", NAMES)
def test_unused_dice_do_no_harm(name):
    assert check_code(insert_first_line(name, "[new_die_val() for _ in range(5)]")).passed


@pytest.mark.parametrize("name", NAMES)
def test_seed_in_each_call_fails_with_the_line(name):
    feedback = check_code(insert_first_line(name, "random.seed(1)"))
    assert_fails(feedback, "Wrong dice", ["random.seed(1) on line 2 runs again and again"])


def test_seed_for_simulate_fails():
    feedback = check_code("def estimate_ties(n):\n    return rb.simulate(n, seed=1).ties / n")
    assert_fails(feedback, "Wrong dice", ["must not set a seed"])


def test_correct_recursion_passes():
    assert check_code(RECURSIVE).passed


def test_recursion_without_a_base_case_fails():
    feedback = check_code(edit_code(RECURSIVE, "battles == 0", "battles is None"))
    assert_fails(feedback, "Raised an error", ["RecursionError"])


@pytest.mark.parametrize("name", NAMES)
def test_keeping_the_best_three_of_four_dice_fails_the_odds(name):
    one_battle = """\
def one_battle():
    a = sorted(new_die_val() for _ in range(4))[1:]
    d = new_die_val(), new_die_val()
    return battle_score(biggest_die(*a), second_die(*a), biggest_die(*d), second_die(*d))
"""
    assert_fails(check_code(one_battle + SOLUTIONS[name]), "Wrong odds", ["5,003 battles"])
