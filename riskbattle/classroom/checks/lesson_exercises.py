"""The lessons' exercises that are not homework. `utility_exercises` explains their form."""

from collections.abc import Callable
from functools import cache
from itertools import product
from operator import ge, gt

from riskbattle.common.parsing import SENTINEL
from riskbattle.odds import Rules, exact_odds
from riskbattle.tracing.step_counter import STEP_LIMIT

from .exercise import DiceExercise, Exercise, LessonExercise
from .failures import Mistake
from .utility_exercises import list_hands

STEPS_PER_ROLL = 100


# higher_die

HIGHER_DIE = DiceExercise(
    inputs=list_hands(2),
    answer=max,
    mistakes={
        lambda a, b: min(a, b): Mistake(
            "it returns the lower die",
            "Each answer is the lower die. Do you need < or > to compare?",
        ),
    },
)


# pairs_won

type Hand = list[int]


def _list_pairs_of_hands() -> list[tuple[Hand, Hand]]:
    """Return every roll of one to three dice against one or two."""
    pairs: list[tuple[Hand, Hand]] = []
    for attacker_size, defender_size in product((1, 2, 3), (1, 2)):
        attacker_hands = map(list, list_hands(attacker_size))
        defender_hands = map(list, list_hands(defender_size))
        pairs += product(attacker_hands, defender_hands)
    return pairs


def _compare_sorted_hands(
    attacker: Hand, defender: Hand, beats: Callable[[int, int], bool] = gt
) -> int:
    return sum(map(beats, sorted(attacker, reverse=True), sorted(defender, reverse=True)))


PAIRS_WON = LessonExercise(
    inputs=_list_pairs_of_hands(),
    answer=_compare_sorted_hands,
    mistakes={
        lambda attacker, defender: sum(map(gt, attacker, defender)): Mistake(
            "it does not sort the dice",
            "The dice are paired in the order that they were rolled. Which two should be "
            "compared first?",
        ),
        lambda attacker, defender: sum(map(gt, sorted(attacker), sorted(defender))): Mistake(
            "it pairs the lowest dice first",
            "The lowest dice are paired first. Which die does sorted() put first?",
        ),
        lambda attacker, defender: _compare_sorted_hands(attacker, defender, ge): Mistake(
            "equal dice go to the attacker",
            "It fails only where a pair is equal dice. Who wins those?",
        ),
        lambda attacker, defender: int(max(attacker) > max(defender)): Mistake(
            "it compares only the highest dice",
            "It counts only the first pair. When each side has two dice or more, there are two.",
        ),
    },
)


# count_wins


@cache
def _count_rolls(outcome: str, sides: int) -> int:
    """Return how many rolls of five dice with `sides` sides have `outcome`, a field of Odds."""
    if sides < 2:  # every pair is equal dice
        return sides if outcome == "defender_wins" else 0
    rules = Rules(attacker_sides=sides, defender_sides=sides)
    return int(getattr(exact_odds(rules), outcome) * rules.rolls)


def _sum_scores(sides: int) -> int:
    return _count_rolls("attacker_wins", sides) - _count_rolls("defender_wins", sides)


COUNT_WINS = LessonExercise(
    inputs=[(sides,) for sides in range(2, 7)],
    answer=lambda sides: _count_rolls("attacker_wins", sides),
    mistakes={
        lambda sides: _count_rolls("attacker_wins", sides - 1): Mistake(
            "its loops leave out one face",
            "That is the count for dice with one side fewer. Which faces do your loops use?",
        ),
        lambda sides: _count_rolls("defender_wins", sides): Mistake(
            "it counts the defender's wins", "Those are the defender's wins, which score -1."
        ),
        lambda sides: sides**5 - _count_rolls("ties", sides): Mistake(
            "it counts both sides' wins",
            "That counts the defender's wins too. An if takes -1 as true: compare with 1.",
        ),
        _sum_scores: Mistake(
            "it adds the scores",
            "That is the sum of the scores, so each -1 subtracts a win. Count only the 1s.",
        ),
        lambda sides: _count_rolls("attacker_wins", 6): Mistake(
            "it ignores its parameter",
            "That is the count for six sides, whatever sides is. Do your loops use it?",
        ),
        lambda sides: _count_rolls("ties", sides): Mistake(
            "it counts the ties", "Those are the ties. The attacker's win scores 1."
        ),
        lambda sides: sides**5: Mistake(
            "it counts every roll", "That is every roll. Count only those that score 1."
        ),
    },
    input_noun="input",
    get_step_limit=lambda sides: STEP_LIMIT + STEPS_PER_ROLL * sides**5,
)


# add_up_counts


def _read_numbers() -> list[int]:
    """Read numbers until the sentinel, and return them with the sentinel last."""
    numbers = [int(input())]
    while numbers[-1] != SENTINEL:
        numbers.append(int(input()))
    return numbers


ADD_UP_COUNTS = Exercise(
    typed=[[5, -1], [5, 20, -1], [-1], [1, 1, 300, 4_000, -1], [*range(2, 40), -1]],
    answer=lambda: sum(_read_numbers()[:-1]),
    mistakes={
        lambda: sum(_read_numbers()): (
            "The -1 is added too. Test each number before you add it to the total."
        ),
        lambda: sum(_read_numbers()[1:]): (
            "The first count is left out, and the -1 is added. Add first, then ask again."
        ),
        lambda: sum(_read_numbers()[-2:-1]): (
            "That is the last count alone. Do you add each count to the total?"
        ),
        lambda: len(_read_numbers()) - 1: "That is how many counts were typed, not their sum.",
    },
)
