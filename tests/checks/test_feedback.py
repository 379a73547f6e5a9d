"""What a failed check displays: differences, the grid of inputs, and the trace."""

import re

import pytest

from riskbattle import Exercise, check, expose
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function


def read_panels(feedback):
    return re.findall(r"<pre style[^>]*>(.*?)</pre>", feedback._repr_html_(), re.S)


@pytest.mark.parametrize(
    ("expected", "actual", "phrase"),
    [
        ((0,) * 6 + (2,), (0,) * 7, "0, 2)"),
        ((0,) * 99 + (2,), (0,) * 100, "result[99] is 0, but should be 2"),
        ("a" * 99 + "bc.", "a" * 99 + "xc.", "result[99:] is 'xc.', but should be 'bc.'"),
        ([0] * 100, [0] * 99, "len(result) is 99, but should be 100"),
    ],
    ids=["short", "tuple", "string", "length"],
)
def test_late_difference_is_visible(expected, actual, phrase):
    assert phrase in str(check(lambda: actual, Exercise([()], lambda: expected)))


def test_grid_shows_equal_dice_as_a_diagonal():
    code = "def biggest_die(*d):\n    return 0 if len(d) == 2 and d[0] == d[1] else max(d)"
    two_dice, *three_dice = read_panels(check(define_function(code)))
    rows = [line.split()[1:] for line in two_dice.splitlines()[2:]]
    assert rows == [["X" if row == column else "·" for column in range(6)] for row in range(6)]
    assert len(three_dice) == 6 and "X" not in "".join(three_dice)


def test_battle_score_grid_marks_each_failing_input():
    feedback = check(
        define_function("def battle_score(a, b, c, d):\n    return (a >= c) + (b > d) - 1")
    )
    [panel] = read_panels(feedback)
    assert panel.count("X") == 91 and panel.count("·") == 441 - 91
    assert "91 of the 441" in str(feedback)


def test_inputs_that_were_not_tried_get_no_grid_and_no_count():
    feedback = check(define_function("def biggest_die(*dice):\n    while True: pass"))
    assert not read_panels(feedback) and "fails on" not in str(feedback)


def test_trace_of_main_steps_over_the_students_checked_helpers():
    helpers = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
    feedback = check(define_function(helpers + MAIN.replace(" + tied", "")))
    assert len(feedback.recording.steps) < 40 and "defender loses 0" in feedback._repr_html_()


def test_trace_is_omitted_if_the_call_cannot_be_repeated():
    code = "import secrets\ndef biggest_die(*dice):\n    return secrets.randbits(64)"
    feedback = check(define_function(code))
    assert not feedback.passed and feedback.recording is None


def test_name_error_keeps_the_interpreters_suggestion():
    code = "def biggest_die(*dice):\n    biggest = max(dice)\n    return bigest"
    assert "Did you mean: 'biggest'?" in str(check(define_function(code)))


def test_expose_explains_a_call_in_place_of_the_function():
    with pytest.raises(TypeError, match="what a call returned.*then the dice"):
        expose(max(2, 2, 1))


@pytest.mark.parametrize("name", ["main", "invade"])
def test_unobservable_dice_fall_back_to_the_odds(name):
    die = "import os\ndef draw(sides):\n    return int.from_bytes(os.urandom(8)) % sides + 1\n"
    helpers = LESSON_HELPERS.replace("new_die_val()", "draw(SIDES)")
    code = f"{die}{helpers}\n{SOLUTIONS[name]}"
    assert check(define_function(code, SIDES=6)).passed
    assert check(define_function(code, SIDES=3)).verdict == "Wrong odds"


def test_constant_condition_of_a_loop_that_ends_is_no_hint():
    code = """def count_wins(sides):
    done, turns = False, 0
    while not done:
        turns += 1
        done = turns == 12
    while turns > 0:
        turns += 1
"""
    text = str(check(define_function(code)))
    assert "while turns > 0" in text and "Hint" not in text
