"""The Monte Carlo simulator. It rolls every battle, and counts the outcomes.

One uniform draw selects a whole roll, and a table made from the battle rule gives its outcome.
With `battle=`, a student's own function fights each battle instead.
"""

import math
import os
import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
lazy from concurrent.futures import ThreadPoolExecutor

lazy import numpy as np
lazy import pandas as pd

from riskbattle.common.formatting import format_count
from riskbattle.common.statistics import BAND_WIDTH, fits_chances
from riskbattle.common.validation import MAX_BATTLES, validate_integer
from riskbattle.odds import (
    OUTCOME_LABELS,
    ByteArray,
    Counts,
    Rules,
    Tally,
    count_outcomes,
    enumerate_outcomes,
    exact_odds,
    validate_rules,
)
lazy from riskbattle.tracing.battle_runner import Battle, BattleRunner
lazy from riskbattle.tracing.introspection import get_name

MAX_STUDENT_BATTLES = 10_000_000
MAX_POINTS = 2_000

# Each block of battles has its own stream of bits, so that cores can share a run.
# Changing BLOCK_SIZE changes the results of long seeded runs.
BLOCK_SIZE = 2**22
WORKER_COUNT = min(os.process_cpu_count() or 1, 4)
CHUNK_SIZE = 2**18  # draws at a time; this sets speed and memory, never the result
UINT16_TABLE_SIZE = 2**16  # larger tables take 32 bits a draw
REJECTED = 0

SUSPICIOUS_ERRORS = 3
CONCLUSIVE_ERRORS = 5  # standard errors, as lesson 4 teaches
MIN_BATTLES_FOR_NORMAL_APPROXIMATION = 100
MIN_BATTLES_FOR_FIT = 1_000
SHARE_NAMES = "attacker's wins", "defender's wins", "ties"


def simulate(
    battles: int, *, seed: int | None = None, rules: Rules = Rules(), battle: Battle | None = None
) -> Tally:
    """Roll that many battles, or have `battle` fight them. The same seed gives the same battles.

    >>> simulate(1_000, seed=1).battles
    1000
    """
    counts = iterate_counts([validate_battles(battles, battle)], seed, rules, battle)
    return create_tally(deque(counts, maxlen=1).pop(), rules, battle)


def convergence(
    battles: int,
    *,
    seed: int | None = None,
    rules: Rules = Rules(),
    points: int = 1_000,
    battle: Battle | None = None,
) -> pd.DataFrame:
    """Return each outcome's running share at log-spaced points of the run that `simulate` rolls.

    >>> shares = convergence(1_000, seed=1)
    >>> tuple(shares.loc[1_000]) == simulate(1_000, seed=1).shares
    True
    """
    points = validate_integer("points", points, 2, MAX_POINTS)
    checkpoints = list_checkpoints(validate_battles(battles, battle), points)
    by_total = {sum(counts): counts for counts in iterate_counts(checkpoints, seed, rules, battle)}
    rows = [[count / total for count in by_total[total]] for total in checkpoints]
    shares = pd.DataFrame(rows, pd.Index(checkpoints, name="battles"), list(OUTCOME_LABELS))
    shares.attrs["rules"] = asdict(rules)  # a chart reads its exact lines from these
    if battle is not None:
        shares.attrs["battle"] = get_name(battle, "battle")
    return shares


def validate_battles(battles: int, battle: Battle | None) -> int:
    """Return `battles` as an int. Its maximum is lower for a student's function."""
    maximum = MAX_BATTLES if battle is None else MAX_STUDENT_BATTLES
    return validate_integer("battles", battles, 1, maximum)


@lru_cache(maxsize=4)
def list_checkpoints(battles: int, points: int) -> list[int]:
    """Return up to `points` log-spaced counts from 1 to `battles`, and each power of ten."""
    powers_of_ten = [10**power for power in range(len(str(battles)))]
    return sorted({*map(round, np.geomspace(1, battles, points).tolist()), *powers_of_ten})


