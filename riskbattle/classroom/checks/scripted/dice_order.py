"""Inferring which of a run's dice belong to which side of which battle.

Only `invade` needs this, and code that does not pass its dice to the utilities.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice, permutations, product
from typing import NamedTuple

from .totals import ATTACKER_DIE_COUNT, DEFENDER_DIE_COUNT, DICE_PER_BATTLE, Roll

MAX_UNEXPLAINED_SHARE = 0.25  # an order that misses this share of the runs is not the student's


class DiceOrder(NamedTuple):
    """One way in which a correct program may roll its dice. The default is the usual one."""

    sides: str = "AAADD"  # the side of each of a battle's dice, as they are rolled
    batch_sizes: tuple[int, ...] = (5,)  # each batch is rolled for every battle before the next
    is_mirrored: bool = False  # the lowest draw from `random` is a 6
    leading_spare_count: int = 0  # dice that come first, and belong to no battle
    trailing_spare_count: int = 0  # dice that come last, and belong to no battle

    def convert_faces(self, dice: Sequence[int]) -> Sequence[int]:
        """Convert the faces that were supplied to those that the code saw, or the reverse."""
        if self.is_mirrored:
            return [7 - die for die in dice]
        return dice

    def deal(self, dice: Sequence[int]) -> list[Roll]:
        """Return the roll of each battle that `dice` are enough for.

        >>> DiceOrder("DDAAA", leading_spare_count=1).deal([6, 4, 2, 1, 5, 3])
        [Roll(attacker=(1, 5, 3), defender=(4, 2))]
        """
        return self._split(self.convert_faces(dice))

    def arrange(self, rolls: Sequence[Roll]) -> Sequence[int]:
        """Return the dice that `deal` turns into `rolls`."""
        spare_count = self.leading_spare_count + self.trailing_spare_count
        dice = [1] * (DICE_PER_BATTLE * len(rolls) + spare_count)
        for indices, roll in zip(self._split(range(len(dice))), rolls, strict=True):
            battle_indices = indices.attacker + indices.defender
            for index, die in zip(battle_indices, roll.attacker + roll.defender):
                dice[index] = die
        return self.convert_faces(dice)

    def _split(self, dice: Sequence[int]) -> list[Roll]:
        spare_count = self.leading_spare_count + self.trailing_spare_count
        battle_count = max(len(dice) - spare_count, 0) // DICE_PER_BATTLE
        columns: list[Sequence[int]] = []  # for each of the five dice, its face in every battle
        start = self.leading_spare_count
        for batch_size in self.batch_sizes:
            end = start + batch_size * battle_count
            columns += [dice[start + offset : end : batch_size] for offset in range(batch_size)]
            start = end
        indices = get_side_indices(self.sides)
        attacker_hands = zip(*(columns[index] for index in indices.attacker))
        defender_hands = zip(*(columns[index] for index in indices.defender))
        return list(map(Roll, attacker_hands, defender_hands))


# Each battle's five dice are rolled together, with the sides in any order.
UNBATCHED_ORDERS = [
    DiceOrder(sides) for sides in dict.fromkeys(map("".join, permutations(DiceOrder().sides)))
]
BATCHED_ORDERS = [
    DiceOrder("AAADD", batch_sizes=(3, 2)),  # all the attacker's hands, then all the defender's
    DiceOrder("DDAAA", batch_sizes=(2, 3)),
    DiceOrder("AAADD", batch_sizes=(1, 1, 1, 1, 1)),  # a list for each of the five dice
    DiceOrder("DDAAA", batch_sizes=(1, 1, 1, 1, 1)),
]


@cache
def get_side_indices(
    sides: str,
    attacker_die_count: int = ATTACKER_DIE_COUNT,
    defender_die_count: int = DEFENDER_DIE_COUNT,
) -> Roll:
    """Return the indices of each side's dice among a battle's dice, which are rolled as `sides`.

    A side with fewer dice skips its last ones.

    >>> get_side_indices("ADADA"), get_side_indices("ADADA", 1, 2)
    (Roll(attacker=(0, 2, 4), defender=(1, 3)), Roll(attacker=(0,), defender=(1, 2)))
    """
    attacker: list[int] = []
    defender: list[int] = []
    for side in sides:
        index = len(attacker) + len(defender)
        if side == "A" and len(attacker) < attacker_die_count:
            attacker.append(index)
        elif side == "D" and len(defender) < defender_die_count:
            defender.append(index)
    return Roll(tuple(attacker), tuple(defender))


def list_variants(
    orders: Sequence[DiceOrder], has_die_function: bool, spare_counts: Iterable[int] = (0,)
) -> list[DiceOrder]:
    """Return `orders` with each of `spare_counts` at either end, the most usual first.

    Without a new_die_val only draws from `random` are seen, so each order may also be mirrored.
    """
    mirror_options = [False] if has_die_function else [False, True]
    variants = []
    for spare_count, is_mirrored, order in product(spare_counts, mirror_options, orders):
        order = order._replace(is_mirrored=is_mirrored)
        variants.append(order._replace(trailing_spare_count=spare_count))
        variants.append(order._replace(leading_spare_count=spare_count))
    return list(dict.fromkeys(variants))


def choose_order[R](
    runs: Sequence[R], orders: Sequence[DiceOrder], explains: Callable[[DiceOrder, R], bool]
) -> DiceOrder:
    """Return the one of `orders` that `explains` the most `runs`, or the first if none fits."""
    best_order = orders[0]
    fewest_misses = math.ceil(MAX_UNEXPLAINED_SHARE * len(runs))
    for order in orders:
        missed_runs = (run for run in runs if not explains(order, run))
        miss_count = len(list(islice(missed_runs, fewest_misses)))  # stop once it cannot be best
        if miss_count < fewest_misses:
            best_order = order
            fewest_misses = miss_count
    return best_order
