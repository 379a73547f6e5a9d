import random

import pytest

import riskbattle
from riskbattle import check, expose
from tests.student_code import UTILITY_NAMES, define_function

BIGGEST = "def biggest_die(a, b, c=0):\n    "
SECOND = "def second_die(*d):\n    "
SCORE = "def battle_score(a, b, c, d):\n    "
DIE = "def new_die_val():\n    "
PAIRS = "def pairs_won(a, d):\n    "
INVADE = """def invade(a, d):
    while a > 0 and d > 0:
        attacker = sorted([new_die_val() for _ in range(min(a, 3))], reverse=True)
        defender = sorted([new_die_val() for _ in range(min(d, 2))], reverse=True)
        for x, y in zip(attacker, defender):
            a, d = (a, d - 1) if x > y else (a - 1, d)
    return d == 0
"""


@pytest.mark.parametrize("name", [*UTILITY_NAMES, "main"])
def test_reference_implementation_passes(name):
    assert check(getattr(riskbattle, name)).passed


@pytest.mark.parametrize(
    "code",
    [
        "def secondDie(*dice):\n    print('debug', dice)\n    return sorted(dice)[-2]",
        "import numpy\ndef biggestDie(x, y, z=1):\n    return numpy.max([x, y, z])",
        "import functools\n@functools.cache\n" + SECOND + "return sorted(d)[-2]",
        SCORE + "assert a >= b and c >= d\n    return (a > c) + (b > d) - 1",
        "def newDieVal():\n    return random.choice(range(1, 7))",
        "import numpy\ng = numpy.random.default_rng(1)\n" + DIE + "return g.integers(1, 7)",
        PAIRS + "a.sort(); d.sort()\n    return sum(x > y for x, y in zip(a[::-1], d[::-1]))",
        INVADE,
        INVADE.replace("new_die_val()", "random.randint(1, 6)"),
        DIE + "import pandas\n    return random.randint(1, 6)",
    ],
)
def test_correct_answer_passes_without_output(code, capsys):
    feedback = check(define_function(code))
    assert feedback.passed, str(feedback)
    assert capsys.readouterr() == ("", "")


def test_lambda_is_identified_by_its_variable():
    namespace = {}
    exec("biggest_die = lambda *dice: max(dice)", namespace)
    assert check(namespace["biggest_die"]).passed


