"""Runs that can be continued, or rewound, to any battle. Convergence displays them."""

from collections.abc import Iterator, Sequence

import numpy as np

from riskbattle.odds import ByteArray, Counts, Rules
from riskbattle.simulator import (
    BLOCK_SIZE,
    REJECTED,
    OutcomeCounter,
    build_outcome_table,
    create_bit_generator,
    draw_values,
)
from riskbattle.tracing.battle_runner import Battle, create_battle_runner

CHUNK_BATTLES = 100_000


class Run:
    """The battles of `simulate(..., seed=seed, battle=battle)`. `battle` fights each only once."""

    def __init__(self, seed: int, battle: Battle | None) -> None:
        self.seed = seed
        self.read_source = (
            self._roll if battle is None else create_battle_runner(battle, seed).get_outcomes
        )
        self.counter = OutcomeCounter(self._read_outcomes)
        self.counts: dict[int, Counts] = {}  # by their total

    def seek(self, checkpoints: Sequence[int]) -> Iterator[int]:
        """Move to the last of `checkpoints`, recording the counts at each. Yield each total."""
        if checkpoints[-1] < sum(self.counter.counts):
            self.counter = OutcomeCounter(self._read_outcomes)
        length = sum(self.counter.counts)
        for counts in self.counter.advance([total for total in checkpoints if total > length]):
            self.counts[sum(counts)] = counts
            yield sum(counts)

    def get_last_outcome(self) -> int:
        return int(self.outcomes[-1 - self.counter.uncounted.size])

    def get_last_dice(self) -> list[int]:
        """Return the last battle's five dice. A run of a student's function has none."""
        roll = self.draws[-1 - self.counter.uncounted.size] % Rules().rolls
        return [int(die) + 1 for die in np.unravel_index(roll, [6] * 5)]

    def _read_outcomes(self, start: int, count: int) -> ByteArray:
        self.outcomes = self.read_source(start, count)
        return self.outcomes

    def _roll(self, start: int, _: int) -> ByteArray:
        """Draw as the simulator does, but keep the draws, which give the dice."""
        block_index, offset = divmod(start, BLOCK_SIZE)
        if offset == 0:
            self.generator = create_bit_generator(self.seed, block_index)
        self.draws = draw_values(self.generator, CHUNK_BATTLES, Rules())
        table = build_outcome_table(Rules())[0]
        if offset + self.draws.size > BLOCK_SIZE:  # the block may end in this chunk
            self.draws = self.draws[table[self.draws, 0] != REJECTED][: BLOCK_SIZE - offset]
        outcomes: ByteArray = table.take(self.draws, mode="wrap")
        return outcomes
