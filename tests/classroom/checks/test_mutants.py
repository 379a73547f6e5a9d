"""Small changes to the lessons' solutions, judged by `check` and by an oracle with no tracer.

RISKBATTLE_MUTANTS=all tries every change, in place of a seeded sample.
"""

import ast
import contextlib
import copy
import io
import os
import random
import re
import sys
from itertools import product

import pytest

from riskbattle import check, invasion_odds
from tests.classroom.checks.trace_assertions import assert_trace_matches_message
from tests.student_code import SOLUTIONS, define_function

SAMPLE_SIZE = 12  # of each solution's mutants
SCORES = random.Random(2).choices([1, 0, -1], k=900)
FACES = range(1, 7)
HANDS = [*product(FACES, repeat=2), *product(FACES, repeat=3)]
INPUTS = {
    "biggest_die": HANDS,
    "second_die": HANDS,
    "battle_score": [d for d in product(FACES, repeat=4) if d[0] >= d[1] and d[2] >= d[3]],
    "pairs_won": [
        (a, d) for a in [*product(FACES), *HANDS] for d in [*product(FACES), *HANDS[:36]]
    ],
    "count_wins": [(2,), (3,), (4,)],
}
OTHER_OPERATORS = {
    **{kind: [ast.Gt, ast.GtE, ast.Lt, ast.Eq] for kind in (ast.Gt, ast.GtE, ast.Lt, ast.LtE)},
    **{kind: [ast.Eq, ast.NotEq, ast.Gt] for kind in (ast.Eq, ast.NotEq)},
    **{kind: [ast.Add, ast.Sub, ast.Mult] for kind in (ast.Add, ast.Sub, ast.Mult)},
    **{kind: [ast.And, ast.Or] for kind in (ast.And, ast.Or)},
    **{kind: [ast.Is, ast.IsNot] for kind in (ast.Is, ast.IsNot)},
    ast.Div: [ast.FloorDiv, ast.Mult],
}


def list_mutations(node, variables):
    """(field, new value) for each way of changing this one node."""
    if isinstance(node, ast.Compare):
        yield from (("ops", [kind()]) for kind in OTHER_OPERATORS[type(node.ops[0])])
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (("op", kind()) for kind in OTHER_OPERATORS[type(node.op)])
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (("value", node.value + step) for step in (-1, 1))
    elif isinstance(node, ast.Name) and node.id in variables:
        yield from (("id", other) for other in variables)
    for field in "body", "orelse":
        lines = getattr(node, field, None)
        for i in range(len(lines) if isinstance(lines, list) else 0):
            yield field, lines[:i] + lines[i + 1 :] or [ast.Pass()]
            yield field, [*lines[:i], *lines[i + 1 : i + 2], lines[i], *lines[i + 2 :]]
            if i and isinstance(lines[i - 1], ast.For | ast.While):  # indented one step too far
                loop = copy.copy(lines[i - 1])
                loop.body = [*loop.body, lines[i]]
                yield field, [*lines[: i - 1], loop, *lines[i + 1 :]]


def generate_mutants(name):
    function = ast.parse(SOLUTIONS[name]).body[-1]
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    variables = sorted(stored | {parameter.arg for parameter in function.args.args})
    found = set()
    for node in nodes:
        for field, value in list_mutations(node, variables):
            previous = getattr(node, field)
            setattr(node, field, value)
            found.add(ast.unparse(function))
            setattr(node, field, previous)
    found = sorted(found - {ast.unparse(function)})
    return (
        found
        if os.environ.get("RISKBATTLE_MUTANTS")
        else random.Random(1).sample(found, min(SAMPLE_SIZE, len(found)))
    )


def run_bounded(function, *arguments):
    """What a call returns, with its type, or else the error. No mutant has an `except`."""
    lines = iter(range(200_000))

    def count(*event):
        next(lines)
        return count

    previous = sys.gettrace()
    if function.__name__ in ("add_up_counts", "main", "invade"):  # the solutions with a `while`
        sys.settrace(count)
    try:
        value = function(*arguments)
        return type(value) is float or type(value), value
    except Exception as error:
        return "error", type(error)
    finally:
        sys.settrace(previous)


