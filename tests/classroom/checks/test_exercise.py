"""Exercises that a teacher declares."""

import numpy as np
import pytest

from riskbattle import Exercise, check
from tests.classroom.checks.programs import assert_fails, assert_fails_without_hint, edit_code
from tests.student_code import define_function

HALVES = Exercise(
    inputs=[(2,), (3,), (10,)],
    answer=lambda n: n / 2,
    mistakes={lambda n: n // 2: "// drops the fraction."},
)
ARMY_LINES = Exercise(
    inputs=[(1,), (2,)],
    answer=lambda n: print(n, "armies"),
    mistakes={lambda n: print(n): "Name the unit."},
)
GREET = """\
def greet():
    name = input("Name: ")
    while name != "stop":
        print("Hello,", name)
        name = input("Name: ")
"""
GREET_THE_SENTINEL = """\
def greet():
    name = ""
    while name != "stop":
        name = input("Name: ")
        print("Hello,", name)
"""


@pytest.fixture
def greetings():
    return Exercise(
        typed=[["stop"], ["Red", "stop"], ["Red", "Blue", "stop", "Green"]],
        answer=define_function(GREET),
        mistakes={define_function(GREET_THE_SENTINEL): "Test the name first."},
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
    assert check(lambda: correct, exercise).passed
    assert not check(lambda: wrong, exercise).passed


def test_hint_needs_the_same_results_on_every_input():
    phrases = ["(3) returned 1, but should return 1.5", "drops the fraction"]
    assert_fails(check(lambda n: int(n / 2), HALVES), "Wrong value", phrases)
    assert_fails_without_hint(check(lambda n: 1, HALVES))


def test_two_mistakes_that_the_inputs_cannot_separate_give_no_hint():
    exercise = Exercise([(2,)], lambda n: n, {lambda n: n * n: "squared", lambda n: n + n: "twice"})
    assert_fails_without_hint(check(lambda n: 4, exercise))


def test_listed_mistake_of_another_type_gets_its_hint():
    exercise = Exercise([(3,), (14,)], lambda n: n // 3, {lambda n: n / 3: "Use // here."})
    assert_fails(check(lambda n: n / 3, exercise), "Wrong type", ["Use // here."])


def test_step_limit_scales_with_the_answer():
    def sum_range(stop):
        total = 0
        for number in range(stop):
            total += number
        return total

    assert check(sum_range, Exercise([(400_000,)], sum_range)).passed
    assert check(sum_range, Exercise([(400_000,), (0,)], sum_range)).passed


def test_mutable_inputs_are_copied():
    exercise = Exercise([([3, 1],)], lambda dice: dice[-1])
    assert check(lambda dice: dice.pop(), exercise).passed
    assert exercise.inputs == [([3, 1],)]


@pytest.mark.parametrize(
    ("options", "error_type", "pattern"),
    [
        ({"inputs": [1, 2]}, TypeError, r"a tuple, such as \(3,\)"),
        ({"inputs": []}, ValueError, "at least one"),
        ({}, ValueError, "at least one"),
        ({"typed": ["Red", "stop"]}, TypeError, "each of typed must be a list.*not 'Red'"),
        ({"inputs": [(1,)], "typed": [["a"], ["b"]]}, ValueError, "same length, not 1 and 2"),
        ({"inputs": [(1,)], "mistakes": {1: "hint"}}, TypeError, "must be a function, not 1"),
    ],
)
def test_invalid_declaration_raises(options, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        Exercise(answer=abs, **options)


def test_answer_that_raises_is_reported_to_the_teacher():
    with pytest.raises(ValueError, match=r"answer\(0\) raised ZeroDivisionError"):
        check(lambda n: n, Exercise([(0,)], lambda n: 1 / n))


def test_answer_that_needs_more_typed_lines_is_reported_to_the_teacher():
    exercise = Exercise(typed=[["Red"]], answer=define_function(GREET))
    with pytest.raises(ValueError, match="with Red typed, waited for somebody"):
        check(define_function(GREET), exercise)


def test_output_is_compared_where_the_answer_prints():
    assert check(lambda n: print(f"{n} armies "), ARMY_LINES).passed
    assert not check(lambda n: None, ARMY_LINES).passed
    phrases = ["printed:\n    1\nIt should be:\n    1 armies", "Name the unit."]
    assert_fails(check(lambda n: print(str(n)), ARMY_LINES), "Wrong output", phrases)


def test_output_is_ignored_where_the_answer_does_not_print():
    assert check(lambda n: print("debug") or n / 2, HALVES).passed


def test_late_difference_in_output_is_quoted():
    exercise = Exercise([(99,)], lambda n: print(*range(n), sep="\n"))
    feedback = check(lambda n: print(*range(n - 1), sep="\n"), exercise)
    assert "    97\n    98\n" in f"{feedback}\n"


@pytest.mark.parametrize("prompt", ['"Name: "', '""', '"\\nWho is it?\\n> "'])
def test_prompts_are_not_compared(greetings, prompt):
    assert check(define_function(edit_code(GREET, '"Name: "', prompt)), greetings).passed


@pytest.mark.parametrize(
    ("code", "verdict", "phrase"),
    [
        (GREET_THE_SENTINEL, "Wrong output", "Hello, stop   <-- it should not print this line"),
        (GREET_THE_SENTINEL, "Wrong output", "Hint: Test the name first."),
        (GREET.replace("Hello", "Hi"), "Wrong output", "Hi, Red   <-- expected: Hello, Red"),
        (GREET.replace("print", "str"), "Raised an error", "Name: Red\n    (TypeError)"),
        (GREET.replace('print("Hello,", name)', "pass"), "Wrong output", "Red\n    (no line)"),
        (
            GREET.replace("while", "if"),
            "Wrong dialogue",
            "read 2 lines of input, but should read 3",
        ),
        (GREET.replace("stop", "Stop"), "Asked for input", "<-- it should not ask again"),
        (GREET + "    return 1\n", "Wrong type", "returned 1"),
        (GREET.rpartition("        name")[0], "Did not finish", "should change name?"),
    ],
    ids=["extra", "hint", "words", "error", "missing", "if", "sentinel", "result", "endless"],
)
def test_typed_exercise_shows_the_transcript(greetings, code, verdict, phrase):
    feedback = check(define_function(code), greetings)
    assert_fails(feedback, verdict, ["Transcript:", phrase])


def test_reading_a_line_after_the_sentinel_is_marked():
    exercise = Exercise(typed=[["stop", "Green"]], answer=define_function(GREET))
    feedback = check(define_function(GREET + "    input('Press Enter: ')\n"), exercise)
    assert_fails(feedback, "Wrong dialogue", ["Press Enter: Green   <-- it should not ask here"])


def test_unread_lines_do_not_reach_the_next_case():
    exercise = Exercise([(1,), (0,)], lambda n: input() if n else "b", typed=[["a", "b"], []])
    assert check(lambda n: input(), exercise).verdict == "Asked for input"


def test_each_case_has_its_arguments_and_its_typed_lines():
    exercise = Exercise([(2,), (3,)], lambda n: n * int(input()), typed=[[5], [7]])
    assert check(lambda n: int(input("Times: ")) * n, exercise).passed
    phrases = ["(2), with 5 typed, returned 7, but should return 10"]
    assert_fails(check(lambda n: int(input()) + n, exercise), "Wrong value", phrases)
