"""The check of `invade`: replayed from its dice or, if they cannot be followed, by the odds."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product

from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.statistics import is_significant
from riskbattle.odds import Rules
from riskbattle.tracing.introspection import Function
lazy from riskbattle.invasions import invasion_odds

from ..failures import (
    Failure,
    Mistake,
    check_parameters,
    create_type_failure,
    find_first_failure,
    indent_lines,
    match_mistake,
)
from ..feedback import Feedback
from ..helpers import check_helpers
from ..matching import get_type
from .dice_order import UNBATCHED_ORDERS, DiceOrder, choose_order, get_side_indices, list_variants
from .observations import Run
from .observe.dice_observer import DiceObserver
from .observe.function_runs import Request, run_calls
from .replay import InvasionRules, Replay, ReplayedBattle, follows_rules, replay_invasion
from .totals import Roll, count_pairs_won, format_dice, list_every_roll

type Armies = tuple[int, int]  # the attackers, and the defenders

MATCH_UPS: list[Armies] = list(product((1, 2, 3), (1, 2)))
RANDOM_INVASIONS: list[Armies] = [*MATCH_UPS, (2, 3), (4, 1), (5, 4), (20, 20)] * 6
# With these dice, one side loses one army in each battle.
LONG_INVASIONS: dict[Armies, list[int]] = {(60, 1): [1] * 240, (1, 1_010): [6, 1, 1] * 1_010}
MAX_RECURSIVE_ARMY_COUNT = 1_000  # correct recursion cannot go deeper
# Where the dice cannot be followed: the number of invasions to fight at each size.
SAMPLE_SIZES: dict[Armies, int] = {
    **dict.fromkeys(MATCH_UPS, 5_000),
    (5, 4): 2_000,
    (20, 20): 3_000,
    (600, 200): 5,
    (200, 600): 5,
}
MIN_UNIQUE_DIE_COUNT = 21  # two invasions do not roll this many equal dice by chance
MAX_LISTED_BATTLES = 3
BASE_STEP_LIMIT = 11_500
STEPS_PER_ARMY = 30


def _compare_highest_dice(roll: Roll) -> int:
    return int(max(roll.attacker) > max(roll.defender))


LEAVES_ONE_AT_HOME = Mistake(
    "one attacker stays home", "It stops with one attacker left. Here, none stays home."
)
WRONG_RULES = {
    InvasionRules(partial(count_pairs_won, rules=Rules(defender_wins_equal_dice=False))): Mistake(
        "equal dice go to the attacker", "It gives equal dice to the attacker. Who wins those?"
    ),
    InvasionRules(_compare_highest_dice, max_pair_count=1): Mistake(
        "it compares only the highest dice",
        "It compares only the highest dice. Is there a second pair?",
    ),
    InvasionRules(max_battle_count=1): Mistake(
        "it fights one battle", "It stops after the very first battle. Does it fight in a loop?"
    ),
    InvasionRules(final_attacker_count=1): LEAVES_ONE_AT_HOME,
    InvasionRules(final_attacker_count=1, idle_attacker_count=1): LEAVES_ONE_AT_HOME,
    InvasionRules(is_result_inverted=True): Mistake(
        "True and False are swapped",
        "It returns True when the defender wins. When should it be True?",
    ),
}


def check_invade(function: Function, name: str) -> Feedback:
    """Return the feedback on `function`, an `invade` that the student calls `name`."""
    if failure := check_parameters(function, 2):
        return Feedback(name, [failure])
    observer = DiceObserver()
    runs = run_calls(function, name, list(map(_create_request, RANDOM_INVASIONS)), observer)
    if failures := check_helpers(observer.helpers, name):
        return Feedback(name, failures)
    if failure := find_first_failure(_judge_type, runs):
        return Feedback(name, [failure])

    orders = list_variants(UNBATCHED_ORDERS, observer.has_die_function)
    order = choose_order(runs, orders, follows_rules)
    mistake = match_mistake(WRONG_RULES, partial(_explains_runs, runs, order))
    if mistake is None and not _can_follow_dice(runs):
        return _check_odds(function, name)

    chosen_runs = run_calls(function, name, _list_chosen_requests(order), observer)
    runs += [run for run in chosen_runs if not _is_too_deep_for_recursion(run)]
    if failure := find_first_failure(_judge_type, runs):
        return Feedback(name, [failure])
    if failure := _judge_replays(runs, order):
        return Feedback(name, [failure.attribute_to(mistake)])
    return Feedback(name, [], f"It followed its dice in all {len(runs):,} invasions.")


def _create_request(armies: Armies, dice: Sequence[int] = ()) -> Request:
    return Request(armies, BASE_STEP_LIMIT + STEPS_PER_ARMY * sum(armies), dice)


@cache
def _list_chosen_requests(order: DiceOrder) -> list[Request]:
    """Return an invasion that starts with each pair of hands, then the long invasions."""
    requests = []
    for armies in MATCH_UPS:
        indices = get_side_indices(order.sides, *armies)
        for roll in list_every_roll(*armies):
            dice_by_index = zip(indices.attacker + indices.defender, roll.attacker + roll.defender)
            dice = [die for _, die in sorted(dice_by_index)]
            requests.append(_create_request(armies, order.convert_faces(dice)))
    return requests + [_create_request(armies, dice) for armies, dice in LONG_INVASIONS.items()]


def _is_too_deep_for_recursion(run: Run) -> bool:
    is_long = max(run.call.arguments) > MAX_RECURSIVE_ARMY_COUNT
    return is_long and isinstance(run.result.exception, RecursionError)


def _explains_runs(runs: list[Run], order: DiceOrder, rules: InvasionRules) -> bool:
    return all(follows_rules(order, run, rules) for run in runs)


def _can_follow_dice(runs: list[Run]) -> bool:
    """Return whether one army against one takes two dice, and no long invasion is repeated."""
    die_counts = {len(run.log.dice) for run in runs if run.call.arguments == (1, 1)}
    long_dice = [run.log.dice for run in runs if len(run.log.dice) >= MIN_UNIQUE_DIE_COUNT]
    return die_counts == {2} and len(set(long_dice)) == len(long_dice)


def _judge_type(run: Run) -> Failure | None:
    value = run.result.value
    if get_type(value) in (bool, int) and value in (0, 1):
        return None
    return create_type_failure(run.call, run.result, "True or False")


def _judge_replays(runs: list[Run], order: DiceOrder) -> Failure | None:
    """Return a failure for the shortest of `runs` that does not follow the rules."""
    wrong_runs = [run for run in runs if not follows_rules(order, run)]
    if not wrong_runs:
        return None
    run = min(wrong_runs, key=lambda run: (len(run.log.dice), sum(run.call.arguments)))
    return Failure(
        verdict="Wrong invasion",
        symptom="does not follow its dice",
        details=_describe_replay(run, replay_invasion(run, order)),
        call=run.call,
        result=run.result,
    )


def _describe_replay(run: Run, replay: Replay) -> str:
    value = run.result.value
    if not replay.battles:
        return f"{run.call} returned {value} without rolling the dice for a battle."
    if replay.result is None:
        conclusion = f"Both sides still have armies, but it returned {value}."
    elif replay.unused_die_count:
        conclusion = "The invasion is over there, but it continued to roll dice."
    else:
        conclusion = f"So it should return {replay.result}, but it returned {value}."
    lines = [_describe_battle(number, battle) for number, battle in enumerate(replay.battles, 1)]
    battles_text = indent_lines(lines[-MAX_LISTED_BATTLES:])
    return f"By the rules, the dice that {run.call} rolled give:{battles_text}\n{conclusion}"


def _describe_battle(number: int, battle: ReplayedBattle) -> str:
    return (
        f"battle {number}: {format_dice(battle.roll.attacker)} against "
        f"{format_dice(battle.roll.defender)} leaves {format_count(battle.attackers, 'attacker')} "
        f"and {format_count(battle.defenders, 'defender')}"
    )


def _check_odds(function: Function, name: str) -> Feedback:
    for armies, run_count in SAMPLE_SIZES.items():
        runs = run_calls(function, name, [_create_request(armies)] * run_count, observer=None)
        if failure := find_first_failure(_judge_type, runs) or _judge_win_share(runs, armies):
            return Feedback(name, [failure])
    message = "Its dice could not be followed, but its wins fit the exact odds at every size."
    return Feedback(name, [], message)


def _judge_win_share(runs: list[Run], armies: Armies) -> Failure | None:
    win_count = len([run for run in runs if run.result.value])
    chance = invasion_odds(*armies).win_chance
    if not is_significant(win_count, len(runs), chance):
        return None
    details = (
        f"{runs[0].call} was True in {format_percent(win_count / len(runs), 0)} of "
        f"{len(runs):,} calls, but the attacker's chance is {format_percent(chance, 0)}."
    )
    return Failure(verdict="Wrong odds", symptom="does not fit the exact odds", details=details)