def run_scripted(code, *arguments, typed=()):
    """Run code whose battles and answers are scripted: its result, print and unused script."""
    scores, answers = iter(SCORES), iter(typed)
    function = define_function(
        code, one_battle=scores.__next__, input=lambda _: print("?") or str(next(answers))
    )
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        return run_bounded(function, *arguments), stdout.getvalue(), list(scores), list(answers)


def observe_behaviour(name, code):
    if name in INPUTS:
        function = define_function(code)
        return [
            run_bounded(function, *(list(a) if type(a) is tuple else a for a in each))
            for each in INPUTS[name]
        ]
    if name in ("main", "add_up_counts"):
        return [run_scripted(code, typed=typed) for typed in ([-1], [13, 1, 200, 2, -1])]
    if name in ("fight_battles", "estimate_ties"):
        return [run_scripted(code, battles) for battles in (1, 2, 13, 200)]
    function = define_function(code)
    if name == "new_die_val":
        rolls = [run_bounded(function) for _ in range(6_000)]
        return {roll: 850 < rolls.count(roll) < 1_150 for roll in set(rolls)}
    for armies in [*product(range(1, 5), repeat=2), (12, 12)]:
        results = []
        while len(results) < 400 and (result := run_bounded(function, *armies))[0] is bool:
            results.append(result[1])
        if len(results) < 400 or abs(sum(results) / 400 - invasion_odds(*armies).win_chance) > 0.11:
            return f"wrong at {armies}"
    return "right"


def list_wrong_cases(name, code):
    both = zip(
        INPUTS[name],
        observe_behaviour(name, code),
        observe_behaviour(name, SOLUTIONS[name]),
        strict=True,
    )
    return [
        (dice, actual[1], expected[1])
        for dice, actual, expected in both
        if actual != expected and actual[0] is int
    ]


def is_hint_true(name, code, failure):
    """Each hint's claim, stated again from its words. A hint with no claim here fails the test."""
    hint = failure.hint
    if not hint or failure.verdict in ("Raised an error", "Returned None", "Wrong type"):
        return True  # those restate the error or the result that is shown
    for words, claim in STRUCTURAL_CLAIMS.items():
        if words in hint:
            return claim(code, failure)
    if name in INPUTS:
        size = len(failure.call.arguments)
        claims = {
            "the lowest die": lambda dice, actual, expected: actual == min(dice),
            "is the highest die": lambda dice, actual, expected: actual == max(dice),
            "second die passed in": lambda dice, actual, expected: actual == dice[1],
            "third die never": lambda dice, actual, expected: actual in dice[:2],
            "third is ignored": lambda dice, actual, expected: actual == dice[0] > dice[1],
            "two highest dice are equal": lambda dice, actual, expected: dice.count(max(dice)) > 1,
            "when two dice are equal": lambda dice, actual, expected: len(set(dice)) < len(dice),
            "die equals the defender's": lambda d, actual, expected: d[0] == d[2] or d[1] == d[3],
            "each side wins one pair. What": lambda dice, actual, expected: expected == 0,
            "second-highest dice never": lambda d, actual, expected: (actual == 1) == (d[0] > d[2]),
            "pair is equal dice": lambda d, actual, expected: (
                set(d[0]) & set(d[1]) and actual > expected
            ),
            "only the first pair": lambda d, actual, expected: actual == (max(d[0]) > max(d[1])),
            "one side fewer": lambda d, actual, expected: actual == count_rolls(1, d[0] - 1),
            "the defender's wins": lambda d, actual, expected: actual == count_rolls(-1, d[0]),
            "are the ties": lambda d, actual, expected: actual == count_rolls(0, d[0]),
            "every roll": lambda d, actual, expected: actual == d[0] ** 5,
        }
        (claim,) = [claim for words, claim in claims.items() if words in hint]
        return all(claim(*case) for case in list_wrong_cases(name, code) if len(case[0]) == size)
    (claim,) = [claim for words, claim in CLAIMS.items() if words in hint]
    return claim(code)


def get_return_value(code, *arguments, typed=()):
    return run_scripted(code, *arguments, typed=typed)[0][1]


