"""The Monte Carlo simulator. It rolls every battle, and keeps only the counts.

One uniform draw selects a whole roll, and a table made from the battle rule gives its outcome.
With `battle=`, a student's own function fights each battle instead.
"""

import math
import os
import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
lazy from concurrent.futures import ThreadPoolExecutor

lazy import numpy as np
lazy import pandas as pd
lazy from numpy.typing import NDArray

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
lazy from riskbattle.tracing.battle_runner import Battle, count_battles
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

    Every power of ten is among the points.

    >>> shares = convergence(1_000, seed=1)
    >>> tuple(shares.loc[1_000]) == simulate(1_000, seed=1).shares
    True
    """
    points = validate_integer("points", points, 2, MAX_POINTS)
    checkpoints = list_checkpoints(validate_battles(battles, battle), points)
    counts = list(iterate_counts(checkpoints, seed, rules, battle))
    return create_share_table(counts, checkpoints, rules, battle)


def validate_battles(battles: int, battle: Battle | None) -> int:
    maximum = MAX_BATTLES if battle is None else MAX_STUDENT_BATTLES
    return validate_integer("battles", battles, 1, maximum)


def iterate_counts(
    checkpoints: Sequence[int],
    seed: int | None,
    rules: Rules = Rules(),
    battle: Battle | None = None,
) -> Iterator[Counts]:
    """Yield cumulative counts at each checkpoint, and between them for progress and stopping."""
    validate_rules(rules)
    if seed is not None:
        seed = validate_integer("seed", seed, 0)
    if battle is None:
        return count_rolled_battles(checkpoints, seed, rules)
    return count_battles(checkpoints, seed, battle)


@lru_cache(maxsize=4)
def list_checkpoints(battles: int, points: int) -> list[int]:
    """Return up to `points` log-spaced counts from 1 to `battles`, and each power of ten."""
    powers_of_ten = [10**power for power in range(len(str(battles)))]
    return sorted({*map(round, np.geomspace(1, battles, points).tolist()), *powers_of_ten})


def create_tally(counts: Counts, rules: Rules, battle: Battle | None) -> Tally:
    tally = Tally(*counts, rules=rules)
    if battle is None:
        return tally
    return replace(tally, remark=describe_fit(get_name(battle, "battle"), tally, rules))


def create_share_table(
    cumulative_counts: list[Counts], checkpoints: list[int], rules: Rules, battle: Battle | None
) -> pd.DataFrame:
    """Convert `cumulative_counts` to a DataFrame of shares indexed by `checkpoints`."""
    counts = np.array(cumulative_counts, np.int64)
    counts = counts[np.isin(counts.sum(axis=1), checkpoints)]
    totals = counts.sum(axis=1)
    index = pd.Index(totals, name="battles")
    shares = pd.DataFrame(counts / totals[:, np.newaxis], index, list(OUTCOME_LABELS))
    shares.attrs["rules"] = asdict(rules)  # a chart reads its exact lines from these
    if battle is not None:
        shares.attrs["battle"] = get_name(battle, "battle")
    return shares


def describe_fit(name: str, tally: Tally, rules: Rules) -> str:
    """Say whether the battles of function `name` fit the exact odds, and which share does not."""
    gaps = [
        (share - chance) / math.sqrt(max(chance * (1 - chance), 1e-9) / tally.battles)
        for share, chance in zip(tally.shares, exact_odds(rules).shares, strict=True)
    ]
    gap, share_name = max(zip(gaps, SHARE_NAMES, strict=True), key=lambda pair: abs(pair[0]))
    battles = format_count(tally.battles, "battle")
    evidence = (
        f"Over {battles}, the share of {share_name} is {abs(gap):,.1f} standard errors too "
        f"{'high' if gap > 0 else 'low'}."
    )
    is_normal = tally.battles >= MIN_BATTLES_FOR_NORMAL_APPROXIMATION
    if not fits_chances(tally.frequencies, exact_odds(rules).shares) or (
        is_normal and abs(gap) >= CONCLUSIVE_ERRORS
    ):
        return f"{name} does not fit the exact odds: it is too far off for luck. {evidence}"
    if is_normal and abs(gap) >= SUSPICIOUS_ERRORS:
        advice = "More battles will settle it."
        return f"{name} is suspiciously far from the exact odds. {evidence} {advice}"
    if is_normal and abs(gap) > BAND_WIDTH:
        return f"{name} may be off, or just unlucky. {evidence} More battles will settle it."
    if tally.battles < MIN_BATTLES_FOR_FIT:
        return f"With {battles}, there are too few to tell whether {name} is right."
    return f"{name} fits the exact odds over {battles}. More battles make a stricter test."


def count_rolled_battles(
    checkpoints: Sequence[int], seed: int | None, rules: Rules
) -> Iterator[Counts]:
    """Yield the cumulative counts at each of `checkpoints` and at the end of each block."""

    def count_block(start: int) -> list[Counts]:
        end = min(start + BLOCK_SIZE, checkpoints[-1])
        inner = checkpoints[bisect_right(checkpoints, start) : bisect_right(checkpoints, end - 1)]
        offsets = [checkpoint - start for checkpoint in (*inner, end)]
        return _count_stream(offsets, create_bit_generator(seed, start // BLOCK_SIZE), rules)

    previous_total = (0, 0, 0)
    for block in _map_in_parallel(count_block, range(0, checkpoints[-1], BLOCK_SIZE)):
        for counts in block:
            yield _add_counts(previous_total, counts)
        previous_total = _add_counts(previous_total, block[-1])


def _count_stream(offsets: list[int], generator: np.random.SFC64, rules: Rules) -> list[Counts]:
    """Roll `offsets[-1]` battles from one stream, and return the counts at each offset."""
    results = []
    counts = (0, 0, 0)
    unused = draw_outcomes(generator, offsets[-1], rules)
    for offset in offsets:
        # An entry is at most one battle, so using `missing` of them never passes the offset.
        while missing := offset - sum(counts):
            if not unused.size:
                unused = draw_outcomes(generator, offsets[-1] - sum(counts), rules)
            counts = _add_counts(counts, count_outcomes(unused[:missing]))
            unused = unused[missing:]
        results.append(counts)
    return results


def create_bit_generator(seed: int | None, stream_index: int = 0) -> np.random.SFC64:
    """Create an independent stream of `seed`. Its bits are stable across NumPy versions."""
    if seed is not None:
        seed = validate_integer("seed", seed, 0)
    return np.random.SFC64(
        np.random.SeedSequence(seed, spawn_key=[stream_index]) if stream_index else seed
    )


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


def draw_outcomes(generator: np.random.SFC64, battle_count: int, rules: Rules) -> ByteArray:
    """Draw about `battle_count` outcomes, at most one chunk, including REJECTED entries."""
    table, battles_per_draw = build_outcome_table(rules)
    margin = 4 * math.sqrt(battle_count) + 4  # enough that rejections seldom force a second call
    draws = min(int(battle_count / battles_per_draw + margin), CHUNK_SIZE)
    # Cutting each 64-bit word into four draws, or two, is most of the simulator's speed.
    if len(table) == UINT16_TABLE_SIZE:
        values = generator.random_raw(draws // 4).astype("<u8", copy=False).view("<u2")
    else:
        values = generator.random_raw(draws // 2).astype("<u8", copy=False).view("<u4")
        values &= len(table) - 1  # the remainder, since the length is a power of two
    return table.take(values, axis=0, mode="wrap").ravel()  # wrap is the fastest mode


def roll_battles(generator: np.random.SFC64, battles: int, rules: Rules) -> ByteArray:
    """Return exactly `battles` outcomes, discarding surplus draws."""
    outcomes = np.empty(0, np.uint8)
    while outcomes.size < battles:
        batch = draw_outcomes(generator, battles - outcomes.size, rules)
        outcomes = np.concatenate([outcomes, batch[batch != REJECTED]])
    return outcomes[:battles]


def find_dice(battle_number: int, seed: int) -> list[int]:
    """Return the five dice of that battle, counted from 1, of a seeded run under standard rules."""
    block_index, offset = divmod(battle_number - 1, BLOCK_SIZE)
    roll = draw_standard_rolls(create_bit_generator(seed, block_index), offset + 1)[-1]
    return [int(die) + 1 for die in np.unravel_index(roll, [6] * 5)]


def draw_standard_rolls(generator: np.random.SFC64, battle_count: int) -> NDArray[np.uint16]:
    """Return the roll numbers behind the first outcomes that `draw_outcomes` gives for Rules()."""
    table, _ = build_outcome_table(Rules())
    # 5% of draws are rejected, so twice the count plus a margin is enough.
    values = generator.random_raw(battle_count // 2 + 16).astype("<u8", copy=False).view("<u2")
    accepted: NDArray[np.uint16] = values[table[values, 0] != REJECTED]
    return accepted[:battle_count] % np.uint16(Rules().rolls)


def _map_in_parallel[T](function: Callable[[int], T], starts: range) -> Iterator[T]:
    """Map with a bounded buffer, so that memory is constant and the caller can stop early."""
    if len(starts) == 1 or WORKER_COUNT == 1 or not _can_start_threads():
        yield from map(function, starts)
        return
    with ThreadPoolExecutor(WORKER_COUNT) as pool:
        yield from pool.map(function, starts, buffersize=WORKER_COUNT + 1)


def _can_start_threads() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:  # as on WebAssembly, or at a server's process limit
        return False
    return True


def _add_counts(a: Counts, b: Counts) -> Counts:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]
