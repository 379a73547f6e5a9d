"""The reference battles for a run's dice, and the failures that any loop of battles can have."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement, cycle, islice, permutations, product
from typing import NamedTuple

from riskbattle.common.formatting import format_count
from riskbattle.common.validation import is_integer
from riskbattle.odds import Rules, compare_pairs
from riskbattle.tracing.results import format_call

from ..failures import FIGURES, Criterion, Failure, find_first
from ..input_grid import FACES
from .script import DiceScript, Roll, Run

type Script = tuple[Sequence[int], Sequence[int]]

# The assignment's three worked battles: a win for the attacker, a tie, and a win for the defender.
WORKED_ROLLS = (1, 5, 4, 4, 2), (4, 3, 4, 2, 4), (3, 4, 3, 5, 3)
OUTCOME_NAMES = {1: "a win for the attacker", 0: "a tie", -1: "a win for the defender"}
# The counts of battles that are asked for in a row, and their first dice. Primes show rounding.
SHORT_SCRIPTS: list[Script] = [
    *(([1], roll) for roll in WORKED_ROLLS),
    ([2], ()),
    ([3], sum(WORKED_ROLLS, ())),
    ([7], ()),
    ([1, 2], ()),
]
SCRIPTS: list[Script] = [*SHORT_SCRIPTS, ([1] * 24, ()), ([211, 211], ())]
MAX_UNEXPLAINED = 0.25  # an order that misses this share of the runs is not the student's


class Order(NamedTuple):
    """One way in which a correct program may roll its dice. The default is the usual one."""

    sides: str = "AAADD"  # whose each of a battle's dice is, as they are rolled
    batch_sizes: tuple[int, ...] = (5,)  # each batch is rolled for every battle before the next
    is_mirrored: bool = False  # the lowest draw from `random` is a 6
    is_offset: bool = False  # dice that belong to no battle, as for a greeting, come first

    def read_faces(self, dice: list[int]) -> list[int]:
        return [7 - die for die in dice] if self.is_mirrored else dice

    def deal(self, dice: list[int]) -> list[Roll]:
        battle_count, extra_count = divmod(len(dice), 5)
        start = extra_count if self.is_offset else 0
        columns: list[list[int]] = []
        for size in self.batch_sizes:
            batch = dice[start : start + size * battle_count]
            columns += [batch[offset::size] for offset in range(size)]
            start += len(batch)
        return list(zip(*[columns[index] for index in list_indices(self.sides)]))

    def arrange(self, rolls: Sequence[Roll], extra_count: int) -> list[int]:
        """Return the dice that `deal` turns into `rolls`."""
        dice = [1] * (5 * len(rolls) + extra_count)
        for indices, roll in zip(self.deal(list(range(len(dice)))), rolls):
            for index, die in zip(indices, roll):
                dice[index] = die
        return self.read_faces(dice)


@cache
def list_indices(sides: str, attacker_size: int = 3, defender_size: int = 2) -> list[int]:
    """Return the indices of the attacker's dice among those rolled, then of the defender's.

    >>> list_indices("ADADA"), list_indices("ADADA", 1, 2)
    ([0, 2, 4, 1, 3], [0, 1, 2])
    """
    kept = sides[::-1].replace("A", "", 3 - attacker_size).replace("D", "", 2 - defender_size)
    return sorted(range(len(kept)), key=kept[::-1].__getitem__)


@cache
def count_pairs_won(roll: Roll, attacker_size: int = 3, rules: Rules = Rules()) -> int:
    attacker, defender = roll[:attacker_size], roll[attacker_size:]
    return sum(compare_pairs(sorted(attacker, reverse=True), sorted(defender, reverse=True), rules))


def _list_scores(run: Run) -> list[int]:
    return [count_pairs_won(roll) - 1 for roll in run.rolls]


@cache
def list_every_roll(attacker_size: int = 3, defender_size: int = 2) -> list[Roll]:
    """Return each pair of hands once, lowest dice first, with the order of the dice varied."""

    def list_hands(size: int) -> list[Iterator[Roll]]:
        hands = combinations_with_replacement(FACES, size)
        return [cycle(dict.fromkeys(permutations(hand))) for hand in hands]

    pairs = product(list_hands(attacker_size), list_hands(defender_size))
    return sorted((next(attacker) + next(defender) for attacker, defender in pairs), key=sum)


def choose_order[R: Run](
    runs: Sequence[R], agrees: Callable[[R, Order], bool], script: DiceScript
) -> Order:
    """Return the order that explains the most `runs`, or the usual one if none explains enough."""
    best_order, fewest_misses = Order(), math.ceil(MAX_UNEXPLAINED * len(runs))
    for is_mirrored, is_offset, batch_sizes, sides in product(
        [False] if script.has_die_function else [False, True],
        [False, True] if any(len(run.dice) % 5 for run in runs) else [False],
        [(5,), (3, 2), (2, 3), (1, 1, 1, 1, 1)],
        dict.fromkeys(map("".join, permutations(Order().sides))),
    ):
        order = Order(sides, batch_sizes, is_mirrored, is_offset)
        misses = list(islice((run for run in runs if not agrees(run, order)), fewest_misses))
        if len(misses) < fewest_misses:
            best_order, fewest_misses = order, len(misses)
    return best_order


def run_battles[R: Run](
    run_script: Callable[[Sequence[int], Sequence[int]], list[R]],
    is_right: Callable[[R], bool],
    script: DiceScript,
    scripts: Sequence[Script] = SCRIPTS,
) -> list[list[R]]:
    """Return the runs of each of `scripts`, simplest first, with the outcomes of their dice.

    `run_script` returns the runs that finished. `is_right` compares one with its outcomes.
    """
    groups = []
    for counts, dice in scripts:
        groups.append(run_script(counts, dice))
        if len(groups[-1]) < len(counts):
            break
    runs = [run for group in groups for run in group]
    extra_counts = {len(run.dice) % 5 for run in runs}
    if len(extra_counts) > 1 or not any(run.dice[4:] for run in runs):
        return groups  # the dice do not come in fives, so they cannot be followed

    def agrees(run: R, order: Order) -> bool:
        return _list_scores(deal_run(run, order)) == [s.value for s in run.scores] or is_right(run)

    def run_rolls(rolls: list[Roll]) -> list[R]:
        group = run_script([len(rolls)], order.arrange(rolls, *extra_counts))
        return [deal_run(run, order) for run in group]

    order = choose_order([run for run in runs if run.count < 100], agrees, script)
    for run in runs:
        deal_run(run, order)
    if len(groups) == len(SCRIPTS) and all(map(is_right, runs[: len(SHORT_SCRIPTS)])):
        hardest = _run_every_roll(run_rolls, lambda group: any(map(is_right, group)))
        groups.insert(len(SHORT_SCRIPTS), hardest)
    return groups


def deal_run[R: Run](run: R, order: Order) -> R:
    """Set the `rolls` and `counts` of `run` from its dice."""
    run.rolls = order.deal(order.read_faces(run.dice))
    scores = _list_scores(run)
    run.counts = scores.count(1), scores.count(-1), scores.count(0)
    return run


def _run_every_roll[T](run_rolls: Callable[[list[Roll]], T], is_right: Callable[[T], bool]) -> T:
    """Fight every pair of hands in one run. If it is wrong, halve it for as long as it stays so."""
    rolls = list_every_roll()
    outcome = run_rolls(rolls)
    while len(rolls) > 1 and not is_right(outcome):
        halves = rolls[: len(rolls) // 2], rolls[len(rolls) // 2 :]
        if not (half := next((half for half in halves if not is_right(run_rolls(half))), None)):
            break
        rolls, outcome = half, run_rolls(half)
    return outcome


def check_count(run: Run) -> Failure | None:
    if run.counts is None or (fought := sum(run.counts)) == run.count:
        return None
    details = f"It was asked for {format_count(run.count, 'battle')}, and it fought {fought:,}"
    details += f": it rolled {format_dice_count(run)}, and a battle has five." if run.dice else "."
    cause, criteria, hint = "fights the wrong number of battles", [Criterion.COUNT], ""
    if fought == 1 and len(run.scores) == run.count:
        hint = "It scores the same five dice each time. Roll them inside the counted loop."
        criteria.append(Criterion.DICE)
    return Failure("Wrong count", cause, details, run.call, run.result, tuple(criteria), hint)


def check_repeats(groups: Sequence[Sequence[Run]]) -> Failure | None:
    """If half the rolls of the last, long group of runs are repeats, show the first such group."""

    def check_group(runs: Sequence[Run]) -> Failure | None:
        rolls = [roll for run in runs for roll in run.rolls]
        if not rolls or 2 * len(set(rolls)) > len(rolls):
            return None
        call, distinct = runs[-1].call, format_count(len(set(rolls)), "different roll")
        details = f"{call} fought {len(rolls):,} battles with only {distinct} of the five dice."
        cause, criteria = "rolls the same dice again", (Criterion.DICE, *FIGURES)
        return Failure("Wrong dice", cause, details, call, runs[-1].result, criteria)

    return check_group(groups[-1]) and find_first(check_group, groups)


def check_scores(run: Run) -> Failure | None:
    """Where each battle was scored once, find a score that is not that of its dice."""
    scores = run.scores if len(run.scores) == len(run.rolls) else []
    for roll, (value, name, arguments, caller) in zip(run.rolls, scores):
        if is_integer(value) and value != count_pairs_won(roll) - 1:
            details = f"{_describe_roll(roll)}\nBut {format_call(name, arguments)} gave {value}."
            if arguments:
                highest = [*sorted(roll[:3], reverse=True)[:2], *sorted(roll[3:], reverse=True)]
                details += f" In {caller}, that call should be {format_call(name, highest)}."
            cause = "gives a battle the wrong score"
            return Failure("Wrong score", cause, details, run.call, run.result, (Criterion.DICE,))
    return None


def describe_battles(run: Run) -> str:
    if len(run.rolls) == run.count == 1:
        return _describe_roll(run.rolls[0])
    won, lost, tied = run.counts or (0, 0, 0)
    outcomes = f"the attacker won {won:,}, the defender {lost:,}, and {tied:,} tied"
    return f"That is for the {format_count(won + lost + tied, 'battle')} it fought: {outcomes}."


def _describe_roll(roll: Roll) -> str:
    hands = f"{format_dice(roll[:3])} for the attacker and {format_dice(roll[3:])} for the defender"
    return f"Take its dice as {hands}: {OUTCOME_NAMES[count_pairs_won(roll) - 1]}."


def format_dice(dice: Sequence[int]) -> str:
    return ", ".join(map(str, dice))


def format_dice_count(run: Run) -> str:
    return "1 die" if len(run.dice) == 1 else f"{len(run.dice) or 'no'} dice"
