"""The exercises for three of the assignment's utilities: inputs, an answer and known mistakes.

Each key of `mistakes` is a wrong implementation. Its hint is shown if the student's function
behaves like it on every input, and like no implementation of another Mistake.
"""

from itertools import product

from riskbattle.battle_utils import battle_score

from .exercise import DiceExercise
from .failures import Mistake

FACES = range(1, 7)


def list_hands(*sizes: int) -> list[tuple[int, ...]]:
    """Return every hand of each of `sizes` dice, the fewest and lowest dice first."""
    hands = []
    for size in sizes:
        hands += sorted(product(FACES, repeat=size), key=sum)
    return hands


# biggest_die

RETURNS_LOWEST = Mistake(
    "it returns the lowest die", "Each answer is the lowest die. Do you need < or > to compare?"
)
IGNORES_THIRD_DIE = Mistake(
    "it ignores the third die", "The third die never changes its answer. Do you compare it?"
)


def _compare_strictly(a: int, b: int, c: int = 0) -> int:
    if a > b and a > c:
        return a
    if b > a and b > c:
        return b
    return c


def _skip_third_die(a: int, b: int, c: int = 0) -> int:
    if a > b:
        return a
    return max(b, c)


BIGGEST_DIE = DiceExercise(
    inputs=list_hands(2, 3),
    answer=lambda *dice: max(dice),
    mistakes={
        _compare_strictly: Mistake(
            "it fails when the two highest dice are equal",
            "It fails only when the two highest dice are equal. Then neither is greater than the "
            "other, so which of your branches runs?",
        ),
        _skip_third_die: Mistake(
            "it ignores the third die when the first is above the second",
            "When the first die is greater than the second, the third is ignored.",
        ),
        lambda *dice: min(dice): RETURNS_LOWEST,
        lambda *dice: max(dice[:2]): IGNORES_THIRD_DIE,
    },
)


# second_die

REMOVES_DUPLICATES = Mistake(
    "it counts two equal dice as one",
    "It fails only when the two highest dice are equal. They are still two dice: one is the "
    "highest and the other is the second. Do you skip or remove repeats?",
)


def _find_strict_middle(a: int, b: int, c: int) -> int:
    for die in (a, b):
        if min(a, b, c) < die < max(a, b, c):
            return die
    return c


def _find_best_below_highest(*dice: int, default: int) -> int:
    lower_dice = [die for die in dice if die < max(dice)]
    return max(lower_dice, default=default)


SECOND_DIE = DiceExercise(
    inputs=list_hands(2, 3),
    answer=lambda *dice: sorted(dice)[-2],
    mistakes={
        lambda *dice: min(dice): Mistake(
            "it returns the lowest die",
            "Each wrong answer is the lowest die. Of three dice, which one is second?",
        ),
        lambda *dice: max(dice): Mistake(
            "it returns the highest die",
            "Each answer is the highest die. Which one comes just below it?",
        ),
        lambda *dice: dice[1]: Mistake(
            "it returns its second argument",
            "That is the second die passed in. The second-highest could be in any position.",
        ),
        lambda *dice: min(dice[:2]): IGNORES_THIRD_DIE,
        _find_strict_middle: Mistake(
            "it looks for a die strictly between the others",
            "It fails only when two dice are equal. Then no die is greater than one and less than "
            "the other, so which of your branches runs?",
        ),
        lambda *dice: sorted(set(dice))[-2]: REMOVES_DUPLICATES,
        lambda *dice: _find_best_below_highest(*dice, default=0): REMOVES_DUPLICATES,
        lambda *dice: _find_best_below_highest(*dice, default=dice[0]): REMOVES_DUPLICATES,
    },
)


# battle_score. a1 and a2 are the attacker's highest and second-highest dice, and d1 and d2 are
# the defender's.

MISJUDGES_EQUAL_DICE = Mistake(
    "equal dice do not go to the defender",
    "It fails only where an attacker's die equals the defender's. Who wins equal dice? "
    "They are not a tie: a tie is a battle where each side wins one pair.",
)
HAS_NO_TIE = Mistake(
    "it never returns a tie",
    "It fails where each side wins one pair. What is the score of such a battle?",
)
COMPARES_HIGHEST_ONLY = Mistake(
    "it compares only the highest dice",
    "The second-highest dice never change its answer. A battle compares two pairs.",
)


def _encode_score(attacker_wins: bool, defender_wins: bool) -> int:
    if attacker_wins:
        return 1
    if defender_wins:
        return -1
    return 0


def _list_score_inputs() -> list[tuple[int, ...]]:
    """Return the inputs that a battle can give: each side's highest die comes first."""
    return [(a1, a2, d1, d2) for a1, a2, d1, d2 in list_hands(4) if a1 >= a2 and d1 >= d2]


BATTLE_SCORE = DiceExercise(
    inputs=_list_score_inputs(),
    answer=battle_score,
    mistakes={
        lambda a1, a2, d1, d2: _encode_score(a1 >= d1 and a2 >= d2, a1 < d1 and a2 < d2): (
            MISJUDGES_EQUAL_DICE
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 >= d1 and a2 >= d2, a1 <= d1 and a2 <= d2): (
            MISJUDGES_EQUAL_DICE
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 > d2, a1 < d1 and a2 < d2): (
            MISJUDGES_EQUAL_DICE
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 >= d2, a1 <= d1 and a2 < d2): (
            MISJUDGES_EQUAL_DICE
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 >= d1 and a2 > d2, a1 < d1 and a2 <= d2): (
            MISJUDGES_EQUAL_DICE
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 > d2, (a1, a2) != (d1, d2)): Mistake(
            "it takes a tie to mean equal dice",
            "It gives 0 only when both pairs are equal dice. But equal dice go to the defender, "
            "and a tie is a battle where each side wins one pair.",
        ),
        lambda a1, a2, d1, d2: _encode_score(a1 > d1, a1 < d1): COMPARES_HIGHEST_ONLY,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1, True): COMPARES_HIGHEST_ONLY,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 and a2 > d2, True): HAS_NO_TIE,
        lambda a1, a2, d1, d2: _encode_score(a1 > d1 or a2 > d2, True): HAS_NO_TIE,
        lambda a1, a2, d1, d2: battle_score(a1, d1, a2, d2): Mistake(
            "it takes its parameters in another order",
            "It compares each side's dice with each other. Both of the attacker's dice come "
            "first among the parameters.",
        ),
        lambda *dice: -battle_score(*dice): Mistake(
            "1 and -1 are swapped", "Every sign is the opposite of the right one. Whose win is 1?"
        ),
        lambda *dice: 2 * battle_score(*dice): Mistake(
            "it returns a number of armies",
            "The score is 1, 0 or -1. It names the outcome, and does not count armies.",
        ),
    },
)
