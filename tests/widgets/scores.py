"""Scores of battles, computed without the package: 1, 0 or -1, as `battle_score` returns."""

import random


def compute_score(attacker, defender):
    """Return the score of the dice `attacker` against the dice `defender`."""
    pairs = zip(sorted(attacker, reverse=True), sorted(defender, reverse=True))
    pairs_won = sum(attacker_die > defender_die for attacker_die, defender_die in pairs)
    return pairs_won - 1


def choose_random_score():
    """Act as a student's `battle` function, which uses the global random generator."""
    return random.choice([1, 0, -1])
