"""The checks of biggest_die, second_die, battle_score, pairs_won, count_wins and add_up_counts."""

import pytest

from riskbattle import check
from riskbattle.classroom.checks.utility_exercises import BIGGEST_DIE
from tests.classroom.checks.programs import (
    assert_fails,
    assert_fails_without_hint,
    check_code,
    edit_code,
    shorten_id,
)
from tests.student_code import SOLUTIONS

# Each of these is a def line, and the indentation of the body's first line.
BIGGEST = "def biggest_die(a, b, c=0):\n    "
SECOND = "def second_die(*d):\n    "
SCORE = "def battle_score(a, b, c, d):\n    "
PAIRS = "def pairs_won(a, d):\n    "

MISTAKES = [
    (BIGGEST + "...", "Not attempted", []),
    (BIGGEST + '"""Doc."""\n    pass', "Not attempted", []),
    (SCORE + "raise NotImplementedError", "Not attempted", []),
    (
        BIGGEST + "x = 1\n    return bigest",
        "Raised an error",
        ["NameError", "line 3", "return bigest", "misspelt"],
    ),
    (BIGGEST + "print(max(a, b, c))", "Returned None", ["print shows", "biggest_die(1, 1)"]),
    (BIGGEST + "max(a, b, c)", "Returned None", ["reach a return"]),
    (BIGGEST + "return str(max(a, b, c))", "Wrong type", ["'1', of type str"]),
    (SCORE + "return a > c", "Wrong type", ["bool"]),
    (BIGGEST + "return int(input())", "Asked for input", []),
    (BIGGEST + "check(biggest_die)", "Raised an error", ["inside the function"]),
    ("def biggest_die(a, b, c):\n    return max(a, b, c)", "Overload missing", ["with 2 values"]),
    (
        "def biggest_die(a, b):\n    return max(a, b)",
        "Overload missing",
        ["with 3 values", "default value"],
    ),
    (
        BIGGEST + "if not c: return max(a, b)",
        "Returned None",
        ["reach a return", "biggest_die(1, 1, 1)"],
    ),
    ("def biggest_die(a, b, c=None):\n    return max(a, b, c)", "Raised an error", ["is None"]),
    ("def battle_score(a, d):\n    return 1", "Wrong parameters", ["4 values"]),
    (BIGGEST + "return max(a, b)", "Wrong value", ["third die never"]),
    (BIGGEST + "return 4", "Wrong value", ["returned 4, but should return 1"]),
    (
        "def biggest_die(a, b, c=None):\n    if c is None: return max(a, b)\n"
        "    return a if a > b and a > c else b if b > a and b > c else c",
        "Wrong value",
        [
            "biggest_die(2, 2, 1) returned 1, but should return 2.",
            "15 of the 252",
            "two highest dice are equal",
        ],
    ),
    (
        BIGGEST + "if a > b and a > c: return a\n    if b > a and b > c: return b\n"
        "    if c > a and c > b: return c",
        "Returned None",
        ["two dice are equal", "biggest_die(1, 1)"],
    ),
    (SECOND + "return min(d)", "Wrong value", ["second_die(1, 2, 2) returned 1", "the lowest"]),
    (SECOND + "return sorted(d)[-1]", "Wrong value", ["is the highest"]),
    (SECOND + "return sorted(d)[1]", "Wrong value", ["about calls with 2 values"]),
    (BIGGEST + "return next(iter(()))", "Raised an error", ["raised StopIteration"]),
    (SECOND + "return d[1]", "Wrong value", ["any position"]),
    (
        SECOND + "return next((x for x in d if min(d) < x < max(d)), d[-1] if d[2:] else min(d))",
        "Wrong value",
        ["second_die(1, 1, 2) returned 2, but should return 1", "only when two dice are equal"],
    ),
    (SECOND + "return sorted(set(d))[-2]", "Raised an error", ["remove repeats"]),
    (
        SECOND + "return max([x for x in d if x < max(d)], default=d[0])",
        "Wrong value",
        ["second_die(1, 2, 2) returned 1, but should return 2", "remove repeats"],
    ),
    (
        "best = 0\n" + BIGGEST + "global best\n    best = max(best, a, b, c)\n    return best",
        "Wrong value",
        [
            "After biggest_die(1, 3), biggest_die(2, 2) returned 3, but should return 2.",
            "earlier call",
        ],
    ),
    (
        "def second_die(*d, seen=[]):\n    seen += d\n    return sorted(seen)[-2]",
        "Wrong value",
        ["earlier call"],
    ),
    (
        SCORE + "return (a >= c) + (b >= d) - 1",
        "Wrong value",
        ["(1, 1, 1, 1) returned 1", "equal dice"],
    ),
    (SCORE + "return (a > c) + (b >= d) - 1", "Wrong value", ["equal dice"]),
    (SCORE + "return (a > c and b > d) - (a < c and b < d)", "Wrong value", ["equal dice"]),
    (SCORE + "return (a > c) - (a < c)", "Wrong value", ["(1, 1, 1, 1) returned 0", "two pairs"]),
    (SCORE + "return 1 if a > c else -1", "Wrong value", ["two pairs"]),
    (
        SCORE + "return 1 if a > c and b > d else -1",
        "Wrong value",
        ["(2, 1, 1, 1)", "wins one pair"],
    ),
    (SCORE + "return 1 if a > c or b > d else -1", "Wrong value", ["wins one pair"]),
    (
        SCORE + "if a > c and b > d: return 1\n    if a <= c and b <= d: return -1",
        "Returned None",
        ["reach a return", "(2, 1, 1, 1)"],
    ),
    (SCORE + "return 1 - (a > c) - (b > d)", "Wrong value", ["sign"]),
    (SCORE + "return (a > b) + (c > d) - 1", "Wrong value", ["among the parameters"]),
    (
        SCORE + "return 1 if a > c and b > d else 0 if (a, b) == (c, d) else -1",
        "Wrong value",
        ["0 only when"],
    ),
    (
        PAIRS + "return sum(x > y for x, y in zip(a, d))",
        "Wrong value",
        ["order that they were rolled"],
    ),
    (
        PAIRS + "return sum(x > y for x, y in zip(sorted(a), sorted(d)))",
        "Wrong value",
        ["lowest dice"],
    ),
    (PAIRS + "return int(max(a) > max(d))", "Wrong value", ["only the first pair"]),
    (
        PAIRS + "return sum(sorted(a)[~i] > sorted(d)[~i] for i in range(len(a)))",
        "Raised an error",
        ["past the end"],
    ),
    (SECOND + "return min(d[0], d[1])", "Wrong value", ["third die never"]),
    (
        """\
        def biggest_die(a, b, c=0):
            if a > b:
                biggest = a
            if b > a:
                biggest = b
            return max(biggest, c)
        """,
        "Raised an error",
        ["UnboundLocalError", "only when two dice are equal"],
    ),
]


