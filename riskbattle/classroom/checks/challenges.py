"""The optional challenges that end lessons 1 to 6.

They are declared here, and not in the notebooks, so that a student does not see their answers.
"""

import math
from itertools import groupby, product

from riskbattle.odds import Rules, exact_odds
lazy from riskbattle.invasions import invasion_odds
lazy from riskbattle.tracing.battle_fit import CONCLUSIVE_DISTANCE

from .exercise import Exercise

MAX_STREAK_SCORE_COUNT = 5


def _get_second_highest(*dice: int) -> int:
    return sorted(dice)[-2]


def _ignore_fourth_die(a: int, b: int, c: int, d: int) -> int:
    return _get_second_highest(a, b, c)


def _assume_fourth_die_is_not_highest(a: int, b: int, c: int, d: int) -> int:
    return max(_get_second_highest(a, b, c), d)


def _list_streak_inputs() -> list[tuple[list[int]]]:
    inputs = []
    for score_count in range(1, MAX_STREAK_SCORE_COUNT + 1):
        for scores in product([1, 0, -1], repeat=score_count):
            inputs.append((list(scores),))
    return inputs


def _count_wins(scores: list[int]) -> int:
    return scores.count(1)


def _find_longest_streak(scores: list[int]) -> int:
    return max(_count_wins(list(equal_scores)) for _, equal_scores in groupby(scores))


def _compute_expected_loss(attacker_sides: int, defender_sides: int) -> float:
    rules = Rules(attacker_sides=attacker_sides, defender_sides=defender_sides)
    return float(exact_odds(rules).defender_losses)


def _compute_battles_to_catch(share: float) -> int:
    """Solve lesson 4's formula of the standard error for the number of battles."""
    chance = float(exact_odds().attacker_wins)
    standard_error = abs(share - chance) / CONCLUSIVE_DISTANCE
    return math.ceil(chance * (1 - chance) / standard_error**2)


def _find_fairest_sides(attacker_sides: int) -> int:
    def compute_imbalance(defender_sides: int) -> float:
        # A battle costs two armies, so in a fair one the defender's expected loss is 1.
        return abs(_compute_expected_loss(attacker_sides, defender_sides) - 1)

    return min(range(2, 13), key=compute_imbalance)


def _compute_attackers_left(attackers: int, defenders: int) -> float:
    survivors = invasion_odds(attackers, defenders).survivors
    attacker_counts = survivors.index.get_level_values(0)
    return float((survivors * attacker_counts).sum())


# Each challenge, by the name of the function that the student writes.
CHALLENGES = {
    "second_of_four": Exercise(
        inputs=product(range(1, 7), repeat=4),
        answer=_get_second_highest,
        mistakes={
            _ignore_fourth_die: "The fourth die, d, never changes the result of your function.",
            _assume_fourth_die_is_not_highest: "Which die is second when d is the highest of all?",
        },
    ),
    "longest_streak": Exercise(
        inputs=_list_streak_inputs(),
        answer=_find_longest_streak,
        mistakes={_count_wins: "Your function counts every win. Which scores end a streak?"},
    ),
    "expected_loss": Exercise(
        inputs=[(2, 2), (2, 3), (3, 2), (4, 5), (6, 6)],
        answer=_compute_expected_loss,
    ),
    "battles_to_catch": Exercise(
        inputs=[(0.5,), (0.3,), (0.3456,)],
        answer=_compute_battles_to_catch,
    ),
    "fairest_sides": Exercise(
        inputs=[(2,), (6,), (7,), (10,), (12,)],
        answer=_find_fairest_sides,
    ),
    "attackers_left": Exercise(
        inputs=[(1, 1), (2, 1), (2, 2), (4, 3)],
        answer=_compute_attackers_left,
    ),
}
