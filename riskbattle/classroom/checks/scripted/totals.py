"""The reference rules of a battle, and the totals of many battles."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement, cycle, permutations, product
from typing import NamedTuple, Self

from riskbattle.odds import Rules, compare_pairs

from ..utility_exercises import FACES

ATTACKER_DIE_COUNT = 3
DEFENDER_DIE_COUNT = 2
DICE_PER_BATTLE = ATTACKER_DIE_COUNT + DEFENDER_DIE_COUNT
SCORES = (1, -1, 0)


class Roll(NamedTuple):
    """Each side's dice in one battle."""

    attacker: tuple[int, ...]
    defender: tuple[int, ...]


class Totals(NamedTuple):
    """The number of battles with each outcome. Unlike a Tally, all three may be zero."""

    attacker_wins: int
    defender_wins: int
    ties: int

    @classmethod
    def from_scores(cls, scores: Sequence[int | None]) -> Self:
        """Return the totals of `scores`, each of which is 1, -1 or 0."""
        return cls(*(scores.count(score) for score in SCORES))

    @property
    def battle_count(self) -> int:
        """The number of battles in all."""
        return sum(self)


@cache
def count_pairs_won(roll: Roll, rules: Rules = Rules()) -> int:
    """Return the number of pairs of dice in `roll` that the attacker wins under `rules`."""
    attacker = sorted(roll.attacker, reverse=True)
    defender = sorted(roll.defender, reverse=True)
    return sum(compare_pairs(attacker, defender, rules))


def score_roll(roll: Roll) -> int:
    """Return the correct score of `roll`, which has three dice against two."""
    return count_pairs_won(roll) - 1


@cache
def list_every_roll(
    attacker_die_count: int = ATTACKER_DIE_COUNT, defender_die_count: int = DEFENDER_DIE_COUNT
) -> list[Roll]:
    """Return each pair of hands once, lowest dice first. The order within a hand varies."""
    attacker_hands = _list_hand_orders(attacker_die_count)
    defender_hands = _list_hand_orders(defender_die_count)
    rolls = [
        Roll(next(attacker_orders), next(defender_orders))
        for attacker_orders, defender_orders in product(attacker_hands, defender_hands)
    ]
    return sorted(rolls, key=lambda roll: sum(roll.attacker + roll.defender))


def format_dice(dice: Sequence[int]) -> str:
    """Return `dice` as text, such as "1, 5, 4"."""
    return ", ".join(map(str, dice))


def _list_hand_orders(die_count: int) -> list[cycle[tuple[int, ...]]]:
    """Return, for each hand of `die_count` dice, an endless iterator over its orders."""
    hands = combinations_with_replacement(FACES, die_count)
    return [cycle(dict.fromkeys(permutations(hand))) for hand in hands]
