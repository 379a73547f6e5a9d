"""Exercises that a teacher declares, and the lessons' smaller ones."""

import numpy as np
import pytest

from riskbattle import Exercise, check
from tests.student_code import LESSON_HELPERS, SOLUTIONS, define_function

HALVES = Exercise(
    inputs=[(2,), (3,), (10,)],
    answer=lambda n: n / 2,
    mistakes={lambda n: n // 2: "// drops the fraction."},
)


@pytest.mark.parametrize(
    ("expected", "correct", "wrong"),
    [
        (3, np.int64(3), 3.0),
        (0.3, 0.1 + 0.2, 0.31),
        (2.0, 2, "2.0"),
        (True, np.True_, 1),
        ("a", "a", "A"),
        ((1, 0.3), (1, 0.1 + 0.2), (1, 0.3, 0)),
        ((1, 2), (1, 2), [1, 2]),
        (0, 0, np.zeros(2)),
    ],
)
def test_results_match_by_value_and_type(expected, correct, wrong):
    exercise = Exercise([()], lambda: expected)
    assert check(lambda: correct, exercise).passed and not check(lambda: wrong, exercise).passed


def test_a_hint_needs_the_same_results_on_every_input():
    assert "(3) returned 1, but should return 1.5" in str(check(lambda n: int(n / 2), HALVES))
    assert "drops the fraction" in str(check(lambda n: int(n / 2), HALVES))
    assert "Hint" not in str(check(lambda n: 1, HALVES))


def test_two_mistakes_that_the_inputs_cannot_tell_apart_give_no_hint():
    exercise = Exercise([(2,)], lambda n: n, {lambda n: n * n: "squared", lambda n: n + n: "twice"})
    assert "Hint" not in str(check(lambda n: 4, exercise))


def test_step_limit_scales_with_the_answer():
    def total(n):
        result = 0
        for number in range(n):
            result += number
        return result

    assert check(total, Exercise([(400_000,)], total)).passed
    assert check(total, Exercise([(400_000,), (0,)], total)).passed


def test_mutable_inputs_are_copied():
    exercise = Exercise([([3, 1],)], lambda dice: dice[-1])
    assert check(lambda dice: dice.pop(), exercise).passed and exercise.inputs == [([3, 1],)]


def test_invalid_declaration_raises():
    with pytest.raises(TypeError, match=r"a tuple, such as \(3,\)"):
        Exercise([1, 2], abs)
    with pytest.raises(ValueError, match="at least one"):
        Exercise([], abs)
    with pytest.raises(ValueError, match=r"answer\(0\) raised ZeroDivisionError"):
        check(lambda n: n, Exercise([(0,)], lambda n: 1 / n))


@pytest.mark.parametrize(
    ("name", "old", "new", "phrase"),
    [
        ("fight_battles", "range(battles)", "range(1, battles)", "it fought 0"),
        ("fight_battles", "elif score ==", "elif one_battle() ==", "it fought"),
        (
            "fight_battles",
            "attacker_wins, defender_wins",
            "defender_wins, attacker_wins",
            "swapped",
        ),
        ("add_up_counts", "int(input(PROMPT))", "input(PROMPT)", "TypeError"),
        ("add_up_counts", "total += battles", "total = battles", "last count alone"),
        (
            "estimate_ties",
            "        if one",
            "        random.seed(1)\n        if one",
            "different roll",
        ),
        ("add_up_counts", "!= -1", "!= 0", "then -1 typed, waited for somebody"),
        ("count_wins", "sides + 1", "7", "whatever sides is"),
        ("main", "they tie", "They tie", "has a capital T"),
        ("count_wins", " == 1:", ":", "takes -1 as true"),
        ("estimate_ties", "ties / battles", "round(ties / battles, 2)", "two decimal places"),
        ("count_wins", "sides + 1", "sides", "one side fewer"),
        ("estimate_ties", "ties / battles", "100 * ties / battles", "a percentage"),
        ("estimate_ties", "one_battle()", "random.choice([1, 0, -1])", "one_battle()"),
    ],
)
def test_loop_exercise_names_the_mistake(name, old, new, phrase):
    assert check(define_function(SOLUTIONS[name])).passed
    feedback = check(define_function(SOLUTIONS[name].replace(old, new)))
    assert not feedback.passed and phrase in str(feedback)


def test_wrong_arguments_to_battle_score_are_shown_beside_the_expected_call():
    code = LESSON_HELPERS.replace("biggest_die(d1, d2)", "d1") + "\n" + SOLUTIONS["main"]
    assert "In one_battle, that call should be battle_score(4, 4, 4, 2)" in str(
        check(define_function(code))
    )


def test_output_is_compared_only_where_the_answer_prints():
    exercise = Exercise(
        [(1,), (2,)], lambda n: print(n, "armies"), {lambda n: print(n): "Name the unit."}
    )
    assert check(lambda n: print(f"{n} armies "), exercise).passed
    assert not check(lambda n: None, exercise).passed
    text = str(check(lambda n: print(str(n)), exercise))
    assert "printed:\n    1\nIt should be:\n    1 armies" in text and "Name the unit." in text
    assert check(lambda n: print("debug") or n / 2, HALVES).passed


def test_late_difference_in_output_is_quoted():
    exercise = Exercise([(99,)], lambda n: print(*range(n), sep="\n"))
    assert (
        "    97\n    98\n" in str(check(lambda n: print(*range(n - 1), sep="\n"), exercise)) + "\n"
    )


def test_listed_mistake_of_another_type_gets_its_hint():
    exercise = Exercise([(3,), (14,)], lambda n: n // 3, {lambda n: n / 3: "Use // here."})
    feedback = check(lambda n: n / 3, exercise)
    assert feedback.verdict == "Wrong type" and "Use // here." in str(feedback)
