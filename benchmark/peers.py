"""Other ways to get the same numbers."""

import sys
from functools import cache

import icepool
import numba
import numpy as np

from riskbattle import Rules
from riskbattle.odds import ByteArray

PLAIN_LOOP = """
import random, sys
counts = [0, 0, 0]
for _ in range(int(sys.argv[1])):
    a = sorted([random.randint(1, 6), random.randint(1, 6), random.randint(1, 6)])
    d = sorted([random.randint(1, 6), random.randint(1, 6)])
    counts[(a[2] > d[1]) + (a[1] > d[0])] += 1
print(counts)
"""


@numba.njit
def run_numba_loop(battles: int, table: ByteArray) -> np.ndarray:
    """One draw and one table look-up for each battle."""
    counts = np.zeros(4, np.int64)
    for _ in range(battles):
        counts[table[np.random.randint(0, 7776)]] += 1
    return counts


def roll_and_sort(battles: int, rules: Rules = Rules()) -> np.ndarray:
    generator = np.random.default_rng()
    compare = np.greater if rules.defender_wins_equal_dice else np.greater_equal
    counts = np.zeros(3, np.int64)
    for start in range(0, battles, 100_000):
        size = min(100_000, battles - start)
        attacker = np.sort(
            generator.integers(rules.attacker_sides, size=(size, rules.attacker_dice))
        )
        defender = np.sort(
            generator.integers(rules.defender_sides, size=(size, rules.defender_dice))
        )
        won = compare(attacker[:, -rules.pairs :], defender[:, -rules.pairs :]).sum(axis=1)
        counts += np.bincount(won, minlength=3)
    return counts


def solve_with_icepool(attackers: int, defenders: int) -> float:
    def count_pairs_won(attacker: tuple[int, ...], defender: tuple[int, ...]) -> int:
        return sum(a > d for a, d in zip(attacker[::-1], defender[::-1], strict=False))

    battles = {
        (a, d): icepool.map(count_pairs_won, icepool.d6.pool(a), icepool.d6.pool(d))
        for a in (1, 2, 3)
        for d in (1, 2)
    }

    @cache  # the quickest way found; Die.map with repeat took twice as long, or far more
    def compute_win_die(a: int, d: int) -> icepool.Die:
        if a == 0 or d == 0:
            return icepool.Die([d == 0])
        pairs = min(a, d, 2)
        return battles[min(a, 3), min(d, 2)].map(
            lambda won: compute_win_die(a - pairs + won, d - won)
        )

    sys.setrecursionlimit(10_000)
    return float(compute_win_die(attackers, defenders).probability(True))
