"""The counts and the dice on which a student's battles are observed."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from riskbattle.tracing.step_counter import STEP_LIMIT

from ..dice_order import DiceOrder
from ..totals import list_every_roll

STEPS_PER_BATTLE = 300


class Scenario(NamedTuple):
    """The `counts` of battles that are asked for in a row, and the first `dice` of each run."""

    counts: tuple[int, ...]
    dice: Sequence[int] = ()


# The assignment's three worked battles.
ATTACKER_WIN_DICE = (1, 5, 4, 4, 2)
TIE_DICE = (4, 3, 4, 2, 4)
DEFENDER_WIN_DICE = (3, 4, 3, 5, 3)
WORKED_DICE = ATTACKER_WIN_DICE + TIE_DICE + DEFENDER_WIN_DICE

# Simplest first, since a failure is shown on the first scenario that has it.
STANDARD_SCENARIOS = [
    Scenario((1,), ATTACKER_WIN_DICE),
    Scenario((1,), TIE_DICE),
    Scenario((1,), DEFENDER_WIN_DICE),
    Scenario((2,)),
    Scenario((3,), WORKED_DICE),  # a prime count shows rounding
    Scenario((7,)),
    Scenario((1, 2)),  # a second count shows totals that are not reset
    Scenario((1, 1)),  # equal counts show a seed that is set for each run
    Scenario((1,) * 24),  # single battles show the order of the dice
    Scenario((53, 53)),  # these have enough dice to prove that they repeat
]
# For dice that cannot be followed. New dice give four equal totals under once in 100 million.
REPEATED_SCENARIO = Scenario((503,) * 4)
SAMPLE_SCENARIO = Scenario((40_009,))
# For code that may select its dice. That changes the odds so much that a shorter run shows it.
SELECTION_SCENARIO = Scenario((5_003,))


def get_step_limit(battle_count: int, base_limit: int = STEP_LIMIT) -> int:
    """Return the steps that a student's code may take to fight `battle_count` battles."""
    return base_limit + STEPS_PER_BATTLE * max(battle_count, 0)


def run_every_roll[T](
    run_scenario: Callable[[Scenario], T], order: DiceOrder | None, is_right: Callable[[T], bool]
) -> T:
    """Fight every pair of hands in one run, with the dice in `order`, and return that run.

    If it is not right, return the shortest part of it that halving finds to be wrong too.
    """

    def run_rolls(indices: range) -> T:
        return run_scenario(_create_rolls_scenario(order or DiceOrder(), indices))

    def shorten(indices: range, wrong_run: T) -> T:
        middle = len(indices) // 2
        if middle == 0:
            return wrong_run
        for half in (indices[:middle], indices[middle:]):
            half_run = run_rolls(half)
            if not is_right(half_run):
                return shorten(half, half_run)
        return wrong_run

    all_indices = range(len(list_every_roll()))
    run = run_rolls(all_indices)
    return run if is_right(run) else shorten(all_indices, run)


@cache
def _create_rolls_scenario(order: DiceOrder, indices: range) -> Scenario:
    """Return the scenario of one run with those `indices` of every roll."""
    rolls = list_every_roll()[indices.start : indices.stop]
    return Scenario((len(rolls),), order.arrange(rolls))
