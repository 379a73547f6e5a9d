"""invade: replayed from its dice where they can be seen, and otherwise held to the exact odds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from operator import ge, gt
from typing import Any, NamedTuple

from riskbattle.classroom.checks.battle_log import (
    BattleLog,
    BattleObserver,
    find_die_source,
    get_step_limit,
)
from riskbattle.classroom.checks.die_exercise import is_fair
from riskbattle.classroom.checks.evidence import list_chosen_rolls
from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Kind
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.helpers import check_helpers
from riskbattle.classroom.checks.matching import check_parameters, create_failure, get_type
from riskbattle.common.statistics import is_significant
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult
lazy from riskbattle.invasions import invasion_odds

type Armies = tuple[int, int]

MATCH_UPS: list[Armies] = list(product((1, 2, 3), (1, 2)))
RANDOM_INVASIONS = [*MATCH_UPS, (2, 3), (4, 1), (5, 4), (20, 20)] * 6
# With these dice one side loses one army in each battle, or each side does.
LONGEST_INVASIONS = [((250, 1), [1] * 1_000), ((1, 250), [6, 1, 1] * 250)]
LONGEST_INVASIONS += [((1_100, 1_100), [6, 1, 1, 1, 1] * 1_100)]
# Where the dice cannot be followed: the invasions to fight at each size.
SAMPLE_SIZES = dict.fromkeys(MATCH_UPS, 5_000) | {(5, 4): 2_000, (20, 20): 3_000}
SAMPLE_SIZES |= {(600, 200): 5, (200, 600): 5}
ORDERS = "attacker first", "defender first", "alternating"


class Variant(NamedTuple):
    """The rules of an invasion. The defaults are the correct ones."""

    compare: Any = gt
    max_pairs: int = 2
    max_battles: int = 10**9
    idle_attackers: int = 0  # the invasion stops at this many attackers
    idle_dice: int = 0  # attackers that roll no die
    is_inverted: bool = False


CORRECT_RULES = Variant()
STAYS_HOME = "It stops with one attacker left. Here, none stays home."
MISTAKES: dict[Variant, str] = {
    Variant(compare=ge): "It gives equal dice to the attacker. Who wins those?",
    Variant(max_pairs=1): "It compares only the highest dice. Is there a second pair?",
    Variant(max_battles=1): "It stops after the very first battle. Does it fight in a loop?",
    Variant(idle_attackers=1): STAYS_HOME,
    Variant(idle_attackers=1, idle_dice=1): STAYS_HOME,
    Variant(is_inverted=True): "It returns True when the defender wins. When should it be True?",
}


class Trial(NamedTuple):
    armies: Armies
    log: BattleLog
    result: CallResult


class Replay(NamedTuple):
    battles: list[tuple[list[int], list[int], Armies]]  # each side's dice, and the armies left
    winner: bool | None  # None if the dice run out first
    unused_dice: list[int]


def check_invade(function: Function, name: str) -> Feedback:
    call, observer = Call(function, name), BattleObserver()
    if failures := check_parameters(call, 2):
        return Feedback(name, failures)
    trials = _run_invasions(call, observer, [(armies, ()) for armies in RANDOM_INVASIONS])
    if failures := check_helpers(observer.helpers.values(), name):
        return Feedback(name, failures)
    source = find_die_source([trial.log for trial in trials])
    if not _is_answer(trials[-1].result):
        return Feedback(name, [_create_result_failure(call, trials[-1], source)])
    if not source or not _has_new_fair_dice(trials, source):
        return _compare_with_odds(call)

    order = max(ORDERS, key=lambda order: sum(_agrees(each, source, order) for each in trials))
    hint = _match_mistake(trials, source)
    smallest = [trial for trial in trials if trial.armies == (1, 1)]
    if not hint and any(len(trial.log.draws[source]) != 2 for trial in smallest):
        return _compare_with_odds(call)  # it does not roll its dice battle by battle

    chosen = [(armies, roll) for armies in MATCH_UPS for roll in list_chosen_rolls(*armies)]
    trials += _run_invasions(call, observer, [*chosen, *LONGEST_INVASIONS])
    if isinstance(trials[-1].result.exception, RecursionError) and trials[-1].armies[0] > 1_000:
        trials.pop()  # correct recursion cannot go that deep
    if not _is_answer(trials[-1].result):
        return Feedback(name, [_create_result_failure(call, trials[-1], source)])
    wrong = [trial for trial in trials if not _agrees(trial, source, order)]
    if not wrong:
        return Feedback(name, [], f"It followed its dice in all {len(trials):,} invasions.")
    trial = min(wrong, key=lambda trial: (len(trial.log.draws[source]), sum(trial.armies)))
    replay = replay_invasion(trial.armies, trial.log.draws[source], order)
    call = _create_call(call, trial, source)
    failure = CheckFailure(Kind.WRONG_INVASION, call, replay, trial.result.value, trial.result)
    return Feedback(name, [replace(failure, hint=hint)])


def replay_invasion(
    armies: Armies, dice: list[int], order: str, variant: Variant = CORRECT_RULES
) -> Replay:
    attackers, defenders = armies
    battles: list[tuple[list[int], list[int], Armies]] = []
    start = 0
    while attackers > variant.idle_attackers and defenders and len(battles) < variant.max_battles:
        attacker_size, defender_size = min(attackers - variant.idle_dice, 3), min(defenders, 2)
        roll = dice[start : start + attacker_size + defender_size]
        if len(roll) < attacker_size + defender_size:
            return Replay(battles, None, roll)
        start += len(roll)
        attacker, defender = _deal_roll(roll, attacker_size, order)
        pairs = min(attacker_size, defender_size, variant.max_pairs)
        best = sorted(attacker, reverse=True)[:pairs], sorted(defender, reverse=True)
        won = sum(map(variant.compare, *best))
        attackers, defenders = attackers - (pairs - won), defenders - won
        battles.append((attacker, defender, (attackers, defenders)))
    return Replay(battles, (defenders == 0) != variant.is_inverted, dice[start:])


def _deal_roll(roll: list[int], attacker_size: int, order: str) -> tuple[list[int], list[int]]:
    defender_size = len(roll) - attacker_size
    if order == "attacker first":
        return roll[:attacker_size], roll[attacker_size:]
    if order == "defender first":
        return roll[defender_size:], roll[:defender_size]
    paired = 2 * min(attacker_size, defender_size)
    attacker, defender = roll[:paired:2], roll[1:paired:2]
    (attacker if attacker_size > defender_size else defender).extend(roll[paired:])
    return attacker, defender


def _run_invasions(
    call: Call, observer: BattleObserver, invasions: Sequence[tuple[Armies, Sequence[int]]]
) -> list[Trial]:
    """Fight each invasion, starting with the dice given, until one returns no answer."""
    trials = []
    with Monitor(call.function, SEED, observer=observer, dice=()) as monitor:
        for armies, dice in invasions:
            observer.log, monitor.patches.faces = BattleLog(), iter(dice)
            result = monitor.call(call.function, armies, _get_limit(armies))
            monitor.output.clear()
            trials.append(Trial(armies, observer.log, result))
            if not _is_answer(result):
                break
    return trials


def _get_limit(armies: Armies) -> int:
    return get_step_limit(sum(armies) // 10 + 5)


def _is_answer(result: CallResult) -> bool:
    return get_type(result.value) in (bool, int) and result.value in (0, 1)


def _agrees(trial: Trial, source: str, order: str, variant: Variant = CORRECT_RULES) -> bool:
    replay = replay_invasion(trial.armies, trial.log.draws[source], order, variant)
    return replay.winner == bool(trial.result.value) and not replay.unused_dice


def _has_new_fair_dice(trials: list[Trial], source: str) -> bool:
    sequences = [tuple(trial.log.draws[source]) for trial in trials]
    long_sequences = [dice for dice in sequences if len(dice) > 20]
    are_distinct = len(set(long_sequences)) == len(long_sequences)
    return are_distinct and is_fair([die for dice in sequences for die in dice])


def _match_mistake(trials: list[Trial], source: str) -> str:
    for variant, order in product(MISTAKES, ORDERS):
        if all(_agrees(trial, source, order, variant) for trial in trials):
            return MISTAKES[variant]
    for value in True, False:
        if all(bool(trial.result.value) == value for trial in trials):
            return f"Every call returned {value}. Can what it returns ever be {not value}?"
    return ""


def _create_call(call: Call, trial: Trial, source: str) -> Call:
    """Return the call that repeats `trial`, by supplying the dice that it rolled."""
    dice = trial.log.draws[source]
    offset = 1 if 0 in dice else 0  # a die numbered from 0 to 5
    dice = [die + offset for die in dice]
    return replace(call, arguments=trial.armies, dice=dice, limit=_get_limit(trial.armies))


def _create_result_failure(call: Call, trial: Trial, source: str | None) -> CheckFailure:
    call = _create_call(call, trial, source or min(trial.log.draws, default=""))
    return create_failure(call, trial.result, True, required="True or False")


def _compare_with_odds(call: Call) -> Feedback:
    monitor = Monitor(call.function, SEED)
    for armies, run_count in SAMPLE_SIZES.items():
        call, wins = replace(call, arguments=armies, limit=_get_limit(armies)), 0
        with monitor:
            for _ in range(run_count):
                result = monitor.call(call.function, armies, call.limit)
                monitor.output.clear()
                if not _is_answer(result):
                    failure = create_failure(call, result, True, required="True or False")
                    return Feedback(call.name, [failure])
                wins += bool(result.value)
        chance = invasion_odds(*armies).win_chance
        if is_significant(wins, run_count, chance):
            failure = CheckFailure(Kind.WRONG_WIN_RATE, call, chance, wins / run_count)
            return Feedback(call.name, [replace(failure, context={"run_count": run_count})])
    message = "Its dice could not be followed, but its wins fit the exact odds at every size."
    return Feedback(call.name, [], message)