def iterate_counts(
    checkpoints: Sequence[int],
    seed: int | None,
    rules: Rules = Rules(),
    battle: Battle | None = None,
) -> Iterator[Counts]:
    """Yield cumulative counts at each checkpoint, and between them for progress and stopping."""
    validate_rules(rules)
    if battle is None:
        return _count_in_blocks(checkpoints, seed, rules)
    runner = BattleRunner(battle, validate_seed(seed))
    return OutcomeCounter(runner.get_outcomes).advance(checkpoints)


class OutcomeCounter:
    """Counts the outcomes that `read_outcomes(start, count)` returns, a chunk at a time."""

    def __init__(self, read_outcomes: Callable[[int, int], ByteArray]) -> None:
        self.read_outcomes = read_outcomes
        self.counts, self.uncounted = (0, 0, 0), np.empty(0, np.uint8)

    def advance(self, checkpoints: Sequence[int]) -> Iterator[Counts]:
        """Continue to each of `checkpoints`. Yield the counts there, and after each chunk."""
        for checkpoint in checkpoints:
            while (total := sum(self.counts)) < checkpoint:
                if not self.uncounted.size:
                    self.uncounted = self.read_outcomes(total, checkpoints[-1] - total)
                # An entry is at most one battle, so this many never pass the checkpoint.
                size = checkpoint - total
                self.counts = _add_counts(self.counts, count_outcomes(self.uncounted[:size]))
                self.uncounted = self.uncounted[size:]
                if not self.uncounted.size:
                    yield self.counts
            yield self.counts


