"""The lessons' exercises whose result depends only on their arguments, with known mistakes."""

from collections.abc import Callable
from functools import cache
from itertools import product
from operator import ge, gt

from riskbattle.battle_utils import battle_score
from riskbattle.odds import Rules, exact_odds
from riskbattle.tracing.step_counter import STEP_LIMIT

from .exercise import DiceExercise
from .input_grid import FACES

STEPS_PER_ROLL = 100


def list_hands(*sizes: int) -> list[tuple[int, ...]]:
    """Return every hand of these sizes, the fewest and lowest dice first."""
    return [hand for size in sizes for hand in sorted(product(FACES, repeat=size), key=sum)]


EQUAL_HIGHEST = (
    "It fails only when the two highest dice are equal. Neither is greater than the other "
    "then, so which of your branches runs?"
)


def _compare_strictly(a: int, b: int, c: int = 0) -> int:
    if a > b and a > c:
        return a
    if b > a and b > c:
        return b
    return c


def _skip_third_die(a: int, b: int, c: int = 0) -> int:
    return a if a > b else max(b, c)


HIGHER_DIE = DiceExercise(
    list_inputs=lambda: list_hands(2),
    answer=max,
    mistakes={lambda a, b: min(a, b): "Each answer is the lower die. Which way do you compare?"},
)
BIGGEST_DIE = DiceExercise(
    list_inputs=lambda: list_hands(2, 3),
    answer=lambda *dice: max(dice),
    mistakes={
        _compare_strictly: EQUAL_HIGHEST,
        _skip_third_die: "When the first die beats the second, the third is passed over.",
        lambda *dice: min(dice): "Each answer is the lowest die. Which way do you compare?",
        lambda *dice: max(dice[:2]): "The third die never changes its answer. Is it compared?",
    },
)


REPEATS = (
    "It fails only when the two highest dice are equal. They are still two dice: one is the "
    "highest and the other is the second. Do you skip or remove repeats?"
)
STRICTLY_BETWEEN = (
    "It fails only when two dice are equal. No die lies strictly between the other two then, "
    "so which of your branches runs?"
)


def _find_strict_middle(a: int, b: int, c: int) -> int:
    return next((die for die in (a, b) if min(a, b, c) < die < max(a, b, c)), c)


def _find_best_below_highest(*dice: int, default: int) -> int:
    return max((die for die in dice if die < max(dice)), default=default)


SECOND_DIE = DiceExercise(
    list_inputs=lambda: list_hands(2, 3),
    answer=lambda *dice: sorted(dice)[-2],
    mistakes={
        lambda *dice: min(dice): (
            "Each wrong answer is the lowest die. Of three dice, which one is second?"
        ),
        lambda *dice: max(dice): "Each answer is the highest die. Which one comes just below it?",
        lambda *dice: dice[1]: (
            "That is the second die passed in. The second-highest could be in any position."
        ),
        _find_strict_middle: STRICTLY_BETWEEN,
        lambda *dice: sorted(set(dice))[-2]: REPEATS,
        lambda *dice: _find_best_below_highest(*dice, default=0): REPEATS,
        lambda *dice: _find_best_below_highest(*dice, default=dice[0]): REPEATS,
    },
)


EQUAL_DICE = (
    "It fails only where an attacker's die equals the defender's. Who wins equal dice? "
    "They are not a tie: a tie is a battle where each side wins one pair."
)
ONE_PAIR_EACH = "It fails where each side wins one pair. What is the score of such a battle?"
HIGHEST_ONLY = "The second-highest dice never change its answer. A battle compares two pairs."
TIE_MEANS_EQUAL = (
    "It gives 0 only when both pairs are equal dice. But equal dice go to the defender, and a "
    "tie is a battle where each side wins one pair."
)


def _encode_score(attacker_wins: bool, defender_wins: bool) -> int:
    return 1 if attacker_wins else -1 if defender_wins else 0