@pytest.mark.parametrize(("code", "verdict", "phrases"), MISTAKES, ids=shorten_id)
def test_feedback_names_the_mistake(code, verdict, phrases):
    assert_fails(check_code(code, check=check), verdict, phrases)


@pytest.mark.parametrize(
    "code",
    [
        "def secondDie(*dice):\n    print('debug', dice)\n    return sorted(dice)[-2]",
        "import numpy\ndef biggestDie(x, y, z=1):\n    return numpy.max([x, y, z])",
        "import functools\n@functools.cache\n" + SECOND + "return sorted(d)[-2]",
        SCORE + "assert a >= b and c >= d\n    return (a > c) + (b > d) - 1",
        PAIRS + "a.sort(); d.sort()\n    return sum(x > y for x, y in zip(a[::-1], d[::-1]))",
    ],
    ids=shorten_id,
)
def test_correct_answer_passes_without_output(code, capsys):
    feedback = check_code(code)
    assert feedback.passed, str(feedback)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "code",
    [
        "def biggest_die(a, b, c=6):\n    return max(a, b, c)",
        BIGGEST + "return 4",
        SCORE + "return 0",
    ],
    ids=shorten_id,
)
def test_unknown_mistake_gets_the_evidence_and_no_hint(code):
    assert_fails_without_hint(check_code(code))


def test_last_def_is_mentioned_only_where_there_are_two():
    two_dice = "def biggest_die(a, b):\n    return max(a, b)\n"
    three_dice = "def biggest_die(a, b, c):\n    return max(a, b, c)\n"
    assert "last def" in str(check_code(two_dice + three_dice))
    assert "last def" not in str(check_code(three_dice))
    assert "default value" in str(check_code(three_dice))


@pytest.mark.parametrize(
    ("name", "old", "new", "phrase"),
    [
        ("add_up_counts", "int(input(PROMPT))", "input(PROMPT)", "TypeError"),
        ("add_up_counts", "total += battles", "total = battles", "last count alone"),
        ("add_up_counts", "!= -1", "!= 0", "then -1 typed, waited for somebody"),
        ("add_up_counts", "!= -1", "!= '-1'", "Remove the quotes"),
        ("count_wins", "sides + 1", "7", "whatever sides is"),
        ("count_wins", " == 1:", ":", "takes -1 as true"),
        ("count_wins", "sides + 1", "sides", "one side fewer"),
    ],
)
def test_edited_solution_is_told_its_mistake(name, old, new, phrase):
    feedback = check_code(edit_code(SOLUTIONS[name], old, new))
    assert not feedback.passed
    assert phrase in str(feedback)


def test_failed_add_up_counts_shows_what_was_typed():
    feedback = check_code(edit_code(SOLUTIONS["add_up_counts"], "+= battles", "= battles"))
    assert [row.typed_text for row in feedback.transcript.rows] == ["5", "20", "-1"]


def test_add_up_counts_that_keeps_its_total_is_shown_after_an_earlier_call():
    code = "total = 0\n" + edit_code(SOLUTIONS["add_up_counts"], "total = 0", "global total")
    feedback = check_code(code)
    assert_fails(feedback, "Wrong value", ["After add_up_counts()", "earlier call"])
    assert feedback.recording is not None


def test_lessons_exercise_has_the_attributes_of_any_exercise():
    assert len(BIGGEST_DIE.inputs) == 252
    assert BIGGEST_DIE.answer(*BIGGEST_DIE.inputs[-1]) == 6
