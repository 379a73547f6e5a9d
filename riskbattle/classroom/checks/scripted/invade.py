"""invade: replayed from its dice, or held to the exact odds if they cannot be followed."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product, starmap
from typing import NamedTuple

from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.statistics import is_significant
from riskbattle.odds import Rules
from riskbattle.tracing.introspection import Function
lazy from riskbattle.invasions import invasion_odds

from ..failures import Call, Failure, check_parameters, create_failure, indent_lines, match_mistake
from ..feedback import Feedback
from ..helpers import check_helpers
from ..matching import get_type
from . import battles
from .battles import Order, format_dice
from .script import DiceScript, Roll, Run, get_step_limit, run_calls

type Armies = tuple[int, int]

MATCH_UPS: list[Armies] = list(product((1, 2, 3), (1, 2)))
RANDOM_INVASIONS = [*MATCH_UPS, (2, 3), (4, 1), (5, 4), (20, 20)] * 6
# With these dice, one side loses one army in each battle.
LONG_INVASIONS = {(60, 1): [1] * 240, (1, 1_010): [6, 1, 1] * 1_010}
# Where the dice cannot be followed: the invasions to fight at each size.
SAMPLE_SIZES = dict.fromkeys(MATCH_UPS, 5_000) | {(5, 4): 2_000, (20, 20): 3_000}
SAMPLE_SIZES |= {(600, 200): 5, (200, 600): 5}
MAX_LISTED_BATTLES = 3


class Variant(NamedTuple):
    """The rules of an invasion. The defaults are the correct ones."""

    count_pairs_won: Callable[[Roll, int], int] = battles.count_pairs_won
    max_pairs: int = 2
    max_battles: int = 10**9
    idle_attackers: int = 0  # the invasion stops at this many attackers
    idle_dice: int = 0  # attackers that roll no die
    is_inverted: bool = False


CORRECT_RULES = Variant()
STAYS_HOME = "It stops with one attacker left. Here, none stays home."
EQUAL_DICE_TO_ATTACKER = Rules(defender_wins_equal_dice=False)
MISTAKES = {
    Variant(partial(battles.count_pairs_won, rules=EQUAL_DICE_TO_ATTACKER)): (
        "It gives equal dice to the attacker. Who wins those?"
    ),
    Variant(lambda roll, size: max(roll[:size]) > max(roll[size:]), max_pairs=1): (
        "It compares only the highest dice. Is there a second pair?"
    ),
    Variant(max_battles=1): "It stops after the very first battle. Does it fight in a loop?",
    Variant(idle_attackers=1): STAYS_HOME,
    Variant(idle_attackers=1, idle_dice=1): STAYS_HOME,
    Variant(is_inverted=True): "It returns True when the defender wins. When should it be True?",
}


class Replay(NamedTuple):
    battles: list[tuple[Roll, int, int, int]]  # the dice, the attacker's number, and armies left
    winner: bool | None  # None if the dice run out first
    unused_dice: list[int]


def check_invade(function: Function, name: str) -> Feedback:
    if failures := check_parameters(function, 2):
        return Feedback(name, failures)
    create_run, script = partial(_create_run, function, name), DiceScript()
    runs = run_calls(list(map(create_run, RANDOM_INVASIONS)), script)
    if failures := check_helpers(script.helpers, name) or _check_types(runs):
        return Feedback(name, failures)
    order = battles.choose_order(runs, _agrees, script)
    hint = match_mistake(MISTAKES, lambda wrong: all(_agrees(run, order, wrong) for run in runs))
    if not hint and not _can_follow_dice(runs):
        return _compare_with_odds(function, name)

    runs += run_calls(list(starmap(create_run, _list_chosen_invasions(order))), script)
    if (
        isinstance(runs[-1].result.exception, RecursionError)
        and max(runs[-1].call.arguments) > 1_000
    ):
        runs.pop()  # correct recursion cannot go that deep
    if failures := _check_types(runs):
        return Feedback(name, failures)
    if wrong := [run for run in runs if not _agrees(run, order)]:
        run = min(wrong, key=lambda run: (len(run.dice), sum(run.call.arguments)))
        details, cause = _describe_replay(run, _replay(run, order)), "does not follow its dice"
        failure = Failure("Wrong invasion", cause, details, run.call, run.result, hint=hint)
        return Feedback(name, [failure])
    return Feedback(name, [], f"It followed its dice in all {len(runs):,} invasions.")


def _create_run(function: Function, name: str, armies: Armies, dice: Sequence[int] = ()) -> Run:
    return Run(Call(function, name, armies, limit=get_step_limit(sum(armies) // 10 + 5)), 0, dice)


@cache
def _list_chosen_invasions(order: Order) -> list[tuple[Armies, list[int]]]:
    """Return the armies and first dice for every pair of hands, then for the long invasions."""
    invasions = []
    for armies in MATCH_UPS:
        indices = battles.list_indices(order.sides, *armies)
        for roll in battles.list_every_roll(*armies):
            dice = [die for _, die in sorted(zip(indices, roll))]
            invasions.append((armies, order.read_faces(dice)))
    return [*invasions, *LONG_INVASIONS.items()]


def _check_types(runs: list[Run]) -> list[Failure]:
    for run in runs:
        if get_type(run.result.value) not in (bool, int) or run.result.value not in (0, 1):
            return [create_failure(run.call, run.result, True, required="True or False")]
    return []


def _can_follow_dice(runs: list[Run]) -> bool:
    """Return whether one army against one takes two dice, and no long invasion is repeated."""
    long_runs = [tuple(run.dice) for run in runs if len(run.dice) > 20]
    dice_counts = {len(run.dice) for run in runs if run.call.arguments == (1, 1)}
    return dice_counts == {2} and len(set(long_runs)) == len(long_runs)


def _replay(run: Run, order: Order, variant: Variant = CORRECT_RULES) -> Replay:
    """Fight the invasion of `run` by the rules of `variant`, with the dice that it rolled."""
    (attackers, defenders), dice, start = run.call.arguments, order.read_faces(run.dice), 0
    count_pairs_won, max_pairs, max_battles, idle_attackers, idle_dice, is_inverted = variant
    fought: list[tuple[Roll, int, int, int]] = []
    while attackers > idle_attackers and defenders and len(fought) < max_battles:
        size = min(attackers - idle_dice, 3)
        indices = battles.list_indices(order.sides, size, min(defenders, 2))
        if start + len(indices) > len(dice):
            return Replay(fought, None, dice[start:])
        roll = tuple([dice[start + index] for index in indices])
        start, won = start + len(roll), count_pairs_won(roll, size)
        attackers, defenders = attackers + won - min(size, defenders, max_pairs), defenders - won
        fought.append((roll, size, attackers, defenders))
    return Replay(fought, (defenders == 0) != is_inverted, dice[start:])


def _agrees(run: Run, order: Order, variant: Variant = CORRECT_RULES) -> bool:
    replay = _replay(run, order, variant)
    return replay.winner == bool(run.result.value) and not replay.unused_dice


def _describe_replay(run: Run, replay: Replay) -> str:
    lines = [
        f"battle {number}: {format_dice(roll[:size])} against {format_dice(roll[size:])} leaves "
        f"{format_count(attackers, 'attacker')} and {format_count(defenders, 'defender')}"
        for number, (roll, size, attackers, defenders) in enumerate(replay.battles, 1)
    ]
    if not lines:
        return f"{run.call} returned {run.result.value} without rolling the dice for a battle."
    text = f"By the rules, the dice that {run.call} rolled give:"
    text += indent_lines(lines[-MAX_LISTED_BATTLES:])
    if replay.winner is None:
        return f"{text}\nBoth sides still have armies, but it returned {run.result.value}."
    if replay.unused_dice:
        return f"{text}\nThe invasion is over there, but it went on rolling dice."
    return f"{text}\nSo it should return {replay.winner}, but it returned {run.result.value}."


def _compare_with_odds(function: Function, name: str) -> Feedback:
    for armies, run_count in SAMPLE_SIZES.items():
        runs = run_calls([_create_run(function, name, armies) for _ in range(run_count)], None)
        if failures := _check_types(runs):
            return Feedback(name, failures)
        wins, chance = (
            sum(bool(run.result.value) for run in runs),
            invasion_odds(*armies).win_chance,
        )
        if is_significant(wins, run_count, chance):
            details = (
                f"{runs[0].call} was True in {format_percent(wins / run_count, 0)} of "
                f"{run_count:,} calls, but the attacker's chance is {format_percent(chance, 0)}."
            )
            return Feedback(name, [Failure("Wrong odds", "misses the exact odds", details)])
    message = "Its dice could not be followed, but its wins fit the exact odds at every size."
    return Feedback(name, [], message)
