"""`check` and `expose`: which functions they accept, and what they leave unchanged."""

import random

import pytest

import riskbattle
from riskbattle import check, expose
from tests.classroom.checks.programs import check_code
from tests.student_code import SOLUTIONS, UTILITY_NAMES, define_function

SUSPECT = "def suspect_battle_score(a, b, c, d):\n    return (a > c) - (a < c)"


@pytest.mark.parametrize("name", [*UTILITY_NAMES, "main"])
def test_reference_implementation_passes(name):
    assert check(getattr(riskbattle, name)).passed


@pytest.mark.parametrize("name", SOLUTIONS)
def test_solution_passes(name):
    assert check_code(SOLUTIONS[name]).passed


def test_lambda_is_identified_by_its_variable():
    namespace = {}
    exec("biggest_die = lambda *dice: max(dice)", namespace)
    assert check(namespace["biggest_die"]).passed


@pytest.mark.parametrize(
    ("header", "owner"),
    [
        ("@staticmethod\n    def biggestDie(", "BattleUtils"),
        ("@classmethod\n    def biggestDie(cls, ", "BattleUtils"),
        ("def biggestDie(self, ", "BattleUtils()"),
        ("def biggestDie(self, ", "BattleUtils"),
    ],
)
def test_method_is_accepted(header, owner):
    namespace = {}
    exec(f"class BattleUtils:\n    {header}*dice): return max(dice)", namespace)
    assert check(eval(f"{owner}.biggestDie", namespace)).passed


def test_method_is_bound_to_an_instance_that_is_false():
    namespace = {}
    source = """\
class BattleUtils(list):
    def biggestDie(self, *dice):
        return max([*self, *dice])
"""
    exec(source, namespace)
    assert check(namespace["BattleUtils"].biggestDie).passed


def test_check_is_repeatable_and_restores_globals():
    function = define_function("""\
best = 0
def biggest_die(a, b, c=0):
    global best
    best = max(best, a, b, c)
    return best
""")
    random_state = random.getstate()
    assert str(check(function)) == str(check(function))
    assert function.__globals__["best"] == 0
    assert random.getstate() == random_state


def test_check_rejects_the_result_of_a_call():
    with pytest.raises(TypeError, match=r"no \(\) after its name"):
        check(riskbattle.new_die_val())


def test_check_rejects_an_unknown_name():
    with pytest.raises(ValueError, match="biggest_die.*not 'bigest_die'"):
        check_code("def bigest_die(a, b):\n    return a")


def test_expose_passes_on_a_failing_input():
    feedback = expose(define_function(SUSPECT), 1, 1, 1, 1)
    assert feedback.passed
    assert "should return -1, but it returned 0" in str(feedback)


def test_expose_fails_on_an_input_that_hides_the_bug():
    assert expose(define_function(SUSPECT), 5, 4, 4, 2).verdict == "Not exposed yet"


@pytest.mark.parametrize(
    "dice", [(1, 6, 1, 1), (7, 1, 1, 1), (5.0, 1, 1, 1), (True, 1, 1, 1), (1, 1), ()], ids=str
)
def test_expose_rejects_dice_that_no_battle_gives(dice):
    feedback = expose(define_function(SUSPECT), *dice)
    assert feedback.verdict == "Not a real input"
    assert ("second-highest" in str(feedback)) == (dice == (1, 6, 1, 1))


def test_expose_tells_pairs_won_to_take_lists():
    suspect = define_function("def suspect_pairs_won(attacker, defender):\n    return 0")
    assert "two lists" in str(expose(suspect, 6, 1))
    assert expose(suspect, [6], [1]).passed


def test_expose_explains_a_call_in_place_of_the_function():
    with pytest.raises(TypeError, match="what a call returned.*then the dice"):
        expose(max(2, 2, 1))