def _count_in_blocks(
    checkpoints: Sequence[int], seed: int | None, rules: Rules
) -> Iterator[Counts]:
    """Roll the blocks of a run in parallel, and yield the cumulative counts in order."""

    def count_block(start: int) -> list[Counts]:
        end = min(start + BLOCK_SIZE, checkpoints[-1])
        inner = checkpoints[bisect_right(checkpoints, start) : bisect_right(checkpoints, end - 1)]
        generator = create_bit_generator(seed, start // BLOCK_SIZE)
        counter = OutcomeCounter(lambda _, count: draw_outcomes(generator, count, rules))
        return list(counter.advance([checkpoint - start for checkpoint in (*inner, end)]))

    previous_total = (0, 0, 0)
    for block in _map_in_parallel(count_block, range(0, checkpoints[-1], BLOCK_SIZE)):
        for counts in block:
            yield _add_counts(previous_total, counts)
        previous_total = _add_counts(previous_total, block[-1])


def create_bit_generator(seed: int | None, stream_index: int = 0) -> np.random.SFC64:
    """Create an independent stream of `seed`. Its bits are stable across NumPy versions."""
    spawn_key = [stream_index] if stream_index else []
    return np.random.SFC64(np.random.SeedSequence(validate_seed(seed), spawn_key=spawn_key))


def validate_seed(seed: int | None) -> int | None:
    """Return `seed` as a non-negative int, or None."""
    return None if seed is None else validate_integer("seed", seed, 0)


def draw_outcomes(generator: np.random.SFC64, battle_count: int, rules: Rules) -> ByteArray:
    """Draw about `battle_count` outcomes, at most one chunk, including REJECTED entries."""
    values, (table, _) = draw_values(generator, battle_count, rules), build_outcome_table(rules)
    outcomes: ByteArray = table.take(values, axis=0, mode="wrap")  # wrap is the fastest mode
    return outcomes.ravel()


def draw_values(generator: np.random.SFC64, battle_count: int, rules: Rules) -> np.ndarray:
    """Draw uniform row indices of the outcome table, for about `battle_count` battles."""
    table, battles_per_draw = build_outcome_table(rules)
    margin = 4 * math.sqrt(battle_count) + 4  # enough that rejections seldom force a second call
    draws = min(int(battle_count / battles_per_draw + margin), CHUNK_SIZE)
    # Cutting each 64-bit word into four draws, or two, is most of the simulator's speed.
    if len(table) == UINT16_TABLE_SIZE:
        return generator.random_raw(draws // 4).astype("<u8", copy=False).view("<u2")
    values = generator.random_raw(draws // 2).astype("<u8", copy=False).view("<u4")
    values &= len(table) - 1  # the remainder, since the length is a power of two
    return values


@lru_cache(maxsize=8)
def build_outcome_table(rules: Rules) -> tuple[ByteArray, float]:
    """Return a row of outcomes for each draw value, and the mean battles per draw.

    Draw `d` stands for roll number `d % rules.rolls`. Where rolls are few it stands for two or
    four, as its digits in base `rules.rolls`. The last few values would make some rolls likelier
    than others, so they are marked REJECTED.
    """
    per_draw = next((count for count in (4, 2) if rules.rolls**count <= UINT16_TABLE_SIZE // 2), 1)
    rolls = np.meshgrid(*[enumerate_outcomes(rules)] * per_draw, indexing="ij")
    rows = np.stack(rolls, axis=-1).reshape(-1, per_draw)
    size = max(UINT16_TABLE_SIZE, 2 ** math.ceil(math.log2(len(rows))))
    unbiased_rows = np.tile(rows, (size // len(rows), 1))
    padding = [(0, size - len(unbiased_rows)), (0, 0)]
    return np.pad(unbiased_rows, padding, constant_values=REJECTED), unbiased_rows.size / size


def create_tally(counts: Counts, rules: Rules, battle: Battle | None) -> Tally:
    """Return `counts` as a Tally, with a remark on their fit if `battle` fought them."""
    remark = "" if battle is None else describe_fit(get_name(battle, "battle"), counts, rules)
    return Tally(*counts, rules=rules, remark=remark)


def describe_fit(name: str, counts: Sequence[int], rules: Rules) -> str:
    """Say whether the `counts` of function `name` fit the exact odds, and what they can miss."""
    total, chances = sum(counts), exact_odds(rules).shares
    errors = np.sqrt([max(chance * (1 - chance), 1e-9) / total for chance in chances])
    gaps = (np.divide(counts, total) - chances) / errors
    index, battles = abs(gaps).argmax(), format_count(total, "battle")
    evidence = (
        f"Over {battles}, the share of {SHARE_NAMES[index]} is {abs(gaps[index]):,.1f} "
        f"standard errors too {'high' if gaps[index] > 0 else 'low'}."
    )
    gap = abs(gaps[index]) if total >= MIN_BATTLES_FOR_NORMAL_APPROXIMATION else 0
    if gap >= CONCLUSIVE_ERRORS or not fits_chances(counts, chances):
        return f"{name} does not fit the exact odds: it is too far off for luck. {evidence}"
    evidence += " More battles will settle it."
    if gap >= SUSPICIOUS_ERRORS:
        return f"{name} is suspiciously far from the exact odds. {evidence}"
    if gap > BAND_WIDTH:
        return f"{name} may be off, or just unlucky. {evidence}"
    if total < MIN_BATTLES_FOR_FIT:
        return f"With {battles}, there are too few to tell whether {name} is right."
    fault_size = max((abs(gaps) + BAND_WIDTH) * errors)  # the far end of each 95% interval
    return (
        f"{name} fits the exact odds over {battles}, which cannot rule out a fault that moves a "
        f"share by up to {100 * fault_size:#.2g} percentage points. "
        "More battles make a stricter test."
    )


def _map_in_parallel[T](function: Callable[[int], T], starts: range) -> Iterator[T]:
    """Map with a bounded buffer, so that memory is constant and the caller can stop early."""
    if len(starts) == 1 or WORKER_COUNT == 1 or not _can_start_threads():
        yield from map(function, starts)
        return
    with ThreadPoolExecutor(WORKER_COUNT) as pool:
        yield from pool.map(function, starts, buffersize=WORKER_COUNT + 1)


def _can_start_threads() -> bool:
    """Return False on WebAssembly, or at a server's process limit."""
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True


def _add_counts(a: Counts, b: Counts) -> Counts:
    """Add two sets of counts, outcome by outcome."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]