# a1 and a2 are the attacker's highest and second-highest dice, and d1 and d2 the defender's.
BATTLE_SCORE = DiceExercise(
    list_inputs=lambda: [
        (a1, a2, d1, d2) for a1, a2, d1, d2 in list_hands(4) if a1 >= a2 and d1 >= d2
    ],
    answer=battle_score,
    mistakes={
        lambda a1, a2, d1, d2: _encode_score(
            a1 >= d1 and a2 >= d2, a1 < d1 and a2 < d2
        ): EQUAL_DICE,
        lambda a1, a2, d1, d2: _encode_score(
            a1 >= d1 and a2 >= d2, a1 <= d1 and a2 <= d2
        ): EQUAL_DICE,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 > d2, a1 < d1 and a2 < d2): EQUAL_DICE,
        lambda a1, a2, d1, d2: _encode_score(
            a1 > d1 and a2 >= d2, a1 <= d1 and a2 < d2
        ): EQUAL_DICE,
        lambda a1, a2, d1, d2: _encode_score(
            a1 >= d1 and a2 > d2, a1 < d1 and a2 <= d2
        ): EQUAL_DICE,
        lambda a1, a2, d1, d2: _encode_score(
            a1 > d1 and a2 > d2, (a1, a2) != (d1, d2)
        ): TIE_MEANS_EQUAL,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1, a1 < d1): HIGHEST_ONLY,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1, True): HIGHEST_ONLY,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 > d2, True): ONE_PAIR_EACH,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 or a2 > d2, True): ONE_PAIR_EACH,
        lambda a1, a2, d1, d2: battle_score(a1, d1, a2, d2): (
            "It compares each side's dice with each other. Both of the attacker's dice come "
            "first among the parameters."
        ),
        lambda *dice: -battle_score(*dice): "Every sign is the wrong way round. Whose win is 1?",
        lambda *dice: 2 * battle_score(*dice): (
            "The score is 1, 0 or -1. It names the outcome, and does not count armies."
        ),
    },
)


def _sort_descending(dice: list[int]) -> list[int]:
    return sorted(dice, reverse=True)


PAIRS_WON = DiceExercise(
    list_inputs=lambda: [
        (list(dice[:size]), list(dice[size:]))
        for size, other_size in product((1, 2, 3), (1, 2))
        for dice in list_hands(size + other_size)
    ],
    answer=lambda attacker, defender: sum(
        map(gt, _sort_descending(attacker), _sort_descending(defender))
    ),
    mistakes={
        lambda attacker, defender: sum(map(gt, attacker, defender)): (
            "The dice are paired in the order that they were rolled. Which should meet first?"
        ),
        lambda attacker, defender: sum(map(gt, sorted(attacker), sorted(defender))): (
            "The lowest dice are paired first. Which end does sorted() start from?"
        ),
        lambda attacker, defender: sum(
            map(ge, _sort_descending(attacker), _sort_descending(defender))
        ): ("It fails only where a pair is equal dice. Who wins those?"),
        lambda attacker, defender: int(max(attacker) > max(defender)): (
            "It counts only the first pair. When each side has two dice or more, there are two."
        ),
    },
    has_input_grid=False,
)


@cache
def _count_rolls(outcome: str, sides: int) -> int:
    if sides < 2:  # every pair is equal dice
        return sides if outcome == "defender_wins" else 0
    rules = Rules(attacker_sides=sides, defender_sides=sides)
    return int(getattr(exact_odds(rules), outcome) * rules.rolls)


def _create_counter(outcome: str, fewer_sides: int = 0) -> Callable[[int], int]:
    return lambda sides: _count_rolls(outcome, sides - fewer_sides)


COUNT_WINS = DiceExercise(
    list_inputs=lambda: [(sides,) for sides in range(2, 7)],
    answer=_create_counter("attacker_wins"),
    mistakes={
        _create_counter("attacker_wins", fewer_sides=1): (
            "That is the count for dice with one side fewer. Which faces do your loops visit?"
        ),
        _create_counter("defender_wins"): "Those are the defender's wins, which score -1.",
        lambda sides: sides**5 - _count_rolls("ties", sides): (
            "That counts the defender's wins too. An if takes -1 as true: compare with 1."
        ),
        lambda sides: _count_rolls("attacker_wins", sides) - _count_rolls("defender_wins", sides): (
            "That is the sum of the scores, so each -1 takes a win away. Count only the 1s."
        ),
        lambda sides: _count_rolls("attacker_wins", 6): (
            "That is the count for six sides, whatever sides is. Do your loops use it?"
        ),
        _create_counter("ties"): "Those are the ties. The attacker's win scores 1.",
        lambda sides: sides**5: "That is every roll. Count only those that score 1.",
    },
    input_noun="input",
    has_input_grid=False,
    get_limit=lambda sides: STEP_LIMIT + STEPS_PER_ROLL * sides**5,
)
