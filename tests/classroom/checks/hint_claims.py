"""The claim that each hint makes, stated again from its words and tested with the oracle."""

import re
from itertools import product

from tests.classroom.checks.oracle import FACES, INPUTS, SCORES, observe_behaviour, run_scripted
from tests.student_code import SOLUTIONS, define_function

# The hints under these verdicts restate the error or the result that is shown.
SELF_EVIDENT_VERDICTS = ("Raised an error", "Returned None", "Wrong type")
WON, LOST, TIED = map(SCORES[:13].count, (1, -1, 0))


def is_hint_true(name, code, failure):
    """Return whether the hint of `failure` holds for `code`. A hint with no claim raises."""
    if not failure.hint or failure.verdict in SELF_EVIDENT_VERDICTS:
        return True
    if "is inside the loop" in failure.hint:
        return bool(re.search(r"\n {8,}return", code))
    if "has the same values" in failure.hint:
        return failure.verdict == "Did not finish"
    if name not in INPUTS:
        return find_claim(CODE_CLAIMS, failure.hint)(code)
    claim = find_claim(CASE_CLAIMS, failure.hint)
    wrong_cases = list_wrong_cases(name, code, len(failure.call.arguments))
    return all(claim(*case) for case in wrong_cases)


def find_claim(claims, hint):
    matching_claims = [claim for words, claim in claims.items() if words in hint]
    assert len(matching_claims) == 1, hint
    return matching_claims[0]


def list_wrong_cases(name, code, argument_count):
    """Return (arguments, actual, expected) for each input on which `code` gives a wrong int."""
    actual_outcomes = observe_behaviour(name, code)
    expected_outcomes = observe_behaviour(name, SOLUTIONS[name])
    cases = []
    for arguments, actual, expected in zip(INPUTS[name], actual_outcomes, expected_outcomes):
        if actual != expected and actual.value_type is int and len(arguments) == argument_count:
            cases.append((arguments, actual.value, expected.value))
    return cases


def get_return_value(code, *arguments, typed=()):
    return run_scripted(code, *arguments, typed=typed).outcome.value


def list_printed_numbers(code, typed=(13, 200, -1)):
    output = run_scripted(code, typed=typed).output
    return [float(number) for number in re.findall(r"-?[\d.]+", output)]


def count_battles(code, *requested_counts):
    """Return the battles that a function or a program fights for `requested_counts`."""
    if code.startswith("def main"):
        run = run_scripted(code, typed=[*requested_counts, -1])
    else:
        run = run_scripted(code, *requested_counts)
    return len(SCORES) - len(run.unused_scores)


def prints_after_sentinel(code):
    return not run_scripted(code, typed=[13, -1]).output.endswith("?\n")


def estimate_win_share(code, *armies):
    function = define_function(code)
    return sum(function(*armies) for _ in range(1_000)) / 1_000


def count_rolls(score, sides):
    roll_count = 0
    for roll in product(range(sides), repeat=5):
        attacker = sorted(roll[:3])
        defender = sorted(roll[3:])
        if (attacker[2] > defender[1]) + (attacker[1] > defender[0]) - 1 == score:
            roll_count += 1
    return roll_count


# Each of these holds for every wrong case: its arguments, and the actual and the expected result.
CASE_CLAIMS = {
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
    "pair is equal dice": lambda d, actual, expected: set(d[0]) & set(d[1]) and actual > expected,
    "only the first pair": lambda d, actual, expected: actual == (max(d[0]) > max(d[1])),
    "one side fewer": lambda d, actual, expected: actual == count_rolls(1, d[0] - 1),
    "the defender's wins": lambda d, actual, expected: actual == count_rolls(-1, d[0]),
    "are the ties": lambda d, actual, expected: actual == count_rolls(0, d[0]),
    "every roll": lambda d, actual, expected: actual == d[0] ** 5,
}
# Each of these holds for the code as a whole.
CODE_CLAIMS = {
    "upper limit": lambda code: (
        {outcome.value for outcome in observe_behaviour("new_die_val", code)} != set(FACES)
    ),
    "first count is left out": lambda code: get_return_value(code, typed=[9, 70, -1]) == 69,
    "-1 is added too": lambda code: get_return_value(code, typed=[9, 70, -1]) == 78,
    "last count alone": lambda code: get_return_value(code, typed=[9, 70, -1]) == 70,
    "wins are swapped": lambda code: get_return_value(code, 13) == (LOST, WON, TIED),
    "ties are swapped": lambda code: get_return_value(code, 13) == (WON, TIED, LOST),
    "number of ties": lambda code: get_return_value(code, 13) == TIED,
    "attacker's share": lambda code: get_return_value(code, 13) == WON / 13,
    "defender's share": lambda code: get_return_value(code, 13) == LOST / 13,
    "share has lost": lambda code: get_return_value(code, 13) == 0,
    "one battle too few": lambda code: count_battles(code, 13) == 12,
    "one battle too many": lambda code: count_battles(code, 13) == 14,
    "the first count every time": lambda code: count_battles(code, 13, 2) >= 2 * 13,
    "leave out the ties": lambda code: (
        list_printed_numbers(code)[0] == 2 * WON or list_printed_numbers(code)[1] == 2 * LOST
    ),
    "a lost battle cost": lambda code: list_printed_numbers(code)[:2] == [WON + TIED, LOST + TIED],
    "lost their decimals": lambda code: all(map(float.is_integer, list_printed_numbers(code))),
    "start from zero": lambda code: sum(list_printed_numbers(code)[5:7]) == 2 * 213,
    "once for each battle": lambda code: len(list_printed_numbers(code, [13, -1])) >= 13,
    "after the next prompt": prints_after_sentinel,
    "only after -1 is typed": prints_after_sentinel,
    "True when the defender wins": lambda code: abs(estimate_win_share(code, 2, 1) - 0.246) < 0.06,
    "one attacker left": lambda code: (
        estimate_win_share(code, 1, 1) == 0 < estimate_win_share(code, 2, 1)
    ),
    "very first battle": lambda code: (
        estimate_win_share(code, 9, 3) == 0 < estimate_win_share(code, 9, 2)
    ),
}
