"""The check of new_die_val."""

import pytest

from tests.classroom.checks.programs import (
    assert_fails,
    assert_fails_without_hint,
    check_code,
    shorten_id,
)

DIE = "def new_die_val():\n    "

MISTAKES = [
    (DIE + "return ...", "Not attempted", []),
    (DIE + "print(random.randint(1, 6))", "Returned None", ["print shows"]),
    (DIE + "return random.random() * 6 // 1 + 1", "Wrong type", ["int() removes"]),
    (DIE + "return random.randrange(1, 6)", "Wrong value", ["never returned 6", "upper limit"]),
    (DIE + "return int(random.random() * 6)", "Wrong value", ["returned 0"]),
    (DIE + "return random.randint(1, 7)", "Wrong value", ["returned 7"]),
    (DIE + "return random.Random(1).randint(1, 6)", "Wrong value", ["all 12,000 times"]),
    (
        "import itertools\nclock = itertools.count()\n" + DIE + "return next(clock) // 5000 + 1",
        "Not independent",
        ["no memory"],
    ),
    (DIE + "return round(random.uniform(1, 6))", "Not fair", ["round()"]),
    (
        "deck = []\n"
        + DIE
        + "deck[:] = deck or random.sample(range(1, 7), 6)\n    return deck.pop()",
        "Not independent",
        ["too seldom"],
    ),
    (
        "import itertools\nrolls = [1, 2, 3, 4, 5, 6] * 1500\nrandom.shuffle(rolls)\n"
        "rolls = itertools.cycle(rolls)\n" + DIE + "return next(rolls)",
        "Not independent",
        ["comes again"],
    ),
]


@pytest.mark.parametrize(("code", "verdict", "phrases"), MISTAKES, ids=shorten_id)
def test_feedback_names_the_mistake(code, verdict, phrases):
    assert_fails(check_code(code), verdict, phrases)


@pytest.mark.parametrize(
    "code",
    [
        "def newDieVal():\n    return random.choice(range(1, 7))",
        "import numpy\ng = numpy.random.default_rng(1)\n" + DIE + "return g.integers(1, 7)",
        DIE + "import pandas\n    return random.randint(1, 6)",
    ],
    ids=shorten_id,
)
def test_correct_answer_passes_without_output(code, capsys):
    feedback = check_code(code)
    assert feedback.passed, str(feedback)
    assert capsys.readouterr() == ("", "")


def test_unknown_bias_gets_the_evidence_and_no_hint():
    assert_fails_without_hint(check_code(DIE + "return random.choice([1, 2, 3, 4, 5, 6, 6])"))
