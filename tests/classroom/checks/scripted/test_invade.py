"""The check of invade."""

import pytest

from tests.classroom.checks.programs import (
    assert_fails,
    assert_fails_without_hint,
    check_code,
    shorten_id,
)

INVADE = """def invade(a, d):
    while a > 0 and d > 0:
        attacker = sorted([new_die_val() for _ in range(min(a, 3))], reverse=True)
        defender = sorted([new_die_val() for _ in range(min(d, 2))], reverse=True)
        for x, y in zip(attacker, defender):
            a, d = (a, d - 1) if x > y else (a - 1, d)
    return d == 0
"""

MISTAKES = [
    (
        INVADE.replace("in zip(attacker, defender)", "in [(attacker[0], defender[0])]"),
        "Wrong invasion",
        ["second pair"],
    ),
    (INVADE.replace("while", "if"), "Wrong invasion", ["very first battle"]),
    (INVADE.replace("d == 0", "a == 0"), "Wrong invasion", ["True when the defender wins"]),
    (INVADE.replace("x > y", "x >= y"), "Wrong invasion", ["equal dice"]),
    (INVADE.replace("return d == 0", "return True"), "Wrong invasion", ["should return False"]),
    (INVADE.replace("a > 0", "a > 1"), "Wrong invasion", ["none stays home"]),
    (INVADE.replace("min(d, 2)", "2"), "Wrong odds", ["invade(1, 1)"]),
]


@pytest.mark.parametrize(("code", "verdict", "phrases"), MISTAKES, ids=shorten_id)
def test_feedback_names_the_mistake(code, verdict, phrases):
    assert_fails(check_code(code), verdict, phrases)


@pytest.mark.parametrize(
    "code",
    [INVADE, INVADE.replace("new_die_val()", "random.randint(1, 6)")],
    ids=["new_die_val", "randint"],
)
def test_correct_answer_passes_without_output(code, capsys):
    feedback = check_code(code)
    assert feedback.passed, str(feedback)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "code",
    [
        INVADE.replace("(a - 1, d)", "(a - 2, d)").replace("d == 0", "a > 0"),
        INVADE.replace("while a > 0 and d > 0:", "for _ in range(4):"),
        INVADE.replace("new_die_val()", "random.randrange(1, 6)"),
    ],
    ids=["two armies", "4 battles", "no six"],
)
def test_unknown_mistake_gets_the_evidence_and_no_hint(code):
    assert_fails_without_hint(check_code(code))


def test_wrong_helper_is_named_at_any_depth():
    helpers = (
        "roll = lambda: new_die_val()\ndef new_die_val():\n    return random.randrange(1, 6)\n"
    )
    feedback = check_code(helpers + INVADE.replace("new_die_val", "roll"))
    assert "invade uses new_die_val" in str(feedback)
