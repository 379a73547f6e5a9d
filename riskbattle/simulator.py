"""The Monte Carlo simulator. It rolls every battle, and counts the outcomes.

One uniform random number, a *draw*, selects a whole roll of the dice. A table made from the battle
rule gives that roll's outcome. With `battle=`, a student's own function fights each battle instead.

A run is divided into *blocks*, which are rolled in parallel. A block is sampled one *chunk* at a
time, so that memory is constant. A *checkpoint* is a number of battles at which a caller needs the
cumulative counts.
"""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache, partial
from typing import NamedTuple

lazy import numpy as np
lazy import pandas as pd

from riskbattle.common.parallel import map_in_parallel
from riskbattle.common.validation import MAX_BATTLES, validate_integer
from riskbattle.odds import (
    OUTCOME_LABELS,
    ByteArray,
    Counts,
    Rules,
    Tally,
    count_outcomes,
    enumerate_outcomes,
    validate_rules,
)
lazy from riskbattle.tracing.battle_fit import describe_fit
lazy from riskbattle.tracing.battle_runner import Battle, create_battle_runner
lazy from riskbattle.tracing.introspection import get_name

MAX_STUDENT_BATTLES = 10_000_000
MAX_POINTS = 2_000

BLOCK_SIZE = 2**22  # battles; changing it changes the results of long seeded runs
CHUNK_SIZE = 2**18  # draws; it affects speed and memory, never the result
UINT16_TABLE_SIZE = 2**16  # a larger table needs 32 bits for each draw
REJECTED = 0  # the outcome of a draw that selects no roll


def simulate(
    battles: int, *, seed: int | None = None, rules: Rules = Rules(), battle: Battle | None = None
) -> Tally:
    """Simulate `battles` battles under `rules`, and return their Tally.

    The same `seed` gives the same battles. `battle` is a student's function that fights one battle
    and returns its score. If it is given, it replaces the simulator's own dice.

    >>> simulate(1_000, seed=1).battles
    1000
    """
    battles = validate_battles(battles, battle)
    running_counts = iterate_counts([battles], seed, rules, battle)
    final_counts = deque(running_counts, maxlen=1).pop()  # keeps only the last item in memory
    return create_tally(final_counts, rules, battle)


def convergence(
    battles: int,
    *,
    seed: int | None = None,
    rules: Rules = Rules(),
    points: int = 1_000,
    battle: Battle | None = None,
) -> pd.DataFrame:
    """Return each outcome's running share in the run that `simulate` gives for these arguments.

    The result has a row for each of up to `points` log-spaced counts, and for each power of ten.

    >>> shares = convergence(1_000, seed=1)
    >>> tuple(shares.loc[1_000]) == simulate(1_000, seed=1).shares
    True
    """
    points = validate_integer("points", points, 2, MAX_POINTS)
    battles = validate_battles(battles, battle)
    checkpoints = list_checkpoints(battles, points)
    running_counts = iterate_counts(checkpoints, seed, rules, battle)
    counts_by_total = {sum(counts): counts for counts in running_counts}

    rows = []
    for total in checkpoints:
        rows.append([count / total for count in counts_by_total[total]])
    index = pd.Index(checkpoints, name="battles")
    shares = pd.DataFrame(rows, index=index, columns=list(OUTCOME_LABELS))

    # A chart reads these attributes, to draw the exact odds and to name the student's function.
    shares.attrs["rules"] = asdict(rules)
    if battle is not None:
        shares.attrs["battle"] = get_name(battle, "battle")
    return shares


def create_tally(counts: Counts, rules: Rules, battle: Battle | None) -> Tally:
    """Return `counts` as a Tally. If `battle` fought them, add a remark on their fit to `rules`."""
    if battle is None:
        return Tally(*counts, rules=rules)
    remark = describe_fit(get_name(battle, "battle"), counts, rules)
    return Tally(*counts, rules=rules, remark=remark)


