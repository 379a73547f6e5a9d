"""The assignment's BattleUtils: four small functions that decide one battle."""

import random


def new_die_val() -> int:
    """Roll one die. Return 1, 2, 3, 4, 5 or 6, each with the same chance."""
    return int(random.random() * 6) + 1


def biggest_die(a: int, b: int, c: int | None = None) -> int:
    """Return the highest of the dice a, b and c. Leave out c for two dice."""
    biggest = a
    if b > biggest:
        biggest = b
    if c is not None and c > biggest:
        biggest = c
    return biggest


def second_die(a: int, b: int, c: int | None = None) -> int:
    """Return the second-highest of the dice a, b and c. Leave out c for two dice."""
    # Put the first two dice in order.
    if a > b:
        high = a
        low = b
    else:
        high = b
        low = a

    # A third die is below both, above both, or between them.
    if c is None or c <= low:
        return low
    if c >= high:
        return high
    return c


def battle_score(
    attacker_highest_die: int,
    attacker_second_highest_die: int,
    defender_highest_die: int,
    defender_second_highest_die: int,
) -> int:
    """Return 1 if the attacker wins both pairs, -1 if the defender does, 0 for a tie."""
    # The attacker needs a higher die: the defender wins equal dice.
    wins_first_pair = attacker_highest_die > defender_highest_die
    wins_second_pair = attacker_second_highest_die > defender_second_highest_die

    if wins_first_pair and wins_second_pair:
        return 1
    if wins_first_pair or wins_second_pair:
        return 0
    return -1