MISTAKES = [
    (BIGGEST + "...", "Not attempted"),
    (BIGGEST + '"""Doc."""\n    pass', "Not attempted"),
    (DIE + "return ...", "Not attempted"),
    (SCORE + "raise NotImplementedError", "Not attempted"),
    (
        BIGGEST + "x = 1\n    return bigest",
        "Raised an error",
        "NameError",
        "line 3",
        "return bigest",
        "misspelt",
    ),
    (BIGGEST + "print(max(a, b, c))", "Returned None", "print shows", "biggest_die(1, 1)"),
    (DIE + "print(random.randint(1, 6))", "Returned None", "print shows"),
    (BIGGEST + "max(a, b, c)", "Returned None", "reach a return"),
    (BIGGEST + "return str(max(a, b, c))", "Wrong type", "'1', of type str"),
    (SCORE + "return a > c", "Wrong type", "bool"),
    (DIE + "return random.random() * 6 // 1 + 1", "Wrong type", "int() removes"),
    (BIGGEST + "return int(input())", "Asked for input"),
    (BIGGEST + "check(biggest_die)", "Raised an error", "inside the function"),
    ("def biggest_die(a, b, c):\n    return max(a, b, c)", "Overload missing", "with 2 values"),
    (
        "def biggest_die(a, b):\n    return max(a, b)",
        "Overload missing",
        "with 3 values",
        "default value",
    ),
    (
        BIGGEST + "if not c: return max(a, b)",
        "Returned None",
        "reach a return",
        "biggest_die(1, 1, 1)",
    ),
    ("def biggest_die(a, b, c=None):\n    return max(a, b, c)", "Raised an error", "is None"),
    ("def battle_score(a, d):\n    return 1", "Wrong parameters", "4 values"),
    (BIGGEST + "return max(a, b)", "Wrong value", "third die never"),
    (BIGGEST + "return 4", "Wrong value", "returned 4, but should return 1"),
    (
        "def biggest_die(a, b, c=None):\n    if c is None: return max(a, b)\n"
        "    return a if a > b and a > c else b if b > a and b > c else c",
        "Wrong value",
        "biggest_die(2, 2, 1) returned 1, but should return 2.",
        "15 of the 252",
        "two highest dice are equal",
    ),
    (
        BIGGEST + "if a > b and a > c: return a\n    if b > a and b > c: return b\n"
        "    if c > a and c > b: return c",
        "Returned None",
        "two dice are equal",
        "biggest_die(1, 1)",
    ),
    (SECOND + "return min(d)", "Wrong value", "second_die(1, 2, 2) returned 1", "the lowest"),
    (SECOND + "return sorted(d)[-1]", "Wrong value", "is the highest"),
    (SECOND + "return sorted(d)[1]", "Wrong value", "about calls with 2 values"),
    (BIGGEST + "return next(iter(()))", "Raised an error", "raised StopIteration"),
    (SECOND + "return d[1]", "Wrong value", "any position"),
    (
        SECOND + "return next((x for x in d if min(d) < x < max(d)), d[-1] if d[2:] else min(d))",
        "Wrong value",
        "second_die(1, 1, 2) returned 2, but should return 1",
        "only when two dice are equal",
    ),
    (SECOND + "return sorted(set(d))[-2]", "Raised an error", "remove repeats"),
    (
        SECOND + "return max([x for x in d if x < max(d)], default=d[0])",
        "Wrong value",
        "second_die(1, 2, 2) returned 1, but should return 2",
        "remove repeats",
    ),
    (
        "best = 0\n" + BIGGEST + "global best\n    best = max(best, a, b, c)\n    return best",
        "Wrong value",
        "After biggest_die(1, 3), biggest_die(2, 2) returned 3, but should return 2.",
        "earlier call",
    ),
    (
        "def second_die(*d, seen=[]):\n    seen += d\n    return sorted(seen)[-2]",
        "Wrong value",
        "earlier call",
    ),
    (
        SCORE + "return (a >= c) + (b >= d) - 1",
        "Wrong value",
        "(1, 1, 1, 1) returned 1",
        "equal dice",
    ),
    (SCORE + "return (a > c) + (b >= d) - 1", "Wrong value", "equal dice"),
    (SCORE + "return (a > c and b > d) - (a < c and b < d)", "Wrong value", "equal dice"),
    (SCORE + "return (a > c) - (a < c)", "Wrong value", "(1, 1, 1, 1) returned 0", "two pairs"),
    (SCORE + "return 1 if a > c else -1", "Wrong value", "two pairs"),
    (SCORE + "return 1 if a > c and b > d else -1", "Wrong value", "(2, 1, 1, 1)", "wins one pair"),
    (SCORE + "return 1 if a > c or b > d else -1", "Wrong value", "wins one pair"),
    (
        SCORE + "if a > c and b > d: return 1\n    if a <= c and b <= d: return -1",
        "Returned None",
        "reach a return",
        "(2, 1, 1, 1)",
    ),
    (SCORE + "return 1 - (a > c) - (b > d)", "Wrong value", "sign"),
    (SCORE + "return (a > b) + (c > d) - 1", "Wrong value", "among the parameters"),
    (DIE + "return random.randrange(1, 6)", "Wrong value", "never returned 6", "upper limit"),
    (DIE + "return int(random.random() * 6)", "Wrong value", "returned 0"),
    (DIE + "return random.randint(1, 7)", "Wrong value", "returned 7"),
    (DIE + "return random.Random(1).randint(1, 6)", "Wrong value", "all 12,000 times"),
    (
        "import itertools\nclock = itertools.count()\n" + DIE + "return next(clock) // 5000 + 1",
        "Not independent",
        "no memory",
    ),
    (
        SCORE + "return 1 if a > c and b > d else 0 if (a, b) == (c, d) else -1",
        "Wrong value",
        "0 only when",
    ),
    (
        INVADE.replace("in zip(attacker, defender)", "in [(attacker[0], defender[0])]"),
        "Wrong invasion",
        "second pair",
    ),
    (DIE + "return round(random.uniform(1, 6))", "Not fair", "round()"),
    (
        "deck = []\n"
        + DIE
        + "deck[:] = deck or random.sample(range(1, 7), 6)\n    return deck.pop()",
        "Not independent",
        "too seldom",
    ),
    (
        "import itertools\nrolls = [1, 2, 3, 4, 5, 6] * 1500\nrandom.shuffle(rolls)\n"
        "rolls = itertools.cycle(rolls)\n" + DIE + "return next(rolls)",
        "Not independent",
        "comes again",
    ),
    (
        PAIRS + "return sum(x > y for x, y in zip(a, d))",
        "Wrong value",
        "order that they were rolled",
    ),
    (
        PAIRS + "return sum(x > y for x, y in zip(sorted(a), sorted(d)))",
        "Wrong value",
        "lowest dice",
    ),
    (PAIRS + "return int(max(a) > max(d))", "Wrong value", "only the first pair"),
    (
        PAIRS + "return sum(sorted(a)[~i] > sorted(d)[~i] for i in range(len(a)))",
        "Raised an error",
        "past the end",
    ),
    (INVADE.replace("while", "if"), "Wrong invasion", "very first battle"),
    (INVADE.replace("d == 0", "a == 0"), "Wrong invasion", "True when the defender wins"),
    (INVADE.replace("x > y", "x >= y"), "Wrong invasion", "equal dice"),
    (INVADE.replace("return d == 0", "return True"), "Wrong invasion", "should return False"),
    (INVADE.replace("a > 0", "a > 1"), "Wrong invasion", "none stays home"),
    (INVADE.replace("min(d, 2)", "2"), "Wrong odds", "invade(1, 1)"),
]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[0][-40:])
def test_feedback_names_the_mistake(mistake):
    code, verdict, *phrases = mistake
    feedback = check(define_function(code, check=check))
    assert (feedback.passed, feedback.verdict) == (False, verdict), str(feedback)
    for phrase in phrases:
        assert phrase in str(feedback)