def validate_battles(battles: int, battle: Battle | None) -> int:
    """Return `battles` as an int. Its maximum is lower if a student's `battle` is given."""
    maximum = MAX_BATTLES if battle is None else MAX_STUDENT_BATTLES
    return validate_integer("battles", battles, 1, maximum)


def validate_seed(seed: int | None) -> int | None:
    """Return `seed` as a non-negative int, or None."""
    if seed is None:
        return None
    return validate_integer("seed", seed, 0)


# Counting


@lru_cache(maxsize=4)
def list_checkpoints(battles: int, points: int) -> list[int]:
    """Return up to `points` log-spaced counts from 1 to `battles`, and each power of ten."""
    log_spaced = {round(count) for count in np.geomspace(1, battles, points).tolist()}
    digit_count = len(str(battles))
    powers_of_ten = {10**exponent for exponent in range(digit_count)}
    return sorted(log_spaced | powers_of_ten)


def iterate_counts(
    checkpoints: Sequence[int],
    seed: int | None,
    rules: Rules = Rules(),
    battle: Battle | None = None,
) -> Iterator[Counts]:
    """Yield a run's cumulative counts at each of `checkpoints`, which are in ascending order.

    Counts are also yielded between checkpoints, so that a caller can show progress or stop early.
    `seed`, `rules` and `battle` are as in `simulate`.
    """
    validate_rules(rules)
    if battle is None:
        return _count_in_blocks(checkpoints, seed, rules)
    runner = create_battle_runner(battle, validate_seed(seed))
    return OutcomeCounter(runner.get_outcomes).advance(checkpoints)


class OutcomeCounter:
    """Counts a stream of outcomes, one chunk at a time.

    `read_outcomes(start, count)` returns the chunk that begins at battle number `start`. `count`
    is the number of battles still needed, but the chunk may be shorter or longer.
    """

    def __init__(self, read_outcomes: Callable[[int, int], ByteArray]) -> None:
        self.read_outcomes = read_outcomes
        self.counts: Counts = (0, 0, 0)
        self.uncounted: ByteArray = np.empty(0, np.uint8)  # the rest of the current chunk

    def advance(self, checkpoints: Sequence[int]) -> Iterator[Counts]:
        """Count up to each of `checkpoints`. Yield the counts there, and after each chunk."""
        for checkpoint in checkpoints:
            while (total := sum(self.counts)) < checkpoint:
                if self.uncounted.size == 0:
                    self.uncounted = self.read_outcomes(total, checkpoints[-1] - total)
                # An entry is one battle or is REJECTED, so this many cannot pass the checkpoint.
                entry_count = checkpoint - total
                new_counts = count_outcomes(self.uncounted[:entry_count])
                self.counts = _add_counts(self.counts, new_counts)
                self.uncounted = self.uncounted[entry_count:]
                if self.uncounted.size == 0:
                    yield self.counts
            yield self.counts


def _count_in_blocks(
    checkpoints: Sequence[int], seed: int | None, rules: Rules
) -> Iterator[Counts]:
    """Roll the blocks of a run in parallel, and yield the cumulative counts in order."""
    block_starts = range(0, checkpoints[-1], BLOCK_SIZE)
    count_block = partial(_count_block, checkpoints, seed, rules)
    counts_before_block = (0, 0, 0)
    for block_counts in map_in_parallel(count_block, block_starts):
        for counts in block_counts:
            yield _add_counts(counts_before_block, counts)
        counts_before_block = _add_counts(counts_before_block, block_counts[-1])


