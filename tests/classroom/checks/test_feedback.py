"""What a failed check displays: differences, the grid of inputs, and the trace."""

import pytest

from riskbattle import Exercise, check, expose
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function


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


def test_inputs_that_were_not_tried_get_no_grid_and_no_count():
    feedback = check(define_function("def biggest_die(*dice):\n    while True: pass"))
    assert not feedback.input_grid and "fails on" not in str(feedback)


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


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        (
            "def biggest_die(a, b, c=None):\n    print(a)\n    return c",
            "On line 3, return c has the value None",
        ),
        ("def second_die(*dice):\n    return list(dice).sort()", "return list(dice).sort() has"),
        ("def biggest_die(a, b, c=None):\n    return a >= b and a >= c", "if c is not None"),
        (SOLUTIONS["add_up_counts"].replace("return total", "print(total)"), "print shows"),
        (SOLUTIONS["add_up_counts"].replace("return total", "total"), "reach a return"),
        (
            SOLUTIONS["estimate_ties"].replace("    return", "        return"),
            "return ties / battles,",
        ),
    ],
    ids=range(6),
)
def test_hint_says_where_a_value_came_from(code, phrase):
    assert phrase in str(check(define_function(code)))


def test_dice_function_gets_a_grid_of_its_failing_inputs():
    feedback = check(define_function("def higher_die(a, b):\n    return a"))
    assert feedback.input_grid and feedback.input_grid in feedback._repr_html_()
