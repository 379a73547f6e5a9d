"""Other implementations that compute the same results as riskbattle."""

import sys
from functools import cache

import icepool
import numba
import numpy as np

from riskbattle import Rules
from riskbattle.odds import ByteArray

BATTLES_PER_BATCH = 100_000

# A script for `python -c`. Its argument is the number of battles.
PLAIN_LOOP_SCRIPT = """
import random, sys
counts = [0, 0, 0]
for _ in range(int(sys.argv[1])):
    attacker = sorted([random.randint(1, 6), random.randint(1, 6), random.randint(1, 6)])
    defender = sorted([random.randint(1, 6), random.randint(1, 6)])
    counts[(attacker[2] > defender[1]) + (attacker[1] > defender[0])] += 1
print(counts)
"""


@numba.njit
def run_numba_loop(battle_count: int, outcome_table: ByteArray) -> np.ndarray:
    """Look up `battle_count` random rolls in `outcome_table`. Return the counts by outcome code."""
    counts = np.zeros(4, np.int64)
    for _ in range(battle_count):
        roll_number = np.random.randint(0, 7776)
        counts[outcome_table[roll_number]] += 1
    return counts


def roll_and_sort(battle_count: int, rules: Rules = Rules()) -> np.ndarray:
    """Roll every die of `battle_count` battles under `rules` with NumPy, then sort and compare.

    Return the numbers of battles in which the attacker won 0, 1 and 2 pairs.
    """
    generator = np.random.default_rng()
    compare = np.greater if rules.defender_wins_equal_dice else np.greater_equal
    counts = np.zeros(3, np.int64)
    for start in range(0, battle_count, BATTLES_PER_BATCH):
        batch_size = min(BATTLES_PER_BATCH, battle_count - start)
        attacker = generator.integers(rules.attacker_sides, size=(batch_size, rules.attacker_dice))
        defender = generator.integers(rules.defender_sides, size=(batch_size, rules.defender_dice))
        attacker_best = np.sort(attacker)[:, -rules.pairs :]
        defender_best = np.sort(defender)[:, -rules.pairs :]
        pairs_won = compare(attacker_best, defender_best).sum(axis=1)
        counts += np.bincount(pairs_won, minlength=3)
    return counts


def solve_with_icepool(attackers: int, defenders: int) -> float:
    """Return the chance that `attackers` armies win an invasion against `defenders` armies."""
    pairs_won_dice = {}  # the distribution of pairs won, by each side's number of dice
    for attacker_dice in 1, 2, 3:
        for defender_dice in 1, 2:
            pairs_won_dice[attacker_dice, defender_dice] = icepool.map(
                _count_pairs_won, icepool.d6.pool(attacker_dice), icepool.d6.pool(defender_dice)
            )

    # A cached recursion is the fastest use of icepool that we found. Die.map with `repeat` takes
    # at least twice as long.
    @cache
    def compute_win_die(attackers_left: int, defenders_left: int) -> icepool.Die:
        if attackers_left == 0 or defenders_left == 0:
            return icepool.Die([defenders_left == 0])
        pair_count = min(attackers_left, defenders_left, 2)
        pairs_won_die = pairs_won_dice[min(attackers_left, 3), min(defenders_left, 2)]

        def continue_invasion(pairs_won: int) -> icepool.Die:
            pairs_lost = pair_count - pairs_won
            return compute_win_die(attackers_left - pairs_lost, defenders_left - pairs_won)

        return pairs_won_die.map(continue_invasion)

    sys.setrecursionlimit(10_000)
    return float(compute_win_die(attackers, defenders).probability(True))


def _count_pairs_won(attacker: tuple[int, ...], defender: tuple[int, ...]) -> int:
    """Count the attacker's wins. icepool passes each side's dice in ascending order."""
    pairs = zip(reversed(attacker), reversed(defender), strict=False)
    return sum(attacker_die > defender_die for attacker_die, defender_die in pairs)