def _count_block(
    checkpoints: Sequence[int], seed: int | None, rules: Rules, start: int
) -> list[Counts]:
    """Roll the block that begins at battle `start`. Return its running counts, from zero."""
    end = min(start + BLOCK_SIZE, checkpoints[-1])
    inner_checkpoints = checkpoints[
        bisect_right(checkpoints, start) : bisect_left(checkpoints, end)
    ]
    offsets = [checkpoint - start for checkpoint in [*inner_checkpoints, end]]
    generator = create_bit_generator(seed, stream_index=start // BLOCK_SIZE)
    counter = OutcomeCounter(lambda _, count: sample_outcomes(generator, count, rules))
    return list(counter.advance(offsets))


def _add_counts(first: Counts, second: Counts) -> Counts:
    # Written out, because this runs at every checkpoint and zip takes several times as long.
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


# Rolling


class OutcomeTable(NamedTuple):
    """`rows[draw]` holds the outcomes of one draw. `battles_per_draw` is their mean number."""

    rows: ByteArray
    battles_per_draw: float


def create_bit_generator(seed: int | None, stream_index: int = 0) -> np.random.SFC64:
    """Return the independent stream `stream_index` of `seed`. No NumPy version changes it."""
    spawn_key = [stream_index] if stream_index > 0 else []
    return np.random.SFC64(np.random.SeedSequence(validate_seed(seed), spawn_key=spawn_key))


def sample_outcomes(generator: np.random.SFC64, battle_count: int, rules: Rules) -> ByteArray:
    """Return about `battle_count` outcomes, at most one chunk, with REJECTED entries among them."""
    draws = sample_draws(generator, battle_count, rules)
    table = build_outcome_table(rules)
    # Every draw is a valid index, and "wrap" is faster than the default bounds check.
    outcomes: ByteArray = table.rows.take(draws, axis=0, mode="wrap")
    return outcomes.ravel()


def sample_draws(generator: np.random.SFC64, battle_count: int, rules: Rules) -> np.ndarray:
    """Return uniform row indices of the outcome table, enough for about `battle_count` battles."""
    table = build_outcome_table(rules)
    margin = 4 * math.sqrt(battle_count) + 4  # so that rejected draws seldom force a second call
    draw_count = min(int(battle_count / table.battles_per_draw + margin), CHUNK_SIZE)

    # Most of the simulator's speed comes from splitting each 64-bit word into four draws, or two.
    # The byte order is explicit, so that a seed gives the same battles on every processor.
    if len(table.rows) == UINT16_TABLE_SIZE:
        words = generator.random_raw(draw_count // 4).astype("<u8", copy=False)
        return words.view("<u2")
    words = generator.random_raw(draw_count // 2).astype("<u8", copy=False)
    draws = words.view("<u4")
    draws &= len(table.rows) - 1  # the remainder, since the length is a power of two
    return draws


@lru_cache(maxsize=8)
def build_outcome_table(rules: Rules) -> OutcomeTable:
    """Return the table from draws to outcomes under `rules`. Its length is a power of two.

    Draw `d` selects roll number `d % rules.rolls`. If there are few possible rolls, it selects two
    or four, as its digits in base `rules.rolls`. The highest draws would make some rolls more
    likely than others, so their rows are REJECTED.
    """
    rolls_per_draw = _choose_rolls_per_draw(rules)
    columns = np.meshgrid(*[enumerate_outcomes(rules)] * rolls_per_draw, indexing="ij")
    combinations = np.stack(columns, axis=-1).reshape(-1, rolls_per_draw)

    next_power_of_two = 2 ** math.ceil(math.log2(len(combinations)))
    row_count = max(UINT16_TABLE_SIZE, next_power_of_two)
    accepted_rows = np.tile(combinations, (row_count // len(combinations), 1))
    rows = np.full((row_count, rolls_per_draw), REJECTED, np.uint8)
    rows[: len(accepted_rows)] = accepted_rows
    return OutcomeTable(rows, battles_per_draw=accepted_rows.size / row_count)


def _choose_rolls_per_draw(rules: Rules) -> int:
    """Return 4, 2 or 1: the most rolls whose combinations fit twice in a 16-bit draw."""
    for roll_count in (4, 2):
        if rules.rolls**roll_count <= UINT16_TABLE_SIZE // 2:
            return roll_count
    return 1