@pytest.mark.parametrize(
    "code",
    [
        "def biggest_die(a, b, c=6):\n    return max(a, b, c)",
        BIGGEST + "return 4",
        SCORE + "return 0",
        DIE + "return random.choice([1, 2, 3, 4, 5, 6, 6])",
        INVADE.replace("(a - 1, d)", "(a - 2, d)").replace("d == 0", "a > 0"),
        INVADE.replace("while a > 0 and d > 0:", "for _ in range(25):"),
        INVADE.replace("new_die_val()", "random.randrange(1, 6)"),
    ],
)
def test_an_unknown_mistake_gets_the_evidence_and_no_hint(code):
    feedback = check(define_function(code))
    assert not feedback.passed and "Hint" not in str(feedback)


def test_invade_names_a_wrong_helper_at_any_depth():
    code = DIE + "return random.randrange(1, 6)\n" + INVADE.replace("new_die_val", "roll")
    assert "invade uses new_die_val" in str(
        check(define_function("roll = lambda: new_die_val()\n" + code))
    )


def test_check_is_repeatable_and_restores_globals():
    function = define_function(
        "best = 0\n" + BIGGEST + "global best\n    best = max(best, a, b, c)\n    return best"
    )
    state = random.getstate()
    assert str(check(function)) == str(check(function))
    assert function.__globals__["best"] == 0 and random.getstate() == state


@pytest.mark.parametrize(
    ("header", "owner"),
    [
        ("@staticmethod\n    def biggestDie(", "BattleUtils"),
        ("@classmethod\n    def biggestDie(cls, ", "BattleUtils"),
        ("def biggestDie(self, ", "BattleUtils()"),
        ("def biggestDie(self, ", "BattleUtils"),
    ],
)
def test_a_method_is_accepted(header, owner):
    names = {}
    exec(f"class BattleUtils:\n    {header}*dice): return max(dice)", names)
    assert check(eval(f"{owner}.biggestDie", names)).passed


def test_failed_check_includes_a_collapsed_trace():
    html = check(define_function(SECOND + "low = min(d)\n    return low"))._repr_html_()
    assert "<details><summary>" in html and "d = (1, 2, 2)" in html and "low = 1" in html


def test_student_text_is_escaped():
    for body in "return '<b>x</b>'", "raise ValueError('<b>x</b>')":
        html = check(define_function(BIGGEST + body))._repr_html_()
        assert "<b>x" not in html and "&lt;b&gt;x" in html


def test_check_rejects_non_functions_and_unknown_names():
    with pytest.raises(TypeError, match=r"no \(\) after its name"):
        check(riskbattle.new_die_val())
    with pytest.raises(ValueError, match="biggest_die.*not 'bigest_die'"):
        check(define_function("def bigest_die(a, b):\n    return a"))


def test_expose_passes_only_on_a_valid_failing_input():
    suspect = define_function("def suspect_battle_score(a, b, c, d):\n    return (a > c) - (a < c)")
    assert "should return -1, but it returned 0" in str(expose(suspect, 1, 1, 1, 1))
    assert expose(suspect, 1, 1, 1, 1).passed
    assert expose(suspect, 5, 4, 4, 2).verdict == "Not exposed yet"
    for dice in (1, 6, 1, 1), (7, 1, 1, 1), (5.0, 1, 1, 1), (True, 1, 1, 1), (1, 1), ():
        feedback = expose(suspect, *dice)
        assert feedback.verdict == "Not a real input"
        assert ("second-highest" in str(feedback)) == (dice == (1, 6, 1, 1))