def list_printed_numbers(code, typed=(13, 200, -1)):
    return [float(number) for number in re.findall(r"-?[\d.]+", run_scripted(code, typed=typed)[1])]


def estimate_win_share(code, *armies):
    function = define_function(code)
    return sum(function(*armies) for _ in range(1_000)) / 1_000


def count_rolls(score, sides):
    rolls = [(sorted(roll[:3]), sorted(roll[3:])) for roll in product(range(sides), repeat=5)]
    return sum((a[2] > d[1]) + (a[1] > d[0]) - 1 == score for a, d in rolls)


IN_ORDER = r"(\?\n(def.*\n)?(att.*\n)?(the a.*\n)?(the d.*\n)?(they.*\n)?)*"
WON, LOST, TIED = map(SCORES[:13].count, (1, -1, 0))
STRUCTURAL_CLAIMS = {
    "is inside the loop": lambda code, failure: re.search(r"\n {8,}return", code),
    "has the same values": lambda code, failure: failure.verdict == "Did not finish",
}
CLAIMS = {
    "upper limit": lambda code: (
        {r[1] for r in observe_behaviour("new_die_val", code)} != set(FACES)
    ),
    "first count is left out": lambda code: get_return_value(code, typed=[9, 70, -1]) == 69,
    "-1 is added too": lambda code: get_return_value(code, typed=[9, 70, -1]) == 78,
    "last count alone": lambda code: get_return_value(code, typed=[9, 70, -1]) == 70,
    "wins are swapped": lambda code: get_return_value(code, 13) == (LOST, WON, TIED),
    "ties are swapped": lambda code: get_return_value(code, 13) == (WON, TIED, LOST),
    "number of ties": lambda code: get_return_value(code, 13) == TIED,
    "attacker's share": lambda code: get_return_value(code, 13) == WON / 13,
    "defender's share": lambda code: get_return_value(code, 13) == LOST / 13,
    "leave out the ties": lambda code: (
        list_printed_numbers(code)[0] == 2 * WON or list_printed_numbers(code)[1] == 2 * LOST
    ),
    "a lost battle cost": lambda code: list_printed_numbers(code)[:2] == [WON + TIED, LOST + TIED],
    "share has lost": lambda code: get_return_value(code, 13) == 0,
    "lost their decimals": lambda code: all(n.is_integer() for n in list_printed_numbers(code)),
    "start from zero": lambda code: sum(list_printed_numbers(code)[5:7]) == 2 * 213,
    "once for each battle": lambda code: len(list_printed_numbers(code, [13, -1])) >= 13,
    "The order is": lambda code: (
        not re.fullmatch(IN_ORDER, run_scripted(code, typed=[13, 2, -1])[1])
    ),
    "not a count": lambda code: (
        not all(run_scripted(code, typed=typed)[1].endswith("?\n") for typed in ([-1], [13, -1]))
    ),
    "returned True": lambda code: estimate_win_share(code, 1, 5) == 1,
    "returned False": lambda code: estimate_win_share(code, 9, 1) == 0,
    "True when the defender wins": lambda code: abs(estimate_win_share(code, 2, 1) - 0.246) < 0.06,
    "one attacker left": lambda code: (
        estimate_win_share(code, 1, 1) == 0 < estimate_win_share(code, 2, 1)
    ),
    "very first battle": lambda code: (
        estimate_win_share(code, 9, 3) == 0 < estimate_win_share(code, 9, 2)
    ),
}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_mutant_verdicts_hints_and_traces_match_the_oracle(name):
    expected = observe_behaviour(name, SOLUTIONS[name])
    wrong = hinted = 0
    codes = generate_mutants(name)
    misjudged = []
    for code in codes:
        feedback = check(define_function(code))
        assert_trace_matches_message(feedback)
        is_right = observe_behaviour(name, code) == expected
        if feedback.passed != is_right or not all(
            is_hint_true(name, code, f) for f in feedback.failures
        ):
            misjudged.append(f"{code}\n{feedback}")
        wrong += not feedback.passed
        hinted += any(failure.hint for failure in feedback.failures)
    print(f"{name}: {len(codes)} mutants, {wrong} wrong, {hinted} with a hint")
    assert wrong and not misjudged, "\n\n".join(misjudged)
