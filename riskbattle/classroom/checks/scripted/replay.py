"""Replaying an invasion from the dice that a student's `invade` rolled."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from .dice_order import DiceOrder, get_side_indices
from .observations import Run
from .totals import ATTACKER_DIE_COUNT, DEFENDER_DIE_COUNT, Roll, count_pairs_won


class InvasionRules(NamedTuple):
    """The rules by which an invasion is replayed. The defaults are the correct ones."""

    count_pairs_won: Callable[[Roll], int] = count_pairs_won
    max_pair_count: int = 2
    max_battle_count: int | None = None
    final_attacker_count: int = 0  # the invasion stops when this many attackers are left
    idle_attacker_count: int = 0  # this many attackers roll no die
    is_result_inverted: bool = False


CORRECT_RULES = InvasionRules()


class ReplayedBattle(NamedTuple):
    """The dice of one battle, and the armies that are left after it."""

    roll: Roll
    attackers: int
    defenders: int


class Replay(NamedTuple):
    """An invasion, as far as the dice of a run decide it."""

    battles: list[ReplayedBattle]
    result: bool | None  # what `invade` should return; None if the dice ran out first
    unused_die_count: int


def replay_invasion(run: Run, order: DiceOrder, rules: InvasionRules = CORRECT_RULES) -> Replay:
    """Fight the invasion of `run` by `rules`, with its dice taken in `order`."""
    attackers, defenders = run.call.arguments
    dice = tuple(order.convert_faces(run.log.dice))
    start = 0
    battles: list[ReplayedBattle] = []
    while attackers > rules.final_attacker_count and defenders > 0:
        if len(battles) == rules.max_battle_count:
            break
        attacker_die_count = min(attackers - rules.idle_attacker_count, ATTACKER_DIE_COUNT)
        defender_die_count = min(defenders, DEFENDER_DIE_COUNT)
        end = start + attacker_die_count + defender_die_count
        if end > len(dice):
            return Replay(battles, None, len(dice) - start)
        roll = _deal_roll(dice[start:end], order.sides, attacker_die_count)
        start = end
        pair_count = min(attacker_die_count, defender_die_count, rules.max_pair_count)
        won_count = rules.count_pairs_won(roll)
        attackers -= pair_count - won_count
        defenders -= won_count
        battles.append(ReplayedBattle(roll, attackers, defenders))
    has_attacker_won = defenders == 0
    return Replay(battles, has_attacker_won != rules.is_result_inverted, len(dice) - start)


def follows_rules(order: DiceOrder, run: Run, rules: InvasionRules = CORRECT_RULES) -> bool:
    """Return whether `rules` give the result of `run` from exactly its dice, taken in `order`."""
    replay = replay_invasion(run, order, rules)
    return replay.result == bool(run.result.value) and replay.unused_die_count == 0


@cache
def _deal_roll(dice: tuple[int, ...], sides: str, attacker_die_count: int) -> Roll:
    """Return the `dice` of one battle by side. They were rolled in the order `sides`."""
    indices = get_side_indices(sides, attacker_die_count, len(dice) - attacker_die_count)
    attacker = [dice[index] for index in indices.attacker]
    defender = [dice[index] for index in indices.defender]
    return Roll(tuple(attacker), tuple(defender))
