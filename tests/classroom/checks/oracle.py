"""The behaviour of an answer to each exercise, observed without the checker's monitor."""

import contextlib
import io
import random
import sys
from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

from riskbattle import invasion_odds
from tests.student_code import define_function

FACES = range(1, 7)
SCORES = random.Random(2).choices([1, 0, -1], k=900)
ONE_DIE = list(product(FACES))
TWO_DICE = list(product(FACES, repeat=2))
THREE_DICE = list(product(FACES, repeat=3))
INPUTS = {
    "biggest_die": TWO_DICE + THREE_DICE,
    "second_die": TWO_DICE + THREE_DICE,
    "battle_score": [d for d in product(FACES, repeat=4) if d[0] >= d[1] and d[2] >= d[3]],
    "pairs_won": list(product(ONE_DIE + TWO_DICE + THREE_DICE, ONE_DIE + TWO_DICE)),
    "count_wins": [(2,), (3,), (4,)],
}
FUNCTIONS_WITH_WHILE = ("add_up_counts", "main", "invade")
MAX_LINE_COUNT = 200_000
INVASION_COUNT = 400
WIN_SHARE_TOLERANCE = 0.11


class Outcome(NamedTuple):
    """The type and the value of a call's result. For an exception, the type is its class."""

    value_type: type
    value: object = None


class ScriptedRun(NamedTuple):
    outcome: Outcome
    output: str  # with "?" for each prompt
    unused_scores: list[int]
    unused_input: list[int]


def call_bounded(function, *arguments):
    """Return the outcome of a call. An endless one raises, as no mutant has an `except`."""
    remaining_lines = iter(range(MAX_LINE_COUNT))

    def count_line(*event):
        next(remaining_lines)
        return count_line

    previous_trace = sys.gettrace()
    if function.__name__ in FUNCTIONS_WITH_WHILE:
        sys.settrace(count_line)
    try:
        value = function(*arguments)
        return Outcome(type(value), value)
    except Exception as exception:
        return Outcome(type(exception))
    finally:
        sys.settrace(previous_trace)


def run_scripted(code, *arguments, typed=()):
    """Run `code` with SCORES as its battles, and `typed` as its input."""
    scores = iter(SCORES)
    input_lines = iter(typed)

    def read_line(prompt):
        print("?")
        return str(next(input_lines))

    function = define_function(code, one_battle=scores.__next__, input=read_line)
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        outcome = call_bounded(function, *arguments)
    return ScriptedRun(outcome, stdout.getvalue(), list(scores), list(input_lines))


@cache
def observe_behaviour(name, code):
    """Return a value that is equal for two answers to exercise `name` if both are right."""
    if name in ("main", "add_up_counts"):
        return [run_scripted(code, typed=typed) for typed in ([-1], [13, 1, 200, 2, -1])]
    if name in ("fight_battles", "estimate_ties"):
        return [run_scripted(code, battle_count) for battle_count in (1, 2, 13, 200)]
    function = define_function(code)
    if name == "new_die_val":
        return observe_die(function)
    if name == "invade":
        return observe_invasions(function)
    return [call_bounded(function, *map(convert_hand, arguments)) for arguments in INPUTS[name]]


def convert_hand(argument):
    return list(argument) if isinstance(argument, tuple) else argument


def observe_die(function):
    """Return, for each outcome of `function`, whether it comes about one time in six."""
    counts = Counter(call_bounded(function) for _ in range(6_000))
    return {outcome: 850 < count < 1_150 for outcome, count in counts.items()}


def observe_invasions(function):
    for armies in [*product(range(1, 5), repeat=2), (12, 12)]:
        win_count = 0
        for _ in range(INVASION_COUNT):
            outcome = call_bounded(function, *armies)
            if outcome.value_type is not bool:
                return f"wrong type at {armies}"
            win_count += outcome.value
        error = win_count / INVASION_COUNT - invasion_odds(*armies).win_chance
        if abs(error) > WIN_SHARE_TOLERANCE:
            return f"wrong odds at {armies}"
    return "right"
