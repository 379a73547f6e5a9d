"""What a failed check displays: differences, the grid of inputs, the trace and the hints."""

import pytest

from riskbattle import Exercise, check
from tests.classroom.checks.programs import assert_fails_without_hint, check_code, shorten_id
from tests.student_code import MAIN, SOLUTIONS, UTILITY_NAMES

BIGGEST = "def biggest_die(a, b, c=0):\n    "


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


def test_dice_function_gets_a_grid_of_its_failing_inputs():
    feedback = check_code("def higher_die(a, b):\n    return a")
    assert feedback.input_grid
    assert feedback.input_grid in feedback._repr_html_()


def test_inputs_that_were_not_tried_get_no_grid_and_no_count():
    feedback = check_code(BIGGEST + "while True: pass")
    assert not feedback.input_grid
    assert "fails on" not in str(feedback)


def test_failed_check_includes_a_collapsed_trace():
    html = check_code("def second_die(*d):\n    low = min(d)\n    return low")._repr_html_()
    assert "<details><summary>" in html
    assert "d = (1, 2, 2)" in html
    assert "low = 1" in html


def test_trace_of_main_steps_over_the_students_checked_helpers():
    helpers = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
    feedback = check_code(helpers + MAIN.replace(" + tied", ""))
    assert len(feedback.recording.steps) < 40
    assert "defender loses 0" in feedback._repr_html_()


def test_trace_is_omitted_if_the_call_cannot_be_repeated():
    feedback = check_code("import secrets\n" + BIGGEST + "return secrets.randbits(64)")
    assert not feedback.passed
    assert feedback.recording is None


@pytest.mark.parametrize(
    "code",
    [
        BIGGEST + "return '<b>x</b>'",
        BIGGEST + "raise ValueError('<b>x</b>')",
        "def main():\n    input('<b>x</b> number')\n    print('<b>x</b>')",
    ],
    ids=shorten_id,
)
def test_student_text_is_escaped(code):
    html = check_code(code)._repr_html_()
    assert "<b>x" not in html
    assert "&lt;b&gt;x" in html


def test_name_error_keeps_the_interpreters_suggestion():
    feedback = check_code(BIGGEST + "biggest = max(a, b, c)\n    return bigest")
    assert "Did you mean: 'biggest'?" in str(feedback)


def test_constant_condition_of_a_loop_that_ends_is_no_hint():
    feedback = check_code("""\
        def count_wins(sides):
            done, turns = False, 0
            while not done:
                turns += 1
                done = turns == 12
            while turns > 0:
                turns += 1
        """)
    assert "while turns > 0" in str(feedback)
    assert_fails_without_hint(feedback)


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
    ids=shorten_id,
)
def test_hint_says_where_a_value_came_from(code, phrase):
    assert phrase in str(check_code(code))


def test_outer_variable_is_mentioned_only_if_there_is_one():
    code = BIGGEST + "calls += 1\n    return max(a, b, c)"
    assert "the calls outside" in str(check_code("calls = 0\n" + code))
    assert "outside" not in str(check_code(code))


def get_cause(body):
    return check_code(BIGGEST + body).failures[0].cause


@pytest.mark.parametrize(
    "bodies",
    [
        ["return a + 'b'", "return len(a)", "return a[0]"],
        [
            "return 4",
            "return a",
            "return min(a, b)",
            "return max(a, b)",
            "return min(a, b) if c else a",
        ],
        ["print(max(a, b, c))", "max(a, b, c)", "return [a].sort()"],
    ],
    ids=["TypeError", "wrong value", "None"],
)
def test_different_mistakes_with_one_symptom_have_different_causes(bodies):
    assert len(set(map(get_cause, bodies))) == len(bodies)


def test_one_mistake_has_one_cause_however_it_is_written():
    assert get_cause("return max(a, b)") == get_cause("x = b\n    return a if a > x else x")
    assert get_cause("return len(a)") == get_cause("x = b\n    return len(x)")
